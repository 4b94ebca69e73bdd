// Turning padded coordinates, indices and lengths into coordinates inside a tensor.

// Where a coordinate lies among `size` elements that follow `before` of padding. PADDING is a
// DML_PADDING_MODE. Distances from the nearer edge cannot overflow, as twice the size might.
uint unpadded(uint coordinate, uint before, uint size, inout bool readable)
{
    uint own = coordinate - before;
    bool inside = own < size;
#if PADDING == 0 // CONSTANT
    readable = readable && inside;
    return inside ? own : 0u;
#else
    bool ahead = coordinate < before;
    uint beyond = ahead ? before - 1u - coordinate : own - size, last = size - 1u;
#if PADDING == 1 // EDGE
    uint inward = 0u;
#elif PADDING == 2 // REFLECTION
    uint period = max(last, 1u), rest = (beyond + 1u) % period;
    uint inward = (beyond + 1u) / period % 2u == 0u ? rest : last - rest;
#elif PADDING == 3 // SYMMETRIC
    uint inward = beyond / size % 2u == 0u ? beyond % size : last - beyond % size;
#else // WRAP
    uint inward = last - beyond % size;
#endif
    return inside ? own : ahead ? inward : last - inward;
#endif
}

#if indices_PRESENT
// The low and the high word, so that 64-bit indices need no 64-bit arithmetic.
uvec2 wide_index(uint at)
{
#if indices_BITS == 64
    return indices_read(at);
#else
    uint low = indices_read(at);
    return uvec2(low, indices_IS_SIGNED == 1 ? uint(int(low) >> 31) : 0u);
#endif
}

// A negative index counts from the end. One that is out of range is clamped.
uint look_up(uint at, uint size, inout bool in_range)
{
    uvec2 index = wide_index(at);
    bool negative = indices_IS_SIGNED == 1 && int(index.y) < 0;
    uint carry;
    index.x = uaddCarry(index.x, negative ? size : 0u, carry);
    bool inside = index.y + carry == 0u && index.x < size;
    in_range = in_range && inside;
    return inside ? index.x : negative ? 0u : size - 1u;
}

uint reversed(uint coordinate, uint at, uint size)
{
    uvec2 given = wide_index(at);
    uint count = given.y == 0u ? min(given.x, size) : size;
    return coordinate < count ? count - 1u - coordinate : coordinate;
}
#endif
