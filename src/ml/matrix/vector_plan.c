/* Sharing out the product of a matrix and a few vectors. */
#include "ml/matrix/paths.h"
#include "ml/tuning.h"

extern const char drx_glsl_matrix_patch[], drx_glsl_matrix_vector[];

enum {
    MOST_VECTORS = 8,
    LEAST_SIDE = 16,       /* of a matrix that is worth it */
    MOST_HELD_BITS = 2048, /* of the vectors, in one turn of one thread */
    ROUND_BITS = 1280,     /* that a thread aims to have in flight */
    MOST_SOFTWARE_TERMS = 32,
    MOST_SUMS = 64,    /* of a thread */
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
    uint32_t depth, turns;
    uint32_t parts, across; /* their product is a group's threads */
    uint32_t wave;
} sharing;

bool drx_matrix_takes_vectors(const drx_planner *planner, const drx_matrix *matrix)
{
    return matrix->a.run && matrix->b.run && matrix->k >= LEAST_SIDE &&
           DRX_MAX(matrix->m, matrix->n) >= LEAST_SIDE &&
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
    while (matrix->k % depth || block % depth || depth > most)
        depth /= 2;
    share->depth = depth;
    narrow(small, small->along_k ? depth : 1);
    narrow(large, large->along_k ? depth : 8);
    if (!large->along_k) {
        large->own = large->width;
        return;
    }
    /* More lines share each load of the vectors, but leave fewer threads. */
    uint32_t own = block ? 8 : small->own > 1 || large->width == 1 ? 4 : 1;
    uint64_t lines = (uint64_t)matrix->batches * large->lines;
    while (own > 1 && (own * small->own > MOST_SUMS / 2 ||
                       lines / own < 2 * (uint64_t)drx_matrix_compute_units(planner)))
        own /= 2;
    large->own = drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_LINES, own);
}

static uint64_t groups_of(const drx_matrix *matrix, const sharing *share)
{
    return matrix->batches *
           drx_ceil_div(share->matrix.lines, (uint64_t)share->across * share->matrix.own);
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

/* Neighbours read a cache line of each row, or less where that would leave the device idle. */
static uint32_t parts_across_lines(const drx_planner *planner, const drx_matrix *matrix,
                                   sharing share, uint32_t threads)
{
    uint32_t load_bits = share.matrix.width * share.matrix.bits;
    share.across = DRX_MIN(CACHE_LINE_BITS / load_bits, threads);
    while (share.across * load_bits > SECTOR_BITS &&
           groups_of(matrix, &share) * 8 < drx_matrix_compute_units(planner) * UINT64_C(7))
        share.across /= 2;
    return threads / share.across;
}

static void shape_group(const drx_planner *planner, const drx_matrix *matrix, sharing *share)
{
    const drx_device_info *device = planner->device;
    bool along_k = share->matrix.along_k;
    /* The largest group leaves a thread few registers. */
    bool crowded = matrix->operands.b.block || share->matrix.own * share->vectors.own > 16;
    uint32_t threads = drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_THREADS,
                                      along_k   ? 128
                                      : crowded ? 512
                                                : 1024);
    while (threads > device->max_group_threads)
        threads /= 2;
    uint32_t parts = along_k ? threads : parts_across_lines(planner, matrix, *share, threads);
    while (parts > 1 && parts * share->depth > matrix->k)
        parts /= 2;
    share->parts = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_PARTS, parts), threads);
    share->across = threads / share->parts;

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

static uint32_t turns_of(const drx_planner *planner, const sharing *share)
{
    uint32_t bits = held_bits(share, &share->matrix) + held_bits(share, &share->vectors);
    bool software = planner->device->kind == DRX_DEVICE_SOFTWARE;
    return drx_tuning_get(planner->tuning, DRX_KNOB_VECTOR_TURNS,
                          software ? 1 : DRX_MIN(DRX_MAX(ROUND_BITS / bits, 1), 16));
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

drx_status drx_matrix_dispatch_vectors(drx_glsl *glsl, const drx_matrix *matrix)
{
    const drx_planner *planner = glsl->planner;
    const operand a = operand_of("a", &matrix->operands.a, matrix->a, matrix->m);
    const operand b = operand_of("b", &matrix->operands.b, matrix->b, matrix->n);
    sharing share = {.matrix = a.lines > b.lines ? a : b, .vectors = a.lines > b.lines ? b : a};
    shape_patches(planner, matrix, &share);
    shape_group(planner, matrix, &share);

    drx_text *text = &glsl->text;
    if (share.wave > 1)
        drx_text_puts(&glsl->extensions, "#extension GL_KHR_shader_subgroup_shuffle : require\n");
    drx_glsl_define(text, "THREADS", share.parts * share.across);
    drx_glsl_define(text, "PARTS", share.parts);
    drx_glsl_define(text, "DEPTH", share.depth);
    drx_glsl_define(text, "TURNS", turns_of(planner, &share));
    drx_glsl_define(text, "SHUFFLES", shuffles_of(&share));
    drx_matrix_define_hot(glsl);
    drx_text_printf(text, "#define PARTS_ADJACENT %d\n#define WAVE %" PRIu32 "\n",
                    share.matrix.along_k, share.wave);
    drx_text_puts(text, "#define a_LINES M\n#define b_LINES N\n");
    print_patch(text, &share.matrix, share.across);
    print_patch(text, &share.vectors, 1);
    drx_text_puts(text, drx_glsl_matrix_vector);
    return drx_glsl_dispatch(glsl, "product_vector", (uint32_t)groups_of(matrix, &share),
                             share.wave > 1 ? share.wave : 0);
}
