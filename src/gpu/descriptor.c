#include "gpu/descriptor.h"

#include "gpu/format.h"
#include "gpu/sampler.h"
#include "gpu/texture_view.h"
#include "shader/shader.h"

#include <spirv/unified1/spirv.h>

/* What a resource asks of the range that is bound to it. */
typedef struct range_rules {
    uint64_t alignment; /* of the offset */
    uint64_t least, most;
    uint64_t head, element; /* the size is the head and whole elements */
    bool clamps;            /* bytes past `most` are left out of the view, with no error */
    const char *alignment_name, *most_name; /* in Vulkan */
} range_rules;

static drx_status check_format_support(const drx_device *device, const drx_resource_info *resource,
                                       const drx_format_row *format, bool declared)
{
    const VkFormatProperties3 has = drx_format_features(device, format->vulkan);
    VkFormatFeatureFlags2 needs = resource->writable ? VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT
                                                     : VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
    if (resource->writable && !declared && (resource->access & DRX_ACCESS_READ))
        needs |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
    if (resource->writable && !declared && (resource->access & DRX_ACCESS_WRITE))
        needs |= VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    if ((has.bufferFeatures & needs) != needs)
        return drx_fail(DRX_UNSUPPORTED, "the device cannot use format %s in a %s typed buffer",
                        format->info.name, resource->writable ? "read-write" : "read-only");
    /* Otherwise a view has both of its buffer's uses, and its format must allow both. */
    const VkFormatFeatureFlags2 both =
        VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
    if ((has.bufferFeatures & both) != both && !device->adapter->features.maintenance5.maintenance5)
        return drx_fail(DRX_UNSUPPORTED,
                        "a typed buffer of format %s needs maintenance5, which the device lacks",
                        format->info.name);
    return DRX_OK;
}

static drx_status choose_format(const drx_device *device, const drx_shader *shader, uint32_t index,
                                drx_format given, const drx_format_row **out)
{
    const drx_resource_info *resource = drx_shader_resource(shader, index);
    uint32_t declared = drx_shader_image_format(shader, index);
    drx_format format = given ? given : drx_format_from_spirv(declared);
    if (!format)
        format = drx_format_32bit(resource->scalar, resource->components);
    if (!format)
        return drx_fail(DRX_INVALID_ARGUMENT, "the shader does not say its format; give one");
    DRX_TRY(drx_format_for_view(format, resource, declared, out));
    const drx_format_info *info = &(*out)->info;
    if (info->depth || info->block > 1 || info->encoding == DRX_ENCODING_SRGB ||
        drx_format_is_swizzled(format))
        return drx_fail(DRX_UNSUPPORTED, "format %s is for textures alone", info->name);
    return check_format_support(device, resource, *out, declared != SpvImageFormatUnknown);
}

static range_rules typed_rules(const drx_adapter *adapter, const drx_format_row *format)
{
    /* Every buffer allows both uses, so Vulkan holds its views to both alignments. */
    const VkPhysicalDeviceVulkan13Properties *v13 = &adapter->v13;
    uint64_t texel = format->info.size % 3 ? format->info.size : format->info.size / 3;
    uint64_t storage = v13->storageTexelBufferOffsetAlignmentBytes;
    uint64_t uniform = v13->uniformTexelBufferOffsetAlignmentBytes;
    if (v13->storageTexelBufferOffsetSingleTexelAlignment)
        storage = DRX_MIN(storage, texel);
    if (v13->uniformTexelBufferOffsetSingleTexelAlignment)
        uniform = DRX_MIN(uniform, texel);
    return (range_rules){
        .alignment = DRX_MAX(storage, uniform),
        .least = format->info.size,
        .most = (uint64_t)adapter->properties.limits.maxTexelBufferElements * format->info.size,
        .element = format->info.size,
        .alignment_name = "minTexelBufferOffsetAlignment",
        .most_name = "maxTexelBufferElements",
    };
}

static range_rules untyped_rules(const drx_adapter *adapter, const drx_resource_info *resource)
{
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    if (resource->kind == DRX_RESOURCE_CONSTANT_BUFFER)
        return (range_rules){.alignment = limits->minUniformBufferOffsetAlignment,
                             .least = DRX_MAX(resource->size, 1),
                             .most = limits->maxUniformBufferRange,
                             .element = 1,
                             .clamps = true,
                             .alignment_name = "minUniformBufferOffsetAlignment",
                             .most_name = "maxUniformBufferRange"};
    return (range_rules){.alignment = limits->minStorageBufferOffsetAlignment,
                         .least = DRX_MAX(resource->size ? resource->size : resource->stride, 1),
                         .most = limits->maxStorageBufferRange,
                         .head = resource->size,
                         .element = DRX_MAX(resource->stride, 1),
                         .alignment_name = "minStorageBufferOffsetAlignment",
                         .most_name = "maxStorageBufferRange"};
}

