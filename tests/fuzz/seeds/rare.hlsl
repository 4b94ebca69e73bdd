// What few shaders need a pass for: other widths, flushed denormals, chosen resources, long chains
// of returns, a return before a barrier, and buffers that SPIR-V would pack differently.
cbuffer Odd { half3x1 Column; row_major int2x2 Turns[2]; row_major bool2x2 Flags; float2x2 Turn; };
Texture2D<float> Maps[3];
RWStructuredBuffer<uint64_t> Wide;
RWStructuredBuffer<half> Narrow;
groupshared float Shared;

#define EXIT(n) if (x == n) return n * n;
#define EXITS(n) EXIT(n##1) EXIT(n##2) EXIT(n##3) EXIT(n##4) EXIT(n##5) EXIT(n##6)
uint square(uint x) { EXITS(1) EXITS(2) EXITS(3) return 0; }

[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    if (i > square((uint)Wide[0]))
        return;
    Texture2D<float> chosen = Maps[0];
    if (Flags._12)
        chosen = Maps[i];
    Shared = chosen[uint2(i, Turns[1]._21)] * mul(Turn, Turn)._11 + (float)Wide[1];
    GroupMemoryBarrierWithGroupSync();
    Narrow[i] = smoothstep(Column._21, Narrow[0], (half)Shared) + countbits((uint16_t)i);
    InterlockedAdd(Wide[2], reversebits(Wide[i]) + countbits(Wide[3]));
}
