#include "gpu/texture_view.h"

#include "shader/shader.h"

#include <string.h>

static drx_status choose_type(const drx_texture *texture, const drx_resource_info *resource,
                              VkImageViewType *type)
{
    static const struct {
        const char *name;
        VkImageViewType single, layered;
    } dimensions[] = {
        [DRX_DIMENSION_1D] = {"1D", VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
        [DRX_DIMENSION_2D] = {"2D", VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
        [DRX_DIMENSION_3D] = {"3D", VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
        [DRX_DIMENSION_CUBE] = {"cube", VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
    };
    drx_dimension has = texture->info.dimension, wants = resource->dimension;
    if (resource->multisampled)
        return drx_fail(DRX_UNSUPPORTED, "the shader needs a multisampled texture, and Directrix "
                                         "has none");
    if (wants == DRX_DIMENSION_CUBE ? !(texture->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT)
                                    : wants != (has == DRX_DIMENSION_CUBE ? DRX_DIMENSION_2D : has))
        return drx_fail(DRX_INVALID_ARGUMENT, "it is a %s texture, and the shader needs a %s one",
                        dimensions[has].name, dimensions[wants].name);
    *type = resource->layered ? dimensions[wants].layered : dimensions[wants].single;
    return DRX_OK;
}

static drx_status choose_range(const drx_resource_info *resource, const drx_binding *binding,
                               VkImageSubresourceRange *range)
{
    uint32_t unit = resource->dimension == DRX_DIMENSION_CUBE ? 6 : 1;
    *range = (VkImageSubresourceRange){0, binding->mip, binding->mip_count, binding->slice,
                                       binding->slice_count};
    if (resource->writable && !range->levelCount)
        range->levelCount = 1;
    if (!resource->layered && !range->layerCount)
        range->layerCount = unit;
    DRX_TRY(drx_texture_settle(binding->texture, range));
    if (resource->writable && range->levelCount > 1)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "mip_count is %" PRIu32 ", and a read-write texture shows one mip",
                        range->levelCount);
    if (resource->layered ? range->layerCount % unit != 0 : range->layerCount != unit)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "it shows %" PRIu32 " slices, and the shader needs %s%" PRIu32,
                        range->layerCount, resource->layered ? "a multiple of " : "", unit);
    return DRX_OK;
}

static drx_status check_cast(const drx_texture *texture, drx_format format)
{
    const drx_format_info *own = &texture->format->info, *cast = drx_format_get_info(format);
    if (!cast)
        return drx_fail(DRX_INVALID_ARGUMENT, "format %d is no drx_format", (int)format);
    bool twin = format == drx_format_twin(texture->info.format);
    /* A BC format casts only within its number. */
    if (!twin && (own->size != cast->size || own->depth || cast->depth ||
                  ((own->block > 1 || cast->block > 1) && strncmp(own->name, cast->name, 3) != 0)))
        return drx_fail(DRX_INVALID_ARGUMENT, "format %s can never be seen as %s", own->name,
                        cast->name);
    if (!twin && !texture->typeless)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "format %s can be seen as %s only with DRX_TEXTURE_TYPELESS", own->name,
                        cast->name);
    return DRX_OK;
}

static drx_status choose_format(const drx_shader *shader, uint32_t index,
                                const drx_binding *binding, drx_view_key *key)
{
    const drx_resource_info *resource = drx_shader_resource(shader, index);
    const drx_texture *texture = binding->texture;
    key->format = texture->info.format;
    if (binding->format && binding->format != key->format) {
        DRX_TRY(check_cast(texture, binding->format));
        if (!texture->format->info.depth)
            key->format = binding->format;
    }
    const drx_format_row *format;
    DRX_TRY(drx_format_for_view(key->format, resource, drx_shader_image_format(shader, index),
                                &format));
    if (resource->writable && format->info.encoding == DRX_ENCODING_SRGB && format->info.block == 1)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "no shader can write format %s; bind it with the format %s",
                        format->info.name, drx_format_name(drx_format_twin(key->format)));
    if (resource->writable && (format->info.depth || format->info.block > 1))
        return drx_fail(DRX_INVALID_ARGUMENT, "no shader can write format %s", format->info.name);
    key->vulkan = format->info.depth ? texture->stored->vulkan : format->vulkan;
    if (key->vulkan != texture->stored->vulkan &&
        !(texture->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT))
        return drx_fail(DRX_INVALID_ARGUMENT, "a view as %s needs %s", format->info.name,
                        texture->memory ? "DRX_TEXTURE_TYPELESS"
                                        : "VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT");
    return DRX_OK;
}

