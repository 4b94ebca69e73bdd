/* The device's one queue. Submissions are numbered from 1 on a timeline semaphore. */
#ifndef DRX_GPU_QUEUE_H
#define DRX_GPU_QUEUE_H

#include "base/memory.h"
#include "base/os.h"
#include "gpu/object.h"
#include "gpu/vulkan.h"
#include "gpu/watcher.h"

typedef struct drx_queue {
    VkQueue handle;
    /* An engine's lock on `handle`, if it has one. It is taken before `mutex`. */
    void (*lock)(void *user, VkQueue queue), (*unlock)(void *user, VkQueue queue);
    void *lock_user;
    VkSemaphore timeline;
    _Atomic uint64_t submitted; /* the latest submission's number */
    drx_mutex mutex;            /* guards `handle` and the next two lines */
    uint64_t last_binding;      /* the latest submission that bound memory */
    struct drx_submission *oldest, *newest;
    /* Held while ended submissions are let go, which logs what they printed: the lines stay in
     * order, and no wait returns while another thread is still logging them. */
    drx_mutex retiring;
    /* The first error that the GPU has raised and no wait has returned; under `retiring`. */
    drx_status fault;
    drx_text fault_text;
    uint64_t fault_number;
    /* Held across the submissions that one list takes, so that no other comes between them. It is
     * taken before every other lock. */
    drx_mutex turn;
} drx_queue;

/* `handle` and the engine's lock are set already. */
drx_status drx_queue_open(drx_device *device);

/* Waits for all that was submitted here. Accepts a queue that was never opened. */
void drx_queue_close(drx_device *device);

typedef struct drx_batch {
    const VkCommandBuffer *commands;
    uint32_t count;
    const VkSparseBufferMemoryBindInfo *binding; /* in place of commands */
    drx_object *owner; /* kept alive until they have run; it keeps the watchers */
    /* Asked for faults once they have run: from the first, by `earlier`, up to the second. */
    drx_watcher *watchers, *watchers_end;
} drx_batch;

/* The caller holds `turn`. */
drx_status drx_queue_submit(drx_device *device, const drx_batch *batch, uint64_t *number);

/* Waits for submission `number`, 0 being none, and lets go of the owners of all that has ended. */
drx_status drx_queue_settle(drx_device *device, uint64_t number, uint64_t timeout_ns);

/* The same, and then returns the error that the GPU raised in that submission or before, once. */
drx_status drx_queue_wait(drx_device *device, uint64_t number, uint64_t timeout_ns);

#endif
