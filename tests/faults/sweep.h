/* Runs a scenario again and again, with each call that can fail failing in turn. */
#ifndef DRX_TESTS_SWEEP_H
#define DRX_TESTS_SWEEP_H

#include "faults/inject.h"
#include "support/harness.h"

/* What a scenario makes. The sweep releases it. */
typedef struct objects {
    drx_device *device;
    drx_shader *shader;
    drx_kernel *kernel;
    drx_buffer *buffers[4];
    drx_texture *texture;
    drx_sampler *sampler;
    drx_work_graph *graph;
    drx_operator *operators[4];
    drx_function *function;
    drx_list *list;
    drx_fence *fence;
} objects;

/* Makes its calls with STEP, and asserts its results. */
typedef drx_status scenario(objects *made);

typedef struct sweep_desc {
    scenario *prepare; /* once for each device, with no fault; `run` borrows what it makes */
    scenario *run;
    bool no_device; /* `run` gets none, and has only faults of memory */
    bool host_only; /* no Vulkan call fails, and the device keeps the kernels that it builds */
    bool retries;   /* a call that fails is made again, and the scenario goes on */
} sweep_desc;

/* For every N, fails the Nth allocation or Vulkan call alone, and then with those after it. Each
 * fault must give its own status or the right result, and leave no block behind. */
void sweep(const sweep_desc *desc);

/* Asserts that the status is DRX_OK or the fault's own. True if the call is to be made again. */
bool step_repeats(drx_status status, const char *file, int line);

#define STEP(call)                                                                                 \
    do {                                                                                           \
        drx_status step_status;                                                                    \
        do                                                                                         \
            step_status = (call);                                                                  \
        while (step_repeats(step_status, __FILE__, __LINE__));                                     \
        if (step_status != DRX_OK)                                                                 \
            return step_status;                                                                    \
    } while (0)

#endif
