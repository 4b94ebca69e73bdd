// Resamples x into y along all of AXES. A thread writes LANES neighbours of the last dimension,
// which share their taps in all the others.

#define INNER (y_RANK - 1)
#if LANES == 4
#define lanes_t vec4
#else
#define lanes_t float
#endif

// The offsets of two elements, which are the same where the second has no share.
struct Pair {
    uint low, high;
    float share;
};

Pair outer[y_RANK], lanes[LANES];

Pair pair_of(Axis axis, uint output_number, uint stride)
{
    Taps taps = taps_of(axis, output_number);
    return Pair(taps.low * stride, taps.low * stride + (taps.share == 0.0 ? 0u : stride),
                taps.share);
}

float read_lane(uint at, Pair pair)
{
    float low = float(x_load(at + pair.low));
    if (AXES[INNER].sampling != SAMPLE_LINEAR)
        return low;
    float high = float(x_load(at + pair.high));
    return blend(low, high, pair.share);
}

lanes_t innermost(uint at)
{
#if READS_VECTORS
    return vec4(x_load4(at + lanes[0].low));
#elif LANES == 4
    return vec4(read_lane(at, lanes[0]), read_lane(at, lanes[1]), read_lane(at, lanes[2]),
                read_lane(at, lanes[3]));
#else
    return read_lane(at, lanes[0]);
#endif
}

// LEVELS has one of these for each outer dimension, and ends with level0().
#define PICK(name, inner, d)             \
    lanes_t name(uint at)                \
    {                                    \
        return inner(at + outer[d].low); \
    }
#define BLEND(name, inner, d)                                                     \
    lanes_t name(uint at)                                                         \
    {                                                                             \
        lanes_t low = inner(at + outer[d].low), high = inner(at + outer[d].high); \
        return blend(low, high, outer[d].share);                                  \
    }
LEVELS

void main()
{
    if (group_number() >= GROUPS)
        return;
    lanes_t values[TURNS];
    uint to[TURNS];
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        uint place[y_RANK] = place_of(clamped_item(turn));
        uint first = place[INNER] * LANES;
        to[turn] = first * y_stride(INNER);
        [[unroll]] for (int d = 0; d < INNER; d++) {
            outer[d] = pair_of(AXES[d], place[d], x_stride(d));
            to[turn] += place[d] * y_stride(d);
        }
        [[unroll]] for (uint lane = 0u; lane < LANES; lane++)
            lanes[lane] = pair_of(AXES[INNER], first + lane, x_stride(INNER));
        values[turn] = rounded(level0(0u));
    }
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++)
        if (has_item(turn))
#if LANES == 4
            y_store4(to[turn], y_vec4(values[turn]));
#else
            y_store(to[turn], y_t(values[turn]));
#endif
}
