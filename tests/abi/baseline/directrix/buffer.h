/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_BUFFER_H
#define DIRECTRIX_BUFFER_H
#include "device.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef struct drx_buffer drx_buffer;
struct ID3D12Resource;
typedef enum drx_heap {
    DRX_HEAP_DEVICE = 0,
    DRX_HEAP_UPLOAD = 1,
    DRX_HEAP_READBACK = 2
} drx_heap;
enum { DRX_BUFFER_UNINITIALIZED = 1 << 0   };
typedef struct drx_buffer_desc {
    uint32_t struct_size;
    uint32_t flags;
    uint64_t size;
    const void *data;
    const char *label;
    drx_heap heap;
    uint32_t reserved;
} drx_buffer_desc;
DRX_API drx_status drx_buffer_create(drx_device *device, const drx_buffer_desc *desc,
                                     drx_buffer **out);
DRX_API void drx_buffer_release(drx_buffer *buffer);
DRX_API uint64_t drx_buffer_size(const drx_buffer *buffer);
DRX_API uint64_t drx_buffer_address(const drx_buffer *buffer);
DRX_API struct ID3D12Resource *drx_buffer_as_dml(drx_buffer *buffer);
DRX_API drx_status drx_buffer_write(drx_buffer *buffer, uint64_t offset, const void *data,
                                    uint64_t size);
DRX_API drx_status drx_buffer_read(drx_buffer *buffer, uint64_t offset, void *data, uint64_t size);
DRX_API drx_status drx_buffer_map(drx_buffer *buffer, void **out);
#ifdef __cplusplus
}
#endif
#endif
