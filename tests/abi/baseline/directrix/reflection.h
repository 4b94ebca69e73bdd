/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_REFLECTION_H
#define DIRECTRIX_REFLECTION_H
#include "core.h"
#ifdef __cplusplus
extern "C" {
#endif
typedef struct drx_shader drx_shader;
typedef enum drx_stage {
    DRX_STAGE_AUTO = 0,
    DRX_STAGE_COMPUTE = 1,
    DRX_STAGE_VERTEX = 2,
    DRX_STAGE_PIXEL = 3,
    DRX_STAGE_GEOMETRY = 4,
    DRX_STAGE_HULL = 5,
    DRX_STAGE_DOMAIN = 6,
    DRX_STAGE_MESH = 7,
    DRX_STAGE_AMPLIFICATION = 8,
    DRX_STAGE_LIBRARY = 9,
    DRX_STAGE_RAY_GENERATION = 10,
    DRX_STAGE_INTERSECTION = 11,
    DRX_STAGE_ANY_HIT = 12,
    DRX_STAGE_CLOSEST_HIT = 13,
    DRX_STAGE_MISS = 14,
    DRX_STAGE_CALLABLE = 15,
    DRX_STAGE_NODE = 16
} drx_stage;
DRX_API const char *drx_stage_name(drx_stage stage);
typedef struct drx_shader_info {
    const char *name;
    const char *entry;
    uint32_t group_size[3];
    uint32_t groupshared_bytes;
    uint32_t resource_count;
    uint32_t push_constant_bytes;
    drx_stage stage;
    uint32_t wave_size_min, wave_size_max, wave_size_preferred;
    uint32_t entry_count;
    const struct drx_member_info *push_constants;
    uint32_t constant_count;
} drx_shader_info;
DRX_API const drx_shader_info *drx_shader_get_info(const drx_shader *shader);
typedef enum drx_resource_kind {
    DRX_RESOURCE_CONSTANT_BUFFER = 1,
    DRX_RESOURCE_STRUCTURED_BUFFER = 2,
    DRX_RESOURCE_RAW_BUFFER = 3,
    DRX_RESOURCE_TYPED_BUFFER = 4,
    DRX_RESOURCE_TEXTURE = 5,
    DRX_RESOURCE_SAMPLER = 6,
    DRX_RESOURCE_COUNTER = 7,
    DRX_RESOURCE_ACCELERATION_STRUCTURE = 8
} drx_resource_kind;
DRX_API const char *drx_resource_kind_name(drx_resource_kind kind);
typedef enum drx_scalar_kind {
    DRX_SCALAR_NONE = 0,
    DRX_SCALAR_FLOAT = 1,
    DRX_SCALAR_INT = 2,
    DRX_SCALAR_UINT = 3,
    DRX_SCALAR_BOOL = 4
} drx_scalar_kind;
typedef enum drx_shape {
    DRX_SHAPE_SCALAR = 1,
    DRX_SHAPE_VECTOR = 2,
    DRX_SHAPE_MATRIX = 3,
    DRX_SHAPE_STRUCT = 4
} drx_shape;
typedef struct drx_member_info {
    const char *name;
    const char *type_name;
    uint32_t offset;
    uint32_t size;
    drx_shape shape;
    drx_scalar_kind scalar;
    uint32_t scalar_bytes;
    uint32_t rows, columns;
    bool row_major;
    uint32_t matrix_stride;
    uint32_t member_count;
    uint32_t array_rank;
    uint32_t array_stride;
    const uint32_t *array_sizes;
} drx_member_info;
DRX_API const drx_member_info *drx_member_child(const drx_member_info *structure, uint32_t index);
DRX_API const drx_member_info *drx_member_find(const drx_member_info *structure, const char *name);
typedef enum drx_dimension {
    DRX_DIMENSION_NONE = 0,
    DRX_DIMENSION_1D = 1,
    DRX_DIMENSION_2D = 2,
    DRX_DIMENSION_3D = 3,
    DRX_DIMENSION_CUBE = 4
} drx_dimension;
enum { DRX_ACCESS_READ = 1 << 0, DRX_ACCESS_WRITE = 1 << 1 };
typedef struct drx_resource_info {
    const char *name;
    drx_resource_kind kind;
    bool writable;
    char register_class;
    uint32_t register_index, register_space;
    uint32_t set, binding;
    uint32_t array_size;
    uint32_t access;
    uint32_t size;
    uint32_t stride;
    drx_scalar_kind scalar;
    uint32_t components;
    drx_dimension dimension;
    bool layered;
    bool multisampled;
    bool has_sampler;
    bool has_counter;
    const drx_member_info *layout;
} drx_resource_info;
DRX_API const drx_resource_info *drx_shader_resource(const drx_shader *shader, uint32_t index);
typedef struct drx_constant_info {
    const char *name;
    uint32_t id;
    drx_scalar_kind scalar;
    uint32_t scalar_bytes;
} drx_constant_info;
DRX_API const drx_constant_info *drx_shader_constant(const drx_shader *shader, uint32_t index);
typedef struct drx_entry_info {
    const char *name;
    drx_stage stage;
    uint32_t group_size[3];
    uint32_t groupshared_bytes;
    uint32_t wave_size_min, wave_size_max, wave_size_preferred;
    uint32_t input_count, output_count;
} drx_entry_info;
DRX_API const drx_entry_info *drx_shader_entry(const drx_shader *shader, uint32_t index);
#define DRX_NO_LOCATION UINT32_MAX
typedef struct drx_parameter_info {
    const char *name;
    const char *semantic;
    uint32_t semantic_index;
    uint32_t location;
    drx_scalar_kind scalar;
    uint32_t scalar_bytes;
    uint32_t components;
    uint32_t stream;
    bool system_value;
    bool per_primitive;
} drx_parameter_info;
DRX_API const drx_parameter_info *drx_entry_input(const drx_entry_info *entry, uint32_t index);
DRX_API const drx_parameter_info *drx_entry_output(const drx_entry_info *entry, uint32_t index);
DRX_API drx_status drx_shader_reflection_json(const drx_shader *shader, const char **out);
#ifdef __cplusplus
}
#endif
#endif
