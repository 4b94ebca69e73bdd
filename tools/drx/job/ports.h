/* The tensors of an operator or of a graph of them, found by name. */
#ifndef CLI_PORTS_H
#define CLI_PORTS_H

#include "common/common.h"

#include <directrix/dml_types.h>

struct port {
    const char *name; /* "InputTensor", or "InputTensors[1]" in an array */
    const drx_field_info *field;
    const DML_BUFFER_TENSOR_DESC *tensor; /* NULL if absent */
};

/** The inputs, then the outputs, as DirectML numbers them. */
struct ports {
    struct port *items;
    uint32_t count, input_count;
    const struct port **by_name; /* sorted, in the pool */
};

/** Adds the index. No two of the ports have one name. */
struct ports ports_indexed(struct ports ports);

/** NULL if there is no such port, or if its tensor is absent. */
const struct port *ports_find(const struct ports *ports, const char *name);

/** For a message, the names of the tensors from port `first` up to `end`. */
const char *ports_names(const struct ports *ports, uint32_t first, uint32_t end);

#endif
