/* Reflection of a SPIR-V entry point's inputs and outputs. */
#include "shader/reflect.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETERS = 4096, NOT_BUILT_IN = -1 };

typedef struct walk {
    const drx_spv *module;
    drx_reflection *reflection;
    const drx_spv_op *entry_point;
    drx_parameter_list *list;
    drx_parameter_info next; /* its index and location count up */
    int64_t built_in;
    uint32_t steps;
} walk;

/* D3D keeps these out of its signatures. */
static bool is_unlisted(int64_t built_in)
{
    return (built_in >= SpvBuiltInHelperInvocation && built_in <= SpvBuiltInLocalInvocationIndex) ||
           (built_in >= SpvBuiltInSubgroupSize &&
            built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
           (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask) ||
           (built_in >= SpvBuiltInPrimitivePointIndicesEXT &&
            built_in <= SpvBuiltInPrimitiveTriangleIndicesEXT) ||
           built_in == SpvBuiltInInvocationId || built_in == SpvBuiltInTessCoord ||
           built_in == SpvBuiltInViewIndex;
}

static drx_status add_vector(walk *w, const drx_spv_op *scalar, uint32_t components)
{
    drx_parameter_info *next = &w->next;
    next->scalar = drx_reflect_scalar(scalar, &next->scalar_bytes);
    next->components = components;
    if (!DRX_PUSH(*w->list, *next))
        return drx_fail_memory();
    next->semantic_index++;
    if (next->location != DRX_NO_LOCATION)
        next->location += next->scalar_bytes == 8 && components > 2 ? 2 : 1;
    return DRX_OK;
}

/* SPIR-V's arrays of tessellation factors have a quad's lengths for every domain. */
static uint64_t used_length(const walk *w, uint64_t length)
{
    bool outer = w->built_in == SpvBuiltInTessLevelOuter;
    if (!outer && w->built_in != SpvBuiltInTessLevelInner)
        return length;
    if (drx_spv_found(drx_reflect_mode(w->module, w->entry_point, SpvExecutionModeTriangles)))
        return outer ? 3 : 1;
    if (drx_spv_found(drx_reflect_mode(w->module, w->entry_point, SpvExecutionModeIsolines)))
        return outer ? 2 : 0;
    return length;
}

static drx_status add_type(walk *w, const drx_spv_op *type, int depth);

static drx_status add_members(walk *w, const drx_spv_op *block, int depth)
{
    const drx_spv *module = w->module;
    for (uint32_t i = 0; i + 2 < block->count; i++) {
        const drx_spv_op *built_in =
            drx_spv_member_decoration(module, block->result, i, SpvDecorationBuiltIn);
        const drx_spv_op *location =
            drx_spv_member_decoration(module, block->result, i, SpvDecorationLocation);
        w->next.system_value = drx_spv_found(built_in);
        w->built_in = w->next.system_value ? (int64_t)drx_spv_word(built_in, 4) : NOT_BUILT_IN;
        if (drx_spv_found(location))
            w->next.location = drx_spv_word(location, 4);
        w->next.per_primitive |= drx_spv_found(drx_spv_member_decoration(module, block->result, i,
                                                                         SpvDecorationPatch)) ||
                                 drx_spv_found(drx_spv_member_decoration(
                                     module, block->result, i, SpvDecorationPerPrimitiveEXT));
        w->next.semantic_index = 0;
        w->next.name = drx_arena_strdup(&w->reflection->details.arena,
                                        drx_spv_member_name(module, block->result, i));
        if (!w->next.name)
            return drx_fail_memory();
        DRX_TRY(add_type(w, drx_spv_operand(module, block, 2 + i), depth + 1));
    }
    return DRX_OK;
}

static drx_status add_type(walk *w, const drx_spv_op *type, int depth)
{
    if (depth == DRX_MAX_NESTING || ++w->steps > MAX_PARAMETERS)
        return drx_fail(DRX_UNSUPPORTED, "the stage parameter '%s%s' has more than %d parts",
                        w->next.name, w->next.semantic, MAX_PARAMETERS);
    const drx_spv_op *inner = drx_spv_operand(w->module, type, 2);
    uint64_t count = drx_spv_word(type, 3);
    if (type->opcode == SpvOpTypeStruct)
        return add_members(w, type, depth);
    if (type->opcode == SpvOpTypeVector)
        return add_vector(w, inner, (uint32_t)count);
    if (type->opcode == SpvOpTypeArray)
        count = used_length(w, drx_measure(&w->reflection->measures, (uint32_t)count));
    else if (type->opcode != SpvOpTypeMatrix)
        return add_vector(w, type, 1);

    bool distances = w->built_in == SpvBuiltInClipDistance || w->built_in == SpvBuiltInCullDistance;
    for (uint64_t i = 0; distances && i < DRX_MIN(count, MAX_PARAMETERS); i += 4)
        DRX_TRY(add_vector(w, inner, (uint32_t)DRX_MIN(count - i, 4)));
    for (uint64_t i = 0; !distances && i < count; i++)
        DRX_TRY(add_type(w, inner, depth + 1));
    return DRX_OK;
}

static drx_status name_variable(walk *w, uint32_t id)
{
    drx_arena *arena = &w->reflection->details.arena;
    const char *semantic =
        drx_spv_string(drx_spv_decoration(w->module, id, SpvDecorationUserSemantic), 3);
    size_t length = strlen(semantic);
    while (length && semantic[length - 1] >= '0' && semantic[length - 1] <= '9')
        length--;
    DRX_TRY(drx_parameter_set_semantic(&w->next, semantic, length, arena));
    w->next.semantic_index = (uint32_t)strtoul(semantic + length, NULL, 10);
    w->next.system_value |= w->built_in != NOT_BUILT_IN;
    w->next.name = drx_arena_strdup(arena, *semantic ? "" : drx_spv_name(w->module, id));
    return w->next.name ? DRX_OK : drx_fail_memory();
}

static drx_status add_variable(walk *w, const drx_spv_op *variable, drx_stage stage, bool input)
{
    const drx_spv *module = w->module;
    uint32_t id = variable->result;
    const drx_spv_op *built_in = drx_spv_decoration(module, id, SpvDecorationBuiltIn);
    const drx_spv_op *location = drx_spv_decoration(module, id, SpvDecorationLocation);
    bool patch = drx_spv_found(drx_spv_decoration(module, id, SpvDecorationPatch));
    w->built_in = drx_spv_found(built_in) ? (int64_t)drx_spv_word(built_in, 3) : NOT_BUILT_IN;
    if (is_unlisted(w->built_in))
        return DRX_OK;
    w->next = (drx_parameter_info){
        .location = drx_spv_found(location) ? drx_spv_word(location, 3) : DRX_NO_LOCATION,
        .stream = drx_spv_word(drx_spv_decoration(module, id, SpvDecorationStream), 3),
        .per_primitive =
            patch || drx_spv_found(drx_spv_decoration(module, id, SpvDecorationPerPrimitiveEXT)),
    };
    DRX_TRY(name_variable(w, id));

    /* These stages see an array with an element for each vertex or primitive. */
    bool arrayed = stage == DRX_STAGE_HULL || stage == DRX_STAGE_MESH ||
                   (input && (stage == DRX_STAGE_DOMAIN || stage == DRX_STAGE_GEOMETRY)) ||
                   drx_spv_found(drx_spv_decoration(module, id, SpvDecorationPerVertexKHR));
    const drx_spv_op *type = drx_spv_pointee(module, variable);
    if (arrayed && !patch && type->opcode == SpvOpTypeArray)
        type = drx_spv_operand(module, type, 2);
    w->steps = 0;
    return add_type(w, type, 0);
}

drx_status drx_reflect_parameters(const drx_spv *module, const drx_spv_op *entry_point,
                                  drx_reflection *reflection, drx_entry *entry)
{
    drx_stage stage = entry->info.stage;
    if (stage < DRX_STAGE_VERTEX || stage > DRX_STAGE_MESH)
        return DRX_OK;
    drx_parameter_list inputs = {0}, outputs = {0};
    walk w = {.module = module, .reflection = reflection, .entry_point = entry_point};
    drx_status status = DRX_OK;
    for (uint32_t word = 3; status == DRX_OK && word < entry_point->count; word++) {
        const drx_spv_op *variable = drx_spv_def(module, drx_spv_used_id(entry_point, word));
        uint32_t storage = drx_spv_word(variable, 3);
        w.list = storage == SpvStorageClassInput ? &inputs : &outputs;
        if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput)
            status = add_variable(&w, variable, stage, storage == SpvStorageClassInput);
    }
    if (status == DRX_OK)
        status = drx_entry_set_parameters(entry, &inputs, &outputs, &reflection->details.arena);
    drx_free(inputs.items);
    drx_free(outputs.items);
    return status;
}
