/* Arithmetic that D3D defines and Vulkan does not. The expected values follow Direct3D 11's
 * floating-point rules, its udiv, ftoi and ftou instructions, and DXIL's FMin, FMax and Saturate.
 */
#include "d3d.h"
#include "shader/passes/float_modes.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#define INT16_FEATURES (DRX_FEATURE_INT16 | DRX_FEATURE_STORAGE16)

/* In is four dividends and four divisors. Out is their quotients and remainders as vectors, and
 * then as scalars. */
static const char divide[] =
    "StructuredBuffer<vector<T, 4> > In; RWStructuredBuffer<vector<T, 4> > Out;\n" ONE_THREAD
    "{ Out[0] = In[0] / In[1]; Out[1] = In[0] % In[1];\n"
    "for (uint i = 0; i < 4; i++) {\n"
    "Out[2][i] = In[0][i] / In[1][i]; Out[3][i] = In[0][i] % In[1][i]; } }";

#define assert_divides(type, hlsl, least)                                                          \
    do {                                                                                           \
        const type signs[] = {-7, 7, -7, 7, 3, -3, -3, 3};                                         \
        const type truncated[] = {-2, -2, 2, 2, -1, 1, -1, 1, -2, -2, 2, 2, -1, 1, -1, 1};         \
        drx_shader *shader = COMPILE(divide, "-DT=" hlsl, "-enable-16bit-types");                  \
        assert_int_equal(count_of(shader, SpvOpSRem) + count_of(shader, SpvOpSMod), 0);            \
        assert_gives(shader, signs, truncated);                                                    \
        const type edges[] = {5, -5, 0, least, 0, 0, 0, -1};                                       \
        const type fixed[] = {-1, 1, -1, least, -1, 1, -1, 0, -1, 1, -1, least, -1, 1, -1, 0};     \
        assert_gives(COMPILE(divide, "-DT=" hlsl, "-enable-16bit-types"), edges, fixed);           \
        const type zeros[] = {5, 0, -1, 9, 0, 0, 0, 4};                                            \
        const type ones[] = {-1, -1, -1, 2, -1, -1, -1, 1, -1, -1, -1, 2, -1, -1, -1, 1};          \
        assert_gives(COMPILE(divide, "-DT=u" hlsl, "-enable-16bit-types"), zeros, ones);           \
    } while (0)

static void division_of_32_bits_is_defined_for_every_operand(void **state)
{
    assert_divides(int32_t, "int", INT32_MIN);
}

static void division_of_16_bits_is_defined_for_every_operand(void **state)
{
    need(INT16_FEATURES);
    assert_divides(int16_t, "int16_t", INT16_MIN);
}

static void division_of_64_bits_is_defined_for_every_operand(void **state)
{
    need(DRX_FEATURE_INT64);
    assert_divides(int64_t, "int64_t", INT64_MIN);
}

static void only_a_divisor_that_may_be_unsafe_is_guarded(void **state)
{
    const char *source =
        "StructuredBuffer<int2> In; RWStructuredBuffer<int2> Out;\n" ONE_THREAD
        "{ Out[0] = In[0] / BY; Out[1] = In[0] % BY; Out[2] = uint2(In[1]) % BY; }";
    const int32_t in[] = {-7, 7, 10, 11}, expected[] = {-2, 1, -1, 2, 1, 1};
    drx_shader *shader = COMPILE(source, "-DBY=int2(3,5)");
    assert_int_equal(count_of(shader, SpvOpSelect) + count_of(shader, SpvOpSRem), 0);
    assert_gives(shader, in, expected);

    const int32_t with_zero[] = {-2, -1, -1, -1, 1, -1};
    assert_gives(COMPILE(source, "-DBY=int2(3,0)"), in, with_zero);
}

/* In is eight floats, converted as a vector and as scalars. */
static const char convert[] =
    "StructuredBuffer<vector<F, 4> > In; RWStructuredBuffer<vector<T, 4> > Out;\n" ONE_THREAD
    "{ Out[0] = (vector<T, 4>)In[0]; for (uint i = 0; i < 4; i++) Out[1][i] = (T)In[1][i]; }";

