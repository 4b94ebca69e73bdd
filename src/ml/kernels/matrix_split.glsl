// Adds up the SPLITS parts of a split product, in a fixed order. A thread finishes one run.

layout(local_size_x = THREADS) in;

void main()
{
    const uint across = COLUMNS / RUN;
    uint number = group_number() * THREADS + gl_LocalInvocationIndex;
    uint batch = number / (ROWS * across), row = number / across % ROWS;
    uint column = number % across * RUN;
    if (batch >= BATCHES)
        return;
#if RUN > 1
    Pending run = fetch_run(batch, row, column);
    SUM4 sums[RUN / 4];
    [[unroll]] for (uint i = 0u; i < RUN / 4; i++) {
        sums[i] = SUM4(0);
        [[unroll]] for (uint split = 0u; split < SPLITS; split++)
            sums[i] += Partial4(partial_address(split, batch, row, column + 4u * i)).sums;
    }
    store_run(batch, row, column, sums, run);
#else
    SUM sum = SUM(0);
    [[unroll]] for (uint split = 0u; split < SPLITS; split++)
        sum += Partial(partial_address(split, batch, row, column)).sum;
    store_one(batch, row, column, sum);
#endif
}
