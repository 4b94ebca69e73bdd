/* A compiled operator, graph or initialiser: a program, and what must be bound to each of its
 * slots. */
#ifndef DRX_ML_DISPATCHABLE_H
#define DRX_ML_DISPATCHABLE_H

#include "gpu/program.h"
#include "ml/operand.h"
#include "ml/planner.h"

#include <directrix/operator.h>

#include <stdatomic.h>

typedef struct drx_port {
    drx_operand operand; /* `total_bytes` is 0 where nothing need be bound */
    const char *closed;  /* NULL, or why nothing may be bound */
} drx_port;

struct drx_dispatchable {
    atomic_uint references;
    drx_device *device;
    const char *name; /* for errors */
    drx_program *program;
    drx_text plan_text;

    /* One for each slot: the inputs, the outputs, the temporary buffer and the persistent buffer.
     * An initialiser's inputs are those of all its operators, one operator after another. */
    drx_port *ports;
    uint32_t input_count, output_count;

    /* What an initialiser does to fill the persistent buffer, over this one's slots. */
    drx_plan setup;
    uint64_t setup_temporary_bytes;
    drx_buffer *constants; /* a graph's constant nodes; else NULL */

    bool in_place;
    bool is_volatile;
    /* An operator that owns tensors needs its one latch, which its initialisers open. */
    DRX_ARRAY(drx_latch_use) latches;

    bool is_initializer;
    drx_dispatchable **operators; /* an initialiser's, one for each output */

    drx_arena arena;
};

drx_dispatchable *drx_dispatchable_share(drx_dispatchable *dispatchable);

static inline uint32_t drx_temporary_port(const drx_dispatchable *dispatchable)
{
    return dispatchable->input_count + dispatchable->output_count;
}

static inline uint32_t drx_persistent_port(const drx_dispatchable *dispatchable)
{
    return drx_temporary_port(dispatchable) + 1;
}

static inline uint32_t drx_port_count(const drx_dispatchable *dispatchable)
{
    return drx_temporary_port(dispatchable) + 2;
}

/* Slots past the ports are bound by the dispatchable itself: its constants, or for an initialiser
 * those of each operator. */
static inline uint32_t drx_constants_slot(const drx_dispatchable *dispatchable)
{
    return drx_port_count(dispatchable);
}

static inline uint32_t drx_slot_count(const drx_dispatchable *dispatchable)
{
    return drx_constants_slot(dispatchable) +
           (dispatchable->is_initializer ? dispatchable->output_count : 1);
}

/* The stages of compiling an operator or a graph, in order. */

/* `flags` are the DRX_OPERATOR_* that apply. */
drx_status drx_compile_desc_read(const drx_operator_compile_desc *desc, uint32_t flags,
                                 drx_operator_compile_desc *out);

/* NULL when memory runs out. `name` must outlive the device. */
drx_dispatchable *drx_dispatchable_new(drx_device *device, const char *name, uint32_t inputs,
                                       uint32_t outputs);

/* Applies the options, and starts an empty planner. */
drx_status drx_dispatchable_start(drx_dispatchable *self, const drx_operator_compile_desc *options,
                                  drx_planner *planner);

/* Copies an operand for each input and output. */
drx_status drx_dispatchable_set_ports(drx_dispatchable *self, const drx_operand *operands);

/* Appends a plan over its slots to `plan_text`. */
drx_status drx_dispatchable_print(drx_dispatchable *self, const drx_plan *plan);

/* Prints, logs and builds the plan, once the ports have their names and sizes. */
drx_status drx_dispatchable_build(drx_dispatchable *self, drx_plan *plan);

/* Hands the dispatchable over, or releases it. */
drx_status drx_dispatchable_finish(drx_dispatchable *self, drx_status status,
                                   drx_dispatchable **out);

#endif
