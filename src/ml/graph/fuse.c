/* Gathers element-wise nodes into groups that share a kernel, and makes groups the epilogues of the
 * operators before them. */
#include "ml/graph/dag.h"
#include "ml/graph/layout.h"

/* How one group reads a value. */
typedef struct use {
    const drx_tensor *view; /* NULL unless all of its reads are alike */
    uint32_t count;
    bool elsewhere; /* another group reads it too, or it is an output */
} use;

static use use_by(const drx_dag *dag, const drx_dag_value *value, uint32_t root)
{
    use found = {.elsewhere = value->is_output};
    for (const drx_dag_read *read = value->reads; read; read = read->next) {
        const drx_dag_node *reader = &dag->nodes.items[read->node];
        const drx_tensor *view = drx_dag_tensor(reader, read->operand);
        if (reader->root != root)
            found.elsewhere = true;
        else if (!found.count++)
            found.view = view;
        else if (!drx_layout_equal(found.view, view))
            return (use){0};
    }
    return found;
}

/* The group that is first to need the value. No other can take its producer without a cycle. */
static uint32_t first_reader(const drx_dag *dag, const drx_dag_value *value)
{
    uint32_t root = DRX_DAG_NONE;
    for (const drx_dag_read *read = value->reads; read; read = read->next)
        root = DRX_MIN(root, dag->nodes.items[read->node].root);
    return root;
}

static bool is_chainable(const drx_dag_node *node)
{
    return node->op.input_count <= DRX_CHAIN_MAX_ARGUMENTS && drx_chain_accepts(&node->op);
}

/* Gives the node's tensors the group's sizes. A broadcast result would be computed many times, and
 * one that is stored must be computed whole. */
static bool reshape(const drx_dag_node *node, const use *by)
{
    drx_tensor *result = drx_dag_result(node), inputs[DRX_CHAIN_MAX_ARGUMENTS] = {0};
    if (by->view->data_type != result->data_type ||
        drx_tensor_count(by->view) > drx_tensor_count(result) ||
        (by->elsewhere && !drx_tensor_same_order(by->view, result)))
        return false;
    for (uint32_t i = 0; i < node->op.input_count; i++)
        if (drx_operand_present(&node->op.operands[i]) &&
            !drx_layout_trace(by->view, result, drx_dag_tensor(node, i), &inputs[i]))
            return false;
    for (uint32_t i = 0; i < node->op.input_count; i++)
        *drx_dag_tensor(node, i) = inputs[i];
    *result = *by->view;
    return true;
}

static void join_reader(drx_dag *dag, uint32_t number)
{
    drx_dag_node *node = &dag->nodes.items[number];
    const drx_dag_value *value = drx_dag_value_of(dag, drx_dag_result(node));
    uint32_t group = first_reader(dag, value);
    if (group == DRX_DAG_NONE)
        return;
    drx_dag_node *root = &dag->nodes.items[group];
    use by = use_by(dag, value, group);
    /* A root that has others in its group has been accepted. */
    if (!by.view || root->early != node->early || (root->length == 1 && !is_chainable(root)))
        return;
    uint32_t tensors = root->tensor_count - by.count + node->op.input_count + by.elsewhere;
    if (tensors > DRX_CHAIN_MAX_TENSORS || tensors + root->length >= DRX_CHAIN_MAX_VALUES ||
        !reshape(node, &by))
        return;
    node->root = group;
    node->stored = by.elsewhere;
    node->next = root->first;
    root->first = number;
    root->length++;
    root->tensor_count = tensors;
}

/* A chain in the making. */
typedef struct builder {
    const drx_dag *dag;
    drx_chain *chain;
    /* With a host: its result as it would store it, and as the group reads it. */
    const drx_tensor *written, *read;
    struct {
        uint32_t slot, number;
    } computed[DRX_CHAIN_MAX_VALUES];
    uint32_t computed_count;
} builder;

static uint32_t remember(builder *build, const drx_tensor *result, uint32_t number)
{
    build->computed[build->computed_count].slot = result->slot;
    return build->computed[build->computed_count++].number = number;
}

/* An epilogue numbers elements as its host does. */
static bool argument(const builder *build, const drx_tensor *tensor, uint32_t *out)
{
    for (uint32_t i = 0; i < build->computed_count; i++) {
        if (build->computed[i].slot == tensor->slot) {
            *out = build->computed[i].number;
            return true;
        }
    }
    drx_tensor view = *tensor;
    if (build->written && !drx_tensor_same_order(build->written, build->read) &&
        !drx_layout_trace(build->written, build->read, tensor, &view))
        return false;
    *out = drx_chain_input(build->chain, &view);
    return true;
}

