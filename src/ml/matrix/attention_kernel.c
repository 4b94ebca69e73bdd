#include "ml/matrix/attention_kernel.h"

#include "base/error.h"
#include "ml/matrix/matrix_plan.h"
#include "ml/tune/choice.h"

extern const char drx_glsl_attention_rows[], drx_glsl_attention_walk[], drx_glsl_attention_tiles[],
    drx_glsl_attention_thin[], drx_glsl_attention_blocks[], drx_glsl_attention_stage[],
    drx_glsl_attention_cores[];

enum {
    RUN_COLUMNS = 64, /* that a group of the tiles covers with one run for each thread */
    TILES_KEYS = 64,
    FEW_ROWS = 16,
    MANY_ROWS = 64,
    MANY_ROWS_THREADS = 256,
    MANY_ROWS_BYTES = 26 << 10, /* of shared memory */

    THIN_THREADS = 128,
    THIN_TILE_ROWS = 4,
    THIN_ROWS = 8, /* the most that the thin kernel takes */

    LONGEST_HEAD = 256, /* for all but the tiles */
    OCTET = 8,          /* float16 elements in a vector */
    USUAL_WAVES = 4,
    QUICK_TILES = 6, /* the fewest that repay the code of a second way to weigh them */

    MOST_BAND = 16,    /* key heads whose keys stay in the cache together */
    SHARE_KEYS = 128,  /* the fewest that repay a share's start and its merge */
    SPLIT_KEYS = 1024, /* the fewest that repay the merge's dispatch */
    MOST_SPLITS = 128,
    UNIT_GROUPS = 2, /* that a compute unit runs at once; fewer, and the keys are split */
    THIN_GROUPS = 8
};

static uint32_t rows_of(const drx_attention *of)
{
    return of->queries * (of->heads / of->key_heads);
}

static uint32_t value_runs(const drx_attention *of)
{
    return of->value_size > RUN_COLUMNS ? 2 : 1;
}

/* Before the keys are split. */
static uint64_t groups_of(const drx_attention *of, const drx_attention_kernel *kernel)
{
    uint64_t groups = drx_ceil_div(rows_of(of), kernel->rows) * of->batches * of->key_heads;
    if (kernel->path == DRX_ATTENTION_TILES)
        groups *= drx_ceil_div(of->value_size, (uint64_t)value_runs(of) * RUN_COLUMNS);
    return groups;
}

static drx_attention_kernel choose_portable(const drx_planner *planner, const drx_attention *of)
{
    uint32_t rows = rows_of(of);
    if (rows <= drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_THIN, THIN_ROWS) &&
        DRX_MAX(of->head_size, of->value_size) <= LONGEST_HEAD)
        return (drx_attention_kernel){
            .path = DRX_ATTENTION_THIN,
            .rows = (uint32_t)drx_ceil_div(rows, drx_ceil_div(rows, THIN_TILE_ROWS)),
            .keys = THIN_THREADS};

    uint32_t tile = FEW_ROWS;
    while (tile < rows && tile < MANY_ROWS)
        tile *= 2;
    tile = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_ROWS, tile), MANY_ROWS);
    if (planner->device->max_group_threads < MANY_ROWS_THREADS ||
        planner->device->max_groupshared_bytes < MANY_ROWS_BYTES)
        tile = FEW_ROWS;
    return (drx_attention_kernel){.path = DRX_ATTENTION_TILES, .rows = tile, .keys = TILES_KEYS};
}

static bool has_octets(const drx_tensor *tensor)
{
    return !tensor->rank ||
           (tensor->data_type == DML_TENSOR_DATA_TYPE_FLOAT16 && tensor->sizes[3] % OCTET == 0 &&
            drx_tensor_has_vectors(tensor, 3, OCTET));
}

static bool suits_cores(const drx_planner *planner, const drx_attention *of)
{
    const drx_matrix_shape unit = planner->matrices.halves;
    if (!unit.m || FEW_ROWS % unit.m || FEW_ROWS % unit.k || unit.k % unit.n || unit.n % OCTET)
        return false;
    return has_octets(&of->query) && has_octets(&of->key) && has_octets(&of->value) &&
           has_octets(&of->past_key) && has_octets(&of->past_value) &&
           (!of->bias || drx_tensor_is_packed(of->bias)) &&
           DRX_MAX(of->head_size, of->value_size) <= LONGEST_HEAD;
}

static uint32_t weight_parts(const drx_planner *planner)
{
    return planner->allows_halves ? 1 : 2;
}

