#include "gpu/feature_set.h"

#include <directrix/device.h>

#include <string.h>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>

/* spirv.h only defines it inline. */
extern const char *SpvCapabilityToString(SpvCapability value);

const char *const drx_extension_names[DRX_EXTENSIONS] = {
    [DRX_EXTENSION_ROBUSTNESS2] = VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
    [DRX_EXTENSION_RECONVERGENCE] = VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME,
    [DRX_EXTENSION_DERIVATIVES] = VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME,
    [DRX_EXTENSION_NV_DERIVATIVES] = VK_NV_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME,
    [DRX_EXTENSION_PUSH_DESCRIPTOR] = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
    [DRX_EXTENSION_FLOAT_ATOMICS] = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    [DRX_EXTENSION_FLOAT_ATOMICS2] = VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
    [DRX_EXTENSION_IMAGE_ATOMICS64] = VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME,
    [DRX_EXTENSION_BORDER_COLOR] = VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME,
    [DRX_EXTENSION_CLOCK] = VK_KHR_SHADER_CLOCK_EXTENSION_NAME,
    [DRX_EXTENSION_MAINTENANCE5] = VK_KHR_MAINTENANCE_5_EXTENSION_NAME,
    [DRX_EXTENSION_MATRIX] = VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME,
    [DRX_EXTENSION_MATRIX2] = VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME,
};

typedef struct feature {
    const char *name;
    size_t offset;          /* of its VkBool32 in drx_feature_set */
    uint32_t capability[4]; /* that it allows; 0, Matrix, needs no feature and so means none */
    uint64_t public_bit;
    bool required;
} feature;

#define CORE(member) .name = #member, .offset = offsetof(drx_feature_set, base.features.member)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member designator takes none */
#define IN(part, member) .name = #member, .offset = offsetof(drx_feature_set, part.member)

