/* A buffer larger than a driver allocates at once, as NVIDIA's are from 4 GiB: one sparse buffer,
 * with several allocations bound end to end. It cannot be mapped. */
#ifndef DRX_GPU_BUFFER_PARTS_H
#define DRX_GPU_BUFFER_PARTS_H

#include "gpu/buffer.h"

/* Sets `handle` and `parts`, in device memory. A failure leaves neither. */
drx_status drx_buffer_parts_create(drx_buffer *buffer, const VkBufferCreateInfo *info);

/* Binds the parts, and waits for that and so for all that was submitted before. */
drx_status drx_buffer_parts_bind(drx_buffer *buffer);

/* Accepts a buffer without parts. */
void drx_buffer_parts_destroy(drx_buffer *buffer);

#endif
