#include "gpu/recent_kernels.h"

drx_object *drx_recent_kernels_find(drx_recent_kernels *recent, drx_hash key)
{
    drx_object *found = NULL;
    drx_mutex_lock(&recent->mutex);
    for (uint32_t i = 0; !found && i < DRX_RECENT_KERNELS; i++)
        if (drx_hash_equal(recent->ring[i].key, key))
            found = recent->ring[i].pipeline;
    if (found)
        drx_object_retain(found);
    drx_mutex_unlock(&recent->mutex);
    return found;
}

void drx_recent_kernels_add(drx_recent_kernels *recent, drx_hash key, drx_object *pipeline)
{
    drx_object_retain(pipeline);
    drx_mutex_lock(&recent->mutex);
    drx_object *dropped = recent->ring[recent->oldest].pipeline;
    recent->ring[recent->oldest].key = key;
    recent->ring[recent->oldest].pipeline = pipeline;
    recent->oldest = (recent->oldest + 1) % DRX_RECENT_KERNELS;
    drx_mutex_unlock(&recent->mutex);
    drx_object_release(dropped);
}

void drx_recent_kernels_close(drx_recent_kernels *recent)
{
    for (uint32_t i = 0; i < DRX_RECENT_KERNELS; i++)
        drx_object_release(recent->ring[i].pipeline);
    drx_mutex_destroy(&recent->mutex);
}
