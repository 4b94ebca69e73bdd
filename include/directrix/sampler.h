/* Samplers: how a shader filters and addresses a texture. */
#ifndef DIRECTRIX_SAMPLER_H
#define DIRECTRIX_SAMPLER_H

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct drx_sampler drx_sampler;

/** The names and values are D3D12_FILTER's. */
typedef enum drx_filter {
    DRX_FILTER_MIN_MAG_MIP_POINT = 0x0,
    DRX_FILTER_MIN_MAG_POINT_MIP_LINEAR = 0x1,
    DRX_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x4,
    DRX_FILTER_MIN_POINT_MAG_MIP_LINEAR = 0x5,
    DRX_FILTER_MIN_LINEAR_MAG_MIP_POINT = 0x10,
    DRX_FILTER_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x11,
    DRX_FILTER_MIN_MAG_LINEAR_MIP_POINT = 0x14,
    DRX_FILTER_MIN_MAG_MIP_LINEAR = 0x15,
    DRX_FILTER_MIN_MAG_ANISOTROPIC_MIP_POINT = 0x54,
    DRX_FILTER_ANISOTROPIC = 0x55,
    DRX_FILTER_COMPARISON_MIN_MAG_MIP_POINT = 0x80,
    DRX_FILTER_COMPARISON_MIN_MAG_POINT_MIP_LINEAR = 0x81,
    DRX_FILTER_COMPARISON_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x84,
    DRX_FILTER_COMPARISON_MIN_POINT_MAG_MIP_LINEAR = 0x85,
    DRX_FILTER_COMPARISON_MIN_LINEAR_MAG_MIP_POINT = 0x90,
    DRX_FILTER_COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x91,
    DRX_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT = 0x94,
    DRX_FILTER_COMPARISON_MIN_MAG_MIP_LINEAR = 0x95,
    DRX_FILTER_COMPARISON_MIN_MAG_ANISOTROPIC_MIP_POINT = 0xd4,
    DRX_FILTER_COMPARISON_ANISOTROPIC = 0xd5,
    DRX_FILTER_MINIMUM_MIN_MAG_MIP_POINT = 0x100,
    DRX_FILTER_MINIMUM_MIN_MAG_POINT_MIP_LINEAR = 0x101,
    DRX_FILTER_MINIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x104,
    DRX_FILTER_MINIMUM_MIN_POINT_MAG_MIP_LINEAR = 0x105,
    DRX_FILTER_MINIMUM_MIN_LINEAR_MAG_MIP_POINT = 0x110,
    DRX_FILTER_MINIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x111,
    DRX_FILTER_MINIMUM_MIN_MAG_LINEAR_MIP_POINT = 0x114,
    DRX_FILTER_MINIMUM_MIN_MAG_MIP_LINEAR = 0x115,
    DRX_FILTER_MINIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT = 0x154,
    DRX_FILTER_MINIMUM_ANISOTROPIC = 0x155,
    DRX_FILTER_MAXIMUM_MIN_MAG_MIP_POINT = 0x180,
    DRX_FILTER_MAXIMUM_MIN_MAG_POINT_MIP_LINEAR = 0x181,
    DRX_FILTER_MAXIMUM_MIN_POINT_MAG_LINEAR_MIP_POINT = 0x184,
    DRX_FILTER_MAXIMUM_MIN_POINT_MAG_MIP_LINEAR = 0x185,
    DRX_FILTER_MAXIMUM_MIN_LINEAR_MAG_MIP_POINT = 0x190,
    DRX_FILTER_MAXIMUM_MIN_LINEAR_MAG_POINT_MIP_LINEAR = 0x191,
    DRX_FILTER_MAXIMUM_MIN_MAG_LINEAR_MIP_POINT = 0x194,
    DRX_FILTER_MAXIMUM_MIN_MAG_MIP_LINEAR = 0x195,
    DRX_FILTER_MAXIMUM_MIN_MAG_ANISOTROPIC_MIP_POINT = 0x1d4,
    DRX_FILTER_MAXIMUM_ANISOTROPIC = 0x1d5
} drx_filter;

/** D3D12_TEXTURE_ADDRESS_MODE's. */
typedef enum drx_address {
    DRX_ADDRESS_DEFAULT = 0,
    DRX_ADDRESS_WRAP = 1,
    DRX_ADDRESS_MIRROR = 2,
    DRX_ADDRESS_CLAMP = 3,
    DRX_ADDRESS_BORDER = 4,
    DRX_ADDRESS_MIRROR_ONCE = 5
} drx_address;

/** D3D12_COMPARISON_FUNC's. The shader's value is on the left, and the texel on the right. */
typedef enum drx_comparison {
    DRX_COMPARISON_NONE = 0,
    DRX_COMPARISON_NEVER = 1,
    DRX_COMPARISON_LESS = 2,
    DRX_COMPARISON_EQUAL = 3,
    DRX_COMPARISON_LESS_EQUAL = 4,
    DRX_COMPARISON_GREATER = 5,
    DRX_COMPARISON_NOT_EQUAL = 6,
    DRX_COMPARISON_GREATER_EQUAL = 7,
    DRX_COMPARISON_ALWAYS = 8
} drx_comparison;

enum { DRX_SAMPLER_MAX_LOD = 1 << 0 /* `max_lod` holds even if it is 0 */ };

typedef struct drx_sampler_desc {
    uint32_t struct_size;
    uint32_t flags;            /* DRX_SAMPLER_* */
    drx_filter filter;         /* default: MIN_MAG_MIP_POINT */
    drx_address address[3];    /* U, V and W; U's default is CLAMP, and theirs is U's mode */
    drx_comparison comparison; /* for a COMPARISON filter, and no other */
    uint32_t max_anisotropy;   /* 1 to 16, for an ANISOTROPIC filter; default 16 */
    float mip_lod_bias;
    float min_lod, max_lod; /* default: every mip */
    float border_color[4];
} drx_sampler_desc;

/** A NULL desc gives the defaults. */
DRX_API drx_status drx_sampler_create(drx_device *device, const drx_sampler_desc *desc,
                                      drx_sampler **out);

/** Releases the handle. Lists that have bound the sampler keep it. */
DRX_API void drx_sampler_release(drx_sampler *sampler);

/**
 * Finds a value by its name, in any case, with or without D3D's prefix: "CLAMP",
 * "TEXTURE_ADDRESS_CLAMP" or "D3D12_TEXTURE_ADDRESS_MODE_CLAMP". An error lists the names.
 */
DRX_API drx_status drx_filter_find(const char *name, drx_filter *out);

/** The same as drx_filter_find(), for an address mode. */
DRX_API drx_status drx_address_find(const char *name, drx_address *out);

/** The same as drx_filter_find(), for a comparison function. */
DRX_API drx_status drx_comparison_find(const char *name, drx_comparison *out);

#ifdef __cplusplus
}
#endif

#endif
