/* Sharing out a convolution in which each output channel reads one input channel. */
#include "ml/matrix/convolution_plan.h"
#include "ml/matrix/matrix_plan.h"
#include "ml/tune/choice.h"

extern const char drx_glsl_depthwise[];

enum { BATCH, CHANNEL, DEPTH, ROW, COLUMN };

enum {
    MOST_TAPS = 1024,  /* a longer sum is better shared among threads */
    SMALL_WINDOW = 12, /* taps */
    MOST_WEIGHTS = 52, /* of several rows, that a thread holds for one turn */
    LONG_ROW = 32,     /* the most taps of a row that one turn takes */
    BUSY_THREADS = 512 /* on each compute unit */
};

/* See kernels/depthwise.glsl. */
typedef struct patches {
    bool channels_last;
    uint32_t slice_rows, slice_columns; /* the taps of one turn */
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

static uint32_t patches_of(const drx_tensor *output, const patches *shape)
{
    return (uint32_t)((uint64_t)output->sizes[BATCH] * output->sizes[DEPTH] *
                      drx_ceil_div(output->sizes[ROW], shape->rows) *
                      drx_ceil_div(output->sizes[COLUMN], shape->columns));
}

static void choose_sides(const drx_planner *planner, const drx_convolution *conv, patches *shape)
{
    const drx_tensor *output = &conv->output;
    /* Lavapipe takes seconds to compile a large patch. */
    bool software = planner->device->kind == DRX_DEVICE_SOFTWARE;
    shape->rows = shape->lanes >= 4 || taps_of(conv) > MOST_WEIGHTS / 2 ? 2 : 4;
    if (software || shape->slice_rows == 1)
        shape->rows = 1;
    bool wide = !shape->channels_last || (shape->rows == 1 && shape->slice_columns <= 8);
    shape->columns = wide && !software ? 8 : 4;
    /* Windows that are a stride apart share few loads, and each load takes registers. */
    if (shape->channels_last && conv->strides[COLUMN - DEPTH] > 1)
        shape->columns /= 2;
    uint64_t wanted = (uint64_t)drx_compute_units(planner->device) * BUSY_THREADS;
    while (shape->rows * shape->columns > 1 &&
           (uint64_t)patches_of(output, shape) * output->sizes[CHANNEL] / shape->lanes < wanted)
        *(shape->rows > 1 ? &shape->rows : &shape->columns) /= 2;

    shape->rows = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_ROWS, shape->rows),
                          output->sizes[ROW]);
    shape->columns =
        DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_COLUMNS, shape->columns),
                output->sizes[COLUMN]);
}

/* At most, with the padding of each tap's row. */
static uint32_t staged_bytes(const drx_convolution *conv, uint32_t channels)
{
    return taps_of(conv) * (channels + (channels < 4 ? 1 : 4)) * 4;
}

/* A group takes equal slabs of channels. It stages all their weights, so a large window has narrow
 * ones. */
static void shape_by_channels(const drx_planner *planner, const drx_convolution *conv,
                              patches *shape)
{
    uint32_t units = conv->output.sizes[CHANNEL] / shape->lanes;
    uint32_t most = taps_of(conv) <= SMALL_WINDOW ? 32 : 32 / shape->lanes;
    while (most > 1 &&
           staged_bytes(conv, most * shape->lanes) > planner->device->max_groupshared_bytes)
        most /= 2;
    uint32_t slabs = (units - 1) / most + 1;
    shape->across = (units - 1) / slabs + 1;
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
    bool whole_rows = shape->slice_columns == conv->filter.sizes[COLUMN];
    shape->width = whole_rows ? load_width(&conv->input, COLUMN, 8) : 1;
    while (columns * conv->strides[COLUMN - DEPTH] % shape->width)
        shape->width /= 2;
}

