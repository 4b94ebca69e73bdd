/* The element-wise operators and point-wise activations: their rows and shape rules. */
#include "base/error.h"
#include "ml/pointwise/elementwise.h"

#define UNARY DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor)
#define BINARY DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, BTensor), DRX_FIELD(OUTPUT, OutputTensor)
#define SCALE_BIAS DRX_OPTIONAL(SCALE_BIAS, ScaleBias)
#define ALPHA DRX_FIELD(FLOAT, Alpha)
#define BETA DRX_FIELD(FLOAT, Beta)

#define FORMULA(...) .detail = (&(const drx_formula){.expression = __VA_ARGS__})

#define ELEMENT_WISE(id, summary, data_types)                                                      \
    DRX_OPERATOR(ELEMENT_WISE_##id, summary), .info.in_place = true, .types = (data_types)

#define ACTIVATION(id, summary, integer_types)                                                     \
    DRX_OPERATOR(ACTIVATION_##id, summary), .info.in_place = true, .info.fusable = true,           \
                                            .types = DRX_TYPES_FLOAT | (integer_types)

/* clang-format off */
static drx_row rows[] = {
    {ELEMENT_WISE(IDENTITY, "x", DRX_TYPE(FLOAT64) | DRX_TYPES_FLOAT | DRX_TYPES_INTEGER),
     DRX_FIELDS(UNARY, SCALE_BIAS),
     FORMULA("x")},
    {ELEMENT_WISE(ADD, "a + b", DRX_TYPES_FLOAT | DRX_TYPES_INTEGER),
     DRX_FIELDS(BINARY),
     FORMULA("a + b")},
    {ELEMENT_WISE(ADD1, "FusedActivation(a + b)", DRX_TYPES_FLOAT | DRX_TYPES_INTEGER),
     DRX_FIELDS(BINARY, DRX_OPTIONAL(ACTIVATION, FusedActivation)),
     FORMULA("a + b")},
    {ELEMENT_WISE(CLIP, "min(Max, max(Min, x))", DRX_TYPES_FLOAT | DRX_TYPES_INTEGER),
     DRX_FIELDS(UNARY, SCALE_BIAS, DRX_FIELD(FLOAT, Min), DRX_FIELD(FLOAT, Max)),
     FORMULA("clip(x, Min, Max)")},

    {ACTIVATION(IDENTITY, "x", 0),
     DRX_FIELDS(UNARY),
     FORMULA("x")},
    {ACTIVATION(LINEAR, "Alpha * x + Beta", 0),
     DRX_FIELDS(UNARY, ALPHA, BETA),
     FORMULA("Alpha * x + Beta")},
    {ACTIVATION(RELU, "max(0, x)", DRX_TYPE(INT32) | DRX_TYPE(INT16) | DRX_TYPE(INT8)),
     DRX_FIELDS(UNARY),
     FORMULA("max(x, VALUE(0))")},
    {ACTIVATION(LEAKY_RELU, "x if x >= 0, else Alpha * x", 0),
     DRX_FIELDS(UNARY, ALPHA),
     FORMULA("x >= 0.0 ? x : Alpha * x")},
    {ACTIVATION(THRESHOLDED_RELU, "x if x > Alpha, else 0", 0),
     DRX_FIELDS(UNARY, ALPHA),
     FORMULA("x > Alpha ? x : 0.0", .for_nan = "0.0")},
    {ACTIVATION(ELU, "x if x >= 0, else Alpha * (exp(x) - 1)", 0),
     DRX_FIELDS(UNARY, ALPHA),
     FORMULA("x >= 0.0 ? x : Alpha * expm1(x)")},
    {ACTIVATION(CELU, "max(0, x) + min(0, Alpha * (exp(x / Alpha) - 1))", 0),
     DRX_FIELDS(UNARY, ALPHA),
     FORMULA("x >= 0.0 ? x : Alpha * expm1(x / Alpha)")},
    {ACTIVATION(SCALED_ELU, "Gamma * x if x > 0, else Gamma * Alpha * (exp(x) - 1)", 0),
     DRX_FIELDS(UNARY, ALPHA, DRX_FIELD(FLOAT, Gamma)),
     FORMULA("Gamma * (x > 0.0 ? x : Alpha * expm1(x))")},
    {ACTIVATION(GELU, "x * (1 + erf(x / sqrt(2))) / 2", 0),
     DRX_FIELDS(UNARY),
     FORMULA("gelu(x)")},
    {ACTIVATION(SIGMOID, "1 / (1 + exp(-x))", 0),
     DRX_FIELDS(UNARY),
     FORMULA("(x >= 0.0 ? 1.0 : decay(x)) / (1.0 + decay(x))")},
    {ACTIVATION(HARD_SIGMOID, "max(0, min(Alpha * x + Beta, 1))", 0),
     DRX_FIELDS(UNARY, ALPHA, BETA),
     FORMULA("clamp(Alpha * x + Beta, 0.0, 1.0)")},
    {ACTIVATION(TANH, "tanh(x)", 0),
     DRX_FIELDS(UNARY),
     FORMULA("stable_tanh(x)")},
    {ACTIVATION(SCALED_TANH, "Alpha * tanh(Beta * x)", 0),
     DRX_FIELDS(UNARY, ALPHA, BETA),
     FORMULA("Alpha * stable_tanh(Beta * x)")},
    {ACTIVATION(SOFTPLUS, "ln(1 + exp(Steepness * x)) / Steepness", 0),
     DRX_FIELDS(UNARY, DRX_FIELD(FLOAT, Steepness)),
     FORMULA("(Steepness * x > 0.0 ? x : 0.0) + softplus_excess(Steepness * x) / Steepness")},
    {ACTIVATION(PARAMETRIC_SOFTPLUS, "Alpha * ln(1 + exp(Beta * x))", 0),
     DRX_FIELDS(UNARY, ALPHA, BETA),
     FORMULA("(Beta * x > 0.0 ? Alpha * Beta * x : 0.0) + Alpha * softplus_excess(Beta * x)")},
    {ACTIVATION(SOFTSIGN, "x / (1 + abs(x))", 0),
     DRX_FIELDS(UNARY),
     FORMULA("abs(x) > 1e9 ? sign(x) : x / (1.0 + abs(x))")},
    {ACTIVATION(SHRINK, "x - Bias if x > Threshold, x + Bias if x < -Threshold, else 0",
                DRX_TYPES_INT8 | DRX_TYPES_INT16 | DRX_TYPES_INT32),
     DRX_FIELDS(UNARY, DRX_FIELD(FLOAT, Bias), DRX_FIELD(FLOAT, Threshold)),
     FORMULA("to_value(REAL(x) > Threshold ? REAL(x) - Bias : "
             "REAL(x) < -Threshold ? REAL(x) + Bias : REAL(0))",
             .for_nan = "0.0", .uses_real = true)},
};
/* clang-format on */

static drx_status shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs[0] = drx_operand_shape(&op->operands[0]);
    for (uint32_t i = 1; i < op->input_count; i++)
        DRX_TRY(drx_operand_match(&op->operands[i], &outputs[0], op->operands[0].name));
    if (drx_operator_attribute(op, "FusedActivation").activation &&
        !(DRX_TYPES_FLOAT >> outputs[0].data_type & 1))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "FusedActivation: the tensors are %s; it needs FLOAT32 or FLOAT16",
                        drx_data_type_get(outputs[0].data_type)->name);
    return DRX_OK;
}

const drx_family drx_family_elementwise = {
    .name = "element-wise",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = shape,
    .plan = drx_elementwise_plan,
};
