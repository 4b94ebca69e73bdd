/* A Vulkan instance over the system's drivers, or over the bundled lavapipe alone. */
#ifndef DRX_GPU_INSTANCE_H
#define DRX_GPU_INSTANCE_H

#include "gpu/vulkan.h"

typedef enum drx_drivers { DRX_DRIVERS_SYSTEM, DRX_DRIVERS_BUNDLED, DRX_DRIVERS_COUNT } drx_drivers;

typedef struct drx_instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    drx_instance_functions vk;
    bool borrowed;     /* it is an engine's, as is the device on it */
    bool gpu_assisted; /* the validation layer instruments shaders too */
} drx_instance;

/* DRX_NOT_FOUND where there is no loader or no such driver. */
drx_status drx_instance_open(drx_instance *instance, drx_drivers drivers, bool validate);

drx_status drx_instance_borrow(drx_instance *instance, PFN_vkGetInstanceProcAddr entry,
                               VkInstance handle);

/* Accepts one that is zeroed or half open, and leaves it zeroed. */
void drx_instance_close(drx_instance *instance);

#endif
