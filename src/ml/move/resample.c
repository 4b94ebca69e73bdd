/* Resampling and its gradient.
 *
 * Where an output reads is worked out in fixed point, not in floats, so that ties fall the
 * same way on every device and long signals lose no precision.
 */
#include "base/error.h"
#include "ml/move/launch.h"
#include "ml/move/rules.h"

#include <math.h>

extern const char drx_glsl_move_axes[], drx_glsl_move_resample[], drx_glsl_move_filter[];

/* As in kernels/move_axes.glsl. */
typedef enum sampling { SAMPLE_SAME, SAMPLE_FLOOR, SAMPLE_CEILING, SAMPLE_LINEAR } sampling;

/* Along one dimension, output number `o` reads the source at `o * ratio + bias`. */
typedef struct axis {
    sampling sampling;
    uint32_t source, count; /* the sizes before and after the forward operator */
    double ratio, bias;
    double radius; /* of the linear filter */
} axis;

/* The reciprocal of the simplest fraction that rounds to `scale`, by its continued fraction. So a
 * third, which no float holds, gives exactly 3. */
static double ratio_of(float scale)
{
    double rest = scale, top[2] = {1, 0}, bottom[2] = {0, 1};
    for (int term = 0; term < 24; term++) {
        double whole = floor(rest);
        double numerator = whole * top[0] + top[1], denominator = whole * bottom[0] + bottom[1];
        if ((float)(numerator / denominator) == scale)
            return denominator / numerator;
        if (rest == whole)
            break;
        top[1] = top[0];
        top[0] = numerator;
        bottom[1] = bottom[0];
        bottom[0] = denominator;
        rest = 1 / (rest - whole);
    }
    return 1 / (double)scale;
}

static double offset_of(const drx_operator *op, const char *field, uint32_t d, double otherwise)
{
    const float *offsets = drx_operator_attribute(op, field).floats;
    return offsets ? (double)offsets[d] : otherwise;
}

static axis axis_of(const drx_operator *op, uint32_t d, uint32_t source, uint32_t count)
{
    const float *scales = drx_operator_attribute(op, "Scales").floats;
    axis own = {.source = source, .count = count, .radius = 1};
    own.ratio = scales ? ratio_of(scales[d]) : (double)source / count;
    own.bias = -offset_of(op, "OutputPixelOffsets", d, -0.5) * own.ratio -
               offset_of(op, "InputPixelOffsets", d, 0.5);
    if (drx_operator_uint(op, "InterpolationMode") == DML_INTERPOLATION_MODE_LINEAR) {
        own.sampling = SAMPLE_LINEAR;
        if (drx_operator_uint(op, "Antialiased") && own.ratio > 2)
            own.radius = own.ratio;
    } else if (drx_operator_has(op, "RoundingDirection")) {
        bool up = drx_operator_uint(op, "RoundingDirection") == DML_AXIS_DIRECTION_INCREASING;
        own.sampling = up ? SAMPLE_CEILING : SAMPLE_FLOOR;
    } else {
        own.sampling = SAMPLE_CEILING;
        own.bias -= 0.5;
    }
    double first = own.sampling == SAMPLE_FLOOR     ? floor(own.bias)
                   : own.sampling == SAMPLE_CEILING ? ceil(own.bias)
                                                    : own.bias;
    if (own.ratio == 1 && first == 0 && source == count)
        own.sampling = SAMPLE_SAME;
    return own;
}

static drx_status check_fields(const drx_operator *op)
{
    static const char *const fields[] = {"Scales", "InputPixelOffsets", "OutputPixelOffsets"};
    DRX_TRY(drx_move_check_count(op, drx_row_field(op->row, "Scales")->count_field));
    for (size_t f = 0; f < DRX_COUNT(fields); f++) {
        const float *values = drx_operator_attribute(op, fields[f]).floats;
        for (uint32_t d = 0; values && d < op->operands[0].tensor.rank; d++)
            if (!isfinite(values[d]) || (f == 0 && values[d] <= 0))
                return drx_fail(DRX_INVALID_ARGUMENT, "%s[%" PRIu32 "] is %g; it must be finite%s",
                                fields[f], d, (double)values[d], f ? "" : " and positive");
    }
    return DRX_OK;
}

drx_status drx_resample_gradient_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DRX_TRY(check_fields(op));
    outputs[0].data_type = op->operands[0].tensor.data_type;
    return drx_move_check_chosen(drx_move_output(op), &outputs[0], op->operands[0].tensor.rank);
}

