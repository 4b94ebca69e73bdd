#version 460
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint Count = 4;
layout(push_constant) uniform Push { mat2 turn; uint pick; };
layout(set = 1, binding = 2) buffer Out { vec2 first[2]; vec2 rest[]; };
shared vec2 Shared[Count * 2 + 1];

void main()
{
    Shared[pick] = turn * first[1];
    barrier();
    rest[gl_GlobalInvocationID.x] = Shared[0];
}
