// Where ROI_ALIGN samples the image x. A region is cut into BINS, and each bin into samples, which
// are numbered across the whole region. Pairs are x, then y.

#define IMAGE uvec2(IMAGE_SIZES[3], IMAGE_SIZES[2])
#define BINS uvec2(BINNED_SIZES[3], BINNED_SIZES[2])
#define SCALE vec2(SCALE_X, SCALE_Y)

// Bounds the time that a box far larger than the image can take.
#define MOST_SAMPLES min(max(IMAGE, 128u), MOST)

// Where the image starts, from its first pixel's centre. A sample on an edge may be rounded to just
// outside it, by less than SLACK.
#define EDGE (-clamp(INPUT_OFFSET, 0.0, 1.0))
#define SLACK min(vec2(IMAGE) * 5e-7, 0.125)

struct Region {
    vec2 origin, extent; // in pixels; the first pixel's centre is 0
    uvec2 samples;       // in a bin
    uint batch;
};

// Vulkan's division may miss even a quotient that a float holds. This one does not, so that ties
// and whole counts come out as they should.
vec2 quotient(vec2 top, vec2 bottom)
{
    precise vec2 rough = top / bottom;
    precise vec2 refined = rough + fma(-rough, bottom, top) / bottom;
    return refined;
}

bool is_finite(vec2 pair)
{
    return is_finite(pair.x) && is_finite(pair.y);
}

Region region_of(uint number)
{
    vec4 box;
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        box[i] = boxes_load(boxes_offset(number * 4u + i));
    precise vec2 start = box.xy * SCALE, extent = box.zw * SCALE - start;
    vec2 wanted = clamp(ceil(quotient(extent, vec2(BINS))), vec2(0.0), vec2(MOST_SAMPLES));
    uvec2 samples = max(is_finite(extent) ? uvec2(wanted) : uvec2(0u), LEAST);
    uvec2 given = uvec2(batches_read(batches_offset(number)));
    uint batch = min(batches_BITS == 64 && given.y != 0u ? ~0u : given.x, IMAGE_SIZES[0] - 1u);
    return Region(start - INPUT_OFFSET, extent, samples, batch);
}

// A sample lies `steps_to()` of `all_steps()` across its region.
vec2 all_steps(Region region)
{
    return vec2(max(region.samples * BINS - uint(CORNERS), 1u));
}

vec2 steps_to(Region region, uvec2 number)
{
    vec2 steps = vec2(number) - OUTPUT_OFFSET;
    return CORNERS == 1 ? mix(steps, vec2(0.5), equal(region.samples * BINS, uvec2(1u))) : steps;
}

vec2 point_of(Region region, uvec2 number)
{
    return region.origin + quotient(steps_to(region, number) * region.extent, all_steps(region));
}

// Pixel `low`, and with this `share` the next ones.
struct Taps {
    bool inside;
    uvec2 low;
    vec2 share;
};

Taps taps_of(vec2 point)
{
    bool inside = is_finite(point) && all(greaterThanEqual(point, EDGE - SLACK)) &&
                  all(lessThanEqual(point, vec2(IMAGE) + EDGE + SLACK));
    vec2 clamped = inside ? clamp(point, vec2(0.0), vec2(IMAGE - 1u)) : vec2(0.0);
    vec2 whole = LINEAR == 1 ? floor(clamped) : max(ceil(clamped - 0.5), 0.0);
    return Taps(inside, min(uvec2(whole), IMAGE - 1u), LINEAR == 1 ? clamped - whole : vec2(0.0));
}

#if x_PRESENT
// The top two pixels, then the bottom two.
vec4 corners_of(uint plane, Taps taps)
{
    uvec2 strides = uvec2(x_stride(3), x_stride(2));
    uvec2 low = taps.low * strides, high = min(taps.low + 1u, IMAGE - 1u) * strides;
    if (LINEAR == 0)
        return vec4(x_load(plane + low.y + low.x));
    return vec4(x_load(plane + low.y + low.x), x_load(plane + low.y + high.x),
                x_load(plane + high.y + low.x), x_load(plane + high.y + high.x));
}

// The mean or the maximum of a bin. `winner` is the first greatest sample's place in the bin.
float pool_bin(Region region, uint plane, uvec2 bin, out uvec2 winner)
{
    float pooled = MAXIMUM == 1 ? x_LOWEST : 0.0;
    winner = uvec2(0u);
    for (uvec2 own = uvec2(0u); own.y < region.samples.y; own.y++) {
        for (own.x = 0u; own.x < region.samples.x; own.x++) {
            Taps taps = taps_of(point_of(region, bin * region.samples + own));
            vec4 corners = corners_of(plane, taps);
            vec2 rows = blend(corners.xz, corners.yw, taps.share.x);
            float value = taps.inside ? blend(rows.x, rows.y, taps.share.y) : OUTSIDE;
            if (MAXIMUM == 0) {
                pooled += value;
            } else if (beats(value, pooled)) {
                pooled = value;
                winner = own;
            }
        }
    }
    return MAXIMUM == 1 ? pooled : pooled / float(region.samples.x * region.samples.y);
}
#endif
