/* Recording clears and copies of textures. */
#include "gpu/texture_commands.h"

#include "base/desc.h"
#include "gpu/list.h"

static drx_status about(const drx_texture *texture, drx_status status)
{
    return status == DRX_OK ? DRX_OK : drx_annotate(status, "texture '%s'", texture->tracked.label);
}

static uint32_t block_along(const drx_texture *texture, size_t axis)
{
    return axis < 2 ? texture->format->info.block : 1;
}

static uint64_t blocks(const drx_texture *texture, const drx_region_desc *region, size_t axis)
{
    return drx_ceil_div(region->size[axis], block_along(texture, axis));
}

static drx_status settle_axis(const drx_texture *texture, drx_region_desc *region, size_t axis)
{
    uint32_t extent = drx_texture_extent(texture, region->mip, axis);
    uint32_t origin = region->origin[axis], *size = &region->size[axis];
    if (origin >= extent || *size > extent - origin)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "origin %" PRIu32 " and size %" PRIu32 " in %c pass mip %" PRIu32
                        "'s %" PRIu32 " texels",
                        origin, *size, "XYZ"[axis], region->mip, extent);
    if (!*size)
        *size = extent - origin;
    uint32_t block = block_along(texture, axis);
    if (origin % block || (*size % block && origin + *size != extent))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "origin %" PRIu32 " and size %" PRIu32 " in %c split a 4x4 block of %s",
                        origin, *size, "XYZ"[axis], texture->format->info.name);
    return DRX_OK;
}

static VkImageSubresourceRange range_of(const drx_region_desc *region)
{
    return (VkImageSubresourceRange){0, region->mip, 1, region->slice, region->slice_count};
}

drx_status drx_region_read(const drx_texture *texture, const drx_region_desc *given,
                           drx_region_desc *out)
{
    DRX_TRY(DRX_DESC_READ(drx_region_desc, out, given));
    out->struct_size = sizeof *out;
    VkImageSubresourceRange range = range_of(out);
    DRX_TRY(drx_texture_settle(texture, &range));
    out->slice_count = range.layerCount;
    for (size_t axis = 0; axis < 3; axis++)
        DRX_TRY(settle_axis(texture, out, axis));
    return DRX_OK;
}

static uint64_t row_count(const drx_texture *texture, const drx_region_desc *region)
{
    return blocks(texture, region, 1) * region->size[2] * region->slice_count;
}

uint64_t drx_region_bytes(const drx_texture *texture, const drx_region_desc *region)
{
    return blocks(texture, region, 0) * texture->format->info.size * row_count(texture, region);
}

static VkImageSubresourceLayers layers_of(const drx_texture *texture, const drx_region_desc *region)
{
    return (VkImageSubresourceLayers){texture->stored->info.depth ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                                  : VK_IMAGE_ASPECT_COLOR_BIT,
                                      region->mip, region->slice, region->slice_count};
}

static VkOffset3D origin_of(const drx_region_desc *region)
{
    const uint32_t *at = region->origin;
    return (VkOffset3D){(int32_t)at[0], (int32_t)at[1], (int32_t)at[2]};
}

static drx_access access_of(drx_texture *texture, const drx_region_desc *region, uint32_t access)
{
    const VkImageSubresourceRange range = range_of(region);
    return drx_texture_access(texture, &range, access);
}

