#include "ml/enums.h"

#include "base/desc.h"
#include "base/error.h"

#include <string.h>

#define ENUM(id, name, prefix, is_flags, ...)                                                      \
    static const drx_enumerator_info id[] = {__VA_ARGS__};                                         \
    const drx_enum drx_enum_##id = {{name, prefix, DRX_COUNT(id), is_flags}, id}

/* clang-format off */
ENUM(tensor_data_type, "DML_TENSOR_DATA_TYPE", "DML_TENSOR_DATA_TYPE_", false,
    {"UNKNOWN", 0}, {"FLOAT32", 1}, {"FLOAT16", 2}, {"UINT32", 3}, {"UINT16", 4}, {"UINT8", 5},
    {"INT32", 6}, {"INT16", 7}, {"INT8", 8}, {"FLOAT64", 9}, {"UINT64", 10}, {"INT64", 11},
    {"UINT4", 12}, {"INT4", 13});

ENUM(tensor_type, "DML_TENSOR_TYPE", "DML_TENSOR_TYPE_", false,
    {"INVALID", 0}, {"BUFFER", 1});

ENUM(tensor_flags, "DML_TENSOR_FLAGS", "DML_TENSOR_FLAG_", true,
    {"NONE", 0}, {"OWNED_BY_DML", 1});

ENUM(axis_direction, "DML_AXIS_DIRECTION", "DML_AXIS_DIRECTION_", false,
    {"INCREASING", 0}, {"DECREASING", 1});

ENUM(execution_flags, "DML_EXECUTION_FLAGS", "DML_EXECUTION_FLAG_", true,
    {"NONE", 0}, {"ALLOW_HALF_PRECISION_COMPUTATION", 1}, {"DISABLE_META_COMMANDS", 2},
    {"DESCRIPTORS_VOLATILE", 4});

ENUM(binding_type, "DML_BINDING_TYPE", "DML_BINDING_TYPE_", false,
    {"NONE", 0}, {"BUFFER", 1}, {"BUFFER_ARRAY", 2});

ENUM(reduce_function, "DML_REDUCE_FUNCTION", "DML_REDUCE_FUNCTION_", false,
    {"ARGMAX", 0}, {"ARGMIN", 1}, {"AVERAGE", 2}, {"L1", 3}, {"L2", 4}, {"LOG_SUM", 5},
    {"LOG_SUM_EXP", 6}, {"MAX", 7}, {"MIN", 8}, {"MULTIPLY", 9}, {"SUM", 10}, {"SUM_SQUARE", 11});

ENUM(matrix_transform, "DML_MATRIX_TRANSFORM", "DML_MATRIX_TRANSFORM_", false,
    {"NONE", 0}, {"TRANSPOSE", 1});

ENUM(convolution_mode, "DML_CONVOLUTION_MODE", "DML_CONVOLUTION_MODE_", false,
    {"CONVOLUTION", 0}, {"CROSS_CORRELATION", 1});

ENUM(convolution_direction, "DML_CONVOLUTION_DIRECTION", "DML_CONVOLUTION_DIRECTION_", false,
    {"FORWARD", 0}, {"BACKWARD", 1});

ENUM(padding_mode, "DML_PADDING_MODE", "DML_PADDING_MODE_", false,
    {"CONSTANT", 0}, {"EDGE", 1}, {"REFLECTION", 2}, {"SYMMETRIC", 3}, {"WRAP", 4});

ENUM(interpolation_mode, "DML_INTERPOLATION_MODE", "DML_INTERPOLATION_MODE_", false,
    {"NEAREST_NEIGHBOR", 0}, {"LINEAR", 1});

ENUM(recurrent_network_direction, "DML_RECURRENT_NETWORK_DIRECTION",
    "DML_RECURRENT_NETWORK_DIRECTION_", false,
    {"FORWARD", 0}, {"BACKWARD", 1}, {"BIDIRECTIONAL", 2});

ENUM(rounding_mode, "DML_ROUNDING_MODE", "DML_ROUNDING_MODE_", false,
    {"HALVES_TO_NEAREST_EVEN", 0}, {"TOWARD_ZERO", 1}, {"TOWARD_INFINITY", 2});

ENUM(is_infinity_mode, "DML_IS_INFINITY_MODE", "DML_IS_INFINITY_MODE_", false,
    {"EITHER", 0}, {"POSITIVE", 1}, {"NEGATIVE", 2});

ENUM(depth_space_order, "DML_DEPTH_SPACE_ORDER", "DML_DEPTH_SPACE_ORDER_", false,
    {"DEPTH_COLUMN_ROW", 0}, {"COLUMN_ROW_DEPTH", 1});

ENUM(random_generator_type, "DML_RANDOM_GENERATOR_TYPE", "DML_RANDOM_GENERATOR_TYPE_", false,
    {"PHILOX_4X32_10", 0});

