// What is read from a syntax tree: operators on matrices, narrowing, and attributes.
RWStructuredBuffer<uint> Out;
[RootSignature("UAV(u0), StaticSampler(s0)")] [WaveSize(8)] [numthreads(1, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    uint2x2 m = id;
    m <<= (m & 1.e+0 == m) | id++;
    Out[0] = (float)(int64_t)m._11;
}
