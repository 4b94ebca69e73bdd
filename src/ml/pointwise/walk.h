/* How a chain's kernel walks memory: what its two planners share. */
#ifndef DRX_ML_WALK_H
#define DRX_ML_WALK_H

#include "ml/dimensions.h"
#include "ml/pointwise/chain.h"

/* How a tensor holds the elements of one vector. */
typedef enum drx_walk_kind {
    DRX_WALK_WHOLE,     /* side by side, and aligned */
    DRX_WALK_REPEATED,  /* as one element */
    DRX_WALK_STEPPED,   /* evenly spaced */
    DRX_WALK_CROSSING,  /* evenly spaced in each of up to two rows */
    DRX_WALK_SCATTERED, /* in more rows than that */
    DRX_WALK_KIND_COUNT
} drx_walk_kind;

/* kernels/elementwise_operand.glsl explains the terms. */
typedef struct drx_walk_operand {
    const drx_tensor *tensor;
    uint32_t bits; /* of an element */
    drx_walk_kind kind;
    uint32_t width, row, step, held;
    bool staged; /* it passes through shared memory */
} drx_walk_operand;

/* The inputs come first, then the outputs. In a kernel, operand N is named tN. */
typedef struct drx_walk {
    const drx_chain *chain;
    drx_dimensions dimensions; /* in the first output's order, and merged */
    drx_walk_operand operands[DRX_CHAIN_MAX_TENSORS];
    uint32_t input_count, count;
    uint32_t threads, lanes;
} drx_walk;

/* The elements of a vector: 16 bytes of the widest tensor that moves along the last dimension, and
 * at least a word of the narrowest. Staged tensors do not count. */
uint32_t drx_walk_lanes(const drx_walk *walk);

/* Sets how an operand holds `width` elements along the last of `own`, its dimensions alone. No
 * vector passes the end of a run of `run` elements. */
void drx_walk_choose(drx_walk_operand *operand, const drx_dimensions *own, uint32_t width,
                     uint32_t run);

/* Declares the operands, THREADS, LANES, and compute(k, lane), which works on what they hold. */
void drx_walk_print(const drx_walk *walk, drx_glsl *glsl);

typedef enum drx_walk_part { DRX_WALK_DIRECT, DRX_WALK_STAGED, DRX_WALK_OUTPUTS } drx_walk_part;

/* Appends `text` for each operand of a part, with its name for each TENSOR. */
void drx_walk_repeat(const drx_walk *walk, drx_walk_part part, const char *text, drx_text *out);

/* Defines the macro `head` as such a repetition. */
void drx_walk_define(const drx_walk *walk, const char *head, drx_walk_part part, const char *text,
                     drx_text *out);

/* Names the kernel "TITLE (WHOLE, CROSSING)", by how its inputs are read, and adds it. */
drx_status drx_walk_dispatch(const drx_walk *walk, drx_glsl *glsl, const char *title,
                             uint32_t groups);

/* The dimension along which a transposed input is contiguous, or the rank if tiles do not pay. */
uint32_t drx_walk_find_transposed(const drx_walk *walk);

drx_status drx_walk_plan_tiles(drx_planner *planner, drx_walk *walk, uint32_t transposed);
drx_status drx_walk_plan_vectors(drx_planner *planner, drx_walk *walk);

#endif
