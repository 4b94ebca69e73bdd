/* The attention operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(MULTIHEAD_ATTENTION, ""),
     DRX_FIELDS(DRX_OPTIONAL(INPUT, QueryTensor), DRX_OPTIONAL(INPUT, KeyTensor),
                DRX_OPTIONAL(INPUT, ValueTensor), DRX_OPTIONAL(INPUT, StackedQueryKeyTensor),
                DRX_OPTIONAL(INPUT, StackedKeyValueTensor),
                DRX_OPTIONAL(INPUT, StackedQueryKeyValueTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, MaskTensor), DRX_OPTIONAL(INPUT, RelativePositionBiasTensor),
                DRX_OPTIONAL(INPUT, PastKeyTensor), DRX_OPTIONAL(INPUT, PastValueTensor),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_OPTIONAL(OUTPUT, OutputPresentKeyTensor),
                DRX_OPTIONAL(OUTPUT, OutputPresentValueTensor), DRX_FIELD(FLOAT, Scale),
                DRX_FIELD(FLOAT, MaskFilterValue, DRX_DEFAULT(-10000)), DRX_FIELD(UINT, HeadCount),
                DRX_ENUM_FIELD(multihead_attention_mask_type, MaskType, DRX_DEFAULT(DML_MULTIHEAD_ATTENTION_MASK_TYPE_NONE)))},
    {DRX_OPERATOR(MULTIHEAD_ATTENTION1, ""),
     DRX_FIELDS(DRX_OPTIONAL(INPUT, QueryTensor), DRX_OPTIONAL(INPUT, KeyTensor),
                DRX_OPTIONAL(INPUT, ValueTensor), DRX_OPTIONAL(INPUT, StackedQueryKeyTensor),
                DRX_OPTIONAL(INPUT, StackedKeyValueTensor),
                DRX_OPTIONAL(INPUT, StackedQueryKeyValueTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, MaskTensor), DRX_OPTIONAL(INPUT, RelativePositionBiasTensor),
                DRX_OPTIONAL(INPUT, PastKeyTensor), DRX_OPTIONAL(INPUT, PastValueTensor),
                DRX_OPTIONAL(INPUT, PastSequenceLengthsTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_OPTIONAL(OUTPUT, OutputPresentKeyTensor),
                DRX_OPTIONAL(OUTPUT, OutputPresentValueTensor), DRX_FIELD(FLOAT, Scale),
                DRX_FIELD(FLOAT, MaskFilterValue, DRX_DEFAULT(-10000)),
                DRX_FIELD(UINT, QueryHeadCount), DRX_FIELD(UINT, KeyValueHeadCount),
                DRX_ENUM_FIELD(multihead_attention_mask_type, MaskType, DRX_DEFAULT(DML_MULTIHEAD_ATTENTION_MASK_TYPE_NONE)))},
};
/* clang-format on */

const drx_family drx_family_attention = {
    .name = "attention",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
