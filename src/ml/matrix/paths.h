/* The kernels among which drx_matrix_dispatch() chooses. */
#ifndef DRX_ML_MATRIX_PATHS_H
#define DRX_ML_MATRIX_PATHS_H

#include "ml/matrix/matrix_plan.h"

/* Whether SUM is int. The operands are then bytes. */
bool drx_matrix_sums_integers(const drx_matrix *matrix);

/* Declares the tensors, the form, and the functions that read operands and finish sums. */
void drx_matrix_declare(drx_glsl *glsl, const drx_matrix *matrix);

bool drx_matrix_is_thin(const drx_planner *planner, const drx_matrix *matrix);

/* Each appends its kernel to the tensors and the form, and returns the number of groups. */
uint32_t drx_matrix_print_thin(drx_glsl *glsl, const drx_matrix *matrix);
uint32_t drx_matrix_print_tiles(drx_glsl *glsl, const drx_matrix *matrix);

/* A matrix by a few vectors, for a form whose layouts give a `run`. The second declares the
 * tensors itself, and ends `glsl`. */
bool drx_matrix_takes_vectors(const drx_planner *planner, const drx_matrix *matrix);
drx_status drx_matrix_dispatch_vectors(drx_glsl *glsl, const drx_matrix *matrix);

#endif
