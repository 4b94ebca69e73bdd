/* The element-wise operators that compute with numbers. */
#include "ml/pointwise/elementwise.h"

#define SCALED DRX_UNARY, DRX_OPTIONAL(SCALE_BIAS, ScaleBias)
#define FLOAT_BOUNDS DRX_FIELD(FLOAT, Min), DRX_FIELD(FLOAT, Max)
#define TYPED_BOUNDS                                                                               \
    DRX_ENUM_FIELD(tensor_data_type, MinMaxDataType), DRX_SCALAR_FIELD(MinMaxDataType, Min),       \
        DRX_SCALAR_FIELD(MinMaxDataType, Max)

#define FUNCTION(id, summary, text)                                                                \
    DRX_ELEMENT_WISE(id, summary, DRX_TYPES_FLOAT), DRX_FIELDS(SCALED),                            \
        DRX_FORMULA(text, .is_advanced = true)
#define OF_TWO(id, summary) DRX_ELEMENT_WISE(id, summary, DRX_TYPES_NUMBER), DRX_FIELDS(DRX_BINARY)

#define WRAPS .info.notes = "Integers wrap."
#define KEEPS_NAN .info.notes = "NaN in either input gives NaN."
#define REMAINDER .info.notes = "Exact, however large the quotient. An integer modulo 0 is itself."
#define POWER_NOTES                                                                                \
    .info.notes = "Special values follow C's pow. An integer to a whole power is exact, and "      \
                  "wraps; to a negative one it is rounded toward zero, and 0 gives 0. To any "     \
                  "other power it is computed in float32, raised by a millionth so that exact "    \
                  "roots survive, and rounded toward zero."
#define INTEGER_POWER(n)                                                                           \
    "is_whole(" n ") ? whole_power(x, as_whole(" n ")) : "                                         \
    "to_result(real_power(float(x), " n ") * 1.000001)"

