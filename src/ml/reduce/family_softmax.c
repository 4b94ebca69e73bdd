/* The axis activation operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(ACTIVATION_HARDMAX, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ACTIVATION_HARDMAX1, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
    {DRX_OPERATOR(ACTIVATION_LOG_SOFTMAX, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ACTIVATION_LOG_SOFTMAX1, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
    {DRX_OPERATOR(ACTIVATION_SOFTMAX, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ACTIVATION_SOFTMAX1, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
};
/* clang-format on */

const drx_family drx_family_softmax = {
    .name = "axis activation",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
