/* The matrix product operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/matrix/quantized.h"

static drx_shape_rule gemm_shape, integer_shape, to_float_shape, quantized_shape;

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(GEMM, "FusedActivation(Alpha * TransA(A) x TransB(B) + Beta * C)"),
     .info.notes = "Sums are kept in float32. Its FusedActivation may also be ELEMENT_WISE_CLIP, "
                   "ACTIVATION_SOFTMAX, which runs along the last axis, or ACTIVATION_SOFTMAX1; a "
                   "softmax sees values that are rounded to the output's type.",
     .types = DRX_TYPES_FLOAT, .shape = gemm_shape, .takes_epilogue = true,
     .also_fuses = {DML_OPERATOR_ELEMENT_WISE_CLIP, DML_OPERATOR_ACTIVATION_SOFTMAX,
                    DML_OPERATOR_ACTIVATION_SOFTMAX1},
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, BTensor), DRX_OPTIONAL(INPUT, CTensor),
                DRX_FIELD(OUTPUT, OutputTensor),
                DRX_ENUM_FIELD(matrix_transform, TransA, DRX_DEFAULT(DML_MATRIX_TRANSFORM_NONE)),
                DRX_ENUM_FIELD(matrix_transform, TransB, DRX_DEFAULT(DML_MATRIX_TRANSFORM_NONE)),
                DRX_FIELD(FLOAT, Alpha, DRX_DEFAULT(1)), DRX_FIELD(FLOAT, Beta, DRX_DEFAULT(1)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(MATRIX_MULTIPLY_INTEGER, "(A - AZeroPoint) x (B - BZeroPoint)"),
     .info.notes = "Sums wrap.",
     .types = DRX_TYPES_INT8, .shape = integer_shape, .takes_epilogue = true,
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_ZERO_POINT(AZeroPointTensor),
                DRX_FIELD(INPUT, BTensor), DRX_ZERO_POINT(BZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .data_types = DRX_TYPE(INT32)))},
    {DRX_OPERATOR(MATRIX_MULTIPLY_INTEGER_TO_FLOAT,
                  "the product of the dequantised A and B, plus Bias"),
     .info.notes = "A and B may differ in type. A sum of up to 33,025 products of bytes is exact, "
                   "and any other is kept in float32.",
     .types = DRX_TYPES_INT8 | DRX_TYPES_INT16 | DRX_TYPES_INT32, .shape = to_float_shape,
     .takes_epilogue = true,
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_SCALE(AScaleTensor, DRX_TYPES_FLOAT),
                DRX_ZERO_POINT(AZeroPointTensor), DRX_FIELD(INPUT, BTensor),
                DRX_SCALE(BScaleTensor, DRX_TYPES_FLOAT), DRX_ZERO_POINT(BZeroPointTensor),
                DRX_OPTIONAL(INPUT, BiasTensor, .data_types = DRX_TYPES_FLOAT),
                DRX_FIELD(OUTPUT, OutputTensor, .data_types = DRX_TYPES_FLOAT))},
    {DRX_OPERATOR(QUANTIZED_LINEAR_MATRIX_MULTIPLY,
                  "the product of the dequantised A and B, quantised"),
     .info.notes = DRX_QUANTIZED_NOTES, .types = DRX_TYPES_INT8, .shape = quantized_shape,
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_SCALE(AScaleTensor, DRX_TYPE(FLOAT32)),
                DRX_ZERO_POINT(AZeroPointTensor), DRX_FIELD(INPUT, BTensor),
                DRX_SCALE(BScaleTensor, DRX_TYPE(FLOAT32)), DRX_ZERO_POINT(BZeroPointTensor),
                DRX_SCALE(OutputScaleTensor, DRX_TYPE(FLOAT32)),
                DRX_ZERO_POINT(OutputZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE))},
};
/* clang-format on */

static bool is_transposed(const drx_operator *op, const char *transform)
{
    return drx_operator_uint(op, transform) == DML_MATRIX_TRANSFORM_TRANSPOSE;
}

static drx_tensor transformed(const drx_operator *op, const char *name, const char *transform)
{
    const drx_tensor *tensor = drx_operator_tensor(op, name);
    drx_tensor view = *tensor;
    for (uint32_t i = 0; i < 2 && is_transposed(op, transform); i++) {
        view.sizes[view.rank - 1 - i] = tensor->sizes[view.rank - 2 + i];
        view.strides[view.rank - 1 - i] = tensor->strides[view.rank - 2 + i];
    }
    return view;
}

/* Gives the output's sizes, and leaves its type. */
static drx_status product_sizes(const drx_operator *op, drx_tensor_shape *output)
{
    const drx_tensor a = transformed(op, "ATensor", "TransA");
    const drx_tensor b = transformed(op, "BTensor", "TransB");
    uint32_t last = a.rank - 1, n = b.sizes[b.rank - 1];
    output->rank = a.rank;
    memcpy(output->sizes, a.sizes, sizeof a.sizes);
    output->sizes[last] = n;

    drx_tensor_shape wanted = *output;
    bool transposed = is_transposed(op, "TransB");
    wanted.sizes[last - 1] = transposed ? n : a.sizes[last];
    wanted.sizes[last] = transposed ? a.sizes[last] : n;
    DRX_TRY(drx_operand_match_sizes(drx_operator_operand(op, "BTensor"), &wanted, "ATensor"));
    DRX_TRY(drx_quantized_check(op, "A", -2, a.sizes[last - 1]));
    return drx_quantized_check(op, "B", -1, n);
}

