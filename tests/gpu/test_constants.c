/* Constants by member, push constants and specialisation constants. */
#include "gpu/compute.h"

#define VALUE(name, value) {name, .data = &(value), .size = sizeof(value)}
#define FLOAT_OUT "RWStructuredBuffer<float> Out;"

static const float one = 1, two = 2;

static void members_are_packed_wherever_they_live(void **state)
{
    const char *source =
        FLOAT_OUT "float Radius; cbuffer Frame { float a; float3 b; float c[3]; };"
                  "struct S { float2 d; float a2; }; ConstantBuffer<S> View;"
                  "struct P { float e; float f[2]; }; [[vk::push_constant]] P Root;" ONE_THREAD
                  "{ Out[0] = Radius; Out[1] = a; Out[2] = b.z; Out[3] = c[0]; Out[4] = c[2];"
                  "  Out[5] = View.d.y; Out[6] = View.a2; Out[7] = Root.e; Out[8] = Root.f[1]; }";
    const float b[] = {3, 4, 5}, c[] = {6, 7, 8}, d[] = {9, 10}, a2 = 11, e = 12, f[] = {13, 14};
    const float expected[] = {1, 2, 5, 6, 8, 10, 11, 12, 14};
    assert_kernel_computes(test_hlsl(source), expected, VALUE("Radius", one), VALUE("a", two),
                           VALUE("Frame.b", b), VALUE("c", c), VALUE("View.d", d), VALUE("a2", a2),
                           VALUE("e", e), VALUE("Root.f", f));
}

static void matrices_are_given_row_by_row_in_either_order(void **state)
{
    const char *source =
        FLOAT_OUT "row_major float2x3 R; column_major float2x3 C[2]; row_major int2x3 I;" ONE_THREAD
                  "{ for (int i = 0; i < 6; i++) { Out[i] = R[i / 3][i % 3];"
                  "  Out[6 + i] = C[1][i / 3][i % 3]; Out[12 + i] = I[i / 3][i % 3]; } }";
    const float r[2][3] = {{1, 2, 3}, {4, 5, 6}}, c[2][2][3] = {[1] = {{7, 8, 9}, {10, 11, 12}}};
    const int32_t integers[2][3] = {{13, 14, 15}, {16, 17, 18}};
    float expected[18];
    for (int i = 0; i < 18; i++)
        expected[i] = (float)i + 1;
    assert_kernel_computes(test_hlsl(source), expected, VALUE("R", r), VALUE("C", c),
                           VALUE("I", integers));
}

static void structures_are_given_whole_or_by_path(void **state)
{
    const char *source =
        FLOAT_OUT "struct Base { float power; }; struct Light : Base { float2 at[2]; bool on; };"
                  "Light Lights[2]; float Grid[2][2];" ONE_THREAD
                  "{ for (int i = 0; i < 2; i++) { Out[4 * i] = Lights[i].power;"
                  "  Out[4 * i + 1] = Lights[i].at[1].x; Out[4 * i + 2] = Lights[i].on;"
                  "  Out[4 * i + 3] = Grid[i][1]; } }";
    const struct {
        float power, at[2][2];
        uint32_t on;
    } light = {3, {{4, 5}, {6, 7}}, 1};
    const float pair[] = {8, 9}, expected[] = {3, 6, 1, 9, 2, 8, 0, 1};
    const uint32_t off = 0;
    assert_kernel_computes(test_hlsl(source), expected, VALUE("Lights[0]", light),
                           VALUE("Lights[1].power", two), VALUE("Lights[1].at[0]", light.at[0]),
                           VALUE("Lights[1].at[1]", pair), VALUE("Lights[1].on", off),
                           VALUE("Grid[0]", pair), VALUE("Grid[1][0]", two),
                           VALUE("$Globals.Grid[1][1]", one));
}

static void a_structure_has_the_padding_of_c(void **state)
{
    need(DRX_FEATURE_FLOAT64);
    const char *source = FLOAT_OUT "struct S { float a; double b; float c; }; S s[2];" ONE_THREAD
                                   "{ Out[0] = s[1].a; Out[1] = (float)s[1].b; Out[2] = s[1].c; }";
    const struct {
        float a;
        _Alignas(8) double b;
        float c;
    } s[2] = {{1, 2, 3}, {4, 5, 6}};
    const float expected[] = {4, 5, 6};
    assert_kernel_computes(test_hlsl(source), expected, VALUE("s", s));
}

static void wrong_constants_are_refused(void **state)
{
    drx_kernel *kernel = test_hlsl(
        FLOAT_OUT "cbuffer F { float a; float2 b[2]; }; struct S { float x; };"
                  "ConstantBuffer<S> P, Q;" ONE_THREAD "{ Out[0] = a + b[1].x + P.x + Q.x; }");
    drx_buffer *out = test_buffer(NULL, 256);
    const float whole[12] = {0}, pair[2] = {0};
    const struct {
        drx_binding binding;
        const char *error;
    } cases[] = {
        {VALUE("P.x", one), "all or part of 'b' is missing"},
        {VALUE("b[0]", pair), "'F' (constant buffer) {float a; float2 b[2];}"},
        {VALUE("b", pair), "it has 8 bytes, but 2 of float2, packed as in C, take 16"},
        {VALUE("b[2]", pair), "index 2 is past the 2 elements of 'b'"},
        {VALUE("b[x]", pair), "starts with no index"},
        {VALUE("a[0]", one), "is no array"},
        {VALUE("a.x", one), "has no member 'x'"},
        {VALUE("F.a", one), "set twice"},
        {VALUE("F", whole), "bound twice"},
        {VALUE("x", one), "write 'BUFFER.x'"},
        {{"b", .buffer = out}, "takes 'data' and 'size' alone"},
    };
    drx_list *list = test_list();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(
            drx_list_dispatch(list, kernel,
                              ONE_GROUP({"Out", .buffer = out}, VALUE("a", one), cases[i].binding)),
            DRX_INVALID_ARGUMENT, cases[i].error);
    assert_int_equal(drx_list_get_info(list)->dispatches, 0);
    drx_list_release(list);
    drx_buffer_release(out);
    drx_kernel_release(kernel);
}

