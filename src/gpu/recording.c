#include "gpu/recording.h"

#include "gpu/engine_list.h"

#include <string.h>

static void destroy(drx_object *object)
{
    drx_recording *recording = (drx_recording *)object;
    drx_device *device = object->device;
    for (size_t i = 0; i < recording->command_pools.count; i++)
        device->vk.DestroyCommandPool(device->handle, recording->command_pools.items[i], NULL);
    for (size_t i = 0; i < recording->descriptor_pools.count; i++)
        device->vk.DestroyDescriptorPool(device->handle, recording->descriptor_pools.items[i],
                                         NULL);
    for (size_t i = 0; i < recording->views.count; i++)
        device->vk.DestroyBufferView(device->handle, recording->views.items[i], NULL);
    for (size_t i = 0; i < recording->query_pools.count; i++)
        device->vk.DestroyQueryPool(device->handle, recording->query_pools.items[i], NULL);
    for (size_t i = 0; i < recording->loops.count; i++) {
        device->vk.DestroyQueryPool(device->handle, recording->loops.items[i].times, NULL);
        drx_free(recording->loops.items[i].tags);
    }
    for (drx_watcher *watcher; (watcher = recording->watchers) != NULL;) {
        recording->watchers = watcher->earlier;
        watcher->kind->destroy(watcher);
    }
    drx_free(recording->loops.items);
    drx_free(recording->latches.items);
    drx_free(recording->images.items);
    drx_free((void *)recording->command_pools.items);
    drx_free((void *)recording->segments.items);
    drx_free((void *)recording->descriptor_pools.items);
    drx_free((void *)recording->views.items);
    drx_free((void *)recording->query_pools.items);
    drx_free(recording->print_sites.items);
    drx_tracker_free(&recording->tracker);
}

drx_status drx_recording_create(drx_device *device, drx_recording **out)
{
    DRX_TRY(drx_device_check(device));
    drx_recording *recording = drx_object_new(sizeof *recording, device, destroy);
    if (!recording)
        return DRX_OUT_OF_MEMORY;
    *out = recording;
    return DRX_OK;
}

#define DISPATCH_STAGES                                                                            \
    (VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT)
#define DISPATCH_ACCESS                                                                            \
    (VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT |                                  \
     VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_2_UNIFORM_READ_BIT)
#define OUR_STAGES (DISPATCH_STAGES | VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT)

static void emit_barrier(const drx_recording *recording, VkPipelineStageFlags2 before,
                         VkPipelineStageFlags2 stages, VkAccessFlags2 access)
{
    const VkMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = before,
        .srcAccessMask = VK_ACCESS_2_SHADER_WRITE_BIT |
                         (before == OUR_STAGES ? VK_ACCESS_2_TRANSFER_WRITE_BIT : 0),
        .dstStageMask = stages,
        .dstAccessMask = access,
    };
    const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &barrier};
    recording->object.device->vk.CmdPipelineBarrier2(recording->open, &info);
}

#define TRANSFER_ACCESS (VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT)

void drx_recording_barrier(drx_recording *recording)
{
    emit_barrier(recording, OUR_STAGES, OUR_STAGES, DISPATCH_ACCESS | TRANSFER_ACCESS);
    drx_tracker_barrier(&recording->tracker);
    recording->indirect_unordered = false;
}

void drx_recording_direct_barrier(drx_recording *recording)
{
    emit_barrier(recording, OUR_STAGES, OUR_STAGES & ~VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT,
                 (DISPATCH_ACCESS & ~VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT) | TRANSFER_ACCESS);
    drx_tracker_barrier(&recording->tracker);
    recording->indirect_unordered = true;
}

void drx_recording_dispatch_barrier(drx_recording *recording)
{
    emit_barrier(recording, DISPATCH_STAGES, DISPATCH_STAGES, DISPATCH_ACCESS);
}

static drx_status check_whole(const drx_recording *recording)
{
    if (recording->broken != DRX_OK)
        return drx_fail(recording->broken, "the driver failed to record the list; reset it");
    return DRX_OK;
}

