#include "ml/pointwise/formula.h"

#include <stdio.h>
#include <string.h>

extern const char drx_glsl_elementwise_math[], drx_glsl_elementwise_advanced[],
    drx_glsl_elementwise_stage[];

enum { NAME_SIZE = 96 };

static bool is_float(const drx_data_type *type)
{
    return type->kind == DRX_NUMBER_FLOAT;
}

static void require(drx_glsl *glsl, const drx_data_type *type, uint64_t features)
{
    if (glsl->status == DRX_OK)
        glsl->status = drx_glsl_require(glsl->planner->device, type, features);
    glsl->features |= features;
}

void drx_formula_print_codec(drx_glsl *glsl, const char *name, const drx_data_type *type)
{
    const char *decode = "bits", *encode = "uint(value)";
    if (is_float(type) && type->bits == 16) {
        /* Not packHalf2x16, which several drivers round toward zero. */
        decode = "unpackFloat2x16(bits).x";
        encode = "packFloat2x16(f16vec2(value, 0.0))";
    } else if (is_float(type)) {
        decode = type->bits == 32 ? "uintBitsToFloat(bits)" : "packDouble2x32(bits)";
        encode = type->bits == 32 ? "floatBitsToUint(value)" : "unpackDouble2x32(value)";
    } else if (type->bits == 64) {
        decode = "packUint2x32(bits)";
        encode = "unpackUint2x32(uint64_t(value))";
    } else if (type->bits < 32) {
        decode = type->kind == DRX_NUMBER_SIGNED ? "bitfieldExtract(int(bits), 0, width)" : "bits";
        encode = "uint(value) & ((1u << width) - 1u)";
    }
    require(glsl, type, type->features);
    drx_text_printf(&glsl->declarations,
                    "%s %s_decode(%s bits) { const int width = %" PRIu32 "; return %s(%s); }\n"
                    "%s %s_encode(%s value) { const int width = %" PRIu32 "; return %s; }\n",
                    type->computed, name, drx_bits_type(type), type->bits, type->computed, decode,
                    drx_bits_type(type), name, type->computed, type->bits, encode);
}

/* NULL also where it would change nothing. */
static const DML_SCALE_BIAS *scale_bias_of(const drx_formula_stage *stage)
{
    const DML_SCALE_BIAS *given = drx_operator_attribute(stage->op, "ScaleBias").scale_bias;
    return given && (given->Scale != 1 || given->Bias != 0) ? given : NULL;
}

/* A copy moves bits, so that NaNs and subnormals survive and no arithmetic feature is needed. */
static bool is_copy(const drx_formula_stage *stage)
{
    if (stage->op->row->info.type == DML_OPERATOR_CAST)
        return stage->arguments[0] == stage->result;
    return strcmp(stage->formula->expression, "x") == 0 && !scale_bias_of(stage);
}

static const drx_data_type *first_type(const drx_formula_stage *stage)
{
    return stage->arguments[0] ? stage->arguments[0] : stage->result;
}

static bool needs_double(const drx_formula_stage *stage)
{
    const drx_data_type *type = first_type(stage);
    if (is_float(type))
        return type->bits == 64;
    return type->bits >= 32 && (scale_bias_of(stage) || stage->formula->uses_real);
}

static const char *argument_name(const drx_formula_stage *stage, uint32_t i)
{
    static const char *const letters[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    if (stage->formula->names[0])
        return stage->formula->names[i];
    return stage->argument_count == 1 ? "x" : letters[i];
}

static void print_signature(drx_text *out, const char *name, const drx_formula_stage *stage,
                            const char *suffix)
{
    drx_text_printf(out, "%s %s(", drx_bits_type(stage->result), name);
    const char *comma = "";
    for (uint32_t i = 0; i < stage->argument_count; i++) {
        if (!stage->arguments[i])
            continue;
        drx_text_printf(out, "%s%s %s%s", comma, drx_bits_type(stage->arguments[i]),
                        argument_name(stage, i), suffix);
        comma = ", ";
    }
    drx_text_puts(out, ")\n{\n");
}

/* A scalar has the result's type, and is decoded by the stage `decoder`, or not if that is NULL. */
static void print_scalar(drx_text *out, const char *name, uint64_t bits, const drx_data_type *type,
                         const char *decoder)
{
    if (decoder)
        drx_text_printf(out, "    RESULT %s = %s_encoded_decode(", name, decoder);
    else
        drx_text_printf(out, "    %s %s = (", drx_bits_type(type), name);
    drx_text_printf(out, "%s(uvec2(%" PRIu32 "u, %" PRIu32 "u)));\n", drx_bits_type(type),
                    (uint32_t)bits, (uint32_t)(bits >> 32));
}

static void print_floats(drx_text *out, const char *name, const float *values, uint32_t count)
{
    drx_text_printf(out, "    float %s[] = {", name);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        drx_text_printf(out, "uintBitsToFloat(%" PRIu32 "u), ", bits);
    }
    drx_text_puts(out, "};\n");
}

