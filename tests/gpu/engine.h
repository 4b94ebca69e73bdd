/* A small engine, which owns its Vulkan objects as a caller of directrix/vulkan.h would. */
#ifndef DRX_TESTS_GPU_ENGINE_H
#define DRX_TESTS_GPU_ENGINE_H

#include "base/memory.h"
#include "gpu/adapter.h"
#include "gpu/vma.h"
#include "support/harness.h"

#include <directrix/vulkan.h>

#include <stdlib.h>

enum { ENGINE_WORDS = 8, ENGINE_BYTES = ENGINE_WORDS * 4, ENGINE_OBJECTS = 4 };

static struct {
    drx_instance instance; /* only so that validation's messages reach the log */
    drx_adapter *adapter;
    drx_vulkan_needs *needs;
    VkDeviceCreateInfo enabled;
    drx_vulkan_device_desc desc;
    VmaAllocator allocator;
    VkCommandPool pool;
    VkBuffer buffers[ENGINE_OBJECTS];
    VmaAllocation memory[ENGINE_OBJECTS];
    size_t buffer_count;
    drx_device *device;
    drx_list *list;
} engine;

#define VK(name)                                                                                   \
    ((PFN_vk##name)engine.instance.vk.GetInstanceProcAddr(engine.instance.handle, "vk" #name))
#define assert_vk(call) assert_int_equal((call), VK_SUCCESS)

static void engine_close(void)
{
    drx_vulkan_needs_release(engine.needs);
    drx_free(engine.adapter);
    drx_instance_close(&engine.instance);
}

static const drx_vulkan_needs_info *engine_needs(void)
{
    if (!engine.needs) {
        assert_ok(
            drx_adapter_choose(getenv("DRX_DEVICE"), true, &engine.instance, &engine.adapter));
        at_suite_end(engine_close);
        assert_ok(drx_vulkan_needs_create(engine.instance.vk.GetInstanceProcAddr,
                                          engine.instance.handle, engine.adapter->handle,
                                          &engine.needs));
    }
    return drx_vulkan_needs_get_info(engine.needs);
}

/* Creates the VkDevice with these features and extensions, and fills engine.desc. */
static void engine_start(VkDeviceCreateInfo enabled)
{
    uint32_t family = engine_needs()->queue_family;
    drx_vulkan_device_desc *desc = &engine.desc;
    enabled.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
    engine.enabled = enabled;
    *desc = *DRX_DESC(drx_vulkan_device_desc, .queue_family = family,
                      .get_instance_proc_addr = engine.instance.vk.GetInstanceProcAddr,
                      .instance = engine.instance.handle, .physical_device = engine.adapter->handle,
                      .enabled = &engine.enabled);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, family, 1, &priority};
    enabled.queueCreateInfoCount = 1;
    enabled.pQueueCreateInfos = &queue;
    assert_vk(VK(CreateDevice)(desc->physical_device, &enabled, NULL, &desc->device));
    VK(GetDeviceQueue)(desc->device, family, 0, &desc->queue);

    const VmaVulkanFunctions functions = {.vkGetInstanceProcAddr = desc->get_instance_proc_addr,
                                          .vkGetDeviceProcAddr = VK(GetDeviceProcAddr)};
    const VmaAllocatorCreateInfo allocator = {.flags =
                                                  VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                              .physicalDevice = desc->physical_device,
                                              .device = desc->device,
                                              .pVulkanFunctions = &functions,
                                              .instance = desc->instance,
                                              .vulkanApiVersion = VK_API_VERSION_1_3};
    assert_vk(vmaCreateAllocator(&allocator, &engine.allocator));
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0,
                                          family};
    assert_vk(VK(CreateCommandPool)(desc->device, &pool, NULL, &engine.pool));
}

static void engine_start_fully(void)
{
    const drx_vulkan_needs_info *needs = engine_needs();
    engine_start((VkDeviceCreateInfo){.pNext = needs->features,
                                      .enabledExtensionCount = needs->extension_count,
                                      .ppEnabledExtensionNames = needs->extensions});
}

static void engine_share(void)
{
    assert_ok(drx_vulkan_device_create(&engine.desc, &engine.device));
    assert_ok(drx_list_create(engine.device, &engine.list));
}

/* Validation objects if Directrix has destroyed one of these, or left an object of its own. */
static void engine_stop(void)
{
    drx_list_release(engine.list);
    drx_device_release(engine.device);
    engine.list = NULL;
    engine.device = NULL;
    VK(DestroyCommandPool)(engine.desc.device, engine.pool, NULL);
    for (size_t i = 0; i < engine.buffer_count; i++)
        vmaDestroyBuffer(engine.allocator, engine.buffers[i], engine.memory[i]);
    engine.buffer_count = 0;
    vmaDestroyAllocator(engine.allocator);
    VK(DestroyDevice)(engine.desc.device, NULL);
}

typedef struct engine_buffer {
    VkBuffer handle;
    uint32_t *words;
    drx_buffer *wrapped;
} engine_buffer;

static inline engine_buffer engine_new_buffer(VkBufferUsageFlags usage)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = ENGINE_BYTES, .usage = usage};
    const VmaAllocationCreateInfo where = {.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT,
                                           .requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
    size_t index = engine.buffer_count++;
    VmaAllocationInfo placed;
    assert_vk(vmaCreateBuffer(engine.allocator, &info, &where, &engine.buffers[index],
                              &engine.memory[index], &placed));
    engine_buffer buffer = {engine.buffers[index], placed.pMappedData, NULL};
    assert_ok(drx_vulkan_buffer_wrap(engine.device,
                                     DRX_DESC(drx_vulkan_buffer_desc, .buffer = buffer.handle,
                                              .size = ENGINE_BYTES, .usage = usage),
                                     &buffer.wrapped));
    return buffer;
}

static inline VkCommandBuffer engine_begin(void)
{
    const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                             engine.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands;
    assert_vk(VK(AllocateCommandBuffers)(engine.desc.device, &one, &commands));
    assert_vk(VK(BeginCommandBuffer)(commands, &begin));
    return commands;
}

static inline void engine_run(VkCommandBuffer commands)
{
    const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
    VK(CmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0,
                           1, &to_host, 0, NULL, 0, NULL);
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &commands};
    assert_vk(VK(EndCommandBuffer)(commands));
    assert_vk(VK(QueueSubmit)(engine.desc.queue, 1, &submit, VK_NULL_HANDLE));
    assert_vk(VK(QueueWaitIdle)(engine.desc.queue));
}

/* Records one group of a kernel whose one resource is `binding`. The list keeps the kernel. */
static inline drx_status engine_dispatch(const char *source, drx_binding binding)
{
    drx_kernel *kernel;
    assert_ok(
        drx_kernel_create(engine.device, DRX_DESC(drx_kernel_desc, .source = source), &kernel));
    drx_status status =
        drx_list_dispatch(engine.list, kernel,
                          DRX_DESC(drx_dispatch_desc, .groups = {1}, .bindings = &binding,
                                   .binding_count = 1, .binding_stride = sizeof binding));
    drx_kernel_release(kernel);
    return status;
}

#endif
