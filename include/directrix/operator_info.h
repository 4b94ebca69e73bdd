/* The operator table: enough to build any operator's desc from text, and to size its outputs. */
#ifndef DIRECTRIX_OPERATOR_INFO_H
#define DIRECTRIX_OPERATOR_INFO_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DML_OPERATOR_DESC;

#define DRX_MAX_RANK 8

typedef struct drx_enum_info {
    const char *name;   /* "DML_AXIS_DIRECTION" */
    const char *prefix; /* "DML_AXIS_DIRECTION_": what every enumerator's name starts with */
    uint32_t count;
    bool is_flags;
} drx_enum_info;

typedef struct drx_enumerator_info {
    const char *name; /* without the prefix: "INCREASING" */
    uint32_t value;
} drx_enumerator_info;

/** One of DirectML's enums by name, such as "DML_TENSOR_DATA_TYPE"; else NULL. */
DRX_API const drx_enum_info *drx_enum_find(const char *name);

/** NULL past the end. */
DRX_API const drx_enumerator_info *drx_enum_at(const drx_enum_info *info, uint32_t index);

/**
 * What a field of a desc holds, and so its C type. A field with a `count_field` is an array: a
 * pointer to that many DML_TENSOR_DESC, DML_OPERATOR_DESC, uint32_t, int32_t or float.
 */
typedef enum drx_field_kind {
    DRX_FIELD_INPUT = 1,      /* const DML_TENSOR_DESC * */
    DRX_FIELD_OUTPUT = 2,     /* const DML_TENSOR_DESC * */
    DRX_FIELD_ACTIVATION = 3, /* const DML_OPERATOR_DESC *, whose tensors are NULL */
    DRX_FIELD_SCALE_BIAS = 4, /* const DML_SCALE_BIAS * */
    DRX_FIELD_UINT = 5,
    DRX_FIELD_FLOAT = 6,
    DRX_FIELD_BOOL = 7, /* 4 bytes */
    DRX_FIELD_ENUM = 8,
    DRX_FIELD_INT = 9,
    DRX_FIELD_SIZE_2D = 10, /* DML_SIZE_2D: Width, then Height */
    DRX_FIELD_SCALAR = 11   /* DML_SCALAR_UNION: 8 bytes, of the data type in `type_field` */
} drx_field_kind;

/** What the caller chooses of an output, because the rest of the desc does not fix it. */
enum { DRX_CHOSEN_TYPE = 1 << 0, DRX_CHOSEN_SIZES = 1 << 1 };

typedef struct drx_field_info {
    const char *name;
    drx_field_kind kind;
    uint32_t offset;                  /* bytes into the operator's desc */
    bool optional;                    /* the pointer may be NULL */
    const drx_enum_info *enumeration; /* for DRX_FIELD_ENUM */
    /* For tensors. Bit N of `data_types` allows the DML_TENSOR_DATA_TYPE whose value is N. */
    uint32_t data_types;
    uint32_t min_rank, max_rank;
    uint32_t chosen;         /* for outputs: DRX_CHOSEN_* */
    const char *count_field; /* for an array, the UINT field that holds its length; else NULL */
    const char *type_field;  /* for DRX_FIELD_SCALAR, the field that holds its data type */
    /* Another field names this one as its `count_field` or `type_field`. A count is its arrays'
     * length, and a type is that of the first tensor that is present. */
    bool derived;
    /* The natural value of a number, an enum or a BOOL, or of each element of an array. A count's
     * is relative: the first input's rank plus this, for when no array is given. */
    bool has_default;
    double default_value;
} drx_field_info;

typedef struct drx_operator_info {
    const char *name;    /* "CUMULATIVE_SUMMATION" */
    const char *family;  /* "scan" */
    const char *summary; /* what it computes */
    uint32_t type;       /* DML_OPERATOR_TYPE */
    uint32_t desc_size;  /* of its DML_*_OPERATOR_DESC */
    uint32_t field_count;
    bool in_place;     /* an output may be bound to exactly an input's range */
    bool fusable;      /* it may be any operator's FusedActivation */
    const char *notes; /* rules, and our choices where Microsoft is silent; "" if none */
} drx_operator_info;

/** The operators that this release runs. Results are valid for the life of the process. */
DRX_API uint32_t drx_operator_info_count(void);

/** NULL past the end. An operator's index may differ between releases. */
DRX_API const drx_operator_info *drx_operator_info_at(uint32_t index);

/** By name, in any letter case, with or without "DML_OPERATOR_"; else NULL. */
DRX_API const drx_operator_info *drx_operator_info_find(const char *name);

/** The desc's fields in order. NULL past the end. */
DRX_API const drx_field_info *drx_operator_info_field(const drx_operator_info *info,
                                                      uint32_t index);

typedef struct drx_tensor_shape {
    uint32_t struct_size; /* set by the caller, as in a desc; no more bytes are written */
    uint32_t data_type;   /* DML_TENSOR_DATA_TYPE */
    uint32_t rank;
    uint32_t sizes[DRX_MAX_RANK];
} drx_tensor_shape;

/**
 * Works out the type and sizes of output number `output`. Absent optional outputs are numbered too,
 * and so is each element of an array.
 *
 * The desc's outputs may be NULL. Of those that are not, only what the field has as `chosen` is
 * read: DataType, which may be UNKNOWN, and Sizes, whose DimensionCount may be 0. A choice that is
 * left open takes its natural value, and is an error where there is none.
 */
DRX_API drx_status drx_operator_infer_output(const struct DML_OPERATOR_DESC *desc, uint32_t output,
                                             drx_tensor_shape *shape);

/**
 * The least TotalTensorSizeInBytes for a tensor; DirectML's DMLCalcBufferTensorSize. `strides` may
 * be NULL. Gives 0 for an invalid type, rank or size, or a result past 64 bits.
 */
DRX_API uint64_t drx_tensor_bytes(uint32_t data_type, uint32_t rank, const uint32_t *sizes,
                                  const uint32_t *strides);

#ifdef __cplusplus
}
#endif

#endif
