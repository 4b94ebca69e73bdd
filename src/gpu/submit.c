/* Submitting a recording: its segments in order, and each of its loops until it ends. */
#include "gpu/engine_list.h"
#include "gpu/recording.h"

/* A recording on its way to the queue. */
typedef struct progress {
    drx_recording *recording;
    size_t segments;       /* queued so far */
    drx_watcher *watchers; /* the last whose work is queued */
} progress;

/* Queues the segments up to `end`, then `extra` so many times. */
static drx_status queue(progress *at, size_t end, VkCommandBuffer extra, uint32_t times,
                        drx_batch batch)
{
    drx_recording *recording = at->recording;
    size_t first = at->segments, count = end - first + times;
    VkCommandBuffer *commands = (VkCommandBuffer *)drx_alloc(count, sizeof(VkCommandBuffer));
    if (!commands)
        return drx_fail_memory();
    for (size_t i = 0; i < count; i++)
        commands[i] = first + i < end ? recording->segments.items[first + i] : extra;
    at->segments = end;
    batch.commands = commands;
    batch.count = (uint32_t)count;
    drx_status status = drx_queue_submit(recording->object.device, &batch, &recording->submission);
    drx_free((void *)commands);
    DRX_TRY(status);
    drx_tracker_submitted(&recording->tracker, recording->submission);
    return DRX_OK;
}

static drx_status pass_times(const drx_recording *recording, const drx_loop *loop, uint32_t first,
                             uint32_t count)
{
    for (uint32_t i = first; i < first + count; i++) {
        double seconds;
        DRX_TRY(drx_time_between(recording->object.device, loop->times, 2 * i, loop->times,
                                 2 * i + 1, &seconds));
        loop->watcher->kind->add_time(loop->watcher, loop->tags[i], seconds);
    }
    return DRX_OK;
}

static drx_status run_loop(progress *at, const drx_loop *loop)
{
    drx_recording *recording = at->recording;
    drx_device *device = recording->object.device;
    drx_watcher *watcher = loop->watcher;
    uint32_t rounds = watcher->kind->begin(watcher);
    do {
        if (atomic_load(recording->cancelled))
            return drx_fail(DRX_CANCELLED, "the list is cancelled, so a work graph is given up");
        const drx_batch batch = {
            .owner = &recording->object, .watchers = watcher, .watchers_end = at->watchers};
        DRX_TRY(queue(at, loop->after, loop->body, rounds, batch));
        at->watchers = watcher->earlier;
        drx_status status = drx_queue_settle(device, recording->submission, device->timeout_ns);
        if (status == DRX_TIMEOUT)
            return drx_annotate(status, "a work graph is given up, with the rest of its list");
        DRX_TRY(status);
        DRX_TRY(rounds ? pass_times(recording, loop, loop->timed_before, loop->timed_within)
                       : pass_times(recording, loop, 0, loop->timed_before));
        rounds = watcher->kind->more(watcher);
    } while (rounds);
    at->watchers = watcher;
    return DRX_OK;
}

static drx_status queue_all(progress *at, VkCommandBuffer last, drx_object *owner)
{
    drx_recording *recording = at->recording;
    for (size_t i = 0; i < recording->loops.count; i++)
        DRX_TRY(run_loop(at, &recording->loops.items[i]));
    if (recording->loops.count && at->segments == recording->segments.count && !last)
        return DRX_OK;
    const drx_batch batch = {
        .owner = owner, .watchers = recording->watchers, .watchers_end = at->watchers};
    return queue(at, recording->segments.count, last, last != VK_NULL_HANDLE, batch);
}

drx_status drx_recording_submit(drx_recording *recording, VkCommandBuffer last, drx_object *owner)
{
    DRX_TRY(drx_engine_refuse(recording, "drx_list_submit()"));
    DRX_TRY(drx_latches_check(recording->latches.items, recording->latches.count));
    DRX_TRY(drx_recording_end(recording));
    progress at = {.recording = recording};
    drx_mutex *turn = &recording->object.device->queue.turn;
    drx_mutex_lock(turn);
    drx_status status = queue_all(&at, last, owner);
    drx_mutex_unlock(turn);
    DRX_TRY(status);
    drx_latches_open(recording->latches.items, recording->latches.count);
    recording->latches.count = 0;
    recording->submitted_timestamps = recording->timestamps;
    recording->submitted_watchers = recording->watchers;
    return DRX_OK;
}
