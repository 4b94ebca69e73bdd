/* Resources inside a structure, and typed buffers of 64-bit integers. */
#include "d3d.h"

static void a_structures_resources_count_from_its_binding(void **state)
{
    const char *source = "struct Pair { RWBuffer<int> both[2]; };\n"
                         "[[vk::binding(5)]] Pair placed; Pair loose;\n" ONE_THREAD
                         "{ loose.both[0][0] = placed.both[0][0] + placed.both[1][0]; }";
    drx_shader *shader = COMPILE(source, "-O3");
    for (uint32_t i = 0; i < 2; i++) {
        const drx_resource_info *resource = drx_shader_resource(shader, i);
        assert_string_equal(resource->name, i ? "placed.both[1]" : "placed.both[0]");
        assert_int_equal(resource->register_index, 5 + i);
    }
    drx_shader_release(shader);
}

static void a_typed_buffer_has_64_bit_atomics(void **state)
{
    const char *source = "StructuredBuffer<T> In; RWBuffer<T> Out;\n" ONE_THREAD
                         "{ InterlockedMax(Out[0], In[0]); InterlockedMax(Out[1], In[1]); }";
    const int64_t in[] = {0x500000007, -2}, as_signed[] = {0x500000007, 0};
    drx_shader *shader = COMPILE(source, "-DT=uint64_t");
    drx_kernel *kernel = NULL;
    if (try_kernel_of(shader, &kernel) == DRX_UNSUPPORTED) {
        drx_shader_release(shader);
        skip();
    }
    drx_kernel_release(kernel);
    assert_gives(shader, in, in);
    assert_gives(COMPILE(source, "-DT=int64_t"), in, as_signed);
}

static void a_typed_buffer_of_64_bit_vectors_is_refused(void **state)
{
    drx_shader *shader = COMPILE("RWBuffer<int64_t2> Out;\n" ONE_THREAD "{ Out[0] = 1; }", "-O3");
    drx_kernel *kernel = NULL;
    drx_status status = try_kernel_of(shader, &kernel);
    drx_shader_release(shader);
    if (status != DRX_OK)
        skip();
    drx_buffer *out = test_buffer(NULL, 16);
    drx_list *list = test_list();
    assert_fails(drx_list_dispatch(list, kernel,
                                   DRX_DESC(drx_dispatch_desc, .groups = {1},
                                            DRX_BINDINGS({"Out", .buffer = out}))),
                 DRX_UNSUPPORTED, "64-bit vectors");
    drx_list_release(list);
    drx_buffer_release(out);
    drx_kernel_release(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_structures_resources_count_from_its_binding),
        TEST(a_typed_buffer_has_64_bit_atomics),
        TEST(a_typed_buffer_of_64_bit_vectors_is_refused),
    };
    return RUN_TESTS(tests);
}
