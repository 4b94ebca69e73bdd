/* DirectML's enums by name and value. */
#ifndef DRX_ML_ENUMS_H
#define DRX_ML_ENUMS_H

#include <directrix/operator_info.h>

typedef struct drx_enum {
    drx_enum_info info;
    const drx_enumerator_info *enumerators;
} drx_enum;

extern const drx_enum drx_enum_axis_direction, drx_enum_binding_type,
    drx_enum_convolution_direction, drx_enum_convolution_mode, drx_enum_create_device_flags,
    drx_enum_depth_space_order, drx_enum_execution_flags, drx_enum_feature, drx_enum_feature_level,
    drx_enum_graph_edge_type, drx_enum_graph_node_type, drx_enum_interpolation_mode,
    drx_enum_is_infinity_mode, drx_enum_matrix_transform, drx_enum_multihead_attention_mask_type,
    drx_enum_operator_type, drx_enum_padding_mode, drx_enum_quantization_type,
    drx_enum_random_generator_type, drx_enum_recurrent_network_direction, drx_enum_reduce_function,
    drx_enum_rounding_mode, drx_enum_tensor_data_type, drx_enum_tensor_flags, drx_enum_tensor_type;

/* The first enumerator with this value, without its prefix; else NULL. */
const char *drx_enum_name(const drx_enum_info *info, uint32_t value);

/* Refuses a value, or for flags a bit, that the enum lacks. */
drx_status drx_enum_check(const drx_enum_info *info, const char *field, uint32_t value);

#endif
