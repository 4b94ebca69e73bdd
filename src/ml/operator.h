/* A checked copy of an operator's desc, as families see it. */
#ifndef DRX_ML_OPERATOR_H
#define DRX_ML_OPERATOR_H

#include "ml/operand.h"
#include "ml/table.h"

/* A field's value. Pointers are NULL where an optional field is absent or an array is empty. */
typedef union drx_attribute {
    uint64_t scalar; /* the bits of a DML_SCALAR_UNION, with zeros beyond those of its type */
    uint32_t bits;   /* a UINT, an enum, a BOOL, or the bit pattern of a FLOAT */
    int32_t integer;
    float real;
    DML_SIZE_2D size_2d;
    const uint32_t *uints;
    const int32_t *ints;
    const float *floats;
    const DML_SCALE_BIAS *scale_bias;
    const drx_operator *activation; /* or an array of them; their tensors are absent */
    uint32_t operand;               /* a tensor's index, or that of an array's first */
} drx_attribute;

/* A plan has a slot for each operand, then one for the temporary buffer and one for the persistent
 * buffer. Planners find a tensor by its own slot and offset, so they can be given a copy of an
 * operator whose operands lie elsewhere, as owned tensors and those of a graph do. */
struct drx_operator {
    const drx_row *row;
    drx_attribute *attributes; /* one for each of the row's fields */
    /* The inputs, then the outputs, with absent ones and each element of an array. */
    drx_operand *operands;
    uint32_t input_count, output_count;
    bool inferring;                      /* its outputs are being inferred, so all are absent */
    const struct drx_epilogue *epilogue; /* NULL, unless the row takes one; see glsl.h */
    const void *dml_tag;                 /* drx_operator_as_dml() points here */
    drx_arena arena;
};

/* The inverse of drx_operator_as_dml(); NULL for NULL, and for a cast handle or a COM object. */
const drx_operator *drx_operator_from_dml(const struct IDMLOperator *pointer);

static inline uint32_t drx_operator_temporary_slot(const drx_operator *op)
{
    return op->input_count + op->output_count;
}

/* Zeroed where the row has no field of that name, so that an operator's versions can share code. */
drx_attribute drx_operator_attribute(const drx_operator *op, const char *name);

static inline bool drx_operator_has(const drx_operator *op, const char *name)
{
    return drx_row_field(op->row, name) != NULL;
}

/* A UINT, an enum or a BOOL. */
static inline uint32_t drx_operator_uint(const drx_operator *op, const char *name)
{
    return drx_operator_attribute(op, name).bits;
}

/* A tensor field, or the first element of an array. NULL where it is absent or the row lacks it. */
const drx_operand *drx_operator_operand(const drx_operator *op, const char *name);
const drx_tensor *drx_operator_tensor(const drx_operator *op, const char *name);

/* An operator that runs as a part of another. */
typedef struct drx_inner_operator {
    DML_OPERATOR_DESC desc; /* its tensor fields are not read */
    /* One for each operand: the inputs, then the outputs; NULL for an absent one. */
    const drx_tensor *const *tensors;
    const drx_operator *activation; /* optional; stands for the desc's FusedActivation */
    const struct drx_epilogue *epilogue;
} drx_inner_operator;

/* Checks the operator and adds its steps. */
drx_status drx_plan_inner(drx_planner *planner, const drx_inner_operator *inner);

#endif
