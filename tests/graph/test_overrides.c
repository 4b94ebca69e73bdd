/* Choosing a graph's nodes, overriding what they declare, and adding to a graph. */
#include "graph/sequence.h"

#define ALL D3D12_WORK_GRAPH_FLAG_INCLUDE_ALL_AVAILABLE_NODES
#define ID(...) (&(D3D12_NODE_ID){__VA_ARGS__})
#define YES (&(int32_t){1})
#define NO (&(int32_t){0})

#define PLAIN(name)                                                                                \
    {                                                                                              \
        .Shader = {.Shader = (name) }                                                              \
    }
#define OVERRIDDEN(name, type, field, Type, ...)                                                   \
    {                                                                                              \
        .Shader = { name, D3D12_NODE_OVERRIDES_TYPE_##type, .field = &(Type){__VA_ARGS__} }        \
    }
#define COMMON(name, ...)                                                                          \
    OVERRIDDEN(name, COMMON_COMPUTE, pCommonComputeNodeOverrides,                                  \
               D3D12_COMMON_COMPUTE_NODE_OVERRIDES, __VA_ARGS__)
#define THREAD(name, ...)                                                                          \
    OVERRIDDEN(name, THREAD_LAUNCH, pThreadLaunchOverrides, D3D12_THREAD_LAUNCH_OVERRIDES,         \
               __VA_ARGS__)
#define COALESCING(name, ...)                                                                      \
    OVERRIDDEN(name, COALESCING_LAUNCH, pCoalescingLaunchOverrides,                                \
               D3D12_COALESCING_LAUNCH_OVERRIDES, __VA_ARGS__)
#define BROADCASTING(name, ...)                                                                    \
    OVERRIDDEN(name, BROADCASTING_LAUNCH, pBroadcastingLaunchOverrides,                            \
               D3D12_BROADCASTING_LAUNCH_OVERRIDES, __VA_ARGS__)

#define LIST(count, pointer, Type, ...)                                                            \
    .pointer = (const Type[]){__VA_ARGS__},                                                        \
    .count = sizeof((const Type[]){__VA_ARGS__}) / sizeof(Type)
#define NODES(...) LIST(NumExplicitlyDefinedNodes, pExplicitlyDefinedNodes, D3D12_NODE, __VA_ARGS__)
#define ENTRIES(...) LIST(NumEntrypoints, pEntrypoints, D3D12_NODE_ID, __VA_ARGS__)
#define OUTPUTS(...)                                                                               \
    LIST(NumOutputOverrides, pOutputOverrides, D3D12_NODE_OUTPUT_OVERRIDES, __VA_ARGS__)
#define GRAPH(...) (&(D3D12_WORK_GRAPH_DESC){__VA_ARGS__})

#define TYPES "RWStructuredBuffer<uint> Out; struct R { uint n : SV_DispatchGrid; };\n"

/* Root sends n records of the value n to each output that is there. Every other node adds up the
 * values that it gets, once for each group, in a slot of its own. */
static const char source[] = TYPES
    "void send(NodeOutput<R> to, uint n) {\n"
    "  uint count = to.IsValid() ? n : 0;\n"
    "  ThreadNodeOutputRecords<R> sent = to.GetThreadNodeOutputRecords(count);\n"
    "  for (uint i = 0; i < count; i++) sent[i].n = n;\n"
    "  sent.OutputComplete();\n"
    "}\n" THREAD_NODE "void Root(ThreadNodeInputRecord<R> r,\n"
    "    [MaxRecords(2)] NodeOutput<R> Left, [MaxRecords(2)] NodeOutput<R> Right) {\n"
    "  send(Left, r.Get().n); send(Right, r.Get().n);\n"
    "}\n" THREAD_NODE "[NodeID(\"Left\")] void left(ThreadNodeInputRecord<R> r)\n"
    "{ InterlockedAdd(Out[0], r.Get().n); }\n" COALESCING_NODE
    "[NodeID(\"Right\")] [NumThreads(1, 1, 1)]\n"
    "void right([MaxRecords(3)] GroupNodeInputRecords<R> r)\n"
    "{ for (uint i = 0; i < r.Count(); i++) InterlockedAdd(Out[1], r[i].n); }\n" BROADCASTING_NODE
    "[NodeDispatchGrid(2, 1, 1)] [NumThreads(1, 1, 1)]\n"
    "void Fixed(DispatchNodeInputRecord<R> r) { InterlockedAdd(Out[2], r.Get().n); "
    "}\n" BROADCASTING_NODE "[NodeMaxDispatchGrid(2, 1, 1)] [NumThreads(1, 1, 1)]\n"
    "void Dynamic(DispatchNodeInputRecord<R> r) { InterlockedAdd(Out[3], r.Get().n); }\n";

static drx_node_library *compile(const char *text)
{
    drx_node_library *library;
    assert_ok(drx_node_library_compile(DRX_DESC(drx_shader_desc, .source = text), &library));
    return library;
}

static drx_status try_graph(const char *text, const D3D12_WORK_GRAPH_DESC *nodes,
                            const drx_work_graph *base, drx_work_graph **graph)
{
    return drx_work_graph_create(
        test_device(), DRX_DESC(drx_work_graph_desc, .source = text, .nodes = nodes, .base = base),
        graph);
}

static drx_work_graph *graph_of(const D3D12_WORK_GRAPH_DESC *nodes, uint32_t node_count,
                                uint32_t entry_count)
{
    drx_work_graph *graph;
    assert_ok(try_graph(source, nodes, NULL, &graph));
    assert_int_equal(drx_work_graph_get_info(graph)->node_count, node_count);
    assert_int_equal(drx_work_graph_get_info(graph)->entry_count, entry_count);
    return graph;
}

static void check(drx_work_graph *graph, const char *entry, uint32_t n, const uint32_t expected[4])
{
    check_graph(graph, DRX_DESC(drx_graph_run_desc, DRX_INPUTS({entry, 1, .records = &n})),
                expected, 4 * sizeof *expected);
}

static void check_last(drx_work_graph *graph, const char *entry, uint32_t n,
                       const uint32_t expected[4])
{
    check(graph, entry, n, expected);
    drx_work_graph_release(graph);
}

static void refuses(const D3D12_WORK_GRAPH_DESC *nodes, const char *part)
{
    drx_work_graph *graph;
    assert_int_not_equal(try_graph(source, nodes, NULL, &graph), DRX_OK);
    if (!strstr(drx_last_error(), part))
        fail_msg("no '%s' in: %s", part, drx_last_error());
}

static void three_ways_to_populate(void **state)
{
    drx_work_graph *graph = graph_of(GRAPH(L"Caf\u00e9", .Flags = ALL), 5, 3);
    assert_string_equal(drx_work_graph_get_info(graph)->name, "Caf\xC3\xA9");
    check_last(graph, "Root", 2, WORDS(4, 4, 0, 0));
    check_last(graph_of(GRAPH(ENTRIES({L"Root", 0})), 3, 1), NULL, 2, WORDS(4, 4, 0, 0));
    check_last(graph_of(GRAPH(ENTRIES({L"Root", 0}, {L"Left", 0})), 3, 2), "Left", 9,
               WORDS(9, 0, 0, 0));
    check_last(graph_of(GRAPH(NODES(COMMON(L"Root", .pProgramEntry = YES), PLAIN(L"left"))), 3, 1),
               NULL, 1, WORDS(1, 1, 0, 0));
    drx_work_graph_release(graph_of(GRAPH(.Flags = 0), 0, 0));

    refuses(GRAPH(ENTRIES({L"Rot", 0})), "Rot");
    refuses(GRAPH(NODES(PLAIN(L"Left"))), "Left"); /* an ID, where a shader's name belongs */
    refuses(GRAPH(NODES(PLAIN(L"Fixed"))), "entry");
    refuses(GRAPH(.Flags = ALL, NODES(THREAD(L"Root", .pProgramEntry = NO))), "entry");
    refuses(GRAPH(NODES(THREAD(L"Fixed", .pProgramEntry = YES))), "broadcasting");
}

static void nodes_are_renamed(void **state)
{
    /* The explicit Left hides the shader that declares that ID. */
    check_last(graph_of(GRAPH(ENTRIES({L"Root", 0}),
                              NODES(BROADCASTING(L"Fixed", .pNewName = ID(L"Left", 0)))),
                        3, 1),
               NULL, 2, WORDS(0, 4, 8, 0));
    /* One shader makes two nodes. */
    drx_work_graph *graph =
        graph_of(GRAPH(NODES(COALESCING(L"right", .pProgramEntry = YES, .pNewName = ID(L"A", 3)),
                             COALESCING(L"right", .pProgramEntry = YES, .pNewName = ID(L"A", 5)))),
                 2, 2);
    assert_string_equal(drx_work_graph_find(graph, "A", 5)->shader, "right");
    check_last(graph, "A[5]", 7, WORDS(0, 7, 0, 0));
}

static void grids_are_overridden(void **state)
{
    const D3D12_NODE fixed = BROADCASTING(L"Fixed", .pDispatchGrid = WORDS(3, 2, 2));
    const D3D12_NODE larger = BROADCASTING(L"Dynamic", .pMaxDispatchGrid = WORDS(40, 1, 1));
    drx_work_graph *graph =
        graph_of(GRAPH(ENTRIES({L"Fixed", 0}, {L"Dynamic", 0}), NODES(fixed, larger)), 2, 2);
    check(graph, "Fixed", 5, WORDS(0, 0, 60, 0));
    check_last(graph, "Dynamic", 40, WORDS(0, 0, 0, 1600));

    const D3D12_NODE freed = BROADCASTING(L"Fixed", .pMaxDispatchGrid = WORDS(9, 1, 1));
    const D3D12_NODE pinned = BROADCASTING(L"Dynamic", .pDispatchGrid = WORDS(3, 1, 1));
    graph = graph_of(GRAPH(ENTRIES({L"Fixed", 0}, {L"Dynamic", 0}), NODES(freed, pinned)), 2, 2);
    check(graph, "Fixed", 5, WORDS(0, 0, 25, 0));
    check_last(graph, "Dynamic", 40, WORDS(0, 0, 0, 120));

    refuses(GRAPH(.Flags = ALL, NODES(BROADCASTING(L"Fixed", .pProgramEntry = YES,
                                                   .pDispatchGrid = WORDS(65536, 1, 1)))),
            "65535");
}

static void sharing_is_overridden(void **state)
{
    check_last(graph_of(GRAPH(ENTRIES({L"Root", 0}),
                              NODES(BROADCASTING(L"Fixed", .pShareInputOf = ID(L"Right", 0)))),
                        4, 1),
               NULL, 2, WORDS(4, 4, 8, 0));

    const char *shared = TYPES THREAD_NODE
        "void A(ThreadNodeInputRecord<R> r) { InterlockedAdd(Out[0], r.Get().n); }\n" THREAD_NODE
        "[NodeShareInputOf(\"A\")] void B(ThreadNodeInputRecord<R> r)\n"
        "{ InterlockedAdd(Out[1], r.Get().n); }\n";
    check_last(test_graph(shared), "A", 3, WORDS(3, 3, 0, 0));
    drx_work_graph *graph;
    assert_ok(try_graph(shared,
                        GRAPH(.Flags = ALL, NODES(THREAD(L"B", .pProgramEntry = YES,
                                                         .pShareInputOf = ID(NULL, 0)))),
                        NULL, &graph));
    check_last(graph, "A", 3, WORDS(3, 0, 0, 0));
}

#define ROOT_WITH(...) GRAPH(NODES(THREAD(L"Root", .pProgramEntry = YES, OUTPUTS(__VA_ARGS__))))

static void outputs_are_overridden(void **state)
{
    check_last(graph_of(ROOT_WITH({1, .pNewName = ID(L"Dynamic", 0)}), 3, 1), NULL, 2,
               WORDS(4, 0, 0, 8));
    refuses(ROOT_WITH({1, .pNewName = ID(L"Gone", 0)}), "Gone");
    check_last(graph_of(ROOT_WITH({1, ID(L"Gone", 0), .pAllowSparseNodes = YES}), 2, 1), NULL, 2,
               WORDS(4, 0, 0, 0));
    check_last(
        graph_of(ROOT_WITH({0, .pMaxRecords = WORDS(4)}, {1, .pMaxRecords = WORDS(4)}), 3, 1), NULL,
        4, WORDS(16, 16, 0, 0));

    drx_work_graph *graph = graph_of(
        ROOT_WITH({0, .pMaxRecordsSharedWithOutputIndex = WORDS(1)}, {1, .pMaxRecords = WORDS(8)}),
        3, 1);
    const drx_node_output_info *left = drx_node_output(drx_work_graph_entry(graph, 0), 0);
    assert_int_equal(left->budget, 1);
    assert_int_equal(left->max_records, 8);
    check_last(graph, NULL, 4, WORDS(16, 16, 0, 0));

    refuses(ROOT_WITH({2, .pMaxRecords = WORDS(1)}), "OutputIndex");
    refuses(ROOT_WITH({0, .pMaxRecords = WORDS(7)}), "8");
    refuses(ROOT_WITH({0, .pMaxRecords = WORDS(1), WORDS(1)}), "pMaxRecords");
}

static const char chooser[] =
    TYPES THREAD_NODE "void Choose(ThreadNodeInputRecord<R> r,\n"
                      "    [MaxRecords(1)] [UnboundedSparseNodes] EmptyNodeOutputArray Paint) {\n"
                      "  bool found = Paint[r.Get().n].IsValid();\n"
                      "  Paint[r.Get().n].ThreadIncrementOutputCount(found);\n"
                      "  if (!found) Out[0] = 1;\n"
                      "}\n" THREAD_NODE "[NodeID(\"Paint\", 1)] void one() { Out[1] = 1; }\n";

static const char addition[] =
    TYPES THREAD_NODE "[NodeID(\"Paint\", 700)] void late() { Out[2] = 1; }\n" THREAD_NODE
                      "void Again(ThreadNodeInputRecord<R> r) { Out[3] = r.Get().n; }\n";

static void libraries_link_together(void **state)
{
    drx_node_library *libraries[] = {compile(addition), compile(chooser)};
    drx_work_graph *graph;
    assert_ok(drx_work_graph_create(
        test_device(), DRX_DESC(drx_work_graph_desc, .libraries = libraries, .library_count = 2),
        &graph));
    drx_node_library_release(libraries[0]);
    drx_node_library_release(libraries[1]);
    check_last(graph, "Choose", 700, WORDS(0, 0, 1, 0));
}

static void a_graph_grows(void **state)
{
    drx_work_graph *base = test_graph(chooser), *grown, *twice;
    assert_ok(try_graph(addition, NULL, base, &grown));
    for (uint32_t i = 0; drx_work_graph_node(base, i); i++) {
        assert_string_equal(drx_work_graph_node(grown, i)->shader,
                            drx_work_graph_node(base, i)->shader);
    }
    assert_int_equal(entry_index(grown, "Choose"), 0);
    assert_int_equal(entry_index(grown, "Again"), 1);
    assert_int_equal(drx_work_graph_get_info(grown)->entry_count, 2);
    assert_int_not_equal(try_graph(addition, NULL, grown, &twice), DRX_OK);
    assert_non_null(strstr(drx_last_error(), "Paint[700]"));

    check_last(base, "Choose", 700, WORDS(1, 0, 0, 0));
    check(grown, "Choose", 700, WORDS(0, 0, 1, 0));
    check(grown, "Choose", 1, WORDS(0, 1, 0, 0));
    check_last(grown, "Again", 6, WORDS(0, 0, 0, 6));
}

/* Each Scale node has a record of the table: an input, an output and two constants. */
static const char locals[] =
    "StructuredBuffer<uint> From : register(t0, space1);\n"
    "RWStructuredBuffer<uint> Out : register(u0, space1);\n"
    "cbuffer Own : register(b0, space1) { uint Slot, Factor; };\n"
    "LocalRootSignature Arguments = {\"SRV(t0, space = 1), UAV(u0, space = 1),\"\n"
    "    \"RootConstants(num32BitConstants = 2, b0, space = 1)\"};\n"
    "SubobjectToExportsAssociation Uses = {\"Arguments\", \"Scale\"};\n" THREAD_NODE
    "[NodeLocalRootArgumentsTableIndex(2)]\n"
    "void Scale() { InterlockedAdd(Out[Slot], From[0] * Factor); }\n";

typedef struct local_record {
    uint64_t from, out;
    uint32_t slot, factor;
    uint64_t padding;
} local_record;

static void local_root_arguments(void **state)
{
    drx_work_graph *graph;
    assert_ok(try_graph(locals,
                        GRAPH(NODES(THREAD(L"Scale", .pProgramEntry = YES),
                                    THREAD(L"Scale", WORDS(0), YES, .pNewName = ID(L"Twin", 0)))),
                        NULL, &graph));
    assert_int_equal(drx_work_graph_find(graph, "Scale", 0)->local_arguments_index, 2);
    assert_int_equal(drx_work_graph_find(graph, "Twin", 0)->local_arguments_index, 0);
    assert_int_equal(drx_work_graph_find(graph, "Twin", 0)->local_arguments_size, 24);

    drx_buffer *from = test_buffer(WORDS(3, 5), 8);
    for (int size = 0; size < MEMORY_SIZES; size++) {
        drx_buffer *out = test_buffer(NULL, 16);
        uint64_t in_at = drx_buffer_address(from), out_at = drx_buffer_address(out);
        const local_record records[] = {
            {in_at, out_at, 1, 10, 0}, {0}, {in_at + 4, out_at + 8, 1, 100, 0}};
        drx_buffer *table = test_buffer(records, sizeof records);
        backing memory = backing_create(graph, graph_memory(graph, size));
        memory.set.NodeLocalRootArgumentsTable = (D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE){
            drx_buffer_address(table), sizeof records - sizeof *records, sizeof *records};
        drx_list *list = test_list();
        assert_fails(drx_list_set_work_graph(list, &memory.set), DRX_INVALID_ARGUMENT, "Scale");
        memory.set.NodeLocalRootArgumentsTable.SizeInBytes = sizeof records;
        assert_ok(drx_list_set_work_graph(list, &memory.set));
        assert_ok(
            drx_list_dispatch_graph(list, CPU_INPUT(entry_index(graph, "Twin"), 2, NULL, 0), NULL));
        assert_ok(drx_list_dispatch_graph(list, CPU_INPUT(entry_index(graph, "Scale"), 1, NULL, 0),
                                          NULL));
        test_submit(list);
        assert_buffer_equal(out, WORDS(0, 60, 0, 500), 16);
        backing_release(&memory);
        drx_buffer_release(table);
        drx_buffer_release(out);
    }

    const uint32_t expected[] = {0, 0, 21};
    assert_graph_computes(
        graph, expected, DRX_INPUTS({"Scale", .count = 1}),
        DRX_BINDINGS({"From", .buffer = from}, {"Own", .data = WORDS(2, 7), .size = 8}));
    drx_buffer_release(from);
    drx_work_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(three_ways_to_populate), TEST(nodes_are_renamed),      TEST(grids_are_overridden),
        TEST(sharing_is_overridden),  TEST(outputs_are_overridden), TEST(libraries_link_together),
        TEST(a_graph_grows),          TEST(local_root_arguments),
    };
    return RUN_TESTS(tests);
}
