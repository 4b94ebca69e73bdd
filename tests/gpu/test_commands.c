/* Indirect dispatch, labels, and the features that instructions need. */
#include "gpu/compute.h"
#include "gpu/device.h"

#include <stdio.h>

static const char count_groups[] =
    "RWStructuredBuffer<uint> Out;" ONE_THREAD "{ InterlockedAdd(Out[0], 1); }";

static void an_indirect_dispatch_reads_its_groups_in_order(void **state)
{
    drx_kernel *plan = test_hlsl("RWStructuredBuffer<uint> Groups;" ONE_THREAD
                                 "{ Groups[1] = 2; Groups[2] = 3; Groups[3] = 4; }");
    drx_kernel *count = test_hlsl(count_groups);
    drx_buffer *groups = test_buffer(NULL, 16), *out = test_buffer(NULL, 4);
    const drx_dispatch_desc *indirect =
        DRX_DESC(drx_dispatch_desc, .indirect = groups, .indirect_offset = 4,
                 DRX_BINDINGS({"Out", .buffer = out}));
    drx_list *list = test_list();
    assert_ok(drx_list_dispatch(list, plan, ONE_GROUP({"Groups", .buffer = groups})));
    assert_ok(drx_list_dispatch(list, count, indirect));
    assert_ok(drx_list_fill(list, groups, 8, 4, 0));
    assert_ok(drx_list_dispatch(list, count, indirect));
    assert_int_equal(drx_list_get_info(list)->barriers, 3);

#define REFUSED(error, ...)                                                                        \
    assert_fails(drx_list_dispatch(list, count, DRX_DESC(drx_dispatch_desc, __VA_ARGS__)),         \
                 DRX_INVALID_ARGUMENT, error)
    REFUSED("leave out 'threads' and 'groups'", .indirect = groups, .groups = {1});
    REFUSED("must be a multiple of 4", .indirect = groups, .indirect_offset = 2);
    REFUSED("12 bytes at offset 8 pass its size", .indirect = groups, .indirect_offset = 8);
    REFUSED("needs 'indirect'", .indirect_offset = 4);
    test_submit(list);
    assert_buffer_equal(out, &(uint32_t){24}, 4);
    drx_buffer_release(groups);
    drx_buffer_release(out);
    drx_kernel_release(plan);
    drx_kernel_release(count);
}

/* The barrier between the other two commands leaves out the reading of groups. */
static void an_indirect_dispatch_waits_past_a_barrier_that_was_not_its_own(void **state)
{
    drx_kernel *count = test_hlsl(count_groups);
    drx_buffer *groups = test_buffer(NULL, 12), *other = test_buffer(NULL, 4);
    drx_buffer *out = test_buffer(NULL, 4);
    drx_list *list = test_list();
    assert_ok(drx_list_fill(list, groups, 0, 12, 2));
    assert_ok(drx_list_dispatch(list, count, ONE_GROUP({"Out", .buffer = other})));
    assert_ok(drx_list_dispatch(list, count, ONE_GROUP({"Out", .buffer = other})));
    assert_ok(drx_list_dispatch(
        list, count,
        DRX_DESC(drx_dispatch_desc, .indirect = groups, DRX_BINDINGS({"Out", .buffer = out}))));
    assert_int_equal(drx_list_get_info(list)->barriers, 2);
    test_submit(list);
    assert_buffer_equal(out, &(uint32_t){8}, 4);
    drx_buffer_release(groups);
    drx_buffer_release(other);
    drx_buffer_release(out);
    drx_kernel_release(count);
}

static void labels_nest_and_add_no_barrier(void **state)
{
    assert_non_null(test_device()->instance.vk.CmdBeginDebugUtilsLabelEXT);
    drx_list *list = test_list();
    assert_fails(drx_list_end_label(list), DRX_INVALID_ARGUMENT, "no label has begun");
    assert_ok(drx_list_begin_label(list, "frame", 0));
    assert_ok(drx_list_begin_label(list, "pass", 0));
    assert_ok(drx_list_end_label(list));
    assert_fails(drx_list_submit(list, NULL), DRX_INVALID_ARGUMENT, "'frame' has not ended");
    assert_ok(drx_list_end_label(list));
    assert_ok(drx_list_submit(list, NULL));
    assert_int_equal(drx_list_get_info(list)->barriers, 0);
    double seconds;
    assert_fails(drx_list_label_elapsed(list, "frame", &seconds), DRX_NOT_FOUND, "DRX_LABEL_TIMED");
    assert_ok(drx_list_begin_label(list, "dropped", 0));
    assert_ok(drx_list_reset(list));
    test_submit(list);
}

