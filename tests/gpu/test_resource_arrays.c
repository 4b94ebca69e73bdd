/* Arrays of resources, and binding by Vulkan's numbers. */
#include "gpu/compute.h"

#define UINT_OUT "RWStructuredBuffer<uint> Out : register(u0, space9);"
#define WORD(value) .data = &(const uint32_t){value}, .size = sizeof(uint32_t)

static void elements_are_bound_by_index_name_or_register(void **state)
{
    const char *source = UINT_OUT
        "StructuredBuffer<uint> A[3] : register(t4); Buffer<uint> B[2] : register(t10);"
        "struct S { uint x; }; ConstantBuffer<S> C[2]; ByteAddressBuffer Unused[9];"
        "[numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) {"
        "  Out[i] = A[NonUniformResourceIndex(i)][0] + B[NonUniformResourceIndex(i % 2)][0] +"
        "           C[NonUniformResourceIndex(i / 2)].x; }";
    const uint32_t expected[] = {111, 122, 213};
    assert_kernel_computes(test_hlsl(source), expected, {"A", WORD(1)}, {"A", WORD(2), .index = 1},
                           {"t6", WORD(3)}, {"B[0]", WORD(10)}, {"B[1]", WORD(20)},
                           {"C[0]", WORD(100)}, {"C[1].x", WORD(200)}, {"Unused[8]", WORD(0)});
}

static void each_element_has_its_own_counter_and_barriers(void **state)
{
    drx_kernel *kernel = test_hlsl("AppendStructuredBuffer<uint> A[2];" ONE_THREAD
                                   "{ A[0].Append(5); A[1].Append(6); A[1].Append(6); }");
    drx_buffer *a = test_buffer(NULL, 16), *b = test_buffer(NULL, 16);
    drx_buffer *counts = test_buffer(NULL, 512);
    drx_list *list = test_list();
    for (int i = 0; i < 2; i++)
        assert_ok(drx_list_dispatch(
            list, kernel,
            ONE_GROUP({"A[0]", .buffer = a, .counter = counts},
                      {"A[1]", .buffer = b, .counter = counts, .counter_offset = 256})));
    assert_int_equal(drx_list_get_info(list)->barriers, 1);
    test_submit(list);
    assert_buffer_equal(a, (const uint32_t[]){5, 5, 0, 0}, 16);
    assert_buffer_equal(b, (const uint32_t[]){6, 6, 6, 6}, 16);
    assert_buffer_equal(counts, (const uint32_t[65]){2, [64] = 4}, 260);
    drx_buffer_release(a);
    drx_buffer_release(b);
    drx_buffer_release(counts);
    drx_kernel_release(kernel);
}

static void an_unbounded_array_is_null_wherever_it_is_left_out(void **state)
{
    need(DRX_FEATURE_NULL_BINDINGS);
    const char *source = UINT_OUT
        "StructuredBuffer<uint> A[] : register(t0); Buffer<uint> B[] : register(t0, space1);"
        "static const uint at[] = {0, 1, 7, 100, 101, 4000000000};"
        "[numthreads(6, 1, 1)] void main(uint i : SV_GroupIndex) {"
        "  Out[i] = A[NonUniformResourceIndex(at[i])][0] + B[NonUniformResourceIndex(at[i])][0]; }";
    const uint32_t few[6] = {1, 20}, many[6] = {0, 20, 7, 100};
    assert_kernel_computes(test_hlsl(source), few, {"A", WORD(1)}, {"B[1]", WORD(20)});
    assert_kernel_computes(test_hlsl(source), many, {"A[7]", WORD(7)}, {"t100", WORD(100)},
                           {"B[1]", WORD(20)});
}

