#include "ml/matrix/matrix_plan.h"

#include "ml/tuning.h"

#include <stdio.h>

extern const char drx_glsl_matrix_numbers[], drx_glsl_matrix_operand[], drx_glsl_matrix_result[],
    drx_glsl_matrix_stage[], drx_glsl_matrix_tiles[], drx_glsl_matrix_thin[];

enum {
    TILE_K = 16,
    SMALL_TILE = 32,
    LARGE_TILE = 128,
    THIN_LINES = 3,     /* the most rows or columns of a thin product */
    THIN_THREADS = 128, /* in a group */
    ASSUMED_UNITS = 64, /* where the driver does not say */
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

static uint32_t compute_units(const drx_planner *planner)
{
    return planner->device->compute_units ? planner->device->compute_units : ASSUMED_UNITS;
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
    if (operands->op) {
        drx_glsl_result(glsl, "y", operands->op, operands->y.values);
    } else {
        drx_glsl_tensor(glsl, "y", operands->y.values, DRX_ACCESS_WRITE);
        drx_text_puts(&glsl->text, "#define y_finish(value, index) (value)\n");
    }
}

/* An INT32 output wraps. A sum that is scaled must not, so a long or wide one is kept as a float.
 */
static bool sums_integers(const drx_matrix *matrix)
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

static void print_common(drx_text *text, const drx_matrix *matrix)
{
    drx_glsl_define(text, "BATCHES", matrix->batches);
    drx_glsl_define(text, "M", matrix->m);
    drx_glsl_define(text, "N", matrix->n);
    drx_glsl_define(text, "K", matrix->k);
    drx_text_puts(text, sums_integers(matrix) ? "#define SUM int\n#define SUM4 ivec4\n"
                                              : "#define SUM float\n#define SUM4 vec4\n");
    drx_text_printf(text, "#define Y_ALONG_M %d\n#define Y_ALONG_BATCH %d\n",
                    matrix->y.along == DRX_MATRIX_M || matrix->y.along == DRX_MATRIX_BATCH,
                    matrix->y.along == DRX_MATRIX_BATCH);
    print_factor(text, "ALPHA", matrix->operands.alpha);
    print_factor(text, "BETA", matrix->operands.beta);
    drx_text_puts(text, drx_glsl_matrix_numbers);
    drx_text_puts(text, matrix->form);
    drx_glsl_print_named(text, drx_glsl_matrix_operand, "a");
    drx_glsl_print_named(text, drx_glsl_matrix_operand, "b");
    drx_text_puts(text, drx_glsl_matrix_result);
}

/* Returns the number of groups. */
static uint32_t print_thin(drx_glsl *glsl, const drx_matrix *matrix)
{
    uint64_t outputs = (uint64_t)matrix->batches * matrix->m * matrix->n;
    bool adjacent = (matrix->m > matrix->n ? matrix->a : matrix->b).along == DRX_MATRIX_K &&
                    matrix->y.along != DRX_MATRIX_BATCH;
    /* Enough threads to fill the device, and enough neighbours to fill a memory transaction. */
    uint64_t wanted = drx_ceil_div((uint64_t)compute_units(glsl->planner) * 2048, outputs);
    if (adjacent)
        wanted = DRX_MAX(wanted, 32);
    else if (outputs >= THIN_THREADS)
        wanted = DRX_MIN(wanted, THIN_THREADS / 8);
    uint32_t parts = 1;
    while (parts < wanted && parts < THIN_THREADS && parts * 16 <= matrix->k)
        parts *= 2;

    drx_glsl_define(&glsl->text, "THREADS", THIN_THREADS);
    drx_glsl_define(&glsl->text, "PARTS", parts);
    drx_text_printf(&glsl->text, "#define PARTS_ADJACENT %d\n%s", adjacent, drx_glsl_matrix_thin);
    return (uint32_t)drx_ceil_div(outputs, THIN_THREADS / parts);
}

typedef struct tile {
    uint32_t m, n;
} tile;

/* A thread's runs of four lines, along a side of the tile. */
static uint32_t runs_of(uint32_t side)
{
    return side == LARGE_TILE ? 2 : 1;
}

static uint32_t threads_of(tile size)
{
    return size.m / 4 / runs_of(size.m) * (size.n / 4 / runs_of(size.n));
}

static uint32_t groups_of(const drx_matrix *matrix, tile size)
{
    return (uint32_t)(matrix->batches * drx_ceil_div(matrix->m, size.m) *
                      drx_ceil_div(matrix->n, size.n));
}

/* The largest side that wastes under a quarter of its work on lines past the end. */
static uint32_t side_for(uint32_t lines)
{
    uint32_t side = LARGE_TILE;
    while (side > SMALL_TILE && drx_round_up(lines, side) * 3 > (uint64_t)lines * 4)
        side /= 2;
    return side;
}

static tile halve(tile size)
{
    return size.m > size.n ? (tile){size.m / 2, size.n} : (tile){size.m, size.n / 2};
}

static tile choose_tile(const drx_planner *planner, const drx_matrix *matrix)
{
    tile size = {side_for(matrix->m), side_for(matrix->n)};
    while (size.m + size.n > 2 * SMALL_TILE && groups_of(matrix, size) < compute_units(planner))
        size = halve(size);
    size.m = drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_TILE_M, size.m);
    size.n = drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_TILE_N, size.n);
    while (threads_of(size) > planner->device->max_group_threads ||
           (size.m + size.n + 8) * TILE_K * 4 > planner->device->max_groupshared_bytes)
        size = halve(size);
    return size;
}

