// Moving one operand's tile into shared memory, by way of registers, so that the next tile's loads
// are in flight while this one is multiplied. The planner puts the operand's name for each TENSOR,
// and defines:
//   TENSOR_LINES      M or N
//   TENSOR_TILE       lines in a tile
//   TENSOR_ALONG_K    whether neighbouring threads step along k, or from line to line
//   TENSOR_WIDTH      1 or 4, the elements in one load, which lie in that same direction
//
// If DOTS, a tile's element is a word that has the bytes of four k, as they are stored. TILE_K and
// TENSOR_WIDTH count those, and TENSOR_WORDS says whether memory has them so too.

// A row of the tile has one k. Spare vectors between rows spread writes along k over the banks:
// at most TILE_K in all.
#if !TENSOR_ALONG_K
#define TENSOR_row(k) ((k) * (TENSOR_TILE / 4u))
#elif TENSOR_WIDTH == 4
#define TENSOR_row(k) ((k) * (TENSOR_TILE / 4u) + (k) / 4u * (32u / TILE_K))
#else
#define TENSOR_row(k) ((k) * (TENSOR_TILE / 4u + 1u))
#endif
const uint TENSOR_BUFFER = TENSOR_row(TILE_K);
shared SUM4 TENSOR_tile[BUFFERS * TENSOR_BUFFER];

// A tile's loads are numbered with ACROSS in the direction of memory, and dealt out in turn.
const uint TENSOR_ALL_LOADS = TENSOR_TILE * TILE_K / TENSOR_WIDTH;
const uint TENSOR_LOADS = max(TENSOR_ALL_LOADS / THREADS, 1u);
const uint TENSOR_ACROSS = (TENSOR_ALONG_K == 1 ? TILE_K : TENSOR_TILE) / TENSOR_WIDTH;
#define TENSOR_near(load)                                                                          \
    ((thread % TENSOR_ACROSS + (load) * THREADS % TENSOR_ACROSS) * TENSOR_WIDTH)
#define TENSOR_far(load) (thread / TENSOR_ACROSS + (load) * THREADS / TENSOR_ACROSS)
#define TENSOR_has_loads() (TENSOR_ALL_LOADS >= THREADS || thread < TENSOR_ALL_LOADS)
#if TENSOR_ALONG_K
#define TENSOR_k(load) TENSOR_near(load)
#define TENSOR_i(load) TENSOR_far(load)
const uint TENSOR_OWN_LINES = TENSOR_LOADS;
#else
#define TENSOR_k(load) TENSOR_far(load)
#define TENSOR_i(load) TENSOR_near(load)
const uint TENSOR_OWN_LINES = max(TENSOR_ACROSS / THREADS, 1u);
#endif

Line TENSOR_lines[TENSOR_OWN_LINES];
TENSOR_t TENSOR_zeros[TENSOR_OWN_LINES];
// Loads stay as they came until they are published: to convert one would be to wait for it.
uvec4 TENSOR_staged[TENSOR_LOADS];
TENSOR_Levels TENSOR_staged_levels[TENSOR_LOADS];

// Lines past the end repeat the last ones; their sums are never stored.
void TENSOR_start(uint thread, uint batch, uint first)
{
    const uint last = TENSOR_LINES - (TENSOR_ALONG_K == 1 ? 1u : TENSOR_WIDTH);
    [[unroll]] for (uint load = 0u; load < TENSOR_OWN_LINES; load++) {
        TENSOR_lines[load] = TENSOR_line(batch, min(first + TENSOR_i(load), last));
        TENSOR_zeros[load] = TENSOR_zero_point(TENSOR_lines[load]);
    }
}

// TENSOR_stage() starts a tile's loads. `whole` is a constant, which says that it ends within K.
#if DOTS
// Padding is staged as the zero point, which is taken off when the sums are complete.
void TENSOR_stage(uint thread, uint first_k, bool whole)
{
    [[unroll]] for (uint load = 0u; load < TENSOR_LOADS; load++)
        [[unroll]] for (uint lane = 0u; lane < (TENSOR_WORDS == 1 ? 1u : 4u); lane++) {
            uint k = (first_k + TENSOR_k(load)) * 4u + lane, own = load % TENSOR_OWN_LINES, at;
            bool found = TENSOR_find(TENSOR_lines[own], k, at);
            TENSOR_staged[load][lane] =
                TENSOR_encode(TENSOR_zeros[own]) * (TENSOR_WORDS == 1 ? 0x1010101u : 1u);
            if (found && TENSOR_has_loads() && (whole || k < K))
                TENSOR_staged[load][lane] = TENSOR_read_run(at, TENSOR_WORDS == 1 ? 4u : 1u).x;
        }
}

SUM TENSOR_staged_term(uint load, uint lane)
{
    uvec4 bytes = TENSOR_staged[load];
    if (TENSOR_WORDS == 1)
        return SUM(bytes.x);
    return SUM(bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24);
}
#else
void TENSOR_stage(uint thread, uint first_k, bool whole)
{
    [[unroll]] for (uint load = 0u; load < TENSOR_LOADS; load++) {
        uint k = first_k + TENSOR_k(load), own = load % TENSOR_OWN_LINES, at;
        bool found = TENSOR_find(TENSOR_lines[own], k, at);
        TENSOR_staged[load] = uvec4(0u);
        TENSOR_staged_levels[load] = TENSOR_NO_LEVELS;
        if (found && TENSOR_has_loads() && (whole || k < K)) {
            TENSOR_staged[load] = TENSOR_read_run(at, TENSOR_WIDTH);
            TENSOR_staged_levels[load] = TENSOR_levels(TENSOR_lines[own], TENSOR_zeros[own], k);
        }
    }
}

SUM TENSOR_staged_term(uint load, uint lane)
{
    return TENSOR_term(TENSOR_staged[load], lane, TENSOR_staged_levels[load]);
}
#endif

void TENSOR_publish(uint thread, uint side)
{
    if (!TENSOR_has_loads())
        return;
    [[unroll]] for (uint load = 0u; load < TENSOR_LOADS; load++) {
        uint i = TENSOR_i(load), at = side * TENSOR_BUFFER + TENSOR_row(TENSOR_k(load)) + i / 4u;
        SUM4 terms;
        [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
            terms[lane] = TENSOR_staged_term(load, lane);
#if TENSOR_WIDTH == 4 && !TENSOR_ALONG_K
        TENSOR_tile[at] = terms;
#else
        [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
            TENSOR_tile[at + TENSOR_row(lane)][i % 4u] = terms[lane];
#endif
    }
}

// The run of four lines that has this number in the tile.
SUM4 TENSOR_run(uint side, uint k, uint number)
{
    return TENSOR_tile[side * TENSOR_BUFFER + number + TENSOR_row(k)];
}
