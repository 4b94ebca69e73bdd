/* Attention's steps: one kernel for the result, and a copy for each present output. */
#include "base/error.h"
#include "ml/matrix/attention.h"
#include "ml/matrix/matrix_plan.h"
#include "ml/tuning.h"

extern const char drx_glsl_attention_tensor[], drx_glsl_attention_past[],
    drx_glsl_attention_present[], drx_glsl_attention_score[], drx_glsl_attention_tiles[];

enum {
    PRESENT_THREADS = 128,
    RUN_COLUMNS = 64, /* that a group covers with one run for each thread */
    FEW_ROWS = 16,
    MANY_ROWS = 64,
    MANY_ROWS_THREADS = 256,
    MANY_ROWS_BYTES = 26 << 10 /* of shared memory */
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

/* What both kernels need. It comes first in their text. */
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
    drx_glsl_define(&glsl.text, "THREADS", PRESENT_THREADS);
    drx_text_printf(&glsl.text, "#define IN_PLACE %d\n%s", attention->in_place,
                    drx_glsl_attention_present);
    uint64_t quads = drx_ceil_div(present.sizes[3], 4) * attention->batches * attention->key_heads *
                     (attention->in_place ? attention->new_keys : attention->keys);
    return drx_glsl_dispatch(&glsl, "attention_present",
                             (uint32_t)drx_ceil_div(quads, PRESENT_THREADS), 0);
}

/* Declares a tensor that has a value for each score. */
static void declare_by_score(drx_glsl *glsl, const char *name, const drx_tensor *tensor)
{
    drx_tensor view = {0};
    if (tensor) {
        view = drx_attention_tail(tensor);
        view = drx_tensor_broadcast(&view, view.sizes);
    }
    drx_glsl_tensor(glsl, name, or_null(&view), DRX_ACCESS_READ);
}

static void declare_scores(drx_glsl *glsl, const drx_operator *op, const drx_attention *attention)
{
    drx_text *text = &glsl->text;
    declare_by_score(glsl, "position", drx_operator_tensor(op, "RelativePositionBiasTensor"));
    declare_by_score(glsl, "mask", drx_operator_tensor(op, "MaskTensor"));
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
                    drx_operator_tensor(op, "PastSequenceLengthsTensor") != NULL,
                    drx_glsl_attention_score);
}

static uint32_t choose_tile_rows(const drx_planner *planner, uint32_t rows)
{
    if (planner->device->max_group_threads < MANY_ROWS_THREADS ||
        planner->device->max_groupshared_bytes < MANY_ROWS_BYTES)
        return FEW_ROWS;
    uint32_t tile = FEW_ROWS;
    while (tile < rows && tile < MANY_ROWS)
        tile *= 2;
    return drx_tuning_get(planner->tuning, DRX_KNOB_ATTENTION_ROWS, tile);
}

static drx_status plan_result(drx_planner *planner, const drx_operator *op,
                              const drx_attention *attention)
{
    const drx_tensor past_key = attention->in_place ? present_of(op, false) : attention->past_key;
    const drx_tensor past_value =
        attention->in_place ? present_of(op, true) : attention->past_value;
    const drx_tensor output =
        drx_attention_split_heads(drx_operator_tensor(op, "OutputTensor"), attention->heads);
    drx_glsl glsl = {.planner = planner};
    declare_common(&glsl, op, attention);
    declare_biased(&glsl, op, "q", &attention->query, 0);
    declare_biased(&glsl, op, "k", &attention->key, first_bias(attention, false));
    declare_biased(&glsl, op, "v", &attention->value, first_bias(attention, true));
    declare_heads(&glsl, "past_k", &past_key, DRX_ACCESS_READ);
    declare_heads(&glsl, "past_v", &past_value, DRX_ACCESS_READ);
    declare_heads(&glsl, "y", &output, DRX_ACCESS_WRITE);
    declare_scores(&glsl, op, attention);

    uint32_t rows = attention->queries * (attention->heads / attention->key_heads);
    uint32_t tile_rows = choose_tile_rows(planner, rows);
    uint32_t runs = attention->value_size > RUN_COLUMNS ? 2 : 1;
    drx_glsl_define(&glsl.text, "TILE_ROWS", tile_rows);
    drx_glsl_define(&glsl.text, "VALUE_RUNS", runs);
    drx_matrix_define_hot(&glsl);
    drx_text_puts(&glsl.text, drx_glsl_attention_tiles);
    uint64_t groups = drx_ceil_div(rows, tile_rows) * attention->batches * attention->key_heads *
                      drx_ceil_div(attention->value_size, (uint64_t)runs * RUN_COLUMNS);
    return drx_glsl_dispatch(&glsl, "attention_tiles", (uint32_t)groups, 0);
}

drx_status drx_attention_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_operand *present = drx_operator_operand(op, "OutputPresentKeyTensor");
    const drx_tensor_shape shape = present ? drx_operand_shape(present) : (drx_tensor_shape){0};
    drx_attention attention;
    DRX_TRY(drx_attention_read(op, &shape, &attention));
    DRX_TRY(plan_result(planner, op, &attention));
    DRX_TRY(plan_present(planner, op, &attention, false));
    return plan_present(planner, op, &attention, true);
}
