/* Dispatching a user's kernel: matching bindings to what the shader declares. */
#include "gpu/dispatch.h"

#include "base/desc.h"
#include "gpu/descriptor.h"
#include "gpu/handles.h"
#include "gpu/kernel.h"
#include "gpu/list.h"
#include "gpu/printout.h"

#include <string.h>

enum { INDIRECT_BYTES = 3 * sizeof(uint32_t) };

/* One dispatch while it is being recorded. Its slots, as in kernel.h, are list->bound. */
typedef struct call {
    drx_list *list;
    drx_kernel *kernel;
    const drx_dispatch_desc *desc;
    drx_pipeline *pipeline;
    uint32_t level; /* as in kernel.h */
    size_t slot_count;
    bool skips;                     /* some view starts after its descriptor */
    const drx_constant_block *push; /* NULL if none are given */
} call;

static uint32_t length_of(const call *c, const drx_kernel_resource *resource)
{
    uint32_t size = resource->info->array_size;
    return size ? size : (uint32_t)DRX_FIRST_UNBOUNDED_LENGTH << c->level;
}

static drx_bound *slots_of(const call *c, const drx_kernel_resource *resource)
{
    size_t first = resource->first;
    if (!resource->info->array_size)
        first = c->kernel->fixed_slots + first * length_of(c, resource);
    return &c->list->bound.items[first];
}

static inline drx_status explain(const call *c, const char *name, drx_status status)
{
    if (status == DRX_INVALID_ARGUMENT)
        return drx_names_fail(c->kernel->shader, name);
    return status == DRX_OK ? DRX_OK : drx_annotate(status, "binding '%s'", name);
}

static inline drx_status read_binding(const call *c, uint32_t index, drx_binding *binding,
                                      drx_named *target)
{
    DRX_TRY(drx_binding_read(c->desc->bindings, c->desc->binding_stride, index, binding));
    return explain(c, binding->name,
                   drx_names_find(&c->kernel->names, binding->name, binding->index, target));
}

/* The lowest at which each unbounded array holds its elements and a null one after them. */
static drx_status choose_level(call *c)
{
    for (uint32_t i = 0; i < c->desc->binding_count; i++) {
        drx_binding binding;
        drx_named target;
        DRX_TRY(read_binding(c, i, &binding, &target));
        if (target.resource == DRX_PUSH_CONSTANTS)
            continue;
        const drx_kernel_resource *resource = &c->kernel->resources[target.resource];
        if (resource->info->array_size || !resource->needed)
            continue;
        while (target.element >= length_of(c, resource) - 1) {
            if (c->level + 1 == DRX_UNBOUNDED_LEVELS)
                return drx_fail(DRX_UNSUPPORTED,
                                "binding '%s': element %" PRIu32 " is past the last that an "
                                "unbounded array can have, %" PRIu32,
                                binding.name, target.element, length_of(c, resource) - 2);
            c->level++;
        }
    }
    return DRX_OK;
}

static inline drx_status make_descriptor(call *c, uint32_t index, const drx_binding *binding,
                                         drx_bound *bound)
{
    const drx_shader *shader = c->kernel->shader;
    DRX_TRY(drx_descriptor_make(c->list->recording, shader, index, binding, bound));
    if (!bound->skipped)
        return DRX_OK;
    /* View offsets travel in the push constants, one for each resource. */
    if (c->kernel->resources[index].info->array_size != 1 ||
        drx_shader_get_info(shader)->push_constants)
        return drx_fail(
            DRX_UNSUPPORTED,
            "in an array, or beside push constants, offset %" PRIu64
            " must be a multiple of %" PRIu64 " on this device (minStorageBufferOffsetAlignment)",
            binding->offset,
            c->list->device->adapter->properties.limits.minStorageBufferOffsetAlignment);
    c->skips = true;
    return DRX_OK;
}

static drx_status bind_counter(call *c, const drx_kernel_resource *owner, uint32_t element,
                               const drx_binding *binding)
{
    if (owner->info->kind != DRX_RESOURCE_STRUCTURED_BUFFER || !owner->info->writable)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "it has a 'counter', which only a read-write structured buffer can have");
    if (owner->counter == DRX_NO_COUNTER)
        return DRX_OK;
    if (!binding->counter && !(binding->flags & DRX_BINDING_NULL))
        return drx_fail(DRX_INVALID_ARGUMENT, "the shader counts with it, so it needs a 'counter'");
    const drx_kernel_resource *counters = &c->kernel->resources[owner->counter];
    if (element >= length_of(c, counters))
        return drx_fail(DRX_INVALID_ARGUMENT, "the shader has no counter for that element");
    const drx_binding counter = {.buffer = binding->counter,
                                 .offset = binding->counter_offset,
                                 .size = sizeof(uint32_t),
                                 .flags = binding->counter ? 0 : DRX_BINDING_NULL};
    drx_bound *bound = slots_of(c, counters) + element;
    if (bound->given)
        return drx_fail(DRX_INVALID_ARGUMENT, "its counter is bound twice");
    bound->given = true;
    drx_status status = make_descriptor(c, owner->counter, &counter, bound);
    return status == DRX_OK ? DRX_OK : drx_annotate(status, "its counter");
}

