/* The quantisation operators: their rows and shape rules. */
#include "ml/operator.h"

/* clang-format off */
static drx_row rows[] = {
    {DRX_OPERATOR(DEQUANTIZE, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_ENUM_FIELD(quantization_type, QuantizationType),
                DRX_FIELD(UINT, QuantizationTensorCount),
                DRX_ARRAY_FIELD(INPUT, QuantizationTensorCount, QuantizationTensors),
                DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(DYNAMIC_QUANTIZE_LINEAR, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE),
                DRX_FIELD(OUTPUT, OutputScaleTensor), DRX_FIELD(OUTPUT, OutputZeroPointTensor))},
    {DRX_OPERATOR(ELEMENT_WISE_DEQUANTIZE_LINEAR, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ScaleTensor),
                DRX_OPTIONAL(INPUT, ZeroPointTensor), DRX_FIELD(OUTPUT, OutputTensor))},
    {DRX_OPERATOR(ELEMENT_WISE_QUANTIZED_LINEAR_ADD, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, AScaleTensor),
                DRX_OPTIONAL(INPUT, AZeroPointTensor), DRX_FIELD(INPUT, BTensor),
                DRX_FIELD(INPUT, BScaleTensor), DRX_OPTIONAL(INPUT, BZeroPointTensor),
                DRX_FIELD(INPUT, OutputScaleTensor), DRX_OPTIONAL(INPUT, OutputZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE))},
    {DRX_OPERATOR(ELEMENT_WISE_QUANTIZE_LINEAR, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, ScaleTensor),
                DRX_OPTIONAL(INPUT, ZeroPointTensor),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE))},
    {DRX_OPERATOR(QUANTIZE, ""),
     DRX_FIELDS(DRX_FIELD(INPUT, InputTensor), DRX_ENUM_FIELD(quantization_type, QuantizationType),
                DRX_FIELD(UINT, QuantizationTensorCount),
                DRX_ARRAY_FIELD(INPUT, QuantizationTensorCount, QuantizationTensors),
                DRX_FIELD(OUTPUT, OutputTensor, .chosen = DRX_CHOSEN_TYPE))},
};
/* clang-format on */

const drx_family drx_family_quantization = {
    .name = "quantisation",
    .rows = rows,
    .row_count = DRX_COUNT(rows),
    .min_rank = 1,
    .max_rank = DRX_MAX_RANK,
};
