/* A driver that evaluates a 16-bit smoothstep in 16 bits rounds at each step, and NVIDIA's ends 3
 * ULP off. This evaluates it in 32 bits and rounds once. */
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { SET_WORD = 3, FIRST_ARGUMENT = 5, ARGUMENTS = 3 };

drx_status drx_pass_half_smoothstep(drx_spv *module, drx_reflection *reflection)
{
    (void)reflection;
    DRX_SPV_EACH (op, module) {
        drx_spv_shape shape = drx_spv_shape_of(module, op->type);
        if (drx_spv_glsl_number(module, op) != GLSLstd450SmoothStep || shape.width != 16)
            continue;
        uint32_t type =
            drx_spv_vector_type(module, drx_spv_float_type(module, 32), shape.components);
        uint32_t wide[ARGUMENTS];
        for (uint32_t i = 0; i < ARGUMENTS; i++)
            wide[i] =
                DRX_SPV_EMIT(module, op, SpvOpFConvert, type, drx_spv_word(op, FIRST_ARGUMENT + i));
        uint32_t result = DRX_SPV_EMIT(module, op, SpvOpExtInst, type, drx_spv_word(op, SET_WORD),
                                       GLSLstd450SmoothStep, wide[0], wide[1], wide[2]);
        DRX_SPV_REPLACE(module, op, SpvOpFConvert, result);
    }
    return DRX_OK;
}