static void floats_saturate_to_32_bits_and_nan_gives_zero(void **state)
{
    const float in[] = {NAN, 0x1p31F, -3e9F, -1.9F, INFINITY, -INFINITY, 0x1.fffffep30F, 0x1p32F};
    const int32_t ints[] = {0,         INT32_MAX, INT32_MIN,  -1,
                            INT32_MAX, INT32_MIN, 0x7fffff80, INT32_MAX};
    assert_gives(COMPILE(convert, "-DF=float", "-DT=int"), in, ints);
    const uint32_t uints[] = {0, 0x80000000, 0, 0, UINT32_MAX, 0, 0x7fffff80, UINT32_MAX};
    assert_gives(COMPILE(convert, "-DF=float", "-DT=uint"), in, uints);
}

static void doubles_and_64_bit_integers_saturate(void **state)
{
    need(DRX_FEATURE_FLOAT64 | DRX_FEATURE_INT64);
    const double in[] = {NAN, 2147483647.5, -2147483648.5, -2147483647.5, 1e30, -1e30, 0x1p63, 5.9};
    const int32_t ints[] = {0,         INT32_MAX, INT32_MIN, -INT32_MAX,
                            INT32_MAX, INT32_MIN, INT32_MAX, 5};
    assert_gives(COMPILE(convert, "-DF=double", "-DT=int"), in, ints);
    const int64_t longs[] = {0,         INT32_MAX, INT32_MIN, -INT32_MAX,
                             INT64_MAX, INT64_MIN, INT64_MAX, 5};
    assert_gives(COMPILE(convert, "-DF=double", "-DT=int64_t"), in, longs);
    const uint64_t ulongs[] = {0, INT32_MAX, 0, 0, UINT64_MAX, 0, (uint64_t)1 << 63, 5};
    assert_gives(COMPILE(convert, "-DF=double", "-DT=uint64_t"), in, ulongs);
}

static void halves_and_16_bit_integers_saturate(void **state)
{
    need(INT16_FEATURES | DRX_FEATURE_FLOAT16);
    /* NaN, infinity, -infinity, 65504; -65504, 32768, -2.5, 32752 */
    const uint16_t in[] = {0x7e00, 0x7c00, 0xfc00, 0x7bff, 0xfbff, 0x7800, 0xc100, 0x77ff};
    const int32_t ints[] = {0, INT32_MAX, INT32_MIN, 65504, -65504, 32768, -2, 32752};
    assert_gives(COMPILE(convert, "-DF=half", "-DT=int", "-enable-16bit-types"), in, ints);
    const int16_t shorts[] = {0, INT16_MAX, INT16_MIN, INT16_MAX, INT16_MIN, INT16_MAX, -2, 32752};
    assert_gives(COMPILE(convert, "-DF=half", "-DT=int16_t", "-enable-16bit-types"), in, shorts);
    const uint16_t ushorts[] = {0, UINT16_MAX, 0, 65504, 0, 32768, 0, 32752};
    assert_gives(COMPILE(convert, "-DF=half", "-DT=uint16_t", "-enable-16bit-types"), in, ushorts);
}

static void f32tof16_rounds_toward_zero(void **state)
{
    const float in[] = {1e6F,     -65535,     1.0009F,    -2.5F,       INFINITY, -0.0F,
                        0x1p-14F, 0x1.fp-23F, 0x1.fp-25F, 0x1.ffffp0F, 65504,    -INFINITY};
    const uint32_t halves[] = {0x7bff, 0xfbff, 0x3c00, 0xc100, 0x7c00, 0x8000,
                               0x0400, 0x0003, 0,      0x3fff, 0x7bff, 0xfc00};
    assert_gives(COMPILE("StructuredBuffer<float4> In; RWStructuredBuffer<uint4> Out;\n" ONE_THREAD
                         "{ for (uint i = 0; i < 3; i++) Out[i] = f32tof16(In[i]); }",
                         "-O3"),
                 in, halves);
}

static void a_constant_zero_divisor_gives_infinity(void **state)
{
    const float in[] = {3, -3, 3, 3}, expected[] = {INFINITY, -INFINITY, 1.5F, INFINITY};
    assert_gives(COMPILE("StructuredBuffer<float4> In; RWStructuredBuffer<float4> Out;\n" ONE_THREAD
                         "{ Out[0] = float4(In[0].xyz / float3(0, 0, 2), In[0].w / 0.0); }",
                         "-O3"),
                 in, expected);
}

