/* The normalisation operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/reduce/fold.h"
#include "ml/reduce/local_response.h"

static drx_shape_rule broadcast_shape, statistics_shape, local_shape, lp_shape;
static drx_plan_rule plan_batch, plan_training, plan_gradient, plan_lp, plan_mean_variance;

#define FLOATS .types = DRX_TYPES_FLOAT, .takes_epilogue = true
#define MEAN_VARIANCE FLOATS, .shape = broadcast_shape, .plan = plan_mean_variance
#define LOCAL                                                                                      \
    FLOATS, DRX_RANKS(4, 4), .shape = local_shape, .plan = drx_local_response_plan,                \
        .info.notes =                                                                              \
            "The region is LocalSize channels, or without CrossChannel a square of that "          \
            "side, and an even size reaches further forward. Alpha is divided by LocalSize "       \
            "alone, also for a square and where an edge cuts the region."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(BATCH_NORMALIZATION, "Scale * (x - Mean) / sqrt(Variance + Epsilon) + Bias"),
     FLOATS, .shape = broadcast_shape, .plan = plan_batch,
     .info.notes = "The sizes alone say what is broadcast. As in DirectML since level 4.0, Spatial "
                   "is kept for old programs and either value gives the same result.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, MeanTensor),
                DRX_FIELD(INPUT, VarianceTensor), DRX_FIELD(INPUT, ScaleTensor),
                DRX_FIELD(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(BOOL, Spatial, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(BATCH_NORMALIZATION_GRAD, "the gradients of BATCH_NORMALIZATION"),
     .types = DRX_TYPES_FLOAT, .shape = statistics_shape, .plan = plan_gradient,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(INPUT, MeanTensor), DRX_FIELD(INPUT, VarianceTensor),
                DRX_FIELD(INPUT, ScaleTensor), DRX_FIELD(OUTPUT, OutputGradientTensor),
                DRX_FIELD(OUTPUT, OutputScaleGradientTensor),
                DRX_FIELD(OUTPUT, OutputBiasGradientTensor),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)))},
    {DRX_OPERATOR(BATCH_NORMALIZATION_TRAINING, "batch normalisation by the input's own mean and variance"),
     .types = DRX_TYPES_FLOAT, .shape = statistics_shape, .plan = plan_training,
     .info.notes = "The variance divides by the count, not by one less.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ScaleTensor),
                DRX_FIELD(INPUT, BiasTensor), DRX_OPTIONAL(INPUT, FusedAddTensor),
                DRX_FIELD(OUTPUT, OutputTensor), DRX_FIELD(OUTPUT, OutputMeanTensor),
                DRX_FIELD(OUTPUT, OutputVarianceTensor),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(BATCH_NORMALIZATION_TRAINING_GRAD, "the gradients of BATCH_NORMALIZATION_TRAINING"),
     .types = DRX_TYPES_FLOAT, .shape = statistics_shape, .plan = plan_gradient,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(INPUT, MeanTensor), DRX_FIELD(INPUT, VarianceTensor),
                DRX_FIELD(INPUT, ScaleTensor), DRX_FIELD(OUTPUT, OutputGradientTensor),
                DRX_FIELD(OUTPUT, OutputScaleGradientTensor),
                DRX_FIELD(OUTPUT, OutputBiasGradientTensor),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)))},
    {DRX_OPERATOR(LOCAL_RESPONSE_NORMALIZATION, "x / (Bias + Alpha / LocalSize * sum of squares nearby)^Beta"),
     LOCAL,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(BOOL, CrossChannel, DRX_DEFAULT(1)), DRX_FIELD(UINT, LocalSize),
                DRX_FIELD(FLOAT, Alpha, DRX_DEFAULT(0.0001)),
                DRX_FIELD(FLOAT, Beta, DRX_DEFAULT(0.75)), DRX_FIELD(FLOAT, Bias, DRX_DEFAULT(1)))},
    {DRX_OPERATOR(LOCAL_RESPONSE_NORMALIZATION_GRAD, "the gradient of LOCAL_RESPONSE_NORMALIZATION"),
     LOCAL,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor),
                DRX_FIELD(OUTPUT, OutputGradientTensor),
                DRX_FIELD(BOOL, CrossChannel, DRX_DEFAULT(1)), DRX_FIELD(UINT, LocalSize),
                DRX_FIELD(FLOAT, Alpha, DRX_DEFAULT(0.0001)),
                DRX_FIELD(FLOAT, Beta, DRX_DEFAULT(0.75)), DRX_FIELD(FLOAT, Bias, DRX_DEFAULT(1)))},
    {DRX_OPERATOR(LP_NORMALIZATION, "x over its L1 or L2 norm along Axis"),
     FLOATS, .shape = lp_shape, .plan = plan_lp,
     .info.notes = "It divides by the greater of the norm and Epsilon.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, Axis), DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)),
                DRX_FIELD(UINT, P, DRX_DEFAULT(2)))},
    {DRX_OPERATOR(MEAN_VARIANCE_NORMALIZATION, "Scale * (x - mean) / sqrt(variance + Epsilon) + Bias, for each image or channel"),
     MEAN_VARIANCE, DRX_RANKS(4, 4),
     .info.notes = "The mean and variance run along axes 2 and 3, and with CrossChannel along axis 1 "
                   "too; never across the batch.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_OPTIONAL(INPUT, ScaleTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(BOOL, CrossChannel, DRX_DEFAULT(0)),
                DRX_FIELD(BOOL, NormalizeVariance, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(MEAN_VARIANCE_NORMALIZATION1, "Scale * (x - mean) / sqrt(variance + Epsilon) + Bias, along Axes"),
     MEAN_VARIANCE,
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_OPTIONAL(INPUT, ScaleTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes),
                DRX_FIELD(BOOL, NormalizeVariance, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
    {DRX_OPERATOR(MEAN_VARIANCE_NORMALIZATION2, "Scale * (x - mean) / sqrt(variance + Epsilon) + Bias, along Axes"),
     MEAN_VARIANCE,
     .info.notes = "Without UseMean the mean is taken as 0, also in the variance, which gives RMS "
                   "normalisation.",
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_OPTIONAL(INPUT, ScaleTensor),
                DRX_OPTIONAL(INPUT, BiasTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes),
                DRX_FIELD(BOOL, UseMean, DRX_DEFAULT(1)),
                DRX_FIELD(BOOL, UseVariance, DRX_DEFAULT(1)),
                DRX_FIELD(FLOAT, Epsilon, DRX_DEFAULT(1e-5)),
                DRX_OPTIONAL(ACTIVATION, FusedActivation))},
};
/* clang-format on */

