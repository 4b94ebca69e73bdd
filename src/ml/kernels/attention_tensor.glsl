// Reading queries, keys or values, each seen as [batch, head, token, element]. The planner puts the
// tensor's name for each TENSOR, and defines TENSOR_VECTORS, and TENSOR_BIAS if it takes a bias:
// where its part of that starts.

#if TENSOR_PRESENT
uint TENSOR_at(uint batch, uint head, uint token, uint element)
{
    return batch * TENSOR_stride(0) + head * TENSOR_stride(1) + token * TENSOR_stride(2) +
           element * TENSOR_stride(3);
}

float TENSOR_bias(uint head, uint element)
{
#ifdef TENSOR_BIAS
    return bias_load(bias_offset(TENSOR_BIAS + head * TENSOR_size(3) + element));
#else
    return -0.0;
#endif
}

// Four elements from `first`, a multiple of 4; those past the head's end are 0.
vec4 TENSOR_quad(uint batch, uint head, uint token, uint first)
{
    vec4 quad = vec4(0.0);
#if TENSOR_VECTORS
    if (first >= TENSOR_size(3))
        return quad;
    quad = TENSOR_load4(TENSOR_at(batch, head, token, first));
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        quad[lane] += TENSOR_bias(head, first + lane);
#else
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        if (first + lane < TENSOR_size(3))
            quad[lane] = TENSOR_load(TENSOR_at(batch, head, token, first + lane)) +
                         TENSOR_bias(head, first + lane);
#endif
    return quad;
}

#if TENSOR_WRITES
// Stores those of the four that the head has. `at` is where element number `first` lies.
void TENSOR_store_quad(uint at, uint first, vec4 quad)
{
#if TENSOR_VECTORS
    TENSOR_store4(at, quad);
#else
    for (uint lane = 0u; lane < min(4u, TENSOR_size(3) - first); lane++)
        TENSOR_store(at + lane * TENSOR_stride(3), quad[lane]);
#endif
}
#endif
#else
#define TENSOR_quad(batch, head, token, first) vec4(0.0)
#endif
