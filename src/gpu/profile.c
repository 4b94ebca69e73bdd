/* The figures are from the Khronos Group's Vulkan-Profiles; docs/other-gpus.md says from where. */
#include "gpu/profile.h"

#include "base/os.h"

#include <stdio.h>
#include <string.h>

/* A limit of 0 is left as the device has it. */
struct drx_profile {
    const char *name;
    uint32_t extensions; /* a bit for each drx_extension */
    /* Either the features that it has beyond `core`, or those that it lacks. NULL ends each. */
    const char *const *has, *const *lacks;
    VkSubgroupFeatureFlags subgroup;
    drx_float_modes float_modes;
    bool timestamps;
    bool aligns_to_texel; /* a typed buffer's offset need only be a multiple of its element */
    uint64_t max_buffer_bytes;
    VkPhysicalDeviceLimits limits;
};

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EXTENSION(name) (1U << DRX_EXTENSION_##name)
#define WAVES(name) VK_SUBGROUP_FEATURE_##name##_BIT

/* What Vulkan 1.3 promises, beyond what Directrix cannot do without. */
static const char *const core[] = {"subgroupBroadcastDynamicId",
                                   "vulkanMemoryModel",
                                   "vulkanMemoryModelDeviceScope",
                                   "shaderIntegerDotProduct",
                                   "shaderZeroInitializeWorkgroupMemory",
                                   "robustImageAccess",
                                   NULL};

static const drx_profile profiles[] = {
    {
        .name = "minimum",
        .has = core,
        .subgroup = WAVES(BASIC),
        .float_modes = {.tied = 16 | 32 | 64},
        .max_buffer_bytes = 1 << 30,
        .limits = {.maxTexelBufferElements = 65536,
                   .maxUniformBufferRange = 16384,
                   .maxStorageBufferRange = 1 << 27,
                   .maxPushConstantsSize = 128,
                   .maxPerStageDescriptorSamplers = 16,
                   .maxPerStageDescriptorUniformBuffers = 12,
                   .maxPerStageDescriptorStorageBuffers = 4,
                   .maxPerStageDescriptorSampledImages = 16,
                   .maxPerStageDescriptorStorageImages = 4,
                   .maxPerStageResources = 128,
                   .maxComputeSharedMemorySize = 16384,
                   .maxComputeWorkGroupCount = {65535, 65535, 65535},
                   .maxComputeWorkGroupInvocations = 128,
                   .maxComputeWorkGroupSize = {128, 128, 64},
                   .maxSamplerLodBias = 2,
                   .minTexelBufferOffsetAlignment = 256,
                   .minUniformBufferOffsetAlignment = 256,
                   .minStorageBufferOffsetAlignment = 256},
    },
    {
        .name = "mobile",
        .extensions = EXTENSION(BORDER_COLOR) | EXTENSION(MAINTENANCE5) | EXTENSION(RECONVERGENCE),
        .has = NAMES(
            "shaderFloat16", "shaderInt8", "shaderInt16", "storageBuffer8BitAccess",
            "storageBuffer16BitAccess", "variablePointers", "variablePointersStorageBuffer",
            "samplerAnisotropy", "samplerMirrorClampToEdge", "customBorderColors", "maintenance5",
            "shaderMaximalReconvergence", "imageCubeArray", "shaderImageGatherExtended",
            "shaderUniformBufferArrayDynamicIndexing", "shaderStorageBufferArrayDynamicIndexing",
            "shaderSampledImageArrayDynamicIndexing", "shaderStorageImageArrayDynamicIndexing"),
        .subgroup = WAVES(BASIC) | WAVES(VOTE) | WAVES(ARITHMETIC) | WAVES(BALLOT) |
                    WAVES(SHUFFLE) | WAVES(SHUFFLE_RELATIVE),
        .float_modes = {.keeps_specials = 16 | 32, .tied = 16 | 32 | 64},
        .timestamps = true,
        .max_buffer_bytes = 1 << 30,
        .limits = {.maxTexelBufferElements = 65536,
                   .maxUniformBufferRange = 65536,
                   .maxStorageBufferRange = 1 << 27,
                   .maxPushConstantsSize = 128,
                   .maxPerStageDescriptorSamplers = 128,
                   .maxPerStageDescriptorUniformBuffers = 36,
                   .maxPerStageDescriptorStorageBuffers = 35,
                   .maxPerStageDescriptorSampledImages = 128,
                   .maxPerStageDescriptorStorageImages = 8,
                   .maxPerStageResources = 224,
                   .maxComputeSharedMemorySize = 16384,
                   .maxComputeWorkGroupCount = {65535, 65535, 65535},
                   .maxComputeWorkGroupInvocations = 256,
                   .maxComputeWorkGroupSize = {256, 256, 64},
                   .maxSamplerLodBias = 15,
                   .minTexelBufferOffsetAlignment = 256,
                   .minUniformBufferOffsetAlignment = 256,
                   .minStorageBufferOffsetAlignment = 256},
    },
    {
        .name = "amd",
        .extensions = ~(EXTENSION(DERIVATIVES) | EXTENSION(NV_DERIVATIVES) |
                        EXTENSION(RECONVERGENCE) | EXTENSION(MATRIX2)),
        .lacks =
            NAMES("storagePushConstant8", "storagePushConstant16", "shaderBufferFloat16Atomics",
                  "shaderBufferFloat16AtomicAdd", "shaderBufferFloat16AtomicMinMax",
                  "shaderBufferFloat32AtomicAdd", "shaderBufferFloat64AtomicAdd",
                  "shaderSharedFloat16Atomics", "shaderSharedFloat16AtomicAdd",
                  "shaderSharedFloat16AtomicMinMax", "shaderSharedFloat32AtomicAdd",
                  "shaderSharedFloat64AtomicAdd", "shaderImageFloat32AtomicAdd"),
        .subgroup = UINT32_MAX,
        .float_modes = {.keeps_specials = 16 | 32 | 64,
                        .keeps_denormals = 16 | 32 | 64,
                        .flushes_denormals = 16 | 32 | 64,
                        .tied = 16 | 64},
        .timestamps = true,
        .aligns_to_texel = true,
        .max_buffer_bytes = UINT64_C(1) << 31,
        .limits = {.maxPushConstantsSize = 256,
                   .maxComputeSharedMemorySize = 32768,
                   .maxComputeWorkGroupCount = {0, 65535, 65535},
                   .maxComputeWorkGroupInvocations = 1024,
                   .minTexelBufferOffsetAlignment = 4,
                   .minUniformBufferOffsetAlignment = 16,
                   .minStorageBufferOffsetAlignment = 4},
    },
    {
        .name = "intel",
        .extensions = ~(EXTENSION(DERIVATIVES) | EXTENSION(RECONVERGENCE) | EXTENSION(MATRIX) |
                        EXTENSION(MATRIX2)),
        .lacks = NAMES("shaderFloat64", "shaderSharedInt64Atomics", "shaderDeviceClock",
                       "shaderBufferFloat16Atomics", "shaderBufferFloat16AtomicAdd",
                       "shaderBufferFloat16AtomicMinMax", "shaderBufferFloat32AtomicAdd",
                       "shaderBufferFloat64Atomics", "shaderBufferFloat64AtomicAdd",
                       "shaderBufferFloat64AtomicMinMax", "shaderSharedFloat16Atomics",
                       "shaderSharedFloat16AtomicAdd", "shaderSharedFloat16AtomicMinMax",
                       "shaderSharedFloat32AtomicAdd", "shaderSharedFloat64Atomics",
                       "shaderSharedFloat64AtomicAdd", "shaderSharedFloat64AtomicMinMax",
                       "shaderImageFloat32AtomicAdd", "shaderImageFloat32AtomicMinMax"),
        .subgroup = UINT32_MAX,
        .float_modes = {.keeps_specials = 16 | 32 | 64,
                        .keeps_denormals = 16 | 32 | 64,
                        .flushes_denormals = 32 | 64},
        .timestamps = true,
        .aligns_to_texel = true,
        .max_buffer_bytes = UINT64_C(1) << 32,
        .limits = {.maxTexelBufferElements = 1 << 27,
                   .maxUniformBufferRange = 1 << 30,
                   .maxPushConstantsSize = 256,
                   .maxComputeSharedMemorySize = 49152,
                   .maxComputeWorkGroupCount = {INT32_MAX, 65535, 65535},
                   .maxComputeWorkGroupInvocations = 1024,
                   .minTexelBufferOffsetAlignment = 16,
                   .minUniformBufferOffsetAlignment = 64,
                   .minStorageBufferOffsetAlignment = 4},
    },
};

drx_status drx_profile_chosen(const drx_profile **out)
{
    const char *name = drx_os_env("DRX_PROFILE");
    *out = NULL;
    for (size_t i = 0; name && i < DRX_COUNT(profiles); i++)
        if (strcmp(name, profiles[i].name) == 0)
            *out = &profiles[i];
    if (name && !*out)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "DRX_PROFILE is '%s'; it must be minimum, mobile, amd or intel", name);
    return DRX_OK;
}

