#include "graph/partition.h"

enum {
    SHARD_BITS = 3,
    /* Fewer records than this are appended before one counter matters. */
    MIN_SHARDED_RECORDS = 1 << 15,
    /* A shard holds the output of at least so many groups. */
    MIN_SHARD_GROUPS = 8,
};
_Static_assert(1 << SHARD_BITS == DRX_MAX_SHARDS, "the counters are laid out for these shards");

static uint64_t bounded_product(uint64_t a, uint64_t b)
{
    return b && a > DRX_UNBOUNDED / b ? DRX_UNBOUNDED : a * b;
}

static uint64_t bounded_sum(uint64_t a, uint64_t b)
{
    return DRX_MIN(a + b, DRX_UNBOUNDED);
}

/* Of a shard, for one sweep. */
static uint64_t needed_capacity(const drx_launch *owner, const drx_pool *pool)
{
    uint64_t records = pool->shard_bits ? drx_round_up(pool->shard_bound, 32) : pool->bound;
    return DRX_MAX(records, owner->room);
}

uint64_t drx_partition_bound(const drx_schedule *schedule, drx_pool *pools)
{
    uint64_t bytes = 4ULL * schedule->pools + DRX_GRAPH_ALIGNMENT;
    bool possible = true;
    for (size_t i = 0; i < schedule->order.count; i++) {
        uint32_t index = schedule->order.items[i];
        const drx_launch *launch = &schedule->launches.items[index];
        const drx_node *node = drx_launch_node(schedule, index);
        drx_pool *pool = &pools[launch->pool];
        if (launch->pool == index) {
            bool is_entry = index < schedule->topology->nodes.count && node->decl.is_entry;
            pool->bound = bounded_sum(pool->bound, pool->entry_records);
            if (!is_entry && pool->bound >= MIN_SHARDED_RECORDS &&
                launch->room <= DRX_MAX_LAUNCH >> SHARD_BITS)
                pool->shard_bits = SHARD_BITS;
            uint64_t slots = needed_capacity(launch, pool) << pool->shard_bits;
            drx_pool_cost cost = drx_pool_cost_of(schedule, index);
            possible &= slots <= DRX_MAX_LAUNCH;
            bytes += cost.fixed + cost.per_slot * DRX_MIN(slots, DRX_MAX_LAUNCH);
            bytes = DRX_MIN(bytes, UINT64_MAX / 4);
        }
        /* The groups that find their shard too short emit nothing, but are admitted like others. */
        uint64_t fill = pool->shard_bits ? pool->shard_bound : pool->bound;
        uint64_t units = drx_ceil_div(fill, launch->records_per_group) << pool->shard_bits;
        uint64_t groups = bounded_product(units, drx_node_groups_per_record(node));
        possible &= groups <= launch->max_groups;
        for (uint32_t e = 0; e < launch->edge_count; e++) {
            const drx_edge *edge = &schedule->edges.items[launch->first_edge + e];
            drx_pool *target = &pools[edge->pool];
            target->bound = bounded_sum(target->bound, bounded_product(groups, edge->worst));
            target->shard_bound =
                bounded_sum(target->shard_bound,
                            bounded_product(drx_ceil_div(groups, DRX_MAX_SHARDS), edge->worst));
        }
    }
    return possible ? drx_round_up(bytes, DRX_GRAPH_ALIGNMENT) : UINT64_MAX;
}

/* A pool's slots where each may take `level` bytes more than its least. */
static uint64_t slots_at(const drx_schedule *schedule, const drx_pool *pools, uint32_t index,
                         uint64_t level)
{
    const drx_launch *owner = &schedule->launches.items[index];
    uint64_t per_slot = drx_pool_cost_of(schedule, index).per_slot;
    uint64_t needed = needed_capacity(owner, &pools[index]) << pools[index].shard_bits;
    return DRX_MIN(DRX_MIN(needed, DRX_MAX_LAUNCH),
                   per_slot ? owner->room + level / per_slot : UINT64_MAX);
}

