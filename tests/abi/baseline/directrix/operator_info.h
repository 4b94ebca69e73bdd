/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_OPERATOR_INFO_H
#define DIRECTRIX_OPERATOR_INFO_H
#include "core.h"
#ifdef __cplusplus
extern "C" {
#endif
struct DML_OPERATOR_DESC;
#define DRX_MAX_RANK 8
typedef struct drx_enum_info {
    const char *name;
    const char *prefix;
    uint32_t count;
    bool is_flags;
} drx_enum_info;
typedef struct drx_enumerator_info {
    const char *name;
    uint32_t value;
} drx_enumerator_info;
DRX_API const drx_enum_info *drx_enum_find(const char *name);
DRX_API const drx_enumerator_info *drx_enum_at(const drx_enum_info *info, uint32_t index);
typedef enum drx_field_kind {
    DRX_FIELD_INPUT = 1,
    DRX_FIELD_OUTPUT = 2,
    DRX_FIELD_ACTIVATION = 3,
    DRX_FIELD_SCALE_BIAS = 4,
    DRX_FIELD_UINT = 5,
    DRX_FIELD_FLOAT = 6,
    DRX_FIELD_BOOL = 7,
    DRX_FIELD_ENUM = 8,
    DRX_FIELD_INT = 9,
    DRX_FIELD_SIZE_2D = 10,
    DRX_FIELD_SCALAR = 11
} drx_field_kind;
enum { DRX_CHOSEN_TYPE = 1 << 0, DRX_CHOSEN_SIZES = 1 << 1 };
typedef struct drx_field_info {
    const char *name;
    drx_field_kind kind;
    uint32_t offset;
    bool optional;
    const drx_enum_info *enumeration;
    uint32_t data_types;
    uint32_t min_rank, max_rank;
    uint32_t chosen;
    const char *count_field;
    const char *type_field;
    bool derived;
    bool has_default;
    double default_value;
} drx_field_info;
typedef struct drx_operator_info {
    const char *name;
    const char *family;
    const char *summary;
    uint32_t type;
    uint32_t desc_size;
    uint32_t field_count;
    bool in_place;
    bool fusable;
    const char *notes;
} drx_operator_info;
DRX_API uint32_t drx_operator_info_count(void);
DRX_API const drx_operator_info *drx_operator_info_at(uint32_t index);
DRX_API const drx_operator_info *drx_operator_info_find(const char *name);
DRX_API const drx_field_info *drx_operator_info_field(const drx_operator_info *info,
                                                      uint32_t index);
typedef struct drx_tensor_shape {
    uint32_t struct_size;
    uint32_t data_type;
    uint32_t rank;
    uint32_t sizes[DRX_MAX_RANK];
} drx_tensor_shape;
DRX_API drx_status drx_operator_infer_output(const struct DML_OPERATOR_DESC *desc, uint32_t output,
                                             drx_tensor_shape *shape);
DRX_API uint64_t drx_tensor_bytes(uint32_t data_type, uint32_t rank, const uint32_t *sizes,
                                  const uint32_t *strides);
#ifdef __cplusplus
}
#endif
#endif
