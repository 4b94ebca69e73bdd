/* The kernels that products of matrices and convolutions share. */
#ifndef DRX_ML_MATRIX_PLAN_H
#define DRX_ML_MATRIX_PLAN_H

#include "ml/glsl.h"

/* A tensor, with what gives its integers their meaning. The scale and the zero point are optional,
 * and have one element, or one for each channel. In GLSL they are x, x_scale and x_zero. */
typedef struct drx_quantized {
    const drx_tensor *values, *scale, *zero_point;
    /* If not 0, the tensor is a product's b and is dequantised as it is read. The scale and the
     * zero point then have its sizes, but one element for so many along k. */
    uint32_t block;
} drx_quantized;

/* The tensors of y = alpha * a * b + beta * c. Their types need not agree. */
typedef struct drx_matrix_operands {
    drx_quantized a, b, y;
    const drx_tensor *c; /* optional */
    float alpha, beta;
    const drx_operator *op; /* if not NULL, its activation and epilogue finish y */
} drx_matrix_operands;

typedef enum drx_matrix_axis {
    DRX_MATRIX_M,
    DRX_MATRIX_N,
    DRX_MATRIX_K,
    DRX_MATRIX_BATCH /* for an output: along m, and from there to the next batch */
} drx_matrix_axis;

/* How a tensor lies in memory. */
typedef struct drx_matrix_layout {
    drx_matrix_axis along; /* that on which neighbours are closest */
    bool vectors;          /* that axis is made of whole, aligned runs of four elements */
    /* The longest such runs that fit 16 bytes, a power of two; 0 where the form has padding. */
    uint32_t run;
    /* Tensor cores can load it in aligned chunks: eight floats, or along k sixteen bytes. Only
     * along k may the last chunk be a part of one. */
    bool chunks;
} drx_matrix_layout;

/* A sum over k for each batch, m and n. */
typedef struct drx_matrix {
    const char *name;
    const char *form; /* GLSL that says where elements lie; see kernels/matrix_numbers.glsl */
    drx_matrix_operands operands;
    uint32_t batches, m, n, k;
    drx_matrix_layout a, b, y;
    bool is_product; /* the form is kernels/matrix_product.glsl */
    bool has_taps;   /* it is a convolution's, with more than one tap */
    /* A view of y, for drx_glsl_runs(), in which `run_dimension` is its `along`; or zeroed. */
    drx_tensor runs;
    uint32_t run_dimension;
    bool c_has_runs; /* along that, c has aligned vectors of four */
} drx_matrix;

/* Ends `glsl`, whose text holds only what the form needs defined. */
drx_status drx_matrix_dispatch(drx_glsl *glsl, const drx_matrix *matrix);

/* Multiplies the last two dimensions of tensors of rank 2 to 4, whose sizes agree. */
drx_status drx_product_plan(drx_planner *planner, const drx_matrix_operands *operands);

typedef enum drx_matrix_tier {
    DRX_TIER_PORTABLE,
    DRX_TIER_COOPERATIVE, /* KHR_cooperative_matrix */
    DRX_TIER_COOPERATIVE2 /* NV_cooperative_matrix2 as well */
} drx_matrix_tier;

/* The highest tier that kernels may use: the device's best, or the one that DRX_TUNE forces, which
 * is refused if the device lacks it. Work that a tier cannot take goes to a lower one. */
drx_status drx_matrix_choose_tier(const drx_planner *planner, drx_matrix_tier *out);

/* Defines HOT, the attribute of long loops that a GPU must unroll. */
void drx_matrix_define_hot(drx_glsl *glsl);

/* Adds dimensions of size 1 before dimension `at`, up to `rank`. */
drx_tensor drx_matrix_widen(const drx_tensor *tensor, uint32_t at, uint32_t rank);

#endif
