/* An attention operator's many layouts, brought to one. */
#ifndef DRX_ML_MATRIX_ATTENTION_H
#define DRX_ML_MATRIX_ATTENTION_H

#include "ml/operator.h"

/* Each tensor is seen as [batch, head, token, element], and an absent one is zeroed. */
typedef struct drx_attention {
    drx_tensor query, key, value, past_key, past_value;
    const drx_tensor *bias; /* as it was given, or NULL */
    uint32_t batches, heads, key_heads, head_size, value_size;
    uint32_t queries, new_keys;
    uint32_t keys; /* past and new; with PastSequenceLengthsTensor, the most there can be */
    bool causal;   /* each query sees the new keys up to its own */
    bool in_place; /* the present outputs hold the past already */
} drx_attention;

/* Checks the inputs. `present` is the shape of OutputPresentKeyTensor, with a rank of 0 if that is
 * not known. */
drx_status drx_attention_read(const drx_operator *op, const drx_tensor_shape *present,
                              drx_attention *out);

/* Gives a shape its last `count` sizes. If its rank is greater, the others are 1. */
void drx_attention_end_with(drx_tensor_shape *shape, uint32_t count, const uint32_t *sizes);

/* The last four dimensions, with leading ones of size 1 where it has fewer. */
drx_tensor drx_attention_tail(const drx_tensor *tensor);

/* Splits the last dimension of [batch, token, head * element]. */
drx_tensor drx_attention_split_heads(const drx_tensor *tensor, uint32_t heads);

drx_status drx_attention_plan(drx_planner *planner, const drx_operator *op);

#endif
