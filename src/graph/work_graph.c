#include "graph/work_graph.h"

#include "base/desc.h"
#include "gpu/handles.h"
#include "graph/kernels.h"
#include "shader/helper.h"

#include <directrix/d3d12_types.h>

/* Identifiers name graphs without a device, so the process keeps one list of them. */
static drx_mutex open_mutex = DRX_MUTEX_INIT;
static drx_work_graph *open_graphs;
static uint64_t graphs_made;

/* "drxgraph" */
#define IDENTIFIER_TAG 0x6870617267787264U

static drx_graph_limits limits_of(const drx_device *device)
{
    if (!device) /* D3D12's own */
        return (drx_graph_limits){32 << 10, UINT32_MAX};
    const drx_device_info *info = drx_device_get_info(device);
    return (drx_graph_limits){info->max_groupshared_bytes,
                              DRX_MIN(info->max_binding_bytes, info->max_buffer_bytes)};
}

static drx_status check_desc(const drx_work_graph_desc *desc)
{
    bool has_source = desc->path || desc->source;
    if (desc->library_count && (has_source || desc->defines))
        return drx_fail(DRX_INVALID_ARGUMENT, "drx_work_graph_desc: with 'libraries', leave out "
                                              "'path', 'source' and 'defines'");
    if (!desc->library_count && !has_source && (!desc->base || desc->defines))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "drx_work_graph_desc: give 'path', 'source' or 'libraries'");
    for (uint32_t i = 0; i < desc->library_count; i++)
        if (!desc->libraries || !desc->libraries[i])
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "drx_work_graph_desc: library %" PRIu32 " is NULL", i);
    return DRX_OK;
}

static drx_status make_model(drx_work_graph *graph, drx_work_graph_desc desc)
{
    DRX_TRY(check_desc(&desc));
    drx_node_library *own = NULL;
    if (desc.path || desc.source) {
        /* DXC crashes on some nodes, and this desc has no flag that could ask for the helper. */
        DRX_TRY(drx_node_library_compile(
            DRX_DESC(drx_shader_desc, .path = desc.path, .source = desc.source,
                     .defines = desc.defines,
                     .flags = drx_helper_is_bundled() ? DRX_SHADER_ISOLATE : 0),
            &own));
        desc.libraries = &own;
        desc.library_count = 1;
    }
    const drx_graph_limits limits = limits_of(graph->device);
    drx_status status =
        drx_model_create(&desc, desc.base ? desc.base->model : NULL, &limits, &graph->model);
    drx_node_library_release(own);
    return status;
}

static drx_status make_kernels(drx_work_graph *graph)
{
    const drx_model *model = graph->model;
    graph->kernels = (drx_kernel **)drx_alloc(model->info.node_count, sizeof(drx_kernel *));
    if (!graph->kernels)
        return drx_fail_memory();
    for (uint32_t i = 0; i < model->info.node_count; i++) {
        drx_status status =
            drx_kernel_create(graph->device, DRX_DESC(drx_kernel_desc, .shader = model->shaders[i]),
                              &graph->kernels[i]);
        if (status != DRX_OK)
            return drx_annotate(status, "node '%s'",
                                drx_id_name(model->topology.nodes.items[i].decl.id).text);
    }
    drx_plan plan = {0};
    drx_graph_kernels(drx_device_get_info(graph->device), model->schedule.table_words, &plan);
    return drx_program_create(graph->device, &plan, &graph->scheduler);
}

