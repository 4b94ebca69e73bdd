/* Recording a run: one sweep down the graph, then a loop of steps in which any node may run. */
#include "graph/run.h"

#include "base/desc.h"
#include "graph/kernels.h"
#include "graph/report.h"

#define DEFAULT_BYTES ((uint64_t)256 << 20)

drx_status drx_run_begin(drx_run *run, drx_list *list, drx_work_graph *graph,
                         const drx_graph_run_desc *desc)
{
    *run = (drx_run){.graph = graph, .schedule = &graph->model->schedule};
    DRX_TRY(drx_work_graph_check_list(graph, list));
    DRX_TRY(DRX_DESC_READ(drx_graph_run_desc, &run->desc, desc));
    DRX_TRY(drx_check_flags("drx_graph_run_desc.flags", run->desc.flags, DRX_GRAPH_TIMED));
    const drx_schedule *schedule = run->schedule;
    run->pools = drx_arena_alloc(&run->arena, schedule->launches.count, sizeof *run->pools);
    run->calls = drx_arena_alloc(&run->arena, schedule->launches.count, sizeof *run->calls);
    run->state = drx_arena_alloc(&run->arena, schedule->counters - schedule->fault, 4);
    if (!run->pools || !run->calls || !run->state)
        return drx_fail_memory();
    return drx_sequence_create(list, &run->sequence);
}

drx_status drx_run_end(drx_run *run, drx_status status)
{
    drx_sequence_release(run->sequence);
    drx_free(run->inputs.items);
    drx_arena_free(&run->arena);
    return status == DRX_OK ? DRX_OK
                            : drx_annotate(status, "work graph '%s'", run->graph->model->info.name);
}

/* Takes the graph's own memory where the caller gave none, and aligns the start. */
static drx_status take_memory(drx_run *run, uint64_t enough)
{
    const drx_schedule *schedule = run->schedule;
    drx_buffer *own = NULL;
    if (!run->memory.buffer) {
        uint64_t most = run->desc.memory ? run->desc.memory : DEFAULT_BYTES;
        run->bytes =
            DRX_MIN(DRX_MAX(DRX_MIN(most, enough), schedule->min_bytes), schedule->max_bytes);
        DRX_TRY(drx_work_graph_memory(run->graph, run->bytes, &own));
        run->memory.buffer = own;
    }
    run->bytes = DRX_MIN(run->bytes, schedule->max_bytes);
    run->memory.offset = drx_round_up(run->memory.offset, DRX_GRAPH_ALIGNMENT);
    drx_status status =
        drx_sequence_use(run->sequence, run->memory, run->bytes - DRX_GRAPH_ALIGNMENT,
                         DRX_ACCESS_READ | DRX_ACCESS_WRITE);
    drx_buffer_release(own); /* the list keeps it */
    return status;
}

static drx_status refuse_loop(const drx_run *run, uint64_t enough)
{
    const char *cause = "an engine's command buffer gives the host no turn to keep a graph going";
    if (run->desc.flags & DRX_GRAPH_TIMED)
        return drx_fail(DRX_UNSUPPORTED, "%s, which DRX_GRAPH_TIMED needs", cause);
    if (enough > run->schedule->max_bytes || enough <= run->bytes)
        return drx_fail(DRX_UNSUPPORTED,
                        "%s, and no backing memory is sure to suffice for these inputs; give "
                        "fewer, from the CPU, declare tighter limits on the nodes, or use a list "
                        "of Directrix's own",
                        cause);
    return drx_fail(DRX_UNSUPPORTED,
                    "%s, and %" PRIu64 " bytes of backing memory may run short; %" PRIu64
                    " would suffice",
                    cause, run->bytes, enough);
}

/* What the steps of a run have in common. */
typedef struct stepper {
    const drx_run *run;
    drx_kernel_arguments arguments;
    bool feeds;
} stepper;

static drx_status call_own(stepper *with, uint32_t kernel, uint32_t subject, uint32_t *call)
{
    with->arguments.subject = subject;
    return drx_sequence_push(with->run->sequence, with->run->graph->scheduler, kernel,
                             &with->arguments, sizeof with->arguments, call);
}

static drx_status add_launch(stepper *with, uint32_t index, uint32_t step)
{
    const drx_run *run = with->run;
    const drx_launch *launch = &run->schedule->launches.items[index];
    uint64_t block = run->schedule->blocks + (uint64_t)index * DRX_BLOCK_WORDS;
    uint32_t tag = run->desc.flags & DRX_GRAPH_TIMED ? index : DRX_UNTIMED, measure;
    if (!run->pools[launch->pool].bound) /* no input leads here */
        return DRX_OK;
    if (step == DRX_PASS_ANY || step == launch->step)
        drx_sequence_indirect(run->sequence, run->calls[index],
                              drx_run_word(run, block + DRX_BLOCK_RUN), tag);
    if (drx_launch_node(run->schedule, index)->info.dynamic_grid &&
        (step == DRX_PASS_ANY || step + 1 == launch->step)) {
        DRX_TRY(call_own(with, DRX_KERNEL_MEASURE, index, &measure));
        drx_sequence_indirect(run->sequence, measure, drx_run_word(run, block + DRX_BLOCK_MEASURE),
                              DRX_UNTIMED);
    }
    return DRX_OK;
}

