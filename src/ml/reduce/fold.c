#include "ml/reduce/fold.h"

#include "base/error.h"
#include "ml/dimensions.h"
#include "ml/glsl.h"
#include "ml/reduce/fold_tiling.h"

extern const char drx_glsl_reduce_order[], drx_glsl_reduce_states[], drx_glsl_reduce_results[],
    drx_glsl_reduce_fold[];

/* After the parts come the input, the output, and two numberings that are in no memory: of an
 * element in its line, and of the output's elements. */
enum { X = DRX_FOLD_PARTS, Y, POSITION, INDEX, TENSORS };

static const char *const names[TENSORS] = {"gradient", "mean",  "variance", "scale",
                                           "bias",     "added", "first",    "second",
                                           "x",        "y",     "position", "index"};

enum { STATE_BYTES = 16 };

typedef struct layout {
    const drx_fold *fold;
    drx_dimensions lines, steps; /* the dimensions that are kept, and those that are folded */
    drx_fold_work work;
    bool ragged; /* its rows are contiguous, but start anywhere */
} layout;

/* One dispatch of a fold. A range that it lacks has no size. */
typedef struct pass {
    const char *name;
    drx_fold_tiling tiling;
    drx_plan_range parts, totals;
    uint32_t merges; /* the parts that it reads in place of elements */
    bool applies;
} pass;

drx_status drx_fold_axes(const drx_operator *op, uint32_t *axes)
{
    const uint32_t *given = drx_operator_attribute(op, "Axes").uints;
    *axes = 0;
    for (uint32_t i = 0; i < drx_operator_uint(op, "AxisCount"); i++) {
        DRX_TRY(drx_operand_check_axis(&op->operands[0], "Axes", given[i]));
        if (*axes >> given[i] & 1)
            return drx_fail(DRX_INVALID_ARGUMENT, "Axes has %" PRIu32 " twice; each must differ",
                            given[i]);
        *axes |= 1U << given[i];
    }
    return DRX_OK;
}

void drx_fold_define(drx_text *text, const char *name, uint32_t value)
{
    drx_text_printf(text, "#define %s %" PRIu32 "%s\n", name, value, value > INT32_MAX ? "u" : "");
}

void drx_fold_define_float(drx_text *text, const char *name, const drx_operator *op,
                           const char *field)
{
    drx_text_printf(text, "#define %s uintBitsToFloat(0x%08" PRIx32 "u)\n", name,
                    drx_operator_uint(op, field));
}

static drx_dimensions keep_axes(const drx_dimensions *all, uint32_t axes)
{
    drx_dimensions kept = *all;
    for (uint32_t d = 0; d < all->rank; d++)
        if (!(axes >> d & 1))
            kept.sizes[d] = 1;
    drx_dimensions_sort(&kept, X);
    drx_dimensions_merge(&kept);
    return kept;
}

static uint32_t inner_stride(const drx_dimensions *dimensions, size_t tensor)
{
    return dimensions->strides[tensor][dimensions->rank - 1];
}

/* The dimensions that a unit's lanes run along. */
static const drx_dimensions *lane_dimensions(const layout *of)
{
    return of->work.columns ? &of->lines : &of->steps;
}

/* The shortest row whose ends are worth treating apart; it has a thread for each of their six. */
enum { MIN_RAGGED_LENGTH = 128 };

static bool lies_as_input(const layout *of, size_t tensor)
{
    bool same = inner_stride(&of->steps, tensor) == 1;
    for (uint32_t d = 0; d < of->lines.rank; d++)
        same &= of->lines.strides[tensor][d] == of->lines.strides[X][d];
    return same;
}

static bool has_vectors(const layout *of, size_t tensor)
{
    if (of->ragged)
        return (tensor == X || tensor == Y) && lies_as_input(of, tensor);
    const drx_dimensions *inner = lane_dimensions(of);
    const drx_dimensions *outer = of->work.columns ? &of->steps : &of->lines;
    bool aligned = inner->sizes[inner->rank - 1] % 4 == 0 && inner_stride(inner, tensor) == 1;
    for (uint32_t d = 0; d + 1 < inner->rank; d++)
        aligned &= inner->strides[tensor][d] % 4 == 0;
    for (uint32_t d = 0; d < outer->rank; d++)
        aligned &= outer->sizes[d] == 1 || outer->strides[tensor][d] % 4 == 0;
    return aligned;
}

