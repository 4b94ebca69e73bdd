/* What jobs, the command line and `drx graph` share about work graphs. */
#ifndef CLI_WORK_GRAPH_H
#define CLI_WORK_GRAPH_H

#include "job/job.h"

#include <directrix/d3d12_types.h>

#define MEMORY_FORMS "min, max, or bytes as in 65536, 64K, 64M or 1G"
#define MEMORY_MIN UINT64_MAX
#define MEMORY_MAX (UINT64_MAX - 1)

/** Gives bytes, MEMORY_MIN or MEMORY_MAX. It reports nothing. */
bool memory_parse(const char *text, uint64_t *out);

/** "Name", or "Name[2]" in an array. */
const char *graph_node_label(const drx_work_graph *graph, const drx_node_info *node);

/** The entry that "Name" or "Name[2]" stands for. NULL after reporting. */
const drx_node_info *graph_find_entry(const char *place, const drx_work_graph *graph,
                                      const char *name);

/** Such as "1.5 MiB". */
const char *bytes_text(uint64_t bytes);

/** One key of a dispatch's "records". */
struct records {
    const char *entry;
    struct node value;               /* a count, values, or the name of `resource` */
    const struct resource *resource; /* or NULL */
};

bool records_read(const struct job *job, const struct node *node, struct records *out);

/** Packs values in the entry's own layout. */
bool records_resolve(const drx_work_graph *graph, const struct records *records,
                     drx_graph_input *out);

/** Prints a table of what each node did in the list's latest submission. */
bool graph_print_stats(const char *place, const drx_work_graph *graph, drx_list *list, bool timed);

#endif
