/* The element-wise operators that quantise and dequantise. */
#include "base/error.h"
#include "ml/pointwise/elementwise.h"
#include "ml/pointwise/quantization.h"

#include <string.h>

/* Of QUANTIZE, DEQUANTIZE and their ELEMENT_WISE_*_LINEAR forms. */
enum { INPUT, SCALE, ZERO_POINT };

/* The type of a quantised output: its zero point's, else the caller's choice. */
static uint32_t quantized_type(const drx_operand *zero_point, uint32_t chosen)
{
    return zero_point && drx_operand_present(zero_point) ? zero_point->tensor.data_type : chosen;
}

static drx_status match_zero_point(const drx_operand *zero_point, const drx_operand *quantized)
{
    if (!zero_point || !drx_operand_present(zero_point))
        return DRX_OK;
    return drx_operand_match_type(zero_point, quantized->tensor.data_type, quantized->name);
}

static drx_status choose_type(const drx_operator *op, drx_tensor_shape *output)
{
    const drx_operand *input = &op->operands[INPUT], *scale = &op->operands[SCALE];
    const drx_operand *zero_point = op->input_count > ZERO_POINT ? scale + 1 : NULL;
    uint32_t chosen = output->data_type;
    *output = drx_operand_shape(input);
    if (drx_row_field(op->row, "OutputTensor")->data_types != DRX_TYPES_FLOAT) {
        output->data_type = quantized_type(zero_point, chosen);
        return DRX_OK;
    }
    output->data_type = chosen ? chosen : scale->tensor.data_type;
    return match_zero_point(zero_point, input);
}

static drx_status shape_linear(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(choose_type(op, outputs));
    for (uint32_t i = SCALE; i <= ZERO_POINT; i++)
        if (drx_operand_present(&op->operands[i]))
            DRX_TRY(drx_operand_match_sizes(&op->operands[i], outputs, "InputTensor"));
    return DRX_OK;
}

static drx_status check_blocks(const drx_operand *operand, const drx_tensor *input, uint32_t types,
                               const char *rule)
{
    const drx_tensor *tensor = &operand->tensor;
    if (!(types >> tensor->data_type & 1))
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: DataType is %s; %s", operand->name,
                        drx_data_type_get(tensor->data_type)->name, rule);
    if (tensor->rank != input->rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: DimensionCount is %" PRIu32 "; it must be %" PRIu32
                        ", to match InputTensor",
                        operand->name, tensor->rank, input->rank);
    for (uint32_t d = 0; d < input->rank; d++)
        if (input->sizes[d] % tensor->sizes[d])
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s: Sizes[%" PRIu32 "] is %" PRIu32
                            "; it must divide InputTensor's, %" PRIu32,
                            operand->name, d, tensor->sizes[d], input->sizes[d]);
    return DRX_OK;
}

static drx_status shape_blocked(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t type = drx_operator_uint(op, "QuantizationType"), count = op->input_count - 1;
    if (type == DML_QUANTIZATION_TYPE_NONE)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "QuantizationType is NONE; it must be SCALE or SCALE_ZERO_POINT");
    uint32_t wanted = type == DML_QUANTIZATION_TYPE_SCALE ? 1 : 2;
    if (count != wanted)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "QuantizationTensorCount is %" PRIu32 "; for %s it must be %" PRIu32, count,
                        drx_enum_name(&drx_enum_quantization_type.info, type), wanted);
    const drx_operand *scale = &op->operands[SCALE];
    const drx_tensor *input = &op->operands[INPUT].tensor;
    DRX_TRY(check_blocks(scale, input, DRX_TYPES_FLOAT, "a scale must be FLOAT32 or FLOAT16"));
    if (count == 2) {
        const drx_tensor_shape blocks = drx_operand_shape(scale);
        DRX_TRY(check_blocks(scale + 1, input, DRX_TYPES_INT8 | DRX_TYPES_INT4,
                             "a zero point must be an integer"));
        DRX_TRY(drx_operand_match_sizes(scale + 1, &blocks, scale->name));
    }
    return choose_type(op, outputs);
}

