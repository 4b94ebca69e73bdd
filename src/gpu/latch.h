/* A latch holds back work that must follow a one-time step, such as an operator's initialiser.
 * Lists may be recorded in any order and thrown away, so it is judged when they are submitted. */
#ifndef DRX_GPU_LATCH_H
#define DRX_GPU_LATCH_H

#include <directrix/list.h>

typedef struct drx_latch drx_latch;

/* `name` and `rule` make the error, and must outlive the device. A latch keeps its device open. */
drx_status drx_latch_create(drx_device *device, const char *name, const char *rule,
                            drx_latch **out);
void drx_latch_release(drx_latch *latch);

/* For a new latch. Of it and its rivals, only the one that was opened last is open. */
void drx_latch_set_rival(drx_latch *latch, drx_latch *rival);

typedef struct drx_latch_use {
    drx_latch *latch;
    bool opens; /* else the work needs it open */
} drx_latch_use;

/* Refuses the first of a list's uses that needs a latch which nothing before it has opened. */
drx_status drx_latches_check(const drx_latch_use *uses, size_t count);

/* For the uses of a list that has been submitted. */
void drx_latches_open(const drx_latch_use *uses, size_t count);

#endif
