#include "ml/reduce/fold_tiling.h"

#include "ml/reduce/fold.h"
#include "ml/tune/choice.h"
#include "ml/tuning.h"

enum {
    HELD_ELEMENTS = 32,   /* by one thread */
    BYTES_IN_FLIGHT = 64, /* for one thread */
    GROUPS_A_UNIT = 16,   /* that keep a compute unit busy to the end */
    SHORT_ROW_UNITS = 2048,
    MANY_ROWS = 16384,
    PRELOADING_THREADS = 256, /* the most in a group that leave each enough registers */
};

uint32_t drx_power_of_two_above(uint64_t value)
{
    uint32_t power = 1;
    while (power < value && power < 1U << 31)
        power *= 2;
    return power;
}

static uint32_t most_threads(const drx_planner *planner)
{
    return DRX_MIN(drx_power_of_two_above(planner->device->max_group_threads + 1ULL) / 2, 1024);
}

/* Gives the group's threads. */
static uint32_t start(const drx_planner *planner, drx_fold_tiling *tiling)
{
    const drx_device_info *device = planner->device;
    *tiling = (drx_fold_tiling){.wave = 1, .parts = 1};
    if ((device->features & DRX_FEATURE_WAVE_ARITHMETIC) &&
        drx_tuning_get(planner->tuning, DRX_KNOB_REDUCE_WAVES, 1))
        tiling->wave = DRX_MIN(DRX_MAX(32, device->min_wave_size), device->max_wave_size);
    uint32_t threads = drx_tuning_get(planner->tuning, DRX_KNOB_REDUCE_THREADS, 256);
    return DRX_MAX(DRX_MIN(threads, most_threads(planner)), tiling->wave);
}

/* Along a row, at least eight threads read together, so that whole cache lines are used. Columns
 * are read 32 units wide. Either way, the group is then filled in the other direction. */
static void shape_group(drx_fold_tiling *tiling, bool columns, uint32_t threads,
                        uint32_t line_units, uint32_t units)
{
    uint32_t along = drx_power_of_two_above(drx_ceil_div(units, tiling->batch));
    if (columns)
        along = DRX_MIN(along, threads / DRX_MIN(drx_power_of_two_above(line_units), 32));
    else
        along = DRX_MAX(along, DRX_MIN(drx_power_of_two_above(units), 8));
    tiling->along = DRX_MAX(DRX_MIN(along, threads), 1);
    tiling->across = DRX_MAX(threads / tiling->along, 1);
}

/* Few lines are cut into parts, so that there are groups for the whole device. */
static void split(const drx_planner *planner, const drx_fold_work *work, uint32_t units,
                  drx_fold_tiling *tiling)
{
    uint32_t wanted = drx_tuning_get(planner->tuning, DRX_KNOB_REDUCE_GROUPS,
                                     drx_compute_units(planner->device) * GROUPS_A_UNIT);
    uint64_t stride = (uint64_t)tiling->along * tiling->batch;
    uint64_t batches = drx_ceil_div(units, stride), parts = batches;
    if (work->folds) /* a part is worth a kernel more once it has a few batches */
        parts = DRX_MAX(DRX_MIN(wanted / tiling->line_groups, batches / 4), 1);
    /* A thread counts past the end of its part, which must not wrap. */
    parts = DRX_MAX(parts, drx_ceil_div(units, 1U << 31));
    tiling->part_units = (uint32_t)DRX_MIN(drx_ceil_div(batches, parts) * stride, units);
    tiling->parts = (uint32_t)drx_ceil_div(units, tiling->part_units);
    tiling->holds = tiling->part_units <= stride;
}

drx_fold_tiling drx_fold_tile(const drx_planner *planner, const drx_fold_work *work)
{
    drx_fold_tiling tiling;
    uint32_t threads = start(planner, &tiling);
    uint32_t units = work->columns ? work->length : work->length / work->lanes;
    uint32_t line_units = work->columns ? work->lines / work->lanes : work->lines;
    uint32_t most_held = HELD_ELEMENTS / work->lanes;
    uint32_t in_flight = BYTES_IN_FLIGHT / (work->lanes * work->element_bytes);
    tiling.batch = drx_tuning_get(planner->tuning, DRX_KNOB_REDUCE_BATCH,
                                  DRX_MIN(DRX_MAX(in_flight, 2), most_held));
    shape_group(&tiling, work->columns, threads, line_units, units);

    /* Where there are many short rows, a wave for each spares the group's barriers. */
    if (!work->applies && !work->columns && units <= SHORT_ROW_UNITS && work->lines >= MANY_ROWS) {
        tiling.along = DRX_MIN(tiling.along, 32);
        tiling.across = threads / tiling.along;
    }
    /* A line that fits a group's registers is read once. A longer row gets the largest group, so
     * that few rows are under way and the second reading finds them in the cache. */
    if (work->folds && work->applies && units > (uint64_t)tiling.along * tiling.batch) {
        uint32_t most_along = DRX_MIN(most_threads(planner), 4 * threads) / tiling.across;
        uint32_t along = drx_power_of_two_above(drx_ceil_div(units, most_held));
        if (along <= most_along) {
            tiling.along = DRX_MAX(along, tiling.along);
            tiling.batch = most_held;
        } else if (!work->columns) {
            tiling.along = most_along;
        }
    }
    tiling.batch = (uint32_t)DRX_MIN(tiling.batch, drx_ceil_div(units, tiling.along));
    tiling.line_groups = (uint32_t)drx_ceil_div(line_units, tiling.across);
    split(planner, work, units, &tiling);
    /* Where the device is not full, the time is that of the loads that wait for each other. */
    tiling.preloads = work->folds && work->applies && tiling.holds && tiling.parts == 1 &&
                      tiling.line_groups <= drx_compute_units(planner->device) &&
                      tiling.along * tiling.across <= PRELOADING_THREADS;
    return tiling;
}

drx_fold_tiling drx_fold_tile_merge(const drx_planner *planner, uint32_t lines, uint32_t parts)
{
    drx_fold_tiling tiling;
    uint32_t threads = start(planner, &tiling);
    tiling.batch = 1;
    shape_group(&tiling, true, threads, DRX_MIN(lines, 8), parts);
    tiling.line_groups = (uint32_t)drx_ceil_div(lines, tiling.across);
    return tiling;
}
