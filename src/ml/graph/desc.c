/* Reading a DML_GRAPH_DESC, by DirectML's rules. */
#include "base/error.h"
#include "ml/graph/dag.h"

#include <stdio.h>
#include <stdlib.h>

/* Far beyond any real graph. It turns a count that was never set into an error, not a crash. */
enum { MAX_COUNT = 1 << 24 };

/* Inputs and outputs take memory here though the caller has no array of them, so they are fewer. */
enum { MAX_PORTS = 1 << 18 };

/* What one of the desc's nodes became. */
typedef struct entry {
    const char *label;
    uint32_t node;  /* DRX_DAG_NONE for a constant */
    uint32_t value; /* a constant's */
    bool is_read;
} entry;

typedef struct reader {
    drx_dag *dag;
    const DML_GRAPH_DESC *desc;
    entry *entries;
} reader;

/* One end of an edge. */
typedef struct end {
    const char *label;
    drx_operand *operand; /* NULL for a constant */
    uint32_t value;
} end;

static drx_status check_count(const char *name, uint32_t count, bool required, int most)
{
    if (count > (uint32_t)most || (required && !count))
        return drx_fail(DRX_INVALID_ARGUMENT, "%sCount is %" PRIu32 "; it must be from %d to %d",
                        name, count, required, most);
    return DRX_OK;
}

static drx_status check_array(const char *name, uint32_t count, const void *array, bool required)
{
    DRX_TRY(check_count(name, count, required, MAX_COUNT));
    if (count && !array)
        return drx_fail(DRX_INVALID_ARGUMENT, "%ss is NULL, but %sCount is %" PRIu32, name, name,
                        count);
    return DRX_OK;
}

static drx_status check_index(const char *field, uint32_t index, const char *what, uint32_t count)
{
    if (index >= count)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s is %" PRIu32 "; it must be less than %s, %" PRIu32, field, index, what,
                        count);
    return DRX_OK;
}

/* The caller's name, else one such as "GEMM#3". NULL when memory runs out. */
static const char *label_of(drx_dag *dag, const char *name, const char *kind, uint32_t index)
{
    char label[96];
    snprintf(label, sizeof label, "%s#%" PRIu32, kind, index);
    return name && *name ? name : drx_arena_strdup(&dag->arena, label);
}

static drx_status read_constant(drx_dag *dag, const DML_CONSTANT_DATA_GRAPH_NODE_DESC *desc,
                                uint32_t index, entry *out)
{
    if (!desc->Data || !desc->DataSize)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s; a constant needs some bytes",
                        desc->Data ? "DataSize is 0" : "Data is NULL");
    *out = (entry){.label = label_of(dag, desc->Name, "constant", index), .node = DRX_DAG_NONE};
    if (!out->label)
        return drx_fail_memory();
    DRX_TRY(drx_dag_add_value(dag, DRX_DAG_CONSTANT, desc->DataSize, &out->value));
    dag->values.items[out->value].data = desc->Data;
    return DRX_OK;
}

static drx_status read_operator(drx_dag *dag, const DML_OPERATOR_GRAPH_NODE_DESC *desc,
                                uint32_t index, entry *out)
{
    const drx_operator *op = drx_operator_from_dml(desc->Operator);
    if (!op)
        return drx_fail(DRX_INVALID_ARGUMENT, "Operator does not come from drx_operator_as_dml()");
    *out = (entry){.label = label_of(dag, desc->Name, op->row->info.name, index),
                   .node = (uint32_t)dag->nodes.count};
    if (!out->label)
        return drx_fail_memory();
    DRX_TRY(drx_dag_add_node(dag, op, out->label));
    for (uint32_t i = 0; i < op->input_count + op->output_count; i++) {
        drx_tensor *tensor = drx_dag_tensor(&dag->nodes.items[out->node], i);
        tensor->slot = DRX_DAG_NONE;
        tensor->offset = 0;
        if (i < op->input_count || !drx_operand_present(&op->operands[i]))
            continue;
        DRX_TRY(drx_dag_add_value(dag, DRX_DAG_RESULT, op->operands[i].total_bytes, &tensor->slot));
        dag->values.items[tensor->slot].producer = out->node;
    }
    return DRX_OK;
}

