/* One physical device, described. */
#ifndef DRX_GPU_ADAPTER_H
#define DRX_GPU_ADAPTER_H

#include "gpu/feature_set.h"
#include "gpu/instance.h"
#include "gpu/matrix_units.h"

#include <directrix/device.h>

typedef struct drx_profile drx_profile;

/* `info` points into the struct, so it is never copied. */
typedef struct drx_adapter {
    drx_device_info info;
    drx_drivers drivers;        /* which instance it came from */
    const drx_profile *profile; /* that it is lowered to, or NULL */
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceVulkan13Properties v13;
    drx_feature_set features;
    drx_matrix_units matrices;
    /* Less than info.max_buffer_bytes where a buffer can be made of several; see buffer_parts.h. */
    uint64_t max_allocation_bytes;
    uint32_t queue_family;
    VkQueueFlags queue_flags;
    uint32_t full_family; /* with graphics too, where the device has one */
    uint32_t timestamp_bits;
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
} drx_adapter;

/* A device that we cannot use is described too, with info.unusable set. */
drx_status drx_adapter_describe(const drx_instance *instance, VkPhysicalDevice handle,
                                drx_adapter *adapter);

/* Refuses one with info.unusable set. */
drx_status drx_adapter_check_usable(const drx_adapter *adapter);

/* Lists the extensions to turn on, and returns their count. */
uint32_t drx_adapter_extensions(const drx_adapter *adapter, const char *names[DRX_EXTENSIONS]);

/* Moves a described adapter to another queue family. */
drx_status drx_adapter_use_family(const drx_instance *instance, drx_adapter *adapter,
                                  uint32_t queue_family);

/* Narrows it to what an engine has enabled. */
drx_status drx_adapter_restrict(const drx_instance *instance, drx_adapter *adapter,
                                const VkDeviceCreateInfo *enabled);

/* Finds the adapter that `choice` names, as in drx_device_desc, or the best for NULL. The caller
 * then closes `instance` and frees `*adapter`. */
drx_status drx_adapter_choose(const char *choice, bool validate, drx_instance *instance,
                              drx_adapter **adapter);

#endif
