/* Tables of what each candidate of each kind costs, and their text. See docs/tuning.md. */
#ifndef DRX_ML_TUNE_COSTS_H
#define DRX_ML_TUNE_COSTS_H

#include "base/text.h"
#include "ml/tune/kinds.h"
#include "ml/tuning.h"

#include <directrix/tuning.h>

/* Stored tables rely on these, so they may only grow. */
enum {
    DRX_COST_MAX_ROWS = 256,
    DRX_COST_MAX_KNOBS = 12,
    DRX_COST_MAX_LOADS = 10,
    DRX_COST_MAX_DEPTHS = 4
};

/* A candidate's times on a grid. A load is the number of groups on each compute unit, where 0
 * stands for one group on an idle device. A depth is the length of a group's loop. Both rise. */
typedef struct drx_cost_row {
    drx_kind kind;
    drx_tuning_source source;
    uint32_t units; /* the compute units that its measurement reckoned with; 0 for an estimate */
    uint32_t knob_count, load_count, depth_count;
    drx_setting knobs[DRX_COST_MAX_KNOBS];
    uint32_t loads[DRX_COST_MAX_LOADS], depths[DRX_COST_MAX_DEPTHS];
    uint32_t ns[DRX_COST_MAX_DEPTHS][DRX_COST_MAX_LOADS]; /* of a dispatch with its barrier */
} drx_cost_row;

/* Empty when zeroed. It is too large for a stack. */
typedef struct drx_costs {
    uint32_t count;
    drx_cost_row rows[DRX_COST_MAX_ROWS];
} drx_costs;

/* Between the grid's points the time is linear, and past its ends it goes on as it ended, except
 * that no load is quicker than the first. */
double drx_cost_row_ns(const drx_cost_row *row, double load, double depth);

/* Fills an empty table, which a failure leaves empty. Errors start with `place` and a line; a later
 * format is DRX_UNSUPPORTED. Rows that only a later release understands go to `foreign`, if given.
 * Only that allocates. */
drx_status drx_costs_read(const char *text, size_t size, const char *place,
                          drx_tuning_source source, drx_costs *costs, drx_text *foreign);

/* Appends a whole file. `foreign` is as drx_costs_read() gave it. */
void drx_costs_print(const drx_costs *costs, const drx_device_info *device, const char *foreign,
                     drx_text *text);

/* Appends the knobs as DRX_TUNE takes them. */
void drx_cost_row_print_knobs(const drx_cost_row *row, drx_text *text);

/* Adds the rows of each kind that `costs` lacks, if there is room for all of that kind's. */
void drx_costs_fill(drx_costs *costs, const drx_costs *from);

/* The table of the device's class, filled from the generic one. */
const drx_costs *drx_costs_shipped(const drx_device_info *device);

/* Every candidate of every kind, with estimates. */
const drx_costs *drx_costs_generic(void);

#endif
