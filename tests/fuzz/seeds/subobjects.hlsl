// For HLSL 2018, which has no templates: namespaces, root signatures and shared inputs.
RWStructuredBuffer<uint> Out : register(u0);
cbuffer Local : register(b1) { uint Scale; };
GlobalRootSignature Global = {"UAV(u0), StaticSampler(s0)"};
LocalRootSignature Locals = {"RootConstants(num32BitConstants = 1, b1), SRV(t2), DescriptorTable(SRV(t3))"};
SubobjectToExportsAssociation Chosen = {"Locals", "Sum;Twin"};
namespace n {
struct R { uint a; };
struct Base { uint3 group : SV_GroupID; };
struct Ids : Base { uint index : SV_GroupIndex; };
void put(NodeOutput<R> o, uint a) { GroupNodeOutputRecords<R> r = o.GetGroupNodeOutputRecords(1); r[0].a = a; r.OutputComplete(); }
}

[Shader("node")] [NodeDispatchGrid(2, 1, 1)] [NumThreads(2, 1, 1)]
void Start(n::Ids ids, [MaxRecords(1)] NodeOutput<n::R> Sum,
           [MaxRecords(1)] [UnboundedSparseNodes] EmptyNodeOutputArray Rest)
{
    n::put(Sum, ids.group.x);
    Rest[ids.index].GroupIncrementOutputCount(0);
}

[Shader("node")] [NodeLaunch("thread")] [NodeLocalRootArgumentsTableIndex(2)]
void Sum(ThreadNodeInputRecord<n::R> i) { Out[0] = i.Get().a * Scale; }

[Shader("node")] [NodeLaunch("thread")] [NodeShareInputOf("Sum")]
void Twin(ThreadNodeInputRecord<n::R> i) { Out[1] = Scale; }
