// Pools the image x into y. The file before this one declares Pooled, read_place(), combine() and
// write_result().
//
// Each of a team's threads takes TAPS_EACH taps. Where TEAMS_ARE_RUNS, they are neighbours.

Pooled read_tap(uint position[RANK], uint tap)
{
    bool inside = TAPS % TEAM == 0u || tap < TAPS;
    uint place[RANK] = position;
    [[unroll]] for (int d = SPATIAL - 1; d >= 0; d--) {
        uint own = d == 0 ? tap : tap % WINDOW[d];
        place[d + 2] = position[d + 2] * STRIDES[d] + own * DILATIONS[d] - BEFORE[d];
        inside = inside && (PADDED == 0 || place[d + 2] < IMAGE[d]);
        tap /= WINDOW[d];
    }
    return read_place(place, inside);
}

// Eight taps are asked for at a time, or all of a small window's.
Pooled read_taps(uint position[RANK], uint member)
{
    Pooled pooled = read_tap(position, member);
    uint turn = 1u;
#if MANY_TAPS
    for (; turn <= TAPS_EACH - 8u; turn += 8u) {
        Pooled batch = read_tap(position, turn * TEAM + member);
        [[unroll]] for (uint i = 1u; i < 8u; i++)
            combine(batch, read_tap(position, (turn + i) * TEAM + member));
        combine(pooled, batch);
    }
    turn = TAPS_EACH - (TAPS_EACH - 1u) % 8u;
#endif
    [[unroll]] for (; turn < TAPS_EACH; turn++)
        combine(pooled, read_tap(position, turn * TEAM + member));
    return pooled;
}

#if TEAM > 1
shared Pooled partial[THREADS];

// The team's first thread gets the result. No slot is read after the last barrier but by its own
// thread, so the next turn may start at once.
Pooled combine_team(Pooled pooled, uint member)
{
    uint thread = gl_LocalInvocationID.x, apart = TEAMS_ARE_RUNS == 1 ? 1u : TEAMS;
    partial[thread] = pooled;
    barrier();
    [[unroll]] for (uint left = TEAM / 2u; left > 0u; left /= 2u) {
        if (member < left) {
            combine(pooled, partial[thread + left * apart]);
            partial[thread] = pooled;
        }
        barrier();
    }
    return pooled;
}
#endif

void main()
{
    if (group_number() >= GROUPS)
        return;
    uint thread = gl_LocalInvocationID.x;
    uint team = TEAMS_ARE_RUNS == 1 || TEAM == 1 ? thread / TEAM : thread % TEAMS;
    uint member = TEAMS_ARE_RUNS == 1 || TEAM == 1 ? thread % TEAM : thread / TEAMS;
    uint positions[TURNS][RANK];
    Pooled pooled[TURNS];
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
        positions[turn] = place_of(min(item_of(team, turn), ITEMS - 1u));
        pooled[turn] = read_taps(positions[turn], member);
    }
    [[unroll]] for (uint turn = 0u; turn < TURNS; turn++) {
#if TEAM > 1
        pooled[turn] = combine_team(pooled[turn], member);
#endif
        if (member == 0u && item_of(team, turn) < ITEMS)
            write_result(positions[turn], pooled[turn]);
    }
}