static const feature features[] = {
    {CORE(robustBufferAccess), .required = true},
    {IN(v12, bufferDeviceAddress), {SpvCapabilityPhysicalStorageBufferAddresses}, .required = true},
    {IN(v12, scalarBlockLayout), .required = true},
    {IN(v12, timelineSemaphore), .required = true},
    {IN(v12, uniformBufferStandardLayout), .required = true},
    {IN(v13, computeFullSubgroups), .required = true},
    {IN(v13, maintenance4), .required = true},
    {IN(v13, subgroupSizeControl), .required = true},
    {IN(v13, synchronization2), .required = true},

    {CORE(shaderFloat64), {SpvCapabilityFloat64}, DRX_FEATURE_FLOAT64},
    {CORE(shaderInt16), {SpvCapabilityInt16}, DRX_FEATURE_INT16},
    {CORE(shaderInt64), {SpvCapabilityInt64}, DRX_FEATURE_INT64},
    {IN(v11, storageBuffer16BitAccess),
     {SpvCapabilityStorageBuffer16BitAccess},
     DRX_FEATURE_STORAGE16},
    {IN(v11, uniformAndStorageBuffer16BitAccess),
     .capability = {SpvCapabilityUniformAndStorageBuffer16BitAccess}},
    {IN(v11, variablePointers), .capability = {SpvCapabilityVariablePointers}},
    {IN(v11, variablePointersStorageBuffer),
     .capability = {SpvCapabilityVariablePointersStorageBuffer}},
    {IN(v12, shaderBufferInt64Atomics), .public_bit = DRX_FEATURE_INT64_ATOMICS},
    {IN(v12, shaderFloat16), {SpvCapabilityFloat16}, DRX_FEATURE_FLOAT16},
    {IN(v12, shaderInt8), {SpvCapabilityInt8}, DRX_FEATURE_INT8},
    {IN(v12, shaderSharedInt64Atomics), .required = false},
    {IN(v12, shaderSubgroupExtendedTypes), .required = true},
    {IN(v12, storageBuffer8BitAccess),
     {SpvCapabilityStorageBuffer8BitAccess},
     DRX_FEATURE_STORAGE8},
    {IN(v12, subgroupBroadcastDynamicId), .required = false},
    {IN(v12, uniformAndStorageBuffer8BitAccess),
     .capability = {SpvCapabilityUniformAndStorageBuffer8BitAccess}},
    {IN(v12, vulkanMemoryModel), .capability = {SpvCapabilityVulkanMemoryModel}},
    {IN(v12, vulkanMemoryModelDeviceScope),
     .capability = {SpvCapabilityVulkanMemoryModelDeviceScope}},
    {IN(v13, shaderIntegerDotProduct),
     .capability = {SpvCapabilityDotProduct, SpvCapabilityDotProductInputAll,
                    SpvCapabilityDotProductInput4x8Bit, SpvCapabilityDotProductInput4x8BitPacked}},
    {IN(v13, shaderZeroInitializeWorkgroupMemory), .required = false},
    {IN(robustness2, nullDescriptor), .public_bit = DRX_FEATURE_NULL_BINDINGS},
    {IN(robustness2, robustBufferAccess2), .public_bit = DRX_FEATURE_ROBUST_ACCESS},
    {IN(reconvergence, shaderMaximalReconvergence), .required = false},
    {IN(derivatives, computeDerivativeGroupQuads),
     .capability = {SpvCapabilityComputeDerivativeGroupQuadsKHR}},
    {IN(derivatives, computeDerivativeGroupLinear),
     .capability = {SpvCapabilityComputeDerivativeGroupLinearKHR}},

    {IN(matrix, cooperativeMatrix), .capability = {SpvCapabilityCooperativeMatrixKHR}},
    {IN(matrix2, cooperativeMatrixWorkgroupScope), .required = false},
    {IN(matrix2, cooperativeMatrixFlexibleDimensions), .required = false},
    {IN(matrix2, cooperativeMatrixReductions),
     .capability = {SpvCapabilityCooperativeMatrixReductionsNV}},
    {IN(matrix2, cooperativeMatrixConversions),
     .capability = {SpvCapabilityCooperativeMatrixConversionsNV}},
    {IN(matrix2, cooperativeMatrixPerElementOperations),
     .capability = {SpvCapabilityCooperativeMatrixPerElementOperationsNV}},
    {IN(matrix2, cooperativeMatrixTensorAddressing),
     .capability = {SpvCapabilityCooperativeMatrixTensorAddressingNV,
                    SpvCapabilityTensorAddressingNV}},
    {IN(matrix2, cooperativeMatrixBlockLoads),
     .capability = {SpvCapabilityCooperativeMatrixBlockLoadsNV}},

    {CORE(sparseBinding), .required = false},
    {CORE(samplerAnisotropy), .required = false},
    {CORE(textureCompressionBC), .required = false},
    {IN(v12, samplerFilterMinmax), .required = false},
    {IN(v12, samplerMirrorClampToEdge), .required = false},
    {IN(maintenance5, maintenance5), .required = false},
    {IN(border, customBorderColors), .required = false},
    {IN(border, customBorderColorWithoutFormat), .required = false},
    {IN(v13, robustImageAccess), .required = false},
    {IN(robustness2, robustImageAccess2), .required = false},
    {CORE(imageCubeArray),
     .capability = {SpvCapabilityImageCubeArray, SpvCapabilitySampledCubeArray}},
    {CORE(shaderImageGatherExtended), .capability = {SpvCapabilityImageGatherExtended}},
    {CORE(shaderResourceMinLod), .capability = {SpvCapabilityMinLod}},
    {CORE(shaderResourceResidency), .capability = {SpvCapabilitySparseResidency}},
    {IN(v11, storagePushConstant16), .capability = {SpvCapabilityStoragePushConstant16}},
    {IN(v12, storagePushConstant8), .capability = {SpvCapabilityStoragePushConstant8}},
    {IN(image_atomics64, shaderImageInt64Atomics), .capability = {SpvCapabilityInt64ImageEXT}},

    {IN(v12, runtimeDescriptorArray), .capability = {SpvCapabilityRuntimeDescriptorArray}},
    {CORE(shaderUniformBufferArrayDynamicIndexing),
     .capability = {SpvCapabilityUniformBufferArrayDynamicIndexing}},
    {IN(v12, shaderUniformBufferArrayNonUniformIndexing),
     .capability = {SpvCapabilityUniformBufferArrayNonUniformIndexing}},
    {CORE(shaderStorageBufferArrayDynamicIndexing),
     .capability = {SpvCapabilityStorageBufferArrayDynamicIndexing}},
    {IN(v12, shaderStorageBufferArrayNonUniformIndexing),
     .capability = {SpvCapabilityStorageBufferArrayNonUniformIndexing}},
    {CORE(shaderSampledImageArrayDynamicIndexing),
     .capability = {SpvCapabilitySampledImageArrayDynamicIndexing}},
    {IN(v12, shaderSampledImageArrayNonUniformIndexing),
     .capability = {SpvCapabilitySampledImageArrayNonUniformIndexing}},
    {CORE(shaderStorageImageArrayDynamicIndexing),
     .capability = {SpvCapabilityStorageImageArrayDynamicIndexing}},
    {IN(v12, shaderStorageImageArrayNonUniformIndexing),
     .capability = {SpvCapabilityStorageImageArrayNonUniformIndexing}},
    {IN(v12, shaderUniformTexelBufferArrayDynamicIndexing),
     .capability = {SpvCapabilityUniformTexelBufferArrayDynamicIndexing}},
    {IN(v12, shaderUniformTexelBufferArrayNonUniformIndexing),
     .capability = {SpvCapabilityUniformTexelBufferArrayNonUniformIndexing}},
    {IN(v12, shaderStorageTexelBufferArrayDynamicIndexing),
     .capability = {SpvCapabilityStorageTexelBufferArrayDynamicIndexing}},
    {IN(v12, shaderStorageTexelBufferArrayNonUniformIndexing),
     .capability = {SpvCapabilityStorageTexelBufferArrayNonUniformIndexing}},

    /* drx_check_code_needs() asks for these by name. */
    {IN(float_atomics, shaderBufferFloat32Atomics), .required = false},
    {IN(float_atomics, shaderBufferFloat32AtomicAdd), .required = false},
    {IN(float_atomics2, shaderBufferFloat32AtomicMinMax), .required = false},
    {IN(float_atomics, shaderBufferFloat64Atomics), .required = false},
    {IN(float_atomics, shaderBufferFloat64AtomicAdd), .required = false},
    {IN(float_atomics2, shaderBufferFloat64AtomicMinMax), .required = false},
    {IN(float_atomics2, shaderBufferFloat16Atomics), .required = false},
    {IN(float_atomics2, shaderBufferFloat16AtomicAdd), .required = false},
    {IN(float_atomics2, shaderBufferFloat16AtomicMinMax), .required = false},
    {IN(float_atomics, shaderSharedFloat32Atomics), .required = false},
    {IN(float_atomics, shaderSharedFloat32AtomicAdd), .required = false},
    {IN(float_atomics2, shaderSharedFloat32AtomicMinMax), .required = false},
    {IN(float_atomics, shaderSharedFloat64Atomics), .required = false},
    {IN(float_atomics, shaderSharedFloat64AtomicAdd), .required = false},
    {IN(float_atomics2, shaderSharedFloat64AtomicMinMax), .required = false},
    {IN(float_atomics2, shaderSharedFloat16Atomics), .required = false},
    {IN(float_atomics2, shaderSharedFloat16AtomicAdd), .required = false},
    {IN(float_atomics2, shaderSharedFloat16AtomicMinMax), .required = false},
    {IN(float_atomics, shaderImageFloat32Atomics), .required = false},
    {IN(float_atomics, shaderImageFloat32AtomicAdd), .required = false},
    {IN(float_atomics2, shaderImageFloat32AtomicMinMax), .required = false},
    {IN(clock, shaderDeviceClock), .required = false},
    {IN(clock, shaderSubgroupClock), .required = false},
};

