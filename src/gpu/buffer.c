#include "gpu/buffer.h"

#include "base/desc.h"
#include "gpu/buffer_parts.h"
#include "gpu/handles.h"

#include <directrix/vulkan.h>

#include <string.h>

/* D3D12's alignment for constant buffers, and DirectML's for temporary and persistent ones. */
enum { BUFFER_ALIGNMENT = 256 };

static const char dml_tag;

static void destroy(drx_object *object)
{
    drx_buffer *buffer = (drx_buffer *)object;
    if (buffer->address)
        drx_buffer_withdraw(buffer);
    if (buffer->memory)
        vmaDestroyBuffer(object->device->allocator, buffer->handle, buffer->memory);
    drx_buffer_parts_destroy(buffer);
    drx_free(buffer->label);
}

static VmaAllocationCreateInfo placement(drx_heap heap)
{
    if (heap == DRX_HEAP_DEVICE)
        return (VmaAllocationCreateInfo){.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
                                         .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    return (VmaAllocationCreateInfo){
        .flags = VMA_ALLOCATION_CREATE_MAPPED_BIT |
                 (heap == DRX_HEAP_UPLOAD ? VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT
                                          : VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT),
        .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST,
        .requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    };
}

static drx_status new_buffer(drx_device *device, uint64_t size, const char *label, drx_buffer **out)
{
    drx_buffer *buffer = drx_object_new(sizeof *buffer, device, destroy);
    if (!buffer)
        return DRX_OUT_OF_MEMORY;
    buffer->size = size;
    buffer->dml_tag = &dml_tag;
    buffer->label = drx_strdup(label);
    if (!buffer->label) {
        drx_object_release(&buffer->object);
        return drx_fail_memory();
    }
    *out = buffer;
    return DRX_OK;
}

static void read_address(drx_buffer *buffer)
{
    drx_device *device = buffer->object.device;
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer->handle};
    buffer->address = device->vk.GetBufferDeviceAddress(device->handle, &info);
    drx_buffer_enrol(buffer);
}

static drx_status create_handle(drx_buffer *buffer, drx_heap heap)
{
    drx_device *device = buffer->object.device;
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = drx_round_up(buffer->size, 4), /* a fill takes whole words */
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    if (info.size > device->adapter->max_allocation_bytes)
        return drx_buffer_parts_create(buffer, &info);
    VmaAllocationCreateInfo where = placement(heap);
    /* The best fit would try every gap that alignment has left, though none can serve. */
    if (info.size < BUFFER_ALIGNMENT)
        where.flags |= VMA_ALLOCATION_CREATE_STRATEGY_MIN_TIME_BIT;
    VmaAllocationInfo placed;
    DRX_TRY(drx_vk(vmaCreateBufferWithAlignment(device->allocator, &info, &where, BUFFER_ALIGNMENT,
                                                &buffer->handle, &buffer->memory, &placed),
                   "allocating its memory"));
    buffer->mapped = heap == DRX_HEAP_DEVICE ? NULL : placed.pMappedData;
    return DRX_OK;
}

/* Released buffers last until the queue notices that their work has ended, so it is asked first,
 * and when memory is short, waited for. */
static drx_status create_after_reclaiming(drx_buffer *buffer, drx_heap heap)
{
    drx_device *device = buffer->object.device;
    DRX_TRY(drx_queue_wait(device, 0, 0));
    drx_status status = create_handle(buffer, heap);
    if (status != DRX_OUT_OF_MEMORY)
        return status;
    DRX_TRY(drx_queue_settle(device, atomic_load(&device->queue.submitted), device->timeout_ns));
    return create_handle(buffer, heap);
}

drx_status drx_buffer_allocate(drx_device *device, drx_heap heap, uint64_t size, const char *label,
                               drx_buffer **out)
{
    uint64_t limit = device->adapter->info.max_buffer_bytes;
    if (size > limit)
        return drx_fail(DRX_UNSUPPORTED,
                        "buffer '%s': size %" PRIu64 " exceeds the device's limit of %" PRIu64
                        " (maxBufferSize)",
                        label, size, limit);
    limit = device->adapter->max_allocation_bytes;
    if (size > limit && heap != DRX_HEAP_DEVICE)
        return drx_fail(DRX_UNSUPPORTED,
                        "buffer '%s': size %" PRIu64 " exceeds the device's limit of %" PRIu64
                        " outside the device heap (maxMemoryAllocationSize)",
                        label, size, limit);
    drx_buffer *buffer;
    DRX_TRY(new_buffer(device, size, label, &buffer));
    drx_status status = create_after_reclaiming(buffer, heap);
    if (status == DRX_OK && buffer->parts)
        status = drx_buffer_parts_bind(buffer);
    if (status != DRX_OK) {
        drx_object_release(&buffer->object);
        return drx_annotate(status, "buffer '%s' of %" PRIu64 " bytes", label, size);
    }
    read_address(buffer);
    *out = buffer;
    return DRX_OK;
}

