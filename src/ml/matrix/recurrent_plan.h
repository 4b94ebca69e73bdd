/* RNN, GRU and LSTM: one product for all inputs, then a product and a small kernel for each step.
 */
#ifndef DRX_ML_MATRIX_RECURRENT_PLAN_H
#define DRX_ML_MATRIX_RECURRENT_PLAN_H

#include "ml/operator.h"

/* A row's `detail`. */
typedef struct drx_recurrent_cell {
    uint32_t gates;
    uint32_t activations; /* in each direction */
} drx_recurrent_cell;

typedef struct drx_recurrent {
    drx_recurrent_cell cell;
    uint32_t directions, times, sequences, inputs, units;
} drx_recurrent;

/* From InputTensor, RecurrenceTensor and Direction, unchecked. */
drx_recurrent drx_recurrent_read(const drx_operator *op);

drx_status drx_recurrent_plan(drx_planner *planner, const drx_operator *op);

#endif
