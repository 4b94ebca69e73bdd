/* A buffer and its memory. */
#ifndef DRX_GPU_BUFFER_H
#define DRX_GPU_BUFFER_H

#include "gpu/device.h"

#include <directrix/buffer.h>

struct drx_buffer {
    drx_object object;
    VkBuffer handle;
    VmaAllocation memory;             /* NULL for an engine's, and for one in parts */
    struct drx_buffer_parts *parts;   /* see buffer_parts.h */
    VkBufferUsageFlags missing_usage; /* 0 for our own */
    void *mapped;                     /* coherent; NULL in the device heap */
    uint64_t size, address;
    char *label;
    /* The latest submissions that use it and that write it. */
    _Atomic uint64_t last_use, last_write;
    /* drx_buffer_as_dml() points here, where a COM object would keep its vtable. */
    const void *dml_tag;
    drx_buffer *previous, *next; /* among the device's that have an address */
    DRX_ARRAY(struct drx_mark) marks;
};

/* A buffer with undefined contents and one reference, which is no handle. */
drx_status drx_buffer_allocate(drx_device *device, drx_heap heap, uint64_t size, const char *label,
                               drx_buffer **out);

/* A buffer can be found by its address between these two calls. */
void drx_buffer_enrol(drx_buffer *buffer);
void drx_buffer_withdraw(drx_buffer *buffer);

/* Refuses a range that leaves the buffer. */
drx_status drx_buffer_check_range(const drx_buffer *buffer, uint64_t offset, uint64_t size);

/* Refuses an engine's buffer that was created without `usage`, a single bit. */
drx_status drx_buffer_check_usage(const drx_buffer *buffer, VkBufferUsageFlags usage);

/* Refuses a buffer of another device. */
drx_status drx_buffer_check_device(const drx_buffer *buffer, const drx_device *device);

#endif
