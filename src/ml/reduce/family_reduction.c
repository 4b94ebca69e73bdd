/* The reduction operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/reduce/fold.h"

#define ANY (DRX_TYPES_FLOAT | DRX_TYPES_INTEGER)
#define WIDE (DRX_TYPES_FLOAT | DRX_TYPES_INDEX)

#define POSITION_NOTES                                                                             \
    "Positions count through the axes in the tensor's order, whatever their order in Axes. A NaN " \
    "beats every number, and the two zeros are equal. The output is UINT32 unless chosen."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(ARGMAX, "the position of the greatest element along Axes"),
     .info.notes = POSITION_NOTES,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor, .data_types = ANY),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE, .data_types = DRX_TYPES_INDEX),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes),
                DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_INCREASING)))},
    {DRX_OPERATOR(ARGMIN, "the position of the least element along Axes"),
     .info.notes = POSITION_NOTES,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor, .data_types = ANY),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE, .data_types = DRX_TYPES_INDEX),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes),
                DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_INCREASING)))},
    {DRX_OPERATOR(REDUCE, "Function of the elements along Axes"),
     .info.notes = "AVERAGE, L2, LOG_SUM and LOG_SUM_EXP take floats; L1, MULTIPLY, SUM and "
                   "SUM_SQUARE also integers of 32 and 64 bits, which wrap; the others any type. "
                   "The output has the input's type, but an index type for ARGMAX and ARGMIN. A "
                   "NaN is both the MAX and the MIN. Floats are added as a tree, in float32.",
     .takes_epilogue = true,
     DRX_FIELDS(DRX_ENUM_FIELD(reduce_function, Function), DRX_FIELD(INPUT, InputTensor, .data_types = ANY),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE, .data_types = ANY),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
};
/* clang-format on */

typedef struct function {
    uint32_t types;
    const char *state, *term, *result;
} function;

#define TOTAL "VALUE_OF(state)"
#define SQUARES "#define TERM(x) (x * x)\n"
#define VALUES "#define TERM(x) x\n"

static const function functions[] = {
    [DML_REDUCE_FUNCTION_ARGMAX] = {ANY, "BEST", NULL, "POSITION_OF(state)"},
    [DML_REDUCE_FUNCTION_ARGMIN] = {ANY, "BEST", NULL, "POSITION_OF(state)"},
    [DML_REDUCE_FUNCTION_AVERAGE] = {DRX_TYPES_FLOAT, "SUM", VALUES, TOTAL " / float(LENGTH)"},
    [DML_REDUCE_FUNCTION_L1] = {WIDE, "SUM", "#define TERM(x) magnitude(x)\n", TOTAL},
    [DML_REDUCE_FUNCTION_L2] = {DRX_TYPES_FLOAT, "SUM", SQUARES, "sqrt(" TOTAL ")"},
    [DML_REDUCE_FUNCTION_LOG_SUM] = {DRX_TYPES_FLOAT, "SUM", VALUES, "logarithm(" TOTAL ")"},
    [DML_REDUCE_FUNCTION_LOG_SUM_EXP] = {DRX_TYPES_FLOAT, "EXPONENTIALS", NULL,
                                         "shift(REALS(state).x) + logarithm(REALS(state).y)"},
    [DML_REDUCE_FUNCTION_MAX] = {ANY, "EXTREME", VALUES, TOTAL},
    [DML_REDUCE_FUNCTION_MIN] = {ANY, "EXTREME", VALUES, TOTAL},
    [DML_REDUCE_FUNCTION_MULTIPLY] = {WIDE, "PRODUCT", VALUES, TOTAL},
    [DML_REDUCE_FUNCTION_SUM] = {WIDE, "SUM", VALUES, TOTAL},
    [DML_REDUCE_FUNCTION_SUM_SQUARE] = {WIDE, "SUM", SQUARES, TOTAL},
};

static uint32_t function_of(const drx_operator *op)
{
    if (op->row->info.type == DML_OPERATOR_REDUCE)
        return drx_operator_uint(op, "Function");
    return op->row->info.type == DML_OPERATOR_ARGMAX ? DML_REDUCE_FUNCTION_ARGMAX
                                                     : DML_REDUCE_FUNCTION_ARGMIN;
}

static drx_status check_positions(const drx_tensor *input, uint32_t axes, uint32_t data_type)
{
    uint32_t length = 1;
    for (uint32_t d = 0; d < input->rank; d++)
        length *= axes >> d & 1 ? input->sizes[d] : 1;
    if (data_type == DML_TENSOR_DATA_TYPE_INT32 && length - 1 > INT32_MAX)
        return drx_fail(
            DRX_INVALID_ARGUMENT,
            "OutputTensor: DataType is INT32, which holds 2^31 positions; Axes have %" PRIu32,
            length);
    return DRX_OK;
}

static drx_status shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t axes, chosen = outputs[0].data_type, number = function_of(op);
    const char *name = drx_enum_name(&drx_enum_reduce_function.info, number);
    DRX_TRY(drx_fold_axes(op, &axes));
    outputs[0] = drx_operand_shape(&op->operands[0]);
    if (!(functions[number].types >> outputs[0].data_type & 1))
        return drx_fail(DRX_INVALID_ARGUMENT, "InputTensor: DataType is %s; %s needs floats%s",
                        drx_data_type_get(outputs[0].data_type)->name, name,
                        functions[number].types == WIDE ? ", or integers of 32 or 64 bits" : "");
    for (uint32_t d = 0; d < outputs[0].rank; d++)
        if (axes >> d & 1)
            outputs[0].sizes[d] = 1;
    if (number != DML_REDUCE_FUNCTION_ARGMAX && number != DML_REDUCE_FUNCTION_ARGMIN)
        return DRX_OK;
    outputs[0].data_type = chosen ? chosen : DML_TENSOR_DATA_TYPE_UINT32;
    if (!(DRX_TYPES_INDEX >> outputs[0].data_type & 1))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "OutputTensor: DataType is %s; %s gives integers of 32 or 64 bits",
                        drx_data_type_get(chosen)->name, name);
    return check_positions(&op->operands[0].tensor, axes, outputs[0].data_type);
}

static drx_status plan(drx_planner *planner, const drx_operator *op)
{
    uint32_t number = function_of(op);
    drx_fold fold = {
        .op = op,
        .state = functions[number].state,
        .result = functions[number].result,
        .defines = functions[number].term,
        .least = number == DML_REDUCE_FUNCTION_ARGMIN || number == DML_REDUCE_FUNCTION_MIN,
        .last = drx_operator_uint(op, "AxisDirection") == DML_AXIS_DIRECTION_DECREASING,
    };
    DRX_TRY(drx_fold_axes(op, &fold.axes));
    return drx_fold_plan(planner, &fold);
}

const drx_family drx_family_reduction = {
    .name = "reduction",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = shape,
    .plan = plan,
};
