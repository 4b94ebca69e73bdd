#include "graph/report.h"

#include "graph/work_graph.h"

/* Queued at once, so that a wrong guess wastes little and no wait nears a time-out. */
enum { MAX_ROUNDS = 64 };

typedef struct launch_figures {
    uint64_t pool_records;
    double seconds;
} launch_figures;

typedef struct report {
    drx_watcher watcher;
    drx_model *model;
    volatile uint32_t *words; /* the GPU writes them */
    uint32_t kind;
    bool timed;
    uint32_t expected, queued; /* rounds, in this submission */
    drx_node_stats_info answer;
    launch_figures launches[];
} report;

static void describe_output_fault(const drx_node *node, const uint32_t *fault, drx_text *text)
{
    const drx_node_output_info *output = &node->outputs[fault[DRX_FAULT_PART]];
    uint32_t value = fault[DRX_FAULT_VALUE];
    drx_text_printf(text, "output '%s': ", output->name);
    if (fault[DRX_FAULT_RULE] == DRX_RULE_BUDGET) {
        drx_text_printf(text,
                        "too many records: a %s asked for %" PRIu32 ", and MaxRecords is %" PRIu32,
                        node->info.launch == DRX_LAUNCH_THREAD ? "thread" : "group", value,
                        output->max_records);
        if (output->budget != fault[DRX_FAULT_PART])
            drx_text_printf(text, ", shared with '%s'", node->outputs[output->budget].name);
    } else if (fault[DRX_FAULT_RULE] == DRX_RULE_RECURSION) {
        drx_text_printf(text,
                        "recursion goes past NodeMaxRecursionDepth, %" PRIu32
                        "; check GetRemainingRecursionLevels() first",
                        node->info.max_recursion_depth);
    } else if (value >= output->array_size) {
        drx_text_printf(text, "array index %" PRIu32 " is invalid: NodeArraySize is %" PRIu32,
                        value, output->array_size);
    } else {
        const drx_node_id missing = {output->target_name, output->target_index + value};
        drx_text_printf(text,
                        "array index %" PRIu32 " is invalid: the graph has no node '%s'; check "
                        "IsValid() first",
                        value, drx_id_name(missing).text);
    }
}

static void describe_input_fault(const drx_model *model, const uint32_t *fault, drx_text *text)
{
    uint32_t value = fault[DRX_FAULT_VALUE];
    const char *items = "records";
    if (fault[DRX_FAULT_PART] == DRX_NONE)
        items = "NodeInputs";
    else
        drx_text_printf(text, "input %" PRIu32 ": ", fault[DRX_FAULT_PART]);
    if (fault[DRX_FAULT_RULE] == DRX_RULE_ENTRY)
        drx_text_printf(text, "EntrypointIndex %" PRIu32 " is past the %" PRIu32 " entries", value,
                        model->info.entry_count);
    else if (fault[DRX_FAULT_RULE] == DRX_RULE_INPUT_ADDRESS)
        drx_text_printf(text,
                        "its %" PRIu32 " %s lie in no buffer that drx_list_use() has declared",
                        value, items);
    else
        drx_text_printf(text,
                        "the address and stride of its %s must be multiples of their alignment, "
                        "and the stride 0 or at least their size",
                        items);
}

static void describe_node_fault(const drx_node *node, const uint32_t *fault, drx_text *text)
{
    uint32_t rule = fault[DRX_FAULT_RULE], part = fault[DRX_FAULT_PART];
    if (rule == DRX_RULE_GRID && part < 3)
        drx_text_printf(text,
                        "a record's SV_DispatchGrid has %" PRIu32
                        " groups in %c, and NodeMaxDispatchGrid allows %" PRIu32,
                        fault[DRX_FAULT_VALUE], "XYZ"[part], node->info.grid[part]);
    else if (rule == DRX_RULE_GRID_TOTAL)
        drx_text_printf(text,
                        "a record's SV_DispatchGrid has %" PRIu64 " groups, and the limit is %d",
                        (uint64_t)part << 32 | fault[DRX_FAULT_VALUE], DRX_MAX_GRID_GROUPS);
    else if (rule == DRX_RULE_LOCALS)
        drx_text_puts(text, "an address in its local root arguments is not what it was when the "
                            "dispatch was recorded; write the table first");
    else if (rule <= DRX_RULE_RECURSION && part < node->info.output_count)
        describe_output_fault(node, fault, text);
    else
        drx_text_puts(text, "the backing memory was overwritten while the graph ran");
}

static drx_status take_fault(drx_watcher *watcher, drx_text *text)
{
    report *self = (report *)watcher;
    uint32_t fault[DRX_FAULT_WORDS];
    for (size_t i = 0; i < DRX_FAULT_WORDS; i++)
        fault[i] = self->words[DRX_REPORT_FAULT + i];
    uint32_t rule = fault[DRX_FAULT_RULE];
    if (!rule)
        return DRX_OK;
    self->words[DRX_REPORT_FAULT + DRX_FAULT_RULE] = 0;
    const drx_model *model = self->model;
    const drx_node *node = fault[DRX_FAULT_NODE] < model->info.node_count
                               ? &model->topology.nodes.items[fault[DRX_FAULT_NODE]]
                               : NULL;
    if (node)
        drx_text_printf(text, "%s:%" PRIu32 ": node '%s': ", node->info.file, node->info.line,
                        drx_id_name(node->decl.id).text);
    else
        drx_text_printf(text, "work graph '%s': ", model->info.name);
    if (!node || (rule >= DRX_RULE_ENTRY && rule <= DRX_RULE_INPUT_ALIGNMENT))
        describe_input_fault(model, fault, text);
    else
        describe_node_fault(node, fault, text);
    return DRX_INVALID_ARGUMENT;
}

