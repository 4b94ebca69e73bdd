// Reading and writing one tensor; glsl.h lists what this gives. The planner puts the tensor's name
// for each TENSOR, and defines its facts, with TENSOR_WRITES, TENSOR_HAS_VALUES and TENSOR_STORED,
// the unsigned type of an element in memory.

layout(buffer_reference, std430, buffer_reference_align = 16) TENSOR_ACCESS buffer TENSOR_Vector {
    uvec4 bits;
};
layout(buffer_reference, std430, buffer_reference_align = 8) TENSOR_ACCESS buffer TENSOR_Pair {
    uvec2 bits;
};
layout(buffer_reference, std430, buffer_reference_align = 4) TENSOR_ACCESS buffer TENSOR_Word {
    uint bits;
};

#if TENSOR_BITS == 4
#define TENSOR_address(at) address(TENSOR_base, (at) / 8u, 4u)
#else
#define TENSOR_address(at) address(TENSOR_base, at, TENSOR_BYTES)
layout(buffer_reference, std430, buffer_reference_align = TENSOR_BYTES)
TENSOR_ACCESS buffer TENSOR_Element {
    TENSOR_STORED bits;
};
#endif

TENSOR_bits_t TENSOR_read(uint at)
{
#if TENSOR_BITS == 4
    return bitfieldExtract(TENSOR_Word(TENSOR_address(at)).bits, int(at % 8u * 4u), 4);
#else
    return TENSOR_bits_t(TENSOR_Element(TENSOR_address(at)).bits);
#endif
}

uvec4 TENSOR_read_vector(uint at)
{
    return TENSOR_Vector(TENSOR_address(at)).bits;
}

#if TENSOR_BITS < 64
uvec4 TENSOR_read_run(uint at, uint width)
{
    uint bits = width * TENSOR_BITS;
    if (bits == 128u)
        return TENSOR_read_vector(at);
    if (bits == 64u)
        return TENSOR_Pair(TENSOR_address(at)).bits.xyxy;
    if (width == 1u)
        return uvec4(TENSOR_read(at));
    return uvec4(TENSOR_Word(TENSOR_address(at)).bits >> (bits < 32u ? at % 8u * 4u : 0u));
}
#endif

TENSOR_bits_t TENSOR_lane(uvec4 vector, uint lane)
{
#if TENSOR_BITS == 64
    return lane == 0u ? vector.xy : vector.zw;
#elif TENSOR_BITS == 32
    return vector[lane];
#else
    uint bit = lane * TENSOR_BITS;
    return bitfieldExtract(vector[bit / 32u], int(bit % 32u), TENSOR_BITS);
#endif
}

void TENSOR_set_lane(inout uvec4 vector, uint lane, TENSOR_bits_t bits)
{
#if TENSOR_BITS == 64
    vector[2u * lane] = bits.x;
    vector[2u * lane + 1u] = bits.y;
#elif TENSOR_BITS == 32
    vector[lane] = bits;
#else
    uint bit = lane * TENSOR_BITS;
    vector[bit / 32u] = bitfieldInsert(vector[bit / 32u], bits, int(bit % 32u), TENSOR_BITS);
#endif
}

#if TENSOR_WRITES
#if TENSOR_BITS == 4
// Other threads may be writing the rest of the word.
void TENSOR_write_part(uint at, uint mask, uint bits)
{
    uint shift = at % 8u * 4u;
    atomicAnd(TENSOR_Word(TENSOR_address(at)).bits, ~(mask << shift));
    atomicOr(TENSOR_Word(TENSOR_address(at)).bits, (bits & mask) << shift);
}
#endif

void TENSOR_write(uint at, TENSOR_bits_t bits)
{
#if TENSOR_BITS == 4
    TENSOR_write_part(at, 0xfu, bits);
#else
    TENSOR_Element(TENSOR_address(at)).bits = TENSOR_STORED(bits);
#endif
}

void TENSOR_write_vector(uint at, uvec4 vector)
{
    TENSOR_Vector(TENSOR_address(at)).bits = vector;
}
#endif

#if TENSOR_HAS_VALUES
TENSOR_t TENSOR_decode(TENSOR_bits_t bits)
{
#if TENSOR_IS_FLOAT && TENSOR_BITS == 16
    return float(unpackFloat2x16(bits).x);
#elif TENSOR_IS_FLOAT && TENSOR_BITS == 32
    return uintBitsToFloat(bits);
#elif TENSOR_IS_FLOAT
    return packDouble2x32(bits);
#elif TENSOR_BITS == 64
    return TENSOR_t(packUint2x32(bits));
#elif TENSOR_IS_SIGNED && TENSOR_BITS < 32
    return bitfieldExtract(int(bits), 0, TENSOR_BITS);
#else
    return TENSOR_t(bits);
#endif
}

