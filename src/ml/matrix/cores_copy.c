/* Copies of operands that tensor cores would otherwise gather element by element. */
#include "ml/matrix/cores.h"
#include "ml/tuning.h"

extern const char drx_glsl_matrix_pad[];

/* A copy costs a pass over the operand and a barrier, and gathering costs at every use. */
enum { COPY_REUSE = 256, COPY_TERMS = 1 << 27 };

enum { PAD_THREADS = 256 };

bool drx_cores_want_copy(const drx_planner *planner, const drx_matrix *matrix, uint64_t reuse)
{
    double terms = (double)matrix->batches * matrix->m * matrix->n * matrix->k;
    return drx_cores_fragment(planner, matrix).m &&
           drx_tuning_get(planner->tuning, DRX_KNOB_MATRIX_COPY,
                          reuse >= COPY_REUSE && terms >= (double)COPY_TERMS);
}

drx_status drx_cores_copy(drx_planner *planner, drx_tensor *tensor, uint32_t inner, uint32_t lanes)
{
    uint32_t sizes[DRX_MAX_RANK], strides[DRX_MAX_RANK];
    uint64_t inside = drx_round_up(tensor->sizes[inner], lanes);
    for (uint32_t d = tensor->rank; d-- > 0;) {
        sizes[d] = d == inner || tensor->strides[d] ? tensor->sizes[d] : 1;
        strides[d] = d == inner ? 1 : (uint32_t)inside;
        inside *= d == inner ? 1 : sizes[d];
    }
    if (inside > UINT32_MAX)
        return DRX_OK; /* the kernel gathers instead */
    const drx_tensor from = drx_tensor_view(tensor, 0, tensor->rank, sizes, tensor->strides);
    const drx_tensor room =
        drx_planner_tensor(planner, tensor->data_type, 1, (const uint32_t[]){(uint32_t)inside});
    const drx_tensor to = drx_tensor_view(&room, 0, tensor->rank, sizes, strides);
    const drx_inner_operator copy = {
        .desc = {DML_OPERATOR_ELEMENT_WISE_IDENTITY,
                 &(const DML_ELEMENT_WISE_IDENTITY_OPERATOR_DESC){0}},
        .tensors = (const drx_tensor *[]){&from, &to},
    };
    *tensor = drx_tensor_broadcast(&to, tensor->sizes);
    return drx_plan_inner(planner, &copy);
}

drx_status drx_cores_pad(drx_planner *planner, drx_tensor *tensor, uint32_t inner, uint32_t size)
{
    uint32_t last = tensor->rank - 1, order[DRX_MAX_RANK], sizes[DRX_MAX_RANK],
             strides[DRX_MAX_RANK];
    for (uint32_t d = 0; d <= last; d++) {
        order[d] = d == last ? inner : d + (d >= inner);
        sizes[d] = tensor->sizes[order[d]];
        strides[d] = tensor->strides[order[d]];
    }
    const drx_tensor from = drx_tensor_view(tensor, 0, tensor->rank, sizes, strides);
    sizes[last] = size;
    const drx_tensor to = drx_planner_tensor(planner, tensor->data_type, tensor->rank, sizes);
    *tensor = to;
    for (uint32_t d = 0; d <= last; d++) {
        tensor->sizes[order[d]] = to.sizes[d];
        tensor->strides[order[d]] = to.strides[d];
    }

    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "from", &from, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "to", &to, DRX_ACCESS_WRITE);
    drx_glsl_define(&glsl.text, "THREADS", PAD_THREADS);
    drx_text_puts(&glsl.text, drx_glsl_matrix_pad);
    uint64_t groups = drx_ceil_div(drx_tensor_count(&to) / 4, PAD_THREADS);
    return drx_glsl_dispatch(&glsl, "matrix_pad", groups, 0);
}
