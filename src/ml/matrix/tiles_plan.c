/* The tiles of the portable tier. */
#include "ml/matrix/paths.h"
#include "ml/tune/choice.h"

extern const char drx_glsl_matrix_stage[], drx_glsl_matrix_tiles[];

enum { TILE_K = 16, SMALL_TILE = 32, LARGE_TILE = 128 };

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

static tile tile_of(const drx_choice *choice)
{
    return (tile){drx_choice_knob(choice, DRX_KNOB_MATRIX_TILE_M, SMALL_TILE),
                  drx_choice_knob(choice, DRX_KNOB_MATRIX_TILE_N, SMALL_TILE)};
}

static bool can_run(const drx_device_info *device, tile size)
{
    return DRX_MIN(size.m, size.n) >= SMALL_TILE && DRX_MAX(size.m, size.n) <= LARGE_TILE &&
           threads_of(size) <= device->max_group_threads &&
           (size.m + size.n + 8) * TILE_K * 4 <= device->max_groupshared_bytes;
}

static tile choose_tile(drx_planner *planner, const drx_matrix *matrix)
{
    bool bytes = drx_data_type_get(matrix->operands.a.values->data_type)->bits == 8;
    drx_choice choice =
        drx_choice_start(planner, bytes ? DRX_KIND_TILES_INT8 : DRX_KIND_TILES_FLOAT);
    while (drx_choice_next(&choice))
        if (can_run(planner->device, tile_of(&choice)))
            drx_choice_offer(&choice, groups_of(matrix, tile_of(&choice)), matrix->k, 0, 0);
    return drx_choice_end(&choice) ? tile_of(&choice) : (tile){SMALL_TILE, SMALL_TILE};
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

uint32_t drx_matrix_print_tiles(drx_glsl *glsl, const drx_matrix *matrix)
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
