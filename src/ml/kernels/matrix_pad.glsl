// Copies the rows of `from`, its last dimension, into the longer and packed ones of `to`, and fills
// those up with zeros. A thread writes four elements.

layout(local_size_x = THREADS) in;

void main()
{
    const uint width = from_size(from_RANK - 1), across = to_size(to_RANK - 1) / 4u;
    uint number = group_number() * THREADS + gl_LocalInvocationIndex;
    if (number >= to_COUNT / 4u)
        return;
    uint row = from_offset(number / across * width), first = number % across * 4u;
    vec4 values = vec4(0.0);
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        if (first + lane < width)
            values[lane] = from_load(row + (first + lane) * from_stride(from_RANK - 1));
    to_store4(number * 4u, values);
}
