/* The kernels among which drx_matrix_dispatch() chooses. */
#ifndef DRX_ML_MATRIX_PATHS_H
#define DRX_ML_MATRIX_PATHS_H

#include "ml/matrix/matrix_plan.h"

/* Each appends its kernel to the tensors and the form, and returns the number of groups. */
uint32_t drx_matrix_print_thin(drx_glsl *glsl, const drx_matrix *matrix);
uint32_t drx_matrix_print_tiles(drx_glsl *glsl, const drx_matrix *matrix);

#endif
