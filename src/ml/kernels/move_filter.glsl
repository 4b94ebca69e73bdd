// Resamples along the one dimension ALONG, with any number of taps: either through a triangle that
// reaches REACH elements each way and falls by SLOPE_BITS with each, or backwards, for the GRADIENT.

float element(uint row, uint number)
{
    return float(x_load(row + number * x_stride(ALONG)));
}

#if GRADIENT
// The outputs that read an element are a run, as taps never move backwards.
float filtered(uint row, uint own)
{
    uint least = AXIS.sampling == SAMPLE_LINEAR ? max(own, 1u) - 1u : own;
    uint first = 0u, end = x_size(ALONG);
    while (first < end) {
        uint middle = first + (end - first) / 2u;
        if (taps_of(AXIS, middle).low < least)
            first = middle + 1u;
        else
            end = middle;
    }
    float sum = 0.0;
    for (uint number = first; number < x_size(ALONG); number++) {
        Taps taps = taps_of(AXIS, number);
        if (taps.low > own)
            break;
        float weight = taps.low == own ? 1.0 - taps.share : taps.share;
        if (weight > 0.0)
            sum += weight * element(row, number);
    }
    return sum;
}
#else
// The weights of the taps that lie inside add up to 1.
float filtered(uint row, uint own)
{
    Taps centre = taps_of(AXIS, own);
    uint last = centre.low + min(REACH, AXIS.last - centre.low);
    float sum = 0.0, total = 0.0;
    for (uint number = centre.low - min(REACH - 1u, centre.low); number <= last; number++) {
        float away = number > centre.low ? float(number - centre.low) - centre.share
                                         : float(centre.low - number) + centre.share;
        float weight = max(1.0 - away * uintBitsToFloat(SLOPE_BITS), 0.0);
        float value = element(row, number);
        sum += weight > 0.0 ? weight * value : 0.0;
        total += weight;
    }
    return sum / total;
}
#endif

void main()
{
    if (group_number() >= GROUPS)
        return;
    for (uint turn = 0u; turn < TURNS && has_item(turn); turn++) {
        uint place[y_RANK] = place_of(clamped_item(turn));
        uint row = 0u, to = 0u;
        [[unroll]] for (int d = 0; d < y_RANK; d++) {
            row += d == ALONG ? 0u : place[d] * x_stride(d);
            to += place[d] * y_stride(d);
        }
        y_store(to, y_t(rounded(filtered(row, place[ALONG]))));
    }
}
