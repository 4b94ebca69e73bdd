/* The reduction operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(ARGMAX, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes),
                DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_INCREASING)))},
    {DRX_OPERATOR(ARGMIN, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes),
                DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_INCREASING)))},
    {DRX_OPERATOR(REDUCE, ""),
     DRX_FIELDS(DRX_ENUM_FIELD(reduce_function, Function), DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
};
/* clang-format on */

const drx_family drx_family_reduction = {
    .name = "reduction",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
