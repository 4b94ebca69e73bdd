/* Ordinary HLSL for which DXC emits invalid SPIR-V, or none. */
#include "d3d.h"

#include <math.h>

static void tests_for_nan_and_infinity_go_into_buffers(void **state)
{
    const char *source =
        "StructuredBuffer<float4> In; RWStructuredBuffer<bool4> Out;\n" ONE_THREAD
        "{ Out[0] = isnan(In[0]); Out[1] = !isinf(In[0]); Out[2].zw = isnan(In[0].xy);\n"
        "if (isnan(In[0].x)) Out[2].x = any(isnan(In[1])) || isinf(In[0].y);\n"
        "Out[3] = (bool4)isnan(float2x2(In[0])); Out[4] = isfinite(In[0]);\n"
        "Out[5] = bool4(isinf(In[0].xyz), isnan(In[0].x) ? 7 : 0); }";
    const float in[] = {NAN, INFINITY, 1, -INFINITY, 1, 2, 3, 4};
    const uint32_t expected[] = {1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0,
                                 1, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 1};
    assert_gives(COMPILE(source, "-O3"), in, expected);
    assert_gives(COMPILE(source, "-O0"), in, expected);
    assert_gives(COMPILE(source, "-Gis"), in, expected);
}

static const char bits[] = "StructuredBuffer<T> In; RWStructuredBuffer<T> Out;\n" ONE_THREAD
                           "{ Out[0] = countbits(In[0]); Out[1] = reversebits(In[0]); }";

static void bits_of_16_are_counted_and_reversed(void **state)
{
    need(DRX_FEATURE_INT16 | DRX_FEATURE_STORAGE16);
    const uint16_t in[] = {0xffff, 0x8003}, expected[] = {16, 3, 0xffff, 0xc001};
    assert_gives(COMPILE(bits, "-DT=uint16_t2", "-enable-16bit-types"), in, expected);
    assert_gives(COMPILE(bits, "-DT=int16_t2", "-enable-16bit-types"), in, expected);
}

static void bits_of_64_are_counted_and_reversed(void **state)
{
    need(DRX_FEATURE_INT64);
    const uint64_t in[] = {0x8000000100000007}, expected[] = {5, 0xe000000080000001};
    assert_gives(COMPILE(bits, "-DT=uint64_t"), in, expected);
}

static void a_buffer_may_be_chosen_at_run_time(void **state)
{
    drx_shader *shader = COMPILE("RWByteAddressBuffer A, B; uint which;\n" ONE_THREAD
                                 "{ RWByteAddressBuffer chosen; if (which) chosen = A;\n"
                                 "else chosen = B; chosen.Store(0, 1); }",
                                 "-O3");
    assert_int_equal(count_with(shader, SpvOpCapability, 1, SpvCapabilityVariablePointers), 1);
    drx_shader_release(shader);
}

static void threads_store_to_both_halves_of_a_word(void **state)
{
    need(DRX_FEATURE_INT16);
    const char *source = "StructuredBuffer<uint> In; RWByteAddressBuffer Out;\n"
                         "[numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {\n"
                         "Out.Store<uint16_t>(2 * i, 0xffff);\n"
                         "Out.Store<uint16_t>(2 * i, (uint16_t)In[i]);\n"
                         "Out.Store<uint16_t3>(8 + 6 * i, (uint16_t)i + uint16_t3(10, 20, 30)); }";
    const uint32_t in[] = {1, 0x8002, 0, 0xfffe};
    const uint16_t expected[] = {1,  0x8002, 0,  0xfffe, 10, 20, 30, 11,
                                 21, 31,     12, 22,     32, 13, 23, 33};
    const char *const flags[] = {"-O3", "-O0", "-Gis", "-Zi"};
    for (size_t i = 0; i < DRX_COUNT(flags); i++)
        assert_gives(COMPILE(source, "-enable-16bit-types", flags[i]), in, expected);
}

/* The expected values are t * t * (3 - 2 * t) in exact arithmetic, rounded once. */
static void half_smoothstep_is_rounded_once(void **state)
{
    need(DRX_FEATURE_FLOAT16 | DRX_FEATURE_STORAGE16);
    const char *source = "StructuredBuffer<half2> In; RWStructuredBuffer<half2> Out;\n" ONE_THREAD
                         "{ Out[0] = smoothstep(In[0], In[1], In[2]); }";
    /* From 0.75 to 10.5 at 1, and from -0.5 to 24.5 at 23. */
    const uint16_t in[] = {0x3a00, 0xb800, 0x4940, 0x4e20, 0x3c00, 0x4dc0};
    const uint16_t expected[] = {0x17f1, 0x3beb};
    assert_gives(COMPILE(source, "-enable-16bit-types"), in, expected);
}

static void texels_may_be_halves(void **state)
{
    need(DRX_FEATURE_FLOAT16 | DRX_FEATURE_INT16);
    const char *source = "#define H half2\n Buffer<H> In; RWBuffer < vector<float16_t, 2> > Out;\n"
                         "Texture2D<unorm min16float4> Unused; StructuredBuffer<half> Kept;\n"
                         "half2 first(Buffer<half2> from) { return from[0]; }\n" ONE_THREAD
                         "{ Out[0] = first(In) * 2; Out[1] = (int2x2(In[0], In[0]) << 2)[1]; }";
    const float in[] = {1.5F, -3}, expected[] = {3, -6, 4, -12};
    drx_shader *shader = COMPILE(source, "-enable-16bit-types");
    assert_int_equal(drx_shader_resource(shader, 3)->stride, 2);
    assert_gives(shader, in, expected);
}

