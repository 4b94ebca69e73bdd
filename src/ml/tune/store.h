/* The table that a device uses, and the file that keeps its measured rows. */
#ifndef DRX_ML_TUNE_STORE_H
#define DRX_ML_TUNE_STORE_H

#include "ml/tune/costs.h"

/* The stored table, filled from the shipped one. The file is read at the first call, and one that
 * cannot be read only gives a warning. Valid as long as the device. */
drx_status drx_device_costs(drx_device *device, const drx_costs **out);

/* Refuses what drx_store_save() is sure to: no folder, or a later release's file in it. */
drx_status drx_store_check(drx_device *device);

/* Replaces the stored rows of each kind that `measured` has, and puts the result to use. */
drx_status drx_store_save(drx_device *device, const drx_costs *measured);

#endif
