/* One candidate at one depth: planned, built, checked and timed.
 *
 * Sizes are compiled into a kernel, and compiling takes far longer than timing. So a trial has one
 * problem, large enough for the greatest load, and each load dispatches only its first groups.
 */
#ifndef DRX_ML_TUNE_TRIAL_H
#define DRX_ML_TUNE_TRIAL_H

#include "gpu/program.h"
#include "ml/tune/probe.h"

typedef struct drx_trial {
    const drx_cost_row *candidate;
    drx_probe probe;
    drx_plan plan;
    uint64_t groups; /* 0 where the device cannot take the candidate */
    uint32_t depth;  /* as the planner counts it */
    uint32_t load_count;
    const uint32_t *loads;
    drx_program *whole, *parts[DRX_COST_MAX_LOADS];
    uint32_t ns[DRX_COST_MAX_LOADS];
} drx_trial;

/* The memory and the list that the trials of one kind share. Empty when zeroed. */
typedef struct drx_rig {
    drx_slot slots[DRX_PROBE_SLOTS];
    drx_buffer *samples;
    drx_list *list;
} drx_rig;

/* The depths at which to try a kind; returns their count. */
uint32_t drx_trial_depths(const drx_device_info *device, drx_kind kind,
                          uint32_t depths[DRX_COST_MAX_DEPTHS]);

/* Fills a zeroed trial, which the caller frees either way. */
drx_status drx_trial_plan(const drx_device *device, const drx_cost_row *candidate, uint32_t k,
                          drx_trial *trial);

/* The slow step. Threads may build different trials at once. */
drx_status drx_trial_build(drx_device *device, drx_trial *trial);

/* Makes room for the largest of `count` trials of one kind. The caller frees it either way. */
drx_status drx_rig_create(drx_device *device, const drx_trial *trials, size_t count, drx_rig *rig);

/* Runs the whole problem, and compares pieces from all over its result with the CPU's. */
drx_status drx_trial_check(const drx_trial *trial, const drx_rig *rig);

/* Keeps the device busy for that long, since an idle one slows its clock. */
drx_status drx_trial_warm(const drx_trial *trial, const drx_rig *rig, double seconds);

/* Times each load once more. `ns` keeps the least, since disturbances only add time. */
drx_status drx_trial_time(drx_trial *trial, const drx_rig *rig);

void drx_trial_free(drx_trial *trial);
void drx_rig_free(drx_rig *rig);

#endif
