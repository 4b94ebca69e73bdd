// ROI_POOLING: the maximum of the whole pixels in each bin. A box is a batch and two corners.

// Bounds a coordinate, so that sums of them fit an int. No side of the image is longer.
#define FAR 536870912.0
// The greatest float that a uint holds.
#define LAST_UINT 4294967040.0

float box_field(uint number, uint field)
{
    float value = boxes_load(boxes_offset(number * 5u + field));
    return is_nan(value) ? 0.0 : value;
}

// Halves round away from 0.
int pixel_of(float coordinate)
{
    precise float scaled = coordinate * SCALE;
    scaled = is_nan(scaled) ? 0.0 : clamp(scaled, -FAR, FAR);
    return int(trunc(scaled) + trunc(2.0 * (scaled - trunc(scaled))));
}

// The first pixel of a bin along one side, and the one after its last.
uvec2 bin_ends(uint number, uint side, uint bin, uint bins, uint size)
{
    int start = pixel_of(box_field(number, 1u + side));
    uint extent = uint(max(pixel_of(box_field(number, 3u + side)) - start + 1, 1));
    uvec2 edges = uvec2(bin, bin + 1u);
    uvec2 ends = edges * (extent / bins) + (edges * (extent % bins) + uvec2(0u, bins - 1u)) / bins;
    return min(uvec2(max(start + ivec2(ends), 0)), size);
}

void main()
{
    if (group_number() >= GROUPS)
        return;
    for (uint turn = 0u; turn < TURNS && has_item(turn); turn++) {
        uint place[4] = place_of(clamped_item(turn));
        uint batch = min(uint(clamp(box_field(place[0], 0u), 0.0, LAST_UINT)), x_size(0) - 1u);
        uvec2 columns = bin_ends(place[0], 0u, place[3], y_size(3), x_size(3));
        uvec2 rows = bin_ends(place[0], 1u, place[2], y_size(2), x_size(2));
        float best = rows.x < rows.y && columns.x < columns.y ? x_LOWEST : 0.0;
        for (uint row = rows.x; row < rows.y; row++) {
            for (uint column = columns.x; column < columns.y; column++) {
                float value = x_load(OFFSET4(x_stride, batch, place[1], row, column));
                best = beats(value, best) ? value : best;
            }
        }
        y_store(OFFSET4(y_stride, place[0], place[1], place[2], place[3]), best);
    }
}
