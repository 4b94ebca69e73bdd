/* GPU-assisted validation, which looks at what a shader does. */
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

static void read_word(drx_kernel *kernel, drx_buffer *buffer, uint64_t offset)
{
    uint64_t address = drx_buffer_address(buffer) + offset;
    drx_list *list = test_list();
    assert_ok(drx_list_dispatch(
        list, kernel,
        DRX_DESC(drx_dispatch_desc, .groups = {1},
                 DRX_BINDINGS({"Out", .buffer = buffer}, {"Where", .data = &address, .size = 8}))));
    test_submit(list);
    assert_ok(drx_device_wait(test_device(), DRX_FOREVER));
}

static void note_stray(void *found, drx_log_level level, const char *message)
{
    *(bool *)found |= strstr(message, "Out of bounds access") != NULL;
}

static void a_read_past_a_buffer_is_reported(void **state)
{
    drx_kernel *kernel = test_hlsl(
        "RWStructuredBuffer<uint> Out; cbuffer Where { uint64_t address; };\n"
        "[numthreads(1, 1, 1)] void main() { Out[0] = vk::RawBufferLoad<uint>(address); }");
    drx_buffer *buffer = test_buffer(NULL, 64);
    for (int i = 0; i < 100; i++)
        read_word(kernel, buffer, 60);
    bool found = false;
    drx_log_set(DRX_LOG_ERROR, note_stray, &found);
    read_word(kernel, buffer, 64);
    test_watch_log();
    assert_true(found);
    drx_buffer_release(buffer);
    drx_kernel_release(kernel);
}

int main(void)
{
    setenv("VK_LAYER_GPUAV_ENABLE", "1", 1);
    setenv("DRX_VALIDATE", "1", 1);
    const struct CMUnitTest tests[] = {TEST(a_read_past_a_buffer_is_reported)};
    return RUN_TESTS(tests);
}