static void print_stage(drx_text *text, const char *name, const drx_quantized *operand,
                        drx_matrix_layout layout, uint32_t side)
{
    bool along_k = layout.along == DRX_MATRIX_K;
    /* The lines of one load share a zero point. */
    bool vectors = layout.vectors &&
                   (along_k || !operand->zero_point || drx_tensor_count(operand->zero_point) == 1);
    drx_text_printf(text, "#define %s_TILE %" PRIu32 "u\n#define %s_RUNS %" PRIu32 "u\n", name,
                    side, name, runs_of(side));
    drx_text_printf(text, "#define %s_ALONG_K %d\n#define %s_WIDTH %d\n", name, along_k, name,
                    vectors ? 4 : 1);
    drx_glsl_print_named(text, drx_glsl_matrix_stage, name);
}

/* Returns the number of groups. */
static uint32_t print_tiles(drx_glsl *glsl, const drx_matrix *matrix)
{
    drx_text *text = &glsl->text;
    tile size = choose_tile(glsl->planner, matrix);
    drx_glsl_define(text, "THREADS", threads_of(size));
    drx_glsl_define(text, "TILE_K", TILE_K);
    drx_matrix_define_hot(glsl);
    drx_text_printf(text, "#define a_LINES M\n#define b_LINES N\n#define Y_WIDTH %d\n",
                    matrix->y.vectors ? 4 : 1);
    print_stage(text, "a", &matrix->operands.a, matrix->a, size.m);
    print_stage(text, "b", &matrix->operands.b, matrix->b, size.n);
    drx_text_puts(text, drx_glsl_matrix_tiles);
    return groups_of(matrix, size);
}

drx_status drx_matrix_dispatch(drx_glsl *glsl, const drx_matrix *matrix)
{
    declare_tensors(glsl, &matrix->operands);
    print_common(&glsl->text, matrix);
    bool thin = DRX_MIN(matrix->m, matrix->n) <=
                drx_tuning_get(glsl->planner->tuning, DRX_KNOB_MATRIX_THIN, THIN_LINES);
    uint32_t groups = thin ? print_thin(glsl, matrix) : print_tiles(glsl, matrix);
    char name[32];
    snprintf(name, sizeof name, "%s_%s", matrix->name, thin ? "thin" : "tiles");
    return drx_glsl_dispatch(glsl, name, groups, 0);
}
