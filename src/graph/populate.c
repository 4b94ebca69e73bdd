/* Choosing a graph's nodes: those given with overrides, those that entries reach, or all. */
#include "base/desc.h"
#include "base/os.h"
#include "graph/catalog.h"
#include "graph/topology.h"

#include <directrix/d3d12_types.h>

#include <stdlib.h>

static drx_status read_name(drx_topology *topology, const wchar_t *wide, const char *field,
                            const char **out)
{
    if (!wide)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is NULL", field);
    void *locale = drx_os_utf8_begin();
    size_t length = wcstombs(NULL, wide, 0);
    char *name = length == SIZE_MAX ? NULL : drx_arena_alloc(&topology->arena, length + 1, 1);
    if (name)
        (void)wcstombs(name, wide, length + 1);
    drx_os_utf8_end(locale);
    if (length == SIZE_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is no Unicode text", field);
    *out = name;
    return name ? DRX_OK : drx_fail_memory();
}

static drx_status read_id(drx_topology *topology, const D3D12_NODE_ID *id, const char *field,
                          drx_node_id *out)
{
    out->index = id->ArrayIndex;
    return read_name(topology, id->Name, field, &out->name);
}

/* Until the end, the topology's `ids` has only the nodes that were given or inherited. */
typedef struct chooser {
    drx_topology *topology;
    drx_catalog catalog;
    uint32_t *included; /* for the first candidate of each ID, 1 more than its node; or 0 */
} chooser;

static drx_node node_of(const chooser *self, uint32_t candidate)
{
    const drx_candidate *at = &self->catalog.candidates.items[candidate];
    return (drx_node){.decl = *at->decl,
                      .library = self->topology->libraries.items[at->library],
                      .declared_at = at->declared_at};
}

static uint32_t find_chosen(const chooser *self, drx_node_id id)
{
    uint32_t first = drx_ids_first(&self->catalog.by_id, id);
    return first != DRX_NO_INDEX && self->included[first] ? self->included[first] - 1
                                                          : drx_topology_find(self->topology, id);
}

static drx_status fail_twice(const drx_node *node, const drx_node *first)
{
    return drx_link_fail(node, node->decl.place, "'%s' at %s:%" PRIu32 " has the same ID",
                         first->decl.function, first->decl.place.file, first->decl.place.line);
}

static drx_status index_nodes(drx_topology *topology)
{
    const drx_node *nodes = topology->nodes.items;
    for (uint32_t i = (uint32_t)topology->ids.count; i < topology->nodes.count; i++)
        if (!DRX_PUSH(topology->ids, (drx_id_entry){nodes[i].decl.id, i}))
            return drx_fail_memory();
    drx_ids_sort(&topology->ids);
    for (uint32_t i = 0; i < topology->nodes.count; i++) {
        uint32_t first = drx_topology_find(topology, nodes[i].decl.id);
        if (first != i)
            return fail_twice(&nodes[i], &nodes[first]);
    }
    return DRX_OK;
}

/* A given node stands in for any shader with its ID, but a base's not for a new one. */
static drx_status include(chooser *self, uint32_t candidate, bool inferred)
{
    drx_topology *topology = self->topology;
    drx_node node = node_of(self, candidate);
    node.inferred = inferred;
    uint32_t present = find_chosen(self, node.decl.id);
    if (present == DRX_NO_INDEX) {
        if (!DRX_PUSH(topology->nodes, node))
            return drx_fail_memory();
        self->included[drx_ids_first(&self->catalog.by_id, node.decl.id)] =
            (uint32_t)topology->nodes.count;
        return DRX_OK;
    }
    const drx_node *first = &topology->nodes.items[present];
    bool is_same = first->library == node.library && first->declared_at == node.declared_at;
    bool is_given = present < topology->ids.count;
    bool is_late = present < topology->base_nodes &&
                   self->catalog.candidates.items[candidate].library >= topology->base_libraries;
    return is_same || (is_given && !is_late) ? DRX_OK : fail_twice(&node, first);
}

static drx_status include_children(chooser *self)
{
    drx_catalog *catalog = &self->catalog;
    for (size_t i = 0; i < self->topology->nodes.count; i++) {
        DRX_TRY(drx_catalog_find_children(catalog, &self->topology->nodes.items[i].decl));
        for (size_t child = 0; child < catalog->children.count; child++)
            DRX_TRY(include(self, catalog->children.items[child], false));
    }
    return DRX_OK;
}

static drx_status override_output(drx_topology *topology, const D3D12_NODE_OUTPUT_OVERRIDES *with,
                                  drx_output_decl *outputs, uint32_t count)
{
    const uint32_t *shared = with->pMaxRecordsSharedWithOutputIndex;
    if (with->OutputIndex >= count || (shared && *shared >= count))
        return drx_fail(DRX_INVALID_ARGUMENT, "%s %" PRIu32 " is past its %" PRIu32 " outputs",
                        shared && *shared >= count ? "pMaxRecordsSharedWithOutputIndex"
                                                   : "OutputIndex",
                        shared && *shared >= count ? *shared : with->OutputIndex, count);
    drx_output_decl *output = &outputs[with->OutputIndex];
    if (with->pMaxRecords && shared)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "output '%s': give pMaxRecords or pMaxRecordsSharedWithOutputIndex, not "
                        "both",
                        output->name);
    if (with->pAllowSparseNodes)
        output->sparse = *with->pAllowSparseNodes != 0;
    if (!output->sparse && output->array_size == UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "output '%s' is unbounded, so pAllowSparseNodes cannot be FALSE",
                        output->name);
    if (with->pMaxRecords || shared) {
        output->max_records = shared ? 0 : *with->pMaxRecords;
        output->shared_with = shared ? *shared : DRX_NO_INDEX;
    }
    return with->pNewName ? read_id(topology, with->pNewName, "pNewName->Name", &output->target)
                          : DRX_OK;
}

