// What the passes over numbers and waves edit.
RWStructuredBuffer<float4> Out;
RWByteAddressBuffer Raw;
[[vk::constant_id(3)]] const uint Taps = 2;
groupshared uint Shared[8][2];

[numthreads(4, 2, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    float4 v = Out[id.x];
    int n = (int)v.x / (int)Raw.Load(0) % 3;
    Shared[index][n & 1] = f32tof16(v.y) + countbits(n) + firstbithigh(n) + abs(id.y);
    GroupMemoryBarrierWithGroupSync();
    for (uint i = 0; i < Taps; i++) {
        if (v.z != v.w)
            break;
        v += WaveActiveMin(clamp(v, v.x, v.y)) + ddx(v.x) + smoothstep(0, v.y, v.z);
    }
    if (WaveIsFirstLane())
        printf("%u: %5.2f %v2d\n", id.x, v.x, int2(n, 1));
    Raw.InterlockedAdd(4, Shared[0][1]);
    DeviceMemoryBarrier();
    Out[id.x] = v + f16tof32(n);
}
