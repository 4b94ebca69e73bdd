#include "gpu/engine_image.h"

#include "base/desc.h"
#include "gpu/texture.h"

#include <directrix/vulkan.h>

static drx_image_use *find_or_add(drx_recording *recording, const drx_texture *texture)
{
    for (size_t i = 0; i < recording->images.count; i++)
        if (recording->images.items[i].texture == texture)
            return &recording->images.items[i];
    drx_image_use *use = &recording->images.items[recording->images.count++];
    *use = (drx_image_use){.texture = texture, .layout = texture->entry_layout};
    return use;
}

void drx_engine_images_enter(drx_recording *recording, const drx_access *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const drx_texture *texture = drx_texture_from_object(&accesses[i].buffer->object);
        if (!texture || texture->memory)
            continue;
        drx_image_use *use = find_or_add(recording, texture);
        if (use->layout != VK_IMAGE_LAYOUT_GENERAL)
            drx_texture_emit_layout(texture, recording->open, use->layout, VK_IMAGE_LAYOUT_GENERAL);
        use->layout = VK_IMAGE_LAYOUT_GENERAL;
    }
}

void drx_engine_images_leave(drx_recording *recording)
{
    for (size_t i = 0; i < recording->images.count; i++) {
        drx_image_use *use = &recording->images.items[i];
        VkImageLayout last = use->texture->exit_layout;
        if (use->layout != last)
            drx_texture_emit_layout(use->texture, recording->open, use->layout, last);
        use->layout = last;
    }
    /* Our own segments run back to back, so the next finds the exit layouts. Between an engine's,
     * the engine restores the entry layouts. */
    if (recording->for_engine)
        recording->images.count = 0;
}

static drx_status describe(const VkImageCreateInfo *image, drx_texture_desc *desc)
{
    if (image->samples != VK_SAMPLE_COUNT_1_BIT || image->tiling != VK_IMAGE_TILING_OPTIMAL)
        return drx_fail(DRX_UNSUPPORTED,
                        "it needs VK_SAMPLE_COUNT_1_BIT and VK_IMAGE_TILING_OPTIMAL");
    desc->format = drx_format_from_vulkan(image->format);
    if (!desc->format)
        return drx_fail(DRX_UNSUPPORTED, "VkFormat %d matches no drx_format", (int)image->format);
    desc->dimension = DRX_DIMENSION_2D;
    if (image->imageType != VK_IMAGE_TYPE_2D)
        desc->dimension =
            image->imageType == VK_IMAGE_TYPE_1D ? DRX_DIMENSION_1D : DRX_DIMENSION_3D;
    desc->flags = image->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT ? DRX_TEXTURE_TYPELESS : 0;
    desc->size[0] = image->extent.width;
    desc->size[1] = image->extent.height;
    desc->size[2] = image->extent.depth;
    desc->mips = image->mipLevels;
    desc->slices = image->arrayLayers;
    return DRX_OK;
}

static drx_status check_desc(const drx_device *device, const drx_vulkan_image_desc *desc)
{
    DRX_TRY(drx_check_flags("reserved", desc->reserved, 0));
    if (!device->instance.borrowed)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "only a device from drx_vulkan_device_create() can wrap one");
    if (!desc->image || !desc->created)
        return drx_fail(DRX_INVALID_ARGUMENT, "give its 'image' and 'created'");
    if (desc->exit_layout == VK_IMAGE_LAYOUT_UNDEFINED ||
        desc->exit_layout == VK_IMAGE_LAYOUT_PREINITIALIZED)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "give an 'exit_layout' other than UNDEFINED and PREINITIALIZED");
    return DRX_OK;
}

drx_status drx_vulkan_image_wrap(drx_device *device, const drx_vulkan_image_desc *desc,
                                 drx_texture **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(desc);
    DRX_TRY(drx_device_check(device));
    drx_vulkan_image_desc given;
    DRX_TRY(DRX_DESC_READ(drx_vulkan_image_desc, &given, desc));
    drx_texture_desc shape = {.label = given.label ? given.label : "unnamed"};
    drx_status status = check_desc(device, &given);
    if (status == DRX_OK)
        status = describe(given.created, &shape);
    if (status != DRX_OK)
        return drx_annotate(status, "texture '%s'", shape.label);
    drx_texture *texture;
    DRX_TRY(drx_texture_adopt(device, &shape, given.image, given.created->usage,
                              given.created->flags, &texture));
    texture->entry_layout = given.entry_layout;
    texture->exit_layout = given.exit_layout;
    *out = drx_handle_open(&texture->tracked.object);
    return DRX_OK;
}
