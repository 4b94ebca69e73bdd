/* lavapipe takes a float division by a constant zero as undefined, and may drop the store that
 * follows. So such a component is divided by 1 instead, and multiplied by the zero's reciprocal. */
#include "shader/passes/device_passes.h"
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"

static void multiply_instead(drx_spv *module, drx_spv_op *op, drx_spv_shape shape)
{
    uint64_t sign = (uint64_t)1 << (shape.width - 1);
    uint64_t infinity = drx_spv_infinity(shape.width);
    uint64_t one = infinity & infinity >> 1; /* the exponent without its top bit */

    uint64_t bits[4];
    bool any = false;
    for (uint32_t i = 0; i < shape.components; i++) {
        if (!drx_spv_constant_bits(module, drx_spv_word(op, 4), i, &bits[i]))
            return;
        any |= !(bits[i] & ~sign);
    }
    if (!any)
        return;

    uint32_t divisors[4] = {0}, factors[4] = {0};
    for (uint32_t i = 0; i < shape.components; i++) {
        bool zero = !(bits[i] & ~sign);
        divisors[i] = drx_spv_constant(module, shape.scalar, zero ? one : bits[i]);
        factors[i] = drx_spv_constant(module, shape.scalar, zero ? bits[i] | infinity : one);
    }
    SpvOp join = shape.components > 1 ? SpvOpCompositeConstruct : SpvOpCopyObject;
    uint32_t factor = drx_spv_emit(module, op, join, op->type, factors, shape.components);
    drx_spv_set(op, 4, drx_spv_emit(module, op, join, op->type, divisors, shape.components));
    DRX_SPV_REPLACE(module, op, SpvOpFMul, drx_spv_copy(module, op), factor);
}

drx_status drx_pass_zero_divisor(drx_spv *module, drx_reflection *reflection)
{
    (void)reflection;
    DRX_SPV_EACH (op, module) {
        if (op->opcode != SpvOpFDiv)
            continue;
        drx_spv_shape shape = drx_spv_shape_of(module, op->type);
        if (shape.components <= 4 && (shape.width == 16 || shape.width == 32 || shape.width == 64))
            multiply_instead(module, op, shape);
    }
    return DRX_OK;
}

/* The driver finds zeros of its own, such as x - x. So on lavapipe each divisor is tested. */
void drx_pass_found_zero_divisor(drx_spv *module)
{
    DRX_SPV_EACH (op, module) {
        if (op->opcode != SpvOpFDiv)
            continue;
        drx_spv_shape shape = drx_spv_shape_of(module, op->type);
        uint32_t type = op->type, dividend = drx_spv_word(op, 3), divisor = drx_spv_word(op, 4);
        if (shape.width != 32 || drx_spv_constant_bits(module, divisor, 0, &(uint64_t){0}))
            continue;
        uint32_t words =
            drx_spv_vector_type(module, drx_spv_int_type(module, 32, false), shape.components);
        uint32_t bits = DRX_SPV_EMIT(module, op, SpvOpBitcast, words, divisor);
        bits = DRX_SPV_EMIT(module, op, SpvOpBitwiseAnd, words, bits,
                            drx_spv_constant(module, words, 0x80000000));
        bits = DRX_SPV_EMIT(module, op, SpvOpBitwiseOr, words, bits,
                            drx_spv_constant(module, words, drx_spv_infinity(32)));
        uint32_t infinity = DRX_SPV_EMIT(module, op, SpvOpBitcast, type, bits);
        uint32_t product = DRX_SPV_EMIT(module, op, SpvOpFMul, type, dividend, infinity);
        uint32_t is_zero =
            DRX_SPV_EMIT(module, op, SpvOpFOrdEqual, drx_spv_condition_type(module, type), divisor,
                         drx_spv_constant(module, type, 0));
        DRX_SPV_REPLACE(module, op, SpvOpSelect, is_zero, product, drx_spv_copy(module, op));
    }
}
