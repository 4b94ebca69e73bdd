/* Pooling and its gradients. */
#include "base/error.h"
#include "ml/move/launch.h"
#include "ml/move/rules.h"
#include "ml/move/window.h"
#include "ml/tuning.h"

extern const char drx_glsl_move_pool[], drx_glsl_move_pool_elements[], drx_glsl_move_pool_vectors[];

static const struct {
    const char *field, *name;
} quantization[] = {{"InputScaleTensor", "x_scale"},
                    {"InputZeroPointTensor", "x_zero"},
                    {"OutputScaleTensor", "y_scale"},
                    {"OutputZeroPointTensor", "y_zero"}};

static drx_status pooled_shape(const drx_operator *op, const drx_tensor_shape *image,
                               drx_tensor_shape *out)
{
    drx_window window;
    DRX_TRY(drx_window_read(op, image, &window));
    *out = *image;
    memcpy(&out->sizes[2], window.positions, sizeof window.positions);
    return DRX_OK;
}

static uint32_t channel_dimension(const drx_tensor *parameters)
{
    return parameters->rank > 1;
}

static drx_status check_quantization(const drx_operator *op, const drx_tensor_shape *output)
{
    for (size_t i = 0; i < DRX_COUNT(quantization); i++) {
        const drx_operand *operand = drx_operator_operand(op, quantization[i].field);
        if (!operand)
            continue;
        drx_tensor_shape shape = {.rank = operand->tensor.rank, .sizes = {1, 1, 1, 1, 1}};
        shape.sizes[channel_dimension(&operand->tensor)] = output->sizes[1];
        DRX_TRY(drx_operand_match_broadcast(operand, &shape, "the tensor or its channels"));
    }
    const drx_operand *zero = drx_operator_operand(op, "InputZeroPointTensor");
    if (zero)
        DRX_TRY(drx_operand_match_type(zero, op->operands[0].tensor.data_type, "InputTensor"));
    zero = drx_operator_operand(op, "OutputZeroPointTensor");
    return zero ? drx_operand_match_type(zero, output->data_type, "OutputTensor") : DRX_OK;
}

drx_status drx_pooling_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    if (drx_operator_has(op, "P"))
        DRX_TRY(drx_move_check_range(op, "P", 1, UINT32_MAX, "to give a norm"));
    const drx_tensor_shape image = drx_operand_shape(&op->operands[0]);
    const drx_tensor *zero = drx_operator_tensor(op, "OutputZeroPointTensor");
    uint32_t chosen = outputs[0].data_type;
    DRX_TRY(pooled_shape(op, &image, &outputs[0]));
    if (chosen || zero)
        outputs[0].data_type = chosen ? chosen : zero->data_type;
    if (op->output_count > 1) {
        chosen = outputs[1].data_type;
        outputs[1] = outputs[0];
        outputs[1].data_type = chosen ? chosen : DML_TENSOR_DATA_TYPE_UINT32;
    }
    return check_quantization(op, &outputs[0]);
}

drx_status drx_average_gradient_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    const drx_operand *gradient = &op->operands[0];
    DRX_TRY(drx_move_check_chosen(drx_move_output(op), &outputs[0], gradient->tensor.rank));
    outputs[0].data_type = gradient->tensor.data_type;
    drx_tensor_shape pooled;
    DRX_TRY(pooled_shape(op, &outputs[0], &pooled));
    return drx_operand_match(gradient, &pooled, "OutputGradientTensor when pooled");
}

drx_status drx_maximum_gradient_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    outputs[0] = drx_operand_shape(&op->operands[0]);
    drx_tensor_shape pooled;
    DRX_TRY(pooled_shape(op, &outputs[0], &pooled));
    return drx_operand_match(&op->operands[1], &pooled, "InputTensor when pooled");
}

static bool averages(const drx_operator *op)
{
    return drx_operator_has(op, "IncludePadding");
}

