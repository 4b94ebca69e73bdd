/* Stopping a graph that the host keeps going. */
#include "graph/sequence.h"

#include <pthread.h>
#include <threads.h>

/* Each record of Fan counts once in Leaf. */
static const char source[] =
    "RWStructuredBuffer<uint> Out; struct R { uint n; };\n" THREAD_NODE
    "void Fan(NodeOutput<R> Leaf) { Leaf.GetThreadNodeOutputRecords(1).Get().n = 1; }\n" THREAD_NODE
    "void Leaf(ThreadNodeInputRecord<R> r) { InterlockedAdd(Out[0], r.Get().n); }\n";

enum { FEW = 1000 };

/* At the least memory, so that it loops. A fill of Out[1] follows. */
static void record(drx_list *list, drx_work_graph *graph, drx_buffer *out, uint32_t count)
{
    assert_ok(drx_list_run_graph(list, graph,
                                 DRX_DESC(drx_graph_run_desc, DRX_INPUTS({.count = count}),
                                          DRX_BINDINGS({"Out", .buffer = out}),
                                          .memory = graph_memory(graph, MEMORY_MIN))));
    assert_ok(drx_list_fill(list, out, 4, 4, 9));
}

static void check_reset_list_runs(drx_list *list, drx_work_graph *graph)
{
    drx_buffer *out = test_buffer(NULL, 8);
    assert_ok(drx_list_reset(list));
    record(list, graph, out, FEW);
    test_submit(list);
    assert_buffer_equal(out, WORDS(FEW, 9), 8);
    drx_buffer_release(out);
}

static void a_list_stays_cancelled_until_it_is_reset(void **state)
{
    drx_work_graph *graph = test_graph(source);
    drx_buffer *out = test_buffer(NULL, 8);
    drx_list *list = test_list();
    record(list, graph, out, FEW);
    drx_list_cancel(list);
    drx_list_cancel(NULL);
    for (int i = 0; i < 2; i++) {
        drx_fence *fence;
        assert_fails(drx_list_submit(list, &fence), DRX_CANCELLED, "cancelled");
        assert_null(fence);
    }
    assert_buffer_equal(out, WORDS(0, 0), 8);
    check_reset_list_runs(list, graph);
    drx_buffer_release(out);
    drx_work_graph_release(graph);
}

/* The pause makes it likely that the graph is under way; the outcome is the same if it is not. */
static void *cancel_soon(void *list)
{
    (void)thrd_sleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    drx_list_cancel(list);
    return NULL;
}

/* The run would take hours, so it ends only by the other thread's call. */
static void another_thread_stops_a_submission(void **state)
{
    drx_work_graph *graph = test_graph(source);
    drx_buffer *out = test_buffer(NULL, 8);
    drx_list *list = test_list();
    record(list, graph, out, UINT32_MAX);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, list), 0);
    assert_fails(drx_list_submit(list, NULL), DRX_CANCELLED, "cancelled");
    assert_int_equal(pthread_join(thread, NULL), 0);
    uint32_t filled;
    assert_ok(drx_buffer_read(out, 4, &filled, sizeof filled));
    assert_int_equal(filled, 0);
    check_reset_list_runs(list, graph);
    drx_buffer_release(out);
    drx_work_graph_release(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_list_stays_cancelled_until_it_is_reset),
        TEST(another_thread_stops_a_submission),
    };
    return RUN_TESTS(tests);
}
