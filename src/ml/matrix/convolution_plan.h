/* A convolution, as a form of the matrix kernels. */
#ifndef DRX_ML_MATRIX_CONVOLUTION_PLAN_H
#define DRX_ML_MATRIX_CONVOLUTION_PLAN_H

#include "ml/glsl.h"

/* Every convolution is planned with three spatial dimensions. */
enum { DRX_CONVOLUTION_SPATIAL = 3 };

typedef struct drx_convolution {
    drx_tensor input, filter, output;
    uint32_t strides[DRX_CONVOLUTION_SPATIAL], dilations[DRX_CONVOLUTION_SPATIAL];
    uint32_t start_padding[DRX_CONVOLUTION_SPATIAL];
    /* The output's, less the zeros of a forward OutputPadding. */
    uint32_t unpadded_sizes[DRX_CONVOLUTION_SPATIAL];
    uint32_t groups;
    bool backward, flipped;
} drx_convolution;

static inline bool drx_convolution_is_backward(const drx_operator *op)
{
    return drx_operator_uint(op, "Direction") == DML_CONVOLUTION_DIRECTION_BACKWARD;
}

/* Whether its kernel steps through the channels of a tap before it goes on to the next tap. */
bool drx_convolution_sums_channels_first(const drx_planner *planner, const drx_operator *op);

drx_status drx_convolution_plan(drx_planner *planner, const drx_operator *op);

/* A kernel of its own, where each output channel reads one input channel. The second ends `glsl`,
 * whose text defines FLIPPED, STRIDES, DILATIONS and START_PADDING. */
bool drx_depthwise_takes(const drx_planner *planner, const drx_convolution *conv);
drx_status drx_depthwise_dispatch(drx_glsl *glsl, const drx_operator *op,
                                  const drx_convolution *conv, bool channels_last);

#endif
