/* A product of matrices, as a form of the matrix kernels. */
#include "base/error.h"
#include "ml/matrix/cores.h"

extern const char drx_glsl_matrix_product[];

/* The tensors that have a product's dimensions. Those that are absent are zeroed. */
enum { A, Y, C, B, B_SCALE, B_ZERO_POINT, TENSORS };
enum { ROWS = 2, COLUMNS };

static drx_matrix_layout layout_of(const drx_tensor *tensor, drx_matrix_axis rows,
                                   drx_matrix_axis columns)
{
    /* A dimension that repeats has no neighbours to load together. */
    bool rows_move = tensor->sizes[ROWS] > 1 && tensor->strides[ROWS];
    bool columns_move = tensor->sizes[COLUMNS] > 1 && tensor->strides[COLUMNS];
    bool by_rows = rows_move && (!columns_move || tensor->strides[ROWS] < tensor->strides[COLUMNS]);
    uint32_t d = by_rows ? ROWS : COLUMNS, run = 128 / drx_data_type_get(tensor->data_type)->bits;
    while (run > 1 && (tensor->sizes[d] % run || !drx_tensor_has_vectors(tensor, d, run)))
        run /= 2;
    drx_matrix_layout layout = {.along = by_rows ? rows : columns, .vectors = run >= 4, .run = run};
    bool bytes = drx_data_type_get(tensor->data_type)->bits == 8;
    layout.chunks = drx_tensor_has_vectors(tensor, d, bytes ? 16 : 8) &&
                    (layout.along == DRX_MATRIX_K || (!bytes && tensor->sizes[d] % 8 == 0));
    return layout;
}

static bool varies_by_row(const drx_quantized *tensor)
{
    return (tensor->scale && drx_tensor_count(tensor->scale) > 1) ||
           (tensor->zero_point && drx_tensor_count(tensor->zero_point) > 1);
}

/* Makes more rows of a dimension of the batch that shares b, so that b is read once for all. The
 * output's elements keep their numbers. */
static bool join_rows(drx_tensor tensors[TENSORS], uint32_t d)
{
    uint32_t count = tensors[Y].sizes[d], rows = tensors[Y].sizes[ROWS];
    if (count == 1)
        return true;
    for (uint32_t t = 0; t < TENSORS; t++) {
        const uint32_t *strides = tensors[t].strides;
        if (t >= B ? strides[d] != 0 : rows > 1 && strides[d] != (uint64_t)rows * strides[ROWS])
            return false;
    }
    for (uint32_t t = 0; t < TENSORS; t++) {
        tensors[t].sizes[d] = 1;
        if (t < B) {
            tensors[t].sizes[ROWS] *= count;
            tensors[t].strides[ROWS] = tensors[t].strides[rows > 1 ? ROWS : d];
        }
    }
    return true;
}

static void describe(drx_matrix *matrix, const drx_tensor tensors[TENSORS])
{
    matrix->batches = tensors[Y].sizes[0] * tensors[Y].sizes[1];
    matrix->m = tensors[Y].sizes[ROWS];
    matrix->n = tensors[Y].sizes[COLUMNS];
    matrix->k = tensors[A].sizes[COLUMNS];
    matrix->a = layout_of(&tensors[A], DRX_MATRIX_M, DRX_MATRIX_K);
    matrix->b = layout_of(&tensors[B], DRX_MATRIX_K, DRX_MATRIX_N);
    matrix->y = layout_of(&tensors[Y], DRX_MATRIX_M, DRX_MATRIX_N);
    if (matrix->operands.b.block)
        matrix->b.chunks = false;
    matrix->is_product = true;
    matrix->runs = tensors[Y];
    matrix->run_dimension = matrix->y.along == DRX_MATRIX_M ? ROWS : COLUMNS;
    matrix->c_has_runs =
        tensors[C].rank && drx_tensor_has_vectors(&tensors[C], matrix->run_dimension, 4);
}

drx_status drx_product_plan(drx_planner *planner, const drx_matrix_operands *operands)
{
    drx_matrix matrix = {.name = "product", .form = drx_glsl_matrix_product, .operands = *operands};
    drx_matrix_operands *own = &matrix.operands;
    const drx_tensor **places[TENSORS] = {&own->a.values, &own->y.values, &own->c,
                                          &own->b.values, &own->b.scale,  &own->b.zero_point};
    drx_tensor tensors[TENSORS] = {0};
    for (uint32_t t = 0; t < (own->b.block ? TENSORS : B_SCALE); t++) {
        if (*places[t]) {
            tensors[t] = drx_matrix_widen(*places[t], 0, 4);
            *places[t] = &tensors[t];
        }
    }
    if (!varies_by_row(&own->a) && !varies_by_row(&own->y) && join_rows(tensors, 1))
        join_rows(tensors, 0);

    describe(&matrix, tensors);
    uint32_t lanes = drx_cores_lanes(&matrix);
    if (!matrix.a.chunks && drx_cores_want_copy(planner, &matrix, matrix.n))
        DRX_TRY(drx_cores_copy(planner, &tensors[A], COLUMNS, lanes));
    if (!matrix.b.chunks && !own->b.block && drx_cores_want_copy(planner, &matrix, matrix.m))
        DRX_TRY(drx_cores_copy(planner, &tensors[B], ROWS, lanes));
    describe(&matrix, tensors);
    return drx_matrix_dispatch(&(drx_glsl){.planner = planner}, &matrix);
}
