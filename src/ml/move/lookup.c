/* The operators that move elements where a second tensor says.
 *
 * A scatter is a gather turned round, so both are described as a walk from the `data` that the
 * indices point into, to the `list` that follows the indices' order.
 */
#include "base/error.h"
#include "ml/move/rules.h"
#include "ml/move/walk.h"

static bool takes_tuples(const drx_operator *op)
{
    return drx_operator_has(op, "IndicesDimensionCount");
}

static bool takes_slices(const drx_operator *op)
{
    return op->row->info.type == DML_OPERATOR_GATHER;
}

static drx_status mismatch(uint32_t d, uint32_t size, const char *bound, uint32_t wanted)
{
    return drx_fail(DRX_INVALID_ARGUMENT,
                    "IndicesTensor: Sizes[%" PRIu32 "] is %" PRIu32 "; it must be %s%" PRIu32
                    ", to match InputTensor",
                    d, size, bound, wanted);
}

static drx_status check_tuples(const drx_operator *op)
{
    const drx_tensor *data = &op->operands[0].tensor, *indices = &op->operands[1].tensor;
    uint32_t rank = data->rank, own = drx_operator_uint(op, "InputDimensionCount");
    uint32_t listed = drx_operator_uint(op, "IndicesDimensionCount");
    uint32_t batches = drx_operator_uint(op, "BatchDimensionCount");
    const char *why = "to count some of the tensor's dimensions";
    DRX_TRY(drx_move_check_range(op, "InputDimensionCount", 1, rank, why));
    DRX_TRY(drx_move_check_range(op, "IndicesDimensionCount", 1, rank, why));
    DRX_TRY(drx_move_check_range(op, "BatchDimensionCount", 0, DRX_MIN(own, listed) - 1,
                                 "to leave a dimension of both tensors"));
    DRX_TRY(drx_move_check_leading(&op->operands[0], own));
    DRX_TRY(drx_move_check_leading(&op->operands[1], listed));
    for (uint32_t b = 0; b < batches; b++) {
        uint32_t d = rank - listed + b, wanted = data->sizes[rank - own + b];
        if (indices->sizes[d] != wanted)
            return mismatch(d, indices->sizes[d], "", wanted);
    }
    if (indices->sizes[rank - 1] > own - batches)
        return mismatch(rank - 1, indices->sizes[rank - 1], "at most ", own - batches);
    return DRX_OK;
}

static drx_status check_indices(const drx_operator *op)
{
    const drx_tensor *data = &op->operands[0].tensor, *indices = &op->operands[1].tensor;
    DRX_TRY(drx_move_check_rank(op, &op->operands[1]));
    if (takes_tuples(op))
        return check_tuples(op);
    uint32_t axis = drx_operator_uint(op, "Axis");
    DRX_TRY(drx_operand_check_axis(&op->operands[0], "Axis", axis));
    if (takes_slices(op)) {
        DRX_TRY(drx_move_check_range(op, "IndexDimensions", 0, indices->rank,
                                     "IndicesTensor's DimensionCount"));
        return drx_move_check_leading(&op->operands[1], drx_operator_uint(op, "IndexDimensions"));
    }
    bool may_be_less = drx_operator_has(op, "UpdatesTensor");
    for (uint32_t d = 0; d < data->rank; d++) {
        uint32_t size = indices->sizes[d];
        if (d != axis && (may_be_less ? size > data->sizes[d] : size != data->sizes[d]))
            return mismatch(d, size, may_be_less ? "at most " : "", data->sizes[d]);
    }
    return DRX_OK;
}

static void add_data(drx_walk *walk, uint32_t first, uint32_t end)
{
    for (uint32_t d = first; d < end; d++)
        drx_walk_add(walk, (drx_walk_dimension){.size = walk->from->sizes[d],
                                                .from = walk->from->strides[d]});
}

static void add_indices(drx_walk *walk, uint32_t first, uint32_t end)
{
    for (uint32_t d = first; d < end; d++)
        drx_walk_add(walk, (drx_walk_dimension){.size = walk->indices->sizes[d],
                                                .index = walk->indices->strides[d]});
}

/* The list's dimensions in order, yet without its strides. */
static drx_walk list_dimensions(const drx_operator *op, const drx_tensor *data)
{
    const drx_tensor *indices = &op->operands[1].tensor;
    uint32_t rank = data->rank;
    drx_walk walk = {
        .from = data, .indices = indices, .axis = drx_operator_uint(op, "Axis"), .tuple = 1};
    if (takes_tuples(op)) {
        uint32_t first = rank - drx_operator_uint(op, "InputDimensionCount");
        walk.axis = first + drx_operator_uint(op, "BatchDimensionCount");
        walk.tuple = indices->sizes[rank - 1];
        walk.tuple_stride = indices->strides[rank - 1];
        add_indices(&walk, rank - drx_operator_uint(op, "IndicesDimensionCount"), rank - 1);
        for (uint32_t d = first; d < walk.axis; d++)
            walk.dimensions[d - first].from = data->strides[d];
        add_data(&walk, walk.axis + walk.tuple, rank);
    } else if (takes_slices(op)) {
        add_data(&walk, 0, walk.axis);
        add_indices(&walk, rank - drx_operator_uint(op, "IndexDimensions"), rank);
        add_data(&walk, walk.axis + 1, rank);
    } else {
        add_indices(&walk, 0, rank);
        for (uint32_t d = 0; d < rank; d++)
            walk.dimensions[d].from = d == walk.axis ? 0 : data->strides[d];
    }
    return walk;
}

