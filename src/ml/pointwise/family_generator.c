/* The generators. All but the random one are formulas of an element's place. */
#include "base/error.h"
#include "ml/pointwise/elementwise.h"

extern const char drx_glsl_generator_philox[];

static drx_status shape_filled(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *input = drx_operator_operand(op, "InputTensor");
    if (input)
        outputs[0] = drx_operand_shape(input);
    else if (!outputs[0].data_type)
        outputs[0].data_type = drx_operator_uint(op, "ValueDataType");
    return drx_elementwise_check_scalars(op, outputs[0].data_type);
}

static drx_status plan_constant(drx_planner *planner, const drx_operator *op)
{
    drx_chain chain = {0};
    return drx_elementwise_finish(planner, op, &chain, NULL, 0, &op->operands[0].tensor);
}

static drx_status plan_sequence(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &op->operands[0].tensor;
    drx_chain chain = {0};
    uint32_t index = drx_chain_counter(&chain, output, NULL);
    return drx_elementwise_finish(planner, op, &chain, &index, 1, output);
}

static drx_status plan_diagonal(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &op->operands[op->input_count].tensor;
    drx_chain chain = {0};
    uint32_t arguments[3];
    arguments[0] = drx_chain_coordinate(&chain, output, output->rank - 2);
    arguments[1] = drx_chain_coordinate(&chain, output, output->rank - 1);
    if (op->input_count)
        arguments[2] = drx_elementwise_input(&chain, &op->operands[0], output);
    return drx_elementwise_finish(planner, op, &chain, arguments, 2 + op->input_count, output);
}

static drx_status shape_one_hot(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *indices = &op->operands[0], *values = &op->operands[1];
    uint32_t axis = drx_operator_uint(op, "Axis"), rank = indices->tensor.rank;
    DRX_TRY(drx_operand_check_axis(indices, "Axis", axis));
    if (indices->tensor.sizes[axis] != 1)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "IndicesTensor: Sizes[%" PRIu32 "] is %" PRIu32 "; along Axis it must be 1",
                        axis, indices->tensor.sizes[axis]);
    if (values->tensor.rank != rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "ValuesTensor: DimensionCount is %" PRIu32 "; it must be %" PRIu32
                        ", to match IndicesTensor",
                        values->tensor.rank, rank);
    if (drx_tensor_count(&values->tensor) < 2)
        return drx_fail(DRX_INVALID_ARGUMENT, "ValuesTensor: it has 1 element; it needs 2 or more");

    const drx_tensor_shape chosen = outputs[0];
    outputs[0] = drx_operand_shape(indices);
    outputs[0].data_type = values->tensor.data_type;
    if (chosen.rank > axis)
        outputs[0].sizes[axis] = chosen.sizes[axis];
    else if (!chosen.rank)
        outputs[0].rank = 0;
    return DRX_OK;
}

static drx_status plan_one_hot(drx_planner *planner, const drx_operator *op)
{
    static const uint32_t repeated[DRX_MAX_RANK] = {0};
    const drx_tensor *values = &op->operands[1].tensor, *output = &op->operands[2].tensor;
    uint32_t axis = drx_operator_uint(op, "Axis"), fastest = values->rank - 1;
    while (values->sizes[fastest] == 1)
        fastest--;
    drx_tensor off = drx_tensor_view(values, 0, output->rank, output->sizes, repeated);
    drx_tensor on =
        drx_tensor_view(values, values->strides[fastest], output->rank, output->sizes, repeated);

    drx_chain chain = {0};
    uint32_t arguments[4];
    arguments[0] = drx_elementwise_input(&chain, &op->operands[0], output);
    arguments[1] = drx_chain_coordinate(&chain, output, axis);
    arguments[2] = drx_chain_input(&chain, &off);
    arguments[3] = drx_chain_input(&chain, &on);

    /* The axis's length is no field, so it is written into the formula. */
    const drx_data_type *type = drx_data_type_get(op->operands[0].tensor.data_type);
    bool is_signed = type->kind == DRX_NUMBER_SIGNED;
    drx_text text = {0};
    drx_text_printf(&text, "is_hot(%s, place, %" PRIu32 "u, %s) ? on : off",
                    type->bits == 64 ? "index"
                    : is_signed      ? "uvec2(index, int(index) >> 31)"
                                     : "uvec2(index, 0u)",
                    output->sizes[axis], is_signed ? "true" : "false");
    const drx_formula formula = {drx_text_string(&text), .names = {"index", "place", "off", "on"},
                                 .on_bits = true};
    drx_chain_output(
        &chain, drx_chain_compute(&chain, op, &formula, output->data_type, arguments, 4), output);
    drx_status status = text.failed ? drx_fail_memory() : drx_chain_plan(planner, &chain);
    drx_text_free(&text);
    return status;
}

enum { PHILOX_STATE_WORDS = 6, PHILOX_BLOCK = 4, PHILOX_THREADS = 128 };

static drx_status shape_random(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *state = &op->operands[0];
    outputs[0].data_type = DML_TENSOR_DATA_TYPE_UINT32;
    outputs[1] = drx_operand_shape(state);
    for (uint32_t d = 0; d < outputs[1].rank; d++)
        outputs[1].sizes[d] = d + 1 < outputs[1].rank ? 1 : PHILOX_STATE_WORDS;
    return drx_operand_match_sizes(state, &outputs[1], "the state of PHILOX_4X32_10");
}

