/* What a work graph tells of itself. */
#include "graph/work_graph.h"

#include <directrix/d3d12_types.h>

const drx_work_graph_info *drx_work_graph_get_info(const drx_work_graph *graph)
{
    return graph ? &graph->model->info : NULL;
}

const drx_node_info *drx_work_graph_node(const drx_work_graph *graph, uint32_t index)
{
    if (!graph || index >= graph->model->info.node_count)
        return NULL;
    return &graph->model->topology.nodes.items[index].info;
}

const drx_node_info *drx_work_graph_entry(const drx_work_graph *graph, uint32_t index)
{
    if (!graph || index >= graph->model->info.entry_count)
        return NULL;
    return drx_work_graph_node(graph, graph->model->topology.entries.items[index]);
}

const drx_node_info *drx_work_graph_find(const drx_work_graph *graph, const char *name,
                                         uint32_t array_index)
{
    if (!graph || !name)
        return NULL;
    return drx_work_graph_node(
        graph, drx_topology_find(&graph->model->topology, (drx_node_id){name, array_index}));
}

const drx_node_output_info *drx_node_output(const drx_node_info *node, uint32_t index)
{
    return node && index < node->output_count ? &((const drx_node *)node)->outputs[index] : NULL;
}

const drx_resource_info *drx_work_graph_resource(const drx_work_graph *graph, uint32_t index)
{
    if (!graph || index >= graph->model->info.resource_count)
        return NULL;
    return &graph->model->resources.items[index];
}

drx_status drx_work_graph_memory_requirements(const drx_work_graph *graph,
                                              D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS *out)
{
    DRX_REQUIRE(graph);
    DRX_REQUIRE(out);
    const drx_schedule *schedule = &graph->model->schedule;
    *out = (D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS){schedule->min_bytes, schedule->max_bytes,
                                                  DRX_GRAPH_ALIGNMENT};
    return DRX_OK;
}
