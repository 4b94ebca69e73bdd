// Numbers the groups of a sealed pool's dynamic grids, so that each can find its record. Every
// group adds up chunks of records, and whichever ends last adds up the chunks. THREADS is DRX_CHUNK.

shared uvec2 sums[THREADS];
shared bool is_last;

// Gives the sum over the threads before this one, and leaves the total in the last of `sums`.
uvec2 sum_before(uvec2 value)
{
    uint thread = gl_LocalInvocationIndex;
    uvec2 sum = value;
    barrier();
    sums[thread] = sum;
    for (uint distance = 1; distance < THREADS; distance *= 2) {
        barrier();
        if (thread >= distance)
            sum = add64(sum, sums[thread - distance]);
        barrier();
        sums[thread] = sum;
    }
    barrier();
    return subtract64(sum, value);
}

// 0 for a unit that its shard does not reach, and for a grid that breaks a rule.
uvec3 grid_of(uint unit)
{
    uint bits = BLOCK(subject, DRX_BLOCK_SHARD_BITS), shard = unit & ((1 << bits) - 1);
    if (unit >> bits >= BLOCK(subject, DRX_BLOCK_COUNTS + shard))
        return uvec3(0);
    uint slot = BLOCK(subject, DRX_BLOCK_FIRST) + shard * BLOCK(subject, DRX_BLOCK_CAPACITY) +
                (unit >> bits);
    uint record = slot * BLOCK(subject, DRX_BLOCK_RECORD_WORDS);
    uint field = BLOCK(subject, DRX_BLOCK_GRID_FIELD), node = BLOCK(subject, DRX_BLOCK_NODE);
    bool is_short = (field & 4) != 0;
    uvec3 grid = uvec3(1);
    for (uint axis = 0; axis < (field & 3); axis++) {
        uint offset = (field >> 4) + axis * (is_short ? 2 : 4);
        uint word = MEMORY(record + offset / 4);
        grid[axis] = is_short ? (word >> (offset % 4 * 8)) & 0xFFFF : word;
    }
    for (uint axis = 0; axis < 3; axis++) {
        if (grid[axis] > BLOCK(subject, DRX_BLOCK_MAX_GRID + axis)) {
            raise(DRX_RULE_GRID, node, axis, grid[axis]);
            return uvec3(0);
        }
    }
    uvec2 groups = multiply64(uvec2(grid.x * grid.y, 0), grid.z);
    if (less64(groups, uvec2(1 << 24, 0)))
        return grid;
    raise(DRX_RULE_GRID_TOTAL, node, groups.y, groups.x);
    return uvec3(0);
}

void add_up_chunks(uint chunks, uint count)
{
    uint each = divide_up(count, THREADS);
    uint first = min(gl_LocalInvocationIndex * each, count), end = min(first + each, count);
    uvec2 sum = uvec2(0);
    for (uint chunk = first; chunk < end; chunk++)
        sum = add64(sum, uvec2(COHERENT(chunks + 2 * chunk), 0));
    sum = sum_before(sum);
    for (uint chunk = first; chunk < end; chunk++) {
        uint groups = COHERENT(chunks + 2 * chunk);
        COHERENT(chunks + 2 * chunk) = sum.x;
        COHERENT(chunks + 2 * chunk + 1) = sum.y;
        sum = add64(sum, uvec2(groups, 0));
    }
    if (gl_LocalInvocationIndex < 2) {
        uint part = sums[THREADS - 1][gl_LocalInvocationIndex];
        COHERENT(chunks + 2 * count + gl_LocalInvocationIndex) = part;
        BLOCK(subject, DRX_BLOCK_TOTAL + gl_LocalInvocationIndex) = part;
    }
}

void main()
{
    uint count = BLOCK(subject, DRX_BLOCK_CHUNK_COUNT);
    uint grids = BLOCK(subject, DRX_BLOCK_GRIDS), chunks = BLOCK(subject, DRX_BLOCK_CHUNKS);
    for (uint chunk = gl_WorkGroupID.x; chunk < count; chunk += gl_NumWorkGroups.x) {
        uint unit = chunk * DRX_CHUNK + gl_LocalInvocationIndex;
        uvec3 grid = grid_of(unit);
        MEMORY(grids + 2 * unit) = sum_before(uvec2(grid.x * grid.y * grid.z, 0)).x;
        MEMORY(grids + 2 * unit + 1) = grid.x | grid.y << 16;
        if (gl_LocalInvocationIndex == 0)
            COHERENT(chunks + 2 * chunk) = sums[THREADS - 1].x;
    }
    if (gl_LocalInvocationIndex == 0) {
        memoryBarrierBuffer();
        uint ticket = blocks + subject * DRX_BLOCK_WORDS + DRX_BLOCK_TICKET;
        is_last = atomicAdd(COHERENT(ticket), 1) + 1 == gl_NumWorkGroups.x;
        memoryBarrierBuffer();
    }
    barrier();
    memoryBarrierBuffer();
    if (is_last)
        add_up_chunks(chunks, count);
}
