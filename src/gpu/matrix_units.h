/* What a device's cooperative matrices can do. Plain data, so planners need no device. */
#ifndef DRX_GPU_MATRIX_UNITS_H
#define DRX_GPU_MATRIX_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* An m x k matrix by a k x n one. Zeroed where there is none. */
typedef struct drx_matrix_shape {
    uint32_t m, n, k;
} drx_matrix_shape;

/* Zeroed on a device that has none. */
typedef struct drx_matrix_units {
    bool packed_dots; /* shaderIntegerDotProduct, which needs no cooperative matrices */

    /* KHR_cooperative_matrix: the largest shapes that a wave multiplies. */
    uint32_t wave_size;      /* that kernels ask for */
    drx_matrix_shape halves; /* float16, summed in float32 */
    drx_matrix_shape bytes;  /* int8, summed in int32 */

    /* NV_cooperative_matrix2, for float16 summed in float32. */
    bool in_registers;           /* reductions, conversions and per-element operations */
    bool by_groups;              /* workgroup scope, tensor addressing and block loads */
    drx_matrix_shape group_step; /* a group takes any multiple of this */
    uint32_t group_sizes;        /* the numbers of threads that it may have, ORed */
    uint32_t max_side;
} drx_matrix_units;

#endif
