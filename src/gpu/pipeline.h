/* A shader as a Vulkan pipeline, for users' kernels and for plans alike. */
#ifndef DRX_GPU_PIPELINE_H
#define DRX_GPU_PIPELINE_H

#include "gpu/device.h"
#include "shader/adapt.h"

#include <directrix/shader.h>

/* The descriptor types that a pipeline may use are these consecutive VkDescriptorType values. */
enum {
    DRX_FIRST_DESCRIPTOR_TYPE = VK_DESCRIPTOR_TYPE_SAMPLER,
    DRX_DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER - DRX_FIRST_DESCRIPTOR_TYPE + 1
};

/* A pipeline takes an array of these: each element of each resource that it uses, in order, and
 * then the print buffer. */
typedef union drx_descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView view;
} drx_descriptor;

typedef struct drx_pipeline {
    drx_object object;
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;  /* of set 0, with the resources that the shader uses */
    VkDescriptorUpdateTemplate update; /* from such an array */
    uint32_t descriptors[DRX_DESCRIPTOR_TYPES];
    bool pushes_descriptors; /* into the command buffer, so it needs no set */
    bool uses_push_constants;
    drx_print_table prints;
} drx_pipeline;

typedef struct drx_pipeline_options {
    uint32_t subgroup_size; /* as in drx_plan_kernel */
    bool adapt;             /* for users' code; the library's own needs none of adapt.h */
    bool zero_groupshared, view_offsets; /* as in drx_adaptation */
    uint32_t unbounded_length;           /* likewise */
} drx_pipeline_options;

/* Refuses a shader that needs more than the device has. The result has one reference, which is no
 * handle. */
drx_status drx_pipeline_create(drx_device *device, const drx_shader *shader,
                               const drx_pipeline_options *options, drx_pipeline **out);

/* For a resource of a kind that drx_pipeline_create() accepts. */
VkDescriptorType drx_descriptor_type(const drx_resource_info *resource);

#endif
