/* A watcher reads what recorded work reports to the host: its faults, and whether its loop must go
 * on. The recording owns it, and it holds no handle, which would keep the device open. */
#ifndef DRX_GPU_WATCHER_H
#define DRX_GPU_WATCHER_H

#include "base/text.h"

typedef struct drx_watcher drx_watcher;

typedef struct drx_watcher_kind {
    /* From any thread, after the work has run. Describes a fault and forgets it. */
    drx_status (*take_fault)(drx_watcher *watcher, drx_text *text);
    /* These three are for a loop, on the submitting thread. The first gives the rounds to queue
     * with the commands before it; the second, once all so far have run, how many more. */
    uint32_t (*begin)(drx_watcher *watcher);
    uint32_t (*more)(drx_watcher *watcher);
    void (*add_time)(drx_watcher *watcher, uint32_t tag, double seconds);
    void (*destroy)(drx_watcher *watcher);
} drx_watcher_kind;

/* The first member of what it stands for. */
struct drx_watcher {
    const drx_watcher_kind *kind;
    drx_watcher *earlier; /* in the recording */
};

#endif
