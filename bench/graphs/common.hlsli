// Each workload is here twice: as a work graph, and with PLAIN as the kernels that a careful hand
// would write for indirect dispatches. Those take their slots with one atomic for each group.

uint scramble(uint value, uint rounds)
{
    for (uint i = 0; i < rounds; i++)
        value = (value ^ (value >> 15)) * 0x2C1B3C6D + 1;
    return value;
}

RWStructuredBuffer<uint> Result;

#ifdef PLAIN

#define GROUP 256
RWStructuredBuffer<uint> Appended; // one word
StructuredBuffer<uint> Held;       // likewise
RWStructuredBuffer<uint> Arguments;
groupshared uint taken, first_slot;

uint take(uint count, uint thread)
{
    if (thread == 0)
        taken = 0;
    GroupMemoryBarrierWithGroupSync();
    uint before = 0, total = WaveActiveSum(count);
    if (WaveIsFirstLane())
        InterlockedAdd(taken, total, before);
    before = WaveReadLaneFirst(before) + WavePrefixSum(count);
    GroupMemoryBarrierWithGroupSync();
    if (thread == 0 && taken != 0)
        InterlockedAdd(Appended[0], taken, first_slot);
    GroupMemoryBarrierWithGroupSync();
    return first_slot + before;
}

[numthreads(1, 1, 1)]
void count_groups()
{
    Arguments[0] = (Held[0] + GROUP - 1) / GROUP;
    Arguments[1] = Arguments[2] = 1;
}

#endif
