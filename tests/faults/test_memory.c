/* Long use leaves the library's memory, on the host and on the device, as it was. */
#include "faults/inject.h"
#include "gpu/device.h"
#include "support/device.h"
#include "support/tensors.h"

#include <stdlib.h>

/* Without DRX_ALL_FAULTS, a tenth of each count runs. */
static uint32_t share_of(uint32_t count)
{
    return inject_everywhere() ? count : count / 10;
}

typedef struct usage {
    int64_t host_blocks;
    uint64_t device_allocations, device_bytes;
} usage;

static usage measure(void)
{
    assert_ok(drx_device_wait(test_device(), DRX_FOREVER));
    VmaTotalStatistics all;
    vmaCalculateStatistics(test_device()->allocator, &all);
    return (usage){live_blocks(), all.total.statistics.allocationCount,
                   all.total.statistics.allocationBytes};
}

static void assert_flat(usage before)
{
    usage after = measure();
    assert_int_equal(after.host_blocks, before.host_blocks);
    assert_int_equal(after.device_allocations, before.device_allocations);
    assert_int_equal(after.device_bytes, before.device_bytes);
}

static const char counter[] = "RWStructuredBuffer<uint> Count; uint Step;\n"
                              "[numthreads(1, 1, 1)] void main() { Count[0] += Step; }\n";

enum { LIST_DISPATCHES = 1000 };

static void count_up(drx_list *list, drx_kernel *kernel, drx_buffer *count)
{
    assert_ok(drx_list_reset(list));
    for (uint32_t i = 0; i < LIST_DISPATCHES; i++)
        assert_ok(drx_list_dispatch(list, kernel,
                                    DRX_DESC(drx_dispatch_desc, .groups = {1},
                                             DRX_BINDINGS({"Count", .buffer = count},
                                                          {"Step", .data = UINTS(1), .size = 4}))));
    assert_ok(drx_list_submit(list, NULL));
}

static void a_million_dispatches(void **state)
{
    drx_kernel *kernel = test_hlsl(counter);
    drx_buffer *count = test_buffer(NULL, 4);
    drx_list *list = test_list();
    uint32_t total = share_of(1000000);
    count_up(list, kernel, count);
    usage before = measure();
    for (uint32_t done = LIST_DISPATCHES; done < total; done += LIST_DISPATCHES) {
        count_up(list, kernel, count);
        assert_flat(before);
    }
    assert_buffer_equal(count, &total, sizeof total);
    drx_list_release(list);
    drx_buffer_release(count);
    drx_kernel_release(kernel);
}

static void create_and_release(const drx_shader *shader)
{
    drx_device *device = test_device();
    drx_kernel *kernel;
    drx_texture *texture;
    drx_sampler *sampler;
    drx_function *function;
    const DML_TENSOR_DESC *x = &TENSOR(FLOAT32, 8)->desc;
    assert_ok(drx_kernel_create(device, DRX_DESC(drx_kernel_desc, .shader = shader), &kernel));
    assert_ok(drx_texture_create(
        device, DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_FLOAT, .size = {4, 4}),
        &texture));
    assert_ok(drx_sampler_create(device, NULL, &sampler));
    assert_ok(drx_function_create(
        device, DRX_DESC(drx_function_desc, .op = OPERATOR(ACTIVATION_RELU, x, x)), &function));
    drx_buffer_release(test_buffer(UINTS(1), 4));
    drx_function_release(function);
    drx_sampler_release(sampler);
    drx_texture_release(texture);
    drx_kernel_release(kernel);
}

static void ten_thousand_rounds_of_creating_and_releasing(void **state)
{
    drx_shader *shader;
    assert_ok(drx_shader_compile(DRX_DESC(drx_shader_desc, .source = counter), &shader));
    create_and_release(shader);
    usage before = measure();
    for (uint32_t i = 1; i < share_of(10000); i++)
        create_and_release(shader);
    assert_flat(before);
    drx_shader_release(shader);
}

static int set_up(void **state)
{
    int status = suite_setup(state);
    test_watch_errors();
    /* The layer would take most of the time, and these calls are validated elsewhere. */
    return status ? status : setenv("DRX_VALIDATE", "0", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_million_dispatches),
                                       TEST(ten_thousand_rounds_of_creating_and_releasing)};
    return cmocka_run_group_tests(tests, set_up, suite_teardown);
}
