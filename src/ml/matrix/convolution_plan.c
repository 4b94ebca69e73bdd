#include "ml/matrix/convolution_plan.h"

#include "base/error.h"
#include "ml/matrix/convolution_pass.h"
#include "ml/matrix/cores.h"
#include "ml/matrix/quantized.h"

extern const char drx_glsl_matrix_convolution[];

enum { SPATIAL = DRX_CONVOLUTION_SPATIAL, RANK = 2 + SPATIAL };

typedef drx_convolution convolution;

static void read_spatial(const drx_operator *op, const char *name, uint32_t otherwise,
                         uint32_t out[SPATIAL])
{
    const uint32_t *values = drx_operator_attribute(op, name).uints;
    uint32_t added = SPATIAL - drx_operator_uint(op, "DimensionCount");
    for (uint32_t d = 0; d < SPATIAL; d++)
        out[d] = values && d >= added ? values[d - added] : otherwise;
}

static convolution read_convolution(const drx_operator *op)
{
    convolution conv = {
        .input = drx_matrix_widen(drx_operator_tensor(op, "InputTensor"), 2, RANK),
        .filter = drx_matrix_widen(drx_operator_tensor(op, "FilterTensor"), 2, RANK),
        .output = drx_matrix_widen(drx_operator_tensor(op, "OutputTensor"), 2, RANK),
        .groups = drx_operator_uint(op, "GroupCount"),
        .backward = drx_convolution_is_backward(op),
        .flipped = drx_operator_has(op, "Mode") &&
                   drx_operator_uint(op, "Mode") == DML_CONVOLUTION_MODE_CONVOLUTION,
    };
    uint32_t output_padding[SPATIAL];
    read_spatial(op, "Strides", 1, conv.strides);
    read_spatial(op, "Dilations", 1, conv.dilations);
    read_spatial(op, "StartPadding", 0, conv.start_padding);
    read_spatial(op, "OutputPadding", 0, output_padding);
    for (uint32_t d = 0; d < SPATIAL; d++)
        conv.unpadded_sizes[d] = conv.output.sizes[2 + d] - (conv.backward ? 0 : output_padding[d]);
    return conv;
}

static uint32_t pixels_of(const drx_tensor *tensor)
{
    return tensor->sizes[2] * tensor->sizes[3] * tensor->sizes[4];
}

static bool has_channels_last(const drx_tensor *tensor)
{
    for (uint32_t d = 2; d < RANK; d++)
        if (tensor->sizes[d] > 1 && tensor->strides[d] < tensor->strides[1])
            return false;
    return tensor->sizes[1] > 1;
}

/* The view in which the dimensions from `first` on are one; zeroed unless they are packed. */
static drx_tensor flatten(const drx_tensor *tensor, uint32_t first)
{
    drx_tensor flat = *tensor;
    uint32_t inside = 1;
    for (uint32_t d = RANK; d-- > first; inside *= tensor->sizes[d])
        if (tensor->sizes[d] > 1 && tensor->strides[d] != inside)
            return (drx_tensor){0};
    flat.rank = first + 1;
    flat.sizes[first] = inside;
    flat.strides[first] = 1;
    return flat;
}

static bool has_flat_vectors(const drx_tensor *tensor, uint32_t first, uint32_t lanes)
{
    const drx_tensor flat = flatten(tensor, first);
    return flat.rank && flat.sizes[first] % lanes == 0 &&
           drx_tensor_has_vectors(&flat, first, lanes);
}

/* From each pixel to the next, through the images too if `images`; 0 where that varies. */
static uint32_t even_step(const drx_tensor *tensor, bool images)
{
    static const uint32_t outwards[] = {4, 3, 2, 0};
    uint64_t step = 0, inside = 1;
    for (uint32_t i = 0; i < SPATIAL + (uint32_t)images; i++) {
        uint32_t d = outwards[i];
        step = inside == 1 ? tensor->strides[d] : step;
        if (tensor->sizes[d] > 1 && tensor->strides[d] != step * inside)
            return 0;
        inside *= tensor->sizes[d];
    }
    return inside > 1 ? (uint32_t)step : 0;
}