static drx_status add_step(stepper *with, uint32_t pass)
{
    const drx_run *run = with->run;
    uint32_t step = pass & ~DRX_PASS_START, call;
    DRX_TRY(call_own(with, DRX_KERNEL_PLAN, pass, &call));
    drx_sequence_dispatch_one(run->sequence, call);
    if (step == DRX_PASS_REPORT)
        return DRX_OK;
    drx_sequence_barrier(run->sequence);
    if (with->feeds && (step == 0 || step == DRX_PASS_ANY)) {
        DRX_TRY(call_own(with, DRX_KERNEL_FEED, 0, &call));
        drx_sequence_indirect(run->sequence, call,
                              drx_run_word(run, run->schedule->feed + DRX_FEED_ARGUMENTS),
                              DRX_UNTIMED);
    }
    for (size_t i = 0; i < run->schedule->order.count; i++)
        DRX_TRY(add_launch(with, run->schedule->order.items[i], step));
    drx_sequence_barrier(run->sequence);
    return DRX_OK;
}

static drx_status add_steps(const drx_run *run, uint64_t report, bool feeds, bool loops)
{
    const drx_schedule *schedule = run->schedule;
    stepper with = {run,
                    {drx_slot_address(run->memory), report, schedule->fault, schedule->table,
                     schedule->table_words, schedule->blocks, schedule->feed, schedule->shard_pitch,
                     (uint32_t)schedule->launches.count, (uint32_t)schedule->edges.count,
                     (uint32_t)schedule->topology->entries.count, 0, 0, 0},
                    feeds};
    uint32_t start = DRX_PASS_START;
    for (uint32_t step = feeds ? 0 : 1; step < schedule->steps; step++, start = 0)
        DRX_TRY(add_step(&with, step | start));
    DRX_TRY(add_step(&with, DRX_PASS_REPORT | start));
    if (!loops)
        return DRX_OK;
    drx_sequence_loop(run->sequence);
    for (size_t i = 0; i < DRX_ROUND_STEPS; i++)
        DRX_TRY(add_step(&with, DRX_PASS_ANY));
    return add_step(&with, DRX_PASS_REPORT);
}

/* Tells runs apart well enough to guess one's length from another's. */
static uint32_t kind_of(const drx_run *run)
{
    uint64_t hash = run->bytes;
    for (size_t i = 0; i < run->inputs.count; i++)
        hash = (hash * 31 + run->inputs.items[i].entry) * 31 + run->inputs.items[i].count;
    return (uint32_t)(hash * 0x9e3779b97f4a7c15U >> 32);
}

static drx_status send_state(const drx_run *run)
{
    uint64_t bytes = 4ULL * (run->schedule->counters - run->schedule->fault);
    drx_slot state;
    DRX_TRY(drx_sequence_upload(run->sequence, run->state, bytes, &state));
    drx_sequence_copy(run->sequence, drx_run_word(run, run->schedule->fault), state, bytes);
    drx_sequence_barrier(run->sequence);
    return DRX_OK;
}

drx_status drx_run_record(drx_run *run)
{
    const drx_schedule *schedule = run->schedule;
    for (size_t i = 0; run->gpu_input.buffer && i < schedule->topology->entries.count; i++)
        run->pools[schedule->topology->entries.items[i]].entry_records = DRX_UNBOUNDED;
    uint64_t enough = drx_partition_bound(schedule, run->pools);
    DRX_TRY(take_memory(run, enough));
    drx_partition_place(schedule, run->pools, run->bytes);
    drx_partition_write(schedule, run->pools, run->state);
    bool direct, timed = (run->desc.flags & DRX_GRAPH_TIMED) != 0;
    DRX_TRY(drx_run_send_inputs(run, &direct));
    bool loops = timed || enough > run->bytes || (!direct && 2 * run->inputs.count > DRX_MAX_JOBS);
    if (loops && !drx_sequence_can_loop(run->sequence))
        return refuse_loop(run, enough);
    DRX_TRY(drx_run_bind(run));
    DRX_TRY(send_state(run));

    uint64_t report;
    drx_watcher *watcher;
    DRX_TRY(drx_report_create(run->sequence, run->graph->model, run->pools, kind_of(run), timed,
                              &report, &watcher));
    drx_status status = add_steps(run, report, !direct, loops);
    if (status == DRX_OK)
        return drx_sequence_record(run->sequence, watcher, run->latch);
    watcher->kind->destroy(watcher);
    return status;
}
