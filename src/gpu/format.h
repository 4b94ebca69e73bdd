/* DXGI formats in Vulkan's terms. */
#ifndef DRX_GPU_FORMAT_H
#define DRX_GPU_FORMAT_H

#include "gpu/vulkan.h"

#include <directrix/device.h>
#include <directrix/format.h>
#include <directrix/shader.h>

typedef struct drx_format_row {
    drx_format_info info;
    VkFormat vulkan;
    drx_scalar_kind scalar; /* as a shader sees it: UNORM is DRX_SCALAR_FLOAT */
} drx_format_row;

/* NULL for a value that is not listed, and for DRX_FORMAT_UNKNOWN. */
const drx_format_row *drx_format_lookup(drx_format format);

/* The format with 32 bits for each of 1 to 4 components; else DRX_FORMAT_UNKNOWN. */
drx_format drx_format_32bit(drx_scalar_kind scalar, uint32_t components);

/* The linear form of an sRGB format and the reverse, or the colour format with a depth format's
 * bits; else DRX_FORMAT_UNKNOWN. */
drx_format drx_format_twin(drx_format format);

/* The format that is exactly this one; else DRX_FORMAT_UNKNOWN. */
drx_format drx_format_from_vulkan(VkFormat vulkan);

/* The format to bind for an SpvImageFormat. As in D3D, a 64-bit integer is R32G32_UINT. */
drx_format drx_format_from_spirv(uint32_t image_format);

/* The row that a view of `format` takes, for a resource with this SpvImageFormat.
 * Refuses a format that such a resource cannot have. */
drx_status drx_format_for_view(drx_format format, const drx_resource_info *resource,
                               uint32_t image_format, const drx_format_row **out);

/* Whether Vulkan's format has other channels, which only a sampled view can put right. */
bool drx_format_is_swizzled(drx_format format);

/* Ways to filter that a format may lack. */
enum { DRX_FILTERING_LINEAR = 1 << 0, DRX_FILTERING_MIN_MAX = 1 << 1 };

VkImageAspectFlags drx_format_aspects(const drx_format_row *format);
VkFormatProperties3 drx_format_features(const drx_device *device, VkFormat format);

#endif
