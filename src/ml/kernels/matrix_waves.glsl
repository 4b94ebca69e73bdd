// A tile of the output on tensor cores, by KHR_cooperative_matrix. The group's waves stand
// WAVES_DOWN by WAVES_ACROSS, and SLICES deep: each takes its part of every step of TILE_K. A wave
// keeps its sums in fragments of FRAGMENT_M by FRAGMENT_N. SPLITS groups share a tile's steps.
//
// The planner defines rows() and columns(), which put a_ or b_ before a name.

const uint TILE_ROWS = rows(TILE), TILE_COLUMNS = columns(TILE);
const uint WAVE_ROWS = TILE_ROWS / WAVES_DOWN, WAVE_COLUMNS = TILE_COLUMNS / WAVES_ACROSS;
const uint DOWN = WAVE_ROWS / FRAGMENT_M, ACROSS = WAVE_COLUMNS / FRAGMENT_N;
const uint SLICE_K = TILE_K / SLICES, STEPS = (K - 1u) / TILE_K + 1u;
const uint TILES = ((ROWS - 1u) / TILE_ROWS + 1u) * ((COLUMNS - 1u) / TILE_COLUMNS + 1u);

#define Left coopmat<ELEMENT, gl_ScopeSubgroup, FRAGMENT_M, FRAGMENT_K, gl_MatrixUseA>
#define Right coopmat<ELEMENT, gl_ScopeSubgroup, FRAGMENT_K, FRAGMENT_N, gl_MatrixUseB>
#define Sums coopmat<SUM, gl_ScopeSubgroup, FRAGMENT_M, FRAGMENT_N, gl_MatrixUseAccumulator>
#define BY_ROW gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMN gl_CooperativeMatrixLayoutColumnMajor

uint batch, split, steps;
uvec2 corner;
uvec3 wave; // down, across and deep
Sums sums[DOWN][ACROSS];
Left lefts[2][DOWN];
Right rights[2][ACROSS];

void stage(uint step, bool ragged)
{
    a_stage(step * TILE_K, ragged);
    b_stage(step * TILE_K, ragged);
}

void load_fragments(uint set, uint k)
{
    k += wave.z * SLICE_K;
    HOT for (uint i = 0u; i < DOWN; i++)
        coopMatLoad(lefts[set][i], cells, rows(cell)(wave.x * WAVE_ROWS + i * FRAGMENT_M, k),
                    rows(PITCH) * CELLS, rows(K_MAJOR) ? BY_ROW : BY_COLUMN);
    HOT for (uint j = 0u; j < ACROSS; j++)
        coopMatLoad(rights[set][j], cells, columns(cell)(wave.y * WAVE_COLUMNS + j * FRAGMENT_N, k),
                    columns(PITCH) * CELLS, columns(K_MAJOR) ? BY_COLUMN : BY_ROW);
}

void multiply(uint set, uint first_row, uint end_row)
{
    HOT for (uint i = 0u; i < DOWN; i++)
        HOT for (uint j = 0u; j < ACROSS; j++)
            if (i >= first_row && i < end_row)
                sums[i][j] = coopMatMulAdd(lefts[set][i], rights[set][j], sums[i][j]);
}

// With OVERLAP, the step's last fragments are held back in set 1, so that the tensor cores have
// work while the next tiles are written and read.
void multiply_step()
{
#if OVERLAP
    HOT for (uint k = 0u; k < SLICE_K / FRAGMENT_K; k++) {
        load_fragments(k % 2u, k * FRAGMENT_K);
        multiply(1u - k % 2u, k == 0u ? DOWN / 2u : 0u, DOWN);
    }
#else
    HOT for (uint k = 0u; k < SLICE_K; k += FRAGMENT_K) {
        load_fragments(0u, k);
        multiply(0u, 0u, DOWN);
    }
#endif
}

// Multiplies the staged tiles, and if it `refills`, starts to load those of step `next`.
void take_step(bool refills, uint next)
{
    a_publish();
    b_publish();
#if OVERLAP
    if (refills)
        stage(next, false);
    multiply(1u, 0u, DOWN / 2u);
    barrier();
#else
    barrier();
    if (refills)
        stage(next, false);
#endif
    multiply_step();
    barrier();
}

// The loop has no branch, after which NVIDIA's compiler would copy the staged registers and so wait
// for their loads. The steps go backwards, so that only the first can pass K. Loading two steps
// ahead gains nothing there, as one counter tracks all the loads that outlast a turn of a loop.
void multiply_all()
{
    uint first = split * STEPS / SPLITS;
    steps = (split + 1u) * STEPS / SPLITS - first;
    stage(first + steps - 1u, K % TILE_K != 0u);
    HOT for (uint i = 0u; i < DOWN; i++) {
        lefts[1][i] = Left(0);
        HOT for (uint j = 0u; j < ACROSS; j++) {
            rights[1][j] = Right(0);
            sums[i][j] = Sums(0);
        }
    }
    if (STEPS > SPLITS)
        [[dont_unroll]] for (uint left = steps - 1u; left > 0u; left--)
            take_step(true, first + left - 1u);
    take_step(false, 0u);
#if OVERLAP
    multiply(1u, 0u, DOWN);
#endif
}

// Where a fragment keeps its elements is the driver's secret, so the sums leave through shared
// memory, in passes of one row of fragments from each wave. That also makes the stores wide.
const uint PASS_ROWS = WAVES_DOWN * FRAGMENT_M, PASS_PITCH = TILE_COLUMNS / 4u + 2u;

