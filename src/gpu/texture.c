#include "gpu/texture.h"

#include "base/desc.h"

static void destroy(drx_object *object)
{
    drx_texture *texture = (drx_texture *)object;
    drx_device *device = object->device;
    for (size_t i = 0; i < texture->views.count; i++)
        device->vk.DestroyImageView(device->handle, texture->views.items[i].handle, NULL);
    if (texture->memory)
        vmaDestroyImage(device->allocator, texture->handle, texture->memory);
    drx_mutex_destroy(&texture->mutex);
    drx_free(texture->views.items);
    drx_free(texture->tracked.label);
}

static drx_status check_shape(const drx_texture_info *info)
{
    const uint32_t *size = info->size;
    if ((unsigned)info->dimension > DRX_DIMENSION_CUBE)
        return drx_fail(DRX_INVALID_ARGUMENT, "dimension %d is no drx_dimension",
                        (int)info->dimension);
    const char *rule = NULL;
    if (!size[0])
        rule = "a texture is at least 1 texel wide";
    else if (info->dimension == DRX_DIMENSION_1D && size[1] > 1)
        rule = "a 1D texture has no height";
    else if (info->dimension != DRX_DIMENSION_3D && size[2] > 1)
        rule = "only a 3D texture has depth";
    else if (info->dimension == DRX_DIMENSION_3D && info->slices > 1)
        rule = "a 3D texture has one slice";
    else if (info->dimension == DRX_DIMENSION_CUBE && (size[0] != size[1] || info->slices % 6))
        rule = "a cube is square, and has 6 slices or a multiple";
    if (rule)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "size %" PRIu32 "x%" PRIu32 "x%" PRIu32 " and slices %" PRIu32 ": %s",
                        size[0], size[1], size[2], info->slices, rule);
    return DRX_OK;
}

static drx_status describe(drx_texture *texture, const drx_texture_desc *desc)
{
    DRX_TRY(drx_check_flags("flags", desc->flags, DRX_TEXTURE_TYPELESS));
    DRX_TRY(drx_check_flags("reserved", desc->reserved, 0));
    texture->typeless = desc->flags & DRX_TEXTURE_TYPELESS;
    texture->stored = texture->format = drx_format_lookup(desc->format);
    if (!texture->format)
        return drx_fail(DRX_INVALID_ARGUMENT, "format %d is no drx_format that a texture can have",
                        (int)desc->format);
    drx_texture_info *info = &texture->info;
    *info = (drx_texture_info){
        .format = desc->format,
        .dimension = desc->size[2] ? DRX_DIMENSION_3D : DRX_DIMENSION_2D,
        .size = {desc->size[0], DRX_MAX(desc->size[1], 1), DRX_MAX(desc->size[2], 1)},
        .slices = desc->dimension == DRX_DIMENSION_CUBE ? 6 : 1,
    };
    if (desc->dimension)
        info->dimension = desc->dimension;
    if (desc->slices)
        info->slices = desc->slices;
    DRX_TRY(check_shape(info));

    uint32_t all = 0;
    for (uint32_t bits = info->size[0] | info->size[1] | info->size[2]; bits; bits >>= 1)
        all++;
    info->mips = desc->mips == DRX_ALL_MIPS ? all : DRX_MAX(desc->mips, 1);
    if (info->mips > all)
        return drx_fail(DRX_INVALID_ARGUMENT, "%" PRIu32 " mips exceed the %" PRIu32 " of its size",
                        info->mips, all);
    for (uint32_t mip = 0; mip < info->mips; mip++)
        info->bytes += drx_texture_mip_bytes(texture, mip) * info->slices;
    texture->tracked.size = (uint64_t)info->mips * info->slices;
    return DRX_OK;
}

/* Vulkan clears and fills depth images only on a graphics queue. Elsewhere a colour format with
 * the same bits stands in, which the device may compare just as well. */
static drx_status choose_storage(drx_texture *texture)
{
    if (!texture->format->info.depth ||
        (texture->tracked.object.device->adapter->queue_flags & VK_QUEUE_GRAPHICS_BIT))
        return DRX_OK;
    texture->stored = drx_format_lookup(drx_format_twin(texture->info.format));
    if (!texture->stored)
        return drx_fail(DRX_UNSUPPORTED,
                        "format %s needs a graphics queue, and the device runs on a compute "
                        "queue; " DRX_ASK_FOR_DEPTH,
                        texture->format->info.name);
    return DRX_OK;
}