bool drx_profile_has_extension(const drx_profile *profile, drx_extension extension)
{
    return profile->extensions >> extension & 1;
}

bool drx_profile_has_timestamps(const drx_profile *profile)
{
    return profile->timestamps;
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static void lower_features(const drx_profile *profile, drx_feature_set *set)
{
    drx_feature_row row;
    for (size_t i = 0; drx_features_row(i, &row); i++) {
        bool has = profile->has ? is_among(row.name, core) || is_among(row.name, profile->has)
                                : !is_among(row.name, profile->lacks);
        if (!has && !row.required)
            *(VkBool32 *)((char *)set + row.offset) = VK_FALSE;
    }
    set->subgroup &= profile->subgroup;
    set->float_modes.keeps_specials &= profile->float_modes.keeps_specials;
    set->float_modes.keeps_denormals &= profile->float_modes.keeps_denormals;
    set->float_modes.flushes_denormals &= profile->float_modes.flushes_denormals;
    set->float_modes.tied |= profile->float_modes.tied;
}

static void lower(uint32_t *limit, uint32_t most)
{
    if (most)
        *limit = DRX_MIN(*limit, most);
}

static void coarsen(VkDeviceSize *alignment, VkDeviceSize least)
{
    *alignment = DRX_MAX(*alignment, least);
}

static void lower_limits(const VkPhysicalDeviceLimits *to, VkPhysicalDeviceLimits *limits)
{
#define LOWER(name) lower(&limits->name, to->name)
    LOWER(maxTexelBufferElements);
    LOWER(maxUniformBufferRange);
    LOWER(maxStorageBufferRange);
    LOWER(maxPushConstantsSize);
    LOWER(maxPerStageDescriptorSamplers);
    LOWER(maxPerStageDescriptorUniformBuffers);
    LOWER(maxPerStageDescriptorStorageBuffers);
    LOWER(maxPerStageDescriptorSampledImages);
    LOWER(maxPerStageDescriptorStorageImages);
    LOWER(maxPerStageResources);
    LOWER(maxComputeSharedMemorySize);
    LOWER(maxComputeWorkGroupInvocations);
    for (size_t i = 0; i < 3; i++) {
        LOWER(maxComputeWorkGroupCount[i]);
        LOWER(maxComputeWorkGroupSize[i]);
    }
#undef LOWER
    if (to->maxSamplerLodBias > 0)
        limits->maxSamplerLodBias = DRX_MIN(limits->maxSamplerLodBias, to->maxSamplerLodBias);
    coarsen(&limits->minUniformBufferOffsetAlignment, to->minUniformBufferOffsetAlignment);
    coarsen(&limits->minStorageBufferOffsetAlignment, to->minStorageBufferOffsetAlignment);
}

void drx_profile_lower(drx_adapter *adapter)
{
    const drx_profile *profile = adapter->profile;
    lower_features(profile, &adapter->features);
    lower_limits(&profile->limits, &adapter->properties.limits);

    VkPhysicalDeviceVulkan13Properties *v13 = &adapter->v13;
    v13->maxBufferSize = DRX_MIN(v13->maxBufferSize, profile->max_buffer_bytes);
    VkDeviceSize alignment = profile->limits.minTexelBufferOffsetAlignment;
    coarsen(&v13->storageTexelBufferOffsetAlignmentBytes, alignment);
    coarsen(&v13->uniformTexelBufferOffsetAlignmentBytes, alignment);
    v13->storageTexelBufferOffsetSingleTexelAlignment &= profile->aligns_to_texel;
    v13->uniformTexelBufferOffsetSingleTexelAlignment &= profile->aligns_to_texel;

    /* Tunings are kept by driver, so those measured under a profile stay apart. */
    size_t length = strlen(adapter->driver);
    snprintf(adapter->driver + length, sizeof adapter->driver - length, ", profile %s",
             profile->name);
}
