/* Turns copies, transposes, slices and splits into the strides of those who read them. */
#include "ml/graph/dag.h"
#include "ml/graph/layout.h"

static bool window(const drx_dag_node *node, const char *offsets_field, const char *steps_field,
                   drx_tensor *out)
{
    const drx_tensor *input = drx_dag_tensor(node, 0), *output = drx_dag_result(node);
    const uint32_t *offsets = drx_operator_attribute(&node->op, offsets_field).uints;
    const int32_t *steps = drx_operator_attribute(&node->op, steps_field).ints;
    uint32_t start = 0, strides[DRX_MAX_RANK];
    for (uint32_t d = 0; d < input->rank; d++) {
        if (steps[d] < 0)
            return false;
        start += offsets[d] * input->strides[d];
        strides[d] = input->strides[d] * (output->sizes[d] > 1 ? (uint32_t)steps[d] : 1);
    }
    *out = drx_tensor_view(input, start, input->rank, output->sizes, strides);
    return (uint64_t)start * drx_data_type_get(input->data_type)->bits % 128 == 0;
}

/* `position` counts the elements along the axis that earlier outputs took. */
static bool part(const drx_dag_node *node, const drx_tensor *output, uint32_t *position,
                 drx_tensor *out)
{
    const drx_tensor *input = drx_dag_tensor(node, 0);
    uint32_t axis = drx_operator_uint(&node->op, "Axis");
    uint32_t start = *position * input->strides[axis];
    *position += output->sizes[axis];
    *out = drx_tensor_view(input, start, input->rank, output->sizes, input->strides);
    return (uint64_t)start * drx_data_type_get(input->data_type)->bits % 128 == 0;
}

/* The elements that a node only moves to `output`, as a view that planners can take. */
static bool source_of(const drx_dag_node *node, const drx_tensor *output, uint32_t *position,
                      drx_tensor *out)
{
    switch (node->op.row->info.type) {
    case DML_OPERATOR_ELEMENT_WISE_IDENTITY:
    case DML_OPERATOR_ACTIVATION_IDENTITY:
    case DML_OPERATOR_CAST:
        *out = *drx_dag_tensor(node, 0);
        return out->data_type == output->data_type &&
               !drx_operator_attribute(&node->op, "ScaleBias").scale_bias;
    case DML_OPERATOR_SLICE:
        return window(node, "Offsets", "Strides", out);
    case DML_OPERATOR_SLICE1:
        return window(node, "InputWindowOffsets", "InputWindowStrides", out);
    case DML_OPERATOR_SPLIT:
        return part(node, output, position, out);
    default:
        return false;
    }
}

/* Whether nothing needs the output any more. */
static bool redirect_reads(const drx_dag *dag, const drx_tensor *output, const drx_tensor *source)
{
    const drx_dag_value *value = drx_dag_value_of(dag, output);
    bool all = !value->is_output;
    for (const drx_dag_read *read = value->reads; read; read = read->next) {
        drx_tensor *tensor = drx_dag_tensor(&dag->nodes.items[read->node], read->operand), view;
        if (drx_layout_trace(tensor, output, source, &view)) {
            view.data_type = tensor->data_type;
            *tensor = view;
        } else {
            all = false;
        }
    }
    return all;
}

/* A node's own input is final by its turn, so a run of such nodes collapses in one pass. */
drx_status drx_dag_make_views(drx_dag *dag)
{
    for (size_t n = 0; n < dag->nodes.count; n++) {
        const drx_dag_node *node = &dag->nodes.items[n];
        uint32_t position = 0, gone = 0;
        for (uint32_t i = 0; i < node->op.output_count; i++) {
            const drx_tensor *output = drx_dag_tensor(node, node->op.input_count + i);
            drx_tensor source;
            gone +=
                source_of(node, output, &position, &source) && redirect_reads(dag, output, &source);
        }
        if (gone == node->op.output_count)
            drx_text_printf(&dag->notes, "as strides: %s\n", node->label);
    }
    return drx_dag_link(dag);
}
