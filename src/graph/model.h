/* All of a work graph that needs no device. Work in flight shares it, to tell of faults. */
#ifndef DRX_GRAPH_MODEL_H
#define DRX_GRAPH_MODEL_H

#include "graph/schedule.h"

#include <stdatomic.h>

typedef struct drx_model {
    atomic_size_t references;
    struct drx_model *base; /* whose strings the nodes borrow */
    drx_topology topology;
    drx_schedule schedule;
    drx_shader **shaders; /* one for each node */
    DRX_ARRAY(drx_resource_info) resources;
    drx_work_graph_info info;
    /* The rounds that the latest run took, below a hash of its memory and inputs. */
    _Atomic uint64_t latest_rounds;
} drx_model;

/* `desc` has its libraries. */
drx_status drx_model_create(const drx_work_graph_desc *desc, drx_model *base,
                            const drx_graph_limits *limits, drx_model **out);
drx_model *drx_model_share(drx_model *model);
void drx_model_release(drx_model *model);

/* The parameter of the node's local root signature that gives the resource, or NULL. */
const drx_local_parameter *drx_local_parameter_of(const drx_node *node,
                                                  const drx_resource_info *resource);

#endif
