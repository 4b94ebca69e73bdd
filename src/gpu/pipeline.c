#include "gpu/pipeline.h"

#include "gpu/plan.h"
#include "gpu/wave_size.h"
#include "shader/shader.h"

#include <string.h>

enum { PUSH_CONSTANT_BYTES = DRX_PLAN_MAX_RANGES * sizeof(uint64_t) };
_Static_assert((int)DRX_VIEW_OFFSET_BYTES <= (int)PUSH_CONSTANT_BYTES, "one range serves both");

/* The least maxPushDescriptors that Vulkan allows. */
enum { MAX_PUSH_DESCRIPTORS = 32 };

VkDescriptorType drx_descriptor_type(const drx_resource_info *resource)
{
    switch (resource->kind) {
    case DRX_RESOURCE_CONSTANT_BUFFER:
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case DRX_RESOURCE_STRUCTURED_BUFFER:
    case DRX_RESOURCE_RAW_BUFFER:
    case DRX_RESOURCE_COUNTER:
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case DRX_RESOURCE_TYPED_BUFFER:
        return resource->writable ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                                  : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case DRX_RESOURCE_TEXTURE:
        if (resource->has_sampler)
            return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return resource->writable ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                  : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case DRX_RESOURCE_SAMPLER:
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    default:
        return VK_DESCRIPTOR_TYPE_MAX_ENUM;
    }
}

/* A limit's value and its name in Vulkan, for check_limit(). */
#define LIMIT(name) limits->name, #name

static drx_status check_limit(uint64_t needed, uint64_t limit, const char *name, const char *what)
{
    if (needed > limit)
        return drx_fail(DRX_UNSUPPORTED,
                        "it needs %" PRIu64 " %s, and the device allows %" PRIu64 " (%s)", needed,
                        what, limit, name);
    return DRX_OK;
}

static drx_status check_shader(const drx_adapter *adapter, const drx_shader *shader)
{
    uint32_t capability;
    for (uint32_t i = 0; drx_shader_capability(shader, i, &capability); i++)
        DRX_TRY(drx_features_allow(&adapter->features, capability));

    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    const drx_shader_info *info = drx_shader_get_info(shader);
    const uint32_t *size = info->group_size;
    static const char *const widths[] = {"threads in X", "threads in Y", "threads in Z"};
    for (size_t i = 0; i < 3; i++)
        DRX_TRY(check_limit(size[i], limits->maxComputeWorkGroupSize[i], "maxComputeWorkGroupSize",
                            widths[i]));
    DRX_TRY(check_limit((uint64_t)size[0] * size[1] * size[2],
                        LIMIT(maxComputeWorkGroupInvocations), "threads in a group"));
    DRX_TRY(check_limit(info->push_constant_bytes, LIMIT(maxPushConstantsSize),
                        "bytes of push constants"));
    return check_limit(info->groupshared_bytes, LIMIT(maxComputeSharedMemorySize),
                       "bytes of groupshared memory");
}

static drx_status check_resource(const drx_resource_info *resource,
                                 const VkPhysicalDeviceLimits *limits)
{
    const char *kind = drx_resource_kind_name(resource->kind);
    if (strcmp(resource->name, "ResourceDescriptorHeap") == 0 ||
        strcmp(resource->name, "SamplerDescriptorHeap") == 0)
        return drx_fail(DRX_UNSUPPORTED, "it uses %s; declare each resource and bind it by name",
                        resource->name);
    if (drx_descriptor_type(resource) == VK_DESCRIPTOR_TYPE_MAX_ENUM)
        return drx_fail(DRX_UNSUPPORTED, "it uses the %s '%s', which cannot be bound", kind,
                        resource->name);
    if (resource->kind == DRX_RESOURCE_CONSTANT_BUFFER)
        return check_limit(resource->size, LIMIT(maxUniformBufferRange),
                           "bytes in a constant buffer");
    return DRX_OK;
}

static drx_status check_descriptor_counts(const uint64_t *counts,
                                          const VkPhysicalDeviceLimits *limits)
{
#define COUNT(type) counts[VK_DESCRIPTOR_TYPE_##type]
    const struct {
        uint64_t count;
        uint32_t limit;
        const char *name, *what;
    } sums[] = {
        {COUNT(SAMPLER) + COUNT(COMBINED_IMAGE_SAMPLER), LIMIT(maxPerStageDescriptorSamplers),
         "samplers"},
        {COUNT(SAMPLED_IMAGE) + COUNT(COMBINED_IMAGE_SAMPLER) + COUNT(UNIFORM_TEXEL_BUFFER),
         LIMIT(maxPerStageDescriptorSampledImages), "read-only typed buffers and textures"},
        {COUNT(STORAGE_IMAGE) + COUNT(STORAGE_TEXEL_BUFFER),
         LIMIT(maxPerStageDescriptorStorageImages), "read-write typed buffers and textures"},
        {COUNT(UNIFORM_BUFFER), LIMIT(maxPerStageDescriptorUniformBuffers), "constant buffers"},
        {COUNT(STORAGE_BUFFER), LIMIT(maxPerStageDescriptorStorageBuffers),
         "structured and raw buffers"},
    };
#undef COUNT
    for (size_t i = 0; i < DRX_COUNT(sums); i++)
        DRX_TRY(check_limit(sums[i].count, sums[i].limit, sums[i].name, sums[i].what));
    return DRX_OK;
}

