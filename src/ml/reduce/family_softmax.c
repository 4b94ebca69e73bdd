/* The axis activation operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/reduce/fold.h"

#define KIND(state_name, operation_name, text)                                                     \
    .types = DRX_TYPES_FLOAT, .takes_epilogue = true, .info.notes = (text),                        \
    .detail = (&(const drx_fold){.state = (state_name), .operation = (operation_name)})

#define INFINITE "A line that has a NaN or +infinity, or only -infinity, gives NaN throughout."
#define HARD(more) KIND("BEST", "HARDMAX", "A NaN counts as the greatest." more)
#define LOG(more) KIND("EXPONENTIALS", "LOG_SOFTMAX", INFINITE more)
#define SOFT(more) KIND("EXPONENTIALS", "SOFTMAX", INFINITE more)
#define ANY_RANK " Unlike DirectML's, it takes an effective rank above 2."

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(ACTIVATION_HARDMAX, "1 for the first greatest element along the last axis"),
     HARD(ANY_RANK),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ACTIVATION_HARDMAX1, "1 for the first greatest element along Axes"),
     HARD(""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
    {DRX_OPERATOR(ACTIVATION_LOG_SOFTMAX, "x - ln(sum(exp(x))) along the last axis"),
     LOG(ANY_RANK),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ACTIVATION_LOG_SOFTMAX1, "x - ln(sum(exp(x))) along Axes"),
     LOG(""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
    {DRX_OPERATOR(ACTIVATION_SOFTMAX, "exp(x) / sum(exp(x)) along the last axis"),
     SOFT(ANY_RANK),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ACTIVATION_SOFTMAX1, "exp(x) / sum(exp(x)) along Axes"),
     SOFT(""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor),
                DRX_FIELD(UINT, AxisCount), DRX_ARRAY_FIELD(UINT, AxisCount, Axes))},
};
/* clang-format on */

static drx_status read_axes(const drx_operator *op, uint32_t *axes)
{
    *axes = 1U << (op->operands[0].tensor.rank - 1);
    return drx_operator_has(op, "Axes") ? drx_fold_axes(op, axes) : DRX_OK;
}

static drx_status shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    uint32_t axes;
    outputs[0] = drx_operand_shape(&op->operands[0]);
    return read_axes(op, &axes);
}

static drx_status plan(drx_planner *planner, const drx_operator *op)
{
    drx_fold fold = *(const drx_fold *)op->row->detail;
    fold.op = op;
    DRX_TRY(read_axes(op, &fold.axes));
    return drx_fold_plan(planner, &fold);
}

const drx_family drx_family_softmax = {
    .name = "axis activation",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
    .shape = shape,
    .plan = plan,
};
