/* Work graphs in an engine's own command buffer. */
#include "gpu/engine.h"
#include "graph/sequence.h"
#include "graph/sums.h"

/* The host cannot keep a graph going there, so the memory must hold the worst case. */
static void a_graph_runs_if_its_worst_case_fits(void **state)
{
    engine_start_fully();
    engine_share();
    drx_work_graph *graph;
    assert_ok(drx_work_graph_create(engine.device,
                                    DRX_DESC(drx_work_graph_desc, .source = sums_source), &graph));
    engine_buffer out =
        engine_new_buffer(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    drx_graph_run_desc *run =
        DRX_DESC(drx_graph_run_desc, DRX_BINDINGS({"Out", .buffer = out.wrapped}),
                 DRX_INPUTS({"Spread", MANY, DRX_INPUT_REPEAT, .records = WORDS(1, 9, 2)}));
    VkCommandBuffer commands = engine_begin();
    VK(CmdFillBuffer)(commands, out.handle, 0, ENGINE_BYTES, 1);
    assert_ok(drx_vulkan_list_begin(engine.list, commands));
    assert_ok(drx_list_run_graph(engine.list, graph, run));
    run->memory = graph_memory(graph, MEMORY_MIN);
    assert_fails(drx_list_run_graph(engine.list, graph, run), DRX_UNSUPPORTED, "bytes");
    assert_ok(drx_vulkan_list_end(engine.list));
    engine_run(commands);
    assert_memory_equal(out.words, WORDS(1, 1 + MANY * 9 * SPREAD * 2, 1, 1), 16);
    drx_buffer_release(out.wrapped);
    drx_work_graph_release(graph);
    engine_stop();
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_graph_runs_if_its_worst_case_fits)};
    return RUN_TESTS(tests);
}
