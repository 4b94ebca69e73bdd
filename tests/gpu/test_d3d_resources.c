/* Resources behave as in D3D: globals, matrices, counters, views and what is left unbound. */
#include "compute.h"

static const float counting[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,
                                 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23};

#define COUNTING(name) {name, .data = counting, .size = sizeof counting}

static void resources_without_registers_mix_with_those_that_have_them(void **state)
{
    const float expected[] = {1 + 20 + 300 + 4000};
    assert_kernel_computes(
        test_hlsl("StructuredBuffer<float> A; StructuredBuffer<float> B : register(t0);\n"
                  "cbuffer C { float c; }; cbuffer D : register(b0) { float d; };\n"
                  "RWStructuredBuffer<float> Out;\n" ONE_THREAD
                  "{ Out[0] = A[0] + 10 * B[0] + 100 * c + 1000 * d; }"),
        expected, {"A", .data = counting + 1, .size = 4}, {"t0", .data = counting + 2, .size = 4},
        {"C", .data = counting + 3, .size = 4}, {"b0", .data = counting + 4, .size = 4});
}

/* DXIL reads `scale` from the buffer too, and warns. */
static void loose_globals_are_a_constant_buffer_that_ignores_initialisers(void **state)
{
    const float expected[] = {0, 1, 4, 50};
    assert_kernel_computes(
        test_hlsl("float first; float scale = 99; static const float fixed = 50; float3 late;\n"
                  "RWStructuredBuffer<float4> Out;\n" ONE_THREAD
                  "{ Out[0] = float4(first, scale, late.x, fixed); }"),
        expected, COUNTING("$Globals"));
    assert_true(logged("$Globals so initializer ignored"));
}

/* A constant buffer gives each row or column 16 bytes; a structured buffer packs them. */
static void matrices_follow_the_flags_and_the_keywords(void **state)
{
    const char *source =
        "cbuffer A { float2x3 plain; }; cbuffer B { row_major float2x3 rows; };\n"
        "cbuffer C { column_major float2x3 columns; };\n"
        "struct S { float2x3 plain; row_major float2x3 rows; column_major float2x3 columns; };\n"
        "StructuredBuffer<S> In; RWStructuredBuffer<float3> Out;\n" ONE_THREAD
        "{ Out[0] = plain[1]; Out[1] = rows[1]; Out[2] = columns[1];\n"
        "Out[3] = In[0].plain[1]; Out[4] = In[0].rows[1]; Out[5] = In[0].columns[1]; }";
    const float by_columns[] = {1, 5, 9, 4, 5, 6, 1, 5, 9, 1, 3, 5, 9, 10, 11, 13, 15, 17};
    const float by_rows[] = {4, 5, 6, 4, 5, 6, 1, 5, 9, 3, 4, 5, 9, 10, 11, 13, 15, 17};
#define MATRICES COUNTING("A"), COUNTING("B"), COUNTING("C"), {"In", .data = counting, .size = 72}
    assert_kernel_computes(test_hlsl(source), by_columns, MATRICES);
    assert_kernel_computes(kernel_with(source, DRX_STRINGS("-Zpc")), by_columns, MATRICES);
    assert_kernel_computes(kernel_with(source, DRX_STRINGS("-Zpr")), by_rows, MATRICES);
}

/* The expected values are those of the same shader's DXIL. */
static void matrices_in_raw_buffers_follow_the_flags(void **state)
{
    const char *source =
        "struct S { float2x3 m; }; ByteAddressBuffer In;\n"
        "RWByteAddressBuffer Out;\n" ONE_THREAD "{ Out.Store(0, In.Load<S>(0).m[1]);\n"
        "Out.Store(12, float2x3(1, 2, 3, 4, 5, 6)); }";
    const float by_columns[] = {1, 3, 5, 1, 4, 2, 5, 3, 6}, by_rows[] = {3, 4, 5, 1, 2, 3, 4, 5, 6};
    assert_kernel_computes(test_hlsl(source), by_columns, COUNTING("In"));
    assert_kernel_computes(kernel_with(source, DRX_STRINGS("-Zpr")), by_rows, COUNTING("In"));
    drx_kernel_release(test_hlsl("RWByteAddressBuffer Out; row_major float2x2 m;" ONE_THREAD
                                 "{ Out.Store(0, m[1]); }"));
    drx_kernel_release(kernel_with("RWByteAddressBuffer Out; row_major float2x2 m;" ONE_THREAD
                                   "{ Out.Store(0, m[1]); }",
                                   DRX_STRINGS("-Zi")));
    assert_false(logged("raw buffer"));
}

