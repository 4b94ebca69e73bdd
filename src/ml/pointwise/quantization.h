/* What the quantisation family lends to graphs. */
#ifndef DRX_ML_QUANTIZATION_H
#define DRX_ML_QUANTIZATION_H

#include "ml/dimensions.h"
#include "ml/operator.h"

/* Cuts each dimension in two, the blocks and a block's elements, so that a scale is a broadcast.
 * The operands' strides come in their order. False if more than the greatest rank remain. */
bool drx_quantization_cut(const drx_operator *op, drx_dimensions *all);

#endif