static inline drx_status bind_one(call *c, uint32_t index, uint32_t element,
                                  const drx_binding *binding)
{
    const drx_kernel_resource *resource = &c->kernel->resources[index];
    if (!resource->needed && resource->info->array_size != 1)
        return DRX_OK;
    drx_bound *bound = slots_of(c, resource) + element;
    if (bound->given)
        return drx_fail(DRX_INVALID_ARGUMENT, "the resource is bound twice");
    bound->given = true;
    if (binding->counter || resource->counter != DRX_NO_COUNTER)
        DRX_TRY(bind_counter(c, resource, element, binding));
    return resource->info->access ? make_descriptor(c, index, binding, bound) : DRX_OK;
}

/* Binds the constant buffers that were given by member, and finds the push constants. */
static drx_status bind_constants(call *c)
{
    const drx_constants *constants = &c->list->constants;
    const drx_kernel *kernel = c->kernel;
    for (size_t i = 0; i < constants->blocks.count; i++) {
        const drx_constant_block *block = &constants->blocks.items[i];
        if (block->resource == DRX_PUSH_CONSTANTS) {
            if (c->pipeline->uses_push_constants && block->given < kernel->push_value_bytes)
                return drx_constants_fail_missing(constants, kernel->shader, block);
            c->push = block;
            continue;
        }
        const drx_kernel_resource *resource = &kernel->resources[block->resource];
        const drx_binding packed = {.data = constants->bytes.items + block->start,
                                    .size = block->size};
        DRX_TRY(explain(c, resource->info->name,
                        bind_one(c, block->resource, block->element, &packed)));
        if (resource->needed && block->given < resource->value_bytes)
            return drx_constants_fail_missing(constants, kernel->shader, block);
    }
    if (c->pipeline->uses_push_constants && !c->push)
        return explain(c, drx_shader_get_info(kernel->shader)->push_constants->name,
                       drx_fail(DRX_INVALID_ARGUMENT, "it is missing"));
    return DRX_OK;
}

/* An unbounded array needs one element, and the rest are null. Any other needs them all. */
static drx_status complete(call *c, uint32_t index)
{
    const drx_kernel_resource *resource = &c->kernel->resources[index];
    drx_bound *slots = slots_of(c, resource);
    uint32_t length = length_of(c, resource), given = 0, missing = 0;
    for (uint32_t i = length; i-- > 0;) {
        given += slots[i].given;
        missing = slots[i].given ? missing : i;
    }
    if (given == length)
        return DRX_OK;
    drx_sampler *fixed = c->kernel->static_samplers[index];
    if (fixed)
        return make_descriptor(c, index, &(drx_binding){.sampler = fixed}, slots);
    if (!given)
        return drx_fail(DRX_INVALID_ARGUMENT, "it is missing");
    if (resource->info->array_size)
        return drx_fail(DRX_INVALID_ARGUMENT, "element %" PRIu32 " is missing", missing);
    if (!resource->info->access)
        return DRX_OK;
    DRX_TRY(make_descriptor(c, index, &(drx_binding){.flags = DRX_BINDING_NULL}, &slots[missing]));
    for (uint32_t i = missing + 1; i < length; i++)
        if (!slots[i].given)
            slots[i] = slots[missing];
    return DRX_OK;
}

static drx_status bind_all(call *c)
{
    drx_list *list = c->list;
    const drx_kernel *kernel = c->kernel;
    c->slot_count =
        kernel->fixed_slots + (kernel->unbounded_arrays * DRX_FIRST_UNBOUNDED_LENGTH << c->level);
    if (!DRX_RESERVE(list->bound, c->slot_count + 1))
        return drx_fail_memory();
    memset(list->bound.items, 0, c->slot_count * sizeof(drx_bound));
    list->constants.blocks.count = list->constants.bytes.count = 0;

    for (uint32_t i = 0; i < c->desc->binding_count; i++) {
        drx_binding binding;
        drx_named target;
        DRX_TRY(read_binding(c, i, &binding, &target));
        DRX_TRY(explain(c, binding.name,
                        target.member || target.resource == DRX_PUSH_CONSTANTS
                            ? drx_constants_set(&list->constants, kernel->shader, &target, &binding)
                            : bind_one(c, target.resource, target.element, &binding)));
    }
    DRX_TRY(bind_constants(c));
    for (uint32_t i = 0; i < kernel->resource_count; i++) {
        const drx_kernel_resource *resource = &kernel->resources[i];
        if (resource->needed && (resource->info->array_size != 1 || !slots_of(c, resource)->given))
            DRX_TRY(explain(c, resource->info->name, complete(c, i)));
    }
    return drx_descriptor_check_filters(kernel->shader, list->bound.items, c->slot_count);
}

