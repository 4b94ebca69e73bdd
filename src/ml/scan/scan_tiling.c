#include "ml/scan/scan_tiling.h"

#include "ml/data_type.h"
#include "ml/tuning.h"

enum { INPUT, OUTPUT };

typedef struct device_class {
    uint32_t threads;
    uint32_t thread_bytes; /* of sums that a thread keeps in registers */
    uint32_t in_flight;    /* about how many tiles a look-back must see past */
    uint32_t spins;
    drx_scan_order order;
} device_class;

/* NVIDIA's row is measured, on an H100. A CPU compiles long unrolled code slowly, and a thread that
 * it has put aside is not worth waiting for. */
static const device_class nvidia = {512, 256, 12, 4096, DRX_SCAN_BY_GROUP};
static const device_class other_gpu = {256, 128, 32, 1024, DRX_SCAN_BY_TICKET};
static const device_class software = {128, 64, 4, 64, DRX_SCAN_BY_TICKET};

enum { VENDOR_NVIDIA = 0x10de, LINE_BYTES = 128 };

static const device_class *classify(const drx_device_info *device)
{
    if (device->kind == DRX_DEVICE_SOFTWARE)
        return &software;
    return device->vendor_id == VENDOR_NVIDIA ? &nvidia : &other_gpu;
}

/* NOLINTBEGIN(clang-analyzer-core.DivideZero): sizes, limits and knobs were checked to be >= 1 */

static uint32_t ceil_div(uint64_t value, uint64_t divisor)
{
    return (uint32_t)((value + divisor - 1) / divisor);
}

static uint32_t power_of_two_below(uint32_t value)
{
    while (value & (value - 1))
        value &= value - 1;
    return value;
}

/* Whether aligned vectors along the innermost dimension are possible in both tensors. */
static bool has_vectors(const drx_dimensions *all, uint32_t lanes)
{
    uint32_t inner = all->rank - 1;
    for (uint32_t t = INPUT; t <= OUTPUT; t++)
        for (uint32_t d = 0; d < all->rank; d++)
            if (d == inner ? all->strides[t][d] != 1 : all->strides[t][d] % lanes != 0)
                return false;
    return true;
}

/* Puts the axis after the other dimensions, of which at least one place is free. */
static void append_axis(drx_dimensions *all, const drx_scan *scan)
{
    if (drx_dimensions_count(all) == 1)
        all->rank = 0;
    all->sizes[all->rank] = scan->input->sizes[scan->axis];
    all->strides[INPUT][all->rank] = scan->input->strides[scan->axis];
    all->strides[OUTPUT][all->rank++] = scan->output->strides[scan->axis];
}

static void tile_rows(drx_scan_tiling *tiling, const drx_scan *scan, uint32_t compute_units)
{
    drx_dimensions *all = &tiling->dimensions;
    uint32_t length = scan->input->sizes[scan->axis];
    if (length > 1)
        append_axis(all, scan);
    drx_dimensions_merge(all);
    uint32_t total = drx_dimensions_count(all);
    if (!has_vectors(all, tiling->lanes) ||
        (all->rank > 1 && all->sizes[all->rank - 1] % tiling->lanes)) {
        tiling->items *= tiling->lanes;
        tiling->lanes = 1;
    }

    /* A small scan takes smaller tiles, so that every compute unit has some. */
    uint32_t vectors = ceil_div(total, tiling->lanes);
    while (tiling->items > 1 && vectors / (tiling->threads * tiling->items) < compute_units)
        tiling->items /= 2;
    while (tiling->items == 1 && tiling->threads > tiling->wave && vectors <= tiling->threads / 2)
        tiling->threads /= 2;

    uint32_t tile = tiling->threads * tiling->items * tiling->lanes;
    tiling->tiles = ceil_div(total, tile);
    tiling->chains = tiling->columns = 1;
    tiling->chained = tiling->tiles > 1 && tile % length != 0;
    tiling->window = DRX_MIN(tiling->window, ceil_div(length, tile));
}

/* How many vectors wide a tile is, given the rows that it should have. */
static uint32_t choose_across(const drx_scan_tiling *tiling, uint32_t length, uint32_t rows)
{
    const drx_dimensions *all = &tiling->dimensions;
    uint32_t width = drx_dimensions_count(all) / tiling->lanes;
    uint32_t run = all->sizes[all->rank - 1] / tiling->lanes;
    uint32_t teams = ceil_div(DRX_MIN(rows, length), tiling->items);
    uint32_t across = power_of_two_below(DRX_MAX(tiling->threads / teams, 1));
    /* A tile exactly as wide as the innermost run is one stretch of memory. */
    if (run < across && (uint64_t)run * length >= tiling->threads * tiling->items / 4)
        return run;
    /* Columns past the edge cost time and statuses as real ones do, so they are kept to a fifth. */
    uint32_t chains = ceil_div(width, across);
    if (chains < 8)
        across = ceil_div(width, chains);
    while ((uint64_t)ceil_div(width, across) * across * 4 > (uint64_t)width * 5)
        across--;
    return across;
}

