/* One run of a graph while it is being recorded. The short form and D3D12's sequence each say what
 * to run, and share the rest. */
#ifndef DRX_GRAPH_RUN_H
#define DRX_GRAPH_RUN_H

#include "gpu/sequence.h"
#include "graph/partition.h"
#include "graph/work_graph.h"

/* Records for an entry, in host memory or in a buffer. */
typedef struct drx_input {
    uint32_t entry, count;
    const void *records;
    drx_slot at;
    uint64_t stride; /* 0 repeats one record */
} drx_input;

/* Where a node finds its local root arguments. */
typedef struct drx_local_table {
    drx_slot start; /* no buffer where they are bound by name instead */
    uint64_t stride;
} drx_local_table;

typedef struct drx_run {
    drx_work_graph *graph;
    const drx_schedule *schedule;
    drx_graph_run_desc desc;
    drx_sequence *sequence;
    drx_arena arena;
    drx_pool *pools;

    DRX_ARRAY(drx_input) inputs;
    drx_slot gpu_input; /* instead of those: a D3D12_NODE_GPU_INPUT or its multi-node form */
    bool multi_node;

    drx_slot memory; /* from the graph if the caller gives no buffer */
    uint64_t bytes;
    drx_latch *latch;
    drx_local_table locals;

    uint32_t *state; /* what the host writes; see drx_partition_write() */
    uint32_t *calls; /* one for each launch */
} drx_run;

/* Whatever the outcome, drx_run_end() follows. `desc` may be NULL. */
drx_status drx_run_begin(drx_run *run, drx_list *list, drx_work_graph *graph,
                         const drx_graph_run_desc *desc);

/* Checks an input and adds it. */
drx_status drx_run_add_input(drx_run *run, drx_input input);

/* With inputs and memory set, records the run. */
drx_status drx_run_record(drx_run *run);

/* Frees the run, and names the graph in a failure. */
drx_status drx_run_end(drx_run *run, drx_status status);

/* The parts of drx_run_record(). */

/* Sends the inputs on their way. `*direct` tells that they are copied into their pools before the
 * first step, so that none is fed. */
drx_status drx_run_send_inputs(drx_run *run, bool *direct);

/* Makes each launch's call, and copies or watches its local root arguments. */
drx_status drx_run_bind(drx_run *run);

static inline drx_slot drx_run_word(const drx_run *run, uint64_t word)
{
    return (drx_slot){run->memory.buffer, run->memory.offset + 4 * word};
}

static inline uint64_t drx_slot_address(drx_slot slot)
{
    return drx_buffer_address(slot.buffer) + slot.offset;
}

/* A word of the table's header, or of the rows that follow it. */
static inline uint32_t *drx_run_table(const drx_run *run, size_t word)
{
    return run->state + (run->schedule->table - run->schedule->fault) + word;
}

static inline void drx_run_set_pair(const drx_run *run, size_t word, uint64_t value)
{
    drx_run_table(run, word)[0] = (uint32_t)value;
    drx_run_table(run, word)[1] = (uint32_t)(value >> 32);
}

#endif
