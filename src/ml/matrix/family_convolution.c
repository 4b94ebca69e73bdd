/* The convolution operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/matrix/convolution_plan.h"
#include "ml/matrix/quantized.h"

static drx_shape_rule float_shape, integer_shape, quantized_shape;

/* clang-format off */
#define WINDOW                                                                                     \
    DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(-2)),                                              \
    DRX_ARRAY_FIELD(UINT, DimensionCount, Strides, DRX_DEFAULT(1)),                                \
    DRX_ARRAY_FIELD(UINT, DimensionCount, Dilations, DRX_DEFAULT(1)),                              \
    DRX_ARRAY_FIELD(UINT, DimensionCount, StartPadding, DRX_DEFAULT(0)),                           \
    DRX_ARRAY_FIELD(UINT, DimensionCount, EndPadding, DRX_DEFAULT(0))

static drx_row rows[] = {
    {DRX_OPERATOR(CONVOLUTION, "FusedActivation(the convolution of Input with Filter, plus Bias)"),
     .info.notes = "Sums are kept in float32. A backward filter has the input's channels first, "
                   "then one group's output channels. Backward, StartPadding and EndPadding crop "
                   "the result, and OutputPadding undoes cropping before it adds zeros; forward, "
                   "it only adds zeros. Bias and FusedActivation apply to those too. Padding, and "
                   "the gaps that backward strides leave, may be multiplied as zeros, so an infinite "
                   "weight can give NaN there. Its FusedActivation may also be ELEMENT_WISE_CLIP.",
     .types = DRX_TYPES_FLOAT, DRX_RANKS(3, 5), .shape = float_shape, .takes_epilogue = true,
     .also_fuses = {DML_OPERATOR_ELEMENT_WISE_CLIP},
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, FilterTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_ENUM_FIELD(convolution_mode, Mode, DRX_DEFAULT(DML_CONVOLUTION_MODE_CROSS_CORRELATION)),
                DRX_ENUM_FIELD(convolution_direction, Direction, DRX_DEFAULT(DML_CONVOLUTION_DIRECTION_FORWARD)),
                WINDOW, DRX_ARRAY_FIELD(UINT, DimensionCount, OutputPadding, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, GroupCount, DRX_DEFAULT(1)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(CONVOLUTION_INTEGER,
                  "the cross-correlation of Input with Filter, each less its zero point"),
     .info.notes = "Padding stands for the input's zero point. Sums wrap.",
     .types = DRX_TYPES_INT8, .shape = integer_shape, .takes_epilogue = true,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_ZERO_POINT(InputZeroPointTensor),
                DRX_FIELD(INPUT, FilterTensor), DRX_ZERO_POINT(FilterZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .data_types = DRX_TYPE(INT32)), WINDOW,
                DRX_FIELD(UINT, GroupCount, DRX_DEFAULT(1)))},
    {DRX_OPERATOR(QUANTIZED_LINEAR_CONVOLUTION,
                  "the cross-correlation of the dequantised Input and Filter, plus Bias, quantised"),
     .info.notes = "Bias has the scale InputScale * FilterScale. Padding stands for the input's "
                   "zero point. " DRX_QUANTIZED_NOTES,
     .types = DRX_TYPES_INT8, .shape = quantized_shape,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_SCALE(InputScaleTensor, DRX_TYPE(FLOAT32)),
                DRX_ZERO_POINT(InputZeroPointTensor), DRX_FIELD(INPUT, FilterTensor),
                DRX_SCALE(FilterScaleTensor, DRX_TYPE(FLOAT32)),
                DRX_ZERO_POINT(FilterZeroPointTensor),
                DRX_OPTIONAL(INPUT, BiasTensor, .data_types = DRX_TYPE(INT32)),
                DRX_SCALE(OutputScaleTensor, DRX_TYPE(FLOAT32)),
                DRX_ZERO_POINT(OutputZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE), WINDOW,
                DRX_FIELD(UINT, GroupCount, DRX_DEFAULT(1)))},
};
/* clang-format on */

static uint64_t element_of(const drx_operator *op, const char *name, uint32_t d)
{
    const uint32_t *values = drx_operator_attribute(op, name).uints;
    return values ? values[d] : 0;
}

