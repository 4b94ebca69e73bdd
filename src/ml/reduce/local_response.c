#include "ml/reduce/local_response.h"

#include "base/error.h"
#include "ml/glsl.h"
#include "ml/reduce/fold.h"

extern const char drx_glsl_reduce_local_response[];

enum { THREADS = 128 };

static drx_status finish(drx_glsl *glsl, const drx_operator *op, const char *name)
{
    const drx_tensor *x = drx_operator_tensor(op, "InputTensor");
    uint32_t size = drx_operator_uint(op, "LocalSize");
    uint32_t groups = (uint32_t)drx_ceil_div(drx_tensor_count(x), THREADS);
    drx_glsl_tensor(glsl, "x", x, DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "gradient", drx_operator_tensor(op, "InputGradientTensor"),
                    DRX_ACCESS_READ);
    drx_glsl_define(&glsl->text, "THREADS", THREADS);
    drx_glsl_define(&glsl->text, "GROUPS", groups);
    drx_glsl_define(&glsl->text, "BEFORE", (size - 1) / 2);
    drx_glsl_define(&glsl->text, "AFTER", size / 2);
    drx_fold_define(&glsl->text, "CROSS_CHANNEL", drx_operator_uint(op, "CrossChannel") != 0);
    drx_fold_define_float(&glsl->text, "ALPHA", op, "Alpha");
    drx_fold_define_float(&glsl->text, "BETA", op, "Beta");
    drx_fold_define_float(&glsl->text, "BIAS", op, "Bias");
    drx_text_puts(&glsl->text, drx_glsl_reduce_local_response);
    return drx_glsl_dispatch(glsl, name, groups, 0);
}

drx_status drx_local_response_plan(drx_planner *planner, const drx_operator *op)
{
    drx_glsl glsl = {.planner = planner};
    drx_glsl_result(&glsl, "y", op, NULL);
    if (!drx_operator_has(op, "InputGradientTensor"))
        return finish(&glsl, op, "local_response");

    const drx_tensor *x = drx_operator_tensor(op, "InputTensor");
    const drx_tensor divisor =
        drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_FLOAT32, 4, x->sizes);
    const drx_tensor weight =
        drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_FLOAT32, 4, x->sizes);
    drx_glsl first = {.planner = planner};
    drx_glsl_tensor(&first, "divisor", &divisor, DRX_ACCESS_WRITE);
    drx_glsl_tensor(&first, "weight", &weight, DRX_ACCESS_WRITE);
    drx_text_puts(&first.text, "#define PASS_WEIGHS\n");
    drx_status status = finish(&first, op, "local_response_weights");
    if (status != DRX_OK)
        glsl.status = status;
    drx_glsl_tensor(&glsl, "divisor", &divisor, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "weight", &weight, DRX_ACCESS_READ);
    drx_text_puts(&glsl.text, "#define PASS_GATHERS\n");
    return finish(&glsl, op, "local_response_gradient");
}