/* The nearest point of a line whose ends are one point, where only the driver can see that. */
static void a_divisor_that_cancels_gives_infinity_or_nan(void **state)
{
    const uint32_t in[] = {7, 3};
    const float expected[] = {0, INFINITY};
    assert_gives(COMPILE("StructuredBuffer<uint> In; RWStructuredBuffer<float> Out;\n" ONE_THREAD
                         "{ float2 a = In[0], b = In[0], p = In[1];\n"
                         "Out[0] = saturate(dot(p - a, b - a) / dot(b - a, b - a));\n"
                         "Out[1] = p.x / dot(b - a, b - a); }",
                         "-O3"),
                 in, expected);
}

static void gis_compares_a_constant_nan_as_d3d_does(void **state)
{
    const uint32_t in[] = {10}, expected[] = {11};
    assert_gives(COMPILE("StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;\n" ONE_THREAD
                         "{ float n = asfloat(0x7fc00000u); Out[0] = In[0] + (n != n); }",
                         "-Gis"),
                 in, expected);
}

/* Every wave has at least 4 lanes, so each sees all four values. */
static void wave_min_and_max_pass_over_a_nan(void **state)
{
    need(DRX_FEATURE_WAVE_ARITHMETIC);
    const float in[] = {9, -5, NAN, 0}, expected[] = {9, -5, 9, -5, 9, -5, 9, -5};
    assert_gives(COMPILE("StructuredBuffer<float> In; RWStructuredBuffer<float2> Out;\n"
                         "[numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex) {\n"
                         "float x = In[WaveGetLaneIndex() % 4];\n"
                         "float2 both = {WaveActiveMax(x), WaveActiveMin(x)};\n"
                         "if (i < 4) Out[i] = both; }",
                         "-O3"),
                 in, expected);
}

#define FLOATS "StructuredBuffer<float4> In; RWStructuredBuffer<float4> Out;\n" ONE_THREAD

static void min_and_max_ignore_a_nan(void **state)
{
    const float in[] = {NAN, 2, -INFINITY, 1, 3, NAN, NAN, 4};
    const float expected[] = {3, 2, -INFINITY, 1, 3, 2, -INFINITY, 4};
    drx_shader *shader =
        COMPILE(FLOATS "{ Out[0] = min(In[0], In[1]); Out[1] = max(In[0], In[1]); }", "-O3");
    assert_int_equal(count_with(shader, SpvOpExtInst, 4, GLSLstd450NMin), 1);
    assert_int_equal(count_with(shader, SpvOpExtInst, 4, GLSLstd450NMax), 1);
    assert_gives(shader, in, expected);
}

static void clamp_is_a_max_and_then_a_min(void **state)
{
    const float in[] = {NAN, 5, -INFINITY, 0.5F, 2, NAN, 3, 9, 4, 4, NAN, 7};
    const float expected[] = {0, 1, 0, 0.5F, -2, 3, -2, 0.5F, 2, 4, 3, 7, 1, 1, 1, 1, 7, 7, 0, 0};
    drx_shader *shader =
        COMPILE(FLOATS "{ Out[0] = saturate(In[0]); Out[1] = clamp(In[0], -2, 3);\n"
                       "Out[2] = clamp(In[0], In[1], In[2]); Out[3] = clamp(In[0], 2, 1);\n"
                       "Out[4].x = clamp(int(In[0].y), int(In[1].w), int(In[2].w));\n"
                       "Out[4].y = clamp(uint(In[0].y), uint(In[1].w), uint(In[2].w)); }",
                "-O3");
    assert_int_equal(count_with(shader, SpvOpExtInst, 4, GLSLstd450FClamp), 0);
    assert_int_equal(count_with(shader, SpvOpExtInst, 4, GLSLstd450NClamp), 2);
    assert_gives(shader, in, expected);
}

static void a_nan_differs_from_everything(void **state)
{
    const float in[] = {NAN, 1, 0, NAN, NAN, 1, -0.0F, 2};
    const float expected[] = {1, 0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 0, 1};
    assert_gives(COMPILE(FLOATS "{ float4 x = In[0]; Out[0] = x != In[1]; Out[1] = x == In[1];\n"
                                "Out[2] = (bool4)x; Out[3] = x != x; }",
                         "-O3"),
                 in, expected);
}

static void ties_round_to_even(void **state)
{
    const float in[] = {0.5F, 1.5F, 2.5F, -2.5F}, expected[] = {0, 2, 2, -2};
    drx_shader *shader = COMPILE(FLOATS "{ Out[0] = round(In[0]); }", "-O3");
    assert_int_equal(count_with(shader, SpvOpExtInst, 4, GLSLstd450RoundEven), 1);
    assert_gives(shader, in, expected);
}