static drx_status count_descriptors(drx_pipeline *pipeline,
                                    const VkDescriptorSetLayoutCreateInfo *info)
{
    const drx_adapter *adapter = pipeline->object.device->adapter;
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    uint64_t counts[DRX_DESCRIPTOR_TYPES] = {0}, total = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++)
        counts[info->pBindings[i].descriptorType] += info->pBindings[i].descriptorCount;
    DRX_TRY(check_descriptor_counts(counts, limits));
    for (size_t i = 0; i < DRX_DESCRIPTOR_TYPES; i++) {
        pipeline->descriptors[i] = (uint32_t)counts[i];
        total += counts[i];
    }
    pipeline->pushes_descriptors = total <= MAX_PUSH_DESCRIPTORS &&
                                   adapter->features.extensions[DRX_EXTENSION_PUSH_DESCRIPTOR];
    return check_limit(total - counts[VK_DESCRIPTOR_TYPE_SAMPLER], LIMIT(maxPerStageResources),
                       "resources");
}

/* `bindings` has room for every resource and the print buffer. */
static drx_status create_set_layout(drx_pipeline *pipeline, const drx_shader *shader,
                                    uint32_t unbounded_length,
                                    VkDescriptorSetLayoutBinding *bindings, uint32_t *count)
{
    drx_device *device = pipeline->object.device;
    const VkPhysicalDeviceLimits *limits = &device->adapter->properties.limits;
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (uint32_t i = 0; i < drx_shader_get_info(shader)->resource_count; i++) {
        const drx_resource_info *resource = drx_shader_resource(shader, i);
        if (!resource->access)
            continue;
        DRX_TRY(check_resource(resource, limits));
        bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
            resource->binding, drx_descriptor_type(resource),
            resource->array_size ? resource->array_size : unbounded_length,
            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    if (pipeline->prints.sites.count)
        bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
            pipeline->prints.binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    *count = info.bindingCount;
    if (!info.bindingCount)
        return DRX_OK;
    DRX_TRY(count_descriptors(pipeline, &info));
    if (pipeline->pushes_descriptors)
        info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    VkDescriptorSetLayout layout;
    DRX_TRY(drx_vk(device->vk.CreateDescriptorSetLayout(device->handle, &info, NULL, &layout),
                   "creating its descriptor layout"));
    pipeline->set_layout = layout;
    return DRX_OK;
}

static drx_status create_update(drx_pipeline *pipeline,
                                const VkDescriptorSetLayoutBinding *bindings, uint32_t count)
{
    drx_device *device = pipeline->object.device;
    VkDescriptorUpdateTemplateEntry *entries = drx_alloc(count, sizeof *entries);
    if (!entries)
        return drx_fail_memory();
    for (size_t i = 0, first = 0; i < count; first += bindings[i++].descriptorCount)
        entries[i] =
            (VkDescriptorUpdateTemplateEntry){.dstBinding = bindings[i].binding,
                                              .descriptorCount = bindings[i].descriptorCount,
                                              .descriptorType = bindings[i].descriptorType,
                                              .offset = first * sizeof(drx_descriptor),
                                              .stride = sizeof(drx_descriptor)};
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = count,
        .pDescriptorUpdateEntries = entries,
        .templateType = pipeline->pushes_descriptors
                            ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                            : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = pipeline->set_layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = pipeline->layout,
    };
    VkDescriptorUpdateTemplate update;
    VkResult result =
        device->vk.CreateDescriptorUpdateTemplate(device->handle, &info, NULL, &update);
    drx_free(entries);
    DRX_TRY(drx_vk(result, "creating its descriptor template"));
    pipeline->update = update;
    return DRX_OK;
}

static drx_status create_pipeline_layout(drx_pipeline *pipeline, const drx_shader_info *about,
                                         const drx_pipeline_options *options)
{
    drx_device *device = pipeline->object.device;
    uint32_t bytes = (uint32_t)drx_round_up(about->push_constant_bytes, sizeof(uint32_t));
    const VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                           DRX_MAX(bytes, PUSH_CONSTANT_BYTES)};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = pipeline->set_layout != VK_NULL_HANDLE,
        .pSetLayouts = &pipeline->set_layout,
        .pushConstantRangeCount = about->push_constant_bytes || options->view_offsets,
        .pPushConstantRanges = &constants,
    };
    VkPipelineLayout layout;
    DRX_TRY(drx_vk(device->vk.CreatePipelineLayout(device->handle, &info, NULL, &layout),
                   "creating its layout"));
    pipeline->layout = layout;
    return DRX_OK;
}

