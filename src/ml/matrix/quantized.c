#include "ml/matrix/quantized.h"

#include "base/error.h"

#include <stdio.h>

static const drx_operand *part_of(const drx_operator *op, const char *prefix, const char *part)
{
    char name[32];
    snprintf(name, sizeof name, "%s%sTensor", prefix, part);
    return drx_operator_operand(op, name);
}

static const drx_tensor *tensor_of(const drx_operand *operand)
{
    return operand ? &operand->tensor : NULL;
}

drx_quantized drx_quantized_get(const drx_operator *op, const char *prefix)
{
    return (drx_quantized){.values = tensor_of(part_of(op, prefix, "")),
                           .scale = tensor_of(part_of(op, prefix, "Scale")),
                           .zero_point = tensor_of(part_of(op, prefix, "ZeroPoint"))};
}

static drx_status check_channels(const drx_operand *operand, int axis, uint32_t channels)
{
    if (!operand)
        return DRX_OK;
    drx_tensor_shape shape = drx_operand_shape(operand);
    int rank = (int)shape.rank;
    int own = rank == 1 ? 0 : (axis + rank) % rank;
    for (int d = 0; d < rank; d++)
        shape.sizes[d] = d == own ? channels : 1;
    return drx_operand_match_broadcast(operand, &shape, "what it quantises");
}

drx_status drx_quantized_check(const drx_operator *op, const char *prefix, int axis,
                               uint32_t channels)
{
    const drx_operand *values = part_of(op, prefix, "");
    const drx_operand *zero_point = part_of(op, prefix, "ZeroPoint");
    if (values && zero_point)
        DRX_TRY(drx_operand_match_type(zero_point, values->tensor.data_type, values->name));
    DRX_TRY(check_channels(part_of(op, prefix, "Scale"), axis, channels));
    return check_channels(zero_point, axis, channels);
}

drx_status drx_quantized_output_type(const drx_operator *op, drx_tensor_shape *output)
{
    const drx_operand *zero_point = drx_operator_operand(op, "OutputZeroPointTensor");
    if (output->data_type == DML_TENSOR_DATA_TYPE_UNKNOWN)
        output->data_type = (zero_point ? zero_point : &op->operands[0])->tensor.data_type;
    return zero_point ? drx_operand_match_type(zero_point, output->data_type, "OutputTensor")
                      : DRX_OK;
}
