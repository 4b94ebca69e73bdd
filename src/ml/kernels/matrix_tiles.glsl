// A group computes one tile of the output, and a thread keeps a block of it in registers.
//
// The tile's columns run the way that the output does in memory: along m if Y_ALONG_M, else along
// n. A thread's rows and columns come in runs of four, spread evenly over the tile, so that
// neighbouring threads read neighbouring vectors of shared memory and write neighbouring outputs.
// The planner defines a_RUNS and b_RUNS, a thread's runs; Y_WIDTH, the elements in one store; DOTS,
// for packed dot products of bytes; AHEAD, as add_steps() says; and BUFFERS, the tiles that shared
// memory holds of each operand, of which a second saves a barrier.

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
const uint STEP_K = TILE_K * (DOTS == 1 ? 4u : 1u), STEPS = (K - 1u) / STEP_K + 1u;

SUM4 sums[ROW_RUNS * 4u][COLUMN_RUNS];

// What a thread multiplies for one k.
struct Factors {
    SUM4 rows[ROW_RUNS], columns[COLUMN_RUNS];
};

Factors factors_at(uint side, uint k, uint down, uint across)
{
    Factors factors;
    [[unroll]] for (uint i = 0u; i < ROW_RUNS; i++)
        factors.rows[i] = by_rows(a_run, b_run)(side, k, i * THREADS_DOWN + down);
    [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
        factors.columns[j] = by_columns(a_run, b_run)(side, k, j * THREADS_ACROSS + across);
    return factors;
}

#if DOTS
// The sum of (r - r0)(c - c0) is that of rc, less c0 times that of r, less r0 times that of c - c0.
// Sums wrap, so it is exact wherever the result fits.
#define row_t by_rows(a_t, b_t)
#define column_t by_columns(a_t, b_t)
const int ONES = 0x1010101;
Factors totals;

int dot_bytes(int row, int column)
{
    return int(dotPacked4x8EXT(row_t(row), column_t(column)));
}

void multiply(Factors factors)
{
    [[unroll]] for (uint i = 0u; i < ROW_RUNS * 4u; i++) {
        int row = factors.rows[i / 4u][i % 4u];
        totals.rows[i / 4u][i % 4u] += dot_bytes(row, ONES);
        [[unroll]] for (uint j = 0u; j < COLUMN_RUNS * 4u; j++)
            sums[i][j / 4u][j % 4u] += dot_bytes(row, factors.columns[j / 4u][j % 4u]);
    }
    [[unroll]] for (uint j = 0u; j < COLUMN_RUNS * 4u; j++)
        totals.columns[j / 4u][j % 4u] += dot_bytes(ONES, factors.columns[j / 4u][j % 4u]);
}

SUM4 run_of(uint i, uint j, uint batch, uint row, uint column)
{
    SUM4 run = sums[i][j];
#if a_zero_PRESENT || b_zero_PRESENT
    Line line = by_rows(a_line, b_line)(batch, row);
    int row_zero = int(by_rows(a_zero_point, b_zero_point)(line));
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++) {
        line = by_columns(a_line, b_line)(batch, min(column + lane, COLUMNS - 1u));
        int column_zero = int(by_columns(a_zero_point, b_zero_point)(line));
        run[lane] -= column_zero * totals.rows[i / 4u][i % 4u] +
                     row_zero * (totals.columns[j][lane] - column_zero * int(STEPS * STEP_K));
    }
#endif
    return run;
}
#else
#define run_of(i, j, batch, row, column) sums[i][j]

void multiply(Factors factors)
{
    [[unroll]] for (uint i = 0u; i < ROW_RUNS * 4u; i++)
        [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
            sums[i][j] += factors.rows[i / 4u][i % 4u] * factors.columns[j];
}
#endif

void stage(uint thread, uint step, bool whole)
{
    a_stage(thread, step * TILE_K, whole);
    b_stage(thread, step * TILE_K, whole);
}

void publish(uint thread, uint side)
{
    if (BUFFERS == 1u)
        barrier();
    a_publish(thread, side);
    b_publish(thread, side);
    barrier();
}

// Each turn loads one step's tiles while it multiplies those of the step before.
#if AHEAD
// Factors are read one k ahead too, so a barrier is followed by products that need not wait. The
// last step, which alone may pass K, is taken first; and the last turn loads one again, in vain.
void add_steps(uint thread, uint down, uint across)
{
    stage(thread, STEPS - 1u, K % STEP_K == 0u);
    publish(thread, 0u);
    Factors next = factors_at(0u, 0u, down, across);
    [[dont_unroll]] for (uint turn = 0u; turn < STEPS; turn++) {
        if (STEPS > 1u)
            stage(thread, min(turn, STEPS - 2u), true);
        HOT for (uint k = 1u; k < TILE_K; k++) {
            Factors now = next;
            next = factors_at(turn % BUFFERS, k, down, across);
            multiply(now);
        }
        publish(thread, (turn + 1u) % BUFFERS);
        Factors now = next;
        next = factors_at((turn + 1u) % BUFFERS, 0u, down, across);
        multiply(now);
    }
}
#else
void add_steps(uint thread, uint down, uint across)
{
    [[dont_unroll]] for (uint turn = 0u; turn <= STEPS; turn++) {
        if (turn < STEPS)
            stage(thread, turn, K % STEP_K == 0u);
        if (turn > 0u)
            HOT for (uint k = 0u; k < TILE_K; k++)
                multiply(factors_at((turn - 1u) % BUFFERS, k, down, across));
        if (turn == STEPS)
            break;
        publish(thread, turn % BUFFERS);
    }
}
#endif

void store_run(uint i, uint j, uint batch, uint row, uint column)
{
    if (row >= ROWS || column >= COLUMNS)
        return;
    SUM4 run = run_of(i, j, batch, row, column);
#if Y_WIDTH == 4
    y_vec4 values;
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        values[lane] = result(run[lane], batch, ordered(row, column + lane));
    y_store4(y_at(batch, ordered(row, column)), values);
#else
    HOT for (uint lane = 0u; lane < 4u; lane++)
        if (column + lane < COLUMNS)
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
    // 32 neighbours cover 4 x 8 runs, and four of them 2 x 2: the pattern that shared memory serves
    // in the fewest turns.
    uint patch_down = thread / 32u / (THREADS_ACROSS / 8u);
    uint patch_across = thread / 32u % (THREADS_ACROSS / 8u);
    uint down = patch_down * 4u + (thread >> 3 & 2u) + (thread >> 1 & 1u);
    uint across = patch_across * 8u + (thread >> 1 & 6u) + (thread & 1u);

    [[unroll]] for (uint i = 0u; i < ROW_RUNS * 4u; i++)
        [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
            sums[i][j] = SUM4(0);
#if DOTS
    [[unroll]] for (uint i = 0u; i < ROW_RUNS; i++)
        totals.rows[i] = SUM4(0);
    [[unroll]] for (uint j = 0u; j < COLUMN_RUNS; j++)
        totals.columns[j] = SUM4(0);
#endif
    a_start(thread, batch, by_rows(first_row, first_column));
    b_start(thread, batch, by_columns(first_row, first_column));

    add_steps(thread, down, across);

    HOT for (uint i = 0u; i < ROW_RUNS * 4u; i++)
        HOT for (uint j = 0u; j < COLUMN_RUNS; j++)
            store_run(i, j, batch, first_row + (i / 4u * THREADS_DOWN + down) * 4u + i % 4u,
                      first_column + (j * THREADS_ACROSS + across) * 4u);
}
