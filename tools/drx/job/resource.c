#include "job/image_tensor.h"

#include <string.h>

static bool read_size(const struct node *node, struct resource *resource)
{
    struct node size = node_member(node, "sizeInBytes");
    resource->stated_size = resource->values.size;
    resource->size = (resource->values.size + 3) / 4 * 4;
    if (!size.json)
        return true;
    if (!node_u64(&size, &resource->size))
        return false;
    resource->stated_size = resource->size;
    if (resource->size < resource->values.size)
        return node_fail(&size, "%" PRIu64 " is less than the %" PRIu64 " bytes of initialValues",
                         resource->size, resource->values.size);
    return true;
}

/* DxDispatch accepts this offset and never applies it; applying it would change a job's result. */
static bool read_offset(const struct node *node)
{
    struct node offset_node = node_member(node, "initialValuesOffsetInBytes");
    uint64_t offset = 0;
    if (offset_node.json && !node_u64(&offset_node, &offset))
        return false;
    if (offset)
        warn(node_place(&offset_node), "has no effect: as in DxDispatch, values start at byte 0");
    return true;
}

bool resource_read(const struct job *job, const struct node *node,
                   const drx_resource_info *declared, struct resource *resource)
{
    *resource = (struct resource){.name = node->key, .place = node_place(node)};
    if (!node_object(node))
        return false;

    if (node_member(node, "texture").json) {
        resource->kind = RESOURCE_TEXTURE;
        return texture_read(job, node, declared, resource);
    }
    if (node_member(node, "sampler").json) {
        resource->kind = RESOURCE_SAMPLER;
        return sampler_read(node, &resource->sampler_desc);
    }

    struct node type_node = node_member(node, "initialValuesDataType");
    struct node values = node_member(node, "initialValues");
    const struct scalar_type *type = NULL;
    if (type_node.json && !node_scalar_type(&type_node, &type))
        return false;
    if (node_is(&values, json_type_string) &&
        strcmp(json_object_get_string(values.json), "deferred") == 0)
        return node_fail(&values, "\"deferred\" resources are not supported");
    bool ok = image_tensor_is_named(&values) ? image_tensor_read(job, node, type, &resource->values)
                                             : values_read(job, &values, type, &resource->values);
    return ok && read_size(node, resource) && read_offset(node);
}

static bool upload_chunk(void *user, uint64_t offset, const void *data, size_t size)
{
    const struct resource *resource = user;
    return succeeded(resource->place, drx_buffer_write(resource->buffer, offset, data, size));
}

bool resource_create(drx_device *device, struct resource *resource)
{
    if (resource->kind == RESOURCE_TEXTURE)
        return texture_create(device, resource);
    if (resource->kind == RESOURCE_SAMPLER)
        return succeeded(resource->place,
                         drx_sampler_create(device, &resource->sampler_desc, &resource->sampler));

    const struct values *values = &resource->values;
    bool all_zero = values->kind == VALUES_CONSTANT && values->start == 0;
    bool fully_written = !all_zero && values->size == resource->size;
    drx_buffer_desc *desc =
        DRX_DESC(drx_buffer_desc, .size = resource->size,
                 .flags = fully_written ? DRX_BUFFER_UNINITIALIZED : 0, .label = resource->name);
    return succeeded(resource->place, drx_buffer_create(device, desc, &resource->buffer)) &&
           (all_zero || values_stream(values, upload_chunk, resource));
}

bool resource_need_buffer(const struct resource *resource, const struct node *node)
{
    return resource->kind == RESOURCE_BUFFER ||
           node_fail(node, "'%s' must be a buffer", resource->name);
}
