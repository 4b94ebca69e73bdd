/* An element-wise operator is one GLSL expression, so that several compose in one kernel. */
#ifndef DRX_ML_FORMULA_H
#define DRX_ML_FORMULA_H

#include "ml/glsl.h"

enum { DRX_FORMULA_MAX_ARGUMENTS = 8 };

/* The `detail` of an element-wise row. An expression may use its arguments, the operator's plain
 * fields by name, and all that kernels/elementwise_stage.glsl and elementwise_math.glsl define. */
typedef struct drx_formula {
    const char *expression;
    const char *for_integers; /* where the first argument is one; default: `expression` */
    const char *for_nan;      /* where the only argument is NaN; default: NaN */
    /* Of the arguments; default: x alone, or a, b and so on. An absent argument is 0. */
    const char *names[DRX_FORMULA_MAX_ARGUMENTS];
    bool on_bits;     /* arguments and result are bit patterns, a uint or a uvec2 */
    bool uses_real;   /* it converts integers to REAL, which must then be wide enough */
    bool is_advanced; /* it uses kernels/elementwise_advanced.glsl */
    bool mixes_types; /* its inputs' types are independent */
} drx_formula;

#define DRX_FORMULA(...) .detail = (&(const drx_formula){.expression = __VA_ARGS__})

/* A formula with its fields and types. An absent argument's type is NULL. */
typedef struct drx_formula_stage {
    const drx_formula *formula;
    const drx_operator *op;
    const drx_data_type *result, *arguments[DRX_FORMULA_MAX_ARGUMENTS];
    uint32_t argument_count;
} drx_formula_stage;

/* Declares the function NAME, from the bits of the arguments that are present to those of the
 * result: ScaleBias, the formula, then the FusedActivation. It leaves no macro behind. */
void drx_formula_print(drx_glsl *glsl, const char *name, const drx_formula_stage *stage);

/* Declares NAME_decode() and NAME_encode(), between an element's bits and `type->computed`. */
void drx_formula_print_codec(drx_glsl *glsl, const char *name, const drx_data_type *type);

/* Declares `float NAME(float x)`. */
void drx_formula_print_activation(drx_glsl *glsl, const char *name, const drx_operator *activation);

static inline const char *drx_bits_type(const drx_data_type *type)
{
    return type->bits == 64 ? "uvec2" : "uint";
}

#endif
