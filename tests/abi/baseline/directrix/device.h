/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_DEVICE_H
#define DIRECTRIX_DEVICE_H
#include "core.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef struct drx_device drx_device;
typedef struct drx_adapters drx_adapters;
#define DRX_FOREVER UINT64_MAX
typedef enum drx_device_kind {
    DRX_DEVICE_DISCRETE = 1,
    DRX_DEVICE_INTEGRATED = 2,
    DRX_DEVICE_VIRTUAL = 3,
    DRX_DEVICE_SOFTWARE = 4
} drx_device_kind;
enum {
    DRX_FEATURE_FLOAT16 = 1 << 0,
    DRX_FEATURE_FLOAT64 = 1 << 1,
    DRX_FEATURE_INT8 = 1 << 2,
    DRX_FEATURE_INT16 = 1 << 3,
    DRX_FEATURE_INT64 = 1 << 4,
    DRX_FEATURE_STORAGE8 = 1 << 5,
    DRX_FEATURE_STORAGE16 = 1 << 6,
    DRX_FEATURE_INT64_ATOMICS = 1 << 7,
    DRX_FEATURE_WAVE_ARITHMETIC = 1 << 8,
    DRX_FEATURE_ROBUST_ACCESS = 1 << 9,
    DRX_FEATURE_NULL_BINDINGS = 1 << 10,
    DRX_FEATURE_TIMESTAMPS = 1 << 11,
    DRX_FEATURE_COOPERATIVE_MATRIX = 1 << 12,
    DRX_FEATURE_COOPERATIVE_MATRIX2 = 1 << 13
};
DRX_API const char *drx_feature_name(uint64_t feature);
typedef struct drx_device_info {
    const char *name;
    const char *driver;
    const char *unusable;
    uint32_t index;
    drx_device_kind kind;
    uint32_t vendor_id, device_id;
    uint64_t features;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t max_binding_bytes;
    uint32_t min_wave_size, max_wave_size;
    uint32_t max_group_threads;
    uint32_t max_groupshared_bytes;
    uint32_t max_groups[3];
    uint32_t compute_units;
} drx_device_info;
DRX_API drx_status drx_adapters_create(drx_adapters **out);
DRX_API void drx_adapters_release(drx_adapters *adapters);
DRX_API uint32_t drx_adapters_count(const drx_adapters *adapters);
DRX_API const drx_device_info *drx_adapters_info(const drx_adapters *adapters, uint32_t index);
enum {
    DRX_DEVICE_VALIDATE = 1 << 0,
    DRX_DEVICE_DEPTH_TEXTURES = 1 << 1
};
typedef struct drx_device_desc {
    uint32_t struct_size;
    uint32_t flags;
    const char *adapter;
    uint64_t timeout_ns;
    uint64_t print_bytes;
} drx_device_desc;
DRX_API drx_status drx_device_create(const drx_device_desc *desc, drx_device **out);
DRX_API void drx_device_release(drx_device *device);
DRX_API const drx_device_info *drx_device_get_info(const drx_device *device);
DRX_API drx_status drx_device_wait(drx_device *device, uint64_t timeout_ns);
#ifdef __cplusplus
}
#endif
#endif
