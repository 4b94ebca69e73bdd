#include "gpu/buffer_parts.h"

/* A driver may refuse an allocation that is only just within its limit. */
enum { PART_BYTES = 1 << 30 };

typedef struct drx_buffer_parts {
    uint32_t count;
    VmaAllocation *allocations;
    VkSparseMemoryBind *binds;
} drx_buffer_parts;

void drx_buffer_parts_destroy(drx_buffer *buffer)
{
    drx_device *device = buffer->object.device;
    drx_buffer_parts *parts = buffer->parts;
    if (!parts)
        return;
    device->vk.DestroyBuffer(device->handle, buffer->handle, NULL);
    for (uint32_t i = 0; i < parts->count; i++)
        vmaFreeMemory(device->allocator, parts->allocations[i]);
    drx_free((void *)parts->allocations);
    drx_free(parts->binds);
    drx_free(parts);
    buffer->handle = VK_NULL_HANDLE;
    buffer->parts = NULL;
}

static drx_status allocate_parts(drx_device *device, const VkMemoryRequirements *whole,
                                 drx_buffer_parts *parts)
{
    uint64_t step = DRX_MIN(PART_BYTES, device->adapter->max_allocation_bytes);
    step -= step % whole->alignment;
    uint64_t count = drx_ceil_div(whole->size, step);
    parts->allocations = (VmaAllocation *)drx_alloc(count, sizeof(VmaAllocation));
    parts->binds = drx_alloc(count, sizeof *parts->binds);
    if (!parts->allocations || !parts->binds)
        return drx_fail_memory();
    const VmaAllocationCreateInfo where = {.flags = VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT,
                                           .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    for (uint64_t offset = 0; offset < whole->size; offset += step) {
        VkMemoryRequirements part = *whole;
        part.size = DRX_MIN(step, whole->size - offset);
        VmaAllocationInfo placed;
        DRX_TRY(drx_vk(vmaAllocateMemory(device->allocator, &part, &where,
                                         &parts->allocations[parts->count], &placed),
                       "allocating its memory"));
        parts->binds[parts->count++] = (VkSparseMemoryBind){.resourceOffset = offset,
                                                            .size = part.size,
                                                            .memory = placed.deviceMemory,
                                                            .memoryOffset = placed.offset};
    }
    return DRX_OK;
}

static drx_status create(drx_buffer *buffer, const VkBufferCreateInfo *info)
{
    drx_device *device = buffer->object.device;
    VkBufferCreateInfo sparse = *info;
    sparse.flags |= VK_BUFFER_CREATE_SPARSE_BINDING_BIT;
    VkBuffer handle;
    DRX_TRY(drx_vk(device->vk.CreateBuffer(device->handle, &sparse, NULL, &handle), "creating it"));
    buffer->handle = handle;
    VkMemoryRequirements whole;
    device->vk.GetBufferMemoryRequirements(device->handle, handle, &whole);
    return allocate_parts(device, &whole, buffer->parts);
}

drx_status drx_buffer_parts_create(drx_buffer *buffer, const VkBufferCreateInfo *info)
{
    buffer->parts = DRX_NEW(drx_buffer_parts);
    if (!buffer->parts)
        return drx_fail_memory();
    drx_status status = create(buffer, info);
    if (status != DRX_OK)
        drx_buffer_parts_destroy(buffer);
    return status;
}

drx_status drx_buffer_parts_bind(drx_buffer *buffer)
{
    drx_device *device = buffer->object.device;
    const VkSparseBufferMemoryBindInfo binding = {buffer->handle, buffer->parts->count,
                                                  buffer->parts->binds};
    const drx_batch batch = {.binding = &binding, .owner = &buffer->object};
    uint64_t number;
    drx_mutex_lock(&device->queue.turn);
    drx_status status = drx_queue_submit(device, &batch, &number);
    drx_mutex_unlock(&device->queue.turn);
    DRX_TRY(status);
    /* An engine's own submissions do not wait on our timeline. */
    return drx_queue_settle(device, number, device->timeout_ns);
}
