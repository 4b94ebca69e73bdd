/* The cases in which we run SPIRV-Tools' optimiser on DXC's code. Each replaces `code`, and
 * leaves the reason for DRX_COMPILE_ERROR in `messages`. */
#ifndef DRX_SHADER_SPIRV_OPTIMIZER_H
#define DRX_SHADER_SPIRV_OPTIMIZER_H

#include "base/text.h"

/* Takes what -fcgl gives, and inlines its calls if it has those of bool_arguments.h; `found` says
 * whether it had. */
drx_status drx_spv_inline_bool_arguments(drx_text *code, bool *found, drx_text *messages);

/* Takes what -fcgl gives and does what DXC left out. If `strict`, every float operation is made
 * precise first. */
drx_status drx_spv_finish(drx_text *code, bool strict, bool optimize, drx_text *messages);

/* The barrier pass sees one function, so this inlines all calls if the code has both a barrier and
 * an early return. */
drx_status drx_spv_inline_barriers(drx_text *code, drx_text *messages);

#endif