static void raw_matrices_that_differ_from_dxil_get_a_warning(void **state)
{
    const char *source = "struct S { ORDER float2x3 m; }; RWByteAddressBuffer B;\n" ONE_THREAD
                         "{ B.Store(0, B.Load<S>(0).m[1]); }";
    drx_kernel_release(kernel_with(source, DRX_STRINGS("-DORDER=row_major")));
    assert_true(logged("by columns, even one declared row_major"));
    drx_kernel_release(kernel_with(source, DRX_STRINGS("-DORDER=column_major", "-Zpr")));
    assert_true(logged("by rows, even one declared column_major"));
    drx_kernel_release(
        test_hlsl("RWByteAddressBuffer B;" ONE_THREAD "{ B.Store(0, B.Load<float2x3>(0)[1]); }"));
    assert_true(logged("put the matrix in a struct"));
}

static void what_is_appended_is_consumed(void **state)
{
    drx_kernel *append = test_hlsl("AppendStructuredBuffer<uint> Queue;\n"
                                   "[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex)\n"
                                   "{ if (i % 2) Queue.Append(1u << i); }");
    drx_kernel *consume =
        test_hlsl("ConsumeStructuredBuffer<uint> Queue : register(u3); RWByteAddressBuffer Out;\n"
                  "[numthreads(16, 1, 1)] void main() { Out.InterlockedAdd(0, Queue.Consume()); }");
    drx_buffer *queue = test_buffer(NULL, 260), *out = test_buffer(NULL, 8);
    drx_list *list = test_list();
    assert_ok(drx_list_dispatch(
        list, append,
        ONE_GROUP({"Queue", queue, .size = 256, .counter = queue, .counter_offset = 256})));
    assert_ok(drx_list_copy(list, out, 4, queue, 256, 4));
    assert_int_equal(drx_list_get_info(list)->barriers, 1);
    assert_ok(drx_list_dispatch(
        list, consume,
        ONE_GROUP({"u3", queue, .size = 256, .counter = queue, .counter_offset = 256},
                  {"Out", .buffer = out})));
    test_submit(list);
    assert_buffer_equal(out, (const uint32_t[]){0xaaaaaaaa, 16}, 8);
    uint32_t left = 1;
    assert_ok(drx_buffer_read(queue, 256, &left, sizeof left));
    assert_int_equal(left, 0);
    drx_buffer_release(queue);
    drx_buffer_release(out);
    drx_kernel_release(append);
    drx_kernel_release(consume);
}

static void a_consumed_value_can_be_any_argument(void **state)
{
    drx_buffer *queue = test_buffer((const uint32_t[]){4, 0, 30, 0, 20, 0}, 24);
    drx_buffer *count = test_buffer(&(uint32_t){3}, 4);
    const uint32_t expected[] = {20, 9, 30};
    assert_kernel_computes(
        test_hlsl("ConsumeStructuredBuffer<uint2> Queue; RWByteAddressBuffer Out;\n" ONE_THREAD
                  "{ Out.Store2(0, Queue.Consume()); Out.Store(8, max(1, Queue.Consume()).x);\n"
                  "Out.Store(Queue.Consume().x, 9); }"),
        expected, {"Queue", queue, .counter = count});
    drx_buffer_release(queue);
    drx_buffer_release(count);
}

/* `Only` is used for nothing but its counter, and `Idle` has one that it does not use. */
static void increment_gives_the_old_count_and_decrement_the_new(void **state)
{
    drx_buffer *up = test_buffer(&(uint32_t){7}, 4), *down = test_buffer(&(uint32_t){7}, 4);
    drx_buffer *other = test_buffer(counting + 1, 4);
    const uint32_t expected[] = {7, 6, 1};
    assert_kernel_computes(
        test_hlsl(
            "RWStructuredBuffer<uint> Out, Only, Less; RWStructuredBuffer<float> Idle;\n" ONE_THREAD
            "{ Out[0] = Only.IncrementCounter(); Out[1] = Less.DecrementCounter();\n"
            "Out[2] = Idle[0]; }"),
        expected, {"Only", other, .counter = up}, {"Less", other, .counter = down},
        {"Idle", other, .counter = up});
    assert_buffer_equal(up, &(uint32_t){8}, 4);
    assert_buffer_equal(down, &(uint32_t){6}, 4);
    drx_buffer_release(up);
    drx_buffer_release(down);
    drx_buffer_release(other);
}

