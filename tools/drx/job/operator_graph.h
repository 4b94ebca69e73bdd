/* Building a DML_GRAPH_DESC from nodes whose tensors have names: equal names are joined. */
#ifndef CLI_OPERATOR_GRAPH_H
#define CLI_OPERATOR_GRAPH_H

#include "job/operator_desc.h"

struct job;

/** Starts zeroed, and needs operator_graph_release() whatever the outcome. */
struct operator_graph {
    DML_GRAPH_DESC desc;
    struct ports ports; /* its inputs and outputs, by their tensors' names */
    struct graph_node *nodes;
};

/** Reads a dmlGraph's "nodes", "constants" and "outputs". */
bool operator_graph_read(const struct job *job, const struct node *node,
                         struct operator_graph *graph);

/** The graph of one operator, whose tensors keep their fields' names. */
bool operator_graph_wrap(const char *place, const DML_OPERATOR_DESC *desc,
                         const drx_operator_info *info, struct operator_graph *graph);

void operator_graph_release(struct operator_graph *graph);

#endif
