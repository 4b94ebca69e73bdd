/* Rules whose breach D3D leaves undefined. Each ends in an error, with no stray write. */
#include "graph/sequence.h"

#define HEAD                                                                                       \
    "RWStructuredBuffer<uint> Out;\n"                                                              \
    "struct R { uint n; };\n"
#define LEAF(id, name)                                                                             \
    THREAD_NODE "[NodeID(" id ")] void " name "(ThreadNodeInputRecord<R> r)\n"                     \
                "{ InterlockedAdd(Out[0], r.Get().n); }\n"
#define SEND                                                                                       \
    "void send(NodeOutput<R> to, uint count, uint n) {\n"                                          \
    "  ThreadNodeOutputRecords<R> sent = to.GetThreadNodeOutputRecords(count);\n"                  \
    "  for (uint i = 0; i < min(count, 5000); i++) sent[i].n = n;\n"                               \
    "  sent.OutputComplete();\n"                                                                   \
    "}\n"

enum { COPIES = 300 };

static drx_status run(const backing *memory, const D3D12_DISPATCH_GRAPH_DESC *desc, drx_buffer *out)
{
    drx_list *list = list_with(memory);
    drx_fence *fence = NULL;
    assert_ok(drx_list_dispatch_graph(list, desc, BINDING_OUT(out)));
    drx_status status = drx_list_submit(list, &fence);
    if (status == DRX_OK)
        status = drx_fence_wait(fence, DRX_FOREVER);
    drx_fence_release(fence);
    drx_list_release(list);
    return status;
}

static void check_error(drx_status status, const char *const *parts)
{
    assert_int_equal(status, DRX_INVALID_ARGUMENT);
    for (; *parts; parts++) {
        if (!strstr(drx_last_error(), *parts))
            fail_msg("no '%s' in: %s", *parts, drx_last_error());
    }
}

/* Many copies of the `bad` record fail. The `good` one then adds `sum`, in the same memory. */
static void check_fault(drx_work_graph *graph, const uint32_t *bad, const char *const *parts,
                        const uint32_t *good, uint32_t sum)
{
    for (int size = 0; size < MEMORY_SIZES; size++) {
        backing memory = backing_create(graph, graph_memory(graph, size));
        drx_buffer *spoilt = test_buffer(NULL, 4), *out = test_buffer(NULL, 4);
        check_error(run(&memory, CPU_INPUT(0, COPIES, bad, 0), spoilt), parts);
        memory.set.Flags = D3D12_SET_WORK_GRAPH_FLAG_NONE;
        assert_ok(run(&memory, CPU_INPUT(0, 1, good, 0), out));
        assert_buffer_equal(out, &sum, sizeof sum);
        drx_buffer_release(spoilt);
        drx_buffer_release(out);
        backing_release(&memory);
    }
}

static void a_thread_node_sends_too_many(void **state)
{
    drx_work_graph *graph =
        test_graph(HEAD SEND THREAD_NODE
                   "void Greedy(ThreadNodeInputRecord<R> r, [MaxRecords(3)] NodeOutput<R> Sink)\n"
                   "{ send(Sink, r.Get().n, 1); send(Sink, 1, 10); }\n" LEAF("\"Sink\"", "sink"));
    check_fault(graph, WORDS(3), DRX_STRINGS("Greedy", "Sink", "MaxRecords", "4"), WORDS(2), 12);
    check_fault(graph, WORDS(UINT32_MAX), DRX_STRINGS("Greedy", "MaxRecords"), WORDS(0), 10);
    drx_work_graph_release(graph);
}

static void threads_together_pass_a_shared_budget(void **state)
{
    drx_work_graph *graph = test_graph(
        HEAD SEND BROADCASTING_NODE
        "[NodeDispatchGrid(2, 1, 1)] [NumThreads(70, 1, 1)]\n"
        "void Crowd(DispatchNodeInputRecord<R> r, uint t : SV_GroupIndex,\n"
        "    [MaxRecords(100)] NodeOutput<R> A, [MaxRecordsSharedWith(A)] NodeOutput<R> B)\n"
        "{ send(A, 1, 1); send(B, t < r.Get().n, 1); }\n" LEAF("\"A\"", "a") LEAF("\"B\"", "b"));
    check_fault(graph, WORDS(31), DRX_STRINGS("Crowd", "MaxRecords", "100"), WORDS(30), 200);
    drx_work_graph_release(graph);
}