TENSOR_bits_t TENSOR_encode(TENSOR_t value)
{
#if TENSOR_IS_FLOAT && TENSOR_BITS == 16
    // Not packHalf2x16, which several drivers round toward zero.
    return packFloat2x16(f16vec2(value, 0.0));
#elif TENSOR_IS_FLOAT && TENSOR_BITS == 32
    return floatBitsToUint(value);
#elif TENSOR_IS_FLOAT
    return unpackDouble2x32(value);
#elif TENSOR_BITS == 64
    return unpackUint2x32(uint64_t(value));
#elif TENSOR_BITS == 32
    return uint(value);
#else
    return uint(value) & ((1u << TENSOR_BITS) - 1u);
#endif
}

TENSOR_t TENSOR_lane_value(uvec4 vector, uint lane)
{
#if TENSOR_IS_FLOAT && TENSOR_BITS == 16
    // A GPU converts either half of a word where it lies.
    return float(unpackFloat2x16(vector[lane / 2u])[lane % 2u]);
#else
    return TENSOR_decode(TENSOR_lane(vector, lane));
#endif
}

TENSOR_t TENSOR_load(uint at)
{
    return TENSOR_decode(TENSOR_read(at));
}

TENSOR_vec4 TENSOR_load4(uint at)
{
#if TENSOR_BITS == 64
    uvec4 low = TENSOR_read_vector(at), high = TENSOR_read_vector(at + 2u);
    return TENSOR_vec4(TENSOR_decode(low.xy), TENSOR_decode(low.zw), TENSOR_decode(high.xy),
                       TENSOR_decode(high.zw));
#elif TENSOR_IS_FLOAT && TENSOR_BITS == 16
    uvec2 bits = TENSOR_Pair(TENSOR_address(at)).bits;
    return vec4(vec2(unpackFloat2x16(bits.x)), vec2(unpackFloat2x16(bits.y)));
#else
#if TENSOR_BITS == 32
    uvec4 bits = TENSOR_read_vector(at);
#elif TENSOR_BITS == 16
    uvec4 bits = TENSOR_Pair(TENSOR_address(at)).bits.xyxy;
#elif TENSOR_BITS == 8
    uvec4 bits = uvec4(TENSOR_Word(TENSOR_address(at)).bits);
#else
    uvec4 bits = uvec4(TENSOR_Word(TENSOR_address(at)).bits >> at % 8u * 4u);
#endif
    return TENSOR_vec4(TENSOR_decode(TENSOR_lane(bits, 0u)), TENSOR_decode(TENSOR_lane(bits, 1u)),
                       TENSOR_decode(TENSOR_lane(bits, 2u)), TENSOR_decode(TENSOR_lane(bits, 3u)));
#endif
}

#if TENSOR_WRITES
void TENSOR_store(uint at, TENSOR_t value)
{
    TENSOR_write(at, TENSOR_encode(value));
}

void TENSOR_store4(uint at, TENSOR_vec4 values)
{
#if TENSOR_BITS == 64
    TENSOR_write_vector(at, uvec4(TENSOR_encode(values.x), TENSOR_encode(values.y)));
    TENSOR_write_vector(at + 2u, uvec4(TENSOR_encode(values.z), TENSOR_encode(values.w)));
#elif TENSOR_IS_FLOAT && TENSOR_BITS == 16
    TENSOR_Pair(TENSOR_address(at)).bits =
        uvec2(packFloat2x16(f16vec2(values.xy)), packFloat2x16(f16vec2(values.zw)));
#else
    uvec4 bits = uvec4(0u);
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        TENSOR_set_lane(bits, lane, TENSOR_encode(values[lane]));
#if TENSOR_BITS == 32
    TENSOR_write_vector(at, bits);
#elif TENSOR_BITS == 16
    TENSOR_Pair(TENSOR_address(at)).bits = bits.xy;
#elif TENSOR_BITS == 8
    TENSOR_Word(TENSOR_address(at)).bits = bits.x;
#else
    TENSOR_write_part(at, 0xffffu, bits.x);
#endif
#endif
}
#endif
#endif
