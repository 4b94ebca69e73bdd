/* Buffers: contents, staging, mapping and bounds. */
#include "gpu/device.h"
#include "support/device.h"

#include <stdlib.h>
#include <string.h>

static drx_buffer *buffer_in(drx_heap heap, uint64_t size)
{
    drx_buffer *buffer;
    assert_ok(drx_buffer_create(test_device(),
                                DRX_DESC(drx_buffer_desc, .size = size, .heap = heap, .label = "b"),
                                &buffer));
    return buffer;
}

static void buffers_start_as_zeros_in_memory_that_was_dirty(void **state)
{
    static const uint8_t zeros[1001];
    uint8_t ones[sizeof zeros];
    memset(ones, 0xff, sizeof ones);
    for (int round = 0; round < 6; round++) {
        drx_buffer *buffer = buffer_in((drx_heap)(round / 2), sizeof zeros);
        assert_int_equal(drx_buffer_size(buffer), sizeof zeros);
        assert_int_equal(drx_buffer_address(buffer) % 256, 0);
        assert_buffer_equal(buffer, zeros, sizeof zeros);
        assert_ok(drx_buffer_write(buffer, 0, ones, sizeof ones));
        assert_ok(drx_device_wait(test_device(), DRX_FOREVER));
        drx_buffer_release(buffer);
    }
}

static void odd_ranges_survive_many_staging_pieces(void **state)
{
    const size_t size = (27 << 20) + 5, offset = 3;
    uint8_t *expected = calloc(size + 8, 1), *found = malloc(size);
    uint64_t seed = 1;
    for (size_t i = 0; i < size; i++)
        expected[offset + i] = (uint8_t)test_random(&seed);
    drx_buffer *buffer = test_buffer(NULL, size + 8);
    assert_ok(drx_buffer_write(buffer, offset, expected + offset, size));
    assert_buffer_equal(buffer, expected, size + 8);
    assert_ok(drx_buffer_read(buffer, 7, found, size));
    assert_memory_equal(found, expected + 7, size);
    drx_buffer_release(buffer);
    free(found);
    free(expected);
}

static void mapping_waits_for_the_work_that_uses_the_buffer(void **state)
{
    const uint64_t size = 8 << 20;
    drx_buffer *up = buffer_in(DRX_HEAP_UPLOAD, size), *down = buffer_in(DRX_HEAP_READBACK, size);
    void *memory;
    assert_ok(drx_buffer_map(up, &memory));
    memset(memory, 0x5a, size);
    drx_list *list = test_list();
    assert_ok(drx_list_copy(list, down, 0, up, 0, size));
    test_submit(list);
    assert_ok(drx_buffer_write(up, size - 1, "", 1)); /* too late for the copy to see */
    assert_ok(drx_buffer_map(down, &memory));
    assert_int_equal(((uint8_t *)memory)[size - 1], 0x5a);
    drx_buffer_release(up);
    drx_buffer_release(down);
}

static void bad_requests_name_the_buffer_and_the_rule(void **state)
{
    drx_buffer *buffer = buffer_in(DRX_HEAP_DEVICE, 16), *none;
    char bytes[16];
    void *memory;
    assert_fails(drx_buffer_read(buffer, 1, bytes, 16), DRX_INVALID_ARGUMENT,
                 "buffer 'b': 16 bytes at offset 1 pass its size of 16");
    assert_fails(drx_buffer_write(buffer, UINT64_MAX, bytes, 2), DRX_INVALID_ARGUMENT, "pass its");
    assert_fails(drx_buffer_write(buffer, 0, NULL, 2), DRX_INVALID_ARGUMENT, "'data' is NULL");
    assert_fails(drx_buffer_map(buffer, &memory), DRX_INVALID_ARGUMENT, "device heap");
    assert_fails(drx_buffer_create(test_device(), DRX_DESC(drx_buffer_desc, .label = "e"), &none),
                 DRX_INVALID_ARGUMENT, "buffer 'e': size is 0");
    assert_fails(
        drx_buffer_create(test_device(), DRX_DESC(drx_buffer_desc, .size = UINT64_MAX), &none),
        DRX_UNSUPPORTED, "exceeds the device's limit");
    drx_buffer_release(buffer);
}

static void only_the_as_dml_value_stands_for_a_buffer(void **state)
{
    drx_buffer *buffer = test_buffer(NULL, 4);
    assert_ptr_equal(drx_buffer_from_dml(drx_buffer_as_dml(buffer)), buffer);
    assert_null(drx_buffer_from_dml((struct ID3D12Resource *)buffer));
    drx_buffer_release(buffer);
}

static void a_buffer_may_exceed_one_allocation(void **state)
{
    enum { PART = 8 << 20, WORDS = 2 * PART / 4 + 5 }; /* a part is as large as staging needs */
    drx_adapter *adapter = test_device()->adapter;
    if (!adapter->features.base.features.sparseBinding)
        skip();
    drx_kernel *kernel = test_hlsl("RWStructuredBuffer<uint> Words; [numthreads(128, 1, 1)]"
                                   "void main(uint i : SV_DispatchThreadID) { Words[i] += i; }");
    uint32_t *words = malloc(sizeof(uint32_t[WORDS]));
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = 2 * i;
    uint64_t most = adapter->max_allocation_bytes;
    adapter->max_allocation_bytes = PART;
    drx_buffer *zeros = test_buffer(NULL, sizeof(uint32_t[WORDS])),
               *evens = test_buffer(words, sizeof(uint32_t[WORDS])), *none;
    drx_status mapped = drx_buffer_create(
        test_device(), DRX_DESC(drx_buffer_desc, .size = PART + 1, .heap = DRX_HEAP_UPLOAD), &none);
    adapter->max_allocation_bytes = most;
    assert_fails(mapped, DRX_UNSUPPORTED, "8388608 outside the device heap");

    drx_buffer *buffers[] = {zeros, evens};
    for (uint32_t b = 0; b < 2; b++) {
        drx_list *list = test_list();
        assert_ok(drx_list_dispatch(list, kernel,
                                    DRX_DESC(drx_dispatch_desc, .threads = {WORDS},
                                             DRX_BINDINGS({"Words", .buffer = buffers[b]}))));
        test_submit(list);
        for (uint32_t i = 0; i < WORDS; i++)
            words[i] = (2 * b + 1) * i;
        assert_buffer_equal(buffers[b], words, sizeof(uint32_t[WORDS]));
        drx_buffer_release(buffers[b]);
    }
    free(words);
    drx_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(buffers_start_as_zeros_in_memory_that_was_dirty),
        TEST(odd_ranges_survive_many_staging_pieces),
        TEST(mapping_waits_for_the_work_that_uses_the_buffer),
        TEST(bad_requests_name_the_buffer_and_the_rule),
        TEST(a_buffer_may_exceed_one_allocation),
        TEST(only_the_as_dml_value_stands_for_a_buffer),
    };
    return RUN_TESTS(tests);
}
