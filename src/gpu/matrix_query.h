/* Asking Vulkan about a device's cooperative matrices. */
#ifndef DRX_GPU_MATRIX_QUERY_H
#define DRX_GPU_MATRIX_QUERY_H

#include "gpu/adapter.h"

/* Fills `adapter->matrices`, as far as the adapter's features allow. */
drx_status drx_matrix_units_query(const drx_instance *instance, drx_adapter *adapter);

#endif
