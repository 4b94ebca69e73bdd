// Kernels on tensor cores see the output as rows and columns. The columns run the way that it does
// in memory: along m if Y_ALONG_M, else along n. The planner defines RUN: 1, 4 or 8 neighbouring
// columns that are finished and stored together, and C_RUNS, whether c has vectors along them.

#if Y_ALONG_M
#define as_m_n(row, column) column, row
#else
#define as_m_n(row, column) row, column
#endif

const uint ROWS = Y_ALONG_M == 1 ? N : M, COLUMNS = Y_ALONG_M == 1 ? M : N;

// The first row and column of a tile. Groups that run together cover a square of tiles, so that
// they share what they load.
uvec2 tile_corner(uint tile, uvec2 size)
{
    const uint band = 16u;
    uvec2 tiles = (uvec2(ROWS, COLUMNS) - 1u) / size + 1u;
    if (tiles.y <= band)
        return uvec2(tile / tiles.y, tile % tiles.y) * size;
    uint first = tile / (band * tiles.y) * band, inside = tile % (band * tiles.y);
    uint rest = max(tiles.x % band, 1u);
    if (first + band <= tiles.x)
        return uvec2(first + inside % band, inside / band) * size;
    return uvec2(first + inside % rest, inside / rest) * size;
}

// The sums of a split product lie in `partial`, in rows that are padded to whole runs.
#if SPLIT
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Partial4 { SUM4 sums; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Partial { SUM sum; };

#define partial_address(split, batch, row, column)                                                 \
    address(partial_base,                                                                          \
            (((split) * BATCHES + (batch)) * ROWS + (row)) * ((COLUMNS + 7u) / 8u * 8u) + (column), 4u)
#endif

#if RUN > 1
// What a run reads beside its sums. It is fetched early, to hide the wait.
struct Pending {
    y_Others others;
    vec4 c[RUN / 4];
};

Pending fetch_run(uint batch, uint row, uint column)
{
    Pending run;
    run.others = y_fetch_run(y_at(batch, as_m_n(row, column)), y_index(batch, as_m_n(row, column)));
    [[unroll]] for (uint i = 0u; i < RUN / 4; i++) {
#if C_RUNS
        run.c[i] = vec4(c_load4(c_at(batch, as_m_n(row, column)) + 4u * i));
#else
        [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
            run.c[i][lane] = c_value(batch, as_m_n(row, column + 4u * i + lane));
#endif
    }
    return run;
}

void store_run(uint batch, uint row, uint column, SUM4 sums[RUN / 4], Pending run)
{
    y_t values[RUN];
    [[unroll]] for (uint i = 0u; i < RUN; i++)
        values[i] =
            unfinished(sums[i / 4u][i % 4u], run.c[i / 4u][i % 4u], batch, as_m_n(row, column + i));
    y_store_run(y_at(batch, as_m_n(row, column)), values, run.others);
}
#else
void store_one(uint batch, uint row, uint column, SUM sum)
{
    y_store(y_at(batch, as_m_n(row, column)), result(sum, batch, as_m_n(row, column)));
}
#endif