static uint32_t begin(drx_watcher *watcher)
{
    report *self = (report *)watcher;
    for (size_t i = 0; i < self->model->schedule.launches.count; i++)
        self->launches[i].seconds = 0;
    uint64_t latest = atomic_load(&self->model->latest_rounds);
    if (latest >> 32 == self->kind && !self->timed)
        self->expected = (uint32_t)latest;
    self->queued = DRX_MIN(self->expected, MAX_ROUNDS);
    return self->queued;
}

/* Past what was expected, it queues a quarter more each time. */
static uint32_t more(drx_watcher *watcher)
{
    report *self = (report *)watcher;
    if (self->words[DRX_REPORT_DONE]) {
        if (!self->timed) {
            self->expected = (uint32_t)drx_ceil_div(self->words[DRX_REPORT_STEPS], DRX_ROUND_STEPS);
            atomic_store(&self->model->latest_rounds, (uint64_t)self->kind << 32 | self->expected);
        }
        return 0;
    }
    uint32_t rounds = self->queued < self->expected ? self->expected - self->queued
                                                    : 1 + (self->queued - self->expected) / 4;
    rounds = self->timed ? 1 : DRX_MIN(rounds, MAX_ROUNDS);
    self->queued += rounds;
    return rounds;
}

static void add_time(drx_watcher *watcher, uint32_t launch, double seconds)
{
    ((report *)watcher)->launches[launch].seconds += seconds;
}

static void destroy(drx_watcher *watcher)
{
    drx_model_release(((report *)watcher)->model);
    drx_free(watcher);
}

static const drx_watcher_kind report_kind = {take_fault, begin, more, add_time, destroy};

drx_status drx_report_create(drx_sequence *sequence, drx_model *model, const drx_pool *pools,
                             uint32_t kind, bool timed, uint64_t *address, drx_watcher **out)
{
    const drx_schedule *schedule = &model->schedule;
    size_t count = schedule->launches.count;
    void *words;
    DRX_TRY(drx_sequence_report(sequence, 4 * (DRX_REPORT_WORDS + count * DRX_FIGURE_WORDS),
                                address, &words));
    report *self = drx_alloc(1, sizeof *self + count * sizeof *self->launches);
    if (!self)
        return drx_fail_memory();
    self->watcher.kind = &report_kind;
    self->model = drx_model_share(model);
    self->words = words;
    self->kind = kind;
    self->timed = timed;
    for (size_t i = 0; i < count; i++) {
        const drx_pool *pool = &pools[schedule->launches.items[i].pool];
        self->launches[i].pool_records = (uint64_t)pool->capacity << pool->shard_bits;
    }
    *out = &self->watcher;
    return DRX_OK;
}

static uint64_t read_pair(const volatile uint32_t *words)
{
    return (uint64_t)words[1] << 32 | words[0];
}

static void add_figures(const report *run, uint32_t node, drx_node_stats_info *sum)
{
    const drx_schedule *schedule = &run->model->schedule;
    for (uint32_t i = node; i != DRX_NONE; i = schedule->launches.items[i].next) {
        const volatile uint32_t *row = run->words + DRX_REPORT_WORDS + (size_t)i * DRX_FIGURE_WORDS;
        sum->records += read_pair(row + DRX_FIGURE_RECORDS);
        sum->groups += read_pair(row + DRX_FIGURE_GROUPS);
        sum->seconds += run->launches[i].seconds;
        if (row[DRX_FIGURE_PEAK] > sum->peak_records || !sum->pool_records) {
            sum->peak_records = row[DRX_FIGURE_PEAK];
            sum->pool_records = run->launches[i].pool_records;
        }
    }
    sum->peak_bytes = sum->peak_records * drx_launch_node(schedule, node)->info.record_size;
}

/* A list of our own has given its faults to a wait. One of an engine's gives them here. */
static drx_status check_fault(drx_watcher *watcher)
{
    drx_text text = {0};
    drx_status status = take_fault(watcher, &text);
    if (status != DRX_OK)
        drx_error_set("%s", drx_text_string(&text));
    drx_text_free(&text);
    return status;
}

drx_status drx_list_node_stats(drx_list *list, const drx_work_graph *graph, uint32_t node,
                               const drx_node_stats_info **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(list);
    DRX_REQUIRE(graph);
    const drx_work_graph_info *info = &graph->model->info;
    if (node >= info->node_count)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "work graph '%s': node %" PRIu32 " is past its %" PRIu32 " nodes",
                        info->name, node, info->node_count);
    drx_watcher *watcher;
    DRX_TRY(drx_list_watchers(list, &watcher));
    report *latest = NULL;
    drx_node_stats_info sum = {0};
    for (; watcher; watcher = watcher->earlier) {
        report *run = (report *)watcher;
        if (watcher->kind != &report_kind || run->model != graph->model)
            continue;
        DRX_TRY(check_fault(watcher));
        latest = latest ? latest : run;
        add_figures(run, node, &sum);
    }
    if (!latest)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "work graph '%s': the list's latest submission has no run of it",
                        info->name);
    latest->answer = sum;
    *out = &latest->answer;
    return DRX_OK;
}
