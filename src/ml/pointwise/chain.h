/* A DAG of element-wise operators, computed in one kernel or inside another operator's.
 *
 * All of a chain's tensors have the same sizes, and any strides and types. Each operator's result
 * is rounded to its output's type, so a chain gives what its operators give one by one.
 */
#ifndef DRX_ML_CHAIN_H
#define DRX_ML_CHAIN_H

#include "ml/pointwise/formula.h"

enum {
    DRX_CHAIN_MAX_TENSORS = DRX_PLAN_MAX_RANGES, /* inputs and outputs together */
    DRX_CHAIN_MAX_VALUES = 48,                   /* inputs and operators together */
    DRX_CHAIN_MAX_ARGUMENTS = DRX_FORMULA_MAX_ARGUMENTS
};

#define DRX_CHAIN_ABSENT UINT32_MAX

/* An operator's result, an input tensor's element, or with neither the result of the host. */
typedef struct drx_chain_value {
    uint32_t data_type;
    const drx_operator *op;
    const drx_formula *formula;
    uint32_t arguments[DRX_CHAIN_MAX_ARGUMENTS], argument_count; /* values, or DRX_CHAIN_ABSENT */
    drx_tensor tensor;
} drx_chain_value;

/* Empty when zeroed; it owns nothing, and may be copied. Operators must outlive it. */
typedef struct drx_chain {
    drx_epilogue epilogue;
    drx_chain_value values[DRX_CHAIN_MAX_VALUES];
    drx_tensor outputs[DRX_CHAIN_MAX_TENSORS];
    uint32_t stored[DRX_CHAIN_MAX_TENSORS]; /* the value of each output */
    uint32_t value_count, input_count, output_count;
    bool full; /* something did not fit, so it cannot be planned */
} drx_chain;

/* Whether the operator has one output, each element of which depends only on the same element of
 * its inputs, which all have the output's sizes. */
bool drx_chain_accepts(const drx_operator *op);

/* These three add a value and return its number. The same tensor twice gives the same value. */
uint32_t drx_chain_input(drx_chain *chain, const drx_tensor *tensor);

/* `arguments` has a value of the right type for each input; those of absent inputs are not read.
 * Only the operator's fields and types count, not its operands' sizes, strides or places. */
uint32_t drx_chain_apply(drx_chain *chain, const drx_operator *op, const uint32_t *arguments);

/* For an epilogue: what the host operator would have stored. A chain has one. */
uint32_t drx_chain_host_result(drx_chain *chain, uint32_t data_type);

/* An output may be an input only with the same place, strides and size of element. */
void drx_chain_output(drx_chain *chain, uint32_t value, const drx_tensor *tensor);

/* Adds one step, which writes every output. */
drx_status drx_chain_plan(drx_planner *planner, const drx_chain *chain);

/* The chain as what follows a host, which then stores the chain's last value. The inputs have as
 * many elements as the host's output, in the same order. NULL if the chain is full, has outputs or
 * over DRX_EPILOGUE_MAX_INPUTS inputs, or ends in another type than the host's. It points into the
 * chain. */
const drx_epilogue *drx_chain_epilogue(drx_chain *chain);

/* The rest is for element-wise planners. */

/* A UINT32 input that reads no memory: each element is its own offset by these strides. */
uint32_t drx_chain_counter(drx_chain *chain, const drx_tensor *like, const uint32_t *strides);

/* A counter that gives each element's place along one axis. */
uint32_t drx_chain_coordinate(drx_chain *chain, const drx_tensor *like, uint32_t axis);

static inline bool drx_chain_is_counter(const drx_tensor *tensor)
{
    return tensor->slot == DRX_PLAN_PARAMETER;
}

static inline bool drx_chain_is_input(const drx_chain_value *value)
{
    return value->tensor.rank != 0;
}

/* Adds any formula of the operator's fields. */
uint32_t drx_chain_compute(drx_chain *chain, const drx_operator *op, const drx_formula *formula,
                           uint32_t data_type, const uint32_t *arguments, uint32_t count);

/* Declares a function NAME_N for each value N that is computed. */
void drx_chain_print_stages(const drx_chain *chain, drx_glsl *glsl, const char *name);

/* Appends statements that give each of those a variable vN, from the variables of the others. */
void drx_chain_print_calls(const drx_chain *chain, const char *name, drx_text *out);

#endif
