#include "ml/tune/kinds.h"

#include <directrix/dml_types.h>

#include <string.h>

#define KIND(name, form, type, knobs) {name, DRX_PROBE_##form, DML_TENSOR_DATA_TYPE_##type, knobs}
#define UNSPLIT "matrix.tier=1,matrix.split=1"

const drx_kind_info drx_kinds[DRX_KIND_COUNT] = {
    [DRX_KIND_MEMORY] = KIND("memory", STREAM, FLOAT32, NULL),
    [DRX_KIND_TILES_FLOAT] = KIND("tiles.float", PRODUCT, FLOAT32, NULL),
    [DRX_KIND_TILES_INT8] = KIND("tiles.int8", PRODUCT, INT8, NULL),
    [DRX_KIND_WAVES_FLOAT16] = KIND("waves.float16", PRODUCT, FLOAT16, UNSPLIT),
    [DRX_KIND_WAVES_CONVOLUTION] = KIND("waves.convolution", CONVOLUTION, FLOAT16, UNSPLIT),
    [DRX_KIND_WAVES_INT8] = KIND("waves.int8", PRODUCT, INT8, UNSPLIT),
    [DRX_KIND_GROUPS_FLOAT16] = KIND("groups.float16", PRODUCT, FLOAT16, "matrix.tier=2"),
};

drx_kind drx_kind_find(const char *name, size_t length)
{
    size_t i = 0;
    while (i < DRX_KIND_COUNT &&
           (strlen(drx_kinds[i].name) != length || memcmp(drx_kinds[i].name, name, length) != 0))
        i++;
    return (drx_kind)i;
}
