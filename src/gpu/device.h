/* An open device. */
#ifndef DRX_GPU_DEVICE_H
#define DRX_GPU_DEVICE_H

#include "gpu/adapter.h"
#include "gpu/handles.h"
#include "gpu/queue.h"
#include "gpu/recent_kernels.h"
#include "gpu/vma.h"

struct drx_device {
    atomic_size_t handles; /* see object.h */
    drx_instance instance;
    drx_adapter *adapter;
    VkDevice handle;
    drx_device_functions vk;
    VmaAllocator allocator;
    drx_queue queue;
    drx_recent_kernels recent_kernels;
    drx_attachment tuning;
    drx_mutex buffers_mutex; /* guards this list and its buffers' marks; see addresses.c */
    struct drx_buffer *buffers;
    atomic_bool lost;     /* for good: a driver need not say so twice */
    uint64_t timeout_ns;  /* for waits that take none */
    uint32_t print_words; /* these two are as in drx_adaptation */
    _Atomic uint32_t print_sites;
    /* Staging memory taken since submission `staging_mark`; see buffer_contents.c. */
    _Atomic uint64_t staged_bytes, staging_mark;
};

/* As drx_vk(), for the calls that can find the device lost. */
drx_status drx_device_result(drx_device *device, VkResult result, const char *action);

#endif