/* clang-format off */
static drx_row rows[] = {
    {DRX_ELEMENT_WISE(IDENTITY, "x", DRX_TYPES_WHOLE_BYTES),
     .info.notes = "With no ScaleBias, or with (1, 0), it copies bits. In every operator, "
                   "ScaleBias on integers is computed in float32 for 8 and 16 bits and in float64 "
                   "for 32 and 64, and is then converted as by CAST.",
     DRX_FIELDS(SCALED),
     DRX_FORMULA("x")},
    {DRX_OPERATOR(CAST, "x, in the output's type"), .types = DRX_TYPES_WHOLE_BYTES,
     .info.notes = "To a float, values round to the nearest. From a float to an integer they "
                   "round toward zero and saturate, and NaN gives 0. Between integers they wrap.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE)),
     DRX_FORMULA("to_result(x)", .for_integers = "x", .mixes_types = true)},
    {DRX_ELEMENT_WISE(ABS, "abs(x)", DRX_TYPES_FLOAT | DRX_TYPES_SIGNED_NARROW | DRX_TYPE(INT64)),
     WRAPS, DRX_FIELDS(SCALED),
     DRX_FORMULA("abs(x)")},
    {DRX_ELEMENT_WISE(NEGATE, "-x", DRX_TYPES_FLOAT | DRX_TYPES_SIGNED_NARROW | DRX_TYPE(INT64)),
     WRAPS, DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("-x")},
    {DRX_ELEMENT_WISE(SIGN, "-1, 0 or 1, by the sign of x", DRX_TYPES_NUMBER),
     .info.notes = "NaN gives 0.",
     DRX_FIELDS(DRX_UNARY),
     DRX_FORMULA("int(x > 0) - int(x < 0)", .for_nan = "0.0")},
    {DRX_ELEMENT_WISE(CEIL, "x, rounded up", DRX_TYPES_FLOAT),
     DRX_FIELDS(SCALED),
     DRX_FORMULA("ceil(x)")},
    {DRX_ELEMENT_WISE(FLOOR, "x, rounded down", DRX_TYPES_FLOAT),
     DRX_FIELDS(SCALED),
     DRX_FORMULA("floor(x)")},
    {DRX_ELEMENT_WISE(ROUND, "x, rounded to a whole number", DRX_TYPES_FLOAT),
     DRX_FIELDS(DRX_UNARY, DRX_ENUM_FIELD(rounding_mode, RoundingMode,
                                          DRX_DEFAULT(DML_ROUNDING_MODE_HALVES_TO_NEAREST_EVEN))),
     DRX_FORMULA("RoundingMode == 0 ? roundEven(x) : "
                 "RoundingMode == 2 && abs(x - trunc(x)) == 0.5 ? x + copy_sign(0.5, x) : "
                 "RoundingMode == 2 ? roundEven(x) : trunc(x)")},
    {DRX_ELEMENT_WISE(CLIP, "max(Min, min(x, Max))", DRX_TYPES_NUMBER),
     .info.notes = "NaN passes through, and as a bound does not bind. For integers the bounds are "
                   "converted as by CAST, so 64-bit elements stay exact.",
     DRX_FIELDS(SCALED, FLOAT_BOUNDS),
     DRX_FORMULA("at_least(at_most(x, Max), Min)")},
    {DRX_ELEMENT_WISE(CLIP1, "max(Min, min(x, Max))", DRX_TYPES_NUMBER),
     .info.notes = "NaN passes through, and as a bound does not bind.",
     DRX_FIELDS(SCALED, TYPED_BOUNDS),
     DRX_FORMULA("at_least(at_most(x, Max), Min)", .for_integers = "max(Min, min(x, Max))")},
    {DRX_ELEMENT_WISE(THRESHOLD, "max(x, Min)", DRX_TYPES_FLOAT | DRX_TYPES_NARROW),
     .info.notes = "As ELEMENT_WISE_CLIP with no Max.",
     DRX_FIELDS(SCALED, DRX_FIELD(FLOAT, Min)),
     DRX_FORMULA("at_least(x, Min)")},
    {DRX_ELEMENT_WISE(RECIP, "1 / x", DRX_TYPES_FLOAT),
     DRX_FIELDS(SCALED),
     DRX_FORMULA("1.0 / x")},
    {DRX_ELEMENT_WISE(TANH, "tanh(x)", DRX_TYPES_FLOAT),
     DRX_FIELDS(SCALED),
     DRX_FORMULA("stable_tanh(x)")},
    {FUNCTION(SQRT, "sqrt(x)", "real_sqrt(x)")},
    {FUNCTION(EXP, "exp(x)", "shifted_exp(x, 0)")},
    {FUNCTION(LOG, "ln(x)", "real_log(x)")},
    {FUNCTION(ERF, "erf(x)", "real_erf(x)")},
    {FUNCTION(SIN, "sin(x)", "sine_and_cosine(x).x")},
    {FUNCTION(COS, "cos(x)", "sine_and_cosine(x).y")},
    {FUNCTION(TAN, "tan(x)", "real_tan(x)")},
    {FUNCTION(ASIN, "asin(x)", "real_atan2(x, other_leg(x))")},
    {FUNCTION(ACOS, "acos(x)", "real_atan2(other_leg(x), x)")},
    {FUNCTION(ATAN, "atan(x)", "real_atan2(x, 1.0)")},
    {FUNCTION(SINH, "sinh(x)", "real_sinh(x)")},
    {FUNCTION(COSH, "cosh(x)", "real_cosh(x)")},
    {FUNCTION(ASINH, "asinh(x)", "real_asinh(x)")},
    {FUNCTION(ACOSH, "acosh(x)", "real_acosh(x)")},
    {FUNCTION(ATANH, "atanh(x)", "real_atanh(x)")},
    {DRX_ELEMENT_WISE(CONSTANT_POW, "x to the power Exponent", DRX_TYPES_FLOAT | DRX_TYPES_NARROW),
     POWER_NOTES, DRX_FIELDS(SCALED, DRX_FIELD(FLOAT, Exponent)),
     DRX_FORMULA("real_power(x, Exponent)", .for_integers = INTEGER_POWER("Exponent"),
                 .for_nan = "(Exponent == 0.0 ? 1.0 : x)", .is_advanced = true)},
    {DRX_ELEMENT_WISE(POW, "x to the power of the exponent", DRX_TYPES_FLOAT | DRX_TYPES_NARROW),
     POWER_NOTES,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ExponentTensor),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_OPTIONAL(SCALE_BIAS, ScaleBias)),
     DRX_FORMULA("real_power(x, n)", .names = {"x", "n"}, .is_advanced = true, .mixes_types = true,
                 .for_integers = INTEGER_POWER("n"))},

    {OF_TWO(ADD, "a + b"), WRAPS, DRX_FORMULA("a + b")},
    {DRX_ELEMENT_WISE(ADD1, "FusedActivation(a + b)", DRX_TYPES_NUMBER),
     .info.notes = "Integers wrap, and take no activation.",
     DRX_FIELDS(DRX_BINARY, DRX_OPTIONAL(ACTIVATION, FusedActivation)),
     DRX_FORMULA("a + b")},
    {OF_TWO(SUBTRACT, "a - b"), WRAPS, DRX_FORMULA("a - b")},
    {OF_TWO(MULTIPLY, "a * b"), WRAPS, DRX_FORMULA("a * b")},
    {OF_TWO(DIFFERENCE_SQUARE, "(a - b) * (a - b)"), WRAPS, DRX_FORMULA("(a - b) * (a - b)")},
    {OF_TWO(DIVIDE, "a / b"),
     .info.notes = "Integers round toward zero and wrap; divided by 0 they give 0.",
     DRX_FORMULA("full_quotient(a, b)", .for_integers = "whole_quotient(a, b)")},
    {OF_TWO(MAX, "max(a, b)"), KEEPS_NAN,
     DRX_FORMULA("are_ordered(a, b) ? max(a, b) : a + b", .for_integers = "max(a, b)")},
    {OF_TWO(MIN, "min(a, b)"), KEEPS_NAN,
     DRX_FORMULA("are_ordered(a, b) ? min(a, b) : a + b", .for_integers = "min(a, b)")},
    {OF_TWO(MEAN, "(a + b) / 2"),
     .info.notes = "The sum does not overflow. Integers round toward zero.",
     DRX_FORMULA("0.5 * a + 0.5 * b",
                 .for_integers = "(a & b) + ((a ^ b) >> 1) + "
                                 "((a & b) + ((a ^ b) >> 1) < 0 ? (a ^ b) & 1 : 0)")},
    {OF_TWO(MODULUS_TRUNCATE, "the remainder of a / b, with the sign of a"), REMAINDER,
     DRX_FORMULA("real_remainder(a, b)", .for_integers = "a - whole_quotient(a, b) * b",
                 .is_advanced = true)},
    {OF_TWO(MODULUS_FLOOR, "the remainder of a / b, with the sign of b"), REMAINDER,
     DRX_FORMULA("real_modulus(a, b)", .for_integers = "whole_modulus(a, b)", .is_advanced = true)},
    {DRX_ELEMENT_WISE(ATAN_YX, "atan2(a, b)", DRX_TYPES_FLOAT),
     .info.notes = "The origin and infinities follow C's atan2.",
     DRX_FIELDS(DRX_BINARY),
     DRX_FORMULA("real_atan2(a, b)", .is_advanced = true)},

    {DRX_ELEMENT_WISE(CLIP_GRAD, "0 if x <= Min or x >= Max, else the gradient", DRX_TYPES_NUMBER),
     .info.notes = "Integers are compared with the bounds exactly.",
     DRX_FIELDS(DRX_GRADIENT, FLOAT_BOUNDS),
     DRX_FORMULA("is_outside(x, Min, Max) ? 0.0 : gradient", .names = {"x", "gradient"},
                 .for_integers = "(!is_nan(Min) && Min >= REAL(RESULT_MIN) && "
                                 "x <= to_result(floor(Min))) || "
                                 "(!is_nan(Max) && ceil(Max) < RESULT_END && "
                                 "x >= to_result(ceil(Max))) ? RESULT(0) : gradient")},
    {DRX_ELEMENT_WISE(CLIP_GRAD1, "0 if x <= Min or x >= Max, else the gradient", DRX_TYPES_NUMBER),
     DRX_FIELDS(DRX_GRADIENT, TYPED_BOUNDS),
     DRX_FORMULA("is_outside(x, Min, Max) ? 0.0 : gradient", .names = {"x", "gradient"},
                 .for_integers = "x <= Min || x >= Max ? RESULT(0) : gradient")},
};
/* clang-format on */

const drx_family drx_family_arithmetic = {
    .name = "element-wise",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = drx_elementwise_shape,
    .plan = drx_elementwise_plan,
};