/* Fits those dimensions to the input's rank, by adding leading 1s or dropping the first 1s. */
static drx_status list_shape(const drx_operator *op, drx_tensor_shape *shape)
{
    DRX_TRY(check_indices(op));
    const drx_walk walk = list_dimensions(op, &op->operands[0].tensor);
    *shape = drx_operand_shape(&op->operands[0]);
    uint32_t needed = 0, count = 0;
    for (uint32_t d = 0; d < walk.rank; d++)
        needed += walk.dimensions[d].size > 1;
    if (needed > shape->rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "InputTensor: DimensionCount is %" PRIu32 "; the indices select %" PRIu32
                        " dimensions, so every tensor needs leading 1s up to that many",
                        shape->rank, needed);
    while (count + walk.rank < shape->rank)
        shape->sizes[count++] = 1;
    for (uint32_t d = 0; d < walk.rank; d++)
        if (walk.dimensions[d].size > 1 || count + walk.rank - d <= shape->rank)
            shape->sizes[count++] = walk.dimensions[d].size;
    return DRX_OK;
}

static drx_walk gather_walk(const drx_operator *op, const drx_tensor *data, const drx_tensor *list)
{
    drx_walk walk = list_dimensions(op, data);
    walk.to = list;
    walk.lookup = DRX_LOOKUP_GATHER;
    for (uint32_t d = 0, own = 0; d < walk.rank; d++) {
        if (walk.dimensions[d].size == 1)
            continue;
        while (list->sizes[own] == 1)
            own++;
        walk.dimensions[d].to = list->strides[own++];
    }
    return walk;
}

drx_status drx_gather_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    return list_shape(op, &outputs[0]);
}

drx_status drx_gather_plan(drx_planner *planner, const drx_operator *op)
{
    return drx_walk_plan(planner,
                         gather_walk(op, &op->operands[0].tensor, &drx_move_output(op)->tensor));
}

drx_status drx_scatter_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    drx_tensor_shape updates;
    DRX_TRY(list_shape(op, &updates));
    outputs[0] = drx_operand_shape(&op->operands[0]);
    return drx_operand_match(&op->operands[2], &updates, "what the indices select");
}

drx_status drx_scatter_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &drx_move_output(op)->tensor;
    DRX_TRY(drx_walk_plan(planner, drx_walk_copy(&op->operands[0].tensor, output)));
    drx_walk walk = gather_walk(op, output, &op->operands[2].tensor);
    drx_walk_turn_round(&walk);
    walk.lookup = DRX_LOOKUP_SCATTER;
    return drx_walk_plan(planner, walk);
}

drx_status drx_reverse_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t axis = drx_operator_uint(op, "Axis");
    DRX_TRY(drx_operand_check_axis(&op->operands[0], "Axis", axis));
    drx_tensor_shape lengths = outputs[0] = drx_operand_shape(&op->operands[0]);
    lengths.sizes[axis] = 1;
    return drx_operand_match_sizes(&op->operands[1], &lengths, "InputTensor's subsequences");
}

drx_status drx_reverse_plan(drx_planner *planner, const drx_operator *op)
{
    uint32_t axis = drx_operator_uint(op, "Axis");
    drx_walk walk = drx_walk_copy(&op->operands[0].tensor, &drx_move_output(op)->tensor);
    walk.lookup = DRX_LOOKUP_LENGTH;
    walk.indices = &op->operands[1].tensor;
    for (uint32_t d = 0; d < walk.rank; d++)
        walk.dimensions[d].index = d == axis ? 0 : walk.indices->strides[d];
    walk.dimensions[axis].from = 1;
    walk.dimensions[axis].mapped = axis + 1;
    return drx_walk_plan(planner, walk);
}

drx_status drx_unpooling_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_tensor_shape input = drx_operand_shape(&op->operands[0]);
    DRX_TRY(drx_operand_match_sizes(&op->operands[1], &input, "InputTensor"));
    outputs[0].data_type = input.data_type;
    return drx_move_check_chosen(drx_move_output(op), &outputs[0], input.rank);
}

drx_status drx_unpooling_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *input = &op->operands[0].tensor;
    drx_walk walk = {
        .from = input,
        .to = &drx_move_output(op)->tensor,
        .lookup = DRX_LOOKUP_NUMBER,
        .indices = &op->operands[1].tensor,
    };
    add_indices(&walk, 0, input->rank);
    for (uint32_t d = 0; d < walk.rank; d++)
        walk.dimensions[d].from = input->strides[d];
    DRX_TRY(drx_walk_plan(planner, drx_walk_copy(NULL, walk.to)));
    return drx_walk_plan(planner, walk);
}