drx_status drx_vulkan_buffer_wrap(drx_device *device, const drx_vulkan_buffer_desc *desc,
                                  drx_buffer **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(desc);
    DRX_TRY(drx_device_check(device));
    drx_vulkan_buffer_desc given;
    DRX_TRY(DRX_DESC_READ(drx_vulkan_buffer_desc, &given, desc));
    const char *label = given.label ? given.label : "unnamed";
    if (!device->instance.borrowed)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s': only a device from drx_vulkan_device_create() can wrap one",
                        label);
    if (!given.buffer || !given.size || !given.usage)
        return drx_fail(DRX_INVALID_ARGUMENT, "buffer '%s': give its 'buffer', 'size' and 'usage'",
                        label);
    drx_buffer *buffer;
    DRX_TRY(new_buffer(device, given.size, label, &buffer));
    buffer->handle = given.buffer;
    buffer->missing_usage = ~given.usage;
    if (given.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
        read_address(buffer);
    *out = drx_handle_open(&buffer->object);
    return DRX_OK;
}

drx_status drx_buffer_check_usage(const drx_buffer *buffer, VkBufferUsageFlags usage)
{
    static const struct {
        VkBufferUsageFlags bit;
        const char *name;
    } usages[] = {
#define USAGE(name) {VK_BUFFER_USAGE_##name##_BIT, #name}
        USAGE(TRANSFER_SRC),         USAGE(TRANSFER_DST),          USAGE(UNIFORM_TEXEL_BUFFER),
        USAGE(STORAGE_TEXEL_BUFFER), USAGE(UNIFORM_BUFFER),        USAGE(STORAGE_BUFFER),
        USAGE(INDIRECT_BUFFER),      USAGE(SHADER_DEVICE_ADDRESS),
#undef USAGE
    };
    for (size_t i = 0; (buffer->missing_usage & usage) && i < DRX_COUNT(usages); i++)
        if (usages[i].bit == usage)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "buffer '%s' needs VK_BUFFER_USAGE_%s_BIT for this, and was wrapped "
                            "without it",
                            buffer->label, usages[i].name);
    return DRX_OK;
}

drx_status drx_buffer_check_range(const drx_buffer *buffer, uint64_t offset, uint64_t size)
{
    if (!drx_range_fits(offset, size, buffer->size))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s': %" PRIu64 " bytes at offset %" PRIu64
                        " pass its size of %" PRIu64,
                        buffer->label, size, offset, buffer->size);
    return DRX_OK;
}

drx_status drx_buffer_check_device(const drx_buffer *buffer, const drx_device *device)
{
    if (buffer->object.device != device)
        return drx_fail(DRX_INVALID_ARGUMENT, "buffer '%s' belongs to another device",
                        buffer->label);
    return DRX_OK;
}

drx_buffer *drx_buffer_share(drx_buffer *buffer)
{
    drx_object_retain(&buffer->object);
    return drx_handle_open(&buffer->object);
}

void drx_buffer_release(drx_buffer *buffer)
{
    drx_handle_release((drx_object *)buffer);
}

uint64_t drx_buffer_size(const drx_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

uint64_t drx_buffer_address(const drx_buffer *buffer)
{
    return buffer ? buffer->address : 0;
}

drx_device *drx_buffer_device(const drx_buffer *buffer)
{
    return buffer->object.device;
}

const char *drx_buffer_label(const drx_buffer *buffer)
{
    return buffer->label;
}

struct ID3D12Resource *drx_buffer_as_dml(drx_buffer *buffer)
{
    return buffer ? (struct ID3D12Resource *)&buffer->dml_tag : NULL;
}

drx_buffer *drx_buffer_from_dml(struct ID3D12Resource *resource)
{
    const void *tag = NULL;
    if (resource)
        memcpy((void *)&tag, resource, sizeof tag);
    if (tag != &dml_tag)
        return NULL;
    return (drx_buffer *)((char *)resource - offsetof(drx_buffer, dml_tag));
}