static const drx_operator *fused_softmax(const drx_operator *op)
{
    const drx_operator *activation = drx_operator_attribute(op, "FusedActivation").activation;
    uint32_t type = activation ? activation->row->info.type : DML_OPERATOR_INVALID;
    return type == DML_OPERATOR_ACTIVATION_SOFTMAX || type == DML_OPERATOR_ACTIVATION_SOFTMAX1
               ? activation
               : NULL;
}

static drx_status check_softmax(const drx_operator *softmax, uint32_t rank)
{
    if (!softmax || !drx_operator_has(softmax, "Axes"))
        return DRX_OK;
    const uint32_t *axes = drx_operator_attribute(softmax, "Axes").uints;
    if (!axes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "FusedActivation: AxisCount is 0; it must be at least 1");
    for (uint32_t i = 0, seen = 0; i < drx_operator_uint(softmax, "AxisCount"); i++) {
        if (axes[i] >= rank || (seen >> axes[i] & 1))
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "FusedActivation: Axes[%" PRIu32 "] is %" PRIu32
                            "; the axes must differ, and be less than DimensionCount, %" PRIu32,
                            i, axes[i], rank);
        seen |= 1U << axes[i];
    }
    return DRX_OK;
}

static drx_status gemm_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *c = drx_operator_operand(op, "CTensor");
    outputs->data_type = op->operands[0].tensor.data_type;
    DRX_TRY(drx_operand_match_type(&op->operands[1], outputs->data_type, "ATensor"));
    DRX_TRY(product_sizes(op, outputs));
    DRX_TRY(check_softmax(fused_softmax(op), outputs->rank));
    return c ? drx_operand_match(c, outputs, "the result") : DRX_OK;
}

static drx_status integer_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs->data_type = DML_TENSOR_DATA_TYPE_INT32;
    return product_sizes(op, outputs);
}

static drx_status to_float_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *bias = drx_operator_operand(op, "BiasTensor");
    outputs->data_type = drx_operator_tensor(op, "AScaleTensor")->data_type;
    DRX_TRY(drx_operand_match_type(drx_operator_operand(op, "BScaleTensor"), outputs->data_type,
                                   "AScaleTensor"));
    DRX_TRY(product_sizes(op, outputs));
    return bias ? drx_operand_match(bias, outputs, "the result") : DRX_OK;
}

static drx_status quantized_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_quantized_output_type(op, outputs));
    DRX_TRY(product_sizes(op, outputs));
    return drx_quantized_check(op, "Output", -2, outputs->sizes[outputs->rank - 2]);
}

static drx_status plan_with_softmax(drx_planner *planner, drx_matrix_operands operands)
{
    const drx_operator *op = operands.op, *softmax = fused_softmax(op);
    const drx_tensor *output = operands.y.values;
    const drx_tensor scores =
        drx_planner_tensor(planner, output->data_type, output->rank, output->sizes);
    operands.y.values = &scores;
    operands.op = NULL;
    DRX_TRY(drx_product_plan(planner, &operands));

    const uint32_t last = output->rank - 1, *axes = drx_operator_attribute(softmax, "Axes").uints;
    const DML_ACTIVATION_SOFTMAX1_OPERATOR_DESC desc = {
        .AxisCount = axes ? drx_operator_uint(softmax, "AxisCount") : 1,
        .Axes = axes ? axes : &last,
    };
    const drx_inner_operator inner = {
        .desc = {DML_OPERATOR_ACTIVATION_SOFTMAX1, &desc},
        .tensors = (const drx_tensor *[]){&scores, output},
        .epilogue = op->epilogue,
    };
    return drx_plan_inner(planner, &inner);
}

static drx_status plan(drx_planner *planner, const drx_operator *op)
{
    bool gemm = drx_operator_has(op, "Alpha");
    const drx_tensor a = transformed(op, "ATensor", "TransA");
    const drx_tensor b = transformed(op, "BTensor", "TransB");
    drx_matrix_operands operands = {
        .a = drx_quantized_get(op, "A"),
        .b = drx_quantized_get(op, "B"),
        .y = drx_quantized_get(op, "Output"),
        .c = drx_operator_tensor(op, gemm ? "CTensor" : "BiasTensor"),
        .alpha = gemm ? drx_operator_attribute(op, "Alpha").real : 1,
        .beta = gemm ? drx_operator_attribute(op, "Beta").real : 1,
        .op = op,
    };
    operands.a.values = &a;
    operands.b.values = &b;
    /* A graph gives a GEMM the scale and zero point of its weights; see graph/dequantize.c. */
    drx_tensor scale, zero_point;
    if (gemm && operands.b.scale) {
        scale = transformed(op, "BScaleTensor", "TransB");
        operands.b.scale = &scale;
        operands.b.block = b.sizes[b.rank - 2] / scale.sizes[b.rank - 2];
    }
    if (gemm && operands.b.zero_point) {
        zero_point = transformed(op, "BZeroPointTensor", "TransB");
        operands.b.zero_point = &zero_point;
    }
    return fused_softmax(op) ? plan_with_softmax(planner, operands)
                             : drx_product_plan(planner, &operands);
}

const drx_family drx_family_product = {
    .name = "matrix product",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 2,
    .max_rank = 4,
    .plan = plan,
};