static drx_status read_node(const reader *from, uint32_t index)
{
    const DML_GRAPH_NODE_DESC *node = &from->desc->Nodes[index];
    if (node->Type != DML_GRAPH_NODE_TYPE_OPERATOR && node->Type != DML_GRAPH_NODE_TYPE_CONSTANT)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "Type is %" PRIu32 "; it must be DML_GRAPH_NODE_TYPE_OPERATOR or CONSTANT",
                        (uint32_t)node->Type);
    if (!node->Desc)
        return drx_fail(DRX_INVALID_ARGUMENT, "Desc is NULL");
    if (node->Type == DML_GRAPH_NODE_TYPE_CONSTANT)
        return read_constant(from->dag, node->Desc, index, &from->entries[index]);
    return read_operator(from->dag, node->Desc, index, &from->entries[index]);
}

static drx_status check_present(const end *at)
{
    if (!drx_operand_present(at->operand))
        return drx_fail(DRX_INVALID_ARGUMENT, "%s was created without %s, so it takes no edge",
                        at->label, at->operand->name);
    return DRX_OK;
}

static drx_status read_source(const reader *from, uint32_t node, uint32_t output, end *out)
{
    DRX_TRY(check_index("FromNodeIndex", node, "NodeCount", from->desc->NodeCount));
    entry *found = &from->entries[node];
    found->is_read = true;
    *out = (end){.label = found->label, .value = found->value};
    if (found->node == DRX_DAG_NONE)
        return check_index("FromNodeOutputIndex", output, "a constant's outputs", 1);
    const drx_operator *op = &from->dag->nodes.items[found->node].op;
    DRX_TRY(check_index("FromNodeOutputIndex", output, "the node's outputs", op->output_count));
    out->operand = &op->operands[op->input_count + output];
    out->value = out->operand->tensor.slot;
    return check_present(out);
}

static drx_status connect(const reader *from, uint32_t node, uint32_t input, uint32_t value,
                          end *out)
{
    DRX_TRY(check_index("ToNodeIndex", node, "NodeCount", from->desc->NodeCount));
    const entry *found = &from->entries[node];
    if (found->node == DRX_DAG_NONE)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "ToNodeIndex is %" PRIu32 "; that is a constant, which has no inputs",
                        node);
    const drx_operator *op = &from->dag->nodes.items[found->node].op;
    DRX_TRY(check_index("ToNodeInputIndex", input, "the node's inputs", op->input_count));
    *out = (end){found->label, &op->operands[input], value};
    DRX_TRY(check_present(out));
    if (out->operand->tensor.slot != DRX_DAG_NONE)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s of %s already has an edge; it takes one",
                        out->operand->name, out->label);
    out->operand->tensor.slot = value;
    return DRX_OK;
}

/* An input's port asks for the most that any of its readers does. */
static drx_status read_input_edge(const reader *from, const void *desc)
{
    const DML_INPUT_GRAPH_EDGE_DESC *edge = desc;
    uint32_t input = edge->GraphInputIndex;
    end to;
    DRX_TRY(check_index("GraphInputIndex", input, "InputCount", from->dag->input_count));
    DRX_TRY(connect(from, edge->ToNodeIndex, edge->ToNodeInputIndex, input, &to));
    drx_operand *port = &from->dag->ports[input];
    bool is_first = !drx_operand_present(port);
    if (!is_first && port->owned != to.operand->owned)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s of %s is %sOWNED_BY_DML; all readers of input %" PRIu32
                        " must have that flag, or none",
                        to.operand->name, to.label, port->owned ? "not " : "", input);
    if (is_first || drx_operand_span(to.operand) > drx_operand_span(port))
        port->tensor = to.operand->tensor;
    port->name = port->name ? port->name : edge->Name;
    port->owned = to.operand->owned;
    port->total_bytes = DRX_MAX(port->total_bytes, to.operand->total_bytes);
    port->alignment = DRX_MAX(port->alignment, to.operand->alignment);
    drx_dag_value *value = &from->dag->values.items[input];
    value->kind = port->owned ? DRX_DAG_OWNED : DRX_DAG_INPUT;
    value->early = port->owned;
    value->bytes = port->tensor.bytes;
    return DRX_OK;
}

