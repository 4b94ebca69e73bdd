/* Lists: order, barriers, resubmission, fences and timestamps. */
#include "support/device.h"

#include <pthread.h>
#include <string.h>

enum { WORDS = 64, BLOCK = WORDS * 4 };

static const char step_source[] =
    "StructuredBuffer<uint> From; RWStructuredBuffer<uint> To; cbuffer Step { uint add; };\n"
    "[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID)\n"
    "{ To[i] = To[i] * 3 + From[63 - i] + add; }";

static drx_status step(drx_list *list, drx_kernel *kernel, drx_buffer *buffer, uint64_t to,
                       uint64_t from, uint32_t add)
{
    return drx_list_dispatch(
        list, kernel,
        DRX_DESC(drx_dispatch_desc, .threads = {WORDS},
                 DRX_BINDINGS({"From", buffer, .offset = from * BLOCK, .size = BLOCK},
                              {"To", buffer, .offset = to * BLOCK, .size = BLOCK},
                              {"Step", .data = &add, .size = sizeof add})));
}

static void barriers_stand_only_between_conflicts(void **state)
{
    drx_kernel *kernel = test_hlsl(step_source);
    drx_buffer *buffer = test_buffer(NULL, 4 * (uint64_t)BLOCK);
    drx_list *list = test_list();
    const drx_list_info *info = drx_list_get_info(list);
    assert_ok(step(list, kernel, buffer, 1, 0, 1));
    assert_ok(step(list, kernel, buffer, 2, 0, 1)); /* the same read, a neighbouring write */
    assert_int_equal(info->barriers, 0);
    assert_ok(step(list, kernel, buffer, 3, 2, 1)); /* read after write */
    assert_int_equal(info->barriers, 1);
    assert_ok(drx_list_fill(list, buffer, 2 * (uint64_t)BLOCK, 4, 1)); /* write after read */
    assert_int_equal(info->barriers, 2);
    assert_ok(drx_list_copy(list, buffer, 2 * (uint64_t)BLOCK, buffer, 0, 4)); /* after write */
    assert_int_equal(info->barriers, 3);
    assert_int_equal(info->dispatches, 3);
    assert_int_equal(info->transfers, 2);
    test_submit(list);
    drx_buffer_release(buffer);
    drx_kernel_release(kernel);
}

/* Long enough to need several descriptor pools and blocks of bound data. */
static void random_commands_match_running_them_in_order(void **state)
{
    enum { BLOCKS = 12 };
    uint32_t model[BLOCKS][WORDS];
    uint64_t seed = 3;
    for (size_t i = 0; i < (size_t)BLOCKS * WORDS; i++)
        model[i / WORDS][i % WORDS] = (uint32_t)test_random(&seed);
    drx_kernel *kernel = test_hlsl(step_source);
    drx_buffer *buffer = test_buffer(model, sizeof model);
    drx_list *list = test_list();
    for (uint32_t n = 0; n < 400; n++) {
        uint64_t to = test_random(&seed) % BLOCKS;
        uint64_t from = (to + 1 + test_random(&seed) % (BLOCKS - 1)) % BLOCKS;
        uint64_t word = test_random(&seed) % WORDS;
        if (n % 7 == 0) {
            assert_ok(drx_list_fill(list, buffer, to * BLOCK + word * 4, 4, n));
            model[to][word] = n;
        } else if (n % 7 == 1) {
            assert_ok(drx_list_copy(list, buffer, to * BLOCK, buffer, from * BLOCK + 1, word));
            memcpy(model[to], (char *)model[from] + 1, word);
        } else {
            assert_ok(step(list, kernel, buffer, to, from, n));
            for (size_t i = 0; i < WORDS; i++)
                model[to][i] = model[to][i] * 3 + model[from][WORDS - 1 - i] + n;
        }
    }
    drx_kernel_release(kernel);
    test_submit(list);
    assert_buffer_equal(buffer, model, sizeof model);
    drx_buffer_release(buffer);
}

