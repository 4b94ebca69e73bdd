// One node of each kind, with next to no work: what a run costs by itself.
RWStructuredBuffer<uint> Result;

struct Number {
    uint value;
};

[Shader("node")]
[NodeDispatchGrid(1, 1, 1)]
[NumThreads(1, 1, 1)]
void Entry(DispatchNodeInputRecord<Number> given, [MaxRecords(1)] NodeOutput<Number> Square)
{
    ThreadNodeOutputRecords<Number> next = Square.GetThreadNodeOutputRecords(1);
    next.Get().value = given.Get().value + 1;
    next.OutputComplete();
}

[Shader("node")]
[NodeLaunch("thread")]
void Square(ThreadNodeInputRecord<Number> given, [MaxRecords(1)] NodeOutput<Number> Sum)
{
    ThreadNodeOutputRecords<Number> next = Sum.GetThreadNodeOutputRecords(1);
    next.Get().value = given.Get().value * given.Get().value;
    next.OutputComplete();
}

[Shader("node")]
[NodeLaunch("coalescing")]
[NumThreads(32, 1, 1)]
void Sum([MaxRecords(32)] GroupNodeInputRecords<Number> given, uint thread : SV_GroupIndex)
{
    if (thread < given.Count())
        InterlockedAdd(Result[0], given[thread].value);
}