/* Whether each output pixel reads the input pixel at its own place, and no other. */
static bool is_pointwise(const convolution *conv)
{
    for (uint32_t d = 0; d < SPATIAL; d++)
        if (conv->strides[d] != 1 || conv->start_padding[d] ||
            conv->input.sizes[2 + d] != conv->output.sizes[2 + d])
            return false;
    return pixels_of(&conv->filter) == 1;
}

static uint32_t chunk_lanes(const drx_tensor *tensor)
{
    return drx_data_type_get(tensor->data_type)->bits == 8 ? 16 : 8;
}

/* `channels` are a group's, along `d`. */
static drx_matrix_layout along_channels(const drx_tensor *tensor, uint32_t d, uint32_t channels,
                                        drx_matrix_axis along)
{
    uint32_t lanes = chunk_lanes(tensor);
    return (drx_matrix_layout){
        .along = along,
        .vectors = channels % 4 == 0 && drx_tensor_has_vectors(tensor, d, 4),
        .chunks = channels % lanes == 0 && drx_tensor_has_vectors(tensor, d, lanes),
    };
}

/* `in_order` says that n steps through all of the tensor's pixels. */
static drx_matrix_layout image_layout(const drx_tensor *tensor, uint32_t groups,
                                      drx_matrix_axis channels, bool in_order)
{
    if (has_channels_last(tensor))
        return along_channels(tensor, 1, tensor->sizes[1] / groups, channels);
    return (drx_matrix_layout){
        .along = DRX_MATRIX_N,
        .vectors = in_order && has_flat_vectors(tensor, 2, 4),
        .chunks = in_order && chunk_lanes(tensor) == 8 && has_flat_vectors(tensor, 2, 8),
    };
}

/* `in_order` says that k steps through all of the filter's taps, forwards. */
static drx_matrix_layout filter_layout(const convolution *conv, bool in_order)
{
    const drx_tensor *filter = &conv->filter;
    if (has_channels_last(&conv->input))
        return along_channels(filter, conv->backward ? 0 : 1, conv->input.sizes[1] / conv->groups,
                              DRX_MATRIX_K);
    bool flat = in_order && !conv->backward;
    return (drx_matrix_layout){
        .along = DRX_MATRIX_K,
        .vectors = flat && has_flat_vectors(filter, 1, 4),
        .chunks = flat && has_flat_vectors(filter, 1, chunk_lanes(filter)),
    };
}

static void define_spatial(drx_text *text, const char *name, const uint32_t values[SPATIAL])
{
    drx_text_printf(text, "#define %s uvec3(%" PRIu32 "u, %" PRIu32 "u, %" PRIu32 "u)\n", name,
                    values[0], values[1], values[2]);
}

static void define_lattice(drx_text *text, const char *name, const drx_lattice *lattice)
{
    drx_text named = {0};
    define_spatial(&named, "TENSOR_COUNTS", lattice->counts);
    define_spatial(&named, "TENSOR_FIRST", lattice->first);
    define_spatial(&named, "TENSOR_STEPS", lattice->steps);
    drx_glsl_print_named(text, drx_text_string(&named), name);
    text->failed |= named.failed;
    drx_text_free(&named);
}

static bool has_all_taps(const convolution *conv, const drx_convolution_pass *pass)
{
    uint32_t taps = pixels_of(&conv->filter);
    return drx_lattice_count(&pass->taps) == taps && (!conv->flipped || taps == 1);
}

static bool has_all_pixels(const convolution *conv, const drx_convolution_pass *pass)
{
    return drx_lattice_count(&pass->pixels) == pixels_of(&conv->output);
}

