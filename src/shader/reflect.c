/* Reflection of a module's entry points. */
#include "shader/reflect.h"

#include "base/error.h"
#include "base/text.h"
#include "shader/wave_size.h"

#include <string.h>

enum { GENERATOR_DXC = 14 }; /* its number in Khronos's registry, spir-v.xml */

drx_status drx_reflect_figure(uint64_t measure, const char *what, const char *name, uint32_t *out)
{
    if (measure >= DRX_UNMEASURED)
        return drx_fail(DRX_UNSUPPORTED,
                        "the %s of '%s' exceeds 32 bits, or rests on a constant expression that "
                        "Directrix cannot evaluate",
                        what, name);
    *out = (uint32_t)measure;
    return DRX_OK;
}

/* DRX_STAGE_AUTO for anything but the entry point of one of Vulkan's stages. */
static drx_stage stage_of(const drx_spv_op *op)
{
    static const struct {
        SpvExecutionModel model;
        drx_stage stage;
    } stages[] = {
        {SpvExecutionModelGLCompute, DRX_STAGE_COMPUTE},
        {SpvExecutionModelVertex, DRX_STAGE_VERTEX},
        {SpvExecutionModelFragment, DRX_STAGE_PIXEL},
        {SpvExecutionModelGeometry, DRX_STAGE_GEOMETRY},
        {SpvExecutionModelTessellationControl, DRX_STAGE_HULL},
        {SpvExecutionModelTessellationEvaluation, DRX_STAGE_DOMAIN},
        {SpvExecutionModelMeshEXT, DRX_STAGE_MESH},
        {SpvExecutionModelMeshNV, DRX_STAGE_MESH},
        {SpvExecutionModelTaskEXT, DRX_STAGE_AMPLIFICATION},
        {SpvExecutionModelTaskNV, DRX_STAGE_AMPLIFICATION},
        {SpvExecutionModelRayGenerationKHR, DRX_STAGE_RAY_GENERATION},
        {SpvExecutionModelIntersectionKHR, DRX_STAGE_INTERSECTION},
        {SpvExecutionModelAnyHitKHR, DRX_STAGE_ANY_HIT},
        {SpvExecutionModelClosestHitKHR, DRX_STAGE_CLOSEST_HIT},
        {SpvExecutionModelMissKHR, DRX_STAGE_MISS},
        {SpvExecutionModelCallableKHR, DRX_STAGE_CALLABLE},
    };
    for (size_t i = 0; op->opcode == SpvOpEntryPoint && i < DRX_COUNT(stages); i++)
        if (drx_spv_word(op, 1) == stages[i].model)
            return stages[i].stage;
    return DRX_STAGE_AUTO;
}

static drx_status find_entry_point(const drx_spv *module, const char *entry, drx_stage stage,
                                   drx_spv_op **out)
{
    drx_text others = {0};
    DRX_SPV_EACH (op, module) {
        if (!stage_of(op) || (stage && stage_of(op) != stage))
            continue;
        if (strcmp(drx_spv_string(op, 3), entry) != 0)
            drx_text_printf(&others, "%s'%s'", others.size ? ", " : "", drx_spv_string(op, 3));
        else if (!*out || stage_of(op) == DRX_STAGE_COMPUTE)
            *out = op;
    }
    drx_status status = DRX_OK;
    if (!*out)
        status = drx_fail(DRX_INVALID_ARGUMENT, "no %s%sentry point is named '%s'; it has %s",
                          stage ? drx_stage_name(stage) : "", stage ? " " : "", entry,
                          others.size ? others.data : "none");
    drx_text_free(&others);
    return status;
}

const drx_spv_op *drx_reflect_mode(const drx_spv *module, const drx_spv_op *entry_point,
                                   SpvExecutionMode mode)
{
    for (const drx_spv_op *op = entry_point; op && op->opcode != SpvOpFunction; op = op->next)
        if ((op->opcode == SpvOpExecutionMode || op->opcode == SpvOpExecutionModeId) &&
            drx_spv_word(op, 1) == drx_spv_word(entry_point, 2) && drx_spv_word(op, 2) == mode)
            return op;
    return module->none;
}