/* Gives the output's size in spatial dimension `d`. */
static drx_status spatial_size(const drx_operator *op, uint32_t d, uint32_t *out)
{
    uint64_t stride = element_of(op, "Strides", d), dilation = element_of(op, "Dilations", d);
    if (!stride || !dilation)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s[%" PRIu32 "] is 0; it must be at least 1",
                        stride ? "Dilations" : "Strides", d);
    uint64_t size = op->operands[0].tensor.sizes[2 + d];
    uint64_t window = (drx_operator_tensor(op, "FilterTensor")->sizes[2 + d] - 1) * dilation + 1;
    uint64_t padding = element_of(op, "StartPadding", d) + element_of(op, "EndPadding", d);
    uint64_t extra = element_of(op, "OutputPadding", d);
    bool backward = drx_convolution_is_backward(op);

    /* What the windows cover: the padded input, or backward the uncropped output. */
    uint64_t span = backward ? (size - 1) * stride + window : size + padding;
    if (window > UINT32_MAX || span + extra > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "Strides, Dilations and padding make spatial dimension %" PRIu32
                        " span more than 2^32 - 1 elements",
                        d);
    if (backward && padding >= span + extra)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "StartPadding[%" PRIu32 "] and EndPadding[%" PRIu32 "] add up to %" PRIu64
                        "; that must be less than the size that they crop, %" PRIu64,
                        d, d, padding, span + extra);
    if (!backward && window > span)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "FilterTensor: Sizes[%" PRIu32 "] spans %" PRIu64
                        " with its dilation; it must fit the padded input's %" PRIu64,
                        2 + d, window, span);
    *out = (uint32_t)(backward ? span + extra - padding : (span - window) / stride + 1 + extra);
    return DRX_OK;
}

/* Gives the output's channels. */
static drx_status check_filter(const drx_operator *op, uint32_t *out)
{
    const drx_tensor *input = &op->operands[0].tensor;
    const drx_operand *filter = drx_operator_operand(op, "FilterTensor");
    uint32_t groups = drx_operator_uint(op, "GroupCount");
    if (!groups || input->sizes[1] % groups || filter->tensor.sizes[0] % groups)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "GroupCount is %" PRIu32 "; it must divide InputTensor's Sizes[1], %" PRIu32
                        ", and FilterTensor's Sizes[0], %" PRIu32,
                        groups, input->sizes[1], filter->tensor.sizes[0]);
    drx_tensor_shape wanted = drx_operand_shape(filter);
    wanted.rank = input->rank;
    bool backward = drx_convolution_is_backward(op);
    wanted.sizes[backward ? 0 : 1] = input->sizes[1] / (backward ? 1 : groups);
    DRX_TRY(drx_operand_match_sizes(filter, &wanted, "InputTensor and GroupCount"));
    /* The groups divide the filter's first size, so this is at most its number of elements. */
    *out = backward ? wanted.sizes[1] * groups : wanted.sizes[0];
    return DRX_OK;
}

/* Gives the output's sizes, and leaves its type. */
static drx_status convolution_sizes(const drx_operator *op, drx_tensor_shape *output)
{
    const drx_tensor *input = &op->operands[0].tensor;
    uint32_t count = drx_operator_uint(op, "DimensionCount");
    if (count != input->rank - 2)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "DimensionCount is %" PRIu32 "; it must be %" PRIu32
                        ", two less than InputTensor's",
                        count, input->rank - 2);
    output->rank = input->rank;
    output->sizes[0] = input->sizes[0];
    DRX_TRY(check_filter(op, &output->sizes[1]));
    for (uint32_t d = 0; d < count; d++)
        DRX_TRY(spatial_size(op, d, &output->sizes[2 + d]));

    DRX_TRY(drx_quantized_check(op, "Input", 0, 1));
    DRX_TRY(drx_quantized_check(op, "Filter", 1, output->sizes[1]));
    const drx_operand *bias = drx_operator_operand(op, "BiasTensor");
    const drx_tensor_shape channels = {.rank = input->rank,
                                       .sizes = {1, output->sizes[1], 1, 1, 1}};
    return bias ? drx_operand_match_sizes(bias, &channels, "the output's channels") : DRX_OK;
}

static drx_status float_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs->data_type = op->operands[0].tensor.data_type;
    for (uint32_t i = 1; i < op->input_count; i++)
        if (drx_operand_present(&op->operands[i]))
            DRX_TRY(drx_operand_match_type(&op->operands[i], outputs->data_type, "InputTensor"));
    return convolution_sizes(op, outputs);
}

static drx_status integer_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs->data_type = DML_TENSOR_DATA_TYPE_INT32;
    return convolution_sizes(op, outputs);
}

static drx_status quantized_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_quantized_output_type(op, outputs));
    DRX_TRY(drx_quantized_check(op, "Output", 0, 1));
    return convolution_sizes(op, outputs);
}

const drx_family drx_family_convolution = {
    .name = "convolution",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 3,
    .max_rank = 4,
    .plan = drx_convolution_plan,
};
