/* A work graph on a device. */
#ifndef DRX_GRAPH_WORK_GRAPH_H
#define DRX_GRAPH_WORK_GRAPH_H

#include "base/os.h"
#include "gpu/program.h"
#include "graph/model.h"

struct drx_work_graph {
    atomic_size_t references; /* its handle, and the lists that have it set */
    drx_model *model;
    drx_device *device;   /* NULL if it only answers queries */
    drx_kernel **kernels; /* one for each node */
    drx_program *scheduler;
    uint64_t number;      /* unique in the process; its identifier */
    drx_work_graph *next; /* among those whose handles are open */
    drx_mutex mutex;      /* guards `memory` */
    drx_buffer *memory;   /* the short form's */
};

/* A reference to the graph that an identifier stands for. */
drx_status drx_work_graph_identified(const struct D3D12_PROGRAM_IDENTIFIER *identifier,
                                     drx_work_graph **out);
void drx_work_graph_unshare(drx_work_graph *graph);

/* Refuses a graph that the list cannot run. */
drx_status drx_work_graph_check_list(const drx_work_graph *graph, const drx_list *list);

/* A handle to at least `bytes` of the graph's own memory. Runs are ordered, so they can share it.
 */
drx_status drx_work_graph_memory(drx_work_graph *graph, uint64_t bytes, drx_buffer **out);

#endif
