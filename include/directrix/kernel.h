/* Kernels: compute shaders ready to dispatch on one device. */
#ifndef DIRECTRIX_KERNEL_H
#define DIRECTRIX_KERNEL_H

#include "device.h"
#include "shader.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct drx_kernel drx_kernel;

/* Groupshared memory starts each group as zeros. By default it is undefined, as in D3D. */
enum { DRX_KERNEL_ZERO_GROUPSHARED = 1 << 0 };

/** The value of a specialisation constant: [[vk::constant_id]], or GLSL's constant_id. */
typedef struct drx_constant {
    const char *name; /* in the shader, or its id in decimal, such as "3" */
    const void *data;
    uint64_t size; /* bytes of the constant's type; 1 or 4 for a bool */
} drx_constant;

#ifndef __cplusplus
/** Fills a desc's three constant fields: DRX_CONSTANTS({"Taps", &taps, sizeof taps}). */
#define DRX_CONSTANTS(...)                                                                         \
    .constants = (const drx_constant[]){__VA_ARGS__},                                              \
    .constant_count = sizeof((const drx_constant[]){__VA_ARGS__}) / sizeof(drx_constant),          \
    .constant_stride = sizeof(drx_constant)
#endif

/** Give `shader`, or the fields before it, which mean what they do in drx_shader_desc. */
typedef struct drx_kernel_desc {
    uint32_t struct_size;
    drx_language language;
    const char *path;
    const char *source; /* NUL-terminated, so never SPIR-V */
    const char *entry;
    const char *const *defines;
    const drx_shader *shader; /* compiled earlier, with any options */
    uint32_t flags;           /* DRX_KERNEL_* */
    uint32_t reserved;        /* 0 */
    /* Those left out keep the shader's defaults. */
    const drx_constant *constants;
    uint32_t constant_count;
    uint32_t constant_stride; /* sizeof(drx_constant) */
} drx_kernel_desc;

/**
 * Creates a kernel. A shader that needs more than the device has is refused by feature name,
 * and one whose [WaveSize] the device lacks with the sizes that it has.
 */
DRX_API drx_status drx_kernel_create(drx_device *device, const drx_kernel_desc *desc,
                                     drx_kernel **out);

/** Releases the handle. Lists that have recorded the kernel keep it. */
DRX_API void drx_kernel_release(drx_kernel *kernel);

/** The kernel's shader, for reflection, with its constants at their defaults. Valid as long as the
 * kernel; do not release it. */
DRX_API const drx_shader *drx_kernel_shader(const drx_kernel *kernel);

#ifdef __cplusplus
}
#endif

#endif