static drx_status override_node(drx_topology *topology,
                                const D3D12_BROADCASTING_LAUNCH_OVERRIDES *with,
                                drx_node_decl *decl)
{
    if (with->pLocalRootArgumentsTableIndex)
        decl->local_arguments_index = *with->pLocalRootArgumentsTableIndex;
    if (with->pProgramEntry)
        decl->is_entry = *with->pProgramEntry != 0;
    if (with->pNewName)
        DRX_TRY(read_id(topology, with->pNewName, "pNewName->Name", &decl->id));
    if (with->pShareInputOf)
        decl->shares_input_of = (drx_node_id){0};
    if (with->pShareInputOf && with->pShareInputOf->Name)
        DRX_TRY(read_id(topology, with->pShareInputOf, "pShareInputOf", &decl->shares_input_of));
    if (with->pDispatchGrid && with->pMaxDispatchGrid)
        return drx_fail(DRX_INVALID_ARGUMENT, "give pDispatchGrid or pMaxDispatchGrid, not both");
    for (size_t i = 0; i < 3 && (with->pDispatchGrid || with->pMaxDispatchGrid); i++) {
        decl->grid[i] = with->pDispatchGrid ? with->pDispatchGrid[i] : 0;
        decl->max_grid[i] = with->pMaxDispatchGrid ? with->pMaxDispatchGrid[i] : 0;
    }
    if (!with->NumOutputOverrides)
        return DRX_OK;
    if (!with->pOutputOverrides)
        return drx_fail(DRX_INVALID_ARGUMENT, "pOutputOverrides is NULL, but its count is not 0");
    drx_output_decl *outputs =
        drx_arena_alloc(&topology->arena, decl->output_count, sizeof *outputs);
    if (!outputs)
        return drx_fail_memory();
    for (uint32_t i = 0; i < decl->output_count; i++)
        outputs[i] = decl->outputs[i];
    decl->outputs = outputs;
    for (uint32_t i = 0; i < with->NumOutputOverrides; i++)
        DRX_TRY(override_output(topology, &with->pOutputOverrides[i], outputs, decl->output_count));
    return DRX_OK;
}

