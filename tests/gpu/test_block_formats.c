/* What BC4, BC6H and BC7 blocks decode to. The blocks are built here field by field, and the
 * expected values follow the formats' definitions in the Khronos Data Format Specification. */
#include "textures.h"

#include <math.h>

enum { TEXELS = 16, CHANNELS = 4 };

typedef struct block {
    uint8_t bytes[16];
    unsigned bits;
} block;

static void put(block *to, int value, unsigned bits)
{
    for (unsigned i = 0; i < bits; i++, to->bits++)
        to->bytes[to->bits / 8] |= (uint8_t)(((unsigned)value >> i & 1) << to->bits % 8);
}

static void decode(drx_format format, const block *from, float texels[TEXELS][CHANNELS])
{
    assert_int_equal(from->bits, 8 * drx_format_size(format));
    drx_texture *texture = make_texture(DRX_DESC(drx_texture_desc, .format = format, .size = {4, 4},
                                                 .data = from->bytes, .data_size = from->bits / 8));
    size_t size = sizeof *texels * TEXELS;
    drx_buffer *out = test_buffer(NULL, size);
    run_once(test_hlsl(OUT(float4) "Texture2D T; [numthreads(16, 1, 1)]\n"
                                   "void main(uint i : SV_GroupIndex)"
                                   "{ Out[i] = T[uint2(i % 4, i / 4)]; }"),
             ONE_GROUP({"Out", .buffer = out}, {"T", .texture = texture}));
    assert_ok(drx_buffer_read(out, 0, texels, size));
    drx_buffer_release(out);
}

/* `levels` are those of the eight indices, and so start with the two ends. */
static void check_bc4(drx_format format, float one, const int levels[8])
{
    block bc4 = {0};
    put(&bc4, levels[0], 8);
    put(&bc4, levels[1], 8);
    for (int i = 0; i < TEXELS; i++)
        put(&bc4, i % 8, 3);
    float texels[TEXELS][CHANNELS];
    decode(format, &bc4, texels);
    /* D3D lets a decoder interpolate to within 3% of the distance between the ends. */
    float slack = 0.03F * fabsf((float)(levels[0] - levels[1]));
    for (int i = 0; i < TEXELS; i++) {
        assert_true(fabsf(texels[i][0] * one - (float)levels[i % 8]) <= slack);
        assert_true(texels[i][1] == 0 && texels[i][2] == 0 && texels[i][3] == 1);
    }
}

static void bc4_has_eight_steps_or_six_and_the_limits(void **state)
{
    check_bc4(DRX_FORMAT_BC4_UNORM, 255, (const int[]){210, 70, 190, 170, 150, 130, 110, 90});
    check_bc4(DRX_FORMAT_BC4_UNORM, 255, (const int[]){50, 200, 80, 110, 140, 170, 0, 255});
    check_bc4(DRX_FORMAT_BC4_SNORM, 127, (const int[]){80, -60, 60, 40, 20, 0, -20, -40});
    check_bc4(DRX_FORMAT_BC4_SNORM, 127, (const int[]){-50, 100, -20, 10, 40, 70, -127, 127});
}

/* Texel i has index i. The first index has no top bit. */
static void put_rising_indices(block *to)
{
    for (int i = 0; i < TEXELS; i++)
        put(to, i, i ? 4 : 3);
}

static int interpolate(int from, int to, int index)
{
    static const int weights[] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64};
    return (int)floor((from * (64 - weights[index]) + to * weights[index] + 32) / 64.0);
}

static void bc7_interpolates_with_shared_low_bits(void **state)
{
    static const int ends[CHANNELS][2] = {{0, 127}, {100, 20}, {33, 34}, {127, 64}};
    block bc7 = {0};
    put(&bc7, 1 << 6, 7); /* mode 6: one subset of 7-bit RGBA */
    for (int c = 0; c < CHANNELS; c++) {
        put(&bc7, ends[c][0], 7);
        put(&bc7, ends[c][1], 7);
    }
    put(&bc7, 2, 2); /* the first end's low bit is 0, and the second's 1 */
    put_rising_indices(&bc7);

    float linear[TEXELS][CHANNELS], srgb[TEXELS][CHANNELS];
    decode(DRX_FORMAT_BC7_UNORM, &bc7, linear);
    decode(DRX_FORMAT_BC7_UNORM_SRGB, &bc7, srgb);
    for (int i = 0; i < TEXELS; i++) {
        for (int c = 0; c < CHANNELS; c++) {
            int level = interpolate(2 * ends[c][0], 2 * ends[c][1] + 1, i);
            float found = srgb[i][c];
            if (c < 3)
                found =
                    found < 0.0031308F ? 12.92F * found : 1.055F * powf(found, 1 / 2.4F) - 0.055F;
            assert_int_equal(lroundf(255 * linear[i][c]), level);
            assert_int_equal(lroundf(255 * found), level);
        }
    }
}

/* For a 10-bit end that is neither zero nor the largest. */
static int unquantize(int end)
{
    return end < 0 ? 64 * end - 32 : 64 * end + 32;
}

/* The value of the half whose bits are `scaled` without its sign. */
static float half_of(int scaled)
{
    int bits = scaled < 0 ? -scaled : scaled, exponent = bits >> 10, fraction = bits & 1023;
    float value = ldexpf((float)(exponent ? fraction + 1024 : 2 * fraction), exponent - 25);
    return scaled < 0 ? -value : value;
}

static void check_bc6h(drx_format format, const int ends[2][3])
{
    block bc6h = {0};
    put(&bc6h, 3, 5); /* one subset, with both ends stored whole in 10 bits */
    for (int i = 0; i < 6; i++)
        put(&bc6h, ends[i / 3][i % 3], 10);
    put_rising_indices(&bc6h);
    float texels[TEXELS][CHANNELS];
    decode(format, &bc6h, texels);
    int divisor = format == DRX_FORMAT_BC6H_SF16 ? 32 : 64;
    for (int i = 0; i < TEXELS; i++) {
        for (int c = 0; c < 3; c++) {
            int value = interpolate(unquantize(ends[0][c]), unquantize(ends[1][c]), i);
            assert_true(texels[i][c] == half_of(value * 31 / divisor));
        }
        assert_true(texels[i][3] == 1);
    }
}

static void bc6h_gives_halves(void **state)
{
    check_bc6h(DRX_FORMAT_BC6H_UF16, (const int[2][3]){{100, 495, 1000}, {900, 530, 300}});
    check_bc6h(DRX_FORMAT_BC6H_SF16, (const int[2][3]){{100, -247, -500}, {450, -265, 300}});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(bc4_has_eight_steps_or_six_and_the_limits),
        TEST(bc7_interpolates_with_shared_low_bits),
        TEST(bc6h_gives_halves),
    };
    return RUN_TEXTURE_TESTS(tests);
}