static drx_status plan_random(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &op->operands[1].tensor;
    uint32_t blocks = (uint32_t)drx_ceil_div(drx_tensor_count(output), PHILOX_BLOCK);
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "state", &op->operands[0].tensor, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", output, DRX_ACCESS_WRITE);
    drx_glsl_tensor(&glsl, "next", drx_operator_tensor(op, "OutputStateTensor"), DRX_ACCESS_WRITE);
    drx_glsl_define(&glsl.text, "THREADS", PHILOX_THREADS);
    drx_glsl_define(&glsl.text, "BLOCKS", blocks);
    drx_text_puts(&glsl.text, drx_glsl_generator_philox);
    return drx_glsl_dispatch(&glsl, "philox", drx_ceil_div(blocks, PHILOX_THREADS), 0);
}

#define FREE_OUTPUT DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE | DRX_CHOSEN_SIZES)
#define VALUE_TYPE DRX_ENUM_FIELD(tensor_data_type, ValueDataType)

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(FILL_VALUE_CONSTANT, "Value everywhere"), .info.in_place = true,
     .types = DRX_TYPES_WHOLE_BYTES, .plan = plan_constant,
     DRX_FIELDS(FREE_OUTPUT, VALUE_TYPE, DRX_SCALAR_FIELD(ValueDataType, Value)),
     DRX_FORMULA("Value", .on_bits = true)},
    {DRX_OPERATOR(FILL_VALUE_SEQUENCE, "ValueStart + n * ValueDelta for element number n"),
     .info.in_place = true, .types = DRX_TYPES_NUMBER, .plan = plan_sequence,
     .info.notes = "Each element is computed from its number, so rounding errors do not add up. "
                   "Integers wrap.",
     DRX_FIELDS(FREE_OUTPUT, VALUE_TYPE, DRX_SCALAR_FIELD(ValueDataType, ValueStart),
                DRX_SCALAR_FIELD(ValueDataType, ValueDelta)),
     DRX_FORMULA("x == 0u ? ValueStart : ValueStart + RESULT(x) * ValueDelta")},
    {DRX_OPERATOR(DIAGONAL_MATRIX, "Value on one diagonal of each matrix, else 0"),
     .types = DRX_TYPES_WHOLE_BYTES, DRX_RANKS(2, 4), .plan = plan_diagonal,
     .info.notes = "Value is converted as by CAST.",
     DRX_FIELDS(FREE_OUTPUT, DRX_FIELD(INT, Offset, DRX_DEFAULT(0)), DRX_FIELD(FLOAT, Value)),
     DRX_FORMULA("column - row == uint(Offset) && column < row == Offset < 0 ? to_result(Value) : "
                 "RESULT(0)", .names = {"row", "column"})},
    {DRX_OPERATOR(DIAGONAL_MATRIX1, "Value on a band of diagonals, else the input or 0"),
     .types = DRX_TYPES_WHOLE_BYTES, DRX_RANKS(2, 4), .plan = plan_diagonal,
     .info.notes = "The output has the input's sizes.",
     DRX_FIELDS(DRX_OPTIONAL(INPUT, InputTensor), FREE_OUTPUT, VALUE_TYPE,
                DRX_SCALAR_FIELD(ValueDataType, Value), DRX_FIELD(INT, DiagonalFillBegin),
                DRX_FIELD(INT, DiagonalFillEnd)),
     DRX_FORMULA("DiagonalFillEnd >= DiagonalFillBegin ^^ "
                 "reaches_diagonal(row, column, DiagonalFillBegin) ^^ "
                 "!reaches_diagonal(row, column, DiagonalFillEnd) ? Value : x",
                 .names = {"row", "column", "x"}, .on_bits = true)},
    {DRX_OPERATOR(ONE_HOT, "the second value at each index along Axis, else the first"),
     .types = DRX_TYPES_WHOLE_BYTES, .shape = shape_one_hot, .plan = plan_one_hot,
     .info.notes = "An index before the axis's start is ignored, like one past its end.",
     DRX_FIELDS(DRX_FIELD(INPUT, IndicesTensor, .data_types = DRX_TYPES_INDEX),
                DRX_FIELD(INPUT, ValuesTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_FIELD(UINT, Axis))},
    {DRX_OPERATOR(RANDOM_GENERATOR, "random bits from a counter and a key"),
     .types = DRX_TYPE(UINT32), .shape = shape_random, .plan = plan_random,
     .info.notes = "Element number n is word n % 4 of the block for the counter plus n / 4. The "
                   "counter's least significant word comes first.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputStateTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_SIZES),
                DRX_OPTIONAL(OUTPUT, OutputStateTensor),
                DRX_ENUM_FIELD(random_generator_type, Type,
                               DRX_DEFAULT(DML_RANDOM_GENERATOR_TYPE_PHILOX_4X32_10)))},
};
/* clang-format on */

const drx_family drx_family_generator = {
    .name = "generator",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = shape_filled,
};
