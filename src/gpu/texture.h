/* A texture, its image and its views. Between commands an image is in the GENERAL layout. */
#ifndef DRX_GPU_TEXTURE_H
#define DRX_GPU_TEXTURE_H

#include "gpu/format.h"
#include "gpu/tracker.h"

#include <directrix/texture.h>

/* How an error ends that a graphics queue would cure. */
#define DRX_ASK_FOR_DEPTH                                                                          \
    "open the device with DRX_DEVICE_DEPTH_TEXTURES, or set DRX_DEPTH_TEXTURES=1"

typedef struct drx_view_key {
    drx_format format;
    VkFormat vulkan;
    VkImageViewType type;
    VkImageUsageFlags usage;
    VkImageSubresourceRange range;
} drx_view_key;

typedef struct drx_view {
    drx_view_key key;
    VkImageView handle;
    VkFormatFeatureFlags2 features;
} drx_view;

struct drx_texture {
    /* What trackers see: a buffer with no memory, and a byte for each subresource. It holds the
     * object and the label. */
    drx_buffer tracked;
    drx_texture_info info;
    const drx_format_row *format;
    const drx_format_row *stored; /* `format`, or a depth format's colour twin */
    bool typeless;
    VkImage handle;
    VmaAllocation memory; /* NULL for a wrapped image, which is not ours to destroy */
    VkImageLayout entry_layout, exit_layout; /* of a wrapped image */
    VkImageUsageFlags usage;
    VkImageCreateFlags flags;
    _Atomic uint64_t last_upload; /* the submission that frees the latest staging memory */
    drx_mutex mutex;              /* guards `views` */
    DRX_ARRAY(drx_view) views;
};

/* A texture with its image still in the UNDEFINED layout, and one reference, which is no handle. */
drx_status drx_texture_allocate(drx_device *device, const drx_texture_desc *desc,
                                drx_texture **out);

/* The same for another's image, which was created with this usage and these flags. */
drx_status drx_texture_adopt(drx_device *device, const drx_texture_desc *desc, VkImage image,
                             VkImageUsageFlags usage, VkImageCreateFlags flags, drx_texture **out);

/* NULL if the object is no texture. */
drx_texture *drx_texture_from_object(drx_object *object);

/* Records a change of the whole image's layout, after all earlier commands and before all later. */
void drx_texture_emit_layout(const drx_texture *texture, VkCommandBuffer commands,
                             VkImageLayout from, VkImageLayout to);

/* Refuses a texture of another device, or a wrapped image that lacks one bit of usage. */
drx_status drx_texture_check_use(const drx_texture *texture, const drx_device *device,
                                 VkImageUsageFlagBits usage);

/* Checks mips and slices, where a count of 0 becomes the rest, and sets the aspect. */
drx_status drx_texture_settle(const drx_texture *texture, VkImageSubresourceRange *range);

/* Covers the range, and with several mips of only some slices, more. */
drx_access drx_texture_access(drx_texture *texture, const VkImageSubresourceRange *range,
                              uint32_t access);

static inline uint32_t drx_texture_extent(const drx_texture *texture, uint32_t mip, size_t axis)
{
    return DRX_MAX(texture->info.size[axis] >> mip, 1);
}

#endif
