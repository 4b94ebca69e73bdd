/* Hands each group of nodes to its planner. */
#include "base/error.h"
#include "ml/graph/dag.h"

static drx_status plan_group(const drx_dag *dag, const drx_dag_node *root, drx_planner *planner)
{
    if (root->length == 1 && root->host == DRX_DAG_NONE)
        return root->op.row->plan(planner, &root->op);
    drx_chain chain = {0};
    drx_tensor result;
    if (!drx_dag_chain(dag, root, &chain, &result))
        return drx_fail(DRX_INTERNAL_ERROR, "its epilogue no longer fits");
    if (root->host == DRX_DAG_NONE)
        return drx_chain_plan(planner, &chain);
    drx_dag_node host = dag->nodes.items[root->host];
    host.op.epilogue = drx_chain_epilogue(&chain);
    *drx_dag_result(&host) = result;
    return host.op.row->plan(planner, &host.op);
}

/* A result is written straight to its first output. Any other output is a copy. */
static drx_status plan_outputs(drx_dag *dag, drx_plan *plan)
{
    for (uint32_t i = 0; i < dag->output_count; i++) {
        uint32_t from = dag->outputs[i], to = from;
        const drx_dag_value value = dag->values.items[from];
        if (value.early || value.port != DRX_DAG_NONE) {
            DRX_TRY(drx_dag_add_value(dag, DRX_DAG_RESULT, value.bytes, &to));
            drx_plan_copy(plan, (drx_plan_range){.slot = to, .size = value.bytes},
                          (drx_plan_range){.slot = from, .size = value.bytes});
        }
        dag->values.items[to].port = dag->input_count + i;
    }
    return DRX_OK;
}

static uint64_t largest_result(const drx_dag *dag)
{
    uint64_t bytes = 0;
    for (size_t n = 0; n < dag->nodes.count; n++)
        if (!dag->nodes.items[n].early)
            bytes = DRX_MAX(bytes, drx_dag_result(&dag->nodes.items[n])->bytes);
    return bytes;
}

drx_status drx_dag_plan(drx_dag *dag, bool early, drx_planner *planner)
{
    planner->spare_bytes = largest_result(dag);
    for (uint32_t n = 0; n < dag->nodes.count; n++) {
        const drx_dag_node *node = &dag->nodes.items[n];
        if (node->early != early || node->root != n)
            continue;
        DRX_TRY(drx_dag_add_value(dag, DRX_DAG_RESULT, 0, &planner->temporary_slot));
        planner->temporary_bytes = 0;
        drx_status status = plan_group(dag, node, planner);
        if (status != DRX_OK)
            return drx_annotate(status, "%s", dag->nodes.items[DRX_MIN(n, node->host)].label);
        dag->values.items[planner->temporary_slot].bytes = planner->temporary_bytes;
    }
    if (!early)
        DRX_TRY(plan_outputs(dag, &planner->plan));
    return drx_plan_status(&planner->plan);
}