static void spans_of_one_name_add_up(void **state)
{
    need(DRX_FEATURE_TIMESTAMPS);
    drx_kernel *kernel = test_hlsl(count_groups);
    drx_buffer *out = test_buffer(NULL, 4);
    drx_list *list = test_list();
    assert_ok(drx_list_begin_label(list, "frame", DRX_LABEL_TIMED));
    for (int i = 0; i < 2; i++) {
        assert_ok(drx_list_begin_label(list, "pass", DRX_LABEL_TIMED));
        assert_ok(drx_list_dispatch(list, kernel, ONE_GROUP({"Out", .buffer = out})));
        assert_ok(drx_list_end_label(list));
    }
    assert_ok(drx_list_end_label(list));
    double frame, passes, first, second;
    assert_fails(drx_list_label_elapsed(list, "pass", &passes), DRX_NOT_FOUND, "no label 'pass'");
    assert_ok(drx_list_submit(list, NULL));
    assert_ok(drx_list_label_elapsed(list, "frame", &frame));
    assert_ok(drx_list_label_elapsed(list, "pass", &passes));
    assert_ok(drx_list_elapsed(list, 1, 2, &first));
    assert_ok(drx_list_elapsed(list, 3, 4, &second));
    assert_true(passes == first + second && passes <= frame * 1.001);
    drx_list_release(list);
    drx_buffer_release(out);
    drx_kernel_release(kernel);
}

/* The kernel is refused while the feature is off, and otherwise leaves `expected`. */
static void check_feature(VkBool32 *feature, const char *name, const char *body,
                          const void *expected)
{
    char source[1024];
    snprintf(source, sizeof source,
             "#version 460\n"
             "#extension GL_EXT_shader_atomic_float : enable\n"
             "#extension GL_EXT_shader_atomic_int64 : enable\n"
             "#extension GL_ARB_gpu_shader_int64 : enable\n"
             "layout(local_size_x = 4) in; %s",
             body);
    const drx_kernel_desc *desc =
        DRX_DESC(drx_kernel_desc, .language = DRX_LANGUAGE_GLSL, .source = source);
    if (!*feature)
        skip();
    drx_kernel *kernel;
    *feature = VK_FALSE;
    drx_status status = drx_kernel_create(test_device(), desc, &kernel);
    *feature = VK_TRUE;
    assert_fails(status, DRX_UNSUPPORTED, name);
    assert_ok(drx_kernel_create(test_device(), desc, &kernel));
    drx_buffer *out = test_buffer(NULL, 8);
    run_once(kernel, ONE_GROUP({"Out", .buffer = out}));
    assert_buffer_equal(out, expected, 8);
    drx_buffer_release(out);
}

static void float_atomics_need_the_feature_of_their_memory(void **state)
{
    check_feature(&test_device()->adapter->features.float_atomics.shaderBufferFloat32AtomicAdd,
                  "shaderBufferFloat32AtomicAdd",
                  "layout(binding = 0) buffer Out { float sum; };"
                  "void main() { atomicAdd(sum, 1.5); }",
                  (const float[2]){6});
}

static void wide_atomics_need_the_feature_of_their_memory(void **state)
{
    check_feature(&test_device()->adapter->features.v12.shaderSharedInt64Atomics,
                  "shaderSharedInt64Atomics",
                  "layout(binding = 0) buffer Out { uint64_t result; }; shared uint64_t sum;"
                  "void main() { if (gl_LocalInvocationIndex == 0) sum = 0; barrier();"
                  "atomicAdd(sum, 1ul << 40); barrier(); result = sum; }",
                  &(uint64_t){UINT64_C(4) << 40});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_indirect_dispatch_reads_its_groups_in_order),
        TEST(an_indirect_dispatch_waits_past_a_barrier_that_was_not_its_own),
        TEST(labels_nest_and_add_no_barrier),
        TEST(spans_of_one_name_add_up),
        TEST(float_atomics_need_the_feature_of_their_memory),
        TEST(wide_atomics_need_the_feature_of_their_memory),
    };
    return RUN_TESTS(tests);
}