static drx_status reflect_group_size(const drx_spv *module, const drx_spv_op *entry_point,
                                     const drx_measures *measures, drx_entry_info *info)
{
    /* A WorkgroupSize constant overrides the mode. All three forms have X in word 3. */
    const drx_spv_op *sizes = drx_reflect_mode(module, entry_point, SpvExecutionModeLocalSize);
    if (!drx_spv_found(sizes))
        sizes = drx_reflect_mode(module, entry_point, SpvExecutionModeLocalSizeId);
    DRX_SPV_EACH (op, module)
        if (op->opcode == SpvOpDecorate && drx_spv_word(op, 2) == SpvDecorationBuiltIn &&
            drx_spv_word(op, 3) == SpvBuiltInWorkgroupSize)
            sizes = drx_spv_operand(module, op, 1);
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t id = drx_spv_used_id(sizes, 3 + axis);
        uint64_t size = id ? drx_measure(measures, id) : drx_spv_word(sizes, 3 + axis);
        DRX_TRY(drx_reflect_figure(size, "group size", info->name, &info->group_size[axis]));
        if (size == 0)
            return drx_fail(DRX_COMPILE_ERROR, "the group size of '%s' is 0 in %c", info->name,
                            "XYZ"[axis]);
    }
    return DRX_OK;
}

static bool is_variable(const drx_spv_op *op, SpvStorageClass storage)
{
    return op->opcode == SpvOpVariable && drx_spv_word(op, 3) == storage;
}

static uint64_t groupshared_size(const drx_spv *module, const drx_measures *measures,
                                 const drx_usage *usage)
{
    uint64_t loose = 0, blocks = 0;
    DRX_SPV_EACH (op, module) {
        /* An amplification shader's payload is groupshared in HLSL. */
        bool shared = is_variable(op, SpvStorageClassWorkgroup) ||
                      is_variable(op, SpvStorageClassTaskPayloadWorkgroupEXT);
        if (!shared || !(drx_usage_of(usage, op->result).uses & DRX_USE_MENTIONED))
            continue;
        uint32_t type = drx_spv_pointee(module, op)->result;
        /* Shared blocks with an explicit layout all start at the same address. */
        if (drx_spv_found(drx_spv_decoration(module, type, SpvDecorationBlock)))
            blocks = DRX_MAX(blocks, drx_measure(measures, type));
        else
            loose += drx_measure(measures, type);
    }
    return loose + blocks;
}

static drx_status reflect_group(const drx_spv *module, const drx_spv_op *entry_point,
                                const drx_reflection *reflection, drx_entry_info *info)
{
    DRX_TRY(reflect_group_size(module, entry_point, &reflection->measures, info));
    drx_usage own = {0};
    bool library = reflection->info.stage == DRX_STAGE_LIBRARY;
    drx_status status = DRX_OK;
    if (library)
        status = drx_usage_find(module, drx_spv_word(entry_point, 2), &own);
    if (status == DRX_OK)
        status = drx_reflect_figure(
            groupshared_size(module, &reflection->measures, library ? &own : &reflection->usage),
            "groupshared size", info->name, &info->groupshared_bytes);
    drx_free(own.ids);
    return status;
}

static drx_status reflect_entry(const drx_spv *module, const drx_spv_op *entry_point,
                                drx_reflection *reflection)
{
    drx_entry *entry = &reflection->details.entries[reflection->info.entry_count++];
    entry->info.name = drx_arena_strdup(&reflection->details.arena, drx_spv_string(entry_point, 3));
    if (!entry->info.name)
        return drx_fail_memory();
    drx_stage stage = entry->info.stage = stage_of(entry_point);
    if (stage == DRX_STAGE_COMPUTE || stage == DRX_STAGE_MESH || stage == DRX_STAGE_AMPLIFICATION)
        DRX_TRY(reflect_group(module, entry_point, reflection, &entry->info));
    drx_wave_size_read(module, entry->info.name, &entry->info.wave_size_min,
                       &entry->info.wave_size_max, &entry->info.wave_size_preferred);
    return drx_reflect_parameters(module, entry_point, reflection, entry);
}

static drx_status reflect_entries(const drx_spv *module, drx_reflection *reflection)
{
    drx_details *details = &reflection->details;
    bool library = reflection->info.stage == DRX_STAGE_LIBRARY;
    size_t count = 0;
    DRX_SPV_EACH (op, module)
        count += op->opcode == SpvOpEntryPoint;
    details->entries = drx_arena_alloc(&details->arena, count, sizeof *details->entries);
    if (!details->entries)
        return drx_fail_memory();
    DRX_SPV_EACH (op, module)
        if (library ? stage_of(op) != DRX_STAGE_AUTO : op == reflection->entry_point)
            DRX_TRY(reflect_entry(module, op, reflection));
    drx_reflection_summarise(reflection);
    return DRX_OK;
}

