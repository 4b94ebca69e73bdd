/* Attention's steps: a kernel for the result, a merge if the keys were split among groups, and a
 * copy for each present output. */
#include "base/error.h"
#include "ml/matrix/attention_kernel.h"
#include "ml/matrix/matrix_plan.h"

extern const char drx_glsl_attention_tensor[], drx_glsl_attention_past[],
    drx_glsl_attention_present[], drx_glsl_attention_score[], drx_glsl_attention_peak[],
    drx_glsl_attention_merge[];

enum {
    THREADS = 128,  /* in a group that copies or merges */
    MERGE_TEAM = 8, /* the most threads that merge one run of columns */
    MERGE_TURNS = 4 /* the shares that one takes before it gets help */
};

static const drx_tensor *or_null(const drx_tensor *tensor)
{
    return tensor->rank ? tensor : NULL;
}

static void declare_heads(drx_glsl *glsl, const char *name, const drx_tensor *tensor,
                          uint32_t access)
{
    drx_glsl_tensor(glsl, name, or_null(tensor), access);
    bool vectors =
        tensor->rank && tensor->sizes[3] % 4 == 0 && drx_tensor_has_vectors(tensor, 3, 4);
    drx_text_printf(&glsl->text, "#define %s_VECTORS %d\n", name, vectors);
    drx_glsl_print_named(&glsl->text, drx_glsl_attention_tensor, name);
}

/* What the kernels that read keys need. It comes first in their text. */
static void declare_common(drx_glsl *glsl, const drx_operator *op, const drx_attention *attention)
{
    drx_glsl_tensor(glsl, "bias", drx_operator_tensor(op, "BiasTensor"), DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "lengths", drx_operator_tensor(op, "PastSequenceLengthsTensor"),
                    DRX_ACCESS_READ);
    drx_glsl_define(&glsl->text, "NEW_KEYS", attention->new_keys);
    drx_glsl_define(&glsl->text, "PAST_KEYS", attention->keys - attention->new_keys);
    drx_text_puts(&glsl->text, drx_glsl_attention_past);
}

/* Declares an input whose part of BiasTensor starts at `first`. */
static void declare_biased(drx_glsl *glsl, const drx_operator *op, const char *name,
                           const drx_tensor *tensor, uint32_t first)
{
    if (drx_operator_tensor(op, "BiasTensor"))
        drx_text_printf(&glsl->text, "#define %s_BIAS %" PRIu32 "u\n", name, first);
    declare_heads(glsl, name, tensor, DRX_ACCESS_READ);
}

static uint32_t first_bias(const drx_attention *attention, bool values)
{
    return (attention->heads + (values ? attention->key_heads : 0)) * attention->head_size;
}

static drx_tensor present_of(const drx_operator *op, bool values)
{
    const drx_tensor *tensor =
        drx_operator_tensor(op, values ? "OutputPresentValueTensor" : "OutputPresentKeyTensor");
    return tensor ? drx_attention_tail(tensor) : (drx_tensor){0};
}

static drx_status plan_present(drx_planner *planner, const drx_operator *op,
                               const drx_attention *attention, bool values)
{
    const drx_tensor present = present_of(op, values);
    if (!present.rank)
        return DRX_OK;
    drx_glsl glsl = {.planner = planner};
    declare_common(&glsl, op, attention);
    declare_biased(&glsl, op, "fresh", values ? &attention->value : &attention->key,
                   first_bias(attention, values));
    declare_heads(&glsl, "past", values ? &attention->past_value : &attention->past_key,
                  DRX_ACCESS_READ);
    declare_heads(&glsl, "present", &present, DRX_ACCESS_WRITE);
    drx_glsl_define(&glsl.text, "THREADS", THREADS);
    drx_text_printf(&glsl.text, "#define IN_PLACE %d\n%s", attention->in_place,
                    drx_glsl_attention_present);
    uint64_t quads = drx_ceil_div(present.sizes[3], 4) * attention->batches * attention->key_heads *
                     (attention->in_place ? attention->new_keys : attention->keys);
    return drx_glsl_dispatch(&glsl, "attention_present", drx_ceil_div(quads, THREADS), 0);
}

/* A tensor that has a value for each score. */
static drx_tensor by_score(const drx_tensor *tensor)
{
    if (!tensor)
        return (drx_tensor){0};
    const drx_tensor view = drx_attention_tail(tensor);
    return drx_tensor_broadcast(&view, view.sizes);
}

/* Whether it differs among the queries of the heads that share a key head. */
static bool varies_by_row(const drx_tensor *view, const drx_attention *attention)
{
    return view->strides[2] || (view->strides[1] && attention->heads != attention->key_heads);
}

