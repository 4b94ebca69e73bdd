/* Faults from compiling a work graph to reading its results. */
#include "faults/sweep.h"

#include <directrix/d3d12_types.h>

/* A binary tree with four levels of branches. */
static const char source[] =
    "RWStructuredBuffer<uint> Leaves;\n"
    "struct Branch { uint depth; };\n"
    "[Shader(\"node\")] [NodeLaunch(\"thread\")] [NodeIsProgramEntry] [NodeMaxRecursionDepth(3)]\n"
    "void Split(ThreadNodeInputRecord<Branch> input, [MaxRecords(2)] NodeOutput<Branch> Split)\n"
    "{\n"
    "    uint depth = input.Get().depth, count = depth < 3 ? 2 : 0;\n"
    "    ThreadNodeOutputRecords<Branch> next = Split.GetThreadNodeOutputRecords(count);\n"
    "    for (uint i = 0; i < count; i++)\n"
    "        next[i].depth = depth + 1;\n"
    "    next.OutputComplete();\n"
    "    InterlockedAdd(Leaves[0], count ? 0 : 1);\n"
    "}\n";

enum { ROOTS = 100 };

static drx_status create_graph(objects *made)
{
    STEP(drx_work_graph_create(made->device, DRX_DESC(drx_work_graph_desc, .source = source),
                               &made->graph));
    return DRX_OK;
}

/* In the least memory, the host has to keep the graph going. A submission that fails may have run
 * in part, so the list starts by clearing the count. */
static drx_status run_graph(objects *made)
{
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS memory;
    const uint32_t root = 0;
    STEP(drx_work_graph_memory_requirements(made->graph, &memory));
    STEP(drx_buffer_create(made->device, DRX_DESC(drx_buffer_desc, .size = 4), made->buffers));
    STEP(drx_list_create(made->device, &made->list));
    STEP(drx_list_fill(made->list, made->buffers[0], 0, 4, 0));
    STEP(drx_list_run_graph(
        made->list, made->graph,
        DRX_DESC(drx_graph_run_desc, .flags = DRX_GRAPH_TIMED, .memory = memory.MinSizeInBytes,
                 DRX_INPUTS({"Split", ROOTS, DRX_INPUT_REPEAT, .records = &root}),
                 DRX_BINDINGS({"Leaves", .buffer = made->buffers[0]}))));
    STEP(drx_list_submit(made->list, NULL));

    uint32_t leaves;
    const drx_node_stats_info *stats;
    STEP(drx_buffer_read(made->buffers[0], 0, &leaves, sizeof leaves));
    STEP(drx_list_node_stats(made->list, made->graph, 0, &stats));
    assert_int_equal(leaves, ROOTS * 8);
    assert_int_equal(stats->records, ROOTS * 15);
    return DRX_OK;
}

static drx_status create_and_run(objects *made)
{
    drx_status status = create_graph(made);
    inject_stop();
    return status == DRX_OK ? run_graph(made) : status;
}

/* It has broadcasting nodes and an array of nodes. */
static drx_status describe_penrose(objects *made)
{
    static uint64_t first;
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS memory;
    STEP(drx_work_graph_create(
        NULL, DRX_DESC(drx_work_graph_desc, .path = "examples/shaders/penrose.hlsl"),
        &made->graph));
    STEP(drx_work_graph_memory_requirements(made->graph, &memory));
    first = first ? first : memory.MinSizeInBytes;
    assert_int_equal(memory.MinSizeInBytes, first);
    assert_int_equal(drx_work_graph_get_info(made->graph)->node_count, 4);
    return DRX_OK;
}

static void linking_several_kinds_of_node(void **state)
{
    sweep(&(sweep_desc){.run = describe_penrose, .no_device = true});
}

static void creating_a_work_graph(void **state)
{
    sweep(&(sweep_desc){.run = create_and_run});
}

static void running_a_work_graph(void **state)
{
    sweep(&(sweep_desc){.prepare = create_graph, .run = run_graph, .retries = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(linking_several_kinds_of_node),
                                       TEST(creating_a_work_graph), TEST(running_a_work_graph)};
    return RUN_TESTS(tests);
}
