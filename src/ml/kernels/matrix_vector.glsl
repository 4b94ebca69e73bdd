// A matrix by one vector, or by a few. The matrix is read once, straight into registers, and time
// goes by how many loads are in flight. A thread has all of the vectors and some of the matrix's
// lines; PARTS threads share those, and take turns along k. The planner defines:
//   PARTS_ADJACENT    whether they are neighbours, as for a matrix that runs along k
//   WAVE              the size of a wave, or 1 to do without
//   SHUFFLES          how many bits of a part's number lie within a wave
//   SPLITS            groups that share the rounds; if SPLIT, matrix_sides.glsl says where sums go
//   SPAN_ROUNDS       if HAS_SPANS, the rounds that a thread sums apart from the others
//   SPAN_TEAMS        if MANY_TEAMS, the same for the teams' sums
// Those two flags are macros, as even dead code for spans cost 4-bit weights a quarter on NVIDIA.

layout(local_size_x = THREADS) in;

const uint ACROSS = THREADS / PARTS, PART_STRIDE = PARTS_ADJACENT == 1 ? 1u : ACROSS;
const uint SUMS = a_OWN * b_OWN, GROUP_SUMS = ACROSS * SUMS, TEAMS = PARTS >> SHUFFLES;
const uint TURN_K = PARTS * DEPTH, ROUND_K = TURNS * TURN_K;

SUM sums[SUMS];
shared SUM team_sums[TEAMS * GROUP_SUMS];

void multiply(uint turn)
{
    [[unroll]] for (uint j = 0u; j < b_OWN; j++)
        [[unroll]] for (uint i = 0u; i < a_OWN; i++) {
#if b_DEQUANTIZES
            float few = a_patch_term(turn, i, 0u) * b_patch_term(turn, j, 0u);
            [[unroll]] for (uint d = 1u; d < DEPTH; d++)
                few += a_patch_term(turn, i, d) * b_patch_term(turn, j, d);
            sums[i * b_OWN + j] += few * b_patch_levels[turn][j].scale;
#else
            [[unroll]] for (uint d = 0u; d < DEPTH; d++)
                sums[i * b_OWN + j] += a_patch_term(turn, i, d) * b_patch_term(turn, j, d);
#endif
        }
}

// All of a round's loads start before any is used. `length` is a constant.
void add_round(uint first_k, uint length, uint part)
{
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++)
        if (turn * TURN_K < length) {
            uint k = turn * TURN_K + part * DEPTH;
            bool inside = (turn + 1u) * TURN_K <= length || k < length;
            a_load_patch(turn, first_k + k, inside);
            b_load_patch(turn, first_k + k, inside);
        }
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++)
        if (turn * TURN_K < length)
            multiply(turn);
}

#if HAS_SPANS
void add_spans(uint first, uint part)
{
    [[dont_unroll]] for (; first < K / ROUND_K; first += SPAN_ROUNDS * SPLITS) {
        SUM before[SUMS] = sums;
        [[unroll]] for (uint i = 0u; i < SUMS; i++)
            sums[i] = SUM(0);
        uint end = min(first + SPAN_ROUNDS * SPLITS, K / ROUND_K);
        [[dont_unroll]] for (uint round = first; round < end; round += SPLITS)
            add_round(round * ROUND_K, ROUND_K, part);
        [[unroll]] for (uint i = 0u; i < SUMS; i++)
            sums[i] += before[i];
    }
}
#endif

// Adds up the parts that share a wave, a team, and leaves their sums in shared memory. While the
// sums are even in number, two threads each take half of them, so that few shuffles are needed.
void publish(uint part, uint across)
{
    uint count = SUMS, first = 0u;
    bool keeps = true;
#if WAVE > 1
    [[unroll]] for (uint level = 0u; level < SHUFFLES; level++) {
        bool upper = (part >> level & 1u) == 1u, halves = count % 2u == 0u;
        count = halves ? count / 2u : count;
        uint other = halves ? count : 0u;
        [[unroll]] for (uint i = 0u; i < SUMS; i++)
            if (i < count) {
                SUM low = sums[i], high = sums[min(i + other, SUMS - 1u)];
                sums[i] = (upper ? high : low) +
                          subgroupShuffleXor(upper ? low : high, PART_STRIDE << level);
            }
        first += upper ? other : 0u;
        keeps = keeps && (halves || !upper);
    }
#endif
    [[unroll]] for (uint i = 0u; i < SUMS; i++)
        if (i < count && keeps)
            team_sums[(part >> SHUFFLES) * GROUP_SUMS + across * SUMS + first + i] = sums[i];
}

// The first row and column of a thread.
uvec2 corner_of(uint group, uint across)
{
    return uvec2(group % a_GROUPS * a_GROUP_LINES + across % a_ACROSS * a_OWN,
                 group % b_GROUPS * b_GROUP_LINES + across % b_ACROSS * b_OWN);
}

void main()
{
    uint group = group_number(), batch = group / (a_GROUPS * b_GROUPS) % BATCHES;
    uint split = group / (a_GROUPS * b_GROUPS * BATCHES);
    if (split >= SPLITS)
        return;
#if WAVE > 1
    uint thread = gl_SubgroupID * WAVE + gl_SubgroupInvocationID;
#else
    uint thread = gl_LocalInvocationIndex;
#endif
    uint part = thread / PART_STRIDE % PARTS;
    uint across = PARTS_ADJACENT == 1 ? thread / PARTS : thread % ACROSS;
    a_start(batch, corner_of(group, across).x);
    b_start(batch, corner_of(group, across).y);

    [[unroll]] for (uint i = 0u; i < SUMS; i++)
        sums[i] = SUM(0);
    uint first_round = SPLITS > 1u ? split : 0u;
#if !HAS_SPANS
    [[dont_unroll]] for (uint round = first_round; round < K / ROUND_K; round += SPLITS)
        add_round(round * ROUND_K, ROUND_K, part);
#endif
    if (split == SPLITS - 1u || SPLITS == 1u)
        add_round(K - K % ROUND_K, K % ROUND_K, part);
#if HAS_SPANS
    add_spans(first_round, part); // after the rest, which is then a span of its own
#endif
    publish(part, across);
    barrier();

    [[dont_unroll]] for (uint first = 0u; first < GROUP_SUMS; first += THREADS) {
        uint number = first + thread;
        if (number >= GROUP_SUMS)
            return;
#if MANY_TEAMS
        SUM sum = SUM(0);
        [[dont_unroll]] for (uint span = 0u; span < TEAMS; span += SPAN_TEAMS) {
            SUM few = team_sums[span * GROUP_SUMS + number];
            HOT for (uint team = 1u; team < SPAN_TEAMS; team++)
                few += team_sums[(span + team) * GROUP_SUMS + number];
            sum += few;
        }
#else
        SUM sum = team_sums[number];
        HOT for (uint team = 1u; team < TEAMS; team++)
            sum += team_sums[team * GROUP_SUMS + number];
#endif
        uvec2 at = corner_of(group, number / SUMS) + uvec2(number % SUMS / b_OWN, number % b_OWN);
        if (at.x >= M || at.y >= N)
            continue;
#if SPLIT
        at = uvec2(as_m_n(at.x, at.y));
        Partial(partial_address(split, batch, at.x, at.y)).sum = sum;
#else
        y_store(y_at(batch, at.x, at.y), result(sum, batch, at.x, at.y));
#endif
    }
}
