RWTexture2D<float4> RenderTarget;
uint2 RenderSize;

[Shader("node")] [NodeLaunch("thread")]
void Entry() { RenderTarget[RenderSize / 2] = 1; }
