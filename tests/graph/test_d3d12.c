/* D3D12's sequence: queries, memory and the four modes of input. */
#include "graph/sequence.h"
#include "graph/sums.h"

typedef struct fixture {
    drx_work_graph *graph;
    uint32_t spread, add, tick;
} fixture;

static fixture start(void)
{
    drx_work_graph *graph = test_graph(sums_source);
    return (fixture){graph, entry_index(graph, "Spread"), entry_index(graph, "Add"),
                     entry_index(graph, "Tick")};
}

/* `used` ends with NULL, and lists the buffers that only GPU memory points to. */
static void check_dispatch(const fixture *f, const D3D12_DISPATCH_GRAPH_DESC *desc,
                           drx_buffer *const *used, const uint32_t expected[SLOTS])
{
    for (int size = 0; size < MEMORY_SIZES; size++) {
        backing memory = backing_create(f->graph, graph_memory(f->graph, size));
        drx_buffer *out = test_buffer(NULL, SLOTS * sizeof *expected);
        drx_list *list = list_with(&memory);
        for (size_t i = 0; used && used[i]; i++)
            assert_ok(drx_list_use(list, used[i], DRX_ACCESS_READ));
        assert_ok(drx_list_dispatch_graph(list, desc, BINDING_OUT(out)));
        test_submit(list);
        assert_buffer_equal(out, expected, SLOTS * sizeof *expected);
        drx_buffer_release(out);
        backing_release(&memory);
    }
}

static void queries_need_no_device(void **state)
{
    drx_work_graph *graph;
    assert_ok(drx_work_graph_create(
        NULL, DRX_DESC(drx_work_graph_desc, .path = "sums.hlsl", .source = sums_source), &graph));
    const drx_work_graph_info *info = drx_work_graph_get_info(graph);
    assert_string_equal(info->name, "sums.hlsl");
    assert_int_equal(info->node_count, 3);
    assert_int_equal(info->entry_count, 3);
    assert_int_equal(info->depth, 2);
    assert_null(drx_work_graph_node(graph, 3));
    assert_null(drx_work_graph_entry(graph, 3));
    assert_null(drx_work_graph_find(graph, "Add", 1));
    assert_null(drx_work_graph_find(graph, "add_item", 0));
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(drx_work_graph_node(graph, i)->index, i);
        assert_int_equal(drx_work_graph_entry(graph, i)->entry_index, i);
    }
    for (uint32_t i = 0; i < info->resource_count; i++) {
        const drx_resource_info *resource = drx_work_graph_resource(graph, i);
        assert_string_equal(resource->name, resource->access ? "Out" : "Unused");
    }

    drx_list *list = test_list();
    assert_fails(drx_list_run_graph(list, graph,
                                    DRX_DESC(drx_graph_run_desc, DRX_INPUTS({"Tick", .count = 1}))),
                 DRX_INVALID_ARGUMENT, "device");
    drx_list_release(list);
    drx_work_graph_release(graph);
}

static void nodes_are_described(void **state)
{
    drx_work_graph *graph = test_graph(sums_source);
    const drx_node_info *spread = drx_work_graph_find(graph, "Spread", 0);
    const drx_node_info *add = drx_work_graph_find(graph, "Add", 0);
    const drx_node_info *tick = drx_work_graph_find(graph, "Tick", 0);
    assert_int_equal(spread->launch, DRX_LAUNCH_BROADCASTING);
    assert_true(spread->dynamic_grid);
    assert_memory_equal(spread->grid, WORDS(9, 1, 1), sizeof spread->grid);
    assert_memory_equal(spread->group_size, WORDS(5, 1, 1), sizeof spread->group_size);
    assert_int_equal(spread->record_size, 12);
    assert_int_equal(spread->record_alignment, 4);
    assert_int_equal(drx_member_find(spread->record, "amount")->offset, 8);
    assert_int_equal(spread->line, 5);
    assert_string_equal(add->shader, "add_item");
    assert_string_equal(drx_node_launch_name(add->launch), "thread");
    assert_int_equal(add->local_arguments_index, DRX_NO_INDEX);
    assert_int_equal(tick->max_input_records, 7);
    assert_int_equal(tick->record_size + tick->record_alignment, 0);

    const drx_node_output_info *output = drx_node_output(spread, 0);
    assert_null(drx_node_output(spread, 1));
    assert_string_equal(output->target_name, "Add");
    assert_int_equal(output->max_records, 5);
    assert_int_equal(output->record_size, 8);
    assert_int_equal(output->target_count, 1);
    assert_int_equal(output->targets[0], add->index);
    drx_work_graph_release(graph);
}

