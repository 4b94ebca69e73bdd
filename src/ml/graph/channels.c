/* Makes the channels the innermost dimension of the results around convolutions.
 *
 * The choice spreads from each convolution, forwards and backwards, through the nodes that are
 * fastest when their inputs and outputs lie alike. It stops at the graph's inputs and outputs, and
 * at a result that some reader sees in a way that strides could not follow.
 */
#include "base/error.h"
#include "ml/graph/dag.h"
#include "ml/graph/layout.h"

/* A node, and which of its tensors' dimensions has the channels. */
typedef struct arrival {
    uint32_t node, axis;
} arrival;

typedef struct spread {
    drx_dag *dag;
    bool *settled;         /* by value */
    drx_tensor **written;  /* by value: as its producer writes it */
    bool *reached, *noted; /* by node */
    arrival *queue;
    uint32_t queued;
} spread;

static bool is_convolution(const drx_operator *op)
{
    return op->row->family == &drx_family_convolution;
}

static bool passes_layout_on(const drx_operator *op)
{
    const drx_family *family = op->row->family;
    return family == &drx_family_pooling || family == &drx_family_normalization ||
           family == &drx_family_resample || family == &drx_family_movement ||
           family == &drx_family_softmax || family == &drx_family_reduction ||
           family == &drx_family_quantization || drx_chain_accepts(op);
}

static void reach(spread *all, uint32_t number, uint32_t axis)
{
    const drx_operator *op = &all->dag->nodes.items[number].op;
    if (all->reached[number] || !(is_convolution(op) ? axis == 1 : passes_layout_on(op)))
        return;
    all->reached[number] = true;
    all->queue[all->queued++] = (arrival){number, axis};
}

/* The tensor's dimension that has this stride, or its rank. */
static uint32_t axis_with(const drx_tensor *tensor, uint32_t stride)
{
    uint32_t d = 0;
    while (d < tensor->rank && (tensor->sizes[d] == 1 || tensor->strides[d] != stride))
        d++;
    return d;
}

/* Packed, with the other dimensions in the order that they had. */
static drx_tensor with_innermost(const drx_tensor *tensor, uint32_t axis)
{
    uint32_t strides[DRX_MAX_RANK];
    for (uint32_t d = 0; d < tensor->rank; d++) {
        strides[d] = 1;
        for (uint32_t other = 0; d != axis && other < tensor->rank; other++)
            if (other == axis || tensor->strides[other] < tensor->strides[d])
                strides[d] *= tensor->sizes[other];
    }
    return drx_tensor_view(tensor, 0, tensor->rank, tensor->sizes, strides);
}

static drx_tensor *tensor_of(const drx_dag *dag, const drx_dag_read *read)
{
    return drx_dag_tensor(&dag->nodes.items[read->node], read->operand);
}

/* Changes the writer and every reader, or none. */
static bool rearrange(const drx_dag *dag, drx_tensor *written, uint32_t axis)
{
    const drx_dag_value *value = drx_dag_value_of(dag, written);
    const drx_tensor wanted = with_innermost(written, axis);
    drx_tensor view;
    if (value->is_output || wanted.bytes > value->bytes ||
        drx_data_type_get(written->data_type)->bits < 8)
        return false;
    for (const drx_dag_read *read = value->reads; read; read = read->next)
        if (!drx_layout_trace(tensor_of(dag, read), written, &wanted, &view))
            return false;
    for (const drx_dag_read *read = value->reads; read; read = read->next) {
        drx_tensor *tensor = tensor_of(dag, read);
        drx_layout_trace(tensor, written, &wanted, &view);
        view.data_type = tensor->data_type;
        *tensor = view;
    }
    *written = wanted;
    return true;
}

static void settle(spread *all, const drx_tensor *tensor, uint32_t axis)
{
    const drx_dag *dag = all->dag;
    if (!tensor->data_type || axis >= tensor->rank || tensor->sizes[axis] == 1 ||
        all->settled[tensor->slot] || !all->written[tensor->slot])
        return;
    drx_tensor *written = all->written[tensor->slot];
    const drx_dag_value *value = drx_dag_value_of(dag, tensor);
    uint32_t own = axis_with(written, tensor->strides[axis]);
    if (own == written->rank)
        return;
    all->settled[tensor->slot] = true;
    if (drx_tensor_innermost(written) != own) {
        if (!rearrange(dag, written, own))
            return;
        all->noted[value->producer] = true;
    }
    reach(all, value->producer, own);
    for (const drx_dag_read *read = value->reads; read; read = read->next) {
        const drx_tensor *view = tensor_of(dag, read);
        uint32_t seen = axis_with(view, written->strides[own]);
        if (seen < view->rank)
            reach(all, read->node, seen);
    }
}

static void visit(spread *all, arrival at)
{
    const drx_dag_node *node = &all->dag->nodes.items[at.node];
    const drx_operator *op = &node->op;
    for (uint32_t i = 0; i < op->input_count + op->output_count; i++)
        if (!is_convolution(op) || i == 0 || i == op->input_count)
            settle(all, drx_dag_tensor(node, i), at.axis);
}

/* A depthwise convolution is as fast either way, and only keeps the layout of its image. */
static bool wants_channels_last(const drx_dag_node *node)
{
    if (!is_convolution(&node->op) || node->early)
        return false;
    const drx_tensor *image = drx_dag_tensor(node, 0);
    uint32_t groups = drx_operator_uint(&node->op, "GroupCount");
    return groups == 1 || image->sizes[1] > groups || drx_tensor_innermost(image) == 1;
}

static void note(const spread *all)
{
    drx_dag *dag = all->dag;
    bool any = false;
    for (size_t n = 0; n < dag->nodes.count; n++) {
        if (!all->noted[n])
            continue;
        drx_text_printf(&dag->notes, "%s%s",
                        any ? ", " : "channels last: ", dag->nodes.items[n].label);
        any = true;
    }
    drx_text_puts(&dag->notes, any ? "\n" : "");
}

drx_status drx_dag_put_channels_last(drx_dag *dag)
{
    drx_arena *arena = &dag->arena;
    size_t values = dag->values.count, nodes = dag->nodes.count;
    spread all = {
        .dag = dag,
        .settled = drx_arena_alloc(arena, values, sizeof *all.settled),
        .written = (drx_tensor **)drx_arena_alloc(arena, values, sizeof *all.written),
        .reached = drx_arena_alloc(arena, nodes, sizeof *all.reached),
        .noted = drx_arena_alloc(arena, nodes, sizeof *all.noted),
        .queue = drx_arena_alloc(arena, nodes, sizeof *all.queue),
    };
    if (!all.settled || !all.written || !all.reached || !all.noted || !all.queue)
        return drx_fail_memory();
    for (uint32_t n = 0; n < nodes; n++) {
        const drx_dag_node *node = &dag->nodes.items[n];
        for (uint32_t i = 0; i < node->op.output_count; i++) {
            drx_tensor *result = drx_dag_tensor(node, node->op.input_count + i);
            if (result->data_type)
                all.written[result->slot] = result;
        }
        if (wants_channels_last(node))
            reach(&all, n, 1);
    }
    for (uint32_t i = 0; i < all.queued; i++)
        visit(&all, all.queue[i]);
    note(&all);
    return DRX_OK;
}
