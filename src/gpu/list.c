#include "gpu/list.h"

#include "gpu/engine_image.h"
#include "gpu/handles.h"
#include "gpu/printout.h"

drx_status drx_list_create(drx_device *device, drx_list **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    drx_list *list = DRX_NEW(drx_list);
    if (!list)
        return drx_fail_memory();
    list->device = drx_device_share(device);
    drx_status status = drx_list_reset(list);
    if (status == DRX_OK)
        *out = list;
    else
        drx_list_release(list);
    return status;
}

void drx_list_release(drx_list *list)
{
    if (!list)
        return;
    drx_list_set(list, NULL);
    drx_object_release((drx_object *)list->recording);
    drx_device_release(list->device);
    drx_free(list->declared.items);
    drx_free(list->labels.items);
    drx_arena_free(&list->label_names);
    drx_constants_free(&list->constants);
    drx_free(list->bound.items);
    drx_free(list->descriptors.items);
    drx_free(list->accesses.items);
    drx_free(list);
}

drx_status drx_list_reset(drx_list *list)
{
    DRX_REQUIRE(list);
    drx_recording *old = list->recording;
    DRX_TRY(drx_recording_create(list->device, &list->recording));
    drx_object_release((drx_object *)old);
    drx_list_set(list, NULL);
    atomic_store(&list->cancelled, false);
    list->info = (drx_list_info){0};
    list->declared.count = list->labels.count = list->open_label = 0;
    drx_arena_free(&list->label_names);
    return DRX_OK;
}

void drx_list_set(drx_list *list, drx_list_setting *setting)
{
    if (list->setting)
        list->setting->release(list->setting);
    list->setting = setting;
}

drx_list_setting *drx_list_get_setting(const drx_list *list)
{
    return list->setting;
}

drx_device *drx_list_device(const drx_list *list)
{
    return list->device;
}

const drx_list_info *drx_list_get_info(const drx_list *list)
{
    return list ? &list->info : NULL;
}

drx_status drx_list_prepare(drx_list *list, const drx_access *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        DRX_TRY(drx_buffer_check_device(accesses[i].buffer, list->device));
        DRX_TRY(drx_tracker_keep(&list->recording->tracker, &accesses[i].buffer->object));
    }
    if (list->device->instance.borrowed && !DRX_RESERVE(list->recording->images, count))
        return drx_fail_memory();
    return drx_recording_begin(list->recording);
}

static void order(drx_list *list, const drx_access *accesses, size_t count, bool indirect)
{
    drx_recording *recording = list->recording;
    drx_tracker *tracker = &recording->tracker;
    if (list->device->instance.borrowed)
        drx_engine_images_enter(recording, accesses, count);
    bool waits = indirect && recording->indirect_unordered;
    for (size_t i = 0; !waits && tracker->pending && i < count; i++)
        waits = drx_tracker_conflicts(tracker, &accesses[i]);
    if (waits && indirect)
        drx_recording_barrier(recording);
    else if (waits)
        drx_recording_direct_barrier(recording);
    list->info.barriers += waits;
    for (size_t i = 0; i < count; i++)
        drx_tracker_note(tracker, &accesses[i]);
}

void drx_list_order_indirect(drx_list *list, const drx_access *accesses, size_t count)
{
    order(list, accesses, count, true);
}

void drx_list_start_transfer(drx_list *list, const drx_access *accesses, size_t count)
{
    order(list, accesses, count, false);
    list->info.transfers++;
}

void drx_list_emit_copy(drx_list *list, const drx_access ranges[2])
{
    order(list, ranges, 2, false);
    const VkBufferCopy region = {
        .srcOffset = ranges[1].offset, .dstOffset = ranges[0].offset, .size = ranges[0].size};
    list->device->vk.CmdCopyBuffer(list->recording->open, ranges[1].buffer->handle,
                                   ranges[0].buffer->handle, 1, &region);
    list->info.transfers++;
}

void drx_list_emit_fill(drx_list *list, const drx_access *range, uint32_t value)
{
    order(list, range, 1, false);
    list->device->vk.CmdFillBuffer(list->recording->open, range->buffer->handle, range->offset,
                                   range->size, value);
    list->info.transfers++;
}

static void start_dispatch(drx_list *list, const drx_pipeline *pipeline)
{
    drx_recording *recording = list->recording;
    if (recording->bound != pipeline)
        list->device->vk.CmdBindPipeline(recording->open, VK_PIPELINE_BIND_POINT_COMPUTE,
                                         pipeline->handle);
    recording->bound = pipeline;
    list->info.dispatches++;
}

