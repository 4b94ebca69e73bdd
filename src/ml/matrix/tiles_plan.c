/* The tiles of the portable tier. */
#include "ml/matrix/paths.h"
#include "ml/tune/choice.h"

extern const char drx_glsl_matrix_stage[], drx_glsl_matrix_tiles[];

enum {
    TILE_K = 16,
    MANY_SUMS = 64, /* of one thread */
    MOST_TILE_K = 32,
    SMALL_TILE = 32,
    LARGE_TILE = 128,
    LEAST_THREADS = 8 /* along a side of the tile */
};

typedef struct tile {
    uint32_t m, n;
} tile;

typedef struct tiling {
    tile size;
    tile own; /* a thread's part */
    uint32_t k, buffers;
    bool ahead;
} tiling;

static uint32_t threads_of(const tiling *tiles)
{
    return tiles->size.m / tiles->own.m * (tiles->size.n / tiles->own.n);
}

/* At most; kernels/matrix_stage.glsl says how rows are padded. */
static uint32_t shared_bytes(const tiling *tiles)
{
    uint32_t padding = tiles->k * 16;
    return tiles->buffers * ((tiles->size.m + tiles->size.n) * tiles->k * 4 + 2 * padding);
}

static uint32_t groups_of(const drx_matrix *matrix, tile size)
{
    return (uint32_t)(matrix->batches * drx_ceil_div(matrix->m, size.m) *
                      drx_ceil_div(matrix->n, size.n));
}

static uint32_t own_lines(const drx_choice *choice, drx_knob knob, uint32_t side)
{
    uint32_t lines = drx_choice_knob(choice, knob, side >= LARGE_TILE ? 8 : 4);
    return DRX_MIN(lines, side / LEAST_THREADS);
}

/* The elements of one load share a zero point and a scale. */
static bool loads_vectors(const drx_quantized *operand, drx_matrix_layout layout)
{
    if (layout.along == DRX_MATRIX_K)
        return layout.vectors && operand->block % 4 == 0;
    return layout.vectors && !operand->block &&
           (!operand->zero_point || drx_tensor_count(operand->zero_point) == 1);
}

/* Single elements take a register each while they are in flight, and many sums leave few. */
static uint32_t depth_for(const drx_matrix *matrix, tile own)
{
    bool vectors = loads_vectors(&matrix->operands.a, matrix->a) &&
                   loads_vectors(&matrix->operands.b, matrix->b);
    return vectors || own.m * own.n < MANY_SUMS ? TILE_K : TILE_K / 2;
}

/* A second buffer gives way where the device has no room for it. */
static tiling tiling_of(const drx_choice *choice, const drx_matrix *matrix)
{
    const drx_device_info *device = choice->planner->device;
    const tile size = {drx_choice_knob(choice, DRX_KNOB_MATRIX_TILE_M, SMALL_TILE),
                       drx_choice_knob(choice, DRX_KNOB_MATRIX_TILE_N, SMALL_TILE)};
    const tile own = {own_lines(choice, DRX_KNOB_MATRIX_THREAD_M, size.m),
                      own_lines(choice, DRX_KNOB_MATRIX_THREAD_N, size.n)};
    tiling tiles = {
        .size = size,
        .own = own,
        .k = drx_choice_knob(choice, DRX_KNOB_MATRIX_TILE_K, depth_for(matrix, own)),
        .buffers = drx_choice_knob(choice, DRX_KNOB_MATRIX_BUFFERS, 1),
        /* Lavapipe has no waits to hide, and would compile more code. */
        .ahead =
            drx_choice_knob(choice, DRX_KNOB_MATRIX_AHEAD, device->kind != DRX_DEVICE_SOFTWARE),
    };
    if (shared_bytes(&tiles) > device->max_groupshared_bytes)
        tiles.buffers = 1;
    return tiles;
}

static bool can_run(const drx_device_info *device, const tiling *tiles)
{
    return DRX_MIN(tiles->size.m, tiles->size.n) >= SMALL_TILE && tiles->k <= MOST_TILE_K &&
           threads_of(tiles) <= device->max_group_threads &&
           shared_bytes(tiles) <= device->max_groupshared_bytes;
}

static tiling choose_tiling(drx_planner *planner, const drx_matrix *matrix)
{
    bool bytes = drx_data_type_get(matrix->operands.a.values->data_type)->bits == 8;
    drx_choice choice =
        drx_choice_start(planner, bytes ? DRX_KIND_TILES_INT8 : DRX_KIND_TILES_FLOAT);
    while (drx_choice_next(&choice)) {
        const tiling tiles = tiling_of(&choice, matrix);
        if (can_run(planner->device, &tiles))
            drx_choice_offer(&choice, groups_of(matrix, tiles.size), matrix->k, 0, 0);
    }
    if (drx_choice_end(&choice))
        return tiling_of(&choice, matrix);
    return (tiling){.size = {SMALL_TILE, SMALL_TILE}, .own = {4, 4}, .k = TILE_K, .buffers = 1};
}

static bool takes_dots(const drx_planner *planner, const drx_matrix *matrix)
{
    return planner->matrices.packed_dots && drx_matrix_sums_integers(matrix) &&
           drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_DOTS, 1);
}

static void print_stage(drx_text *text, const char *name, const drx_quantized *operand,
                        drx_matrix_layout layout, uint32_t side, uint32_t own, bool dots)
{
    drx_text_printf(text, "#define %s_TILE %" PRIu32 "u\n#define %s_RUNS %" PRIu32 "u\n", name,
                    side, name, own / 4);
    bool along_k = layout.along == DRX_MATRIX_K, vectors = loads_vectors(operand, layout);
    drx_text_printf(text, "#define %s_ALONG_K %d\n#define %s_WIDTH %d\n#define %s_WORDS %d\n", name,
                    along_k, name, vectors && !dots ? 4 : 1, name, vectors && along_k);
    drx_glsl_print_named(text, drx_glsl_matrix_stage, name);
}

uint32_t drx_matrix_print_tiles(drx_glsl *glsl, const drx_matrix *matrix)
{
    drx_text *text = &glsl->text;
    bool dots = takes_dots(glsl->planner, matrix);
    const tiling tiles = choose_tiling(glsl->planner, matrix);
    if (dots)
        drx_text_puts(&glsl->extensions, "#extension GL_EXT_integer_dot_product : require\n");
    drx_text_printf(text, "#define DOTS %d\n#define AHEAD %d\n", dots, tiles.ahead);
    drx_glsl_define(text, "THREADS", threads_of(&tiles));
    drx_glsl_define(text, "TILE_K", tiles.k);
    drx_glsl_define(text, "BUFFERS", tiles.buffers);
    drx_text_printf(text, "#define a_LINES M\n#define b_LINES N\n#define Y_WIDTH %d\n",
                    matrix->y.vectors ? 4 : 1);
    print_stage(text, "a", &matrix->operands.a, matrix->a, tiles.size.m, tiles.own.m, dots);
    print_stage(text, "b", &matrix->operands.b, matrix->b, tiles.size.n, tiles.own.n, dots);
    drx_text_puts(text, drx_glsl_matrix_tiles);
    return groups_of(matrix, tiles.size);
}
