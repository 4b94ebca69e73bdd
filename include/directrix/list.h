/* Command lists: record work, submit it, wait for it.
 *
 * Commands behave as if they ran in order, within a list and across submissions. The list tracks
 * the ranges that each command reads and writes, and adds a barrier where two conflict. An indirect
 * dispatch or a work graph may get one more, since an ordinary barrier does not cover its counts.
 */
#ifndef DIRECTRIX_LIST_H
#define DIRECTRIX_LIST_H

#include "binding.h"
#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A list belongs to one thread at a time. It keeps alive all that its commands use. */
typedef struct drx_list drx_list;

/** The end of one submission. */
typedef struct drx_fence drx_fence;

/** Creates an empty list, ready to record. */
DRX_API drx_status drx_list_create(drx_device *device, drx_list **out);

/** Releases the list without waiting. Work already submitted goes on. */
DRX_API void drx_list_release(drx_list *list);

/** Empties the list. Work already submitted goes on. */
DRX_API drx_status drx_list_reset(drx_list *list);

/** Give `threads`, `groups` or `indirect`. Zero in X dispatches nothing; in Y or Z it means 1. */
typedef struct drx_dispatch_desc {
    uint32_t struct_size;
    uint32_t threads[3]; /* rounded up to whole groups */
    uint32_t groups[3];
    uint32_t reserved; /* 0 */
    const drx_binding *bindings;
    uint32_t binding_count;
    uint32_t binding_stride; /* sizeof(drx_binding) */
    /* Holds three 32-bit group counts, read when the dispatch runs. There, any 0 means no work. */
    drx_buffer *indirect;
    uint64_t indirect_offset; /* bytes; a multiple of 4 */
} drx_dispatch_desc;

/**
 * Records a dispatch. Every resource that the kernel uses must be bound, once; one that is
 * declared but unused may be bound or left out.
 *
 * Besides a resource's name or register, a binding's name may be:
 *   "binding3", "binding3, set1"  the resource with that [[vk::binding]] or GLSL layout
 *   "Maps[3]"                     an element of an array of resources
 *   "Radius", "Lights[1].color"   a member of a constant buffer or of the push constants, with
 *                                 `data` packed tightly; "Frame.time" says which buffer's
 *   "$Push"                       all of the push constants, in the shader's layout
 */
DRX_API drx_status drx_list_dispatch(drx_list *list, drx_kernel *kernel,
                                     const drx_dispatch_desc *desc);

/** Records a copy of `size` bytes. The two ranges must not overlap. */
DRX_API drx_status drx_list_copy(drx_list *list, drx_buffer *to, uint64_t to_offset,
                                 drx_buffer *from, uint64_t from_offset, uint64_t size);

/** Records a fill with a 32-bit value. `offset` and `size` are multiples of 4. */
DRX_API drx_status drx_list_fill(drx_list *list, drx_buffer *buffer, uint64_t offset, uint64_t size,
                                 uint32_t value);

/**
 * Declares that the next dispatch reaches `buffer` through its GPU address, so that the list keeps
 * it alive and orders the access. `access` is DRX_ACCESS_READ, DRX_ACCESS_WRITE or both.
 */
DRX_API drx_status drx_list_use(drx_list *list, drx_buffer *buffer, uint32_t access);

/** Records a reading of the GPU's clock, taken when all earlier commands have ended. */
DRX_API drx_status drx_list_timestamp(drx_list *list, uint32_t *out_index);

/** Waits for the list's latest submission, then gives the time between two of its timestamps. */
DRX_API drx_status drx_list_elapsed(drx_list *list, uint32_t from, uint32_t to, double *seconds);

/* The span is timed. Its ends then wait for earlier commands, as timestamps do. */
enum { DRX_LABEL_TIMED = 1 << 0 };

/**
 * Starts a named span of commands, which tools such as RenderDoc and Nsight show. Spans nest, and
 * each must end before the list is submitted. `name` is copied; `flags` are DRX_LABEL_*.
 */
DRX_API drx_status drx_list_begin_label(drx_list *list, const char *name, uint32_t flags);

/** Ends the span that began last and is still open. */
DRX_API drx_status drx_list_end_label(drx_list *list);

/** Waits for the list's latest submission, then gives the sum of its timed spans of that name. */
DRX_API drx_status drx_list_label_elapsed(drx_list *list, const char *name, double *seconds);

typedef struct drx_list_info {
    uint64_t dispatches;
    uint64_t transfers; /* copies and fills */
    uint64_t barriers;  /* added between commands that conflict */
} drx_list_info;

/** Counts of what has been recorded. Valid as long as the list. */
DRX_API const drx_list_info *drx_list_get_info(const drx_list *list);

/**
 * Queues all that the list holds. `fence` may be NULL; otherwise the caller releases `*fence`.
 *
 * The list keeps its commands: submit it again, even while it runs, record more, or reset it.
 * DRX_TIMEOUT from here means that a work graph was given up part way, with the rest of the list.
 */
DRX_API drx_status drx_list_submit(drx_list *list, drx_fence **fence);

/**
 * Until the list is reset, drx_list_submit() fails with DRX_CANCELLED where it would keep a work
 * graph going. It returns once the work that it has queued has ended, and the rest of the list
 * does not run. Any thread may call this, at any time before the list is released.
 */
DRX_API void drx_list_cancel(drx_list *list);

/** Waits for the submission to end. A time-out of 0 polls; see DRX_FOREVER. */
DRX_API drx_status drx_fence_wait(drx_fence *fence, uint64_t timeout_ns);

/** Releases the handle without waiting. The work goes on. */
DRX_API void drx_fence_release(drx_fence *fence);

#ifdef __cplusplus
}
#endif

#endif
