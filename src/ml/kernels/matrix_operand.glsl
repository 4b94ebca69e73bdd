// Reading a or b, less its zero point. The planner puts the operand's name for each TENSOR.
//
// If TENSOR_DEQUANTIZES, each TENSOR_BLOCK neighbours along k have a scale and a zero point of
// their own, and the operand's elements are those that DEQUANTIZE would give, in y's type.

TENSOR_t TENSOR_zero_point(Line line)
{
#if TENSOR_zero_PRESENT && !TENSOR_DEQUANTIZES
    return TENSOR_zero_load(TENSOR_zero_offset(channel_of(TENSOR_zero_COUNT, line)));
#else
    return TENSOR_t(0);
#endif
}

float TENSOR_factor(Line line)
{
#if TENSOR_scale_PRESENT && !TENSOR_DEQUANTIZES
    return TENSOR_scale_load(TENSOR_scale_offset(channel_of(TENSOR_scale_COUNT, line)));
#else
    return 1.0;
#endif
}

// What turns stored elements into terms of the sum. With both 0, bits of 0 give 0.
struct TENSOR_Levels {
    TENSOR_t zero;
    float scale;
};

#define TENSOR_NO_LEVELS TENSOR_Levels(TENSOR_t(0), 0.0)

// `zero` is the line's.
TENSOR_Levels TENSOR_levels(Line line, TENSOR_t zero, uint k)
{
#if TENSOR_DEQUANTIZES
#if TENSOR_zero_PRESENT
    zero = TENSOR_zero_load(TENSOR_zero_at(line, k / TENSOR_BLOCK));
#endif
    return TENSOR_Levels(zero, TENSOR_scale_load(TENSOR_scale_at(line, k / TENSOR_BLOCK)));
#else
    return TENSOR_Levels(zero, 1.0);
#endif
}

SUM TENSOR_term(uvec4 run, uint lane, TENSOR_Levels levels)
{
    TENSOR_t value = TENSOR_lane_value(run, lane), zero = levels.zero;
#if TENSOR_DEQUANTIZES
    // Drivers drop a conversion to float16 and back, but cannot see through this 0.
    return y_decode(y_encode(float(int(value) - int(zero)) * levels.scale) ^
                    (y_BITS == 16 ? gl_NumWorkGroups.z - 1u : 0u));
#elif !TENSOR_zero_PRESENT
    return SUM(value);
#elif TENSOR_BITS < 32
    return SUM(int(value) - int(zero));
#else
    // The difference needs 33 bits.
    return value < zero ? -SUM(uint(zero - value)) : SUM(uint(value - zero));
#endif
}

SUM TENSOR_fetch(Line line, TENSOR_t zero, uint k)
{
    uint at;
    if (!TENSOR_find(line, k, at))
        return SUM(0);
    return TENSOR_term(uvec4(TENSOR_read(at)), 0u, TENSOR_levels(line, zero, k));
}

#if TENSOR_DEQUANTIZES && y_BITS == 16
// Two elements as float16, from the `bits` of a byte or of two.
uint TENSOR_pair(uint bits, TENSOR_Levels levels)
{
#if TENSOR_scale_BITS == 16
    // In the mantissa of 1024, bit 0 counts 1, and in that of 64, bit 4 does. A flipped sign bit
    // makes an element unsigned. The difference is exact, so the product is the only rounding.
    const uint sign = TENSOR_IS_SIGNED << TENSOR_BITS - 1;
#if TENSOR_BITS == 4
    const uint powers = 0x54006400u, signs = sign * 0x100001u;
    uint spread = (bits & 0xffu) * 0x10001u & 0xf0000fu;
#else
    const uint powers = 0x64006400u, signs = sign * 0x10001u;
    uint spread = bits & 0xffu | (bits & 0xff00u) << 8;
#endif
    precise f16vec2 zero = unpackFloat2x16(powers) + float16_t(int(levels.zero) + int(sign));
    precise f16vec2 pair =
        (unpackFloat2x16(spread ^ (powers | signs)) - zero) * float16_t(levels.scale);
    return packFloat2x16(pair);
#else
    return packFloat2x16(
        f16vec2(TENSOR_term(uvec4(bits), 0u, levels), TENSOR_term(uvec4(bits), 1u, levels)));
#endif
}

// Eight elements as float16, from a `k` below K that is a multiple of 8. Those past K are 0.
uvec4 TENSOR_halves(Line line, uint k)
{
    uvec4 halves;
#if TENSOR_HAS_EIGHTS
    uint at;
    TENSOR_find(line, k, at);
    uvec4 run = TENSOR_read_run(at, 8u);
    TENSOR_Levels levels = TENSOR_levels(line, TENSOR_t(0), k);
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        halves[i] = TENSOR_pair(run[i * TENSOR_BITS / 16u] >> i * 2u * TENSOR_BITS % 32u, levels);
#else
    halves = uvec4(0u);
    HOT for (uint i = 0u; i < 8u; i++) {
        float term = TENSOR_fetch(line, TENSOR_t(0), min(k + i, K - 1u));
        halves[i / 2u] |= (k + i < K ? y_encode(term) : 0u) << i % 2u * 16u;
    }
#endif
    return halves;
}
#endif