static void requirements_and_identifiers(void **state)
{
    drx_work_graph *graph = test_graph(sums_source), *twin = test_graph(sums_source);
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs;
    assert_ok(drx_work_graph_memory_requirements(graph, &needs));
    assert_true(needs.MinSizeInBytes > 0 && needs.MinSizeInBytes <= needs.MaxSizeInBytes);
    assert_int_equal((needs.MaxSizeInBytes - needs.MinSizeInBytes) % needs.SizeGranularityInBytes,
                     0);

    backing memory = backing_create(graph, needs.MinSizeInBytes);
    D3D12_PROGRAM_IDENTIFIER again, other;
    assert_ok(drx_work_graph_identifier(graph, &again));
    assert_ok(drx_work_graph_identifier(twin, &other));
    assert_memory_equal(&again, &memory.set.ProgramIdentifier, sizeof again);
    assert_memory_not_equal(&again, &other, sizeof again);

    drx_list *list = test_list();
    drx_work_graph_release(twin);
    const D3D12_PROGRAM_IDENTIFIER wrong[] = {other, {{0}}, {{1, 2, 3, 4}}};
    for (size_t i = 0; i < 3; i++) {
        memory.set.ProgramIdentifier = wrong[i];
        assert_fails(drx_list_set_work_graph(list, &memory.set), DRX_INVALID_ARGUMENT, "dentifier");
    }
    drx_list_release(list);
    backing_release(&memory);
    drx_work_graph_release(graph);
}

static void cpu_input(void **state)
{
    fixture f = start();
    const uint32_t padded[] = {0, 2, 10, 999, 1, 9, 100, 999, 2, 0, 7, 999};
    check_dispatch(&f, CPU_INPUT(f.spread, 3, padded, 16), NULL, WORDS(100, 4500, 0, 0));
    check_dispatch(&f, CPU_INPUT(f.spread, MANY, padded, 0), NULL, WORDS(100 * MANY, 0, 0, 0));
    check_dispatch(&f, CPU_INPUT(f.spread, 0, NULL, 12), NULL, WORDS(0, 0, 0, 0));
    check_dispatch(&f, CPU_INPUT(f.tick, MANY, NULL, 0), NULL, WORDS(0, 0, 0, MANY));
    drx_work_graph_release(f.graph);
}

static void multi_node_cpu_input(void **state)
{
    fixture f = start();
    const struct {
        D3D12_NODE_CPU_INPUT input;
        uint64_t padding;
    } inputs[] = {{.input = {f.add, 2, WORDS(0, 3, 2, 4), 8}},
                  {.input = {f.tick, 20, NULL, 0}},
                  {.input = {f.spread, 1, WORDS(1, 2, 6), 12}},
                  {.input = {f.add, 1, WORDS(0, 30), 8}}};
    D3D12_DISPATCH_GRAPH_DESC desc = {D3D12_DISPATCH_MODE_MULTI_NODE_CPU_INPUT,
                                      .MultiNodeCPUInput = {4, &inputs[0].input, sizeof *inputs}};
    check_dispatch(&f, &desc, NULL, WORDS(33, 60, 4, 20));
    desc.MultiNodeCPUInput = (D3D12_MULTI_NODE_CPU_INPUT){100, &inputs[0].input, 0};
    check_dispatch(&f, &desc, NULL, WORDS(300, 0, 400, 0));
    drx_work_graph_release(f.graph);
}

