#include "base/error.h"
#include "ml/glsl.h"
#include "ml/reduce/selection.h"

extern const char drx_glsl_reduce_nonzero[];

enum { THREADS = 128, RUN = 8 };

static drx_status add_pass(drx_planner *planner, const drx_operator *op, const drx_tensor *counts,
                           bool writes)
{
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", drx_operator_tensor(op, "InputTensor"),
                    DRX_ACCESS_READ | DRX_GLSL_BITS);
    drx_glsl_tensor(&glsl, "counts", counts, writes ? DRX_ACCESS_READ : DRX_ACCESS_WRITE);
    drx_glsl_tensor(&glsl, "total", writes ? drx_operator_tensor(op, "OutputCountTensor") : NULL,
                    DRX_ACCESS_WRITE);
    drx_glsl_tensor(&glsl, "coordinates",
                    writes ? drx_operator_tensor(op, "OutputCoordinatesTensor") : NULL,
                    DRX_ACCESS_WRITE);
    drx_glsl_define(&glsl.text, "THREADS", THREADS);
    drx_glsl_define(&glsl.text, "RUN", RUN);
    drx_text_puts(&glsl.text, drx_glsl_reduce_nonzero);
    return drx_glsl_dispatch(&glsl, writes ? "nonzero_coordinates" : "nonzero_count",
                             drx_ceil_div(counts->sizes[0], THREADS), 0);
}

drx_status drx_nonzero_plan(drx_planner *planner, const drx_operator *op)
{
    uint32_t runs = (uint32_t)drx_ceil_div(drx_tensor_count(&op->operands[0].tensor), RUN);
    const drx_tensor counts = drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_UINT32, 1, &runs);
    DRX_TRY(add_pass(planner, op, &counts, false));
    const DML_CUMULATIVE_SUMMATION_OPERATOR_DESC sum = {0};
    DRX_TRY(drx_plan_inner(
        planner, &(drx_inner_operator){.desc = {DML_OPERATOR_CUMULATIVE_SUMMATION, &sum},
                                       .tensors = (const drx_tensor *const[]){&counts, &counts}}));
    return add_pass(planner, op, &counts, true);
}