#define MATRICES                                                                                   \
    "StructuredBuffer<int4> In; RWStructuredBuffer<int4> Out;\n" ONE_THREAD                        \
    "{ int2x2 a = int2x2(In[0]), b = int2x2(In[1]);\n"

static const int32_t matrices[] = {1, -8, 0, 12, 1, 2, 3, 10};

static void unary_operators_work_on_matrices(void **state)
{
    const int32_t expected[] = {-2, 7, -1, -13, 0, 0, 1, 0, 1, 1, 0, 1};
    assert_gives(COMPILE(MATRICES "Out[0] = int4(~a); Out[1] = int4(!a);\n"
                                  "Out[2] = int4(and((bool2x2)a, (bool2x2)b)); }",
                         "-O3"),
                 matrices, expected);
}

static void binary_operators_work_on_matrices(void **state)
{
    const int32_t expected[] = {
        4, -32, 0, 48, 0, -2, 0, 0, 1, 0,  0, 8,  0, -6, 3, 6,  1, 0, 0, 0,
        0, 1,   1, 0,  1, 1,  0, 1, 1, -8, 5, 12, 3, 5,  7, 21, 1, 1, 1, 0,
    };
    const char *source = "#define SHIFT(m, n) m << n\n" MATRICES
                         "Out[0] = int4(SHIFT(a, 2)); Out[1] = int4(a>>b); Out[2] = int4(a & b);\n"
                         "Out[3] = int4((a | b) ^\n\n\n\n\n\n\n\n\n\n\n (a & b));\n"
                         "Out[4] = int4(a == b); Out[5] = int4(a < b); Out[6] = int4(a && b);\n"
                         "Out[7] = int4(a == 0 ? 5 : a); b <<= 1u; b |= 1; Out[8] = int4(b);\n"
                         "Out[9] = int4((float2x2)a <= 1.5e+0f); }";
    assert_gives(COMPILE(source, "-HV", "2018"), matrices, expected);
    assert_gives(COMPILE(source, "-HV", "2018", "-Gis"), matrices, expected);
}

static void matrix_operators_work_on_arrays_members_and_other_widths(void **state)
{
    need(DRX_FEATURE_INT64 | DRX_FEATURE_INT16);
    const int32_t expected[] = {3, 0, 1, 0, 2, -16, 0, 24, 1, 2, 3, 10, 0, 2, 2, 10, 1, 0, 1, 0};
    assert_gives(
        COMPILE("struct S { int2x2 m; int2x2 twice() { return m << 1; } };\n"
                "static int2x2 g[2]; static const int2x2 K = int2x2(1, 1, 1, 1) << 1;\n" MATRICES
                "uint n = 0; g[0] = b; g[n++] ^= K; Out[0] = int4(g[0] & 3) + n - 1;\n"
                "S s = {a}; Out[1] = int4(s.twice());\n"
                "Out[2] = int4((uint64_t2x2)b << 40 >> 40); Out[3] = int4((int16_t2x2)b & "
                "(int16_t)-2);\n"
                "Out[4] = int4((a > 1 ? 0 : 1) & (a >= 0 ? 1 : 0)); }",
                "-HV", "2018", "-enable-16bit-types"),
        matrices, expected);
}

static void matrix_operators_in_includes_work_and_errors_keep_their_lines(void **state)
{
    const char *folder = scratch_path("matrices");
    scratch_file("matrices/twice.hlsli", "uint2x2 twice(uint2x2 m) { return m << 1; }\n");
    const int32_t expected[] = {2, 4, 6, 20};
    assert_gives(
        COMPILE("#include \"twice.hlsli\"\n" MATRICES "Out[0] = int4(twice(b)); }", "-I", folder),
        matrices, expected);

    /* One expression may have several types in a template, so it is left alone. */
    drx_shader *shader = NULL;
    assert_fails(try_compile("\ntemplate <typename T> T twice(T m) { return m << 1; }\n" MATRICES
                             "Out[0] = int4(twice(a) & b); }",
                             (const char *const[]){NULL}, &shader),
                 DRX_COMPILE_ERROR, ":2:45: error: binary operator '<<' over matrix type");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tests_for_nan_and_infinity_go_into_buffers),
        TEST(bits_of_16_are_counted_and_reversed),
        TEST(bits_of_64_are_counted_and_reversed),
        TEST(a_buffer_may_be_chosen_at_run_time),
        TEST(threads_store_to_both_halves_of_a_word),
        TEST(half_smoothstep_is_rounded_once),
        TEST(texels_may_be_halves),
        TEST(unary_operators_work_on_matrices),
        TEST(binary_operators_work_on_matrices),
        TEST(matrix_operators_work_on_arrays_members_and_other_widths),
        TEST(matrix_operators_in_includes_work_and_errors_keep_their_lines),
    };
    return RUN_TESTS(tests);
}
