#include "ml/matrix/convolution_pass.h"

enum {
    SPATIAL = DRX_CONVOLUTION_SPATIAL,
    /* Each pass is a kernel and a barrier, which few channels do not repay. */
    MAX_PASSES = 16,
    MIN_CHANNELS = 16
};

/* A stride of 1 and a dilation of 1, or any that share no factor, reach every output if the filter
 * is as wide as the stride. */
static bool reaches_all(uint32_t stride, uint32_t dilation, uint32_t taps)
{
    for (uint32_t factor = 2; factor <= stride; factor++)
        if (stride % factor == 0 && dilation % factor == 0)
            return false;
    return taps >= stride;
}

uint32_t drx_convolution_pass_count(const drx_convolution *conv)
{
    if (!conv->backward || conv->input.sizes[1] / conv->groups < MIN_CHANNELS)
        return 1;
    uint64_t count = 1;
    for (uint32_t d = 0; d < SPATIAL; d++) {
        count *= conv->strides[d];
        if (count > MAX_PASSES || conv->output.sizes[2 + d] < conv->strides[d] ||
            !reaches_all(conv->strides[d], conv->dilations[d], conv->filter.sizes[2 + d]))
            return 1;
    }
    return (uint32_t)count;
}

/* Narrows dimension `d` of a whole backward pass to the outputs from `phase` on, a stride apart. */
static void take_phase(drx_convolution_pass *pass, uint32_t d, uint32_t phase)
{
    int64_t stride = pass->strides[d], spread = (int64_t)phase + pass->start_padding[d];
    uint32_t tap = 0;
    for (; spread % stride; tap++)
        spread -= pass->dilations[d];
    pass->taps.first[d] = tap;
    pass->taps.counts[d] = (uint32_t)drx_ceil_div(pass->taps.counts[d] - tap, pass->strides[d]);
    pass->pixels.first[d] = phase;
    pass->pixels.counts[d] =
        (uint32_t)drx_ceil_div(pass->pixels.counts[d] - phase, pass->strides[d]);
    pass->taps.steps[d] = pass->pixels.steps[d] = pass->strides[d];
    pass->start_padding[d] = (uint32_t)(-spread / stride);
    pass->dilations[d] = 0 - pass->dilations[d];
    pass->strides[d] = 1;
}

static bool misses_input(const drx_convolution *conv, const drx_convolution_pass *pass, uint32_t d)
{
    uint64_t last = (uint64_t)(pass->pixels.counts[d] - 1) * pass->strides[d] +
                    (uint64_t)(pass->taps.counts[d] - 1) * pass->dilations[d];
    return pass->start_padding[d] || last >= conv->input.sizes[2 + d];
}

drx_convolution_pass drx_convolution_pass_get(const drx_convolution *conv, uint32_t number,
                                              uint32_t count)
{
    drx_convolution_pass pass = {0};
    for (uint32_t d = 0; d < SPATIAL; d++)
        pass.gaps |= conv->backward && count == 1 && conv->strides[d] > 1;
    for (uint32_t d = 0; d < SPATIAL; d++) {
        pass.taps.counts[d] = conv->filter.sizes[2 + d];
        pass.pixels.counts[d] = conv->output.sizes[2 + d];
        pass.taps.steps[d] = pass.pixels.steps[d] = 1;
        pass.strides[d] = conv->strides[d];
        pass.dilations[d] = conv->dilations[d];
        pass.start_padding[d] = conv->start_padding[d];
        if (conv->backward && !pass.gaps) {
            take_phase(&pass, d, number % conv->strides[d]);
            number /= conv->strides[d];
        }
        if (conv->flipped) {
            pass.taps.first[d] = conv->filter.sizes[2 + d] - 1 - pass.taps.first[d];
            pass.taps.steps[d] = 0 - pass.taps.steps[d];
        }
        pass.padded |= pass.gaps || (conv->backward && pass.taps.counts[d] > 1) ||
                       misses_input(conv, &pass, d);
    }
    return pass;
}
