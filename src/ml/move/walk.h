/* One pass that moves elements' bits. Every operator that only moves data is one or more walks. */
#ifndef DRX_ML_MOVE_WALK_H
#define DRX_ML_MOVE_WALK_H

#include "ml/planner.h"

#include <directrix/dml_types.h>

/* What one step along a dimension adds to each tensor's offset, in elements and modulo 2^32. */
typedef struct drx_walk_dimension {
    uint32_t size, from, to, index;
    /* If not 0, `from` adds to a coordinate instead: that of the source's dimension `mapped - 1`.
     * The coordinate is then padded or reversed. */
    uint32_t mapped;
} drx_walk_dimension;

/* What the elements of `indices` mean. */
typedef enum drx_lookup {
    DRX_LOOKUP_NONE,
    DRX_LOOKUP_GATHER,  /* coordinates in the source, which are clamped */
    DRX_LOOKUP_SCATTER, /* coordinates in the destination; those outside it write nothing */
    DRX_LOOKUP_NUMBER,  /* the number of an element of the destination; likewise */
    DRX_LOOKUP_LENGTH   /* how much of the mapped dimension is reversed */
} drx_lookup;

typedef struct drx_walk {
    const drx_tensor *from; /* NULL to fill */
    const drx_tensor *to;
    uint32_t from_start, to_start;
    uint32_t rank;
    drx_walk_dimension dimensions[2 * DRX_MAX_RANK];

    DML_PADDING_MODE padding;
    uint32_t before[DRX_MAX_RANK]; /* the padding ahead of each mapped dimension of the source */
    uint64_t fill;                 /* the bits of a constant element */

    drx_lookup lookup;
    const drx_tensor *indices;
    /* `tuple` indices, `tuple_stride` apart, are the coordinates from dimension `axis` on. */
    uint32_t axis, tuple, tuple_stride;
} drx_walk;

static inline void drx_walk_add(drx_walk *walk, drx_walk_dimension dimension)
{
    walk->dimensions[walk->rank++] = dimension;
}

/* Over all of `to`, from a tensor of the same rank, or from zeros if that is NULL. */
drx_walk drx_walk_copy(const drx_tensor *from, const drx_tensor *to);

/* Exchanges the source and the destination of a walk that maps no dimension. */
void drx_walk_turn_round(drx_walk *walk);

drx_status drx_walk_plan(drx_planner *planner, drx_walk walk);

#endif
