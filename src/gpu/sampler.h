/* A sampler, and those that a shader's root signature declares. */
#ifndef DRX_GPU_SAMPLER_H
#define DRX_GPU_SAMPLER_H

#include "gpu/device.h"

#include <directrix/sampler.h>
#include <directrix/shader.h>

struct drx_sampler {
    drx_object object;
    VkSampler handle;
    bool compares;
    uint8_t filtering; /* DRX_FILTERING_*: what it needs of a format */
    drx_sampler_desc desc;
    _Atomic(drx_sampler *) unfiltered; /* made on demand */
};

/* The result has one reference, which is no handle. */
drx_status drx_sampler_allocate(drx_device *device, const drx_sampler_desc *desc,
                                drx_sampler **out);

/* The same sampler with a point filter. It lasts as long as `sampler`. Thread-safe. */
drx_status drx_sampler_unfiltered(drx_sampler *sampler, VkSampler *out);

/* The fields of a D3D12_FILTER. */
enum {
    DRX_FILTER_MIP_BIT = 0x1,
    DRX_FILTER_MAG_BIT = 0x4,
    DRX_FILTER_MIN_BIT = 0x10,
    DRX_FILTER_ANISOTROPIC_BIT = 0x40,
    DRX_FILTER_REDUCTION_BITS = 0x180
};

static inline bool drx_filter_compares(drx_filter filter)
{
    return ((uint32_t)filter & DRX_FILTER_REDUCTION_BITS) ==
           DRX_FILTER_COMPARISON_MIN_MAG_MIP_POINT;
}

/* Gives an array with an entry for each of the shader's resources: the static sampler of one that
 * is used, else NULL. Free it whatever the outcome. */
drx_status drx_static_samplers_create(drx_device *device, const drx_shader *shader,
                                      drx_sampler ***out);
void drx_static_samplers_free(const drx_shader *shader, drx_sampler **samplers);

#endif
