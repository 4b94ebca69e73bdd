/* Finding numbered things by a node's ID, or by a plain name, which is an ID with index 0. */
#ifndef DRX_GRAPH_ID_INDEX_H
#define DRX_GRAPH_ID_INDEX_H

#include "base/memory.h"
#include "graph/library.h"

typedef struct drx_id_entry {
    drx_node_id id; /* its name is borrowed */
    uint32_t item;
} drx_id_entry;

/* Push the entries, sort them, and then look them up. */
typedef DRX_ARRAY(drx_id_entry) drx_id_index;

/* By name, then by array index, then by item. */
void drx_ids_sort(drx_id_index *index);

typedef struct drx_id_range {
    const drx_id_entry *entries; /* NULL if there are none */
    uint32_t count;
} drx_id_range;

/* The entries with the name of `first`, and one of the `span` array indices from its own on. */
drx_id_range drx_ids_find(const drx_id_index *index, drx_node_id first, uint64_t span);

/* The lowest item with that ID, or DRX_NO_INDEX. */
uint32_t drx_ids_first(const drx_id_index *index, drx_node_id id);

/* Into rising order. */
void drx_items_sort(uint32_t *items, size_t count);

#endif
