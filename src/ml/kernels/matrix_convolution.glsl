// The form of a convolution; see matrix_numbers.glsl. a is the filter and b the input, and each
// tensor has three spatial dimensions. A batch is a group, m an output channel in it, n a pixel of
// any image, and k an input channel and a tap of the filter. The planner defines:
//   BACKWARD, FLIPPED                        0 or 1
//   CHANNELS_FASTEST                         whether k steps through channels or taps first
//   STRIDES, DILATIONS, START_PADDING        each a uvec3
//   UNPADDED_SIZES                           the output's, less what is only OutputPadding
//
// Coordinates wrap below 0, and the planner's limit on sizes keeps those out of range.

#define spatial(of) uvec3(of(2), of(3), of(4))

const uint TAPS = a_size(2) * a_size(3) * a_size(4), CHANNELS = K / TAPS;
const uint PIXELS = y_size(2) * y_size(3) * y_size(4);

uvec3 coordinates(uint number, uvec3 sizes)
{
    return uvec3(number / (sizes.y * sizes.z), number / sizes.z % sizes.y, number % sizes.z);
}

uint spatial_at(uvec3 place, uvec3 strides)
{
    return place.x * strides.x + place.y * strides.y + place.z * strides.z;
}

uint channel_at(uint k)
{
    return CHANNELS_FASTEST == 1 ? k % CHANNELS : k / TAPS;
}

uvec3 tap_at(uint k)
{
    return coordinates(CHANNELS_FASTEST == 1 ? k / CHANNELS : k % TAPS, spatial(a_size));
}

uvec3 pixel_at(uint n)
{
    return coordinates(n % PIXELS, spatial(y_size));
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
    at = line.at + channel_at(k) * a_stride(1 - BACKWARD) +
         spatial_at(tap_at(k), spatial(a_stride));
    return true;
}

Line b_line(uint batch, uint n)
{
    uvec3 place =
        BACKWARD == 1 ? pixel_at(n) + START_PADDING : pixel_at(n) * STRIDES - START_PADDING;
    return Line(n / PIXELS * b_stride(0) + batch * CHANNELS * b_stride(1), place, 0u);
}

bool b_find(Line line, uint k, out uint at)
{
    uvec3 reach = (FLIPPED == 1 ? spatial(a_size) - 1u - tap_at(k) : tap_at(k)) * DILATIONS;
#if BACKWARD
    uvec3 place = (line.place - reach) / STRIDES;
    bool hit = place * STRIDES == line.place - reach;
#else
    uvec3 place = line.place + reach;
    const bool hit = true;
#endif
    at = line.at + channel_at(k) * b_stride(1) + spatial_at(place, spatial(b_stride));
    return hit && all(lessThan(place, spatial(b_size)));
}

uint y_at(uint batch, uint m, uint n)
{
    return n / PIXELS * y_stride(0) + (batch * M + m) * y_stride(1) +
           spatial_at(pixel_at(n), spatial(y_stride));
}

uint y_index(uint batch, uint m, uint n)
{
    return ((n / PIXELS * BATCHES + batch) * M + m) * PIXELS + n % PIXELS;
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
