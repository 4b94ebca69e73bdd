/* The convolution operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(CONVOLUTION, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, FilterTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_ENUM_FIELD(convolution_mode, Mode, DRX_DEFAULT(DML_CONVOLUTION_MODE_CROSS_CORRELATION)),
                DRX_ENUM_FIELD(convolution_direction, Direction, DRX_DEFAULT(DML_CONVOLUTION_DIRECTION_FORWARD)),
                DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(-2)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, Strides, DRX_DEFAULT(1)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, Dilations, DRX_DEFAULT(1)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, StartPadding, DRX_DEFAULT(0)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, EndPadding, DRX_DEFAULT(0)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, OutputPadding, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, GroupCount, DRX_DEFAULT(1)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(CONVOLUTION_INTEGER, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_OPTIONAL(INPUT, InputZeroPointTensor),
                DRX_FIELD(INPUT, FilterTensor), DRX_OPTIONAL(INPUT, FilterZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(-2)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, Strides, DRX_DEFAULT(1)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, Dilations, DRX_DEFAULT(1)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, StartPadding, DRX_DEFAULT(0)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, EndPadding, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, GroupCount, DRX_DEFAULT(1)))},
    {DRX_OPERATOR(QUANTIZED_LINEAR_CONVOLUTION, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, InputScaleTensor),
                DRX_OPTIONAL(INPUT, InputZeroPointTensor), DRX_FIELD(INPUT, FilterTensor),
                DRX_FIELD(INPUT, FilterScaleTensor), DRX_OPTIONAL(INPUT, FilterZeroPointTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(INPUT, OutputScaleTensor),
                DRX_OPTIONAL(INPUT, OutputZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(-2)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, Strides, DRX_DEFAULT(1)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, Dilations, DRX_DEFAULT(1)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, StartPadding, DRX_DEFAULT(0)),
                DRX_ARRAY_FIELD(UINT, DimensionCount, EndPadding, DRX_DEFAULT(0)),
                DRX_FIELD(UINT, GroupCount, DRX_DEFAULT(1)))},
};
/* clang-format on */

const drx_family drx_family_convolution = {
    .name = "convolution",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