drx_status drx_resample_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    if (outputs[0].rank)
        return drx_resample_gradient_shape(op, outputs);
    DRX_TRY(check_fields(op));
    outputs[0] = drx_operand_shape(&op->operands[0]);
    for (uint32_t d = 0; d < outputs[0].rank; d++) {
        double ratio = ratio_of(drx_operator_attribute(op, "Scales").floats[d]);
        double size = outputs[0].sizes[d] / ratio * (1 + 0x1p-50);
        DRX_TRY(drx_move_set_size(&outputs[0], d, (uint64_t)fmin(fmax(size, 1), 0x1p63), "Scales"));
    }
    return DRX_OK;
}

drx_status drx_upsample_shape(const drx_operator *op, drx_tensor_shape *outputs)
{
    DML_SIZE_2D scale = drx_operator_attribute(op, "ScaleSize").size_2d;
    DRX_TRY(drx_move_check_area(op, "ScaleSize"));
    drx_tensor_shape *shape = &outputs[0];
    *shape = drx_operand_shape(&op->operands[0]);
    uint32_t y = shape->rank - 2, x = shape->rank - 1;
    DRX_TRY(drx_move_set_size(shape, y, (uint64_t)shape->sizes[y] * scale.Height, "ScaleSize"));
    return drx_move_set_size(shape, x, (uint64_t)shape->sizes[x] * scale.Width, "ScaleSize");
}

/* The first output that reads at or past `coordinate`; `count` if none does. */
static uint32_t first_reaching(const axis *own, double coordinate)
{
    return (uint32_t)fmin(fmax(ceil((coordinate - own->bias) / own->ratio), 0), own->count);
}

static void print_fixed(drx_text *text, double units)
{
    uint64_t bits = (uint64_t)fmin(fmax(units, 0), 0x1p64 - 0x1p32);
    drx_text_printf(text, ", uvec2(%" PRIu32 "u, %" PRIu32 "u)", (uint32_t)bits,
                    (uint32_t)(bits >> 32));
}

/* A step's rounding adds up to 2^-32 of an element for each output. Past this many, it takes more
 * bits. */
static bool is_long(const axis *own)
{
    double step = own->ratio * 0x1p32;
    return own->count > 1U << 24 && step != floor(step);
}

/* Prints the whole part, the fraction and `finer`. The ratio is itself rounded, by up to 2^-53. */
static void print_long_step(drx_text *text, double step, bool down)
{
    if (step != floor(step))
        step *= down ? 1 - 0x1p-51 : 1 + 0x1p-51;
    double finer = (step - floor(step)) * 0x1p32;
    print_fixed(text, floor(step));
    drx_text_printf(text, ", %" PRIu32 "u", (uint32_t)fmin(down ? finer : ceil(finer), UINT32_MAX));
}

/* Errors are pushed away from the side that the kernel rounds to, so a whole number stays one. */
static void print_axis(drx_text *text, const axis *own, bool long_axes)
{
    uint32_t first = first_reaching(own, 0);
    double start = (first * own->ratio + own->bias) * 0x1p32, step = own->ratio * 0x1p32;
    bool down = own->sampling == SAMPLE_CEILING;
    drx_text_printf(text, "Axis(%d, %" PRIu32 "u, %" PRIu32 "u, %" PRIu32 "u", (int)own->sampling,
                    own->source - 1, first, first_reaching(own, own->source - 1));
    print_fixed(text, down ? floor(start) - 1 : ceil(start) + 1);
    if (long_axes)
        print_long_step(text, step, down);
    else
        print_fixed(text, down ? floor(step) : ceil(step));
    drx_text_puts(text, ")");
}

static drx_tensor permuted(const drx_tensor *tensor, const uint32_t *order)
{
    drx_tensor view = *tensor;
    for (uint32_t d = 0; d < tensor->rank; d++) {
        view.sizes[d] = tensor->sizes[order[d]];
        view.strides[d] = tensor->strides[order[d]];
    }
    return view;
}

