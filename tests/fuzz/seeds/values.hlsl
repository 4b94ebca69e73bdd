// One of each kind of thing that a job or a command line can bind.
struct Item { uint count; float weight; };
struct Part { row_major float2x2 w; };
cbuffer Settings { Part Inner[2]; bool On; float2x3 Turn; float Time; int64_t Big; };
StructuredBuffer<Item> Items;
Buffer<uint4> Typed;
ByteAddressBuffer Raw;
Texture2D<float4> Maps[2];
SamplerState Smooth;
SamplerComparisonState Shadow;
RWTexture2DArray<float2> Layers;
AppendStructuredBuffer<float> Kept;

[numthreads(2, 2, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Layers[id] = Maps[0].SampleLevel(Smooth, Inner[1].w[0], Time).xy + Turn[0].xy + Typed[0].xy;
    if (On && Big)
        Kept.Append(Items[Raw.Load(0)].weight);
}