static drx_status check_features(const drx_texture *texture, const drx_shader *shader,
                                 uint32_t index, drx_format format, VkFormatFeatureFlags2 has)
{
    const drx_resource_info *resource = drx_shader_resource(shader, index);
    VkFormatFeatureFlags2 needs = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT;
    const char *use = "sample";
    if (resource->writable) {
        bool declared = drx_shader_image_format(shader, index) != 0;
        needs = VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT;
        if (!declared && (resource->access & DRX_ACCESS_READ))
            needs |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
        if (!declared && (resource->access & DRX_ACCESS_WRITE))
            needs |= VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
        if (drx_format_is_swizzled(format))
            has = 0;
        use = "read and write";
    } else if (drx_shader_compares(shader, index)) {
        needs |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
        use = "compare";
    }
    const char *advice = texture->format->info.depth && !texture->stored->info.depth
                             ? " on a compute queue; " DRX_ASK_FOR_DEPTH
                             : "; use a depth format, such as D32_FLOAT";
    if ((has & needs) != needs)
        return drx_fail(DRX_UNSUPPORTED, "the device cannot %s textures of format %s%s", use,
                        drx_format_name(format), drx_shader_compares(shader, index) ? advice : "");
    return DRX_OK;
}

static VkComponentMapping swizzle_of(drx_format format)
{
    if (format == DRX_FORMAT_A8_UNORM)
        return (VkComponentMapping){VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_ZERO,
                                    VK_COMPONENT_SWIZZLE_ZERO, VK_COMPONENT_SWIZZLE_R};
    return (VkComponentMapping){.a = drx_format_is_swizzled(format)
                                         ? VK_COMPONENT_SWIZZLE_ONE
                                         : VK_COMPONENT_SWIZZLE_IDENTITY};
}

/* The caller holds the texture's mutex. */
static drx_status find_or_create(drx_texture *texture, const drx_shader *shader, uint32_t index,
                                 const drx_view_key *key, drx_view *out)
{
    for (size_t i = 0; i < texture->views.count; i++) {
        const drx_view *view = &texture->views.items[i];
        if (memcmp(&view->key, key, sizeof *key) == 0) {
            *out = *view;
            return check_features(texture, shader, index, key->format, view->features);
        }
    }
    drx_device *device = texture->tracked.object.device;
    VkFormatFeatureFlags2 has = drx_format_features(device, key->vulkan).optimalTilingFeatures;
    DRX_TRY(check_features(texture, shader, index, key->format, has));
    DRX_TRY(drx_texture_check_use(texture, device, (VkImageUsageFlagBits)key->usage));
    const VkImageViewUsageCreateInfo usage = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = key->usage};
    const VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .pNext = &usage,
                                        .image = texture->handle,
                                        .viewType = key->type,
                                        .format = key->vulkan,
                                        .components = swizzle_of(key->format),
                                        .subresourceRange = key->range};
    if (!DRX_RESERVE(texture->views, 1))
        return drx_fail_memory();
    *out = (drx_view){.key = *key, .features = has};
    DRX_TRY(drx_vk(device->vk.CreateImageView(device->handle, &info, NULL, &out->handle),
                   "creating a view"));
    texture->views.items[texture->views.count++] = *out;
    return DRX_OK;
}

static drx_status choose(const drx_device *device, const drx_shader *shader, uint32_t index,
                         const drx_binding *binding, drx_view_key *key)
{
    const drx_resource_info *resource = drx_shader_resource(shader, index);
    if (binding->texture->tracked.object.device != device)
        return drx_fail(DRX_INVALID_ARGUMENT, "it belongs to another device");
    key->usage = resource->writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    DRX_TRY(choose_type(binding->texture, resource, &key->type));
    /* DXC does not always declare the capability that would have refused the kernel. */
    if (key->type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
        DRX_TRY(drx_features_require(&device->adapter->features, "imageCubeArray"));
    DRX_TRY(choose_range(resource, binding, &key->range));
    return choose_format(shader, index, binding, key);
}

drx_status drx_texture_view(const drx_device *device, const drx_shader *shader, uint32_t index,
                            const drx_binding *binding, drx_bound *out)
{
    drx_texture *texture = binding->texture;
    drx_view_key key = {0};
    drx_view view;
    drx_status status = choose(device, shader, index, binding, &key);
    if (status == DRX_OK) {
        drx_mutex_lock(&texture->mutex);
        status = find_or_create(texture, shader, index, &key, &view);
        drx_mutex_unlock(&texture->mutex);
    }
    if (status != DRX_OK)
        return drx_annotate(status, "texture '%s'", texture->tracked.label);
    out->as.image.imageView = view.handle;
    if (!(view.features & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        out->filters_lacked |= DRX_FILTERING_LINEAR;
    if (!(view.features & VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT))
        out->filters_lacked |= DRX_FILTERING_MIN_MAX;
    out->range =
        drx_texture_access(texture, &key.range, drx_shader_resource(shader, index)->access);
    return DRX_OK;
}