/* `formats` are those of its views, unless it is typeless. */
static void choose_usage(drx_texture *texture, VkImageFormatListCreateInfo *list,
                         VkFormat formats[2])
{
    const drx_device *device = texture->tracked.object.device;
    const drx_format_info *format = &texture->format->info;
    const drx_format_row *twin =
        format->depth ? NULL : drx_format_lookup(drx_format_twin(texture->info.format));
    formats[0] = texture->stored->vulkan;
    formats[1] = twin ? twin->vulkan : formats[0];
    VkFormatFeatureFlags2 has = drx_format_features(device, formats[0]).optimalTilingFeatures |
                                drx_format_features(device, formats[1]).optimalTilingFeatures;
    texture->usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                     VK_IMAGE_USAGE_SAMPLED_BIT;
    bool recast = texture->typeless && !format->depth;
    /* Every device writes some format of 4, 8 and 16 bytes. */
    bool has_writable_cast = recast && format->block == 1 && format->size >= 4 && format->size % 3;
    if (!format->depth && (has_writable_cast || (has & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT)))
        texture->usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (recast || twin)
        texture->flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
    *list = (VkImageFormatListCreateInfo){.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                          .viewFormatCount = twin && !recast ? 2 : 0,
                                          .pViewFormats = formats};

    /* As in D3D12, any six square slices can be seen as a cube. */
    const drx_texture_info *info = &texture->info;
    if (info->dimension == DRX_DIMENSION_CUBE ||
        (info->dimension == DRX_DIMENSION_2D && info->slices >= 6 &&
         info->size[0] == info->size[1] &&
         info->size[0] <= device->adapter->properties.limits.maxImageDimensionCube))
        texture->flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
}

static drx_status check_limits(const drx_texture *texture, const VkImageCreateInfo *image)
{
    const drx_device *device = texture->tracked.object.device;
    const VkPhysicalDeviceImageFormatInfo2 query = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
        .pNext = image->pNext,
        .format = image->format,
        .type = image->imageType,
        .usage = image->usage,
        .flags = image->flags};
    VkImageFormatProperties2 answer = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2};
    VkResult result = device->instance.vk.GetPhysicalDeviceImageFormatProperties2(
        device->adapter->handle, &query, &answer);
    if (result == VK_ERROR_FORMAT_NOT_SUPPORTED)
        return drx_fail(DRX_UNSUPPORTED, "the device has no %dD textures of format %s",
                        (int)image->imageType + 1, texture->format->info.name);
    DRX_TRY(drx_vk(result, "asking about its format"));
    const VkImageFormatProperties *most = &answer.imageFormatProperties;
    const struct {
        const char *what;
        uint64_t wanted, limit;
    } limits[] = {
        {"width", image->extent.width, most->maxExtent.width},
        {"height", image->extent.height, most->maxExtent.height},
        {"depth", image->extent.depth, most->maxExtent.depth},
        {"mip count", image->mipLevels, most->maxMipLevels},
        {"slice count", image->arrayLayers, most->maxArrayLayers},
        {"byte count", texture->info.bytes, most->maxResourceSize},
    };
    for (size_t i = 0; i < DRX_COUNT(limits); i++)
        if (limits[i].wanted > limits[i].limit)
            return drx_fail(
                DRX_UNSUPPORTED, "%s %" PRIu64 " exceeds the device's limit of %" PRIu64 " for %s",
                limits[i].what, limits[i].wanted, limits[i].limit, texture->format->info.name);
    return DRX_OK;
}

static drx_status create_image(drx_texture *texture)
{
    static const VkImageType types[] = {[DRX_DIMENSION_1D] = VK_IMAGE_TYPE_1D,
                                        [DRX_DIMENSION_2D] = VK_IMAGE_TYPE_2D,
                                        [DRX_DIMENSION_3D] = VK_IMAGE_TYPE_3D,
                                        [DRX_DIMENSION_CUBE] = VK_IMAGE_TYPE_2D};
    drx_device *device = texture->tracked.object.device;
    const drx_texture_info *info = &texture->info;
    VkImageFormatListCreateInfo list;
    VkFormat formats[2];
    DRX_TRY(choose_storage(texture));
    choose_usage(texture, &list, formats);
    const VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = &list,
        .flags = texture->flags,
        .imageType = types[info->dimension],
        .format = texture->stored->vulkan,
        .extent = {info->size[0], info->size[1], info->size[2]},
        .mipLevels = info->mips,
        .arrayLayers = info->slices,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = texture->usage,
    };
    DRX_TRY(check_limits(texture, &image));

    /* Released resources last until the queue notices that their work has ended. */
    const VmaAllocationCreateInfo where = {.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
    DRX_TRY(drx_queue_wait(device, 0, 0));
    VkResult result =
        vmaCreateImage(device->allocator, &image, &where, &texture->handle, &texture->memory, NULL);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        DRX_TRY(drx_device_wait(device, device->timeout_ns));
        result = vmaCreateImage(device->allocator, &image, &where, &texture->handle,
                                &texture->memory, NULL);
    }
    return drx_vk(result, "allocating its memory");
}

