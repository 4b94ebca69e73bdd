// Storing a run of neighbours; glsl.h lists what this gives. The planner puts the output's name for
// each TENSOR, and declares TENSOR_Others, TENSOR_finish_lane() and:
//   TENSOR_RUN_STRIDE      from one element of the run to the next
//   TENSOR_RUN_IS_VECTOR   whether the run is aligned, whole words of memory
//   TENSOR_RUN_PACKS       whether it is float16 that only TENSOR_run_activate() changes

void TENSOR_store_run(uint at, TENSOR_t values[TENSOR_RUN], TENSOR_Others others)
{
#if TENSOR_RUN_IS_VECTOR
    uvec4 bits[(TENSOR_RUN + TENSOR_LANES - 1) / TENSOR_LANES];
    [[unroll]] for (uint i = 0u; i < bits.length(); i++)
        bits[i] = uvec4(0u);
#if TENSOR_RUN_PACKS
    [[unroll]] for (uint i = 0u; i < TENSOR_RUN / 2; i++)
        bits[0][i] = packFloat2x16(f16vec2(TENSOR_run_activate(values[2u * i]),
                                           TENSOR_run_activate(values[2u * i + 1u])));
#else
    [[unroll]] for (uint lane = 0u; lane < TENSOR_RUN; lane++)
        TENSOR_set_lane(bits[lane / TENSOR_LANES], lane % TENSOR_LANES,
                        TENSOR_finish_lane(values[lane], others, lane));
#endif
#if TENSOR_RUN * TENSOR_BITS == 32
    TENSOR_Word(TENSOR_address(at)).bits = bits[0].x;
#elif TENSOR_RUN * TENSOR_BITS == 64
    TENSOR_Pair(TENSOR_address(at)).bits = bits[0].xy;
#else
    [[unroll]] for (uint i = 0u; i < bits.length(); i++)
        TENSOR_write_vector(at + i * TENSOR_LANES, bits[i]);
#endif
#else
    [[unroll]] for (uint lane = 0u; lane < TENSOR_RUN; lane++)
        TENSOR_write(at + lane * TENSOR_RUN_STRIDE, TENSOR_finish_lane(values[lane], others, lane));
#endif
}
