/* FOLD and UNFOLD, between an image and its patches: {batch, channel * taps, positions}. */
#include "base/error.h"
#include "ml/move/rules.h"
#include "ml/move/walk.h"
#include "ml/move/window.h"

/* Leading 1s make up `rank`. */
static drx_status patches_shape(const drx_operator *op, const drx_tensor_shape *image,
                                uint32_t rank, drx_tensor_shape *out)
{
    drx_window window;
    DRX_TRY(drx_window_read(op, image, &window));
    *out = (drx_tensor_shape){.data_type = image->data_type, .rank = rank};
    for (uint32_t d = 0; d < DRX_MAX_RANK; d++)
        out->sizes[d] = d + 3 == rank ? image->sizes[0] : d < rank;
    uint64_t positions = 1;
    for (uint32_t d = 0; d < window.rank; d++) {
        positions *= window.positions[d];
        DRX_TRY(drx_move_set_size(out, rank - 1, positions, "padding"));
    }
    return drx_move_set_size(out, rank - 2, (uint64_t)image->sizes[1] * window.taps, "WindowSizes");
}

static drx_tensor last_three(const drx_tensor *patches)
{
    uint32_t first = patches->rank - 3;
    return drx_tensor_view(patches, 0, 3, &patches->sizes[first], &patches->strides[first]);
}

drx_status drx_to_patches_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_tensor_shape image = drx_operand_shape(&op->operands[0]);
    return patches_shape(op, &image, outputs[0].rank ? outputs[0].rank : 3, &outputs[0]);
}

drx_status drx_from_patches_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    if (!outputs[0].rank)
        return drx_move_check_chosen(drx_move_output(op), &outputs[0], 0);
    outputs[0].data_type = op->operands[0].tensor.data_type;
    drx_tensor_shape patches;
    DRX_TRY(patches_shape(op, &outputs[0], op->operands[0].tensor.rank, &patches));
    return drx_operand_match_sizes(&op->operands[0], &patches, "OutputTensor's patches");
}

drx_status drx_to_patches_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor_shape shape = drx_operand_shape(&op->operands[0]);
    const drx_tensor *image = &op->operands[0].tensor,
                     patches = last_three(&op->operands[1].tensor);
    drx_window window;
    DRX_TRY(drx_window_read(op, &shape, &window));

    drx_walk walk = {.from = image, .to = &patches};
    uint32_t row = patches.strides[1], column = patches.strides[2];
    for (uint32_t d = DRX_MIN(window.rank, DRX_MAX_SPATIAL); d-- > 0;) {
        uint32_t mapped = window.padded ? d + 3 : 0, unit = mapped ? 1 : image->strides[d + 2];
        walk.before[d + 2] = window.before[d];
        drx_walk_add(&walk, (drx_walk_dimension){window.sizes[d], window.dilations[d] * unit, row,
                                                 0, mapped});
        drx_walk_add(&walk, (drx_walk_dimension){window.positions[d], window.strides[d] * unit,
                                                 column, 0, mapped});
        row *= window.sizes[d];
        column *= window.positions[d];
    }
    for (uint32_t d = 0; d < 2; d++)
        drx_walk_add(&walk, (drx_walk_dimension){.size = image->sizes[d],
                                                 .from = image->strides[d],
                                                 .to = d ? row : patches.strides[0]});
    return drx_walk_plan(planner, walk);
}

drx_status drx_from_patches_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor_shape image = drx_operand_shape(&op->operands[1]);
    const drx_tensor patches = last_three(&op->operands[0].tensor);
    const drx_spread spread = {
        .kind = DRX_SPREAD_PATCH, .from = &patches, .image = &op->operands[1].tensor};
    drx_window window;
    DRX_TRY(drx_window_read(op, &image, &window));
    return drx_window_spread(planner, &window, &spread);
}
