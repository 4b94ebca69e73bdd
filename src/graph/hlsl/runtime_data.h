/* A DXIL library's RDAT part, laid out as in DXC's DxilRuntimeReflection.h and RDAT_*Types.inl.
 * Whatever lies out of bounds reads as 0 or as empty. */
#ifndef DRX_GRAPH_HLSL_RUNTIME_DATA_H
#define DRX_GRAPH_HLSL_RUNTIME_DATA_H

#include "base/text.h"

typedef enum drx_rdat_table {
    DRX_RDAT_FUNCTIONS = 4,
    DRX_RDAT_SUBOBJECTS = 6,
    DRX_RDAT_NODE_IDS = 7,
    DRX_RDAT_PORT_ATTRIBUTES = 8,
    DRX_RDAT_NODE_ATTRIBUTES = 9,
    DRX_RDAT_PORTS = 10,
    DRX_RDAT_NODES = 11
} drx_rdat_table;

uint32_t drx_rdat_rows(const drx_text *data, drx_rdat_table table);

/* A row's fields are 32-bit words. */
uint32_t drx_rdat_field(const drx_text *data, drx_rdat_table table, uint32_t row, uint32_t field);

/* What a field may refer to: a list of words, a string, or bytes, which are borrowed. */
uint32_t drx_rdat_length(const drx_text *data, uint32_t list);
uint32_t drx_rdat_item(const drx_text *data, uint32_t list, uint32_t index);
const char *drx_rdat_string(const drx_text *data, uint32_t offset);
drx_text drx_rdat_bytes(const drx_text *data, uint32_t offset, uint32_t size);

#endif
