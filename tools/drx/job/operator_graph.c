#include "job/operator_graph.h"

#include "job/job.h"

#include <stdlib.h>
#include <string.h>

/* Where a node writes or reads a named tensor. */
struct mention {
    const char *name, *place;             /* NULL until the job names it */
    const DML_BUFFER_TENSOR_DESC *tensor; /* NULL for a constant's own */
    uint32_t node, index;
    enum { WRITES, READS, IS_OUTPUT } role;
};

struct graph_node {
    DML_OPERATOR_GRAPH_NODE_DESC as_operator;
    DML_CONSTANT_DATA_GRAPH_NODE_DESC as_constant;
    drx_operator *op;
    void *data;
    struct ports ports;
    struct mention *mentions; /* one for each port, or a constant's one */
    uint32_t mention_count;
};

static bool add_operator(struct operator_graph *graph, const char *place, const char *name,
                         const DML_OPERATOR_DESC *desc, const drx_operator_info *info)
{
    uint32_t number = graph->desc.NodeCount++;
    struct graph_node *node = &graph->nodes[number];
    if (!succeeded(place, drx_operator_create(desc, &node->op)))
        return false;
    node->as_operator = (DML_OPERATOR_GRAPH_NODE_DESC){drx_operator_as_dml(node->op), name};
    node->ports = operator_desc_ports(desc, info);
    node->mention_count = node->ports.count;
    node->mentions = pool_alloc(node->mention_count, sizeof *node->mentions);
    for (uint32_t i = 0; i < node->ports.count; i++) {
        bool reads = i < node->ports.input_count;
        node->mentions[i] = (struct mention){.place = place,
                                             .tensor = node->ports.items[i].tensor,
                                             .node = number,
                                             .index = reads ? i : i - node->ports.input_count,
                                             .role = reads ? READS : WRITES};
    }
    return true;
}

static bool name_port(const struct graph_node *node, bool reads, const char *field,
                      const struct node *name)
{
    const struct ports *ports = &node->ports;
    uint32_t first = reads ? 0 : ports->input_count,
             end = reads ? ports->input_count : ports->count;
    const struct port *port = ports_find(ports, field);
    if (!port || port < ports->items + first || port >= ports->items + end)
        return node_fail(name, "the node has no such %s; it has %s", reads ? "input" : "output",
                         ports_names(ports, first, end));
    struct mention *mention = &node->mentions[port - ports->items];
    mention->place = node_place(name);
    return node_string(name, &mention->name) &&
           (*mention->name || node_wrong(name, "a tensor's name"));
}

static bool name_ports(const struct graph_node *node, const struct node *parent, bool reads)
{
    struct node names = node_member(parent, reads ? "inputs" : "outputs");
    if ((names.json || !reads) && !node_object(&names))
        return false;
    for (struct node_iterator each = {0}; node_next(&names, &each);) {
        if (!node_is(&each.node, json_type_array)) {
            if (!name_port(node, reads, each.node.key, &each.node))
                return false;
            continue;
        }
        for (struct node_iterator one = {0}; node_next(&each.node, &one);)
            if (one.node.json &&
                !name_port(node, reads, pool_format("%s[%zu]", each.node.key, one.node.index),
                           &one.node))
                return false;
    }
    for (uint32_t i = 0; reads && i < node->ports.input_count; i++)
        if (node->mentions[i].tensor && !node->mentions[i].name)
            return node_fail(parent, "its inputs lack %s", node->ports.items[i].name);
    return true;
}

static bool read_node(const struct node *node, struct operator_graph *graph)
{
    DML_OPERATOR_DESC desc;
    const drx_operator_info *info = NULL;
    const struct graph_node *added = &graph->nodes[graph->desc.NodeCount];
    return operator_desc_read(node, &desc, &info) &&
           add_operator(graph, node_place(node), node->key, &desc, info) &&
           name_ports(added, node, true) && name_ports(added, node, false);
}

