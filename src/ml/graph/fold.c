/* Moves work to initialisation: nodes that read only constants and owned inputs, and a batch
 * normalisation that can go into the weights before it. */
#include "base/error.h"
#include "ml/graph/dag.h"
#include "ml/graph/layout.h"

/* A result that is kept costs memory for good. One that is far larger than what it is made from,
 * such as dequantised weights, is cheaper to make in each run. */
enum { ALWAYS_KEPT_BYTES = 1 << 20, MAX_GROWTH = 2 };

static bool is_early(const drx_dag *dag, const drx_tensor *tensor)
{
    return !tensor->data_type || drx_dag_value_of(dag, tensor)->early;
}

static void fold_node(drx_dag *dag, drx_dag_node *node)
{
    const drx_operator *op = &node->op;
    uint64_t read = 0, written = 0;
    for (uint32_t i = 0; i < op->input_count; i++) {
        if (!is_early(dag, drx_dag_tensor(node, i)))
            return;
        read += drx_dag_tensor(node, i)->bytes;
    }
    for (uint32_t i = 0; i < op->output_count; i++)
        written += op->operands[op->input_count + i].tensor.bytes;
    if (written > ALWAYS_KEPT_BYTES && written > MAX_GROWTH * read)
        return;
    node->early = true;
    for (uint32_t i = 0; i < op->output_count; i++)
        if (drx_operand_present(&op->operands[op->input_count + i]))
            drx_dag_value_of(dag, drx_dag_tensor(node, op->input_count + i))->early = true;
    drx_text_printf(&dag->notes, "folded: %s\n", node->label);
}

/* The operands of CONVOLUTION and GEMM alike, and those of BATCH_NORMALIZATION. */
enum { WEIGHTS = 1, OFFSETS };
enum { INPUT, MEAN, VARIANCE, SCALE, BIAS, OUTPUT };

/* Which dimension numbers the output's channels. */
typedef struct channel_axes {
    uint32_t output, weights;
} channel_axes;

static bool find_axes(const drx_dag_node *host, channel_axes *axes)
{
    const drx_operator *op = &host->op;
    if (op->row->info.type == DML_OPERATOR_CONVOLUTION) {
        *axes = (channel_axes){1, 0};
        return drx_operator_uint(op, "Direction") == DML_CONVOLUTION_DIRECTION_FORWARD;
    }
    if (op->row->info.type != DML_OPERATOR_GEMM)
        return false;
    bool transposed = drx_operator_uint(op, "TransB") == DML_MATRIX_TRANSFORM_TRANSPOSE;
    *axes = (channel_axes){drx_dag_result(host)->rank - 1,
                           drx_dag_tensor(host, WEIGHTS)->rank - 1 - transposed};
    return !drx_operator_tensor(op, "CTensor") || drx_operator_attribute(op, "Beta").real == 1;
}

static bool varies(const drx_tensor *tensor, uint32_t d)
{
    return tensor->sizes[d] > 1 && tensor->strides[d];
}

static bool can_absorb(const drx_dag *dag, const drx_dag_node *host, const drx_dag_node *norm,
                       channel_axes *axes)
{
    if (!host || host->early || !find_axes(host, axes))
        return false;
    const drx_dag_value *between = drx_dag_value_of(dag, drx_dag_result(host));
    if (between->is_output || between->reads->next ||
        !drx_layout_equal(drx_dag_result(host), drx_dag_tensor(norm, INPUT)) ||
        drx_operator_attribute(&host->op, "FusedActivation").activation ||
        !is_early(dag, drx_dag_tensor(host, WEIGHTS)) ||
        !is_early(dag, drx_dag_tensor(host, OFFSETS)))
        return false;
    for (uint32_t i = MEAN; i <= BIAS; i++) {
        const drx_tensor *tensor = drx_dag_tensor(norm, i);
        if (!is_early(dag, tensor))
            return false;
        for (uint32_t d = 0; d < tensor->rank; d++)
            if (d != axes->output && varies(tensor, d))
                return false;
    }
    return true;
}

static drx_attribute *attribute(const drx_dag_node *node, const char *name)
{
    return &node->op.attributes[drx_row_field(node->op.row, name) - node->op.row->fields];
}

/* A normalisation being folded. It is a copy, because the nodes move as others are added. */
typedef struct folding {
    drx_dag *dag;
    drx_dag_node norm;
    uint32_t axis, channels; /* of its tensors */
    drx_tensor zero;         /* one element */
} folding;

/* What `from` has for each channel, along `axis` of a tensor of `rank`. */
static drx_tensor by_channel(const folding *fold, const drx_tensor *from, uint32_t rank,
                             uint32_t axis)
{
    uint32_t sizes[DRX_MAX_RANK], strides[DRX_MAX_RANK] = {0};
    for (uint32_t d = 0; d < rank; d++)
        sizes[d] = d == axis ? fold->channels : 1;
    strides[axis] = varies(from, fold->axis) ? from->strides[fold->axis] : 0;
    return drx_tensor_view(from, 0, rank, sizes, strides);
}

