/* How a linked graph runs: its launches, their pools, and where all lies in backing memory.
 * Nothing here needs a device. docs/scheduler.md has the method. */
#ifndef DRX_GRAPH_SCHEDULE_H
#define DRX_GRAPH_SCHEDULE_H

#include "base/text.h"
#include "graph/kernels/graph_words.h"
#include "graph/topology.h"

/* Of constant buffers on any device, and so of the memory that is used. */
enum { DRX_GRAPH_ALIGNMENT = 256 };

/* Words between the counters of neighbouring pools: a cache line. */
enum { DRX_COUNTER_PITCH = 32 };

typedef struct drx_graph_limits {
    uint32_t groupshared_bytes;
    uint64_t range_bytes; /* that one binding can have */
} drx_graph_limits;

/* A node at one level of recursion. Launch N is node N at its first level; the deeper levels
 * follow those. A launch that shares no other's input owns the pool of its own number. */
typedef struct drx_launch {
    uint32_t node, pool;
    uint32_t levels, next; /* that remain, and the launch of the one below or DRX_NONE */
    uint32_t step;         /* of the sweep */
    uint32_t records_per_group, max_groups;
    uint32_t scratch; /* a word offset; 0 where groupshared memory serves */
    uint32_t first_edge, edge_count;
    /* Of its pool. */
    uint32_t pool_step;
    uint32_t room;  /* the least capacity */
    uint32_t grids; /* the launches with dynamic grids that read it */
} drx_launch;

typedef struct drx_edge {
    uint32_t pool;
    uint32_t worst; /* records from one group */
} drx_edge;

/* Empty when zeroed. */
typedef struct drx_schedule {
    const drx_topology *topology;
    DRX_ARRAY(drx_launch) launches;
    DRX_ARRAY(drx_edge) edges;
    DRX_ARRAY(uint32_t) order; /* the launches, each after all that feed it */
    uint32_t steps;            /* in the sweep; step 0 feeds the entries */
    /* Word offsets. The host writes those from `fault` up to `counters` for each run. */
    uint32_t fault, table, table_words, blocks, feed, counters, locals, pools;
    uint32_t shard_pitch;          /* words between a pool's counters */
    uint64_t min_bytes, max_bytes; /* with room to align the start */
} drx_schedule;

drx_status drx_schedule_make(const drx_topology *topology, const drx_graph_limits *limits,
                             drx_schedule *out);
void drx_schedule_free(drx_schedule *schedule);

static inline const drx_node *drx_launch_node(const drx_schedule *schedule, uint32_t launch)
{
    return &schedule->topology->nodes.items[schedule->launches.items[launch].node];
}

/* The words that a node's groups share, beside its own; as in node_runtime.hlsli. */
uint32_t drx_shared_words(const drx_node *node);

/* The bytes that a node's root constants take, from `locals` on, parameter after parameter. */
uint32_t drx_local_constant_bytes(const drx_local_parameter *parameter);

/* A pool of N slots takes at most `fixed` + N * `per_slot` bytes. Both are 0 where there is no
 * pool, or its records are empty. */
typedef struct drx_pool_cost {
    uint64_t fixed, per_slot;
} drx_pool_cost;

drx_pool_cost drx_pool_cost_of(const drx_schedule *schedule, uint32_t pool);

/* A pool starts at a multiple of so many records. */
uint32_t drx_pool_alignment(uint32_t record_size);

/* Appends the HLSL that goes before a node: its constants and the runtime. */
void drx_node_runtime(const drx_schedule *schedule, uint32_t node, drx_text *text);

#endif
