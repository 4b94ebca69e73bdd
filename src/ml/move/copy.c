/* The operators whose fields alone say where each element goes. */
#include "base/error.h"
#include "ml/move/rules.h"
#include "ml/move/walk.h"

#include <math.h>

/* One dimension of a slice, in any version's terms. */
typedef struct cut {
    uint64_t offset, extent; /* of the window */
    int64_t step;
} cut;

static cut cut_of(const drx_operator *op, uint32_t d)
{
    if (op->row->info.type == DML_OPERATOR_SLICE) {
        uint64_t step = drx_operator_attribute(op, "Strides").uints[d];
        return (cut){drx_operator_attribute(op, "Offsets").uints[d],
                     (drx_operator_attribute(op, "Sizes").uints[d] - 1) * step + 1, (int64_t)step};
    }
    return (cut){drx_operator_attribute(op, "InputWindowOffsets").uints[d],
                 drx_operator_attribute(op, "InputWindowSizes").uints[d],
                 drx_operator_attribute(op, "InputWindowStrides").ints[d]};
}

/* Checks the window against the whole tensor's sizes, and the part's sizes against the window. A
 * part with no rank takes all that the window reaches. */
static drx_status check_window(const drx_operator *op, const drx_tensor_shape *whole,
                               drx_tensor_shape *part, const char *part_name)
{
    bool first_version = op->row->info.type == DML_OPERATOR_SLICE;
    DRX_TRY(drx_move_check_count(op, "DimensionCount"));
    DRX_TRY(drx_move_check_nonzero(op, first_version ? "Sizes" : "InputWindowSizes", whole->rank));
    DRX_TRY(drx_move_check_nonzero(op, "InputWindowStrides", whole->rank));
    for (uint32_t d = 0; d < whole->rank; d++) {
        cut window = cut_of(op, d);
        if (window.offset + window.extent > whole->sizes[d])
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s end at %" PRIu64 " in dimension %" PRIu32
                            "; they must stay within its size, %" PRIu32,
                            first_version ? "Offsets, Sizes and Strides"
                                          : "InputWindowOffsets and InputWindowSizes",
                            window.offset + window.extent, d, whole->sizes[d]);
        uint32_t reached =
            first_version ? drx_operator_attribute(op, "Sizes").uints[d]
                          : (uint32_t)drx_ceil_div(window.extent, (uint64_t)imaxabs(window.step));
        if (!part->rank)
            part->sizes[d] = reached;
        if (part->sizes[d] > reached)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s: Sizes[%" PRIu32 "] is %" PRIu32
                            "; the window reaches only %" PRIu32 " elements",
                            part_name, d, part->sizes[d], reached);
    }
    part->rank = whole->rank;
    return DRX_OK;
}

drx_status drx_slice_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_tensor_shape whole = drx_operand_shape(&op->operands[0]);
    if (outputs[0].rank)
        DRX_TRY(drx_move_check_chosen(drx_move_output(op), &outputs[0], whole.rank));
    outputs[0].data_type = whole.data_type;
    return check_window(op, &whole, &outputs[0], drx_move_output(op)->name);
}

drx_status drx_slice_gradient_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    drx_tensor_shape part = drx_operand_shape(&op->operands[0]);
    DRX_TRY(drx_move_check_chosen(drx_move_output(op), &outputs[0], part.rank));
    outputs[0].data_type = part.data_type;
    return check_window(op, &outputs[0], &part, op->operands[0].name);
}

static drx_walk slice_walk(const drx_operator *op, const drx_tensor *whole, const drx_tensor *part)
{
    drx_walk walk = drx_walk_copy(whole, part);
    for (uint32_t d = 0; d < whole->rank; d++) {
        cut window = cut_of(op, d);
        uint64_t first = window.offset + (window.step < 0 ? window.extent - 1 : 0);
        walk.from_start += (uint32_t)first * whole->strides[d];
        walk.dimensions[d].from *= (uint32_t)window.step;
    }
    return walk;
}

drx_status drx_slice_plan(drx_planner *planner, const drx_operator *op)
{
    return drx_walk_plan(planner, slice_walk(op, &op->operands[0].tensor, &op->operands[1].tensor));
}

drx_status drx_slice_gradient_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *part = &op->operands[0].tensor, *whole = &op->operands[1].tensor;
    if (drx_tensor_count(part) < drx_tensor_count(whole))
        DRX_TRY(drx_walk_plan(planner, drx_walk_copy(NULL, whole)));
    drx_walk walk = slice_walk(op, whole, part);
    drx_walk_turn_round(&walk);
    return drx_walk_plan(planner, walk);
}

