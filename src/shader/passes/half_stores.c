/* DXC stores 16 bits to a raw buffer as `word = word & keep | value`, which undoes another thread's
 * store to the other half. Two atomics leave that half alone. */
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"

#include <string.h>

enum { LOW_HALF = 0xffff };

static bool keeps_one_half(const drx_spv *module, const drx_spv_op *mask)
{
    uint64_t bits = 0;
    if (mask->opcode == SpvOpShiftLeftLogical)
        return drx_spv_constant_bits(module, drx_spv_word(mask, 3), 0, &bits) && bits == LOW_HALF;
    return drx_spv_constant_bits(module, mask->result, 0, &bits) &&
           (bits == LOW_HALF || bits == (uint64_t)LOW_HALF << 16);
}

/* Whether `load` reads the word that `store` writes, with nothing between that may change it. */
static bool reads_just_before(const drx_spv_op *load, const drx_spv_op *store)
{
    if (load->opcode != SpvOpLoad || drx_spv_word(load, 3) != drx_spv_word(store, 1))
        return false;
    const drx_spv_op *op = store->previous;
    while (op && op != load &&
           (op->opcode == SpvOpBitwiseAnd || op->opcode == SpvOpBitwiseOr ||
            op->opcode == SpvOpLine || op->opcode == SpvOpNoLine || op->opcode == SpvOpExtInst))
        op = op->previous;
    return op == load;
}

static bool is_raw_word(const drx_spv *module, const drx_spv_op *pointer)
{
    if (pointer->opcode != SpvOpAccessChain)
        return false;
    drx_spv_op *base = drx_spv_pointee(module, drx_spv_operand(module, pointer, 3));
    const char *type = drx_spv_name(module, drx_spv_innermost(module, base)->result);
    return strcmp(type, "type.RWByteAddressBuffer") == 0 ||
           strcmp(type, "type.RasterizerOrderedByteAddressBuffer") == 0;
}

static void store_half(drx_spv *module, drx_spv_op *store)
{
    const drx_spv_op *merged = drx_spv_operand(module, store, 2);
    const drx_spv_op *kept = drx_spv_operand(module, merged, 3);
    if (merged->opcode != SpvOpBitwiseOr || kept->opcode != SpvOpBitwiseAnd ||
        !keeps_one_half(module, drx_spv_operand(module, kept, 4)) ||
        !reads_just_before(drx_spv_operand(module, kept, 3), store))
        return;
    uint32_t word = drx_spv_word(store, 1), value = drx_spv_word(merged, 4), type = merged->type;
    uint32_t scope = drx_spv_uint(module, SpvScopeDevice);
    uint32_t relaxed = drx_spv_uint(module, SpvMemorySemanticsMaskNone);
    /* Clearing only the bits that must go lets several threads store the same value at once. */
    uint32_t keep = DRX_SPV_EMIT(module, store, SpvOpBitwiseOr, type, drx_spv_word(kept, 4), value);
    DRX_SPV_EMIT(module, store, SpvOpAtomicAnd, type, word, scope, relaxed, keep);
    DRX_SPV_EMIT(module, store, SpvOpAtomicOr, type, word, scope, relaxed, value);
    drx_spv_remove(store);
}

drx_status drx_pass_half_stores(drx_spv *module, drx_reflection *reflection)
{
    (void)reflection;
    DRX_SPV_EACH (op, module)
        if (op->opcode == SpvOpStore && is_raw_word(module, drx_spv_operand(module, op, 1)))
            store_half(module, op);
    return DRX_OK;
}
