/* Graphs that break one of D3D's rules. The error starts at the user's own file and line. */
#include "base/text.h"
#include "graph/graphs.h"
#include "graph/topology.h"

#include <stdio.h>

#define T THREAD_NODE
#define B(grid) BROADCASTING_NODE "[Node" grid "] [NumThreads(1, 1, 1)] "
#define FIXED B("DispatchGrid(1, 1, 1)")
#define ENTRY "[NodeIsProgramEntry] "
#define IN "ThreadNodeInputRecord<R> r"
#define TO(name) "[MaxRecords(1)] NodeOutput<R> " name

/* The source's first line declares the records, and each of the nodes has a line after it. */
static const struct {
    const char *nodes;
    int line;
    const char *parts[3];
} broken[] = {
    {T "void A(\n" TO("Gone") ") {}\n", 3, {"'A'", "Gone"}},
    {T "void A([MaxRecords(1)] [NodeArraySize(3)] NodeOutputArray<R> Bin) {}\n" T
       "[NodeID(\"Bin\", 0)] void b0(" IN ") {}\n" T "[NodeID(\"Bin\", 2)] void b2(" IN ") {}\n",
     2,
     {"Bin[1]", "AllowSparseNodes"}},
    {T "void A(" TO("C") ") {}\n" T "void C(ThreadNodeInputRecord<Big> r) {}\n", 2, {"'C'", "400"}},
    {T "void A([MaxRecords(1)] EmptyNodeOutput C) {}\n" T "void C(" IN ") {}\n", 2, {"'C'"}},
    {T "void A() {}\n" T "[NodeID(\"A\")] void twin() {}\n", 3, {"'A'"}},
    {T ENTRY "void A(" IN ", " TO("C") ") {} " T "void C(" IN ", " TO("A") ") {}\n",
     2,
     {"cycle", "A", "C"}},
    {T ENTRY "void A(" IN ", " TO("A") ") {}\n", 2, {"NodeMaxRecursionDepth"}},
    {T ENTRY "[NodeMaxRecursionDepth(32)] void A(" IN ", " TO("A") ") {}\n", 2, {"32"}},
    {T "[NodeID(\"A\", 16777215)] void a() {}\n", 2, {"16777215"}},

    /* Arrays */
    {T "[NodeID(\"A\", 0)] void a() {}\n" FIXED "[NodeID(\"A\", 1)] void b() {}\n", 3, {"launch"}},
    {T "[NodeID(\"A\", 0)] void a(" IN ") {}\n" T
       "[NodeID(\"A\", 1)] void b(ThreadNodeInputRecord<Big> r) {}\n",
     3,
     {"A[1]", "record"}},
    {T "[NodeID(\"A\", 0)] void a(" IN ") {}\n" T "[NodeID(\"A\", 1)] void b(RW" IN ") {}\n",
     3,
     {"A[1]"}},
    {T "[NodeID(\"A\", 0)] void a(" IN
       ", [NodeID(\"A\", 1)] " TO("o") ") {}\n" T "[NodeID(\"A\", 1)] void b(" IN ") {}\n",
     2,
     {"A[1]", "array"}},

    /* Shared inputs */
    {T "[NodeShareInputOf(\"Gone\")] void A(" IN ") {}\n", 2, {"Gone"}},
    {T "void A(RW" IN ") {} " T "[NodeShareInputOf(\"A\")] void C(" IN ") {}\n", 2, {"share"}},
    {T "void A(" IN ") {}\n" T ENTRY "[NodeShareInputOf(\"A\")] void C(" IN ") {}\n",
     3,
     {"'C'", "entry"}},
    {T "void Root(" TO("A") ", " TO("C") ") {} " T "void A(" IN ") {} " T
                                         "[NodeShareInputOf(\"A\")] void C(" IN ") {}\n",
     2,
     {"'C'", "share"}},
    {T ENTRY "[NodeMaxRecursionDepth(2)] void A(" IN
             ", " TO("A") ") {}\n" T "[NodeShareInputOf(\"A\")] void C(" IN ") {}\n",
     3,
     {"'C'", "recurs"}},
    {T "void A(" IN ") {}\n" T
       "[NodeShareInputOf(\"A\")] void C(ThreadNodeInputRecord<Big> r) {}\n",
     3,
     {"'C'", "size"}},

    /* Limits */
    {T "void A([MaxRecords(9)] NodeOutput<R> C) {}\n" T "void C(" IN ") {}\n", 2, {"'A'", "8"}},
    {T "void A([MaxRecords(1)] NodeOutput<Big> C) {}\n" T
       "void C(ThreadNodeInputRecord<Big> r) {}\n",
     2,
     {"'A'", "128"}},
    {FIXED "void A([MaxRecords(257)] NodeOutput<R> C) {}\n" T "void C(" IN ") {}\n", 2, {"256"}},
    {FIXED "void A([MaxRecords(82)] NodeOutput<Big> C) {}\n" T
           "void C(ThreadNodeInputRecord<Big> r) {}\n",
     2,
     {"32768"}},
    {T "void A([MaxRecords(5)] NodeOutput<R> C) {}\n" T "void C(" IN ") {}\n" T
       "[NodeShareInputOf(\"C\")] void D(" IN ") {}\n",
     2,
     {"'A'", "10"}},
    {B("DispatchGrid(4096, 4096, 1)") "void A() {}\n", 2, {"16"}},
    {B("MaxDispatchGrid(2, 1, 1)") "void A(DispatchNodeInputRecord<R> r) {}\n",
     2,
     {"SV_DispatchGrid"}},

    /* The compiler's own */
    {T "void A() {\n  undeclared = 1;\n}\n", 3, {"undeclared"}},
};

