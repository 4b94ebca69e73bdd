// Splits cells into four, LEVELS times over, but for one in 32. A cell that stays whole is counted.
#include "common.hlsli"

struct Cell {
    uint seed;
};

// Gives whether it splits.
bool visit(uint seed, uint levels)
{
    uint value = scramble(seed, 8);
    if (levels != 0 && value >> 27 != 0)
        return true;
    InterlockedAdd(Result[value >> 12], seed);
    return false;
}

#ifdef PLAIN

StructuredBuffer<Cell> From;
RWStructuredBuffer<Cell> To;
uint Levels;

[numthreads(GROUP, 1, 1)]
void step(uint index : SV_DispatchThreadID, uint thread : SV_GroupIndex)
{
    uint seed = 0;
    bool splits = false;
    if (index < Held[0]) {
        seed = From[index].seed;
        splits = visit(seed, Levels);
    }
    if (Levels == 0)
        return;
    uint slot = take(splits ? 4 : 0, thread);
    for (uint i = 0; splits && i < 4; i++)
        To[slot + i].seed = seed * 5 + i + 1;
}

#else

[Shader("node")]
[NodeLaunch("thread")]
[NodeMaxRecursionDepth(LEVELS)]
void Entry(ThreadNodeInputRecord<Cell> cell, [MaxRecords(4)] NodeOutput<Cell> Entry)
{
    uint seed = cell.Get().seed;
    bool splits = visit(seed, GetRemainingRecursionLevels());
    ThreadNodeOutputRecords<Cell> parts = Entry.GetThreadNodeOutputRecords(splits ? 4 : 0);
    for (uint i = 0; splits && i < 4; i++)
        parts[i].seed = seed * 5 + i + 1;
    parts.OutputComplete();
}

#endif