static void push_constants_change_between_dispatches(void **state)
{
    drx_kernel *kernel =
        test_hlsl("RWStructuredBuffer<uint> Out; struct P { uint at, value; };"
                  "[[vk::push_constant]] P p;" ONE_THREAD "{ Out[p.at] = p.value; }");
    drx_buffer *out = test_buffer(NULL, 12);
    drx_list *list = test_list();
    const uint32_t first[] = {0, 7}, second[] = {1, 8}, at = 2, value = 9, expected[] = {7, 8, 9};
    assert_ok(
        drx_list_dispatch(list, kernel, ONE_GROUP({"Out", .buffer = out}, VALUE("$Push", first))));
    assert_ok(
        drx_list_dispatch(list, kernel, ONE_GROUP({"Out", .buffer = out}, VALUE("p", second))));
    assert_ok(drx_list_dispatch(
        list, kernel, ONE_GROUP({"Out", .buffer = out}, VALUE("at", at), VALUE("value", value))));
    assert_fails(drx_list_dispatch(list, kernel, ONE_GROUP({"Out", .buffer = out})),
                 DRX_INVALID_ARGUMENT, "binding 'p': it is missing");
    assert_fails(
        drx_list_dispatch(list, kernel, ONE_GROUP({"Out", .buffer = out}, VALUE("at", at))),
        DRX_INVALID_ARGUMENT, "'value' is missing");
    assert_fails(drx_list_dispatch(list, kernel, ONE_GROUP({"Out", .buffer = out}, VALUE("p", at))),
                 DRX_INVALID_ARGUMENT, "needs at least 8");
    test_submit(list);
    assert_buffer_equal(out, expected, sizeof expected);
    drx_buffer_release(out);
    drx_kernel_release(kernel);
}

static const char specialised[] = FLOAT_OUT
    "[[vk::constant_id(0)]] const int Taps = 3; [[vk::constant_id(5)]] const float Gain = 1;"
    "[[vk::constant_id(6)]] const bool On = false; [[vk::constant_id(7)]] const uint Kept = "
    "4;" ONE_THREAD
    "{ Out[0] = Taps; Out[1] = Gain; Out[2] = On; Out[3] = Kept; Out[4] = 12 / Taps; }";

static void specialisation_constants_are_set_by_name_or_id(void **state)
{
    const int32_t taps = -6;
    const bool on = true;
    drx_kernel *kernel;
    assert_ok(drx_kernel_create(
        test_device(),
        DRX_DESC(drx_kernel_desc, .source = specialised,
                 DRX_CONSTANTS(VALUE("Taps", taps), VALUE("5", two), VALUE("On", on))),
        &kernel));
    const float expected[] = {-6, 2, 1, 4, -2};
    assert_kernel_computes(kernel, expected);

#define REFUSED(error, ...)                                                                        \
    assert_fails(drx_kernel_create(                                                                \
                     test_device(),                                                                \
                     DRX_DESC(drx_kernel_desc, .source = specialised, DRX_CONSTANTS(__VA_ARGS__)), \
                     &kernel),                                                                     \
                 DRX_INVALID_ARGUMENT, error)
    REFUSED("'Gain' (id 5)", VALUE("Typo", taps));
    REFUSED("constant 'Taps': it has 1 bytes, and its type has 4", VALUE("Taps", on));
    REFUSED("constant '0': it is set twice", VALUE("Taps", taps), VALUE("0", taps));
}

static drx_status create_with_width(uint32_t width, drx_kernel **kernel)
{
    const char *source = "#version 460\n"
                         "layout(local_size_x_id = 1) in;"
                         "layout(binding = 0) buffer Out { uint values[]; };"
                         "void main() { values[gl_GlobalInvocationID.x] = gl_WorkGroupSize.x; }";
    return drx_kernel_create(test_device(),
                             DRX_DESC(drx_kernel_desc, .language = DRX_LANGUAGE_GLSL,
                                      .source = source, DRX_CONSTANTS(VALUE("1", width))),
                             kernel);
}

static void a_specialised_group_size_counts_threads_and_meets_limits(void **state)
{
    drx_kernel *kernel;
    assert_ok(create_with_width(3, &kernel));
    const uint32_t expected[8] = {3, 3, 3, 3, 3, 3};
    drx_buffer *out = test_buffer(NULL, sizeof expected);
    run_once(kernel,
             DRX_DESC(drx_dispatch_desc, .threads = {4}, DRX_BINDINGS({"Out", .buffer = out})));
    assert_buffer_equal(out, expected, sizeof expected);
    drx_buffer_release(out);
    assert_fails(create_with_width(1 << 20, &kernel), DRX_UNSUPPORTED, "1048576 threads in X");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(members_are_packed_wherever_they_live),
        TEST(matrices_are_given_row_by_row_in_either_order),
        TEST(structures_are_given_whole_or_by_path),
        TEST(a_structure_has_the_padding_of_c),
        TEST(wrong_constants_are_refused),
        TEST(push_constants_change_between_dispatches),
        TEST(specialisation_constants_are_set_by_name_or_id),
        TEST(a_specialised_group_size_counts_threads_and_meets_limits),
    };
    return RUN_TESTS(tests);
}
