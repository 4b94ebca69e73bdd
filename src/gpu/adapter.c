#include "gpu/adapter.h"

#include "base/memory.h"
#include "gpu/engine_features.h"
#include "gpu/matrix_query.h"
#include "gpu/profile.h"

#include <stdio.h>
#include <string.h>

enum { NVIDIA = 0x10de };

typedef struct extensions {
    bool used[DRX_EXTENSIONS];
    bool nv_cores, amd_cores;
} extensions;

static drx_status find_extensions(const drx_instance *instance, VkPhysicalDevice handle,
                                  extensions *found)
{
    const char *action = "listing device extensions";
    uint32_t count = 0;
    DRX_TRY(drx_vk(instance->vk.EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL),
                   action));
    VkExtensionProperties *all = drx_alloc(count, sizeof *all);
    if (!all)
        return drx_fail_memory();
    drx_status status =
        drx_vk(instance->vk.EnumerateDeviceExtensionProperties(handle, NULL, &count, all), action);
    for (uint32_t i = 0; status == DRX_OK && i < count; i++) {
        const char *name = all[i].extensionName;
        for (size_t e = 0; e < DRX_EXTENSIONS; e++)
            found->used[e] |= strcmp(name, drx_extension_names[e]) == 0;
        found->nv_cores |= strcmp(name, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME) == 0;
        found->amd_cores |= strcmp(name, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME) == 0;
    }
    drx_free(all);
    return status;
}

static drx_device_kind device_kind(VkPhysicalDeviceType type)
{
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return DRX_DEVICE_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return DRX_DEVICE_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return DRX_DEVICE_SOFTWARE;
    default:
        return DRX_DEVICE_VIRTUAL;
    }
}

static void read_properties(const drx_instance *instance, const extensions *has,
                            drx_adapter *adapter)
{
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nv = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCoreProperties2AMD amd = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
    VkPhysicalDeviceVulkan13Properties v13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    if (has->nv_cores)
        v13.pNext = &nv;
    else if (has->amd_cores)
        v13.pNext = &amd;
    VkPhysicalDeviceVulkan12Properties v12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, .pNext = &v13};
    VkPhysicalDeviceVulkan11Properties v11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &v12};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &v11};
    instance->vk.GetPhysicalDeviceProperties2(adapter->handle, &all);

    adapter->features.float_modes = drx_float_modes_of(&v12);
    adapter->v13 = v13;
    adapter->v13.pNext = NULL;
    adapter->features.subgroup = v11.subgroupSupportedOperations;
    snprintf(adapter->driver, sizeof adapter->driver, "%s %s", v12.driverName, v12.driverInfo);

    adapter->max_allocation_bytes = v11.maxMemoryAllocationSize / 16 * 16;

    drx_device_info *info = &adapter->info;
    info->min_wave_size = v13.minSubgroupSize;
    info->max_wave_size = v13.maxSubgroupSize;
    info->compute_units = has->nv_cores ? nv.shaderSMCount : amd.activeComputeUnitCount;
}

static void publish_limits(const VkPhysicalDeviceLimits *limits, drx_device_info *info)
{
    info->max_binding_bytes = limits->maxStorageBufferRange;
    info->max_group_threads = limits->maxComputeWorkGroupInvocations;
    info->max_groupshared_bytes = limits->maxComputeSharedMemorySize;
    memcpy(info->max_groups, limits->maxComputeWorkGroupCount, sizeof info->max_groups);
}

static void read_memory(const drx_instance *instance, drx_adapter *adapter)
{
    VkPhysicalDeviceMemoryProperties memory;
    instance->vk.GetPhysicalDeviceMemoryProperties(adapter->handle, &memory);
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            adapter->info.memory_bytes =
                DRX_MAX(adapter->info.memory_bytes, memory.memoryHeaps[i].size);
}

/* Prefers a family with timestamps, then one with graphics, which depth textures need. But on
 * NVIDIA's graphics queue all the groups of a multiprocessor share 48 KiB of shared memory, half of
 * what its compute queue gives them, and that slows tiled kernels by up to 40%. A device that
 * merely has a graphics queue beside the compute one is held to 48 KiB too. */
static bool choose_queue_family(const drx_instance *instance, drx_adapter *adapter)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = DRX_COUNT(families);
    instance->vk.GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    bool wants_graphics = adapter->properties.vendorID != NVIDIA;
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        int merit = 1 + 2 * (families[i].timestampValidBits != 0) +
                    (((families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0) == wants_graphics);
        if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) && merit > best) {
            best = merit;
            adapter->queue_family = i;
            adapter->queue_flags = families[i].queueFlags;
            adapter->timestamp_bits = families[i].timestampValidBits;
        }
    }
    const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    adapter->full_family = adapter->queue_family;
    for (uint32_t i = count; (adapter->queue_flags & both) != both && i > 0; i--)
        if ((families[i - 1].queueFlags & both) == both)
            adapter->full_family = i - 1;
    return best != 0;
}

