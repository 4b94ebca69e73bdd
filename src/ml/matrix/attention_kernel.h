/* Choosing and printing the kernel that gives attention's result. */
#ifndef DRX_ML_MATRIX_ATTENTION_KERNEL_H
#define DRX_ML_MATRIX_ATTENTION_KERNEL_H

#include "ml/glsl.h"
#include "ml/matrix/attention.h"

typedef enum drx_attention_path {
    DRX_ATTENTION_TILES, /* portable, for anything */
    DRX_ATTENTION_THIN,  /* portable, for a few rows */
    DRX_ATTENTION_CORES, /* KHR_cooperative_matrix */
    DRX_ATTENTION_CORES2 /* NV_cooperative_matrix2 as well */
} drx_attention_path;

/* A row is a query in one of the heads that share a key head. */
typedef struct drx_attention_kernel {
    drx_attention_path path;
    uint32_t rows, keys; /* in a tile */
    uint32_t splits;     /* groups that share a row's keys */
    uint32_t waves;      /* in a group, on tensor cores */
    uint32_t stages;     /* tiles of keys in shared memory, on tensor cores */
} drx_attention_kernel;

/* `attention` has the past keys and values that the kernel will read, even if they lie in place. */
drx_status drx_attention_choose(const drx_planner *planner, const drx_attention *attention,
                                drx_attention_kernel *out);

/* Ends `glsl`, which has the tensors and the scores. `y` is where the kernel writes. */
drx_status drx_attention_dispatch(drx_glsl *glsl, const drx_attention *attention,
                                  const drx_attention_kernel *kernel, const drx_tensor *y);

#endif
