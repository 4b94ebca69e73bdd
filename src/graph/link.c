/* Joining outputs to nodes, and putting the nodes in order. */
#include "base/text.h"
#include "graph/topology.h"

static void describe(drx_node *node, uint32_t index)
{
    const drx_node_decl *decl = &node->decl;
    bool dynamic = decl->launch == DRX_LAUNCH_BROADCASTING && !decl->grid[0] && !decl->grid[1] &&
                   !decl->grid[2];
    node->info = (drx_node_info){
        .name = decl->id.name,
        .array_index = decl->id.index,
        .index = index,
        .entry_index = DRX_NO_INDEX,
        .launch = decl->launch,
        .shader = decl->function,
        .file = decl->place.file,
        .line = decl->place.line,
        .dynamic_grid = dynamic,
        .max_input_records = DRX_MAX(decl->max_input_records, 1),
        .max_recursion_depth = decl->max_recursion_depth,
        .shares_input_of = DRX_NO_INDEX,
        .local_arguments_index = decl->local_count ? decl->local_arguments_index : DRX_NO_INDEX,
        .record_size = decl->input.size,
        .record_alignment = decl->input.alignment,
        .record = decl->input.layout,
        .output_count = decl->output_count,
    };
    node->first_sharer = DRX_NO_INDEX;
    for (size_t i = 0; i < 3; i++) {
        node->info.group_size[i] = DRX_MAX(decl->group_size[i], 1);
        node->info.grid[i] = dynamic ? decl->max_grid[i] : decl->grid[i];
    }
    for (uint32_t i = 0; i < decl->local_count; i++)
        node->info.local_arguments_size =
            DRX_MAX(node->info.local_arguments_size, decl->locals[i].offset + decl->locals[i].size);
}

static drx_status find_budget(const drx_node *node, uint32_t output, uint32_t *budget)
{
    const drx_node_decl *decl = &node->decl;
    *budget = output;
    for (uint32_t hops = 0; decl->outputs[*budget].shared_with != DRX_NO_INDEX; hops++) {
        if (hops == decl->output_count)
            return drx_link_fail(node, decl->outputs[output].place,
                                 "output '%s' shares a budget in a circle, and none of it has "
                                 "MaxRecords",
                                 decl->outputs[output].name);
        *budget = decl->outputs[*budget].shared_with;
    }
    return DRX_OK;
}

static drx_status fail_missing(const drx_topology *topology, const drx_node *node,
                               const drx_output_decl *output)
{
    drx_node_id id = output->target;
    while (drx_topology_find(topology, id) != DRX_NO_INDEX)
        id.index++;
    return drx_link_fail(node, output->place,
                         "output '%s' targets node '%s', which is missing from the graph; add it, "
                         "or mark the output [AllowSparseNodes]",
                         output->name, drx_id_name(id).text);
}

static drx_status join_output(drx_topology *topology, drx_node *node, uint32_t index)
{
    const drx_output_decl *decl = &node->decl.outputs[index];
    uint32_t budget;
    DRX_TRY(find_budget(node, index, &budget));
    drx_id_range reached = drx_ids_find(&topology->ids, decl->target, decl->array_size);
    uint32_t count = reached.count;
    if (count < decl->array_size && !decl->sparse)
        return fail_missing(topology, node, decl);
    uint32_t *targets = drx_arena_alloc(&topology->arena, count, sizeof *targets);
    if (!targets)
        return drx_fail_memory();
    for (uint32_t i = 0; i < count; i++) {
        targets[i] = reached.entries[i].item;
        drx_node *target = &topology->nodes.items[targets[i]];
        *(target == node ? &target->recursive : &target->targeted) = true;
    }
    drx_items_sort(targets, count);
    node->outputs[index] = (drx_node_output_info){
        .name = decl->name,
        .target_name = decl->target.name,
        .target_index = decl->target.index,
        .is_array = decl->is_array,
        .sparse = decl->sparse,
        .array_size = decl->array_size,
        .max_records = node->decl.outputs[budget].max_records,
        .budget = budget,
        .record_size = decl->record.size,
        .target_count = count,
        .targets = targets,
    };
    return DRX_OK;
}

