/* A product of matrices, as a form of the matrix kernels. */
#include "ml/matrix/matrix_plan.h"

extern const char drx_glsl_matrix_product[];

static drx_tensor as_batch(const drx_tensor *tensor)
{
    return drx_matrix_widen(tensor, 0, 4);
}

static drx_matrix_layout layout_of(const drx_tensor *tensor, drx_matrix_axis rows,
                                   drx_matrix_axis columns)
{
    /* A dimension that repeats has no neighbours to load together. */
    bool rows_move = tensor->sizes[2] > 1 && tensor->strides[2];
    bool columns_move = tensor->sizes[3] > 1 && tensor->strides[3];
    uint32_t d = rows_move && (!columns_move || tensor->strides[2] < tensor->strides[3]) ? 2 : 3;
    return (drx_matrix_layout){
        .along = d == 2 ? rows : columns,
        .vectors = tensor->sizes[d] % 4 == 0 && drx_tensor_has_vectors(tensor, d, 4),
    };
}

drx_status drx_product_plan(drx_planner *planner, const drx_matrix_operands *operands)
{
    const drx_tensor a = as_batch(operands->a.values), b = as_batch(operands->b.values),
                     y = as_batch(operands->y.values), c = operands->c ? as_batch(operands->c) : y;
    drx_matrix matrix = {
        .name = "product",
        .form = drx_glsl_matrix_product,
        .operands = *operands,
        .batches = y.sizes[0] * y.sizes[1],
        .m = y.sizes[2],
        .n = y.sizes[3],
        .k = a.sizes[3],
        .a = layout_of(&a, DRX_MATRIX_M, DRX_MATRIX_K),
        .b = layout_of(&b, DRX_MATRIX_K, DRX_MATRIX_N),
        .y = layout_of(&y, DRX_MATRIX_M, DRX_MATRIX_N),
    };
    matrix.operands.a.values = &a;
    matrix.operands.b.values = &b;
    matrix.operands.y.values = &y;
    matrix.operands.c = operands->c ? &c : NULL;
    return drx_matrix_dispatch(&(drx_glsl){.planner = planner}, &matrix);
}
