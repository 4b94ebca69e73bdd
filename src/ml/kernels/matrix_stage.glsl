// Moving one operand's tile into shared memory, by way of registers, so that the next tile's loads
// are in flight while this one is multiplied. The planner puts the operand's name for each TENSOR,
// and defines:
//   TENSOR_LINES      M or N
//   TENSOR_TILE       lines in a tile
//   TENSOR_ALONG_K    whether neighbouring threads step along k, or from line to line
//   TENSOR_WIDTH      1 or 4, the elements in one load, which lie in that same direction

// A row of the tile has one k. Its spare vector spreads writes along k over the banks.
#define TENSOR_PITCH (TENSOR_TILE / 4u + 1u)
shared SUM4 TENSOR_tile[TILE_K * TENSOR_PITCH];

#define TENSOR_LOADS (TENSOR_TILE * TILE_K / TENSOR_WIDTH / THREADS)
#if TENSOR_ALONG_K
#define TENSOR_ACROSS (TILE_K / TENSOR_WIDTH)
#define TENSOR_k(load) (thread % TENSOR_ACROSS * TENSOR_WIDTH)
#define TENSOR_i(load) (thread / TENSOR_ACROSS + (load) * (THREADS / TENSOR_ACROSS))
#define TENSOR_OWN_LINES TENSOR_LOADS
#else
#define TENSOR_ACROSS (TENSOR_TILE / TENSOR_WIDTH)
#define TENSOR_k(load) (thread / TENSOR_ACROSS + (load) * (THREADS / TENSOR_ACROSS))
#define TENSOR_i(load) (thread % TENSOR_ACROSS * TENSOR_WIDTH)
#define TENSOR_OWN_LINES 1u
#endif

Line TENSOR_lines[TENSOR_OWN_LINES];
TENSOR_t TENSOR_zeros[TENSOR_OWN_LINES];
#if TENSOR_WIDTH == 4
SUM4 TENSOR_staged[TENSOR_LOADS];
#else
SUM TENSOR_staged[TENSOR_LOADS];
#endif

// Lines past the end repeat the last ones; their sums are never stored.
void TENSOR_start(uint thread, uint batch, uint first)
{
    const uint last = TENSOR_LINES - (TENSOR_ALONG_K == 1 ? 1u : TENSOR_WIDTH);
    [[unroll]] for (uint load = 0u; load < TENSOR_OWN_LINES; load++) {
        TENSOR_lines[load] = TENSOR_line(batch, min(first + TENSOR_i(load), last));
        TENSOR_zeros[load] = TENSOR_zero_point(TENSOR_lines[load]);
    }
}

void TENSOR_stage(uint thread, uint first_k)
{
    [[unroll]] for (uint load = 0u; load < TENSOR_LOADS; load++) {
        uint k = first_k + TENSOR_k(load), own = load % TENSOR_OWN_LINES;
        bool inside = K % TILE_K == 0u || k < K;
#if TENSOR_WIDTH == 4
        TENSOR_staged[load] = inside ? TENSOR_fetch4(TENSOR_lines[own], TENSOR_zeros[own], k)
                                     : SUM4(0);
#else
        TENSOR_staged[load] = inside ? TENSOR_fetch(TENSOR_lines[own], TENSOR_zeros[own], k)
                                     : SUM(0);
#endif
    }
}

void TENSOR_publish(uint thread)
{
    [[unroll]] for (uint load = 0u; load < TENSOR_LOADS; load++) {
        uint i = TENSOR_i(load), at = TENSOR_k(load) * TENSOR_PITCH + i / 4u;
#if TENSOR_WIDTH == 1
        TENSOR_tile[at][i % 4u] = TENSOR_staged[load];
#elif TENSOR_ALONG_K
        [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
            TENSOR_tile[at + lane * TENSOR_PITCH][i % 4u] = TENSOR_staged[load][lane];
#else
        TENSOR_tile[at] = TENSOR_staged[load];
#endif
    }
}
