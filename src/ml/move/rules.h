/* The shape rules and planners of this folder's rows, and the checks that they share. */
#ifndef DRX_ML_MOVE_RULES_H
#define DRX_ML_MOVE_RULES_H

#include "ml/operator.h"

/* copy.c */
drx_shape_rule drx_slice_shape, drx_slice_gradient_shape, drx_join_shape, drx_split_shape,
    drx_padding_shape, drx_tile_shape, drx_depth_shape;
drx_plan_rule drx_slice_plan, drx_slice_gradient_plan, drx_join_plan, drx_split_plan,
    drx_padding_plan, drx_tile_plan, drx_depth_plan;

/* lookup.c */
drx_shape_rule drx_gather_shape, drx_scatter_shape, drx_reverse_shape, drx_unpooling_shape;
drx_plan_rule drx_gather_plan, drx_scatter_plan, drx_reverse_plan, drx_unpooling_plan;

/* patches.c */
drx_shape_rule drx_from_patches_shape, drx_to_patches_shape;
drx_plan_rule drx_from_patches_plan, drx_to_patches_plan;

/* pooling.c */
drx_shape_rule drx_pooling_shape, drx_average_gradient_shape, drx_maximum_gradient_shape;
drx_plan_rule drx_pooling_plan, drx_average_gradient_plan, drx_maximum_gradient_plan;

/* resample.c */
drx_shape_rule drx_resample_shape, drx_resample_gradient_shape, drx_upsample_shape;
drx_plan_rule drx_resample_plan, drx_resample_gradient_plan;

/* regions.c */
drx_shape_rule drx_align_shape, drx_align_gradient_shape, drx_region_pooling_shape;
drx_plan_rule drx_align_plan, drx_align_gradient_plan, drx_region_pooling_plan;

#define DRX_RULES(stem) .shape = drx_##stem##_shape, .plan = drx_##stem##_plan

/* The first output. */
static inline const drx_operand *drx_move_output(const drx_operator *op)
{
    return &op->operands[op->input_count];
}

/* Refuses a UINT field outside `least` to `most`. `why` completes "it must be N, ". */
drx_status drx_move_check_range(const drx_operator *op, const char *field, uint32_t least,
                                uint32_t most, const char *why);

/* Refuses a count field that is not the first input's rank. */
drx_status drx_move_check_count(const drx_operator *op, const char *field);

/* Refuses a 0 among the first `count` values of an array field. */
drx_status drx_move_check_nonzero(const drx_operator *op, const char *field, uint32_t count);

/* Refuses a DML_SIZE_2D field with a side of 0. */
drx_status drx_move_check_area(const drx_operator *op, const char *field);

/* Refuses an operand whose rank is not the first input's. */
drx_status drx_move_check_rank(const drx_operator *op, const drx_operand *operand);

/* Refuses an operand unless every size but the last `kept` is 1. */
drx_status drx_move_check_leading(const drx_operand *operand, uint32_t kept);

/* Refuses an output whose sizes the caller left open, or chose with another rank than `rank`. */
drx_status drx_move_check_chosen(const drx_operand *output, const drx_tensor_shape *shape,
                                 uint32_t rank);

/* Sets one size of a result, unless it passes 32 bits. `cause` names the fields that gave it. */
drx_status drx_move_set_size(drx_tensor_shape *shape, uint32_t dimension, uint64_t size,
                             const char *cause);

#endif
