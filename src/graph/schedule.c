#include "graph/schedule.h"

/* Past these, a step is so long that the scheduler's part of it no longer shows. */
#define AMPLE_POOL_BYTES ((uint64_t)128 << 20)
#define AMPLE_BYTES ((uint64_t)2 << 30)

/* Words. On an H100, a chain runs 1.4 times as long with its counters on neighbouring cache lines,
 * and no faster with them further apart than this. */
enum { MIN_SHARD_PITCH = 288 };

/* The groups that one dispatch has scratch memory for. */
enum { SCRATCH_GROUPS = 4096 };

uint32_t drx_shared_words(const drx_node *node)
{
    if (node->info.launch == DRX_LAUNCH_THREAD ||
        (!node->info.output_count && !node->decl.input.tracked))
        return 0;
    uint32_t budgets = 0;
    for (uint32_t i = 0; i < node->info.output_count; i++)
        budgets += node->outputs[i].budget == i;
    return budgets + 2;
}

uint32_t drx_local_constant_bytes(const drx_local_parameter *parameter)
{
    return parameter->kind == DRX_LOCAL_CONSTANTS
               ? (uint32_t)drx_round_up(parameter->size, DRX_GRAPH_ALIGNMENT)
               : 0;
}

/* Small records start on a cache line. */
uint32_t drx_pool_alignment(uint32_t record_size)
{
    return record_size <= 64 ? 32 : 1;
}

drx_pool_cost drx_pool_cost_of(const drx_schedule *schedule, uint32_t pool)
{
    const drx_launch *launch = &schedule->launches.items[pool];
    const drx_node *node = drx_launch_node(schedule, pool);
    uint64_t record = node->info.record_size;
    if (launch->pool != pool || !record)
        return (drx_pool_cost){0};
    /* A dynamic grid takes 8 bytes a slot, in whole chunks, and 8 a chunk. */
    return (drx_pool_cost){
        .fixed = record * drx_pool_alignment(node->info.record_size) +
                 launch->grids * (8ULL * DRX_CHUNK + 32),
        .per_slot = record + (node->decl.input.tracked ? 4 : 0) + 9ULL * launch->grids,
    };
}

/* An entry takes as much at a time as a group could give it. */
static uint32_t entry_room(uint32_t record_size)
{
    return DRX_MAX((32U << 10) / DRX_MAX(record_size, 128), 1);
}

static drx_launch launch_of(const drx_node *node)
{
    uint32_t owner = node->info.shares_input_of;
    return (drx_launch){
        .node = node->info.index,
        .pool = owner == DRX_NO_INDEX ? node->info.index : owner,
        .levels = node->recursive ? node->info.max_recursion_depth : 0,
        .next = DRX_NONE,
        .records_per_group = node->info.launch == DRX_LAUNCH_THREAD
                                 ? DRX_THREAD_GROUP
                                 : DRX_MIN(node->info.max_input_records, DRX_MAX_LAUNCH),
        .max_groups = DRX_MAX_LAUNCH,
        .pool_step = 1,
        .room = node->decl.is_entry ? entry_room(node->info.record_size) : 1,
    };
}

static bool add_launches(drx_schedule *schedule)
{
    const drx_topology *topology = schedule->topology;
    for (size_t i = 0; i < topology->nodes.count; i++)
        if (!DRX_PUSH(schedule->launches, launch_of(&topology->nodes.items[i])))
            return false;
    for (size_t i = 0; i < topology->nodes.count; i++) {
        for (uint32_t at = topology->order[i]; at != DRX_NONE;
             at = schedule->launches.items[at].next) {
            if (!DRX_PUSH(schedule->order, at))
                return false;
            drx_launch below = schedule->launches.items[at];
            if (!below.levels--)
                break;
            below.pool = schedule->launches.items[at].next = (uint32_t)schedule->launches.count;
            if (!DRX_PUSH(schedule->launches, below))
                return false;
        }
    }
    return true;
}

/* Outputs that reach one pool add up. `edge_of` has each pool's latest edge. */
static bool add_edges(drx_schedule *schedule, drx_launch *launch, uint32_t *edge_of)
{
    const drx_node *node = &schedule->topology->nodes.items[launch->node];
    uint32_t threads = node->info.launch == DRX_LAUNCH_THREAD ? DRX_THREAD_GROUP : 1;
    launch->first_edge = (uint32_t)schedule->edges.count;
    for (uint32_t i = 0; i < node->info.output_count; i++) {
        const drx_node_output_info *output = &node->outputs[i];
        for (uint32_t t = 0; output->max_records && t < output->target_count; t++) {
            uint32_t pool = output->targets[t] == launch->node ? launch->next : output->targets[t];
            if (pool == DRX_NONE)
                continue;
            if (edge_of[pool] <= launch->first_edge) {
                if (!DRX_PUSH(schedule->edges, (drx_edge){pool, 0}))
                    return false;
                edge_of[pool] = (uint32_t)schedule->edges.count;
            }
            /* The rules keep all of a group's budgets together under half of the bound. */
            uint32_t *worst = &schedule->edges.items[edge_of[pool] - 1].worst;
            *worst = DRX_MIN(*worst + output->max_records * threads, DRX_MAX_LAUNCH);
        }
    }
    launch->edge_count = (uint32_t)schedule->edges.count - launch->first_edge;
    return true;
}

