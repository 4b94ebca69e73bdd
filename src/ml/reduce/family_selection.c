/* The selection operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/reduce/selection.h"

static drx_status top_k_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t axis = drx_operator_uint(op, "Axis"), k = drx_operator_uint(op, "K");
    uint32_t chosen = outputs[1].data_type;
    DRX_TRY(drx_operand_check_axis(&op->operands[0], "Axis", axis));
    outputs[0] = drx_operand_shape(&op->operands[0]);
    if (!k || k > outputs[0].sizes[axis])
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "K is %" PRIu32 "; it must be from 1 to InputTensor's size along Axis, "
                        "%" PRIu32,
                        k, outputs[0].sizes[axis]);
    outputs[0].sizes[axis] = k;
    outputs[1] = outputs[0];
    outputs[1].data_type = chosen ? chosen : DML_TENSOR_DATA_TYPE_UINT32;
    return DRX_OK;
}

static drx_status nonzero_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_tensor *x = &op->operands[0].tensor;
    uint32_t needed = x->rank;
    while (needed && x->sizes[x->rank - needed] == 1)
        needed--;
    uint32_t columns = outputs[1].rank ? outputs[1].sizes[outputs[1].rank - 1] : x->rank;
    if (columns < needed || columns > x->rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "OutputCoordinatesTensor: its last size is %" PRIu32
                        "; it must be from InputTensor's effective rank, %" PRIu32
                        ", to its DimensionCount, %" PRIu32,
                        columns, needed, x->rank);
    outputs[0].rank = outputs[0].rank ? outputs[0].rank : x->rank;
    outputs[1].rank = DRX_MAX(outputs[1].rank, 2);
    for (size_t i = 0; i < 2; i++) {
        outputs[i].data_type = DML_TENSOR_DATA_TYPE_UINT32;
        for (uint32_t d = 0; d < outputs[i].rank; d++)
            outputs[i].sizes[d] = 1;
    }
    outputs[1].sizes[outputs[1].rank - 2] = drx_tensor_count(x);
    outputs[1].sizes[outputs[1].rank - 1] = columns;
    return DRX_OK;
}

#define NARROW (DRX_TYPES_FLOAT | DRX_TYPES_INT8 | DRX_TYPES_INT16 | DRX_TYPES_INT32)
#define COUNTS .chosen = DRX_CHOSEN_SIZES, .data_types = DRX_TYPE(UINT32)
#define POSITIONS (DRX_TYPE(UINT32) | DRX_TYPE(UINT64))
#define TOP                                                                                        \
    .types = DRX_TYPES_FLOAT | DRX_TYPES_INTEGER, .shape = top_k_shape, .plan = drx_top_k_plan,    \
    .info.notes = "K may be the whole axis. A NaN is greater than every number, the two zeros "    \
                  "are equal, and of equal elements the earlier comes first."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(NONZERO_COORDINATES, "the count and coordinates of the elements that are not zero"),
     .shape = nonzero_shape, .plan = drx_nonzero_plan,
     .info.notes = "Rows past the count are left as they were. Unless chosen, the count has the "
                   "input's rank, and the coordinates are {elements, the input's rank}.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor, .data_types = NARROW),
                DRX_FIELD(OUTPUT, OutputCountTensor, COUNTS),
                DRX_FIELD(OUTPUT, OutputCoordinatesTensor, COUNTS, DRX_RANKS(2, DRX_MAX_RANK)))},
    {DRX_OPERATOR(TOP_K, "the K greatest elements along Axis, and their positions"),
     TOP,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputValueTensor),
                DRX_FIELD(OUTPUT, OutputIndexTensor, .chosen = DRX_CHOSEN_TYPE, .data_types = POSITIONS),
                DRX_FIELD(UINT, Axis), DRX_FIELD(UINT, K))},
    {DRX_OPERATOR(TOP_K1, "the K greatest or least elements along Axis, and their positions"),
     TOP,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputValueTensor),
                DRX_FIELD(OUTPUT, OutputIndexTensor, .chosen = DRX_CHOSEN_TYPE, .data_types = POSITIONS),
                DRX_FIELD(UINT, Axis), DRX_FIELD(UINT, K),
                DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_DECREASING)))},
};
/* clang-format on */

const drx_family drx_family_selection = {
    .name = "selection",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
