// What a lowered node asks of the scheduler. Lowering uses only these:
//
//   drx_records                          a run of slots, `count` long
//   drx_slot(records, i)                 the index of record i in its type's buffer
//   drx_take_thread(output, member, n)   n records for this thread; `member` is 0 but in an array
//   drx_take_group(output, member, n)    n records for the group; all of its threads call it
//   drx_is_valid(output, member), drx_remaining_levels(), drx_finished_sharing()
//   DRX_GROUP_X, DRX_GROUP_Y, DRX_GROUP_Z    the compute shader's [numthreads]
//   drx_begin(SV_GroupID, SV_GroupIndex)     called first; the node runs if it gives true
//   drx_input, drx_group_id                  after that, its records and its place in their grid
//
// Before this file come graph_words.h and the node's own constants, from node_constants.c.

struct drx_records {
    uint first;
    uint count;
};

struct drx_launch_block {
    uint4 drx_words[8];
};

ConstantBuffer<drx_launch_block> drx_launch : register(b0, space2147420000);
// Three views of all the backing memory.
StructuredBuffer<uint4> drx_rows : register(t0, space2147420000);
StructuredBuffer<uint2> drx_pairs : register(t1, space2147420000);
globallycoherent RWStructuredBuffer<uint> drx_state : register(u0, space2147420000);

static drx_records drx_input;
static uint3 drx_group_id;
static uint drx_group;       // its number in this dispatch
static uint drx_grid_groups; // in its record's grid
static uint drx_elections;

uint drx_block(uint word)
{
    return drx_launch.drx_words[word / 4][word % 4];
}

// A group shares a count for each budget, a ticket and a word to pass on.
#define DRX_SHARED_TICKET DRX_BUDGETS
#define DRX_SHARED_VALUE (DRX_BUDGETS + 1)
#define DRX_SHARED_WORDS (DRX_BUDGETS + 2)
#if DRX_IS_THREAD
static uint drx_spent[DRX_BUDGETS + 1];
#elif DRX_USES_SCRATCH // the node's own groupshared memory leaves no room
#define DRX_SHARED(i) drx_state[drx_block(DRX_BLOCK_SCRATCH) + drx_group * DRX_SHARED_WORDS + (i)]
#define DRX_SYNC AllMemoryBarrierWithGroupSync
#else
groupshared uint drx_shared[DRX_SHARED_WORDS];
#define DRX_SHARED(i) drx_shared[i]
#define DRX_SYNC GroupMemoryBarrierWithGroupSync
#endif

// Slot 0 of every type is spare memory that takes stray writes.
uint drx_slot(drx_records records, uint i)
{
    uint slot = records.first + i; // && would branch at every access
    return uint(i < records.count) & uint(records.first != 0) ? slot : 0;
}

void drx_fault(uint rule, uint part, uint value)
{
    uint earlier;
    InterlockedCompareExchange(drx_state[DRX_AT_FAULT + DRX_FAULT_RULE], 0, rule, earlier);
    if (earlier == 0) {
        drx_state[DRX_AT_FAULT + DRX_FAULT_NODE] = drx_block(DRX_BLOCK_NODE);
        drx_state[DRX_AT_FAULT + DRX_FAULT_PART] = part;
        drx_state[DRX_AT_FAULT + DRX_FAULT_VALUE] = value;
    }
}

uint drx_remaining_levels()
{
    return drx_block(DRX_BLOCK_LEVELS);
}

// DRX_NONE where there is no such node, or no level left.
uint drx_pool_of(uint output, uint member)
{
    uint pool = drx_target(output, member);
    return pool == DRX_SELF ? drx_block(DRX_BLOCK_NEXT_POOL) : pool;
}

bool drx_is_valid(uint output, uint member)
{
    return drx_pool_of(output, member) != DRX_NONE;
}

// Gives the count, or 0 after a fault.
uint drx_check(uint output, uint member, uint count)
{
    uint rule = 0;
    if (count > drx_max_records(output))
        rule = DRX_RULE_BUDGET;
    else if (count != 0 && !drx_is_valid(output, member))
        rule = drx_target(output, member) == DRX_SELF ? DRX_RULE_RECURSION : DRX_RULE_TARGET;
    if (rule == 0)
        return count;
    drx_fault(rule, output, rule == DRX_RULE_BUDGET ? count : member);
    return 0;
}

