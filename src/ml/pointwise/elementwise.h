/* Element-wise operators: each is one GLSL expression, so that several compose in one kernel. */
#ifndef DRX_ML_ELEMENTWISE_H
#define DRX_ML_ELEMENTWISE_H

#include "ml/operator.h"

/* The `detail` of an element-wise row. */
typedef struct drx_formula {
    /* Of the input x, or of a and b, which have the type VALUE, and of the FLOAT fields by name.
     * It may use all that kernels/elementwise_math.glsl defines. */
    const char *expression;
    const char *for_nan; /* the result where x is NaN; default: x */
    bool uses_real;      /* it converts integers to REAL, which must then be wide enough */
} drx_formula;

/* The DRX_FEATURE_* that the operator's function needs, and loading and storing its elements. */
uint64_t drx_elementwise_features(const drx_operator *op);

/* Appends `BITS compute(BITS inputs[INPUTS])`, from the bits of elements to those of the result. */
void drx_elementwise_print_function(const drx_operator *op, drx_text *source);

/* Appends `float NAME(float x)` for a fused activation, and the functions that it calls unless an
 * earlier one has. It leaves no macro that a family might use. */
void drx_elementwise_print_activation(const drx_operator *activation, const char *name,
                                      drx_text *source);

drx_status drx_elementwise_plan(drx_planner *planner, const drx_operator *op);

#endif