static void gather_resource(const call *c, const drx_kernel_resource *resource)
{
    drx_list *list = c->list;
    const drx_bound *bound = slots_of(c, resource);
    for (uint32_t i = 0, length = length_of(c, resource); i < length; i++, bound++) {
        list->descriptors.items[list->descriptors.count++] = bound->as;
        if (bound->range.buffer)
            list->accesses.items[list->accesses.count++] = bound->range;
    }
}

/* Turns list->bound into list->descriptors and list->accesses. */
static drx_status gather(const call *c)
{
    drx_list *list = c->list;
    list->descriptors.count = list->accesses.count = 0;
    size_t room = c->slot_count + 2; /* with the print buffer and the indirect groups */
    if (!DRX_RESERVE(list->descriptors, room) ||
        !DRX_RESERVE(list->accesses, room + list->declared.count))
        return drx_fail_memory();
    for (size_t i = 0; i < list->declared.count; i++)
        list->accesses.items[list->accesses.count++] = list->declared.items[i];
    for (uint32_t i = 0; i < c->kernel->resource_count; i++)
        if (c->kernel->resources[i].info->access)
            gather_resource(c, &c->kernel->resources[i]);
    if (!c->pipeline->prints.sites.count)
        return DRX_OK;
    drx_access range;
    DRX_TRY(drx_printout_prepare(list->recording, c->pipeline, &range));
    list->accesses.items[list->accesses.count++] = range;
    list->descriptors.items[list->descriptors.count++].buffer =
        (VkDescriptorBufferInfo){range.buffer->handle, range.offset, range.size};
    return DRX_OK;
}

static void find_push_constants(const call *c, drx_call *out)
{
    if (c->push) {
        out->push = c->list->constants.bytes.items + c->push->start;
        out->push_size = c->push->size;
    }
    if (!c->skips)
        return;
    memset(out->view_offsets, 0, sizeof out->view_offsets);
    for (uint32_t i = 0; i < c->kernel->resource_count; i++) {
        const drx_kernel_resource *resource = &c->kernel->resources[i];
        if (resource->needed && slots_of(c, resource)->skipped)
            out->view_offsets[resource->info->binding] = slots_of(c, resource)->skipped;
    }
    out->push = out->view_offsets;
    out->push_size = sizeof out->view_offsets;
}

void drx_call_emit(const drx_recording *recording, const drx_call *made)
{
    const drx_device *device = recording->object.device;
    VkPipelineLayout layout = made->pipeline->layout;
    if (made->set)
        device->vk.CmdBindDescriptorSets(recording->open, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                                         1, &made->set, 0, NULL);
    else if (made->descriptor_count)
        device->vk.CmdPushDescriptorSetWithTemplateKHR(recording->open, made->pipeline->update,
                                                       layout, 0, made->descriptors);
    if (made->push_size)
        device->vk.CmdPushConstants(recording->open, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                    made->push_size, made->push);
}

static bool any(const uint32_t sizes[3])
{
    return sizes[0] || sizes[1] || sizes[2];
}

static drx_status count_groups(const drx_kernel *kernel, const drx_dispatch_desc *desc,
                               uint32_t groups[3])
{
    if (any(desc->threads) && any(desc->groups))
        return drx_fail(DRX_INVALID_ARGUMENT, "give 'threads' or 'groups', not both");
    const uint32_t *size = drx_shader_get_info(kernel->shader)->group_size;
    const uint32_t *limit = kernel->object.device->adapter->info.max_groups;
    for (size_t i = 0; i < 3; i++) {
        groups[i] = desc->groups[i] + (uint32_t)drx_ceil_div(desc->threads[i], size[i]);
        if (i && !groups[i])
            groups[i] = 1;
        if (groups[i] > limit[i])
            return drx_fail(DRX_UNSUPPORTED,
                            "%" PRIu32 " groups in %c exceed the device's limit of %" PRIu32
                            " (maxComputeWorkGroupCount)",
                            groups[i], "XYZ"[i], limit[i]);
    }
    return DRX_OK;
}

