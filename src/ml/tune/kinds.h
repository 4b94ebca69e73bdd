/* The kernels whose variants are chosen from measured times. */
#ifndef DRX_ML_TUNE_KINDS_H
#define DRX_ML_TUNE_KINDS_H

#include "base/common.h"

/* One kernel, in one tier and for one sort of number. Its candidates are its rows in
 * tables/generic.tuning. */
typedef enum drx_kind {
    DRX_KIND_MEMORY, /* a pass that only reads and writes; see drx_memory_ns() */
    DRX_KIND_TILES_FLOAT,
    DRX_KIND_TILES_INT8,
    DRX_KIND_WAVES_FLOAT16,
    DRX_KIND_WAVES_CONVOLUTION,
    DRX_KIND_WAVES_INT8,
    DRX_KIND_GROUPS_FLOAT16,
    DRX_KIND_COUNT
} drx_kind;

/* The operator that is timed. Its tensors are packed, and their sizes are round. */
typedef enum drx_probe_form {
    DRX_PROBE_STREAM,     /* an element-wise operator */
    DRX_PROBE_PRODUCT,    /* both operands run along k */
    DRX_PROBE_CONVOLUTION /* 3x3 and padded, with channels last in all three tensors */
} drx_probe_form;

typedef struct drx_kind_info {
    const char *name; /* stored tables hold it, so it never changes */
    drx_probe_form form;
    uint32_t data_type; /* the operands': FLOAT32, FLOAT16, or INT8 with an INT32 result */
    const char *knobs;  /* what leads the probe to this kernel, as in DRX_TUNE; may be NULL */
} drx_kind_info;

extern const drx_kind_info drx_kinds[DRX_KIND_COUNT];

/* DRX_KIND_COUNT for an unknown name. */
drx_kind drx_kind_find(const char *name, size_t length);

#endif
