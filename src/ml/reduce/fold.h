/* Folding a tensor along some axes: the work of reductions, axis activations and normalisations.
 * The elements that differ only in those axes are a line. */
#ifndef DRX_ML_REDUCE_FOLD_H
#define DRX_ML_REDUCE_FOLD_H

#include "ml/operator.h"

/* Each is NULL where the operation lacks it. The inputs broadcast to the folded tensor's sizes. */
typedef enum drx_fold_part {
    DRX_FOLD_GRADIENT,
    DRX_FOLD_MEAN,
    DRX_FOLD_VARIANCE,
    DRX_FOLD_SCALE,
    DRX_FOLD_BIAS,
    DRX_FOLD_ADDED,
    DRX_FOLD_FIRST, /* these two are further outputs, with an element for each line */
    DRX_FOLD_SECOND,
    DRX_FOLD_PARTS
} drx_fold_part;

/* It folds the operator's first input into its first output. */
typedef struct drx_fold {
    const drx_operator *op;
    uint32_t axes; /* a bit for each */
    /* These choose from reduce_states.glsl and reduce_results.glsl. With no state, nothing is
     * folded. The output has an element for each line if there is a `result`, an expression of
     * `state`, and otherwise one for each of the input's, by the operation. */
    const char *state, *result, *operation;
    const char *defines; /* what else those need; may be NULL */
    bool least, last;    /* of the extreme: which one, and which of equals */
    const drx_tensor *parts[DRX_FOLD_PARTS];
} drx_fold;

drx_status drx_fold_plan(drx_planner *planner, const drx_fold *fold);

/* Reads AxisCount and Axes as a bit for each, refusing one that the first input lacks or that is
 * given twice. */
drx_status drx_fold_axes(const drx_operator *op, uint32_t *axes);

/* A macro that #if can test. */
void drx_fold_define(drx_text *text, const char *name, uint32_t value);

/* The FLOAT field as a macro. */
void drx_fold_define_float(drx_text *text, const char *name, const drx_operator *op,
                           const char *field);

uint32_t drx_power_of_two_above(uint64_t value); /* or equal; at most 2^31 */

#endif
