// The form of a convolution; see matrix_numbers.glsl. a is the filter and b the input, and each
// tensor has three spatial dimensions. A batch is a group, m an output channel in it, n a pixel of
// any image, and k an input channel and a tap of the filter. The planner defines:
//   BACKWARD, GAPS, PADDED                   0 or 1; see convolution_pass.h
//   CHANNELS_FASTEST                         whether k steps through channels or taps first
//   STRIDES, DILATIONS, START_PADDING        each a uvec3, as are the rest
//   TAP_COUNTS, TAP_FIRST, TAP_STEPS         the filter's elements that this pass takes
//   PIXEL_COUNTS, PIXEL_FIRST, PIXEL_STEPS   and the output's
//   UNPADDED_SIZES                           the output's, less what is only OutputPadding
//   a_STEP, b_STEP, y_STEP                   from each tap or pixel to the next, or 0 if that varies
//
// Coordinates wrap below 0, and the planner's limit on sizes keeps those out of range.

#define spatial(of) uvec3(of(2), of(3), of(4))

const uint TAPS = TAP_COUNTS.x * TAP_COUNTS.y * TAP_COUNTS.z, CHANNELS = K / TAPS;
const uint PIXELS = PIXEL_COUNTS.x * PIXEL_COUNTS.y * PIXEL_COUNTS.z;

// A line then keeps a bit for each tap of each dimension, which says whether it meets the input.
const bool MASKED = TAPS < 1u << 31 && TAP_COUNTS.x + TAP_COUNTS.y + TAP_COUNTS.z <= 32u;
const uvec3 FIRST_BITS = uvec3(0u, TAP_COUNTS.x, TAP_COUNTS.x + TAP_COUNTS.y);

uvec3 coordinates(uint number, uvec3 sizes)
{
    return uvec3(sizes.x > 1u ? number / (sizes.y * sizes.z) : 0u, number / sizes.z % sizes.y,
                 number % sizes.z);
}

uint spatial_at(uvec3 place, uvec3 strides)
{
    return place.x * strides.x + place.y * strides.y + place.z * strides.z;
}

uint channel_at(uint k)
{
    return TAPS == 1u ? k : CHANNELS_FASTEST == 1 ? k % CHANNELS : k / TAPS;
}

uvec3 tap_at(uint k)
{
    return coordinates(CHANNELS_FASTEST == 1 ? k / CHANNELS : k % TAPS, TAP_COUNTS);
}

uvec3 pixel_at(uint n)
{
    return coordinates(n % PIXELS, PIXEL_COUNTS) * PIXEL_STEPS + PIXEL_FIRST;
}

// A backward filter has input channels first, and a forward one output channels.
Line a_line(uint batch, uint m)
{
    uint at = BACKWARD == 1 ? batch * CHANNELS * a_stride(0) + m * a_stride(1)
                            : (batch * M + m) * a_stride(0);
    return Line(at, uvec3(0u), batch * M + m);
}

bool a_find(Line line, uint k, out uint at)
{
    if (CHANNELS_FASTEST == 1 && a_STEP == CHANNELS && a_stride(1 - BACKWARD) == 1u)
        at = line.at + k;
    else
        at = line.at + channel_at(k) * a_stride(1 - BACKWARD) +
             spatial_at(tap_at(k) * TAP_STEPS + TAP_FIRST, spatial(a_stride));
    return true;
}

#if GAPS
Line b_line(uint batch, uint n)
{
    return Line(n / PIXELS * b_stride(0) + batch * CHANNELS * b_stride(1),
                pixel_at(n) + START_PADDING, 0u);
}

bool b_find(Line line, uint k, out uint at)
{
    uvec3 spread = line.place - tap_at(k) * DILATIONS, place = spread / STRIDES;
    at = line.at + channel_at(k) * b_stride(1) + spatial_at(place, spatial(b_stride));
    return place * STRIDES == spread && all(lessThan(place, spatial(b_size)));
}
#else
Line b_line(uint batch, uint n)
{
    uvec3 place = coordinates(n % PIXELS, PIXEL_COUNTS) * STRIDES - START_PADDING;
    uint at = b_STEP != 0u ? n * b_STEP
                           : n / PIXELS * b_stride(0) + spatial_at(place, spatial(b_stride));
    if (PADDED == 1 && MASKED) {
        uint hits = 0u;
        [[unroll]] for (uint d = 0u; d < 3u; d++)
            [[unroll]] for (uint tap = 0u; tap < min(TAP_COUNTS[d], 32u); tap++)
                if (place[d] + tap * DILATIONS[d] < spatial(b_size)[d])
                    hits |= 1u << FIRST_BITS[d] + tap;
        place = uvec3(~hits);
    }
    return Line(at + batch * CHANNELS * b_stride(1), place, 0u);
}

bool b_find(Line line, uint k, out uint at)
{
    uvec3 reach = tap_at(k) * DILATIONS, bits = uvec3(1u) << (FIRST_BITS + tap_at(k) & 31u);
    at = line.at + (channel_at(k) * b_stride(1) + spatial_at(reach, spatial(b_stride)));
    if (PADDED == 0)
        return true;
    return MASKED ? (line.place.x & (bits.x | bits.y | bits.z)) == 0u
                  : all(lessThan(line.place + reach, spatial(b_size)));
}
#endif

uint y_at(uint batch, uint m, uint n)
{
    uint pixel = y_STEP != 0u
                     ? n * y_STEP
                     : n / PIXELS * y_stride(0) + spatial_at(pixel_at(n), spatial(y_stride));
    return pixel + (batch * M + m) * y_stride(1);
}

uint y_index(uint batch, uint m, uint n)
{
    const uint all_pixels = y_size(2) * y_size(3) * y_size(4);
    uint pixel = PIXELS == all_pixels
                     ? n % PIXELS
                     : spatial_at(pixel_at(n), uvec3(y_size(3) * y_size(4), y_size(4), 1u));
    return ((n / PIXELS * BATCHES + batch) * M + m) * all_pixels + pixel;
}

#if c_PRESENT
uint c_at(uint batch, uint m, uint n)
{
    return (batch * M + m) * c_stride(1);
}
#endif

bool is_output_padding(uint n)
{
    return UNPADDED_SIZES != spatial(y_size) && any(greaterThanEqual(pixel_at(n), UNPADDED_SIZES));
}
