/* Building any operator's DML_OPERATOR_DESC from JSON, by the library's operator table. */
#ifndef CLI_OPERATOR_DESC_H
#define CLI_OPERATOR_DESC_H

#include "job/node.h"

#include <directrix/dml_types.h>

/** Reads a type and its fields, which are either beside it or under "desc". */
bool operator_desc_read(const struct node *node, DML_OPERATOR_DESC *desc,
                        const drx_operator_info **info);

/** One of an operator's tensors. */
struct port {
    const char *name; /* "InputTensor", or "InputTensors[1]" in an array */
    const drx_field_info *field;
    const DML_BUFFER_TENSOR_DESC *tensor; /* NULL if absent */
};

/** The inputs, then the outputs, as DirectML numbers them. */
struct ports {
    struct port *items;
    uint32_t count, input_count;
};

struct ports operator_desc_ports(const DML_OPERATOR_DESC *desc, const drx_operator_info *info);

/** For a name that the table lacks: the nearest one, or where to find them all. */
const char *operator_name_hint(const char *name);

#endif
