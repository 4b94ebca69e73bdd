#include "ml/graph/dag.h"

#include "base/error.h"

drx_status drx_dag_add_value(drx_dag *dag, drx_dag_kind kind, uint64_t bytes, uint32_t *out)
{
    const drx_dag_value value = {.kind = kind,
                                 .bytes = bytes,
                                 .port = DRX_DAG_NONE,
                                 .early = kind == DRX_DAG_CONSTANT,
                                 .producer = DRX_DAG_NONE};
    *out = (uint32_t)dag->values.count;
    return DRX_PUSH(dag->values, value) ? DRX_OK : drx_fail_memory();
}

drx_status drx_dag_add_node(drx_dag *dag, const drx_operator *op, const char *label)
{
    drx_dag_node node = {.op = *op, .label = label};
    node.op.arena = (drx_arena){0};
    node.op.operands = drx_arena_copy(&dag->arena, op->operands,
                                      (op->input_count + op->output_count) * sizeof *op->operands);
    node.op.attributes = drx_arena_copy(&dag->arena, op->attributes,
                                        op->row->info.field_count * sizeof *op->attributes);
    if (!node.op.operands || !node.op.attributes || !DRX_PUSH(dag->nodes, node))
        return drx_fail_memory();
    return DRX_OK;
}

/* Marks the values that an output depends on, and the nodes that give them. */
static void find_needed(const drx_dag *dag, bool *values, bool *nodes)
{
    for (uint32_t i = 0; i < dag->output_count; i++)
        values[dag->outputs[i]] = true;
    for (size_t n = dag->nodes.count; n-- > 0;) {
        const drx_operator *op = &dag->nodes.items[n].op;
        for (uint32_t i = op->input_count + op->output_count; i-- > 0;) {
            if (!drx_operand_present(&op->operands[i]))
                continue;
            bool *needed = &values[op->operands[i].tensor.slot];
            if (i >= op->input_count)
                nodes[n] |= *needed;
            else
                *needed |= nodes[n];
        }
    }
}

static drx_status link_node(drx_dag *dag, uint32_t number)
{
    drx_dag_node *node = &dag->nodes.items[number];
    node->root = node->first = number;
    node->next = node->host = DRX_DAG_NONE;
    node->stored = true;
    node->length = 1;
    node->tensor_count = node->op.input_count + node->op.output_count;
    for (uint32_t i = 0; i < node->tensor_count; i++) {
        drx_dag_value *value = drx_dag_value_of(dag, drx_dag_tensor(node, i));
        if (value && i >= node->op.input_count) {
            value->producer = number;
        } else if (value) {
            const drx_dag_read read = {number, i, value->reads};
            value->reads = drx_arena_copy(&dag->arena, &read, sizeof read);
            if (!value->reads)
                return drx_fail_memory();
        }
    }
    return DRX_OK;
}

drx_status drx_dag_link(drx_dag *dag)
{
    size_t count = dag->nodes.count;
    bool *values = drx_arena_alloc(&dag->arena, dag->values.count, sizeof *values);
    bool *nodes = drx_arena_alloc(&dag->arena, count, sizeof *nodes);
    drx_dag_node *before = drx_arena_copy(&dag->arena, dag->nodes.items, count * sizeof *before);
    if (!values || !nodes || !before)
        return drx_fail_memory();
    drx_dag_node *end = dag->nodes.items;
    for (int early = 1; early >= 0; early--)
        for (size_t n = 0; n < count; n++)
            if (before[n].early == early)
                *end++ = before[n];
    find_needed(dag, values, nodes);
    dag->nodes.count = 0;
    for (size_t n = 0; n < count; n++)
        if (nodes[n])
            dag->nodes.items[dag->nodes.count++] = dag->nodes.items[n];

    for (size_t v = 0; v < dag->values.count; v++) {
        dag->values.items[v].producer = DRX_DAG_NONE;
        dag->values.items[v].reads = NULL;
    }
    for (uint32_t n = 0; n < dag->nodes.count; n++)
        DRX_TRY(link_node(dag, n));
    return DRX_OK;
}

/* A depth-first walk with its stack in the nodes, because graphs can be deeper than C's. */
typedef struct visit {
    enum { UNSEEN, OPEN, DONE } state;
    uint32_t parent, input;
} visit;

static drx_status sort_from(const drx_dag *dag, uint32_t start, visit *visits,
                            drx_dag_node **sorted)
{
    visits[start] = (visit){OPEN, DRX_DAG_NONE, 0};
    for (uint32_t at = start; at != DRX_DAG_NONE;) {
        const drx_dag_node *node = &dag->nodes.items[at];
        if (visits[at].input == node->op.input_count) {
            *(*sorted)++ = *node;
            visits[at].state = DONE;
            at = visits[at].parent;
            continue;
        }
        const drx_dag_value *value =
            drx_dag_value_of(dag, drx_dag_tensor(node, visits[at].input++));
        if (!value || value->producer == DRX_DAG_NONE || visits[value->producer].state == DONE)
            continue;
        if (visits[value->producer].state == OPEN)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s reads %s, which depends on it; a graph may have no cycle",
                            node->label, dag->nodes.items[value->producer].label);
        visits[value->producer] = (visit){OPEN, at, 0};
        at = value->producer;
    }
    return DRX_OK;
}

drx_status drx_dag_sort(drx_dag *dag)
{
    size_t count = dag->nodes.count;
    visit *visits = drx_arena_alloc(&dag->arena, count, sizeof *visits);
    drx_dag_node *sorted = drx_arena_alloc(&dag->arena, count, sizeof *sorted), *end = sorted;
    if (!visits || !sorted)
        return drx_fail_memory();
    for (uint32_t n = 0; n < count; n++)
        if (visits[n].state == UNSEEN)
            DRX_TRY(sort_from(dag, n, visits, &end));
    for (size_t n = 0; n < count; n++)
        dag->nodes.items[n] = sorted[n];
    return DRX_OK;
}

void drx_dag_free(drx_dag *dag)
{
    drx_free(dag->values.items);
    drx_free(dag->nodes.items);
    drx_text_free(&dag->notes);
    drx_arena_free(&dag->arena);
}