static void gpu_inputs(void **state)
{
    fixture f = start();
    uint32_t items[MANY][3], sums[3] = {0};
    for (uint32_t i = 0; i < MANY; i++) {
        memcpy(items[i], WORDS(i % 3, i, 999), sizeof items[i]);
        sums[i % 3] += i;
    }
    drx_buffer *records = test_buffer(items, sizeof items);
    drx_buffer *batch = test_buffer(WORDS(1, 2, 3), 12);
    const D3D12_NODE_GPU_INPUT each[] = {{f.add, MANY, {drx_buffer_address(records), 12}},
                                         {f.spread, 40, {drx_buffer_address(batch), 0}},
                                         {f.add, 0, {0, 0}},
                                         {f.tick, 9, {0, 0}}};
    drx_buffer *inputs = test_buffer(each, sizeof each);
    const D3D12_MULTI_NODE_GPU_INPUT all = {4, {drx_buffer_address(inputs), sizeof *each}};
    drx_buffer *multi = test_buffer(&all, sizeof all);
    drx_buffer *const used[] = {records, batch, inputs, NULL};

    D3D12_DISPATCH_GRAPH_DESC desc = {D3D12_DISPATCH_MODE_NODE_GPU_INPUT,
                                      .NodeGPUInput = drx_buffer_address(inputs)};
    check_dispatch(&f, &desc, used, WORDS(sums[0], sums[1], sums[2], 0));
    desc.NodeGPUInput += sizeof *each;
    check_dispatch(&f, &desc, used, WORDS(0, 1200, 0, 0));
    desc = (D3D12_DISPATCH_GRAPH_DESC){D3D12_DISPATCH_MODE_MULTI_NODE_GPU_INPUT,
                                       .MultiNodeGPUInput = drx_buffer_address(multi)};
    check_dispatch(&f, &desc, used, WORDS(sums[0], sums[1] + 1200, sums[2], 9));

    for (size_t i = 0; used[i]; i++)
        drx_buffer_release(used[i]);
    drx_buffer_release(multi);
    drx_work_graph_release(f.graph);
}

/* The list writes the count itself, so the host never knows it. */
static void gpu_input_is_read_when_the_graph_runs(void **state)
{
    fixture f = start();
    backing memory = backing_create(f.graph, graph_memory(f.graph, MEMORY_MIN));
    drx_buffer *input = test_buffer(&(D3D12_NODE_GPU_INPUT){f.tick, 1, {0, 0}}, 24);
    drx_buffer *out = test_buffer(WORDS(0, 0, 0, 3), 16);
    const D3D12_DISPATCH_GRAPH_DESC desc = {D3D12_DISPATCH_MODE_NODE_GPU_INPUT,
                                            .NodeGPUInput = drx_buffer_address(input)};
    drx_list *list = list_with(&memory);
    for (int i = 0; i < 6; i++) {
        assert_ok(
            drx_list_copy(list, input, offsetof(D3D12_NODE_GPU_INPUT, NumRecords), out, 12, 4));
        assert_ok(drx_list_dispatch_graph(list, &desc, BINDING_OUT(out)));
    }
    test_submit(list);
    assert_buffer_equal(out, WORDS(0, 0, 0, 3 << 6), 16);
    drx_buffer_release(out);
    drx_buffer_release(input);
    backing_release(&memory);
    drx_work_graph_release(f.graph);
}

