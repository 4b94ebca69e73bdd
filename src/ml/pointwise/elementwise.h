/* What the rows of element-wise operators share. Each row's `detail` is a drx_formula. */
#ifndef DRX_ML_ELEMENTWISE_H
#define DRX_ML_ELEMENTWISE_H

#include "ml/pointwise/chain.h"

#define DRX_UNARY DRX_FIELD(INPUT, InputTensor), DRX_FIELD(OUTPUT, OutputTensor)
#define DRX_PAIR DRX_FIELD(INPUT, ATensor), DRX_FIELD(INPUT, BTensor)
#define DRX_BINARY DRX_PAIR, DRX_FIELD(OUTPUT, OutputTensor)
#define DRX_GRADIENT                                                                               \
    DRX_FIELD(INPUT, InputTensor), DRX_FIELD(INPUT, InputGradientTensor),                          \
        DRX_FIELD(OUTPUT, OutputGradientTensor)
#define DRX_ELEMENT_WISE(id, summary, data_types)                                                  \
    DRX_OPERATOR(ELEMENT_WISE_##id, summary), .info.in_place = true, .types = (data_types)

#define DRX_TYPES_NUMBER (DRX_TYPES_FLOAT | DRX_TYPES_INTEGER)
#define DRX_TYPES_NARROW (DRX_TYPES_INT8 | DRX_TYPES_INT16 | DRX_TYPES_INT32)
#define DRX_TYPES_SIGNED_NARROW (DRX_TYPE(INT32) | DRX_TYPE(INT16) | DRX_TYPE(INT8))

/* All tensors have the same sizes, and those that take the row's types the same type. An output
 * that takes others is UINT8, unless the caller chooses. */
drx_shape_rule drx_elementwise_shape;
drx_plan_rule drx_elementwise_plan;

/* Refuses a scalar field whose type is not the result's. */
drx_status drx_elementwise_check_scalars(const drx_operator *op, uint32_t data_type);

/* Refuses an operand, unless it is absent, that is not one element of this rank. */
drx_status drx_elementwise_check_single(const drx_operand *operand, uint32_t rank);

/* An operand as a chain's input, repeated to the sizes of `like`, or DRX_CHAIN_ABSENT. */
uint32_t drx_elementwise_input(drx_chain *chain, const drx_operand *operand,
                               const drx_tensor *like);

/* Ends a chain with the row's formula of these values, stores that in `output`, and plans it. */
drx_status drx_elementwise_finish(drx_planner *planner, const drx_operator *op, drx_chain *chain,
                                  const uint32_t *arguments, uint32_t count,
                                  const drx_tensor *output);

#endif