static drx_status read_intermediate_edge(const reader *from, const void *desc)
{
    const DML_INTERMEDIATE_GRAPH_EDGE_DESC *edge = desc;
    end source, to;
    DRX_TRY(read_source(from, edge->FromNodeIndex, edge->FromNodeOutputIndex, &source));
    DRX_TRY(connect(from, edge->ToNodeIndex, edge->ToNodeInputIndex, source.value, &to));
    uint64_t bytes = from->dag->values.items[source.value].bytes;
    if (!source.operand) {
        if (bytes < drx_operand_span(to.operand))
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s has a DataSize of %" PRIu64 "; %s of %s spans %" PRIu64 " bytes",
                            source.label, bytes, to.operand->name, to.label,
                            drx_operand_span(to.operand));
        return DRX_OK;
    }
    if (to.operand->owned)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s of %s is OWNED_BY_DML, so it cannot be another operator's result",
                        to.operand->name, to.label);
    if (bytes != to.operand->total_bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "TotalTensorSizeInBytes is %" PRIu64 " for %s of %s and %" PRIu64
                        " for %s of %s; an edge's ends must agree",
                        bytes, source.operand->name, source.label, to.operand->total_bytes,
                        to.operand->name, to.label);
    return DRX_OK;
}

static drx_status read_output_edge(const reader *from, const void *desc)
{
    const DML_OUTPUT_GRAPH_EDGE_DESC *edge = desc;
    drx_dag *dag = from->dag;
    uint32_t output = edge->GraphOutputIndex;
    end source;
    DRX_TRY(check_index("GraphOutputIndex", output, "OutputCount", dag->output_count));
    DRX_TRY(read_source(from, edge->FromNodeIndex, edge->FromNodeOutputIndex, &source));
    drx_operand *port = &dag->ports[dag->input_count + output];
    if (port->total_bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "output %" PRIu32 " already has an edge; it takes one", output);
    if (source.operand)
        *port = *source.operand;
    port->name = edge->Name;
    port->total_bytes = dag->values.items[source.value].bytes;
    dag->outputs[output] = source.value;
    dag->values.items[source.value].is_output = true;
    return DRX_OK;
}

static drx_status read_edges(const reader *from, const char *name, const DML_GRAPH_EDGE_DESC *edges,
                             uint32_t count, DML_GRAPH_EDGE_TYPE type,
                             drx_status (*read)(const reader *, const void *))
{
    for (uint32_t i = 0; i < count; i++) {
        drx_status status;
        if (edges[i].Type != type)
            status = drx_fail(
                DRX_INVALID_ARGUMENT, "Type is %" PRIu32 "; it must be DML_GRAPH_EDGE_TYPE_%s",
                (uint32_t)edges[i].Type, drx_enum_name(&drx_enum_graph_edge_type.info, type));
        else if (!edges[i].Desc)
            status = drx_fail(DRX_INVALID_ARGUMENT, "Desc is NULL");
        else
            status = read(from, edges[i].Desc);
        if (status != DRX_OK)
            return drx_annotate(status, "%ss[%" PRIu32 "]", name, i);
    }
    return DRX_OK;
}

static drx_status check_connected(const reader *from, uint32_t index)
{
    const entry *found = &from->entries[index];
    if (found->node == DRX_DAG_NONE)
        return DRX_OK;
    const drx_operator *op = &from->dag->nodes.items[found->node].op;
    for (uint32_t i = 0; i < op->input_count; i++)
        if (drx_operand_present(&op->operands[i]) && op->operands[i].tensor.slot == DRX_DAG_NONE)
            return drx_fail(DRX_INVALID_ARGUMENT, "%s of %s has no edge; every input needs one",
                            op->operands[i].name, found->label);
    if (!found->is_read)
        return drx_fail(DRX_INVALID_ARGUMENT, "no edge leaves %s; an output must have one",
                        found->label);
    return DRX_OK;
}

static drx_status for_each_node(const reader *from, drx_status (*visit)(const reader *, uint32_t))
{
    for (uint32_t i = 0; i < from->desc->NodeCount; i++) {
        drx_status status = visit(from, i);
        if (status != DRX_OK)
            return drx_annotate(status, "Nodes[%" PRIu32 "]", i);
    }
    return DRX_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(drx_operand *const *)a)->name, (*(drx_operand *const *)b)->name);
}

