#include "ml/pointwise/elementwise.h"

#include "base/error.h"

drx_status drx_elementwise_check_scalars(const drx_operator *op, uint32_t data_type)
{
    for (uint32_t f = 0; f < op->row->info.field_count && data_type; f++) {
        const char *name = op->row->fields[f].type_field;
        if (name && drx_operator_uint(op, name) != data_type)
            return drx_fail(DRX_INVALID_ARGUMENT, "%s is %s; it must be %s, to match the output",
                            name, drx_data_type_get(drx_operator_uint(op, name))->name,
                            drx_data_type_get(data_type)->name);
    }
    return DRX_OK;
}

drx_status drx_elementwise_check_single(const drx_operand *operand, uint32_t rank)
{
    const drx_tensor_shape one = {.rank = rank, .sizes = {1, 1, 1, 1, 1, 1, 1, 1}};
    return drx_operand_present(operand) ? drx_operand_match_sizes(operand, &one, "a single element")
                                        : DRX_OK;
}

/* An element-wise row starts with its inputs, so field N describes operand N. */
drx_status drx_elementwise_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_row *row = op->row;
    const drx_formula *formula = row->detail;
    const drx_operand *first = &op->operands[0], *typed = NULL;
    uint32_t chosen = outputs[0].data_type;
    outputs[0] = drx_operand_shape(first);
    for (uint32_t i = 0; i < op->input_count; i++) {
        const drx_operand *operand = &op->operands[i];
        if (!drx_operand_present(operand))
            continue;
        DRX_TRY(drx_operand_match_sizes(operand, &outputs[0], first->name));
        if (row->fields[i].data_types != row->types)
            continue;
        typed = typed ? typed : operand;
        if (!formula->mixes_types)
            DRX_TRY(drx_operand_match_type(operand, typed->tensor.data_type, typed->name));
    }

    const drx_field_info *output = &row->fields[op->input_count];
    if (typed && !output->chosen)
        outputs[0].data_type = typed->tensor.data_type;
    else if (chosen || row->info.type == DML_OPERATOR_CAST)
        outputs[0].data_type = chosen;
    else
        outputs[0].data_type = DML_TENSOR_DATA_TYPE_UINT8;
    if (drx_operator_attribute(op, "FusedActivation").activation &&
        !(DRX_TYPES_FLOAT >> outputs[0].data_type & 1))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "FusedActivation: the tensors are %s; it needs FLOAT32 or FLOAT16",
                        drx_data_type_get(outputs[0].data_type)->name);
    return drx_elementwise_check_scalars(op, outputs[0].data_type);
}

uint32_t drx_elementwise_input(drx_chain *chain, const drx_operand *operand, const drx_tensor *like)
{
    if (!drx_operand_present(operand))
        return DRX_CHAIN_ABSENT;
    drx_tensor repeated = drx_tensor_broadcast(&operand->tensor, like->sizes);
    return drx_chain_input(chain, &repeated);
}

drx_status drx_elementwise_finish(drx_planner *planner, const drx_operator *op, drx_chain *chain,
                                  const uint32_t *arguments, uint32_t count,
                                  const drx_tensor *output)
{
    uint32_t result =
        drx_chain_compute(chain, op, op->row->detail, output->data_type, arguments, count);
    drx_chain_output(chain, result, output);
    return drx_chain_plan(planner, chain);
}

drx_status drx_elementwise_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &op->operands[op->input_count].tensor;
    drx_chain chain = {0};
    uint32_t arguments[DRX_CHAIN_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < op->input_count; i++)
        arguments[i] = drx_elementwise_input(&chain, &op->operands[i], output);
    return drx_elementwise_finish(planner, op, &chain, arguments, op->input_count, output);
}
