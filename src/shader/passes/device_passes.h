/* The passes that drx_shader_adapt() runs on finished code, when a kernel is built. */
#ifndef DRX_SHADER_DEVICE_PASSES_H
#define DRX_SHADER_DEVICE_PASSES_H

#include "shader/adapt.h"
#include "shader/spirv.h"

drx_status drx_pass_view_offsets(drx_spv *module);
void drx_pass_array_bounds(drx_spv *module, uint32_t length);
void drx_pass_exit_chains(drx_spv *module);
void drx_pass_found_zero_divisor(drx_spv *module);
drx_status drx_pass_printf(drx_spv *module, const drx_adaptation *how, drx_print_table *table);

/* Declares a variable that is a block of one array of uints: unsized where `length` is 0. */
uint32_t drx_spv_word_block(drx_spv *module, SpvStorageClass storage, uint32_t length);

#endif
