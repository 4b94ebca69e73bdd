/* A graph of operators on its way from a DML_GRAPH_DESC to a plan.
 *
 * A value is the memory behind a graph's input, a constant or a node's output. Each node is a copy
 * of its operator whose tensors have a value's number as their slot, so passes rewrite tensors and
 * the families' planners run unchanged. Values get real places last, from the steps that use them.
 */
#ifndef DRX_ML_DAG_H
#define DRX_ML_DAG_H

#include "ml/dispatchable.h"
#include "ml/pointwise/chain.h"

#define DRX_DAG_NONE UINT32_MAX

typedef enum drx_dag_kind {
    DRX_DAG_RESULT, /* of a node, or a node's working memory */
    DRX_DAG_INPUT,
    DRX_DAG_OWNED,
    DRX_DAG_CONSTANT
} drx_dag_kind;

/* One input of one node. */
typedef struct drx_dag_read {
    uint32_t node, operand;
    struct drx_dag_read *next;
} drx_dag_read;

typedef struct drx_dag_value {
    drx_dag_kind kind;
    uint64_t bytes;
    const void *data; /* a constant's */
    uint32_t port;    /* the input or output that holds it, or DRX_DAG_NONE */
    bool is_output;
    bool early; /* known at initialisation */
    /* Set by drx_dag_link(). */
    uint32_t producer;
    drx_dag_read *reads;
} drx_dag_value;

typedef struct drx_dag_node {
    drx_operator op; /* its operands and attributes are the graph's own copies */
    const char *label;
    bool early;     /* it runs at initialisation */
    uint32_t depth; /* the most kernels that lead to its result in a run, roughly */

    /* Nodes that share a kernel are a group, which runs in the place of its last, the root. A list
     * from the root's `first` has its element-wise nodes in order. */
    uint32_t root, next;
    bool stored; /* its result is needed in memory */
    /* A root's. */
    uint32_t first;
    uint32_t host;         /* the node whose epilogue the group is, or DRX_DAG_NONE */
    uint32_t length;       /* of the list */
    uint32_t tensor_count; /* read and written, at most */
} drx_dag_node;

/* Empty when zeroed. The first values are the inputs. */
typedef struct drx_dag {
    DRX_ARRAY(drx_dag_value) values;
    DRX_ARRAY(drx_dag_node) nodes; /* each after those that it reads */
    uint32_t input_count, output_count;
    drx_operand *ports; /* the inputs, then the outputs */
    uint32_t *outputs;  /* the value of each */
    drx_text notes;     /* a line for each thing that a pass did */
    drx_arena arena;
} drx_dag;

static inline drx_tensor *drx_dag_tensor(const drx_dag_node *node, uint32_t operand)
{
    return &node->op.operands[operand].tensor;
}

static inline drx_tensor *drx_dag_result(const drx_dag_node *node)
{
    return drx_dag_tensor(node, node->op.input_count);
}

/* NULL for an absent tensor. */
static inline drx_dag_value *drx_dag_value_of(const drx_dag *dag, const drx_tensor *tensor)
{
    return tensor->data_type ? &dag->values.items[tensor->slot] : NULL;
}

/* NULL unless the tensor is a node's result. */
static inline drx_dag_node *drx_dag_producer(const drx_dag *dag, const drx_tensor *tensor)
{
    const drx_dag_value *value = drx_dag_value_of(dag, tensor);
    return value && value->producer != DRX_DAG_NONE ? &dag->nodes.items[value->producer] : NULL;
}

/* These two may move the array that they add to. */
drx_status drx_dag_add_value(drx_dag *dag, drx_dag_kind kind, uint64_t bytes, uint32_t *out);
drx_status drx_dag_add_node(drx_dag *dag, const drx_operator *op, const char *label);

/* Drops the nodes that no output needs, puts the early ones first, makes each node a group of its
 * own, and finds each value's producer and reads. */
drx_status drx_dag_link(drx_dag *dag);

void drx_dag_free(drx_dag *dag);

/* Checks the desc by DirectML's rules, and fills an empty graph. It borrows from the desc. */
drx_status drx_dag_read_desc(drx_dag *dag, const DML_GRAPH_DESC *desc);

/* Sorts the nodes so that each follows those that it reads, or refuses a cycle. */
drx_status drx_dag_sort(drx_dag *dag);

/* The passes, in their order. Each takes a linked graph, and its time is linear. */
drx_status drx_dag_make_views(drx_dag *dag);
drx_status drx_dag_dequantize(drx_dag *dag);
drx_status drx_dag_fold(drx_dag *dag);
drx_status drx_dag_put_channels_last(drx_dag *dag);
drx_status drx_dag_repack(drx_dag *dag, const drx_planner *planner);
void drx_dag_fuse(drx_dag *dag);

/* Fills an empty chain with a root's group. With a host, `result` gets the tensor that the host
 * then writes, and false means that the group cannot be its epilogue. */
bool drx_dag_chain(const drx_dag *dag, const drx_dag_node *root, drx_chain *chain,
                   drx_tensor *result);

/* Adds the steps of the early nodes, or of the others, with values for slots. */
drx_status drx_dag_plan(drx_dag *dag, bool early, drx_planner *planner);

/* Reorders the steps of a run, from drx_dag_plan(), and marks each that is the last of its wave. */
drx_status drx_dag_make_waves(const drx_dag *dag, drx_plan *run, bool *ends_wave);

/* Gives the values places. `setup` and `run` come from drx_dag_plan(); the dispatchable gets its
 * set-up, its constants and its buffers' sizes, and `placed` the steps of a run. */
drx_status drx_dag_place(const drx_dag *dag, const drx_plan *setup, drx_plan *run,
                         drx_dispatchable *self, drx_plan *placed);

#endif
