/* Seeing inside a graph: counts, times and printf; and textures in nodes. */
#include "graph/sequence.h"

#include <stdio.h>

/* Each of Root's 6 groups sends 4 records. Halve doubles those twice, and the last go to Leaf. */
static const char source[] =
    "RWStructuredBuffer<uint> Out;\n"
    "struct R { uint a, b; };\n"
    "void send(NodeOutput<R> to, uint count) {\n"
    "  ThreadNodeOutputRecords<R> sent = to.GetThreadNodeOutputRecords(count);\n"
    "  for (uint i = 0; i < count; i++) sent[i].a = sent[i].b = i;\n"
    "  sent.OutputComplete();\n"
    "}\n" BROADCASTING_NODE "[NodeDispatchGrid(3, 2, 1)] [NumThreads(4, 1, 1)]\n"
    "void Root([MaxRecords(4)] NodeOutput<R> Halve)\n"
    "{ send(Halve, 1); }\n" THREAD_NODE
    "[NodeMaxRecursionDepth(2)] void Halve(ThreadNodeInputRecord<R> r,\n"
    "    [MaxRecords(2)] NodeOutput<R> Halve, [MaxRecords(1)] EmptyNodeOutput Leaf) {\n"
    "  send(Halve, Halve.IsValid() ? 2 : 0);\n"
    "  Leaf.ThreadIncrementOutputCount(!Halve.IsValid());\n"
    "}\n" BROADCASTING_NODE "[NodeDispatchGrid(5, 1, 1)] [NumThreads(1, 1, 1)]\n"
    "void Leaf() { InterlockedAdd(Out[0], 1); }\n" THREAD_NODE "void Idle() { Out[0] = 0; }\n";

static drx_node_stats_info stats_of(drx_list *list, const drx_work_graph *graph, const char *name)
{
    const drx_node_stats_info *stats;
    assert_ok(drx_list_node_stats(list, graph, drx_work_graph_find(graph, name, 0)->index, &stats));
    return *stats;
}

static void check_counts(drx_list *list, const drx_work_graph *graph, uint64_t roots)
{
    drx_node_stats_info root = stats_of(list, graph, "Root"), leaf = stats_of(list, graph, "Leaf");
    drx_node_stats_info halve = stats_of(list, graph, "Halve"),
                        idle = stats_of(list, graph, "Idle");
    assert_int_equal(root.records, roots);
    assert_int_equal(root.groups, roots * 6);
    assert_int_equal(halve.records, roots * 24 * (1 + 2 + 4));
    assert_true(halve.groups >= 3 && halve.groups <= halve.records);
    assert_int_equal(leaf.records, roots * 96);
    assert_int_equal(leaf.groups, roots * 96 * 5);
    assert_true(halve.peak_records > 0 && halve.peak_records <= halve.pool_records);
    assert_true(halve.peak_records <= roots * 96);
    assert_int_equal(halve.peak_bytes, halve.peak_records * 8);
    assert_int_equal(leaf.peak_bytes, 0);
    assert_int_equal(idle.records + idle.groups + idle.peak_records, 0);
}

static void counts_do_not_depend_on_the_memory(void **state)
{
    drx_work_graph *graph = test_graph(source);
    for (int size = 0; size < MEMORY_SIZES; size++) {
        drx_buffer *out = test_buffer(NULL, 4);
        drx_list *list = run_graph(
            graph, DRX_DESC(drx_graph_run_desc, DRX_INPUTS({"Root", .count = 20})), size, out);
        check_counts(list, graph, 20);
        assert_true(stats_of(list, graph, "Leaf").seconds == 0);
        if (size == MEMORY_MAX)
            assert_int_equal(stats_of(list, graph, "Halve").peak_records, 20 * 96);
        assert_buffer_equal(out, WORDS(20 * 96 * 5), 4);
        drx_list_release(list);
        drx_buffer_release(out);
    }
    drx_work_graph_release(graph);
}

static void counts_cover_the_runs_of_the_latest_submission(void **state)
{
    drx_work_graph *graph = test_graph(source);
    drx_buffer *out = test_buffer(NULL, 4);
    drx_list *list = test_list();
    const drx_node_stats_info *stats;
    assert_fails(drx_list_node_stats(list, graph, 0, &stats), DRX_INVALID_ARGUMENT, "");
    for (uint32_t count = 2; count <= 3; count++) {
        assert_ok(
            drx_list_run_graph(list, graph,
                               DRX_DESC(drx_graph_run_desc, DRX_INPUTS({"Root", .count = count}),
                                        DRX_BINDINGS({"Out", .buffer = out}))));
    }
    for (int i = 0; i < 2; i++) {
        assert_ok(drx_list_submit(list, NULL));
        check_counts(list, graph, 5);
    }
    assert_fails(drx_list_node_stats(list, graph, 4, &stats), DRX_INVALID_ARGUMENT, "4");
    assert_buffer_equal(out, WORDS(2 * 5 * 96 * 5), 4);
    drx_list_release(list);
    drx_buffer_release(out);
    drx_work_graph_release(graph);
}

