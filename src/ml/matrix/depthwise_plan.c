/* Sharing out a convolution in which each output channel reads one input channel. */
#include "ml/matrix/convolution_plan.h"
#include "ml/matrix/matrix_plan.h"
#include "ml/tuning.h"

extern const char drx_glsl_depthwise[];

enum { BATCH, CHANNEL, DEPTH, ROW, COLUMN };

enum {
    MOST_TAPS = 1024,    /* a longer sum is better shared among threads */
    MOST_UNROLLED = 128, /* taps */
    MOST_REACH = 16,     /* of a window or a stride, where outputs share loads */
    BUSY_THREADS = 512   /* on each compute unit */
};

/* See kernels/depthwise.glsl. */
typedef struct patches {
    bool channels_last, unrolled;
    uint32_t lanes, rows, columns, width;
    uint32_t across, threads;
} patches;

static uint32_t taps_of(const drx_convolution *conv)
{
    return drx_tensor_count(&conv->filter) / conv->filter.sizes[0];
}

bool drx_depthwise_takes(const drx_planner *planner, const drx_convolution *conv)
{
    return !conv->backward && conv->groups > 1 && conv->groups == conv->input.sizes[CHANNEL] &&
           drx_data_type_get(conv->input.data_type)->kind == DRX_NUMBER_FLOAT &&
           memcmp(conv->unpadded_sizes, &conv->output.sizes[DEPTH], sizeof conv->strides) == 0 &&
           taps_of(conv) <= drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_TAPS, MOST_TAPS);
}

/* The most elements, up to a power of two, that one load can take along dimension `d`. */
static uint32_t load_width(const drx_tensor *input, uint32_t d, uint32_t most)
{
    uint32_t width = DRX_MIN(most, 128 / drx_data_type_get(input->data_type)->bits);
    while (width > 1 && (input->sizes[d] % width || !drx_tensor_has_vectors(input, d, width)))
        width /= 2;
    return width;
}

/* Outputs along `d` can share a thread only if the input between their taps is not vast. */
static uint32_t own_outputs(const drx_convolution *conv, const patches *shape, uint32_t d,
                            uint32_t wanted)
{
    uint32_t reach = (conv->filter.sizes[d] - 1) * conv->dilations[d - DEPTH];
    if (!shape->unrolled || DRX_MAX(reach, conv->strides[d - DEPTH]) > MOST_REACH)
        return 1;
    return DRX_MIN(wanted, conv->output.sizes[d]);
}

static uint32_t patches_of(const drx_tensor *output, const patches *shape)
{
    return (uint32_t)(output->sizes[BATCH] * output->sizes[DEPTH] *
                      drx_ceil_div(output->sizes[ROW], shape->rows) *
                      drx_ceil_div(output->sizes[COLUMN], shape->columns));
}

static void choose_sides(const drx_planner *planner, const drx_convolution *conv, patches *shape)
{
    const drx_tensor *output = &conv->output;
    /* Lavapipe takes seconds to compile a large patch. */
    bool software = planner->device->kind == DRX_DEVICE_SOFTWARE;
    shape->rows = software ? 1 : shape->channels_last ? 2 : 4;
    shape->columns = 4;
    uint64_t wanted = (uint64_t)drx_matrix_compute_units(planner) * BUSY_THREADS;
    while (shape->rows * shape->columns > 1 &&
           (uint64_t)patches_of(output, shape) * output->sizes[CHANNEL] / shape->lanes < wanted)
        *(shape->rows > 1 ? &shape->rows : &shape->columns) /= 2;

    const char *tuning = planner->tuning;
    shape->rows =
        own_outputs(conv, shape, ROW, drx_tuning_get(tuning, DRX_KNOB_DEPTHWISE_ROWS, shape->rows));
    shape->columns = own_outputs(
        conv, shape, COLUMN, drx_tuning_get(tuning, DRX_KNOB_DEPTHWISE_COLUMNS, shape->columns));
}

/* A group takes equal slabs of channels, as wide as a wave if its weights fit shared memory. */
static void shape_by_channels(const drx_planner *planner, const drx_convolution *conv,
                              patches *shape)
{
    uint32_t units = conv->output.sizes[CHANNEL] / shape->lanes;
    uint32_t room = planner->device->max_groupshared_bytes / 4 / taps_of(conv) / shape->lanes;
    uint32_t most = DRX_MIN(DRX_MIN(room, shape->threads), 32);
    shape->across = (uint32_t)drx_ceil_div(units, drx_ceil_div(units, most));
    shape->threads -= shape->threads % shape->across;
    shape->width = shape->lanes;
}

