// What reflection reads, and what the passes over resources edit.
struct Inner { bool on; row_major float2x3 m; float w[2][2]; };
cbuffer Settings : register(b1, space2) { Inner Nested[2]; uint Pick; bool2 Flags; float3x3 Turn; };
Texture2D<float4> Maps[] : register(t0, space1);
Buffer<uint> Typed[2][2];
RWTexture2D<float2> Target;
RWTexture2D<uint> Counts;
SamplerState Linear : register(s0);
StructuredBuffer<Inner> A, B;
AppendStructuredBuffer<uint> Kept;
ConsumeStructuredBuffer<uint> Taken;

#ifdef __spirv__
[RootSignature("StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR)")]
#endif
[numthreads(8, 8, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    float4 texel = Maps[NonUniformResourceIndex(id.x)].SampleLevel(Linear, id, 0);
    Target[id] = texel.xy + Nested[Pick].m[1].xy + Turn[Pick].xy + A[0].w[1][Pick] + B[1].m._m01;
    InterlockedAdd(Counts[id], Typed[1][Pick][0]);
    if (Flags.y && Nested[0].on)
        Kept.Append(Taken.Consume());
}
