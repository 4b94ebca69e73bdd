/* The operator table: a row for each operator, in a file for each family.
 *
 * Checking, copying, introspection and docs/operators.md all come from the rows.
 */
#ifndef DRX_ML_TABLE_H
#define DRX_ML_TABLE_H

#include "ml/data_type.h"
#include "ml/enums.h"
#include "ml/planner.h"

#include <directrix/operator.h>

typedef struct drx_family drx_family;

/* Checks the rules that join inputs and attributes, and gives the shape of each output, absent ones
 * included. Each field is valid by itself. `outputs` starts with what the caller has chosen (see
 * drx_field_info.chosen) and is otherwise zeroed; a type or rank that stays 0 is reported as one
 * that must be given. The caller compares the shapes with the outputs that are present. */
typedef drx_status drx_shape_rule(const drx_operator *op, drx_tensor_shape *outputs);

/* Adds the steps that run a valid operator. */
typedef drx_status drx_plan_rule(drx_planner *planner, const drx_operator *op);

/* Rows are completed on first use with all that can be derived, such as offsets and sizes. */
typedef struct drx_row {
    drx_operator_info info;
    drx_field_info *fields;
    /* For the tensor fields that give none of their own. The ranks default to the family's. */
    uint32_t types, min_rank, max_rank;
    /* Both default to the family's. A row with no planner is not listed, and is refused by name. */
    drx_shape_rule *shape;
    drx_plan_rule *plan;
    /* Every element of the first output is stored through drx_glsl_result()'s NAME_finish(). */
    bool takes_epilogue;
    uint32_t also_fuses[4]; /* operators that its FusedActivation may be, though not `fusable` */
    const void *detail;     /* the family's own facts about the operator */
    const drx_family *family;
} drx_row;

struct drx_family {
    const char *name;
    drx_row *rows;
    size_t row_count;
    uint32_t min_rank, max_rank;
    drx_shape_rule *shape;
    drx_plan_rule *plan;
};

/* clang-format off */
#define DRX_FAMILIES(X) \
    /* pointwise/ */ \
    X(arithmetic) X(logical) X(activation) X(update) X(generator) X(quantization) \
    /* reduce/ */ \
    X(selection) X(normalization) X(softmax) X(reduction) \
    /* scan/ */ \
    X(scan) \
    /* move/ */ \
    X(movement) X(pooling) X(resample) \
    /* matrix/ */ \
    X(product) X(convolution) X(recurrent) X(attention)
/* clang-format on */

#define DRX_DECLARE_FAMILY(id) extern const drx_family drx_family_##id;
DRX_FAMILIES(DRX_DECLARE_FAMILY)

/* DRX_UNSUPPORTED, by name, for an operator of DirectML's that has no planner. */
drx_status drx_row_find(uint32_t type, const drx_row **out);

/* NULL where the row has no field of that name. */
const drx_field_info *drx_row_field(const drx_row *row, const char *name);

/* For writing rows. */
#define DRX_OPERATOR(id, text)                                                                     \
    .info.name = #id, .info.type = DML_OPERATOR_##id, .info.summary = (text)
#define DRX_FIELDS(...)                                                                            \
    .fields = (drx_field_info[]){__VA_ARGS__},                                                     \
    .info.field_count = DRX_COUNT(((drx_field_info[]){__VA_ARGS__}))

/* A field's name may be followed by more of drx_field_info:
 *     DRX_FIELD(INPUT, IndicesTensor, .data_types = DRX_TYPES_INDEX, DRX_RANKS(1, 4)) */
/* clang-format off */
#define DRX_FIELD(how, ...) DRX_FIELD_WITH(how, __VA_ARGS__, )
#define DRX_FIELD_WITH(how, id, ...) {.name = #id, .kind = DRX_FIELD_##how, __VA_ARGS__}
#define DRX_OPTIONAL(how, ...) DRX_FIELD(how, __VA_ARGS__, .optional = true)
#define DRX_ENUM_FIELD(type, ...) DRX_FIELD(ENUM, __VA_ARGS__, .enumeration = &drx_enum_##type.info)
#define DRX_ARRAY_FIELD(how, count, ...) DRX_FIELD(how, __VA_ARGS__, .count_field = #count)
#define DRX_SCALAR_FIELD(type, ...) DRX_FIELD(SCALAR, __VA_ARGS__, .type_field = #type)
#define DRX_DEFAULT(value) .has_default = true, .default_value = (value)
#define DRX_RANKS(least, most) .min_rank = (least), .max_rank = (most) /* also in a row */
/* clang-format on */

static inline bool drx_field_is_tensor(const drx_field_info *field)
{
    return field->kind == DRX_FIELD_INPUT || field->kind == DRX_FIELD_OUTPUT;
}

#endif
