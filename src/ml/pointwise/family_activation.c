/* The point-wise activations. */
#include "ml/pointwise/elementwise.h"

#define ALPHA DRX_FIELD(FLOAT, Alpha)
#define BETA DRX_FIELD(FLOAT, Beta)

#define UNFUSED(id, summary, integer_types)                                                        \
    DRX_OPERATOR(ACTIVATION_##id, summary), .info.in_place = true,                                 \
                                            .types = DRX_TYPES_FLOAT | (integer_types)
#define ACTIVATION(...) UNFUSED(__VA_ARGS__), .info.fusable = true

/* clang-format off */
static drx_row rows[] = {
    {ACTIVATION(IDENTITY, "x", 0),
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("x")},
    {ACTIVATION(LINEAR, "Alpha * x + Beta", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA, BETA),
     DRX_FORMULA("Alpha * x + Beta")},
    {ACTIVATION(RELU, "max(0, x)", DRX_TYPES_SIGNED_NARROW),
     .info.notes = "NaN passes through.",
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("max(x, RESULT(0))")},
    {ACTIVATION(LEAKY_RELU, "x if x >= 0, else Alpha * x", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA),
     DRX_FORMULA("x >= 0.0 ? x : Alpha * x")},
    {ACTIVATION(THRESHOLDED_RELU, "x if x > Alpha, else 0", 0),
     .info.notes = "NaN gives 0.",
     DRX_FIELDS(DRX_UNARY, ALPHA),
     DRX_FORMULA("x > Alpha ? x : 0.0", .for_nan = "0.0")},
    {ACTIVATION(ELU, "x if x >= 0, else Alpha * (exp(x) - 1)", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA),
     DRX_FORMULA("x >= 0.0 ? x : Alpha * expm1(x)")},
    {ACTIVATION(CELU, "max(0, x) + min(0, Alpha * (exp(x / Alpha) - 1))", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA),
     DRX_FORMULA("x >= 0.0 ? x : Alpha * expm1(x / Alpha)")},
    {ACTIVATION(SCALED_ELU, "Gamma * x if x > 0, else Gamma * Alpha * (exp(x) - 1)", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA, DRX_FIELD(FLOAT, Gamma)),
     DRX_FORMULA("Gamma * (x > 0.0 ? x : Alpha * expm1(x))")},
    {ACTIVATION(GELU, "x * (1 + erf(x / sqrt(2))) / 2", 0),
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("gelu(x)")},
    {ACTIVATION(SIGMOID, "1 / (1 + exp(-x))", 0),
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("logistic(x)")},
    {ACTIVATION(HARD_SIGMOID, "max(0, min(Alpha * x + Beta, 1))", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA, BETA),
     DRX_FORMULA("clamp(Alpha * x + Beta, 0.0, 1.0)")},
    {ACTIVATION(TANH, "tanh(x)", 0),
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("stable_tanh(x)")},
    {ACTIVATION(SCALED_TANH, "Alpha * tanh(Beta * x)", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA, BETA),
     DRX_FORMULA("Alpha * stable_tanh(Beta * x)")},
    {ACTIVATION(SOFTPLUS, "ln(1 + exp(Steepness * x)) / Steepness", 0),
     DRX_FIELDS(DRX_UNARY, DRX_FIELD(FLOAT, Steepness)),
     DRX_FORMULA("(Steepness * x > 0.0 ? x : 0.0) + softplus_excess(Steepness * x) / Steepness")},
    {ACTIVATION(PARAMETRIC_SOFTPLUS, "Alpha * ln(1 + exp(Beta * x))", 0),
     DRX_FIELDS(DRX_UNARY, ALPHA, BETA),
     DRX_FORMULA("(Beta * x > 0.0 ? Alpha * Beta * x : 0.0) + Alpha * softplus_excess(Beta * x)")},
    {ACTIVATION(SOFTSIGN, "x / (1 + abs(x))", 0),
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("abs(x) > 1e9 ? sign(x) : x / (1.0 + abs(x))")},
    {ACTIVATION(SHRINK, "x - Bias if x > Threshold, x + Bias if x < -Threshold, else 0",
                DRX_TYPES_NARROW),
     .info.notes = "NaN gives 0. Integers are computed as for the ScaleBias of "
                   "ELEMENT_WISE_IDENTITY.",
     DRX_FIELDS(DRX_UNARY, DRX_FIELD(FLOAT, Bias), DRX_FIELD(FLOAT, Threshold)),
     DRX_FORMULA("to_result(REAL(x) > Threshold ? REAL(x) - Bias : "
             "REAL(x) < -Threshold ? REAL(x) + Bias : REAL(0))",
             .for_nan = "0.0", .uses_real = true)},
    {UNFUSED(SWISH, "x / (1 + exp(-SigmoidInputScale * x))", 0),
     DRX_FIELDS(DRX_UNARY, DRX_FIELD(FLOAT, SigmoidInputScale, DRX_DEFAULT(1))),
     DRX_FORMULA("swish(x, SigmoidInputScale)")},
    {UNFUSED(HARD_SWISH, "x * max(0, min(Alpha * x + Beta, 1))", 0),
     DRX_FIELDS(DRX_UNARY, DRX_FIELD(FLOAT, Alpha, DRX_DEFAULT(1.0 / 6)),
                DRX_FIELD(FLOAT, Beta, DRX_DEFAULT(0.5))),
     DRX_FORMULA("gated(x, clamp(Alpha * x + Beta, 0.0, 1.0))")},
    {UNFUSED(PARAMETERIZED_RELU, "x if x >= 0, else slope * x", DRX_TYPES_SIGNED_NARROW),
     .info.notes = "Integers wrap.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, SlopeTensor),
                DRX_FIELD(OUTPUT, OutputTensor)),
     DRX_FORMULA("x >= 0 ? x : slope * x", .names = {"x", "slope"})},
    {DRX_OPERATOR(ACTIVATION_RELU_GRAD, "the gradient if x > 0, else 0"),
     .types = DRX_TYPES_FLOAT | DRX_TYPES_SIGNED_NARROW,
     DRX_FIELDS(DRX_GRADIENT),
     DRX_FORMULA("x > 0 && !is_nan(float(x)) ? gradient : 0", .names = {"x", "gradient"})},
};
/* clang-format on */

const drx_family drx_family_activation = {
    .name = "element-wise",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = drx_elementwise_shape,
    .plan = drx_elementwise_plan,
};