/* A port goes by its edge's name if that is its alone, and else by its number. */
static drx_status name_ports(drx_dag *dag)
{
    uint32_t count = dag->input_count + dag->output_count, named = 0;
    drx_operand **sorted = (drx_operand **)drx_arena_alloc(&dag->arena, count, sizeof *sorted);
    if (!sorted)
        return drx_fail_memory();
    for (uint32_t i = 0; i < count; i++)
        if (dag->ports[i].name)
            sorted[named++] = &dag->ports[i];
    qsort((void *)sorted, named, sizeof *sorted, compare_names);
    for (uint32_t first = 0, i = 1; i < named; i++) {
        const char *name = sorted[first]->name;
        while (i < named && strcmp(name, sorted[i]->name) == 0)
            sorted[i++]->name = sorted[first]->name = "";
        first = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_input = i < dag->input_count;
        char name[32];
        snprintf(name, sizeof name, "%s[%" PRIu32 "]", is_input ? "Inputs" : "Outputs",
                 is_input ? i : i - dag->input_count);
        if (!dag->ports[i].name || !*dag->ports[i].name)
            dag->ports[i].name = drx_arena_strdup(&dag->arena, name);
        if (!dag->ports[i].name)
            return drx_fail_memory();
    }
    return DRX_OK;
}

static drx_status start(reader *from)
{
    const DML_GRAPH_DESC *desc = from->desc;
    drx_dag *dag = from->dag;
    DRX_TRY(check_count("Input", desc->InputCount, false, MAX_PORTS));
    DRX_TRY(check_count("Output", desc->OutputCount, true, MAX_PORTS));
    DRX_TRY(check_array("Node", desc->NodeCount, desc->Nodes, true));
    DRX_TRY(check_array("InputEdge", desc->InputEdgeCount, desc->InputEdges, false));
    DRX_TRY(check_array("IntermediateEdge", desc->IntermediateEdgeCount, desc->IntermediateEdges,
                        false));
    DRX_TRY(check_array("OutputEdge", desc->OutputEdgeCount, desc->OutputEdges, true));
    dag->input_count = desc->InputCount;
    dag->output_count = desc->OutputCount;
    uint32_t ports = dag->input_count + dag->output_count;
    dag->ports = drx_arena_alloc(&dag->arena, ports, sizeof *dag->ports);
    dag->outputs = drx_arena_alloc(&dag->arena, dag->output_count, sizeof *dag->outputs);
    from->entries = drx_arena_alloc(&dag->arena, desc->NodeCount, sizeof *from->entries);
    if (!dag->ports || !dag->outputs || !from->entries)
        return drx_fail_memory();
    for (uint32_t i = 0; i < ports; i++)
        dag->ports[i].alignment = DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT;
    for (uint32_t i = 0, value; i < dag->input_count; i++) {
        DRX_TRY(drx_dag_add_value(dag, DRX_DAG_INPUT, 0, &value));
        dag->values.items[value].port = i;
    }
    return DRX_OK;
}

drx_status drx_dag_read_desc(drx_dag *dag, const DML_GRAPH_DESC *desc)
{
    reader from = {.dag = dag, .desc = desc};
    DRX_TRY(start(&from));
    DRX_TRY(for_each_node(&from, read_node));
    DRX_TRY(read_edges(&from, "InputEdge", desc->InputEdges, desc->InputEdgeCount,
                       DML_GRAPH_EDGE_TYPE_INPUT, read_input_edge));
    DRX_TRY(read_edges(&from, "IntermediateEdge", desc->IntermediateEdges,
                       desc->IntermediateEdgeCount, DML_GRAPH_EDGE_TYPE_INTERMEDIATE,
                       read_intermediate_edge));
    DRX_TRY(read_edges(&from, "OutputEdge", desc->OutputEdges, desc->OutputEdgeCount,
                       DML_GRAPH_EDGE_TYPE_OUTPUT, read_output_edge));
    for (uint32_t i = 0; i < dag->output_count; i++)
        if (!dag->ports[dag->input_count + i].total_bytes)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "output %" PRIu32 " has no edge; every output needs one", i);
    DRX_TRY(for_each_node(&from, check_connected));
    DRX_TRY(name_ports(dag));
    DRX_TRY(drx_dag_sort(dag));
    return drx_dag_link(dag);
}
