/* Choosing the tile of the KHR_cooperative_matrix kernel, and how far to split k. */
#include "ml/matrix/cores.h"
#include "ml/tune/choice.h"

enum { MAX_SPLITS = 32, MAX_SUMS = 128 /* that a thread keeps in registers */ };

drx_wave_operand drx_wave_operand_of(const drx_matrix *matrix, const drx_wave_tiling *tiling,
                                     drx_matrix_axis side)
{
    const drx_matrix_layout *layout = side == DRX_MATRIX_M ? &matrix->a : &matrix->b;
    uint32_t lines =
        (side == DRX_MATRIX_M) == drx_matrix_columns_are_m(matrix) ? tiling->columns : tiling->rows;
    bool k_major = layout->along == DRX_MATRIX_K || !layout->chunks;
    uint32_t pitch = (k_major ? tiling->k : lines) / drx_cores_lanes(matrix) | 1;
    return (drx_wave_operand){lines, pitch, pitch * (k_major ? lines : tiling->k)};
}

uint32_t drx_wave_shared_chunks(const drx_matrix *matrix, const drx_wave_tiling *tiling,
                                drx_matrix_shape fragment)
{
    uint32_t operands = drx_wave_operand_of(matrix, tiling, DRX_MATRIX_M).size +
                        drx_wave_operand_of(matrix, tiling, DRX_MATRIX_N).size;
    uint32_t pass = tiling->slices * tiling->down * fragment.m * (tiling->columns / 4 + 2);
    return DRX_MAX(operands, pass);
}

uint64_t drx_wave_groups(const drx_matrix *matrix, const drx_wave_tiling *tiling)
{
    return drx_ceil_div(drx_matrix_rows(matrix), tiling->rows) *
           drx_ceil_div(drx_matrix_columns(matrix), tiling->columns) * matrix->batches *
           tiling->splits;
}

uint64_t drx_wave_partial_bytes(const drx_matrix *matrix, const drx_wave_tiling *tiling)
{
    return drx_round_up(drx_matrix_columns(matrix), 8) * drx_matrix_rows(matrix) * matrix->batches *
           tiling->splits * sizeof(uint32_t);
}

static drx_wave_tiling tiling_of(const drx_choice *choice, const drx_matrix *matrix)
{
    drx_wave_tiling tiling = {
        .rows = drx_choice_knob(choice, DRX_KNOB_WAVES_ROWS, 32),
        .columns = drx_choice_knob(choice, DRX_KNOB_WAVES_COLUMNS, 32),
        .k = drx_choice_knob(choice, DRX_KNOB_WAVES_CHUNKS, 4) * drx_cores_lanes(matrix),
        .down = drx_choice_knob(choice, DRX_KNOB_WAVES_DOWN, 2),
        .across = drx_choice_knob(choice, DRX_KNOB_WAVES_ACROSS, 2),
        .slices = drx_choice_knob(choice, DRX_KNOB_WAVES_SLICES, 1),
        .overlaps = drx_choice_knob(choice, DRX_KNOB_WAVES_OVERLAP, 0),
        .splits = 1,
    };
    tiling.threads =
        tiling.down * tiling.across * tiling.slices * choice->planner->matrices.wave_size;
    return tiling;
}

static bool can_run(const drx_planner *planner, const drx_matrix *matrix,
                    const drx_wave_tiling *tiling, drx_matrix_shape fragment)
{
    const drx_device_info *device = planner->device;
    uint32_t lanes = drx_cores_lanes(matrix);
    uint32_t total_bytes = lanes == DRX_CHUNK_BYTES ? (tiling->rows + tiling->columns) * 4 : 0;
    return tiling->rows % (tiling->down * fragment.m) == 0 &&
           tiling->columns % (tiling->across * fragment.n) == 0 &&
           tiling->k % (tiling->slices * fragment.k * (tiling->overlaps ? 2 : 1)) == 0 &&
           tiling->rows * tiling->columns * tiling->slices <= MAX_SUMS * tiling->threads &&
           tiling->rows % 16 == 0 && tiling->columns % 16 == 0 &&
           tiling->threads % (tiling->k / lanes) == 0 &&
           tiling->threads <= device->max_group_threads &&
           drx_wave_shared_chunks(matrix, tiling, fragment) * DRX_CHUNK_BYTES + total_bytes <=
               device->max_groupshared_bytes;
}

/* Splitting pays only while the tiles alone leave units idle. Partial sums that would be the
 * largest thing in a graph's memory must win clearly. */
static void offer_splits(drx_choice *choice, const drx_matrix *matrix, drx_wave_tiling tiling)
{
    drx_planner *planner = choice->planner;
    uint32_t steps = (uint32_t)drx_ceil_div(matrix->k, tiling.k);
    uint32_t forced = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_SPLIT, 0), steps);
    uint32_t most = drx_wave_groups(matrix, &tiling) < drx_compute_units(planner->device)
                        ? DRX_MIN(steps, MAX_SPLITS)
                        : 1;
    for (tiling.splits = forced ? forced : 1; tiling.splits <= (forced ? forced : most);
         tiling.splits += 1 + tiling.splits / 8) {
        uint64_t partial = tiling.splits > 1 ? drx_wave_partial_bytes(matrix, &tiling) : 0;
        uint64_t depth = drx_ceil_div(steps, tiling.splits) * tiling.k;
        double sum_ns = partial ? drx_memory_ns(planner, 2 * partial) : 0;
        if (planner->spare_bytes && partial > planner->spare_bytes)
            sum_ns *= 2;
        /* The kernel numbers the partial sums, and multiplies steps by splits, in 32 bits. */
        if (partial <= UINT32_MAX && (uint64_t)steps * tiling.splits <= UINT32_MAX)
            drx_choice_offer(choice, drx_wave_groups(matrix, &tiling),
                             (uint32_t)DRX_MIN(depth, UINT32_MAX), sum_ns, tiling.splits);
    }
}

static drx_kind kind_of(const drx_matrix *matrix)
{
    if (drx_cores_lanes(matrix) == DRX_CHUNK_BYTES)
        return DRX_KIND_WAVES_INT8;
    return matrix->has_taps ? DRX_KIND_WAVES_CONVOLUTION : DRX_KIND_WAVES_FLOAT16;
}

bool drx_wave_tiling_choose(drx_planner *planner, const drx_matrix *matrix, drx_wave_tiling *out)
{
    const drx_matrix_shape fragment = drx_cores_fragment(planner, matrix);
    if (!fragment.m)
        return false;
    drx_choice choice = drx_choice_start(planner, kind_of(matrix));
    while (drx_choice_next(&choice)) {
        const drx_wave_tiling tiling = tiling_of(&choice, matrix);
        if (can_run(planner, matrix, &tiling, fragment))
            offer_splits(&choice, matrix, tiling);
    }
    if (!drx_choice_end(&choice))
        return false;
    *out = tiling_of(&choice, matrix);
    out->splits = choice.best.variant;
    out->ns = choice.best.ns;
    return true;
}
