/* The rows of the pooling operators. */
#include "ml/move/rules.h"

#define NUMBERS (DRX_TYPES_FLOAT | DRX_TYPES_INTEGER)
#define UNSIGNED_INDEX (DRX_TYPE(UINT32) | DRX_TYPE(UINT64))

#define INPUT_AND_OUTPUT DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor)
#define WINDOW                                                                                     \
    DRX_FIELD(UINT, DimensionCount, DRX_DEFAULT(-2)),                                              \
        DRX_ARRAY_FIELD(UINT, DimensionCount, Strides, DRX_DEFAULT(1)),                            \
        DRX_ARRAY_FIELD(UINT, DimensionCount, WindowSize),                                         \
        DRX_ARRAY_FIELD(UINT, DimensionCount, StartPadding, DRX_DEFAULT(0)),                       \
        DRX_ARRAY_FIELD(UINT, DimensionCount, EndPadding, DRX_DEFAULT(0))
#define DILATED_WINDOW WINDOW, DRX_ARRAY_FIELD(UINT, DimensionCount, Dilations, DRX_DEFAULT(1))
#define INCLUDE_PADDING DRX_FIELD(BOOL, IncludePadding, DRX_DEFAULT(0))
#define POWER DRX_FIELD(UINT, P, DRX_DEFAULT(2))
#define WINNERS                                                                                    \
    DRX_OPTIONAL(OUTPUT, OutputIndicesTensor, .data_types = UNSIGNED_INDEX,                        \
                 .chosen = DRX_CHOSEN_TYPE)
#define SCALE_AND_ZERO(side)                                                                       \
    DRX_FIELD(INPUT, side##ScaleTensor, .data_types = DRX_TYPE(FLOAT32), DRX_RANKS(1, 5)),         \
        DRX_OPTIONAL(INPUT, side##ZeroPointTensor, DRX_RANKS(1, 5))

#define SPANS " The output's sizes count the window's dilated span."
#define AVERAGES .types = DRX_TYPES_FLOAT, .info.notes = "A window of padding alone gives 0."
#define NORMS                                                                                      \
    .types = DRX_TYPES_FLOAT, .info.notes = "The powers are of absolute values, in float32."
#define MAXIMA "NaN is the greatest value. A window of padding alone gives the type's least value"
#define MAXIMA_AND_WINNERS .types = NUMBERS, .info.notes = MAXIMA ", and an index of all ones."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(AVERAGE_POOLING, "the mean of each window"), AVERAGES,
     DRX_FIELDS(INPUT_AND_OUTPUT, WINDOW, INCLUDE_PADDING)},
    {DRX_OPERATOR(AVERAGE_POOLING1, "the mean of each dilated window"), AVERAGES SPANS,
     DRX_FIELDS(INPUT_AND_OUTPUT, DILATED_WINDOW, INCLUDE_PADDING)},
    {DRX_OPERATOR(AVERAGE_POOLING_GRAD, "the gradient of AVERAGE_POOLING"),
     DRX_RULES(average_gradient), .types = DRX_TYPES_FLOAT,
     DRX_FIELDS(DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(OUTPUT, OutputGradientTensor, .chosen = DRX_CHOSEN_SIZES), WINDOW,
                INCLUDE_PADDING)},
    {DRX_OPERATOR(LP_POOLING, "the P-norm of each window"), NORMS,
     DRX_FIELDS(INPUT_AND_OUTPUT, WINDOW, POWER)},
    {DRX_OPERATOR(LP_POOLING1, "the P-norm of each dilated window"), NORMS SPANS,
     DRX_FIELDS(INPUT_AND_OUTPUT, DILATED_WINDOW, POWER)},
    {DRX_OPERATOR(MAX_POOLING, "the maximum of each window"), .types = NUMBERS,
     .info.notes = MAXIMA ".", DRX_FIELDS(INPUT_AND_OUTPUT, WINDOW)},
    {DRX_OPERATOR(MAX_POOLING1, "the maximum of each window, and its index"), MAXIMA_AND_WINNERS,
     DRX_FIELDS(INPUT_AND_OUTPUT, WINNERS, WINDOW)},
    {DRX_OPERATOR(MAX_POOLING2, "the maximum of each dilated window, and its index"),
     MAXIMA_AND_WINNERS SPANS, DRX_FIELDS(INPUT_AND_OUTPUT, WINNERS, DILATED_WINDOW)},
    {DRX_OPERATOR(MAX_POOLING_GRAD, "the gradient of MAX_POOLING2"), DRX_RULES(maximum_gradient),
     .types = DRX_TYPES_FLOAT,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(OUTPUT, OutputGradientTensor), DILATED_WINDOW)},
    {DRX_OPERATOR(MAX_UNPOOLING, "zeros, with each input at the index beside it"),
     DRX_RULES(unpooling), .types = NUMBERS,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(INPUT, IndicesTensor, .data_types = UNSIGNED_INDEX),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES))},
    {DRX_OPERATOR(QUANTIZED_LINEAR_AVERAGE_POOLING, "the mean of each window of quantised values"),
     .types = DRX_TYPES_INT8,
     .info.notes = "Padding is a real 0, not a quantised one. A scale or zero point of one "
                   "dimension may list the channels." SPANS,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), SCALE_AND_ZERO(Input), SCALE_AND_ZERO(Output),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE), DILATED_WINDOW,
                INCLUDE_PADDING)},
};
/* clang-format on */

const drx_family drx_family_pooling = {
    .name = "pooling",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 4,
    .max_rank = 5,
    DRX_RULES(pooling),
};
