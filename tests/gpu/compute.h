/* Running one group of an HLSL shader. */
#ifndef DRX_TESTS_COMPUTE_H
#define DRX_TESTS_COMPUTE_H

#include "support/device.h"

#include <string.h>

#define ONE_THREAD "[numthreads(1, 1, 1)] void main()"
#define ONE_GROUP(...) DRX_DESC(drx_dispatch_desc, .groups = {1}, DRX_BINDINGS(__VA_ARGS__))

/* Runs and releases the kernel, with `Out` and any other bindings, and compares `Out`. */
#define assert_kernel_computes(kernel, expected, ...)                                              \
    do {                                                                                           \
        drx_buffer *out = test_buffer(NULL, sizeof(expected));                                     \
        run_once(kernel, ONE_GROUP({"Out", .buffer = out}, __VA_ARGS__));                          \
        assert_buffer_equal(out, expected, sizeof(expected));                                      \
        drx_buffer_release(out);                                                                   \
    } while (0)

/* Releases the kernel. */
static inline void run_once(drx_kernel *kernel, const drx_dispatch_desc *desc)
{
    drx_list *list = test_list();
    assert_ok(drx_list_dispatch(list, kernel, desc));
    drx_kernel_release(kernel);
    test_submit(list);
}

static inline drx_status try_kernel_of(const drx_shader *shader, drx_kernel **kernel)
{
    return drx_kernel_create(test_device(), DRX_DESC(drx_kernel_desc, .shader = shader), kernel);
}

static inline drx_status try_kernel(const char *source, const char *const *arguments,
                                    drx_kernel **kernel)
{
    drx_shader *shader;
    *kernel = NULL;
    drx_status status = drx_shader_compile(
        DRX_DESC(drx_shader_desc, .source = source, .arguments = arguments), &shader);
    if (status == DRX_OK)
        status = try_kernel_of(shader, kernel);
    drx_shader_release(shader);
    return status;
}

static inline drx_kernel *kernel_with(const char *source, const char *const *arguments)
{
    drx_kernel *kernel;
    assert_ok(try_kernel(source, arguments, &kernel));
    return kernel;
}

static inline bool logged(const char *text)
{
    return strstr(test_log(), text) != NULL;
}

/* Skips the test unless the device has all of these. */
static inline void need(uint64_t features)
{
    if ((drx_device_get_info(test_device())->features & features) != features)
        skip();
}

#endif