static void later_commands_and_submissions_see_the_results(void **state)
{
    fixture f = start();
    drx_kernel *twice = test_hlsl("RWStructuredBuffer<uint> Out;\n"
                                  "[numthreads(1, 1, 1)] void main() { Out[1] += 2 * Out[0]; }");
    const uint32_t sum = MANY * 9 * SPREAD;
    for (int size = 0; size < MEMORY_SIZES; size++) {
        backing memory = backing_create(f.graph, graph_memory(f.graph, size));
        drx_buffer *out = test_buffer(NULL, 16);
        drx_list *list = list_with(&memory);
        assert_ok(drx_list_dispatch_graph(list, CPU_INPUT(f.spread, MANY, WORDS(0, 9, 1), 0),
                                          BINDING_OUT(out)));
        assert_ok(drx_list_dispatch(
            list, twice,
            DRX_DESC(drx_dispatch_desc, .groups = {1}, DRX_BINDINGS({"Out", .buffer = out}))));
        assert_ok(drx_list_dispatch_graph(list, CPU_INPUT(f.tick, 1, NULL, 0), BINDING_OUT(out)));
        assert_ok(drx_list_copy(list, out, 8, out, 0, 4));
        assert_ok(drx_list_submit(list, NULL));
        test_submit(list);
        assert_buffer_equal(out, WORDS(2 * sum, 6 * sum, 2 * sum, 2), 16);
        drx_buffer_release(out);
        backing_release(&memory);
    }
    drx_kernel_release(twice);
    drx_work_graph_release(f.graph);
}

static drx_status try_memory(const D3D12_SET_WORK_GRAPH_DESC *set, uint32_t tick, drx_buffer *out)
{
    drx_list *list = test_list();
    drx_status status = drx_list_set_work_graph(list, set);
    if (status == DRX_OK)
        status = drx_list_dispatch_graph(list, CPU_INPUT(tick, 1, NULL, 0), BINDING_OUT(out));
    if (status == DRX_OK)
        status = drx_list_submit(list, NULL);
    if (status == DRX_OK)
        status = drx_device_wait(test_device(), DRX_FOREVER);
    drx_list_release(list);
    return status;
}

static void memory_is_checked(void **state)
{
    fixture f = start(), other = start();
    drx_buffer *out = test_buffer(NULL, 16);
    backing memory = backing_create(f.graph, graph_memory(f.graph, MEMORY_MIN));
    D3D12_SET_WORK_GRAPH_DESC set = memory.set, used = memory.set;
    set.BackingMemory.SizeInBytes--;
    assert_fails(try_memory(&set, f.tick, out), DRX_INVALID_ARGUMENT, "minimum");
    set.BackingMemory.SizeInBytes = drx_buffer_size(memory.buffer);
    assert_fails(try_memory(&set, f.tick, out), DRX_INVALID_ARGUMENT, "BackingMemory");

    used.Flags = D3D12_SET_WORK_GRAPH_FLAG_NONE;
    assert_fails(try_memory(&used, f.tick, out), DRX_INVALID_ARGUMENT, "INITIALIZE");
    assert_ok(try_memory(&memory.set, f.tick, out));
    assert_ok(try_memory(&used, f.tick, out));

    set = memory.set;
    assert_ok(drx_work_graph_identifier(other.graph, &set.ProgramIdentifier));
    assert_ok(try_memory(&set, other.tick, out));
    assert_fails(try_memory(&used, f.tick, out), DRX_INVALID_ARGUMENT, "INITIALIZE");
    assert_buffer_equal(out, WORDS(0, 0, 0, 3), 16);
    drx_buffer_release(out);
    backing_release(&memory);
    drx_work_graph_release(f.graph);
    drx_work_graph_release(other.graph);
}

/* D3D12 asks only for a multiple of 8. */
static void memory_may_start_anywhere_in_a_buffer(void **state)
{
    fixture f = start();
    drx_buffer *out = test_buffer(NULL, 16);
    backing memory = backing_create(f.graph, graph_memory(f.graph, MEMORY_MIN) + 8);
    memory.set.BackingMemory.StartAddress += 8;
    memory.set.BackingMemory.SizeInBytes -= 8;
    drx_list *list = list_with(&memory);
    assert_ok(drx_list_dispatch_graph(list, CPU_INPUT(f.spread, 50, WORDS(2, 9, 1), 0),
                                      BINDING_OUT(out)));
    test_submit(list);
    assert_buffer_equal(out, WORDS(0, 0, 50 * 9 * SPREAD, 0), 16);
    drx_buffer_release(out);
    backing_release(&memory);
    drx_work_graph_release(f.graph);
}

