/* The table of --stats. */
#include "job/work_graph.h"

#include <stdio.h>
#include <string.h>

#define ROW "%-*s  %12s  %10s  %12s  %10s  %9s  %10s\n"

const char *bytes_text(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    if (bytes < 1024)
        return pool_format("%" PRIu64 " B", bytes);
    size_t unit = 0;
    double amount = (double)bytes / 1024;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    return pool_format("%.1f %s", amount, units[unit]);
}

static const char *count_text(uint64_t count)
{
    return pool_format("%" PRIu64, count);
}

bool graph_print_stats(const char *place, const drx_work_graph *graph, drx_list *list, bool timed)
{
    uint32_t count = drx_work_graph_get_info(graph)->node_count;
    int width = (int)strlen("Node");
    for (uint32_t i = 0; i < count; i++) {
        int length = (int)strlen(graph_node_label(graph, drx_work_graph_node(graph, i)));
        width = length > width ? length : width;
    }
    printf(ROW, width, "Node", "Records", "Groups", "Peak records", "Peak bytes", "Pool used",
           "GPU ms");
    for (uint32_t i = 0; i < count; i++) {
        const drx_node_stats_info *stats = NULL;
        if (!succeeded(place, drx_list_node_stats(list, graph, i, &stats)))
            return false;
        double used =
            stats->pool_records ? (double)stats->peak_records / (double)stats->pool_records : 0;
        printf(ROW, width, graph_node_label(graph, drx_work_graph_node(graph, i)),
               count_text(stats->records), count_text(stats->groups),
               count_text(stats->peak_records), bytes_text(stats->peak_bytes),
               pool_format("%.0f%%", 100 * used),
               timed ? pool_format("%.4f", stats->seconds * 1e3) : "-");
    }
    return true;
}
