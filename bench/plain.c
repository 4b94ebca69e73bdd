#include "plain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

enum { STAGING = PLAIN_BUFFERS, OUTPUT = PLAIN_BUFFERS - 1 };

#define INFO(type, id, ...) (&(const type){.sType = VK_STRUCTURE_TYPE_##id, __VA_ARGS__})
#define CHECK(call) check((call) >= VK_SUCCESS, #call)

struct plain {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkQueryPool queries;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    PFN_vkCmdPushDescriptorSetKHR push_descriptors;
    uint64_t bytes;
    VkBuffer buffers[PLAIN_BUFFERS + 1];
    VkDeviceMemory memory[PLAIN_BUFFERS + 1];
    void *mapped;
};

static void check(bool good, const char *what)
{
    if (!good) {
        fprintf(stderr, "error: the hand-written program failed at %s\n", what);
        exit(EXIT_FAILURE);
    }
}

/* Like Directrix, it takes a compute queue with no graphics where there is one. */
static void choose(plain *self, const char *name)
{
    VkPhysicalDevice all[16];
    uint32_t count = 16;
    CHECK(vkEnumeratePhysicalDevices(self->instance, &count, all));
    for (uint32_t i = 0; i < count && !self->physical; i++) {
        vkGetPhysicalDeviceProperties(all[i], &self->properties);
        if (strcmp(self->properties.deviceName, name) == 0)
            self->physical = all[i];
    }
    check(self->physical != VK_NULL_HANDLE, "finding the device");
    VkQueueFamilyProperties families[16];
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(self->physical, &count, families);
    for (uint32_t i = count; i--;)
        if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) ==
            VK_QUEUE_COMPUTE_BIT)
            self->family = i;
}

plain *plain_open(const char *name, bool robust)
{
    plain *self = calloc(1, sizeof *self);
    check(self != NULL, "allocating");
    CHECK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
                                .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO,
                                                         .apiVersion = VK_API_VERSION_1_3)),
                           NULL, &self->instance));
    choose(self, name);
    const char *extensions[] = {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
                                VK_EXT_ROBUSTNESS_2_EXTENSION_NAME};
    const void *checks = INFO(VkPhysicalDeviceRobustness2FeaturesEXT,
                              PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, .robustBufferAccess2 = 1);
    const VkDeviceCreateInfo *info =
        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = robust ? checks : NULL,
             .queueCreateInfoCount = 1,
             .pQueueCreateInfos =
                 INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                      .queueFamilyIndex = self->family, .pQueuePriorities = &(const float){1}),
             .enabledExtensionCount = robust ? 2 : 1, .ppEnabledExtensionNames = extensions,
             .pEnabledFeatures = &(const VkPhysicalDeviceFeatures){.robustBufferAccess = robust});
    CHECK(vkCreateDevice(self->physical, info, NULL, &self->device));
    vkGetDeviceQueue(self->device, self->family, 0, &self->queue);
    self->push_descriptors = (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(
        self->device, "vkCmdPushDescriptorSetKHR");
    return self;
}

void plain_close(plain *self)
{
    for (int i = 0; i <= STAGING; i++) {
        vkDestroyBuffer(self->device, self->buffers[i], NULL);
        vkFreeMemory(self->device, self->memory[i], NULL);
    }
    vkDestroyPipeline(self->device, self->pipeline, NULL);
    vkDestroyPipelineLayout(self->device, self->layout, NULL);
    vkDestroyDescriptorSetLayout(self->device, self->set_layout, NULL);
    vkDestroyQueryPool(self->device, self->queries, NULL);
    vkDestroyCommandPool(self->device, self->command_pool, NULL);
    vkDestroyDevice(self->device, NULL);
    vkDestroyInstance(self->instance, NULL);
    free(self);
}

static void create_buffer(plain *self, int index, VkMemoryPropertyFlags wanted)
{
    CHECK(vkCreateBuffer(self->device,
                         INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = self->bytes,
                              .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT),
                         NULL, &self->buffers[index]));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties all;
    vkGetBufferMemoryRequirements(self->device, self->buffers[index], &needs);
    vkGetPhysicalDeviceMemoryProperties(self->physical, &all);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           (all.memoryTypes[type].propertyFlags & wanted) != wanted)
        check(++type < all.memoryTypeCount, "finding a memory type");
    CHECK(vkAllocateMemory(self->device,
                           INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
                                .allocationSize = needs.size, .memoryTypeIndex = type),
                           NULL, &self->memory[index]));
    CHECK(vkBindBufferMemory(self->device, self->buffers[index], self->memory[index], 0));
}

