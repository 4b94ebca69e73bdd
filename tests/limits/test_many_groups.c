/* Work of more groups than the 65,535 that one axis of a dispatch must hold. */
#include "support/device.h"
#include "support/tensors.h"

#include <stdlib.h>
#include <string.h>

enum { AXIS = 65535, GROUPS = 2 * AXIS };

/* Checks that word i holds i + 1, and releases the buffer. */
static void assert_counts(drx_buffer *buffer)
{
    size_t size = drx_buffer_size(buffer);
    uint32_t *expected = malloc(size);
    for (uint32_t i = 0; i < size / 4; i++)
        expected[i] = i + 1;
    assert_buffer_equal(buffer, expected, size);
    free(expected);
    drx_buffer_release(buffer);
}

static void dispatch(uint32_t x, uint32_t y, uint32_t z, bool indirect)
{
    const uint32_t grid[] = {x, y, z};
    drx_kernel *kernel =
        test_hlsl("RWStructuredBuffer<uint> Out; uint3 Grid; [numthreads(1, 1, 1)]\n"
                  "void main(uint3 g : SV_GroupID) { uint i = (g.z * Grid.y + g.y) * Grid.x + g.x;"
                  "InterlockedAdd(Out[i], i + 1); }");
    drx_buffer *out = test_buffer(NULL, 4ULL * x * y * z), *counts = test_buffer(grid, sizeof grid);
    drx_dispatch_desc *desc =
        DRX_DESC(drx_dispatch_desc,
                 DRX_BINDINGS({"Out", .buffer = out}, {"Grid", .data = grid, .size = sizeof grid}));
    if (indirect)
        desc->indirect = counts;
    else
        memcpy(desc->groups, grid, sizeof grid);
    drx_list *list = test_list();
    assert_ok(drx_list_dispatch(list, kernel, desc));
    test_submit(list);
    assert_counts(out);
    drx_buffer_release(counts);
    drx_kernel_release(kernel);
}

static void test_each_group_of_a_dispatch_runs_once(void **state)
{
    dispatch(AXIS, 2, 1, false);
    dispatch(1, AXIS, 2, false);
    dispatch(2, 1, AXIS, false);
    dispatch(AXIS, 2, 1, true);
    if (drx_device_get_info(test_device())->max_groups[0] >= GROUPS)
        dispatch(GROUPS, 1, 1, false);
}

static void test_each_group_of_a_node_runs_once(void **state)
{
    static const char nodes[] =
        "RWStructuredBuffer<uint> Out; struct R { uint3 grid : SV_DispatchGrid; };\n"
        "[Shader(\"node\")] [NodeLaunch(\"broadcasting\")] [NumThreads(1, 1, 1)]\n"
        "[NodeMaxDispatchGrid(65535, 2, 1)] void Root(DispatchNodeInputRecord<R> r,\n"
        "uint2 g : SV_GroupID) { uint i = g.y * 65535 + g.x; InterlockedAdd(Out[i], i + 1); }";
    drx_work_graph *graph;
    assert_ok(drx_work_graph_create(test_device(), DRX_DESC(drx_work_graph_desc, .source = nodes),
                                    &graph));
    drx_buffer *out = test_buffer(NULL, 4ULL * GROUPS);
    drx_list *list = test_list();
    assert_ok(drx_list_run_graph(list, graph,
                                 DRX_DESC(drx_graph_run_desc, DRX_BINDINGS({"Out", .buffer = out}),
                                          DRX_INPUTS({"Root", 1, .records = UINTS(AXIS, 2, 1)}))));
    test_submit(list);
    assert_counts(out);
    drx_work_graph_release(graph);
}

static uint64_t most_groups(const char *plan)
{
    uint64_t most = 0;
    for (const char *at = plan; (at = strstr(at, ", ")) != NULL;) {
        char *end;
        uint64_t count = strtoull(at += 2, &end, 10);
        if (strncmp(end, " groups:", 8) == 0 && count > most)
            most = count;
    }
    return most;
}

/* Sums each two neighbours, in an odd count of groups, which does not fold into even rows. */
static void test_an_operator_folds_its_groups_into_rows(void **state)
{
    enum { ROWS = 9000001 };
    const DML_OPERATOR_DESC *op = OPERATOR(REDUCE, DML_REDUCE_FUNCTION_SUM,
                                           &STRIDED_TENSOR(UINT32, UINTS(1, 1), ROWS, 2)->desc,
                                           &TENSOR(UINT32, ROWS, 1)->desc, 1, UINTS(1));
    drx_function *function;
    assert_ok(drx_function_create(test_device(), DRX_DESC(drx_function_desc, .op = op), &function));
    /* Another device's plan may give a group more rows. */
    if (drx_device_get_info(test_device())->max_wave_size == 8)
        assert_true(most_groups(drx_dispatchable_plan(drx_function_dispatchable(function))) > AXIS);
    uint32_t *words = malloc(4ULL * (ROWS + 1));
    for (uint32_t i = 0; i <= ROWS; i++)
        words[i] = (i + 1) / 2;
    drx_buffer *in = test_buffer(words, 4ULL * (ROWS + 1)), *out = test_buffer(NULL, 4ULL * ROWS);
    free(words);
    test_call(function, in, out);
    assert_counts(out);
    drx_buffer_release(in);
    drx_function_release(function);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_each_group_of_a_dispatch_runs_once),
        TEST(test_each_group_of_a_node_runs_once),
        TEST(test_an_operator_folds_its_groups_into_rows),
    };
    return RUN_TESTS(tests);
}
