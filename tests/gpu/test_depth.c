/* Depth textures among other commands. Each test runs on the device as it is, and then with a side
 * queue; where the device has none, its one queue also plays that part. */
#include "gpu/device.h"
#include "graph/graphs.h"
#include "textures.h"

static struct {
    PFN_vkQueueSubmit submit;
    VkQueue own_side;
    char queues[256]; /* the first submissions: 'm' for the main queue, 's' for the side one */
    size_t count;
    bool on_side, misordered;
} watch;

#define SIDE_MARK ((VkQueue) & watch)

/* On one queue the barriers alone give the right results, so the waits are checked here. */
static VKAPI_ATTR VkResult VKAPI_CALL watch_submit(VkQueue queue, uint32_t count,
                                                   const VkSubmitInfo *info, VkFence fence)
{
    const drx_queue *ours = &test_device()->queue;
    const VkTimelineSemaphoreSubmitInfo *values = info->pNext;
    bool side = queue == SIDE_MARK;
    watch.misordered |= info->waitSemaphoreCount != (side != watch.on_side);
    if (info->waitSemaphoreCount)
        watch.misordered |=
            info->pWaitSemaphores[0] != info->pSignalSemaphores[0] ||
            values->pWaitSemaphoreValues[0] + 1 != values->pSignalSemaphoreValues[0];
    watch.on_side = side;
    if (watch.count + 1 < sizeof watch.queues)
        watch.queues[watch.count++] = side ? 's' : 'm';
    return watch.submit(side && watch.own_side ? watch.own_side : ours->handle, count, info, fence);
}

static int add_side_queue(void **state)
{
    drx_device *device = test_device();
    watch.submit = device->vk.QueueSubmit;
    watch.own_side = device->queue.side;
    watch.on_side = device->queue.latest_on_side;
    watch.misordered = false;
    device->vk.QueueSubmit = watch_submit;
    device->queue.side = SIDE_MARK;
    return 0;
}

static int remove_side_queue(void **state)
{
    drx_device *device = test_device();
    device->vk.QueueSubmit = watch.submit;
    device->queue.side = watch.own_side;
    assert_false(watch.misordered);
    return test_teardown(state);
}

/* Submits the list, and returns the queues that it went to. */
static const char *submit_watched(drx_list *list)
{
    watch.count = 0;
    assert_ok(drx_list_submit(list, NULL));
    watch.queues[watch.count] = '\0';
    return watch.queues;
}

static void clear(drx_list *list, drx_texture *texture, float depth)
{
    assert_ok(drx_list_clear_texture(list, texture, DRX_DESC(drx_clear_desc, .floats = {depth})));
}

static void check_comparisons(drx_texture *texture, float first, float second)
{
    const float expected[] = {first, second};
    assert_kernel_computes(
        test_hlsl(OUT(float) "Texture2D<float> T; SamplerComparisonState S;" ONE_THREAD
                             "{ for (int i = 0; i < 2; i++)\n"
                             "  Out[i] = T.SampleCmpLevelZero(S, float2(i, 0), 0.5); }"),
        expected, {"T", .texture = texture},
        {"S", .sampler = SAMPLER(.filter = DRX_FILTER_COMPARISON_MIN_MAG_MIP_POINT,
                                 .comparison = DRX_COMPARISON_LESS)});
}

static void check_format(drx_format format, const void *one_then_zero, size_t size)
{
    const drx_texture_desc *desc = DRX_DESC(drx_texture_desc, .format = format, .size = {2});
    drx_texture *texture;
    drx_status status = drx_texture_create(test_device(), desc, &texture);
    if (status != DRX_OK) {
        assert_fails(status, DRX_UNSUPPORTED, "the device has no");
        print_message("skipped: the device lacks %s\n", drx_format_name(format));
        return;
    }
    check_comparisons(texture, 0, 0);
    drx_texture *copy = make_texture(desc);
    drx_list *list = test_list();
    assert_ok(drx_texture_write(texture, one_then_zero, size));
    assert_ok(drx_list_copy_texture(list, copy, NULL, texture, NULL));
    clear(list, texture, 0.75F);
    test_submit(list);
    check_comparisons(copy, 1, 0);
    check_comparisons(texture, 1, 1);

    uint32_t found[2] = {0};
    assert_ok(drx_texture_read(copy, found, size));
    for (size_t i = 0; format == DRX_FORMAT_D24_UNORM_S8_UINT && i < 2; i++)
        found[i] &= 0xffffff; /* the rest is undefined */
    assert_memory_equal(found, one_then_zero, size);
    drx_texture_release(texture);
}

static void every_format_is_cleared_copied_and_compared(void **state)
{
    check_format(DRX_FORMAT_D16_UNORM, (const uint16_t[]){0xffff, 0}, 4);
    check_format(DRX_FORMAT_D24_UNORM_S8_UINT, (const uint32_t[]){0xffffff, 0}, 8);
    check_format(DRX_FORMAT_D32_FLOAT, (const float[]){1, 0}, 8);
    check_format(DRX_FORMAT_D32_FLOAT_S8X24_UINT, (const float[]){1, 0}, 8);
}

