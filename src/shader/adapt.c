#include "shader/adapt.h"

#include "base/error.h"
#include "base/log.h"
#include "shader/passes/device_passes.h"
#include "shader/reconvergence.h"
#include "shader/spirv_build.h"

static void zero_groupshared(drx_spv *module)
{
    DRX_SPV_EACH (op, module) {
        if (op->opcode != SpvOpVariable || drx_spv_word(op, 3) != SpvStorageClassWorkgroup ||
            drx_spv_word(op, 4))
            continue;
        /* A constant of its own, since it must come before the variable. */
        uint32_t type = drx_spv_pointee(module, op)->result, zero = drx_spv_new_id(module);
        DRX_SPV_INSERT(module, op, SpvOpConstantNull, type, zero);
        drx_spv_append_word(module, op, zero, true);
    }
}

static void name_derivatives(drx_spv *module, const char *extension)
{
    DRX_SPV_EACH (op, module) {
        uint32_t capability = op->opcode == SpvOpCapability ? drx_spv_word(op, 1) : 0;
        if (capability != SpvCapabilityComputeDerivativeGroupQuadsKHR &&
            capability != SpvCapabilityComputeDerivativeGroupLinearKHR)
            continue;
        drx_spv_remove_extension(module, "SPV_NV_compute_shader_derivatives");
        drx_spv_remove_extension(module, "SPV_KHR_compute_shader_derivatives");
        drx_spv_add_extension(module, extension);
        return;
    }
}

static drx_status write_code(drx_spv *module, const char *name, bool can_reconverge,
                             drx_adapted *code)
{
    const char *obstacle = "the device lacks shaderMaximalReconvergence";
    bool wanted = drx_reconvergence_take(module);
    if (wanted && can_reconverge) {
        drx_reconvergence_add(module);
        DRX_TRY(drx_spv_write(module, &code->arena, &code->words, &code->word_count));
        /* The mode has rules of its own for control flow. */
        if (drx_spv_validate(code->words, code->word_count) == DRX_OK)
            return DRX_OK;
        obstacle = drx_last_error();
        drx_reconvergence_take(module);
    }
    if (wanted)
        drx_log(DRX_LOG_WARNING,
                "%s: warning: a wave's threads may not meet again after a branch: %s", name,
                obstacle);
    return drx_spv_write(module, &code->arena, &code->words, &code->word_count);
}

static drx_status edit(drx_spv *module, const drx_adaptation *how, drx_print_table *prints)
{
    if (how->check_feature)
        DRX_TRY(drx_check_code_needs(module, how->check_feature, how->features));
    drx_pass_array_bounds(module, how->unbounded_length);
    if (how->is_software) {
        drx_pass_exit_chains(module);
        drx_pass_found_zero_divisor(module);
    }
    if (how->zero_groupshared)
        zero_groupshared(module);
    name_derivatives(module, how->derivative_extension);
    if (how->view_offsets)
        DRX_TRY(drx_pass_view_offsets(module));
    return drx_pass_printf(module, how, prints);
}

drx_status drx_shader_adapt(const drx_shader *shader, const drx_adaptation *how, drx_adapted *code,
                            drx_print_table *prints)
{
    uint64_t size = 0;
    const void *words = drx_shader_code(shader, &size);
    drx_spv module = {0};
    drx_status status = drx_spv_read(&module, words, size);
    code->uses_push_constants = status == DRX_OK && drx_code_uses_push_constants(&module);
    if (status == DRX_OK)
        status =
            drx_pass_float_modes(&module, drx_shader_get_info(shader)->name, &how->float_modes);
    if (status == DRX_OK)
        status = edit(&module, how, prints);
    if (status == DRX_OK)
        status = write_code(&module, drx_shader_get_info(shader)->name, how->maximal_reconvergence,
                            code);
    drx_spv_free(&module);
    return status;
}
