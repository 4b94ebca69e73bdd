/* An unbounded array of resources has only so many descriptors, the last of them null. This sends
 * every index past them to that one. Past a fixed array D3D gives no result, and lavapipe crashes,
 * so such an index goes to the last element too. */
#include "shader/passes/device_passes.h"

#include "shader/reflect.h"
#include "shader/spirv_build.h"

enum { BASE_WORD = 3, INDEX_WORD = 4 };

static void limit_index(drx_spv *module, drx_spv_op *chain, uint32_t last)
{
    uint32_t index = drx_spv_word(chain, INDEX_WORD), type = drx_spv_def(module, index)->type;
    uint32_t width = drx_spv_shape_of(module, type).width;
    if (width < 32 && last >> width)
        return;
    uint32_t limit = drx_spv_constant(module, type, last);
    uint32_t inside =
        DRX_SPV_EMIT(module, chain, SpvOpULessThan, drx_spv_bool_type(module), index, limit);
    uint32_t limited = DRX_SPV_EMIT(module, chain, SpvOpSelect, type, inside, index, limit);
    if (drx_spv_found(drx_spv_decoration(module, index, SpvDecorationNonUniform)))
        drx_spv_flag(module, limited, SpvDecorationNonUniform);
    drx_spv_set(chain, INDEX_WORD, limited);
}

void drx_pass_array_bounds(drx_spv *module, uint32_t length)
{
    DRX_SPV_EACH (op, module) {
        if (op->opcode != SpvOpAccessChain && op->opcode != SpvOpInBoundsAccessChain)
            continue;
        const drx_spv_op *base = drx_spv_operand(module, op, BASE_WORD);
        const drx_spv_op *array = drx_spv_pointee(module, base);
        uint64_t size = 0, index = 0;
        if (op->count <= INDEX_WORD || !drx_is_resource(base))
            continue;
        if (array->opcode == SpvOpTypeRuntimeArray)
            size = length;
        else if (array->opcode == SpvOpTypeArray)
            drx_spv_constant_bits(module, drx_spv_word(array, 3), 0, &size);
        bool is_constant = drx_spv_constant_bits(module, op->words[INDEX_WORD], 0, &index);
        if (size && (!is_constant || index >= size))
            limit_index(module, op, (uint32_t)size - 1);
    }
}