static void a_group_asks_for_too_many(void **state)
{
    drx_work_graph *graph =
        test_graph(HEAD BROADCASTING_NODE
                   "[NodeDispatchGrid(1, 1, 1)] [NumThreads(8, 1, 1)]\n"
                   "void Bulk(DispatchNodeInputRecord<R> r, uint t : SV_GroupIndex,\n"
                   "    [MaxRecords(16)] NodeOutput<R> Sink) {\n"
                   "  GroupNodeOutputRecords<R> sent = Sink.GetGroupNodeOutputRecords(r.Get().n);\n"
                   "  for (uint i = t; i < r.Get().n; i += 8) sent[i].n = 2;\n"
                   "  sent.OutputComplete();\n"
                   "}\n" LEAF("\"Sink\"", "sink"));
    check_fault(graph, WORDS(9000), DRX_STRINGS("Bulk", "MaxRecords", "9000"), WORDS(16), 32);
    drx_work_graph_release(graph);
}

static void too_many_empty_records(void **state)
{
    drx_work_graph *graph = test_graph(
        HEAD THREAD_NODE
        "void Counter(ThreadNodeInputRecord<R> r, [MaxRecords(500)] EmptyNodeOutput Tick)\n"
        "{ Tick.ThreadIncrementOutputCount(r.Get().n); }\n" THREAD_NODE
        "void Tick() { InterlockedAdd(Out[0], 1); }\n");
    check_fault(graph, WORDS(501), DRX_STRINGS("Counter", "MaxRecords", "501"), WORDS(500), 500);
    drx_work_graph_release(graph);
}

static void an_index_has_no_node(void **state)
{
    drx_work_graph *graph = test_graph(
        HEAD SEND THREAD_NODE
        "void Sorter(ThreadNodeInputRecord<R> r,\n"
        "    [MaxRecords(1)] [NodeArraySize(4)] [AllowSparseNodes] NodeOutputArray<R> Bin)\n"
        "{ send(Bin[r.Get().n], 1, 7); }\n" LEAF("\"Bin\", 0", "first") LEAF("\"Bin\", 3", "last"));
    check_fault(graph, WORDS(2), DRX_STRINGS("Sorter", "Bin", "2"), WORDS(3), 7);
    check_fault(graph, WORDS(4000000000), DRX_STRINGS("Sorter", "Bin", "4000000000"), WORDS(0), 7);
    drx_work_graph_release(graph);
}

static void a_grid_passes_its_maximum(void **state)
{
    const char *source =
        HEAD "struct G { uint3 grid : SV_DispatchGrid; };\n" THREAD_NODE
             "void Root(ThreadNodeInputRecord<G> r, [MaxRecords(1)] NodeOutput<G> Wide) {\n"
             "  ThreadNodeOutputRecords<G> sent = Wide.GetThreadNodeOutputRecords(1);\n"
             "  sent.Get().grid = r.Get().grid;\n"
             "  sent.OutputComplete();\n"
             "}\n" BROADCASTING_NODE "[NodeMaxDispatchGrid(1, 1, 1)] [NumThreads(1, 1, 1)]\n"
             "void Wide(DispatchNodeInputRecord<G> r) { InterlockedAdd(Out[0], 1); }\n";
    /* DXC refuses a maximum above the limit on the total, so an override gives it. */
    const D3D12_BROADCASTING_LAUNCH_OVERRIDES larger = {.pMaxDispatchGrid = WORDS(65535, 300, 2)};
    const D3D12_NODE wide = {.Shader = {L"Wide", D3D12_NODE_OVERRIDES_TYPE_BROADCASTING_LAUNCH,
                                        .pBroadcastingLaunchOverrides = &larger}};
    const D3D12_WORK_GRAPH_DESC nodes = {.Flags = D3D12_WORK_GRAPH_FLAG_INCLUDE_ALL_AVAILABLE_NODES,
                                         .NumExplicitlyDefinedNodes = 1,
                                         .pExplicitlyDefinedNodes = &wide};
    drx_work_graph *graph;
    assert_ok(drx_work_graph_create(
        test_device(), DRX_DESC(drx_work_graph_desc, .source = source, .nodes = &nodes), &graph));
    check_fault(graph, WORDS(1, 301, 1), DRX_STRINGS("Wide", "NodeMaxDispatchGrid", "301"),
                WORDS(3, 300, 2), 1800);
    check_fault(graph, WORDS(UINT32_MAX, 1, 1), DRX_STRINGS("Wide", "NodeMaxDispatchGrid"),
                WORDS(5, 0, 1), 0);
    check_fault(graph, WORDS(65535, 300, 2), DRX_STRINGS("Wide", "16777215"), WORDS(1, 1, 1), 1);
    drx_work_graph_release(graph);
}