static drx_status join(drx_topology *topology, drx_node *node)
{
    node->outputs =
        drx_arena_alloc(&topology->arena, node->decl.output_count, sizeof *node->outputs);
    if (!node->outputs)
        return drx_fail_memory();
    for (uint32_t i = 0; i < node->decl.output_count; i++)
        DRX_TRY(join_output(topology, node, i));
    if (!node->decl.shares_input_of.name)
        return DRX_OK;
    uint32_t owner = drx_topology_find(topology, node->decl.shares_input_of);
    if (owner == DRX_NO_INDEX)
        return drx_link_fail(node, node->decl.place,
                             "it shares the input of node '%s', which is missing from the graph",
                             drx_id_name(node->decl.shares_input_of).text);
    node->info.shares_input_of = owner;
    return DRX_OK;
}

static void chain_sharers(drx_topology *topology)
{
    drx_node *nodes = topology->nodes.items;
    for (uint32_t i = (uint32_t)topology->nodes.count; i--;) {
        if (nodes[i].info.shares_input_of == DRX_NO_INDEX)
            continue;
        drx_node *owner = &nodes[nodes[i].info.shares_input_of];
        nodes[i].next_sharer = owner->first_sharer;
        owner->first_sharer = i;
        owner->sharers++;
    }
}

static void find_arrays(drx_topology *topology)
{
    for (size_t at = 0; at < topology->ids.count;) {
        const drx_node_id start = topology->ids.items[at].id;
        drx_id_range array = drx_ids_find(&topology->ids, start, 1ULL << 32);
        uint32_t first = DRX_NO_INDEX;
        for (uint32_t i = 0; i < array.count; i++)
            first = DRX_MIN(first, array.entries[i].item);
        for (uint32_t i = 0; i < array.count; i++) {
            drx_node *node = &topology->nodes.items[array.entries[i].item];
            node->first_of_array = first;
            node->highest_of_array = array.entries[array.count - 1].item;
        }
        at += array.count;
    }
}

/* A grown graph already lists its base's entries. */
static drx_status find_entries(drx_topology *topology)
{
    for (uint32_t i = 0; i < topology->entries.count; i++)
        topology->nodes.items[topology->entries.items[i]].info.entry_index = i;
    for (uint32_t i = 0; i < topology->nodes.count; i++) {
        drx_node *node = &topology->nodes.items[i];
        bool started = node->targeted || node->info.shares_input_of != DRX_NO_INDEX;
        node->decl.is_entry |= node->inferred && !started;
        if (!node->decl.is_entry && !started)
            return drx_link_fail(node, node->decl.place,
                                 "it is no entry, and no other node targets it");
        if (!node->decl.is_entry || node->info.entry_index != DRX_NO_INDEX)
            continue;
        node->info.entry_index = (uint32_t)topology->entries.count;
        if (!DRX_PUSH(topology->entries, i))
            return drx_fail_memory();
    }
    return DRX_OK;
}

/* Nodes that name no record of the table take those that are free, lowest first. */
static drx_status assign_local_arguments(drx_topology *topology)
{
    drx_node *nodes = topology->nodes.items;
    size_t count = topology->nodes.count;
    bool *taken = drx_alloc(count, sizeof *taken); /* so many records have room for all */
    if (!taken)
        return drx_fail_memory();
    for (size_t i = 0; i < count; i++)
        if (nodes[i].info.local_arguments_index < count)
            taken[nodes[i].info.local_arguments_index] = true;
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i].decl.local_count || nodes[i].info.local_arguments_index != DRX_NO_INDEX)
            continue;
        while (taken[next])
            next++;
        nodes[i].info.local_arguments_index = next++;
    }
    drx_free(taken);
    return DRX_OK;
}

/* What ordering knows of a node. */
typedef struct standing {
    uint32_t waiting; /* for so many nodes that start it */
    uint32_t parent;  /* one of those that is itself waiting */
    uint64_t above;   /* nodes on the longest path to it */
} standing;

typedef void visit_fn(drx_topology *topology, standing *all, uint32_t parent, uint32_t child);

