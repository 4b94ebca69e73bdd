#include "gpu/kernel.h"

#include "base/desc.h"
#include "gpu/constants.h"
#include "gpu/handles.h"
#include "gpu/sampler.h"
#include "shader/shader.h"
#include "shader/specialize.h"

static void destroy(drx_object *object)
{
    drx_kernel *kernel = (drx_kernel *)object;
    for (size_t level = 0; level < DRX_UNBOUNDED_LEVELS; level++)
        for (size_t i = 0; i < 2; i++)
            drx_object_release((drx_object *)atomic_load(&kernel->pipelines[level][i]));
    drx_static_samplers_free(kernel->shader, kernel->static_samplers);
    drx_names_free(&kernel->names);
    drx_shader_release(kernel->shader);
    drx_arena_free(&kernel->arena);
}

static drx_status get_shader(const drx_kernel_desc *desc, drx_shader **out)
{
    if (!desc->shader)
        return drx_shader_compile(DRX_DESC(drx_shader_desc, .language = desc->language,
                                           .path = desc->path, .source = desc->source,
                                           .entry = desc->entry, .defines = desc->defines),
                                  out);
    if (desc->language || desc->path || desc->source || desc->entry || desc->defines)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "drx_kernel_desc: 'shader' is already compiled, so 'language', 'path', "
                        "'source', 'entry' and 'defines' must be left out");
    *out = drx_shader_share(desc->shader);
    return DRX_OK;
}

static void pair_counters(drx_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->resource_count; i++)
        kernel->resources[i].counter = DRX_NO_COUNTER;
    for (uint32_t i = 0; i < kernel->resource_count; i++) {
        const drx_resource_info *info = drx_shader_resource(kernel->shader, i);
        if (info->kind != DRX_RESOURCE_COUNTER || !info->access)
            continue;
        for (uint32_t buffer = 0; buffer < kernel->resource_count; buffer++)
            if (drx_shader_counts(kernel->shader, i, buffer))
                kernel->resources[buffer].counter = i;
    }
}

static drx_status place_resources(drx_kernel *kernel)
{
    const drx_shader *shader = kernel->shader;
    const drx_shader_info *about = drx_shader_get_info(shader);
    kernel->resource_count = about->resource_count;
    kernel->resources =
        drx_arena_alloc(&kernel->arena, kernel->resource_count, sizeof *kernel->resources);
    if (!kernel->resources)
        return drx_fail_memory();
    pair_counters(kernel);
    for (uint32_t i = 0; i < kernel->resource_count; i++) {
        drx_kernel_resource *resource = &kernel->resources[i];
        const drx_resource_info *info = resource->info = drx_shader_resource(shader, i);
        resource->needed = info->access || resource->counter != DRX_NO_COUNTER;
        resource->value_bytes = drx_constants_value_bytes(shader, i);
        if (resource->needed && !info->array_size) {
            resource->first = kernel->unbounded_arrays++;
        } else if (resource->needed || info->array_size == 1) {
            resource->first = kernel->fixed_slots;
            kernel->fixed_slots += info->array_size;
        }
    }
    kernel->push_value_bytes = drx_constants_value_bytes(shader, DRX_PUSH_CONSTANTS);
    return DRX_OK;
}

static drx_status specialize(drx_kernel *kernel, const drx_kernel_desc *desc)
{
    drx_status status =
        drx_shader_specialize(&kernel->shader, desc->constants, desc->constant_count,
                              desc->constant_stride, &kernel->arena);
    if (status != DRX_OK)
        return drx_annotate(status, "kernel '%s'", drx_shader_get_info(kernel->shader)->name);
    return DRX_OK;
}

static drx_status build(drx_kernel *kernel, const drx_kernel_desc *desc)
{
    DRX_TRY(drx_check_flags("drx_kernel_desc.flags", desc->flags, DRX_KERNEL_ZERO_GROUPSHARED));
    DRX_TRY(drx_check_flags("drx_kernel_desc.reserved", desc->reserved, 0));
    drx_shader *given = NULL;
    DRX_TRY(get_shader(desc, &given));
    drx_status usable = drx_shader_kernel_form(given, &kernel->shader);
    drx_shader_release(given);
    DRX_TRY(usable);
    if (desc->constant_count)
        DRX_TRY(specialize(kernel, desc));
    DRX_TRY(place_resources(kernel));
    DRX_TRY(drx_names_make(kernel->shader, &kernel->names));
    DRX_TRY(drx_static_samplers_create(kernel->object.device, kernel->shader,
                                       &kernel->static_samplers));
    kernel->options = (drx_pipeline_options){
        .adapt = true, .zero_groupshared = (desc->flags & DRX_KERNEL_ZERO_GROUPSHARED) != 0};
    drx_pipeline *first;
    return drx_kernel_pipeline(kernel, 0, false, &first);
}

drx_status drx_kernel_pipeline(drx_kernel *kernel, uint32_t level, bool view_offsets,
                               drx_pipeline **out)
{
    _Atomic(drx_pipeline *) *place = &kernel->pipelines[level][view_offsets];
    *out = atomic_load(place);
    if (*out)
        return DRX_OK;
    drx_pipeline_options options = kernel->options;
    options.view_offsets = view_offsets;
    if (kernel->unbounded_arrays)
        options.unbounded_length = (uint32_t)DRX_FIRST_UNBOUNDED_LENGTH << level;
    drx_pipeline *built;
    drx_status status =
        drx_pipeline_create(kernel->object.device, kernel->shader, &options, &built);
    if (status != DRX_OK && view_offsets)
        return drx_annotate(
            status, "a binding's offset is no multiple of %" PRIu64 ", which needs other code",
            kernel->object.device->adapter->properties.limits.minStorageBufferOffsetAlignment);
    DRX_TRY(status);
    if (atomic_compare_exchange_strong(place, out, built))
        *out = built;
    else /* another thread was first */
        drx_object_release(&built->object);
    return DRX_OK;
}

drx_status drx_kernel_create(drx_device *device, const drx_kernel_desc *desc, drx_kernel **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(desc);
    DRX_TRY(drx_device_check(device));
    drx_kernel_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_kernel_desc, &wanted, desc));

    drx_kernel *kernel = drx_object_new(sizeof *kernel, device, destroy);
    if (!kernel)
        return DRX_OUT_OF_MEMORY;
    drx_status status = build(kernel, &wanted);
    if (status == DRX_OK)
        *out = drx_handle_open(&kernel->object);
    else
        drx_object_release(&kernel->object);
    return status;
}

void drx_kernel_release(drx_kernel *kernel)
{
    drx_handle_release((drx_object *)kernel);
}

const drx_shader *drx_kernel_shader(const drx_kernel *kernel)
{
    return kernel ? drx_shader_origin(kernel->shader) : NULL;
}

const drx_resource_info *drx_kernel_find(const drx_kernel *kernel, const drx_binding *binding,
                                         const drx_member_info **member)
{
    static const drx_resource_info push_constants = {.name = "", .access = DRX_ACCESS_READ};
    drx_named target;
    if (drx_names_find(&kernel->names, binding->name, binding->index, &target) != DRX_OK)
        return NULL;
    *member = target.member;
    return target.resource == DRX_PUSH_CONSTANTS
               ? &push_constants
               : drx_shader_resource(drx_shader_origin(kernel->shader), target.resource);
}
