/* A checked tensor, as planners see it. */
#ifndef DRX_ML_TENSOR_H
#define DRX_ML_TENSOR_H

#include <directrix/operator_info.h>

typedef struct drx_tensor {
    uint32_t data_type; /* DML_TENSOR_DATA_TYPE; UNKNOWN for an absent optional tensor */
    uint32_t rank;
    uint32_t sizes[DRX_MAX_RANK];
    uint32_t strides[DRX_MAX_RANK]; /* in elements; filled in for a packed tensor too */
    /* What the sizes and strides span, rounded up to 4: at most 2^32 - 1 elements' worth. Its
     * first byte is aligned to 16. */
    uint64_t bytes;
    /* Where the plan finds it. */
    uint32_t slot;
    uint64_t offset;
} drx_tensor;

/* The product of the sizes. */
uint32_t drx_tensor_count(const drx_tensor *tensor);

/* Whether element number N, counted with the last dimension fastest, lies at N. */
bool drx_tensor_is_packed(const drx_tensor *tensor);

/* Whether element number N has the same offset in both, whatever their sizes and slots. */
bool drx_tensor_same_order(const drx_tensor *a, const drx_tensor *b);

/* Of the dimensions along which it moves, that with the least stride; the last if it has none. */
uint32_t drx_tensor_innermost(const drx_tensor *tensor);

/* Whether each row along `dimension` is contiguous and starts at a multiple of `lanes` elements. */
bool drx_tensor_has_vectors(const drx_tensor *tensor, uint32_t dimension, uint32_t lanes);

/* The same memory from element `start`, with other sizes and strides; NULL strides are packed. A
 * view for another planner must start at a multiple of 16 bytes. One for drx_glsl_tensor() may
 * start at any element, or for 4-bit types at any word. */
drx_tensor drx_tensor_view(const drx_tensor *tensor, uint32_t start, uint32_t rank,
                           const uint32_t *sizes, const uint32_t *strides);

/* With `sizes`, of the same rank, and a stride of 0 wherever its own size is 1. */
drx_tensor drx_tensor_broadcast(const drx_tensor *tensor, const uint32_t *sizes);

#endif