static bool read_constant(const struct job *job, const struct node *node,
                          struct operator_graph *graph)
{
    struct node type_node = node_member(node, "initialValuesDataType");
    struct node values_node = node_member(node, "initialValues");
    const struct scalar_type *type = NULL;
    struct values values;
    if (!node_object(node) || (type_node.json && !node_scalar_type(&type_node, &type)) ||
        !values_read(job, &values_node, type, &values))
        return false;
    uint32_t number = graph->desc.NodeCount++;
    struct graph_node *added = &graph->nodes[number];
    added->data = values_load(&values);
    added->as_constant = (DML_CONSTANT_DATA_GRAPH_NODE_DESC){added->data, values.size, node->key};
    added->mentions = pool_alloc(1, sizeof *added->mentions);
    added->mentions[added->mention_count++] =
        (struct mention){.name = node->key, .place = node_place(node), .node = number};
    return added->data != NULL;
}

/* The edges and ports found so far. Each array has room for every mention. */
struct joiner {
    DML_GRAPH_DESC *desc;
    DML_GRAPH_EDGE_DESC *inputs, *intermediates, *outputs;
    struct port *input_ports, *output_ports;
    bool outputs_are_listed;
};

static void join_input(struct joiner *join, const struct mention *readers, size_t count)
{
    uint32_t input = join->desc->InputCount++;
    struct port *port = &join->input_ports[input];
    for (const struct mention *to = readers; to < readers + count; to++) {
        DML_INPUT_GRAPH_EDGE_DESC *edge = pool_alloc(1, sizeof *edge);
        *edge = (DML_INPUT_GRAPH_EDGE_DESC){input, to->node, to->index, to->name};
        join->inputs[join->desc->InputEdgeCount++] =
            (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_INPUT, edge};
        if (!port->tensor ||
            port->tensor->TotalTensorSizeInBytes < to->tensor->TotalTensorSizeInBytes)
            *port = (struct port){.name = to->name, .tensor = to->tensor};
    }
}

static void join_output(struct joiner *join, const struct mention *from)
{
    uint32_t output = join->desc->OutputCount++;
    DML_OUTPUT_GRAPH_EDGE_DESC *edge = pool_alloc(1, sizeof *edge);
    *edge = (DML_OUTPUT_GRAPH_EDGE_DESC){from->node, from->index, output, from->name};
    join->outputs[join->desc->OutputEdgeCount++] =
        (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_OUTPUT, edge};
    join->output_ports[output] = (struct port){.name = from->name, .tensor = from->tensor};
}

/* Joins the mentions of one name, which are in the order of their roles. */
static bool join_name(struct joiner *join, const struct mention *first, size_t count)
{
    const struct mention *last = &first[count - 1];
    if (last->role == IS_OUTPUT && (first->role != WRITES || !first->tensor))
        return fail(last->place, "no node writes '%s'", last->name);
    if (first->role == READS) {
        join_input(join, first, count);
        return true;
    }
    if (count > 1 && first[1].role == WRITES)
        return fail(first[1].place, "'%s' is already written at %s", first->name, first->place);
    for (const struct mention *to = first + 1; to <= last && to->role == READS; to++) {
        DML_INTERMEDIATE_GRAPH_EDGE_DESC *edge = pool_alloc(1, sizeof *edge);
        *edge = (DML_INTERMEDIATE_GRAPH_EDGE_DESC){first->node, first->index, to->node, to->index,
                                                   to->name};
        join->intermediates[join->desc->IntermediateEdgeCount++] =
            (DML_GRAPH_EDGE_DESC){DML_GRAPH_EDGE_TYPE_INTERMEDIATE, edge};
    }
    if (last->role == IS_OUTPUT || (count == 1 && first->tensor && !join->outputs_are_listed))
        join_output(join, first);
    return true;
}

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = (int)a->role - (int)b->role;
    return order ? order : (a->node > b->node) - (a->node < b->node);
}