static bool add_node(builder *build, const drx_dag_node *node)
{
    uint32_t arguments[DRX_CHAIN_MAX_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < node->op.input_count; i++)
        if (drx_operand_present(&node->op.operands[i]) &&
            !argument(build, drx_dag_tensor(node, i), &arguments[i]))
            return false;
    const drx_tensor *result = drx_dag_result(node);
    uint32_t number = remember(build, result, drx_chain_apply(build->chain, &node->op, arguments));
    if (node->stored && !build->written)
        drx_chain_output(build->chain, number, result);
    return !build->written || !node->stored || node->next == DRX_DAG_NONE;
}

static bool start_with_host(builder *build, const drx_dag_node *root, drx_tensor *result)
{
    const drx_dag *dag = build->dag;
    const drx_tensor *written = drx_dag_result(&dag->nodes.items[root->host]);
    use by = use_by(dag, drx_dag_value_of(dag, written), root->root);
    if (!by.view || by.elsewhere || by.view->data_type != written->data_type ||
        drx_tensor_count(by.view) != drx_tensor_count(written))
        return false;
    build->written = written;
    build->read = by.view;
    remember(build, written, drx_chain_host_result(build->chain, written->data_type));
    return drx_layout_trace(written, by.view, drx_dag_result(root), result);
}

bool drx_dag_chain(const drx_dag *dag, const drx_dag_node *root, drx_chain *chain,
                   drx_tensor *result)
{
    builder build = {.dag = dag, .chain = chain};
    if (root->host != DRX_DAG_NONE && !start_with_host(&build, root, result))
        return false;
    for (uint32_t n = root->first; n != DRX_DAG_NONE; n = dag->nodes.items[n].next)
        if (!add_node(&build, &dag->nodes.items[n]))
            return false;
    return !build.written || drx_chain_epilogue(chain);
}

static void take_epilogue(drx_dag *dag, uint32_t number)
{
    drx_dag_node *host = &dag->nodes.items[number];
    const drx_dag_value *value = drx_dag_value_of(dag, drx_dag_result(host));
    for (uint32_t i = 1; i < host->op.output_count; i++)
        if (drx_operand_present(&host->op.operands[host->op.input_count + i]))
            return;
    uint32_t group = value ? first_reader(dag, value) : DRX_DAG_NONE;
    if (group == DRX_DAG_NONE)
        return;
    drx_dag_node *root = &dag->nodes.items[group];
    uint32_t rival = root->host;
    if ((rival != DRX_DAG_NONE && dag->nodes.items[rival].depth >= host->depth) ||
        root->early != host->early || (root->length == 1 && !is_chainable(root)))
        return;
    drx_chain chain = {0};
    drx_tensor result;
    root->host = number;
    if (!drx_dag_chain(dag, root, &chain, &result)) {
        root->host = rival;
        return;
    }
    host->root = group;
    if (rival != DRX_DAG_NONE)
        dag->nodes.items[rival].root = rival;
}

static void find_depth(const drx_dag *dag, drx_dag_node *node)
{
    node->depth = 0;
    for (uint32_t i = 0; i < node->op.input_count; i++) {
        const drx_dag_node *producer = drx_dag_producer(dag, drx_dag_tensor(node, i));
        if (producer && producer->early == node->early)
            node->depth = DRX_MAX(node->depth, producer->depth);
    }
    node->depth += !is_chainable(node);
}

static void note_group(drx_dag *dag, const drx_dag_node *root)
{
    if (root->host != DRX_DAG_NONE)
        drx_text_printf(&dag->notes, "epilogue of %s: ", dag->nodes.items[root->host].label);
    else if (root->length > 1)
        drx_text_puts(&dag->notes, "one kernel: ");
    else
        return;
    for (uint32_t n = root->first; n != DRX_DAG_NONE; n = dag->nodes.items[n].next)
        drx_text_printf(&dag->notes, "%s%s", dag->nodes.items[n].label,
                        n == root->root ? "\n" : ", ");
}

/* Backwards, so that the group of each reader is known. Of several hosts the deepest wins, and the
 * others can then run beside its ancestors. */
void drx_dag_fuse(drx_dag *dag)
{
    uint32_t count = (uint32_t)dag->nodes.count;
    for (uint32_t n = 0; n < count; n++)
        find_depth(dag, &dag->nodes.items[n]);
    for (uint32_t n = count; n-- > 0;)
        if (is_chainable(&dag->nodes.items[n]))
            join_reader(dag, n);
    for (uint32_t n = count; n-- > 0;) {
        const drx_dag_node *node = &dag->nodes.items[n];
        if (node->op.row->takes_epilogue && node->root == n && node->length == 1 &&
            !is_chainable(node))
            take_epilogue(dag, n);
    }
    for (uint32_t n = 0; n < count; n++)
        note_group(dag, &dag->nodes.items[n]);
}
