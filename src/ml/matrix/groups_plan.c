/* The NV_cooperative_matrix2 kernel, for float16 products that the driver can load by itself. */
#include "ml/matrix/cores.h"
#include "ml/tune/choice.h"

#include <stdio.h>

extern const char drx_glsl_matrix_groups[];

/* Tensor addressing counts in 32 bits, of which the driver may take the top one for a sign. */
static bool is_addressable(const drx_tensor *tensor, bool chunks)
{
    return chunks && tensor->data_type == DML_TENSOR_DATA_TYPE_FLOAT16 &&
           tensor->bytes <= INT32_MAX;
}

/* A tensor layout's rows may not overlap, as broadcast ones do. */
static bool has_rows(const drx_tensor *tensor)
{
    uint32_t inner = tensor->strides[3] == 1 ? 3 : 2;
    return tensor->sizes[2] > 1 && tensor->sizes[3] > 1 &&
           tensor->strides[5 - inner] >= tensor->sizes[inner];
}

/* It finishes elements one by one, so an epilogue that reads tensors is left to the other tier. */
static bool takes(const drx_planner *planner, const drx_matrix *matrix)
{
    const drx_matrix_operands *of = &matrix->operands;
    const drx_tensor *y = of->y.values;
    drx_matrix_tier tier;
    return matrix->is_product && planner->matrices.by_groups &&
           drx_matrix_choose_tier(planner, &tier) == DRX_OK && tier == DRX_TIER_COOPERATIVE2 &&
           drx_cores_fragment(planner, matrix).m &&
           is_addressable(of->a.values, matrix->a.chunks) &&
           is_addressable(of->b.values, matrix->b.chunks) &&
           is_addressable(y, drx_tensor_has_vectors(y, 3, 8)) && has_rows(of->a.values) &&
           has_rows(of->b.values) && has_rows(y) &&
           !(of->op && of->op->epilogue && of->op->epilogue->input_count);
}

static drx_group_tiling tiling_of(const drx_choice *choice)
{
    return (drx_group_tiling){
        .m = drx_choice_knob(choice, DRX_KNOB_GROUPS_M, 128),
        .n = drx_choice_knob(choice, DRX_KNOB_GROUPS_N, 128),
        .k = drx_choice_knob(choice, DRX_KNOB_GROUPS_K, 32),
        .threads = drx_choice_knob(choice, DRX_KNOB_GROUPS_THREADS, 128),
    };
}

static bool can_run(const drx_matrix_units *units, const drx_group_tiling *tiling)
{
    const drx_matrix_shape step = units->group_step;
    return (units->group_sizes & tiling->threads) && tiling->m % step.m == 0 &&
           tiling->n % step.n == 0 && tiling->k % step.k == 0 &&
           DRX_MAX(DRX_MAX(tiling->m, tiling->n), tiling->k) <= units->max_side;
}

static uint64_t groups_of(const drx_matrix *matrix, const drx_group_tiling *tiling)
{
    return drx_ceil_div(matrix->m, tiling->m) * drx_ceil_div(matrix->n, tiling->n) *
           matrix->batches;
}

bool drx_group_tiling_choose(drx_planner *planner, const drx_matrix *matrix, drx_group_tiling *out)
{
    if (!takes(planner, matrix))
        return false;
    drx_choice choice = drx_choice_start(planner, DRX_KIND_GROUPS_FLOAT16);
    while (drx_choice_next(&choice)) {
        const drx_group_tiling tiling = tiling_of(&choice);
        /* Tiles at an edge take twice as long, and the device waits for the last. */
        bool whole = matrix->m % tiling.m == 0 && matrix->n % tiling.n == 0;
        uint64_t groups = groups_of(matrix, &tiling);
        if (can_run(&planner->matrices, &tiling))
            drx_choice_offer(&choice, groups + (whole ? 0 : drx_compute_units(planner->device)),
                             (uint32_t)drx_round_up(matrix->k, tiling.k), 0, 0);
    }
    if (!drx_choice_end(&choice))
        return false;
    *out = tiling_of(&choice);
    out->ns = choice.best.ns;
    return true;
}

drx_status drx_groups_dispatch(drx_glsl *glsl, const drx_matrix *matrix,
                               const drx_group_tiling *tiling)
{
    drx_text_puts(&glsl->extensions, "#extension GL_KHR_cooperative_matrix : require\n"
                                     "#extension GL_KHR_memory_scope_semantics : require\n"
                                     "#extension GL_NV_cooperative_matrix2 : require\n");
    drx_cores_declare(glsl, matrix, NULL);
    drx_glsl_define(&glsl->text, "TILE_M", tiling->m);
    drx_glsl_define(&glsl->text, "TILE_N", tiling->n);
    drx_glsl_define(&glsl->text, "TILE_K", tiling->k);
    drx_glsl_define(&glsl->text, "THREADS", tiling->threads);
    drx_text_printf(&glsl->text, "#define a_ALONG_K %d\n#define b_ALONG_K %d\n%s",
                    matrix->a.along == DRX_MATRIX_K, matrix->b.along == DRX_MATRIX_K,
                    drx_glsl_matrix_groups);
    char name[64];
    snprintf(name, sizeof name, "%s_groups %" PRIu32 "x%" PRIu32 "x%" PRIu32, matrix->name,
             tiling->m, tiling->n, tiling->k);
    return drx_glsl_dispatch(glsl, name, groups_of(matrix, tiling), 0);
}
