// The coordinates of the elements that are not zero. A thread takes a RUN of elements: first it
// counts them, and once the counts are added up, it writes their coordinates.

layout(local_size_x = THREADS) in;

bool is_set(uint index)
{
    x_bits_t bits = x_read(x_offset(index));
    return (x_IS_FLOAT == 1 ? bits & ~(1u << (x_BITS - 1) % 32) : bits) != x_bits_t(0u);
}

void main()
{
    uint run = group_number() * THREADS + gl_LocalInvocationIndex;
    if (run >= counts_COUNT)
        return;
    uint found = 0u;
#if coordinates_PRESENT
    if (run != 0u)
        found = counts_load(run - 1u);
#endif
    [[unroll]] for (uint i = 0u; i < RUN; i++) {
        if (i >= x_COUNT - run * RUN || !is_set(run * RUN + i))
            continue;
#if coordinates_PRESENT
        uint rest = run * RUN + i, row = found * coordinates_stride(coordinates_RANK - 2);
        const uint columns = coordinates_size(coordinates_RANK - 1);
        [[unroll]] for (uint d = 1u; d <= columns; d++) {
            coordinates_store(row + (columns - d) * coordinates_stride(coordinates_RANK - 1),
                              rest % x_size(x_RANK - d));
            rest /= x_size(x_RANK - d);
        }
#endif
        found++;
    }
#if coordinates_PRESENT
    if (run == counts_COUNT - 1u)
        total_store(0u, found);
#else
    counts_store(run, found);
#endif
}
