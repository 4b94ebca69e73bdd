/* An array of resources may have several dimensions in D3D, and has one in Vulkan. This lays the
 * rows end to end, as D3D's registers are. */
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"

enum { BASE_WORD = 3, INDEX_WORD = 4 };

static bool is_array(const drx_spv_op *type)
{
    return type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
}

static bool is_chain_into(const drx_spv_op *op, const drx_spv_op *variable)
{
    return op->opcode == SpvOpAccessChain && drx_spv_word(op, BASE_WORD) == variable->result;
}

/* An array inside a buffer is no row: its chain goes past the resources' dimensions. */
static bool is_row(const drx_spv *module, const drx_spv_op *op, const drx_spv_op *variable)
{
    if (!is_chain_into(op, variable))
        return false;
    const drx_spv_op *type = drx_spv_pointee(module, variable);
    for (uint32_t word = INDEX_WORD; word < op->count && is_array(type); word++)
        type = drx_spv_operand(module, type, 2);
    return is_array(type);
}

static void append_indices(drx_spv *module, drx_spv_op *chain, const drx_spv_op *from)
{
    for (uint32_t word = INDEX_WORD; word < from->count; word++)
        drx_spv_append_word(module, chain, from->words[word], true);
}

/* Code that is not optimised has a chain for each dimension. Any other use of a row is left
 * invalid, and so refused. */
static void join_chains(drx_spv *module, const drx_spv_op *variable)
{
    DRX_SPV_EACH (op, module) {
        const drx_spv_op own = *op, *row = drx_spv_operand(module, op, BASE_WORD);
        if (op->opcode != SpvOpAccessChain || !is_row(module, row, variable))
            continue;
        DRX_SPV_REPLACE(module, op, SpvOpAccessChain, variable->result);
        append_indices(module, op, row);
        append_indices(module, op, &own);
        drx_spv_mark_ids(module, op->result);
    }
    DRX_SPV_EACH (op, module)
        if (is_row(module, op, variable))
            drx_spv_remove_with_notes(module, op);
}

static void join_indices(drx_spv *module, drx_spv_op *chain, const drx_spv_op *array)
{
    uint32_t uint = drx_spv_int_type(module, 32, false);
    const drx_spv_op *row = drx_spv_operand(module, array, 2);
    for (; row->opcode == SpvOpTypeArray && chain->count > INDEX_WORD + 1;
         row = drx_spv_operand(module, row, 2)) {
        uint32_t outer = chain->words[INDEX_WORD], inner = chain->words[INDEX_WORD + 1];
        uint32_t start = DRX_SPV_EMIT(module, chain, SpvOpIMul, uint, outer, drx_spv_word(row, 3));
        uint32_t index = DRX_SPV_EMIT(module, chain, SpvOpIAdd, uint, start, inner);
        drx_spv_mark_ids(module, start);
        drx_spv_mark_ids(module, index);
        if (drx_spv_found(drx_spv_decoration(module, outer, SpvDecorationNonUniform)) ||
            drx_spv_found(drx_spv_decoration(module, inner, SpvDecorationNonUniform)))
            drx_spv_flag(module, index, SpvDecorationNonUniform);
        drx_spv_set(chain, INDEX_WORD, index);
        drx_spv_remove_word(chain, INDEX_WORD + 1);
    }
}

static void retype(drx_spv *module, drx_spv_op *variable, drx_spv_op *array, uint32_t size)
{
    uint32_t element = drx_spv_innermost(module, array)->result, flat = 0;
    if (array->opcode == SpvOpTypeArray) {
        uint32_t length = DRX_SPV_EMIT(module, variable, SpvOpConstant,
                                       drx_spv_operand(module, array, 3)->type, size);
        flat = drx_spv_type(module, variable, SpvOpTypeArray, DRX_SPV_WORDS(element, length));
    } else {
        drx_spv_add_capability(module, SpvCapabilityRuntimeDescriptorArray);
        flat = drx_spv_type(module, variable, SpvOpTypeRuntimeArray, DRX_SPV_WORDS(element));
    }
    drx_spv_set(variable, 1,
                drx_spv_type(module, variable, SpvOpTypePointer,
                             DRX_SPV_WORDS(drx_spv_word(variable, 3), flat)));
}

drx_status drx_pass_flat_arrays(drx_spv *module, drx_reflection *reflection)
{
    for (size_t i = 0; i < reflection->resources.count; i++) {
        const drx_resource *resource = &reflection->resources.items[i];
        drx_spv_op *variable = drx_spv_def(module, resource->variable);
        drx_spv_op *array = drx_spv_pointee(module, variable);
        if (!is_array(array) || !is_array(drx_spv_operand(module, array, 2)))
            continue;
        join_chains(module, variable);
        DRX_SPV_EACH (op, module)
            if (is_chain_into(op, variable))
                join_indices(module, op, array);
        retype(module, variable, array, resource->info.array_size);
    }
    return DRX_OK;
}
