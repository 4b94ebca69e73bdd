/* Finding and opening a device. */
#ifndef DIRECTRIX_DEVICE_H
#define DIRECTRIX_DEVICE_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct drx_device drx_device;
typedef struct drx_adapters drx_adapters;

/** As a time-out: no limit. */
#define DRX_FOREVER UINT64_MAX

typedef enum drx_device_kind {
    DRX_DEVICE_DISCRETE = 1,
    DRX_DEVICE_INTEGRATED = 2,
    DRX_DEVICE_VIRTUAL = 3,
    DRX_DEVICE_SOFTWARE = 4 /* runs on the CPU: its timings say nothing about a GPU's */
} drx_device_kind;

/** What a device can do beyond the minimum, as bits of drx_device_info.features. */
enum {
    DRX_FEATURE_FLOAT16 = 1 << 0,         /* arithmetic */
    DRX_FEATURE_FLOAT64 = 1 << 1,         /* arithmetic */
    DRX_FEATURE_INT8 = 1 << 2,            /* arithmetic */
    DRX_FEATURE_INT16 = 1 << 3,           /* arithmetic */
    DRX_FEATURE_INT64 = 1 << 4,           /* arithmetic */
    DRX_FEATURE_STORAGE8 = 1 << 5,        /* 8-bit values in buffers */
    DRX_FEATURE_STORAGE16 = 1 << 6,       /* 16-bit values in buffers */
    DRX_FEATURE_INT64_ATOMICS = 1 << 7,   /* on buffers */
    DRX_FEATURE_WAVE_ARITHMETIC = 1 << 8, /* wave sums, ballots, votes and shuffles */
    DRX_FEATURE_ROBUST_ACCESS = 1 << 9,   /* out of range, reads give 0 and writes are dropped */
    DRX_FEATURE_NULL_BINDINGS = 1 << 10,  /* DRX_BINDING_NULL */
    DRX_FEATURE_TIMESTAMPS = 1 << 11,
    DRX_FEATURE_COOPERATIVE_MATRIX = 1 << 12, /* tensor cores: VK_KHR_cooperative_matrix */
    DRX_FEATURE_COOPERATIVE_MATRIX2 = 1 << 13 /* VK_NV_cooperative_matrix2 as well */
};

/** A short name for one DRX_FEATURE_* bit, such as "float16"; NULL for any other value. */
DRX_API const char *drx_feature_name(uint64_t feature);

typedef struct drx_device_info {
    const char *name;
    const char *driver;   /* its name and version */
    const char *unusable; /* NULL, or what the device lacks that Directrix needs */
    uint32_t index;       /* among the adapters */
    drx_device_kind kind;
    uint32_t vendor_id, device_id; /* PCI */
    uint64_t features;             /* DRX_FEATURE_* */
    uint64_t memory_bytes;         /* the largest device-local heap */
    uint64_t max_buffer_bytes;     /* in the device heap; the other heaps' limit may be lower */
    uint64_t max_binding_bytes;    /* that a shader sees of a structured or raw buffer */
    uint32_t min_wave_size, max_wave_size;
    uint32_t max_group_threads;
    uint32_t max_groupshared_bytes;
    uint32_t max_groups[3]; /* in one dispatch */
    uint32_t compute_units; /* 0 where the driver does not say */
} drx_device_info;

/** Lists the Vulkan devices, best first: GPUs, then the bundled lavapipe, then the rest. */
DRX_API drx_status drx_adapters_create(drx_adapters **out);

/** Frees the listing. Devices that were opened meanwhile stay open. */
DRX_API void drx_adapters_release(drx_adapters *adapters);

/** The number of devices listed, unusable ones included. */
DRX_API uint32_t drx_adapters_count(const drx_adapters *adapters);

/** NULL past the end. Valid as long as `adapters`. */
DRX_API const drx_device_info *drx_adapters_info(const drx_adapters *adapters, uint32_t index);

enum {
    /* Turns on the Vulkan validation layer, with its synchronisation checks. Its messages are
     * logged as DRX_LOG_ERROR. Setting DRX_VALIDATE=1 in the environment does the same. */
    DRX_DEVICE_VALIDATE = 1 << 0,
    /* Runs on a graphics queue, which comparing depth and the formats with stencil may need. Only
     * NVIDIA's GPUs run on another by default, because this one slows their matrix kernels by about
     * a quarter. Setting DRX_DEPTH_TEXTURES=1 in the environment does the same. */
    DRX_DEVICE_DEPTH_TEXTURES = 1 << 1
};

typedef struct drx_device_desc {
    uint32_t struct_size;
    uint32_t flags; /* DRX_DEVICE_VALIDATE, DRX_DEVICE_DEPTH_TEXTURES */
    /* An index of one or two digits, or part of a device's or driver's name in any letter case.
     * Default: $DRX_DEVICE, else the best device. */
    const char *adapter;
    /* The limit on waits that take no time-out of their own, such as drx_buffer_read().
     * Default: none. */
    uint64_t timeout_ns;
    /* The room for what shaders printf in one submission: 4 bytes a call and 4 for each 32-bit
     * value. Default 1 MiB; at most 64 MiB. See DRX_LOG_PRINT. */
    uint64_t print_bytes;
} drx_device_desc;

/** Opens a device. `desc` may be NULL. */
DRX_API drx_status drx_device_create(const drx_device_desc *desc, drx_device **out);

/**
 * The device closes when its last handle of any kind is released.
 *
 * That one release waits for the submitted work, which needs its memory to the end. It is the only
 * wait that `timeout_ns` does not limit; on a lost device it returns. A caller that must not block
 * calls drx_device_wait() first, and keeps the device for as long as that gives DRX_TIMEOUT.
 */
DRX_API void drx_device_release(drx_device *device);

/** Valid as long as the device. */
DRX_API const drx_device_info *drx_device_get_info(const drx_device *device);

/** Waits for all work submitted so far. A time-out of 0 polls. */
DRX_API drx_status drx_device_wait(drx_device *device, uint64_t timeout_ns);

#ifdef __cplusplus
}
#endif

#endif
