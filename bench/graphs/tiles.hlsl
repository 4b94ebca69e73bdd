// Sorts an image's 8x8 tiles into 64 classes by their pixels, and shades each class its own way.
#include "common.hlsli"

StructuredBuffer<uint> Image; // tile by tile, 64 pixels each
groupshared uint seen;

uint class_of(uint tile, uint thread)
{
    if (thread == 0)
        seen = 0;
    GroupMemoryBarrierWithGroupSync();
    uint bits = WaveActiveBitXor(Image[tile * 64 + thread]);
    if (WaveIsFirstLane())
        InterlockedXor(seen, bits);
    GroupMemoryBarrierWithGroupSync();
    return seen >> 26;
}

uint shade(uint pixel, uint kind)
{
    return scramble(Image[pixel] + kind, 4);
}

#ifdef PLAIN

RWStructuredBuffer<uint> Lists;  // 64 of them, each with room for every tile
RWStructuredBuffer<uint> Groups; // indirect arguments, 32 words apart
StructuredBuffer<uint> List;
uint Tiles;
uint64_t Address; // of the result, so that the list puts no barrier between the classes

[numthreads(256, 1, 1)]
void paint(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint pixel = (group.y * ROW / 4 + group.x) * 256 + thread;
    Result[pixel] = scramble(pixel, 3);
}

[numthreads(64, 1, 1)]
void clear(uint kind : SV_GroupIndex)
{
    Groups[kind * 32] = 0;
    Groups[kind * 32 + 1] = Groups[kind * 32 + 2] = 1;
}

[numthreads(64, 1, 1)]
void classify(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint tile = group.y * ROW + group.x, kind = class_of(tile, thread), slot;
    if (thread == 0) {
        InterlockedAdd(Groups[kind * 32], 1, slot);
        Lists[kind * Tiles + slot] = tile;
    }
}

[numthreads(64, 1, 1)]
void shade_class(uint group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint pixel = List[KIND * Tiles + group] * 64 + thread;
    vk::RawBufferStore<uint>(Address + 4 * uint64_t(pixel), shade(pixel, KIND));
}

#else

struct Row { uint index; };
struct Tile { uint index; };

[Shader("node")]
[NodeDispatchGrid(ROW, 1, 1)]
[NumThreads(64, 1, 1)]
void Entry(DispatchNodeInputRecord<Row> row, uint group : SV_GroupID, uint thread : SV_GroupIndex,
           [MaxRecords(1)] [NodeArraySize(64)] NodeOutputArray<Tile> Shade)
{
    uint tile = row.Get().index * ROW + group;
    GroupNodeOutputRecords<Tile> record = Shade[class_of(tile, thread)].GetGroupNodeOutputRecords(1);
    if (thread == 0)
        record.Get().index = tile;
    record.OutputComplete();
}

#define SHADE(high, low)                                                                           \
    [Shader("node")] [NodeID("Shade", high * 8 + low)] [NodeDispatchGrid(1, 1, 1)]                 \
    [NumThreads(64, 1, 1)]                                                                         \
    void Shade##high##low(DispatchNodeInputRecord<Tile> tile, uint thread : SV_GroupIndex)         \
    {                                                                                              \
        uint pixel = tile.Get().index * 64 + thread;                                               \
        Result[pixel] = shade(pixel, high * 8 + low);                                              \
    }
#define EIGHT(high)                                                                                \
    SHADE(high, 0) SHADE(high, 1) SHADE(high, 2) SHADE(high, 3)                                    \
    SHADE(high, 4) SHADE(high, 5) SHADE(high, 6) SHADE(high, 7)
EIGHT(0) EIGHT(1) EIGHT(2) EIGHT(3) EIGHT(4) EIGHT(5) EIGHT(6) EIGHT(7)

#endif
