/* Planning a cumulative sum or product. */
#ifndef DRX_ML_SCAN_PLAN_H
#define DRX_ML_SCAN_PLAN_H

#include "ml/planner.h"

typedef struct drx_scan {
    const drx_tensor *input, *output; /* of one type and the same sizes; they may be one range */
    uint32_t axis;
    bool product, decreasing, exclusive;
} drx_scan;

/* Refuses, by feature name, a data type that the device cannot scan. */
drx_status drx_scan_plan(drx_planner *planner, const drx_scan *scan);

#endif
