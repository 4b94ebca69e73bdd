/* Recording a command takes two steps, so that a failure records nothing: prepare, which can fail
 * and leaves no trace in the commands, then emit, which cannot. */
#ifndef DRX_GPU_LIST_H
#define DRX_GPU_LIST_H

#include "gpu/constants.h"
#include "gpu/recording.h"
#include "gpu/sequence.h"

#include <directrix/list.h>

typedef struct drx_label {
    const char *name;
    size_t outer; /* as drx_list.open_label was when it began */
    bool timed;
    uint32_t begin, end; /* timestamps */
} drx_label;

struct drx_list {
    drx_device *device;
    drx_recording *recording;
    drx_list_info info;
    DRX_ARRAY(drx_access) declared; /* by drx_list_use(), for the next dispatch */
    DRX_ARRAY(drx_label) labels;
    size_t open_label; /* 1 more than the index of the innermost that has not ended, or 0 */
    drx_arena label_names;
    drx_list_setting *setting;
    _Atomic bool cancelled; /* not in the recording, which a reset may free under another thread */
    /* Room for drx_list_dispatch() to work in. */
    drx_constants constants;
    DRX_ARRAY(struct drx_bound) bound;
    DRX_ARRAY(drx_descriptor) descriptors;
    DRX_ARRAY(drx_access) accesses;
};

/* Opens a segment and keeps the buffers alive. Refuses a buffer of another device. */
drx_status drx_list_prepare(drx_list *list, const drx_access *accesses, size_t count);

/* Orders the accesses of a command that may dispatch indirectly after the earlier ones that they
 * conflict with. */
void drx_list_order_indirect(drx_list *list, const drx_access *accesses, size_t count);

/* Orders and counts a copy or clear that the caller then records. */
void drx_list_start_transfer(drx_list *list, const drx_access *accesses, size_t count);

/* To the first range from the second. */
void drx_list_emit_copy(drx_list *list, const drx_access ranges[2]);
void drx_list_emit_fill(drx_list *list, const drx_access *range, uint32_t value);

/* The pipeline must be kept, and its descriptors or constants set. */
void drx_list_emit_dispatch(drx_list *list, const drx_pipeline *pipeline, const uint32_t groups[3],
                            const drx_access *accesses, size_t count);

/* The same, with the groups in the last of the accesses. */
void drx_list_emit_indirect(drx_list *list, const drx_pipeline *pipeline,
                            const drx_access *accesses, size_t count);

/* Refuses a list in which a label has not ended. */
drx_status drx_list_check_labels(const drx_list *list);

#endif
