/* Following a tensor's elements through the operator that wrote its memory. */
#ifndef DRX_ML_GRAPH_LAYOUT_H
#define DRX_ML_GRAPH_LAYOUT_H

#include "ml/tensor.h"

/* The same type and sizes, with each element at the same offset. Slots are not compared. */
bool drx_layout_equal(const drx_tensor *a, const drx_tensor *b);

/* Each element of `written` comes from the same element of `source`, and `read` is another view of
 * its memory, with elements as wide. Gives the view of `source` that has the sizes of `read` and
 * the origin of each of its elements. False if strides cannot say that, or planners could not take
 * the view's start. */
bool drx_layout_trace(const drx_tensor *read, const drx_tensor *written, const drx_tensor *source,
                      drx_tensor *out);

#endif
