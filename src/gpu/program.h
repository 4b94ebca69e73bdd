/* Running plans. With plan.h, sequence.h, watcher.h, latch.h and handles.h, this is all that the
 * layers above see of this one. */
#ifndef DRX_GPU_PROGRAM_H
#define DRX_GPU_PROGRAM_H

#include "gpu/latch.h"
#include "gpu/plan.h"

#include <directrix/list.h>

/* A plan whose kernels are built for one device. It never changes, so threads may share it. */
typedef struct drx_program drx_program;

/* Where a slot's byte 0 lies. A slot that no step uses may have no buffer. */
typedef struct drx_slot {
    drx_buffer *buffer;
    uint64_t offset;
} drx_slot;

/* Takes the plan, leaving it empty whatever the outcome. A program keeps its device open. */
drx_status drx_program_create(drx_device *device, drx_plan *plan, drx_program **out);
void drx_program_release(drx_program *program);

/* Records every step, with the barriers that they need, or nothing. The list then keeps the
 * kernels and buffers alive. Refuses a list or buffer of another device. */
drx_status drx_program_record(const drx_program *program, drx_list *list, const drx_slot *slots,
                              uint32_t slot_count, const drx_latch_use *latches,
                              size_t latch_count);

/* For sequence.h, which runs the kernels by itself. */
struct drx_pipeline *drx_program_pipeline(const drx_program *program, uint32_t kernel);

#endif