static void buffers_of_one_name_keep_their_own_counters(void **state)
{
    drx_buffer *first = test_buffer(&(uint32_t){7}, 4), *second = test_buffer(&(uint32_t){20}, 4);
    drx_buffer *other = test_buffer(NULL, 4);
    static const uint32_t expected[] = {7, 19};
    assert_kernel_computes(
        test_hlsl("namespace a { RWStructuredBuffer<uint> Q : register(u1); }\n"
                  "namespace b { RWStructuredBuffer<uint> Q : register(u2); }\n"
                  "RWStructuredBuffer<uint> Out;\n" ONE_THREAD
                  "{ Out[0] = a::Q.IncrementCounter(); Out[1] = b::Q.DecrementCounter(); }"),
        expected, {"u1", other, .counter = first}, {"u2", other, .counter = second});
    drx_buffer_release(first);
    drx_buffer_release(second);
    drx_buffer_release(other);
}

static void bad_counters_are_refused(void **state)
{
    drx_kernel *kernel = test_hlsl(
        "AppendStructuredBuffer<uint> Q; ByteAddressBuffer Raw;" ONE_THREAD "{ Q.Append(1); }");
    drx_buffer *buffer = test_buffer(NULL, 64);
    const struct {
        drx_binding binding;
        drx_status status;
        const char *error;
    } cases[] = {
        {{"Q", .buffer = buffer}, DRX_INVALID_ARGUMENT, "'Q': the shader counts with it"},
        {{"Q", buffer, .counter_offset = 4}, DRX_INVALID_ARGUMENT, "4 needs a 'counter'"},
        {{"Q", buffer, .counter = buffer, .counter_offset = 64}, DRX_INVALID_ARGUMENT, "pass its"},
        {{"Q", buffer, .counter = buffer, .counter_offset = 1},
         DRX_UNSUPPORTED,
         "its counter: offset 1 must be a multiple of"},
        {{"Raw", buffer, .counter = buffer}, DRX_INVALID_ARGUMENT, "only a read-write structured"},
    };
    drx_list *list = test_list();
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_fails(drx_list_dispatch(list, kernel, ONE_GROUP(cases[i].binding)), cases[i].status,
                     cases[i].error);
    test_submit(list);
    drx_buffer_release(buffer);
    drx_kernel_release(kernel);
}

static void every_kind_of_null_buffer_reads_as_zero(void **state)
{
    need(DRX_FEATURE_NULL_BINDINGS);
    const float expected[] = {1, 2, 3, 4, 5};
    assert_kernel_computes(
        test_hlsl("cbuffer C { float c; }; ByteAddressBuffer Raw; Buffer<float> Typed;\n"
                  "RWBuffer<float> Written; AppendStructuredBuffer<uint> Queue;\n"
                  "RWStructuredBuffer<float> Out;\n" ONE_THREAD
                  "{ Out[0] = 1 + c; Out[1] = 2 + Raw.Load(0); Out[2] = 3 + Typed[0];\n"
                  "Out[3] = 4 + Written[0]; uint size; Raw.GetDimensions(size);\n"
                  "Out[4] = 5 + size; Written[1] = 1; Queue.Append(1); }"),
        expected, {"C", .flags = DRX_BINDING_NULL}, {"Raw", .flags = DRX_BINDING_NULL},
        {"Typed", .flags = DRX_BINDING_NULL}, {"Written", .flags = DRX_BINDING_NULL},
        {"Queue", .flags = DRX_BINDING_NULL});
}

static void views_start_at_any_element(void **state)
{
    drx_kernel *kernel = test_hlsl("StructuredBuffer<float3> In; ByteAddressBuffer Raw; "
                                   "RWStructuredBuffer<float> Out;\n" ONE_THREAD
                                   "{ uint count, stride, bytes; In.GetDimensions(count, stride);\n"
                                   "Raw.GetDimensions(bytes); Out[0] = In[1].y; Out[1] = count;\n"
                                   "Out[2] = asfloat(Raw.Load2(4)).y; Out[3] = bytes; }");
    drx_buffer *in = test_buffer(counting, sizeof counting);
    for (uint32_t first = 0; first < 6; first++) {
        drx_buffer *out = test_buffer(NULL, sizeof(float[10]));
        drx_list *list = test_list();
        assert_ok(
            drx_list_dispatch(list, kernel,
                              ONE_GROUP({"In", in, .offset = first * sizeof(float[3])},
                                        {"Raw", in, .offset = first * sizeof(float), .size = 12},
                                        {"Out", out, .offset = first * sizeof(float)})));
        test_submit(list);
        float expected[10] = {0};
        const float f = (float)first, values[] = {3 * f + 4, 8 - f, f + 2, 12};
        memcpy(expected + first, values, sizeof values);
        assert_buffer_equal(out, expected, sizeof expected);
        drx_buffer_release(out);
    }
    drx_list *list = test_list();
    assert_fails(drx_list_dispatch(list, kernel, ONE_GROUP({"In", in, .offset = 2})),
                 DRX_UNSUPPORTED, "offset 2 must be a multiple of the element's 12 bytes");
    test_submit(list);
    drx_buffer_release(in);
    drx_kernel_release(kernel);
}