ENUM(multihead_attention_mask_type, "DML_MULTIHEAD_ATTENTION_MASK_TYPE",
    "DML_MULTIHEAD_ATTENTION_MASK_TYPE_", false,
    {"NONE", 0}, {"KEY_SEQUENCE_LENGTH", 1}, {"KEY_SEQUENCE_END_START", 2},
    {"KEY_QUERY_SEQUENCE_LENGTH_START_END", 3}, {"BOOLEAN", 4});

ENUM(quantization_type, "DML_QUANTIZATION_TYPE", "DML_QUANTIZATION_TYPE_", false,
    {"NONE", 0}, {"SCALE", 1}, {"SCALE_ZERO_POINT", 2});

ENUM(feature_level, "DML_FEATURE_LEVEL", "DML_FEATURE_LEVEL_", false,
    {"1_0", 0x1000}, {"2_0", 0x2000}, {"2_1", 0x2100}, {"3_0", 0x3000}, {"3_1", 0x3100},
    {"4_0", 0x4000}, {"4_1", 0x4100}, {"5_0", 0x5000}, {"5_1", 0x5100}, {"5_2", 0x5200},
    {"6_0", 0x6000}, {"6_1", 0x6100}, {"6_2", 0x6200}, {"6_3", 0x6300}, {"6_4", 0x6400});

ENUM(feature, "DML_FEATURE", "DML_FEATURE_", false,
    {"TENSOR_DATA_TYPE_SUPPORT", 0}, {"FEATURE_LEVELS", 1});

ENUM(create_device_flags, "DML_CREATE_DEVICE_FLAGS", "DML_CREATE_DEVICE_FLAG_", true,
    {"NONE", 0}, {"DEBUG", 1});

ENUM(graph_edge_type, "DML_GRAPH_EDGE_TYPE", "DML_GRAPH_EDGE_TYPE_", false,
    {"INVALID", 0}, {"INPUT", 1}, {"OUTPUT", 2}, {"INTERMEDIATE", 3});

ENUM(graph_node_type, "DML_GRAPH_NODE_TYPE", "DML_GRAPH_NODE_TYPE_", false,
    {"INVALID", 0}, {"OPERATOR", 1}, {"CONSTANT", 2});

