/* Vulkan's entry points, loaded at run time, and its results as statuses. */
#ifndef DRX_GPU_VULKAN_H
#define DRX_GPU_VULKAN_H

#include "base/error.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define DRX_INSTANCE_FUNCTIONS(X)                                                                  \
    X(CmdBeginDebugUtilsLabelEXT)                                                                  \
    X(CmdEndDebugUtilsLabelEXT)                                                                    \
    X(CreateDebugUtilsMessengerEXT)                                                                \
    X(CreateDevice)                                                                                \
    X(DestroyDebugUtilsMessengerEXT)                                                               \
    X(DestroyInstance)                                                                             \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(EnumeratePhysicalDevices)                                                                    \
    X(GetDeviceProcAddr)                                                                           \
    X(GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV)                            \
    X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)                                             \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceFormatProperties2)                                                          \
    X(GetPhysicalDeviceImageFormatProperties2)                                                     \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define DRX_DEVICE_FUNCTIONS(X)                                                                    \
    X(AllocateCommandBuffers)                                                                      \
    X(AllocateDescriptorSets)                                                                      \
    X(BeginCommandBuffer)                                                                          \
    X(CmdBindDescriptorSets)                                                                       \
    X(CmdBindPipeline)                                                                             \
    X(CmdClearColorImage)                                                                          \
    X(CmdClearDepthStencilImage)                                                                   \
    X(CmdCopyBuffer)                                                                               \
    X(CmdCopyBufferToImage)                                                                        \
    X(CmdCopyImage)                                                                                \
    X(CmdCopyImageToBuffer)                                                                        \
    X(CmdDispatch)                                                                                 \
    X(CmdDispatchIndirect)                                                                         \
    X(CmdFillBuffer)                                                                               \
    X(CmdPipelineBarrier2)                                                                         \
    X(CmdPushConstants)                                                                            \
    X(CmdPushDescriptorSetWithTemplateKHR)                                                         \
    X(CmdResetQueryPool)                                                                           \
    X(CmdWriteTimestamp2)                                                                          \
    X(CreateBuffer)                                                                                \
    X(CreateBufferView)                                                                            \
    X(CreateCommandPool)                                                                           \
    X(CreateComputePipelines)                                                                      \
    X(CreateDescriptorPool)                                                                        \
    X(CreateDescriptorUpdateTemplate)                                                              \
    X(DestroyDescriptorUpdateTemplate)                                                             \
    X(CreateDescriptorSetLayout)                                                                   \
    X(CreateImageView)                                                                             \
    X(CreatePipelineLayout)                                                                        \
    X(CreateQueryPool)                                                                             \
    X(CreateSampler)                                                                               \
    X(CreateSemaphore)                                                                             \
    X(CreateShaderModule)                                                                          \
    X(DestroyBuffer)                                                                               \
    X(DestroyBufferView)                                                                           \
    X(DestroyCommandPool)                                                                          \
    X(DestroyDescriptorPool)                                                                       \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(DestroyDevice)                                                                               \
    X(DestroyImageView)                                                                            \
    X(DestroyPipeline)                                                                             \
    X(DestroyPipelineLayout)                                                                       \
    X(DestroyQueryPool)                                                                            \
    X(DestroySampler)                                                                              \
    X(DestroySemaphore)                                                                            \
    X(DestroyShaderModule)                                                                         \
    X(DeviceWaitIdle)                                                                              \
    X(EndCommandBuffer)                                                                            \
    X(GetBufferDeviceAddress)                                                                      \
    X(GetBufferMemoryRequirements)                                                                 \
    X(GetDeviceQueue)                                                                              \
    X(GetQueryPoolResults)                                                                         \
    X(GetSemaphoreCounterValue)                                                                    \
    X(QueueBindSparse)                                                                             \
    X(QueueSubmit)                                                                                 \
    X(UpdateDescriptorSetWithTemplate)                                                             \
    X(WaitSemaphores)

#define DRX_DECLARE_FUNCTION(name) PFN_vk##name name;

typedef struct drx_instance_functions {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    DRX_INSTANCE_FUNCTIONS(DRX_DECLARE_FUNCTION)
} drx_instance_functions;

typedef struct drx_device_functions {
    DRX_DEVICE_FUNCTIONS(DRX_DECLARE_FUNCTION)
} drx_device_functions;

/* Sets the error text for a result other than VK_SUCCESS; `action` reads "creating a buffer". */
drx_status drx_vk_fail(VkResult result, const char *action);

/* A failed call leaves its results undefined, so a handle is stored only after this passes. */
static inline drx_status drx_vk(VkResult result, const char *action)
{
    return result == VK_SUCCESS ? DRX_OK : drx_vk_fail(result, action);
}

#endif
