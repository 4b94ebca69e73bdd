// Sliding a window backwards: each element of the image y sums what the positions that cover it
// give. It tries CANDIDATES[d] of them along each dimension, in order, so no atomics are needed.

OFFSET_IN(y_at, y_stride)
#if !PATCHES
OFFSET_IN(x_at, x_stride)
#endif
#if winners_PRESENT
OFFSET_IN(winners_at, winners_stride)
#endif

// Without dilation the candidates are neighbouring positions; with it they are the taps.
bool covers(int d, uint coordinate, uint candidate, out uint position, out uint tap)
{
    uint padded = coordinate + BEFORE[d];
    if (DILATIONS[d] == 1u) {
        uint last = min(padded / STRIDES[d], POSITIONS[d] - 1u);
        position = last - candidate;
        tap = padded - position * STRIDES[d];
        return candidate <= last && tap < WINDOW[d];
    }
    tap = candidate;
    uint start = padded - tap * DILATIONS[d];
    position = start / STRIDES[d];
    return start <= padded && start % STRIDES[d] == 0u && position < POSITIONS[d];
}

y_t given(uint place[RANK], uint candidate)
{
    uint position[RANK] = place, taps[SPATIAL];
    bool covered = true;
    [[unroll]] for (int d = SPATIAL - 1; d >= 0; d--) {
        bool here = covers(d, place[d + 2], candidate % CANDIDATES[d], position[d + 2], taps[d]);
        covered = covered && here;
        candidate /= CANDIDATES[d];
    }
#if PATCHES
    uint row = place[1], column = 0u;
    [[unroll]] for (int d = 0; d < SPATIAL; d++) {
        row = row * WINDOW[d] + taps[d];
        column = column * POSITIONS[d] + position[d + 2];
    }
    uint at = place[0] * x_stride(0) + row * x_stride(1) + column * x_stride(2);
    y_t value = x_load(covered ? at : 0u);
#else
    y_t value = x_load(covered ? x_at(position) : 0u);
#if winners_PRESENT
    uint winner = winners_load(covered ? winners_at(position) : 0u);
    covered = covered && winner == number_of(place, y_size(1));
#else
    value /= divisor(position);
#endif
#endif
    return covered ? value : y_t(0);
}

void main()
{
    if (group_number() >= GROUPS)
        return;
    y_t sums[TURNS];
    uint to[TURNS];
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        uint place[RANK] = place_of(clamped_item(turn));
        to[turn] = y_at(place);
        sums[turn] = y_t(0);
#if FEW_CANDIDATES
        [[unroll]]
#endif
        for (uint candidate = 0u; candidate < ALL_CANDIDATES; candidate++)
            sums[turn] += given(place, candidate);
    }
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++)
        if (has_item(turn))
            y_store(to[turn], sums[turn]);
}
