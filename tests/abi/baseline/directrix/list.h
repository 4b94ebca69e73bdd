/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_LIST_H
#define DIRECTRIX_LIST_H
#include "binding.h"
#include "kernel.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef struct drx_list drx_list;
typedef struct drx_fence drx_fence;
DRX_API drx_status drx_list_create(drx_device *device, drx_list **out);
DRX_API void drx_list_release(drx_list *list);
DRX_API drx_status drx_list_reset(drx_list *list);
typedef struct drx_dispatch_desc {
    uint32_t struct_size;
    uint32_t threads[3];
    uint32_t groups[3];
    uint32_t reserved;
    const drx_binding *bindings;
    uint32_t binding_count;
    uint32_t binding_stride;
    drx_buffer *indirect;
    uint64_t indirect_offset;
} drx_dispatch_desc;
DRX_API drx_status drx_list_dispatch(drx_list *list, drx_kernel *kernel,
                                     const drx_dispatch_desc *desc);
DRX_API drx_status drx_list_copy(drx_list *list, drx_buffer *to, uint64_t to_offset,
                                 drx_buffer *from, uint64_t from_offset, uint64_t size);
DRX_API drx_status drx_list_fill(drx_list *list, drx_buffer *buffer, uint64_t offset, uint64_t size,
                                 uint32_t value);
DRX_API drx_status drx_list_use(drx_list *list, drx_buffer *buffer, uint32_t access);
DRX_API drx_status drx_list_timestamp(drx_list *list, uint32_t *out_index);
DRX_API drx_status drx_list_elapsed(drx_list *list, uint32_t from, uint32_t to, double *seconds);
enum { DRX_LABEL_TIMED = 1 << 0 };
DRX_API drx_status drx_list_begin_label(drx_list *list, const char *name, uint32_t flags);
DRX_API drx_status drx_list_end_label(drx_list *list);
DRX_API drx_status drx_list_label_elapsed(drx_list *list, const char *name, double *seconds);
typedef struct drx_list_info {
    uint64_t dispatches;
    uint64_t transfers;
    uint64_t barriers;
} drx_list_info;
DRX_API const drx_list_info *drx_list_get_info(const drx_list *list);
DRX_API drx_status drx_list_submit(drx_list *list, drx_fence **fence);
DRX_API void drx_list_cancel(drx_list *list);
DRX_API drx_status drx_fence_wait(drx_fence *fence, uint64_t timeout_ns);
DRX_API void drx_fence_release(drx_fence *fence);
#ifdef __cplusplus
}
#endif
#endif
