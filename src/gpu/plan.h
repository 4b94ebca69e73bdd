/* A plan: kernels, and the steps that run them over ranges of numbered slots.
 *
 * It is plain data that needs no device, so planners can be tested and plans printed anywhere.
 * program.h turns one into something that a list records, with a buffer for each slot.
 */
#ifndef DRX_GPU_PLAN_H
#define DRX_GPU_PLAN_H

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <directrix/shader.h>

/* A kernel's push constants are the GPU address of each of its step's ranges, 8 bytes each, in
 * order. Vulkan promises 128 bytes. */
enum { DRX_PLAN_MAX_RANGES = 16 };

/* In place of a slot: the range is no memory, and its `offset` is pushed as it is. */
#define DRX_PLAN_PARAMETER UINT32_MAX

typedef struct drx_plan_range {
    uint32_t slot;
    uint32_t access;       /* DRX_ACCESS_* */
    uint64_t offset, size; /* bytes, within the slot */
} drx_plan_range;

typedef struct drx_plan_kernel {
    const char *name;
    const char *source; /* complete GLSL */
    /* If not 0, every subgroup is full and has this size, which must lie between the device's
     * least and greatest and divide the group's width. */
    uint32_t subgroup_size;
    drx_hash key; /* of the source and the subgroup size */
} drx_plan_kernel;

typedef enum drx_step_kind {
    DRX_STEP_DISPATCH,
    DRX_STEP_ZERO, /* one range, in whole words */
    DRX_STEP_COPY  /* to the first range from the second */
} drx_step_kind;

typedef struct drx_plan_step {
    drx_step_kind kind;
    uint32_t kernel;
    /* Folded into X and Y where X alone cannot hold them. A kernel numbers its group
     * gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, and must skip those past the end.
     */
    uint32_t groups;
    uint32_t range_count;
    const drx_plan_range *ranges;
} drx_plan_step;

/* Empty when zeroed. Running out of memory sets `failed`, so a planner checks once, at the end. */
typedef struct drx_plan {
    DRX_ARRAY(drx_plan_kernel) kernels;
    DRX_ARRAY(drx_plan_step) steps;
    /* An open-addressed table of each kernel's index plus 1, by its key. It lies in the arena. */
    uint32_t *known;
    size_t known_size;
    drx_arena arena;
    bool failed;
} drx_plan;

/* Copies the name, takes the source, leaving it empty, and returns the kernel's index. A source
 * that the plan already has gives that kernel. */
uint32_t drx_plan_add_kernel(drx_plan *plan, const char *name, drx_text *source,
                             uint32_t subgroup_size);

void drx_plan_dispatch(drx_plan *plan, uint32_t kernel, uint32_t groups,
                       const drx_plan_range *ranges, uint32_t range_count);

/* These two set the ranges' access themselves. */
void drx_plan_zero(drx_plan *plan, drx_plan_range range);
void drx_plan_copy(drx_plan *plan, drx_plan_range to, drx_plan_range from);

/* Where one plan's slot lies in another plan. */
typedef struct drx_plan_place {
    uint32_t slot;
    uint64_t offset;
} drx_plan_place;

/* Adds the steps of `from`, with their kernels. `places` has an entry for each of its slots. */
void drx_plan_append(drx_plan *plan, const drx_plan *from, const drx_plan_place *places);

/* DRX_OUT_OF_MEMORY, with its error text, if anything could not be added. */
drx_status drx_plan_status(const drx_plan *plan);

/* Appends a line for each step. `slot_names` has an entry for each slot. */
void drx_plan_print(const drx_plan *plan, const char *const *slot_names, drx_text *text);

void drx_plan_free(drx_plan *plan);

#endif
