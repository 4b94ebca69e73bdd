/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_VULKAN_H
#define DIRECTRIX_VULKAN_H
#include "list.h"
#include "texture.h"
#include <vulkan/vulkan_core.h>
#ifdef __cplusplus
extern "C" {
#endif
typedef struct drx_vulkan_needs drx_vulkan_needs;
DRX_API drx_status drx_vulkan_needs_create(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                           VkInstance instance, VkPhysicalDevice physical_device,
                                           drx_vulkan_needs **out);
DRX_API void drx_vulkan_needs_release(drx_vulkan_needs *needs);
typedef struct drx_vulkan_needs_info {
    const VkPhysicalDeviceFeatures2 *features;
    const char *const *extensions;
    uint32_t extension_count;
    uint32_t feature_count;
    uint32_t queue_family;
} drx_vulkan_needs_info;
DRX_API const drx_vulkan_needs_info *drx_vulkan_needs_get_info(const drx_vulkan_needs *needs);
typedef struct drx_vulkan_feature_info {
    const char *name;
    VkStructureType structure;
    uint32_t offset;
    bool required;
} drx_vulkan_feature_info;
DRX_API const drx_vulkan_feature_info *drx_vulkan_needs_feature(const drx_vulkan_needs *needs,
                                                                uint32_t index);
typedef void drx_vulkan_queue_fn(void *user, VkQueue queue);
typedef struct drx_vulkan_device_desc {
    uint32_t struct_size;
    uint32_t queue_family;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    const VkDeviceCreateInfo *enabled;
    drx_vulkan_queue_fn *lock_queue, *unlock_queue;
    void *queue_user;
    uint64_t timeout_ns;
    uint64_t print_bytes;
} drx_vulkan_device_desc;
DRX_API drx_status drx_vulkan_device_create(const drx_vulkan_device_desc *desc, drx_device **out);
typedef struct drx_vulkan_buffer_desc {
    uint32_t struct_size;
    VkBufferUsageFlags usage;
    VkBuffer buffer;
    uint64_t size;
    const char *label;
} drx_vulkan_buffer_desc;
DRX_API drx_status drx_vulkan_buffer_wrap(drx_device *device, const drx_vulkan_buffer_desc *desc,
                                          drx_buffer **out);
typedef struct drx_vulkan_image_desc {
    uint32_t struct_size;
    uint32_t reserved;
    VkImage image;
    const VkImageCreateInfo *created;
    VkImageLayout entry_layout, exit_layout;
    const char *label;
} drx_vulkan_image_desc;
DRX_API drx_status drx_vulkan_image_wrap(drx_device *device, const drx_vulkan_image_desc *desc,
                                         drx_texture **out);
DRX_API drx_status drx_vulkan_list_begin(drx_list *list, VkCommandBuffer commands);
DRX_API drx_status drx_vulkan_list_end(drx_list *list);
#ifdef __cplusplus
}
#endif
#endif
