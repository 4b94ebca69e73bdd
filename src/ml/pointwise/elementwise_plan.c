/* How an element-wise kernel walks memory. kernels/elementwise.glsl explains the terms. */
#include "base/error.h"
#include "ml/dimensions.h"
#include "ml/glsl.h"
#include "ml/pointwise/elementwise.h"
#include "ml/tuning.h"

extern const char drx_glsl_elementwise[];

enum {
    VECTOR_BYTES = 16,
    DEFAULT_THREADS = 256,
    DEFAULT_VECTORS = 2,
    DEFAULT_ELEMENTS = 4, /* that a thread takes where a vector is one element */
    /* With fewer groups than this a large GPU is not full, so a thread takes one vector. */
    FILLING_GROUPS = 1024
};

/* How an operand holds the elements of one vector. */
enum {
    ACCESS_WHOLE,     /* as 16 aligned bytes */
    ACCESS_REPEATED,  /* as one element */
    ACCESS_STEPPED,   /* evenly spaced */
    ACCESS_CROSSING,  /* evenly spaced in each of up to two rows */
    ACCESS_SCATTERED, /* in more rows than that */
    ACCESS_COUNT
};

static const char *const access_names[ACCESS_COUNT] = {"WHOLE", "REPEATED", "STEPPED", "CROSSING",
                                                       "SCATTERED"};

typedef struct memory_walk {
    drx_dimensions dimensions; /* the output is the last tensor */
    uint32_t count, lanes, run;
    uint32_t access[DRX_PLAN_MAX_RANGES], row[DRX_PLAN_MAX_RANGES], step[DRX_PLAN_MAX_RANGES];
} memory_walk;

typedef struct thread_grid {
    uint32_t threads, vectors;
    uint32_t full_groups, singles, single_groups, rests, groups;
} thread_grid;

static uint32_t choose_access(memory_walk *walk, uint32_t tensor)
{
    drx_dimensions own = drx_dimensions_pick(&walk->dimensions, tensor);
    if (walk->run == walk->count)
        drx_dimensions_merge(&own);
    uint32_t row = own.sizes[own.rank - 1], step = own.strides[0][own.rank - 1];
    bool rows_aligned = true;
    for (uint32_t d = 0; d + 1 < own.rank; d++)
        rows_aligned &= own.strides[0][d] % walk->lanes == 0;

    walk->row[tensor] = row;
    walk->step[tensor] = step;
    if (row != walk->run && row % walk->lanes)
        walk->access[tensor] = row >= walk->lanes ? ACCESS_CROSSING : ACCESS_SCATTERED;
    else if (step == 1 && rows_aligned && walk->lanes > 1)
        walk->access[tensor] = ACCESS_WHOLE;
    else
        walk->access[tensor] = step ? ACCESS_STEPPED : ACCESS_REPEATED;
    return walk->access[tensor];
}

/* Whether the output can then be stored in whole vectors. */
static bool try_walk(memory_walk *walk, uint32_t lanes, uint32_t run)
{
    walk->lanes = lanes;
    walk->run = run;
    uint32_t last = ACCESS_COUNT;
    for (uint32_t t = 0; t < walk->dimensions.tensor_count; t++)
        last = choose_access(walk, t);
    return run >= lanes && last == ACCESS_WHOLE;
}

/* The best is one run of vectors, whatever the rows' length. An output with padded rows of odd
 * length takes a run for each row, and one with gaps between its elements takes them singly. */
static memory_walk choose_walk(const drx_operator *op, const drx_data_type *type)
{
    const drx_tensor *tensors[DRX_PLAN_MAX_RANGES];
    for (uint32_t t = 0; t <= op->input_count; t++)
        tensors[t] = &op->operands[t].tensor;
    memory_walk walk = {.dimensions = drx_dimensions_of(tensors, op->input_count + 1)};
    drx_dimensions_sort(&walk.dimensions, op->input_count);
    drx_dimensions_merge(&walk.dimensions);
    walk.count = drx_dimensions_count(&walk.dimensions);

    uint32_t lanes = VECTOR_BYTES * 8 / type->bits;
    uint32_t row = walk.dimensions.sizes[walk.dimensions.rank - 1];
    if (!try_walk(&walk, lanes, walk.count) && !try_walk(&walk, lanes, row))
        try_walk(&walk, 1, walk.count);
    return walk;
}

static drx_status choose_grid(const drx_planner *planner, const memory_walk *walk,
                              thread_grid *grid)
{
    uint32_t limit = planner->device->max_group_threads;
    grid->threads = drx_tuning_get(planner->tuning, DRX_KNOB_ELEMENTWISE_THREADS,
                                   DRX_MIN(DEFAULT_THREADS, limit));
    if (grid->threads > limit)
        return drx_fail(DRX_UNSUPPORTED,
                        "DRX_TUNE: elementwise.threads is %" PRIu32
                        "; the device's limit is %" PRIu32,
                        grid->threads, limit);

    uint32_t runs = walk->count / walk->run, total = runs * (walk->run / walk->lanes);
    uint32_t vectors = walk->lanes > 1 ? DEFAULT_VECTORS : DEFAULT_ELEMENTS;
    if (total / (grid->threads * vectors) < FILLING_GROUPS)
        vectors = 1;
    grid->vectors = drx_tuning_get(planner->tuning, DRX_KNOB_ELEMENTWISE_VECTORS, vectors);
    grid->full_groups = total / (grid->threads * grid->vectors);
    grid->singles = total % (grid->threads * grid->vectors);
    grid->single_groups = (uint32_t)drx_ceil_div(grid->singles, grid->threads);
    grid->rests = runs * (walk->run % walk->lanes);
    grid->groups = grid->full_groups + grid->single_groups +
                   (uint32_t)drx_ceil_div(grid->rests, grid->threads);
    return DRX_OK;
}

