// An input that elementwise_tiles.glsl reads along its columns, where it is contiguous, and passes
// through shared memory. The planner puts the tensor's name for each TENSOR.

// The odd pitch spreads a row over the banks.
shared TENSOR_bits_t TENSOR_tile[TILE_COLUMNS][TILE_ROWS + 1u];

// The row and the column in the tile of this thread's vector number k.
uvec2 TENSOR_place(uint k)
{
    uint first = (k * THREADS + gl_LocalInvocationIndex) * TENSOR_WIDTH;
    return uvec2(first % TILE_ROWS, first / TILE_ROWS);
}

// Past the edge the last vectors are read again, so that no load waits behind a branch.
void TENSOR_gather(uint origin, uvec2 extent)
{
    uint start = TENSOR_offset(origin);
    [[unroll]] for (uint k = 0u; k < TENSOR_HELD; k++) {
        uvec2 place = min(TENSOR_place(k), extent - uvec2(TENSOR_WIDTH, 1u));
        TENSOR_fetch_at(k, start + place.x * TENSOR_stride(TENSOR_RANK - 2) +
                               place.y * TENSOR_stride(TENSOR_RANK - 1));
    }
}

void TENSOR_share()
{
    [[unroll]] for (uint k = 0u; k < TENSOR_HELD; k++) {
        uvec2 place = TENSOR_place(k);
        if (TENSOR_HELD * THREADS * TENSOR_WIDTH == TILE_ROWS * TILE_COLUMNS ||
            place.y < TILE_COLUMNS)
            [[unroll]] for (uint lane = 0u; lane < TENSOR_WIDTH; lane++)
                TENSOR_tile[place.y][place.x + lane] = TENSOR_held[k][lane];
    }
}

void TENSOR_take(uvec2 place)
{
    [[unroll]] for (uint lane = 0u; lane < LANES; lane++)
        TENSOR_held[0][lane] = TENSOR_tile[place.y + lane][place.x];
}
