RWStructuredBuffer<float> Values;
float Factor;

[numthreads(8, 1, 1)]
void main(uint i : SV_DispatchThreadID) { Values[i] *= Factor; }
