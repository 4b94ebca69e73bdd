/* Reflection of one resource. */
#include "shader/reflect.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

enum { MAX_DIMENSIONS = 32, IMAGE_IS_STORAGE = 2 };

bool drx_is_resource(const drx_spv_op *op)
{
    uint32_t storage = drx_spv_word(op, 3);
    return op->opcode == SpvOpVariable &&
           (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
            storage == SpvStorageClassStorageBuffer);
}

static uint32_t decoration_value(const drx_spv *module, uint32_t id, SpvDecoration decoration)
{
    return drx_spv_word(drx_spv_decoration(module, id, decoration), 3);
}

/* From DXC's spelling of the type: "rwbuffer:<uint2>", "texture2d:<vector<float,3>>". */
static uint32_t spelled_components(const char *user_type)
{
    const char *element = strchr(user_type, '<');
    if (!element) /* a plain Texture2D holds float4 */
        return *user_type ? 4 : 0;
    if (strstr(element, "vector<")) {
        const char *comma = strchr(element, ',');
        return comma && comma[1] >= '1' && comma[1] <= '4' ? (uint32_t)(comma[1] - '0') : 0;
    }
    /* Anything that does not end like a built-in scalar is a typedef, which says nothing. */
    static const char *const endings[] = {"float", "int", "half", "double", "bool", "dword", "_t"};
    size_t length = strcspn(element, ",>");
    char last = element[length - 1];
    bool counted = last >= '1' && last <= '4';
    length -= counted;
    for (size_t i = 0; i < DRX_COUNT(endings); i++) {
        size_t size = strlen(endings[i]);
        if (size < length && drx_starts_with(element + length - size, endings[i]))
            return counted ? (uint32_t)(last - '0') : 1;
    }
    return 0;
}

static uint32_t format_components(uint32_t format)
{
    /* By SpvImageFormat: Unknown; then the float, signed and unsigned formats; R64ui and R64i. */
    static const char counts[] = "0"
                                 "44144223144221142211"
                                 "444122211"
                                 "4441422211"
                                 "11";
    return format < sizeof counts - 1 ? (uint32_t)(counts[format] - '0') : 0;
}

static drx_dimension dimension_of(uint32_t dim)
{
    switch (dim) {
    case SpvDimBuffer:
        return DRX_DIMENSION_NONE;
    case SpvDim1D:
        return DRX_DIMENSION_1D;
    case SpvDim3D:
        return DRX_DIMENSION_3D;
    case SpvDimCube:
        return DRX_DIMENSION_CUBE;
    default:
        return DRX_DIMENSION_2D;
    }
}

static void reflect_image(const drx_spv *module, const drx_spv_op *image, drx_resource *resource)
{
    drx_resource_info *info = &resource->info;
    info->kind =
        drx_spv_word(image, 3) == SpvDimBuffer ? DRX_RESOURCE_TYPED_BUFFER : DRX_RESOURCE_TEXTURE;
    info->writable = drx_spv_word(image, 7) == IMAGE_IS_STORAGE;
    info->dimension = dimension_of(drx_spv_word(image, 3));
    info->layered = drx_spv_word(image, 5) != 0;
    info->multisampled = drx_spv_word(image, 6) != 0;
    resource->image_format = drx_spv_word(image, 8);

    const drx_spv_op *scalar = drx_spv_operand(module, image, 2);
    if (scalar->opcode == SpvOpTypeFloat)
        info->scalar = DRX_SCALAR_FLOAT;
    else if (scalar->opcode == SpvOpTypeInt)
        info->scalar = drx_spv_word(scalar, 3) ? DRX_SCALAR_INT : DRX_SCALAR_UINT;
    /* DXC names no format for 64-bit vectors, which no 32-bit format may stand in for. */
    if (scalar->opcode == SpvOpTypeInt && drx_spv_word(scalar, 2) == 64)
        resource->image_format = drx_spv_word(scalar, 3) ? SpvImageFormatR64i : SpvImageFormatR64ui;

    const drx_spv_op *user_type =
        drx_spv_decoration(module, resource->variable, SpvDecorationUserTypeGOOGLE);
    info->components = spelled_components(drx_spv_string(user_type, 3));
    if (!info->components)
        info->components = format_components(resource->image_format);
}

/* DXC's names for its types tell the kinds apart, with or without -fspv-reflect. */
static drx_resource_kind storage_kind(const char *type_name)
{
    static const char *const raw[] = {"type.ByteAddressBuffer", "type.RWByteAddressBuffer",
                                      "type.RasterizerOrderedByteAddressBuffer"};
    for (size_t i = 0; i < DRX_COUNT(raw); i++)
        if (strcmp(type_name, raw[i]) == 0)
            return DRX_RESOURCE_RAW_BUFFER;
    return strcmp(type_name, "type.ACSBuffer.counter") == 0 ? DRX_RESOURCE_COUNTER
                                                            : DRX_RESOURCE_STRUCTURED_BUFFER;
}