drx_status drx_texture_adopt(drx_device *device, const drx_texture_desc *desc, VkImage image,
                             VkImageUsageFlags usage, VkImageCreateFlags flags, drx_texture **out)
{
    const char *label = desc->label ? desc->label : "unnamed";
    drx_texture *texture = drx_object_new(sizeof *texture, device, destroy);
    if (!texture)
        return DRX_OUT_OF_MEMORY;
    drx_mutex_init(&texture->mutex);
    texture->handle = image;
    texture->usage = usage;
    texture->flags = flags;
    texture->tracked.label = drx_strdup(label);
    drx_status status = texture->tracked.label ? describe(texture, desc) : drx_fail_memory();
    if (status == DRX_OK && !image)
        status = create_image(texture);
    if (status != DRX_OK) {
        drx_object_release(&texture->tracked.object);
        return drx_annotate(status, "texture '%s'", label);
    }
    *out = texture;
    return DRX_OK;
}

drx_status drx_texture_allocate(drx_device *device, const drx_texture_desc *desc, drx_texture **out)
{
    return drx_texture_adopt(device, desc, VK_NULL_HANDLE, 0, 0, out);
}

drx_texture *drx_texture_from_object(drx_object *object)
{
    return object && object->destroy == destroy ? (drx_texture *)object : NULL;
}

void drx_texture_emit_layout(const drx_texture *texture, VkCommandBuffer commands,
                             VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = texture->handle,
        .subresourceRange = {drx_format_aspects(texture->stored), 0, texture->info.mips, 0,
                             texture->info.slices},
    };
    const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .imageMemoryBarrierCount = 1,
                                   .pImageMemoryBarriers = &barrier};
    texture->tracked.object.device->vk.CmdPipelineBarrier2(commands, &info);
}

drx_status drx_texture_check_use(const drx_texture *texture, const drx_device *device,
                                 VkImageUsageFlagBits usage)
{
    static const char *const names[] = {[VK_IMAGE_USAGE_TRANSFER_SRC_BIT] = "TRANSFER_SRC",
                                        [VK_IMAGE_USAGE_TRANSFER_DST_BIT] = "TRANSFER_DST",
                                        [VK_IMAGE_USAGE_SAMPLED_BIT] = "SAMPLED",
                                        [VK_IMAGE_USAGE_STORAGE_BIT] = "STORAGE"};
    if (texture->tracked.object.device != device)
        return drx_fail(DRX_INVALID_ARGUMENT, "it belongs to another device");
    if (!(texture->usage & (VkImageUsageFlags)usage))
        return drx_fail(DRX_INVALID_ARGUMENT, "its image lacks VK_IMAGE_USAGE_%s_BIT",
                        names[usage]);
    return DRX_OK;
}

static drx_status settle(const char *what, uint32_t first, uint32_t *count, uint32_t total)
{
    if (first >= total || *count > total - first)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s %" PRIu64 " is past its last, which is %" PRIu32,
                        what, (uint64_t)first + (*count ? *count - 1 : 0), total - 1);
    if (!*count)
        *count = total - first;
    return DRX_OK;
}

drx_status drx_texture_settle(const drx_texture *texture, VkImageSubresourceRange *range)
{
    range->aspectMask =
        drx_format_aspects(texture->stored) & ~(VkImageAspectFlags)VK_IMAGE_ASPECT_STENCIL_BIT;
    DRX_TRY(settle("mip", range->baseMipLevel, &range->levelCount, texture->info.mips));
    return settle("slice", range->baseArrayLayer, &range->layerCount, texture->info.slices);
}

drx_access drx_texture_access(drx_texture *texture, const VkImageSubresourceRange *range,
                              uint32_t access)
{
    uint64_t slices = texture->info.slices;
    return (drx_access){.buffer = &texture->tracked,
                        .offset = range->baseMipLevel * slices + range->baseArrayLayer,
                        .size = (range->levelCount - 1) * slices + range->layerCount,
                        .access = access};
}

void drx_texture_release(drx_texture *texture)
{
    drx_handle_release((drx_object *)texture);
}

const drx_texture_info *drx_texture_get_info(const drx_texture *texture)
{
    return texture ? &texture->info : NULL;
}

uint64_t drx_texture_mip_bytes(const drx_texture *texture, uint32_t mip)
{
    if (!texture || mip >= texture->info.mips)
        return 0;
    const drx_format_info *format = &texture->format->info;
    return drx_ceil_div(drx_texture_extent(texture, mip, 0), format->block) *
           drx_ceil_div(drx_texture_extent(texture, mip, 1), format->block) *
           drx_texture_extent(texture, mip, 2) * format->size;
}