/* A thread's columns are one run of the output, and start where an aligned load does. */
static void shape_by_columns(const drx_convolution *conv, patches *shape)
{
    uint32_t columns = 8;
    while (columns > shape->columns || conv->output.sizes[COLUMN] % columns)
        columns /= 2;
    shape->columns = columns;
    shape->across = 1;
    shape->width = columns > 1 ? load_width(&conv->input, COLUMN, 8) : 1;
    while (columns * conv->strides[COLUMN - DEPTH] % shape->width)
        shape->width /= 2;
}

static patches choose_patches(const drx_planner *planner, const drx_convolution *conv,
                              bool channels_last)
{
    patches shape = {
        .channels_last = channels_last,
        .unrolled = conv->filter.sizes[ROW] * conv->filter.sizes[COLUMN] <= MOST_UNROLLED,
        .lanes = 1,
        .threads = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_THREADS, 128),
                           planner->device->max_group_threads),
    };
    if (shape.channels_last && conv->output.sizes[CHANNEL] == conv->groups) {
        uint32_t lanes = drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_LANES, 4);
        shape.lanes = load_width(&conv->input, CHANNEL, shape.unrolled ? lanes : 4);
    }
    choose_sides(planner, conv, &shape);
    if (shape.channels_last)
        shape_by_channels(planner, conv, &shape);
    else
        shape_by_columns(conv, &shape);
    return shape;
}

static uint32_t groups_of(const drx_tensor *output, const patches *shape)
{
    uint64_t count = patches_of(output, shape), channels = output->sizes[CHANNEL];
    if (!shape->channels_last)
        return (uint32_t)drx_ceil_div(count * channels, shape->threads);
    return (uint32_t)(drx_ceil_div(channels / shape->lanes, shape->across) *
                      drx_ceil_div(count, shape->threads / shape->across));
}

static void print_patches(drx_text *text, const drx_convolution *conv, const patches *shape)
{
    uint32_t load_columns = shape->channels_last ? 1 : shape->width;
    drx_glsl_define(text, "THREADS", shape->threads);
    drx_glsl_define(text, "GROUPS", groups_of(&conv->output, shape));
    drx_glsl_define(text, "ACROSS", shape->across);
    drx_glsl_define(text, "ROWS", shape->rows);
    drx_glsl_define(text, "COLUMNS", shape->columns);
    drx_glsl_define(text, "WIDTH", shape->width);
    drx_glsl_define(text, "ROW_STEP", shape->rows > 1 ? 1 : conv->dilations[ROW - DEPTH]);
    drx_glsl_define(text, "COLUMN_STEP",
                    shape->columns > 1 ? load_columns : conv->dilations[COLUMN - DEPTH]);
    drx_text_printf(text,
                    "#define CHANNELS_LAST %d\n#define LANES %" PRIu32 "\n#define WINDOW [[%s]]\n",
                    shape->channels_last, shape->lanes, shape->unrolled ? "unroll" : "dont_unroll");
}

drx_status drx_depthwise_dispatch(drx_glsl *glsl, const drx_operator *op,
                                  const drx_convolution *conv, bool channels_last)
{
    const patches shape = choose_patches(glsl->planner, conv, channels_last);
    drx_glsl_tensor(glsl, "x", &conv->input, DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "w", &conv->filter, DRX_ACCESS_READ);
    drx_glsl_tensor(glsl, "bias", drx_operator_tensor(op, "BiasTensor"), DRX_ACCESS_READ);
    drx_glsl_result(glsl, "y", op, &conv->output);
    uint32_t run = shape.channels_last ? shape.lanes : shape.columns;
    if (run > 1)
        drx_glsl_runs(glsl, "y", op, &conv->output, shape.channels_last ? CHANNEL : COLUMN, run);
    print_patches(&glsl->text, conv, &shape);
    drx_text_puts(&glsl->text, drx_glsl_depthwise);
    return drx_glsl_dispatch(glsl, "convolution_depthwise", groups_of(&conv->output, &shape), 0);
}