/* At least what kernels/attention_blocks.glsl and attention_stage.glsl declare. */
static uint64_t shared_bytes(const drx_planner *planner, const drx_attention *of,
                             const drx_attention_kernel *kernel)
{
    const drx_matrix_shape unit = planner->matrices.halves;
    uint64_t key = (drx_round_up(of->head_size, unit.k) / OCTET | 1) * 16;
    uint64_t value = (drx_round_up(of->value_size, unit.n) / OCTET | 1) * 16;
    uint64_t lines = of->bias ? weight_parts(planner) * kernel->rows + unit.n : kernel->rows;
    uint64_t keys = (uint64_t)kernel->stages * kernel->keys;
    uint64_t bytes = DRX_MAX(keys * (key + value), DRX_MAX(lines * key, kernel->rows * value));
    if (kernel->path == DRX_ATTENTION_CORES)
        bytes += (uint64_t)kernel->waves * unit.m *
                 ((unit.n + 4) * 4 + weight_parts(planner) * (unit.k + 8) * 2);
    return bytes + keys * 4;
}

/* Shrinks the kernel until the device takes it. False if it never does. */
static bool fit_cores(const drx_planner *planner, const drx_attention *of,
                      drx_attention_kernel *kernel)
{
    while (kernel->waves * planner->matrices.wave_size > planner->device->max_group_threads) {
        kernel->waves /= 2;
        kernel->rows = DRX_MAX(kernel->rows / 2, FEW_ROWS);
    }
    while (shared_bytes(planner, of, kernel) > planner->device->max_groupshared_bytes) {
        if (kernel->stages > 1)
            kernel->stages = 1;
        else if (kernel->keys > FEW_ROWS && 2 * kernel->keys >= kernel->rows)
            kernel->keys /= 2;
        else if (kernel->rows > FEW_ROWS)
            kernel->rows /= 2;
        else
            return false;
    }
    return true;
}

static drx_attention_kernel usual_cores(const drx_planner *planner, const drx_attention *of,
                                        bool in_registers)
{
    /* Measured on an H100. Registers bound a wave's tile: `tall` has more rows, which suits work
     * that fills the device and has no bias. */
    static const struct {
        uint32_t longest_head;
        drx_attention_kernel tall, other;
    } table[] = {
        {96, {.rows = 128, .keys = 32, .stages = 2}, {.rows = 64, .keys = 64, .stages = 1}},
        {128, {.rows = 64, .keys = 32, .stages = 2}, {.rows = 64, .keys = 32, .stages = 1}},
        {LONGEST_HEAD,
         {.rows = 64, .keys = 16, .stages = 2},
         {.rows = 64, .keys = 16, .stages = 1}},
    };
    size_t i = 0;
    while (table[i].longest_head < DRX_MAX(of->head_size, of->value_size))
        i++;
    drx_attention_kernel kernel = table[i].tall;
    kernel.path = DRX_ATTENTION_CORES2;
    if (!in_registers || of->bias || rows_of(of) <= MANY_ROWS ||
        groups_of(of, &kernel) < drx_compute_units(planner->device))
        kernel = table[i].other;
    kernel.path = in_registers ? DRX_ATTENTION_CORES2 : DRX_ATTENTION_CORES;
    kernel.waves = USUAL_WAVES;
    while (kernel.rows > FEW_ROWS && kernel.rows / 2 >= rows_of(of))
        kernel.rows /= 2;
    return kernel;
}

static bool choose_cores(const drx_planner *planner, const drx_attention *of, drx_matrix_tier tier,
                         drx_attention_kernel *out)
{
    if (tier == DRX_TIER_PORTABLE || !suits_cores(planner, of))
        return false;
    const drx_matrix_shape unit = planner->matrices.halves;
    *out = usual_cores(planner, of, tier == DRX_TIER_COOPERATIVE2 && unit.n == unit.k);
    out->rows = drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_ROWS, out->rows);
    out->keys = drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_KEYS, out->keys);
    out->waves = drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_WAVES, out->waves);
    out->stages = drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_STAGES, out->stages);
    return fit_cores(planner, of, out);
}

static uint32_t choose_splits(const drx_planner *planner, const drx_attention *of,
                              const drx_attention_kernel *kernel)
{
    uint64_t resident = (uint64_t)drx_compute_units(planner->device) *
                        (kernel->path == DRX_ATTENTION_THIN ? THIN_GROUPS : UNIT_GROUPS);
    uint64_t splits = DRX_MIN(resident / groups_of(of, kernel), MOST_SPLITS);
    if (of->keys < SPLIT_KEYS || !splits)
        splits = 1;
    /* No more shares than the longest one needs. */
    uint64_t tiles = drx_ceil_div(of->new_keys, kernel->keys) +
                     drx_ceil_div(of->keys - of->new_keys, kernel->keys);
    splits = drx_ceil_div(tiles, DRX_MAX(drx_ceil_div(tiles, splits), SHARE_KEYS / kernel->keys));
    splits = drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_SPLITS, (uint32_t)splits);
    /* The shares are tensors, whose elements are counted in 32 bits. */
    uint64_t elements =
        (uint64_t)of->batches * of->heads * of->queries * DRX_MAX(of->value_size, 2);
    return (uint32_t)DRX_MAX(DRX_MIN(splits, UINT32_MAX / elements), 1);
}

