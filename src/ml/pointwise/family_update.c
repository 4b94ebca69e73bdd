/* Element-wise updates that need more than one formula of like tensors. */
#include "base/error.h"
#include "ml/pointwise/elementwise.h"

enum { CHANNEL_AXIS = 1 };

static drx_status shape_value_scale(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs[0] = drx_operand_shape(&op->operands[0]);
    uint32_t count = drx_operator_uint(op, "ChannelCount");
    if (count != 1 && count != 3)
        return drx_fail(DRX_INVALID_ARGUMENT, "ChannelCount is %" PRIu32 "; it must be 1 or 3",
                        count);
    if (count != outputs[0].sizes[CHANNEL_AXIS])
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "ChannelCount is %" PRIu32 "; it must be InputTensor's Sizes[1], %" PRIu32,
                        count, outputs[0].sizes[CHANNEL_AXIS]);
    return DRX_OK;
}

static drx_status plan_value_scale(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *output = &op->operands[1].tensor;
    drx_chain chain = {0};
    uint32_t arguments[2];
    arguments[0] = drx_elementwise_input(&chain, &op->operands[0], output);
    arguments[1] = drx_chain_coordinate(&chain, output, CHANNEL_AXIS);
    return drx_elementwise_finish(planner, op, &chain, arguments, 2, output);
}

enum { ADAM_STEP = 4, ADAM_INPUTS = 5, ADAM_OUTPUTS = 3 };

static drx_status shape_adam(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *first = &op->operands[0], *step = &op->operands[ADAM_STEP];
    outputs[0] = outputs[1] = outputs[2] = drx_operand_shape(first);
    for (uint32_t i = 1; i < ADAM_STEP; i++)
        DRX_TRY(drx_operand_match(&op->operands[i], &outputs[0], first->name));
    static const char *const rates[] = {"Beta1", "Beta2"};
    for (size_t i = 0; i < DRX_COUNT(rates); i++) {
        float rate = drx_operator_attribute(op, rates[i]).real;
        if (!(rate >= 0 && rate <= 1))
            return drx_fail(DRX_INVALID_ARGUMENT, "%s is %g; it must be from 0 to 1", rates[i],
                            (double)rate);
    }
    return drx_elementwise_check_single(step, step->tensor.rank);
}

#define ADAM(text) {text, .names = {"x", "m", "v", "g", "t"}, .is_advanced = true}
#define FIRST_MOMENT "(Beta1 * m + (1.0 - Beta1) * g)"
#define SECOND_MOMENT "(Beta2 * v + (1.0 - Beta2) * g * g)"

static drx_status plan_adam(drx_planner *planner, const drx_operator *op)
{
    static const drx_formula formulas[ADAM_OUTPUTS] = {
        ADAM("x - LearningRate * (t == 0 ? 1.0 : real_sqrt(power_complement(Beta2, float(t))) / "
             "power_complement(Beta1, float(t))) * " FIRST_MOMENT " / "
             "(real_sqrt" SECOND_MOMENT " + Epsilon)"),
        ADAM(FIRST_MOMENT), ADAM(SECOND_MOMENT)};
    static const uint32_t repeated[DRX_MAX_RANK] = {0};
    const drx_tensor *first = &op->operands[0].tensor;
    drx_tensor step =
        drx_tensor_view(&op->operands[ADAM_STEP].tensor, 0, first->rank, first->sizes, repeated);
    drx_chain chain = {0};
    uint32_t arguments[ADAM_INPUTS];
    for (uint32_t i = 0; i < ADAM_STEP; i++)
        arguments[i] = drx_elementwise_input(&chain, &op->operands[i], first);
    arguments[ADAM_STEP] = drx_chain_input(&chain, &step);
    for (uint32_t i = 0; i < ADAM_OUTPUTS; i++) {
        const drx_tensor *output = &op->operands[ADAM_INPUTS + i].tensor;
        uint32_t value =
            drx_chain_compute(&chain, op, &formulas[i], output->data_type, arguments, ADAM_INPUTS);
        drx_chain_output(&chain, value, output);
    }
    return drx_chain_plan(planner, &chain);
}

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(VALUE_SCALE_2D, "Scale * x + the Bias of its channel"),
     .types = DRX_TYPES_FLOAT, DRX_RANKS(4, 4),
     .shape = shape_value_scale, .plan = plan_value_scale,
     DRX_FIELDS(DRX_UNARY, DRX_FIELD(FLOAT, Scale), DRX_FIELD(UINT, ChannelCount),
                DRX_ARRAY_FIELD(FLOAT, ChannelCount, Bias)),
     DRX_FORMULA("Scale * x + Bias[channel]", .names = {"x", "channel"})},
    {DRX_OPERATOR(ADAM_OPTIMIZER, "one step of Adam, with the new moments"),
     .info.in_place = true, .types = DRX_TYPES_FLOAT, .shape = shape_adam, .plan = plan_adam,
     .info.notes = "Microsoft's page gives TrainingStepTensor both UINT32 and the float types; "
                   "all are taken. At step 0, where its bias correction is 0 / 0, none is made. "
                   "The parameters are updated from the new moments before those are rounded.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputParametersTensor), DRX_FIELD(INPUT, InputFirstMomentTensor),
                DRX_FIELD(INPUT, InputSecondMomentTensor), DRX_FIELD(INPUT, GradientTensor),
                DRX_FIELD(INPUT, TrainingStepTensor,
                          .data_types = DRX_TYPES_FLOAT | DRX_TYPE(UINT32)),
                DRX_FIELD(OUTPUT, OutputParametersTensor),
                DRX_FIELD(OUTPUT, OutputFirstMomentTensor),
                DRX_FIELD(OUTPUT, OutputSecondMomentTensor), DRX_FIELD(FLOAT, LearningRate),
                DRX_FIELD(FLOAT, Beta1, DRX_DEFAULT(0.9)),
                DRX_FIELD(FLOAT, Beta2, DRX_DEFAULT(0.999)),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-8)))},
};
/* clang-format on */

const drx_family drx_family_update = {
    .name = "update",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