/* Replaces `tensor` by its normalisation along `axis`, which an early node computes. Without
 * `shifts` it is only scaled. What is broadcast in other dimensions stays so. */
static drx_status normalize(const folding *fold, drx_tensor *tensor, uint32_t axis, bool shifts)
{
    drx_dag *dag = fold->dag;
    DRX_TRY(drx_dag_add_node(dag, &fold->norm.op, fold->norm.label));
    drx_dag_node *node = &dag->nodes.items[dag->nodes.count - 1];
    node->early = true;
    attribute(node, "FusedActivation")->activation = NULL;
    for (uint32_t i = MEAN; i <= BIAS; i++) {
        bool kept = shifts || i == VARIANCE || i == SCALE;
        *drx_dag_tensor(node, i) =
            by_channel(fold, kept ? drx_dag_tensor(node, i) : &fold->zero, tensor->rank, axis);
    }

    uint32_t sizes[DRX_MAX_RANK], distinct[DRX_MAX_RANK];
    for (uint32_t d = 0; d < tensor->rank; d++) {
        sizes[d] = d == axis ? fold->channels : tensor->sizes[d];
        distinct[d] = d == axis || varies(tensor, d) ? sizes[d] : 1;
    }
    *drx_dag_tensor(node, INPUT) = drx_tensor_broadcast(tensor, distinct);
    drx_tensor *result = drx_dag_result(node);
    *result = drx_tensor_view(&fold->zero, 0, tensor->rank, distinct, NULL);
    DRX_TRY(drx_dag_add_value(dag, DRX_DAG_RESULT, result->bytes, &result->slot));
    dag->values.items[result->slot].early = true;
    *tensor = drx_tensor_broadcast(result, sizes);
    return DRX_OK;
}

static drx_status add_zero(folding *fold)
{
    static const uint32_t zero = 0, ones[DRX_MAX_RANK] = {1, 1, 1, 1, 1, 1, 1, 1};
    const drx_tensor *like = drx_dag_result(&fold->norm);
    fold->zero = drx_tensor_view(like, 0, like->rank, ones, NULL);
    DRX_TRY(drx_dag_add_value(fold->dag, DRX_DAG_CONSTANT, sizeof zero, &fold->zero.slot));
    fold->dag->values.items[fold->zero.slot].data = &zero;
    return DRX_OK;
}

/* norm(x * W + b) is x * scaled(W) + norm(b). */
static drx_status absorb(drx_dag *dag, drx_dag_node host, drx_dag_node norm, channel_axes axes)
{
    drx_tensor *result = drx_dag_result(&host), *offsets = drx_dag_tensor(&host, OFFSETS);
    folding fold = {dag, norm, axes.output, result->sizes[axes.output], {0}};
    bool is_gemm = host.op.row->info.type == DML_OPERATOR_GEMM;
    DRX_TRY(add_zero(&fold));
    if (!offsets->data_type)
        *offsets = is_gemm ? drx_tensor_broadcast(&fold.zero, result->sizes) : fold.zero;
    DRX_TRY(normalize(&fold, drx_dag_tensor(&host, WEIGHTS), axes.weights, false));
    DRX_TRY(normalize(&fold, offsets, axes.output, true));
    if (is_gemm)
        attribute(&host, "Beta")->real = 1;
    *attribute(&host, "FusedActivation") = *attribute(&norm, "FusedActivation");

    /* They swap results, which leaves the normalisation with one that nothing reads. */
    drx_dag_value *before = drx_dag_value_of(dag, result);
    drx_dag_value_of(dag, drx_dag_result(&norm))->producer = before->producer;
    *result = *drx_dag_result(&norm);
    drx_dag_result(&norm)->slot = drx_dag_tensor(&norm, INPUT)->slot;
    drx_text_printf(&dag->notes, "folded into the weights of %s: %s\n", host.label, norm.label);
    return DRX_OK;
}

drx_status drx_dag_fold(drx_dag *dag)
{
    for (size_t n = 0, count = dag->nodes.count; n < count; n++) {
        drx_dag_node *node = &dag->nodes.items[n];
        fold_node(dag, node);
        if (node->early || node->op.row->info.type != DML_OPERATOR_BATCH_NORMALIZATION)
            continue;
        const drx_dag_node *host = drx_dag_producer(dag, drx_dag_tensor(node, INPUT));
        channel_axes axes;
        if (can_absorb(dag, host, node, &axes))
            DRX_TRY(absorb(dag, *host, *node, axes));
    }
    return drx_dag_link(dag);
}