/* Whether a window's taps lie closer together in memory than neighbouring results' windows do. */
static bool taps_are_inner(const drx_tensor *image, const drx_window *window)
{
    uint32_t order[DRX_MAX_RANK] = {0};
    drx_move_order(image, order);
    uint32_t inner = order[image->rank - 1];
    return inner >= 2 && (window->strides[inner - 2] >= 8 || window->positions[inner - 2] == 1);
}

/* The threads that share a window: enough to read it in whole lines, and to fill the device. */
static uint32_t team_size(const drx_planner *planner, const drx_window *window, uint32_t results,
                          bool inner)
{
    enum { LEAST_TAPS = 6, ENOUGH_THREADS = 1 << 19 };
    uint32_t threads = drx_move_threads(planner), team = 1;
    while (team < threads && window->taps / (2 * team) >= LEAST_TAPS && window->taps > 27 &&
           ((inner && team < 32) || (uint64_t)results * team < ENOUGH_THREADS))
        team *= 2;
    team = drx_tuning_get(planner->tuning, DRX_KNOB_MOVE_TEAM, team);
    return DRX_MIN(team, threads);
}

static void declare_quantization(drx_glsl *glsl, const drx_operator *op)
{
    for (size_t i = 0; i < DRX_COUNT(quantization); i++) {
        const drx_tensor *given = drx_operator_tensor(op, quantization[i].field);
        drx_tensor channels;
        if (given) {
            uint32_t d = channel_dimension(given);
            uint32_t stride = given->sizes[d] > 1 ? given->strides[d] : 0;
            channels = drx_tensor_view(given, 0, 1, &op->operands[0].tensor.sizes[1], &stride);
        }
        drx_glsl_tensor(glsl, quantization[i].name, given ? &channels : NULL, DRX_ACCESS_READ);
    }
}

/* The channels that a thread takes together: 16 bytes of them, or one. */
static uint32_t lanes_of(const drx_planner *planner, const drx_operator *op, bool has_winners)
{
    enum { LARGEST_STATE_BYTES = 32 }; /* that each thread of a team shares */
    const drx_tensor *image = &op->operands[0].tensor;
    const drx_data_type *type = drx_data_type_get(image->data_type);
    uint32_t lanes = 128 / type->bits;
    bool suits =
        (DRX_TYPES_FLOAT >> image->data_type & 1) && !has_winners && !drx_operator_has(op, "P") &&
        drx_move_threads(planner) * LARGEST_STATE_BYTES <= planner->device->max_groupshared_bytes;
    return suits && image->sizes[1] % lanes == 0 && drx_tensor_has_vectors(image, 1, lanes) ? lanes
                                                                                            : 1;
}

/* One of `values` and `winners` may be NULL. */
static drx_status pool(drx_planner *planner, const drx_operator *op, const drx_window *window,
                       const drx_tensor *values, const drx_tensor *winners)
{
    const drx_tensor *image = &op->operands[0].tensor;
    uint32_t lanes = lanes_of(planner, op, winners != NULL);
    drx_tensor items = winners ? *winners : *values;
    items.sizes[1] /= lanes;
    if (lanes > 1)
        items.strides[1] = 0; /* so that they are the innermost */
    bool inner = taps_are_inner(image, window);
    uint32_t count = drx_tensor_count(&items), team = team_size(planner, window, count, inner);
    uint32_t each = (uint32_t)drx_ceil_div(window->taps, team), power = drx_operator_uint(op, "P");

    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", image, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", values, DRX_ACCESS_WRITE);
    drx_glsl_tensor(&glsl, "winners", winners, DRX_ACCESS_WRITE | DRX_GLSL_BITS);
    declare_quantization(&glsl, op);
    if (lanes > 1)
        drx_glsl_runs(&glsl, "y", NULL, values, 1, lanes);
    uint32_t groups = drx_move_frame(&glsl, count, team, each <= 9 / lanes ? 4 : 1);
    drx_move_print_place(&glsl.text, &items);
    drx_glsl_define(&glsl.text, "TAPS_EACH", each);
    drx_move_flag(&glsl.text, "MANY_TAPS", each > 27);
    drx_glsl_define(&glsl.text, "POWER", power);
    drx_move_flag(&glsl.text, "NORM", power > 0);
    drx_move_flag(&glsl.text, "MAXIMUM", !power && !averages(op));
    drx_move_flag(&glsl.text, "COUNTS_PADDING", drx_operator_uint(op, "IncludePadding"));
    drx_move_flag(&glsl.text, "TEAMS_ARE_RUNS", inner);
    drx_window_print(window, &glsl.text);
    drx_text_puts(&glsl.text, lanes > 1 ? drx_glsl_move_pool_vectors : drx_glsl_move_pool_elements);
    drx_text_puts(&glsl.text, drx_glsl_move_pool);
    static const char *const names[2][2] = {{"pool_threads", "pool_teams"},
                                            {"pool_vectors", "pool_vector_teams"}};
    return drx_glsl_dispatch(&glsl, names[lanes > 1][team > 1], groups, 0);
}