static void create_pipeline(plain *self, const void *spirv, uint64_t size)
{
    VkDescriptorSetLayoutBinding bindings[PLAIN_BUFFERS];
    for (uint32_t i = 0; i < PLAIN_BUFFERS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    CHECK(vkCreateDescriptorSetLayout(
        self->device,
        INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
             .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
             .bindingCount = PLAIN_BUFFERS, .pBindings = bindings),
        NULL, &self->set_layout));
    CHECK(vkCreatePipelineLayout(self->device,
                                 INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                      .setLayoutCount = 1, .pSetLayouts = &self->set_layout),
                                 NULL, &self->layout));
    VkPipelineShaderStageCreateInfo stage =
        *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
              .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main");
    CHECK(vkCreateShaderModule(
        self->device,
        INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = spirv),
        NULL, &stage.module));
    CHECK(vkCreateComputePipelines(self->device, VK_NULL_HANDLE, 1,
                                   INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = stage, .layout = self->layout),
                                   NULL, &self->pipeline));
    vkDestroyShaderModule(self->device, stage.module, NULL);
}

static void barrier(plain *self, VkPipelineStageFlags from, VkPipelineStageFlags to)
{
    const VkMemoryBarrier *all =
        INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    vkCmdPipelineBarrier(self->commands, from, to, 0, 1, all, 0, NULL, 0, NULL);
}

static void begin(plain *self)
{
    CHECK(vkBeginCommandBuffer(self->commands,
                               INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                    .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)));
    vkCmdBindPipeline(self->commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->pipeline);
}

void plain_drop(plain *self)
{
    CHECK(vkResetCommandPool(self->device, self->command_pool,
                             VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT));
}

static void run(plain *self)
{
    barrier(self, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT);
    CHECK(vkEndCommandBuffer(self->commands));
    CHECK(vkQueueSubmit(self->queue, 1,
                        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1,
                             .pCommandBuffers = &self->commands),
                        VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(self->queue));
    plain_drop(self);
}

void plain_load(plain *self, const void *spirv, uint64_t spirv_size, uint64_t bytes)
{
    create_pipeline(self, spirv, spirv_size);
    CHECK(vkCreateCommandPool(
        self->device,
        INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = self->family),
        NULL, &self->command_pool));
    CHECK(vkAllocateCommandBuffers(self->device,
                                   INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = self->command_pool, .commandBufferCount = 1),
                                   &self->commands));
    CHECK(vkCreateQueryPool(self->device,
                            INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO,
                                 .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2),
                            NULL, &self->queries));
    self->bytes = bytes;
    create_buffer(self, STAGING,
                  VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    CHECK(vkMapMemory(self->device, self->memory[STAGING], 0, bytes, 0, &self->mapped));
    begin(self);
    for (int i = 0; i < PLAIN_BUFFERS; i++) {
        create_buffer(self, i, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        vkCmdFillBuffer(self->commands, self->buffers[i], 0, bytes, (uint32_t)i + 1);
    }
    run(self);
}

static void dispatch(plain *self, uint32_t groups, uint32_t turn, bool ordered)
{
    const uint32_t order[PLAIN_BUFFERS] = {0, 1 + turn % 2, 2 - turn % 2, OUTPUT};
    VkDescriptorBufferInfo buffers[PLAIN_BUFFERS];
    for (int i = 0; i < PLAIN_BUFFERS; i++)
        buffers[i] = (VkDescriptorBufferInfo){self->buffers[order[i]], 0, self->bytes};
    self->push_descriptors(self->commands, VK_PIPELINE_BIND_POINT_COMPUTE, self->layout, 0, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET,
                                .descriptorCount = PLAIN_BUFFERS, .pBufferInfo = buffers,
                                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER));
    vkCmdDispatch(self->commands, groups, 1, 1);
    if (ordered)
        barrier(self, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
}

double plain_time_kernel(plain *self, uint32_t groups, uint32_t count)
{
    begin(self);
    vkCmdResetQueryPool(self->commands, self->queries, 0, 2);
    vkCmdWriteTimestamp(self->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->queries, 0);
    for (uint32_t i = 0; i < count; i++)
        dispatch(self, groups, i, true);
    vkCmdWriteTimestamp(self->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, self->queries, 1);
    run(self);
    uint64_t ticks[2];
    CHECK(vkGetQueryPoolResults(self->device, self->queries, 0, 2, sizeof ticks, ticks,
                                sizeof *ticks, VK_QUERY_RESULT_64_BIT));
    return (double)(ticks[1] - ticks[0]) * (double)self->properties.limits.timestampPeriod * 1e-9;
}

void plain_record(plain *self, uint32_t count, bool ordered)
{
    begin(self);
    for (uint32_t i = 0; i < count; i++)
        dispatch(self, 1, i, ordered);
}

void *plain_staging(plain *self)
{
    return self->mapped;
}

static void copy(plain *self, int to, int from)
{
    begin(self);
    vkCmdCopyBuffer(self->commands, self->buffers[from], self->buffers[to], 1,
                    &(const VkBufferCopy){.size = self->bytes});
    run(self);
}

void plain_upload(plain *self)
{
    copy(self, OUTPUT, STAGING);
}

void plain_read_back(plain *self)
{
    copy(self, STAGING, OUTPUT);
}
