#include "job/job.h"

#include <strings.h>

static bool read_number(const struct node *object, const char *key, uint64_t *out)
{
    struct node node = node_member(object, key);
    return !node.json || node_u64(&node, out);
}

static bool read_format(const struct node *node, drx_format *out)
{
    const char *name = NULL;
    if (!node_string(node, &name))
        return false;

    /* D3D's names for the lack of a format, in structured and raw views. */
    const char *bare = skip_prefix(name, "DXGI_FORMAT_");
    return strcasecmp(bare, "UNKNOWN") == 0 || strcasecmp(bare, "R32_TYPELESS") == 0 ||
           node_format(node, out);
}

static bool read_buffer_view(const struct job *job, const struct node *node,
                             struct binding *binding)
{
    struct node counter = node_member(node, "counter");
    binding->counter = counter.json ? job_find_resource(job, &counter) : NULL;
    if (counter.json && (!binding->counter || !resource_need_buffer(binding->counter, &counter) ||
                         !read_number(node, "counterOffsetBytes", &binding->counter_offset)))
        return false;
    return read_number(node, "elementOffset", &binding->element_offset) &&
           read_number(node, "elementCount", &binding->element_count) &&
           read_number(node, "elementSizeInBytes", &binding->element_size);
}

static bool read_texture_view(const struct job *job, const struct node *node,
                              struct binding *binding)
{
    struct node sampler = node_member(node, "sampler");
    binding->sampler = sampler.json ? job_find_resource(job, &sampler) : NULL;
    if (sampler.json && !binding->sampler)
        return false;
    if (binding->sampler && binding->sampler->kind != RESOURCE_SAMPLER)
        return node_wrong(&sampler, "a sampler's name");
    return node_optional_u32(node, "mip", &binding->mip) &&
           node_optional_u32(node, "mipCount", &binding->mip_count) &&
           node_optional_u32(node, "layer", &binding->slice) &&
           node_optional_u32(node, "layerCount", &binding->slice_count);
}

static bool read_view(const struct job *job, const struct node *node, struct binding *binding)
{
    struct node name = node_member(node, "name");
    binding->resource = job_find_resource(job, &name);
    if (!binding->resource || binding->resource->kind == RESOURCE_SAMPLER)
        return binding->resource != NULL;
    struct node format = node_member(node, "format");
    if (format.json && !read_format(&format, &binding->format))
        return false;
    return binding->resource->kind == RESOURCE_TEXTURE ? read_texture_view(job, node, binding)
                                                       : read_buffer_view(job, node, binding);
}

static bool read_binding(const struct job *job, const struct node *node, struct binding *binding)
{
    binding->place = node_place(node);
    if (!node->json)
        return true;
    if (node_is(node, json_type_object))
        return read_view(job, node, binding);
    if (!node_is(node, json_type_string))
        return node_wrong(node, "a resource's name, or an object with one");
    binding->resource = job_find_resource(job, node);
    return binding->resource != NULL;
}

static bool read_list(const struct job *job, const struct node *list, struct bindings *out)
{
    size_t count = node_count(list);
    for (struct node_iterator each = {0}; node_next(list, &each);) {
        struct binding *binding = &out->items[out->count++];
        binding->name = list->key;
        if (count > 1)
            *binding = (struct binding){.name = pool_format("%s[%zu]", list->key, each.node.index),
                                        .key = list->key,
                                        .list_place = node_place(list),
                                        .listed = count};
        if (!read_binding(job, &each.node, binding))
            return false;
    }
    return count || node_wrong(list, "at least one resource");
}

bool bindings_read(const struct job *job, const struct node *node, struct bindings *out)
{
    if (node->json && !node_object(node))
        return false;
    size_t count = 0;
    for (struct node_iterator each = {0}; node_next(node, &each);)
        count += node_is(&each.node, json_type_array) ? node_count(&each.node) : 1;
    *out = (struct bindings){.items = pool_alloc(count, sizeof *out->items)};
    for (struct node_iterator each = {0}; node_next(node, &each);) {
        if (node_is(&each.node, json_type_array)) {
            if (!read_list(job, &each.node, out))
                return false;
            continue;
        }
        out->items[out->count].name = each.node.key;
        if (!read_binding(job, &each.node, &out->items[out->count++]))
            return false;
    }
    return true;
}

bool binding_range(const struct binding *binding, uint64_t size, uint64_t count, drx_binding *out)
{
    const struct resource *resource = binding->resource;
    uint64_t capacity = resource->size / size;
    if (binding->element_offset >= capacity || count > capacity - binding->element_offset)
        return fail(binding->place,
                    "%s from elementOffset %" PRIu64 " %s past the end of '%s', which holds "
                    "%" PRIu64 " elements of %" PRIu64 " bytes",
                    count ? pool_format("%" PRIu64 " elements", count) : "the range",
                    binding->element_offset, count ? "reach" : "starts", resource->name, capacity,
                    size);
    *out = (drx_binding){.name = binding->name,
                         .buffer = resource->buffer,
                         .offset = binding->element_offset * size,
                         .size = count * size,
                         .counter = binding->counter ? binding->counter->buffer : NULL,
                         .counter_offset = binding->counter_offset};
    return true;
}
