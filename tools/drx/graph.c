/* drx graph */
#include "job/work_graph.h"
#include "shader/dxc_flags.h"
#include "subcommands.h"

#include <stdio.h>

#define COMMAND "drx graph"

static const char *size_text(const uint32_t size[3])
{
    return pool_format("%" PRIu32 "x%" PRIu32 "x%" PRIu32, size[0], size[1], size[2]);
}

static const char *label_at(const drx_work_graph *graph, uint32_t index)
{
    return graph_node_label(graph, drx_work_graph_node(graph, index));
}

static const char *launch_text(const drx_node_info *node)
{
    const char *text = drx_node_launch_name(node->launch);
    if (node->launch == DRX_LAUNCH_BROADCASTING)
        text = pool_format("%s, grid %s%s", text, node->dynamic_grid ? "up to " : "",
                           size_text(node->grid));
    if (node->launch == DRX_LAUNCH_COALESCING)
        text = pool_format("%s up to %" PRIu32 " records", text, node->max_input_records);
    if (node->launch != DRX_LAUNCH_THREAD)
        text = pool_format("%s, %s threads", text, size_text(node->group_size));
    if (node->max_recursion_depth)
        text = pool_format("%s, recursion depth %" PRIu32, text, node->max_recursion_depth);
    return text;
}

static const char *record_text(const drx_node_info *node)
{
    return node->record_size
               ? pool_format("%s, %" PRIu32 " bytes", node->record->type_name, node->record_size)
               : "empty";
}

static const char *budget_text(const drx_node_info *node, uint32_t index)
{
    const drx_node_output_info *output = drx_node_output(node, index);
    const char *text = pool_format("up to %" PRIu32, output->max_records);
    if (output->budget == index)
        return text;
    return pool_format("%s, shared with %s", text, drx_node_output(node, output->budget)->name);
}

static void print_output(const drx_work_graph *graph, const drx_node_info *node, uint32_t index)
{
    const drx_node_output_info *output = drx_node_output(node, index);
    const char *targets = "";
    for (uint32_t i = 0; i < output->target_count; i++)
        targets = list_append(targets, label_at(graph, output->targets[i]));
    printf("  output %s", output->name);
    if (output->is_array && output->array_size == UINT32_MAX)
        printf("[]");
    else if (output->is_array)
        printf("[%" PRIu32 "]", output->array_size);
    printf(" -> %s: %s%s\n", *targets ? targets : "nothing", budget_text(node, index),
           output->sparse ? ", sparse" : "");
}

static void print_text(const drx_work_graph *graph,
                       const D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS *needs)
{
    const drx_work_graph_info *info = drx_work_graph_get_info(graph);
    printf("%s: %" PRIu32 " node(s), depth %" PRIu32 "\n", info->name, info->node_count,
           info->depth);
    printf("memory: at least %s, at most %s\n", bytes_text(needs->MinSizeInBytes),
           bytes_text(needs->MaxSizeInBytes));
    for (uint32_t i = 0; i < info->node_count; i++) {
        const drx_node_info *node = drx_work_graph_node(graph, i);
        printf("\n%s%s: %s\n", label_at(graph, i),
               node->entry_index == DRX_NO_INDEX ? "" : " (entry)", launch_text(node));
        printf("  shader %s, %s:%" PRIu32 "\n", node->shader, node->file, node->line);
        if (node->shares_input_of == DRX_NO_INDEX)
            printf("  input %s; at least %s of pools\n", record_text(node),
                   bytes_text(node->min_pool_bytes));
        else
            printf("  input shared with %s\n", label_at(graph, node->shares_input_of));
        for (uint32_t j = 0; j < node->output_count; j++)
            print_output(graph, node, j);
    }
    for (uint32_t i = 0, shown = 0; i < info->resource_count; i++) {
        const drx_resource_info *resource = drx_work_graph_resource(graph, i);
        if (resource->access)
            printf("%s%s: %s%s\n", shown++ ? "" : "\n", resource->name,
                   resource->writable ? "writable " : "", drx_resource_kind_name(resource->kind));
    }
}

/* For the inside of a quoted string. A node's ID may be any text. */
static const char *dot_escape(const char *text)
{
    const char *escaped = "";
    for (; *text; text++)
        escaped = pool_format("%s%s%c", escaped, *text == '"' || *text == '\\' ? "\\" : "", *text);
    return escaped;
}

static void print_dot(const drx_work_graph *graph)
{
    const drx_work_graph_info *info = drx_work_graph_get_info(graph);
    printf("digraph \"%s\" {\n  node [shape=box, style=rounded];\n", dot_escape(info->name));
    for (uint32_t i = 0; i < info->node_count; i++) {
        const drx_node_info *node = drx_work_graph_node(graph, i);
        printf("  n%" PRIu32 " [label=\"%s\\n%s\\n%s\"%s];\n", i, dot_escape(label_at(graph, i)),
               launch_text(node), dot_escape(record_text(node)),
               node->entry_index == DRX_NO_INDEX ? "" : ", peripheries=2");
        if (node->shares_input_of != DRX_NO_INDEX)
            printf("  n%" PRIu32 " -> n%" PRIu32 " [label=\"shared input\", style=dashed];\n",
                   node->shares_input_of, i);
        for (uint32_t j = 0; j < node->output_count; j++) {
            const drx_node_output_info *output = drx_node_output(node, j);
            for (uint32_t k = 0; k < output->target_count; k++)
                printf("  n%" PRIu32 " -> n%" PRIu32 " [label=\"%s\"];\n", i, output->targets[k],
                       budget_text(node, j));
        }
    }
    puts("}");
}