/* Only a wrapped image can be a true depth image on a queue without graphics. */
static drx_status check_transfer(const drx_list *list, const drx_texture *texture, uint32_t access)
{
    if (texture->stored->info.depth &&
        !(list->device->adapter->queue_flags & VK_QUEUE_GRAPHICS_BIT))
        return drx_fail(DRX_UNSUPPORTED, "copies and clears of format %s need a graphics queue",
                        texture->format->info.name);
    return drx_texture_check_use(texture, list->device,
                                 access == DRX_ACCESS_WRITE ? VK_IMAGE_USAGE_TRANSFER_DST_BIT
                                                            : VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
}

/* After this, the command must be recorded. */
static drx_status start(drx_list *list, const drx_access *accesses, size_t count)
{
    DRX_TRY(drx_list_prepare(list, accesses, count));
    drx_list_start_transfer(list, accesses, count);
    return DRX_OK;
}

static VkClearColorValue clear_color(const drx_texture *texture, const drx_clear_desc *desc)
{
    const drx_format_row *format = texture->format;
    VkClearColorValue color = {0};
    for (size_t i = 0; i < 4; i++) {
        uint64_t values = (uint64_t)1 << format->info.bits[i];
        uint64_t sign = format->scalar == DRX_SCALAR_INT ? values / 2 : 0;
        if (format->scalar == DRX_SCALAR_FLOAT)
            color.float32[i] = desc->floats[texture->info.format == DRX_FORMAT_A8_UNORM ? 3 : i];
        else
            color.uint32[i] = (uint32_t)(((desc->integers[i] % values) ^ sign) - sign);
    }
    return color;
}

static drx_status clear(drx_list *list, drx_texture *texture, const drx_clear_desc *given)
{
    drx_clear_desc desc;
    DRX_TRY(DRX_DESC_READ(drx_clear_desc, &desc, given));
    DRX_TRY(check_transfer(list, texture, DRX_ACCESS_WRITE));
    const drx_format_row *format = texture->format;
    if (format->info.block > 1)
        return drx_fail(DRX_INVALID_ARGUMENT, "format %s is compressed, and cannot be cleared",
                        format->info.name);
    bool floats = format->scalar == DRX_SCALAR_FLOAT;
    for (size_t i = 0; i < 4; i++)
        if (floats ? desc.integers[i] != 0 : desc.floats[i] != 0)
            return drx_fail(DRX_INVALID_ARGUMENT, "format %s is cleared with '%s' alone",
                            format->info.name, floats ? "floats" : "integers");
    if (format->info.depth && !(desc.floats[0] >= 0 && desc.floats[0] <= 1))
        return drx_fail(DRX_INVALID_ARGUMENT, "depth %g is not from 0 to 1",
                        (double)desc.floats[0]);
    VkImageSubresourceRange range = {0, desc.mip, desc.mip_count, desc.slice, desc.slice_count};
    DRX_TRY(drx_texture_settle(texture, &range));
    const drx_access access = drx_texture_access(texture, &range, DRX_ACCESS_WRITE);
    DRX_TRY(start(list, &access, 1));
    const VkClearDepthStencilValue depth = {desc.floats[0], 0};
    const VkClearColorValue color = clear_color(texture, &desc);
    if (texture->stored->info.depth)
        list->device->vk.CmdClearDepthStencilImage(list->recording->open, texture->handle,
                                                   VK_IMAGE_LAYOUT_GENERAL, &depth, 1, &range);
    else
        list->device->vk.CmdClearColorImage(list->recording->open, texture->handle,
                                            VK_IMAGE_LAYOUT_GENERAL, &color, 1, &range);
    return DRX_OK;
}

drx_status drx_list_clear_texture(drx_list *list, drx_texture *texture, const drx_clear_desc *desc)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(texture);
    return about(texture, clear(list, texture, desc));
}

static drx_dimension image_dimension(const drx_texture *texture)
{
    return texture->info.dimension == DRX_DIMENSION_CUBE ? DRX_DIMENSION_2D
                                                         : texture->info.dimension;
}

static drx_status check_alike(const drx_texture *to, const drx_texture *from)
{
    const drx_format_info *a = &to->format->info, *b = &from->format->info;
    if (image_dimension(to) != image_dimension(from))
        return drx_fail(DRX_INVALID_ARGUMENT, "it is %dD, and the source is %dD",
                        (int)image_dimension(to), (int)image_dimension(from));
    if (a->size != b->size)
        return drx_fail(DRX_INVALID_ARGUMENT, "formats %s and %s differ in size", a->name, b->name);
    if ((a->depth || b->depth) && a != b)
        return drx_fail(DRX_UNSUPPORTED, "format %s must reach format %s through a buffer", b->name,
                        a->name);
    return DRX_OK;
}

static drx_status read_target(const drx_texture *to, const drx_region_desc *given,
                              const drx_texture *from, const drx_region_desc *source,
                              drx_region_desc *out)
{
    drx_region_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_region_desc, &wanted, given));
    wanted.struct_size = sizeof wanted;
    if (wanted.slice_count && wanted.slice_count != source->slice_count)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "slice_count %" PRIu32 " is not the source's %" PRIu32, wanted.slice_count,
                        source->slice_count);
    wanted.slice_count = source->slice_count;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t size = block_along(to, axis) == block_along(from, axis)
                            ? source->size[axis]
                            : (uint32_t)blocks(from, source, axis) * block_along(to, axis);
        /* The last block may reach past the edge of its mip. */
        uint32_t extent = wanted.mip < to->info.mips ? drx_texture_extent(to, wanted.mip, axis) : 0;
        uint32_t room = extent - DRX_MIN(wanted.origin[axis], extent);
        if (block_along(to, axis) > block_along(from, axis) &&
            drx_round_up(room, block_along(to, axis)) == size)
            size = room;
        if (wanted.size[axis] && wanted.size[axis] != size)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "size %" PRIu32 " in %c is not the source's %" PRIu32,
                            wanted.size[axis], "XYZ"[axis], size);
        wanted.size[axis] = size;
    }
    return drx_region_read(to, &wanted, out);
}

static bool overlap(const drx_region_desc *a, const drx_region_desc *b)
{
    bool meet = a->mip == b->mip && a->slice < b->slice + b->slice_count &&
                b->slice < a->slice + a->slice_count;
    for (size_t i = 0; i < 3; i++)
        meet &=
            a->origin[i] < b->origin[i] + b->size[i] && b->origin[i] < a->origin[i] + a->size[i];
    return meet;
}