/* The output is like the input, and every other input broadcasts to it. */
static drx_status broadcast_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t axes;
    outputs[0] = drx_operand_shape(&op->operands[0]);
    for (uint32_t i = 1; i < op->input_count; i++) {
        if (!drx_operand_present(&op->operands[i]))
            continue;
        DRX_TRY(drx_operand_match_type(&op->operands[i], outputs[0].data_type, "InputTensor"));
        DRX_TRY(drx_operand_match_broadcast(&op->operands[i], &outputs[0], "InputTensor"));
    }
    return drx_fold_axes(op, &axes);
}

static drx_status match(const drx_operator *op, const char *field, const drx_tensor_shape *shape,
                        const char *whose)
{
    const drx_operand *operand = drx_operator_operand(op, field);
    return operand ? drx_operand_match(operand, shape, whose) : DRX_OK;
}

/* The two further outputs, and all that has a value for each line, are like ScaleTensor. */
static drx_status statistics_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(broadcast_shape(op, outputs));
    outputs[1] = outputs[2] = drx_operand_shape(drx_operator_operand(op, "ScaleTensor"));
    DRX_TRY(match(op, "InputGradientTensor", &outputs[0], "InputTensor"));
    DRX_TRY(match(op, "FusedAddTensor", &outputs[0], "InputTensor"));
    DRX_TRY(match(op, "MeanTensor", &outputs[1], "ScaleTensor"));
    DRX_TRY(match(op, "VarianceTensor", &outputs[1], "ScaleTensor"));
    return match(op, "BiasTensor", &outputs[1], "ScaleTensor");
}

static drx_status local_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs[0] = drx_operand_shape(&op->operands[0]);
    if (!drx_operator_uint(op, "LocalSize"))
        return drx_fail(DRX_INVALID_ARGUMENT, "LocalSize is 0; it must be at least 1");
    return match(op, "InputGradientTensor", &outputs[0], "InputTensor");
}

