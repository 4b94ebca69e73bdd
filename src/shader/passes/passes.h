/* The edits that turn a compiler's SPIR-V into ours. Each is a file here and a row in passes.c. */
#ifndef DRX_SHADER_PASSES_H
#define DRX_SHADER_PASSES_H

#include "shader/reflect.h"

/* Part of the cache's key. Raise it when a pass, or what we ask of a compiler, changes. */
enum { DRX_PASSES_VERSION = 10 };

/* A pass keeps the reflection true. It need not check its edits for lack of memory. */
typedef drx_status drx_pass(drx_spv *module, drx_reflection *reflection);

drx_pass drx_pass_bindings;
drx_pass drx_pass_consume_values;
drx_pass drx_pass_derivatives;
drx_pass drx_pass_image_formats;
drx_pass drx_pass_barriers;
drx_pass drx_pass_chosen_resources;
drx_pass drx_pass_clamp;
drx_pass drx_pass_division;
drx_pass drx_pass_flat_arrays;
drx_pass drx_pass_float_to_int;
drx_pass drx_pass_half_packing;
drx_pass drx_pass_half_smoothstep;
drx_pass drx_pass_half_stores;
drx_pass drx_pass_non_uniform;
drx_pass drx_pass_not_equal;
drx_pass drx_pass_whole_texels;
drx_pass drx_pass_wave_nan;
drx_pass drx_pass_zero_divisor;
drx_pass drx_pass_repair_bits;
drx_pass drx_pass_repair_bools;
drx_pass drx_pass_repair_declarations;
drx_pass drx_pass_repair_rows;
drx_pass drx_pass_strip_annotations;
drx_pass drx_pass_strip_partitioned;
drx_pass drx_pass_unsigned_abs;

drx_status drx_passes_run(drx_spv *module, drx_reflection *reflection);

#endif