static void textures_and_samplers_come_in_arrays(void **state)
{
    need(DRX_FEATURE_NULL_BINDINGS);
    const char *source =
        "RWStructuredBuffer<float> Out; Texture2D<float> Maps[] : register(t0, space1);"
        "SamplerState Modes[] : register(s0, space1); RWTexture2D<float> Targets[2];"
        "[numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) {"
        "  Out[i] = Maps[NonUniformResourceIndex(i * 20)].SampleLevel(Modes[1], 0.5, 0);"
        "  if (i < 2) Targets[NonUniformResourceIndex(i)][uint2(0, 0)] = i + 5; }";
    const float values[] = {3, 4, 0, 0}, expected[] = {3, 4, 0};
    drx_texture *textures[4];
    for (size_t i = 0; i < 4; i++)
        assert_ok(drx_texture_create(test_device(),
                                     DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_FLOAT,
                                              .size = {1, 1}, .data = &values[i],
                                              .data_size = sizeof(float)),
                                     &textures[i]));
    drx_sampler *sampler;
    assert_ok(drx_sampler_create(test_device(), NULL, &sampler));
    assert_kernel_computes(test_hlsl(source), expected, {"Maps[0]", .texture = textures[0]},
                           {"Maps[20]", .texture = textures[1]}, {"Modes[1]", .sampler = sampler},
                           {"Targets[0]", .texture = textures[2]},
                           {"Targets[1]", .texture = textures[3]});
    for (size_t i = 0; i < 2; i++) {
        float written;
        assert_ok(drx_texture_read(textures[2 + i], &written, sizeof written));
        assert_true(written == (float)i + 5);
    }
    for (size_t i = 0; i < 4; i++)
        drx_texture_release(textures[i]);
    drx_sampler_release(sampler);
}

