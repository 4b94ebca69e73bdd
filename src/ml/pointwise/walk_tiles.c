/* A chain with a transposed input. kernels/elementwise_tiles.glsl explains the terms. */
#include "ml/pointwise/walk.h"
#include "ml/tuning.h"

#include <stdio.h>

extern const char drx_glsl_elementwise_staged[], drx_glsl_elementwise_tiles[];

enum {
    DEFAULT_SIDE = 64,
    /* Below these, neighbouring threads of the plain kernel already share their cache lines. */
    MIN_COLUMNS = 8,
    MIN_MATRIX = 512,
    MAX_STAGED = 4 /* so that a tile of useful size fits any device's shared memory */
};

typedef struct tiling {
    uint32_t rows, columns;           /* of a matrix */
    uint32_t tile_rows, tile_columns; /* powers of two */
} tiling;

static bool is_transposed(const drx_walk *walk, uint32_t t, uint32_t d)
{
    const uint32_t *strides = walk->dimensions.strides[t];
    return strides[d] && strides[d] < strides[walk->dimensions.rank - 1] &&
           !drx_chain_is_counter(walk->operands[t].tensor);
}

uint32_t drx_walk_find_transposed(const drx_walk *walk)
{
    const drx_dimensions *all = &walk->dimensions;
    uint32_t found = all->rank, least = UINT32_MAX, columns = all->sizes[all->rank - 1];
    for (uint32_t t = 0; t < walk->input_count && columns >= MIN_COLUMNS; t++) {
        for (uint32_t d = 0; d + 1 < all->rank; d++) {
            if (is_transposed(walk, t, d) && all->strides[t][d] < least &&
                all->sizes[d] * columns >= MIN_MATRIX) {
                least = all->strides[t][d];
                found = d;
            }
        }
    }
    return found;
}

static void swap(drx_dimensions *all, uint32_t a, uint32_t b)
{
    const drx_dimensions before = *all;
    all->sizes[a] = before.sizes[b];
    all->sizes[b] = before.sizes[a];
    for (uint32_t t = 0; t < all->tensor_count; t++) {
        all->strides[t][a] = before.strides[t][b];
        all->strides[t][b] = before.strides[t][a];
    }
}

/* Returns the shared bytes for each element of a tile. */
static uint32_t choose_staged(drx_walk *walk)
{
    uint32_t bytes = 0;
    for (uint32_t t = 0, count = 0; t < walk->input_count && count < MAX_STAGED; t++) {
        if (is_transposed(walk, t, walk->dimensions.rank - 2)) {
            walk->operands[t].staged = true;
            bytes += DRX_MAX(walk->operands[t].bits / 8, 4);
            count++;
        }
    }
    return bytes;
}

/* Doubles the shorter side while the matrix and shared memory have room. */
static tiling choose_tiling(const drx_planner *planner, const drx_walk *walk, uint32_t bytes)
{
    const drx_dimensions *all = &walk->dimensions;
    tiling tile = {all->sizes[all->rank - 2], all->sizes[all->rank - 1], 1, 1};
    uint32_t side = drx_tuning_get(planner->tuning, DRX_KNOB_ELEMENTWISE_TILE, DEFAULT_SIDE);
    while (tile.tile_rows * tile.tile_columns * bytes * 2 <= side * side * 4) {
        tiling next = tile;
        bool wider = tile.tile_columns < tile.columns, taller = tile.tile_rows < tile.rows;
        if (wider && (!taller || tile.tile_columns <= tile.tile_rows))
            next.tile_columns *= 2;
        else
            next.tile_rows *= 2;
        if (!(wider || taller) || next.tile_columns * (next.tile_rows + 1) * bytes >
                                      planner->device->max_groupshared_bytes)
            break;
        tile = next;
    }
    return tile;
}