static void declare_scores(drx_glsl *glsl, const drx_operator *op, const drx_attention *attention)
{
    drx_text *text = &glsl->text;
    const drx_tensor position = by_score(drx_operator_tensor(op, "RelativePositionBiasTensor"));
    const drx_tensor mask = by_score(drx_operator_tensor(op, "MaskTensor"));
    drx_glsl_tensor(glsl, "position", or_null(&position), DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "mask", or_null(&mask), DRX_ACCESS_READ);
    bool boolean = drx_operator_uint(op, "MaskType") == DML_MULTIHEAD_ATTENTION_MASK_TYPE_BOOLEAN;
    drx_text_printf(text, "#define KEY_TERMS %d\n",
                    (position.rank || boolean) && !varies_by_row(&position, attention) &&
                        !(boolean && varies_by_row(&mask, attention)));
    drx_glsl_define(text, "BATCHES", attention->batches);
    drx_glsl_define(text, "HEADS", attention->heads);
    drx_glsl_define(text, "KEY_HEADS", attention->key_heads);
    drx_glsl_define(text, "QUERIES", attention->queries);
    drx_glsl_define(text, "KEYS", attention->keys);
    drx_glsl_float(text, "SCALE", drx_operator_attribute(op, "Scale").bits);
    drx_glsl_float(text, "FILTER", drx_operator_attribute(op, "MaskFilterValue").bits);
    drx_text_printf(text, "#define MASK_%s\n#define CAUSAL %d\n%s",
                    drx_enum_name(&drx_enum_multihead_attention_mask_type.info,
                                  drx_operator_uint(op, "MaskType")),
                    attention->causal, drx_glsl_attention_score);
}

/* Where the result's kernel writes; see kernels/attention_rows.glsl. */
typedef struct results {
    drx_tensor sums, tallies;
} results;

static results make_shares(drx_planner *planner, const drx_attention *of, uint32_t splits)
{
    const uint32_t sizes[] = {of->batches * splits, of->heads, of->queries, of->value_size};
    const uint32_t tallies = 2 * sizes[0] * sizes[1] * sizes[2];
    results made = {.sums = drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_FLOAT32, 4, sizes)};
    made.tallies = drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_FLOAT32, 1, &tallies);
    return made;
}

static drx_status plan_result(drx_planner *planner, const drx_operator *op,
                              const drx_attention *attention, const drx_attention_kernel *kernel,
                              const results *to)
{
    drx_glsl glsl = {.planner = planner};
    declare_common(&glsl, op, attention);
    declare_biased(&glsl, op, "q", &attention->query, 0);
    declare_biased(&glsl, op, "k", &attention->key, first_bias(attention, false));
    declare_biased(&glsl, op, "v", &attention->value, first_bias(attention, true));
    declare_heads(&glsl, "past_k", &attention->past_key, DRX_ACCESS_READ);
    declare_heads(&glsl, "past_v", &attention->past_value, DRX_ACCESS_READ);
    declare_heads(&glsl, "y", &to->sums, DRX_ACCESS_WRITE);
    drx_glsl_tensor(&glsl, "tallies", or_null(&to->tallies), DRX_ACCESS_WRITE);
    declare_scores(&glsl, op, attention);
    drx_matrix_define_hot(&glsl);
    drx_text_puts(&glsl.text, drx_glsl_attention_peak);
    return drx_attention_dispatch(&glsl, attention, kernel, &to->sums);
}

static drx_status plan_merge(drx_planner *planner, const results *shares, const drx_tensor *output)
{
    uint32_t splits = shares->sums.sizes[0] / output->sizes[0], team = 1;
    while (team < MERGE_TEAM && team * MERGE_TURNS < splits)
        team *= 2;
    drx_glsl glsl = {.planner = planner};
    declare_heads(&glsl, "shares", &shares->sums, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "tallies", &shares->tallies, DRX_ACCESS_READ);
    declare_heads(&glsl, "y", output, DRX_ACCESS_WRITE);
    drx_glsl_define(&glsl.text, "THREADS", THREADS);
    drx_glsl_define(&glsl.text, "TEAM", team);
    drx_glsl_define(&glsl.text, "SPLITS", splits);
    drx_matrix_define_hot(&glsl);
    drx_text_puts(&glsl.text, drx_glsl_attention_peak);
    drx_text_puts(&glsl.text, drx_glsl_attention_merge);
    uint64_t quads =
        drx_tensor_count(output) / output->sizes[3] * drx_ceil_div(output->sizes[3], 4);
    return drx_glsl_dispatch(&glsl, "attention_merge", drx_ceil_div(quads, THREADS / team), 0);
}

static drx_status plan_output(drx_planner *planner, const drx_operator *op, drx_attention attention)
{
    if (attention.in_place) {
        attention.past_key = present_of(op, false);
        attention.past_value = present_of(op, true);
    }
    const drx_tensor output =
        drx_attention_split_heads(drx_operator_tensor(op, "OutputTensor"), attention.heads);
    drx_attention_kernel kernel;
    DRX_TRY(drx_attention_choose(planner, &attention, &kernel));
    if (kernel.splits == 1)
        return plan_result(planner, op, &attention, &kernel, &(results){.sums = output});
    const results shares = make_shares(planner, &attention, kernel.splits);
    DRX_TRY(plan_result(planner, op, &attention, &kernel, &shares));
    return plan_merge(planner, &shares, &output);
}

drx_status drx_attention_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_operand *present = drx_operator_operand(op, "OutputPresentKeyTensor");
    const drx_tensor_shape shape = present ? drx_operand_shape(present) : (drx_tensor_shape){0};
    drx_attention attention;
    DRX_TRY(drx_attention_read(op, &shape, &attention));
    DRX_TRY(plan_output(planner, op, attention));
    DRX_TRY(plan_present(planner, op, &attention, false));
    return plan_present(planner, op, &attention, true);
}