ENUM(operator_type, "DML_OPERATOR_TYPE", "DML_OPERATOR_", false,
    {"INVALID", 0}, {"ELEMENT_WISE_IDENTITY", 1}, {"ELEMENT_WISE_ABS", 2}, {"ELEMENT_WISE_ACOS", 3},
    {"ELEMENT_WISE_ADD", 4}, {"ELEMENT_WISE_ASIN", 5}, {"ELEMENT_WISE_ATAN", 6},
    {"ELEMENT_WISE_CEIL", 7}, {"ELEMENT_WISE_CLIP", 8}, {"ELEMENT_WISE_COS", 9},
    {"ELEMENT_WISE_DIVIDE", 10}, {"ELEMENT_WISE_EXP", 11}, {"ELEMENT_WISE_FLOOR", 12},
    {"ELEMENT_WISE_LOG", 13}, {"ELEMENT_WISE_LOGICAL_AND", 14}, {"ELEMENT_WISE_LOGICAL_EQUALS", 15},
    {"ELEMENT_WISE_LOGICAL_GREATER_THAN", 16}, {"ELEMENT_WISE_LOGICAL_LESS_THAN", 17},
    {"ELEMENT_WISE_LOGICAL_NOT", 18}, {"ELEMENT_WISE_LOGICAL_OR", 19},
    {"ELEMENT_WISE_LOGICAL_XOR", 20}, {"ELEMENT_WISE_MAX", 21}, {"ELEMENT_WISE_MEAN", 22},
    {"ELEMENT_WISE_MIN", 23}, {"ELEMENT_WISE_MULTIPLY", 24}, {"ELEMENT_WISE_POW", 25},
    {"ELEMENT_WISE_CONSTANT_POW", 26}, {"ELEMENT_WISE_RECIP", 27}, {"ELEMENT_WISE_SIN", 28},
    {"ELEMENT_WISE_SQRT", 29}, {"ELEMENT_WISE_SUBTRACT", 30}, {"ELEMENT_WISE_TAN", 31},
    {"ELEMENT_WISE_THRESHOLD", 32}, {"ELEMENT_WISE_QUANTIZE_LINEAR", 33},
    {"ELEMENT_WISE_DEQUANTIZE_LINEAR", 34}, {"ACTIVATION_ELU", 35}, {"ACTIVATION_HARDMAX", 36},
    {"ACTIVATION_HARD_SIGMOID", 37}, {"ACTIVATION_IDENTITY", 38}, {"ACTIVATION_LEAKY_RELU", 39},
    {"ACTIVATION_LINEAR", 40}, {"ACTIVATION_LOG_SOFTMAX", 41},
    {"ACTIVATION_PARAMETERIZED_RELU", 42}, {"ACTIVATION_PARAMETRIC_SOFTPLUS", 43},
    {"ACTIVATION_RELU", 44}, {"ACTIVATION_SCALED_ELU", 45}, {"ACTIVATION_SCALED_TANH", 46},
    {"ACTIVATION_SIGMOID", 47}, {"ACTIVATION_SOFTMAX", 48}, {"ACTIVATION_SOFTPLUS", 49},
    {"ACTIVATION_SOFTSIGN", 50}, {"ACTIVATION_TANH", 51}, {"ACTIVATION_THRESHOLDED_RELU", 52},
    {"CONVOLUTION", 53}, {"GEMM", 54}, {"REDUCE", 55}, {"AVERAGE_POOLING", 56}, {"LP_POOLING", 57},
    {"MAX_POOLING", 58}, {"ROI_POOLING", 59}, {"SLICE", 60}, {"CAST", 61}, {"SPLIT", 62},
    {"JOIN", 63}, {"PADDING", 64}, {"VALUE_SCALE_2D", 65}, {"UPSAMPLE_2D", 66}, {"GATHER", 67},
    {"SPACE_TO_DEPTH", 68}, {"DEPTH_TO_SPACE", 69}, {"TILE", 70}, {"TOP_K", 71},
    {"BATCH_NORMALIZATION", 72}, {"MEAN_VARIANCE_NORMALIZATION", 73},
    {"LOCAL_RESPONSE_NORMALIZATION", 74}, {"LP_NORMALIZATION", 75}, {"RNN", 76}, {"LSTM", 77},
    {"GRU", 78}, {"ELEMENT_WISE_SIGN", 79}, {"ELEMENT_WISE_IS_NAN", 80}, {"ELEMENT_WISE_ERF", 81},
    {"ELEMENT_WISE_SINH", 82}, {"ELEMENT_WISE_COSH", 83}, {"ELEMENT_WISE_TANH", 84},
    {"ELEMENT_WISE_ASINH", 85}, {"ELEMENT_WISE_ACOSH", 86}, {"ELEMENT_WISE_ATANH", 87},
    {"ELEMENT_WISE_IF", 88}, {"ELEMENT_WISE_ADD1", 89}, {"ACTIVATION_SHRINK", 90},
    {"MAX_POOLING1", 91}, {"MAX_UNPOOLING", 92}, {"DIAGONAL_MATRIX", 93}, {"SCATTER_ELEMENTS", 94},
    {"SCATTER", 94}, {"ONE_HOT", 95}, {"RESAMPLE", 96}, {"ELEMENT_WISE_BIT_SHIFT_LEFT", 97},
    {"ELEMENT_WISE_BIT_SHIFT_RIGHT", 98}, {"ELEMENT_WISE_ROUND", 99},
    {"ELEMENT_WISE_IS_INFINITY", 100}, {"ELEMENT_WISE_MODULUS_TRUNCATE", 101},
    {"ELEMENT_WISE_MODULUS_FLOOR", 102}, {"FILL_VALUE_CONSTANT", 103}, {"FILL_VALUE_SEQUENCE", 104},
    {"CUMULATIVE_SUMMATION", 105}, {"REVERSE_SUBSEQUENCES", 106}, {"GATHER_ELEMENTS", 107},
    {"GATHER_ND", 108}, {"SCATTER_ND", 109}, {"MAX_POOLING2", 110}, {"SLICE1", 111},
    {"TOP_K1", 112}, {"DEPTH_TO_SPACE1", 113}, {"SPACE_TO_DEPTH1", 114},
    {"MEAN_VARIANCE_NORMALIZATION1", 115}, {"RESAMPLE1", 116}, {"MATRIX_MULTIPLY_INTEGER", 117},
    {"QUANTIZED_LINEAR_MATRIX_MULTIPLY", 118}, {"CONVOLUTION_INTEGER", 119},
    {"QUANTIZED_LINEAR_CONVOLUTION", 120}, {"ELEMENT_WISE_BIT_AND", 121},
    {"ELEMENT_WISE_BIT_OR", 122}, {"ELEMENT_WISE_BIT_XOR", 123}, {"ELEMENT_WISE_BIT_NOT", 124},
    {"ELEMENT_WISE_BIT_COUNT", 125}, {"ELEMENT_WISE_LOGICAL_GREATER_THAN_OR_EQUAL", 126},
    {"ELEMENT_WISE_LOGICAL_LESS_THAN_OR_EQUAL", 127}, {"ACTIVATION_CELU", 128},
    {"ACTIVATION_RELU_GRAD", 129}, {"AVERAGE_POOLING_GRAD", 130}, {"MAX_POOLING_GRAD", 131},
    {"RANDOM_GENERATOR", 132}, {"NONZERO_COORDINATES", 133}, {"RESAMPLE_GRAD", 134},
    {"SLICE_GRAD", 135}, {"ADAM_OPTIMIZER", 136}, {"ARGMIN", 137}, {"ARGMAX", 138},
    {"ROI_ALIGN", 139}, {"GATHER_ND1", 140}, {"ELEMENT_WISE_ATAN_YX", 141},
    {"ELEMENT_WISE_CLIP_GRAD", 142}, {"ELEMENT_WISE_DIFFERENCE_SQUARE", 143},
    {"LOCAL_RESPONSE_NORMALIZATION_GRAD", 144}, {"CUMULATIVE_PRODUCT", 145},
    {"BATCH_NORMALIZATION_GRAD", 146}, {"ELEMENT_WISE_QUANTIZED_LINEAR_ADD", 147},
    {"DYNAMIC_QUANTIZE_LINEAR", 148}, {"ROI_ALIGN1", 149}, {"ROI_ALIGN_GRAD", 150},
    {"BATCH_NORMALIZATION_TRAINING", 151}, {"BATCH_NORMALIZATION_TRAINING_GRAD", 152},
    {"ELEMENT_WISE_CLIP1", 153}, {"ELEMENT_WISE_CLIP_GRAD1", 154}, {"PADDING1", 155},
    {"ELEMENT_WISE_NEGATE", 156}, {"ACTIVATION_GELU", 157}, {"ACTIVATION_SOFTMAX1", 158},
    {"ACTIVATION_LOG_SOFTMAX1", 159}, {"ACTIVATION_HARDMAX1", 160}, {"RESAMPLE2", 161},
    {"RESAMPLE_GRAD1", 162}, {"DIAGONAL_MATRIX1", 163}, {"MULTIHEAD_ATTENTION", 164},
    {"LP_POOLING1", 165}, {"AVERAGE_POOLING1", 166}, {"ACTIVATION_SWISH", 167},
    {"ACTIVATION_HARD_SWISH", 168}, {"QUANTIZED_LINEAR_AVERAGE_POOLING", 169},
    {"MATRIX_MULTIPLY_INTEGER_TO_FLOAT", 170}, {"MEAN_VARIANCE_NORMALIZATION2", 171},
    {"MULTIHEAD_ATTENTION1", 172}, {"QUANTIZE", 173}, {"DEQUANTIZE", 174}, {"RESAMPLE3", 175},
    {"FOLD", 176}, {"UNFOLD", 177});
