/* Directrix inside an engine: on its VkDevice, with its resources, in its command buffers.
 *
 * This header needs Vulkan's, so directrix.h leaves it out. Directrix never destroys a handle that
 * it is given here, and never waits for the engine's device or queue to be idle.
 */
#ifndef DIRECTRIX_VULKAN_H
#define DIRECTRIX_VULKAN_H

#include "list.h"
#include "texture.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What to enable on one physical device, so that Directrix can do all that it does on its own. */
typedef struct drx_vulkan_needs drx_vulkan_needs;

/** `instance` asked for Vulkan 1.3 or later. A device that cannot serve is refused by feature. */
DRX_API drx_status drx_vulkan_needs_create(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                           VkInstance instance, VkPhysicalDevice physical_device,
                                           drx_vulkan_needs **out);

/** Frees `needs`, with its feature chain and extension names. */
DRX_API void drx_vulkan_needs_release(drx_vulkan_needs *needs);

typedef struct drx_vulkan_needs_info {
    const VkPhysicalDeviceFeatures2 *features; /* a chain for VkDeviceCreateInfo.pNext */
    const char *const *extensions;             /* all optional */
    uint32_t extension_count;
    uint32_t feature_count; /* for drx_vulkan_needs_feature() */
    uint32_t queue_family;  /* one that can do everything; any with compute will do */
} drx_vulkan_needs_info;

/** Valid as long as `needs`. */
DRX_API const drx_vulkan_needs_info *drx_vulkan_needs_get_info(const drx_vulkan_needs *needs);

typedef struct drx_vulkan_feature_info {
    const char *name;          /* the member, such as "timelineSemaphore" */
    VkStructureType structure; /* of the struct in the chain that holds it */
    uint32_t offset;           /* of its VkBool32 in that struct; bytes */
    bool required;             /* else only the work that needs it is refused without it */
} drx_vulkan_feature_info;

/** The chain's features one by one, to merge into a chain of your own. NULL past the end. */
DRX_API const drx_vulkan_feature_info *drx_vulkan_needs_feature(const drx_vulkan_needs *needs,
                                                                uint32_t index);

typedef void drx_vulkan_queue_fn(void *user, VkQueue queue);

typedef struct drx_vulkan_device_desc {
    uint32_t struct_size;
    uint32_t queue_family; /* of `queue`; it must have compute */
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    VkInstance instance; /* it asked for Vulkan 1.3 or later */
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    /* What `device` was created with. Only its features and extensions are read, during the call,
     * and Directrix uses no others. */
    const VkDeviceCreateInfo *enabled;
    /* Called around each use of `queue`, on the thread that submits; they must not call Directrix.
     * Give both, or neither if no other thread uses the queue during a call to Directrix. */
    drx_vulkan_queue_fn *lock_queue, *unlock_queue;
    void *queue_user;
    uint64_t timeout_ns; /* these two are as in drx_device_desc */
    uint64_t print_bytes;
} drx_vulkan_device_desc;

/**
 * Opens a device on the engine's. Its handles must outlive the last Directrix handle of any kind,
 * whose release waits for the work that Directrix itself submitted.
 *
 * A list runs after all that came before it on the queue, and before all that follows.
 */
DRX_API drx_status drx_vulkan_device_create(const drx_vulkan_device_desc *desc, drx_device **out);

typedef struct drx_vulkan_buffer_desc {
    uint32_t struct_size;
    VkBufferUsageFlags usage; /* as created; a command that needs another bit is refused */
    VkBuffer buffer;          /* bound to memory, and usable by the device's queue family */
    uint64_t size;            /* bytes; at most its own */
    const char *label;        /* names the buffer in errors */
} drx_vulkan_buffer_desc;

/**
 * Wraps an engine's buffer, which must outlive the work that uses it. It acts as one in
 * DRX_HEAP_DEVICE, with whatever address the engine's has. Wrap a VkBuffer once: a list does not
 * see that two wrappers share bytes.
 */
DRX_API drx_status drx_vulkan_buffer_wrap(drx_device *device, const drx_vulkan_buffer_desc *desc,
                                          drx_buffer **out);

typedef struct drx_vulkan_image_desc {
    uint32_t struct_size;
    uint32_t reserved; /* 0 */
    VkImage image;     /* bound to memory, and usable by the device's queue family */
    /* What `image` was created with, read during the call: one sample, optimal tiling and a format
     * that DXGI has. A command that needs another usage bit is refused. */
    const VkImageCreateInfo *created;
    /* Of all mips and slices. A list that uses the image finds it in the first and leaves it in
     * the second: in each submission, or from each drx_vulkan_list_begin() to its end. A read or
     * write of the texture is such a list. To enter as UNDEFINED discards the contents. */
    VkImageLayout entry_layout, exit_layout;
    const char *label; /* names the texture in errors */
} drx_vulkan_image_desc;

/**
 * Wraps an engine's image, which must outlive the wrapper and the lists that use it. Wrap a VkImage
 * once. A mutable format makes it DRX_TEXTURE_TYPELESS.
 */
DRX_API drx_status drx_vulkan_image_wrap(drx_device *device, const drx_vulkan_image_desc *desc,
                                         drx_texture **out);

/**
 * Sends the list's commands into `commands` until drx_vulkan_list_end(). The list must be new,
 * reset, or used only in this way. `commands` is recording, outside a render pass, and of the
 * device's queue family; record nothing else into it meanwhile.
 *
 * The list owns what those commands use. Do not reset or release it until `commands` has finished
 * running for the last time, or will never be submitted.
 *
 * Directrix does not see that submission. So such a list refuses drx_list_submit(), timestamps,
 * kernels that printf and operators' initialisers, and no Directrix call waits for its work.
 */
DRX_API drx_status drx_vulkan_list_begin(drx_list *list, VkCommandBuffer commands);

/**
 * Orders the list's commands before all that follows, and gives the command buffer back, still
 * recording. Its compute pipeline, compute descriptor sets and push constants are then undefined.
 * Labels must have ended.
 */
DRX_API drx_status drx_vulkan_list_end(drx_list *list);

#ifdef __cplusplus
}
#endif

#endif
