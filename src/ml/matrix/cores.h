/* The matrix kernels that run on tensor cores, and what they share. */
#ifndef DRX_ML_MATRIX_CORES_H
#define DRX_ML_MATRIX_CORES_H

#include "ml/matrix/matrix_plan.h"

enum { DRX_CHUNK_BYTES = 16 };

/* The output's sides as kernels/matrix_sides.glsl has them. */
static inline bool drx_matrix_columns_are_m(const drx_matrix *matrix)
{
    return matrix->y.along == DRX_MATRIX_M || matrix->y.along == DRX_MATRIX_BATCH;
}

static inline uint32_t drx_matrix_rows(const drx_matrix *matrix)
{
    return drx_matrix_columns_are_m(matrix) ? matrix->n : matrix->m;
}

static inline uint32_t drx_matrix_columns(const drx_matrix *matrix)
{
    return drx_matrix_columns_are_m(matrix) ? matrix->m : matrix->n;
}

/* What a wave multiplies at once. Zeroed where the tier or the types keep off the tensor cores. */
drx_matrix_shape drx_cores_fragment(const drx_planner *planner, const drx_matrix *matrix);

/* The operands' elements in a chunk of shared memory, where they are float16 or bytes. */
uint32_t drx_cores_lanes(const drx_matrix *matrix);

/* Whether to copy an operand that has no chunks, each of whose elements is used `reuse` times. */
bool drx_cores_want_copy(const drx_planner *planner, const drx_matrix *matrix, uint64_t reuse);

/* Replaces the tensor by a temporary copy that has whole chunks along `inner`. */
drx_status drx_cores_copy(drx_planner *planner, drx_tensor *tensor, uint32_t inner, uint32_t lanes);

/* The same for floats, but zeros bring `inner` up to `size`, a multiple of 4. The copy must have
 * fewer than 2^32 elements. */
drx_status drx_cores_pad(drx_planner *planner, drx_tensor *tensor, uint32_t inner, uint32_t size);

/* Declares the tensors, the form and kernels/matrix_sides.glsl. `partial` holds the sums of a split
 * product, and is NULL otherwise. Returns RUN. */
uint32_t drx_cores_declare(drx_glsl *glsl, const drx_matrix *matrix, const drx_plan_range *partial);

/* How kernels/matrix_waves.glsl shares out its work; it explains the fields. */
typedef struct drx_wave_tiling {
    uint32_t rows, columns, k;
    uint32_t down, across, slices;
    uint32_t threads, splits;
    bool overlaps;
    double ns; /* predicted */
} drx_wave_tiling;

/* Where an operand's tile lies in shared memory, in chunks. */
typedef struct drx_wave_operand {
    uint32_t lines, pitch, size;
} drx_wave_operand;

drx_wave_operand drx_wave_operand_of(const drx_matrix *matrix, const drx_wave_tiling *tiling,
                                     drx_matrix_axis side);
uint32_t drx_wave_shared_chunks(const drx_matrix *matrix, const drx_wave_tiling *tiling,
                                drx_matrix_shape fragment);
uint64_t drx_wave_groups(const drx_matrix *matrix, const drx_wave_tiling *tiling);
uint64_t drx_wave_partial_bytes(const drx_matrix *matrix, const drx_wave_tiling *tiling);

/* The tile of kernels/matrix_groups.glsl. */
typedef struct drx_group_tiling {
    uint32_t m, n, k, threads;
    double ns; /* predicted */
} drx_group_tiling;

/* False where no candidate can do the work. */
bool drx_wave_tiling_choose(drx_planner *planner, const drx_matrix *matrix, drx_wave_tiling *out);
bool drx_group_tiling_choose(drx_planner *planner, const drx_matrix *matrix, drx_group_tiling *out);

/* Adds up and finishes the parts of a split product, and ends `glsl`. */
drx_status drx_split_dispatch_sum(drx_glsl *glsl, const drx_matrix *matrix, uint32_t splits,
                                  drx_plan_range partial);

/* Each ends `glsl`, as drx_matrix_dispatch() does. */
drx_status drx_waves_dispatch(drx_glsl *glsl, const drx_matrix *matrix,
                              const drx_wave_tiling *tiling);
drx_status drx_groups_dispatch(drx_glsl *glsl, const drx_matrix *matrix,
                               const drx_group_tiling *tiling);

#endif