static bool connect(drx_schedule *schedule)
{
    drx_launch *launches = schedule->launches.items;
    uint32_t *edge_of = drx_alloc(schedule->launches.count, sizeof *edge_of);
    bool fine = edge_of != NULL;
    schedule->steps = 1;
    for (size_t i = 0; fine && i < schedule->order.count; i++) {
        drx_launch *launch = &launches[schedule->order.items[i]];
        bool dynamic = schedule->topology->nodes.items[launch->node].info.dynamic_grid;
        launch->step = launches[launch->pool].pool_step + dynamic;
        launches[launch->pool].grids += dynamic;
        schedule->steps = DRX_MAX(schedule->steps, launch->step + 1);
        fine = add_edges(schedule, launch, edge_of);
        for (uint32_t e = 0; fine && e < launch->edge_count; e++) {
            const drx_edge *edge = &schedule->edges.items[launch->first_edge + e];
            drx_launch *target = &launches[edge->pool];
            target->pool_step = DRX_MAX(target->pool_step, launch->step + 1);
            target->room = DRX_MAX(target->room, edge->worst);
        }
    }
    drx_free(edge_of);
    return fine;
}

/* Gives the word at which `words` more start. */
static uint32_t take(uint64_t *end, uint64_t words)
{
    uint64_t start = *end;
    *end = drx_round_up(start + words, DRX_GRAPH_ALIGNMENT / 4);
    return (uint32_t)start;
}

/* Gives the bytes before the pools. */
static uint64_t place_state(drx_schedule *schedule, const drx_graph_limits *limits)
{
    const drx_topology *topology = schedule->topology;
    uint64_t end = 0, spare = 4, local_bytes = 0, launches = schedule->launches.count;
    for (size_t i = 0; i < topology->nodes.count; i++) {
        const drx_node *node = &topology->nodes.items[i];
        spare = DRX_MAX(spare, node->info.record_size);
        for (uint32_t o = 0; o < node->info.output_count; o++)
            spare = DRX_MAX(spare, node->outputs[o].record_size);
        for (uint32_t p = 0; p < node->decl.local_count; p++)
            local_bytes += drx_local_constant_bytes(&node->decl.locals[p]);
    }
    uint64_t table_words = DRX_TABLE_WORDS + launches * (DRX_POOL_WORDS + DRX_LAUNCH_WORDS) +
                           schedule->edges.count * DRX_EDGE_WORDS +
                           topology->entries.count * DRX_ENTRY_WORDS;
    (void)take(&end, spare / 4); /* slot 0 */
    schedule->fault = take(&end, DRX_FAULT_WORDS);
    schedule->table = take(&end, table_words);
    schedule->table_words = (uint32_t)table_words;
    schedule->blocks = take(&end, launches * DRX_BLOCK_WORDS);
    schedule->feed = take(&end, DRX_FEED_HEADER_WORDS + DRX_MAX_JOBS * DRX_JOB_WORDS);
    schedule->shard_pitch = (uint32_t)DRX_MAX(launches * DRX_COUNTER_PITCH, MIN_SHARD_PITCH);
    schedule->counters = take(&end, (uint64_t)DRX_MAX_SHARDS * schedule->shard_pitch);
    schedule->locals = take(&end, local_bytes / 4);
    for (uint32_t i = 0; i < launches; i++) {
        const drx_node *node = drx_launch_node(schedule, i);
        uint64_t words = drx_shared_words(node);
        /* 16 bytes more are left for the padding of the node's own, and for the barrier pass. */
        if (words && node->decl.groupshared_bytes + 4 * words + 16 > limits->groupshared_bytes) {
            schedule->launches.items[i].scratch = take(&end, SCRATCH_GROUPS * words);
            schedule->launches.items[i].max_groups = SCRATCH_GROUPS;
        }
    }
    schedule->pools = (uint32_t)end;
    return end * 4;
}

drx_status drx_schedule_make(const drx_topology *topology, const drx_graph_limits *limits,
                             drx_schedule *out)
{
    *out = (drx_schedule){.topology = topology};
    if (!add_launches(out) || !connect(out))
        return drx_fail_memory();
    uint64_t least = place_state(out, limits) + DRX_GRAPH_ALIGNMENT, ample = 0;
    for (uint32_t i = 0; i < out->launches.count; i++) {
        drx_pool_cost cost = drx_pool_cost_of(out, i);
        least += cost.fixed + cost.per_slot * out->launches.items[i].room;
        ample += cost.per_slot ? AMPLE_POOL_BYTES : 0;
    }
    uint64_t most = limits->range_bytes / DRX_GRAPH_ALIGNMENT * DRX_GRAPH_ALIGNMENT;
    out->min_bytes = drx_round_up(least, DRX_GRAPH_ALIGNMENT);
    if (out->min_bytes > most)
        return drx_fail(DRX_UNSUPPORTED,
                        "work graph '%s' needs %" PRIu64
                        " bytes of backing memory, and the device binds at most %" PRIu64,
                        topology->name, out->min_bytes, most);
    out->max_bytes = DRX_MIN(out->min_bytes + DRX_MIN(ample, AMPLE_BYTES), most);
    return DRX_OK;
}

void drx_schedule_free(drx_schedule *schedule)
{
    drx_free(schedule->launches.items);
    drx_free(schedule->edges.items);
    drx_free(schedule->order.items);
    *schedule = (drx_schedule){0};
}
