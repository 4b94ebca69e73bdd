/* A shader's printf reaches the log. The expected text is what C's printf is specified to give. */
#include "compute.h"

#include "base/text.h"

#include <stdio.h>

static drx_text printed, warnings, errors;

static void collect(void *user, drx_log_level level, const char *message)
{
    drx_text *problems = level == DRX_LOG_ERROR ? &errors : &warnings;
    drx_text_printf(level == DRX_LOG_PRINT ? &printed : problems, "%s\n", message);
}

static int watch(void **state)
{
    drx_log_set(DRX_LOG_PRINT, collect, NULL);
    return 0;
}

static int unwatch(void **state)
{
    test_watch_log();
    drx_text_free(&printed);
    drx_text_free(&warnings);
    bool valid = errors.size == 0;
    fputs(drx_text_string(&errors), stderr);
    drx_text_free(&errors);
    return valid ? test_teardown(state) : -1;
}

#define PRINT_TEST(function) cmocka_unit_test_setup_teardown(function, watch, unwatch)

static void assert_prints(drx_kernel *kernel, const char *expected)
{
    run_once(kernel, DRX_DESC(drx_dispatch_desc, .groups = {1}));
    assert_ok(drx_device_wait(test_device(), DRX_FOREVER));
    assert_string_equal(drx_text_string(&printed), expected);
    drx_text_free(&printed);
}

static void numbers_are_formatted_as_in_c(void **state)
{
    assert_prints(test_hlsl(ONE_THREAD
                            "{ printf(\"plain\\n\");\n"
                            "printf(\"%d %i %u %x %#X %o\", -5, 7, 4000000000u, 255, 255, 8);\n"
                            "printf(\"[%5d] [%-5d] [%05d] [%+d] [%.3d]\", 42, 42, -42, 42, 7);\n"
                            "printf(\"%f %.2f %E %g [%08.2f]\", 1.5, -0.25, 1024.0, 0.5, -2.5);\n"
                            "printf(\"%v3u; %.1v2f; %d\", uint3(1, 2, 3), float2(4, 5), true); }"),
                  "plain\n-5 7 4000000000 ff 0XFF 10\n[   42] [42   ] [-0042] [+42] [007]\n"
                  "1.500000 -0.25 1.024000E+03 0.5 [-0002.50]\n1, 2, 3; 4.0, 5.0; 1\n");
}

static void wide_and_narrow_types_keep_their_values(void **state)
{
    need(DRX_FEATURE_INT64 | DRX_FEATURE_FLOAT64 | DRX_FEATURE_INT16 | DRX_FEATURE_FLOAT16);
    assert_prints(kernel_with(ONE_THREAD
                              "{ printf(\"%lld %lx %.12f %d %u %g\", int64_t(-1) << 40,\n"
                              "uint64_t(0xab) << 32, 0.123456789012L, int16_t(-3),\n"
                              "uint16_t(65535), half(0.5)); }",
                              DRX_STRINGS("-enable-16bit-types")),
                  "-1099511627776 ab00000000 0.123456789012 -3 65535 0.5\n");
}

static void a_format_that_c_would_misread_stays_text(void **state)
{
    assert_prints(test_hlsl(ONE_THREAD "{ printf(\"%s %n %*d 100%% %d %d %\", 1);\n"
                                       "printf(\"%d %.1f\", 2.5, 3, 4); }"),
                  "%s %n %*d 100% 1 %d %\n2.5 3.0\n");
}

static void glsl_prints_too(void **state)
{
    drx_kernel *kernel;
    assert_ok(drx_kernel_create(
        test_device(),
        DRX_DESC(drx_kernel_desc, .language = DRX_LANGUAGE_GLSL,
                 .source = "#version 460\n#extension GL_EXT_debug_printf : require\n"
                           "layout(local_size_x = 1) in;\n"
                           "void main() { debugPrintfEXT(\"%v3u\", gl_NumWorkGroups); }"),
        &kernel));
    assert_prints(kernel, "1, 1, 1\n");
}