/* Pools that need little get all of it, and the others share the rest evenly. */
static uint64_t find_level(const drx_schedule *schedule, const drx_pool *pools, uint64_t room)
{
    uint64_t low = 0;
    for (uint64_t high = room, level = high; low < high; level = low + (high - low + 1) / 2) {
        uint64_t bytes = 0;
        for (uint32_t i = 0; i < schedule->launches.count; i++) {
            drx_pool_cost cost = drx_pool_cost_of(schedule, i);
            bytes += cost.fixed + cost.per_slot * slots_at(schedule, pools, i, level);
        }
        if (bytes <= room)
            low = level;
        else
            high = level - 1;
    }
    return low;
}

static void choose_capacity(const drx_launch *owner, drx_pool *pool, uint64_t slots)
{
    bool is_short = slots < needed_capacity(owner, pool) << pool->shard_bits;
    if (is_short && slots < DRX_MAX(MIN_SHARDED_RECORDS,
                                    (uint64_t)owner->room * MIN_SHARD_GROUPS << SHARD_BITS))
        pool->shard_bits = 0;
    pool->capacity = (uint32_t)(slots >> pool->shard_bits);
    if (pool->shard_bits)
        pool->capacity -= pool->capacity % 32;
}

void drx_partition_place(const drx_schedule *schedule, drx_pool *pools, uint64_t bytes)
{
    uint64_t end = 4ULL * schedule->pools;
    uint64_t level = find_level(schedule, pools, bytes - DRX_GRAPH_ALIGNMENT - end);
    for (size_t i = 0; i < schedule->order.count; i++) {
        uint32_t index = schedule->order.items[i];
        const drx_launch *launch = &schedule->launches.items[index];
        const drx_node *node = drx_launch_node(schedule, index);
        drx_pool *pool = &pools[launch->pool];
        uint32_t record = node->info.record_size;
        if (launch->pool == index)
            choose_capacity(launch, pool, slots_at(schedule, pools, index, level));
        uint64_t slots = (uint64_t)pool->capacity << pool->shard_bits;
        if (launch->pool == index && !record) {
            pool->first = 1; /* slot 0 stands for none */
        } else if (launch->pool == index) {
            pool->first =
                (uint32_t)drx_round_up(drx_ceil_div(end, record), drx_pool_alignment(record));
            end = (pool->first + slots) * record;
            pool->arrivals = node->decl.input.tracked ? (uint32_t)(end / 4) : 0;
            end += pool->arrivals ? 4 * slots : 0;
        }
        if (node->info.dynamic_grid) {
            uint64_t chunks = drx_ceil_div(slots, DRX_CHUNK);
            pools[index].grids = (uint32_t)(drx_round_up(end, 8) / 4);
            pools[index].chunks = (uint32_t)(pools[index].grids + 2 * chunks * DRX_CHUNK);
            end = 4 * (pools[index].chunks + 2 * (chunks + 1));
        }
    }
}

static void write_pool(const drx_schedule *schedule, const drx_pool *pool, uint32_t index,
                       uint32_t *row)
{
    const drx_launch *owner = &schedule->launches.items[index];
    row[DRX_POOL_COUNTERS] = schedule->counters + index * DRX_COUNTER_PITCH;
    row[DRX_POOL_FIRST] = pool->first;
    row[DRX_POOL_CAPACITY] = pool->capacity;
    row[DRX_POOL_SHARD_BITS] = pool->shard_bits;
    row[DRX_POOL_ARRIVALS] = pool->arrivals;
    row[DRX_POOL_RECORD_WORDS] = drx_launch_node(schedule, index)->info.record_size / 4;
    row[DRX_POOL_ROOM] = owner->room;
    row[DRX_POOL_STEP] = owner->pool_step;
}