static drx_status lp_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t p = drx_operator_uint(op, "P");
    outputs[0] = drx_operand_shape(&op->operands[0]);
    if (p != 1 && p != 2)
        return drx_fail(DRX_INVALID_ARGUMENT, "P is %" PRIu32 "; it must be 1 or 2", p);
    return drx_operand_check_axis(&op->operands[0], "Axis", drx_operator_uint(op, "Axis"));
}

/* Gives the fold every tensor that the operator has, and its Epsilon. */
static drx_status plan_fold(drx_planner *planner, const drx_operator *op, drx_fold fold)
{
    static const char *const inputs[DRX_FOLD_FIRST] = {"InputGradientTensor", "MeanTensor",
                                                       "VarianceTensor",      "ScaleTensor",
                                                       "BiasTensor",          "FusedAddTensor"};
    for (size_t i = 0; i < DRX_FOLD_FIRST; i++)
        fold.parts[i] = drx_operator_tensor(op, inputs[i]);
    for (uint32_t i = 1; i < op->output_count; i++)
        fold.parts[DRX_FOLD_FIRST + i - 1] = &op->operands[op->input_count + i].tensor;
    drx_text defines = {0};
    drx_text_puts(&defines, fold.defines);
    drx_fold_define_float(&defines, "EPSILON", op, "Epsilon");
    fold.op = op;
    fold.defines = defines.data;
    drx_status status = drx_text_status(&defines);
    if (status == DRX_OK)
        status = drx_fold_plan(planner, &fold);
    drx_text_free(&defines);
    return status;
}

#define SQUARES "#define TERM(x) (x * x)\n"
#define DIVIDES "#define DIVIDES 1\n"
#define KEEPS_SIZE "#define DIVIDES 0\n"

static uint32_t broadcast_axes(const drx_operator *op)
{
    const drx_tensor *scale = drx_operator_tensor(op, "ScaleTensor");
    uint32_t axes = 0;
    for (uint32_t d = 0; d < scale->rank; d++)
        axes |= (uint32_t)(scale->sizes[d] == 1) << d;
    return axes;
}

static drx_status plan_batch(drx_planner *planner, const drx_operator *op)
{
    return plan_fold(
        planner, op,
        (drx_fold){.axes = UINT32_MAX, .operation = "NORMALIZE", .defines = KEEPS_SIZE});
}

static drx_status plan_training(drx_planner *planner, const drx_operator *op)
{
    return plan_fold(planner, op,
                     (drx_fold){.axes = broadcast_axes(op),
                                .state = "MOMENTS",
                                .operation = "NORMALIZE",
                                .defines = DIVIDES});
}

static drx_status plan_gradient(drx_planner *planner, const drx_operator *op)
{
    bool training = op->row->info.type == DML_OPERATOR_BATCH_NORMALIZATION_TRAINING_GRAD;
    return plan_fold(
        planner, op,
        (drx_fold){.axes = broadcast_axes(op),
                   .state = "GRADIENTS",
                   .operation = "GRADIENT",
                   .defines = training ? "#define TRAINING 1\n" : "#define TRAINING 0\n"});
}

static drx_status plan_lp(drx_planner *planner, const drx_operator *op)
{
    const char *defines = drx_operator_uint(op, "P") == 1
                              ? "#define TERM(x) abs(x)\n#define NORM(sum) sum\n"
                              : SQUARES "#define NORM(sum) sqrt(sum)\n";
    return plan_fold(planner, op,
                     (drx_fold){.axes = 1U << drx_operator_uint(op, "Axis"),
                                .state = "SUM",
                                .operation = "LP",
                                .defines = defines});
}

static drx_status plan_mean_variance(drx_planner *planner, const drx_operator *op)
{
    bool centres = !drx_operator_has(op, "UseMean") || drx_operator_uint(op, "UseMean");
    bool divides =
        drx_operator_uint(op, "NormalizeVariance") || drx_operator_uint(op, "UseVariance");
    drx_fold fold = {.operation = "NORMALIZE",
                     .defines = divides ? SQUARES DIVIDES : KEEPS_SIZE,
                     .axes = drx_operator_uint(op, "CrossChannel") ? 0xE : 0xC};
    if (centres || divides)
        fold.state = centres ? "MOMENTS" : "SUM";
    if (drx_operator_has(op, "Axes"))
        DRX_TRY(drx_fold_axes(op, &fold.axes));
    return plan_fold(planner, op, fold);
}

const drx_family drx_family_normalization = {
    .name = "normalisation",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
