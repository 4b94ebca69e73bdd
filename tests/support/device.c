#include "support/device.h"

#include <stdlib.h>
#include <string.h>

uint32_t test_device_flags;
static drx_device *device;

static void close_device(void)
{
    drx_device_release(device);
    device = NULL;
}

drx_device *test_device(void)
{
    if (!device) {
        /* Under validation a work graph's nodes never overlap, so a GPU also runs without it. */
        const char *validate = getenv("DRX_VALIDATE");
        uint32_t flags = validate && strcmp(validate, "0") == 0 ? 0 : DRX_DEVICE_VALIDATE;
        assert_ok(drx_device_create(DRX_DESC(drx_device_desc, .flags = flags | test_device_flags),
                                    &device));
        at_suite_end(close_device);
    }
    return device;
}

drx_buffer *test_buffer(const void *data, uint64_t size)
{
    drx_buffer *buffer;
    assert_ok(drx_buffer_create(test_device(),
                                DRX_DESC(drx_buffer_desc, .size = size, .data = data), &buffer));
    return buffer;
}

drx_kernel *test_hlsl(const char *source)
{
    drx_kernel *kernel;
    assert_ok(
        drx_kernel_create(test_device(), DRX_DESC(drx_kernel_desc, .source = source), &kernel));
    return kernel;
}

drx_list *test_list(void)
{
    drx_list *list;
    assert_ok(drx_list_create(test_device(), &list));
    return list;
}

void test_submit(drx_list *list)
{
    assert_ok(drx_list_submit(list, NULL));
    drx_list_release(list);
}

void test_call(drx_function *function, drx_buffer *in, drx_buffer *out)
{
    drx_list *list = test_list();
    assert_ok(
        drx_list_call(list, function,
                      DRX_DESC(drx_call_desc, DRX_BINDINGS({"InputTensor", .buffer = in},
                                                           {"OutputTensor", .buffer = out}))));
    test_submit(list);
}

void assert_buffer_equal(drx_buffer *buffer, const void *expected, size_t size)
{
    void *found = malloc(size);
    assert_non_null(found);
    assert_ok(drx_buffer_read(buffer, 0, found, size));
    assert_memory_equal(found, expected, size);
    free(found);
}
