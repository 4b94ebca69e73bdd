#include "ml/matrix/cores.h"

#include "ml/matrix/paths.h"

extern const char drx_glsl_matrix_sides[];

drx_matrix_shape drx_cores_fragment(const drx_planner *planner, const drx_matrix *matrix)
{
    const drx_matrix_shape none = {0};
    drx_matrix_tier tier;
    if (drx_matrix_choose_tier(planner, &tier) != DRX_OK || tier == DRX_TIER_PORTABLE ||
        drx_matrix_is_thin(planner, matrix) || drx_matrix_takes_vectors(planner, matrix))
        return none;
    if (drx_matrix_sums_integers(matrix))
        return planner->matrices.bytes;
    uint32_t type = matrix->operands.a.values->data_type;
    bool narrows =
        type == DML_TENSOR_DATA_TYPE_FLOAT32 && planner->allows_halves && !matrix->operands.b.block;
    return type == DML_TENSOR_DATA_TYPE_FLOAT16 || narrows ? planner->matrices.halves : none;
}

uint32_t drx_cores_lanes(const drx_matrix *matrix)
{
    return drx_matrix_sums_integers(matrix) ? DRX_CHUNK_BYTES : DRX_CHUNK_BYTES / 2;
}

/* At most 16 bytes, so that neighbouring threads store neighbouring memory. */
static uint32_t run_of(const drx_matrix *matrix)
{
    const drx_tensor *view = &matrix->runs;
    uint32_t d = matrix->run_dimension;
    if (!view->rank)
        return 1;
    for (uint32_t run = drx_data_type_get(view->data_type)->bits < 32 ? 8 : 4; run >= 4; run /= 2)
        if (drx_matrix_columns(matrix) % run == 0 && view->sizes[d] % run == 0 &&
            drx_tensor_has_vectors(view, d, run))
            return run;
    return 1;
}

uint32_t drx_cores_declare(drx_glsl *glsl, const drx_matrix *matrix, const drx_plan_range *partial)
{
    drx_matrix_declare(glsl, matrix);
    uint32_t run = run_of(matrix);
    if (run > 1)
        drx_glsl_runs(glsl, "y", matrix->operands.op, &matrix->runs, matrix->run_dimension, run);
    if (partial)
        drx_glsl_range(glsl, "partial", *partial);
    drx_text_printf(&glsl->text, "#define RUN %" PRIu32 "\n#define C_RUNS %d\n#define SPLIT %d\n%s",
                    run, matrix->c_has_runs, partial != NULL, drx_glsl_matrix_sides);
    return run;
}
