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

// Four elements from `first`, a multiple of 4; those past the head's end are 0. `reach` is a
// constant that `first` is less than.
vec4 TENSOR_quad_below(uint batch, uint head, uint token, uint first, uint reach)
{
    vec4 quad = vec4(0.0);
#if TENSOR_VECTORS
    // With no branch around it, a load can be in flight beside others.
    bool inside = reach <= TENSOR_size(3) || first < TENSOR_size(3);
    uint read = inside ? first : 0u;
    quad = TENSOR_load4(TENSOR_at(batch, head, token, read));
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        quad[lane] = inside ? quad[lane] + TENSOR_bias(head, read + lane) : 0.0;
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
#define TENSOR_quad_below(batch, head, token, first, reach) vec4(0.0)
#endif

#define TENSOR_quad(batch, head, token, first) TENSOR_quad_below(batch, head, token, first, ~0u)
