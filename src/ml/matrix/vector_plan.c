/* Sharing out the product of a matrix and a few vectors. */
#include "ml/matrix/cores.h"
#include "ml/matrix/paths.h"
#include "ml/tune/choice.h"

extern const char drx_glsl_matrix_patch[], drx_glsl_matrix_vector[];

enum {
    MOST_VECTORS = 8,
    LEAST_SIDE = 16, /* of a matrix that is worth it */
    LONG_SUM = 4096, /* that is worth it whatever the other side */

    /* Of one thread. */
    MOST_SUMS = 32,
    MOST_HELD_BITS = 1024,    /* of the vectors, in a turn */
    MOST_SOFTWARE_TERMS = 32, /* in a turn */
    ROUND_BITS = 1280,        /* that it aims to have in flight */
    MOST_TURNS = 16,

    /* A float sum's error grows with its chain of additions, so a long chain is cut into spans that
     * are summed apart. A thread with many sums has no registers for that. */
    LONG_CHAIN = 256,
    SPAN_ADDITIONS = 128,
    MOST_SPANNED_SUMS = 16,
    SPAN_TEAMS = 32, /* a power of two, as the teams are */

    BUSY_THREADS = 1024, /* on each compute unit */
    BARRIER_ROUNDS = 6,  /* that take as long as a dispatch more */
    MOST_SPLITS = 64,
    SECTOR_BITS = 256, /* the least that memory moves */
    CACHE_LINE_BITS = 1024
};

/* An operand, and a thread's patch of it; see kernels/matrix_patch.glsl. */
typedef struct operand {
    const char *name;
    uint32_t lines, bits;
    uint32_t own, width;
    bool along_k;
} operand;

typedef struct sharing {
    operand matrix, vectors;
    uint32_t depth, turns, splits;
    uint32_t parts, across; /* their product is a group's threads */
    uint32_t wave;
} sharing;

bool drx_matrix_takes_vectors(const drx_planner *planner, const drx_matrix *matrix)
{
    return matrix->a.run && matrix->b.run && matrix->k >= LEAST_SIDE &&
           (DRX_MAX(matrix->m, matrix->n) >= LEAST_SIDE || matrix->k >= LONG_SUM) &&
           DRX_MIN(matrix->m, matrix->n) <=
               drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_COUNT, MOST_VECTORS);
}

static operand operand_of(const char *name, const drx_quantized *tensor, drx_matrix_layout layout,
                          uint32_t lines)
{
    return (operand){.name = name,
                     .lines = lines,
                     .bits = drx_data_type_get(tensor->values->data_type)->bits,
                     .width = layout.run,
                     .along_k = layout.along == DRX_MATRIX_K};
}

/* One load takes whole words, or one element. */
static void narrow(operand *side, uint32_t most)
{
    side->width = DRX_MIN(side->width, most);
    if (side->width * side->bits < 32)
        side->width = 1;
}

static void shape_patches(const drx_planner *planner, const drx_matrix *matrix, sharing *share)
{
    operand *large = &share->matrix, *small = &share->vectors;
    uint32_t block = matrix->operands.b.block;
    small->own = small->lines;
    /* Across its lines, a matrix has a scale to load for each, which a deeper patch repays. */
    uint32_t depth = large->along_k ? large->width : block ? 16 : 4;
    /* Lavapipe takes seconds to compile a thousand products. */
    uint32_t most = planner->device->kind == DRX_DEVICE_SOFTWARE
                        ? DRX_MAX(MOST_SOFTWARE_TERMS / small->own / (large->along_k ? 1 : 8), 1)
                        : MOST_HELD_BITS / small->own / small->bits;
    while (depth > 1 && (matrix->k % depth || block % depth || depth > most))
        depth /= 2;
    share->depth = depth;
    narrow(small, small->along_k ? depth : 1);
    narrow(large, large->along_k ? depth : 8);
    if (!large->along_k) {
        large->own = large->width;
        return;
    }
    /* More lines share each load of the vectors, but leave fewer threads. */
    uint32_t own = block || small->own > 1 || large->width == 1 ? 4 : 1;
    uint64_t lines = (uint64_t)matrix->batches * large->lines;
    while (own > 1 && (own * small->own > MOST_SUMS ||
                       lines / own < 2 * (uint64_t)drx_compute_units(planner->device)))
        own /= 2;
    large->own = drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_LINES, own);
}

static uint64_t groups_of(const drx_matrix *matrix, const sharing *share)
{
    return matrix->batches * drx_ceil_div(share->matrix.lines,
                                          DRX_MAX((uint64_t)share->across * share->matrix.own, 1));
}

