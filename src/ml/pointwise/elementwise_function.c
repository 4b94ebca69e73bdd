/* What an element-wise kernel computes: ScaleBias, the row's formula, then the fused activation. */
#include "ml/glsl.h"
#include "ml/pointwise/elementwise.h"

#include <string.h>

extern const char drx_glsl_elementwise_math[];

static const drx_data_type *type_of(const drx_operator *op)
{
    return drx_data_type_get(op->operands[0].tensor.data_type);
}

static const drx_formula *formula_of(const drx_operator *op)
{
    return op->row->detail;
}

/* NULL also where it would change nothing. */
static const DML_SCALE_BIAS *scale_bias_of(const drx_operator *op)
{
    const DML_SCALE_BIAS *given = drx_operator_attribute(op, "ScaleBias").scale_bias;
    return given && (given->Scale != 1 || given->Bias != 0) ? given : NULL;
}

/* A copy moves bits, so that NaNs and subnormals survive and no arithmetic feature is needed. */
static bool is_copy(const drx_operator *op)
{
    return strcmp(formula_of(op)->expression, "x") == 0 && !scale_bias_of(op);
}

static bool needs_double(const drx_operator *op)
{
    const drx_data_type *type = type_of(op);
    if (type->kind == DRX_NUMBER_FLOAT)
        return type->bits == 64;
    return type->bits >= 32 && (scale_bias_of(op) || formula_of(op)->uses_real);
}

uint64_t drx_elementwise_features(const drx_operator *op)
{
    uint64_t features = type_of(op)->features;
    if (is_copy(op))
        return features & (DRX_FEATURE_STORAGE8 | DRX_FEATURE_STORAGE16);
    return features | (needs_double(op) ? DRX_FEATURE_FLOAT64 : 0);
}

/* Defines DECODE, from BITS to VALUE, and ENCODE, whose bits beyond the element's are dropped. */
static void print_conversions(const drx_data_type *type, drx_text *source)
{
    const char *decode = "bits", *encode = "uint(value)";
    if (type->kind == DRX_NUMBER_FLOAT && type->bits == 16) {
        /* Not packHalf2x16, which several drivers round toward zero. */
        decode = "unpackFloat2x16(bits).x";
        encode = "packFloat2x16(f16vec2(value, 0.0))";
    } else if (type->kind == DRX_NUMBER_FLOAT) {
        decode = type->bits == 32 ? "uintBitsToFloat(bits)" : "packDouble2x32(bits)";
        encode = type->bits == 32 ? "floatBitsToUint(value)" : "unpackDouble2x32(value)";
    } else if (type->bits == 64) {
        decode = "packUint2x32(bits)";
        encode = "unpackUint2x32(uint64_t(value))";
    } else if (type->kind == DRX_NUMBER_SIGNED && type->bits < 32) {
        decode = "bitfieldExtract(int(bits), 0, ELEMENT_BITS)";
    }
    drx_text_printf(source, "#define DECODE(bits) VALUE(%s)\n#define ENCODE(value) %s\n", decode,
                    encode);
}

static void print_types(const drx_operator *op, drx_text *source)
{
    const drx_data_type *type = type_of(op);
    drx_text_printf(source, "#define VALUE %s\n#define REAL %s\n#define IS_FLOAT %d\n",
                    type->computed, needs_double(op) ? "double" : "float",
                    type->kind == DRX_NUMBER_FLOAT);
    if (type->kind != DRX_NUMBER_FLOAT) {
        bool is_signed = type->kind == DRX_NUMBER_SIGNED;
        drx_text_printf(source, "#define HIGHEST VALUE(%" PRIu64 "%s)\n#define LOWEST %s\n",
                        UINT64_MAX >> (64 - type->bits + is_signed), type->bits == 64 ? "ul" : "u",
                        is_signed ? "(-HIGHEST - 1)" : "VALUE(0)");
    }
    print_conversions(type, source);
}

static void print_scale_bias(const DML_SCALE_BIAS *scale_bias, drx_text *source)
{
    uint32_t bits[2];
    memcpy(bits, scale_bias, sizeof bits);
    drx_text_puts(source, "VALUE scale_bias(VALUE x)\n{\n");
    drx_glsl_float(source, "Scale", bits[0]);
    drx_glsl_float(source, "Bias", bits[1]);
    drx_text_puts(source,
                  "    precise REAL y = REAL(x) * Scale + Bias;\n    return to_value(y);\n}\n");
}

/* One operator's formula as a function of its own, so that fields of the same name do not meet. */
static void print_stage(const drx_operator *op, const char *name, bool is_float, drx_text *source)
{
    drx_text_printf(source, "VALUE %s(", name);
    for (uint32_t i = 0; i < op->input_count; i++)
        drx_text_printf(source, "%sVALUE %c", i ? ", " : "",
                        op->input_count == 1 ? 'x' : 'a' + (int)i);
    drx_text_puts(source, ")\n{\n");
    for (uint32_t f = 0; f < op->row->info.field_count; f++)
        if (op->row->fields[f].kind == DRX_FIELD_FLOAT)
            drx_glsl_float(source, op->row->fields[f].name, op->attributes[f].bits);

    const drx_formula *formula = formula_of(op);
    drx_text_printf(source, "    %sVALUE y = %s;\n", is_float ? "precise " : "",
                    formula->expression);
    if (is_float && op->input_count == 1)
        drx_text_printf(source, "    return is_nan(float(x)) ? %s : y;\n}\n",
                        formula->for_nan ? formula->for_nan : "x");
    else
        drx_text_puts(source, "    return y;\n}\n");
}

void drx_elementwise_print_activation(const drx_operator *activation, const char *name,
                                      drx_text *source)
{
    drx_text_printf(source,
                    "#define VALUE float\n#define REAL float\n#define IS_FLOAT 1\n"
                    "#ifndef HAS_ACTIVATION_MATH\n#define HAS_ACTIVATION_MATH\n%s#endif\n",
                    drx_glsl_elementwise_math);
    print_stage(activation, name, true, source);
    drx_text_puts(source, "#undef VALUE\n#undef REAL\n#undef IS_FLOAT\n");
}

void drx_elementwise_print_function(const drx_operator *op, drx_text *source)
{
    if (is_copy(op)) {
        drx_text_puts(source, "BITS compute(BITS inputs[INPUTS])\n{\n    return inputs[0];\n}\n");
        return;
    }
    const DML_SCALE_BIAS *scale_bias = scale_bias_of(op);
    const drx_operator *activation = drx_operator_attribute(op, "FusedActivation").activation;
    bool is_float = type_of(op)->kind == DRX_NUMBER_FLOAT;
    print_types(op, source);
    drx_text_puts(source, drx_glsl_elementwise_math);
    if (scale_bias)
        print_scale_bias(scale_bias, source);
    print_stage(op, "operate", is_float, source);
    if (activation)
        print_stage(activation, "activate", is_float, source);

    drx_text_puts(source, "BITS compute(BITS inputs[INPUTS])\n{\n    VALUE y = operate(");
    for (uint32_t i = 0; i < op->input_count; i++)
        drx_text_printf(source, "%s%s(DECODE(inputs[%" PRIu32 "]))", i ? ", " : "",
                        scale_bias ? "scale_bias" : "", i);
    drx_text_printf(source, ");\n    return ENCODE(%s);\n}\n", activation ? "activate(y)" : "y");
}