static patches choose_patches(const drx_planner *planner, const drx_convolution *conv,
                              bool channels_last)
{
    uint32_t rows = conv->filter.sizes[ROW], columns = conv->filter.sizes[COLUMN];
    patches shape = {
        .channels_last = channels_last,
        .slice_columns = columns <= LONG_ROW ? columns : 1,
        .lanes = 1,
        .threads = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_THREADS, 128),
                           planner->device->max_group_threads),
    };
    if (shape.channels_last && conv->output.sizes[CHANNEL] == conv->groups) {
        /* Fewer lanes are better where they let a thread hold the whole window. */
        bool narrow = rows * columns > SMALL_WINDOW && rows * columns <= MOST_WEIGHTS / 2;
        uint32_t lanes = drx_tuning_get(planner->tuning, DRX_KNOB_DEPTHWISE_LANES, narrow ? 2 : 4);
        while (staged_bytes(conv, lanes) > planner->device->max_groupshared_bytes)
            lanes /= 2;
        shape.lanes = load_width(&conv->input, CHANNEL, lanes);
    }
    bool fits = columns <= LONG_ROW && rows * columns * shape.lanes <= MOST_WEIGHTS;
    shape.slice_rows = fits ? rows : 1;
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

/* The inputs along one dimension of a patch, counted from the first that it reads. */
typedef struct axis {
    uint32_t outputs, taps, stride, dilation;
} axis;

static axis axis_of(const drx_convolution *conv, uint32_t d, uint32_t outputs, uint32_t taps)
{
    return (axis){outputs, taps, conv->strides[d - DEPTH], conv->dilations[d - DEPTH]};
}

/* The first input from `from` on that a tap meets; UINT32_MAX for none. */
static uint32_t next_input(const axis *along, uint32_t from)
{
    uint32_t next = UINT32_MAX;
    for (uint32_t i = 0; i < along->outputs * along->taps; i++) {
        uint32_t input = i / along->taps * along->stride + i % along->taps * along->dilation;
        if (input >= from)
            next = DRX_MIN(next, input);
    }
    return next;
}

static bool find_tap(const axis *along, uint32_t output, uint32_t input, uint32_t *tap)
{
    uint32_t distance = input - output * along->stride;
    *tap = distance / along->dilation;
    return input >= output * along->stride && distance % along->dilation == 0 && *tap < along->taps;
}

/* Drivers give up on unrolling the loops that would find these, and then keep the sums in memory.
 * A load of several columns is aligned, so it may start before the patch does, and wrap. */
static void print_terms(drx_text *text, const drx_convolution *conv, const patches *shape)
{
    const axis down = axis_of(conv, ROW, shape->rows, shape->slice_rows),
               along = axis_of(conv, COLUMN, shape->columns, shape->slice_columns);
    uint32_t width = shape->channels_last ? 1 : shape->width;
    drx_text_puts(text, "#define TERMS");
    for (uint32_t row = 0; row != UINT32_MAX; row = next_input(&down, row + 1)) {
        uint32_t loaded = 0;
        for (uint32_t column = 0; column != UINT32_MAX; column = next_input(&along, column + 1)) {
            uint32_t element = (column - conv->start_padding[COLUMN - DEPTH]) % width;
            if (column == 0 || column - element != loaded)
                drx_text_printf(text, " \\\nload(%" PRIu32 "u, %" PRIu32 "u)", row,
                                column - element);
            loaded = column - element;
            for (uint32_t n = 0; n < down.outputs * along.outputs; n++) {
                uint32_t i = n / along.outputs, j = n % along.outputs, y, x;
                if (!find_tap(&down, i, row, &y) || !find_tap(&along, j, column, &x))
                    continue;
                for (uint32_t lane = 0; lane < shape->lanes; lane++)
                    drx_text_printf(text,
                                    " term(%" PRIu32 ", %" PRIu32 ", %" PRIu32 "u, %" PRIu32
                                    ", %" PRIu32 ")",
                                    i, j, element + lane, y * along.taps + x, lane);
            }
        }
    }
    drx_text_puts(text, "\n");
}

static void print_patches(drx_text *text, const drx_convolution *conv, const patches *shape)
{
    drx_glsl_define(text, "THREADS", shape->threads);
    drx_glsl_define(text, "GROUPS", groups_of(&conv->output, shape));
    drx_glsl_define(text, "ACROSS", shape->across);
    drx_glsl_define(text, "ROWS", shape->rows);
    drx_glsl_define(text, "COLUMNS", shape->columns);
    drx_glsl_define(text, "WIDTH", shape->width);
    drx_text_printf(text, "#define CHANNELS_LAST %d\n#define LANES %" PRIu32 "\n",
                    shape->channels_last, shape->lanes);
    drx_glsl_define(text, "SLICE_TAPS", shape->slice_rows * shape->slice_columns);
    print_terms(text, conv, shape);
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