static drx_status create_layout(drx_pipeline *pipeline, const drx_shader *shader,
                                const drx_pipeline_options *options)
{
    const drx_shader_info *about = drx_shader_get_info(shader);
    VkDescriptorSetLayoutBinding *bindings =
        drx_alloc((size_t)about->resource_count + 1, sizeof *bindings);
    if (!bindings)
        return drx_fail_memory();
    uint32_t count = 0;
    drx_status status =
        create_set_layout(pipeline, shader, options->unbounded_length, bindings, &count);
    if (status == DRX_OK)
        status = create_pipeline_layout(pipeline, about, options);
    if (status == DRX_OK && count)
        status = create_update(pipeline, bindings, count);
    drx_free(bindings);
    return status;
}

static drx_status create_handle(drx_pipeline *pipeline, const drx_shader *shader,
                                const drx_adapted *adapted, uint32_t subgroup_size)
{
    drx_device *device = pipeline->object.device;
    uint64_t size;
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .pCode = drx_shader_code(shader, &size)};
    code.codeSize = size;
    if (adapted->words) {
        code.pCode = adapted->words;
        code.codeSize = adapted->word_count * sizeof *adapted->words;
    }
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = drx_shader_get_info(shader)->entry},
        .layout = pipeline->layout,
    };
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required;
    DRX_TRY(drx_wave_size_set(device->adapter, drx_shader_get_info(shader), subgroup_size,
                              &info.stage, &required));

    DRX_TRY(drx_vk(device->vk.CreateShaderModule(device->handle, &code, NULL, &info.stage.module),
                   "loading its code"));
    VkResult result = device->vk.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info,
                                                        NULL, &pipeline->handle);
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return drx_vk(result, "building it for the device");
}

static void destroy(drx_object *object)
{
    drx_pipeline *pipeline = (drx_pipeline *)object;
    drx_device *device = object->device;
    device->vk.DestroyPipeline(device->handle, pipeline->handle, NULL);
    device->vk.DestroyDescriptorUpdateTemplate(device->handle, pipeline->update, NULL);
    device->vk.DestroyPipelineLayout(device->handle, pipeline->layout, NULL);
    device->vk.DestroyDescriptorSetLayout(device->handle, pipeline->set_layout, NULL);
    drx_print_table_free(&pipeline->prints);
}

static drx_status check_feature(const void *features, const char *name)
{
    return drx_features_require(features, name);
}

static drx_status adapt(drx_pipeline *pipeline, const drx_shader *shader,
                        const drx_pipeline_options *options, drx_adapted *code)
{
    drx_device *device = pipeline->object.device;
    const drx_feature_set *features = &device->adapter->features;
    if (options->zero_groupshared && !features->v13.shaderZeroInitializeWorkgroupMemory)
        return drx_fail(DRX_UNSUPPORTED,
                        "DRX_KERNEL_ZERO_GROUPSHARED needs shaderZeroInitializeWorkgroupMemory, "
                        "which the device lacks");
    const drx_adaptation how = {
        .maximal_reconvergence = features->reconvergence.shaderMaximalReconvergence,
        .derivative_extension = features->extensions[DRX_EXTENSION_DERIVATIVES]
                                    ? "SPV_KHR_compute_shader_derivatives"
                                    : "SPV_NV_compute_shader_derivatives",
        .float_modes = features->float_modes,
        .is_software = device->adapter->info.kind == DRX_DEVICE_SOFTWARE,
        .zero_groupshared = options->zero_groupshared,
        .view_offsets = options->view_offsets,
        .unbounded_length = options->unbounded_length,
        .check_feature = check_feature,
        .features = features,
        .print_sites = &device->print_sites,
        .print_words = device->print_words,
    };
    return drx_shader_adapt(shader, &how, code, &pipeline->prints);
}

drx_status drx_pipeline_create(drx_device *device, const drx_shader *shader,
                               const drx_pipeline_options *options, drx_pipeline **out)
{
    drx_pipeline *pipeline = drx_object_new(sizeof *pipeline, device, destroy);
    if (!pipeline)
        return DRX_OUT_OF_MEMORY;
    drx_adapted code = {0};
    drx_status status = check_shader(device->adapter, shader);
    if (status == DRX_OK && options->adapt)
        status = adapt(pipeline, shader, options, &code);
    if (status == DRX_OK)
        status = create_layout(pipeline, shader, options);
    if (status == DRX_OK)
        status = create_handle(pipeline, shader, &code, options->subgroup_size);
    pipeline->uses_push_constants = code.uses_push_constants;
    drx_arena_free(&code.arena);
    if (status != DRX_OK) {
        drx_object_release(&pipeline->object);
        return drx_annotate(status, "kernel '%s'", drx_shader_get_info(shader)->name);
    }
    *out = pipeline;
    return DRX_OK;
}
