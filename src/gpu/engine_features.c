/* Telling an engine which features to enable, and reading which it did. */
#include "gpu/engine_features.h"

#include "base/memory.h"
#include "gpu/adapter.h"

#include <directrix/vulkan.h>

#include <string.h>

/* Features of the VkPhysicalDeviceVulkan1xFeatures structs that an older struct can also enable. */
static const struct {
    VkStructureType structure;
    const char *name;
    size_t offset;
} older[] = {
#define OLDER(id, type, member)                                                                    \
    {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##id##_FEATURES, #member,                                   \
     offsetof(VkPhysicalDevice##type##Features, member)}
#define INDEXING(member) OLDER(DESCRIPTOR_INDEXING, DescriptorIndexing, member)
    OLDER(16BIT_STORAGE, 16BitStorage, storageBuffer16BitAccess),
    OLDER(16BIT_STORAGE, 16BitStorage, storagePushConstant16),
    OLDER(16BIT_STORAGE, 16BitStorage, uniformAndStorageBuffer16BitAccess),
    OLDER(8BIT_STORAGE, 8BitStorage, storageBuffer8BitAccess),
    OLDER(8BIT_STORAGE, 8BitStorage, storagePushConstant8),
    OLDER(8BIT_STORAGE, 8BitStorage, uniformAndStorageBuffer8BitAccess),
    OLDER(BUFFER_DEVICE_ADDRESS, BufferDeviceAddress, bufferDeviceAddress),
    OLDER(IMAGE_ROBUSTNESS, ImageRobustness, robustImageAccess),
    OLDER(MAINTENANCE_4, Maintenance4, maintenance4),
    OLDER(SCALAR_BLOCK_LAYOUT, ScalarBlockLayout, scalarBlockLayout),
    OLDER(SHADER_ATOMIC_INT64, ShaderAtomicInt64, shaderBufferInt64Atomics),
    OLDER(SHADER_ATOMIC_INT64, ShaderAtomicInt64, shaderSharedInt64Atomics),
    OLDER(SHADER_FLOAT16_INT8, ShaderFloat16Int8, shaderFloat16),
    OLDER(SHADER_FLOAT16_INT8, ShaderFloat16Int8, shaderInt8),
    OLDER(SHADER_INTEGER_DOT_PRODUCT, ShaderIntegerDotProduct, shaderIntegerDotProduct),
    OLDER(SHADER_SUBGROUP_EXTENDED_TYPES, ShaderSubgroupExtendedTypes, shaderSubgroupExtendedTypes),
    OLDER(SUBGROUP_SIZE_CONTROL, SubgroupSizeControl, computeFullSubgroups),
    OLDER(SUBGROUP_SIZE_CONTROL, SubgroupSizeControl, subgroupSizeControl),
    OLDER(SYNCHRONIZATION_2, Synchronization2, synchronization2),
    OLDER(TIMELINE_SEMAPHORE, TimelineSemaphore, timelineSemaphore),
    OLDER(UNIFORM_BUFFER_STANDARD_LAYOUT, UniformBufferStandardLayout, uniformBufferStandardLayout),
    OLDER(VARIABLE_POINTERS, VariablePointers, variablePointers),
    OLDER(VARIABLE_POINTERS, VariablePointers, variablePointersStorageBuffer),
    OLDER(VULKAN_MEMORY_MODEL, VulkanMemoryModel, vulkanMemoryModel),
    OLDER(VULKAN_MEMORY_MODEL, VulkanMemoryModel, vulkanMemoryModelDeviceScope),
    OLDER(ZERO_INITIALIZE_WORKGROUP_MEMORY, ZeroInitializeWorkgroupMemory,
          shaderZeroInitializeWorkgroupMemory),
    INDEXING(descriptorBindingPartiallyBound),
    INDEXING(descriptorBindingVariableDescriptorCount),
    INDEXING(runtimeDescriptorArray),
    INDEXING(shaderSampledImageArrayNonUniformIndexing),
    INDEXING(shaderStorageBufferArrayNonUniformIndexing),
    INDEXING(shaderStorageImageArrayNonUniformIndexing),
    INDEXING(shaderStorageTexelBufferArrayDynamicIndexing),
    INDEXING(shaderStorageTexelBufferArrayNonUniformIndexing),
    INDEXING(shaderUniformBufferArrayNonUniformIndexing),
    INDEXING(shaderUniformTexelBufferArrayDynamicIndexing),
    INDEXING(shaderUniformTexelBufferArrayNonUniformIndexing),
#undef INDEXING
#undef OLDER
};

static VkBaseInStructure head_of(const void *part)
{
    VkBaseInStructure head;
    memcpy(&head, part, sizeof head);
    return head;
}

static bool is_set(const void *part, size_t offset)
{
    return part && *(const VkBool32 *)((const char *)part + offset);
}

static const void *find_part(const void *chain, VkStructureType structure)
{
    while (chain && head_of(chain).sType != structure)
        chain = head_of(chain).pNext;
    return chain;
}

/* Describes a feature that is on in a linked set: its struct is the last to start before it. */
static drx_vulkan_feature_info describe(const drx_feature_set *set, const drx_feature_row *row)
{
    const char *member = (const char *)set + row->offset, *holder = (const char *)&set->base;
    for (const char *part = holder; part; part = (const char *)head_of(part).pNext)
        if (part > holder && part < member)
            holder = part;
    return (drx_vulkan_feature_info){row->name, head_of(holder).sType, (uint32_t)(member - holder),
                                     row->required};
}

static bool is_enabled(const VkDeviceCreateInfo *enabled, const drx_vulkan_feature_info *feature)
{
    if (feature->structure == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 &&
        enabled->pEnabledFeatures)
        return is_set(enabled->pEnabledFeatures,
                      feature->offset - offsetof(VkPhysicalDeviceFeatures2, features));
    for (size_t i = 0; i < DRX_COUNT(older); i++)
        if (strcmp(older[i].name, feature->name) == 0 &&
            is_set(find_part(enabled->pNext, older[i].structure), older[i].offset))
            return true;
    return is_set(find_part(enabled->pNext, feature->structure), feature->offset);
}

void drx_features_keep_enabled(drx_feature_set *set, const VkDeviceCreateInfo *enabled)
{
    drx_features_link(set);
    drx_feature_row row;
    for (size_t i = 0; drx_features_row(i, &row); i++) {
        if (!is_set(set, row.offset))
            continue;
        const drx_vulkan_feature_info feature = describe(set, &row);
        *(VkBool32 *)((char *)set + row.offset) = is_enabled(enabled, &feature);
    }
    for (size_t e = 0; e < DRX_EXTENSIONS; e++) {
        bool named = false;
        for (uint32_t i = 0; i < enabled->enabledExtensionCount; i++)
            named |= strcmp(enabled->ppEnabledExtensionNames[i], drx_extension_names[e]) == 0;
        set->extensions[e] &= named;
    }
}

struct drx_vulkan_needs {
    drx_vulkan_needs_info info;
    drx_adapter adapter;
    const char *extensions[DRX_EXTENSIONS];
    DRX_ARRAY(drx_vulkan_feature_info) features;
};

static drx_status list_needs(drx_vulkan_needs *needs, const drx_instance *instance,
                             VkPhysicalDevice physical_device)
{
    drx_adapter *adapter = &needs->adapter;
    DRX_TRY(drx_adapter_describe(instance, physical_device, adapter));
    DRX_TRY(drx_adapter_check_usable(adapter));
    drx_feature_set *set = &adapter->features;
    needs->info = (drx_vulkan_needs_info){
        .features = drx_features_link(set),
        .extensions = needs->extensions,
        .extension_count = drx_adapter_extensions(adapter, needs->extensions),
        .queue_family = adapter->full_family,
    };
    drx_feature_row row;
    for (size_t i = 0; drx_features_row(i, &row); i++)
        if (is_set(set, row.offset) && !DRX_PUSH(needs->features, describe(set, &row)))
            return drx_fail_memory();
    needs->info.feature_count = (uint32_t)needs->features.count;
    return DRX_OK;
}

drx_status drx_vulkan_needs_create(PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                   VkInstance instance, VkPhysicalDevice physical_device,
                                   drx_vulkan_needs **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(get_instance_proc_addr);
    DRX_REQUIRE(instance);
    DRX_REQUIRE(physical_device);
    drx_instance borrowed;
    DRX_TRY(drx_instance_borrow(&borrowed, get_instance_proc_addr, instance));
    drx_vulkan_needs *needs = DRX_NEW(drx_vulkan_needs);
    if (!needs)
        return drx_fail_memory();
    drx_status status = list_needs(needs, &borrowed, physical_device);
    if (status == DRX_OK)
        *out = needs;
    else
        drx_vulkan_needs_release(needs);
    return status;
}

void drx_vulkan_needs_release(drx_vulkan_needs *needs)
{
    if (needs)
        drx_free(needs->features.items);
    drx_free(needs);
}

const drx_vulkan_needs_info *drx_vulkan_needs_get_info(const drx_vulkan_needs *needs)
{
    return needs ? &needs->info : NULL;
}

const drx_vulkan_feature_info *drx_vulkan_needs_feature(const drx_vulkan_needs *needs,
                                                        uint32_t index)
{
    return needs && index < needs->features.count ? &needs->features.items[index] : NULL;
}
