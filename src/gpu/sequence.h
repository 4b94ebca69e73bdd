/* A sequence: commands that bring their own barriers, and that a list orders as one. Its end may be
 * a loop, which the host repeats for as long as a watcher asks. Work graphs run as these.
 *
 * Adding to it cannot fail: running out of memory is noticed when it is recorded. */
#ifndef DRX_GPU_SEQUENCE_H
#define DRX_GPU_SEQUENCE_H

#include "gpu/program.h"
#include "gpu/watcher.h"

typedef struct drx_sequence drx_sequence;

/* Nothing else is recorded in the list until the sequence is released. */
drx_status drx_sequence_create(drx_list *list, drx_sequence **out);
void drx_sequence_release(drx_sequence *sequence);

/* Declares a range that the commands reach by address or by copying. */
drx_status drx_sequence_use(drx_sequence *sequence, drx_slot start, uint64_t size, uint32_t access);

/* The buffers that drx_list_use() has declared; NULL past the end. */
drx_buffer *drx_sequence_declared(const drx_sequence *sequence, size_t index);

/* Copies data to memory that the GPU can read, and that lasts as long as the recording. */
drx_status drx_sequence_upload(drx_sequence *sequence, const void *data, uint64_t size,
                               drx_slot *out);

/* Zeroed memory that the GPU writes and the host reads, and that lasts as long as the recording. */
drx_status drx_sequence_report(drx_sequence *sequence, uint64_t size, uint64_t *address,
                               void **mapped);

/* A call is a kernel with all that it is given. These two give its number. */
drx_status drx_sequence_bind(drx_sequence *sequence, drx_kernel *kernel,
                             const drx_binding *bindings, uint32_t count, uint32_t *call);
drx_status drx_sequence_push(drx_sequence *sequence, const drx_program *program, uint32_t kernel,
                             const void *constants, uint32_t size, uint32_t *call);

#define DRX_UNTIMED UINT32_MAX

/* Commands. With a tag, a dispatch runs alone and its time goes to the watcher; that needs a loop,
 * whose watcher asks for one round at a time and none at first. Copies come before all else,
 * and the first command is one. */
void drx_sequence_dispatch_one(drx_sequence *sequence, uint32_t call);
void drx_sequence_indirect(drx_sequence *sequence, uint32_t call, drx_slot groups, uint32_t tag);
void drx_sequence_copy(drx_sequence *sequence, drx_slot to, drx_slot from, uint64_t size);
void drx_sequence_barrier(drx_sequence *sequence);

/* The commands that follow are the loop. An engine's command buffer can have none. */
void drx_sequence_loop(drx_sequence *sequence);
bool drx_sequence_can_loop(const drx_sequence *sequence);

/* Records all of it or nothing, and takes the watcher whatever the outcome. `latch` may be NULL. */
drx_status drx_sequence_record(drx_sequence *sequence, drx_watcher *watcher, drx_latch *latch);

/* Opens the latch at this point of the list. */
drx_status drx_list_open_latch(drx_list *list, drx_latch *latch);

/* Waits for the list's latest submission, then gives the last watcher of all that it had. For an
 * engine's command buffer, the engine has waited. */
drx_status drx_list_watchers(drx_list *list, drx_watcher **out);

/* What a list remembers for later commands, until it is reset. The first member of the rest. */
typedef struct drx_list_setting {
    void (*release)(struct drx_list_setting *setting);
} drx_list_setting;

void drx_list_set(drx_list *list, drx_list_setting *setting);
drx_list_setting *drx_list_get_setting(const drx_list *list);

#endif
