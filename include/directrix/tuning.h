/* The table of kernels' times, from which operators choose their tiles.
 *
 * The library ships tables by class of device. A table measured on the device itself is kept in the
 * cache's folder, by device and driver, and takes their place. Every later release reads it, and
 * neither the cache's bound nor drx_cache_clear() removes it. A damaged one gives a warning.
 */
#ifndef DIRECTRIX_TUNING_H
#define DIRECTRIX_TUNING_H

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum drx_tuning_source {
    DRX_TUNING_ESTIMATED = 1, /* nobody has measured this class of device */
    DRX_TUNING_SHIPPED = 2,   /* measured on another device of its class */
    DRX_TUNING_MEASURED = 3   /* on this device and driver */
} drx_tuning_source;

/** One candidate, with the time of a dispatch at each depth and load. */
typedef struct drx_tuning_row_info {
    const char *kind;  /* the kernel, such as "tiles.float" */
    const char *knobs; /* its variant, such as "matrix.tile_m=64,matrix.tile_n=64"; may be "" */
    drx_tuning_source source;
    uint32_t units; /* the compute units that its measurement reckoned with; 0 for an estimate */
    uint32_t load_count, depth_count;
    const uint32_t *loads;       /* groups on each compute unit; 0 is one on the whole device */
    const uint32_t *depths;      /* lengths of a group's loop */
    const uint32_t *nanoseconds; /* at [depth * load_count + load] */
} drx_tuning_row_info;

typedef struct drx_tuning_info {
    const char *path; /* where a measured table is or would be; NULL where the cache is off */
    const char *text; /* all rows, in the format of that file */
    uint32_t row_count;
} drx_tuning_info;

/** The table that compiles use now. It stays as it is, and is valid as long as the device. */
DRX_API drx_status drx_device_get_tuning(drx_device *device, const drx_tuning_info **out);

/** NULL past the end. A kind's rows share one source. Valid as long as `tuning`. */
DRX_API const drx_tuning_row_info *drx_tuning_row(const drx_tuning_info *tuning, uint32_t index);

typedef enum drx_tune_stage { DRX_TUNE_COMPILING = 1, DRX_TUNE_MEASURING = 2 } drx_tune_stage;

typedef struct drx_tune_progress_info {
    drx_tune_stage stage;
    uint32_t done, total; /* kernels, in this stage; `total` is never 0 */
    const char *kind;     /* the one in hand; valid as long as the library */
} drx_tune_progress_info;

/** Called on the thread that tunes, before each of its steps and at the end. False cancels. */
typedef bool drx_tune_progress_fn(void *user, const drx_tune_progress_info *progress);

enum {
    DRX_TUNE_ALLOW_SOFTWARE = 1 << 0, /* else a software device is DRX_UNSUPPORTED */
    DRX_TUNE_KEEP_ALL = 1 << 1        /* stores the candidates that never win, too */
};

typedef struct drx_tune_desc {
    uint32_t struct_size;
    uint32_t flags;                 /* DRX_TUNE_* */
    const char *const *kinds;       /* NULL-terminated; default: all that the device can run */
    drx_tune_progress_fn *progress; /* optional */
    void *user;
} drx_tune_desc;

/**
 * Times each candidate of each kind, stores the winners, and uses them in later compiles. The
 * stored rows of other kinds stay. `desc` may be NULL.
 *
 * It takes seconds, and the device should be otherwise idle. A candidate that cannot be built or
 * gives a wrong result is left out, with a warning. After a failure, or DRX_CANCELLED, the stored
 * table is as it was.
 */
DRX_API drx_status drx_device_tune(drx_device *device, const drx_tune_desc *desc);

/** Deletes the device's measured table, if it has one, and goes back to the shipped table. */
DRX_API drx_status drx_device_forget_tuning(drx_device *device);

#ifdef __cplusplus
}
#endif

#endif
