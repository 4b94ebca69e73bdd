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

/* The nodes' resources, node by node. */
typedef struct declared {
    DRX_ARRAY(const drx_resource_info *) resources;
    drx_id_index names;
} declared;

static bool list_resources(const drx_model *model, declared *all)
{
    for (size_t node = 0; node < model->topology.nodes.count; node++) {
        const drx_resource_info *at;
        for (uint32_t i = 0; (at = drx_shader_resource(model->shaders[node], i)) != NULL; i++) {
            const drx_id_entry entry = {{at->name, 0}, (uint32_t)all->names.count};
            if (!drx_starts_with(at->name, DRX_GRAPH_PREFIX) &&
                (!DRX_PUSH(all->resources, at) || !DRX_PUSH(all->names, entry)))
                return false;
        }
    }
    drx_ids_sort(&all->names);
    return true;
}

/* A node that uses a resource knows the most about it. */
static drx_resource_info merge(const declared *all, drx_id_range namesakes)
{
    drx_resource_info known = {0};
    for (uint32_t i = 0; i < namesakes.count; i++) {
        const drx_resource_info *resource = all->resources.items[namesakes.entries[i].item];
        uint32_t access = known.access | resource->access;
        bool has_counter = known.has_counter || resource->has_counter;
        if (!known.access)
            known = *resource;
        known.access = access;
        known.has_counter = has_counter;
    }
    return known;
}

static drx_status merge_resources(drx_model *model)
{
    declared all = {0};
    bool fine = list_resources(model, &all);
    for (size_t i = 0; fine && i < all.resources.count; i++) {
        const drx_node_id name = {all.resources.items[i]->name, 0};
        drx_id_range namesakes = drx_ids_find(&all.names, name, 1);
        if (namesakes.entries->item == i)
            fine = DRX_PUSH(model->resources, merge(&all, namesakes));
    }
    drx_free((void *)all.resources.items);
    drx_free(all.names.items);
    return fine ? DRX_OK : drx_fail_memory();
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
    return status;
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
    DRX_TRY(merge_resources(model));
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
