/* Has the initialiser copy weights into the layouts that their kernels want. */
#include "base/error.h"
#include "ml/graph/dag.h"
#include "ml/graph/layout.h"
#include "ml/matrix/weights.h"

static drx_status add_copy(drx_dag *dag, drx_repacking *copy)
{
    DRX_TRY(drx_dag_add_value(dag, DRX_DAG_RESULT, copy->to.bytes, &copy->to.slot));
    dag->values.items[copy->to.slot].early = true;
    /* Its fields are InputTensor, OutputTensor and ScaleBias. */
    drx_attribute attributes[3] = {{.operand = 0}, {.operand = 1}};
    drx_operand operands[] = {{.name = "InputTensor", .tensor = copy->from},
                              {.name = "OutputTensor", .tensor = copy->to}};
    drx_operator identity = {
        .attributes = attributes, .operands = operands, .input_count = 1, .output_count = 1};
    DRX_TRY(drx_row_find(DML_OPERATOR_ELEMENT_WISE_IDENTITY, &identity.row));
    DRX_TRY(drx_dag_add_node(dag, &identity, "repacking"));
    dag->nodes.items[dag->nodes.count - 1].early = true;
    return DRX_OK;
}

static bool are_alike(const drx_repacking *a, const drx_repacking *b)
{
    return drx_layout_equal(&a->from, &b->from) && drx_layout_equal(&a->to, &b->to);
}

/* `latest` has each value's last copy, which serves all the nodes that share those weights. */
static drx_status repack_node(drx_dag *dag, const drx_planner *planner, drx_dag_node node,
                              drx_repacking **latest)
{
    for (uint32_t i = 0; i < node.op.input_count; i++) {
        drx_tensor *weights = drx_dag_tensor(&node, i);
        drx_repacking copy;
        if (!weights->data_type || !drx_dag_value_of(dag, weights)->early ||
            !drx_weights_repack(planner, &node.op, i, &copy))
            continue;
        drx_repacking **known = &latest[weights->slot];
        if (!*known || !are_alike(*known, &copy)) {
            *known = drx_arena_copy(&dag->arena, &copy, sizeof copy);
            if (!*known)
                return drx_fail_memory();
            DRX_TRY(add_copy(dag, *known));
        }
        *weights = drx_tensor_broadcast(&(*known)->to, weights->sizes);
        drx_text_printf(&dag->notes, "repacked: %s of %s\n", node.op.operands[i].name, node.label);
    }
    return DRX_OK;
}

drx_status drx_dag_repack(drx_dag *dag, const drx_planner *planner)
{
    drx_repacking **latest =
        (drx_repacking **)drx_arena_alloc(&dag->arena, dag->values.count, sizeof *latest);
    if (!latest)
        return drx_fail_memory();
    for (size_t n = 0, count = dag->nodes.count; n < count; n++)
        if (!dag->nodes.items[n].early)
            DRX_TRY(repack_node(dag, planner, dag->nodes.items[n], latest));
    return drx_dag_link(dag);
}