static const struct {
    uint32_t capability;
    VkSubgroupFeatureFlags flag;
    const char *name;
} subgroup_operations[] = {
#define SUBGROUP(capability, flag)                                                                 \
    {SpvCapabilityGroupNonUniform##capability, VK_SUBGROUP_FEATURE_##flag##_BIT,                   \
     "VK_SUBGROUP_FEATURE_" #flag "_BIT"}
    SUBGROUP(, BASIC),
    SUBGROUP(Vote, VOTE),
    SUBGROUP(Arithmetic, ARITHMETIC),
    SUBGROUP(Ballot, BALLOT),
    SUBGROUP(Shuffle, SHUFFLE),
    SUBGROUP(ShuffleRelative, SHUFFLE_RELATIVE),
    SUBGROUP(Clustered, CLUSTERED),
    SUBGROUP(Quad, QUAD),
#undef SUBGROUP
};

/* Vulkan 1.3 allows these on every device. Access without a format is a matter for each format. */
static const uint32_t always[] = {
    SpvCapabilityMatrix,
    SpvCapabilityShader,
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilityImageQuery,
    SpvCapabilityDerivativeControl,
    SpvCapabilityDeviceGroup,
    SpvCapabilityShaderNonUniform,
    /* drx_pass_float_modes() checks these for each width. */
    SpvCapabilitySignedZeroInfNanPreserve,
    SpvCapabilityDenormPreserve,
    SpvCapabilityDenormFlushToZero,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityStorageImageReadWithoutFormat,
    SpvCapabilityStorageImageWriteWithoutFormat,
};

/* Vulkan allows each of these with any one feature whose name holds the text. Which of them a
 * shader needs depends on its instructions, and drx_check_code_needs() looks at those. */
static const struct {
    uint32_t capability;
    const char *text;
} families[] = {
    {SpvCapabilityInt64Atomics, "Int64Atomics"},
    {SpvCapabilityAtomicFloat16AddEXT, "Float16AtomicAdd"},
    {SpvCapabilityAtomicFloat32AddEXT, "Float32AtomicAdd"},
    {SpvCapabilityAtomicFloat64AddEXT, "Float64AtomicAdd"},
    {SpvCapabilityAtomicFloat16MinMaxEXT, "Float16AtomicMinMax"},
    {SpvCapabilityAtomicFloat32MinMaxEXT, "Float32AtomicMinMax"},
    {SpvCapabilityAtomicFloat64MinMaxEXT, "Float64AtomicMinMax"},
    {SpvCapabilityShaderClockKHR, "Clock"},
};

static VkBool32 *member(drx_feature_set *set, const feature *which)
{
    return (VkBool32 *)((char *)set + which->offset);
}

static bool has(const drx_feature_set *set, const feature *which)
{
    return *(const VkBool32 *)((const char *)set + which->offset);
}

static void link_extension(drx_feature_set *set, void *part, VkStructureType type)
{
    const VkBaseOutStructure head = {type, set->v13.pNext};
    memcpy(part, &head, sizeof head);
    set->v13.pNext = part;
}

VkPhysicalDeviceFeatures2 *drx_features_link(drx_feature_set *set)
{
    set->base.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    set->base.pNext = &set->v11;
    set->v11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    set->v11.pNext = &set->v12;
    set->v12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    set->v12.pNext = &set->v13;
    set->v13.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    set->v13.pNext = NULL;
    const bool *extensions = set->extensions;
    if (extensions[DRX_EXTENSION_ROBUSTNESS2])
        link_extension(set, &set->robustness2,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
    if (extensions[DRX_EXTENSION_RECONVERGENCE])
        link_extension(set, &set->reconvergence,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR);
    if (extensions[DRX_EXTENSION_DERIVATIVES] || extensions[DRX_EXTENSION_NV_DERIVATIVES])
        link_extension(set, &set->derivatives,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR);
    if (extensions[DRX_EXTENSION_FLOAT_ATOMICS])
        link_extension(set, &set->float_atomics,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    if (extensions[DRX_EXTENSION_FLOAT_ATOMICS2])
        link_extension(set, &set->float_atomics2,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT);
    if (extensions[DRX_EXTENSION_IMAGE_ATOMICS64])
        link_extension(set, &set->image_atomics64,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT);
    if (extensions[DRX_EXTENSION_BORDER_COLOR])
        link_extension(set, &set->border,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT);
    if (extensions[DRX_EXTENSION_MAINTENANCE5])
        link_extension(set, &set->maintenance5,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR);
    if (extensions[DRX_EXTENSION_CLOCK])
        link_extension(set, &set->clock,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR);
    if (extensions[DRX_EXTENSION_MATRIX])
        link_extension(set, &set->matrix,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);
    if (extensions[DRX_EXTENSION_MATRIX2])
        link_extension(set, &set->matrix2,
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_2_FEATURES_NV);
    return &set->base;
}

#define WIDTHS(mode)                                                                               \
    ((v12->mode##16 ? 16U : 0) | (v12->mode##32 ? 32U : 0) | (v12->mode##64 ? 64U : 0))

drx_float_modes drx_float_modes_of(const VkPhysicalDeviceVulkan12Properties *v12)
{
    drx_float_modes modes = {.keeps_specials = WIDTHS(shaderSignedZeroInfNanPreserveFloat),
                             .keeps_denormals = WIDTHS(shaderDenormPreserveFloat),
                             .flushes_denormals = WIDTHS(shaderDenormFlushToZeroFloat)};
    if (v12->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) /* its doubles have no flushing form */
        modes.never_flushes = 64;
    if (v12->denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY)
        modes.tied = 16 | 64;
    if (v12->denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        modes.tied = 16 | 32 | 64;
    return modes;
}

bool drx_features_row(size_t index, drx_feature_row *row)
{
    if (index >= DRX_COUNT(features))
        return false;
    const feature *which = &features[index];
    *row = (drx_feature_row){which->name, which->offset, which->required};
    return true;
}

void drx_features_narrow(drx_feature_set *set)
{
    drx_feature_set used = {.subgroup = set->subgroup};
    memcpy(used.extensions, set->extensions, sizeof used.extensions);
    for (size_t i = 0; i < DRX_COUNT(features); i++)
        *member(&used, &features[i]) = has(set, &features[i]);
    used.float_modes = set->float_modes;
    *set = used;
}

const char *drx_features_missing(const drx_feature_set *set)
{
    for (size_t i = 0; i < DRX_COUNT(features); i++)
        if (features[i].required && !has(set, &features[i]))
            return features[i].name;
    return NULL;
}

uint64_t drx_features_public(const drx_feature_set *set)
{
    const VkSubgroupFeatureFlags waves =
        VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
        VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    uint64_t bits = (set->subgroup & waves) == waves ? DRX_FEATURE_WAVE_ARITHMETIC : 0;
    for (size_t i = 0; i < DRX_COUNT(features); i++)
        if (has(set, &features[i]))
            bits |= features[i].public_bit;
    if (!set->robustness2.robustImageAccess2)
        bits &= ~(uint64_t)DRX_FEATURE_ROBUST_ACCESS;
    return bits;
}

static drx_status require(bool present, const char *name)
{
    return present ? DRX_OK
                   : drx_fail(DRX_UNSUPPORTED, "it needs %s, which the device lacks", name);
}

drx_status drx_features_require(const drx_feature_set *set, const char *name)
{
    bool present = false;
    for (size_t i = 0; i < DRX_COUNT(features); i++)
        present |= strcmp(features[i].name, name) == 0 && has(set, &features[i]);
    return require(present, name);
}

static drx_status require_any(const drx_feature_set *set, const char *text)
{
    const char *first = NULL;
    for (size_t i = 0; i < DRX_COUNT(features); i++) {
        if (!strstr(features[i].name, text))
            continue;
        if (has(set, &features[i]))
            return DRX_OK;
        first = first ? first : features[i].name;
    }
    return require(false, first ? first : text);
}

drx_status drx_features_allow(const drx_feature_set *set, uint32_t capability)
{
    for (size_t i = 0; i < DRX_COUNT(always); i++)
        if (always[i] == capability)
            return DRX_OK;
    for (size_t i = 0; i < DRX_COUNT(features); i++)
        for (size_t c = 0; c < DRX_COUNT(features[i].capability); c++)
            if (features[i].capability[c] == capability)
                return require(has(set, &features[i]), features[i].name);
    for (size_t i = 0; i < DRX_COUNT(families); i++)
        if (families[i].capability == capability)
            return require_any(set, families[i].text);
    for (size_t i = 0; i < DRX_COUNT(subgroup_operations); i++)
        if (subgroup_operations[i].capability == capability)
            return require(set->subgroup & subgroup_operations[i].flag,
                           subgroup_operations[i].name);
    return drx_fail(DRX_UNSUPPORTED,
                    "it needs the SPIR-V capability %s (%" PRIu32 "), which Directrix lacks",
                    SpvCapabilityToString((SpvCapability)capability), capability);
}

const char *drx_feature_name(uint64_t feature_bit)
{
    static const char *const names[] = {
        "float16",
        "float64",
        "int8",
        "int16",
        "int64",
        "storage8",
        "storage16",
        "int64_atomics",
        "wave_arithmetic",
        "robust_access",
        "null_bindings",
        "timestamps",
        "cooperative_matrix",
        "cooperative_matrix2",
    };
    for (size_t i = 0; i < DRX_COUNT(names); i++)
        if (feature_bit == (uint64_t)1 << i)
            return names[i];
    return NULL;
}
