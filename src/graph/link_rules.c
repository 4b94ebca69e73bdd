/* D3D12's rules for joined nodes: "Node limits" and "Sharing input records across nodes". */
#include "graph/topology.h"

#include <string.h>

enum {
    MAX_SLOTS = 0xFFFFFF,
    MAX_OUTPUTS = 1024,
    MAX_SHARERS = 256,
    MAX_GROUP_RECORDS = 256,
    MAX_GROUP_OUTPUT_BYTES = 32 << 10,
    MAX_GROUPSHARED_BYTES = 32 << 10,
    MAX_GROUP_BYTES = 48 << 10,
    MAX_THREAD_RECORDS = 8,
    MAX_THREAD_OUTPUT_BYTES = 128,
    /* Ours: a group of thread nodes then fits a pool, and a wave's sum fits 32 bits. */
    MAX_EMPTY_RECORDS = 1 << 22,
};

static drx_status check_limit(const drx_node *node, uint64_t value, uint64_t limit,
                              const char *what)
{
    if (value > limit)
        return drx_link_fail(node, node->decl.place,
                             "it has %" PRIu64 " %s, and a %s node's limit is %" PRIu64, value,
                             what, drx_node_launch_name(node->info.launch), limit);
    return DRX_OK;
}

/* A greatest grid may pass the limit on the total, as it does in Microsoft's samples. Each
 * record's own grid is held to it. */
static drx_status check_grid(const drx_node *node)
{
    const uint32_t *grid = node->info.grid;
    if (node->info.launch != DRX_LAUNCH_BROADCASTING)
        return DRX_OK;
    if (!grid[0] || !grid[1] || !grid[2])
        return drx_link_fail(node, node->decl.place,
                             "a broadcasting node needs NodeDispatchGrid or NodeMaxDispatchGrid, "
                             "with no 0 in it");
    if (node->info.dynamic_grid && !node->decl.input.grid_components)
        return drx_link_fail(node, node->decl.place,
                             "with NodeMaxDispatchGrid, its record needs SV_DispatchGrid");
    for (size_t i = 0; i < 3; i++)
        DRX_TRY(check_limit(node, grid[i], DRX_MAX_GRID_AXIS, "groups along an axis of its grid"));
    if (node->info.dynamic_grid)
        return DRX_OK;
    return check_limit(node, (uint64_t)grid[0] * grid[1] * grid[2], DRX_MAX_GRID_GROUPS,
                       "groups in its grid");
}

static drx_status check_target(const drx_node *node, const drx_output_decl *output,
                               const drx_node *target)
{
    const drx_id_text name = drx_id_name(target->decl.id);
    if (output->record.size != target->info.record_size)
        return drx_link_fail(node, output->place,
                             "output '%s' has records of %" PRIu32 " bytes, and node '%s' at "
                             "%s:%" PRIu32 " takes records of %" PRIu32 "; they must match",
                             output->name, output->record.size, name.text, target->info.file,
                             target->info.line, target->info.record_size);
    if (target == node && !node->info.max_recursion_depth)
        return drx_link_fail(node, output->place,
                             "output '%s' targets the node itself, which needs "
                             "NodeMaxRecursionDepth",
                             output->name);
    if (target != node && strcmp(target->info.name, node->info.name) == 0)
        return drx_link_fail(node, output->place,
                             "output '%s' targets '%s'; a node cannot target another of its array",
                             output->name, name.text);
    if (target->info.shares_input_of != DRX_NO_INDEX)
        return drx_link_fail(node, output->place,
                             "output '%s' targets '%s', which shares another node's input and so "
                             "cannot be targeted",
                             output->name, name.text);
    return DRX_OK;
}

/* What a group's outputs cost against the limits. */
typedef struct cost {
    uint64_t records, bytes, tracked, empty;
} cost;

/* A budget costs what the dearest output that draws on it would. */
static void add_budget(const drx_topology *topology, const drx_node *node, uint32_t budget,
                       cost *sum)
{
    cost most = {0};
    for (uint32_t i = 0; i < node->info.output_count; i++) {
        const drx_node_output_info *output = &node->outputs[i];
        if (output->budget != budget)
            continue;
        uint64_t copies = 1;
        for (uint32_t t = 0; t < output->target_count; t++)
            copies = DRX_MAX(copies, topology->nodes.items[output->targets[t]].sharers + 1);
        uint64_t records = output->record_size ? output->max_records * copies : 0;
        most.records = DRX_MAX(most.records, records);
        most.bytes = DRX_MAX(most.bytes, DRX_MIN(records, UINT16_MAX) * output->record_size);
        if (node->decl.outputs[i].record.tracked)
            most.tracked = DRX_MAX(most.tracked, records);
        if (!output->record_size)
            most.empty = output->max_records;
    }
    *sum = (cost){sum->records + most.records, sum->bytes + most.bytes, sum->tracked + most.tracked,
                  sum->empty + most.empty};
}

