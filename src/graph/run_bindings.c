/* Giving each launch its resources: the caller's, its local root arguments, and backing memory. */
#include "gpu/handles.h"
#include "graph/run.h"

#include <string.h>

/* As compare_watches() in graph_inputs.glsl reads it. */
typedef struct watch {
    uint64_t address, value;
    uint32_t node, unused;
} watch;

typedef struct binder {
    drx_run *run;
    drx_binding *given; /* the caller's */
    DRX_ARRAY(drx_binding) node;
    DRX_ARRAY(watch) watches;
    uint64_t next_constants; /* a word offset */
} binder;

static drx_status fail_unknown(const drx_model *model, const char *name)
{
    drx_text text = {0};
    drx_text_printf(&text, "binding '%s': %s; the nodes declare ", name, drx_last_error());
    for (size_t i = 0; i < model->resources.count; i++)
        drx_text_printf(&text, "%s'%s' (%s)", i ? ", " : "", model->resources.items[i].name,
                        drx_resource_kind_name(model->resources.items[i].kind));
    drx_error_set("%s%s", drx_text_string(&text), model->resources.count ? "" : "no resources");
    drx_text_free(&text);
    return DRX_INVALID_ARGUMENT;
}

/* A constant's bytes go to every node that has the name, so those that read it must agree. */
static drx_status check_name(const drx_work_graph *graph, const drx_binding *binding)
{
    bool is_known = false;
    const char *type = NULL, *holder = NULL;
    drx_error_set("there is no such resource or constant");
    for (uint32_t node = 0; node < graph->model->info.node_count; node++) {
        const drx_member_info *member = NULL;
        const drx_resource_info *resource = drx_kernel_find(graph->kernels[node], binding, &member);
        is_known |= resource != NULL;
        if (!resource || !member || !resource->access)
            continue;
        if (type && strcmp(type, member->type_name) != 0)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "binding '%s': nodes read it as %s in '%s' and as %s in '%s'; write "
                            "'BUFFER.%s', or give them different names",
                            binding->name, type, holder, member->type_name, resource->name,
                            binding->name);
        type = member->type_name;
        holder = resource->name;
    }
    return is_known ? DRX_OK : fail_unknown(graph->model, binding->name);
}

static drx_status read_given(binder *b)
{
    const drx_graph_run_desc *desc = &b->run->desc;
    b->given = drx_arena_alloc(&b->run->arena, desc->binding_count, sizeof *b->given);
    if (!b->given)
        return drx_fail_memory();
    for (uint32_t i = 0; i < desc->binding_count; i++) {
        DRX_TRY(drx_binding_read(desc->bindings, desc->binding_stride, i, &b->given[i]));
        DRX_TRY(check_name(b->run->graph, &b->given[i]));
    }
    return DRX_OK;
}

static drx_status add(binder *b, drx_binding binding)
{
    return DRX_PUSH(b->node, binding) ? DRX_OK : drx_fail_memory();
}

static drx_status add_memory(binder *b, const char *name, uint64_t word, uint64_t size)
{
    drx_slot at = drx_run_word(b->run, word);
    return add(b,
               (drx_binding){.name = name, .buffer = at.buffer, .offset = at.offset, .size = size});
}

/* A root descriptor has no size, so its view runs to the end of its buffer. */
static drx_status add_root_descriptor(binder *b, const drx_resource_info *resource, drx_slot at,
                                      uint32_t node)
{
    drx_device *device = b->run->graph->device;
    uint64_t address;
    DRX_TRY(drx_buffer_read(at.buffer, at.offset, &address, sizeof address));
    if (!DRX_PUSH(b->watches, (watch){drx_slot_address(at), address, node, 0}))
        return drx_fail_memory();
    if (!address)
        return add(b, (drx_binding){.name = resource->name, .flags = DRX_BINDING_NULL});
    drx_buffer *buffer;
    DRX_TRY(drx_buffer_at(device, address, 1, &buffer));
    uint64_t offset = address - drx_buffer_address(buffer), size = drx_buffer_size(buffer) - offset;
    uint64_t most = drx_device_get_info(device)->max_binding_bytes / 2;
    if (size > 2 * most && resource->stride)
        size = most - most % resource->stride;
    drx_status status =
        drx_sequence_use(b->run->sequence, (drx_slot){buffer, offset}, size, resource->access);
    if (status == DRX_OK)
        status =
            add(b, (drx_binding){
                       .name = resource->name, .buffer = buffer, .offset = offset, .size = size});
    drx_buffer_release(buffer); /* the list keeps it */
    return status;
}