static void print_fields(drx_text *out, const drx_formula_stage *stage, const char *decoder)
{
    const drx_operator *op = stage->op;
    for (uint32_t f = 0; f < op->row->info.field_count; f++) {
        const drx_field_info *field = &op->row->fields[f];
        drx_attribute value = op->attributes[f];
        if (field->kind == DRX_FIELD_FLOAT && field->count_field)
            print_floats(out, field->name, value.floats, drx_operator_uint(op, field->count_field));
        else if (field->kind == DRX_FIELD_FLOAT)
            drx_glsl_float(out, field->name, value.bits);
        else if (field->kind == DRX_FIELD_SCALAR)
            print_scalar(out, field->name, value.scalar, stage->result, decoder);
        else if (field->kind == DRX_FIELD_INT || field->kind == DRX_FIELD_ENUM)
            drx_text_printf(out, "    const int %s = int(%" PRIu32 "u);\n", field->name,
                            value.bits);
    }
}

static void print_on_bits(drx_text *out, const char *name, const drx_formula_stage *stage)
{
    uint32_t mask = UINT32_MAX >> (32 - DRX_MIN(stage->result->bits, 32));
    print_signature(out, name, stage, "");
    print_fields(out, stage, NULL);
    const char *bits = drx_bits_type(stage->result);
    for (uint32_t i = 0; i < stage->argument_count; i++)
        if (!stage->arguments[i])
            drx_text_printf(out, "    const %s %s = %s(0u);\n", bits, argument_name(stage, i),
                            bits);
    drx_text_printf(out, "    return %s(%s) & %" PRIu32 "u;\n}\n", bits,
                    is_copy(stage) ? "x" : stage->formula->expression, mask);
}

/* Defines what kernels/elementwise_stage.glsl asks for, and appends it. */
static void print_helpers(drx_glsl *glsl, const char *name, const drx_formula_stage *stage)
{
    drx_text *out = &glsl->declarations;
    const drx_data_type *type = stage->result;
    bool is_signed = type->kind == DRX_NUMBER_SIGNED;
    require(glsl, type, needs_double(stage) ? DRX_FEATURE_FLOAT64 : 0);
    drx_text_printf(out,
                    "#define RESULT %s\n#define RESULT_BITS %" PRIu32 "\n"
                    "#define RESULT_IS_FLOAT %d\n#define RESULT_IS_SIGNED %d\n"
                    "#define REAL %s\n#define REAL_IS_DOUBLE %d\n",
                    type->computed, type->bits, is_float(type), is_signed,
                    needs_double(stage) ? "double" : "float", needs_double(stage));
    if (!is_float(type))
        drx_text_printf(out, "#define RESULT_MAX RESULT(%" PRIu64 "%s)\n",
                        UINT64_MAX >> (64 - type->bits + is_signed), type->bits == 64 ? "ul" : "u");
    drx_glsl_print_named(out, drx_glsl_elementwise_stage, name);
}