drx_status drx_join_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_move_check_range(op, "InputCount", 1, UINT32_MAX, "to have something to join"));
    uint32_t axis = drx_operator_uint(op, "Axis");
    DRX_TRY(drx_operand_check_axis(&op->operands[0], "Axis", axis));
    outputs[0] = drx_operand_shape(&op->operands[0]);
    uint64_t total = 0;
    for (uint32_t i = 0; i < op->input_count; i++) {
        total += outputs[0].sizes[axis] = op->operands[i].tensor.sizes[axis];
        DRX_TRY(drx_operand_match(&op->operands[i], &outputs[0], op->operands[0].name));
    }
    return drx_move_set_size(&outputs[0], axis, total, "list of InputTensors");
}

drx_status drx_split_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_move_check_range(op, "OutputCount", 1, UINT32_MAX, "to hold the input"));
    uint32_t axis = drx_operator_uint(op, "Axis");
    DRX_TRY(drx_operand_check_axis(&op->operands[0], "Axis", axis));
    const drx_tensor_shape whole = drx_operand_shape(&op->operands[0]);
    uint64_t total = 0;
    for (uint32_t i = 0; i < op->output_count; i++) {
        DRX_TRY(drx_move_check_chosen(&drx_move_output(op)[i], &outputs[i], whole.rank));
        uint32_t size = outputs[i].sizes[axis];
        outputs[i] = whole;
        total += outputs[i].sizes[axis] = size;
    }
    if (total != whole.sizes[axis])
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "OutputTensors' sizes along Axis add up to %" PRIu64
                        "; they must add up to InputTensor's, %" PRIu32,
                        total, whole.sizes[axis]);
    return DRX_OK;
}

/* Each part meets a view of the whole, so that parts of one shape share a kernel. */
static drx_status plan_parts(drx_planner *planner, const drx_operator *op, bool joins)
{
    const drx_tensor *whole = &(joins ? drx_move_output(op) : op->operands)->tensor;
    const drx_operand *parts = joins ? op->operands : drx_move_output(op);
    uint32_t axis = drx_operator_uint(op, "Axis"), start = 0;
    for (uint32_t i = 0; i < (joins ? op->input_count : op->output_count); i++) {
        const drx_tensor *part = &parts[i].tensor;
        const drx_tensor view =
            drx_tensor_view(whole, start, whole->rank, part->sizes, whole->strides);
        DRX_TRY(drx_walk_plan(planner,
                              joins ? drx_walk_copy(part, &view) : drx_walk_copy(&view, part)));
        start += part->sizes[axis] * whole->strides[axis];
    }
    return DRX_OK;
}

drx_status drx_join_plan(drx_planner *planner, const drx_operator *op)
{
    return plan_parts(planner, op, true);
}

drx_status drx_split_plan(drx_planner *planner, const drx_operator *op)
{
    return plan_parts(planner, op, false);
}

drx_status drx_padding_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_move_check_count(op, "DimensionCount"));
    if (drx_operator_has(op, "PaddingValueDataType"))
        DRX_TRY(drx_operand_match_type(&op->operands[0],
                                       drx_operator_uint(op, "PaddingValueDataType"),
                                       "PaddingValueDataType"));
    const uint32_t *before = drx_operator_attribute(op, "StartPadding").uints;
    const uint32_t *after = drx_operator_attribute(op, "EndPadding").uints;
    outputs[0] = drx_operand_shape(&op->operands[0]);
    for (uint32_t d = 0; d < outputs[0].rank; d++)
        DRX_TRY(drx_move_set_size(&outputs[0], d,
                                  (uint64_t)outputs[0].sizes[d] + before[d] + after[d],
                                  "StartPadding and EndPadding"));
    return DRX_OK;
}

/* Rounds to nearest, ties to even. */
static uint64_t float16_bits(float value)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value) || fabsf(value) >= 65520)
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = fabsf(value) < 0x1p-14F ? -14 : ilogbf(value);
    return sign | (((uint64_t)(exponent + 14) << 10) +
                   (uint64_t)nearbyintf(ldexpf(fabsf(value), 10 - exponent)));
}

/* A FLOAT as an element of `type`. Integers truncate and saturate, and NaN gives 0. */
static uint64_t element_bits(const drx_data_type *type, drx_attribute given)
{
    double value = given.real;
    if (type->kind == DRX_NUMBER_FLOAT) {
        uint64_t wide;
        memcpy(&wide, &value, sizeof wide);
        return type->bits == 64 ? wide : type->bits == 32 ? given.bits : float16_bits(given.real);
    }
    bool is_signed = type->kind == DRX_NUMBER_SIGNED;
    uint64_t mask = UINT64_MAX >> (64 - type->bits), highest = mask >> is_signed;
    if (value >= (double)highest)
        return highest;
    if (value < 0 && is_signed)
        return value <= -(double)highest - 1 ? highest + 1 : (uint64_t)(int64_t)value & mask;
    return value > 0 ? (uint64_t)value : 0;
}

