/* The generator operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(DIAGONAL_MATRIX, ""),
     DRX_FIELDS(DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE | DRX_CHOSEN_SIZES),
                DRX_FIELD(INT, Offset, DRX_DEFAULT(0)), DRX_FIELD(FLOAT, Value))},
    {DRX_OPERATOR(DIAGONAL_MATRIX1, ""),
     DRX_FIELDS(DRX_OPTIONAL(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE | DRX_CHOSEN_SIZES),
                DRX_ENUM_FIELD(tensor_data_type, ValueDataType),
                DRX_SCALAR_FIELD(ValueDataType, Value), DRX_FIELD(INT, DiagonalFillBegin),
                DRX_FIELD(INT, DiagonalFillEnd))},
    {DRX_OPERATOR(FILL_VALUE_CONSTANT, ""), .info.in_place = true,
     DRX_FIELDS(DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE | DRX_CHOSEN_SIZES),
                DRX_ENUM_FIELD(tensor_data_type, ValueDataType),
                DRX_SCALAR_FIELD(ValueDataType, Value))},
    {DRX_OPERATOR(FILL_VALUE_SEQUENCE, ""), .info.in_place = true,
     DRX_FIELDS(DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE | DRX_CHOSEN_SIZES),
                DRX_ENUM_FIELD(tensor_data_type, ValueDataType),
                DRX_SCALAR_FIELD(ValueDataType, ValueStart),
                DRX_SCALAR_FIELD(ValueDataType, ValueDelta))},
    {DRX_OPERATOR(ONE_HOT, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, IndicesTensor), DRX_FIELD(INPUT, ValuesTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(RANDOM_GENERATOR, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputStateTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_OPTIONAL(OUTPUT, OutputStateTensor),
                DRX_ENUM_FIELD(random_generator_type, Type, DRX_DEFAULT(DML_RANDOM_GENERATOR_TYPE_PHILOX_4X32_10)))},
};
/* clang-format on */

const drx_family drx_family_generator = {
    .name = "generator",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
