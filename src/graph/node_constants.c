/* What node_runtime.hlsli knows of a node when it is compiled. Only numbers go into the text. */
#include "graph/schedule.h"

extern const char drx_h_graph_words[], drx_hlsli_node_runtime[];

static void define(drx_text *text, const char *name, uint32_t value)
{
    drx_text_printf(text, "#define DRX_%s %" PRIu32 "U\n", name, value);
}

typedef uint32_t property_fn(const drx_topology *topology, const drx_node *node, uint32_t output);

static uint32_t max_records(const drx_topology *topology, const drx_node *node, uint32_t output)
{
    (void)topology;
    return node->outputs[output].max_records;
}

/* Budgets are numbered without gaps. */
static uint32_t budget(const drx_topology *topology, const drx_node *node, uint32_t output)
{
    (void)topology;
    uint32_t number = 0;
    for (uint32_t i = 0; i < node->outputs[output].budget; i++)
        number += node->outputs[i].budget == i;
    return number;
}

static uint32_t is_array(const drx_topology *topology, const drx_node *node, uint32_t output)
{
    (void)topology;
    return node->outputs[output].target_count > 1;
}

static uint32_t is_tracked(const drx_topology *topology, const drx_node *node, uint32_t output)
{
    const drx_node_output_info *info = &node->outputs[output];
    return info->target_count && topology->nodes.items[info->targets[0]].decl.input.tracked;
}

static void write_property(const drx_topology *topology, const drx_node *node, const char *head,
                           property_fn *property, drx_text *text)
{
    drx_text_printf(text, "%s(uint output)\n{\n", head);
    for (uint32_t i = 0; i < node->info.output_count; i++)
        drx_text_printf(text, "    if (output == %" PRIu32 ") return %" PRIu32 "U;\n", i,
                        property(topology, node, i));
    drx_text_puts(text, "    return 0;\n}\n");
}

/* Members that follow each other in both the array and the graph take one comparison. */
static void write_targets(const drx_topology *topology, const drx_node *node,
                          const drx_node_output_info *output, drx_text *text)
{
    const drx_node *nodes = topology->nodes.items;
    for (uint32_t t = 0, length; t < output->target_count; t += length) {
        uint32_t first = output->targets[t], start = nodes[first].info.array_index;
        for (length = 1; t + length < output->target_count; length++)
            if (output->targets[t + length] != first + length ||
                nodes[first + length].info.array_index != start + length)
                break;
        uint32_t member = start - output->target_index;
        drx_text_printf(text, "        if (member - %" PRIu32 "U < %" PRIu32 "U) pool = ", member,
                        length);
        if (first == node->info.index)
            drx_text_puts(text, "DRX_SELF;\n");
        else
            drx_text_printf(text, "member - %" PRIu32 "U + %" PRIu32 "U;\n", member, first);
    }
}

void drx_node_runtime(const drx_schedule *schedule, uint32_t index, drx_text *text)
{
    const drx_topology *topology = schedule->topology;
    const drx_node *node = &topology->nodes.items[index];
    const drx_node_info *info = &node->info;
    bool thread = info->launch == DRX_LAUNCH_THREAD;
    bool broadcasts = info->launch == DRX_LAUNCH_BROADCASTING;
    uint32_t budgets = 0;
    for (uint32_t i = 0; i < info->output_count; i++)
        budgets += node->outputs[i].budget == i;

    drx_text_puts(text, drx_h_graph_words);
    define(text, "SELF", DRX_NONE - 1);
    define(text, "IS_THREAD", thread);
    define(text, "IS_DYNAMIC", info->dynamic_grid);
    define(text, "SHARES_WORDS", drx_shared_words(node) != 0);
    define(text, "USES_SCRATCH", schedule->launches.items[index].scratch != 0);
    define(text, "BUDGETS", budgets);
    define(text, "INPUT_RECORDS", schedule->launches.items[index].records_per_group);
    define(text, "SHARD_PITCH", schedule->shard_pitch);
    define(text, "AT_FAULT", schedule->fault);
    define(text, "AT_POOLS", schedule->table + DRX_TABLE_WORDS);
    static const char *const sizes[] = {"GROUP_X", "GROUP_Y", "GROUP_Z"};
    static const char *const grids[] = {"GRID_X", "GRID_Y", "GRID_Z"};
    for (size_t i = 0; i < 3; i++) {
        define(text, sizes[i], thread && !i ? DRX_THREAD_GROUP : info->group_size[i]);
        define(text, grids[i], broadcasts ? info->grid[i] : 1);
    }
    write_property(topology, node, "uint drx_max_records", max_records, text);
    write_property(topology, node, "uint drx_budget", budget, text);
    write_property(topology, node, "bool drx_is_array", is_array, text);
    write_property(topology, node, "bool drx_is_tracked", is_tracked, text);
    drx_text_puts(text,
                  "uint drx_target(uint output, uint member)\n{\n    uint pool = DRX_NONE;\n");
    for (uint32_t i = 0; i < info->output_count; i++) {
        drx_text_printf(text, "    if (output == %" PRIu32 ") {\n", i);
        write_targets(topology, node, &node->outputs[i], text);
        drx_text_puts(text, "    }\n");
    }
    drx_text_puts(text, "    return pool;\n}\n");
    drx_text_puts(text, drx_hlsli_node_runtime);
}
