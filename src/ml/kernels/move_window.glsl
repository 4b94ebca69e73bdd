// A sliding window, from the arrays that drx_window_print() gives. A place is a batch, a channel
// and SPATIAL coordinates; a position is the place of the window's result.

#define RANK (SPATIAL + 2)

// How many of the window's taps lie inside the image.
uint taps_inside(uint position[RANK])
{
#if PADDED
    uint count = 1u;
    [[unroll]] for (int d = 0; d < SPATIAL; d++) {
        uint start = position[d + 2] * STRIDES[d], end = BEFORE[d] + IMAGE[d];
        uint ahead = start < BEFORE[d] ? (BEFORE[d] - start - 1u) / DILATIONS[d] + 1u : 0u;
        uint reached = start < end ? (end - start - 1u) / DILATIONS[d] + 1u : 0u;
        count *= min(reached, WINDOW[d]) - min(ahead, WINDOW[d]);
    }
    return count;
#else
    return TAPS;
#endif
}

// What an average divides by.
float divisor(uint position[RANK])
{
    return float(COUNTS_PADDING == 1 ? TAPS : max(taps_inside(position), 1u));
}

// Declares a function that gives a place's offset in a tensor.
#define OFFSET_IN(name, stride)                          \
    uint name(uint place[RANK])                          \
    {                                                    \
        uint at = 0u;                                    \
        [[unroll]] for (int d = 0; d < RANK; d++)        \
            at += place[d] * stride(d);                  \
        return at;                                       \
    }

// The number of an element of the image, with the last dimension fastest.
uint number_of(uint place[RANK], uint channels)
{
    uint number = place[0] * channels + place[1];
    [[unroll]] for (int d = 0; d < SPATIAL; d++)
        number = number * IMAGE[d] + place[d + 2];
    return number;
}
