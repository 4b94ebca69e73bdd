#include "gpu/matrix_query.h"

#include "base/memory.h"

static const char action[] = "listing cooperative matrices";

/* Both of Vulkan's lists have these fields. */
#define MULTIPLIES(entry, by, operand, sum)                                                        \
    ((entry).scope == VK_SCOPE_##by##_KHR && !(entry).saturatingAccumulation &&                    \
     (entry).AType == VK_COMPONENT_TYPE_##operand##_KHR && (entry).BType == (entry).AType &&       \
     (entry).CType == VK_COMPONENT_TYPE_##sum##_KHR && (entry).ResultType == (entry).CType)

static void keep_larger(drx_matrix_shape *kept, const VkCooperativeMatrixPropertiesKHR *entry)
{
    if (entry->MSize * entry->NSize * entry->KSize > kept->m * kept->n * kept->k)
        *kept = (drx_matrix_shape){entry->MSize, entry->NSize, entry->KSize};
}

static drx_status query_fixed(const drx_instance *instance, drx_adapter *adapter)
{
    const PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR list =
        instance->vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR;
    uint32_t count = 0;
    DRX_TRY(drx_vk(list(adapter->handle, &count, NULL), action));
    VkCooperativeMatrixPropertiesKHR *all = drx_alloc(count, sizeof *all);
    if (!all)
        return drx_fail_memory();
    for (uint32_t i = 0; i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
    drx_status status = drx_vk(list(adapter->handle, &count, all), action);
    const VkPhysicalDeviceVulkan12Features *has = &adapter->features.v12;
    for (uint32_t i = 0; status == DRX_OK && i < count; i++) {
        if (has->shaderFloat16 && MULTIPLIES(all[i], SUBGROUP, FLOAT16, FLOAT32))
            keep_larger(&adapter->matrices.halves, &all[i]);
        if (has->shaderInt8 && MULTIPLIES(all[i], SUBGROUP, SINT8, SINT32))
            keep_larger(&adapter->matrices.bytes, &all[i]);
    }
    drx_free(all);
    return status;
}

/* Granularities and sizes are powers of two, so the coarsest step suits every size. */
static void add_group_size(drx_matrix_units *units, uint32_t threads, drx_matrix_shape step)
{
    const drx_matrix_shape kept = units->group_step;
    units->group_step = (drx_matrix_shape){DRX_MAX(kept.m, step.m), DRX_MAX(kept.n, step.n),
                                           DRX_MAX(kept.k, step.k)};
    units->group_sizes |= threads;
}

static drx_status query_flexible(const drx_instance *instance, drx_adapter *adapter)
{
    const PFN_vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV list =
        instance->vk.GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV;
    uint32_t count = 0;
    DRX_TRY(drx_vk(list(adapter->handle, &count, NULL), action));
    VkCooperativeMatrixFlexibleDimensionsPropertiesNV *all = drx_alloc(count, sizeof *all);
    if (!all)
        return drx_fail_memory();
    for (uint32_t i = 0; i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_FLEXIBLE_DIMENSIONS_PROPERTIES_NV;
    drx_status status = drx_vk(list(adapter->handle, &count, all), action);
    for (uint32_t i = 0; status == DRX_OK && i < count; i++) {
        const drx_matrix_shape step = {all[i].MGranularity, all[i].NGranularity,
                                       all[i].KGranularity};
        if (MULTIPLIES(all[i], WORKGROUP, FLOAT16, FLOAT32))
            add_group_size(&adapter->matrices, all[i].workgroupInvocations, step);
    }
    drx_free(all);
    return status;
}

/* Cooperative matrices need full waves of a known size, and the Vulkan memory model. */
static bool has_usable_matrices(const drx_instance *instance, const drx_adapter *adapter,
                                VkShaderStageFlags stages)
{
    const VkPhysicalDeviceVulkan13Properties *v13 = &adapter->v13;
    return (stages & VK_SHADER_STAGE_COMPUTE_BIT) && adapter->features.v12.vulkanMemoryModel &&
           instance->vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR &&
           (v13->minSubgroupSize == v13->maxSubgroupSize ||
            (v13->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT));
}

drx_status drx_matrix_units_query(const drx_instance *instance, drx_adapter *adapter)
{
    const drx_feature_set *set = &adapter->features;
    drx_matrix_units *units = &adapter->matrices;
    *units = (drx_matrix_units){.packed_dots = set->v13.shaderIntegerDotProduct};
    if (!set->extensions[DRX_EXTENSION_MATRIX] || !set->matrix.cooperativeMatrix)
        return DRX_OK;

    bool has_second = set->extensions[DRX_EXTENSION_MATRIX2] &&
                      instance->vk.GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV;
    VkPhysicalDeviceCooperativeMatrix2PropertiesNV second = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_2_PROPERTIES_NV};
    VkPhysicalDeviceCooperativeMatrixPropertiesKHR first = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR,
        .pNext = has_second ? &second : NULL};
    VkPhysicalDeviceSubgroupProperties waves = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, .pNext = &first};
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES, .pNext = &waves};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    instance->vk.GetPhysicalDeviceProperties2(adapter->handle, &all);
    if (!has_usable_matrices(instance, adapter, first.cooperativeMatrixSupportedStages))
        return DRX_OK;
    /* Lavapipe lists 8 x 8 matrices, but compiles them as if their side were its wave's size. */
    if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && waves.subgroupSize != 8)
        return DRX_OK;
    units->wave_size = waves.subgroupSize;
    DRX_TRY(query_fixed(instance, adapter));

    const VkPhysicalDeviceCooperativeMatrix2FeaturesNV *has = &set->matrix2;
    if (!has_second || !units->halves.m || !has->cooperativeMatrixFlexibleDimensions)
        return DRX_OK;
    units->in_registers = has->cooperativeMatrixReductions && has->cooperativeMatrixConversions &&
                          has->cooperativeMatrixPerElementOperations;
    units->by_groups = has->cooperativeMatrixWorkgroupScope &&
                       has->cooperativeMatrixTensorAddressing && has->cooperativeMatrixBlockLoads;
    units->max_side = second.cooperativeMatrixFlexibleDimensionsMaxDimension;
    return query_flexible(instance, adapter);
}
