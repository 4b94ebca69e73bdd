/* For SPIR-V, DXC has only + - * / and % on matrices. This turns the other binary operators into
 * calls of functions that work row by row, at the places that DXC's syntax tree gives. */
#ifndef DRX_SHADER_MATRIX_OPERATORS_H
#define DRX_SHADER_MATRIX_OPERATORS_H

#include "base/text.h"

/* `tree` is what -ast-dump gives for `blanked`. Appends nothing if it has no such operator. */
drx_status drx_rewrite_matrix_operators(const char *source, const char *blanked, const char *tree,
                                        drx_text *rewritten);

#endif