static drx_status check_outputs(const drx_topology *topology, const drx_node *node)
{
    DRX_TRY(check_limit(node, node->info.output_count, MAX_OUTPUTS, "outputs"));
    cost sum = {0};
    for (uint32_t i = 0; i < node->info.output_count; i++) {
        for (uint32_t t = 0; t < node->outputs[i].target_count; t++)
            DRX_TRY(check_target(node, &node->decl.outputs[i],
                                 &topology->nodes.items[node->outputs[i].targets[t]]));
        if (node->outputs[i].budget == i)
            add_budget(topology, node, i, &sum);
    }
    bool thread = node->info.launch == DRX_LAUNCH_THREAD;
    uint32_t shared = node->decl.groupshared_bytes;
    DRX_TRY(check_limit(node, sum.empty, MAX_EMPTY_RECORDS, "empty output records"));
    DRX_TRY(check_limit(node, sum.records, thread ? MAX_THREAD_RECORDS : MAX_GROUP_RECORDS,
                        "output records (MaxRecords, times the nodes that share them)"));
    DRX_TRY(check_limit(node, sum.bytes,
                        thread ? MAX_THREAD_OUTPUT_BYTES : MAX_GROUP_OUTPUT_BYTES - 4 * sum.tracked,
                        "bytes of output records"));
    DRX_TRY(check_limit(node, shared, MAX_GROUPSHARED_BYTES, "bytes of groupshared memory"));
    return check_limit(node, sum.bytes + shared + 8 * sum.records, MAX_GROUP_BYTES,
                       "bytes of output and groupshared memory, with 8 for each record");
}

static const char *sharing_fault(const drx_node *node, const drx_node *owner)
{
    if (node->decl.is_entry)
        return "an entry cannot";
    if (owner->info.shares_input_of != DRX_NO_INDEX)
        return "that node shares an input itself";
    if (node->recursive || owner->recursive)
        return "neither may be recursive";
    if (node->decl.input_writable || owner->decl.input_writable)
        return "a read-write input cannot be shared";
    if (node->info.record_size != owner->info.record_size)
        return "their records differ in size";
    if (owner->decl.is_entry && owner->targeted)
        return "that node is both an entry and a target";
    return NULL;
}

static drx_status check_input(const drx_topology *topology, const drx_node *node)
{
    DRX_TRY(check_limit(node, node->sharers + 1, MAX_SHARERS, "nodes that share its input"));
    if (node->info.entry_index != DRX_NO_INDEX && node->decl.input.transposed)
        return drx_link_fail(node, node->decl.place,
                             "SPIR-V cannot hold the integer matrix '%s' of an entry's record by "
                             "columns; declare it row_major",
                             node->decl.input.transposed);
    if (node->info.shares_input_of == DRX_NO_INDEX)
        return DRX_OK;
    const drx_node *owner = &topology->nodes.items[node->info.shares_input_of];
    const char *fault = sharing_fault(node, owner);
    if (fault)
        return drx_link_fail(node, node->decl.place, "it shares the input of '%s', but %s",
                             drx_id_name(owner->decl.id).text, fault);
    return DRX_OK;
}

/* The specification also forbids fixed grids beside dynamic ones, but shaders that run on D3D12
 * have both. */
static const char *array_difference(const drx_node *a, const drx_node *b)
{
    if (a->info.launch != b->info.launch)
        return "launch mode";
    if (a->info.record_size != b->info.record_size ||
        a->decl.input.tracked != b->decl.input.tracked)
        return "record type";
    return a->decl.input_writable != b->decl.input_writable ? "access to its input" : NULL;
}

/* Holds a node to the first of its array. That one adds the array's slots, gaps included. */
static drx_status check_array(const drx_topology *topology, const drx_node *node, uint64_t *slots)
{
    const drx_node *first = &topology->nodes.items[node->first_of_array];
    const char *difference = array_difference(first, node);
    if (difference)
        return drx_link_fail(node, node->decl.place,
                             "it differs from '%s' in its %s; the nodes of an array must agree",
                             drx_id_name(first->decl.id).text, difference);
    const drx_node *highest = node == first ? &topology->nodes.items[node->highest_of_array] : node;
    *slots +=
        (node == first ? highest->info.array_index + 1ULL : 0) + node->info.max_recursion_depth;
    if (*slots > MAX_SLOTS)
        return drx_link_fail(highest, highest->decl.place,
                             "the graph needs %" PRIu64 " node slots, gaps in arrays included, and "
                             "the limit is %d",
                             *slots, MAX_SLOTS);
    return DRX_OK;
}

drx_status drx_topology_check(const drx_topology *topology)
{
    uint64_t slots = 0;
    for (size_t i = 0; i < topology->nodes.count; i++) {
        const drx_node *node = &topology->nodes.items[i];
        DRX_TRY(check_grid(node));
        DRX_TRY(check_array(topology, node, &slots));
        DRX_TRY(check_input(topology, node));
        DRX_TRY(check_outputs(topology, node));
    }
    return DRX_OK;
}