static drx_status reflect_block(const drx_spv *module, drx_reflection *reflection,
                                const drx_spv_op *block, drx_resource *resource)
{
    drx_resource_info *info = &resource->info;
    const char *type_name = drx_spv_name(module, block->result);
    if (!*info->name)
        info->name = type_name;

    uint32_t storage = drx_spv_word(drx_spv_def(module, resource->variable), 3);
    if (storage == SpvStorageClassStorageBuffer ||
        drx_spv_found(drx_spv_decoration(module, block->result, SpvDecorationBufferBlock))) {
        info->kind = storage_kind(type_name);
        info->writable = !reflection->from_hlsl ||
                         !drx_spv_found(drx_spv_member_decoration(module, block->result, 0,
                                                                  SpvDecorationNonWritable));
    }

    const drx_spv_op *last = drx_spv_operand(module, block, block->count - 1);
    if (last->opcode == SpvOpTypeRuntimeArray)
        info->stride = decoration_value(module, last->result, SpvDecorationArrayStride);
    uint32_t counter = decoration_value(module, resource->variable, SpvDecorationCounterBuffer);
    resource->counter_variable = counter;
    info->has_counter = drx_usage_of(&reflection->usage, counter).uses & DRX_USE_MENTIONED;
    if (info->kind == DRX_RESOURCE_CONSTANT_BUFFER || info->kind == DRX_RESOURCE_STRUCTURED_BUFFER)
        DRX_TRY(drx_reflect_layout(module, block, info->name, reflection, &info->layout));
    return drx_reflect_figure(drx_measure(&reflection->measures, block->result), "size", info->name,
                              &info->size);
}

static drx_status reflect_type(const drx_spv *module, drx_reflection *reflection,
                               const drx_spv_op *type, drx_resource *resource)
{
    switch (type->opcode) {
    case SpvOpTypeStruct:
        return reflect_block(module, reflection, type, resource);
    case SpvOpTypeImage:
        reflect_image(module, type, resource);
        return DRX_OK;
    case SpvOpTypeSampledImage:
        resource->info.has_sampler = true;
        reflect_image(module, drx_spv_operand(module, type, 2), resource);
        return DRX_OK;
    case SpvOpTypeSampler:
        resource->info.kind = DRX_RESOURCE_SAMPLER;
        return DRX_OK;
    case SpvOpTypeAccelerationStructureKHR:
        resource->info.kind = DRX_RESOURCE_ACCELERATION_STRUCTURE;
        return DRX_OK;
    default:
        return drx_fail(DRX_UNSUPPORTED,
                        "resource '%s' is not a buffer, texture, sampler or acceleration structure",
                        resource->info.name);
    }
}

static uint64_t element_count(const drx_spv *module, const drx_measures *measures,
                              const drx_spv_op *type)
{
    uint64_t count = 1;
    for (int i = 0; i < MAX_DIMENSIONS && type->opcode == SpvOpTypeArray; i++) {
        uint64_t length = drx_measure(measures, drx_spv_word(type, 3));
        if (length == DRX_UNMEASURED || count * length >= DRX_UNMEASURED)
            return DRX_UNMEASURED;
        count *= length;
        type = drx_spv_operand(module, type, 2);
    }
    return type->opcode == SpvOpTypeRuntimeArray ? 0 : count;
}

static void reflect_register(bool from_hlsl, drx_resource_info *info)
{
    uint32_t shift = from_hlsl ? info->binding >> DRX_REGISTER_BITS : 0;
    info->register_index = info->binding;
    info->register_space = info->set;
    if (shift >= 1 && shift <= strlen(DRX_REGISTER_CLASSES)) {
        info->register_class = DRX_REGISTER_CLASSES[shift - 1];
        info->register_index -= shift << DRX_REGISTER_BITS;
    }
}

static uint32_t access_of(uint32_t uses, bool writable)
{
    if (!(uses & DRX_USE_MENTIONED))
        return 0;
    if (!writable || !(uses & DRX_USE_WRITE))
        return DRX_ACCESS_READ;
    return uses & DRX_USE_READ ? DRX_ACCESS_READ | DRX_ACCESS_WRITE : DRX_ACCESS_WRITE;
}

drx_status drx_reflect_resource(const drx_spv *module, const drx_spv_op *variable,
                                drx_reflection *reflection)
{
    uint32_t id = variable->result;
    drx_resource resource = {
        .info = {.name = drx_spv_name(module, id),
                 .kind = DRX_RESOURCE_CONSTANT_BUFFER,
                 .set = decoration_value(module, id, SpvDecorationDescriptorSet),
                 .binding = decoration_value(module, id, SpvDecorationBinding)},
        .variable = id,
    };
    drx_resource_info *info = &resource.info;
    drx_spv_op *type = drx_spv_pointee(module, variable);
    DRX_TRY(reflect_type(module, reflection, drx_spv_innermost(module, type), &resource));
    DRX_TRY(drx_reflect_figure(element_count(module, &reflection->measures, type), "array size",
                               info->name, &info->array_size));
    reflect_register(reflection->from_hlsl, info);
    drx_id_usage usage = drx_usage_of(&reflection->usage, id);
    info->access = access_of(usage.uses, info->writable);
    resource.compared = usage.uses & DRX_USE_COMPARED;
    resource.wants_point_filter = (usage.uses & DRX_USE_GATHERS_INTEGERS) &&
                                  !(usage.uses & (DRX_USE_FILTERS | DRX_USE_COMPARED)) &&
                                  !reflection->usage.has_untraced_sampler;
    if (info->array_size == 1) /* which elements meet is known only when the code runs */
        resource.filterings = usage.filterings;

    /* Keeping unused resources makes DXC keep a counter for every RWStructuredBuffer. */
    if (info->kind == DRX_RESOURCE_COUNTER && !info->access)
        return DRX_OK;
    return DRX_PUSH(reflection->resources, resource) ? DRX_OK : drx_fail_memory();
}
