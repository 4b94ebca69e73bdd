/* The problems that the tuner plans and times, with their inputs and their exact results. */
#ifndef DRX_ML_TUNE_PROBE_H
#define DRX_ML_TUNE_PROBE_H

#include "ml/tune/choice.h"

/* A kind's operator with an m x n result, each of which sums k products. A convolution has m
 * pixels, a multiple of 32, and n channels; its k is a multiple of 9. */
typedef struct drx_probe {
    drx_kind kind;
    uint32_t m, n, k;
} drx_probe;

enum { DRX_PROBE_INPUT, DRX_PROBE_OUTPUT, DRX_PROBE_TEMPORARY, DRX_PROBE_SLOTS };

/* The input slot holds both operands, whose elements repeat after this many. */
enum { DRX_PROBE_PERIOD = 4 * 65537 };

/* Plans it with only `costs` to choose from. `taken->row` is NULL where another kernel took the
 * work. The caller frees the plan either way. */
drx_status drx_probe_plan(const drx_device *device, const drx_probe *probe, const drx_costs *costs,
                          drx_plan *plan, drx_offer *taken);

/* The nearest k that the kind's operator can have. */
uint32_t drx_probe_depth(drx_kind kind, uint32_t k);

/* An element's bytes. */
uint32_t drx_probe_input_size(drx_kind kind);
uint32_t drx_probe_output_size(drx_kind kind);

uint64_t drx_probe_input_bytes(const drx_probe *probe);
uint64_t drx_probe_output_bytes(const drx_probe *probe);

/* Writes DRX_PROBE_PERIOD elements. */
void drx_probe_fill(drx_kind kind, void *input);

/* Refuses `element` unless it is the output's at `index`, as the CPU works it out. */
drx_status drx_probe_check(const drx_probe *probe, uint64_t index, const void *element);

/* Marks the rows that are chosen for some shape, of a table that holds one kind. */
drx_status drx_probe_winners(const drx_device *device, const drx_costs *costs,
                             bool wins[DRX_COST_MAX_ROWS]);

#endif