void drx_reflection_summarise(drx_reflection *reflection)
{
    drx_shader_info *info = &reflection->info;
    info->entry = "";
    if (info->stage == DRX_STAGE_LIBRARY || !info->entry_count)
        return;
    const drx_entry_info *entry = &reflection->details.entries[0].info;
    info->entry = entry->name;
    info->stage = entry->stage;
    memcpy(info->group_size, entry->group_size, sizeof info->group_size);
    info->groupshared_bytes = entry->groupshared_bytes;
    info->wave_size_min = entry->wave_size_min;
    info->wave_size_max = entry->wave_size_max;
    info->wave_size_preferred = entry->wave_size_preferred;
}

static drx_status reflect_push_constants(const drx_spv *module, drx_reflection *reflection)
{
    const drx_spv_op *variable = NULL;
    DRX_SPV_EACH (op, module)
        if (is_variable(op, SpvStorageClassPushConstant) &&
            (!variable || drx_usage_of(&reflection->usage, op->result).uses & DRX_USE_MENTIONED))
            variable = op;
    if (!variable)
        return DRX_OK;
    const drx_spv_op *block = drx_spv_pointee(module, variable);
    const char *name = drx_spv_name(module, variable->result);
    drx_shader_info *info = &reflection->info;
    DRX_TRY(drx_reflect_layout(module, block, *name ? name : drx_spv_name(module, block->result),
                               reflection, &info->push_constants));
    info->push_constant_bytes = info->push_constants->size;
    return DRX_OK;
}

static drx_status reflect_constants(const drx_spv *module, drx_reflection *reflection)
{
    drx_details *details = &reflection->details;
    size_t count = 0;
    DRX_SPV_EACH (op, module)
        count += drx_spv_found(drx_spv_decoration(module, op->result, SpvDecorationSpecId));
    details->constants = drx_arena_alloc(&details->arena, count, sizeof *details->constants);
    if (!details->constants)
        return drx_fail_memory();
    DRX_SPV_EACH (op, module) {
        const drx_spv_op *id = drx_spv_decoration(module, op->result, SpvDecorationSpecId);
        if (!drx_spv_found(id))
            continue;
        drx_constant_info *info = &details->constants[reflection->info.constant_count++];
        const drx_spv_op *type = drx_spv_def(module, op->type);
        info->id = drx_spv_word(id, 3);
        info->scalar = drx_reflect_scalar(type, &info->scalar_bytes);
        if (type->opcode == SpvOpTypeBool)
            info->scalar = DRX_SCALAR_BOOL;
        info->name = drx_arena_strdup(&details->arena, drx_spv_name(module, op->result));
        if (!info->name)
            return drx_fail_memory();
    }
    return DRX_OK;
}

static drx_status read_origin(const drx_spv *module, drx_reflection *reflection)
{
    reflection->from_hlsl = module->generator >> 16 == GENERATOR_DXC;
    DRX_SPV_EACH (op, module) {
        if (op->opcode == SpvOpDecorationGroup)
            return drx_fail(DRX_UNSUPPORTED, "decoration groups are not supported; remove them "
                                             "with spirv-opt --flatten-decorations");
        if (op->opcode == SpvOpSource && drx_spv_word(op, 1) == SpvSourceLanguageHLSL)
            reflection->from_hlsl = true;
    }
    return DRX_OK;
}

drx_status drx_reflect(const drx_spv *module, const char *entry, drx_reflection *reflection)
{
    if (!entry || !*entry || reflection->info.stage == DRX_STAGE_LIBRARY) {
        reflection->info.stage = DRX_STAGE_LIBRARY;
        reflection->entry_point = module->none;
    } else {
        DRX_TRY(find_entry_point(module, entry, reflection->info.stage, &reflection->entry_point));
    }
    DRX_TRY(read_origin(module, reflection));
    DRX_TRY(drx_usage_find(module, drx_spv_word(reflection->entry_point, 2), &reflection->usage));
    DRX_TRY(drx_measures_find(module, &reflection->measures));
    DRX_TRY(reflect_entries(module, reflection));
    DRX_TRY(reflect_push_constants(module, reflection));
    DRX_TRY(reflect_constants(module, reflection));
    DRX_SPV_EACH (op, module)
        if (drx_is_resource(op))
            DRX_TRY(drx_reflect_resource(module, op, reflection));
    reflection->info.resource_count = (uint32_t)reflection->resources.count;
    return DRX_OK;
}

void drx_reflection_free(drx_reflection *reflection)
{
    drx_details_free(&reflection->details);
    drx_free(reflection->resources.items);
    drx_free(reflection->usage.ids);
    drx_free(reflection->measures.ids);
    memset(reflection, 0, sizeof *reflection);
}
