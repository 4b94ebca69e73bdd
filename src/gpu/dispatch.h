/* A user's kernel with its bindings matched, ready to be dispatched. */
#ifndef DRX_GPU_DISPATCH_H
#define DRX_GPU_DISPATCH_H

#include "gpu/recording.h"

#include <directrix/list.h>

/* It points into itself, and into room that the list uses again for the next. */
typedef struct drx_call {
    const drx_pipeline *pipeline; /* the recording keeps it */
    VkDescriptorSet set;          /* or else the descriptors are pushed */
    const drx_descriptor *descriptors;
    uint32_t descriptor_count, push_size;
    const void *push;
    uint8_t view_offsets[DRX_VIEW_OFFSET_BYTES];
} drx_call;

/* Leaves what the call reads and writes, and what drx_list_use() declared, in list->accesses. */
drx_status drx_call_make(drx_list *list, drx_kernel *kernel, const drx_binding *bindings,
                         uint32_t count, drx_call *out);

/* Records its descriptors and push constants. */
void drx_call_emit(const drx_recording *recording, const drx_call *made);

#endif
