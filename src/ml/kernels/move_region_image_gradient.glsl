// The gradient of ROI_ALIGN by its image. A group takes a tile of one plane, and each pixel sums
// what it gave to the regions that touch the tile. The order is fixed, and so is the result.

#define TILE uvec2(TILE_WIDTH, uint(THREADS) / TILE_WIDTH)

// No sample reads a pixel from further away than 1. The rest allows for rounding.
#define REACH 1.25

// A bit for each of THREADS regions.
shared uint touching[THREADS / 32];

bool touches(uint number, uint batch, uvec2 corner)
{
    Region region = region_of(number);
    vec2 first = point_of(region, uvec2(0u)), last = point_of(region, region.samples * BINS - 1u);
    return region.batch == batch && is_finite(region.extent) &&
           !any(lessThan(max(first, last), vec2(corner) - REACH)) &&
           !any(greaterThan(min(first, last), vec2(corner + TILE - 1u) + REACH));
}

// The first and the last sample that may read a pixel, along one side.
uvec2 near_samples(Region region, uvec2 pixel, int side)
{
    uint last = region.samples[side] * BINS[side] - 1u;
    float gap = region.extent[side] / all_steps(region)[side];
    vec2 ends = (float(pixel[side]) - region.origin[side] + vec2(-REACH, REACH)) / gap;
    if (last == 0u || gap == 0.0 || !is_finite(ends))
        return uvec2(0u, last);
    ends = vec2(ceil(min(ends.x, ends.y) + OUTPUT_OFFSET), max(ends.x, ends.y) + OUTPUT_OFFSET);
    return min(uvec2(clamp(ends, 0.0, float(last))), last);
}

float weight_of(Taps taps, uvec2 pixel)
{
    vec2 weights = mix(vec2(0.0), taps.share, equal(pixel, taps.low + 1u));
    weights = mix(weights, 1.0 - taps.share, equal(pixel, taps.low));
    return taps.inside ? weights.x * weights.y : 0.0;
}

float given_to(uint number, uint channel, uvec2 pixel)
{
    Region region = region_of(number);
    uvec2 columns = near_samples(region, pixel, 0), rows = near_samples(region, pixel, 1);
    float sum = 0.0;
    for (uvec2 own = uvec2(0u, rows.x); own.y <= rows.y; own.y++) {
        for (own.x = columns.x; own.x <= columns.y; own.x++) {
            float weight = weight_of(taps_of(point_of(region, own)), pixel);
            if (weight == 0.0)
                continue;
            uvec2 bin = own / region.samples;
#if MAXIMUM
            uint winner = winners_load(OFFSET4(winners_stride, number, channel, bin.y, bin.x));
            if (own != bin * region.samples + uvec2(winner & 0xffffu, winner >> 16))
                continue;
#endif
            sum += weight * gradient_load(OFFSET4(gradient_stride, number, channel, bin.y, bin.x));
        }
    }
    return MAXIMUM == 1 ? sum : sum / float(region.samples.x * region.samples.y);
}

void write_tile(uint place[4])
{
    uint thread = gl_LocalInvocationID.x;
    uvec2 corner = uvec2(place[3], place[2]) * TILE;
    uvec2 pixel = corner + uvec2(thread % TILE_WIDTH, thread / TILE_WIDTH);
    float sum = 0.0;
    for (uint first = 0u; first < BINNED_SIZES[0]; first += THREADS) {
        if (thread < THREADS / 32)
            touching[thread] = 0u;
        barrier();
        if (first + thread < BINNED_SIZES[0] && touches(first + thread, place[0], corner))
            atomicOr(touching[thread / 32u], 1u << thread % 32u);
        barrier();
        for (uint word = 0u; word < THREADS / 32; word++) {
            for (uint bits = touching[word]; bits != 0u; bits &= bits - 1u) {
                // Lavapipe reads a uniform address even on the round that leaves the loop.
                uint number = min(first + word * 32u + uint(findLSB(bits)), BINNED_SIZES[0] - 1u);
                sum += given_to(number, place[1], pixel);
            }
        }
        barrier();
    }
    if (all(lessThan(pixel, IMAGE)))
        y_store(OFFSET4(y_stride, place[0], place[1], pixel.y, pixel.x), sum);
}

void main()
{
    if (group_number() >= GROUPS)
        return;
    for (uint turn = 0u; turn < TURNS && item_of(0u, turn) < ITEMS; turn++)
        write_tile(place_of(item_of(0u, turn)));
}
