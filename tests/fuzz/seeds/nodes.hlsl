// Each launch mode, and each kind of record and output.
struct Batch { uint2 grid : SV_DispatchGrid; float2x2 turn; bool on; };
struct Item { uint value; };
RWStructuredBuffer<uint> Out : register(u0);

[Shader("node")] [NodeLaunch("broadcasting")] [NodeIsProgramEntry]
[NodeMaxDispatchGrid(4, 2, 1)] [NumThreads(4, 1, 1)]
void Spread(DispatchNodeInputRecord<Batch> input,
            uint index : SV_GroupIndex,
            [MaxRecords(4)] [NodeArraySize(2)] [AllowSparseNodes] NodeOutputArray<Item> Walk,
            [MaxRecords(2)] EmptyNodeOutput Tick)
{
    ThreadNodeOutputRecords<Item> made = Walk[1].GetThreadNodeOutputRecords(1);
    made.Get().value = input.Get().on ? index : uint(input.Get().turn[1][0]);
    made.OutputComplete();
    Barrier(GROUP_SHARED_MEMORY, GROUP_SCOPE | GROUP_SYNC);
    Tick.GroupIncrementOutputCount(2);
}

[Shader("node")] [NodeLaunch("thread")] [NodeID("Walk", 1)] [NodeMaxRecursionDepth(3)] [NodeIsProgramEntry]
void Step(ThreadNodeInputRecord<Item> input,
          [MaxRecords(1)] [NodeID("Walk", 1)] NodeOutput<Item> again)
{
    ThreadNodeOutputRecords<Item> made = again.GetThreadNodeOutputRecords(GetRemainingRecursionLevels() ? 1 : 0);
    if (GetRemainingRecursionLevels())
        made[0].value = input.Get().value + 1;
    made.OutputComplete();
}

[Shader("node")] [NodeLaunch("coalescing")] [NodeIsProgramEntry] [NumThreads(2, 1, 1)]
void Tick([MaxRecords(8)] EmptyNodeInput input)
{
    InterlockedAdd(Out[0], input.Count());
}
