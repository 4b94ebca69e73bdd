/* The passes of a convolution: which of its outputs each computes, and from which taps.
 *
 * Most take one. A backward convolution spreads its input out with gaps of zeros, so each output
 * meets only some of the taps. Outputs a stride apart meet the same ones, and make a pass that is a
 * forward convolution and multiplies no gap.
 */
#ifndef DRX_ML_MATRIX_CONVOLUTION_PASS_H
#define DRX_ML_MATRIX_CONVOLUTION_PASS_H

#include "ml/matrix/convolution_plan.h"

/* Evenly spaced coordinates. A step may be negative, by wrapping. */
typedef struct drx_lattice {
    uint32_t counts[DRX_CONVOLUTION_SPATIAL], first[DRX_CONVOLUTION_SPATIAL];
    uint32_t steps[DRX_CONVOLUTION_SPATIAL];
} drx_lattice;

/* Its tap number t of its pixel number p reads the input at p * stride - start_padding + t *
 * dilation, which wraps too. With `gaps` that is (p + start_padding - t * dilation) / stride. */
typedef struct drx_convolution_pass {
    drx_lattice taps, pixels;
    uint32_t strides[DRX_CONVOLUTION_SPATIAL], dilations[DRX_CONVOLUTION_SPATIAL];
    uint32_t start_padding[DRX_CONVOLUTION_SPATIAL];
    bool gaps;
    bool padded; /* some tap misses the input */
} drx_convolution_pass;

uint32_t drx_convolution_pass_count(const drx_convolution *conv);

/* `count` is what that gave, or 1. */
drx_convolution_pass drx_convolution_pass_get(const drx_convolution *conv, uint32_t number,
                                              uint32_t count);

static inline uint32_t drx_lattice_count(const drx_lattice *lattice)
{
    return lattice->counts[0] * lattice->counts[1] * lattice->counts[2];
}

#endif