void drx_recording_open(drx_recording *recording, VkCommandBuffer commands)
{
    recording->open = commands;
    recording->bound = NULL;
    recording->indirect_unordered = false;
    /* Whatever ran before, in this list or another, is unknown here. */
    if (recording->object.device->instance.borrowed)
        drx_engine_enter(recording);
    else
        drx_recording_barrier(recording);
}

/* NVIDIA's driver takes longer for each command the more a pool holds: seven times as long at a
 * million. */
enum { POOL_COMMANDS = 8192 };

static drx_status begin_commands(drx_recording *recording, VkCommandBuffer *out)
{
    drx_device *device = recording->object.device;
    const char *action = "starting a command list";
    if (!DRX_RESERVE(recording->segments, 2) || !DRX_RESERVE(recording->command_pools, 1))
        return drx_fail_memory();
    VkCommandPool *pools = recording->command_pools.items;
    size_t *count = &recording->command_pools.count;
    if (!*count || recording->pool_commands >= POOL_COMMANDS) {
        const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                              .queueFamilyIndex = device->adapter->queue_family};
        DRX_TRY(drx_vk(device->vk.CreateCommandPool(device->handle, &pool, NULL, &pools[*count]),
                       action));
        ++*count;
        recording->pool_commands = 0;
    }
    const VkCommandBufferAllocateInfo allocate = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pools[*count - 1],
        .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    DRX_TRY(drx_vk(device->vk.AllocateCommandBuffers(device->handle, &allocate, out), action));
    return drx_vk(device->vk.BeginCommandBuffer(*out, &begin), action);
}

static drx_status end_commands(drx_recording *recording)
{
    recording->broken = drx_vk(recording->object.device->vk.EndCommandBuffer(recording->open),
                               "ending a command list");
    recording->segments.items[recording->segments.count++] = recording->open;
    recording->open = VK_NULL_HANDLE;
    return recording->broken;
}

/* The two are always submitted together, so no barrier comes between them. */
static drx_status continue_in_new_pool(drx_recording *recording)
{
    VkCommandBuffer commands;
    DRX_TRY(begin_commands(recording, &commands));
    DRX_TRY(end_commands(recording));
    recording->open = commands;
    recording->bound = NULL;
    return DRX_OK;
}

drx_status drx_recording_begin(drx_recording *recording)
{
    DRX_TRY(drx_device_check(recording->object.device));
    if (recording->open)
        return recording->for_engine || ++recording->pool_commands < POOL_COMMANDS
                   ? DRX_OK
                   : continue_in_new_pool(recording);
    if (recording->for_engine)
        return drx_fail(DRX_INVALID_ARGUMENT, "the list has given the engine's command buffer "
                                              "back; call drx_vulkan_list_begin(), or reset it");
    DRX_TRY(check_whole(recording));
    VkCommandBuffer commands;
    DRX_TRY(begin_commands(recording, &commands));
    drx_recording_open(recording, commands);
    return DRX_OK;
}

drx_status drx_recording_end(drx_recording *recording)
{
    if (!recording->open)
        return check_whole(recording);
    if (recording->object.device->instance.borrowed)
        drx_engine_leave(recording);
    else
        emit_barrier(recording, OUR_STAGES, VK_PIPELINE_STAGE_2_HOST_BIT,
                     VK_ACCESS_2_HOST_READ_BIT | VK_ACCESS_2_HOST_WRITE_BIT);
    return end_commands(recording);
}

/* Pools double in size, so that a short list takes little and a long one few calls. */
static drx_status add_descriptor_pool(drx_recording *recording, const drx_pipeline *pipeline)
{
    drx_device *device = recording->object.device;
    uint32_t sets = 16U << DRX_MIN(recording->descriptor_pools.count, 8);
    VkDescriptorPoolSize sizes[DRX_DESCRIPTOR_TYPES];
    for (uint32_t i = 0; i < DRX_DESCRIPTOR_TYPES; i++)
        sizes[i] = (VkDescriptorPoolSize){(VkDescriptorType)(DRX_FIRST_DESCRIPTOR_TYPE + i),
                                          sets * (pipeline->descriptors[i] + 1)};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = sets,
                                             .poolSizeCount = DRX_DESCRIPTOR_TYPES,
                                             .pPoolSizes = sizes};
    if (!DRX_RESERVE(recording->descriptor_pools, 1))
        return drx_fail_memory();
    VkDescriptorPool *pool = &recording->descriptor_pools.items[recording->descriptor_pools.count];
    DRX_TRY(drx_vk(device->vk.CreateDescriptorPool(device->handle, &info, NULL, pool),
                   "creating a descriptor pool"));
    recording->descriptor_pools.count++;
    recording->sets_left = sets;
    for (size_t i = 0; i < DRX_DESCRIPTOR_TYPES; i++)
        recording->descriptors_left[i] = sizes[i].descriptorCount;
    return DRX_OK;
}