/* Gives the size of the view. Part of an element at the end of a buffer is left out, as a D3D view
 * would leave it; anywhere else it shows that the caller's struct is not the shader's. */
static drx_status check_range(const drx_binding *binding, const range_rules *rules, uint64_t *size)
{
    if (binding->size < rules->least)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "it has %" PRIu64 " bytes, and the shader needs at least %" PRIu64,
                        binding->size, rules->least);
    uint64_t excess = (binding->size - rules->head) % rules->element;
    if (excess && !(binding->buffer && binding->offset + binding->size == binding->buffer->size))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "its %" PRIu64 " bytes are no whole number of %" PRIu64 "-byte elements",
                        binding->size, rules->element);
    *size = binding->size - excess;
    if (*size > rules->most && !rules->clamps)
        return drx_fail(DRX_UNSUPPORTED,
                        "it has %" PRIu64 " bytes, and the device binds at most %" PRIu64
                        " (%s); give an offset and size",
                        *size, rules->most, rules->most_name);
    *size = DRX_MIN(*size, rules->most);
    return DRX_OK;
}

/* Moves the start of a structured or raw buffer's range back by whole elements until it is
 * aligned. No alignment exceeds 256, so fewer elements than that do it if any number does. */
static drx_status align_range(const drx_resource_info *resource, const range_rules *rules,
                              drx_bound *bound)
{
    drx_access *range = &bound->range;
    bool can_skip = resource->stride && !resource->size &&
                    resource->binding < DRX_VIEW_OFFSET_BYTES &&
                    resource->kind != DRX_RESOURCE_TYPED_BUFFER;
    for (uint64_t count = 1; can_skip && count <= UINT8_MAX; count++) {
        uint64_t bytes = count * resource->stride;
        if (bytes > range->offset || range->size + bytes > rules->most)
            break;
        if ((range->offset - bytes) % rules->alignment == 0) {
            range->offset -= bytes;
            range->size += bytes;
            bound->skipped = (uint8_t)count;
            return DRX_OK;
        }
    }
    if (can_skip && range->offset % resource->stride)
        return drx_fail(DRX_UNSUPPORTED,
                        "offset %" PRIu64 " must be a multiple of the element's %" PRIu32
                        " bytes, or on this device of %" PRIu64 " (%s)",
                        range->offset, resource->stride, rules->alignment, rules->alignment_name);
    return drx_fail(DRX_UNSUPPORTED,
                    "offset %" PRIu64 " must be a multiple of %" PRIu64 " on this device (%s)",
                    range->offset, rules->alignment, rules->alignment_name);
}

static VkBufferUsageFlags buffer_usage(const drx_resource_info *resource)
{
    if (resource->kind == DRX_RESOURCE_TYPED_BUFFER)
        return resource->writable ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
                                  : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    return resource->kind == DRX_RESOURCE_CONSTANT_BUFFER ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                                                          : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
}

static drx_status make_null(const drx_device *device, drx_bound *out)
{
    if (!(device->adapter->info.features & DRX_FEATURE_NULL_BINDINGS))
        return drx_fail(DRX_UNSUPPORTED,
                        "DRX_BINDING_NULL needs nullDescriptor, which the device lacks");
    out->as.buffer.range = VK_WHOLE_SIZE;
    return DRX_OK;
}

/* Vulkan has no null sampler, so D3D11's default state stands in, as it does there. */
static drx_status bind_default_sampler(drx_recording *recording, drx_bound *out)
{
    if (!recording->default_sampler) {
        const drx_sampler_desc desc = {.filter = DRX_FILTER_MIN_MAG_MIP_LINEAR};
        drx_sampler *sampler;
        DRX_TRY(drx_sampler_allocate(recording->object.device, &desc, &sampler));
        drx_status status = drx_tracker_keep(&recording->tracker, &sampler->object);
        drx_object_release(&sampler->object);
        DRX_TRY(status);
        recording->default_sampler = sampler->handle;
    }
    out->as.image.sampler = recording->default_sampler;
    out->filters_needed = DRX_FILTERING_LINEAR;
    return DRX_OK;
}

static drx_status bind_sampler(drx_recording *recording, const drx_shader *shader, uint32_t index,
                               drx_sampler *sampler, drx_bound *out)
{
    bool compares = drx_shader_compares(shader, index);
    if (!sampler)
        return bind_default_sampler(recording, out);
    if (sampler->object.device != recording->object.device)
        return drx_fail(DRX_INVALID_ARGUMENT, "its sampler belongs to another device");
    if (compares != sampler->compares)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "the shader %s with it, so its filter must %s a COMPARISON one",
                        compares ? "compares" : "does not compare", compares ? "be" : "not be");
    out->as.image.sampler = sampler->handle;
    if (sampler->filtering && drx_shader_wants_point_filter(shader, index))
        DRX_TRY(drx_sampler_unfiltered(sampler, &out->as.image.sampler));
    else
        out->filters_needed = sampler->filtering;
    return drx_tracker_keep(&recording->tracker, &sampler->object);
}

