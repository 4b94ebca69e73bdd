/* The selection operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(NONZERO_COORDINATES, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputCountTensor),
                DRX_FIELD(OUTPUT, OutputCoordinatesTensor))},
    {DRX_OPERATOR(TOP_K, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputValueTensor),
                DRX_FIELD(OUTPUT, OutputIndexTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(UINT, Axis), DRX_FIELD(UINT, K))},
    {DRX_OPERATOR(TOP_K1, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputValueTensor),
                DRX_FIELD(OUTPUT, OutputIndexTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(UINT, Axis), DRX_FIELD(UINT, K),
                DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_DECREASING)))},
};
/* clang-format on */

const drx_family drx_family_selection = {
    .name = "selection",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
