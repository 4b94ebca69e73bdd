/* Vulkan wants NonUniform on the very pointer or image that an access uses. DXC loses it where the
 * index or the resource passes through a variable or a function, so this carries it along. */
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"

static bool is_marked(const drx_spv *module, uint32_t id)
{
    return drx_spv_found(drx_spv_decoration(module, id, SpvDecorationNonUniform));
}

static bool leads_to_resource(const drx_spv *module, const drx_spv_op *op)
{
    const drx_spv_op *type = drx_spv_def(module, op->type);
    uint32_t storage = drx_spv_word(type, 2);
    if (type->opcode == SpvOpTypePointer)
        return storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform ||
               storage == SpvStorageClassUniformConstant || storage == SpvStorageClassImage;
    return type->opcode == SpvOpTypeImage || type->opcode == SpvOpTypeSampler ||
           type->opcode == SpvOpTypeSampledImage;
}

static bool may_differ(const drx_spv *module, const drx_spv_op *op)
{
    switch (op->opcode) {
    case SpvOpPhi:
    case SpvOpSelect:
        return true;
    case SpvOpAccessChain:
    case SpvOpSampledImage:
        return is_marked(module, drx_spv_word(op, 3)) || is_marked(module, drx_spv_word(op, 4));
    case SpvOpCopyObject:
    case SpvOpImage:
    case SpvOpImageTexelPointer:
    case SpvOpLoad:
        return is_marked(module, drx_spv_word(op, 3));
    default:
        return false;
    }
}

drx_status drx_pass_non_uniform(drx_spv *module, drx_reflection *reflection)
{
    (void)reflection;
    DRX_SPV_EACH (op, module) {
        if (!leads_to_resource(module, op) || !may_differ(module, op))
            continue;
        drx_spv_flag(module, op->result, SpvDecorationNonUniform);
        drx_spv_add_capability(module, SpvCapabilityShaderNonUniform);
    }
    return DRX_OK;
}