/* A long list goes on in further command buffers. */
static void a_long_list_keeps_its_order_and_its_pipeline(void **state)
{
    enum { STEPS = 17000 };
    drx_kernel *kernel = test_hlsl(step_source);
    drx_buffer *buffer = test_buffer(NULL, 2 * (uint64_t)BLOCK);
    drx_list *list = test_list();
    uint32_t expected = 0, found;
    for (uint32_t i = 0; i < STEPS; i++) {
        assert_ok(step(list, kernel, buffer, 0, 1, 1));
        expected = expected * 3 + 1;
    }
    assert_int_equal(drx_list_get_info(list)->barriers, STEPS - 1);
    test_submit(list);
    assert_ok(drx_buffer_read(buffer, 0, &found, sizeof found));
    assert_int_equal(found, expected);
    drx_buffer_release(buffer);
    drx_kernel_release(kernel);
}

static void a_list_is_submitted_again_extended_and_reset(void **state)
{
    drx_kernel *kernel = test_hlsl(step_source);
    drx_buffer *buffer = test_buffer(NULL, 2 * (uint64_t)BLOCK);
    drx_list *list = test_list();
    assert_ok(drx_list_submit(list, NULL)); /* empty */
    assert_ok(step(list, kernel, buffer, 0, 1, 1));
    assert_ok(drx_list_submit(list, NULL)); /* 1 */
    assert_ok(drx_list_submit(list, NULL)); /* 4 */
    assert_ok(step(list, kernel, buffer, 0, 1, 2));
    assert_ok(drx_list_submit(list, NULL)); /* 13, 41 */
    assert_ok(drx_list_reset(list));
    assert_ok(step(list, kernel, buffer, 0, 1, 0));
    assert_int_equal(drx_list_get_info(list)->dispatches, 1);
    test_submit(list);
    assert_buffer_equal(buffer, &(uint32_t){123}, 4);
    drx_buffer_release(buffer);
    drx_kernel_release(kernel);
}

static void a_buffer_reached_by_address_is_ordered_and_kept(void **state)
{
    drx_kernel *kernel = test_hlsl(
        "RWStructuredBuffer<uint> Out; cbuffer Where { uint64_t address; };\n"
        "[numthreads(1, 1, 1)] void main() { Out[0] = vk::RawBufferLoad<uint>(address); }");
    drx_buffer *hidden = test_buffer(NULL, 4), *out = test_buffer(NULL, 4);
    uint64_t address = drx_buffer_address(hidden);
    drx_list *list = test_list();
    assert_ok(drx_list_fill(list, hidden, 0, 4, 99));
    assert_ok(drx_list_use(list, hidden, DRX_ACCESS_READ));
    drx_buffer_release(hidden);
    assert_ok(drx_list_dispatch(
        list, kernel,
        DRX_DESC(drx_dispatch_desc, .groups = {1},
                 DRX_BINDINGS({"Out", .buffer = out}, {"Where", .data = &address, .size = 8}))));
    assert_int_equal(drx_list_get_info(list)->barriers, 1);
    test_submit(list);
    assert_buffer_equal(out, &(uint32_t){99}, 4);
    drx_buffer_release(out);
    drx_kernel_release(kernel);
}

