StructuredBuffer<float> In;
RWStructuredBuffer<float> Out;
float Scale;

[numthreads(8, 1, 1)]
void main(uint i : SV_DispatchThreadID) { Out[i] = In[i] * Scale; }
