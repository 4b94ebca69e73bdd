/* The cumulative sum and product: their rows and shape rules. */
#include "ml/operator.h"
#include "ml/scan/scan_plan.h"

#define NOTES                                                                                      \
    "Floats are combined as a tree, in float32, so a long axis may differ in its last bits "       \
    "between "                                                                                     \
    "runs unless the operator is compiled as deterministic. Integers wrap."

#define SCAN(exclusive)                                                                            \
    .info.notes = NOTES, .info.in_place = true,                                                    \
    .types = DRX_TYPES_FLOAT | DRX_TYPES_INT32 | DRX_TYPES_INT64,                                  \
    DRX_FIELDS(                                                                                    \
        DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(UINT, Axis),     \
        DRX_ENUM_FIELD(axis_direction, AxisDirection, DRX_DEFAULT(DML_AXIS_DIRECTION_INCREASING)), \
        DRX_FIELD(BOOL, exclusive, DRX_DEFAULT(0)))

static drx_row rows[] = {
    {DRX_OPERATOR(CUMULATIVE_SUMMATION, "the running sum along Axis"), SCAN(HasExclusiveSum)},
    {DRX_OPERATOR(CUMULATIVE_PRODUCT, "the running product along Axis"), SCAN(HasExclusiveProduct)},
};

static drx_status shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs[0] = drx_operand_shape(&op->operands[0]);
    return drx_operand_check_axis(&op->operands[0], "Axis", drx_operator_uint(op, "Axis"));
}

static drx_status plan(drx_planner *planner, const drx_operator *op)
{
    bool product = op->row->info.type == DML_OPERATOR_CUMULATIVE_PRODUCT;
    const char *exclusive = product ? "HasExclusiveProduct" : "HasExclusiveSum";
    const drx_scan scan = {
        .input = &op->operands[0].tensor,
        .output = &op->operands[1].tensor,
        .axis = drx_operator_attribute(op, "Axis").bits,
        .product = product,
        .decreasing =
            drx_operator_attribute(op, "AxisDirection").bits == DML_AXIS_DIRECTION_DECREASING,
        .exclusive = drx_operator_attribute(op, exclusive).bits != 0,
    };
    return drx_scan_plan(planner, &scan);
}

const drx_family drx_family_scan = {
    .name = "scan",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = shape,
    .plan = plan,
};
