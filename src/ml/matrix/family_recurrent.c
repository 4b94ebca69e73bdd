/* The recurrent operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(GRU, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, WeightTensor),
                DRX_FIELD(INPUT, RecurrenceTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, HiddenInitTensor), DRX_OPTIONAL(INPUT, SequenceLengthsTensor),
                DRX_OPTIONAL(OUTPUT, OutputSequenceTensor),
                DRX_OPTIONAL(OUTPUT, OutputSingleTensor), DRX_FIELD(UINT, ActivationDescCount),
                DRX_ARRAY_FIELD(ACTIVATION, ActivationDescCount, ActivationDescs),
                DRX_ENUM_FIELD(recurrent_network_direction, Direction, DRX_DEFAULT(DML_RECURRENT_NETWORK_DIRECTION_FORWARD)),
                DRX_FIELD(BOOL, LinearBeforeReset, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(LSTM, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, WeightTensor),
                DRX_FIELD(INPUT, RecurrenceTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, HiddenInitTensor), DRX_OPTIONAL(INPUT, CellMemInitTensor),
                DRX_OPTIONAL(INPUT, SequenceLengthsTensor), DRX_OPTIONAL(INPUT, PeepholeTensor),
                DRX_OPTIONAL(OUTPUT, OutputSequenceTensor),
                DRX_OPTIONAL(OUTPUT, OutputSingleTensor),
                DRX_OPTIONAL(OUTPUT, OutputCellSingleTensor), DRX_FIELD(UINT, ActivationDescCount),
                DRX_ARRAY_FIELD(ACTIVATION, ActivationDescCount, ActivationDescs),
                DRX_ENUM_FIELD(recurrent_network_direction, Direction, DRX_DEFAULT(DML_RECURRENT_NETWORK_DIRECTION_FORWARD)),
                DRX_FIELD(FLOAT, ClipThreshold, DRX_DEFAULT(0)),
                DRX_FIELD(BOOL, UseClipThreshold, DRX_DEFAULT(0)),
                DRX_FIELD(BOOL, CoupleInputForget, DRX_DEFAULT(0)))},
    {DRX_OPERATOR(RNN, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, WeightTensor),
                DRX_FIELD(INPUT, RecurrenceTensor), DRX_OPTIONAL(INPUT, BiasTensor),
                DRX_OPTIONAL(INPUT, HiddenInitTensor), DRX_OPTIONAL(INPUT, SequenceLengthsTensor),
                DRX_OPTIONAL(OUTPUT, OutputSequenceTensor),
                DRX_OPTIONAL(OUTPUT, OutputSingleTensor), DRX_FIELD(UINT, ActivationDescCount),
                DRX_ARRAY_FIELD(ACTIVATION, ActivationDescCount, ActivationDescs),
                DRX_ENUM_FIELD(recurrent_network_direction, Direction, DRX_DEFAULT(DML_RECURRENT_NETWORK_DIRECTION_FORWARD)))},
};
/* clang-format on */

const drx_family drx_family_recurrent = {
    .name = "recurrent",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
