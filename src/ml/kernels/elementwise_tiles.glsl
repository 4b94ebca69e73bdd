// Applies compute() where an input is transposed: each group takes one tile of a stack of matrices.
//
// The outputs are contiguous along a row of COLUMNS, and the staged inputs along a column of ROWS.
// GATHER, SHARE and TAKE call elementwise_staged.glsl for each of those. FETCH and PUT call
// elementwise_operand.glsl for the other tensors, at a place in the tile that starts at `origin`.

layout(local_size_x = THREADS) in;

void main()
{
    uint group = group_number();
    if (group >= GROUPS)
        return;
    uvec2 corner = uvec2(group / TILES_ACROSS % TILES_DOWN * TILE_ROWS,
                         group % TILES_ACROSS * TILE_COLUMNS);
    uint origin = (group / (TILES_ACROSS * TILES_DOWN) * ROWS + corner.x) * COLUMNS + corner.y;
    uvec2 extent = uvec2(
        ROWS % TILE_ROWS == 0u ? TILE_ROWS : min(TILE_ROWS, ROWS - corner.x),
        COLUMNS % TILE_COLUMNS == 0u ? TILE_COLUMNS : min(TILE_COLUMNS, COLUMNS - corner.y));
    GATHER(origin, extent)
    SHARE()
    barrier();

    [[unroll]] for (uint k = 0u; k < TURNS; k++) {
        uint first = (k * THREADS + gl_LocalInvocationIndex) * LANES;
        uvec2 place = uvec2(first / TILE_COLUMNS, first % TILE_COLUMNS);
        if (all(lessThan(place, extent))) {
            FETCH(origin, place)
            TAKE(place)
            [[unroll]] for (uint lane = 0u; lane < LANES; lane++)
                compute(0u, lane);
            PUT(origin, place)
        }
    }
}
