#include "gpu/queue.h"

#include "gpu/device.h"

typedef struct drx_submission {
    struct drx_submission *next;
    drx_object *owner;
    drx_watcher *watchers, *watchers_end;
    uint64_t number;
} drx_submission;

drx_status drx_queue_open(drx_device *device)
{
    drx_queue *queue = &device->queue;
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = &type};
    VkSemaphore timeline;
    DRX_TRY(drx_vk(device->vk.CreateSemaphore(device->handle, &info, NULL, &timeline),
                   "creating the queue's timeline"));
    queue->timeline = timeline;
    drx_mutex_init(&queue->mutex);
    drx_mutex_init(&queue->retiring);
    drx_mutex_init(&queue->turn);
    return DRX_OK;
}

/* The watchers come latest first, so the earliest fault is the one that stays. */
static void take_faults(drx_queue *queue, const drx_submission *ended)
{
    bool has_earlier = queue->fault != DRX_OK;
    for (drx_watcher *watcher = ended->watchers; watcher != ended->watchers_end;
         watcher = watcher->earlier) {
        drx_text text = {0};
        drx_status fault = watcher->kind->take_fault(watcher, &text);
        if (fault == DRX_OK || has_earlier) {
            drx_text_free(&text);
            continue;
        }
        drx_text_free(&queue->fault_text);
        queue->fault = fault;
        queue->fault_text = text;
        queue->fault_number = ended->number;
    }
}

/* Forgets the submissions up to `number`. Their owners are destroyed outside `mutex`. */
static void retire(drx_queue *queue, uint64_t number)
{
    drx_mutex_lock(&queue->retiring);
    for (;;) {
        drx_mutex_lock(&queue->mutex);
        drx_submission *ended = queue->oldest;
        if (ended && ended->number <= number)
            queue->oldest = ended->next;
        else
            ended = NULL;
        drx_mutex_unlock(&queue->mutex);
        if (!ended)
            break;
        take_faults(queue, ended);
        drx_object_release(ended->owner);
        drx_free(ended);
    }
    drx_mutex_unlock(&queue->retiring);
}

/* Submission `known` has ended, even if the driver has no memory to say how many more have. */
static void retire_ended(drx_device *device, uint64_t known)
{
    uint64_t ended;
    VkResult result =
        device->vk.GetSemaphoreCounterValue(device->handle, device->queue.timeline, &ended);
    if (result == VK_ERROR_DEVICE_LOST)
        atomic_store(&device->lost, true);
    retire(&device->queue, result == VK_SUCCESS ? ended : known);
}

static VkResult wait_for(drx_device *device, uint64_t number, uint64_t timeout_ns)
{
    const VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &device->queue.timeline,
        .pValues = &number,
    };
    return device->vk.WaitSemaphores(device->handle, &info, timeout_ns);
}

/* A wait that ran out of memory has not waited, and what comes next frees what the work uses. On a
 * lost device the wait returns, and nothing runs any more. */
static void drain(drx_device *device)
{
    enum { TRIES = 1000 };
    for (int i = 0; i < TRIES; i++) {
        VkResult result = device->instance.borrowed
                              ? wait_for(device, atomic_load(&device->queue.submitted), DRX_FOREVER)
                              : device->vk.DeviceWaitIdle(device->handle);
        if (result != VK_ERROR_OUT_OF_HOST_MEMORY && result != VK_ERROR_OUT_OF_DEVICE_MEMORY)
            return;
    }
}

void drx_queue_close(drx_device *device)
{
    drx_queue *queue = &device->queue;
    if (!queue->timeline)
        return;
    drain(device);
    retire(queue, UINT64_MAX);
    device->vk.DestroySemaphore(device->handle, queue->timeline, NULL);
    drx_mutex_destroy(&queue->mutex);
    drx_mutex_destroy(&queue->retiring);
    drx_mutex_destroy(&queue->turn);
    drx_text_free(&queue->fault_text);
}

/* Vulkan orders a binding with nothing else, so it waits for the submission before it, and the one
 * after it waits for it. That keeps the timeline rising. The caller holds `mutex`. */
static VkResult hand_over(drx_device *device, const drx_batch *batch, uint64_t number)
{
    drx_queue *queue = &device->queue;
    uint64_t previous = number - 1;
    uint32_t waits = batch->binding || (previous && previous == queue->last_binding);
    const VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = waits,
        .pWaitSemaphoreValues = &previous,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &number,
    };
    if (batch->binding) {
        const VkBindSparseInfo info = {
            .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
            .pNext = &values,
            .waitSemaphoreCount = waits,
            .pWaitSemaphores = &queue->timeline,
            .bufferBindCount = 1,
            .pBufferBinds = batch->binding,
            .signalSemaphoreCount = 1,
            .pSignalSemaphores = &queue->timeline,
        };
        return device->vk.QueueBindSparse(queue->handle, 1, &info, VK_NULL_HANDLE);
    }
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = &values,
        .waitSemaphoreCount = waits,
        .pWaitSemaphores = &queue->timeline,
        .pWaitDstStageMask = &(const VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
        .commandBufferCount = batch->count,
        .pCommandBuffers = batch->commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &queue->timeline,
    };
    return device->vk.QueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE);
}

drx_status drx_queue_submit(drx_device *device, const drx_batch *batch, uint64_t *number)
{
    drx_queue *queue = &device->queue;
    drx_submission *submission = DRX_NEW(drx_submission);
    if (!submission)
        return drx_fail_memory();
    *submission = (drx_submission){
        .owner = batch->owner, .watchers = batch->watchers, .watchers_end = batch->watchers_end};

    if (queue->lock)
        queue->lock(queue->lock_user, queue->handle);
    drx_mutex_lock(&queue->mutex);
    submission->number = atomic_load(&queue->submitted) + 1;
    VkResult result = hand_over(device, batch, submission->number);
    if (result == VK_SUCCESS) {
        if (batch->binding)
            queue->last_binding = submission->number;
        drx_object_retain(batch->owner);
        *(queue->oldest ? &queue->newest->next : &queue->oldest) = submission;
        queue->newest = submission;
        *number = submission->number;
        atomic_store(&queue->submitted, *number);
    } else {
        drx_free(submission);
    }
    /* Layer 1.4.341 crashes on an earlier submission that has ended but that it has not retired:
     * https://github.com/KhronosGroup/Vulkan-ValidationLayers/issues/12956 */
    if (device->instance.gpu_assisted)
        (void)device->vk.DeviceWaitIdle(device->handle);
    drx_mutex_unlock(&queue->mutex);
    if (queue->unlock)
        queue->unlock(queue->lock_user, queue->handle);

    retire_ended(device, 0);
    return drx_device_result(device, result, "submitting work");
}

drx_status drx_queue_settle(drx_device *device, uint64_t number, uint64_t timeout_ns)
{
    DRX_TRY(drx_device_check(device));
    DRX_TRY(
        drx_device_result(device, wait_for(device, number, timeout_ns), "waiting for the device"));
    retire_ended(device, number);
    return drx_device_check(device);
}

drx_status drx_queue_wait(drx_device *device, uint64_t number, uint64_t timeout_ns)
{
    drx_queue *queue = &device->queue;
    DRX_TRY(drx_queue_settle(device, number, timeout_ns));
    drx_status status = DRX_OK;
    drx_mutex_lock(&queue->retiring);
    if (queue->fault != DRX_OK && queue->fault_number <= number) {
        status = drx_fail(queue->fault, "%s", drx_text_string(&queue->fault_text));
        queue->fault = DRX_OK;
    }
    drx_mutex_unlock(&queue->retiring);
    return status;
}