/* A broadcasting node's overrides are all that there are. */
#define WIDENED(with)                                                                              \
    (&(D3D12_BROADCASTING_LAUNCH_OVERRIDES){                                                       \
        (with)->pLocalRootArgumentsTableIndex, (with)->pProgramEntry, (with)->pNewName,            \
        (with)->pShareInputOf, NULL, NULL, (with)->NumOutputOverrides, (with)->pOutputOverrides})

static drx_status apply_overrides(drx_topology *topology, const D3D12_SHADER_NODE *given,
                                  drx_node_decl *decl)
{
    D3D12_NODE_OVERRIDES_TYPE type = given->OverridesType;
    if (type == D3D12_NODE_OVERRIDES_TYPE_NONE)
        return DRX_OK;
    /* The other three types have the numbers of the launch modes. */
    if (type != D3D12_NODE_OVERRIDES_TYPE_COMMON_COMPUTE && (int)type != (int)decl->launch)
        return drx_fail(DRX_INVALID_ARGUMENT, "OverridesType %d is not for a %s node", (int)type,
                        drx_node_launch_name(decl->launch));
    if (!given->pCommonComputeNodeOverrides)
        return DRX_OK;
    switch (type) {
    case D3D12_NODE_OVERRIDES_TYPE_BROADCASTING_LAUNCH:
        return override_node(topology, given->pBroadcastingLaunchOverrides, decl);
    case D3D12_NODE_OVERRIDES_TYPE_COALESCING_LAUNCH:
        return override_node(topology, WIDENED(given->pCoalescingLaunchOverrides), decl);
    case D3D12_NODE_OVERRIDES_TYPE_THREAD_LAUNCH:
        return override_node(topology, WIDENED(given->pThreadLaunchOverrides), decl);
    default:
        return override_node(topology, WIDENED(given->pCommonComputeNodeOverrides), decl);
    }
}

static drx_status define_node(chooser *self, const D3D12_NODE *given)
{
    drx_topology *topology = self->topology;
    if (given->NodeType != D3D12_NODE_TYPE_SHADER)
        return drx_fail(DRX_UNSUPPORTED, "NodeType %d is not D3D12_NODE_TYPE_SHADER",
                        (int)given->NodeType);
    const char *function;
    DRX_TRY(read_name(topology, given->Shader.Shader, "Shader", &function));
    uint32_t candidate = drx_ids_first(&self->catalog.by_function, (drx_node_id){function, 0});
    if (candidate == DRX_NO_INDEX)
        return drx_fail(DRX_INVALID_ARGUMENT, "no library has a node shader '%s'", function);
    drx_node node = node_of(self, candidate);
    drx_status status = apply_overrides(topology, &given->Shader, &node.decl);
    if (status != DRX_OK)
        return drx_annotate(status, "shader '%s'", function);
    return DRX_PUSH(topology->nodes, node) ? DRX_OK : drx_fail_memory();
}

static drx_status add_entry(chooser *self, const D3D12_NODE_ID *given)
{
    drx_node_id id;
    DRX_TRY(read_id(self->topology, given, "Name", &id));
    drx_id_range named = drx_ids_find(&self->catalog.by_id, id, 1);
    for (uint32_t i = 0; i < named.count; i++)
        DRX_TRY(include(self, named.entries[i].item, false));
    uint32_t node = find_chosen(self, id);
    if (node == DRX_NO_INDEX)
        return drx_fail(DRX_INVALID_ARGUMENT, "there is no node '%s'", drx_id_name(id).text);
    self->topology->nodes.items[node].decl.is_entry = true;
    return DRX_OK;
}

