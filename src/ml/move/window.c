#include "ml/move/window.h"

#include "base/error.h"
#include "ml/move/launch.h"
#include "ml/move/rules.h"

extern const char drx_glsl_move_window[], drx_glsl_move_spread[];

static drx_status count_positions(drx_window *window, uint32_t d, uint32_t after, const char *field)
{
    uint64_t padded = (uint64_t)window->image[d] + window->before[d] + after;
    uint64_t span = (uint64_t)(window->sizes[d] - 1) * window->dilations[d] + 1;
    if (padded > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "StartPadding[%" PRIu32 "] and EndPadding[%" PRIu32
                        "] make a size of %" PRIu64 "; the limit is %" PRIu32,
                        d, d, padded, UINT32_MAX);
    if (span > padded)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s[%" PRIu32 "] spans %" PRIu64
                        " elements; it must fit the padded size, %" PRIu64,
                        field, d, span, padded);
    if ((uint64_t)window->taps * window->sizes[d] > UINT32_MAX)
        return drx_fail(DRX_UNSUPPORTED, "%s makes a window of more than 2^32 - 1 elements", field);
    window->taps *= window->sizes[d];
    window->padded |= padded > window->image[d];
    window->positions[d] = (uint32_t)((padded - span) / window->strides[d] + 1);
    return DRX_OK;
}

drx_status drx_window_read(const drx_operator *op, const drx_tensor_shape *image, drx_window *out)
{
    uint32_t rank = image->rank - 2;
    const char *sizes = drx_operator_has(op, "WindowSize") ? "WindowSize" : "WindowSizes";
    *out = (drx_window){.rank = rank, .taps = 1};
    DRX_TRY(
        drx_move_check_range(op, "DimensionCount", rank, rank, "the number of spatial dimensions"));
    DRX_TRY(drx_move_check_nonzero(op, sizes, rank));
    DRX_TRY(drx_move_check_nonzero(op, "Strides", rank));
    DRX_TRY(drx_move_check_nonzero(op, "Dilations", rank));
    const uint32_t *dilations = drx_operator_attribute(op, "Dilations").uints;
    for (uint32_t d = 0; d < rank; d++) {
        out->image[d] = image->sizes[d + 2];
        out->sizes[d] = drx_operator_attribute(op, sizes).uints[d];
        out->strides[d] = drx_operator_attribute(op, "Strides").uints[d];
        out->dilations[d] = dilations ? dilations[d] : 1;
        out->before[d] = drx_operator_attribute(op, "StartPadding").uints[d];
        DRX_TRY(count_positions(out, d, drx_operator_attribute(op, "EndPadding").uints[d], sizes));
    }
    return DRX_OK;
}

void drx_window_print(const drx_window *window, drx_text *text)
{
    drx_text_printf(text, "#define SPATIAL %" PRIu32 "\n", window->rank);
    drx_glsl_define(text, "TAPS", window->taps);
    drx_move_flag(text, "PADDED", window->padded);
    drx_move_print_array(text, "IMAGE", window->image, window->rank);
    drx_move_print_array(text, "WINDOW", window->sizes, window->rank);
    drx_move_print_array(text, "STRIDES", window->strides, window->rank);
    drx_move_print_array(text, "DILATIONS", window->dilations, window->rank);
    drx_move_print_array(text, "BEFORE", window->before, window->rank);
    drx_move_print_array(text, "POSITIONS", window->positions, window->rank);
    drx_text_puts(text, drx_glsl_move_window);
}

drx_status drx_window_spread(drx_planner *planner, const drx_window *window,
                             const drx_spread *spread)
{
    uint32_t candidates[DRX_MAX_SPATIAL] = {0}, all = 1;
    for (uint32_t d = 0; d < window->rank; d++) {
        uint32_t overlapping = (uint32_t)drx_ceil_div(window->sizes[d], window->strides[d]);
        candidates[d] = window->dilations[d] > 1 ? window->sizes[d]
                                                 : DRX_MIN(overlapping, window->positions[d]);
        all *= candidates[d];
    }
    drx_glsl glsl = {.planner = planner};
    drx_glsl_tensor(&glsl, "x", spread->from, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "winners", spread->winners, DRX_ACCESS_READ);
    drx_glsl_tensor(&glsl, "y", spread->image, DRX_ACCESS_WRITE);
    uint32_t groups = drx_move_frame(&glsl, drx_tensor_count(spread->image), 1, all > 4 ? 1 : 4);
    drx_move_print_place(&glsl.text, spread->image);
    drx_move_print_array(&glsl.text, "CANDIDATES", candidates, window->rank);
    drx_glsl_define(&glsl.text, "ALL_CANDIDATES", all);
    drx_move_flag(&glsl.text, "FEW_CANDIDATES", all <= 9);
    drx_move_flag(&glsl.text, "PATCHES", spread->kind == DRX_SPREAD_PATCH);
    drx_move_flag(&glsl.text, "COUNTS_PADDING", spread->counts_padding);
    drx_window_print(window, &glsl.text);
    drx_text_puts(&glsl.text, drx_glsl_move_spread);
    return drx_glsl_dispatch(&glsl, "window_spread", groups, 0);
}
