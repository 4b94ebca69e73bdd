#include "shader/bool_arguments.h"

#include "shader/reflection.h"
#include "shader/spirv_build.h"

static const drx_spv_op *type_of(const drx_spv *module, const drx_spv_op *op, uint32_t word)
{
    return drx_spv_def(module, drx_spv_operand(module, op, word)->type);
}

static bool points_into_buffer(const drx_spv_op *type)
{
    return type->opcode == SpvOpTypePointer &&
           (drx_spv_word(type, 2) == SpvStorageClassStorageBuffer ||
            drx_spv_word(type, 2) == SpvStorageClassUniform);
}

static bool holds_bool(const drx_spv *module, uint32_t id, int depth)
{
    const drx_spv_op *type = drx_spv_innermost(module, drx_spv_def(module, id));
    if (type->opcode != SpvOpTypeStruct)
        return drx_spv_shape_of(module, type->result).kind == SpvOpTypeBool;
    for (uint32_t word = 2; word < type->count && depth < DRX_MAX_NESTING; word++)
        if (holds_bool(module, type->words[word], depth + 1))
            return true;
    return false;
}

bool drx_has_bool_arguments(const drx_spv *module)
{
    DRX_SPV_EACH (op, module) {
        for (uint32_t word = 4; op->opcode == SpvOpFunctionCall && word < op->count; word++) {
            const drx_spv_op *signature =
                drx_spv_operand(module, drx_spv_operand(module, op, 3), 4);
            const drx_spv_op *parameter = drx_spv_operand(module, signature, word - 1);
            if (points_into_buffer(type_of(module, op, word)) &&
                holds_bool(module, drx_spv_word(parameter, 3), 0))
                return true;
        }
    }
    return false;
}

static uint32_t part_type(const drx_spv_op *type, uint64_t index)
{
    return drx_spv_word(type, type->opcode == SpvOpTypeStruct ? 2 + (uint32_t)index : 2);
}

static void retype_chain(drx_spv *module, drx_spv_op *chain, const drx_spv_op *base)
{
    uint32_t type = drx_spv_word(base, 3);
    for (uint32_t word = 4; word < chain->count; word++) {
        uint64_t index = 0;
        drx_spv_constant_bits(module, chain->words[word], 0, &index);
        type = part_type(drx_spv_def(module, type), index);
    }
    drx_spv_set(chain, 1, drx_spv_pointer_type(module, drx_spv_word(base, 2), type));
}

/* The value in a type of the same shape. */
static uint32_t rebuild(drx_spv *module, drx_spv_op *place, uint32_t value, uint32_t wanted,
                        int depth)
{
    const drx_spv_op *from = drx_spv_def(module, drx_spv_def(module, value)->type);
    const drx_spv_op *to = drx_spv_def(module, wanted);
    if (from == to || depth == DRX_MAX_NESTING)
        return value;
    if (to->opcode != SpvOpTypeStruct && to->opcode != SpvOpTypeArray)
        return DRX_SPV_EMIT(module, place, SpvOpCopyObject, wanted, value);
    uint64_t count = to->count - 2;
    if (to->opcode == SpvOpTypeArray)
        drx_spv_constant_bits(module, drx_spv_word(to, 3), 0, &count);
    uint32_t *parts = drx_arena_alloc(&module->arena, count, sizeof *parts);
    module->failed |= !parts;
    for (uint32_t i = 0; parts && i < count; i++) {
        parts[i] = DRX_SPV_EMIT(module, place, SpvOpCompositeExtract, part_type(from, i), value, i);
        parts[i] = rebuild(module, place, parts[i], part_type(to, i), depth + 1);
    }
    return parts ? drx_spv_emit(module, place, SpvOpCompositeConstruct, wanted, parts,
                                (uint32_t)count)
                 : 0;
}

void drx_retype_arguments(drx_spv *module)
{
    DRX_SPV_EACH (op, module) {
        bool stores = op->opcode == SpvOpStore;
        if (!stores && op->opcode != SpvOpLoad && op->opcode != SpvOpAccessChain)
            continue;
        const drx_spv_op *pointer = type_of(module, op, stores ? 1 : 3);
        uint32_t held = drx_spv_word(pointer, 3);
        if (!points_into_buffer(pointer))
            continue;
        if (stores) {
            drx_spv_set(op, 2, rebuild(module, op, drx_spv_word(op, 2), held, 0));
        } else if (op->opcode == SpvOpAccessChain) {
            retype_chain(module, op, pointer);
        } else if (op->type != held) {
            uint32_t loaded =
                drx_spv_emit(module, op, SpvOpLoad, held, op->words + 3, op->count - 3);
            DRX_SPV_REPLACE(module, op, SpvOpCopyObject, rebuild(module, op, loaded, op->type, 0));
        }
    }
}