/* A macro, not an array, so that it is a constant wherever its operand is. */
static void print_by_operand(const char *name, const uint32_t *values, uint32_t count,
                             drx_text *source)
{
    drx_text_printf(source, "#define %s(operand) (", name);
    for (uint32_t t = 0; t + 1 < count; t++)
        drx_text_printf(source, "operand == %" PRIu32 " ? %" PRIu32 "u : ", t, values[t]);
    drx_text_printf(source, "%" PRIu32 "u)\n", values[count - 1]);
}

static void print_walk(const memory_walk *walk, drx_text *source)
{
    uint32_t count = walk->dimensions.tensor_count;
    drx_text_printf(source, "#define INPUTS %" PRIu32 "\n#define ONE_RUN %d\n", count - 1,
                    walk->run == walk->count);
    drx_glsl_define(source, "LANES", walk->lanes);
    drx_glsl_define(source, "RUN", walk->run);
    for (uint32_t a = 0; a < ACCESS_COUNT; a++)
        drx_glsl_define(source, access_names[a], a);
    print_by_operand("ACCESS", walk->access, count, source);
    print_by_operand("ROW", walk->row, count, source);
    print_by_operand("STEP", walk->step, count, source);
    drx_text_puts(source, "uint offset(int operand, uint index)\n{\n    return ");
    for (uint32_t t = 0; t < count; t++) {
        if (t + 1 < count)
            drx_text_printf(source, "operand == %" PRIu32 " ? ", t);
        drx_dimensions_print_offset(&walk->dimensions, t, "index", source);
        drx_text_puts(source, t + 1 < count ? " : " : ";\n}\n");
    }
}

static void print_grid(const thread_grid *grid, drx_text *source)
{
    drx_glsl_define(source, "THREADS", grid->threads);
    drx_glsl_define(source, "VECTORS", grid->vectors);
    drx_glsl_define(source, "FULL_GROUPS", grid->full_groups);
    drx_glsl_define(source, "SINGLES", grid->singles);
    drx_glsl_define(source, "SINGLE_GROUPS", grid->single_groups);
    drx_glsl_define(source, "RESTS", grid->rests);
}

/* "elementwise 256x2x4 (WHOLE, CROSSING)": threads, vectors and lanes, then the inputs' access. */
static uint32_t add_kernel(drx_plan *plan, const memory_walk *walk, const thread_grid *grid,
                           drx_text *source)
{
    drx_text name = {0};
    drx_text_printf(&name, "elementwise %" PRIu32 "x%" PRIu32 "x%" PRIu32 " (", grid->threads,
                    grid->vectors, walk->lanes);
    for (uint32_t t = 0; t + 1 < walk->dimensions.tensor_count; t++)
        drx_text_printf(&name, "%s%s", t ? ", " : "", access_names[walk->access[t]]);
    drx_text_puts(&name, ")");
    plan->failed |= name.failed;
    uint32_t kernel = drx_plan_add_kernel(plan, drx_text_string(&name), source, 0);
    drx_text_free(&name);
    return kernel;
}

drx_status drx_elementwise_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_data_type *type = drx_data_type_get(op->operands[0].tensor.data_type);
    uint64_t features = drx_elementwise_features(op);
    DRX_TRY(drx_glsl_require(planner->device, type, features));
    memory_walk walk = choose_walk(op, type);
    thread_grid grid;
    DRX_TRY(choose_grid(planner, &walk, &grid));

    drx_text source = {0};
    drx_glsl_begin(&source, planner->device, features);
    drx_text_printf(&source, "#define ELEMENT_BITS %" PRIu32 "\n#define BITS %s\n", type->bits,
                    type->bits == 64 ? "uvec2" : "uint");
    drx_glsl_define(&source, "ELEMENT_BYTES", type->bits / 8);
    print_walk(&walk, &source);
    print_grid(&grid, &source);
    drx_elementwise_print_function(op, &source);
    drx_text_puts(&source, drx_glsl_elementwise);
    uint32_t kernel = add_kernel(&planner->plan, &walk, &grid, &source);

    drx_plan_range ranges[DRX_PLAN_MAX_RANGES];
    for (uint32_t t = 0; t <= op->input_count; t++)
        ranges[t] = drx_tensor_range(&op->operands[t].tensor,
                                     t < op->input_count ? DRX_ACCESS_READ : DRX_ACCESS_WRITE);
    drx_plan_dispatch(&planner->plan, kernel, grid.groups, ranges, op->input_count + 1);
    return drx_plan_status(&planner->plan);
}