static void describe_runs(drx_matrix *matrix, const convolution *conv, bool all_pixels)
{
    const drx_tensor *bias = matrix->operands.c;
    if (matrix->y.along == DRX_MATRIX_N) {
        matrix->runs = all_pixels ? flatten(&conv->output, 2) : (drx_tensor){0};
        matrix->run_dimension = 2;
        return;
    }
    matrix->runs = conv->output;
    matrix->run_dimension = 1;
    matrix->c_has_runs = bias && drx_tensor_has_vectors(bias, 1, 4);
    if (conv->groups > 1)
        matrix->y.along = DRX_MATRIX_BATCH;
}

static drx_matrix as_matrix(const drx_operator *op, const convolution *conv,
                            const drx_convolution_pass *pass)
{
    uint32_t taps = drx_lattice_count(&pass->taps);
    drx_matrix matrix = {
        .name = "convolution",
        .form = drx_glsl_matrix_convolution,
        .operands = {.a = drx_quantized_get(op, "Filter"),
                     .b = drx_quantized_get(op, "Input"),
                     .y = drx_quantized_get(op, "Output"),
                     .c = drx_operator_tensor(op, "BiasTensor"),
                     .alpha = 1,
                     .beta = 1,
                     .op = op},
        .batches = conv->groups,
        .m = conv->output.sizes[1] / conv->groups,
        .n = conv->output.sizes[0] * drx_lattice_count(&pass->pixels),
        .k = conv->input.sizes[1] / conv->groups * taps,
        .a = filter_layout(conv, has_all_taps(conv, pass)),
        .b = image_layout(&conv->input, conv->groups, DRX_MATRIX_K, is_pointwise(conv)),
        .y = image_layout(&conv->output, conv->groups, DRX_MATRIX_M, has_all_pixels(conv, pass)),
        .has_taps = taps > 1,
    };
    matrix.operands.a.values = &conv->filter;
    matrix.operands.b.values = &conv->input;
    matrix.operands.y.values = &conv->output;
    describe_runs(&matrix, conv, has_all_pixels(conv, pass));
    return matrix;
}

static bool copies_input(const drx_planner *planner, const convolution *conv,
                         const drx_matrix *matrix)
{
    return conv->input.sizes[1] / conv->groups % drx_cores_lanes(matrix) == 0 &&
           !matrix->b.chunks &&
           drx_cores_want_copy(planner, matrix, (uint64_t)matrix->m * pixels_of(&conv->filter));
}

bool drx_convolution_sums_channels_first(const drx_planner *planner, const drx_operator *op)
{
    const convolution conv = read_convolution(op);
    const drx_convolution_pass whole = drx_convolution_pass_get(&conv, 0, 1);
    const drx_matrix matrix = as_matrix(op, &conv, &whole);
    return has_channels_last(&conv.input) || copies_input(planner, &conv, &matrix);
}

/* The channels that zeros should bring the input and the filter up to, or 0. Four take half a
 * chunk, so a colour image gains only one. */
static uint32_t padded_channels(const drx_planner *planner, const convolution *conv,
                                const drx_matrix *matrix)
{
    uint32_t channels = conv->input.sizes[1];
    uint64_t padded = channels <= 4 ? 4 : drx_round_up(channels, 8);
    uint64_t rows =
        DRX_MAX(drx_tensor_count(&conv->input), drx_tensor_count(&conv->filter)) / channels;
    bool whole = channels % 8 == 0 || matrix->b.chunks || (channels == 4 && matrix->b.vectors);
    bool worth =
        conv->groups == 1 && !whole && chunk_lanes(&conv->input) == 8 &&
        rows * padded <= UINT32_MAX &&
        drx_cores_want_copy(planner, matrix, (uint64_t)matrix->m * pixels_of(&conv->filter));
    return worth ? (uint32_t)padded : 0;
}

/* Tensor cores want the channels last in both operands. A graph, or an initialiser, has mostly seen
 * to that. */
