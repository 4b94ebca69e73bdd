/* A work graph's nodes and the ways between them. It needs no device, and once linked it never
 * changes. */
#ifndef DRX_GRAPH_TOPOLOGY_H
#define DRX_GRAPH_TOPOLOGY_H

#include "base/error.h"
#include "graph/id_index.h"

/* D3D12's limits. */
enum { DRX_MAX_DEPTH = 32, DRX_MAX_GRID_AXIS = 65535, DRX_MAX_GRID_GROUPS = 0xFFFFFF };

typedef struct drx_node {
    drx_node_info info; /* first, so that the public pointer leads here; set by linking */
    drx_node_decl decl; /* with the overrides */
    drx_node_library *library;
    uint32_t declared_at; /* its index in the library */
    bool inferred;        /* included with all others, so an entry if nothing else starts it */
    drx_node_output_info *outputs;
    bool recursive, targeted;
    uint32_t sharers;
    uint32_t first_sharer, next_sharer;        /* a chain in rising order, to DRX_NO_INDEX */
    uint32_t first_of_array, highest_of_array; /* nodes: the earliest, and by array index */
} drx_node;

/* Empty when zeroed. */
typedef struct drx_topology {
    const char *name;
    DRX_ARRAY(drx_node_library *) libraries;
    DRX_ARRAY(drx_node) nodes;
    drx_id_index ids; /* of the nodes */
    DRX_ARRAY(uint32_t) entries;
    size_t base_libraries, base_nodes; /* how many of the first came from the graph that it grew */
    uint32_t *order;                   /* the nodes, each after all that feed it */
    uint32_t depth;
    drx_arena arena;
} drx_topology;

/* Chooses the nodes as D3D12_WORK_GRAPH_DESC says. `base` and `desc` may be NULL. */
drx_status drx_topology_populate(drx_topology *topology, const drx_topology *base,
                                 drx_node_library *const *libraries, uint32_t library_count,
                                 const struct D3D12_WORK_GRAPH_DESC *desc);

/* Joins outputs to nodes, finds the entries and the order, and fills each node's `info`. */
drx_status drx_topology_link(drx_topology *topology);

/* Refuses joined nodes that break D3D12's rules for arrays, sharing, grids and output sizes. */
drx_status drx_topology_check(const drx_topology *topology);

void drx_topology_free(drx_topology *topology);

/* The node's index, or DRX_NO_INDEX. */
uint32_t drx_topology_find(const drx_topology *topology, drx_node_id id);

/* The groups in its fixed grid, or the most in a dynamic one; 1 unless it broadcasts. */
uint32_t drx_node_groups_per_record(const drx_node *node);

/* An ID as users write it: "Name" or "Name[2]". For messages, so a long one is cut. */
typedef struct drx_id_text {
    char text[160];
} drx_id_text;

drx_id_text drx_id_name(drx_node_id id);

/* Starts an error as "file:line:column: error: node 'Name': ...". */
void drx_node_error(const drx_node *node, drx_source_place place, const char *format, ...)
    DRX_PRINTF(3, 4);

#define drx_link_fail(node, place, ...)                                                            \
    (drx_node_error(node, place, __VA_ARGS__), DRX_COMPILE_ERROR)

#endif
