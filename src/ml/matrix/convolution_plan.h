/* A convolution, as a form of the matrix kernels. */
#ifndef DRX_ML_MATRIX_CONVOLUTION_PLAN_H
#define DRX_ML_MATRIX_CONVOLUTION_PLAN_H

#include "ml/operator.h"

static inline bool drx_convolution_is_backward(const drx_operator *op)
{
    return drx_operator_uint(op, "Direction") == DML_CONVOLUTION_DIRECTION_BACKWARD;
}

drx_status drx_convolution_plan(drx_planner *planner, const drx_operator *op);

#endif