static layout lay_out(const drx_fold *fold)
{
    const drx_tensor *x = &fold->op->operands[0].tensor;
    const drx_tensor *y = &fold->op->operands[fold->op->input_count].tensor;
    uint32_t line_sizes[DRX_MAX_RANK];
    for (uint32_t d = 0; d < x->rank; d++)
        line_sizes[d] = fold->axes >> d & 1 ? x->sizes[d] : 1;
    drx_tensor views[TENSORS];
    const drx_tensor *all[TENSORS];
    for (size_t i = 0; i < DRX_FOLD_PARTS; i++)
        views[i] = fold->parts[i] ? *fold->parts[i] : *x;
    views[X] = *x;
    views[Y] = *y;
    views[POSITION] = drx_tensor_view(x, 0, x->rank, line_sizes, NULL);
    views[INDEX] = drx_tensor_view(y, 0, y->rank, y->sizes, NULL);
    for (size_t i = 0; i < TENSORS; i++) {
        views[i] = drx_tensor_broadcast(&views[i], x->sizes);
        all[i] = &views[i];
    }
    const drx_dimensions dimensions = drx_dimensions_of(all, TENSORS);
    layout of = {.fold = fold,
                 .lines = keep_axes(&dimensions, ~fold->axes),
                 .steps = keep_axes(&dimensions, fold->axes)};
    of.work = (drx_fold_work){.lines = drx_dimensions_count(&of.lines),
                              .length = drx_dimensions_count(&of.steps),
                              .element_bytes = drx_data_type_get(x->data_type)->bits / 8,
                              .folds = fold->state != NULL,
                              .applies = !fold->result};
    of.work.columns = of.work.length == 1 || (of.work.lines > 1 && inner_stride(&of.lines, X) <
                                                                       inner_stride(&of.steps, X));
    of.ragged = !of.work.columns && !has_vectors(&of, X) && of.steps.rank == 1 &&
                inner_stride(&of.steps, X) == 1 && of.work.length >= MIN_RAGGED_LENGTH;
    of.work.lanes = has_vectors(&of, X) ? 4 : 1;
    return of;
}

static void print_places(const layout *of, uint32_t tensor, drx_text *text)
{
    const char *name = names[tensor];
    drx_text_printf(text, "uint %s_line(uint line) { return ", name);
    drx_dimensions_print_offset(&of->lines, tensor, "line", text);
    drx_text_printf(text,
                    "; }\nuint %s_at(uint line, uint step, uint lane) { return %s_line(line) + "
                    "lane * %" PRIu32 "u + ",
                    name, name, inner_stride(lane_dimensions(of), tensor));
    drx_dimensions_print_offset(&of->steps, tensor, "step", text);
    drx_text_printf(text, "; }\n#define %s_VECTORS %d\n", name,
                    of->work.lanes == 4 && has_vectors(of, tensor));
}

/* A `spread` of 0 gives one element in every lane. */
static void print_fetch(const layout *of, uint32_t tensor, drx_text *text)
{
    const char *name = names[tensor];
    drx_text_printf(
        text, "%s_vec4 %s_values;\n%s_vec4 %s_fetch(uint line, uint step, uint spread) { return ",
        name, name, name, name);
    if (of->work.lanes == 4 && has_vectors(of, tensor)) {
        drx_text_printf(text, "%s_load4(%s_at(line, step, 0u)); }\n", name, name);
        return;
    }
    drx_text_printf(text, "%s_vec4(", name);
    for (uint32_t lane = 0; lane < of->work.lanes; lane++)
        drx_text_printf(text, "%s%s_load(%s_at(line, step, %" PRIu32 "u * spread))",
                        lane ? ", " : "", name, name, lane);
    drx_text_puts(text, "); }\n");
}

/* Declares a function that has `statement` for each other input, with its name for each TENSOR. */
static void print_for_others(const drx_fold *fold, const char *head, const char *statement,
                             drx_text *text)
{
    drx_text_printf(text, "void %s {", head);
    for (size_t i = 0; i < DRX_FOLD_FIRST; i++)
        if (fold->parts[i])
            drx_glsl_print_named(text, statement, names[i]);
    drx_text_puts(text, " }\n");
}

static void print_others(const drx_fold *fold, const drx_fold_tiling *tiling, drx_text *text)
{
    print_for_others(fold, "fetch_others(uint line, uint step, uint spread)",
                     " TENSOR_values = TENSOR_fetch(line, step, spread);", text);
    if (!tiling->preloads)
        return;
    for (size_t i = 0; i < DRX_FOLD_FIRST; i++)
        if (fold->parts[i])
            drx_text_printf(text, "%s_vec4 %s_held[%" PRIu32 "];\n", names[i], names[i],
                            tiling->batch);
    print_for_others(fold, "hold_others(uint i)", " TENSOR_held[i] = TENSOR_values;", text);
    print_for_others(fold, "recall_others(uint i)", " TENSOR_values = TENSOR_held[i];", text);
}

