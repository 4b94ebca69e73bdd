/* The node shaders of a graph's libraries, as candidates for its nodes. */
#ifndef DRX_GRAPH_CATALOG_H
#define DRX_GRAPH_CATALOG_H

#include "graph/id_index.h"

typedef struct drx_candidate {
    const drx_node_decl *decl;
    uint32_t library, declared_at;
} drx_candidate;

/* Empty when zeroed. The indices' items are candidates. */
typedef struct drx_catalog {
    DRX_ARRAY(drx_candidate) candidates; /* library by library, in the order of the source */
    drx_id_index by_id, by_function;
    drx_id_index by_owner; /* of the input that they share */
    DRX_ARRAY(uint32_t) children;
} drx_catalog;

/* The catalog needs freeing whatever the outcome. */
drx_status drx_catalog_make(drx_node_library *const *libraries, size_t count, drx_catalog *out);
void drx_catalog_free(drx_catalog *catalog);

/* Sets `children` to the candidates that `parent` targets or that share its input, in rising order.
 * One may come several times. */
drx_status drx_catalog_find_children(drx_catalog *catalog, const drx_node_decl *parent);

#endif
