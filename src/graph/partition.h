/* Sharing backing memory out among the pools, anew for each run. It needs no device. */
#ifndef DRX_GRAPH_PARTITION_H
#define DRX_GRAPH_PARTITION_H

#include "graph/schedule.h"

/* Stands for a count of entry records that only the GPU knows. Larger bounds are cut to it. */
#define DRX_UNBOUNDED ((uint64_t)1 << 38)

typedef struct drx_pool {
    uint64_t entry_records; /* the caller sets this one */
    /* The most that the declarations let it receive in a run: in all, and in one of eight shards.
     */
    uint64_t bound, shard_bound;
    uint32_t shard_bits, capacity;
    uint32_t first;    /* a slot */
    uint32_t arrivals; /* a word offset, like the next two, which are the launch's own */
    uint32_t grids, chunks;
} drx_pool;

/* `pools` has an entry for each launch. Finds the bounds, and gives the bytes of backing memory
 * with which one sweep ends the run: UINT64_MAX if none would do. */
uint64_t drx_partition_bound(const drx_schedule *schedule, drx_pool *pools);

/* After that, places the pools in `bytes` of backing memory, which is at least the minimum. */
void drx_partition_place(const drx_schedule *schedule, drx_pool *pools, uint64_t bytes);

/* Fills the words from the schedule's `fault` up to its `counters`, which start as zeros, but for
 * the table's header and the fills. */
void drx_partition_write(const drx_schedule *schedule, const drx_pool *pools, uint32_t *state);

#endif