drx_status drx_work_graph_create(drx_device *device, const drx_work_graph_desc *desc,
                                 drx_work_graph **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(desc);
    if (device)
        DRX_TRY(drx_device_check(device));
    drx_work_graph_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_work_graph_desc, &wanted, desc));
    drx_work_graph *graph = DRX_NEW(drx_work_graph);
    if (!graph)
        return drx_fail_memory();
    atomic_init(&graph->references, 1);
    drx_mutex_init(&graph->mutex);
    graph->device = device ? drx_device_share(device) : NULL;
    drx_status status = make_model(graph, wanted);
    if (status == DRX_OK && device)
        status = make_kernels(graph);
    if (status != DRX_OK) {
        drx_work_graph_unshare(graph);
        return status;
    }
    drx_mutex_lock(&open_mutex);
    graph->number = ++graphs_made;
    graph->next = open_graphs;
    open_graphs = graph;
    drx_mutex_unlock(&open_mutex);
    *out = graph;
    return DRX_OK;
}

void drx_work_graph_unshare(drx_work_graph *graph)
{
    if (!graph || atomic_fetch_sub(&graph->references, 1) != 1)
        return;
    for (uint32_t i = 0; graph->kernels && i < graph->model->info.node_count; i++)
        drx_kernel_release(graph->kernels[i]);
    drx_free((void *)graph->kernels);
    drx_program_release(graph->scheduler);
    drx_buffer_release(graph->memory);
    drx_model_release(graph->model);
    drx_device_release(graph->device);
    drx_mutex_destroy(&graph->mutex);
    drx_free(graph);
}

void drx_work_graph_release(drx_work_graph *graph)
{
    if (!graph)
        return;
    drx_mutex_lock(&open_mutex);
    drx_work_graph **link = &open_graphs;
    while (*link != graph)
        link = &(*link)->next;
    *link = graph->next;
    drx_mutex_unlock(&open_mutex);
    drx_work_graph_unshare(graph);
}

drx_status drx_work_graph_identifier(const drx_work_graph *graph, D3D12_PROGRAM_IDENTIFIER *out)
{
    DRX_REQUIRE(graph);
    DRX_REQUIRE(out);
    /* As in D3D12, an empty graph's is all zeros, and cannot be set. */
    *out = graph->model->info.node_count
               ? (D3D12_PROGRAM_IDENTIFIER){{IDENTIFIER_TAG, graph->number}}
               : (D3D12_PROGRAM_IDENTIFIER){{0}};
    return DRX_OK;
}

drx_status drx_work_graph_identified(const D3D12_PROGRAM_IDENTIFIER *identifier,
                                     drx_work_graph **out)
{
    const uint64_t *words = identifier->OpaqueData;
    drx_mutex_lock(&open_mutex);
    drx_work_graph *graph = words[0] == IDENTIFIER_TAG ? open_graphs : NULL;
    while (graph && graph->number != words[1])
        graph = graph->next;
    if (graph)
        atomic_fetch_add(&graph->references, 1);
    drx_mutex_unlock(&open_mutex);
    *out = graph;
    if (!graph)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "ProgramIdentifier stands for no work graph, or for one that is empty or "
                        "released; take it from drx_work_graph_identifier()");
    return DRX_OK;
}

drx_status drx_work_graph_check_list(const drx_work_graph *graph, const drx_list *list)
{
    if (!graph->device)
        return drx_fail(DRX_INVALID_ARGUMENT, "it was created without a device, so it cannot run");
    if (graph->device != drx_list_device(list))
        return drx_fail(DRX_INVALID_ARGUMENT, "it belongs to another device than the list");
    return DRX_OK;
}

drx_status drx_work_graph_memory(drx_work_graph *graph, uint64_t bytes, drx_buffer **out)
{
    drx_status status = DRX_OK;
    drx_mutex_lock(&graph->mutex);
    if (drx_buffer_size(graph->memory) < bytes) {
        drx_buffer_release(graph->memory);
        status = drx_buffer_create(graph->device,
                                   DRX_DESC(drx_buffer_desc, .flags = DRX_BUFFER_UNINITIALIZED,
                                            .size = bytes, .label = "backing memory"),
                                   &graph->memory);
    }
    if (status == DRX_OK)
        *out = drx_buffer_share(graph->memory);
    drx_mutex_unlock(&graph->mutex);
    return status;
}
