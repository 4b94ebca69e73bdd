/* A test mode: DRX_PROFILE lowers a device to what a GPU that we cannot run has. */
#ifndef DRX_GPU_PROFILE_H
#define DRX_GPU_PROFILE_H

#include "gpu/adapter.h"

/* The profile that DRX_PROFILE names, or NULL where it is not set. */
drx_status drx_profile_chosen(const drx_profile **out);

bool drx_profile_has_extension(const drx_profile *profile, drx_extension extension);
bool drx_profile_has_timestamps(const drx_profile *profile);

/* Takes from the adapter's features and limits whatever adapter->profile lacks. It adds nothing. */
void drx_profile_lower(drx_adapter *adapter);

#endif