void spill(uint pass)
{
    uint row = wave.z * PASS_ROWS + wave.x * FRAGMENT_M;
    HOT for (uint i = 0u; i < DOWN; i++)
        if (i == pass)
            HOT for (uint j = 0u; j < ACROSS; j++)
                coopMatStore(sums[i][j], cells,
                             (row * PASS_PITCH + (wave.y * WAVE_COLUMNS + j * FRAGMENT_N) / 4u) * CELLS,
                             PASS_PITCH * CELLS, BY_ROW);
}

// The row within the pass, and the column, of a thread's run of `width`.
uvec2 run_place(uint turn, uint width)
{
    uint across = TILE_COLUMNS / width, number = thread + turn * THREADS;
    if (THREADS % across == 0u)
        return uvec2(thread / across + turn * (THREADS / across), thread % across * width);
    return uvec2(number / across, number % across * width);
}

uint tile_row(uint pass, uint row)
{
    return row / FRAGMENT_M * WAVE_ROWS + pass * FRAGMENT_M + row % FRAGMENT_M;
}

// Gives the run's row and column in the output, and whether there is such a run.
bool find_run(uint pass, uvec2 place, uint width, out uvec2 at)
{
    at = corner + uvec2(tile_row(pass, place.x), place.y);
    return (PASS_ROWS * TILE_COLUMNS / width % THREADS == 0u || place.x < PASS_ROWS) &&
           (ROWS % TILE_ROWS == 0u || at.x < ROWS) &&
           (COLUMNS % TILE_COLUMNS == 0u || at.y < COLUMNS);
}

// Four finished sums, from a column that is a multiple of 4.
SUM4 spilt(uint pass, uvec2 place)
{
    SUM4 four = SUM4(0);
    [[unroll]] for (uint slice = 0u; slice < SLICES; slice++) {
        uvec4 bits = get_chunk((slice * PASS_ROWS + place.x) * PASS_PITCH + place.y / 4u);
#if BYTES
        four += ivec4(bits);
#else
        four += uintBitsToFloat(bits);
#endif
    }
#if BYTES
    // The sum of (x - p)(y - q) is that of xy, less q times that of x, less p times that of y - q.
    uint row = tile_row(pass, place.x);
    int p = rows(shift)(batch, corner.x + row);
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++) {
        int q = columns(shift)(batch, corner.y + place.y + lane);
        four[lane] -= q * rows(total)(row) +
                      p * (columns(total)(place.y + lane) - int(steps * TILE_K) * q);
    }
#endif
    return four;
}

#define TURNS(width) ((PASS_ROWS * TILE_COLUMNS / (width) - 1u) / THREADS + 1u)

void store_pass(uint pass)
{
    uvec2 at;
#if !SPLIT && RUN > 1
    Pending runs[TURNS(RUN)];
    HOT for (uint turn = 0u; turn < TURNS(RUN); turn++)
        if (find_run(pass, run_place(turn, RUN), RUN, at))
            runs[turn] = fetch_run(batch, at.x, at.y);
#endif
    spill(pass);
    barrier();
#if SPLIT
    HOT for (uint turn = 0u; turn < TURNS(4u); turn++)
        if (find_run(pass, run_place(turn, 4u), 4u, at))
            Partial4(partial_address(split, batch, at.x, at.y)).sums =
                spilt(pass, run_place(turn, 4u));
#elif RUN > 1
    HOT for (uint turn = 0u; turn < TURNS(RUN); turn++) {
        uvec2 place = run_place(turn, RUN);
        if (!find_run(pass, place, RUN, at))
            continue;
        SUM4 fours[RUN / 4];
        [[unroll]] for (uint i = 0u; i < RUN / 4; i++)
            fours[i] = spilt(pass, place + uvec2(0u, 4u * i));
        store_run(batch, at.x, at.y, fours, runs[turn]);
    }
#else
    [[dont_unroll]] for (uint first = 0u; first < TURNS(1u); first += 4u)
        HOT for (uint turn = 0u; turn < 4u; turn++) {
            uvec2 place = run_place(first + turn, 1u);
            if (first + turn < TURNS(1u) && find_run(pass, place, 1u, at))
                store_one(batch, at.x, at.y, spilt(pass, place & uvec2(~0u, ~3u))[place.y % 4u]);
        }
#endif
}

// Groups are dealt out to the UNITS in turn, so those that far apart tend to share a unit and its
// cache. This gives them neighbouring tiles, which have an operand in common.
uint paired(uint group, uint count)
{
    const uint units = max(UNITS, 1u);
    uint place = group % (2u * units), first = group - place;
    uint pairs = clamp(count - first, units, 2u * units) - units;
    return first + (place >= units ? (place - units) * 2u + 1u : place + min(place, pairs));
}

void main()
{
    uint group = group_number();
    if (group >= BATCHES * SPLITS * TILES)
        return;
    group = paired(group, BATCHES * SPLITS * TILES);
    // The groups of a convolution that share pixels run together.
    batch = Y_ALONG_BATCH == 1 ? group % BATCHES : group / (SPLITS * TILES);
    group = Y_ALONG_BATCH == 1 ? group / BATCHES : group % (SPLITS * TILES);
    split = SPLIT == 1 ? group / TILES : 0u;
    corner = tile_corner(group % TILES, uvec2(TILE_ROWS, TILE_COLUMNS));
    thread = gl_LocalInvocationIndex;
    wave = uvec3(gl_SubgroupID / WAVES_ACROSS % WAVES_DOWN, gl_SubgroupID % WAVES_ACROSS,
                 SLICES > 1u ? gl_SubgroupID / (WAVES_ACROSS * WAVES_DOWN) : 0u);

    rows(start)(batch, corner.x);
    columns(start)(batch, corner.y);
    multiply_all();
    a_end();
    b_end();
    [[dont_unroll]] for (uint pass = 0u; pass < DOWN; pass++) {
        if (pass > 0u)
            barrier();
        store_pass(pass);
    }
}