drx_status drx_list_copy_texture(drx_list *list, drx_texture *to, const drx_region_desc *to_region,
                                 drx_texture *from, const drx_region_desc *from_region)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(to);
    DRX_REQUIRE(from);
    drx_region_desc source, target;
    DRX_TRY(about(from, check_transfer(list, from, DRX_ACCESS_READ)));
    DRX_TRY(about(from, drx_region_read(from, from_region, &source)));
    DRX_TRY(about(to, check_transfer(list, to, DRX_ACCESS_WRITE)));
    DRX_TRY(about(to, check_alike(to, from)));
    DRX_TRY(about(to, read_target(to, to_region, from, &source, &target)));
    if (to == from && overlap(&source, &target))
        return about(to, drx_fail(DRX_INVALID_ARGUMENT, "a copy in mip %" PRIu32 " overlaps itself",
                                  source.mip));
    const drx_access accesses[] = {access_of(to, &target, DRX_ACCESS_WRITE),
                                   access_of(from, &source, DRX_ACCESS_READ)};
    DRX_TRY(start(list, accesses, 2));
    const VkImageCopy copy = {layers_of(from, &source),
                              origin_of(&source),
                              layers_of(to, &target),
                              origin_of(&target),
                              {source.size[0], source.size[1], source.size[2]}};
    list->device->vk.CmdCopyImage(list->recording->open, from->handle, VK_IMAGE_LAYOUT_GENERAL,
                                  to->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    return DRX_OK;
}

/* Gives `bytes` its size. */
static drx_status check_rows(const drx_texture *texture, const drx_region_desc *region,
                             uint32_t row_pitch, drx_access *bytes)
{
    uint32_t texel = texture->format->info.size;
    uint64_t row = blocks(texture, region, 0) * texel;
    if (bytes->offset % 4 || bytes->offset % texel)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "offset %" PRIu64 " must be a multiple of 4 and of the texel's %" PRIu32,
                        bytes->offset, texel);
    if (row_pitch && (row_pitch < row || row_pitch % texel || row_pitch > INT32_MAX))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "row_pitch %" PRIu32 " must be a multiple of %" PRIu32
                        ", at least the row's %" PRIu64 " bytes and under 2 GiB",
                        row_pitch, texel, row);
    bytes->size = (row_count(texture, region) - 1) * (row_pitch ? row_pitch : row) + row;
    return drx_buffer_check_range(bytes->buffer, bytes->offset, bytes->size);
}

/* `bytes` says which way the copy goes. */
static drx_status copy_rows(drx_list *list, drx_texture *texture, const drx_region_desc *given,
                            drx_access bytes, uint32_t row_pitch)
{
    uint32_t access = bytes.access == DRX_ACCESS_READ ? DRX_ACCESS_WRITE : DRX_ACCESS_READ;
    drx_region_desc region;
    DRX_TRY(check_transfer(list, texture, access));
    DRX_TRY(drx_buffer_check_usage(bytes.buffer, bytes.access == DRX_ACCESS_READ
                                                     ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT
                                                     : VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    DRX_TRY(drx_region_read(texture, given, &region));
    DRX_TRY(check_rows(texture, &region, row_pitch, &bytes));
    const drx_access accesses[] = {bytes, access_of(texture, &region, access)};
    DRX_TRY(start(list, accesses, 2));
    const VkBufferImageCopy copy = {
        .bufferOffset = bytes.offset,
        .bufferRowLength = row_pitch / texture->format->info.size * texture->format->info.block,
        .imageSubresource = layers_of(texture, &region),
        .imageOffset = origin_of(&region),
        .imageExtent = {region.size[0], region.size[1], region.size[2]},
    };
    if (access == DRX_ACCESS_WRITE)
        list->device->vk.CmdCopyBufferToImage(list->recording->open, bytes.buffer->handle,
                                              texture->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    else
        list->device->vk.CmdCopyImageToBuffer(list->recording->open, texture->handle,
                                              VK_IMAGE_LAYOUT_GENERAL, bytes.buffer->handle, 1,
                                              &copy);
    return DRX_OK;
}

drx_status drx_list_copy_to_texture(drx_list *list, drx_texture *to, const drx_region_desc *region,
                                    drx_buffer *from, uint64_t offset, uint32_t row_pitch)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(to);
    DRX_REQUIRE(from);
    const drx_access bytes = {.buffer = from, .offset = offset, .access = DRX_ACCESS_READ};
    return about(to, copy_rows(list, to, region, bytes, row_pitch));
}

drx_status drx_list_copy_from_texture(drx_list *list, drx_buffer *to, uint64_t offset,
                                      uint32_t row_pitch, drx_texture *from,
                                      const drx_region_desc *region)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(to);
    DRX_REQUIRE(from);
    const drx_access bytes = {.buffer = to, .offset = offset, .access = DRX_ACCESS_WRITE};
    return about(from, copy_rows(list, from, region, bytes, row_pitch));
}
