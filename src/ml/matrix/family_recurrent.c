/* The recurrent operators: their rows and shape rules. */
#include "base/error.h"
#include "ml/matrix/recurrent_plan.h"

#define NOTES                                                                                      \
    "The state is kept in float32. A sequence length is at most the input's. Going backward "      \
    "starts at the sequence's own end, and OutputSequenceTensor has zeros beyond it. A length of " \
    "0 gives the initial state. At least one output must be present."

#define LENGTHS DRX_OPTIONAL(INPUT, SequenceLengthsTensor, .data_types = DRX_TYPE(UINT32))

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(GRU, "one layer of gated recurrent units"),
     .info.notes = NOTES, .types = DRX_TYPES_FLOAT,
     .detail = &(const drx_recurrent_cell){.gates = 3, .activations = 2},
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, WeightTensor),
                DRX_FIELD(INPUT, RecurrenceTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, HiddenInitTensor), LENGTHS,
                DRX_OPTIONAL(OUTPUT, OutputSequenceTensor),
                DRX_OPTIONAL(OUTPUT, OutputSingleTensor), DRX_FIELD(UINT, ActivationDescCount),
                DRX_ARRAY_FIELD(ACTIVATION, ActivationDescCount, ActivationDescs),
                DRX_ENUM_FIELD(recurrent_network_direction, Direction, DRX_DEFAULT(DML_RECURRENT_NETWORK_DIRECTION_FORWARD)),
                DRX_FIELD(BOOL, LinearBeforeReset, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(LSTM, "one layer of long short-term memory"),
     .info.notes = "As in Microsoft's equations, and unlike ONNX, the output gate's peephole sees "
                   "the cell's previous value. Clipping applies to the inputs of f and g, and h "
                   "takes the cell's new value. " NOTES,
     .types = DRX_TYPES_FLOAT, .detail = &(const drx_recurrent_cell){.gates = 4, .activations = 3},
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, WeightTensor),
                DRX_FIELD(INPUT, RecurrenceTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, HiddenInitTensor), DRX_OPTIONAL(INPUT, CellMemInitTensor),
                LENGTHS, DRX_OPTIONAL(INPUT, PeepholeTensor),
                DRX_OPTIONAL(OUTPUT, OutputSequenceTensor),
                DRX_OPTIONAL(OUTPUT, OutputSingleTensor),
                DRX_OPTIONAL(OUTPUT, OutputCellSingleTensor), DRX_FIELD(UINT, ActivationDescCount),
                DRX_ARRAY_FIELD(ACTIVATION, ActivationDescCount, ActivationDescs),
                DRX_ENUM_FIELD(recurrent_network_direction, Direction, DRX_DEFAULT(DML_RECURRENT_NETWORK_DIRECTION_FORWARD)),
                DRX_FIELD(FLOAT, ClipThreshold, DRX_DEFAULT(0)),
                DRX_FIELD(BOOL, UseClipThreshold, DRX_DEFAULT(0)),
                DRX_FIELD(BOOL, CoupleInputForget, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(RNN, "one layer of a simple recurrent network"),
     .info.notes = NOTES, .types = DRX_TYPES_FLOAT,
     .detail = &(const drx_recurrent_cell){.gates = 1, .activations = 1},
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, WeightTensor),
                DRX_FIELD(INPUT, RecurrenceTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, HiddenInitTensor), LENGTHS,
                DRX_OPTIONAL(OUTPUT, OutputSequenceTensor),
                DRX_OPTIONAL(OUTPUT, OutputSingleTensor), DRX_FIELD(UINT, ActivationDescCount),
                DRX_ARRAY_FIELD(ACTIVATION, ActivationDescCount, ActivationDescs),
                DRX_ENUM_FIELD(recurrent_network_direction, Direction, DRX_DEFAULT(DML_RECURRENT_NETWORK_DIRECTION_FORWARD)))},
};
/* clang-format on */

static drx_tensor_shape shape_of(uint32_t type, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (drx_tensor_shape){.data_type = type, .rank = 4, .sizes = {a, b, c, d}};
}

static drx_status check_attributes(const drx_operator *op, const drx_recurrent *net)
{
    uint32_t count = drx_operator_uint(op, "ActivationDescCount");
    if (count != net->cell.activations * net->directions)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "ActivationDescCount is %" PRIu32 "; it must be %" PRIu32
                        " for this Direction",
                        count, net->cell.activations * net->directions);
    float threshold = drx_operator_attribute(op, "ClipThreshold").real;
    if (drx_operator_uint(op, "UseClipThreshold") && !(threshold >= 0))
        return drx_fail(DRX_INVALID_ARGUMENT, "ClipThreshold is %g; it must be at least 0",
                        (double)threshold);
    bool has_output = op->inferring;
    for (uint32_t i = 0; i < op->output_count; i++)
        has_output |= drx_operand_present(&op->operands[op->input_count + i]);
    return has_output ? DRX_OK
                      : drx_fail(DRX_INVALID_ARGUMENT, "every output is NULL; one must be given");
}

static drx_status shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_recurrent net = drx_recurrent_read(op);
    DRX_TRY(check_attributes(op, &net));
    if ((uint64_t)net.units * net.cell.gates * 2 > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "RecurrenceTensor: Sizes[3] is %" PRIu32
                        "; no tensor holds so many weights",
                        net.units);
    uint32_t type = op->operands[0].tensor.data_type, width = net.cell.gates * net.units;
    const drx_tensor_shape state = shape_of(type, 1, net.directions, net.sequences, net.units);
    const struct {
        const char *name;
        drx_tensor_shape shape;
    } inputs[] = {
        {"InputTensor", shape_of(type, 1, net.times, net.sequences, net.inputs)},
        {"RecurrenceTensor", shape_of(type, 1, net.directions, width, net.units)},
        {"WeightTensor", shape_of(type, 1, net.directions, width, net.inputs)},
        {"BiasTensor", shape_of(type, 1, 1, net.directions, 2 * width)},
        {"HiddenInitTensor", state},
        {"CellMemInitTensor", state},
        {"SequenceLengthsTensor", shape_of(DML_TENSOR_DATA_TYPE_UINT32, 1, 1, 1, net.sequences)},
        {"PeepholeTensor", shape_of(type, 1, 1, net.directions, 3 * net.units)},
    };
    for (size_t i = 0; i < DRX_COUNT(inputs); i++) {
        const drx_operand *input = drx_operator_operand(op, inputs[i].name);
        if (input)
            DRX_TRY(drx_operand_match(input, &inputs[i].shape,
                                      "the input, the hidden size and Direction"));
    }
    for (uint32_t i = 0; i < op->output_count; i++)
        outputs[i] = state;
    outputs[0].sizes[0] = net.times;
    return DRX_OK;
}

const drx_family drx_family_recurrent = {
    .name = "recurrent",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 4,
    .max_rank = 4,
    .shape = shape,
    .plan = drx_recurrent_plan,
};
