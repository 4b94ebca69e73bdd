#include "shader/reflection.h"

#include "base/error.h"
#include "base/text.h"

#include <directrix/shader.h>

#include <stdio.h>
#include <string.h>

void drx_details_move(drx_details *to, drx_details *from, const drx_shader_info *info)
{
    to->arena = from->arena;
    to->entries = from->entries;
    to->constants = from->constants;
    to->from_dxil = from->from_dxil;
    from->arena = (drx_arena){0};
    from->entries = NULL;
    from->constants = NULL;
    if (info->stage == DRX_STAGE_LIBRARY || !info->entry_count)
        return;
    drx_entry_info *entry = &to->entries[0].info;
    entry->groupshared_bytes = info->groupshared_bytes;
    entry->wave_size_min = info->wave_size_min;
    entry->wave_size_max = info->wave_size_max;
    entry->wave_size_preferred = info->wave_size_preferred;
}

void drx_details_free(drx_details *details)
{
    drx_arena_free(&details->arena);
    drx_free(atomic_exchange(&details->json, NULL));
    details->entries = NULL;
}

static void name_scalar(const drx_member_info *info, char *name, size_t capacity)
{
    static const char *const kinds[] = {"void", "float", "int", "uint", "bool"};
    if (info->scalar_bytes == 4)
        snprintf(name, capacity, "%s", kinds[info->scalar]);
    else if (info->scalar == DRX_SCALAR_FLOAT && info->scalar_bytes == 8)
        snprintf(name, capacity, "double");
    else
        snprintf(name, capacity, "%s%" PRIu32 "_t", kinds[info->scalar], info->scalar_bytes * 8);
}

drx_status drx_member_name_type(drx_member_info *info, bool is_matrix, drx_arena *arena)
{
    char scalar[24], name[48];
    name_scalar(info, scalar, sizeof scalar);
    if (is_matrix) {
        info->shape = DRX_SHAPE_MATRIX;
        snprintf(name, sizeof name, "%s%" PRIu32 "x%" PRIu32, scalar, info->rows, info->columns);
    } else if (info->columns > 1) {
        info->shape = DRX_SHAPE_VECTOR;
        snprintf(name, sizeof name, "%s%" PRIu32, scalar, info->columns);
    } else {
        info->shape = DRX_SHAPE_SCALAR;
        snprintf(name, sizeof name, "%s", scalar);
    }
    info->type_name = drx_arena_strdup(arena, name);
    return info->type_name ? DRX_OK : drx_fail_memory();
}

uint64_t drx_member_elements(const drx_member_info *info)
{
    uint64_t count = 1;
    for (uint32_t i = 0; i < info->array_rank; i++)
        count *= info->array_sizes[i];
    return count;
}

drx_status drx_parameter_set_semantic(drx_parameter_info *info, const char *semantic, size_t length,
                                      drx_arena *arena)
{
    char *copy = drx_arena_alloc(arena, length + 1, 1);
    if (!copy)
        return drx_fail_memory();
    memcpy(copy, semantic, length);
    info->semantic = copy;
    info->system_value = drx_skip_prefix_nocase(copy, "SV_") != copy;
    for (; info->system_value && *copy; copy++)
        if (*copy >= 'a' && *copy <= 'z')
            *copy = (char)(*copy - 'a' + 'A');
    return DRX_OK;
}

drx_status drx_entry_set_parameters(drx_entry *entry, const drx_parameter_list *inputs,
                                    const drx_parameter_list *outputs, drx_arena *arena)
{
    entry->inputs = drx_arena_copy(arena, inputs->items, inputs->count * sizeof *inputs->items);
    entry->outputs = drx_arena_copy(arena, outputs->items, outputs->count * sizeof *outputs->items);
    entry->info.input_count = (uint32_t)inputs->count;
    entry->info.output_count = (uint32_t)outputs->count;
    return entry->inputs && entry->outputs ? DRX_OK : drx_fail_memory();
}

const drx_member_info *drx_member_child(const drx_member_info *structure, uint32_t index)
{
    if (!structure || index >= structure->member_count)
        return NULL;
    return &((const drx_member *)structure)->members[index].info;
}

const drx_member_info *drx_member_find(const drx_member_info *structure, const char *name)
{
    for (uint32_t i = 0; name && drx_member_child(structure, i); i++)
        if (strcmp(drx_member_child(structure, i)->name, name) == 0)
            return drx_member_child(structure, i);
    return NULL;
}

const drx_entry_info *drx_shader_entry(const drx_shader *shader, uint32_t index)
{
    if (!shader || index >= drx_shader_get_info(shader)->entry_count)
        return NULL;
    return &drx_shader_details(shader)->entries[index].info;
}

const drx_constant_info *drx_shader_constant(const drx_shader *shader, uint32_t index)
{
    if (!shader || index >= drx_shader_get_info(shader)->constant_count)
        return NULL;
    return &drx_shader_details(shader)->constants[index];
}

const drx_parameter_info *drx_entry_input(const drx_entry_info *entry, uint32_t index)
{
    return entry && index < entry->input_count ? &((const drx_entry *)entry)->inputs[index] : NULL;
}

const drx_parameter_info *drx_entry_output(const drx_entry_info *entry, uint32_t index)
{
    return entry && index < entry->output_count ? &((const drx_entry *)entry)->outputs[index]
                                                : NULL;
}

const char *drx_stage_name(drx_stage stage)
{
    static const char *const names[] = {
        [DRX_STAGE_COMPUTE] = "compute",
        [DRX_STAGE_VERTEX] = "vertex",
        [DRX_STAGE_PIXEL] = "pixel",
        [DRX_STAGE_GEOMETRY] = "geometry",
        [DRX_STAGE_HULL] = "hull",
        [DRX_STAGE_DOMAIN] = "domain",
        [DRX_STAGE_MESH] = "mesh",
        [DRX_STAGE_AMPLIFICATION] = "amplification",
        [DRX_STAGE_LIBRARY] = "library",
        [DRX_STAGE_RAY_GENERATION] = "ray generation",
        [DRX_STAGE_INTERSECTION] = "intersection",
        [DRX_STAGE_ANY_HIT] = "any hit",
        [DRX_STAGE_CLOSEST_HIT] = "closest hit",
        [DRX_STAGE_MISS] = "miss",
        [DRX_STAGE_CALLABLE] = "callable",
        [DRX_STAGE_NODE] = "node",
    };
    return (size_t)stage < DRX_COUNT(names) && names[stage] ? names[stage] : "unknown";
}
