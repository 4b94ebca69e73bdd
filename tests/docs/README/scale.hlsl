RWStructuredBuffer<float> Values;
cbuffer Constants { float Scale; };

[numthreads(8, 1, 1)]
void main(uint i : SV_DispatchThreadID) { Values[i] *= Scale; }
