/* The steps of the KHR_cooperative_matrix kernel, and of the sum that follows a split. */
#include "ml/matrix/cores.h"

#include <stdio.h>

extern const char drx_glsl_matrix_waves_memory[], drx_glsl_matrix_waves_operand[],
    drx_glsl_matrix_waves[], drx_glsl_matrix_split[];

enum { SUM_THREADS = 128 };

static bool is_shifted(const drx_matrix *matrix, const drx_quantized *operand)
{
    return drx_cores_lanes(matrix) == DRX_CHUNK_BYTES &&
           (operand->zero_point || operand->values->data_type == DML_TENSOR_DATA_TYPE_UINT8);
}

static void print_operand(drx_text *text, const drx_matrix *matrix, const drx_wave_tiling *tiling,
                          drx_matrix_axis side)
{
    const drx_quantized *own = &matrix->operands.a, *other = &matrix->operands.b;
    drx_matrix_layout layout = matrix->a;
    uint32_t start = 0;
    if (side == DRX_MATRIX_N) {
        other = own;
        own = &matrix->operands.b;
        layout = matrix->b;
        start = drx_wave_operand_of(matrix, tiling, DRX_MATRIX_M).size;
    }
    const drx_wave_operand tile = drx_wave_operand_of(matrix, tiling, side);
    uint32_t lines = side == DRX_MATRIX_M ? matrix->m : matrix->n;
    bool even = matrix->is_product && layout.chunks && lines % tile.lines == 0 &&
                own->values->data_type != DML_TENSOR_DATA_TYPE_FLOAT32 &&
                (layout.along == DRX_MATRIX_K || tiling->threads % (tile.lines / 8) == 0);
    drx_text named = {0};
    drx_glsl_define(&named, "TENSOR_LINES", lines);
    drx_glsl_define(&named, "TENSOR_TILE", tile.lines);
    drx_glsl_define(&named, "TENSOR_START", start);
    drx_glsl_define(&named, "TENSOR_PITCH", tile.pitch);
    drx_text_printf(&named, "#define TENSOR_FOURS %d\n",
                    layout.along == DRX_MATRIX_K && layout.vectors &&
                        own->values->data_type == DML_TENSOR_DATA_TYPE_FLOAT16);
    drx_text_printf(&named,
                    "#define TENSOR_ALONG_K %d\n#define TENSOR_VECTORS %d\n#define TENSOR_EVEN %d\n"
                    "#define TENSOR_SHIFTED %d\n#define TENSOR_TOTALS %d\n%s",
                    layout.along == DRX_MATRIX_K, layout.chunks, even, is_shifted(matrix, own),
                    is_shifted(matrix, other), drx_glsl_matrix_waves_operand);
    drx_glsl_print_named(text, drx_text_string(&named), side == DRX_MATRIX_M ? "a" : "b");
    text->failed |= named.failed;
    drx_text_free(&named);
}

static void print_tiling(drx_glsl *glsl, const drx_matrix *matrix, const drx_wave_tiling *tiling)
{
    const drx_matrix_shape fragment = drx_cores_fragment(glsl->planner, matrix);
    const struct {
        const char *name;
        uint32_t value;
    } sizes[] = {
        {"FRAGMENT_M", fragment.m},
        {"FRAGMENT_N", fragment.n},
        {"FRAGMENT_K", fragment.k},
        {"WAVE_SIZE", glsl->planner->matrices.wave_size},
        {"WAVES_DOWN", tiling->down},
        {"WAVES_ACROSS", tiling->across},
        {"SLICES", tiling->slices},
        {"TILE_K", tiling->k},
        {"UNITS", glsl->planner->device->compute_units},
        {"SPLITS", tiling->splits},
        {"SHARED_CHUNKS", drx_wave_shared_chunks(matrix, tiling, fragment)},
    };
    for (size_t i = 0; i < DRX_COUNT(sizes); i++)
        drx_glsl_define(&glsl->text, sizes[i].name, sizes[i].value);
    uint32_t lanes = drx_cores_lanes(matrix);
    bool bytes = lanes == DRX_CHUNK_BYTES, swapped = drx_matrix_columns_are_m(matrix);
    drx_text_printf(&glsl->text,
                    "#define BYTES %d\n#define NARROW %d\n#define OVERLAP %d\n"
                    "#define rows(name) %s_##name\n#define columns(name) %s_##name\n",
                    bytes, fragment.k % lanes != 0, tiling->overlaps, swapped ? "b" : "a",
                    swapped ? "a" : "b");
    glsl->features |= bytes ? DRX_FEATURE_INT8 : DRX_FEATURE_FLOAT16;
}

static drx_status dispatch_tiles(drx_glsl *glsl, const drx_matrix *matrix,
                                 const drx_wave_tiling *tiling, const drx_plan_range *partial)
{
    drx_text_puts(&glsl->extensions, "#extension GL_KHR_cooperative_matrix : require\n"
                                     "#extension GL_KHR_memory_scope_semantics : require\n"
                                     "#extension GL_KHR_shader_subgroup_basic : require\n");
    drx_cores_declare(glsl, matrix, partial);
    print_tiling(glsl, matrix, tiling);
    drx_text_puts(&glsl->text, drx_glsl_matrix_waves_memory);
    print_operand(&glsl->text, matrix, tiling, DRX_MATRIX_M);
    print_operand(&glsl->text, matrix, tiling, DRX_MATRIX_N);
    drx_text_puts(&glsl->text, drx_glsl_matrix_waves);
    char name[64];
    snprintf(name, sizeof name, "%s_waves %" PRIu32 "x%" PRIu32 "x%" PRIu32, matrix->name,
             tiling->rows, tiling->columns, tiling->k);
    return drx_glsl_dispatch(glsl, name, drx_wave_groups(matrix, tiling),
                             glsl->planner->matrices.wave_size);
}

drx_status drx_split_dispatch_sum(drx_glsl *glsl, const drx_matrix *matrix, uint32_t splits,
                                  drx_plan_range partial)
{
    partial.access = DRX_ACCESS_READ;
    uint32_t run = drx_cores_declare(glsl, matrix, &partial);
    drx_glsl_define(&glsl->text, "THREADS", SUM_THREADS);
    drx_glsl_define(&glsl->text, "SPLITS", splits);
    drx_text_puts(&glsl->text, drx_glsl_matrix_split);
    char name[64];
    snprintf(name, sizeof name, "%s_split %" PRIu32, matrix->name, splits);
    uint64_t runs = (uint64_t)matrix->batches * matrix->m * matrix->n / run;
    return drx_glsl_dispatch(glsl, name, drx_ceil_div(runs, SUM_THREADS), 0);
}

drx_status drx_waves_dispatch(drx_glsl *glsl, const drx_matrix *matrix,
                              const drx_wave_tiling *tiling)
{
    if (tiling->splits == 1)
        return dispatch_tiles(glsl, matrix, tiling, NULL);
    const drx_plan_range partial = drx_planner_temporary(
        glsl->planner, drx_wave_partial_bytes(matrix, tiling), DRX_ACCESS_WRITE);
    drx_glsl sum = {.planner = glsl->planner};
    drx_text_puts(&sum.text, drx_text_string(&glsl->text));
    sum.status = dispatch_tiles(glsl, matrix, tiling, &partial);
    return drx_split_dispatch_sum(&sum, matrix, tiling->splits, partial);
}
