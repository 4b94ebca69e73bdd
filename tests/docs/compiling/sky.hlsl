float4 main(float2 uv : TEXCOORD) : SV_Target { return floor(uv.y * STEPS) / STEPS; }