/* Vectors are used only where they end with the rows, or for staged inputs with the columns. */
static void choose_widths(drx_walk *walk, const tiling *tile)
{
    uint32_t last = walk->dimensions.rank - 1;
    walk->lanes = DRX_MIN(drx_walk_lanes(walk), tile->tile_columns);
    if (tile->columns % walk->lanes)
        walk->lanes = 1;
    for (uint32_t t = 0; t < walk->count; t++) {
        drx_walk_operand *operand = &walk->operands[t];
        drx_dimensions own = drx_dimensions_pick(&walk->dimensions, t);
        operand->held = 1;
        if (!operand->staged) {
            drx_walk_choose(operand, &own, walk->lanes, tile->columns);
            continue;
        }
        swap(&own, last - 1, last);
        drx_walk_choose(operand, &own, DRX_MIN(128 / operand->bits, tile->tile_rows), 0);
        if (operand->kind != DRX_WALK_WHOLE)
            drx_walk_choose(operand, &own, 1, 0);
        operand->held = (uint32_t)drx_ceil_div((uint64_t)tile->tile_rows * tile->tile_columns,
                                               (uint64_t)walk->threads * operand->width);
    }
}

/* Returns the number of groups. */
static uint32_t print_grid(const drx_walk *walk, const tiling *tile, drx_text *out)
{
    uint32_t down = (uint32_t)drx_ceil_div(tile->rows, tile->tile_rows);
    uint32_t across = (uint32_t)drx_ceil_div(tile->columns, tile->tile_columns);
    uint32_t groups =
        drx_dimensions_count(&walk->dimensions) / (tile->rows * tile->columns) * down * across;
    drx_glsl_define(out, "ROWS", tile->rows);
    drx_glsl_define(out, "COLUMNS", tile->columns);
    drx_glsl_define(out, "TILE_ROWS", tile->tile_rows);
    drx_glsl_define(out, "TILE_COLUMNS", tile->tile_columns);
    drx_glsl_define(out, "TILES_DOWN", down);
    drx_glsl_define(out, "TILES_ACROSS", across);
    drx_glsl_define(out, "GROUPS", groups);
    drx_glsl_define(out, "TURNS",
                    (uint32_t)drx_ceil_div((uint64_t)tile->tile_rows * tile->tile_columns,
                                           (uint64_t)walk->threads * walk->lanes));
    return groups;
}

#define AT_PLACE                                                                                   \
    "(0u, TENSOR_offset(origin) + place.x * TENSOR_stride(TENSOR_RANK - 2) + "                     \
    "place.y * TENSOR_stride(TENSOR_RANK - 1));"

drx_status drx_walk_plan_tiles(drx_planner *planner, drx_walk *walk, uint32_t transposed)
{
    for (uint32_t d = transposed; d + 2 < walk->dimensions.rank; d++)
        swap(&walk->dimensions, d, d + 1);
    tiling tile = choose_tiling(planner, walk, choose_staged(walk));
    choose_widths(walk, &tile);

    drx_glsl glsl = {.planner = planner};
    drx_text *out = &glsl.text;
    uint32_t groups = print_grid(walk, &tile, out);
    drx_walk_print(walk, &glsl);
    drx_walk_repeat(walk, DRX_WALK_STAGED, drx_glsl_elementwise_staged, out);
    drx_walk_define(walk, "GATHER(at, extent)", DRX_WALK_STAGED, "TENSOR_gather(at, extent);", out);
    drx_walk_define(walk, "SHARE()", DRX_WALK_STAGED, "TENSOR_share();", out);
    drx_walk_define(walk, "TAKE(place)", DRX_WALK_STAGED, "TENSOR_take(place);", out);
    drx_walk_define(walk, "FETCH(origin, place)", DRX_WALK_DIRECT, "TENSOR_fetch_at" AT_PLACE, out);
    drx_walk_define(walk, "PUT(origin, place)", DRX_WALK_OUTPUTS, "TENSOR_put_at" AT_PLACE, out);
    drx_text_puts(out, drx_glsl_elementwise_tiles);
    char title[64];
    snprintf(title, sizeof title, "transpose %" PRIu32 "x%" PRIu32 "x%" PRIu32, tile.tile_rows,
             tile.tile_columns, walk->lanes);
    return drx_walk_dispatch(walk, &glsl, title, groups);
}
