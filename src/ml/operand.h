/* One tensor field of an operator, checked against the rules that hold for every tensor. */
#ifndef DRX_ML_OPERAND_H
#define DRX_ML_OPERAND_H

#include "ml/data_type.h"
#include "ml/tensor.h"

typedef struct drx_operand {
    const char *name; /* the field's, or "InputTensors[2]" in an array */
    drx_tensor tensor;
    uint64_t total_bytes; /* that a binding must cover */
    uint32_t alignment;   /* of a binding's offset */
    bool owned;
} drx_operand;

/* Fills all but the name, the slot and the offset. Errors leave the field's name to the caller. */
drx_status drx_operand_read(const drx_field_info *field, const DML_TENSOR_DESC *desc,
                            drx_operand *out);

/* Fills what the field has as `chosen` and the desc does not leave open. */
drx_status drx_operand_read_choices(const drx_field_info *field, const DML_TENSOR_DESC *desc,
                                    drx_tensor_shape *out);

static inline bool drx_operand_present(const drx_operand *operand)
{
    return operand->tensor.data_type != DML_TENSOR_DATA_TYPE_UNKNOWN;
}

/* The bytes from the first element to the end of the last, not rounded up. */
uint64_t drx_operand_span(const drx_operand *operand);

drx_tensor_shape drx_operand_shape(const drx_operand *operand);

/* Refuses another type, rank or size than `shape` has. `whose` says where that comes from. */
drx_status drx_operand_match(const drx_operand *operand, const drx_tensor_shape *shape,
                             const char *whose);

/* The two halves of that, and a looser rule: each size is the shape's, or 1. */
drx_status drx_operand_match_type(const drx_operand *operand, uint32_t data_type,
                                  const char *whose);
drx_status drx_operand_match_sizes(const drx_operand *operand, const drx_tensor_shape *shape,
                                   const char *whose);
drx_status drx_operand_match_broadcast(const drx_operand *operand, const drx_tensor_shape *shape,
                                       const char *whose);

/* Refuses an axis, given by the field `field`, that the operand lacks. */
drx_status drx_operand_check_axis(const drx_operand *operand, const char *field, uint32_t axis);

#endif
