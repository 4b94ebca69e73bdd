#include "graph/catalog.h"

#include "base/error.h"

static bool add(drx_catalog *catalog, drx_candidate candidate)
{
    const drx_node_decl *decl = candidate.decl;
    uint32_t item = (uint32_t)catalog->candidates.count;
    return DRX_PUSH(catalog->candidates, candidate) &&
           DRX_PUSH(catalog->by_id, (drx_id_entry){decl->id, item}) &&
           DRX_PUSH(catalog->by_function, (drx_id_entry){{decl->function, 0}, item}) &&
           (!decl->shares_input_of.name ||
            DRX_PUSH(catalog->by_owner, (drx_id_entry){decl->shares_input_of, item}));
}

drx_status drx_catalog_make(drx_node_library *const *libraries, size_t count, drx_catalog *out)
{
    *out = (drx_catalog){0};
    for (uint32_t library = 0; library < count; library++) {
        const drx_node_decl *decl;
        for (uint32_t i = 0; (decl = drx_node_library_node(libraries[library], i)) != NULL; i++)
            if (!add(out, (drx_candidate){decl, library, i}))
                return drx_fail_memory();
    }
    drx_ids_sort(&out->by_id);
    drx_ids_sort(&out->by_function);
    drx_ids_sort(&out->by_owner);
    return DRX_OK;
}

void drx_catalog_free(drx_catalog *catalog)
{
    drx_free(catalog->candidates.items);
    drx_free(catalog->by_id.items);
    drx_free(catalog->by_function.items);
    drx_free(catalog->by_owner.items);
    drx_free(catalog->children.items);
}

static drx_status add_children(drx_catalog *catalog, drx_id_range found)
{
    for (uint32_t i = 0; i < found.count; i++)
        if (!DRX_PUSH(catalog->children, found.entries[i].item))
            return drx_fail_memory();
    return DRX_OK;
}

drx_status drx_catalog_find_children(drx_catalog *catalog, const drx_node_decl *parent)
{
    catalog->children.count = 0;
    for (uint32_t i = 0; i < parent->output_count; i++)
        DRX_TRY(add_children(catalog, drx_ids_find(&catalog->by_id, parent->outputs[i].target,
                                                   parent->outputs[i].array_size)));
    DRX_TRY(add_children(catalog, drx_ids_find(&catalog->by_owner, parent->id, 1)));
    drx_items_sort(catalog->children.items, catalog->children.count);
    return DRX_OK;
}
