#include "ml/move/rules.h"

#include "base/error.h"

drx_status drx_move_check_range(const drx_operator *op, const char *field, uint32_t least,
                                uint32_t most, const char *why)
{
    uint32_t value = drx_operator_uint(op, field);
    if (value >= least && value <= most)
        return DRX_OK;
    const char *bound = value < least ? "at least " : "at most ";
    return drx_fail(DRX_INVALID_ARGUMENT, "%s is %" PRIu32 "; it must be %s%" PRIu32 ", %s", field,
                    value, least == most ? "" : bound, value < least ? least : most, why);
}

drx_status drx_move_check_count(const drx_operator *op, const char *field)
{
    uint32_t rank = op->operands[0].tensor.rank;
    return drx_move_check_range(op, field, rank, rank, "the input's DimensionCount");
}

drx_status drx_move_check_nonzero(const drx_operator *op, const char *field, uint32_t count)
{
    const uint32_t *values = drx_operator_attribute(op, field).uints;
    for (uint32_t d = 0; values && d < count; d++)
        if (!values[d])
            return drx_fail(DRX_INVALID_ARGUMENT, "%s[%" PRIu32 "] is 0; it must not be", field, d);
    return DRX_OK;
}

drx_status drx_move_check_area(const drx_operator *op, const char *field)
{
    DML_SIZE_2D size = drx_operator_attribute(op, field).size_2d;
    if (!size.Width || !size.Height)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s is 0; it must not be", field,
                        size.Width ? "Height" : "Width");
    return DRX_OK;
}

static drx_status check_rank(const char *name, uint32_t rank, uint32_t wanted)
{
    if (rank != wanted)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: DimensionCount is %" PRIu32 "; it must be %" PRIu32
                        ", to match the input",
                        name, rank, wanted);
    return DRX_OK;
}

drx_status drx_move_check_rank(const drx_operator *op, const drx_operand *operand)
{
    return check_rank(operand->name, operand->tensor.rank, op->operands[0].tensor.rank);
}

drx_status drx_move_check_leading(const drx_operand *operand, uint32_t kept)
{
    for (uint32_t d = 0; d + kept < operand->tensor.rank; d++)
        if (operand->tensor.sizes[d] != 1)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s: Sizes[%" PRIu32 "] is %" PRIu32
                            "; it must be 1, as only the last %" PRIu32 " dimensions count",
                            operand->name, d, operand->tensor.sizes[d], kept);
    return DRX_OK;
}

drx_status drx_move_check_chosen(const drx_operand *output, const drx_tensor_shape *shape,
                                 uint32_t rank)
{
    if (!shape->rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: its Sizes must be given; no other field implies them", output->name);
    return check_rank(output->name, shape->rank, rank);
}

drx_status drx_move_set_size(drx_tensor_shape *shape, uint32_t dimension, uint64_t size,
                             const char *cause)
{
    if (size > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "with this %s, the result's Sizes[%" PRIu32 "] is %" PRIu64
                        "; the limit is %" PRIu32,
                        cause, dimension, size, UINT32_MAX);
    shape->sizes[dimension] = (uint32_t)size;
    return DRX_OK;
}