/* clang-format on */

static const drx_enum *const enums[] = {
    &drx_enum_axis_direction,
    &drx_enum_binding_type,
    &drx_enum_convolution_direction,
    &drx_enum_convolution_mode,
    &drx_enum_create_device_flags,
    &drx_enum_depth_space_order,
    &drx_enum_execution_flags,
    &drx_enum_feature,
    &drx_enum_feature_level,
    &drx_enum_graph_edge_type,
    &drx_enum_graph_node_type,
    &drx_enum_interpolation_mode,
    &drx_enum_is_infinity_mode,
    &drx_enum_matrix_transform,
    &drx_enum_multihead_attention_mask_type,
    &drx_enum_operator_type,
    &drx_enum_padding_mode,
    &drx_enum_quantization_type,
    &drx_enum_random_generator_type,
    &drx_enum_recurrent_network_direction,
    &drx_enum_reduce_function,
    &drx_enum_rounding_mode,
    &drx_enum_tensor_data_type,
    &drx_enum_tensor_flags,
    &drx_enum_tensor_type,
};

const drx_enum_info *drx_enum_find(const char *name)
{
    for (size_t i = 0; name && i < DRX_COUNT(enums); i++)
        if (strcmp(enums[i]->info.name, name) == 0)
            return &enums[i]->info;
    return NULL;
}

const drx_enumerator_info *drx_enum_at(const drx_enum_info *info, uint32_t index)
{
    return info && index < info->count ? &((const drx_enum *)info)->enumerators[index] : NULL;
}

const char *drx_enum_name(const drx_enum_info *info, uint32_t value)
{
    const drx_enumerator_info *enumerators = ((const drx_enum *)info)->enumerators;
    for (uint32_t i = 0; i < info->count; i++)
        if (enumerators[i].value == value)
            return enumerators[i].name;
    return NULL;
}

drx_status drx_enum_check(const drx_enum_info *info, const char *field, uint32_t value)
{
    if (info->is_flags) {
        uint32_t known = 0;
        for (uint32_t i = 0; i < info->count; i++)
            known |= ((const drx_enum *)info)->enumerators[i].value;
        return drx_check_flags(field, value, known);
    }
    if (!drx_enum_name(info, value))
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is %" PRIu32 ", which is not a %s", field, value,
                        info->name);
    return DRX_OK;
}
