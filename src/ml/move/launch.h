/* Sharing out a kernel's work: the frame of every kernel in this folder. */
#ifndef DRX_ML_MOVE_LAUNCH_H
#define DRX_ML_MOVE_LAUNCH_H

#include "ml/glsl.h"

/* The threads of a group: a power of two. */
uint32_t drx_move_threads(const drx_planner *planner);

/* Starts the kernel's text with kernels/move_frame.glsl, for `items` pieces of work. `team`
 * threads share each, and a team takes up to `turns`; both are powers of two. Gives the groups. */
uint32_t drx_move_frame(drx_glsl *glsl, uint32_t items, uint32_t team, uint32_t turns);

/* The tensor's dimensions from the greatest stride to the least, after those of size 1. */
void drx_move_order(const drx_tensor *tensor, uint32_t *order);

/* Declares `uint[RANK] place_of(uint item)`, which numbers the tensor's elements as they lie in
 * memory, so that neighbouring threads write neighbouring elements. */
void drx_move_print_place(drx_text *text, const drx_tensor *tensor);

/* Declares `const uint NAME[count]`. */
void drx_move_print_array(drx_text *text, const char *name, const uint32_t *values, uint32_t count);

/* Defines a macro that #if can test. */
void drx_move_flag(drx_text *text, const char *name, bool value);

#endif