/* All dimensions in one pass, taken in the order of the output's memory. */
static drx_status interpolate(drx_planner *planner, const drx_operator *op, const axis *axes)
{
    uint32_t order[DRX_MAX_RANK] = {0};
    drx_move_order(&op->operands[1].tensor, order);
    const drx_tensor x = permuted(&op->operands[0].tensor, order);
    const drx_tensor y = permuted(&op->operands[1].tensor, order);
    uint32_t inner = DRX_MAX(y.rank, 1) - 1;
    uint32_t lanes = y.sizes[inner] % 4 == 0 && drx_tensor_has_vectors(&y, inner, 4) ? 4 : 1;
    bool reads_vectors = lanes == 4 && axes[order[inner]].sampling == SAMPLE_SAME &&
                         drx_tensor_has_vectors(&x, inner, 4);
    drx_tensor items = y;
    items.sizes[inner] /= lanes;

    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", &x, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", &y, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, drx_tensor_count(&items), 1, lanes == 4 ? 2 : 4);
    drx_text *text = &glsl.text;
    drx_move_print_place(text, &items);
    drx_move_flag(text, "READS_VECTORS", reads_vectors);
    bool long_axes = false;
    for (uint32_t d = 0; d < y.rank; d++)
        long_axes |= is_long(&axes[d]);
    drx_move_flag(text, "LONG_AXES", long_axes);
    drx_text_printf(text, "#define LANES %" PRIu32 "\n%sconst Axis AXES[] = {", lanes,
                    drx_glsl_move_axes);
    for (uint32_t d = 0; d < y.rank; d++) {
        print_axis(text, &axes[order[d]], long_axes);
        drx_text_puts(text, ",\n");
    }
    drx_text_puts(text, "};\n#define LEVELS");
    for (uint32_t d = inner; d-- > 0;)
        drx_text_printf(text, " %s(level%" PRIu32 ", level%" PRIu32 ", %" PRIu32 ")",
                        axes[order[d]].sampling == SAMPLE_LINEAR ? "BLEND" : "PICK", d, d + 1, d);
    drx_text_printf(text, "\n#define innermost level%" PRIu32 "\n%s", inner,
                    drx_glsl_move_resample);
    return drx_glsl_dispatch(&glsl, lanes > 1 ? "resample_vectors" : "resample_elements", groups,
                             0);
}

static drx_status filter(drx_planner *planner, const drx_tensor *x, const drx_tensor *y, uint32_t d,
                         const axis *own, bool gradient)
{
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", x, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", y, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, drx_tensor_count(y), 1, 1);
    drx_text *text = &glsl.text;
    drx_move_print_place(text, y);
    drx_move_flag(text, "GRADIENT", gradient);
    drx_move_flag(text, "LONG_AXES", is_long(own));
    drx_glsl_define(text, "REACH", (uint32_t)fmin(ceil(own->radius), own->source));
    const drx_attribute slope = {.real = (float)(1 / own->radius)};
    drx_glsl_define(text, "SLOPE_BITS", slope.bits);
    drx_text_printf(text, "#define ALONG %" PRIu32 "\n%sconst Axis AXIS = ", d, drx_glsl_move_axes);
    print_axis(text, own, is_long(own));
    drx_text_printf(text, ";\n%s", drx_glsl_move_filter);
    return drx_glsl_dispatch(&glsl, gradient ? "resample_gradient" : "resample_filter", groups, 0);
}

/* One dimension at a time, through float32. Those that shrink come first, so that no tensor on the
 * way is larger than both ends. */
static drx_status filter_in_turn(drx_planner *planner, const drx_operator *op, const axis *axes,
                                 bool gradient)
{
    const drx_tensor *output = &op->operands[1].tensor;
    drx_tensor from = op->operands[0].tensor;
    uint32_t order[DRX_MAX_RANK] = {0}, count = 0;
    for (int grows = 0; grows < 2; grows++)
        for (uint32_t d = 0; d < from.rank; d++)
            if (axes[d].sampling != SAMPLE_SAME && (output->sizes[d] > from.sizes[d]) == grows)
                order[count++] = d;
    for (uint32_t pass = 0; pass < DRX_MAX(count, 1); pass++) {
        uint32_t d = order[pass];
        drx_tensor to = *output;
        if (pass + 1 < count) {
            to = from;
            to.sizes[d] = output->sizes[d];
            to = drx_planner_tensor(planner, DML_TENSOR_DATA_TYPE_FLOAT32, to.rank, to.sizes);
        }
        DRX_TRY(filter(planner, &from, &to, d, &axes[d], gradient));
        from = to;
    }
    return DRX_OK;
}

static drx_status plan(drx_planner *planner, const drx_operator *op, bool gradient)
{
    const drx_tensor *source = &op->operands[gradient].tensor;
    const drx_tensor *result = &op->operands[!gradient].tensor;
    axis axes[DRX_MAX_RANK] = {0};
    bool wide = false;
    for (uint32_t d = 0; d < source->rank; d++) {
        axes[d] = axis_of(op, d, source->sizes[d], result->sizes[d]);
        wide |= axes[d].radius > 1;
    }
    return wide || gradient ? filter_in_turn(planner, op, axes, gradient)
                            : interpolate(planner, op, axes);
}

drx_status drx_resample_plan(drx_planner *planner, const drx_operator *op)
{
    return plan(planner, op, false);
}

drx_status drx_resample_gradient_plan(drx_planner *planner, const drx_operator *op)
{
    return plan(planner, op, true);
}