bool drx_spend(uint output, uint count)
{
    uint budget = drx_budget(output), before;
#if DRX_IS_THREAD
    before = drx_spent[budget];
    drx_spent[budget] = before + count;
#else
    InterlockedAdd(DRX_SHARED(budget), count, before);
#endif
    if (before + count <= drx_max_records(output))
        return true;
    drx_fault(DRX_RULE_BUDGET, output, before + count);
    return false;
}

// The first of `count` new slots. The planner has left room for every group's budget.
uint drx_append(uint output, uint pool, uint count)
{
    uint row = (DRX_AT_POOLS + pool * DRX_POOL_WORDS) / 4, before;
    uint4 about = drx_rows[row];
    uint capacity = about[DRX_POOL_CAPACITY];
    uint shard = drx_group & ((1U << about[DRX_POOL_SHARD_BITS]) - 1);
    InterlockedAdd(drx_state[about[DRX_POOL_COUNTERS] + shard * DRX_SHARD_PITCH], count, before);
    if (before > capacity || count > capacity - before)
        return 0;
    uint at = shard * capacity + before;
    if (drx_is_tracked(output))
        for (uint i = 0; i < count; i++)
            drx_state[drx_rows[row + 1][DRX_POOL_ARRIVALS % 4] + at + i] = 0;
    return about[DRX_POOL_FIRST] + at;
}

// The lanes that ask of one pool together: the first of them takes for all.
struct drx_share {
    uint before;
    uint total;
    uint leader;
};

drx_share drx_share_of(uint output, uint count)
{
    drx_share share;
    uint4 asking = WaveActiveBallot(count != 0);
    share.leader = asking.x != 0   ? firstbitlow(asking.x)
                   : asking.y != 0 ? 32 + firstbitlow(asking.y)
                   : asking.z != 0 ? 64 + firstbitlow(asking.z)
                   : asking.w != 0 ? 96 + firstbitlow(asking.w)
                                   : WaveGetLaneIndex();
    if (drx_max_records(output) == 1) {
        share.before = WavePrefixCountBits(count != 0);
        share.total = WaveActiveCountBits(count != 0);
    } else {
        share.before = WavePrefixSum(count);
        share.total = WaveActiveSum(count);
    }
    return share;
}

// Joins the lanes of the first few pools. Where a wave has more, its lanes seldom share one.
drx_share drx_share_by_pool(uint output, uint pool, uint count)
{
    drx_share share = {0, count, WaveGetLaneIndex()};
    bool waiting = count != 0;
    for (uint round = 0; round < 4 && WaveActiveAnyTrue(waiting); round++) {
        uint chosen = WaveActiveMin(waiting ? pool : DRX_NONE);
        bool joins = waiting && pool == chosen;
        drx_share joined = drx_share_of(output, joins ? count : 0);
        if (joins) {
            share = joined;
            waiting = false;
        }
    }
    return share;
}

// Real shaders call this after some threads have returned, so it has no barrier.
drx_records drx_take_thread(uint output, uint member, uint wanted)
{
    uint count = drx_check(output, member, wanted);
#if DRX_IS_THREAD
    if (!drx_spend(output, count))
        count = 0;
#endif
    uint pool = drx_pool_of(output, member), first = 0;
    drx_share share;
    if (drx_is_array(output))
        share = drx_share_by_pool(output, pool, count);
    else
        share = drx_share_of(output, count);
    if (count != 0 && share.leader == WaveGetLaneIndex()) {
#if !DRX_IS_THREAD
        if (drx_spend(output, share.total))
#endif
            first = drx_append(output, pool, share.total);
    }
    first = WaveReadLaneAt(first, share.leader);
    drx_records records = {first != 0 ? first + share.before : 0, count};
    return records;
}

#if DRX_IS_THREAD

drx_records drx_take_group(uint output, uint member, uint wanted)
{
    return drx_take_thread(output, member, wanted);
}

bool drx_finished_sharing()
{
    return true;
}

#else

// True for one thread of those that are still running, which need not include the first.
bool drx_elect()
{
    uint before = ++drx_elections;
    if (WaveIsFirstLane())
        InterlockedExchange(DRX_SHARED(DRX_SHARED_TICKET), drx_elections, before);
    return before != drx_elections;
}

drx_records drx_take_group(uint output, uint member, uint wanted)
{
    DRX_SYNC();
    if (drx_elect()) {
        uint count = drx_check(output, member, wanted), first = 0;
        if (count != 0 && drx_spend(output, count))
            first = drx_append(output, drx_pool_of(output, member), count);
        DRX_SHARED(DRX_SHARED_VALUE) = first;
    }
    DRX_SYNC();
    drx_records records = {DRX_SHARED(DRX_SHARED_VALUE), min(wanted, drx_max_records(output))};
    return records;
}