static void an_unaligned_view_keeps_its_bounds(void **state)
{
    need(DRX_FEATURE_ROBUST_ACCESS);
    drx_buffer *buffer = test_buffer(counting, sizeof counting);
    const float expected[] = {0, 3, 4, 0};
    assert_kernel_computes(test_hlsl("RWStructuredBuffer<float> Out, Part;\n"
                                     "[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex)\n"
                                     "{ Out[i] = Part[i - 1]; if (i % 3 == 0) Part[i - 1] = -1; }"),
                           expected, {"Part", buffer, .offset = 12, .size = 8});
    assert_buffer_equal(buffer, counting, sizeof counting);
    drx_buffer_release(buffer);
}

static void root_constants_bind_as_their_constant_buffer(void **state)
{
    const float expected[] = {12};
    assert_kernel_computes(
        test_hlsl("struct Pair { float a, b; }; ConstantBuffer<Pair> Root : register(b0);\n"
                  "RWStructuredBuffer<float> Out : register(u0);\n"
                  "[RootSignature(\"RootConstants(num32BitConstants = 2, b0), UAV(u0), \"\n"
                  "\"StaticSampler(s0)\")]" ONE_THREAD "{ Out[0] = 10 * Root.a + Root.b; }"),
        expected, {"b0", .data = counting + 1, .size = 8});
}

static void unused_resources_may_be_bound_or_left_out(void **state)
{
    const char *source = "Texture2D Picture; SamplerState Linear; cbuffer C { float c; };\n"
                         "AppendStructuredBuffer<uint> Queue; Buffer<float> Typed;\n"
                         "StructuredBuffer<float> In; RWStructuredBuffer<float> Out;\n" ONE_THREAD
                         "{ Out[0] = In[2]; }";
    const float expected[] = {2};
    assert_kernel_computes(test_hlsl(source), expected, COUNTING("In"));
    assert_kernel_computes(test_hlsl(source), expected, COUNTING("In"), COUNTING("C"),
                           COUNTING("Typed"), {"Queue", .flags = DRX_BINDING_NULL},
                           {"Picture", .flags = DRX_BINDING_NULL});
}

/* Whether the compiler or the kernel refuses depends on DXC's version. */
static void assert_refused(const char *source, const char *const *arguments, const char *name)
{
    drx_kernel *kernel;
    assert_int_not_equal(try_kernel(source, arguments, &kernel), DRX_OK);
    assert_non_null(strstr(drx_last_error(), name));
}

static void heaps_are_refused_by_name(void **state)
{
    const char *heap =
        ONE_THREAD "{ RWByteAddressBuffer Out = ResourceDescriptorHeap[0]; Out.Store(0, 1); }";
    assert_refused(heap, NULL, "ResourceDescriptorHeap");
    assert_refused(heap, DRX_STRINGS("-fspv-use-descriptor-heap"), "eap");
    assert_refused("RWStructuredBuffer<float> Out; Texture2D<float> Picture;" ONE_THREAD
                   "{ SamplerState s = SamplerDescriptorHeap[0];\n"
                   "Out[0] = Picture.SampleLevel(s, 0, 0); }",
                   NULL, "SamplerDescriptorHeap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(resources_without_registers_mix_with_those_that_have_them),
        TEST(loose_globals_are_a_constant_buffer_that_ignores_initialisers),
        TEST(matrices_follow_the_flags_and_the_keywords),
        TEST(matrices_in_raw_buffers_follow_the_flags),
        TEST(raw_matrices_that_differ_from_dxil_get_a_warning),
        TEST(what_is_appended_is_consumed),
        TEST(a_consumed_value_can_be_any_argument),
        TEST(increment_gives_the_old_count_and_decrement_the_new),
        TEST(buffers_of_one_name_keep_their_own_counters),
        TEST(bad_counters_are_refused),
        TEST(every_kind_of_null_buffer_reads_as_zero),
        TEST(views_start_at_any_element),
        TEST(an_unaligned_view_keeps_its_bounds),
        TEST(root_constants_bind_as_their_constant_buffer),
        TEST(unused_resources_may_be_bound_or_left_out),
        TEST(heaps_are_refused_by_name),
    };
    return RUN_TESTS(tests);
}