static void visit_children(drx_topology *topology, standing *all, uint32_t parent, visit_fn *visit)
{
    const drx_node *node = &topology->nodes.items[parent];
    for (uint32_t i = 0; i < node->info.output_count; i++)
        for (uint32_t t = 0; t < node->outputs[i].target_count; t++)
            if (node->outputs[i].targets[t] != parent)
                visit(topology, all, parent, node->outputs[i].targets[t]);
    for (uint32_t i = node->first_sharer; i != DRX_NO_INDEX;
         i = topology->nodes.items[i].next_sharer)
        visit(topology, all, parent, i);
}

static void count_parent(drx_topology *topology, standing *all, uint32_t parent, uint32_t child)
{
    (void)topology;
    all[child].waiting++;
    all[child].parent = parent;
}

static uint64_t depth_of(const drx_node *node, const standing *at)
{
    return at->above + 1 + (node->recursive ? node->info.max_recursion_depth : 0);
}

static void leave_parent(drx_topology *topology, standing *all, uint32_t parent, uint32_t child)
{
    const drx_node *nodes = topology->nodes.items;
    uint64_t above = nodes[child].info.shares_input_of == parent
                         ? all[parent].above
                         : depth_of(&nodes[parent], &all[parent]);
    all[child].above = DRX_MAX(all[child].above, above);
    if (--all[child].waiting == 0)
        topology->order[all[topology->nodes.count].waiting++] = child;
}

/* Going back from any node that still waits leads into a cycle. */
static drx_status fail_cycle(drx_topology *topology, standing *all)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < topology->nodes.count; i++) {
        if (all[i].waiting) {
            visit_children(topology, all, i, count_parent);
            at = i;
        }
    }
    for (size_t i = 0; i < topology->nodes.count; i++)
        at = all[at].parent;
    const drx_node *nodes = topology->nodes.items;
    drx_text path = {0};
    uint32_t step = at;
    do {
        step = all[step].parent;
        drx_text_printf(&path, " <- '%s'", drx_id_name(nodes[step].decl.id).text);
    } while (step != at);
    drx_node_error(&nodes[at], nodes[at].decl.place,
                   "it is in a cycle, '%s'%s; a node may only target itself",
                   drx_id_name(nodes[at].decl.id).text, drx_text_string(&path));
    drx_text_free(&path);
    return DRX_COMPILE_ERROR;
}

static drx_status put_in_order(drx_topology *topology)
{
    size_t count = topology->nodes.count;
    topology->order = drx_arena_alloc(&topology->arena, count, sizeof *topology->order);
    standing *all = drx_arena_alloc(&topology->arena, count + 1, sizeof *all);
    if (!topology->order || !all)
        return drx_fail_memory();
    uint32_t *ready = &all[count].waiting; /* the length of the order so far */
    for (uint32_t i = 0; i < count; i++)
        visit_children(topology, all, i, count_parent);
    for (uint32_t i = 0; i < count; i++)
        if (!all[i].waiting)
            topology->order[(*ready)++] = i;
    for (uint32_t done = 0; done < *ready; done++) {
        uint32_t index = topology->order[done];
        const drx_node *node = &topology->nodes.items[index];
        uint64_t depth = depth_of(node, &all[index]);
        if (depth > DRX_MAX_DEPTH)
            return drx_link_fail(node, node->decl.place,
                                 "it reaches depth %" PRIu64
                                 ", recursion included, and a graph's limit is %d",
                                 depth, DRX_MAX_DEPTH);
        topology->depth = DRX_MAX(topology->depth, (uint32_t)depth);
        visit_children(topology, all, index, leave_parent);
    }
    return *ready == count ? DRX_OK : fail_cycle(topology, all);
}

drx_status drx_topology_link(drx_topology *topology)
{
    for (uint32_t i = 0; i < topology->nodes.count; i++)
        describe(&topology->nodes.items[i], i);
    for (size_t i = 0; i < topology->nodes.count; i++)
        DRX_TRY(join(topology, &topology->nodes.items[i]));
    chain_sharers(topology);
    find_arrays(topology);
    DRX_TRY(find_entries(topology));
    DRX_TRY(drx_topology_check(topology));
    DRX_TRY(assign_local_arguments(topology));
    return put_in_order(topology);
}