static drx_status add_listed(chooser *self, const D3D12_WORK_GRAPH_DESC *desc)
{
    drx_topology *topology = self->topology;
    DRX_TRY(drx_check_flags("D3D12_WORK_GRAPH_DESC.Flags", (uint32_t)desc->Flags,
                            D3D12_WORK_GRAPH_FLAG_INCLUDE_ALL_AVAILABLE_NODES));
    if ((desc->NumEntrypoints && !desc->pEntrypoints) ||
        (desc->NumExplicitlyDefinedNodes && !desc->pExplicitlyDefinedNodes))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "D3D12_WORK_GRAPH_DESC: an array is NULL, but its count is not 0");
    if (desc->ProgramName)
        DRX_TRY(read_name(topology, desc->ProgramName, "ProgramName", &topology->name));
    for (uint32_t i = 0; i < desc->NumExplicitlyDefinedNodes; i++) {
        drx_status status = define_node(self, &desc->pExplicitlyDefinedNodes[i]);
        if (status == DRX_INVALID_ARGUMENT || status == DRX_UNSUPPORTED)
            return drx_annotate(status, "pExplicitlyDefinedNodes[%" PRIu32 "]", i);
        DRX_TRY(status);
    }
    DRX_TRY(index_nodes(topology));
    for (uint32_t i = 0; i < desc->NumEntrypoints; i++) {
        drx_status status = add_entry(self, &desc->pEntrypoints[i]);
        if (status == DRX_INVALID_ARGUMENT)
            return drx_annotate(status, "pEntrypoints[%" PRIu32 "]", i);
        DRX_TRY(status);
    }
    return DRX_OK;
}

static drx_status add_library(drx_topology *topology, drx_node_library *library)
{
    for (size_t i = 0; i < topology->libraries.count; i++)
        if (topology->libraries.items[i] == library)
            return DRX_OK;
    if (!DRX_PUSH(topology->libraries, library))
        return drx_fail_memory();
    drx_node_library_share(library);
    return DRX_OK;
}

/* The nodes borrow the base's strings, so it must outlive them. */
static drx_status inherit(drx_topology *topology, const drx_topology *base)
{
    topology->name = base->name;
    topology->base_nodes = base->nodes.count;
    topology->base_libraries = base->libraries.count;
    for (size_t i = 0; i < base->libraries.count; i++)
        DRX_TRY(add_library(topology, base->libraries.items[i]));
    for (size_t i = 0; i < base->nodes.count; i++) {
        const drx_node *old = &base->nodes.items[i];
        drx_node node = {
            .decl = old->decl, .library = old->library, .declared_at = old->declared_at};
        node.decl.local_arguments_index = old->info.local_arguments_index;
        if (!DRX_PUSH(topology->nodes, node))
            return drx_fail_memory();
    }
    for (size_t i = 0; i < base->entries.count; i++)
        if (!DRX_PUSH(topology->entries, base->entries.items[i]))
            return drx_fail_memory();
    return DRX_OK;
}

static drx_status choose(chooser *self, const D3D12_WORK_GRAPH_DESC *desc)
{
    drx_topology *topology = self->topology;
    drx_catalog *catalog = &self->catalog;
    DRX_TRY(drx_catalog_make(topology->libraries.items, topology->libraries.count, catalog));
    self->included = drx_alloc(catalog->candidates.count, sizeof *self->included);
    if (!self->included)
        return drx_fail_memory();
    DRX_TRY(desc ? add_listed(self, desc) : index_nodes(topology));
    bool all = !desc || (desc->Flags & D3D12_WORK_GRAPH_FLAG_INCLUDE_ALL_AVAILABLE_NODES);
    for (uint32_t i = 0; all && i < catalog->candidates.count; i++)
        if (catalog->candidates.items[i].library >= topology->base_libraries)
            DRX_TRY(include(self, i, true));
    DRX_TRY(include_children(self));
    return index_nodes(topology);
}

drx_status drx_topology_populate(drx_topology *topology, const drx_topology *base,
                                 drx_node_library *const *libraries, uint32_t library_count,
                                 const D3D12_WORK_GRAPH_DESC *desc)
{
    if (base)
        DRX_TRY(inherit(topology, base));
    for (uint32_t i = 0; i < library_count; i++)
        DRX_TRY(add_library(topology, libraries[i]));
    if (!topology->name)
        topology->name = drx_node_library_name(libraries[0]);
    chooser self = {.topology = topology};
    drx_status status = choose(&self, desc);
    drx_catalog_free(&self.catalog);
    drx_free(self.included);
    return status;
}
