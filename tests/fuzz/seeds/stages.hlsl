// What DXIL's disassembly tells of a library: signatures, group and wave sizes, groupshared memory.
struct Cell { double d; float2 v[3]; };
struct [raypayload] Payload { float4 color : read(caller) : write(miss); };
groupshared Cell Cells[4];
groupshared uint Count;
RWStructuredBuffer<float> Out;

[noinline] export void bump(uint i) { InterlockedAdd(Count, i); }

[shader("compute")] [numthreads(4, 2, 1)] [WaveSize(8, 32, 16)]
void fill(uint i : SV_GroupIndex)
{
    bump(i);
    Cells[i % 4] = Cells[Count];
    Out[i] = Cells[Count].v[i].x + (float)Cells[i].d;
}

[shader("vertex")]
float4 place(float2x2 turn : TURN, min16uint id : ID3) : SV_Position { return float4(turn) + id; }

[shader("miss")]
void sky(inout Payload payload) { payload.color = 1; }