static drx_status check_indirect(const drx_dispatch_desc *desc)
{
    if (!desc->indirect)
        return drx_fail(DRX_INVALID_ARGUMENT, "indirect_offset %" PRIu64 " needs 'indirect'",
                        desc->indirect_offset);
    if (any(desc->threads) || any(desc->groups))
        return drx_fail(DRX_INVALID_ARGUMENT, "with 'indirect', leave out 'threads' and 'groups'");
    if (desc->indirect_offset % sizeof(uint32_t))
        return drx_fail(DRX_INVALID_ARGUMENT, "indirect_offset %" PRIu64 " must be a multiple of 4",
                        desc->indirect_offset);
    drx_status status =
        drx_buffer_check_range(desc->indirect, desc->indirect_offset, INDIRECT_BYTES);
    if (status == DRX_OK)
        status = drx_buffer_check_usage(desc->indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    return status == DRX_OK ? DRX_OK : drx_annotate(status, "indirect");
}

static drx_status match(call *c)
{
    if (c->kernel->object.device != c->list->device)
        return drx_fail(DRX_INVALID_ARGUMENT, "it belongs to another device than the list");
    if (c->kernel->unbounded_arrays)
        DRX_TRY(choose_level(c));
    DRX_TRY(drx_kernel_pipeline(c->kernel, c->level, false, &c->pipeline));
    return bind_all(c);
}

static drx_status resolve(call *c, drx_call *out)
{
    drx_list *list = c->list;
    const drx_device *device = list->device;
    if (c->skips)
        DRX_TRY(drx_kernel_pipeline(c->kernel, c->level, true, &c->pipeline));
    drx_pipeline *pipeline = c->pipeline;
    out->pipeline = pipeline;
    out->set = VK_NULL_HANDLE;
    out->push_size = 0;
    DRX_TRY(drx_tracker_keep(&list->recording->tracker, &pipeline->object));
    if (pipeline->set_layout && !pipeline->pushes_descriptors)
        DRX_TRY(drx_recording_descriptor_set(list->recording, pipeline, &out->set));
    DRX_TRY(gather(c));
    out->descriptors = list->descriptors.items;
    out->descriptor_count = out->set ? 0 : (uint32_t)list->descriptors.count;
    if (out->set)
        device->vk.UpdateDescriptorSetWithTemplate(device->handle, out->set, pipeline->update,
                                                   out->descriptors);
    find_push_constants(c, out);
    return DRX_OK;
}

drx_status drx_call_make(drx_list *list, drx_kernel *kernel, const drx_binding *bindings,
                         uint32_t count, drx_call *out)
{
    const drx_dispatch_desc desc = {
        .bindings = bindings, .binding_count = count, .binding_stride = sizeof *bindings};
    call c = {.list = list, .kernel = kernel, .desc = &desc};
    DRX_TRY(match(&c));
    return resolve(&c, out);
}

static drx_status dispatch(drx_list *list, drx_kernel *kernel, const drx_dispatch_desc *desc)
{
    DRX_TRY(drx_check_flags("drx_dispatch_desc.reserved", desc->reserved, 0));
    uint32_t groups[3] = {0};
    DRX_TRY(desc->indirect || desc->indirect_offset ? check_indirect(desc)
                                                    : count_groups(kernel, desc, groups));
    call c = {.list = list, .kernel = kernel, .desc = desc};
    DRX_TRY(match(&c));
    if (!groups[0] && !desc->indirect)
        return DRX_OK;
    drx_call made;
    DRX_TRY(resolve(&c, &made));
    if (desc->indirect)
        list->accesses.items[list->accesses.count++] =
            (drx_access){desc->indirect, desc->indirect_offset, INDIRECT_BYTES, DRX_ACCESS_READ};
    DRX_TRY(drx_list_prepare(list, list->accesses.items, list->accesses.count));

    drx_call_emit(list->recording, &made);
    if (desc->indirect)
        drx_list_emit_indirect(list, c.pipeline, list->accesses.items, list->accesses.count);
    else
        drx_list_emit_dispatch(list, c.pipeline, groups, list->accesses.items,
                               list->accesses.count);
    return DRX_OK;
}

drx_status drx_list_dispatch(drx_list *list, drx_kernel *kernel, const drx_dispatch_desc *desc)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(kernel);
    DRX_REQUIRE(desc);
    drx_dispatch_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_dispatch_desc, &wanted, desc));
    drx_status status = dispatch(list, kernel, &wanted);
    if (status != DRX_OK)
        return drx_annotate(status, "kernel '%s'", drx_shader_get_info(kernel->shader)->name);
    list->declared.count = 0;
    return DRX_OK;
}
