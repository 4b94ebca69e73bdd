// The gradient of ROI_ALIGN by each region's two corners. A group takes one region.

shared vec4 partial[THREADS];

// The derivative of one sample by the scaled corners. It is 0 where the point is clamped.
vec4 sample_slope(Region region, uint plane, uvec2 number)
{
    vec2 point = point_of(region, number);
    Taps taps = taps_of(point);
    vec4 corners = corners_of(plane, taps);
    vec2 across = corners.yw - corners.xz, down = corners.zw - corners.xy;
    vec2 slope = vec2(blend(across.x, across.y, taps.share.y), blend(down.x, down.y, taps.share.x));
    slope = mix(slope, vec2(0.0), lessThan(point, vec2(0.0)));
    vec2 part = steps_to(region, number) / all_steps(region);
    return taps.inside && LINEAR == 1 ? vec4(slope * (1.0 - part), slope * part) : vec4(0.0);
}

vec4 bin_slope(Region region, uint plane, uvec2 bin)
{
    uvec2 own = uvec2(0u);
#if MAXIMUM
    pool_bin(region, plane, bin, own);
    return sample_slope(region, plane, bin * region.samples + own);
#else
    vec4 sum = vec4(0.0);
    for (; own.y < region.samples.y; own.y++)
        for (own.x = 0u; own.x < region.samples.x; own.x++)
            sum += sample_slope(region, plane, bin * region.samples + own);
    return sum / float(region.samples.x * region.samples.y);
#endif
}

void write_box(uint number)
{
    uint thread = gl_LocalInvocationID.x, count = BINNED_SIZES[1] * BINS.y * BINS.x;
    Region region = region_of(number);
    vec4 sum = vec4(0.0);
    for (uint own = thread; own < count; own += min(THREADS, count - own)) {
        uvec2 bin = uvec2(own % BINS.x, own / BINS.x % BINS.y);
        uint channel = own / BINS.x / BINS.y;
        sum += gradient_load(OFFSET4(gradient_stride, number, channel, bin.y, bin.x)) *
               bin_slope(region, region.batch * x_stride(0) + channel * x_stride(1), bin);
    }
    partial[thread] = sum;
    barrier();
    for (uint left = THREADS / 2; left > 0u; left /= 2u) {
        if (thread < left)
            partial[thread] += partial[thread + left];
        barrier();
    }
    if (thread == 0u)
        for (uint i = 0u; i < 4u; i++)
            y_store(y_offset(number * 4u + i), partial[0][i] * SCALE[i % 2u]);
}

void main()
{
    if (group_number() >= GROUPS)
        return;
    for (uint turn = 0u; turn < TURNS && item_of(0u, turn) < ITEMS; turn++)
        write_box(min(item_of(0u, turn), ITEMS - 1u));
}
