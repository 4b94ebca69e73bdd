#include "ml/matrix/matrix_plan.h"

#include "base/error.h"
#include "ml/matrix/cores.h"
#include "ml/matrix/paths.h"
#include "ml/tune/choice.h"

#include <stdio.h>

extern const char drx_glsl_matrix_numbers[], drx_glsl_matrix_operand[], drx_glsl_matrix_result[];

enum {
    THIN_LINES = 3, /* the most rows or columns of a thin product */
    /* The most products of two differences of bytes that an int32 is sure to hold. */
    EXACT_TERMS = INT32_MAX / (255 * 255)
};

drx_tensor drx_matrix_widen(const drx_tensor *tensor, uint32_t at, uint32_t rank)
{
    drx_tensor wide = *tensor;
    uint32_t added = rank - tensor->rank;
    wide.rank = rank;
    for (uint32_t d = at; d < rank; d++) {
        wide.sizes[d] = d < at + added ? 1 : tensor->sizes[d - added];
        wide.strides[d] = d < at + added ? 0 : tensor->strides[d - added];
    }
    return wide;
}

void drx_matrix_define_hot(drx_glsl *glsl)
{
    /* Lavapipe takes seconds to compile an unrolled loop of shared-memory reads. */
    bool software = glsl->planner->device->kind == DRX_DEVICE_SOFTWARE;
    drx_text_printf(&glsl->text, "#define HOT [[%s]]\n", software ? "dont_unroll" : "unroll");
}

drx_status drx_matrix_choose_tier(const drx_planner *planner, drx_matrix_tier *out)
{
    const drx_matrix_units *units = &planner->matrices;
    drx_matrix_tier best = DRX_TIER_PORTABLE;
    if (units->halves.m || units->bytes.m)
        best = units->in_registers ? DRX_TIER_COOPERATIVE2 : DRX_TIER_COOPERATIVE;
    /* Software only imitates tensor cores, and more slowly than it runs the portable kernels. */
    bool software = planner->device->kind == DRX_DEVICE_SOFTWARE;
    *out = (drx_matrix_tier)drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_TIER,
                                           software ? DRX_TIER_PORTABLE : best);
    if (*out <= best)
        return DRX_OK;
    return drx_fail(DRX_UNSUPPORTED,
                    "DRX_TUNE: matrix.tier=%d needs the feature '%s', which %s lacks", (int)*out,
                    drx_feature_name(*out == DRX_TIER_COOPERATIVE
                                         ? DRX_FEATURE_COOPERATIVE_MATRIX
                                         : DRX_FEATURE_COOPERATIVE_MATRIX2),
                    planner->device->name);
}

static void declare_quantization(drx_glsl *glsl, const char *name, const drx_quantized *tensor)
{
    char part[16];
    snprintf(part, sizeof part, "%s_scale", name);
    drx_glsl_tensor(glsl, part, tensor->scale, DRX_ACCESS_READ);
    snprintf(part, sizeof part, "%s_zero", name);
    drx_glsl_tensor(glsl, part, tensor->zero_point, DRX_ACCESS_READ);
}

static void declare_tensors(drx_glsl *glsl, const drx_matrix_operands *operands)
{
    drx_glsl_tensor(glsl, "a", operands->a.values, DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "b", operands->b.values, DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "c", operands->c, DRX_ACCESS_READ);
    declare_quantization(glsl, "a", &operands->a);
    declare_quantization(glsl, "b", &operands->b);
    declare_quantization(glsl, "y", &operands->y);
    drx_glsl_result(glsl, "y", operands->op, operands->y.values);
}

/* An INT32 output wraps. A sum that is scaled must not, so a long or wide one is kept as a float.
 */
bool drx_matrix_sums_integers(const drx_matrix *matrix)
{
    const drx_matrix_operands *operands = &matrix->operands;
    return operands->y.values->data_type == DML_TENSOR_DATA_TYPE_INT32 ||
           (drx_data_type_get(operands->a.values->data_type)->bits == 8 &&
            drx_data_type_get(operands->b.values->data_type)->bits == 8 &&
            matrix->k <= EXACT_TERMS);
}