static void timestamps_span_the_work_of_the_latest_submission(void **state)
{
    drx_buffer *buffer = test_buffer(NULL, 1 << 16);
    drx_list *list = test_list();
    uint32_t last = 0;
    for (uint32_t i = 0; i < 70; i++) { /* more than one query pool holds */
        assert_ok(drx_list_fill(list, buffer, 0, 1 << 16, i));
        assert_ok(drx_list_timestamp(list, &last));
        assert_int_equal(last, i);
    }
    double whole, first, second;
    assert_fails(drx_list_elapsed(list, 0, last, &whole), DRX_INVALID_ARGUMENT,
                 "not been submitted");
    assert_ok(drx_list_submit(list, NULL));
    assert_ok(drx_list_submit(list, NULL));
    assert_ok(drx_list_elapsed(list, 0, last, &whole));
    assert_ok(drx_list_elapsed(list, 0, 64, &first));
    assert_ok(drx_list_elapsed(list, 64, last, &second));
    assert_true(first > 0 && second > 0);
    assert_double_equal(first + second, whole, 1e-12);
    assert_fails(drx_list_elapsed(list, 1, 0, &whole), DRX_INVALID_ARGUMENT, "earlier one first");
    drx_list_release(list);
    drx_buffer_release(buffer);
}

static void a_fence_is_polled_and_awaited(void **state)
{
    drx_buffer *buffer = test_buffer(NULL, 32 << 20);
    drx_list *list = test_list();
    drx_fence *fence;
    assert_ok(drx_list_fill(list, buffer, 0, 32 << 20, 1));
    assert_ok(drx_list_submit(list, &fence));
    drx_status status;
    while ((status = drx_fence_wait(fence, 0)) == DRX_TIMEOUT)
        assert_non_null(strstr(drx_last_error(), "time-out"));
    assert_ok(status);
    assert_ok(drx_fence_wait(fence, 0));
    drx_fence_release(fence);
    drx_list_release(list);
    drx_buffer_release(buffer);
}

static void bad_transfers_record_nothing(void **state)
{
    drx_buffer *buffer = test_buffer(NULL, 16);
    drx_list *list = test_list();
    assert_fails(drx_list_copy(list, buffer, 0, buffer, 7, 8), DRX_INVALID_ARGUMENT, "overlaps");
    assert_fails(drx_list_copy(list, buffer, 0, buffer, 9, 8), DRX_INVALID_ARGUMENT, "pass its");
    assert_fails(drx_list_fill(list, buffer, 2, 4, 0), DRX_INVALID_ARGUMENT, "multiples of 4");
    assert_fails(drx_list_use(list, buffer, 0), DRX_INVALID_ARGUMENT, "DRX_ACCESS_READ");
    assert_int_equal(drx_list_get_info(list)->transfers, 0);
    test_submit(list);
    drx_buffer_release(buffer);
}

/* cmocka's assertions belong to the main thread, so this reports through its result. */
static void *count_to_121(void *kernel)
{
    drx_buffer *buffer = NULL;
    drx_list *list = NULL;
    uint32_t value = 0;
    bool ok = !drx_buffer_create(test_device(),
                                 DRX_DESC(drx_buffer_desc, .size = 2 * (uint64_t)BLOCK), &buffer) &&
              !drx_list_create(test_device(), &list);
    for (int i = 0; ok && i < 5; i++)
        ok = !drx_list_reset(list) && !step(list, kernel, buffer, 0, 1, 1) &&
             !drx_list_submit(list, NULL);
    ok = ok && !drx_buffer_read(buffer, 0, &value, 4) && value == 121;
    drx_list_release(list);
    drx_buffer_release(buffer);
    return ok ? kernel : NULL;
}

static void threads_share_a_device_and_a_kernel(void **state)
{
    drx_kernel *kernel = test_hlsl(step_source);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_to_121, kernel), 0);
    for (size_t i = 0; i < 4; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    drx_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(barriers_stand_only_between_conflicts),
        TEST(random_commands_match_running_them_in_order),
        TEST(a_long_list_keeps_its_order_and_its_pipeline),
        TEST(a_list_is_submitted_again_extended_and_reset),
        TEST(a_buffer_reached_by_address_is_ordered_and_kept),
        TEST(timestamps_span_the_work_of_the_latest_submission),
        TEST(a_fence_is_polled_and_awaited),
        TEST(bad_transfers_record_nothing),
        TEST(threads_share_a_device_and_a_kernel),
    };
    return RUN_TESTS(tests);
}