static void print_arguments(drx_text *out, const char *name, const drx_formula_stage *stage)
{
    for (uint32_t i = 0; i < stage->argument_count; i++) {
        const char *argument = argument_name(stage, i);
        if (stage->arguments[i])
            drx_text_printf(out, "    %s %s = %s_%s_decode(%s_raw);\n",
                            stage->arguments[i]->computed, argument, name, argument, argument);
        else
            drx_text_printf(out, "    const int %s = 0;\n", argument);
    }
    const DML_SCALE_BIAS *scale_bias = scale_bias_of(stage);
    if (!scale_bias)
        return;
    const char *first = argument_name(stage, 0);
    print_floats(out, "ScaleBias", (const float[]){scale_bias->Scale, scale_bias->Bias}, 2);
    drx_text_printf(out,
                    "    precise REAL scaled = REAL(%s) * ScaleBias[0] + ScaleBias[1];\n"
                    "    %s = to_result(scaled);\n",
                    first, first);
}

static void print_result(drx_text *out, const drx_formula_stage *stage)
{
    const drx_formula *formula = stage->formula;
    bool of_floats = is_float(first_type(stage));
    drx_text_printf(out, "    precise RESULT y = RESULT(%s);\n",
                    !of_floats && formula->for_integers ? formula->for_integers
                                                        : formula->expression);
    if (of_floats && stage->argument_count == 1 && is_float(stage->result) && !formula->mixes_types)
        drx_text_printf(out, "    y = is_nan(float(x)) ? %s : y;\n",
                        formula->for_nan ? formula->for_nan : "x");
}

static void print_on_values(drx_glsl *glsl, const char *name, const drx_formula_stage *stage)
{
    drx_text *out = &glsl->declarations;
    char part[NAME_SIZE];
    for (uint32_t i = 0; i < stage->argument_count; i++) {
        snprintf(part, sizeof part, "%s_%s", name, argument_name(stage, i));
        if (stage->arguments[i])
            drx_formula_print_codec(glsl, part, stage->arguments[i]);
    }
    snprintf(part, sizeof part, "%s_encoded", name);
    drx_formula_print_codec(glsl, part, stage->result);
    const drx_operator *activation =
        drx_operator_attribute(stage->op, "FusedActivation").activation;
    snprintf(part, sizeof part, "%s_activate", name);
    if (activation)
        drx_formula_print_activation(glsl, part, activation);

    print_helpers(glsl, name, stage);
    print_signature(out, name, stage, "_raw");
    print_fields(out, stage, name);
    print_arguments(out, name, stage);
    print_result(out, stage);
    drx_text_printf(out, "    return %s_encoded_encode(%s(y));\n}\n", name, activation ? part : "");
    static const char *const macros[] = {"RESULT",           "RESULT_BITS",   "RESULT_IS_FLOAT",
                                         "RESULT_IS_SIGNED", "RESULT_MAX",    "RESULT_MIN",
                                         "RESULT_END",       "REAL",          "REAL_IS_DOUBLE",
                                         "to_result",        "at_least",      "at_most",
                                         "whole_quotient",   "whole_modulus", "whole_power"};
    for (size_t i = 0; i < DRX_COUNT(macros); i++)
        drx_text_printf(out, "#undef %s\n", macros[i]);
}

/* Appends a library of functions unless the kernel has it. */
static void include_once(drx_text *out, const char *library)
{
    if (!strstr(drx_text_string(out), library))
        drx_text_puts(out, library);
}

void drx_formula_print(drx_glsl *glsl, const char *name, const drx_formula_stage *stage)
{
    include_once(&glsl->declarations, drx_glsl_elementwise_math);
    if (stage->formula->is_advanced)
        include_once(&glsl->declarations, drx_glsl_elementwise_advanced);
    if (stage->formula->on_bits || is_copy(stage))
        print_on_bits(&glsl->declarations, name, stage);
    else
        print_on_values(glsl, name, stage);
}

void drx_formula_print_activation(drx_glsl *glsl, const char *name, const drx_operator *activation)
{
    const drx_formula_stage stage = {
        .formula = activation->row->detail,
        .op = activation,
        .result = drx_data_type_get(DML_TENSOR_DATA_TYPE_FLOAT32),
        .arguments = {drx_data_type_get(DML_TENSOR_DATA_TYPE_FLOAT32)},
        .argument_count = 1,
    };
    char inner[NAME_SIZE];
    snprintf(inner, sizeof inner, "%s_stage", name);
    drx_formula_print(glsl, inner, &stage);
    drx_text_printf(&glsl->declarations,
                    "float %s(float x) { return uintBitsToFloat(%s(floatBitsToUint(x))); }\n", name,
                    inner);
}
