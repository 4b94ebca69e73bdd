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

/** Deletes the device's measured table, if it has one, and goes back to the shipped table. */
DRX_API drx_status drx_device_forget_tuning(drx_device *device);

#ifdef __cplusplus
}
#endif

#endif
