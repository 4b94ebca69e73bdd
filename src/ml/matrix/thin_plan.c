/* Sharing out a product that has too few rows or columns for tiles. */
#include "ml/matrix/paths.h"
#include "ml/tune/choice.h"

extern const char drx_glsl_matrix_thin[];

enum { THIN_THREADS = 128 /* in a group */ };

uint32_t drx_matrix_print_thin(drx_glsl *glsl, const drx_matrix *matrix)
{
    uint64_t outputs = (uint64_t)matrix->batches * matrix->m * matrix->n;
    bool adjacent = (matrix->m > matrix->n ? matrix->a : matrix->b).along == DRX_MATRIX_K &&
                    matrix->y.along != DRX_MATRIX_BATCH;
    /* Enough threads to fill the device, and enough neighbours to fill a memory transaction. */
    uint64_t wanted =
        drx_ceil_div((uint64_t)drx_compute_units(glsl->planner->device) * 2048, outputs);
    if (adjacent)
        wanted = DRX_MAX(wanted, 32);
    else if (outputs >= THIN_THREADS)
        wanted = DRX_MIN(wanted, THIN_THREADS / 8);
    /* A thread counts past its last turn, which must not wrap. */
    uint32_t parts = matrix->k > INT32_MAX ? 2 : 1;
    while (parts < wanted && parts < THIN_THREADS && parts * 16 <= matrix->k)
        parts *= 2;

    drx_glsl_define(&glsl->text, "THREADS", THIN_THREADS);
    drx_glsl_define(&glsl->text, "PARTS", parts);
    drx_text_printf(&glsl->text, "#define PARTS_ADJACENT %d\n%s", adjacent, drx_glsl_matrix_thin);
    return (uint32_t)drx_ceil_div(outputs, THIN_THREADS / parts);
}