static void tile_columns(drx_scan_tiling *tiling, const drx_scan *scan, uint32_t element_bytes,
                         uint32_t rows)
{
    const drx_dimensions *all = &tiling->dimensions;
    uint32_t length = scan->input->sizes[scan->axis];
    if (!has_vectors(all, tiling->lanes) || all->sizes[all->rank - 1] % tiling->lanes ||
        scan->input->strides[scan->axis] % tiling->lanes ||
        scan->output->strides[scan->axis] % tiling->lanes) {
        tiling->items *= tiling->lanes;
        tiling->lanes = 1;
    }
    tiling->across = choose_across(tiling, length, rows);
    tiling->columns = tiling->across * tiling->lanes;
    bool narrow = tiling->columns * element_bytes < LINE_BYTES;
    tiling->down = narrow ? DRX_MAX(tiling->wave / tiling->across, 1) : 1;
    tiling->teams = tiling->threads / (tiling->down > 1 ? tiling->wave : tiling->across);

    /* Spread the rows evenly, so that the last tile of a chain is about as full as the first. */
    uint32_t per_item = tiling->teams * tiling->down;
    uint32_t steps = ceil_div(length, (uint64_t)per_item * tiling->items);
    tiling->items = ceil_div(length, (uint64_t)per_item * steps);

    tiling->chains = ceil_div(drx_dimensions_count(all), tiling->columns);
    tiling->tiles = tiling->chains * steps;
    tiling->chained = steps > 1;
    tiling->window = DRX_MIN(DRX_MAX(ceil_div(tiling->window, tiling->chains), 2), steps);
}

drx_scan_tiling drx_scan_tile(const drx_planner *planner, const drx_scan *scan)
{
    const drx_device_info *device = planner->device;
    const device_class *class = classify(device);
    const char *tuning = planner->tuning;
    uint32_t element_bytes = drx_data_type_get(scan->input->data_type)->bits / 8;
    uint32_t value_bytes = DRX_MAX(element_bytes, 4);

    drx_scan_tiling tiling = {.lanes = 16 / value_bytes, .wave = 1};
    if ((device->features & DRX_FEATURE_WAVE_ARITHMETIC) &&
        drx_tuning_get(tuning, DRX_KNOB_SCAN_WAVES, 1))
        tiling.wave = DRX_MIN(DRX_MAX(32, device->min_wave_size), device->max_wave_size);
    uint32_t threads = drx_tuning_get(tuning, DRX_KNOB_SCAN_THREADS, class->threads);
    tiling.threads =
        DRX_MAX(DRX_MIN(threads, power_of_two_below(device->max_group_threads)), tiling.wave);
    tiling.items = drx_tuning_get(tuning, DRX_KNOB_SCAN_VECTORS, class->thread_bytes / 16);
    tiling.spins = drx_tuning_get(tuning, DRX_KNOB_SCAN_SPINS, class->spins);
    tiling.order = (drx_scan_order)drx_tuning_get(tuning, DRX_KNOB_SCAN_ORDER, class->order);
    tiling.window = class->in_flight;

    drx_dimensions *batch = &tiling.dimensions;
    *batch = drx_dimensions_of((const drx_tensor *const[]){scan->input, scan->output}, 2);
    batch->sizes[scan->axis] = 1;
    drx_dimensions_sort(batch, OUTPUT);
    drx_dimensions_merge(batch);
    tiling.by_columns = drx_dimensions_count(batch) > 1 && scan->input->sizes[scan->axis] > 1 &&
                        batch->strides[OUTPUT][batch->rank - 1] < scan->output->strides[scan->axis];

    /* A status is twice a value, so with this many rows they take under 1% of the input. */
    uint32_t rows = drx_tuning_get(tuning, DRX_KNOB_SCAN_ROWS, 256 * value_bytes / element_bytes);
    if (tiling.by_columns)
        tile_columns(&tiling, scan, element_bytes, rows);
    else
        tile_rows(&tiling, scan, DRX_MAX(device->compute_units, 1));

    uint32_t window = drx_tuning_get(tuning, DRX_KNOB_SCAN_WINDOW, tiling.window);
    tiling.window = DRX_MAX(DRX_MIN(window, tiling.threads / tiling.columns), 1);
    return tiling;
}

/* NOLINTEND(clang-analyzer-core.DivideZero) */
