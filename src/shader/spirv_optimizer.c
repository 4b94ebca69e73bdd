#include "shader/spirv_optimizer.h"

#include "base/error.h"
#include "shader/bool_arguments.h"
#include "shader/passes/passes.h"
#include "shader/spirv_build.h"
#include "shader/spirv_flow.h"

#include <spirv-tools/libspirv.h>

static drx_status run_passes(const uint32_t *words, size_t count, const char *const *flags,
                             drx_text *code, drx_text *messages)
{
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_3);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spvOptimizerOptionsSetRunValidator(options, false);
    spvOptimizerOptionsSetPreserveBindings(options, true);
    bool ok = true;
    for (; ok && *flags; flags++)
        ok = spvOptimizerRegisterPassFromFlag(optimizer, *flags);
    spv_binary binary = NULL;
    ok = ok && spvOptimizerRun(optimizer, words, count, &binary, options) == SPV_SUCCESS;
    drx_text_free(code);
    if (ok)
        drx_text_append(code, binary->code, binary->wordCount * sizeof *binary->code);
    else
        drx_text_puts(messages, "error: SPIRV-Tools failed to optimise the code\n");
    spvBinaryDestroy(binary);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
    return ok ? drx_text_status(code) : DRX_COMPILE_ERROR;
}

/* The optimiser trusts types, so those are repaired first. `flags` ends with NULL. */
static drx_status optimize_module(drx_spv *module, const char *const *flags, drx_text *code,
                                  drx_text *messages)
{
    DRX_TRY(drx_pass_repair_rows(module, NULL));
    DRX_TRY(drx_pass_repair_bools(module, NULL));
    uint32_t *words = NULL;
    size_t count = 0;
    DRX_TRY(drx_spv_write(module, &module->arena, &words, &count));
    return run_passes(words, count, flags, code, messages);
}

static bool is_float_arithmetic(SpvOp opcode)
{
    return opcode == SpvOpFNegate || opcode == SpvOpFAdd || opcode == SpvOpFSub ||
           opcode == SpvOpFMul || opcode == SpvOpFDiv || opcode == SpvOpFRem ||
           (opcode >= SpvOpFMod && opcode <= SpvOpDot);
}

static void make_precise(drx_spv *module)
{
    DRX_SPV_EACH (op, module) {
        if (is_float_arithmetic(op->opcode))
            drx_spv_flag(module, op->result, SpvDecorationNoContraction);
        if (op->opcode != SpvOpTypeFloat)
            continue;
        drx_spv_add_capability(module, SpvCapabilitySignedZeroInfNanPreserve);
        drx_spv_add_mode(
            module, DRX_SPV_WORDS(SpvExecutionModeSignedZeroInfNanPreserve, drx_spv_word(op, 2)));
    }
}

drx_status drx_spv_inline_bool_arguments(drx_text *code, bool *found, drx_text *messages)
{
    static const char *const inlining[] = {"--remove-dont-inline",
                                           "--eliminate-dead-branches",
                                           "--merge-return",
                                           "--inline-entry-points-exhaustive",
                                           "--eliminate-dead-functions",
                                           NULL};
    drx_spv module = {0}, inlined = {0};
    drx_status status = drx_spv_read(&module, code->data, code->size);
    *found = status == DRX_OK && drx_has_bool_arguments(&module);
    if (*found)
        status = optimize_module(&module, inlining, code, messages);
    else if (status == DRX_COMPILE_ERROR)
        status = DRX_OK; /* whoever reads the code next reports it */
    if (*found && status == DRX_OK)
        status = drx_spv_read(&inlined, code->data, code->size);
    if (*found && status == DRX_OK) {
        drx_retype_arguments(&inlined);
        status = optimize_module(&inlined, (const char *const[]){NULL}, code, messages);
    }
    drx_spv_free(&module);
    drx_spv_free(&inlined);
    return status;
}

drx_status drx_spv_finish(drx_text *code, bool strict, bool optimize, drx_text *messages)
{
    const char *const flags[] = {"--remove-dont-inline",
                                 "--legalize-hlsl",
                                 "--descriptor-composite-scalar-replacement",
                                 optimize ? "-O" : "--eliminate-dead-code-aggressive",
                                 "--spread-volatile-semantics",
                                 "--trim-capabilities",
                                 NULL};
    drx_spv module = {0};
    drx_status status = drx_spv_read(&module, code->data, code->size);
    if (status == DRX_OK) {
        if (strict)
            make_precise(&module);
        /* Before the optimiser, which would fold a constant NaN by the ordered comparison. */
        status = drx_pass_not_equal(&module, NULL);
        if (status == DRX_OK)
            status = optimize_module(&module, flags, code, messages);
    } else if (status == DRX_COMPILE_ERROR) {
        drx_text_printf(messages, "error: %s\n", drx_last_error());
    }
    drx_spv_free(&module);
    return status;
}

drx_status drx_spv_inline_barriers(drx_text *code, drx_text *messages)
{
    static const char *const flags[] = {"--remove-dont-inline", "--legalize-hlsl", NULL};
    drx_spv module = {0};
    drx_status status = drx_spv_read(&module, code->data, code->size);
    if (status == DRX_OK && drx_calls_hide_early_return(&module))
        status = optimize_module(&module, flags, code, messages);
    else if (status == DRX_COMPILE_ERROR)
        status = DRX_OK; /* whoever reads the code next reports it */
    drx_spv_free(&module);
    return status;
}
