/* Lets a GEMM read quantised weights itself, so that no dequantised copy is made. */
#include "base/error.h"
#include "ml/graph/dag.h"
#include "ml/graph/layout.h"
#include "ml/pointwise/quantization.h"

enum { WEIGHTS = 1 };                      /* of GEMM */
enum { VALUES, SCALE, ZERO_POINT, PARTS }; /* of what dequantises */

static bool dequantizes(const drx_dag_node *node)
{
    uint32_t type = node ? node->op.row->info.type : DML_OPERATOR_INVALID;
    return (type == DML_OPERATOR_DEQUANTIZE ||
            type == DML_OPERATOR_ELEMENT_WISE_DEQUANTIZE_LINEAR) &&
           drx_data_type_get(drx_dag_tensor(node, VALUES)->data_type)->bits <= 8;
}

static drx_tensor in_blocks(const drx_dag_node *source, const drx_dimensions *cut, uint32_t operand)
{
    return drx_tensor_view(drx_dag_tensor(source, operand), 0, cut->rank, cut->sizes,
                           cut->strides[operand]);
}

/* The view of a scale or a zero point that has the sizes of `weights`, but one element for each
 * `block` along `axis`. False if it changes within a block. */
static bool trace_blocks(const drx_tensor *weights, uint32_t axis, uint32_t block,
                         const drx_tensor *written, const drx_tensor *source, drx_tensor *out)
{
    drx_tensor read = *weights;
    uint32_t inside = read.rank++;
    read.sizes[inside] = block;
    read.strides[inside] = read.strides[axis];
    read.sizes[axis] /= block;
    read.strides[axis] *= block;
    if (!drx_layout_trace(&read, written, source, out) || out->strides[inside])
        return false;
    out->rank--;
    return true;
}

/* Finds each part as the GEMM would read it. A block is all of K, or one of the dimensions that
 * `source` cuts its tensors into. */
static bool trace_parts(const drx_dag_node *gemm, const drx_dag_node *source,
                        drx_tensor parts[PARTS])
{
    const drx_tensor *weights = drx_dag_tensor(gemm, WEIGHTS);
    drx_dimensions cut;
    if (weights->data_type != drx_dag_result(source)->data_type ||
        !drx_quantization_cut(&source->op, &cut) ||
        !drx_layout_trace(weights, drx_dag_result(source), drx_dag_tensor(source, VALUES),
                          &parts[VALUES]))
        return false;
    bool transposed = drx_operator_uint(&gemm->op, "TransB") == DML_MATRIX_TRANSFORM_TRANSPOSE;
    uint32_t axis = weights->rank - 2 + transposed, k = weights->sizes[axis];
    const drx_tensor written = in_blocks(source, &cut, source->op.input_count);
    for (uint32_t d = 0; d <= cut.rank; d++) {
        uint32_t block = d ? cut.sizes[d - 1] : k;
        bool fits = k % block == 0;
        for (uint32_t i = SCALE; fits && i < source->op.input_count; i++) {
            if (!drx_operand_present(&source->op.operands[i]))
                continue;
            const drx_tensor part = in_blocks(source, &cut, i);
            fits = trace_blocks(weights, axis, block, &written, &part, &parts[i]);
        }
        if (fits)
            return true;
    }
    return false;
}

/* GEMM's row with two more inputs, by the names that its planner knows from the quantised
 * products. It has no type, so that other passes do not take its weights for a GEMM's. */
static const drx_row *extend_row(drx_arena *arena, const drx_row *gemm)
{
    uint32_t count = gemm->info.field_count;
    drx_row *row = drx_arena_copy(arena, gemm, sizeof *row);
    drx_field_info *fields = drx_arena_alloc(arena, count + 2, sizeof *fields);
    if (!row || !fields)
        return NULL;
    memcpy(fields, gemm->fields, count * sizeof *fields);
    fields[count] = (drx_field_info)DRX_FIELD(INPUT, BScaleTensor);
    fields[count + 1] = (drx_field_info)DRX_OPTIONAL(INPUT, BZeroPointTensor);
    row->fields = fields;
    row->info.field_count += 2;
    row->info.type = DML_OPERATOR_INVALID;
    return row;
}

static drx_status take_parts(drx_arena *arena, drx_operator *op, const drx_tensor parts[PARTS])
{
    uint32_t inputs = op->input_count, fields = op->row->info.field_count;
    const drx_row *row = extend_row(arena, op->row);
    drx_operand *operands = drx_arena_alloc(arena, inputs + 3, sizeof *operands);
    drx_attribute *attributes = drx_arena_alloc(arena, fields + 2, sizeof *attributes);
    if (!row || !operands || !attributes)
        return drx_fail_memory();
    memcpy(operands, op->operands, inputs * sizeof *operands);
    memcpy(attributes, op->attributes, fields * sizeof *attributes);
    operands[WEIGHTS].tensor = parts[VALUES];
    for (uint32_t i = 0; i < 2; i++) {
        operands[inputs + i] = operands[WEIGHTS];
        operands[inputs + i].tensor = parts[SCALE + i];
        attributes[fields + i].operand = inputs + i;
    }
    operands[inputs + 2] = op->operands[inputs];
    attributes[drx_row_field(row, "OutputTensor") - row->fields].operand = inputs + 2;
    op->row = row;
    op->operands = operands;
    op->attributes = attributes;
    op->input_count += 2;
    return DRX_OK;
}

drx_status drx_dag_dequantize(drx_dag *dag)
{
    for (size_t n = 0; n < dag->nodes.count; n++) {
        drx_dag_node *node = &dag->nodes.items[n];
        if (node->op.row->info.type != DML_OPERATOR_GEMM)
            continue;
        const drx_dag_node *source = drx_dag_producer(dag, drx_dag_tensor(node, WEIGHTS));
        drx_tensor parts[PARTS] = {0};
        if (!dequantizes(source) || !trace_parts(node, source, parts))
            continue;
        DRX_TRY(take_parts(&dag->arena, &node->op, parts));
        drx_text_printf(&dag->notes, "dequantised by %s: %s\n", node->label, source->label);
    }
    return drx_dag_link(dag);
}