/* All that have a name, sorted. NULL after reporting. */
static struct mention *gather(const struct operator_graph *graph, const struct node *outputs,
                              size_t *count)
{
    size_t room = outputs->json ? node_count(outputs) : 0;
    for (uint32_t n = 0; n < graph->desc.NodeCount; n++)
        room += graph->nodes[n].mention_count;
    struct mention *all = pool_alloc(room, sizeof *all);
    for (uint32_t n = 0; n < graph->desc.NodeCount; n++)
        for (uint32_t i = 0; i < graph->nodes[n].mention_count; i++)
            if (graph->nodes[n].mentions[i].name)
                all[(*count)++] = graph->nodes[n].mentions[i];
    for (struct node_iterator each = {0}; node_next(outputs, &each); ++*count) {
        all[*count] = (struct mention){.place = node_place(&each.node), .role = IS_OUTPUT};
        if (!node_string(&each.node, &all[*count].name))
            return NULL;
    }
    qsort(all, *count, sizeof *all, compare_mentions);
    return all;
}

static void describe_nodes(struct operator_graph *graph)
{
    DML_GRAPH_NODE_DESC *nodes = pool_alloc(graph->desc.NodeCount, sizeof *nodes);
    for (uint32_t n = 0; n < graph->desc.NodeCount; n++) {
        const struct graph_node *node = &graph->nodes[n];
        nodes[n] = node->op
                       ? (DML_GRAPH_NODE_DESC){DML_GRAPH_NODE_TYPE_OPERATOR, &node->as_operator}
                       : (DML_GRAPH_NODE_DESC){DML_GRAPH_NODE_TYPE_CONSTANT, &node->as_constant};
    }
    graph->desc.Nodes = nodes;
}

static bool join_all(struct operator_graph *graph, const struct node *outputs)
{
    size_t count = 0;
    const struct mention *all = gather(graph, outputs, &count);
    if (!all)
        return false;
    DML_GRAPH_DESC *desc = &graph->desc;
    DML_GRAPH_EDGE_DESC *edges = pool_alloc(3 * count, sizeof *edges);
    struct port *ports = pool_alloc(2 * count, sizeof *ports);
    struct joiner join = {desc,  edges,         edges + count,        edges + 2 * count,
                          ports, ports + count, outputs->json != NULL};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(all[first].name, all[end].name) == 0)
            end++;
        if (!join_name(&join, &all[first], end - first))
            return false;
    }
    describe_nodes(graph);
    desc->InputEdges = join.inputs;
    desc->IntermediateEdges = join.intermediates;
    desc->OutputEdges = join.outputs;
    memmove(ports + desc->InputCount, join.output_ports, desc->OutputCount * sizeof *ports);
    graph->ports = ports_indexed((struct ports){.items = ports,
                                                .count = desc->InputCount + desc->OutputCount,
                                                .input_count = desc->InputCount});
    return true;
}

bool operator_graph_read(const struct job *job, const struct node *node,
                         struct operator_graph *graph)
{
    struct node nodes = node_member(node, "nodes");
    struct node constants = node_member(node, "constants");
    struct node outputs = node_member(node, "outputs");
    if (!node_object(&nodes) || (constants.json && !node_object(&constants)) ||
        (outputs.json && !node_array(&outputs)))
        return false;
    if (!node_count(&nodes))
        return node_wrong(&nodes, "an object with at least one node");
    graph->nodes = pool_alloc(node_count(&nodes) + (constants.json ? node_count(&constants) : 0),
                              sizeof *graph->nodes);
    for (struct node_iterator each = {0}; node_next(&nodes, &each);)
        if (!read_node(&each.node, graph))
            return false;
    for (struct node_iterator each = {0}; node_next(&constants, &each);)
        if (!read_constant(job, &each.node, graph))
            return false;
    return join_all(graph, &outputs);
}

bool operator_graph_wrap(const char *place, const DML_OPERATOR_DESC *desc,
                         const drx_operator_info *info, struct operator_graph *graph)
{
    struct graph_node *node = graph->nodes = pool_alloc(1, sizeof *graph->nodes);
    if (!add_operator(graph, place, info->name, desc, info))
        return false;
    for (uint32_t i = 0; i < node->mention_count; i++)
        if (node->mentions[i].tensor)
            node->mentions[i].name = node->ports.items[i].name;
    return join_all(graph, &(struct node){0});
}

void operator_graph_release(struct operator_graph *graph)
{
    for (uint32_t n = 0; n < graph->desc.NodeCount; n++) {
        drx_operator_release(graph->nodes[n].op);
        free(graph->nodes[n].data);
    }
}