static drx_status link_nodes(const char *nodes, drx_work_graph **graph)
{
    drx_text source = {0};
    drx_text_printf(&source, "struct R { uint n; }; struct Big { uint n[100]; };\n%s", nodes);
    const char *path = scratch_file("my graph.hlsl", drx_text_string(&source));
    drx_text_free(&source);
    return drx_work_graph_create(NULL, DRX_DESC(drx_work_graph_desc, .path = path), graph);
}

static void each_error_has_its_place(void **state)
{
    int wrong = 0;
    for (size_t i = 0; i < sizeof broken / sizeof *broken; i++) {
        char place[32];
        snprintf(place, sizeof place, "my graph.hlsl:%d:", broken[i].line);
        drx_work_graph *graph;
        bool right = link_nodes(broken[i].nodes, &graph) == DRX_COMPILE_ERROR &&
                     strstr(drx_last_error(), place);
        for (size_t j = 0; j < 3 && broken[i].parts[j]; j++)
            right = right && strstr(drx_last_error(), broken[i].parts[j]);
        if (!right)
            print_error("case %zu: %s\n%s\n", i, graph ? "it links" : drx_last_error(),
                        broken[i].nodes);
        wrong += !right;
        drx_work_graph_release(graph);
    }
    assert_int_equal(wrong, 0);
}

static void an_error_in_an_include_names_that_file(void **state)
{
    scratch_file("parts/more.hlsli", "\r\n\r\n" T "void A(" TO("Gone") ") {}\r\n");
    drx_work_graph *graph;
    assert_fails(link_nodes("#include \"parts/more.hlsli\"\n", &graph), DRX_COMPILE_ERROR,
                 "more.hlsli:3:");
}

static void graphs_at_the_limits_link(void **state)
{
    static const char *const legal[] = {
        T ENTRY "[NodeMaxRecursionDepth(31)] void A(" IN ", " TO("A") ") {}\n",
        T "void A([MaxRecords(8)] NodeOutput<R> C, [MaxRecordsSharedWith(C)] NodeOutput<R> D,\n"
          "  [MaxRecords(1000)] EmptyNodeOutput E) {}\n" T "void C(" IN ") {}\n" T "void D(" IN
          ") {}\n" T "void E() {}\n",
        FIXED "void A([MaxRecords(81)] NodeOutput<Big> C) {}\n" T
              "void C(ThreadNodeInputRecord<Big> r) {}\n",
    };
    for (size_t i = 0; i < sizeof legal / sizeof *legal; i++) {
        drx_work_graph *graph;
        assert_ok(link_nodes(legal[i], &graph));
        assert_int_equal(drx_work_graph_get_info(graph)->depth, i ? 2 : 32);
        drx_work_graph_release(graph);
    }
}

/* Each of one array's nodes targets one of another's, and they are given backwards. Lowering them
 * would take many minutes, so this stops before it. */
static void twenty_thousand_nodes_link(void **state)
{
    enum { PAIRS = 10000, NODES = 2 * PAIRS };
    static const char source[] =
        "struct R { uint a; };\n" T "void From(" TO("To") ") {}\n" T "void To(" IN ") {}\n";
    static D3D12_NODE nodes[NODES];
    static D3D12_NODE_ID ids[NODES];
    static D3D12_NODE_OUTPUT_OVERRIDES outputs[NODES];
    static D3D12_COMMON_COMPUTE_NODE_OVERRIDES overrides[NODES];
    const int yes = 1;
    for (uint32_t i = 0; i < NODES; i++) {
        bool sends = i < PAIRS;
        ids[i] = (D3D12_NODE_ID){sends ? L"From" : L"To", PAIRS - 1 - i % PAIRS};
        outputs[i].pNewName = &ids[NODES - 1 - i];
        overrides[i] = (D3D12_COMMON_COMPUTE_NODE_OVERRIDES){.pProgramEntry = sends ? &yes : NULL,
                                                             .pNewName = &ids[i],
                                                             .NumOutputOverrides = sends,
                                                             .pOutputOverrides = &outputs[i]};
        nodes[i].Shader.Shader = ids[i].Name;
        nodes[i].Shader.OverridesType = D3D12_NODE_OVERRIDES_TYPE_COMMON_COMPUTE;
        nodes[i].Shader.pCommonComputeNodeOverrides = &overrides[i];
    }
    drx_node_library *library;
    drx_topology topology = {0};
    const D3D12_WORK_GRAPH_DESC desc = {.NumExplicitlyDefinedNodes = NODES,
                                        .pExplicitlyDefinedNodes = nodes};
    assert_ok(drx_node_library_compile(DRX_DESC(drx_shader_desc, .source = source), &library));
    assert_ok(drx_topology_populate(&topology, NULL, &library, 1, &desc));
    assert_ok(drx_topology_link(&topology));
    assert_int_equal(topology.nodes.count, NODES);
    assert_int_equal(topology.entries.count, PAIRS);
    assert_int_equal(topology.depth, 2);
    for (uint32_t i = 0; i < PAIRS; i++) {
        assert_int_equal(topology.nodes.items[i].outputs->target_count, 1);
        assert_int_equal(*topology.nodes.items[i].outputs->targets, NODES - 1 - i);
        assert_int_equal(drx_topology_find(&topology, (drx_node_id){"To", i}), NODES - 1 - i);
    }
    drx_topology_free(&topology);
    drx_node_library_release(library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_error_has_its_place),
        TEST(an_error_in_an_include_names_that_file),
        TEST(graphs_at_the_limits_link),
        TEST(twenty_thousand_nodes_link),
    };
    return RUN_TESTS(tests);
}