static void put_index(json_object *object, const char *key, uint32_t index)
{
    json_put(object, key, index == DRX_NO_INDEX ? NULL : allocated(json_object_new_uint64(index)));
}

static json_object *output_json(const drx_node_output_info *output)
{
    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "name", output->name);
    json_put_text(json, "target_name", output->target_name);
    json_put_number(json, "target_index", output->target_index);
    json_put_bool(json, "is_array", output->is_array);
    json_put_bool(json, "sparse", output->sparse);
    put_index(json, "array_size", output->array_size);
    json_put_number(json, "max_records", output->max_records);
    json_put_number(json, "budget", output->budget);
    json_put_number(json, "record_size", output->record_size);
    json_put(json, "targets", json_numbers(output->targets, output->target_count));
    return json;
}

static json_object *node_json(const drx_node_info *node)
{
    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "name", node->name);
    json_put_number(json, "array_index", node->array_index);
    put_index(json, "entry_index", node->entry_index);
    json_put_text(json, "launch", drx_node_launch_name(node->launch));
    json_put_text(json, "shader", node->shader);
    json_put_text(json, "file", node->file);
    json_put_number(json, "line", node->line);
    json_put(json, "group_size", json_numbers(node->group_size, 3));
    json_put(json, "grid",
             node->launch == DRX_LAUNCH_BROADCASTING ? json_numbers(node->grid, 3) : NULL);
    json_put_bool(json, "dynamic_grid", node->dynamic_grid);
    json_put_number(json, "max_input_records", node->max_input_records);
    json_put_number(json, "max_recursion_depth", node->max_recursion_depth);
    put_index(json, "shares_input_of", node->shares_input_of);
    put_index(json, "local_arguments_index", node->local_arguments_index);
    json_put_number(json, "local_arguments_size", node->local_arguments_size);
    json_put_text(json, "record", node->record_size ? node->record->type_name : NULL);
    json_put_number(json, "record_size", node->record_size);
    json_put_number(json, "record_alignment", node->record_alignment);
    json_put_number(json, "min_pool_bytes", node->min_pool_bytes);
    json_object *outputs = allocated(json_object_new_array());
    for (uint32_t i = 0; i < node->output_count; i++)
        json_append(outputs, output_json(drx_node_output(node, i)));
    json_put(json, "outputs", outputs);
    return json;
}

static json_object *graph_json(const drx_work_graph *graph,
                               const D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS *needs)
{
    const drx_work_graph_info *info = drx_work_graph_get_info(graph);
    json_object *memory = allocated(json_object_new_object());
    json_put_number(memory, "min", needs->MinSizeInBytes);
    json_put_number(memory, "max", needs->MaxSizeInBytes);
    json_put_number(memory, "granularity", needs->SizeGranularityInBytes);
    json_object *nodes = allocated(json_object_new_array());
    for (uint32_t i = 0; i < info->node_count; i++)
        json_append(nodes, node_json(drx_work_graph_node(graph, i)));
    json_object *resources = allocated(json_object_new_array());
    for (uint32_t i = 0; i < info->resource_count; i++) {
        const drx_resource_info *resource = drx_work_graph_resource(graph, i);
        json_object *one = allocated(json_object_new_object());
        json_put_text(one, "name", resource->name);
        json_put_text(one, "kind", drx_resource_kind_name(resource->kind));
        json_put_bool(one, "writable", resource->writable);
        json_put_bool(one, "used", resource->access != 0);
        json_append(resources, one);
    }

    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "name", info->name);
    json_put_number(json, "depth", info->depth);
    json_put(json, "memory", memory);
    json_put(json, "nodes", nodes);
    json_put(json, "resources", resources);
    return json;
}

int graph_main(int argc, char **argv)
{
    bool as_dot = false;
    bool as_json = false;
    struct dxc_flags dxc;
    dxc_flags_start(&dxc, argc);
    const struct option_row options[] = {
        {"dot", 0, "print Graphviz", .flag = &as_dot},
        {"json", 0, "print JSON", .flag = &as_json},
    };
    const struct usage usage = {
        .command = COMMAND,
        .about = "Usage: drx graph FILE.hlsl [DXC's flags] [options]\n\n"
                 "Links a work graph, and prints its nodes, edges and memory. It needs no device.",
        .example = "drx graph examples/shaders/penrose.hlsl --dot | dot -Tsvg > graph.svg",
        .options = options,
        .option_count = COUNT_OF(options),
        .operand = &dxc.desc.path,
        .dxc = &dxc,
    };
    int status = EXIT_DONE;
    if (!options_parse(&usage, argc, argv, &status))
        return status;
    if (!dxc.desc.path || (as_dot && as_json)) {
        report(COMMAND, dxc.desc.path ? "takes --dot or --json, not both"
                                      : "needs a file; see 'drx graph --help'");
        return EXIT_USAGE;
    }

    drx_work_graph *graph = graph_compile_watched(NULL, NULL, dxc.desc);
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs;
    bool ok = graph && succeeded(NULL, drx_work_graph_memory_requirements(graph, &needs));
    if (ok && as_json)
        json_print(graph_json(graph, &needs));
    else if (ok && as_dot)
        print_dot(graph);
    else if (ok)
        print_text(graph, &needs);
    drx_work_graph_release(graph);
    return ok ? EXIT_DONE : EXIT_FAILED;
}