static void each_thread_prints_its_own_line_beside_its_work(void **state)
{
    drx_buffer *out = test_buffer(NULL, 8);
    run_once(test_hlsl("RWStructuredBuffer<uint> Out; [numthreads(64, 1, 1)]\n"
                       "void main(uint i : SV_DispatchThreadID) { InterlockedAdd(Out[0], 1);\n"
                       "if (i % 2) printf(\"<%03u %05u>\", i, i * i); }"),
             DRX_DESC(drx_dispatch_desc, .groups = {4}, DRX_BINDINGS({"Out", out, .offset = 4})));
    assert_buffer_equal(out, (const uint32_t[]){0, 256}, 8);
    char line[32];
    for (unsigned i = 1; i < 256; i += 2) {
        snprintf(line, sizeof line, "<%03u %05u>\n", i, i * i);
        assert_non_null(strstr(drx_text_string(&printed), line));
    }
    assert_int_equal(printed.size, 128 * strlen(line));
    drx_buffer_release(out);
}

static void each_submission_prints_its_dispatches_in_order(void **state)
{
    drx_kernel *count =
        test_hlsl("RWStructuredBuffer<uint> N;" ONE_THREAD "{ printf(\"run %u\", ++N[0]); }");
    drx_kernel *done = test_hlsl(ONE_THREAD "{ printf(\"done\"); }");
    drx_buffer *runs = test_buffer(NULL, 4);
    drx_list *list = test_list();
    assert_ok(drx_list_dispatch(list, count, ONE_GROUP({"N", .buffer = runs})));
    assert_ok(drx_list_submit(list, NULL));
    assert_ok(drx_list_dispatch(list, done, DRX_DESC(drx_dispatch_desc, .groups = {1})));
    assert_ok(drx_list_submit(list, NULL));
    drx_fence *fence;
    assert_ok(drx_list_submit(list, &fence));
    drx_list_release(list);
    drx_kernel_release(count);
    drx_kernel_release(done);
    assert_ok(drx_fence_wait(fence, DRX_FOREVER));
    assert_string_equal(drx_text_string(&printed), "run 1\nrun 2\ndone\nrun 3\ndone\n");
    drx_fence_release(fence);
    drx_buffer_release(runs);
}

/* With no layer. A call takes 8 bytes, so 3 of the 100 fit. */
static void output_that_overflows_is_counted(void **state)
{
    drx_device *device;
    drx_kernel *kernel;
    drx_list *list;
    assert_fails(drx_device_create(DRX_DESC(drx_device_desc, .print_bytes = 1 << 30), &device),
                 DRX_INVALID_ARGUMENT, "print_bytes");
    assert_ok(drx_device_create(DRX_DESC(drx_device_desc, .print_bytes = 28), &device));
    assert_ok(drx_kernel_create(
        device, DRX_DESC(drx_kernel_desc, .source = ONE_THREAD "{ printf(\"%d\", 7); }"), &kernel));
    assert_ok(drx_list_create(device, &list));
    assert_ok(drx_list_dispatch(list, kernel, DRX_DESC(drx_dispatch_desc, .groups = {100})));
    test_submit(list);
    drx_kernel_release(kernel);
    drx_device_release(device);
    assert_string_equal(drx_text_string(&printed), "7\n7\n7\n");
    assert_non_null(strstr(drx_text_string(&warnings), "97 calls were dropped"));
}

static void a_matrix_is_refused(void **state)
{
    drx_kernel *kernel;
    assert_fails(try_kernel(ONE_THREAD "{ printf(\"%f\", float2x2(1, 2, 3, 4)); }", NULL, &kernel),
                 DRX_UNSUPPORTED, "argument 1 must be a scalar or a vector");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PRINT_TEST(numbers_are_formatted_as_in_c),
        PRINT_TEST(wide_and_narrow_types_keep_their_values),
        PRINT_TEST(a_format_that_c_would_misread_stays_text),
        PRINT_TEST(glsl_prints_too),
        PRINT_TEST(each_thread_prints_its_own_line_beside_its_work),
        PRINT_TEST(each_submission_prints_its_dispatches_in_order),
        PRINT_TEST(output_that_overflows_is_counted),
        PRINT_TEST(a_matrix_is_refused),
    };
    return RUN_TESTS(tests);
}