static void nan_infinity_and_negative_zero_survive_by_default(void **state)
{
    const float in[] = {INFINITY, 0, -0.0F, 1};
    const float expected[] = {1, 1, -INFINITY, -0.0F};
    assert_gives(COMPILE(FLOATS "{ float4 x = In[0];\n"
                                "Out[0] = float4(isnan(x.x * x.y), isinf(x.w / x.y), x.w / x.z,\n"
                                "x.z * x.w); }",
                         "-O3"),
                 in, expected);
}

/* Each of these changes if it is simplified as real numbers allow, or if the last is fused. */
static void gis_keeps_every_operation(void **state)
{
    const float in[] = {INFINITY, -0.0F, 1, 1 + 0x1p-12F, -(1 + 0x1p-11F), 0, 0, 0};
    const float expected[] = {1, 0, 0, 0};
    drx_shader *shader = COMPILE("float twice(float x) { return x * x; }\n" FLOATS
                                 "{ float4 x = In[0]; Out[0] = float4(isnan(x.x * 0), x.y + 0,\n"
                                 "x.z + 1e10f - 1e10f, twice(x.w) + In[1].x); }",
                                 "-Gis");
    assert_int_equal(
        count_with(shader, SpvOpExecutionMode, 2, SpvExecutionModeSignedZeroInfNanPreserve), 1);
    assert_int_equal(count_of(shader, SpvOpFunctionCall), 0);
    assert_gives(shader, in, expected);
}

static const float tiny[] = {0x1p-140F, 0x1p-126F, -0x1p-140F, 1, 0x1p20F, 0.5F, 2, 1};

static void denorm_ftz_flushes_operands_and_results_but_not_copies(void **state)
{
    const float expected[] = {0,         0,         -0.0F,      1, 0, 1,         0, 1,
                              0x1p-140F, 0x1p-126F, -0x1p-140F, 1, 0, 0x1p-126F, 0, 0};
    const char *source =
        FLOATS "{ Out[0] = In[0] * In[1]; Out[1] = abs(In[0]) > 0; Out[2] = In[0];\n"
               "Out[3].xy = mul(float2x2(In[0].xx, In[0].yy), In[1].wz - 1); }";
    assert_gives(COMPILE(source, "-denorm", "ftz"), tiny, expected);
    assert_gives(COMPILE(source, "-denorm", "ftz", "-Gis"), tiny, expected);
}

/* A device that lacks the mode must refuse it by name, and the test is then skipped. */
static void denorm_preserve_keeps_them(void **state)
{
    const float expected[] = {0x1p-120F, 0x1p-127F, -0x1p-139F, 1};
    drx_shader *shader = COMPILE(FLOATS "{ Out[0] = In[0] * In[1]; }", "-denorm", "preserve");
    assert_int_equal(count_with(shader, SpvOpExecutionMode, 2, SpvExecutionModeDenormPreserve), 1);
    drx_kernel *kernel = NULL;
    drx_status status = try_kernel_of(shader, &kernel);
    drx_kernel_release(kernel);
    if (status == DRX_OK) {
        assert_gives(shader, tiny, expected);
        return;
    }
    assert_fails(status, DRX_UNSUPPORTED, "shaderDenormPreserveFloat32");
    drx_shader_release(shader);
    skip();
}

/* Skips the test where the device promises nothing, provided that the user is told so. */
static drx_shader *compile_sum(const char *type, const char *warning)
{
    drx_shader *shader = COMPILE("StructuredBuffer<T> In; RWStructuredBuffer<T> Out;\n" ONE_THREAD
                                 "{ Out[0] = In[0] + In[1]; }",
                                 type, "-enable-16bit-types");
    drx_kernel *kernel = NULL;
    assert_ok(try_kernel_of(shader, &kernel));
    drx_kernel_release(kernel);
    if (!strstr(test_log(), warning))
        return shader;
    drx_shader_release(shader);
    skip();
    return NULL;
}

static void halves_keep_their_denormals(void **state)
{
    need(DRX_FEATURE_FLOAT16 | DRX_FEATURE_STORAGE16);
    const uint16_t in[] = {1, 2, 3, 4}, expected[] = {4, 6};
    assert_gives(compile_sum("-DT=half2", "16-bit denormals may be lost"), in, expected);
}

