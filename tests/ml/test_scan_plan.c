/* What the scan's planner promises of large tensors, on devices that need not be here. */
#include "ml/scan/scan_plan.h"
#include "support/tensors.h"

#include <string.h>

static const drx_device_info devices[] = {
    {.name = "NVIDIA",
     .kind = DRX_DEVICE_DISCRETE,
     .vendor_id = 0x10de,
     .features = UINT64_MAX,
     .min_wave_size = 32,
     .max_wave_size = 32,
     .max_group_threads = 1024,
     .compute_units = 132},
    {.name = "wide waves",
     .kind = DRX_DEVICE_INTEGRATED,
     .features = UINT64_MAX,
     .min_wave_size = 128,
     .max_wave_size = 128,
     .max_group_threads = 128},
    {.name = "software",
     .kind = DRX_DEVICE_SOFTWARE,
     .features = UINT64_MAX,
     .min_wave_size = 8,
     .max_wave_size = 8,
     .max_group_threads = 1024},
};

static drx_status plan(drx_planner *planner, const test_tensor *shape, uint32_t axis)
{
    drx_tensor tensor = {.data_type = shape->buffer.DataType,
                         .rank = shape->buffer.DimensionCount,
                         .bytes = shape->bytes};
    memcpy(tensor.sizes, shape->sizes, sizeof tensor.sizes);
    memcpy(tensor.strides, shape->strides, sizeof tensor.strides);
    drx_status status =
        drx_scan_plan(planner, &(drx_scan){.input = &tensor, .output = &tensor, .axis = axis});
    drx_plan_free(&planner->plan);
    return status;
}

static void temporary_memory_is_at_most_a_hundredth_of_a_large_input(void **state)
{
    const DML_TENSOR_DATA_TYPE types[] = {DML_TENSOR_DATA_TYPE_FLOAT32,
                                          DML_TENSOR_DATA_TYPE_FLOAT16, DML_TENSOR_DATA_TYPE_INT64};
    uint64_t seed = 7;
    for (uint32_t n = 0; n < 9000; n++) {
        /* About 2^24 elements, of which the last two sizes take any share. */
        uint32_t inner = 1 + (uint32_t)(test_random(&seed) % (1U << test_random(&seed) % 12));
        uint32_t length = 1 + (uint32_t)(test_random(&seed) % (1U << test_random(&seed) % 19));
        if (n % 2)
            length += (1U << 24) / inner;
        test_tensor tensor;
        tensor_init(&tensor, types[n % 3], 3, UINTS(1 + (1U << 24) / inner / length, length, inner),
                    NULL);
        drx_planner planner = {.device = &devices[n / 3 % 3]};
        assert_ok(plan(&planner, &tensor, 1));
        if (planner.temporary_bytes * 100 > tensor.bytes)
            fail_msg("%s, type %d, sizes %u x %u x %u: %.2f%%", planner.device->name, types[n % 3],
                     tensor.sizes[0], length, inner,
                     100.0 * (double)planner.temporary_bytes / (double)tensor.bytes);
    }
}

static void a_type_that_the_device_lacks_is_refused_by_feature(void **state)
{
    drx_device_info device = devices[0];
    device.features &= ~(uint64_t)DRX_FEATURE_INT64;
    drx_planner planner = {.device = &device};
    assert_fails(plan(&planner, TENSOR(UINT64, 8), 0), DRX_UNSUPPORTED, "'int64'");
    assert_ok(plan(&planner, TENSOR(UINT32, 8), 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(temporary_memory_is_at_most_a_hundredth_of_a_large_input),
        TEST(a_type_that_the_device_lacks_is_refused_by_feature),
    };
    return RUN_TESTS(tests);
}