static void wrong_dispatches_are_refused(void **state)
{
    fixture f = start();
    drx_buffer *out = test_buffer(NULL, 16);
    backing memory = backing_create(f.graph, graph_memory(f.graph, MEMORY_MIN));
    const drx_graph_run_desc *run = BINDING_OUT(out);
    drx_list *list = test_list();
    assert_fails(drx_list_dispatch_graph(list, CPU_INPUT(f.tick, 1, NULL, 0), run),
                 DRX_INVALID_ARGUMENT, "drx_list_set_work_graph");
    assert_ok(drx_list_set_work_graph(list, &memory.set));
    const struct {
        const D3D12_DISPATCH_GRAPH_DESC *desc;
        const char *part;
    } cases[] = {
        {CPU_INPUT(3, 1, NULL, 0), "EntrypointIndex"},
        {CPU_INPUT(f.add, 1, NULL, 8), "Add"},
        {CPU_INPUT(f.add, 2, WORDS(0, 0, 0, 0, 0), 10), "tride"},
        {&(D3D12_DISPATCH_GRAPH_DESC){.Mode = (D3D12_DISPATCH_MODE)4}, "Mode"},
        {&(D3D12_DISPATCH_GRAPH_DESC){D3D12_DISPATCH_MODE_NODE_GPU_INPUT, .NodeGPUInput = 8},
         "NodeGPUInput"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(drx_list_dispatch_graph(list, cases[i].desc, run), DRX_INVALID_ARGUMENT,
                     cases[i].part);
    assert_fails(drx_list_dispatch_graph(list, CPU_INPUT(f.tick, 1, NULL, 0), NULL),
                 DRX_INVALID_ARGUMENT, "Out");
    assert_ok(drx_list_dispatch_graph(list, CPU_INPUT(f.tick, 2, NULL, 0), run));
    drx_work_graph_release(f.graph); /* the list keeps it */
    test_submit(list);
    assert_buffer_equal(out, WORDS(0, 0, 0, 2), 16);
    drx_buffer_release(out);
    backing_release(&memory);
}

static void the_short_form_takes_each_kind_of_input(void **state)
{
    drx_work_graph *graph = test_graph(sums_source);
    drx_buffer *items = test_buffer(WORDS(999, 1, 5, 999, 2, 6, 999), 28);
    const uint32_t expected[] = {100 * MANY, 5, 6, 4};
    assert_graph_computes(graph, expected,
                          DRX_INPUTS({"Spread", MANY, DRX_INPUT_REPEAT, .records = WORDS(0, 2, 10)},
                                     {"Add[0]", 2, .buffer = items, .offset = 4, .stride = 12},
                                     {"Tick", .count = 4}));
    drx_list *list = test_list();
    const struct {
        drx_graph_input input;
        uint64_t memory;
        const char *part;
    } cases[] = {
        {{"Tock", .count = 1}, 0, "Tock"},
        {{.count = 1}, 0, "entr"},
        {{"Add", 4, .buffer = items}, 0, "28"},
        {{"Tick", .count = 1}, 16, "minimum"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(drx_list_run_graph(list, graph,
                                        DRX_DESC(drx_graph_run_desc, .memory = cases[i].memory,
                                                 DRX_BINDINGS({"Out", .buffer = items}),
                                                 DRX_INPUTS(cases[i].input))),
                     DRX_INVALID_ARGUMENT, cases[i].part);
    drx_list_release(list);
    drx_buffer_release(items);
    drx_work_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(queries_need_no_device),
        TEST(nodes_are_described),
        TEST(requirements_and_identifiers),
        TEST(cpu_input),
        TEST(multi_node_cpu_input),
        TEST(gpu_inputs),
        TEST(gpu_input_is_read_when_the_graph_runs),
        TEST(later_commands_and_submissions_see_the_results),
        TEST(memory_is_checked),
        TEST(memory_may_start_anywhere_in_a_buffer),
        TEST(wrong_dispatches_are_refused),
        TEST(the_short_form_takes_each_kind_of_input),
    };
    return RUN_TESTS(tests);
}