/* How many bits of a part's number lie within a wave. */
static uint32_t shuffles_of(const sharing *share)
{
    uint32_t stride = share->matrix.along_k ? 1 : share->across, bits = 0;
    while (1U << bits < share->parts && stride << bits < share->wave)
        bits++;
    return bits;
}

static uint32_t shared_bytes(const sharing *share)
{
    return (share->parts >> shuffles_of(share)) * share->across * share->matrix.own *
           share->vectors.own * 4;
}

/* Halves the threads that have different lines, while half have none, or while the device would be
 * idle and they still read whole sectors of memory. */
static void trim_across(const drx_planner *planner, const drx_matrix *matrix, sharing *share)
{
    const operand *large = &share->matrix;
    uint64_t wanted = drx_compute_units(planner->device) * UINT64_C(7) / 8;
    uint32_t least = large->along_k ? share->across : SECTOR_BITS / (large->width * large->bits);
    while (share->across / 2 * large->own >= large->lines ||
           (share->across > least && groups_of(matrix, share) < wanted))
        share->across /= 2;
}

static uint32_t threads_for(const drx_planner *planner, const drx_matrix *matrix,
                            const sharing *share)
{
    /* Across its lines a matrix has few groups, so each is as large as registers allow. Quantised
     * lines are short. */
    bool quantized = matrix->operands.b.block;
    uint32_t threads = quantized ? 128 : 256;
    if (!share->matrix.along_k)
        threads = quantized || share->matrix.own * share->vectors.own > MOST_SUMS ? 512 : 1024;
    threads = drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_THREADS, threads);
    while (threads > planner->device->max_group_threads)
        threads /= 2;
    return threads;
}

/* Across a matrix's lines, neighbours read a cache line for each k. Threads that a short sum has no
 * use for take more lines. */
static void shape_group(const drx_planner *planner, const drx_matrix *matrix, sharing *share)
{
    const drx_device_info *device = planner->device;
    const operand *large = &share->matrix;
    uint32_t threads = threads_for(planner, matrix, share);
    share->across =
        large->along_k ? 1 : DRX_MIN(CACHE_LINE_BITS / (large->width * large->bits), threads);
    trim_across(planner, matrix, share);
    uint32_t parts = threads / share->across;
    while (parts > 1 && parts * share->depth > matrix->k)
        parts /= 2;
    share->parts = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_PARTS, parts), threads);
    share->across = threads / share->parts;
    trim_across(planner, matrix, share);

    share->wave = 1;
    if ((device->features & DRX_FEATURE_WAVE_ARITHMETIC) &&
        drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_WAVES, 1))
        share->wave = DRX_MIN(DRX_MAX(32, device->min_wave_size), device->max_wave_size);
    while (shared_bytes(share) > device->max_groupshared_bytes)
        *(share->parts > share->across ? &share->parts : &share->across) /= 2;
    if (share->parts * share->across < share->wave)
        share->wave = 1;
}

/* A load of less than a word still takes a register. */
static uint32_t held_bits(const sharing *share, const operand *side)
{
    return side->own * share->depth / side->width * DRX_MAX(side->width * side->bits, 32);
}

static uint32_t turns_of(const drx_planner *planner, const drx_matrix *matrix, const sharing *share)
{
    uint32_t bits = held_bits(share, &share->matrix) + held_bits(share, &share->vectors);
    bool software = planner->device->kind == DRX_DEVICE_SOFTWARE;
    uint32_t turns = DRX_MIN(DRX_MAX(ROUND_BITS / bits, 1), MOST_TURNS);
    /* Only the matrix comes from memory, and quantised it is the smaller part of what is held. */
    if (matrix->operands.b.block && share->matrix.along_k)
        turns = DRX_MAX(turns, 2);
    return drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_TURNS, software ? 1 : turns);
}

static void print_patch(drx_text *text, const operand *side, uint32_t across)
{
    const char *name = side->name;
    drx_text_printf(text, "#define %s_OWN %" PRIu32 "u\n#define %s_ACROSS %" PRIu32 "u\n", name,
                    side->own, name, across);
    drx_text_printf(text, "#define %s_WIDTH %" PRIu32 "u\n#define %s_ALONG_K %d\n", name,
                    side->width, name, side->along_k);
    drx_glsl_print_named(text, drx_glsl_matrix_patch, name);
}

