// Blocks of cooperative matrices, and the three things that attention needs beyond products: each
// element's place, a row's greatest or sum, and a result as the left side of the next product.
// NV_cooperative_matrix2 does them IN_REGISTERS. Without it they pass through shared memory, for
// nothing says which elements a thread holds, only that all blocks of one type agree.

const uint THREADS = WAVES * WAVE_SIZE;
layout(local_size_x = THREADS) in;

#define Block coopmat<float, gl_ScopeSubgroup, UNIT_M, UNIT_N, gl_MatrixUseAccumulator>
#define Halves coopmat<float16_t, gl_ScopeSubgroup, UNIT_M, UNIT_N, gl_MatrixUseAccumulator>
#define Left coopmat<float16_t, gl_ScopeSubgroup, UNIT_M, UNIT_K, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, UNIT_K, UNIT_N, gl_MatrixUseB>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor

// Lavapipe takes a wave's barrier for the group's, which breaks where waves meet different numbers
// of them. Its waves run in lockstep, so there they need only the memory barrier.
#if SOFTWARE
#define wave_barrier subgroupMemoryBarrierShared
#else
#define wave_barrier subgroupBarrier
#endif

// Over the elements that this thread holds.
#define EACH_ELEMENT(block) HOT for (int i = 0; i < block.length(); i++)

// The leading 11 bits, which a float16 holds exactly.
float leading_part(float weight)
{
    return uintBitsToFloat(floatBitsToUint(weight) & 0xffffe000u);
}

// A weight is the sum of WEIGHT_PARTS float16 numbers.
float weight_part(float weight, uint part)
{
    return WEIGHT_PARTS == 1u ? weight
           : part == 0u       ? leading_part(weight)
                              : weight - leading_part(weight);
}

#if IN_REGISTERS

// Sets each element to function(row, column, element, corner).
#define MAP(block, function, corner) coopMatPerElementNV(block, block, function, corner)

void prepare_blocks()
{
}

float greater_of(const in float a, const in float b)
{
    return max(a, b);
}

float sum_of(const in float a, const in float b)
{
    return a + b;
}

// Gives every element its row's greatest, or sum.
Block fold_rows(Block block, bool greatest)
{
    Block folded;
    if (greatest)
        coopMatReduceNV(folded, block, gl_CooperativeMatrixReduceRowNV, greater_of);
    else
        coopMatReduceNV(folded, block, gl_CooperativeMatrixReduceRowNV, sum_of);
    return folded;
}

#else

const uint FOLD_PITCH = UNIT_N + 4u, FOLD_ROOM = UNIT_M * FOLD_PITCH;
shared float folding[WAVES * FOLD_ROOM];

Block places; // row * UNIT_N + column

#define row_held(i) (uint(places[i]) / UNIT_N)
#define column_held(i) (uint(places[i]) % UNIT_N)
#define MAP(block, function, corner)                                                               \
    EACH_ELEMENT(block) block[i] = function(row_held(i), column_held(i), block[i], corner)

void prepare_blocks()
{
    uint start = gl_SubgroupID * FOLD_ROOM;
    for (uint at = gl_SubgroupInvocationID; at < UNIT_M * UNIT_N; at += WAVE_SIZE)
        folding[start + at] = float(at);
    wave_barrier();
    coopMatLoad(places, folding, start, UNIT_N, BY_ROWS);
}

Block fold_rows(Block block, bool greatest)
{
    uint start = gl_SubgroupID * FOLD_ROOM;
    wave_barrier();
    coopMatStore(block, folding, start, FOLD_PITCH, BY_ROWS);
    wave_barrier();
    for (uint row = gl_SubgroupInvocationID; row < UNIT_M; row += WAVE_SIZE) {
        uint at = start + row * FOLD_PITCH;
        float folded = folding[at];
        [[unroll]] for (uint column = 1u; column < UNIT_N; column++)
            folded = greatest ? max(folded, folding[at + column]) : folded + folding[at + column];
        folding[at] = folded;
    }
    wave_barrier();
    EACH_ELEMENT(block) block[i] = folding[start + row_held(i) * FOLD_PITCH];
    return block;
}

#endif

// On NVIDIA's GPUs so far, a thread's element i is in the same row as its element i & 4. Then two
// elements can stand for all in a block of one number for each row, which saves registers and
// exponentials. Nothing promises that layout, so each thread looks; the compiler knows the answer.
bool paired;

#define stand_in(i) ((i) & 4)

float row_bits(const in uint row, const in uint column, const in float value, const in uint one)
{
    return uintBitsToFloat(one | row);
}

void find_pairs()
{
    paired = false;
#if IN_REGISTERS
    Block rows = Block(0.0);
    MAP(rows, row_bits, floatBitsToUint(1.0));
    uint differences = 0u;
    EACH_ELEMENT(rows) differences |= floatBitsToUint(rows[i]) ^ floatBitsToUint(rows[stand_in(i)]);
    paired = differences == 0u;
#endif
}

// Of a block that is the same along each row, reads only the elements that stand for the rest.
Block by_row(Block block)
{
#if IN_REGISTERS
    EACH_ELEMENT(block) block[i] = paired ? block[stand_in(i)] : block[i];
#endif
    return block;
}

// Of a block whose sums are in those elements, reads only them.
Block as_gathered(Block block)
{
#if IN_REGISTERS
    EACH_ELEMENT(block) block[i] = paired && i != stand_in(i) ? 0.0 : block[i];
#endif
    return block;
}

// A block with the same sum in each row, in only those elements.
Block gathered(Block block)
{
#if IN_REGISTERS
    EACH_ELEMENT(block) block[stand_in(i)] += paired && i != stand_in(i) ? block[i] : -0.0;
#endif
    return as_gathered(block);
}

// The blocks of weights that make one left side.
const uint STEP_BLOCKS = UNIT_K / UNIT_N;

#if IN_REGISTERS

void weights_to_left(Block weights[STEP_BLOCKS], out Left parts[WEIGHT_PARTS])
{
    [[unroll]] for (uint part = 0u; part < WEIGHT_PARTS; part++) {
        Block own = weights[0];
        EACH_ELEMENT(own) own[i] = weight_part(own[i], part);
        parts[part] = Left(own);
    }
}

#else

const uint LEFT_PITCH = UNIT_K + 8u, LEFT_ROOM = UNIT_M * LEFT_PITCH;
shared float16_t lefts[WAVES * WEIGHT_PARTS * LEFT_ROOM];

void weights_to_left(Block weights[STEP_BLOCKS], out Left parts[WEIGHT_PARTS])
{
    uint start = gl_SubgroupID * WEIGHT_PARTS * LEFT_ROOM;
    wave_barrier();
    [[unroll]] for (uint block = 0u; block < STEP_BLOCKS; block++)
        EACH_ELEMENT(places) {
            uint at = start + row_held(i) * LEFT_PITCH + block * UNIT_N + column_held(i);
            [[unroll]] for (uint part = 0u; part < WEIGHT_PARTS; part++)
                lefts[at + part * LEFT_ROOM] = float16_t(weight_part(weights[block][i], part));
        }
    wave_barrier();
    [[unroll]] for (uint part = 0u; part < WEIGHT_PARTS; part++)
        coopMatLoad(parts[part], lefts, start + part * LEFT_ROOM, LEFT_PITCH, BY_ROWS);
}

#endif