static void print_factor(drx_text *text, const char *name, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    drx_glsl_float(text, name, bits);
}

static void print_blocks(drx_text *text, const drx_matrix *matrix)
{
    uint32_t block = matrix->operands.b.block;
    drx_text_printf(text, "#define a_DEQUANTIZES 0\n#define b_DEQUANTIZES %d\n", block != 0);
    if (!block)
        return;
    drx_glsl_define(text, "b_BLOCK", block);
    drx_text_printf(text, "#define b_HAS_EIGHTS %d\n",
                    matrix->b.along == DRX_MATRIX_K && matrix->b.run >= 8 && block % 8 == 0);
}

static void print_common(drx_text *text, const drx_matrix *matrix)
{
    drx_glsl_define(text, "BATCHES", matrix->batches);
    drx_glsl_define(text, "M", matrix->m);
    drx_glsl_define(text, "N", matrix->n);
    drx_glsl_define(text, "K", matrix->k);
    drx_text_puts(text, drx_matrix_sums_integers(matrix)
                            ? "#define SUM int\n#define SUM4 ivec4\n"
                            : "#define SUM float\n#define SUM4 vec4\n");
    drx_text_printf(text, "#define Y_ALONG_M %d\n#define Y_ALONG_BATCH %d\n",
                    matrix->y.along == DRX_MATRIX_M || matrix->y.along == DRX_MATRIX_BATCH,
                    matrix->y.along == DRX_MATRIX_BATCH);
    print_factor(text, "ALPHA", matrix->operands.alpha);
    print_factor(text, "BETA", matrix->operands.beta);
    print_blocks(text, matrix);
    drx_text_puts(text, drx_glsl_matrix_numbers);
    drx_text_puts(text, matrix->form);
    drx_glsl_print_named(text, drx_glsl_matrix_operand, "a");
    drx_glsl_print_named(text, drx_glsl_matrix_operand, "b");
    drx_text_puts(text, drx_glsl_matrix_result);
}

void drx_matrix_declare(drx_glsl *glsl, const drx_matrix *matrix)
{
    declare_tensors(glsl, &matrix->operands);
    drx_matrix_define_hot(glsl);
    print_common(&glsl->text, matrix);
}

bool drx_matrix_is_thin(const drx_planner *planner, const drx_matrix *matrix)
{
    return DRX_MIN(matrix->m, matrix->n) <=
           drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_THIN, THIN_LINES);
}

static drx_status dispatch_portable(drx_glsl *glsl, const drx_matrix *matrix)
{
    if (drx_matrix_takes_vectors(glsl->planner, matrix))
        return drx_matrix_dispatch_vectors(glsl, matrix);
    drx_matrix_declare(glsl, matrix);
    bool thin = drx_matrix_is_thin(glsl->planner, matrix);
    uint32_t groups =
        thin ? drx_matrix_print_thin(glsl, matrix) : drx_matrix_print_tiles(glsl, matrix);
    char name[32];
    snprintf(name, sizeof name, "%s_%s", matrix->name, thin ? "thin" : "tiles");
    return drx_glsl_dispatch(glsl, name, groups, 0);
}

drx_status drx_matrix_dispatch(drx_glsl *glsl, const drx_matrix *matrix)
{
    drx_planner *planner = glsl->planner;
    drx_matrix_tier tier;
    glsl->status = drx_matrix_choose_tier(planner, &tier);
    bool forced = drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_TIER, 0) == DRX_TIER_COOPERATIVE2;
    drx_wave_tiling waves;
    drx_group_tiling groups;
    bool by_waves = drx_wave_tiling_choose(planner, matrix, &waves);
    if (drx_group_tiling_choose(planner, matrix, &groups) &&
        (forced || !by_waves || groups.ns < waves.ns))
        return drx_groups_dispatch(glsl, matrix, &groups);
    return by_waves ? drx_waves_dispatch(glsl, matrix, &waves) : dispatch_portable(glsl, matrix);
}
