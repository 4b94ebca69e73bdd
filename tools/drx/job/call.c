/* What a dispatch of a shader or a work graph binds. */
#include "job/job.h"

/* All of them are recorded into one list. */
enum { MAX_FRAMES = 65536 };

bool node_keep_object(const struct node *parent, const char *key, struct node *out)
{
    struct node object = node_member(parent, key);
    *out = (struct node){.json = object.json, .key = node_place(&object)};
    return !object.json || node_object(&object);
}

bool call_read(const struct node *command, struct call *call)
{
    call->frames = 1;
    if (!node_optional_u32(command, "frames", &call->frames))
        return false;
    if (!call->frames || call->frames > MAX_FRAMES)
        return node_fail(command, "frames must be from 1 to %d, not %" PRIu32, MAX_FRAMES,
                         call->frames);
    return node_keep_object(command, "constants", &call->constants);
}

/* As in a D3D view, offset and count are in the shader's elements, of `size` bytes. By default
 * the view is as long as the initial values. */
static bool view_range(const struct binding *binding, uint64_t size, drx_binding *out)
{
    const struct resource *resource = binding->resource;
    if (!binding_range(binding, size, binding->element_count, out))
        return false;
    if (out->size)
        return true;
    uint64_t value_size = binding->element_size ? binding->element_size : size;
    uint64_t count = (resource->values.size - 1) / value_size + 1;
    out->size = min_u64(count, (resource->size - out->offset) / size) * size;
    return true;
}

static bool typed_view(const struct binding *binding, drx_binding *out)
{
    const struct scalar_type *type = binding->resource->values.type;
    drx_format format = binding->format;
    if (format == DRX_FORMAT_UNKNOWN && type)
        format = type->format;
    if (format == DRX_FORMAT_UNKNOWN)
        return fail(binding->place,
                    "this typed buffer needs a format, as the data type of '%s' "
                    "implies none",
                    binding->resource->name);
    bool ok = view_range(binding, drx_format_size(format), out);
    out->format = format;
    return ok;
}

static bool buffer_view(const drx_resource_info *declared, const struct binding *binding,
                        drx_binding *out)
{
    if (declared->kind == DRX_RESOURCE_TYPED_BUFFER)
        return typed_view(binding, out);

    const char *kind = drx_resource_kind_name(declared->kind);
    if (binding->format != DRX_FORMAT_UNKNOWN)
        return fail(binding->place, "a %s takes no format", kind);
    /* A GLSL block may have members before its array, which whole elements would not cover. */
    bool has_view = binding->element_offset || binding->element_count || binding->element_size;
    if (declared->stride && (!declared->size || has_view))
        return view_range(binding, declared->stride, out);
    if (binding->counter)
        return fail(binding->place, "a %s takes no counter", kind);
    if (has_view)
        warn(binding->place, "a %s is bound whole, so its element keys have no effect", kind);
    *out = (drx_binding){.name = binding->name, .buffer = binding->resource->buffer};
    return true;
}

static bool resolve(struct program program, const struct binding *binding, drx_binding *out)
{
    const struct resource *resource = binding->resource;
    const drx_resource_info *declared = program_find_resource(program, binding->name);
    if (!declared)
        return fail(binding->place, "'%s' declares no such resource%s", program_name(program),
                    program_names_hint(program, binding->name));
    if (!resource) {
        *out = (drx_binding){.name = binding->name, .flags = DRX_BINDING_NULL};
        return true;
    }
    if (resource->kind == RESOURCE_BUFFER)
        return buffer_view(declared, binding, out);
    *out = (drx_binding){.name = binding->name,
                         .texture = resource->texture,
                         .sampler = (binding->sampler ? binding->sampler : resource)->sampler,
                         .format = binding->format,
                         .mip = binding->mip,
                         .mip_count = binding->mip_count,
                         .slice = binding->slice,
                         .slice_count = binding->slice_count};
    return true;
}

const drx_binding *call_bind(struct program program, const struct call *call, uint32_t frame,
                             uint32_t *count)
{
    drx_binding *bindings =
        pool_alloc(call->bindings.count + node_count(&call->constants), sizeof *bindings);
    bool ok = true;
    for (*count = 0; ok && *count < call->bindings.count; ++*count)
        ok = resolve(program, &call->bindings.items[*count], &bindings[*count]);
    for (struct node_iterator each = {0}; ok && node_next(&call->constants, &each);)
        ok = constant_pack(program, &each.node, frame, &bindings[(*count)++]);
    return ok ? bindings : NULL;
}