bool drx_finished_sharing()
{
    AllMemoryBarrierWithGroupSync();
    if (drx_elect()) {
        uint at = drx_block(DRX_BLOCK_ARRIVALS) + drx_input.first - drx_block(DRX_BLOCK_FIRST);
        uint before;
        DeviceMemoryBarrier();
        InterlockedAdd(drx_state[at], 1, before);
        DeviceMemoryBarrier();
        DRX_SHARED(DRX_SHARED_VALUE) = before + 1 == drx_grid_groups;
    }
    AllMemoryBarrierWithGroupSync();
    return DRX_SHARED(DRX_SHARED_VALUE) != 0;
}

#endif

// Units go round the shards. Points the input at `count` records from the unit's `skip`th.
bool drx_open_input(uint unit, uint unit_records, uint skip, uint count)
{
    uint bits = drx_block(DRX_BLOCK_SHARD_BITS), shard = unit & ((1U << bits) - 1);
    uint at = (unit >> bits) * unit_records + skip, held = drx_block(DRX_BLOCK_COUNTS + shard);
    drx_input.first = drx_block(DRX_BLOCK_FIRST) + shard * drx_block(DRX_BLOCK_CAPACITY) + at;
    drx_input.count = count == 1 ? 1 : min(count, held - at);
    return at < held;
}

void drx_place_group(uint group, uint x, uint y)
{
    drx_group_id = uint3(group % x, group / x % y, group / (x * y));
}

// Finds the group's chunk, then its record: in both lists, the last that starts at or before it.
bool drx_open_dynamic()
{
    uint low = drx_block(DRX_BLOCK_CURSOR) + drx_group;
    uint high = drx_block(DRX_BLOCK_CURSOR + 1) + (low < drx_group ? 1 : 0);
    uint chunks = drx_block(DRX_BLOCK_CHUNKS) / 2, chunk = 0;
    for (uint span = drx_block(DRX_BLOCK_CHUNK_COUNT); span > 1; span -= span / 2) {
        uint2 start = drx_pairs[chunks + chunk + span / 2];
        if (start.y < high || (start.y == high && start.x <= low))
            chunk += span / 2;
    }
    uint chunk_start = drx_pairs[chunks + chunk].x, group = low - chunk_start;
    uint grids = drx_block(DRX_BLOCK_GRIDS) / 2 + chunk * DRX_CHUNK, record = 0;
    [unroll] for (uint step = DRX_CHUNK / 2; step != 0; step /= 2)
        if (drx_pairs[grids + record + step].x <= group)
            record += step;
    uint2 grid = drx_pairs[grids + record];
    uint end = record + 1 < DRX_CHUNK ? drx_pairs[grids + record + 1].x
                                      : drx_pairs[chunks + chunk + 1].x - chunk_start;
    drx_grid_groups = end - grid.x;
    drx_place_group(group - grid.x, grid.y & 0xFFFF, grid.y >> 16);
    return drx_open_input(chunk * DRX_CHUNK + record, 1, 0, 1);
}

bool drx_open(uint index)
{
    uint unit = drx_block(DRX_BLOCK_CURSOR);
#if DRX_IS_THREAD
    return drx_open_input(unit + drx_group, DRX_THREAD_GROUP, index, 1);
#elif DRX_IS_DYNAMIC
    return drx_open_dynamic();
#else
    drx_grid_groups = DRX_GRID_X * DRX_GRID_Y * DRX_GRID_Z;
    uint group = drx_block(DRX_BLOCK_CURSOR + 1) + drx_group;
    drx_place_group(group % drx_grid_groups, DRX_GRID_X, DRX_GRID_Y);
    return drx_open_input(unit + group / drx_grid_groups, DRX_INPUT_RECORDS, 0, DRX_INPUT_RECORDS);
#endif
}

// But in a thread node, it gives the same for every thread of a group.
bool drx_begin(uint3 group_id, uint index)
{
    drx_group = group_id.y * drx_block(DRX_BLOCK_WIDTH) + group_id.x;
    if (drx_group >= drx_block(DRX_BLOCK_GROUPS))
        return false;
#if !DRX_IS_THREAD && DRX_SHARES_WORDS
    for (uint i = index; i < DRX_SHARED_WORDS; i += DRX_GROUP_X * DRX_GROUP_Y * DRX_GROUP_Z)
        DRX_SHARED(i) = 0;
    DRX_SYNC();
#endif
    return drx_open(index);
}