bool drx_quantization_cut(const drx_operator *op, drx_dimensions *all)
{
    const drx_tensor *input = &op->operands[INPUT].tensor, *scale = &op->operands[SCALE].tensor;
    *all = (drx_dimensions){.tensor_count = op->input_count + 1};
    for (uint32_t part = 0; part < 2 * input->rank; part++) {
        uint32_t d = part / 2, block = input->sizes[d] / scale->sizes[d];
        bool inside = part % 2;
        uint32_t size = inside ? block : scale->sizes[d];
        if (size == 1)
            continue;
        if (all->rank == DRX_MAX_RANK)
            drx_dimensions_merge(all);
        if (all->rank == DRX_MAX_RANK)
            return false;
        for (uint32_t t = 0; t < all->tensor_count; t++) {
            uint32_t stride = op->operands[t].tensor.strides[d];
            bool by_element = t == INPUT || t == op->input_count;
            uint32_t outer = by_element ? stride * block : stride, inner = by_element ? stride : 0;
            all->strides[t][all->rank] = inside ? inner : outer;
        }
        all->sizes[all->rank++] = size;
    }
    drx_dimensions_merge(all);
    return true;
}

static drx_status plan_blocked(drx_planner *planner, const drx_operator *op)
{
    drx_dimensions all;
    if (!drx_quantization_cut(op, &all))
        return drx_fail(DRX_UNSUPPORTED,
                        "QuantizationTensors[0]: its blocks cut InputTensor into more than %d "
                        "dimensions",
                        DRX_MAX_RANK);
    drx_chain chain = {0};
    uint32_t arguments[] = {0, 0, DRX_CHAIN_ABSENT};
    uint32_t inputs = op->input_count > ZERO_POINT ? 3 : 2;
    for (uint32_t t = 0; t < inputs; t++) {
        drx_tensor view =
            drx_tensor_view(&op->operands[t].tensor, 0, all.rank, all.sizes, all.strides[t]);
        arguments[t] = drx_chain_input(&chain, &view);
    }
    drx_tensor output =
        drx_tensor_view(&op->operands[inputs].tensor, 0, all.rank, all.sizes, all.strides[inputs]);
    return drx_elementwise_finish(planner, op, &chain, arguments, DRX_COUNT(arguments), &output);
}

enum { ADD_A = 0, ADD_B = 3, ADD_OUTPUT_ZERO_POINT = 7 };

static drx_status shape_add(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *a = &op->operands[ADD_A], *b = &op->operands[ADD_B];
    uint32_t chosen = outputs[0].data_type ? outputs[0].data_type : a->tensor.data_type;
    outputs[0] = drx_operand_shape(a);
    outputs[0].data_type = quantized_type(&op->operands[ADD_OUTPUT_ZERO_POINT], chosen);
    DRX_TRY(drx_operand_match_sizes(b, outputs, a->name));
    for (uint32_t i = 0; i < op->input_count; i++)
        if (i != ADD_A && i != ADD_B)
            DRX_TRY(drx_elementwise_check_single(&op->operands[i], a->tensor.rank));
    DRX_TRY(match_zero_point(a + ZERO_POINT, a));
    return match_zero_point(b + ZERO_POINT, b);
}

static drx_status shape_dynamic(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t chosen = outputs[0].data_type ? outputs[0].data_type : DML_TENSOR_DATA_TYPE_UINT8;
    outputs[0] = drx_operand_shape(&op->operands[INPUT]);
    outputs[0].data_type = chosen;
    outputs[2] = outputs[0];
    for (uint32_t d = 0; d < outputs[2].rank; d++)
        outputs[2].sizes[d] = 1;
    outputs[1] = outputs[2];
    outputs[1].data_type = DML_TENSOR_DATA_TYPE_FLOAT32;
    return DRX_OK;
}

