/* Running a graph in one call, with entries by name and memory of its own. */
#include "base/desc.h"
#include "graph/run.h"

#include <stdlib.h>

static drx_status fail_entry(const drx_topology *topology, const char *name)
{
    drx_text text = {0};
    for (size_t i = 0; i < topology->entries.count; i++)
        drx_text_printf(
            &text, "%s'%s'", i ? ", " : "",
            drx_id_name(topology->nodes.items[topology->entries.items[i]].decl.id).text);
    const char *entries = topology->entries.count ? drx_text_string(&text) : "none";
    if (name)
        drx_error_set("'%s' is no entry; the entries are %s", name, entries);
    else
        drx_error_set("it must name its 'node'; the entries are %s", entries);
    drx_text_free(&text);
    return DRX_INVALID_ARGUMENT;
}

/* A node's own name may hold brackets, so the text is compared and not parsed. */
static bool is_named(const drx_node_info *node, const char *name)
{
    if (!drx_starts_with(name, node->name))
        return false;
    const char *rest = name + strlen(node->name);
    if (rest[0] != '[' || rest[1] < '0' || rest[1] > '9')
        return !rest[0] && !node->array_index;
    char *end;
    return strtoull(rest + 1, &end, 10) == node->array_index && strcmp(end, "]") == 0;
}

static drx_status add_input(drx_run *run, uint32_t index)
{
    const drx_topology *topology = run->schedule->topology;
    drx_graph_input given;
    DRX_TRY(drx_struct_read(&given, sizeof given,
                            (const char *)run->desc.inputs + (size_t)index * run->desc.input_stride,
                            run->desc.input_stride, "drx_graph_input"));
    DRX_TRY(drx_check_flags("flags", given.flags, DRX_INPUT_REPEAT));
    if (given.offset && !given.buffer)
        return drx_fail(DRX_INVALID_ARGUMENT, "offset %" PRIu64 " needs a 'buffer'", given.offset);
    if (given.stride && given.flags)
        return drx_fail(DRX_INVALID_ARGUMENT, "with DRX_INPUT_REPEAT, leave out 'stride'");
    for (uint32_t i = 0; i < topology->entries.count; i++) {
        const drx_node_info *node = &topology->nodes.items[topology->entries.items[i]].info;
        if (given.node ? !is_named(node, given.node) : topology->entries.count != 1)
            continue;
        if (!node->record_size && (given.records || given.buffer))
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "entry '%s' takes empty records, so give only their 'count'",
                            node->name);
        if (!given.stride && !given.flags)
            given.stride = node->record_size;
        return drx_run_add_input(
            run,
            (drx_input){i, given.count, given.records, {given.buffer, given.offset}, given.stride});
    }
    return fail_entry(topology, given.node);
}

static drx_status record(drx_run *run)
{
    const drx_graph_run_desc *desc = &run->desc;
    if (desc->memory && desc->memory < run->schedule->min_bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "memory of %" PRIu64 " bytes is below its minimum, %" PRIu64, desc->memory,
                        run->schedule->min_bytes);
    if (desc->input_count && !desc->inputs)
        return drx_fail(DRX_INVALID_ARGUMENT, "'inputs' is NULL, but 'input_count' is not 0");
    for (uint32_t i = 0; i < desc->input_count; i++) {
        drx_status status = add_input(run, i);
        if (status != DRX_OK)
            return drx_annotate(status, "input %" PRIu32, i);
    }
    return drx_run_record(run);
}

drx_status drx_list_run_graph(drx_list *list, drx_work_graph *graph, const drx_graph_run_desc *desc)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(graph);
    DRX_REQUIRE(desc);
    drx_run run;
    drx_status status = drx_run_begin(&run, list, graph, desc);
    return drx_run_end(&run, status == DRX_OK ? record(&run) : status);
}