drx_status drx_recording_descriptor_set(drx_recording *recording, const drx_pipeline *pipeline,
                                        VkDescriptorSet *out)
{
    bool fits = recording->sets_left != 0;
    for (size_t i = 0; i < DRX_DESCRIPTOR_TYPES; i++)
        fits &= pipeline->descriptors[i] <= recording->descriptors_left[i];
    if (!fits)
        DRX_TRY(add_descriptor_pool(recording, pipeline));
    recording->sets_left--;
    for (size_t i = 0; i < DRX_DESCRIPTOR_TYPES; i++)
        recording->descriptors_left[i] -= pipeline->descriptors[i];

    drx_device *device = recording->object.device;
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = recording->descriptor_pools.items[recording->descriptor_pools.count - 1],
        .descriptorSetCount = 1,
        .pSetLayouts = &pipeline->set_layout,
    };
    return drx_vk(device->vk.AllocateDescriptorSets(device->handle, &info, out),
                  "allocating descriptors");
}

drx_status drx_recording_view(drx_recording *recording, const drx_access *range, VkFormat format,
                              bool writable, VkBufferView *out)
{
    drx_device *device = recording->object.device;
    const VkBufferUsageFlags2CreateInfoKHR usage = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
        .usage = writable ? VK_BUFFER_USAGE_2_STORAGE_TEXEL_BUFFER_BIT_KHR
                          : VK_BUFFER_USAGE_2_UNIFORM_TEXEL_BUFFER_BIT_KHR};
    const VkBufferViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
        .pNext = device->adapter->features.maintenance5.maintenance5 ? &usage : NULL,
        .buffer = range->buffer->handle,
        .format = format,
        .offset = range->offset,
        .range = range->size,
    };
    DRX_TRY(drx_tracker_keep(&recording->tracker, &range->buffer->object));
    if (!DRX_RESERVE(recording->views, 1))
        return drx_fail_memory();
    DRX_TRY(drx_vk(device->vk.CreateBufferView(device->handle, &info, NULL, out),
                   "creating a typed view"));
    recording->views.items[recording->views.count++] = *out;
    return DRX_OK;
}

/* No device asks for more than 256 of an offset, or checks bounds in larger steps. */
enum { UPLOAD_ALIGNMENT = 256, FIRST_UPLOAD_BYTES = 16 << 10, MAX_UPLOAD_BYTES = 4 << 20 };

drx_status drx_recording_upload(drx_recording *recording, const void *data, uint64_t size,
                                drx_buffer **buffer, uint64_t *offset)
{
    uint64_t padded = drx_round_up(size, UPLOAD_ALIGNMENT);
    drx_buffer *block = recording->upload;
    if (!block || padded > block->size - recording->upload_used) {
        uint64_t next = block ? DRX_MIN(block->size * 2, MAX_UPLOAD_BYTES) : FIRST_UPLOAD_BYTES;
        DRX_TRY(drx_buffer_allocate(recording->object.device, DRX_HEAP_UPLOAD,
                                    DRX_MAX(padded, next), "bound data", &block));
        drx_status status = drx_tracker_keep(&recording->tracker, &block->object);
        drx_object_release(&block->object);
        DRX_TRY(status);
        recording->upload = block;
        recording->upload_used = 0;
    }
    char *to = (char *)block->mapped + recording->upload_used;
    memcpy(to, data, size);
    memset(to + size, 0, padded - size);
    *buffer = block;
    *offset = recording->upload_used;
    recording->upload_used += padded;
    return DRX_OK;
}