static void declare_tensors(const layout *of, drx_glsl *glsl)
{
    const drx_fold *fold = of->fold;
    drx_glsl_tensor(glsl, names[X], &fold->op->operands[0].tensor, DRX_ACCESS_READ);
    drx_glsl_result(glsl, names[Y], fold->op, NULL);
    for (uint32_t i = 0; i < TENSORS; i++) {
        if (i < DRX_FOLD_PARTS)
            drx_glsl_tensor(glsl, names[i], fold->parts[i],
                            i < DRX_FOLD_FIRST ? DRX_ACCESS_READ : DRX_ACCESS_WRITE);
        if (i < DRX_FOLD_PARTS && !fold->parts[i])
            continue;
        print_places(of, i, &glsl->text);
        if (i < DRX_FOLD_FIRST || i == X)
            print_fetch(of, i, &glsl->text);
    }
}

static void define_pass(const layout *of, const pass *step, drx_text *text)
{
    const drx_fold *fold = of->fold;
    const drx_fold_tiling *tiling = &step->tiling;
    const struct {
        const char *name;
        uint32_t value;
    } defines[] = {
        {"COLUMNS", step->merges || of->work.columns},
        {"LANES", step->merges ? 1 : of->work.lanes},
        {"RAGGED", of->ragged},
        {"WAVE", tiling->wave},
        {"ACROSS", tiling->across},
        {"ALONG", tiling->along},
        {"BATCH", tiling->batch},
        {"PARTS", tiling->parts},
        {"HOLDS", tiling->holds},
        {"PRELOADS", tiling->preloads},
        {"MERGES", step->merges},
        {"FOLDS", of->work.folds},
        {"APPLIES", step->applies},
        {"LEAST", fold->least},
        {"LAST", fold->last},
        {"NAN_WINS", 1},
    };
    for (size_t i = 0; i < DRX_COUNT(defines); i++)
        drx_fold_define(text, defines[i].name, defines[i].value);
    drx_glsl_define(text, "LINES", of->work.lines);
    drx_glsl_define(text, "LENGTH", of->work.length);
    drx_glsl_define(text, "LINE_GROUPS", tiling->line_groups);
    drx_glsl_define(text, "PART_UNITS", tiling->part_units);
    if (fold->state)
        drx_text_printf(text, "#define STATE_%s\n", fold->state);
    if (fold->result)
        drx_text_printf(text, "#define RESULT %s\n", fold->result);
    else
        drx_text_printf(text, "#define OPERATION_%s\n", fold->operation);
    drx_text_puts(text, fold->defines ? fold->defines : "");
}

static drx_status add_pass(drx_planner *planner, const layout *of, const pass *step)
{
    drx_glsl glsl = {.planner = planner};
    uint32_t wave = step->tiling.wave;
    if (wave > 1)
        drx_text_puts(&glsl.extensions, "#extension GL_KHR_shader_subgroup_shuffle : require\n");
    declare_tensors(of, &glsl);
    print_others(of->fold, &step->tiling, &glsl.text);
    if (step->parts.size)
        drx_glsl_range(&glsl, "parts", step->parts);
    if (step->totals.size)
        drx_glsl_range(&glsl, "totals", step->totals);
    define_pass(of, step, &glsl.text);
    drx_text_printf(&glsl.text, "%s%s%s%s", drx_glsl_reduce_order, drx_glsl_reduce_states,
                    drx_glsl_reduce_results, drx_glsl_reduce_fold);
    return drx_glsl_dispatch(&glsl, step->name,
                             (uint64_t)step->tiling.line_groups * step->tiling.parts,
                             wave > 1 ? wave : 0);
}

drx_status drx_fold_plan(drx_planner *planner, const drx_fold *fold)
{
    const layout of = lay_out(fold);
    const drx_fold_work *work = &of.work;
    const drx_fold_tiling tiling = drx_fold_tile(planner, work);
    const char *name = work->columns ? "fold_columns" : "fold_rows";
    if (tiling.parts == 1 || !work->folds)
        return add_pass(planner, &of,
                        &(pass){.name = name, .tiling = tiling, .applies = work->applies});

    uint64_t bytes = (uint64_t)work->lines * STATE_BYTES;
    pass step = {.name = name, .tiling = tiling};
    step.parts = drx_planner_temporary(planner, bytes * tiling.parts, DRX_ACCESS_WRITE);
    DRX_TRY(add_pass(planner, &of, &step));

    step.name = "fold_merge";
    step.tiling = drx_fold_tile_merge(planner, work->lines, tiling.parts);
    step.merges = tiling.parts;
    step.parts.access = DRX_ACCESS_READ;
    if (work->applies)
        step.totals = drx_planner_temporary(planner, bytes, DRX_ACCESS_WRITE);
    DRX_TRY(add_pass(planner, &of, &step));
    if (!work->applies)
        return DRX_OK;

    drx_fold_work rest = *work;
    rest.folds = false;
    step =
        (pass){"fold_apply", drx_fold_tile(planner, &rest), .totals = step.totals, .applies = true};
    step.totals.access = DRX_ACCESS_READ;
    return add_pass(planner, &of, &step);
}
