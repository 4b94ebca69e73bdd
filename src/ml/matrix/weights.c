#include "ml/matrix/weights.h"

#include "ml/matrix/convolution_plan.h"

/* A shorter row is not padded, since that could add over a quarter. */
enum { VECTOR_BYTES = 16, MIN_PADDED_BYTES = 4 * VECTOR_BYTES };

static uint32_t bytes_of(const drx_tensor *tensor)
{
    return drx_data_type_get(tensor->data_type)->bits / 8;
}

static drx_tensor distinct(const drx_tensor *tensor)
{
    drx_tensor view = *tensor;
    for (uint32_t d = 0; d < view.rank; d++)
        if (!view.strides[d])
            view.sizes[d] = 1;
    return view;
}

/* `order` has the dimensions from the innermost, and its first `row_rank` make a row. */
static bool arrange(drx_repacking *copy, const uint32_t *order, uint32_t row_rank)
{
    const drx_tensor *from = &copy->from;
    uint32_t strides[DRX_MAX_RANK] = {0}, bytes = bytes_of(from);
    uint64_t inside = 1;
    for (uint32_t i = 0; i < from->rank; i++) {
        if (i == row_rank && inside * bytes >= MIN_PADDED_BYTES)
            inside = drx_round_up(inside, VECTOR_BYTES / bytes);
        strides[order[i]] = (uint32_t)inside;
        inside *= from->sizes[order[i]];
    }
    /* Elements that overlap would be copied many times. */
    if (inside > UINT32_MAX || inside * bytes > 2 * from->bytes)
        return false;
    copy->to = drx_tensor_view(from, 0, from->rank, from->sizes, strides);
    if (drx_tensor_same_order(&copy->to, from))
        return false;
    copy->to.offset = 0;
    return true;
}

/* A row is what one output channel sums, in the order in which it is summed. A depthwise kernel
 * reads its few weights once, however they lie. */
static bool arrange_filter(const drx_planner *planner, const drx_operator *op, drx_repacking *copy)
{
    const drx_tensor *image = &op->operands[0].tensor;
    if (image->sizes[1] > 1 && image->sizes[1] == drx_operator_uint(op, "GroupCount"))
        return false;
    uint32_t summed = drx_convolution_is_backward(op) ? 0 : 1, rank = image->rank;
    bool channels_last = drx_convolution_sums_channels_first(planner, op);
    uint32_t order[DRX_MAX_RANK] = {0}, count = 0;
    if (channels_last)
        order[count++] = summed;
    for (uint32_t d = rank; d-- > 2;)
        order[count++] = d;
    if (!channels_last)
        order[count++] = summed;
    order[count] = 1 - summed;
    return arrange(copy, order, rank - 1);
}

/* Rows may run either way, so long as they are aligned. `summed` is one of the last two axes. */
static bool arrange_factor(uint32_t summed, drx_repacking *copy)
{
    const drx_tensor *from = &copy->from;
    uint32_t rank = from->rank, order[DRX_MAX_RANK] = {summed, 2 * rank - 3 - summed};
    for (uint32_t i = 2; i < rank; i++)
        order[i] = rank - 1 - i;
    for (uint32_t i = 0; i < 2; i++)
        if (from->sizes[order[i]] > 1 &&
            drx_tensor_has_vectors(from, order[i], VECTOR_BYTES / bytes_of(from)))
            return false;
    if (from->sizes[summed] < MIN_PADDED_BYTES / bytes_of(from)) {
        order[0] = order[1];
        order[1] = summed;
    }
    return from->sizes[order[0]] >= MIN_PADDED_BYTES / bytes_of(from) && arrange(copy, order, 1);
}

bool drx_weights_repack(const drx_planner *planner, const drx_operator *op, uint32_t input,
                        drx_repacking *out)
{
    const drx_operand *operand = &op->operands[input];
    if (!drx_operand_present(operand) || !bytes_of(&operand->tensor))
        return false;
    out->from = distinct(&operand->tensor);
    if (op->row->family == &drx_family_convolution)
        return operand == drx_operator_operand(op, "FilterTensor") &&
               arrange_filter(planner, op, out);
    bool is_a = operand == drx_operator_operand(op, "ATensor");
    if (op->row->family != &drx_family_product ||
        (!is_a && operand != drx_operator_operand(op, "BTensor")))
        return false;
    bool transposed =
        drx_operator_uint(op, is_a ? "TransA" : "TransB") == DML_MATRIX_TRANSFORM_TRANSPOSE;
    uint32_t rank = out->from.rank;
    return rank >= 2 && arrange_factor(rank - (is_a == transposed ? 2 : 1), out);
}
