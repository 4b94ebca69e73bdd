/* Stands between the library, with its allocator, and the Vulkan loader. */
#include "base/os.h"
#include "faults/inject.h"
#include "gpu/vulkan.h"

#include <string.h>

typedef const VkAllocationCallbacks *callbacks;

static PFN_vkGetInstanceProcAddr real_GetInstanceProcAddr;
static PFN_vkGetDeviceProcAddr real_GetDeviceProcAddr;
static PFN_vkDeviceWaitIdle wait_idle;
static VkDevice latest_device;

/* Vulkan leaves a failed call's results undefined, so they are spoiled. */
#define SPOIL(out) memset((void *)(out), 0xA5, sizeof(uint64_t))

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CREATES(X, name, parent, info_type, type)                                                  \
    X(name, (parent owner, const info_type *info, callbacks memory, type *out),                    \
      (owner, info, memory, out), SPOIL(out), false)
#define CREATE(X, name) CREATES(X, Create##name, VkDevice, Vk##name##CreateInfo, Vk##name)

/* Name, parameters, arguments, what a failure leaves, and whether it can find the device lost. */
#define FUNCTIONS(X)                                                                               \
    CREATE(X, Buffer)                                                                              \
    CREATE(X, BufferView)                                                                          \
    CREATE(X, CommandPool)                                                                         \
    CREATE(X, DescriptorPool)                                                                      \
    CREATE(X, DescriptorSetLayout)                                                                 \
    CREATE(X, DescriptorUpdateTemplate)                                                            \
    CREATE(X, Image)                                                                               \
    CREATE(X, ImageView)                                                                           \
    CREATE(X, PipelineLayout)                                                                      \
    CREATE(X, QueryPool)                                                                           \
    CREATE(X, Sampler)                                                                             \
    CREATE(X, Semaphore)                                                                           \
    CREATE(X, ShaderModule)                                                                        \
    CREATES(X, AllocateMemory, VkDevice, VkMemoryAllocateInfo, VkDeviceMemory)                     \
    CREATES(X, CreateDevice, VkPhysicalDevice, VkDeviceCreateInfo, VkDevice)                       \
    CREATES(X, CreateDebugUtilsMessengerEXT, VkInstance, VkDebugUtilsMessengerCreateInfoEXT,       \
            VkDebugUtilsMessengerEXT)                                                              \
    X(CreateInstance, (const VkInstanceCreateInfo *info, callbacks memory, VkInstance *out),       \
      (info, memory, out), SPOIL(out), false)                                                      \
    X(CreateComputePipelines,                                                                      \
      (VkDevice device, VkPipelineCache cache, uint32_t count,                                     \
       const VkComputePipelineCreateInfo *info, callbacks memory, VkPipeline *out),                \
      (device, cache, count, info, memory, out), *out = VK_NULL_HANDLE, false)                     \
    X(AllocateCommandBuffers,                                                                      \
      (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out),            \
      (device, info, out), *out = VK_NULL_HANDLE, false)                                           \
    X(AllocateDescriptorSets,                                                                      \
      (VkDevice device, const VkDescriptorSetAllocateInfo *info, VkDescriptorSet *out),            \
      (device, info, out), *out = VK_NULL_HANDLE, false)                                           \
    X(BeginCommandBuffer, (VkCommandBuffer commands, const VkCommandBufferBeginInfo *info),        \
      (commands, info), (void)0, false)                                                            \
    X(EndCommandBuffer, (VkCommandBuffer commands), (commands), (void)0, false)                    \
    X(BindBufferMemory, (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, uint64_t at),    \
      (device, buffer, memory, at), (void)0, false)                                                \
    X(BindImageMemory, (VkDevice device, VkImage image, VkDeviceMemory memory, uint64_t at),       \
      (device, image, memory, at), (void)0, false)                                                 \
    X(MapMemory,                                                                                   \
      (VkDevice device, VkDeviceMemory memory, uint64_t at, uint64_t size, VkFlags flags,          \
       void **out),                                                                                \
      (device, memory, at, size, flags, out), (void)0, false)                                      \
    X(EnumeratePhysicalDevices, (VkInstance instance, uint32_t *count, VkPhysicalDevice *out),     \
      (instance, count, out), (void)0, false)                                                      \
    X(EnumerateDeviceExtensionProperties,                                                          \
      (VkPhysicalDevice device, const char *layer, uint32_t *count, VkExtensionProperties *out),   \
      (device, layer, count, out), (void)0, false)                                                 \
    X(GetPhysicalDeviceImageFormatProperties2,                                                     \
      (VkPhysicalDevice device, const VkPhysicalDeviceImageFormatInfo2 *info,                      \
       VkImageFormatProperties2 *out),                                                             \
      (device, info, out), (void)0, false)                                                         \
    X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR,                                             \
      (VkPhysicalDevice device, uint32_t *count, VkCooperativeMatrixPropertiesKHR *out),           \
      (device, count, out), (void)0, false)                                                        \
    X(GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV,                            \
      (VkPhysicalDevice device, uint32_t *count,                                                   \
       VkCooperativeMatrixFlexibleDimensionsPropertiesNV *out),                                    \
      (device, count, out), (void)0, false)                                                        \
    X(GetQueryPoolResults,                                                                         \
      (VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size, void *out,  \
       uint64_t stride, VkFlags flags),                                                            \
      (device, pool, first, count, size, out, stride, flags), SPOIL(out), true)                    \
    X(GetSemaphoreCounterValue, (VkDevice device, VkSemaphore semaphore, uint64_t *out),           \
      (device, semaphore, out), SPOIL(out), true)                                                  \
    X(QueueSubmit, (VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence),       \
      (queue, count, info, fence), (void)0, true)                                                  \
    X(QueueBindSparse,                                                                             \
      (VkQueue queue, uint32_t count, const VkBindSparseInfo *info, VkFence fence),                \
      (queue, count, info, fence), (void)0, true)                                                  \
    X(WaitSemaphores, (VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout),        \
      (device, info, timeout), (void)0, true)                                                      \
    X(DeviceWaitIdle, (VkDevice device), (device), (void)0, true)