drx_status drx_padding_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *from = &op->operands[0].tensor, *to = &op->operands[1].tensor;
    drx_attribute value = drx_operator_attribute(op, "PaddingValue");
    drx_walk walk = drx_walk_copy(from, to);
    walk.padding = (DML_PADDING_MODE)drx_operator_uint(op, "PaddingMode");
    walk.fill = drx_operator_has(op, "PaddingValueDataType")
                    ? value.scalar
                    : element_bits(drx_data_type_get(to->data_type), value);
    for (uint32_t d = 0; d < to->rank; d++) {
        if (to->sizes[d] == from->sizes[d])
            continue;
        walk.before[d] = drx_operator_attribute(op, "StartPadding").uints[d];
        walk.dimensions[d].from = 1;
        walk.dimensions[d].mapped = d + 1;
    }
    return drx_walk_plan(planner, walk);
}

drx_status drx_tile_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs[0] = drx_operand_shape(&op->operands[0]);
    DRX_TRY(drx_move_check_count(op, "RepeatsCount"));
    DRX_TRY(drx_move_check_nonzero(op, "Repeats", outputs[0].rank));
    const uint32_t *repeats = drx_operator_attribute(op, "Repeats").uints;
    for (uint32_t d = 0; d < outputs[0].rank; d++)
        DRX_TRY(drx_move_set_size(&outputs[0], d, (uint64_t)outputs[0].sizes[d] * repeats[d],
                                  "Repeats"));
    return DRX_OK;
}

drx_status drx_tile_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *from = &op->operands[0].tensor, *to = &op->operands[1].tensor;
    drx_walk walk = drx_walk_copy(from, to);
    for (uint32_t d = 0; d < to->rank; d++) {
        walk.dimensions[d].size = from->sizes[d];
        drx_walk_add(&walk, (drx_walk_dimension){.size = to->sizes[d] / from->sizes[d],
                                                 .to = to->strides[d] * from->sizes[d]});
    }
    return drx_walk_plan(planner, walk);
}

static bool to_space(const drx_operator *op)
{
    return op->row->info.type == DML_OPERATOR_DEPTH_TO_SPACE ||
           op->row->info.type == DML_OPERATOR_DEPTH_TO_SPACE1;
}

drx_status drx_depth_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(drx_move_check_range(op, "BlockSize", 1, UINT16_MAX, "for a block to fit a tensor"));
    uint32_t block = drx_operator_uint(op, "BlockSize");
    outputs[0] = drx_operand_shape(&op->operands[0]);
    for (uint32_t d = 1; d < 4; d++) {
        uint64_t size = outputs[0].sizes[d], factor = d == 1 ? block * block : block;
        bool shrinks = to_space(op) == (d == 1);
        if (shrinks && size % factor)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "InputTensor: Sizes[%" PRIu32 "] is %" PRIu64
                            "; it must be a multiple of BlockSize%s, %" PRIu64,
                            d, size, d == 1 ? " squared" : "", factor);
        DRX_TRY(drx_move_set_size(&outputs[0], d, shrinks ? size / factor : size * factor,
                                  "BlockSize"));
    }
    return DRX_OK;
}

drx_status drx_depth_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *deep = &op->operands[to_space(op) ? 0 : 1].tensor;
    const drx_tensor *wide = &op->operands[to_space(op) ? 1 : 0].tensor;
    uint32_t block = drx_operator_uint(op, "BlockSize");
    bool depth_first = drx_operator_uint(op, "Order") == DML_DEPTH_SPACE_ORDER_DEPTH_COLUMN_ROW;
    uint32_t in_block = deep->strides[1] * (depth_first ? wide->sizes[1] : 1);

    drx_walk walk = drx_walk_copy(deep, wide);
    walk.dimensions[1].from *= depth_first ? 1 : block * block;
    for (uint32_t d = 2; d < 4; d++) {
        walk.dimensions[d].size = deep->sizes[d];
        walk.dimensions[d].to *= block;
        drx_walk_add(&walk, (drx_walk_dimension){.size = block,
                                                 .from = in_block * (d == 2 ? block : 1),
                                                 .to = wide->strides[d]});
    }
    if (!to_space(op))
        drx_walk_turn_round(&walk);
    return drx_walk_plan(planner, walk);
}