drx_status drx_attention_choose(const drx_planner *planner, const drx_attention *attention,
                                drx_attention_kernel *out)
{
    drx_matrix_tier tier;
    DRX_TRY(drx_matrix_choose_tier(planner, &tier));
    if (!choose_cores(planner, attention, tier, out))
        *out = choose_portable(planner, attention);
    out->splits = choose_splits(planner, attention, out);
    return DRX_OK;
}

static void print_cores(drx_glsl *glsl, const drx_attention *of, const drx_attention_kernel *kernel,
                        const drx_tensor *y)
{
    const drx_matrix_units *units = &glsl->planner->matrices;
    bool in_registers = kernel->path == DRX_ATTENTION_CORES2;
    drx_text_puts(&glsl->extensions, "#extension GL_KHR_cooperative_matrix : require\n"
                                     "#extension GL_KHR_memory_scope_semantics : require\n"
                                     "#extension GL_KHR_shader_subgroup_vote : require\n");
    if (in_registers)
        drx_text_puts(&glsl->extensions, "#extension GL_NV_cooperative_matrix2 : require\n");
    drx_text *text = &glsl->text;
    drx_glsl_define(text, "UNIT_M", units->halves.m);
    drx_glsl_define(text, "UNIT_N", units->halves.n);
    drx_glsl_define(text, "UNIT_K", units->halves.k);
    drx_glsl_define(text, "WAVE_SIZE", units->wave_size);
    drx_glsl_define(text, "WAVES", kernel->waves);
    drx_glsl_define(text, "WAVE_ROWS", DRX_MAX(kernel->rows / kernel->waves, units->halves.m));
    drx_glsl_define(text, "STAGES", kernel->stages);
    drx_glsl_define(text, "WEIGHT_PARTS", weight_parts(glsl->planner));
    drx_text_printf(text, "#define IN_REGISTERS %d\n#define Y_OCTETS %d\n", in_registers,
                    has_octets(y));
    drx_text_printf(text, "#define SOFTWARE %d\n",
                    glsl->planner->device->kind == DRX_DEVICE_SOFTWARE);
    bool quick = of->keys / kernel->splits / kernel->keys >= QUICK_TILES;
    /* Weighing ahead measured slower under a causal mask, and in decoding. */
    bool ahead = quick && !of->causal && kernel->splits == 1 && kernel->rows >= MANY_ROWS;
    drx_text_printf(text, "#define QUICK bool(%d)\n#define AHEAD %d\n", quick, ahead);
    drx_text_puts(text, drx_glsl_attention_walk);
    drx_text_puts(text, drx_glsl_attention_blocks);
    drx_text_puts(text, drx_glsl_attention_stage);
    drx_text_puts(text, drx_glsl_attention_cores);
}

static void print_thin(drx_text *text, const drx_attention *of)
{
    uint32_t quads = 1;
    while (quads * 4 < of->value_size)
        quads *= 2;
    drx_glsl_define(text, "COLUMN_QUADS", quads);
    drx_text_puts(text, drx_glsl_attention_walk);
    drx_text_puts(text, drx_glsl_attention_thin);
}

static uint32_t choose_band(const drx_attention *of)
{
    uint32_t band = of->causal ? MOST_BAND : 1;
    while (of->batches * of->key_heads % band)
        band--;
    return band;
}

drx_status drx_attention_dispatch(drx_glsl *glsl, const drx_attention *attention,
                                  const drx_attention_kernel *kernel, const drx_tensor *y)
{
    static const char *const names[] = {[DRX_ATTENTION_TILES] = "attention_tiles",
                                        [DRX_ATTENTION_THIN] = "attention_thin",
                                        [DRX_ATTENTION_CORES] = "attention_cores",
                                        [DRX_ATTENTION_CORES2] = "attention_cores2"};
    drx_glsl_define(&glsl->text, "TILE_ROWS", kernel->rows);
    drx_glsl_define(&glsl->text, "TILE_KEYS", kernel->keys);
    drx_glsl_define(&glsl->text, "SPLITS", kernel->splits);
    drx_glsl_define(&glsl->text, "BAND", choose_band(attention));
    drx_text_puts(&glsl->text, drx_glsl_attention_rows);
    uint32_t wave_size = 0;
    if (kernel->path == DRX_ATTENTION_TILES) {
        drx_glsl_define(&glsl->text, "VALUE_RUNS", value_runs(attention));
        drx_text_puts(&glsl->text, drx_glsl_attention_tiles);
    } else if (kernel->path == DRX_ATTENTION_THIN) {
        print_thin(&glsl->text, attention);
    } else {
        print_cores(glsl, attention, kernel, y);
        wave_size = glsl->planner->matrices.wave_size;
    }
    return drx_glsl_dispatch(glsl, names[kernel->path],
                             groups_of(attention, kernel) * kernel->splits, wave_size);
}