void drx_list_emit_dispatch(drx_list *list, const drx_pipeline *pipeline, const uint32_t groups[3],
                            const drx_access *accesses, size_t count)
{
    order(list, accesses, count, false);
    start_dispatch(list, pipeline);
    list->device->vk.CmdDispatch(list->recording->open, groups[0], groups[1], groups[2]);
}

void drx_list_emit_indirect(drx_list *list, const drx_pipeline *pipeline,
                            const drx_access *accesses, size_t count)
{
    order(list, accesses, count, true);
    start_dispatch(list, pipeline);
    const drx_access *groups = &accesses[count - 1];
    list->device->vk.CmdDispatchIndirect(list->recording->open, groups->buffer->handle,
                                         groups->offset);
}

drx_status drx_list_copy(drx_list *list, drx_buffer *to, uint64_t to_offset, drx_buffer *from,
                         uint64_t from_offset, uint64_t size)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(to);
    DRX_REQUIRE(from);
    DRX_TRY(drx_buffer_check_range(to, to_offset, size));
    DRX_TRY(drx_buffer_check_range(from, from_offset, size));
    DRX_TRY(drx_buffer_check_usage(to, VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    DRX_TRY(drx_buffer_check_usage(from, VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
    if (to == from && to_offset < from_offset + size && from_offset < to_offset + size)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s': a copy of %" PRIu64 " bytes from offset %" PRIu64
                        " to %" PRIu64 " overlaps itself",
                        to->label, size, from_offset, to_offset);
    const drx_access ranges[] = {{to, to_offset, size, DRX_ACCESS_WRITE},
                                 {from, from_offset, size, DRX_ACCESS_READ}};
    DRX_TRY(drx_list_prepare(list, ranges, 2));
    if (size)
        drx_list_emit_copy(list, ranges);
    return DRX_OK;
}

drx_status drx_list_fill(drx_list *list, drx_buffer *buffer, uint64_t offset, uint64_t size,
                         uint32_t value)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(buffer);
    DRX_TRY(drx_buffer_check_range(buffer, offset, size));
    DRX_TRY(drx_buffer_check_usage(buffer, VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    if (offset % 4 || size % 4)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s': a fill's offset %" PRIu64 " and size %" PRIu64
                        " must be multiples of 4",
                        buffer->label, offset, size);
    const drx_access range = {buffer, offset, size, DRX_ACCESS_WRITE};
    DRX_TRY(drx_list_prepare(list, &range, 1));
    if (size)
        drx_list_emit_fill(list, &range, value);
    return DRX_OK;
}

drx_status drx_list_use(drx_list *list, drx_buffer *buffer, uint32_t access)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(buffer);
    if (!access || (access & ~(uint32_t)(DRX_ACCESS_READ | DRX_ACCESS_WRITE)))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s': access %" PRIu32
                        " must be DRX_ACCESS_READ, DRX_ACCESS_WRITE or both",
                        buffer->label, access);
    DRX_TRY(drx_buffer_check_usage(buffer, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT));
    const drx_access whole = {buffer, 0, buffer->size, access};
    DRX_TRY(drx_list_prepare(list, &whole, 1));
    return DRX_PUSH(list->declared, whole) ? DRX_OK : drx_fail_memory();
}

struct drx_fence {
    drx_device *device;
    uint64_t submission;
};

drx_status drx_list_submit(drx_list *list, drx_fence **fence)
{
    if (fence)
        *fence = NULL;
    DRX_REQUIRE(list);
    DRX_TRY(drx_device_check(list->device));
    DRX_TRY(drx_list_check_labels(list));
    drx_fence *end = fence ? DRX_NEW(drx_fence) : NULL;
    if (fence && !end)
        return drx_fail_memory();
    drx_recording *recording = list->recording;
    recording->cancelled = &list->cancelled;
    drx_status status = recording->print_buffer
                            ? drx_printout_submit(recording)
                            : drx_recording_submit(recording, VK_NULL_HANDLE, &recording->object);
    if (status == DRX_OK && fence) {
        *end = (drx_fence){drx_device_share(list->device), recording->submission};
        *fence = end;
    } else {
        drx_free(end);
    }
    return status;
}

void drx_list_cancel(drx_list *list)
{
    if (list)
        atomic_store(&list->cancelled, true);
}

drx_status drx_fence_wait(drx_fence *fence, uint64_t timeout_ns)
{
    DRX_REQUIRE(fence);
    return drx_queue_wait(fence->device, fence->submission, timeout_ns);
}

void drx_fence_release(drx_fence *fence)
{
    if (fence)
        drx_device_release(fence->device);
    drx_free(fence);
}