/* Root constants are copied on the GPU, to where a constant buffer can start. */
static drx_status add_local(binder *b, const drx_node *node, const drx_resource_info *resource,
                            const drx_local_parameter *parameter)
{
    const drx_run *run = b->run;
    drx_slot at = run->locals.start;
    at.offset += node->info.local_arguments_index * run->locals.stride + parameter->offset;
    DRX_TRY(drx_sequence_use(run->sequence, at, parameter->size, DRX_ACCESS_READ));
    if (parameter->kind == DRX_LOCAL_DESCRIPTOR)
        return add_root_descriptor(b, resource, at, node->info.index);
    uint64_t word = b->next_constants;
    b->next_constants += drx_local_constant_bytes(parameter) / 4;
    drx_sequence_copy(run->sequence, drx_run_word(run, word), at, parameter->size);
    return add_memory(b, resource->name, word, DRX_MAX(parameter->size, resource->size));
}

static const drx_local_parameter *local_source(const binder *b, const drx_node *node,
                                               const drx_resource_info *resource)
{
    return b->run->locals.start.buffer ? drx_local_parameter_of(node, resource) : NULL;
}

/* The first binding is the launch's block, which each level of recursion sets for itself. */
static drx_status gather(binder *b, const drx_node *node)
{
    const drx_run *run = b->run;
    const drx_kernel *kernel = run->graph->kernels[node->info.index];
    b->node.count = 0;
    DRX_TRY(add_memory(b, DRX_GRAPH_PREFIX "launch", 0, 4ULL * DRX_BLOCK_WORDS));
    for (uint32_t i = 0; i < run->desc.binding_count; i++) {
        const drx_member_info *member;
        const drx_resource_info *resource = drx_kernel_find(kernel, &b->given[i], &member);
        if (resource && !local_source(b, node, resource))
            DRX_TRY(add(b, b->given[i]));
    }
    uint64_t bytes = run->bytes - DRX_GRAPH_ALIGNMENT;
    const drx_resource_info *resource;
    for (uint32_t i = 0; (resource = drx_shader_resource(drx_kernel_shader(kernel), i)) != NULL;
         i++) {
        if (!resource->access)
            continue;
        const drx_local_parameter *parameter = local_source(b, node, resource);
        drx_status status = parameter ? add_local(b, node, resource, parameter) : DRX_OK;
        if (status != DRX_OK)
            return drx_annotate(status, "local root argument '%s'", resource->name);
        if (drx_starts_with(resource->name, DRX_GRAPH_PREFIX) &&
            resource->kind == DRX_RESOURCE_STRUCTURED_BUFFER)
            DRX_TRY(add_memory(b, resource->name, 0, bytes - bytes % resource->stride));
    }
    return DRX_OK;
}

static drx_status bind_node(binder *b, const drx_node *node)
{
    const drx_run *run = b->run;
    const drx_schedule *schedule = run->schedule;
    DRX_TRY(gather(b, node));
    for (uint32_t i = node->info.index; i != DRX_NONE; i = schedule->launches.items[i].next) {
        b->node.items[0].offset =
            drx_run_word(run, schedule->blocks + (uint64_t)i * DRX_BLOCK_WORDS).offset;
        DRX_TRY(drx_sequence_bind(run->sequence, run->graph->kernels[node->info.index],
                                  b->node.items, (uint32_t)b->node.count, &run->calls[i]));
    }
    return DRX_OK;
}

static drx_status bind_all(binder *b)
{
    const drx_run *run = b->run;
    const drx_topology *topology = run->schedule->topology;
    DRX_TRY(read_given(b));
    for (size_t i = 0; i < topology->nodes.count; i++) {
        const drx_node *node = &topology->nodes.items[i];
        drx_status status = bind_node(b, node);
        if (status != DRX_OK)
            return drx_annotate(status, "node '%s'", drx_id_name(node->decl.id).text);
    }
    if (!b->watches.count)
        return DRX_OK;
    drx_slot at;
    DRX_TRY(drx_sequence_upload(run->sequence, b->watches.items, b->watches.count * sizeof(watch),
                                &at));
    drx_run_set_pair(run, DRX_TABLE_WATCHES, drx_slot_address(at));
    *drx_run_table(run, DRX_TABLE_WATCH_COUNT) = (uint32_t)b->watches.count;
    return DRX_OK;
}

drx_status drx_run_bind(drx_run *run)
{
    binder b = {.run = run, .next_constants = run->schedule->locals};
    drx_status status = bind_all(&b);
    drx_free(b.node.items);
    drx_free(b.watches.items);
    return status;
}
