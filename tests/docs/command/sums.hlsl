RWStructuredBuffer<uint> Out;
struct Range { uint count, slot, value; };
struct Item { uint value; };

[Shader("node")] [NodeLaunch("thread")]
void Spread(ThreadNodeInputRecord<Range> range)
{
    InterlockedAdd(Out[range.Get().slot], range.Get().count * range.Get().value);
}

[Shader("node")] [NodeLaunch("thread")] [NodeID("Add", 1)]
void Add(ThreadNodeInputRecord<Item> item) { InterlockedAdd(Out[2], item.Get().value); }
