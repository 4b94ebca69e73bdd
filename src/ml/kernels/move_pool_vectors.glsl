// What move_pool.glsl pools where a thread takes 16 bytes of neighbouring channels, of floats: the
// MAXIMUM, or else the average. A position counts the channels in whole vectors.

OFFSET_IN(x_at, x_stride)
OFFSET_IN(y_at, y_stride)

#define EACH_LANE [[unroll]] for (uint lane = 0u; lane < x_LANES; lane++)

uvec4 read_vector(uint place[RANK], bool inside, uint padding)
{
    place[1] *= x_LANES;
    uvec4 bits = x_read_vector(inside ? x_at(place) : 0u);
    return inside ? bits : uvec4(padding);
}

#if MAXIMUM && x_BITS == 16
// Halves are compared in pairs, as converting them would take longer than reading them. max() need
// not keep a NaN, so each one also sets its top bit in `nans`.
struct Pooled {
    uvec4 pairs, nans;
};

Pooled read_place(uint place[RANK], bool inside)
{
    uvec4 pairs = read_vector(place, inside, 0xfc00fc00u);
    return Pooled(pairs, (pairs & 0x7fff7fffu) + 0x03ff03ffu);
}

void combine(inout Pooled into, Pooled other)
{
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        into.pairs[i] =
            packFloat2x16(max(unpackFloat2x16(into.pairs[i]), unpackFloat2x16(other.pairs[i])));
    into.nans |= other.nans;
}

float value_of(Pooled pooled, uint lane)
{
    return x_decode(x_lane(pooled.pairs | (pooled.nans >> 15 & 0x00010001u) * 0x7e00u, lane));
}
#else
struct Pooled {
    float values[x_LANES];
};

Pooled read_place(uint place[RANK], bool inside)
{
    uvec4 bits = read_vector(place, inside, MAXIMUM == 1 ? 0xff800000u : 0u);
    Pooled one;
    EACH_LANE
        one.values[lane] = x_decode(x_lane(bits, lane));
    return one;
}

void combine(inout Pooled into, Pooled other)
{
    EACH_LANE {
        float held = into.values[lane], offered = other.values[lane];
        into.values[lane] = MAXIMUM == 0 ? held + offered : beats(offered, held) ? offered : held;
    }
}

#define value_of(pooled, lane) pooled.values[lane]
#endif

void write_result(uint position[RANK], Pooled pooled)
{
    position[1] *= x_LANES;
    float values[x_LANES];
    EACH_LANE {
        float value = value_of(pooled, lane);
        values[lane] = MAXIMUM == 1 ? value : value / divisor(position);
    }
    y_store_run(y_at(position), values, y_fetch_run(0u, 0u));
}