static drx_status plan_extreme(drx_planner *planner, const drx_tensor *input,
                               DML_REDUCE_FUNCTION function, drx_tensor *extreme)
{
    static const uint32_t axes[] = {0, 1, 2, 3, 4, 5, 6, 7}, ones[] = {1, 1, 1, 1, 1, 1, 1, 1};
    *extreme = drx_planner_tensor(planner, input->data_type, input->rank, ones);
    const DML_REDUCE_OPERATOR_DESC reduce = {
        .Function = function, .AxisCount = input->rank, .Axes = axes};
    const drx_tensor *tensors[] = {input, extreme};
    return drx_plan_inner(
        planner, &(drx_inner_operator){{DML_OPERATOR_REDUCE, &reduce}, .tensors = tensors});
}

static drx_status plan_dynamic(drx_planner *planner, const drx_operator *op)
{
    static const drx_formula scale_of = {
        "!are_ordered(low, high) ? low + high : max(-low, high) == 0.0 ? 1.0 : "
        "(0.5 * max(high, 0.0) - 0.5 * min(low, 0.0)) / 127.5",
        .names = {"low", "high"}};
    static const drx_formula zero_point_of = {
        "to_result(float(RESULT_MIN) - quantization_steps(min(low, 0.0), scale))",
        .names = {"low", "scale"}};
    const drx_operand *input = &op->operands[INPUT], *outputs = &op->operands[op->input_count];
    const drx_tensor *scale = &outputs[SCALE].tensor, *zero_point = &outputs[ZERO_POINT].tensor;
    drx_tensor low, high;
    DRX_TRY(plan_extreme(planner, &input->tensor, DML_REDUCE_FUNCTION_MIN, &low));
    DRX_TRY(plan_extreme(planner, &input->tensor, DML_REDUCE_FUNCTION_MAX, &high));

    drx_chain chain = {0};
    uint32_t values[3];
    values[0] = drx_chain_input(&chain, &low);
    values[1] = drx_chain_input(&chain, &high);
    values[1] = drx_chain_compute(&chain, op, &scale_of, scale->data_type, values, 2);
    values[2] = drx_chain_compute(&chain, op, &zero_point_of, zero_point->data_type, values, 2);
    drx_chain_output(&chain, values[1], scale);
    drx_chain_output(&chain, values[2], zero_point);
    DRX_TRY(drx_chain_plan(planner, &chain));

    memset(&chain, 0, sizeof chain);
    for (uint32_t i = 0; i < DRX_COUNT(values); i++)
        values[i] = drx_elementwise_input(&chain, i == INPUT ? input : &outputs[i], &input->tensor);
    return drx_elementwise_finish(planner, op, &chain, values, 3, &outputs[0].tensor);
}

#define QUANTIZES                                                                                  \
    DRX_FORMULA("to_result(quantization_steps(float(x), scale) + float(zero))",                    \
                .names = {"x", "scale", "zero"})
/* The difference is taken unsigned, where 32-bit integers cannot overflow. */
#define DEQUANTIZES                                                                                \
    DRX_FORMULA("float(uint(max(x, zero) - min(x, zero))) * (x >= zero ? scale : -scale)",         \
                .names = {"x", "scale", "zero"})
#define ROUNDING "Halves round to even, and NaN gives the zero point. "
#define BLOCKS                                                                                     \
    "QuantizationTensors are the scale and, for SCALE_ZERO_POINT, a zero point of the same sizes " \
    "and the quantised type. Each of their sizes divides the input's, and one element serves a "   \
    "block of neighbours. Any four dimensions may be cut into blocks."
#define BLOCK_FIELDS                                                                               \
    DRX_ENUM_FIELD(quantization_type, QuantizationType), DRX_FIELD(UINT, QuantizationTensorCount), \
        DRX_ARRAY_FIELD(INPUT, QuantizationTensorCount, QuantizationTensors,                       \
                        .data_types = DRX_TYPES_FLOAT | DRX_TYPES_INT8 | DRX_TYPES_INT4)