static uint64_t largest_buffer(const drx_adapter *adapter)
{
    uint64_t most = adapter->max_allocation_bytes;
    if (adapter->features.base.features.sparseBinding &&
        (adapter->queue_flags & VK_QUEUE_SPARSE_BINDING_BIT))
        most = DRX_MAX(most, DRX_MIN(adapter->properties.limits.sparseAddressSpaceSize,
                                     adapter->info.memory_bytes));
    return DRX_MIN(most, adapter->v13.maxBufferSize) / 16 * 16;
}

/* Works out what follows from the feature set and the queue. */
static drx_status derive_features(const drx_instance *instance, drx_adapter *adapter)
{
    if (adapter->profile && !drx_profile_has_timestamps(adapter->profile))
        adapter->timestamp_bits = 0;
    adapter->info.max_buffer_bytes = largest_buffer(adapter);
    DRX_TRY(drx_matrix_units_query(instance, adapter));
    const drx_matrix_units *units = &adapter->matrices;
    adapter->info.features =
        drx_features_public(&adapter->features) |
        (adapter->timestamp_bits ? DRX_FEATURE_TIMESTAMPS : 0) |
        (units->halves.m || units->bytes.m ? DRX_FEATURE_COOPERATIVE_MATRIX : 0) |
        (units->in_registers ? DRX_FEATURE_COOPERATIVE_MATRIX2 : 0);
    return DRX_OK;
}

drx_status drx_adapter_describe(const drx_instance *instance, VkPhysicalDevice handle,
                                drx_adapter *adapter)
{
    DRX_TRY(drx_profile_chosen(&adapter->profile));
    adapter->handle = handle;
    instance->vk.GetPhysicalDeviceProperties(handle, &adapter->properties);
    drx_device_info *info = &adapter->info;
    *info = (drx_device_info){
        .name = adapter->properties.deviceName,
        .driver = adapter->driver,
        .kind = device_kind(adapter->properties.deviceType),
        .vendor_id = adapter->properties.vendorID,
        .device_id = adapter->properties.deviceID,
    };
    read_memory(instance, adapter);
    if (adapter->properties.apiVersion < VK_API_VERSION_1_3) {
        info->unusable = "Vulkan 1.3";
        return DRX_OK;
    }

    extensions has = {0};
    DRX_TRY(find_extensions(instance, handle, &has));
    read_properties(instance, &has, adapter);
    for (drx_extension e = 0; e < DRX_EXTENSIONS; e++)
        adapter->features.extensions[e] =
            has.used[e] && (!adapter->profile || drx_profile_has_extension(adapter->profile, e));
    instance->vk.GetPhysicalDeviceFeatures2(handle, drx_features_link(&adapter->features));
    drx_features_narrow(&adapter->features);
    if (adapter->profile)
        drx_profile_lower(adapter);
    publish_limits(&adapter->properties.limits, info);

    info->unusable = choose_queue_family(instance, adapter)
                         ? drx_features_missing(&adapter->features)
                         : "a compute queue";
    return derive_features(instance, adapter);
}

drx_status drx_adapter_check_usable(const drx_adapter *adapter)
{
    if (adapter->info.unusable)
        return drx_fail(DRX_UNSUPPORTED, "device '%s' lacks %s", adapter->info.name,
                        adapter->info.unusable);
    return DRX_OK;
}

uint32_t drx_adapter_extensions(const drx_adapter *adapter, const char *names[DRX_EXTENSIONS])
{
    uint32_t count = 0;
    for (size_t i = 0; i < DRX_EXTENSIONS; i++)
        if (adapter->features.extensions[i])
            names[count++] = drx_extension_names[i];
    return count;
}

drx_status drx_adapter_use_family(const drx_instance *instance, drx_adapter *adapter,
                                  uint32_t queue_family)
{
    VkQueueFamilyProperties families[32];
    uint32_t count = DRX_COUNT(families);
    instance->vk.GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    if (queue_family >= count || !(families[queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "device '%s' has no queue family %" PRIu32 " with compute",
                        adapter->info.name, queue_family);
    adapter->queue_family = queue_family;
    adapter->queue_flags = families[queue_family].queueFlags;
    adapter->timestamp_bits = families[queue_family].timestampValidBits;
    return derive_features(instance, adapter);
}

drx_status drx_adapter_restrict(const drx_instance *instance, drx_adapter *adapter,
                                const VkDeviceCreateInfo *enabled)
{
    drx_features_keep_enabled(&adapter->features, enabled);
    const char *missing = drx_features_missing(&adapter->features);
    if (missing)
        return drx_fail(DRX_UNSUPPORTED,
                        "the VkDevice was created without %s; drx_vulkan_needs_create() lists what "
                        "to enable",
                        missing);
    return derive_features(instance, adapter);
}
