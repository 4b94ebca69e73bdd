/* Makes the library's allocations and Vulkan calls fail. The linker's --wrap puts these between the
 * library's files, so the product holds no hook. */
#ifndef DRX_TESTS_INJECT_H
#define DRX_TESTS_INJECT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault {
    FAULT_NONE,
    FAULT_HOST_MEMORY,   /* any allocation, even one that an arena has room for */
    FAULT_VULKAN_MEMORY, /* any Vulkan call that may run out of memory */
    FAULT_DEVICE_LOST,   /* any Vulkan call that may report it */
    FAULT_TIMEOUT        /* any wait with a time-out */
} fault;

/* Of the calls that can have this fault, `count` fail from the `first` on, which counts from 1. */
void inject(fault kind, uint64_t first, uint64_t count);

/* True with DRX_ALL_FAULTS set. Otherwise an allocation counts only where it is the first by its
 * path of calls, so that a loop takes one round of a sweep. */
bool inject_everywhere(void);

/* No more calls fail. */
void inject_stop(void);

/* The call that failed first since inject(), or NULL. */
const char *injected(void);

/* For a stand-in: counts a call, and says whether it is to fail. */
bool inject_now(fault kind, const char *call);

/* The library's blocks and arenas of host memory that have not been freed. */
int64_t live_blocks(void);

#endif
