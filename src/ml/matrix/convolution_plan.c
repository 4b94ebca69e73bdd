#include "ml/matrix/convolution_plan.h"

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

/* Whether the dimensions from `first` on are one packed run, made of aligned vectors. */
static bool has_flat_vectors(const drx_tensor *tensor, uint32_t first)
{
    drx_tensor flat = *tensor;
    uint32_t inside = 1;
    for (uint32_t d = RANK; d-- > first; inside *= tensor->sizes[d])
        if (tensor->sizes[d] > 1 && tensor->strides[d] != inside)
            return false;
    flat.rank = first + 1;
    flat.sizes[first] = inside;
    flat.strides[first] = 1;
    return inside % 4 == 0 && drx_tensor_has_vectors(&flat, first, 4);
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

static drx_matrix_layout image_layout(const drx_tensor *tensor, uint32_t groups,
                                      drx_matrix_axis channels)
{
    if (!has_channels_last(tensor))
        return (drx_matrix_layout){.along = DRX_MATRIX_N, .vectors = has_flat_vectors(tensor, 2)};
    bool whole = tensor->sizes[1] / groups % 4 == 0;
    return (drx_matrix_layout){.along = channels,
                               .vectors = whole && drx_tensor_has_vectors(tensor, 1, 4)};
}

static drx_matrix_layout filter_layout(const convolution *conv, bool channels_fastest)
{
    bool whole = conv->input.sizes[1] / conv->groups % 4 == 0;
    bool vectors = channels_fastest
                       ? whole && drx_tensor_has_vectors(&conv->filter, conv->backward ? 0 : 1, 4)
                       : !conv->backward && has_flat_vectors(&conv->filter, 1);
    return (drx_matrix_layout){.along = DRX_MATRIX_K, .vectors = vectors};
}

static void define_spatial(drx_text *text, const char *name, const uint32_t values[SPATIAL])
{
    drx_text_printf(text, "#define %s uvec3(%" PRIu32 "u, %" PRIu32 "u, %" PRIu32 "u)\n", name,
                    values[0], values[1], values[2]);
}

static drx_matrix as_matrix(const drx_operator *op, const convolution *conv)
{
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
        .n = conv->output.sizes[0] * pixels_of(&conv->output),
        .k = conv->input.sizes[1] / conv->groups * pixels_of(&conv->filter),
        .a = filter_layout(conv, has_channels_last(&conv->input)),
        .b = image_layout(&conv->input, conv->groups, DRX_MATRIX_K),
        .y = image_layout(&conv->output, conv->groups, DRX_MATRIX_M),
    };
    matrix.operands.a.values = &conv->filter;
    matrix.operands.b.values = &conv->input;
    matrix.operands.y.values = &conv->output;
    if (matrix.b.along == DRX_MATRIX_N && !is_pointwise(conv))
        matrix.b.vectors = false;
    if (matrix.y.along == DRX_MATRIX_M && conv->groups > 1)
        matrix.y.along = DRX_MATRIX_BATCH;
    return matrix;
}

drx_status drx_convolution_plan(drx_planner *planner, const drx_operator *op)
{
    const convolution conv = read_convolution(op);
    const drx_matrix matrix = as_matrix(op, &conv);
    drx_glsl glsl = {.planner = planner};
    drx_text_printf(&glsl.text,
                    "#define BACKWARD %d\n#define FLIPPED %d\n#define CHANNELS_FASTEST %d\n",
                    conv.backward, conv.flipped, matrix.b.along == DRX_MATRIX_K);
    define_spatial(&glsl.text, "STRIDES", conv.strides);
    define_spatial(&glsl.text, "DILATIONS", conv.dilations);
    define_spatial(&glsl.text, "START_PADDING", conv.start_padding);
    define_spatial(&glsl.text, "UNPADDED_SIZES", conv.unpadded_sizes);
    if (drx_depthwise_takes(planner, &conv))
        return drx_depthwise_dispatch(&glsl, op, &conv, has_channels_last(&conv.input));
    return drx_matrix_dispatch(&glsl, &matrix);
}