#define SINGLE(how, name) DRX_FIELD(how, name, .data_types = DRX_TYPE(FLOAT32))
#define CHOSEN_OUTPUT DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE)

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(ELEMENT_WISE_QUANTIZE_LINEAR, "round(x / scale) + the zero point, saturated"),
     .types = DRX_TYPES_INT8, .shape = shape_linear, .plan = drx_elementwise_plan,
     .info.notes = ROUNDING "The quotient is a float32.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor, .data_types = DRX_TYPES_FLOAT | DRX_TYPE(INT32)),
                DRX_FIELD(INPUT, ScaleTensor, .data_types = DRX_TYPES_FLOAT),
                DRX_OPTIONAL(INPUT, ZeroPointTensor), CHOSEN_OUTPUT),
     QUANTIZES},
    {DRX_OPERATOR(ELEMENT_WISE_DEQUANTIZE_LINEAR, "(x - the zero point) * scale"),
     .types = DRX_TYPES_NARROW, .shape = shape_linear, .plan = drx_elementwise_plan,
     .info.notes = "The difference does not wrap. The output has the scale's type.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(INPUT, ScaleTensor, .data_types = DRX_TYPES_FLOAT),
                DRX_OPTIONAL(INPUT, ZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .data_types = DRX_TYPES_FLOAT)),
     DEQUANTIZES},
    {DRX_OPERATOR(QUANTIZE, "round(x / scale) + the zero point, saturated, by blocks"),
     .types = DRX_TYPES_INT8 | DRX_TYPES_INT4, .shape = shape_blocked, .plan = plan_blocked,
     .info.notes = ROUNDING BLOCKS,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor, .data_types = DRX_TYPES_FLOAT), BLOCK_FIELDS,
                CHOSEN_OUTPUT),
     QUANTIZES},
    {DRX_OPERATOR(DEQUANTIZE, "(x - the zero point) * scale, by blocks"),
     .types = DRX_TYPES_INT8 | DRX_TYPES_INT4, .shape = shape_blocked, .plan = plan_blocked,
     .info.notes = BLOCKS " By default the output has the scale's type.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), BLOCK_FIELDS,
                DRX_FIELD(OUTPUT, OutputTensor, .data_types = DRX_TYPES_FLOAT,
                          .chosen = DRX_CHOSEN_TYPE)),
     DEQUANTIZES},
    {DRX_OPERATOR(ELEMENT_WISE_QUANTIZED_LINEAR_ADD, "a + b, dequantised and quantised again"),
     .types = DRX_TYPES_INT8, .shape = shape_add, .plan = drx_elementwise_plan,
     .info.notes = ROUNDING "ATensor, BTensor and the output have the same sizes.",
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), SINGLE(INPUT, AScaleTensor),
                DRX_OPTIONAL(INPUT, AZeroPointTensor), DRX_FIELD(INPUT, BTensor),
                SINGLE(INPUT, BScaleTensor), DRX_OPTIONAL(INPUT, BZeroPointTensor),
                SINGLE(INPUT, OutputScaleTensor), DRX_OPTIONAL(INPUT, OutputZeroPointTensor),
                CHOSEN_OUTPUT),
     DRX_FORMULA("to_result(quantization_steps(float(int(a) - int(a0)) * a_scale + "
                 "float(int(b) - int(b0)) * b_scale, scale) + float(zero))",
                 .names = {"a", "a_scale", "a0", "b", "b_scale", "b0", "scale", "zero"})},
    {DRX_OPERATOR(DYNAMIC_QUANTIZE_LINEAR, "x, quantised over its own range"),
     .types = DRX_TYPES_INT8, .shape = shape_dynamic, .plan = plan_dynamic,
     .info.notes = "The range is widened to hold 0, as in ONNX: the zero point that Microsoft's "
                   "page gives for any other range does not fit its type. An input of zeros has a "
                   "scale of 1. Halves round to even.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor, .data_types = DRX_TYPES_FLOAT), CHOSEN_OUTPUT,
                SINGLE(OUTPUT, OutputScaleTensor), DRX_FIELD(OUTPUT, OutputZeroPointTensor)),
     QUANTIZES},
};
/* clang-format on */

const drx_family drx_family_quantization = {
    .name = "quantisation",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
