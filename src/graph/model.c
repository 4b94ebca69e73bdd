#include "graph/model.h"

const drx_local_parameter *drx_local_parameter_of(const drx_node *node,
                                                  const drx_resource_info *resource)
{
    for (uint32_t i = 0; resource->register_class && i < node->decl.local_count; i++) {
        const drx_local_parameter *parameter = &node->decl.locals[i];
        if (parameter->register_class == resource->register_class &&
            parameter->register_index == resource->register_index &&
            parameter->register_space == resource->register_space)
            return parameter;
    }
    return NULL;
}

/* A node that uses a resource knows the most about it. */
static bool merge_resource(drx_model *model, const drx_resource_info *resource)
{
    for (size_t i = 0; i < model->resources.count; i++) {
        drx_resource_info *known = &model->resources.items[i];
        if (strcmp(known->name, resource->name) != 0)
            continue;
        uint32_t access = known->access | resource->access;
        bool has_counter = known->has_counter || resource->has_counter;
        if (!known->access)
            *known = *resource;
        known->access = access;
        known->has_counter = has_counter;
        return true;
    }
    return DRX_PUSH(model->resources, *resource);
}

static drx_status lower(drx_model *model, uint32_t index)
{
    drx_node *node = &model->topology.nodes.items[index];
    drx_text runtime = {0};
    drx_node_runtime(&model->schedule, index, &runtime);
    drx_status status = drx_text_status(&runtime);
    if (status == DRX_OK)
        status = drx_node_library_lower(node->library, node->declared_at, runtime.data,
                                        &model->shaders[index]);
    drx_text_free(&runtime);
    DRX_TRY(status);
    const drx_resource_info *resource;
    for (uint32_t i = 0; (resource = drx_shader_resource(model->shaders[index], i)) != NULL; i++)
        if (!drx_starts_with(resource->name, DRX_GRAPH_PREFIX) && !merge_resource(model, resource))
            return drx_fail_memory();
    return DRX_OK;
}

static drx_status build(drx_model *model, const drx_work_graph_desc *desc,
                        const drx_graph_limits *limits)
{
    drx_topology *topology = &model->topology;
    DRX_TRY(drx_topology_populate(topology, model->base ? &model->base->topology : NULL,
                                  desc->libraries, desc->library_count, desc->nodes));
    DRX_TRY(drx_topology_link(topology));
    DRX_TRY(drx_schedule_make(topology, limits, &model->schedule));
    for (uint32_t i = 0; i < model->schedule.launches.count; i++) {
        const drx_launch *launch = &model->schedule.launches.items[i];
        drx_pool_cost cost = drx_pool_cost_of(&model->schedule, i);
        topology->nodes.items[launch->node].info.min_pool_bytes +=
            cost.fixed + cost.per_slot * launch->room;
    }
    model->shaders = (drx_shader **)drx_alloc(topology->nodes.count, sizeof(drx_shader *));
    if (!model->shaders)
        return drx_fail_memory();
    for (uint32_t i = 0; i < topology->nodes.count; i++)
        DRX_TRY(lower(model, i));
    model->info = (drx_work_graph_info){.name = topology->name,
                                        .node_count = (uint32_t)topology->nodes.count,
                                        .entry_count = (uint32_t)topology->entries.count,
                                        .resource_count = (uint32_t)model->resources.count,
                                        .depth = topology->depth};
    return DRX_OK;
}

drx_status drx_model_create(const drx_work_graph_desc *desc, drx_model *base,
                            const drx_graph_limits *limits, drx_model **out)
{
    drx_model *model = DRX_NEW(drx_model);
    if (!model)
        return drx_fail_memory();
    atomic_init(&model->references, 1);
    model->base = base ? drx_model_share(base) : NULL;
    drx_status status = build(model, desc, limits);
    if (status == DRX_OK)
        *out = model;
    else
        drx_model_release(model);
    return status;
}

drx_model *drx_model_share(drx_model *model)
{
    atomic_fetch_add(&model->references, 1);
    return model;
}

void drx_model_release(drx_model *model)
{
    while (model && atomic_fetch_sub(&model->references, 1) == 1) {
        drx_model *base = model->base;
        for (size_t i = 0; model->shaders && i < model->topology.nodes.count; i++)
            drx_shader_release(model->shaders[i]);
        drx_free((void *)model->shaders);
        drx_free(model->resources.items);
        drx_schedule_free(&model->schedule);
        drx_topology_free(&model->topology);
        drx_free(model);
        model = base;
    }
}
