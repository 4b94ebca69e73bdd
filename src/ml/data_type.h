/* What planners need to know of each DML_TENSOR_DATA_TYPE. */
#ifndef DRX_ML_DATA_TYPE_H
#define DRX_ML_DATA_TYPE_H

#include <directrix/core.h>
#include <directrix/dml_types.h>

typedef enum drx_number_kind {
    DRX_NUMBER_FLOAT,
    DRX_NUMBER_SIGNED,
    DRX_NUMBER_UNSIGNED
} drx_number_kind;

typedef struct drx_data_type {
    const char *name; /* "FLOAT16" */
    drx_number_kind kind;
    uint32_t bits;
    const char *stored;   /* the GLSL type in a buffer: "float16_t"; NULL for the 4-bit types */
    const char *computed; /* the GLSL type to compute in, at least 32 bits wide: "float" */
    uint64_t features;    /* DRX_FEATURE_* that those two types need */
} drx_data_type;

/* NULL for UNKNOWN, and for a value that is no data type. */
const drx_data_type *drx_data_type_get(uint32_t data_type);

/* Sets of data types, as in drx_field_info.data_types. */
#define DRX_TYPE(name) (1U << DML_TENSOR_DATA_TYPE_##name)
#define DRX_TYPES_FLOAT (DRX_TYPE(FLOAT32) | DRX_TYPE(FLOAT16))
#define DRX_TYPES_INT8 (DRX_TYPE(INT8) | DRX_TYPE(UINT8))
#define DRX_TYPES_INT16 (DRX_TYPE(INT16) | DRX_TYPE(UINT16))
#define DRX_TYPES_INT32 (DRX_TYPE(INT32) | DRX_TYPE(UINT32))
#define DRX_TYPES_INT64 (DRX_TYPE(INT64) | DRX_TYPE(UINT64))
#define DRX_TYPES_INTEGER (DRX_TYPES_INT8 | DRX_TYPES_INT16 | DRX_TYPES_INT32 | DRX_TYPES_INT64)
#define DRX_TYPES_INT4 (DRX_TYPE(INT4) | DRX_TYPE(UINT4))
#define DRX_TYPES_INDEX (DRX_TYPES_INT32 | DRX_TYPES_INT64)
#define DRX_TYPES_WHOLE_BYTES (DRX_TYPE(FLOAT64) | DRX_TYPES_FLOAT | DRX_TYPES_INTEGER)

#endif
