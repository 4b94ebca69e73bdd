/* Filtering, addressing and comparison. The expected values follow the D3D11.3 functional spec. */
#include "textures.h"

#define SAMPLES(u, lod) "T.SampleLevel(S, float2(" #u ", 0.5), " #lod ");"
#define SAMPLING OUT(float) "Texture2D<float> T; SamplerState S : register(s2);\n"

/* Its mips are {8, 16, 32, 64}, {100, 200} and {1000}. */
static drx_texture *ramp(void)
{
    static const float texels[] = {8, 16, 32, 64, 100, 200, 1000};
    return TEXTURE(R32_FLOAT, .size = {4}, .mips = 3, DATA(texels));
}

static void addresses(void **state)
{
    static const struct {
        drx_address address;
        float expected[3];
    } cases[] = {
        {DRX_ADDRESS_DEFAULT, {8, 64, 8}},       {DRX_ADDRESS_WRAP, {32, 16, 64}},
        {DRX_ADDRESS_MIRROR, {16, 32, 64}},      {DRX_ADDRESS_BORDER, {0.5F, 0.5F, 0.5F}},
        {DRX_ADDRESS_MIRROR_ONCE, {16, 64, 64}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_kernel_computes(
            test_hlsl(SAMPLING ONE_THREAD "{ Out[0] = " SAMPLES(-0.375, 0) "Out[1] = " SAMPLES(
                1.375, 0) "Out[2] = " SAMPLES(-1.125, 0) "}"),
            cases[i].expected, {"T", .texture = ramp()},
            {"S", .sampler = SAMPLER(.address = {cases[i].address}, .border_color = {0.5F})});
}

static void filters(void **state)
{
    static const struct {
        drx_sampler_desc desc;
        float expected[3];
    } cases[] = {
        {{.filter = DRX_FILTER_MIN_MAG_MIP_POINT}, {16, 100, 100}},
        {{.filter = DRX_FILTER_MIN_MAG_MIP_LINEAR}, {20, 137.5F, 325}},
        {{.filter = DRX_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT}, {20, 100, 100}},
        {{.filter = DRX_FILTER_MIN_LINEAR_MAG_MIP_POINT}, {16, 137.5F, 100}},
        {{.filter = DRX_FILTER_MINIMUM_MIN_MAG_LINEAR_MIP_POINT}, {16, 100, 100}},
        {{.filter = DRX_FILTER_MAXIMUM_MIN_MAG_LINEAR_MIP_POINT}, {32, 200, 100}},
        {{.flags = DRX_SAMPLER_MAX_LOD}, {16, 16, 8}},
        {{.min_lod = 2}, {1000, 1000, 1000}},
        {{.mip_lod_bias = 1}, {100, 1000, 1000}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        drx_sampler_desc desc = cases[i].desc;
        desc.struct_size = sizeof desc;
        assert_kernel_computes(
            test_hlsl(SAMPLING ONE_THREAD "{ Out[0] = " SAMPLES(0.4375, 0) "Out[1] = " SAMPLES(
                0.4375, 1) "Out[2] = " SAMPLES(0.125, 1.25) "}"),
            cases[i].expected, {"T", .texture = ramp()}, {"S", .sampler = make_sampler(&desc)});
    }
}

#define COMPARING                                                                                  \
    OUT(float)                                                                                     \
    "Texture2D<float> T; SamplerComparisonState S;" ONE_THREAD                                     \
    "{ for (int i = 0; i < 3; i++) Out[i] = T.SampleCmpLevelZero(S, 0.5, 0.25 * (i + 1)); }"

static void compares(void **state)
{
    static const float half[] = {0.5F};
    static const float expected[][3] = {
        [DRX_COMPARISON_NEVER] = {0, 0, 0},         [DRX_COMPARISON_LESS] = {1, 0, 0},
        [DRX_COMPARISON_EQUAL] = {0, 1, 0},         [DRX_COMPARISON_LESS_EQUAL] = {1, 1, 0},
        [DRX_COMPARISON_GREATER] = {0, 0, 1},       [DRX_COMPARISON_NOT_EQUAL] = {1, 0, 1},
        [DRX_COMPARISON_GREATER_EQUAL] = {0, 1, 1}, [DRX_COMPARISON_ALWAYS] = {1, 1, 1}};
    drx_texture *depth = TEXTURE(D32_FLOAT, .size = {1}, DATA(half));
    for (drx_comparison how = DRX_COMPARISON_NEVER; how <= DRX_COMPARISON_ALWAYS; how++)
        assert_kernel_computes(
            test_hlsl(COMPARING), expected[how], {"T", .texture = depth},
            {"S", .sampler = SAMPLER(.filter = DRX_FILTER_COMPARISON_MIN_MAG_MIP_POINT,
                                     .comparison = how)});
    assert_refused(COMPARING, DRX_INVALID_ARGUMENT, "must be a COMPARISON",
                   {"S", .sampler = make_sampler(NULL)});
}

static void null_is_linear_and_clamped(void **state)
{
    static const float expected[] = {24, 64};
    assert_kernel_computes(
        test_hlsl(SAMPLING ONE_THREAD "{ Out[0] = " SAMPLES(0.5, 0) "Out[1] = " SAMPLES(2, 0) "}"),
        expected, {"T", .texture = ramp()}, {"S", .flags = DRX_BINDING_NULL});
}

#define SIGNED(text)                                                                               \
    SAMPLING "#define RS \"RootFlags(0), DescriptorTable(SRV(t0), UAV(u0)),\\n\" \"" text "\"\n"   \
             "[RootSignature(\"StaticSampler(s2, minLOD = 2)\")] [numthreads(1, 1, 1)] void "      \
             "domain() {}\n"                                                                       \
             "[RootSignature(RS)]" ONE_THREAD                                                      \
             "{ Out[0] = " SAMPLES(1.25, 0) "Out[1] = " SAMPLES(0.25, 2) "}"

static void static_samplers_need_no_binding(void **state)
{
    static const struct {
        const char *source;
        float expected[2];
    } cases[] = {
        {SIGNED("StaticSampler(s2, filter = FILTER_MIN_MAG_MIP_LINEAR)"), {12, 1000}},
        {SIGNED(
             "StaticSampler(s2, space = 1), StaticSampler(s0), staticsampler( S2,"
             "addressU=TEXTURE_ADDRESS_CLAMP, maxLOD = 5.0e-1f, Filter = FILTER_MIN_MAG_MIP_LINEAR,"
             "visibility = SHADER_VISIBILITY_ALL )"),
         {64, 56}},
        {SIGNED("StaticSampler(s2, filter = FILTER_MIN_MAG_MIP_POINT, addressU = "
                "TEXTURE_ADDRESS_BORDER)"),
         {1, 1000}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_kernel_computes(test_hlsl(cases[i].source), cases[i].expected,
                               {"T", .texture = ramp()});

    static const float bound[] = {64, 1000};
    assert_kernel_computes(test_hlsl(cases[0].source), bound, {"T", .texture = ramp()},
                           {"S", .sampler = make_sampler(NULL)});
    assert_kernel_computes(kernel_with(cases[0].source, DRX_STRINGS("-Zi")), cases[0].expected,
                           {"T", .texture = ramp()});
    assert_refused(SIGNED("StaticSampler(s1)"), DRX_INVALID_ARGUMENT, "'S': it is missing",
                   {"T", .texture = ramp()}, {"Out", .flags = DRX_BINDING_NULL});
    drx_kernel *kernel;
    assert_fails(try_kernel(SIGNED("StaticSampler(s2, filter = FILTER_CUBIC)"), NULL, &kernel),
                 DRX_INVALID_ARGUMENT, "'FILTER_CUBIC' is no filter");
}

static void static_comparison_defaults_to_less_equal(void **state)
{
    static const float half[] = {0.5F}, expected[] = {1, 1, 0};
    drx_kernel *kernel =
        test_hlsl(OUT(float) "Texture2D<float> T; SamplerComparisonState S : register(s0);\n"
                             "[RootSignature(\"StaticSampler(s0, filter = "
                             "FILTER_COMPARISON_ANISOTROPIC)\")]" ONE_THREAD
                             "{ for (int i = 0; i < 3; i++) Out[i] = T.SampleCmpLevelZero(S, 0.5, "
                             "0.25 * (i + 1)); }");
    assert_kernel_computes(kernel, expected,
                           {"T", .texture = TEXTURE(D32_FLOAT, .size = {1}, DATA(half))});
}

static void gathers_from_an_array_of_textures(void **state)
{
    static const float texels[] = {1, 2, 3, 4}, expected[] = {3, 4, 2, 1, 8};
    drx_kernel *kernel = test_hlsl(
        OUT(float) "Texture2D<float> T[]; SamplerState S[];" ONE_THREAD
                   "{ for (int i = 0; i < 4; i++) Out[i] = T[3].Gather(S[1], 0.5)[i];\n"
                   "  Out[4] = T[0].SampleLevel(S[1], 0, 0) + T[1].SampleLevel(S[0], 0, 0); }");
    assert_kernel_computes(
        kernel, expected, {"T", .texture = ramp()},
        {"T", .index = 3, .texture = TEXTURE(R32_FLOAT, .size = {2, 2}, DATA(texels))},
        {"S", .index = 1, .sampler = make_sampler(NULL)});
}

static void glsl_combines_them(void **state)
{
    static const float expected[] = {200};
    drx_kernel *kernel;
    assert_ok(drx_kernel_create(
        test_device(),
        DRX_DESC(drx_kernel_desc, .language = DRX_LANGUAGE_GLSL,
                 .source = "#version 460\nlayout(binding = 0) uniform sampler2D T;\n"
                           "layout(binding = 1) buffer Out { float value; };\n"
                           "void main() { value = textureLod(T, vec2(0.75), 1).x; }"),
        &kernel));
    assert_kernel_computes(kernel, expected,
                           {"T", .texture = ramp(), .sampler = make_sampler(NULL)});
}

static void finds_names_and_refuses_bad_descs(void **state)
{
    drx_filter filter;
    drx_address address;
    drx_comparison comparison;
    assert_ok(drx_filter_find("D3D12_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT", &filter));
    assert_ok(drx_address_find("D3D11_TEXTURE_ADDRESS_MIRROR_ONCE", &address));
    assert_ok(drx_comparison_find("less_equal", &comparison));
    assert_true(filter == 0x94 && address == 5 && comparison == 4);
    assert_fails(drx_address_find("repeat", &address), DRX_INVALID_ARGUMENT, "WRAP, MIRROR");

    drx_sampler *sampler;
#define REFUSES(part, ...)                                                                         \
    assert_fails(                                                                                  \
        drx_sampler_create(test_device(), DRX_DESC(drx_sampler_desc, __VA_ARGS__), &sampler),      \
        DRX_INVALID_ARGUMENT, part)
    REFUSES("together", .comparison = DRX_COMPARISON_LESS);
    REFUSES("max_anisotropy 17", .max_anisotropy = 17);
    REFUSES("min_lod 2", .min_lod = 2, .max_lod = 1);
}

static void integers_are_gathered_with_any_filter(void **state)
{
    const uint32_t ids[] = {5, 6, 7, 8}, expected[] = {6, 5, 7, 8};
    drx_texture *texture = TEXTURE(R32_UINT, .size = {2, 2}, DATA(ids));
    drx_sampler *linear =
        SAMPLER(.filter = DRX_FILTER_MIN_MAG_MIP_LINEAR, .address = {DRX_ADDRESS_WRAP});
#define GATHERS OUT(uint4) "Texture2D<uint> T; Texture2D F; SamplerState S;" ONE_THREAD
    assert_kernel_computes(test_hlsl(GATHERS "{ Out[0] = T.Gather(S, 1); }"), expected,
                           {"T", .texture = texture}, {"S", .sampler = linear});
    assert_refused(GATHERS "{ Out[0] = T.Gather(S, 1) + F.SampleLevel(S, 0, 0); }", DRX_UNSUPPORTED,
                   "give 'S' a point filter", {"Out", .flags = DRX_BINDING_NULL},
                   {"T", .texture = texture}, {"F", .texture = ramp()}, {"S", .sampler = linear});
}

/* No device filters integers, which only GLSL can ask for. */
static void a_filter_that_the_format_lacks_is_refused(void **state)
{
    const char *source =
        "#version 460\n layout(local_size_x = 1) in; layout(binding = 0) buffer Out { uint o[]; };"
        "layout(binding = 1) uniform utexture2D Ids; layout(binding = 2) uniform texture2D Map;"
        "layout(binding = 3) uniform sampler A; layout(binding = 4) uniform sampler B;"
        "void main() { o[0] = textureLod(usampler2D(Ids, A), vec2(0.5), 0).r;"
        "  o[1] = uint(textureLod(sampler2D(Map, B), vec2(0.5), 0).r); }";
    drx_kernel *kernel;
    assert_ok(drx_kernel_create(
        test_device(), DRX_DESC(drx_kernel_desc, .language = DRX_LANGUAGE_GLSL, .source = source),
        &kernel));
    const uint32_t id[] = {7}, expected[] = {7, 24};
    drx_texture *ids = TEXTURE(R32_UINT, .size = {1}, DATA(id));
    drx_sampler *linear = SAMPLER(.filter = DRX_FILTER_MIN_MAG_MIP_LINEAR);
    drx_list *list = test_list();
    drx_buffer *unwritten = test_buffer(NULL, sizeof expected);
    assert_fails(drx_list_dispatch(list, kernel,
                                   ONE_GROUP({"Out", .buffer = unwritten}, {"Ids", .texture = ids},
                                             {"Map", .texture = ramp()}, {"A", .sampler = linear},
                                             {"B", .sampler = linear})),
                 DRX_UNSUPPORTED, "'Ids': the device has no linear filtering for format R32_UINT");
    drx_list_release(list);
    drx_buffer_release(unwritten);
    assert_kernel_computes(kernel, expected, {"Ids", .texture = ids}, {"Map", .texture = ramp()},
                           {"A", .sampler = SAMPLER(.filter = DRX_FILTER_MIN_MAG_MIP_POINT)},
                           {"B", .sampler = linear});
}

int main(void)
{
    test_device_flags = DRX_DEVICE_DEPTH_TEXTURES;
    const struct CMUnitTest tests[] = {
        TEST(addresses),
        TEST(filters),
        TEST(compares),
        TEST(null_is_linear_and_clamped),
        TEST(static_samplers_need_no_binding),
        TEST(static_comparison_defaults_to_less_equal),
        TEST(gathers_from_an_array_of_textures),
        TEST(glsl_combines_them),
        TEST(integers_are_gathered_with_any_filter),
        TEST(a_filter_that_the_format_lacks_is_refused),
        TEST(finds_names_and_refuses_bad_descs),
    };
    return RUN_TEXTURE_TESTS(tests);
}
