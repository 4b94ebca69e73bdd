// Shares ITEMS pieces of work among GROUPS groups of THREADS threads. TEAM threads work on each
// piece, and take TURNS pieces in all. A group's share is a power of two, so no number passes 2^32.

layout(local_size_x = THREADS) in;

#define TEAMS uint(THREADS / TEAM)

// The piece that a team takes on a turn. It may lie past the end.
uint item_of(uint team, uint turn)
{
    return (group_number() * TURNS + turn) * TEAMS + team;
}

// For teams of one. Past the end the last piece is taken again, so that no read needs a branch.
uint clamped_item(uint turn)
{
    return min(item_of(gl_LocalInvocationID.x, turn), ITEMS - 1u);
}

bool has_item(uint turn)
{
    return item_of(gl_LocalInvocationID.x, turn) < ITEMS;
}

bool is_finite(float x)
{
    return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u;
}

// The order of maxima: NaN beats every number, and nothing beats its equal.
bool beats(float challenger, float holder)
{
    return !is_nan(holder) && (is_nan(challenger) || challenger > holder);
}

// Between two values. With no share, the second does not count, even if it is not finite.
#define blend(first, second, share) \
    ((share) == 0.0 ? (first) : (first) * (1.0 - (share)) + (second) * (share))

#define OFFSET4(stride, batch, channel, row, column) \
    ((batch) * stride(0) + (channel) * stride(1) + (row) * stride(2) + (column) * stride(3))