static void timed_nodes_give_the_same_results(void **state)
{
    if (!(drx_device_get_info(test_device())->features & DRX_FEATURE_TIMESTAMPS))
        skip();
    drx_work_graph *graph = test_graph(source);
    for (int size = 0; size < MEMORY_SIZES; size++) {
        drx_buffer *out = test_buffer(NULL, 4);
        drx_list *list = run_graph(graph,
                                   DRX_DESC(drx_graph_run_desc, .flags = DRX_GRAPH_TIMED,
                                            DRX_INPUTS({"Root", .count = 20})),
                                   size, out);
        check_counts(list, graph, 20);
        assert_true(stats_of(list, graph, "Halve").seconds > 0);
        assert_true(stats_of(list, graph, "Leaf").seconds > 0);
        assert_buffer_equal(out, WORDS(20 * 96 * 5), 4);
        drx_list_release(list);
        drx_buffer_release(out);
    }
    drx_work_graph_release(graph);
}

static int times_logged(const char *line)
{
    int count = 0;
    for (const char *at = strstr(test_log(), line); at; at = strstr(at + 1, line))
        count++;
    return count;
}

static void each_printf_appears_once(void **state)
{
    drx_work_graph *graph =
        test_graph("RWStructuredBuffer<uint> Out; struct R { uint n; };\n" BROADCASTING_NODE
                   "[NodeDispatchGrid(100, 1, 1)] [NumThreads(4, 1, 1)]\n"
                   "void Root(uint i : SV_DispatchThreadID, [MaxRecords(4)] NodeOutput<R> Say) {\n"
                   "  if (i == 0) printf(\"root starts\\n\");\n"
                   "  ThreadNodeOutputRecords<R> sent = Say.GetThreadNodeOutputRecords(1);\n"
                   "  sent.Get().n = i;\n"
                   "  sent.OutputComplete();\n"
                   "}\n" THREAD_NODE "void Say(ThreadNodeInputRecord<R> r)\n"
                   "{ printf(\"record <%u>\\n\", r.Get().n); InterlockedAdd(Out[0], 1); }\n");
    const uint32_t expected[] = {400};
    assert_graph_computes(graph, expected, DRX_INPUTS({.count = 1}));
    assert_ok(drx_device_wait(test_device(), DRX_FOREVER));
    assert_int_equal(times_logged("root starts\n"), MEMORY_SIZES);
    for (int i = 0; i < 400; i++) {
        char line[32];
        snprintf(line, sizeof line, "record <%d>\n", i);
        assert_int_equal(times_logged(line), MEMORY_SIZES);
    }
    drx_work_graph_release(graph);
}

static drx_texture *float_texture(const float *texels)
{
    drx_texture *texture;
    assert_ok(drx_texture_create(test_device(),
                                 DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_FLOAT,
                                          .size = {2, 2}, .data = texels, .data_size = 16),
                                 &texture));
    return texture;
}

/* The second node reads what the first wrote, which D3D allows after a barrier of device scope. */
static void nodes_use_textures_samplers_and_constants(void **state)
{
    drx_work_graph *graph =
        test_graph("RWStructuredBuffer<float> Out; Texture2D<float> Source; SamplerState Point;\n"
                   "globallycoherent RWTexture2D<float> Target; cbuffer Frame { float Scale; };\n"
                   "struct R { uint2 at; };\n" BROADCASTING_NODE
                   "[NodeDispatchGrid(2, 2, 1)] [NumThreads(1, 1, 1)]\n"
                   "void Root(uint2 at : SV_GroupID, [MaxRecords(1)] NodeOutput<R> Copy) {\n"
                   "  Target[at] = Scale * Source.SampleLevel(Point, (at.yx + 0.5) / 2, 0);\n"
                   "  Barrier(Target, DEVICE_SCOPE);\n"
                   "  ThreadNodeOutputRecords<R> sent = Copy.GetThreadNodeOutputRecords(1);\n"
                   "  sent.Get().at = at;\n"
                   "  sent.OutputComplete();\n"
                   "}\n" THREAD_NODE "void Copy(ThreadNodeInputRecord<R> r)\n"
                   "{ Out[r.Get().at.y * 2 + r.Get().at.x] = Target[r.Get().at]; }\n");
    const float texels[] = {1, 2, 3, 4}, scale = 10, expected[] = {10, 30, 20, 40};
    drx_texture *from = float_texture(texels), *to = float_texture(texels);
    drx_sampler *point;
    assert_ok(drx_sampler_create(test_device(), NULL, &point));
    assert_graph_computes(graph, expected, DRX_INPUTS({.count = 1}),
                          DRX_BINDINGS({"Source", .texture = from}, {"Target", .texture = to},
                                       {"Point", .sampler = point},
                                       {"Scale", .data = &scale, .size = sizeof scale}));
    float found[4];
    assert_ok(drx_texture_read(to, found, sizeof found));
    assert_memory_equal(found, expected, sizeof found);
    drx_sampler_release(point);
    drx_texture_release(from);
    drx_texture_release(to);
    drx_work_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(counts_do_not_depend_on_the_memory),
        TEST(counts_cover_the_runs_of_the_latest_submission),
        TEST(timed_nodes_give_the_same_results),
        TEST(each_printf_appears_once),
        TEST(nodes_use_textures_samplers_and_constants),
    };
    return RUN_TESTS(tests);
}
