#include "shader/passes/passes.h"

#include "base/error.h"

static const struct {
    drx_pass *run;
    bool hlsl_only;
} passes[] = {
    {drx_pass_barriers, true}, /* first: it needs every instruction's `is_id` */
    {drx_pass_bindings, false},
    {drx_pass_consume_values, true},
    {drx_pass_derivatives, true},
    {drx_pass_image_formats, true},
    {drx_pass_whole_texels, true},
    {drx_pass_flat_arrays, true},
    {drx_pass_chosen_resources, true},
    {drx_pass_non_uniform, true},
    {drx_pass_repair_rows, true},
    {drx_pass_repair_bools, true},
    {drx_pass_repair_bits, true},
    {drx_pass_repair_declarations, true},
    {drx_pass_division, true},
    {drx_pass_float_to_int, true},
    {drx_pass_clamp, true},
    {drx_pass_half_packing, true},
    {drx_pass_half_smoothstep, true},
    {drx_pass_half_stores, true},
    {drx_pass_wave_nan, true},
    {drx_pass_zero_divisor, true},
    {drx_pass_not_equal, true},
    {drx_pass_unsigned_abs, true},
    {drx_pass_strip_partitioned, false},
    {drx_pass_strip_annotations, false},
};

drx_status drx_passes_run(drx_spv *module, drx_reflection *reflection)
{
    for (size_t i = 0; i < DRX_COUNT(passes); i++)
        if (reflection->from_hlsl || !passes[i].hlsl_only)
            DRX_TRY(passes[i].run(module, reflection));
    return DRX_OK;
}