static drx_status copy_operands(drx_planner *planner, const drx_operator *op, convolution *conv)
{
    const drx_convolution_pass whole = drx_convolution_pass_get(conv, 0, 1);
    drx_matrix matrix = as_matrix(op, conv, &whole);
    uint32_t lanes = drx_cores_lanes(&matrix), padded = padded_channels(planner, conv, &matrix);
    if (padded) {
        DRX_TRY(drx_cores_pad(planner, &conv->input, 1, padded));
        return drx_cores_pad(planner, &conv->filter, conv->backward ? 0 : 1, padded);
    }
    if (conv->input.sizes[1] / conv->groups % lanes)
        return DRX_OK;
    if (copies_input(planner, conv, &matrix))
        DRX_TRY(drx_cores_copy(planner, &conv->input, 1, lanes));
    matrix = as_matrix(op, conv, &whole);
    if (!matrix.a.chunks && has_channels_last(&conv->input) &&
        drx_cores_want_copy(planner, &matrix, matrix.n))
        DRX_TRY(drx_cores_copy(planner, &conv->filter, conv->backward ? 0 : 1, lanes));
    return DRX_OK;
}

static void define_window(drx_text *text, const uint32_t *strides, const uint32_t *dilations,
                          const uint32_t *start_padding)
{
    define_spatial(text, "STRIDES", strides);
    define_spatial(text, "DILATIONS", dilations);
    define_spatial(text, "START_PADDING", start_padding);
}

static drx_status plan_pass(drx_planner *planner, const drx_operator *op, const convolution *conv,
                            const drx_convolution_pass *pass)
{
    const drx_matrix matrix = as_matrix(op, conv, pass);
    drx_glsl glsl = {.planner = planner};
    drx_text *text = &glsl.text;
    drx_text_printf(text,
                    "#define BACKWARD %d\n#define GAPS %d\n#define PADDED %d\n"
                    "#define CHANNELS_FASTEST %d\n",
                    conv->backward, pass->gaps, pass->padded, matrix.b.along == DRX_MATRIX_K);
    define_window(text, pass->strides, pass->dilations, pass->start_padding);
    define_lattice(text, "TAP", &pass->taps);
    define_lattice(text, "PIXEL", &pass->pixels);
    define_spatial(text, "UNPADDED_SIZES", conv->unpadded_sizes);
    drx_glsl_define(text, "a_STEP", has_all_taps(conv, pass) ? even_step(&conv->filter, false) : 0);
    drx_glsl_define(text, "b_STEP", is_pointwise(conv) ? even_step(&conv->input, true) : 0);
    drx_glsl_define(text, "y_STEP",
                    has_all_pixels(conv, pass) ? even_step(&conv->output, true) : 0);
    return drx_matrix_dispatch(&glsl, &matrix);
}

static drx_status plan_depthwise(drx_planner *planner, const drx_operator *op,
                                 const convolution *conv)
{
    drx_glsl glsl = {.planner = planner};
    drx_text_printf(&glsl.text, "#define FLIPPED %d\n", conv->flipped);
    define_window(&glsl.text, conv->strides, conv->dilations, conv->start_padding);
    return drx_depthwise_dispatch(&glsl, op, conv, has_channels_last(&conv->input));
}

drx_status drx_convolution_plan(drx_planner *planner, const drx_operator *op)
{
    convolution conv = read_convolution(op);
    if (drx_depthwise_takes(planner, &conv))
        return plan_depthwise(planner, op, &conv);
    DRX_TRY(copy_operands(planner, op, &conv));
    for (uint32_t i = 0, count = drx_convolution_pass_count(&conv); i < count; i++) {
        const drx_convolution_pass pass = drx_convolution_pass_get(&conv, i, count);
        DRX_TRY(plan_pass(planner, op, &conv, &pass));
    }
    return DRX_OK;
}
