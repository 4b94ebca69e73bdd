/* The attention operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/matrix/attention.h"

/* clang-format off */
#define INPUTS                                                                                     \
    DRX_OPTIONAL(INPUT, QueryTensor), DRX_OPTIONAL(INPUT, KeyTensor),                              \
    DRX_OPTIONAL(INPUT, ValueTensor), DRX_OPTIONAL(INPUT, StackedQueryKeyTensor, DRX_RANKS(5, 5)), \
    DRX_OPTIONAL(INPUT, StackedKeyValueTensor, DRX_RANKS(5, 5)),                                   \
    DRX_OPTIONAL(INPUT, StackedQueryKeyValueTensor, DRX_RANKS(5, 5)),                              \
    DRX_OPTIONAL(INPUT, BiasTensor, DRX_RANKS(1, 5)),                                              \
    DRX_OPTIONAL(INPUT, MaskTensor, .data_types = DRX_TYPE(INT32), DRX_RANKS(1, 5)),               \
    DRX_OPTIONAL(INPUT, RelativePositionBiasTensor, DRX_RANKS(4, 5)),                              \
    DRX_OPTIONAL(INPUT, PastKeyTensor, DRX_RANKS(4, 5)),                                           \
    DRX_OPTIONAL(INPUT, PastValueTensor, DRX_RANKS(4, 5))

#define OUTPUTS_AND_FACTORS                                                                        \
    DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),                                   \
    DRX_OPTIONAL(OUTPUT, OutputPresentKeyTensor, .chosen = DRX_CHOSEN_SIZES, DRX_RANKS(4, 5)),     \
    DRX_OPTIONAL(OUTPUT, OutputPresentValueTensor, .chosen = DRX_CHOSEN_SIZES, DRX_RANKS(4, 5)),   \
    DRX_FIELD(FLOAT, Scale), DRX_FIELD(FLOAT, MaskFilterValue, DRX_DEFAULT(-10000))

#define MASK_TYPE                                                                                  \
    DRX_ENUM_FIELD(multihead_attention_mask_type, MaskType,                                        \
                   DRX_DEFAULT(DML_MULTIHEAD_ATTENTION_MASK_TYPE_NONE))

static drx_row rows[] = {
    {DRX_OPERATOR(MULTIHEAD_ATTENTION, "for each head, the softmax of Scale * Query x Key, times Value"),
     .info.notes = "It computes in float32. Tensor cores take FLOAT16 heads of up to 256 elements, in "
                   "multiples of 8 that are contiguous and aligned to 16 bytes. There each weight "
                   "of the softmax is the sum of two float16 numbers; with "
                   "DML_EXECUTION_FLAG_ALLOW_HALF_PRECISION_COMPUTATION it is rounded to one, which "
                   "is faster, and so is each query with its bias. It needs temporary memory only "
                   "where a few queries meet many keys. The keys and values may "
                   "all come from the past; Bias is added only to new ones. "
                   "RelativePositionBiasTensor and a BOOLEAN mask broadcast to [batch, head, "
                   "query, key], from the right. A 0 in that mask adds MaskFilterValue to the "
                   "score, and the other masks set the score to it. In "
                   "KEY_QUERY_SEQUENCE_LENGTH_START_END, starts and ends count tokens from the "
                   "first batch's first, and tokens stay in their own batch: a query or key that "
                   "lies outside its batch's span is masked, as is a key past the length.",
     .types = DRX_TYPES_FLOAT,
     DRX_FIELDS(INPUTS, OUTPUTS_AND_FACTORS, DRX_FIELD(UINT, HeadCount), MASK_TYPE)},
    {DRX_OPERATOR(MULTIHEAD_ATTENTION1, "MULTIHEAD_ATTENTION with grouped heads and a cache of keys"),
     .info.notes = "Each run of QueryHeadCount / KeyValueHeadCount query heads shares a key head. "
                   "PastSequenceLengthsTensor gives each batch's number of past keys, clamped to "
                   "those there is room for, and may hold integers. It makes attention causal, as "
                   "ONNX Runtime expects: each query has one new key, and sees none after it. With "
                   "PastKeyTensor, the present outputs get that many past keys, the new ones, then "
                   "zeros. Without, they are a cache of any length that holds the past already, "
                   "and only the new keys and values are written to it.",
     .types = DRX_TYPES_FLOAT,
     DRX_FIELDS(INPUTS,
                DRX_OPTIONAL(INPUT, PastSequenceLengthsTensor,
                             .data_types = DRX_TYPES_FLOAT | DRX_TYPES_INT32, DRX_RANKS(1, 5)),
                OUTPUTS_AND_FACTORS, DRX_FIELD(UINT, QueryHeadCount),
                DRX_FIELD(UINT, KeyValueHeadCount), MASK_TYPE)},
};
/* clang-format on */

static drx_status shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    drx_attention of;
    DRX_TRY(drx_attention_read(op, &outputs[1], &of));
    uint64_t width = (uint64_t)of.heads * of.value_size;
    if (width > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "OutputTensor: %" PRIu32 " heads of %" PRIu32 " elements pass 2^32 - 1",
                        of.heads, of.value_size);
    for (uint32_t i = 0; i < op->output_count; i++)
        outputs[i].data_type = of.query.data_type;
    drx_attention_end_with(&outputs[0], 3,
                           (const uint32_t[]){of.batches, of.queries, (uint32_t)width});
    drx_attention_end_with(&outputs[1], 4,
                           (const uint32_t[]){of.batches, of.key_heads, of.keys, of.head_size});
    drx_attention_end_with(&outputs[2], 4,
                           (const uint32_t[]){of.batches, of.key_heads, of.keys, of.value_size});
    return DRX_OK;
}

const drx_family drx_family_attention = {
    .name = "attention",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 3,
    .max_rank = 5,
    .shape = shape,
    .plan = drx_attention_plan,
};
