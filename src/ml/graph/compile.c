/* DirectML's CompileGraph. */
#include "base/error.h"
#include "gpu/handles.h"
#include "ml/graph/dag.h"

static drx_status optimize(drx_dag *dag, const drx_planner *planner)
{
    DRX_TRY(drx_dag_make_views(dag));
    DRX_TRY(drx_dag_dequantize(dag));
    DRX_TRY(drx_dag_fold(dag));
    DRX_TRY(drx_dag_put_channels_last(dag));
    DRX_TRY(drx_dag_repack(dag, planner));
    drx_dag_fuse(dag);
    return drx_text_status(&dag->notes);
}

static drx_status print_preface(const drx_dag *dag, drx_dispatchable *self)
{
    drx_text *text = &self->plan_text;
    drx_text_puts(text, drx_text_string(&dag->notes));
    if (self->setup.steps.count) {
        drx_text_puts(text, "at initialisation:\n");
        DRX_TRY(drx_dispatchable_print(self, &self->setup));
    }
    drx_text_puts(text, "in each run:\n");
    return DRX_OK;
}

/* `planners` are those of the set-up and of a run. */
static drx_status build(drx_dag *dag, drx_planner planners[2], drx_plan *placed,
                        drx_dispatchable *self)
{
    DRX_TRY(drx_dispatchable_set_ports(self, dag->ports));
    for (uint32_t i = 0; i < dag->input_count + dag->output_count; i++)
        if (!dag->ports[i].owned)
            self->ports[i].closed = NULL;
    if (!(planners[0].flags & DRX_OPERATOR_UNFUSED))
        DRX_TRY(optimize(dag, &planners[1]));
    DRX_TRY(drx_dag_plan(dag, true, &planners[0]));
    DRX_TRY(drx_dag_plan(dag, false, &planners[1]));
    DRX_TRY(drx_dag_place(dag, &planners[0].plan, &planners[1].plan, self, placed));
    DRX_TRY(print_preface(dag, self));
    return drx_dispatchable_build(self, placed);
}

static drx_status compile(drx_device *device, drx_dag *dag,
                          const drx_operator_compile_desc *options, drx_dispatchable **out)
{
    drx_dispatchable *self =
        drx_dispatchable_new(device, "graph", dag->input_count, dag->output_count);
    if (!self)
        return drx_fail_memory();
    drx_planner planners[2] = {0};
    drx_plan placed = {0};
    drx_status status = drx_dispatchable_start(self, options, &planners[0]);
    planners[1] = planners[0];
    if (status == DRX_OK)
        status = build(dag, planners, &placed, self);
    drx_plan_free(&planners[0].plan);
    drx_plan_free(&planners[1].plan);
    drx_plan_free(&placed);
    return drx_dispatchable_finish(self, status, out);
}

drx_status drx_operator_graph_compile(drx_device *device, const DML_GRAPH_DESC *graph,
                                      const drx_operator_compile_desc *desc, drx_dispatchable **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(graph);
    DRX_TRY(drx_device_check(device));
    drx_operator_compile_desc options;
    DRX_TRY(
        drx_compile_desc_read(desc, DRX_OPERATOR_DETERMINISTIC | DRX_OPERATOR_UNFUSED, &options));
    drx_dag dag = {0};
    drx_status status = drx_dag_read_desc(&dag, graph);
    if (status == DRX_OK)
        status = compile(device, &dag, &options, out);
    else
        drx_error_prefix("graph");
    drx_dag_free(&dag);
    return status;
}
