RWStructuredBuffer<float> Values;

[numthreads(8, 1, 1)]
void Blur(uint i : SV_DispatchThreadID) { Values[i] = (Values[i] + Values[i + RADIUS]) / 2; }
