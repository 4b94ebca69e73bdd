// A group computes one tile of the output, and a thread keeps a block of it in registers.
//
// The tile's columns run the way that the output does in memory: along m if Y_ALONG_M, else along
// n. A thread's rows and columns come in runs of four, spread evenly over the tile, so that
// neighbouring threads read neighbouring vectors of shared memory and write neighbouring outputs.
// The planner defines a_RUNS and b_RUNS, a thread's runs, and Y_WIDTH, the elements in one store.

layout(local_size_x = THREADS) in;

#if Y_ALONG_M
#define ordered(row, column) column, row
#define by_rows(a, b) b
#define by_columns(a, b) a
#else
#define ordered(row, column) row, column
#define by_rows(a, b) a
#define by_columns(a, b) b
#endif

const uint ROWS = by_rows(M, N), COLUMNS = by_columns(M, N);
const uint TILE_ROWS = by_rows(a_TILE, b_TILE), TILE_COLUMNS = by_columns(a_TILE, b_TILE);
const uint ROW_RUNS = by_rows(a_RUNS, b_RUNS), COLUMN_RUNS = by_columns(a_RUNS, b_RUNS);
const uint THREADS_DOWN = TILE_ROWS / 4u / ROW_RUNS;
const uint THREADS_ACROSS = TILE_COLUMNS / 4u / COLUMN_RUNS;
const uint TILES_DOWN = (ROWS - 1u) / TILE_ROWS + 1u;
const uint TILES_ACROSS = (COLUMNS - 1u) / TILE_COLUMNS + 1u;
const uint STEPS = (K - 1u) / TILE_K + 1u;

SUM4 sums[ROW_RUNS * 4u][COLUMN_RUNS];

void multiply(uint down, uint across)
{
    HOT for (uint k = 0u; k < TILE_K; k++) {
        SUM4 columns[COLUMN_RUNS];
        [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
            columns[j] = by_columns(a_tile, b_tile)[k * by_columns(a_PITCH, b_PITCH) +
                                                    j * THREADS_ACROSS + across];
        [[unroll]] for (uint i = 0u; i < ROW_RUNS; i++) {
            SUM4 rows =
                by_rows(a_tile, b_tile)[k * by_rows(a_PITCH, b_PITCH) + i * THREADS_DOWN + down];
            [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
                [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
                    sums[i * 4u + lane][j] += rows[lane] * columns[j];
        }
    }
}

void store_run(SUM4 run, uint batch, uint row, uint column)
{
    if (row >= ROWS || column >= COLUMNS)
        return;
#if Y_WIDTH == 4
    y_vec4 values;
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        values[lane] = result(run[lane], batch, ordered(row, column + lane));
    y_store4(y_at(batch, ordered(row, column)), values);
#else
    [[dont_unroll]] for (uint lane = 0u; lane < min(4u, COLUMNS - column); lane++)
        y_store(y_at(batch, ordered(row, column + lane)),
                result(run[lane], batch, ordered(row, column + lane)));
#endif
}

void main()
{
    uint group = group_number(), thread = gl_LocalInvocationIndex;
    uint batch = group / (TILES_DOWN * TILES_ACROSS), tile = group % (TILES_DOWN * TILES_ACROSS);
    if (batch >= BATCHES)
        return;
    // Groups that run together cover the shorter side, and so share the longer operand's tiles.
    uvec2 place = TILES_DOWN < TILES_ACROSS ? uvec2(tile % TILES_DOWN, tile / TILES_DOWN)
                                            : uvec2(tile / TILES_ACROSS, tile % TILES_ACROSS);
    uint first_row = place.x * TILE_ROWS, first_column = place.y * TILE_COLUMNS;
    uint down = thread / THREADS_ACROSS, across = thread % THREADS_ACROSS;

    [[unroll]] for (uint i = 0u; i < ROW_RUNS * 4u; i++)
        [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
            sums[i][j] = SUM4(0);
    a_start(thread, batch, by_rows(first_row, first_column));
    b_start(thread, batch, by_columns(first_row, first_column));

    // Each turn loads one step's tiles while it multiplies those of the step before.
    [[dont_unroll]] for (uint turn = 0u; turn <= STEPS; turn++) {
        if (turn < STEPS) {
            a_stage(thread, turn * TILE_K);
            b_stage(thread, turn * TILE_K);
        }
        if (turn > 0u)
            multiply(down, across);
        if (turn == STEPS)
            break;
        barrier();
        a_publish(thread);
        b_publish(thread);
        barrier();
    }

    HOT for (uint i = 0u; i < ROW_RUNS * 4u; i++)
        HOT for (uint j = 0u; j < COLUMN_RUNS; j++)
            store_run(sums[i][j], batch, first_row + (i / 4u * THREADS_DOWN + down) * 4u + i % 4u,
                      first_column + (j * THREADS_ACROSS + across) * 4u);
}
