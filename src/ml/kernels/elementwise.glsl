// Applies compute() to every element, a vector of LANES elements at a time.
//
// Elements are numbered in the output's order in memory, and lie in runs of RUN. A run is cut into
// whole vectors and a rest. The grid has three parts, so that no load waits behind a bounds check:
//   FULL_GROUPS      take VECTORS vectors a thread, all loaded before the first is used
//   SINGLE_GROUPS    take the SINGLES vectors that are left, one a thread
//   the others       take the RESTS elements at the runs' ends, one a thread
//
// FETCH, PUT and their _ONE forms call elementwise_operand.glsl for every input or output. A thread
// writes only elements that it alone has read, so an output may be an input.

layout(local_size_x = THREADS) in;

uint first_element(uint vector)
{
#if ONE_RUN
    return vector * LANES;
#else
    return vector / (RUN / LANES) * RUN + vector % (RUN / LANES) * LANES;
#endif
}

// `count` is a constant. Neighbouring threads take neighbouring vectors.
#define RUN_VECTORS(first, count)                                                                  \
    [[unroll]] for (uint k = 0u; k < count; k++) {                                                 \
        FETCH(k, first_element(first + k * THREADS))                                               \
    }                                                                                              \
    [[unroll]] for (uint k = 0u; k < count; k++) {                                                 \
        [[unroll]] for (uint lane = 0u; lane < LANES; lane++)                                      \
            compute(k, lane);                                                                      \
        PUT(k, first_element(first + k * THREADS))                                                 \
    }

void main()
{
    uint group = group_number(), thread = gl_LocalInvocationID.x;
#if FULL_GROUPS > 0
    if (group < FULL_GROUPS) {
        RUN_VECTORS(group * (THREADS * VECTORS) + thread, VECTORS)
        return;
    }
#endif
    group -= FULL_GROUPS;
#if SINGLES > 0
    if (group < SINGLE_GROUPS) {
        uint vector = group * THREADS + thread;
        if (vector < SINGLES) {
            RUN_VECTORS(FULL_GROUPS * (THREADS * VECTORS) + vector, 1u)
        }
        return;
    }
#endif
#if REST_GROUPS > 0
    group -= SINGLE_GROUPS;
    uint number = group * THREADS + thread;
    if (group < REST_GROUPS && number < RESTS) {
        const uint rest = RUN % LANES;
        uint index = number / rest * RUN + RUN / LANES * LANES + number % rest;
        FETCH_ONE(index)
        compute(0u, 0u);
        PUT_ONE(index)
    }
#endif
}