/* Each round halves the depth, by way of a buffer and a second texture. */
static void record_rounds(drx_list *list, drx_texture *depth, int rounds)
{
    drx_kernel *halve =
        test_hlsl(OUT(float) "Texture2D<float> T;" ONE_THREAD "{ Out[0] = T[uint2(0, 0)] / 2; }");
    drx_texture *between = TEXTURE(D32_FLOAT, .size = {1});
    drx_buffer *out = test_buffer(NULL, 4);
    for (int i = 0; i < rounds; i++) {
        assert_ok(drx_list_dispatch(list, halve,
                                    ONE_GROUP({"T", .texture = depth}, {"Out", .buffer = out})));
        assert_ok(drx_list_copy_to_texture(list, between, NULL, out, 0, 0));
        assert_ok(drx_list_copy_texture(list, depth, NULL, between, NULL));
    }
    drx_buffer_release(out);
    drx_kernel_release(halve);
}

static void commands_keep_their_order_in_each_submission(void **state)
{
    static const float one[] = {1}, expected[] = {1.0F / 512};
    drx_texture *depth = TEXTURE(D32_FLOAT, .size = {1}, DATA(one));
    drx_list *list = test_list();
    record_rounds(list, depth, 2);
    assert_ok(drx_list_submit(list, NULL));
    assert_ok(drx_list_submit(list, NULL));
    record_rounds(list, depth, 3);
    test_submit(list);
    assert_texture_equal(depth, expected);
}

static void a_timed_label_spans_depth_commands(void **state)
{
    need(DRX_FEATURE_TIMESTAMPS);
    static const float expected[] = {0.25F};
    drx_texture *depth = TEXTURE(D32_FLOAT, .size = {1});
    drx_list *list = test_list();
    clear(list, depth, 1);
    assert_ok(drx_list_begin_label(list, "rounds", DRX_LABEL_TIMED));
    record_rounds(list, depth, 2);
    assert_ok(drx_list_end_label(list));
    for (int i = 0; i < 2; i++) {
        double seconds;
        assert_ok(drx_list_submit(list, NULL));
        assert_ok(drx_list_label_elapsed(list, "rounds", &seconds));
        assert_true(seconds > 0);
    }
    assert_texture_equal(depth, expected);
    drx_list_release(list);
}

/* The lines are collected by commands that come after the list's last. */
static void printf_survives_a_depth_command_at_the_end(void **state)
{
    drx_texture *depth = TEXTURE(D32_FLOAT, .size = {1});
    drx_kernel *kernel =
        test_hlsl("Texture2D<float> T;" ONE_THREAD "{ printf(\"depth %.2f\", T[uint2(0, 0)]); }");
    drx_list *list = test_list();
    clear(list, depth, 0.25F);
    assert_ok(drx_list_dispatch(list, kernel, ONE_GROUP({"T", .texture = depth})));
    clear(list, depth, 1);
    test_submit(list);
    assert_ok(drx_device_wait(test_device(), DRX_FOREVER));
    assert_true(logged("depth 0.25"));
    drx_kernel_release(kernel);
}

/* At its least memory the graph loops. */
static void a_work_graph_runs_between_clears(void **state)
{
    static const uint32_t expected[] = {1000 * (1 + 2)};
    static const float last[] = {0.75F};
    drx_work_graph *graph = test_graph(OUT(
        uint) "Texture2D<float> T; struct R { uint n; };\n" THREAD_NODE
              "void Fan(NodeOutput<R> Leaf)\n"
              "{ Leaf.GetThreadNodeOutputRecords(1).Get().n = T[uint2(0, 0)] * 4; }\n" THREAD_NODE
              "void Leaf(ThreadNodeInputRecord<R> r) { InterlockedAdd(Out[0], r.Get().n); }\n");
    drx_texture *depth = TEXTURE(D32_FLOAT, .size = {1});
    drx_buffer *out = test_buffer(NULL, 4);
    drx_list *list = test_list();
    for (int i = 1; i <= 2; i++) {
        clear(list, depth, (float)i / 4);
        assert_ok(drx_list_run_graph(
            list, graph,
            DRX_DESC(drx_graph_run_desc, DRX_INPUTS({.count = 1000}),
                     DRX_BINDINGS({"Out", .buffer = out}, {"T", .texture = depth}),
                     .memory = graph_memory(graph, MEMORY_MIN))));
    }
    clear(list, depth, last[0]);
    test_submit(list);
    assert_buffer_equal(out, expected, sizeof expected);
    assert_texture_equal(depth, last);
    drx_buffer_release(out);
    drx_work_graph_release(graph);
}

static void only_depth_commands_go_to_the_side_queue(void **state)
{
    drx_texture *depth = TEXTURE(D32_FLOAT, .size = {1}), *color = TEXTURE(R32_FLOAT, .size = {1});
    drx_list *list = test_list();
    assert_string_equal(submit_watched(list), "m");
    clear(list, color, 1);
    assert_string_equal(submit_watched(list), "m");
    record_rounds(list, depth, 2);
    assert_string_equal(submit_watched(list), "msms");
    assert_ok(drx_list_reset(list));
    clear(list, depth, 1);
    assert_string_equal(submit_watched(list), "s");
    clear(list, depth, 0);
    clear(list, color, 0);
    assert_string_equal(submit_watched(list), "sm");
    drx_list_release(list);
}

#define WITH_SIDE(test) {#test "_with_a_side_queue", test, add_side_queue, remove_side_queue, NULL}
#define BOTH_WAYS(test) TEST(test), WITH_SIDE(test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_WAYS(every_format_is_cleared_copied_and_compared),
        BOTH_WAYS(commands_keep_their_order_in_each_submission),
        BOTH_WAYS(a_timed_label_spans_depth_commands),
        BOTH_WAYS(printf_survives_a_depth_command_at_the_end),
        BOTH_WAYS(a_work_graph_runs_between_clears),
        WITH_SIDE(only_depth_commands_go_to_the_side_queue),
    };
    return RUN_TEXTURE_TESTS(tests);
}
