/* DRX_PROFILE. The minimums are those of the Vulkan specification's "Required Limits". */
#include "gpu/device.h"
#include "gpu/handles.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static drx_status open_as(const char *profile, drx_device **out)
{
    assert_int_equal(setenv("DRX_PROFILE", profile, 1), 0);
    drx_status status =
        drx_device_create(DRX_DESC(drx_device_desc, .flags = DRX_DEVICE_VALIDATE), out);
    /* Or a wrong refusal would count as a skip. */
    assert_int_equal(unsetenv("DRX_PROFILE"), 0);
    return status;
}

static drx_status try_kernel(drx_device *device, const char *source)
{
    drx_kernel *kernel;
    drx_status status =
        drx_kernel_create(device, DRX_DESC(drx_kernel_desc, .source = source), &kernel);
    drx_kernel_release(kernel);
    return status;
}

#define MAIN(threads, type, value)                                                                 \
    "RWStructuredBuffer<" type "> Out; [numthreads(" threads ")] void main() { Out[0] = " value    \
    "; }"

static void the_minimum_refuses_by_name(void **state)
{
    drx_device *device;
    assert_ok(open_as("minimum", &device));
    const drx_device_info *info = drx_device_get_info(device);
    assert_int_equal(info->features, 0);
    assert_int_equal(info->max_group_threads, 128);
    assert_int_equal(info->max_groupshared_bytes, 16384);
    assert_int_equal(info->max_binding_bytes, 1 << 27);
    assert_int_equal(info->max_buffer_bytes, 1 << 30);
    assert_ok(try_kernel(device, MAIN("128, 1, 1", "uint", "1")));
    assert_fails(try_kernel(device, MAIN("129, 1, 1", "uint", "1")), DRX_UNSUPPORTED,
                 "allows 128 (maxComputeWorkGroupSize)");
    assert_fails(try_kernel(device, MAIN("16, 16, 1", "uint", "1")), DRX_UNSUPPORTED,
                 "allows 128 (maxComputeWorkGroupInvocations)");
    assert_fails(try_kernel(device, MAIN("1, 1, 1", "double", "Out[1] * 3")), DRX_UNSUPPORTED,
                 "shaderFloat64");
    assert_fails(try_kernel(device, MAIN("1, 1, 1", "uint", "WaveActiveSum(Out[1])")),
                 DRX_UNSUPPORTED, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT");
    drx_device_release(device);
}

static void a_profile_adds_nothing(void **state)
{
    drx_device *whole;
    assert_ok(open_as("", &whole));
    static const char *const names[] = {"minimum", "mobile", "amd", "intel"};
    for (size_t p = 0; p < DRX_COUNT(names); p++) {
        drx_device *device;
        assert_ok(open_as(names[p], &device));
        assert_non_null(strstr(drx_device_get_info(device)->driver, names[p]));
        drx_feature_row row;
        for (size_t i = 0; drx_features_row(i, &row); i++)
            if (drx_features_require(&device->adapter->features, row.name) == DRX_OK)
                assert_ok(drx_features_require(&whole->adapter->features, row.name));
        assert_true(drx_device_get_info(device)->max_groupshared_bytes <=
                    drx_device_get_info(whole)->max_groupshared_bytes);
        drx_device_release(device);
    }
    drx_device_release(whole);
}

static void an_unknown_profile_is_refused(void **state)
{
    drx_device *device;
    assert_fails(open_as("arm", &device), DRX_INVALID_ARGUMENT, "DRX_PROFILE is 'arm'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_minimum_refuses_by_name),
        TEST(a_profile_adds_nothing),
        TEST(an_unknown_profile_is_refused),
    };
    return RUN_TESTS(tests);
}