/* A long sum on a mostly idle device is worth a second dispatch. */
static uint32_t splits_of(const drx_planner *planner, const drx_matrix *matrix,
                          const sharing *share)
{
    uint64_t threads = groups_of(matrix, share) * share->parts * share->across;
    uint64_t room =
        (uint64_t)drx_compute_units(planner->device) * BUSY_THREADS / DRX_MAX(threads, 1);
    uint32_t rounds = matrix->k / (share->turns * share->parts * share->depth);
    uint64_t splits = DRX_MIN(DRX_MIN(room, rounds / 2), MOST_SPLITS);
    bool pays = splits > 1 && rounds - rounds / splits >= BARRIER_ROUNDS;
    return drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_SPLITS, pays ? (uint32_t)splits : 1);
}

static void print_spans(drx_text *text, const drx_matrix *matrix, const sharing *share)
{
    uint32_t each = matrix->operands.b.block ? 1 : share->depth; /* additions in a turn */
    uint32_t turn_k = share->parts * share->depth, round_k = share->turns * turn_k;
    uint64_t turns = (uint64_t)(matrix->k / round_k / share->splits) * share->turns +
                     drx_ceil_div(matrix->k % round_k, turn_k);
    drx_text_printf(text, "#define HAS_SPANS %d\n#define MANY_TEAMS %d\n",
                    turns * each > LONG_CHAIN &&
                        share->matrix.own * share->vectors.own <= MOST_SPANNED_SUMS,
                    share->parts >> shuffles_of(share) > SPAN_TEAMS);
    drx_glsl_define(text, "SPAN_ROUNDS",
                    (uint32_t)drx_ceil_div(SPAN_ADDITIONS, (uint64_t)share->turns * each));
    drx_glsl_define(text, "SPAN_TEAMS", SPAN_TEAMS);
}

static drx_status dispatch(drx_glsl *glsl, const drx_matrix *matrix, const sharing *share)
{
    drx_text *text = &glsl->text;
    if (share->wave > 1)
        drx_text_puts(&glsl->extensions, "#extension GL_KHR_shader_subgroup_shuffle : require\n");
    drx_glsl_define(text, "THREADS", share->parts * share->across);
    drx_glsl_define(text, "PARTS", share->parts);
    drx_glsl_define(text, "DEPTH", share->depth);
    drx_glsl_define(text, "TURNS", share->turns);
    drx_glsl_define(text, "SPLITS", share->splits);
    drx_glsl_define(text, "SHUFFLES", shuffles_of(share));
    drx_text_printf(text, "#define PARTS_ADJACENT %d\n#define WAVE %" PRIu32 "\n",
                    share->matrix.along_k, share->wave);
    drx_text_puts(text, "#define a_LINES M\n#define b_LINES N\n");
    print_spans(text, matrix, share);
    print_patch(text, &share->matrix, share->across);
    print_patch(text, &share->vectors, 1);
    drx_text_puts(text, drx_glsl_matrix_vector);
    uint64_t groups = groups_of(matrix, share) * share->splits;
    return drx_glsl_dispatch(glsl, "product_vector", groups, share->wave > 1 ? share->wave : 0);
}

drx_status drx_matrix_dispatch_vectors(drx_glsl *glsl, const drx_matrix *matrix)
{
    drx_planner *planner = glsl->planner;
    const operand a = operand_of("a", &matrix->operands.a, matrix->a, matrix->m);
    const operand b = operand_of("b", &matrix->operands.b, matrix->b, matrix->n);
    sharing share = {.matrix = a.lines > b.lines ? a : b, .vectors = a.lines > b.lines ? b : a};
    shape_patches(planner, matrix, &share);
    shape_group(planner, matrix, &share);
    share.turns = turns_of(planner, matrix, &share);
    share.splits = splits_of(planner, matrix, &share);
    const uint64_t bytes =
        drx_wave_partial_bytes(matrix, &(drx_wave_tiling){.splits = share.splits});
    if (bytes > UINT32_MAX) /* the kernels number the partial sums in 32 bits */
        share.splits = 1;
    if (share.splits == 1) {
        drx_matrix_declare(glsl, matrix);
        drx_text_puts(&glsl->text, "#define SPLIT 0\n");
        return dispatch(glsl, matrix, &share);
    }
    const drx_plan_range partial = drx_planner_temporary(planner, bytes, DRX_ACCESS_WRITE);
    drx_cores_declare(glsl, matrix, &partial);
    drx_glsl sum = {.planner = planner, .status = dispatch(glsl, matrix, &share)};
    return drx_split_dispatch_sum(&sum, matrix, share.splits, partial);
}
