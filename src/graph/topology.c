#include "graph/topology.h"

#include "base/text.h"

#include <stdio.h>

void drx_topology_free(drx_topology *topology)
{
    for (size_t i = 0; i < topology->libraries.count; i++)
        drx_node_library_release(topology->libraries.items[i]);
    drx_free((void *)topology->libraries.items);
    drx_free(topology->nodes.items);
    drx_free(topology->ids.items);
    drx_free(topology->entries.items);
    drx_arena_free(&topology->arena);
    *topology = (drx_topology){0};
}

uint32_t drx_topology_find(const drx_topology *topology, drx_node_id id)
{
    return drx_ids_first(&topology->ids, id);
}

uint32_t drx_node_groups_per_record(const drx_node *node)
{
    if (node->info.launch != DRX_LAUNCH_BROADCASTING)
        return 1;
    uint64_t groups = 1;
    for (size_t i = 0; i < 3; i++)
        groups = DRX_MIN(groups * node->info.grid[i], DRX_MAX_GRID_GROUPS);
    return (uint32_t)groups;
}

drx_id_text drx_id_name(drx_node_id id)
{
    drx_id_text name;
    if (id.index)
        (void)snprintf(name.text, sizeof name.text, "%.140s[%" PRIu32 "]", id.name, id.index);
    else
        (void)snprintf(name.text, sizeof name.text, "%.140s", id.name);
    return name;
}

void drx_node_error(const drx_node *node, drx_source_place place, const char *format, ...)
{
    drx_text rule = {0};
    va_list arguments;
    va_start(arguments, format);
    drx_text_vprintf(&rule, format, arguments);
    va_end(arguments);
    drx_error_set("%s:%" PRIu32 ":%" PRIu32 ": error: node '%s': %s", place.file, place.line,
                  place.column, drx_id_name(node->decl.id).text, drx_text_string(&rule));
    drx_text_free(&rule);
}

const char *drx_node_launch_name(drx_node_launch launch)
{
    switch (launch) {
    case DRX_LAUNCH_BROADCASTING:
        return "broadcasting";
    case DRX_LAUNCH_COALESCING:
        return "coalescing";
    case DRX_LAUNCH_THREAD:
        return "thread";
    }
    return "unknown";
}
