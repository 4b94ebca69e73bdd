// Passes 16-byte records down a chain of eight thread nodes. Each but the last drops one in 64.
#include "common.hlsli"

struct Item {
    uint4 words; // the first is its place in the result
};

uint4 make(uint index)
{
    return uint4(index, index * 3, index * 5, index * 7);
}

// Gives whether it goes on.
bool change(inout uint4 words)
{
    words.yzw = uint3(scramble(words.w + words.y, 1), words.yz);
    return words.y >> 26 != 0;
}

void finish(uint4 words)
{
    Result[words.x] = words.y ^ words.z ^ words.w;
}

#ifdef PLAIN

StructuredBuffer<Item> From;
RWStructuredBuffer<Item> To;
uint Levels;

[numthreads(GROUP, 1, 1)]
void start(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint index = (group.y * ROW + group.x) * GROUP + thread;
    To[index].words = make(index);
}

[numthreads(GROUP, 1, 1)]
void step(uint index : SV_DispatchThreadID, uint thread : SV_GroupIndex)
{
    bool held = index < Held[0];
    uint4 words = 0;
    if (held)
        words = From[index].words;
    if (Levels == 0) {
        if (held)
            finish(words);
        return;
    }
    bool goes_on = change(words) && held;
    uint slot = take(goes_on ? 1 : 0, thread);
    if (goes_on)
        To[slot].words = words;
}

#else

struct Row { uint index; };

[Shader("node")]
[NodeDispatchGrid(ROW, 1, 1)]
[NumThreads(256, 1, 1)]
void Entry(DispatchNodeInputRecord<Row> row, uint thread : SV_DispatchThreadID,
           [MaxRecords(256)] NodeOutput<Item> Link0)
{
    ThreadNodeOutputRecords<Item> item = Link0.GetThreadNodeOutputRecords(1);
    item.Get().words = make(row.Get().index * ROW * 256 + thread);
    item.OutputComplete();
}

#define LINK(name, next)                                                                           \
    [Shader("node")] [NodeLaunch("thread")]                                                        \
    void name(ThreadNodeInputRecord<Item> item, [MaxRecords(1)] NodeOutput<Item> next)             \
    {                                                                                              \
        uint4 words = item.Get().words;                                                            \
        bool goes_on = change(words);                                                              \
        ThreadNodeOutputRecords<Item> changed = next.GetThreadNodeOutputRecords(goes_on ? 1 : 0);  \
        if (goes_on)                                                                               \
            changed.Get().words = words;                                                           \
        changed.OutputComplete();                                                                  \
    }
LINK(Link0, Link1) LINK(Link1, Link2) LINK(Link2, Link3) LINK(Link3, Link4)
LINK(Link4, Link5) LINK(Link5, Link6) LINK(Link6, Link7)

[Shader("node")]
[NodeLaunch("thread")]
void Link7(ThreadNodeInputRecord<Item> item)
{
    finish(item.Get().words);
}

#endif
