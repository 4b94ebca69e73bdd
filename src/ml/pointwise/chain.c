#include "ml/pointwise/chain.h"

#include "ml/pointwise/elementwise.h"

#include <stdio.h>
#include <string.h>

bool drx_chain_accepts(const drx_operator *op)
{
    /* The quantised sum's scales are single elements. */
    return op->row->plan == drx_elementwise_plan &&
           op->row->info.type != DML_OPERATOR_ELEMENT_WISE_QUANTIZED_LINEAR_ADD;
}

static uint32_t add(drx_chain *chain, const drx_chain_value *value)
{
    if (chain->value_count == DRX_CHAIN_MAX_VALUES) {
        chain->full = true;
        return 0;
    }
    chain->values[chain->value_count] = *value;
    return chain->value_count++;
}

static bool has_room_for_tensor(drx_chain *chain)
{
    chain->full |= chain->input_count + chain->output_count == DRX_CHAIN_MAX_TENSORS;
    return !chain->full;
}

static bool are_same(const drx_tensor *a, const drx_tensor *b)
{
    size_t size = a->rank * sizeof *a->sizes;
    return a->slot == b->slot && a->offset == b->offset && a->data_type == b->data_type &&
           a->rank == b->rank && memcmp(a->sizes, b->sizes, size) == 0 &&
           memcmp(a->strides, b->strides, size) == 0;
}

uint32_t drx_chain_input(drx_chain *chain, const drx_tensor *tensor)
{
    for (uint32_t v = 0; v < chain->value_count; v++)
        if (are_same(&chain->values[v].tensor, tensor))
            return v;
    if (!has_room_for_tensor(chain))
        return 0;
    chain->input_count++;
    return add(chain, &(drx_chain_value){.data_type = tensor->data_type, .tensor = *tensor});
}

uint32_t drx_chain_counter(drx_chain *chain, const drx_tensor *like, const uint32_t *strides)
{
    drx_tensor counter = {.data_type = DML_TENSOR_DATA_TYPE_UINT32, .slot = DRX_PLAN_PARAMETER};
    counter = drx_tensor_view(&counter, 0, like->rank, like->sizes, strides);
    return drx_chain_input(chain, &counter);
}

uint32_t drx_chain_coordinate(drx_chain *chain, const drx_tensor *like, uint32_t axis)
{
    uint32_t strides[DRX_MAX_RANK] = {0};
    strides[axis] = 1;
    return drx_chain_counter(chain, like, strides);
}

uint32_t drx_chain_compute(drx_chain *chain, const drx_operator *op, const drx_formula *formula,
                           uint32_t data_type, const uint32_t *arguments, uint32_t count)
{
    drx_chain_value value = {data_type, op, formula, .argument_count = count};
    for (uint32_t i = 0; i < count; i++)
        value.arguments[i] = arguments[i];
    return add(chain, &value);
}

uint32_t drx_chain_apply(drx_chain *chain, const drx_operator *op, const uint32_t *arguments)
{
    uint32_t given[DRX_CHAIN_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < op->input_count; i++)
        given[i] = drx_operand_present(&op->operands[i]) ? arguments[i] : DRX_CHAIN_ABSENT;
    return drx_chain_compute(chain, op, op->row->detail,
                             op->operands[op->input_count].tensor.data_type, given,
                             op->input_count);
}

uint32_t drx_chain_host_result(drx_chain *chain, uint32_t data_type)
{
    return add(chain, &(drx_chain_value){.data_type = data_type});
}

void drx_chain_output(drx_chain *chain, uint32_t value, const drx_tensor *tensor)
{
    if (!has_room_for_tensor(chain))
        return;
    chain->outputs[chain->output_count] = *tensor;
    chain->stored[chain->output_count++] = value;
}