static void recursion_passes_its_depth(void **state)
{
    drx_work_graph *graph =
        test_graph(HEAD SEND THREAD_NODE
                   "[NodeIsProgramEntry] [NodeMaxRecursionDepth(4)]\n"
                   "void Dive(ThreadNodeInputRecord<R> r, [MaxRecords(2)] NodeOutput<R> Dive) {\n"
                   "  InterlockedAdd(Out[0], 1);\n"
                   "  send(Dive, r.Get().n ? 2 : 0, r.Get().n - 1);\n"
                   "}\n");
    check_fault(graph, WORDS(5), DRX_STRINGS("Dive", "NodeMaxRecursionDepth", "4"), WORDS(4), 31);
    drx_work_graph_release(graph);
}

/* It harms no other record, and nothing outside the memory. */
static void a_write_past_the_records_is_dropped(void **state)
{
    drx_work_graph *graph =
        test_graph(HEAD THREAD_NODE
                   "void Wild(ThreadNodeInputRecord<R> r, [MaxRecords(1)] NodeOutput<R> Sink) {\n"
                   "  ThreadNodeOutputRecords<R> sent = Sink.GetThreadNodeOutputRecords(1);\n"
                   "  sent[0].n = 1;\n"
                   "  for (uint i = r.Get().n; i != 0; i *= 2) sent[i].n = 1000;\n"
                   "  sent.OutputComplete();\n"
                   "}\n" LEAF("\"Sink\"", "sink"));
    backing memory = backing_create(graph, graph_memory(graph, MEMORY_MIN));
    drx_buffer *out = test_buffer(NULL, 4);
    assert_ok(run(&memory, CPU_INPUT(0, COPIES, WORDS(1), 0), out));
    assert_buffer_equal(out, WORDS(COPIES), 4);
    drx_buffer_release(out);
    backing_release(&memory);
    drx_work_graph_release(graph);
}

static void gpu_input_is_checked_on_the_gpu(void **state)
{
    drx_work_graph *graph = test_graph(HEAD LEAF("\"Sink\"", "sink"));
    backing memory = backing_create(graph, graph_memory(graph, MEMORY_MIN));
    drx_buffer *out = test_buffer(NULL, 4), *input = test_buffer(NULL, 32);
    const uint64_t at = drx_buffer_address(input);
    const D3D12_DISPATCH_GRAPH_DESC desc = {D3D12_DISPATCH_MODE_NODE_GPU_INPUT, .NodeGPUInput = at};
    const struct {
        D3D12_NODE_GPU_INPUT input;
        const char *part;
    } cases[] = {
        {{7, 1, {at + 24, 4}}, "EntrypointIndex"},
        {{0, 3, {at + 24, 4}}, "drx_list_use"},
        {{0, 1, {0, 4}}, "drx_list_use"},
        {{0, 1, {at + 26, 4}}, "align"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_ok(drx_buffer_write(input, 0, &cases[i].input, sizeof cases[i].input));
        check_error(run(&memory, &desc, out), DRX_STRINGS(cases[i].part));
    }
    assert_buffer_equal(out, WORDS(0), 4);
    drx_buffer_release(out);
    drx_buffer_release(input);
    backing_release(&memory);
    drx_work_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_thread_node_sends_too_many),
        TEST(threads_together_pass_a_shared_budget),
        TEST(a_group_asks_for_too_many),
        TEST(too_many_empty_records),
        TEST(an_index_has_no_node),
        TEST(a_grid_passes_its_maximum),
        TEST(recursion_passes_its_depth),
        TEST(a_write_past_the_records_is_dropped),
        TEST(gpu_input_is_checked_on_the_gpu),
    };
    return RUN_TESTS(tests);
}
