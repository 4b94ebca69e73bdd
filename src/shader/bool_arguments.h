/* A buffer holds a bool as a uint. DXC passes an out or inout argument, or a method's object, as a
 * pointer into the buffer even so, and its optimiser crashes on the function's first store. */
#ifndef DRX_SHADER_BOOL_ARGUMENTS_H
#define DRX_SHADER_BOOL_ARGUMENTS_H

#include "shader/spirv.h"

/* Whether the code of -fcgl has such a call. */
bool drx_has_bool_arguments(const drx_spv *module);

/* Once the calls are inlined, gives their pointers the buffer's types. drx_pass_repair_bools() must
 * follow, to convert the values. */
void drx_retype_arguments(drx_spv *module);

#endif
