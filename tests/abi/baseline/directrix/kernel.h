/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_KERNEL_H
#define DIRECTRIX_KERNEL_H
#include "device.h"
#include "shader.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef struct drx_kernel drx_kernel;
enum { DRX_KERNEL_ZERO_GROUPSHARED = 1 << 0 };
typedef struct drx_constant {
    const char *name;
    const void *data;
    uint64_t size;
} drx_constant;
#ifndef __cplusplus
#define DRX_CONSTANTS(...)                                                                         \
    .constants = (const drx_constant[]){__VA_ARGS__},                                              \
    .constant_count = sizeof((const drx_constant[]){__VA_ARGS__}) / sizeof(drx_constant),          \
    .constant_stride = sizeof(drx_constant)
#endif
typedef struct drx_kernel_desc {
    uint32_t struct_size;
    drx_language language;
    const char *path;
    const char *source;
    const char *entry;
    const char *const *defines;
    const drx_shader *shader;
    uint32_t flags;
    uint32_t reserved;
    const drx_constant *constants;
    uint32_t constant_count;
    uint32_t constant_stride;
} drx_kernel_desc;
DRX_API drx_status drx_kernel_create(drx_device *device, const drx_kernel_desc *desc,
                                     drx_kernel **out);
DRX_API void drx_kernel_release(drx_kernel *kernel);
DRX_API const drx_shader *drx_kernel_shader(const drx_kernel *kernel);
#ifdef __cplusplus
}
#endif
#endif
