/* Buffers: bytes that kernels and operators read and write. */
#ifndef DIRECTRIX_BUFFER_H
#define DIRECTRIX_BUFFER_H

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct drx_buffer drx_buffer;
struct ID3D12Resource;

/** Where a buffer lives. A buffer in any heap can be bound, copied, read and written. */
typedef enum drx_heap {
    DRX_HEAP_DEVICE = 0,  /* fastest for the GPU; the CPU reaches it through staging */
    DRX_HEAP_UPLOAD = 1,  /* mappable, for the CPU to write */
    DRX_HEAP_READBACK = 2 /* mappable, for the CPU to read */
} drx_heap;

enum { DRX_BUFFER_UNINITIALIZED = 1 << 0 /* skips the zeroing */ };

typedef struct drx_buffer_desc {
    uint32_t struct_size;
    uint32_t flags;    /* DRX_BUFFER_* */
    uint64_t size;     /* bytes; required */
    const void *data;  /* `size` bytes to start with; default: zeros, as in D3D12 */
    const char *label; /* names the buffer in errors */
    drx_heap heap;
    uint32_t reserved; /* 0 */
} drx_buffer_desc;

/** Creates a buffer, which starts as `data` or as zeros. */
DRX_API drx_status drx_buffer_create(drx_device *device, const drx_buffer_desc *desc,
                                     drx_buffer **out);

/** Releases the handle. Lists and work in flight keep the buffer until they are done with it. */
DRX_API void drx_buffer_release(drx_buffer *buffer);

/** The size in bytes, as it was asked for. */
DRX_API uint64_t drx_buffer_size(const drx_buffer *buffer);

/** The GPU address of the first byte, a multiple of 256 unless wrapped. See drx_list_use(). */
DRX_API uint64_t drx_buffer_address(const drx_buffer *buffer);

/** The value for DML_BUFFER_BINDING.Buffer. It is no COM object, and lives as long as `buffer`. */
DRX_API struct ID3D12Resource *drx_buffer_as_dml(drx_buffer *buffer);

/**
 * Writes `size` bytes at `offset`, after all work submitted so far and before any submitted later.
 * `data` is free on return. After a failure other than a wrong argument, part may be written.
 */
DRX_API drx_status drx_buffer_write(drx_buffer *buffer, uint64_t offset, const void *data,
                                    uint64_t size);

/** Waits for the submitted work that writes the buffer, then reads `size` bytes at `offset`. */
DRX_API drx_status drx_buffer_read(drx_buffer *buffer, uint64_t offset, void *data, uint64_t size);

/**
 * Waits for the submitted work that uses an upload or read-back buffer, then gives its memory.
 *
 * The pointer stays valid as long as the buffer, and needs no flush. Keep off the bytes that work
 * submitted later uses until that work has ended.
 */
DRX_API drx_status drx_buffer_map(drx_buffer *buffer, void **out);

#ifdef __cplusplus
}
#endif

#endif
