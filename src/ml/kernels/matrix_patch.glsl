// What a thread of matrix_vector.glsl holds of one operand: for each of TURNS, a patch of
// TENSOR_OWN lines by DEPTH steps of k. The planner puts the operand's name for each TENSOR, and
// defines:
//   TENSOR_LINES      M or N
//   TENSOR_ACROSS     threads of a group that have different lines
//   TENSOR_WIDTH      the elements in one load
//   TENSOR_ALONG_K    whether those lie along k, or from line to line

const uint TENSOR_GROUP_LINES = TENSOR_ACROSS * TENSOR_OWN;
const uint TENSOR_GROUPS = (TENSOR_LINES - 1u) / TENSOR_GROUP_LINES + 1u;
const uint TENSOR_LOAD_LINES = TENSOR_ALONG_K == 1 ? 1u : TENSOR_WIDTH;
const uint TENSOR_LOAD_DEPTH = TENSOR_WIDTH / TENSOR_LOAD_LINES;

Line TENSOR_lines[TENSOR_OWN];
TENSOR_t TENSOR_zeros[TENSOR_OWN];
uvec4 TENSOR_patch[TURNS][TENSOR_OWN / TENSOR_LOAD_LINES][DEPTH / TENSOR_LOAD_DEPTH];
TENSOR_Levels TENSOR_patch_levels[TURNS][TENSOR_OWN];

// An instruction that does two bit operations has room for one constant. So an element's mask is
// made from what a compiler takes for a thread's own variable, though it is always the same.
uint TENSOR_mask;

// Lines past the end repeat the last ones; their sums are never stored.
void TENSOR_start(uint batch, uint first)
{
#if TENSOR_DEQUANTIZES
    TENSOR_mask = (1u << TENSOR_BITS) - 1u + gl_LocalInvocationIndex * (gl_NumWorkGroups.z - 1u);
#endif
    [[unroll]] for (uint i = 0u; i < TENSOR_OWN; i++) {
        uint lane = i % TENSOR_LOAD_LINES, line = first + i - lane;
        if (TENSOR_LINES % TENSOR_GROUP_LINES != 0u)
            line = min(line, TENSOR_LINES - TENSOR_LOAD_LINES);
        TENSOR_lines[i] = TENSOR_line(batch, line + lane);
        TENSOR_zeros[i] = TENSOR_zero_point(TENSOR_lines[i]);
    }
}

// A patch that is not `inside` counts as zeros.
void TENSOR_load_patch(uint turn, uint k, bool inside)
{
    [[unroll]] for (uint i = 0u; i < TENSOR_OWN / TENSOR_LOAD_LINES; i++)
        [[unroll]] for (uint d = 0u; d < DEPTH / TENSOR_LOAD_DEPTH; d++) {
            uint at;
            TENSOR_find(TENSOR_lines[i * TENSOR_LOAD_LINES], k + d * TENSOR_LOAD_DEPTH, at);
            TENSOR_patch[turn][i][d] = inside ? TENSOR_read_run(at, TENSOR_WIDTH) : uvec4(0u);
        }
    [[unroll]] for (uint i = 0u; i < TENSOR_OWN; i++)
        TENSOR_patch_levels[turn][i] =
            inside ? TENSOR_levels(TENSOR_lines[i], TENSOR_zeros[i], k) : TENSOR_NO_LEVELS;
}

// One that is dequantised lacks its scale, which the whole depth shares.
SUM TENSOR_patch_term(uint turn, uint i, uint d)
{
    uvec4 run = TENSOR_patch[turn][i / TENSOR_LOAD_LINES][d / TENSOR_LOAD_DEPTH];
    uint lane = i % TENSOR_LOAD_LINES + d % TENSOR_LOAD_DEPTH;
    TENSOR_Levels levels = TENSOR_patch_levels[turn][i];
#if TENSOR_DEQUANTIZES
    // Converting an integer is slow. Instead the element stays where it is in its half of the word,
    // and becomes the mantissa of that power of two in which its lowest bit counts 1. A flipped
    // sign bit makes it unsigned. The difference is exact.
    const uint sign = TENSOR_IS_SIGNED << TENSOR_BITS - 1;
    uint bit = lane * TENSOR_BITS, place = bit % 16u, power = 150u - place << 23;
    uint element = run[bit / 32u] >> (bit & 16u) & TENSOR_mask << place;
    precise float zero = uintBitsToFloat(power) + float(int(levels.zero) + int(sign));
    precise float level = uintBitsToFloat(element ^ (power | sign << place)) - zero;
    return level;
#else
    return TENSOR_term(run, lane, levels);
#endif
}