static void doubles_keep_their_denormals(void **state)
{
    need(DRX_FEATURE_FLOAT64);
    const uint64_t in[] = {1, 2}, expected[] = {3};
    assert_gives(compile_sum("-DT=double", "64-bit denormals may be lost"), in, expected);
}

/* The widths that a mode has after the pass, as a sum. */
static uint32_t widths_with(const drx_shader *shader, drx_float_modes device, SpvExecutionMode mode)
{
    uint64_t size = 0;
    const void *code = drx_shader_code(shader, &size);
    drx_spv module = {0};
    assert_ok(drx_spv_read(&module, code, size));
    assert_ok(drx_pass_float_modes(&module, "test", &device));
    uint32_t widths = 0;
    DRX_SPV_EACH (op, &module)
        if (op->opcode == SpvOpExecutionMode && drx_spv_word(op, 2) == mode)
            widths += drx_spv_word(op, 3);
    drx_spv_free(&module);
    return widths;
}

static void modes_are_added_only_where_the_device_has_them(void **state)
{
    const SpvExecutionMode specials = SpvExecutionModeSignedZeroInfNanPreserve;
    const SpvExecutionMode denormals = SpvExecutionModeDenormPreserve;
    drx_shader *shader =
        COMPILE(FLOATS "{ Out[0] = half4(In[0]) * half4(In[1]); }", "-enable-16bit-types");
    drx_float_modes device = {.keeps_specials = 16 + 32 + 64, .keeps_denormals = 16 + 32};
    assert_int_equal(widths_with(shader, device, specials), 16 + 32);
    assert_int_equal(widths_with(shader, device, denormals), 16);
    assert_null(strstr(test_log(), "may be lost"));
    device.tied = 16 + 64;
    assert_int_equal(widths_with(shader, device, denormals), 0);
    assert_non_null(strstr(test_log(), "16-bit denormals may be lost"));
    assert_int_equal(widths_with(shader, (drx_float_modes){0}, specials), 0);
    assert_non_null(strstr(test_log(), "32-bit NaN, infinity and -0 may be lost"));
    drx_shader_release(shader);
}

static void glsl_is_left_as_it_is(void **state)
{
    drx_shader *shader = NULL;
    assert_ok(drx_shader_compile(
        DRX_DESC(drx_shader_desc, .language = DRX_LANGUAGE_GLSL,
                 .source = "#version 460\nlayout(local_size_x = 1) in;\n"
                           "layout(binding = 0) buffer B { int a, b; float x; };\n"
                           "void main() { a = a / b + int(clamp(x, 0.0, 1.0)); }"),
        &shader));
    assert_int_equal(count_of(shader, SpvOpSelect), 0);
    assert_int_equal(count_with(shader, SpvOpExtInst, 4, GLSLstd450FClamp), 1);
    drx_shader_release(shader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(division_of_32_bits_is_defined_for_every_operand),
        TEST(division_of_16_bits_is_defined_for_every_operand),
        TEST(division_of_64_bits_is_defined_for_every_operand),
        TEST(only_a_divisor_that_may_be_unsafe_is_guarded),
        TEST(floats_saturate_to_32_bits_and_nan_gives_zero),
        TEST(doubles_and_64_bit_integers_saturate),
        TEST(halves_and_16_bit_integers_saturate),
        TEST(f32tof16_rounds_toward_zero),
        TEST(a_constant_zero_divisor_gives_infinity),
        TEST(a_divisor_that_cancels_gives_infinity_or_nan),
        TEST(gis_compares_a_constant_nan_as_d3d_does),
        TEST(wave_min_and_max_pass_over_a_nan),
        TEST(min_and_max_ignore_a_nan),
        TEST(clamp_is_a_max_and_then_a_min),
        TEST(a_nan_differs_from_everything),
        TEST(ties_round_to_even),
        TEST(nan_infinity_and_negative_zero_survive_by_default),
        TEST(gis_keeps_every_operation),
        TEST(denorm_ftz_flushes_operands_and_results_but_not_copies),
        TEST(denorm_preserve_keeps_them),
        TEST(halves_keep_their_denormals),
        TEST(doubles_keep_their_denormals),
        TEST(modes_are_added_only_where_the_device_has_them),
        TEST(glsl_is_left_as_it_is),
    };
    return RUN_TESTS(tests);
}
