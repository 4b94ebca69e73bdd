/* The Vulkan features that we turn on, and the SPIR-V capabilities that each allows. */
#ifndef DRX_GPU_FEATURE_SET_H
#define DRX_GPU_FEATURE_SET_H

#include "gpu/vulkan.h"
#include "shader/passes/float_modes.h"

/* The device extensions that we turn on where there are any. */
typedef enum drx_extension {
    DRX_EXTENSION_ROBUSTNESS2,
    DRX_EXTENSION_RECONVERGENCE,
    DRX_EXTENSION_DERIVATIVES,
    DRX_EXTENSION_NV_DERIVATIVES, /* the same features, under an older name */
    DRX_EXTENSION_PUSH_DESCRIPTOR,
    DRX_EXTENSION_FLOAT_ATOMICS,
    DRX_EXTENSION_FLOAT_ATOMICS2,
    DRX_EXTENSION_IMAGE_ATOMICS64,
    DRX_EXTENSION_BORDER_COLOR,
    DRX_EXTENSION_CLOCK,
    DRX_EXTENSION_MAINTENANCE5,
    DRX_EXTENSION_MATRIX,
    DRX_EXTENSION_MATRIX2,
    DRX_EXTENSIONS
} drx_extension;

extern const char *const drx_extension_names[DRX_EXTENSIONS];

typedef struct drx_feature_set {
    VkPhysicalDeviceFeatures2 base;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness2;
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence;
    VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR derivatives;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float_atomics2;
    VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_atomics64;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceCustomBorderColorFeaturesEXT border;
    VkPhysicalDeviceMaintenance5FeaturesKHR maintenance5;
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix;
    VkPhysicalDeviceCooperativeMatrix2FeaturesNV matrix2;
    bool extensions[DRX_EXTENSIONS];
    VkSubgroupFeatureFlags subgroup; /* the operations that compute shaders have */
    drx_float_modes float_modes;
} drx_feature_set;

/* Chains the structs for a query or for device creation, and returns the head. */
VkPhysicalDeviceFeatures2 *drx_features_link(drx_feature_set *set);

drx_float_modes drx_float_modes_of(const VkPhysicalDeviceVulkan12Properties *v12);

typedef struct drx_feature_row {
    const char *name;
    size_t offset; /* of its VkBool32 in drx_feature_set */
    bool required;
} drx_feature_row;

/* The features that we use, one by one; false past the end. */
bool drx_features_row(size_t index, drx_feature_row *row);

/* Turns off all that we do not use. */
void drx_features_narrow(drx_feature_set *set);

/* The name of a feature that Directrix cannot do without and the set lacks, or NULL. */
const char *drx_features_missing(const drx_feature_set *set);

/* As DRX_FEATURE_* bits. */
uint64_t drx_features_public(const drx_feature_set *set);

/* Refuses, naming the feature, an SpvCapability that the set does not allow. */
drx_status drx_features_allow(const drx_feature_set *set, uint32_t capability);

/* Refuses a feature, given by its name in Vulkan, that the set lacks. */
drx_status drx_features_require(const drx_feature_set *set, const char *name);

#endif