/* For a texture, a sampler or the two combined. */
static drx_status make_image(drx_recording *recording, const drx_shader *shader, uint32_t index,
                             const drx_binding *binding, drx_bound *out)
{
    const drx_device *device = recording->object.device;
    const drx_resource_info *resource = drx_shader_resource(shader, index);
    bool null = binding->flags & DRX_BINDING_NULL;
    bool texture = resource->kind == DRX_RESOURCE_TEXTURE;
    bool sampler = !texture || resource->has_sampler;
    if (!null && (texture == !binding->texture || sampler == !binding->sampler))
        return drx_fail(DRX_INVALID_ARGUMENT, "it needs %s",
                        texture && sampler ? "a 'texture' and a 'sampler'"
                        : texture          ? "a 'texture' alone"
                                           : "a 'sampler' alone");
    if (texture && null)
        DRX_TRY(make_null(device, out));
    out->resource = index;
    out->as.image = (VkDescriptorImageInfo){.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    if (texture && !null)
        DRX_TRY(drx_texture_view(device, shader, index, binding, out));
    return sampler ? bind_sampler(recording, shader, index, binding->sampler, out) : DRX_OK;
}

drx_status drx_descriptor_make(drx_recording *recording, const drx_shader *shader, uint32_t index,
                               const drx_binding *binding, drx_bound *out)
{
    const drx_device *device = recording->object.device;
    const drx_resource_info *resource = drx_shader_resource(shader, index);
    bool typed = resource->kind == DRX_RESOURCE_TYPED_BUFFER;
    if (binding->format && !typed && resource->kind != DRX_RESOURCE_TEXTURE)
        return drx_fail(DRX_INVALID_ARGUMENT, "it has a format, but the shader declares a %s",
                        drx_resource_kind_name(resource->kind));
    if (resource->kind == DRX_RESOURCE_TEXTURE || resource->kind == DRX_RESOURCE_SAMPLER)
        return make_image(recording, shader, index, binding, out);
    if (binding->texture || binding->sampler)
        return drx_fail(DRX_INVALID_ARGUMENT, "it has a %s, but the shader declares a %s",
                        binding->texture ? "texture" : "sampler",
                        drx_resource_kind_name(resource->kind));
    if (binding->flags & DRX_BINDING_NULL)
        return make_null(device, out);
    if (binding->data && (resource->access & DRX_ACCESS_WRITE))
        return drx_fail(DRX_INVALID_ARGUMENT, "the shader writes it, so it needs a 'buffer'");
    if (binding->buffer) {
        DRX_TRY(drx_buffer_check_device(binding->buffer, device));
        DRX_TRY(drx_buffer_check_usage(binding->buffer, buffer_usage(resource)));
    }

    const drx_format_row *format = NULL;
    if (typed)
        DRX_TRY(choose_format(device, shader, index, binding->format, &format));
    const range_rules rules =
        format ? typed_rules(device->adapter, format) : untyped_rules(device->adapter, resource);
    drx_access *range = &out->range;
    *range = (drx_access){binding->buffer, binding->offset, 0, resource->access};
    DRX_TRY(check_range(binding, &rules, &range->size));
    if (range->offset % rules.alignment)
        DRX_TRY(align_range(resource, &rules, out));
    if (!range->buffer)
        DRX_TRY(drx_recording_upload(recording, binding->data, range->size, &range->buffer,
                                     &range->offset));
    if (format)
        return drx_recording_view(recording, range, format->vulkan, resource->writable,
                                  &out->as.view);
    out->as.buffer = (VkDescriptorBufferInfo){range->buffer->handle, range->offset, range->size};
    return DRX_OK;
}

static drx_status check_filters(const drx_shader *shader, const drx_bound *texture,
                                const drx_bound *bound, size_t count)
{
    uint64_t filterings = drx_shader_filterings(shader, texture->resource);
    for (size_t i = 0; filterings && i < count; i++) {
        unsigned lacked = texture->filters_lacked & bound[i].filters_needed;
        if (!lacked || !(filterings & drx_shader_filterings(shader, bound[i].resource)))
            continue;
        return drx_fail(
            DRX_UNSUPPORTED,
            "binding '%s': the device has no %s filtering for format %s; give '%s' a point filter",
            drx_shader_resource(shader, texture->resource)->name,
            lacked == DRX_FILTERING_LINEAR ? "linear" : "minimum or maximum",
            drx_texture_from_object(&texture->range.buffer->object)->format->info.name,
            drx_shader_resource(shader, bound[i].resource)->name);
    }
    return DRX_OK;
}

drx_status drx_descriptor_check_filters(const drx_shader *shader, const drx_bound *bound,
                                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bound[i].filters_lacked)
            DRX_TRY(check_filters(shader, &bound[i], bound, count));
    return DRX_OK;
}
