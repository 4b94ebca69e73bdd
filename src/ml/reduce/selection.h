/* Planning the operators that pick elements out. */
#ifndef DRX_ML_REDUCE_SELECTION_H
#define DRX_ML_REDUCE_SELECTION_H

#include "ml/operator.h"

drx_status drx_top_k_plan(drx_planner *planner, const drx_operator *op);
drx_status drx_nonzero_plan(drx_planner *planner, const drx_operator *op);

#endif