/* Nothing runs on a lost device, so the real one is left to finish first. */
static VkResult verdict(const char *name, bool can_be_lost)
{
    if (can_be_lost && inject_now(FAULT_DEVICE_LOST, name)) {
        wait_idle(latest_device);
        return VK_ERROR_DEVICE_LOST;
    }
    if (!inject_now(FAULT_VULKAN_MEMORY, name))
        return VK_SUCCESS;
    return strstr(name, "Memory") ? VK_ERROR_OUT_OF_DEVICE_MEMORY : VK_ERROR_OUT_OF_HOST_MEMORY;
}

#define DEFINE(name, parameters, arguments, on_failure, can_be_lost)                               \
    static PFN_vk##name real_##name;                                                               \
    static VKAPI_ATTR VkResult VKAPI_CALL fallible_##name parameters                               \
    {                                                                                              \
        VkResult result = verdict("vk" #name, can_be_lost);                                        \
        if (result == VK_SUCCESS)                                                                  \
            return real_##name arguments;                                                          \
        on_failure;                                                                                \
        return result;                                                                             \
    }
FUNCTIONS(DEFINE)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A wait for nothing, or without a limit, cannot time out. */
static VKAPI_ATTR VkResult VKAPI_CALL slow_wait(VkDevice device, const VkSemaphoreWaitInfo *info,
                                                uint64_t timeout)
{
    if (*info->pValues && timeout != UINT64_MAX && inject_now(FAULT_TIMEOUT, "vkWaitSemaphores"))
        return VK_TIMEOUT;
    return fallible_WaitSemaphores(device, info, timeout);
}

static PFN_vkVoidFunction stand_in(const char *wanted, PFN_vkVoidFunction real)
{
    PFN_vkVoidFunction found = real;
#define FIND(name, ...)                                                                            \
    if (real && strcmp(wanted, "vk" #name) == 0) {                                                 \
        real_##name = (PFN_vk##name)real;                                                          \
        found = (PFN_vkVoidFunction)fallible_##name;                                               \
    }
    FUNCTIONS(FIND)
    return found == (PFN_vkVoidFunction)fallible_WaitSemaphores ? (PFN_vkVoidFunction)slow_wait
                                                                : found;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_function(VkDevice device, const char *name)
{
    latest_device = device;
    wait_idle = (PFN_vkDeviceWaitIdle)real_GetDeviceProcAddr(device, "vkDeviceWaitIdle");
    return stand_in(name, real_GetDeviceProcAddr(device, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_function(VkInstance instance,
                                                                  const char *name)
{
    PFN_vkVoidFunction real = real_GetInstanceProcAddr(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") != 0)
        return stand_in(name, real);
    real_GetDeviceProcAddr = (PFN_vkGetDeviceProcAddr)real;
    return (PFN_vkVoidFunction)device_function;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-internal-linkage): the linker's names */
drx_os_function *__real_drx_os_library_function(void *library, const char *name);

drx_os_function *__wrap_drx_os_library_function(void *library, const char *name)
{
    drx_os_function *real = __real_drx_os_library_function(library, name);
    if (strcmp(name, "vkGetInstanceProcAddr") != 0)
        return real;
    real_GetInstanceProcAddr = (PFN_vkGetInstanceProcAddr)real;
    return (drx_os_function *)instance_function;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-internal-linkage) */
