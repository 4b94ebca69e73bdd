// How one of a chain's tensors passes between memory and TENSOR_held, where compute() finds it.
//
// The planner puts the tensor's name for each TENSOR, and defines:
//   TENSOR_WIDTH      the elements of one vector
//   TENSOR_WALK       how they lie in memory: WHOLE, REPEATED, STEPPED, CROSSING or SCATTERED
//   TENSOR_ROW        the length, and TENSOR_STEP the stride, of its own innermost dimension
//   TENSOR_HELD       the vectors that a thread holds at once

TENSOR_bits_t TENSOR_held[TENSOR_HELD][TENSOR_WIDTH > LANES ? TENSOR_WIDTH : LANES];

#define TENSOR_SPAN (TENSOR_WIDTH * TENSOR_BITS)

#if !TENSOR_WRITES
// The vector whose first element lies at `at`, and whose others follow evenly.
void TENSOR_fetch_at(uint k, uint at)
{
#if TENSOR_WALK == WHOLE
    [[unroll]] for (uint first = 0u; first < TENSOR_WIDTH; first += TENSOR_LANES) {
#if TENSOR_SPAN == 32
        uvec4 vector = uvec4(TENSOR_Word(TENSOR_address(at)).bits);
#elif TENSOR_SPAN == 64
        uvec4 vector = TENSOR_Pair(TENSOR_address(at)).bits.xyxy;
#else
        uvec4 vector = TENSOR_read_vector(at + first);
#endif
        [[unroll]] for (uint lane = 0u; lane < min(TENSOR_WIDTH, TENSOR_LANES); lane++)
            TENSOR_held[k][first + lane] = TENSOR_lane(vector, lane);
    }
#elif TENSOR_WALK == REPEATED
    TENSOR_bits_t bits = TENSOR_read(at);
    [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
        TENSOR_held[k][lane] = bits;
#else
    [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
        TENSOR_held[k][lane] = TENSOR_read(at + lane * TENSOR_STEP);
#endif
}

void TENSOR_fetch(uint k, uint index)
{
#if TENSOR_WALK == CROSSING
    // The lanes left in this row, and where lane 0 would lie in the next.
    uint start = TENSOR_offset(index), left = TENSOR_ROW - index % TENSOR_ROW;
    uint next = TENSOR_offset(index + left) - left * TENSOR_STEP;
    [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
        TENSOR_held[k][lane] = TENSOR_read((lane < left ? start : next) + lane * TENSOR_STEP);
#elif TENSOR_WALK == SCATTERED
    [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
        TENSOR_held[k][lane] = TENSOR_read(TENSOR_offset(index + lane));
#else
    TENSOR_fetch_at(k, TENSOR_offset(index));
#endif
}

void TENSOR_fetch_one(uint index)
{
    TENSOR_held[0][0] = TENSOR_read(TENSOR_offset(index));
}
#else
void TENSOR_put_at(uint k, uint at)
{
#if TENSOR_WALK == WHOLE
    [[unroll]] for (uint first = 0u; first < TENSOR_WIDTH; first += TENSOR_LANES) {
        uvec4 vector = uvec4(0u);
        [[unroll]] for (uint lane = 0u; lane < min(TENSOR_WIDTH, TENSOR_LANES); lane++)
            TENSOR_set_lane(vector, lane, TENSOR_held[k][first + lane]);
#if TENSOR_SPAN == 32
        TENSOR_Word(TENSOR_address(at)).bits = vector.x;
#elif TENSOR_SPAN == 64
        TENSOR_Pair(TENSOR_address(at)).bits = vector.xy;
#else
        TENSOR_write_vector(at + first, vector);
#endif
    }
#else
    [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
        TENSOR_write(at + lane * TENSOR_STEP, TENSOR_held[k][lane]);
#endif
}

void TENSOR_put(uint k, uint index)
{
#if TENSOR_WALK == CROSSING || TENSOR_WALK == SCATTERED
    [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
        TENSOR_write(TENSOR_offset(index + lane), TENSOR_held[k][lane]);
#else
    TENSOR_put_at(k, TENSOR_offset(index));
#endif
}

void TENSOR_put_one(uint index)
{
    TENSOR_write(TENSOR_offset(index), TENSOR_held[0][0]);
}
#endif
