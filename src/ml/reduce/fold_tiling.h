/* How a fold is shared out among threads and groups; reduce_fold.glsl explains the words. */
#ifndef DRX_ML_REDUCE_FOLD_TILING_H
#define DRX_ML_REDUCE_FOLD_TILING_H

#include "ml/planner.h"

typedef struct drx_fold_work {
    uint32_t lines, length;
    uint32_t lanes, element_bytes;
    bool columns; /* neighbours in memory belong to different lines */
    bool folds, applies;
} drx_fold_work;

typedef struct drx_fold_tiling {
    uint32_t wave; /* 1 does without wave operations */
    uint32_t across, along, batch;
    uint32_t line_groups, parts, part_units;
    bool holds, preloads;
} drx_fold_tiling;

drx_fold_tiling drx_fold_tile(const drx_planner *planner, const drx_fold_work *work);

/* For merging each line's `parts`, as columns. */
drx_fold_tiling drx_fold_tile_merge(const drx_planner *planner, uint32_t lines, uint32_t parts);

#endif