void drx_chain_print_stages(const drx_chain *chain, drx_glsl *glsl, const char *name)
{
    for (uint32_t v = 0; v < chain->value_count; v++) {
        const drx_chain_value *value = &chain->values[v];
        if (!value->op)
            continue;
        drx_formula_stage stage = {value->formula, value->op, drx_data_type_get(value->data_type),
                                   .argument_count = value->argument_count};
        for (uint32_t i = 0; i < value->argument_count; i++)
            if (value->arguments[i] != DRX_CHAIN_ABSENT)
                stage.arguments[i] =
                    drx_data_type_get(chain->values[value->arguments[i]].data_type);
        char own[64];
        snprintf(own, sizeof own, "%s_%" PRIu32, name, v);
        drx_formula_print(glsl, own, &stage);
    }
}

/* Drivers drop a conversion to float16 and back, and with it the rounding. They cannot see through
 * this 0. A ReLU needs none, since it gives the same whether it is rounded before or after. */
static const char *keep_rounding(const drx_chain_value *value, const drx_operator *reader)
{
    bool rounded = value->data_type == DML_TENSOR_DATA_TYPE_FLOAT16 && !drx_chain_is_input(value) &&
                   reader->row->info.type != DML_OPERATOR_ACTIVATION_RELU;
    return rounded ? " ^ (gl_NumWorkGroups.z - 1u)" : "";
}

void drx_chain_print_calls(const drx_chain *chain, const char *name, drx_text *out)
{
    for (uint32_t v = 0; v < chain->value_count; v++) {
        const drx_chain_value *value = &chain->values[v];
        if (!value->op)
            continue;
        drx_text_printf(out, "    %s v%" PRIu32 " = %s_%" PRIu32 "(",
                        drx_bits_type(drx_data_type_get(value->data_type)), v, name, v);
        const char *comma = "";
        for (uint32_t i = 0; i < value->argument_count; i++) {
            if (value->arguments[i] == DRX_CHAIN_ABSENT)
                continue;
            drx_text_printf(out, "%sv%" PRIu32 "%s", comma, value->arguments[i],
                            keep_rounding(&chain->values[value->arguments[i]], value->op));
            comma = ", ";
        }
        drx_text_puts(out, ");\n");
    }
}

static void print_parameter(const drx_chain *chain, uint32_t v, const char *before, drx_text *out)
{
    drx_text_printf(out, "%s%s v%" PRIu32, before,
                    drx_bits_type(drx_data_type_get(chain->values[v].data_type)), v);
}

static void print_epilogue(const drx_epilogue *self, drx_glsl *glsl, const char *name)
{
    const drx_chain *chain = (const drx_chain *)self;
    const drx_chain_value *values = chain->values;
    drx_text *out = &glsl->declarations;
    drx_chain_print_stages(chain, glsl, name);
    for (uint32_t v = 0; v < chain->value_count; v++) {
        if (values[v].op || drx_chain_is_input(&values[v]))
            continue;
        drx_text_printf(out, "%s %s(", drx_bits_type(drx_data_type_get(values[v].data_type)), name);
        print_parameter(chain, v, "", out);
    }
    for (uint32_t v = 0; v < chain->value_count; v++)
        if (drx_chain_is_input(&values[v]))
            print_parameter(chain, v, ", ", out);
    drx_text_puts(out, ")\n{\n");
    drx_chain_print_calls(chain, name, out);
    drx_text_printf(out, "    return v%" PRIu32 ";\n}\n", chain->value_count - 1);
}

const drx_epilogue *drx_chain_epilogue(drx_chain *chain)
{
    if (chain->full || chain->output_count || chain->input_count > DRX_EPILOGUE_MAX_INPUTS)
        return NULL;
    drx_epilogue *epilogue = &chain->epilogue;
    *epilogue = (drx_epilogue){.print = print_epilogue};
    for (uint32_t v = 0; v < chain->value_count; v++) {
        const drx_chain_value *value = &chain->values[v];
        if (drx_chain_is_input(value))
            epilogue->inputs[epilogue->input_count++] = &value->tensor;
        else if (!value->op && value->data_type != chain->values[chain->value_count - 1].data_type)
            return NULL;
    }
    return epilogue;
}
