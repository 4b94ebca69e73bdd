/* What shaders see of textures. The expected values follow the D3D11.3 functional spec. */
#include "gpu/device.h"
#include "textures.h"

static void loads_each_dimension(void **state)
{
    static const uint8_t counting[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    static const uint32_t expected[] = {12, 7, 6, 9, 11, 12, 3, 2, 2};
    drx_kernel *kernel = test_hlsl(
        OUT(uint) "Texture1D<uint> A; Texture1DArray<uint> B; Texture2D<uint> C;\n"
                  "Texture2DArray<uint> D; Texture3D<uint> E;\n" ONE_THREAD "{\n"
                  "    Out[0] = A[11]; Out[1] = B[uint2(2, 1)]; Out[2] = C[uint2(1, 1)];\n"
                  "    Out[3] = D[uint3(0, 0, 1)]; Out[4] = E[uint3(1, 1, 1)]; Out[5] = E[uint3(2, "
                  "1, 1)];\n"
                  "    E.GetDimensions(Out[6], Out[7], Out[8]);\n}");
    assert_kernel_computes(
        kernel, expected,
        {"A",
         .texture = TEXTURE(R8_UINT, .dimension = DRX_DIMENSION_1D, .size = {12}, DATA(counting))},
        {"B", .texture = TEXTURE(R8_UINT, .dimension = DRX_DIMENSION_1D, .size = {4}, .slices = 3,
                                 DATA(counting))},
        {"C", .texture = TEXTURE(R8_UINT, .size = {4, 3}, DATA(counting))},
        {"D", .texture = TEXTURE(R8_UINT, .size = {2, 2}, .slices = 3, DATA(counting)), .slice = 1},
        {"E", .texture = TEXTURE(R8_UINT, .size = {3, 2, 2}, DATA(counting))});
}

static void writes_each_dimension(void **state)
{
    drx_texture *line = TEXTURE(R8_UINT, .dimension = DRX_DIMENSION_1D, .size = {2});
    drx_texture *cube = TEXTURE(R8_UINT, .dimension = DRX_DIMENSION_CUBE, .size = {1, 1});
    drx_texture *volume = TEXTURE(R8_UINT, .size = {1, 2, 2});
    run_once(
        test_hlsl("RWTexture1D<uint> A; RWTexture2DArray<uint> B; RWTexture3D<uint> C;\n" ONE_THREAD
                  "{ A[1] = 5; B[uint3(0, 0, 1)] = 6; C[uint3(0, 0, 1)] = 7; }"),
        ONE_GROUP({"A", .texture = line}, {"B", .texture = cube, .slice = 2},
                  {"C", .texture = volume}));
    static const uint8_t a[] = {0, 5}, b[] = {0, 0, 0, 6, 0, 0}, c[] = {0, 0, 7, 0};
    assert_texture_equal(line, a);
    assert_texture_equal(cube, b);
    assert_texture_equal(volume, c);
}

static void samples_cube_faces(void **state)
{
    static const float faces[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
                       expected[] = {6, 9, 10, 1, 11};
    drx_texture *cubes = TEXTURE(R32_FLOAT, .dimension = DRX_DIMENSION_CUBE, .size = {1, 1},
                                 .slices = 12, DATA(faces));
    drx_kernel *kernel = test_hlsl(OUT(
        float) "TextureCube<float> A; TextureCubeArray<float> B; SamplerState S;\n" ONE_THREAD "{\n"
               "    Out[0] = A.SampleLevel(S, float3(1, 0, 0), 0);\n"
               "    Out[1] = A.SampleLevel(S, float3(0, -1, 0), 0);\n"
               "    Out[2] = A.SampleLevel(S, float3(0, 0, 1), 0);\n"
               "    Out[3] = B.SampleLevel(S, float4(-1, 0, 0, 0), 0);\n"
               "    Out[4] = B.SampleLevel(S, float4(0, 0, -1, 1), 0);\n}");
    assert_kernel_computes(kernel, expected, {"A", .texture = cubes, .slice = 6},
                           {"B", .texture = cubes}, {"S", .sampler = make_sampler(NULL)});
}

static void builds_mips_with_barriers_by_subresource(void **state)
{
    static const uint32_t top[] = {1, 2, 3, 4, 10, 20, 30, 40};
    static const uint32_t expected[] = {1, 2, 3, 4, 3, 7, 10, 10, 20, 30, 40, 30, 70, 100};
    drx_texture *texture = TEXTURE(R32_UINT, .size = {4}, .slices = 2, .mips = 3, DATA(top));
    drx_kernel *kernel =
        test_hlsl("Texture2D<uint> From; RWTexture2D<uint> To;\n"
                  "[numthreads(2, 1, 1)] void main(uint2 id : SV_DispatchThreadID)\n"
                  "{ To[id] = From[2 * id] + From[2 * id + uint2(1, 0)]; }");
    drx_list *list = test_list();
    for (uint32_t mip = 0; mip < 2; mip++)
        for (uint32_t slice = 0; slice < 2; slice++)
            assert_ok(drx_list_dispatch(
                list, kernel,
                ONE_GROUP({"From", .texture = texture, .mip = mip, .mip_count = 1, .slice = slice},
                          {"To", .texture = texture, .mip = mip + 1, .slice = slice})));
    assert_int_equal(drx_list_get_info(list)->barriers, 1);
    test_submit(list);
    drx_kernel_release(kernel);
    assert_texture_equal(texture, expected);
}

static void nothing_and_out_of_range_are_zero(void **state)
{
    need(DRX_FEATURE_ROBUST_ACCESS | DRX_FEATURE_NULL_BINDINGS);
    static const uint8_t texels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    static const uint32_t expected[4 * 7] = {[24] = 1, 2, 3, 4};
    drx_texture *written = TEXTURE(R8G8B8A8_UINT, .size = {1}, .slices = 2, DATA(texels));
    drx_kernel *kernel = test_hlsl(
        OUT(uint4) "Texture2D<uint4> T, Null; RWTexture2D<uint4> W, NullW;\n" ONE_THREAD "{\n"
                   "    W[uint2(1, 0)] = 9; W[uint2(0, 1)] = 9; W[int2(-1, 0)] = 9; NullW[uint2(0, "
                   "0)] = 9;\n"
                   "    Out[0] = T[uint2(2, 0)]; Out[1] = T[int2(0, -1)]; Out[2] = T.Load(int3(0, "
                   "0, 1));\n"
                   "    Out[3] = W[uint2(1, 0)]; Out[4].xyz = Null[uint2(0, 0)].xyz;\n"
                   "    Out[5].xyz = NullW[uint2(0, 0)].xyz; Out[6] = T[uint2(0, 0)];\n}");
    assert_kernel_computes(kernel, expected,
                           {"T", .texture = TEXTURE(R8G8B8A8_UINT, .size = {2}, DATA(texels))},
                           {"W", .texture = written}, {"Null", .flags = DRX_BINDING_NULL},
                           {"NullW", .flags = DRX_BINDING_NULL});
    assert_texture_equal(written, texels);
}

/* Each texel's channels times 255, rounded. */
static void converts_formats(void **state)
{
    static const struct {
        drx_format format;
        uint32_t words[4];
        int32_t expected[4];
    } cases[] = {
        {DRX_FORMAT_B8G8R8A8_UNORM, {0x04030201}, {3, 2, 1, 4}},
        {DRX_FORMAT_B8G8R8X8_UNORM, {0x04030201}, {3, 2, 1, 255}},
        {DRX_FORMAT_A8_UNORM, {7}, {0, 0, 0, 7}},
        {DRX_FORMAT_R8G8_SNORM, {0x7f80}, {-255, 255, 0, 255}},
        {DRX_FORMAT_R8G8B8A8_UNORM_SRGB, {0x80ff8000}, {0, 55, 255, 128}},
        {DRX_FORMAT_R10G10B10A2_UNORM, {0x400003ff}, {255, 0, 0, 85}},
        {DRX_FORMAT_R11G11B10_FLOAT, {15U << 6 | 16U << 27}, {255, 0, 510, 255}},
        {DRX_FORMAT_R9G9B9E5_SHAREDEXP, {1 | 3U << 9 | 25U << 27}, {510, 1530, 0, 255}},
        {DRX_FORMAT_B5G6R5_UNORM, {0xf800}, {255, 0, 0, 255}},
        {DRX_FORMAT_B5G5R5A1_UNORM, {0x001f}, {0, 0, 255, 0}},
        {DRX_FORMAT_B4G4R4A4_UNORM, {0x4321}, {51, 34, 17, 68}},
        {DRX_FORMAT_A4B4G4R4_UNORM, {0x4321}, {68, 51, 34, 17}},
        {DRX_FORMAT_D16_UNORM, {0x3333}, {51, 0, 0, 255}},
        {DRX_FORMAT_BC1_UNORM, {0x001ff800, 1}, {0, 0, 255, 255}},
        {DRX_FORMAT_BC1_UNORM, {0xf800001f, 3}, {0, 0, 0, 0}},
        {DRX_FORMAT_BC2_UNORM, {3, 0, 0x07e0}, {0, 255, 0, 51}},
        {DRX_FORMAT_BC3_UNORM, {0x01140a, 0, 0xf800}, {255, 0, 0, 20}},
        {DRX_FORMAT_BC5_UNORM, {10, 0, 30}, {10, 30, 0, 255}},
    };
    for (size_t i = 0; i < DRX_COUNT(cases); i++) {
        const drx_format_info *info = drx_format_get_info(cases[i].format);
        drx_texture *texture = make_texture(DRX_DESC(
            drx_texture_desc, .format = cases[i].format, .size = {info->block, info->block},
            .data = cases[i].words, .data_size = info->size));
        drx_kernel *kernel = test_hlsl(OUT(int4) "Texture2D T;" ONE_THREAD
                                                 "{ Out[0] = round(255 * T[uint2(0, 0)]); }");
        assert_kernel_computes(kernel, cases[i].expected, {"T", .texture = texture});
    }
}

#define WRITES(type, value) "RWTexture2D<" #type "> T;" ONE_THREAD "{ T[uint2(0, 0)] = " value "; }"

static void reinterprets(void **state)
{
    static const uint8_t expected[] = {51, 102, 0, 255};
    drx_texture *srgb = TEXTURE(R8G8B8A8_UNORM_SRGB, .size = {1});
    run_once(test_hlsl(WRITES(float4, "float4(0.2, 0.4, -1, 2)")),
             ONE_GROUP({"T", .texture = srgb, .format = DRX_FORMAT_R8G8B8A8_UNORM}));
    assert_texture_equal(srgb, expected);

    drx_texture *typeless = TEXTURE(R8G8B8A8_UNORM, .size = {1}, .flags = DRX_TEXTURE_TYPELESS);
    run_once(test_hlsl("RWTexture2D<uint> T; [numthreads(51, 1, 1)] void main()\n"
                       "{ InterlockedAdd(T[uint2(0, 0)], 0x05000201); }"),
             ONE_GROUP({"T", .texture = typeless, .format = DRX_FORMAT_R32_UINT}));
    assert_texture_equal(typeless, expected);

    assert_refused(WRITES(float4, "1"), DRX_INVALID_ARGUMENT, "with the format R8G8B8A8_UNORM",
                   {"T", .texture = srgb});
    assert_refused(WRITES(uint, "1"), DRX_INVALID_ARGUMENT, "DRX_TEXTURE_TYPELESS",
                   {"T", .texture = srgb, .format = DRX_FORMAT_R32_UINT});
    assert_refused(WRITES(uint, "1"), DRX_INVALID_ARGUMENT, "never be seen as R16_UINT",
                   {"T", .texture = typeless, .format = DRX_FORMAT_R16_UINT});
}

/* DXIL's stores have four components, and DXC repeats the first in those that the type lacks. */
static void writes_fewer_components_than_the_format_has(void **state)
{
    static const uint8_t expected[] = {1, 2, 3, 1};
    drx_texture *texture = TEXTURE(R8G8B8A8_UINT, .size = {1});
    run_once(test_hlsl(WRITES(uint3, "uint3(1, 2, 3)")), ONE_GROUP({"T", .texture = texture}));
    assert_texture_equal(texture, expected);
}

static void holds_64_bit_integers_as_two_words(void **state)
{
    if (!test_device()->adapter->features.image_atomics64.shaderImageInt64Atomics)
        skip();
    static const uint32_t expected[] = {1, 2};
    drx_texture *texture = TEXTURE(R32G32_UINT, .size = {1}, .flags = DRX_TEXTURE_TYPELESS);
    run_once(test_hlsl("RWTexture2D<uint64_t> T;" ONE_THREAD
                       "{ InterlockedMax(T[uint2(0, 0)], 0x200000001ull); }"),
             ONE_GROUP({"T", .texture = texture}));
    assert_texture_equal(texture, expected);
    assert_kernel_computes(test_hlsl("RWBuffer<uint64_t> Out; RWTexture2D<uint64_t> T;" ONE_THREAD
                                     "{ Out[0] = T[uint2(0, 0)]; }"),
                           expected, {"T", .texture = texture});
}

/* As on a device whose queue has no graphics. */
static void holds_depth_in_a_color_format(void **state)
{
    static const uint16_t depth[] = {0xffff};
    static const float expected[] = {1};
    VkQueueFlags *queue = &test_device()->adapter->queue_flags, had = *queue;
    *queue = VK_QUEUE_COMPUTE_BIT;
    drx_texture *texture = TEXTURE(D16_UNORM, .size = {1}, DATA(depth));
    *queue = had;
    assert_kernel_computes(
        test_hlsl(OUT(float) "Texture2D<float> T;" ONE_THREAD "{ Out[0] = T[uint2(0, 0)]; }"),
        expected, {"T", .texture = texture, .format = DRX_FORMAT_R16_UNORM});
}

static void refuses_wrong_bindings(void **state)
{
    const char *source = WRITES(float, "1");
    drx_texture *texture =
        TEXTURE(R32_FLOAT, .size = {2, 2}, .mips = 2, .slices = 2, .label = "photo");
    assert_refused(source, DRX_INVALID_ARGUMENT, "'photo': mip 2 is past",
                   {"T", .texture = texture, .mip = 2});
    assert_refused(source, DRX_INVALID_ARGUMENT, "one mip",
                   {"T", .texture = texture, .mip_count = 2});
    assert_refused(source, DRX_INVALID_ARGUMENT, "2 slices",
                   {"T", .texture = texture, .slice_count = 2});
    assert_refused(source, DRX_INVALID_ARGUMENT, "a 'texture' alone",
                   {"T", .data = "abc", .size = 4});
    assert_refused(source, DRX_INVALID_ARGUMENT, "3D texture",
                   {"T", .texture = TEXTURE(R32_FLOAT, .size = {1, 1, 1})});
    assert_refused(source, DRX_INVALID_ARGUMENT, "holds uint",
                   {"T", .texture = TEXTURE(R32_UINT, .size = {1})});
    assert_refused(source, DRX_INVALID_ARGUMENT, "write format BC4_UNORM",
                   {"T", .texture = TEXTURE(BC4_UNORM, .size = {4, 4})});
    assert_refused(source, DRX_UNSUPPORTED, "format A8_UNORM",
                   {"T", .texture = TEXTURE(A8_UNORM, .size = {1})});
    assert_refused(OUT(uint) ONE_THREAD "{ Out[0] = 1; }", DRX_INVALID_ARGUMENT, "has a texture",
                   {"Out", .texture = texture});
}

int main(void)
{
    test_device_flags = DRX_DEVICE_DEPTH_TEXTURES;
    const struct CMUnitTest tests[] = {
        TEST(loads_each_dimension),
        TEST(writes_each_dimension),
        TEST(samples_cube_faces),
        TEST(builds_mips_with_barriers_by_subresource),
        TEST(nothing_and_out_of_range_are_zero),
        TEST(converts_formats),
        TEST(reinterprets),
        TEST(writes_fewer_components_than_the_format_has),
        TEST(holds_64_bit_integers_as_two_words),
        TEST(holds_depth_in_a_color_format),
        TEST(refuses_wrong_bindings),
    };
    return RUN_TEXTURE_TESTS(tests);
}