static void write_launch(const drx_launch *launch, const drx_node *node, uint32_t *row)
{
    row[DRX_LAUNCH_POOL] = launch->pool;
    row[DRX_LAUNCH_STEP] = launch->step;
    row[DRX_LAUNCH_RECORDS_PER_GROUP] = launch->records_per_group;
    row[DRX_LAUNCH_GROUPS_PER_RECORD] =
        node->info.dynamic_grid ? 0 : drx_node_groups_per_record(node);
    row[DRX_LAUNCH_MAX_GROUPS] = launch->max_groups;
}

static void write_block(const drx_launch *launch, const drx_node *node, const drx_pool *read,
                        const drx_pool *own, uint32_t *block)
{
    const drx_record_type *record = &node->decl.input;
    block[DRX_BLOCK_FIRST] = read->first;
    block[DRX_BLOCK_CAPACITY] = read->capacity;
    block[DRX_BLOCK_SHARD_BITS] = read->shard_bits;
    block[DRX_BLOCK_LEVELS] = launch->levels;
    block[DRX_BLOCK_NEXT_POOL] = launch->next;
    block[DRX_BLOCK_ARRIVALS] = read->arrivals;
    block[DRX_BLOCK_GRIDS] = own->grids;
    block[DRX_BLOCK_CHUNKS] = own->chunks;
    block[DRX_BLOCK_SCRATCH] = launch->scratch;
    block[DRX_BLOCK_NODE] = launch->node;
    block[DRX_BLOCK_RECORD_WORDS] = record->size / 4;
    block[DRX_BLOCK_GRID_FIELD] = record->grid_offset << 4 |
                                  (record->grid_component_bytes == 2 ? 4U : 0) |
                                  record->grid_components;
    for (size_t i = 0; i < 3; i++) {
        block[DRX_BLOCK_MAX_GRID + i] = node->info.grid[i];
        block[DRX_BLOCK_RUN + i] = block[DRX_BLOCK_MEASURE + i] = i != 0;
    }
}

void drx_partition_write(const drx_schedule *schedule, const drx_pool *pools, uint32_t *state)
{
    const drx_topology *topology = schedule->topology;
    size_t count = schedule->launches.count;
    uint32_t *pool_rows = state + (schedule->table - schedule->fault) + DRX_TABLE_WORDS;
    uint32_t *launch_rows = pool_rows + count * DRX_POOL_WORDS;
    uint32_t *edge_rows = launch_rows + count * DRX_LAUNCH_WORDS;
    uint32_t *entry_rows = edge_rows + schedule->edges.count * DRX_EDGE_WORDS;
    uint32_t *blocks = state + (schedule->blocks - schedule->fault);
    for (size_t i = 0; i < count; i++) {
        const drx_launch *launch = &schedule->launches.items[i];
        const drx_node *node = &topology->nodes.items[launch->node];
        write_pool(schedule, &pools[i], (uint32_t)i, pool_rows + i * DRX_POOL_WORDS);
        write_launch(launch, node, launch_rows + i * DRX_LAUNCH_WORDS);
        write_block(launch, node, &pools[launch->pool], &pools[i], blocks + i * DRX_BLOCK_WORDS);
        for (size_t e = launch->first_edge; e < launch->first_edge + launch->edge_count; e++) {
            edge_rows[e * DRX_EDGE_WORDS + DRX_EDGE_LAUNCH] = (uint32_t)i;
            edge_rows[e * DRX_EDGE_WORDS + DRX_EDGE_POOL] = schedule->edges.items[e].pool;
            edge_rows[e * DRX_EDGE_WORDS + DRX_EDGE_WORST] = schedule->edges.items[e].worst;
        }
    }
    for (size_t i = 0; i < topology->entries.count; i++) {
        uint32_t node = topology->entries.items[i];
        entry_rows[i * DRX_ENTRY_WORDS + DRX_ENTRY_POOL] = node;
        entry_rows[i * DRX_ENTRY_WORDS + DRX_ENTRY_ALIGNMENT] =
            topology->nodes.items[node].info.record_alignment;
    }
    uint32_t *feed = state + (schedule->feed - schedule->fault) + DRX_FEED_ARGUMENTS;
    feed[1] = feed[2] = 1;
}
