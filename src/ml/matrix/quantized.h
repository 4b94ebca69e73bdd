/* A tensor field with its scale and zero point: for "A", ATensor, AScaleTensor, AZeroPointTensor.
 */
#ifndef DRX_ML_MATRIX_QUANTIZED_H
#define DRX_ML_MATRIX_QUANTIZED_H

#include "ml/matrix/matrix_plan.h"

#define DRX_QUANTIZED_NOTES                                                                        \
    "Halves round to even, and a NaN gives the zero point. The output's type defaults to that of " \
    "its zero point, else to the first input's. A sum of up to 33,025 terms is exact, and a "      \
    "longer one is kept in float32."

/* Fields for rows. */
#define DRX_SCALE(name, types) DRX_FIELD(INPUT, name, .data_types = (types), DRX_RANKS(1, 4))
#define DRX_ZERO_POINT(name) DRX_OPTIONAL(INPUT, name, DRX_RANKS(1, 4))

drx_quantized drx_quantized_get(const drx_operator *op, const char *prefix);

/* Refuses a zero point of another type than an input's, and a scale or zero point that has neither
 * one element nor `channels` along `axis`. A negative axis counts from the end. */
drx_status drx_quantized_check(const drx_operator *op, const char *prefix, int axis,
                               uint32_t channels);

/* Gives the output's type, unless the caller has chosen it, and checks its zero point's. */
drx_status drx_quantized_output_type(const drx_operator *op, drx_tensor_shape *output);

#endif
