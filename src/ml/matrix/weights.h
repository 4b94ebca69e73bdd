/* The layouts that the matrix kernels read fastest, for weights that an initialiser can copy. */
#ifndef DRX_ML_MATRIX_WEIGHTS_H
#define DRX_ML_MATRIX_WEIGHTS_H

#include "ml/operator.h"

/* A copy of an input's elements. A dimension that the input broadcasts has size 1 in both. */
typedef struct drx_repacking {
    drx_tensor from;
    drx_tensor to; /* its slot and offset are the caller's to set */
} drx_repacking;

/* False unless input number `input` is a filter or a factor that would be faster in another
 * layout. A filter's layout follows that of the image, which must be final. */
bool drx_weights_repack(const drx_planner *planner, const drx_operator *op, uint32_t input,
                        drx_repacking *out);

#endif
