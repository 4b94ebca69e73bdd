#include "ml/scan/scan_plan.h"

#include "base/error.h"
#include "ml/glsl.h"
#include "ml/scan/scan_tiling.h"

#include <directrix/operator.h>

extern const char drx_glsl_scan_values[], drx_glsl_scan_rows[], drx_glsl_scan_columns[],
    drx_glsl_scan_chain[];

/* Signed integers wrap to the same bits as unsigned ones, so they share their kernels. */
static const struct value_type {
    const char *value, *stored, *vector, *bits, *to_bits, *from_bits;
} float16 = {"float", "float16_t", "f16vec4", "uint", "floatBitsToUint", "uintBitsToFloat"},
  float32 = {"float", "float", "vec4", "uint", "floatBitsToUint", "uintBitsToFloat"},
  integer32 = {"uint", "uint", "uvec4", "uint", "", ""},
  integer64 = {"uint64_t", "uint64_t", "u64vec2", "uint64_t", "", ""};

static void define_types(drx_text *source, const drx_data_type *type, uint32_t lanes)
{
    const struct value_type *of = type->bits == 64 ? &integer64 : &integer32;
    if (type->kind == DRX_NUMBER_FLOAT)
        of = type->bits == 16 ? &float16 : &float32;
    drx_text_printf(source,
                    "#define VALUE %s\n#define STORED %s\n#define STORED_VECTOR %s\n"
                    "#define BITS %s\n#define TO_BITS %s\n#define FROM_BITS %s\n",
                    of->value, of->stored, lanes > 1 ? of->vector : of->stored, of->bits,
                    of->to_bits, of->from_bits);
}

static void define_numbers(drx_text *source, const drx_scan *scan, const drx_scan_tiling *tiling,
                           bool deterministic)
{
    uint32_t element_bytes = drx_data_type_get(scan->input->data_type)->bits / 8;
    /* These are small, and are written as ints so that #if can test them. */
    const struct {
        const char *name;
        uint32_t value;
    } small[] = {
        {"ELEMENT_BYTES", element_bytes},
        {"VALUE_BYTES", DRX_MAX(element_bytes, 4)},
        {"PRODUCT", scan->product},
        {"DECREASING", scan->decreasing},
        {"EXCLUSIVE", scan->exclusive},
        {"LANES_REVERSED", scan->decreasing && !tiling->by_columns},
        {"DETERMINISTIC", deterministic},
        {"WAVE", tiling->wave},
        {"THREADS", tiling->threads},
        {"LANES", tiling->lanes},
        {"ITEMS", tiling->items},
        {"ACROSS", tiling->across},
        {"DOWN", tiling->down},
        {"TEAMS", tiling->teams},
        {"COLUMNS", tiling->columns},
        {"CHAINED", tiling->chained},
        {"WINDOW", tiling->window},
        {"SPINS", tiling->spins},
        {"ORDER", tiling->order},
        {"BY_TICKET", DRX_SCAN_BY_TICKET},
        {"BACKWARDS", DRX_SCAN_BACKWARDS},
    };
    for (size_t i = 0; i < DRX_COUNT(small); i++)
        drx_text_printf(source, "#define %s %" PRIu32 "\n", small[i].name, small[i].value);

    uint32_t count = drx_dimensions_count(&tiling->dimensions);
    drx_glsl_define(source, "LENGTH", scan->input->sizes[scan->axis]);
    drx_glsl_define(source, "TILES", tiling->tiles);
    drx_glsl_define(source, "CHAINS", tiling->chains);
    if (tiling->by_columns) {
        drx_glsl_define(source, "WIDTH", count / tiling->lanes);
        drx_glsl_define(source, "INPUT_STRIDE", scan->input->strides[scan->axis]);
        drx_glsl_define(source, "OUTPUT_STRIDE", scan->output->strides[scan->axis]);
    } else {
        drx_glsl_define(source, "TOTAL", count);
    }
}

static void define_offsets(drx_text *source, const drx_dimensions *dimensions)
{
    for (uint32_t tensor = 0; tensor < 2; tensor++) {
        drx_text_printf(source, "uint %s_offset(uint index) { return ",
                        tensor ? "output" : "input");
        drx_dimensions_print_offset(dimensions, tensor, "index", source);
        drx_text_puts(source, "; }\n");
    }
}

static uint32_t add_kernel(drx_planner *planner, const drx_scan *scan, const drx_data_type *type,
                           const drx_scan_tiling *tiling)
{
    drx_text source = {0};
    drx_glsl_begin(&source, planner->device, type->features);
    define_types(&source, type, tiling->lanes);
    /* Integers give the same bits in any order. */
    define_numbers(&source, scan, tiling,
                   (planner->flags & DRX_OPERATOR_DETERMINISTIC) && type->kind == DRX_NUMBER_FLOAT);
    drx_text_puts(&source, drx_glsl_scan_values);
    define_offsets(&source, &tiling->dimensions);
    drx_text_puts(&source, tiling->by_columns ? drx_glsl_scan_columns : drx_glsl_scan_rows);
    drx_text_puts(&source, drx_glsl_scan_chain);
    return drx_plan_add_kernel(&planner->plan, tiling->by_columns ? "scan_columns" : "scan_rows",
                               &source, tiling->wave > 1 ? tiling->wave : 0);
}

drx_status drx_scan_plan(drx_planner *planner, const drx_scan *scan)
{
    const drx_data_type *type = drx_data_type_get(scan->input->data_type);
    DRX_TRY(drx_glsl_require(planner->device, type, type->features));
    const drx_scan_tiling tiling = drx_scan_tile(planner, scan);

    drx_plan_range ranges[3] = {drx_tensor_range(scan->input, DRX_ACCESS_READ),
                                drx_tensor_range(scan->output, DRX_ACCESS_WRITE)};
    if (tiling.chained) {
        /* The ticket, then a status for each column of each tile that has a successor. */
        uint64_t statuses = 1 + (uint64_t)(tiling.tiles - tiling.chains) * tiling.columns;
        ranges[2] = drx_planner_temporary(planner, statuses * 2 * DRX_MAX(type->bits / 8, 4),
                                          DRX_ACCESS_READ | DRX_ACCESS_WRITE);
        drx_plan_zero(&planner->plan, ranges[2]);
    }
    drx_plan_dispatch(&planner->plan, add_kernel(planner, scan, type, &tiling), tiling.tiles,
                      ranges, tiling.chained ? 3 : 2);
    return drx_plan_status(&planner->plan);
}
