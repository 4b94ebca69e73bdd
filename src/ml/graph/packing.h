/* Packs blocks whose lives are all known, which leaves fewer gaps than a heap does. */
#ifndef DRX_ML_GRAPH_PACKING_H
#define DRX_ML_GRAPH_PACKING_H

#include "base/memory.h"

typedef struct drx_lease {
    uint64_t size;
    size_t first, last; /* the times at which it is held */
    uint64_t offset;
    uint32_t owner; /* the caller's own; each differs */
} drx_lease;

/* The time is quadratic, so a caller gives no more than this. */
enum { DRX_MAX_LEASES = 4096 };

/* Sets the offsets, reorders the leases, and gives the bytes that they span. */
uint64_t drx_leases_pack(drx_lease *leases, size_t count);

#endif