/* A large window over the whole image is a reduction, whose kernels read it in vectors and can
 * split it among groups. */
static bool is_reduction(const drx_operator *op, const drx_window *window)
{
    return window->taps >= 256 && !window->padded &&
           !memcmp(window->sizes, window->image, sizeof window->sizes) && op->input_count == 1 &&
           !drx_operator_has(op, "P") && !drx_operator_operand(op, "OutputIndicesTensor");
}

static drx_status reduce(drx_planner *planner, const drx_operator *op, const drx_window *window)
{
    static const uint32_t spatial[] = {2, 3, 4};
    const DML_REDUCE_OPERATOR_DESC desc = {
        .Function = averages(op) ? DML_REDUCE_FUNCTION_AVERAGE : DML_REDUCE_FUNCTION_MAX,
        .AxisCount = window->rank,
        .Axes = spatial,
    };
    const drx_tensor *const tensors[] = {&op->operands[0].tensor, &drx_move_output(op)->tensor};
    return drx_plan_inner(
        planner, &(drx_inner_operator){.desc = {DML_OPERATOR_REDUCE, &desc}, .tensors = tensors});
}

drx_status drx_pooling_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor_shape image = drx_operand_shape(&op->operands[0]);
    drx_window window;
    DRX_TRY(drx_window_read(op, &image, &window));
    if (is_reduction(op, &window))
        return reduce(planner, op, &window);
    return pool(planner, op, &window, &drx_move_output(op)->tensor,
                drx_operator_tensor(op, "OutputIndicesTensor"));
}

static drx_status plan_gradient(drx_planner *planner, const drx_operator *op,
                                const drx_tensor *winners)
{
    const drx_tensor_shape image = drx_operand_shape(drx_move_output(op));
    const drx_spread spread = {
        .kind = winners ? DRX_SPREAD_MAXIMUM : DRX_SPREAD_AVERAGE,
        .counts_padding = drx_operator_uint(op, "IncludePadding"),
        .from = drx_operator_tensor(op, "InputGradientTensor"),
        .winners = winners,
        .image = &drx_move_output(op)->tensor,
    };
    drx_window window;
    DRX_TRY(drx_window_read(op, &image, &window));
    if (winners)
        DRX_TRY(pool(planner, op, &window, NULL, winners));
    return drx_window_spread(planner, &window, &spread);
}

drx_status drx_average_gradient_plan(drx_planner *planner, const drx_operator *op)
{
    return plan_gradient(planner, op, NULL);
}

drx_status drx_maximum_gradient_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *gradient = &op->operands[1].tensor;
    const drx_tensor winners =
        drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_UINT32, gradient->rank, gradient->sizes);
    return plan_gradient(planner, op, &winners);
}
