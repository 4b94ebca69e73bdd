// Writes each bin's value to y; or, where y holds integers, its winner's row and column.

void main()
{
    if (group_number() >= GROUPS)
        return;
    for (uint turn = 0u; turn < TURNS && has_item(turn); turn++) {
        uint place[4] = place_of(clamped_item(turn));
        Region region = region_of(place[0]);
        uvec2 winner;
        float value = pool_bin(region, region.batch * x_stride(0) + place[1] * x_stride(1),
                               uvec2(place[3], place[2]), winner);
        y_store(OFFSET4(y_stride, place[0], place[1], place[2], place[3]),
                y_IS_FLOAT == 1 ? y_t(value) : y_t(winner.y << 16 | winner.x));
    }
}
