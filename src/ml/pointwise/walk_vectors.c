/* A chain that runs straight through its output. kernels/elementwise.glsl explains the terms. */
#include "ml/pointwise/walk.h"
#include "ml/tuning.h"

#include <stdio.h>

extern const char drx_glsl_elementwise[];

enum {
    DEFAULT_VECTORS = 2,
    NARROW_VECTORS = 4, /* that a thread takes where it loads under 16 bytes at a time */
    /* With fewer groups than this a large GPU is not full, so a thread takes one vector. */
    FILLING_GROUPS = 1024
};

/* Whether the first output can then be stored in whole vectors. */
static bool try_run(drx_walk *walk, uint32_t lanes, uint32_t run)
{
    walk->lanes = lanes;
    for (uint32_t t = 0; t < walk->count; t++) {
        drx_dimensions own = drx_dimensions_pick(&walk->dimensions, t);
        if (run == drx_dimensions_count(&own))
            drx_dimensions_merge(&own);
        drx_walk_choose(&walk->operands[t], &own, lanes, run);
    }
    return run >= lanes && walk->operands[walk->input_count].kind == DRX_WALK_WHOLE;
}

/* The best is one run of vectors, whatever the rows' length. An output with padded rows of odd
 * length takes a run for each row, and one with gaps between its elements takes them singly. */
static uint32_t choose_run(drx_walk *walk)
{
    uint32_t lanes = drx_walk_lanes(walk), count = drx_dimensions_count(&walk->dimensions);
    uint32_t row = walk->dimensions.sizes[walk->dimensions.rank - 1];
    if (try_run(walk, lanes, count))
        return count;
    if (try_run(walk, lanes, row))
        return row;
    try_run(walk, 1, count);
    return count;
}

static uint32_t choose_vectors(const drx_planner *planner, const drx_walk *walk, uint32_t total)
{
    uint32_t loaded = 0;
    for (uint32_t t = 0; t < walk->input_count; t++)
        if (walk->operands[t].step)
            loaded += walk->lanes * walk->operands[t].bits;
    uint32_t vectors = loaded < 128 ? NARROW_VECTORS : DEFAULT_VECTORS;
    if (total / (walk->threads * vectors) < FILLING_GROUPS)
        vectors = 1;
    return drx_tuning_get(planner->tuning, DRX_KNOB_ELEMENTWISE_VECTORS, vectors);
}

/* Returns the number of groups. */
static uint32_t print_grid(const drx_walk *walk, uint32_t run, uint32_t vectors, drx_text *out)
{
    uint32_t runs = drx_dimensions_count(&walk->dimensions) / DRX_MAX(run, 1);
    uint32_t total = runs * (run / walk->lanes), rests = runs * (run % walk->lanes);
    uint32_t full_groups = total / (walk->threads * vectors);
    uint32_t singles = total % (walk->threads * vectors);
    uint32_t single_groups = (uint32_t)drx_ceil_div(singles, walk->threads);
    uint32_t rest_groups = (uint32_t)drx_ceil_div(rests, walk->threads);
    drx_text_printf(out,
                    "#define ONE_RUN %d\n#define FULL_GROUPS %" PRIu32 "\n#define SINGLES %" PRIu32
                    "\n#define REST_GROUPS %" PRIu32 "\n",
                    runs == 1, full_groups, singles, rest_groups);
    drx_glsl_define(out, "RUN", run);
    drx_glsl_define(out, "VECTORS", vectors);
    drx_glsl_define(out, "SINGLE_GROUPS", single_groups);
    drx_glsl_define(out, "RESTS", rests);
    return full_groups + single_groups + rest_groups;
}

drx_status drx_walk_plan_vectors(drx_planner *planner, drx_walk *walk)
{
    uint32_t run = choose_run(walk);
    uint32_t vectors =
        choose_vectors(planner, walk, drx_dimensions_count(&walk->dimensions) / walk->lanes);
    for (uint32_t t = 0; t < walk->count; t++)
        walk->operands[t].held = vectors;

    drx_glsl glsl = {.planner = planner};
    drx_text *out = &glsl.text;
    uint32_t groups = print_grid(walk, run, vectors, out);
    drx_walk_print(walk, &glsl);
    drx_walk_define(walk, "FETCH(k, index)", DRX_WALK_DIRECT, "TENSOR_fetch(k, index);", out);
    drx_walk_define(walk, "FETCH_ONE(index)", DRX_WALK_DIRECT, "TENSOR_fetch_one(index);", out);
    drx_walk_define(walk, "PUT(k, index)", DRX_WALK_OUTPUTS, "TENSOR_put(k, index);", out);
    drx_walk_define(walk, "PUT_ONE(index)", DRX_WALK_OUTPUTS, "TENSOR_put_one(index);", out);
    drx_text_puts(out, drx_glsl_elementwise);
    char title[64];
    snprintf(title, sizeof title, "elementwise %" PRIu32 "x%" PRIu32 "x%" PRIu32, walk->threads,
             vectors, walk->lanes);
    return drx_walk_dispatch(walk, &glsl, title, groups);
}
