/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_TUNING_H
#define DIRECTRIX_TUNING_H
#include "device.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef enum drx_tuning_source {
    DRX_TUNING_ESTIMATED = 1,
    DRX_TUNING_SHIPPED = 2,
    DRX_TUNING_MEASURED = 3
} drx_tuning_source;
typedef struct drx_tuning_row_info {
    const char *kind;
    const char *knobs;
    drx_tuning_source source;
    uint32_t units;
    uint32_t load_count, depth_count;
    const uint32_t *loads;
    const uint32_t *depths;
    const uint32_t *nanoseconds;
} drx_tuning_row_info;
typedef struct drx_tuning_info {
    const char *path;
    const char *text;
    uint32_t row_count;
} drx_tuning_info;
DRX_API drx_status drx_device_get_tuning(drx_device *device, const drx_tuning_info **out);
DRX_API const drx_tuning_row_info *drx_tuning_row(const drx_tuning_info *tuning, uint32_t index);
typedef enum drx_tune_stage { DRX_TUNE_COMPILING = 1, DRX_TUNE_MEASURING = 2 } drx_tune_stage;
typedef struct drx_tune_progress_info {
    drx_tune_stage stage;
    uint32_t done, total;
    const char *kind;
} drx_tune_progress_info;
typedef bool drx_tune_progress_fn(void *user, const drx_tune_progress_info *progress);
enum {
    DRX_TUNE_ALLOW_SOFTWARE = 1 << 0,
    DRX_TUNE_KEEP_ALL = 1 << 1
};
typedef struct drx_tune_desc {
    uint32_t struct_size;
    uint32_t flags;
    const char *const *kinds;
    drx_tune_progress_fn *progress;
    void *user;
} drx_tune_desc;
DRX_API drx_status drx_device_tune(drx_device *device, const drx_tune_desc *desc);
DRX_API drx_status drx_device_forget_tuning(drx_device *device);
#ifdef __cplusplus
}
#endif
#endif
