/* Building any operator's DML_OPERATOR_DESC from JSON, by the library's operator table. */
#ifndef CLI_OPERATOR_DESC_H
#define CLI_OPERATOR_DESC_H

#include "job/node.h"
#include "job/ports.h"

#include <directrix/dml_types.h>

/** Reads a type and its fields, which are either beside it or under "desc". */
bool operator_desc_read(const struct node *node, DML_OPERATOR_DESC *desc,
                        const drx_operator_info **info);

struct ports operator_desc_ports(const DML_OPERATOR_DESC *desc, const drx_operator_info *info);

/** For a name that the table lacks: the nearest one, or where to find them all. */
const char *operator_name_hint(const char *name);

#endif