static void threads_choose_between_elements(void **state)
{
    const char *source = UINT_OUT "StructuredBuffer<uint> A[3]; Buffer<uint> B[2];"
                                  "uint first(StructuredBuffer<uint> buffer) { return buffer[0]; }"
                                  "[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {"
                                  "  StructuredBuffer<uint> a = A[0]; Buffer<uint> b = B[0];"
                                  "  for (uint n = 0; n < i; n++) if (n < 2) a = A[n + 1];"
                                  "  if (i & 1) b = B[1];"
                                  "  uint kept = NonUniformResourceIndex(i % 3);"
                                  "  Out[i] = a[0] + b[0] + 100 * first(A[kept]); }";
    const uint32_t expected[] = {111, 222, 313, 123};
    const char *const flags[] = {"-O3", "-O0", "-Zi"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        assert_kernel_computes(kernel_with(source, (const char *const[]){flags[i], NULL}), expected,
                               {"A[0]", WORD(1)}, {"A[1]", WORD(2)}, {"A[2]", WORD(3)},
                               {"B[0]", WORD(10)}, {"B[1]", WORD(20)});
}

static void a_choice_lasts_past_a_barrier_that_a_thread_skips(void **state)
{
    const char *source = UINT_OUT "StructuredBuffer<uint> A[3]; Buffer<uint> B[2][1];"
                                  "groupshared uint seen[4];"
                                  "[numthreads(4, 1, 1)] void main(int i : SV_GroupIndex) {"
                                  "  if (i == 3) return;"
                                  "  StructuredBuffer<uint> a = A[0]; Buffer<uint> b = B[0][0];"
                                  "  for (int n = 0; n < i; n++) a = A[n + 1];"
                                  "  if (i & 1) b = B[i][0];"
                                  "  seen[i] = a[0]; GroupMemoryBarrierWithGroupSync();"
                                  "  Out[i] = a[0] + b[0] + 100 * seen[(i + 1) % 3]; }";
    const uint32_t expected[] = {211, 322, 113, 0};
    const char *const flags[] = {"-O3", "-O0", "-Zi"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        assert_kernel_computes(kernel_with(source, (const char *const[]){flags[i], NULL}), expected,
                               {"A[0]", WORD(1)}, {"A[1]", WORD(2)}, {"A[2]", WORD(3)},
                               {"B[0]", WORD(10)}, {"B[1]", WORD(20)});
}

static void rows_lie_end_to_end(void **state)
{
    const char *source =
        UINT_OUT "Buffer<uint> A[3][2]; StructuredBuffer<uint> B[][2] : register(t0, space1);"
                 "[numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) {"
                 "  Out[i] = A[NonUniformResourceIndex(i)][1][0] + B[1][NonUniformResourceIndex(i "
                 "% 2)][0]; }";
    need(DRX_FEATURE_NULL_BINDINGS);
    const uint32_t expected[] = {21, 33, 25};
    const char *const flags[] = {"-O3", "-O0"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        assert_kernel_computes(kernel_with(source, (const char *const[]){flags[i], NULL}), expected,
                               {"A[0]", WORD(0)}, {"A[1]", WORD(1)}, {"A[2]", WORD(2)},
                               {"A[3]", WORD(3)}, {"A[4]", WORD(4)}, {"A[5]", WORD(5)},
                               {"B[2]", WORD(20)}, {"B[3]", WORD(30)});
}

static void an_index_past_a_fixed_array_takes_the_last_element(void **state)
{
    const char *source = UINT_OUT "Buffer<uint> A[2]; uint at;" ONE_THREAD "{ Out[0] = A[at][0]; }";
    const uint32_t expected[] = {2};
    assert_kernel_computes(test_hlsl(source), expected, {"A[0]", WORD(1)}, {"A[1]", WORD(2)},
                           {"at", WORD(5000)});
}

static void a_chosen_element_takes_any_format(void **state)
{
    const char *source = "RWBuffer<uint> A[2]; uint which;" ONE_THREAD
                         "{ RWBuffer<uint> a = A[0]; if (which) a = A[1]; a[1] = 7; }";
    drx_buffer *a = test_buffer(NULL, 4);
    run_once(test_hlsl(source),
             ONE_GROUP({"A[0]", .buffer = a}, {"A[1]", .buffer = a, .format = DRX_FORMAT_R8_UINT},
                       {"which", WORD(1)}));
    assert_buffer_equal(a, (const uint8_t[]){0, 7, 0, 0}, 4);
    drx_buffer_release(a);
}

static void wrong_elements_are_refused(void **state)
{
    drx_kernel *kernel =
        test_hlsl(UINT_OUT "StructuredBuffer<uint> A[3]; Buffer<uint> B[];" ONE_THREAD
                           "{ Out[0] = A[Out[1]][0] + B[Out[1]][0]; }");
    drx_buffer *out = test_buffer(NULL, 256);
    const struct {
        drx_binding binding;
        drx_status status;
        const char *error;
    } cases[] = {
        {{"A[2]", .buffer = out}, DRX_INVALID_ARGUMENT, "'A': element 1 is missing"},
        {{"A[3]", .buffer = out}, DRX_INVALID_ARGUMENT, "element 3 is past the last, 2"},
        {{"Out", .buffer = out, .index = 1}, DRX_INVALID_ARGUMENT, "element 1 is past the last, 0"},
        {{"A[1]", .buffer = out, .index = 1}, DRX_INVALID_ARGUMENT, "it gives an element twice"},
        {{"A[0]", .buffer = out}, DRX_INVALID_ARGUMENT, "bound twice"},
        {{"B", .buffer = out, .index = UINT32_MAX},
         DRX_UNSUPPORTED,
         "that an unbounded array can have"},
    };
    drx_list *list = test_list();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(drx_list_dispatch(
                         list, kernel,
                         ONE_GROUP({"Out", .buffer = out}, {"A", .buffer = out}, cases[i].binding)),
                     cases[i].status, cases[i].error);
    drx_list_release(list);
    drx_buffer_release(out);
    drx_kernel_release(kernel);
}

static void resources_are_bound_by_vulkan_numbers(void **state)
{
    const char *source = UINT_OUT "[[vk::binding(3)]] StructuredBuffer<uint> A;"
                                  "[[vk::binding(3, 1)]] StructuredBuffer<uint> B[2];" ONE_THREAD
                                  "{ Out[0] = A[0]; Out[1] = B[0][0]; Out[2] = B[1][0]; }";
    const uint32_t expected[] = {1, 2, 3};
    assert_kernel_computes(test_hlsl(source), expected, {"binding3", WORD(1)},
                           {"binding3, set1", WORD(2)}, {"binding3, set1[1]", WORD(3)});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(elements_are_bound_by_index_name_or_register),
        TEST(each_element_has_its_own_counter_and_barriers),
        TEST(an_unbounded_array_is_null_wherever_it_is_left_out),
        TEST(textures_and_samplers_come_in_arrays),
        TEST(threads_choose_between_elements),
        TEST(a_choice_lasts_past_a_barrier_that_a_thread_skips),
        TEST(rows_lie_end_to_end),
        TEST(an_index_past_a_fixed_array_takes_the_last_element),
        TEST(a_chosen_element_takes_any_format),
        TEST(wrong_elements_are_refused),
        TEST(resources_are_bound_by_vulkan_numbers),
    };
    return RUN_TESTS(tests);
}
