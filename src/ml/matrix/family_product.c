/* The matrix product operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(GEMM, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, BTensor), DRX_OPTIONAL(INPUT, CTensor),
                DRX_FIELD(OUTPUT, OutputTensor),
                DRX_ENUM_FIELD(matrix_transform, TransA, DRX_DEFAULT(DML_MATRIX_TRANSFORM_NONE)),
                DRX_ENUM_FIELD(matrix_transform, TransB, DRX_DEFAULT(DML_MATRIX_TRANSFORM_NONE)),
                DRX_FIELD(FLOAT, Alpha, DRX_DEFAULT(1)), DRX_FIELD(FLOAT, Beta, DRX_DEFAULT(1)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(MATRIX_MULTIPLY_INTEGER, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_OPTIONAL(INPUT, AZeroPointTensor),
                DRX_FIELD(INPUT, BTensor), DRX_OPTIONAL(INPUT, BZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(MATRIX_MULTIPLY_INTEGER_TO_FLOAT, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, AScaleTensor),
                DRX_OPTIONAL(INPUT, AZeroPointTensor), DRX_FIELD(INPUT, BTensor),
                DRX_FIELD(INPUT, BScaleTensor), DRX_OPTIONAL(INPUT, BZeroPointTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(QUANTIZED_LINEAR_MATRIX_MULTIPLY, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, AScaleTensor),
                DRX_OPTIONAL(INPUT, AZeroPointTensor), DRX_FIELD(INPUT, BTensor),
                DRX_FIELD(INPUT, BScaleTensor), DRX_OPTIONAL(INPUT, BZeroPointTensor),
                DRX_FIELD(INPUT, OutputScaleTensor), DRX_OPTIONAL(INPUT, OutputZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE))},
};
/* clang-format on */

const drx_family drx_family_product = {
    .name = "matrix product",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
