/* The plans' kernels that a device built last, so that planning the same work again is quick even
 * where the driver caches nothing. Threads may share it. */
#ifndef DRX_GPU_RECENT_KERNELS_H
#define DRX_GPU_RECENT_KERNELS_H

#include "base/hash.h"
#include "base/os.h"
#include "gpu/object.h"

enum { DRX_RECENT_KERNELS = 128 };

typedef struct drx_recent_kernels {
    drx_mutex mutex;
    struct {
        drx_hash key;
        drx_object *pipeline;
    } ring[DRX_RECENT_KERNELS];
    uint32_t oldest;
} drx_recent_kernels;

/* A new reference; NULL on a miss. */
drx_object *drx_recent_kernels_find(drx_recent_kernels *recent, drx_hash key);

/* Takes a reference of its own, and drops the oldest. */
void drx_recent_kernels_add(drx_recent_kernels *recent, drx_hash key, drx_object *pipeline);

/* Drops them all, and destroys the mutex. */
void drx_recent_kernels_close(drx_recent_kernels *recent);

#endif
