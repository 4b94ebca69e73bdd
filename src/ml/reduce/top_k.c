#include "base/error.h"
#include "ml/dimensions.h"
#include "ml/glsl.h"
#include "ml/reduce/fold.h"
#include "ml/reduce/selection.h"
#include "ml/tuning.h"

extern const char drx_glsl_reduce_order[], drx_glsl_reduce_top_k[];

enum { X, VALUES, INDICES, TENSORS };
static const char *const names[TENSORS] = {"x", "values", "indices"};
static const char *const steps[TENSORS] = {"X_STEP", "VALUES_STEP", "INDICES_STEP"};

/* reduce_top_k.glsl explains the words. A range that a round lacks has no size. */
typedef struct top_round {
    uint32_t entries, runs, kept, merged;
    uint32_t tile, threads, room;
    bool filters;
    drx_plan_range from, to;
} top_round;

static drx_dimensions lines_of(const drx_operator *op)
{
    const drx_tensor *const tensors[] = {&op->operands[X].tensor, &op->operands[VALUES].tensor,
                                         &op->operands[INDICES].tensor};
    drx_dimensions lines = drx_dimensions_of(tensors, TENSORS);
    lines.sizes[drx_operator_uint(op, "Axis")] = 1;
    drx_dimensions_sort(&lines, X);
    drx_dimensions_merge(&lines);
    return lines;
}

static void declare_tensors(drx_glsl *glsl, const drx_operator *op, const drx_dimensions *lines,
                            bool last)
{
    static const uint32_t access[TENSORS] = {DRX_ACCESS_READ, DRX_ACCESS_WRITE, DRX_ACCESS_WRITE};
    for (uint32_t i = 0; i < (last ? TENSORS : 1); i++) {
        const drx_tensor *tensor = &op->operands[i].tensor;
        drx_glsl_tensor(glsl, names[i], tensor, access[i]);
        drx_glsl_define(&glsl->text, steps[i], tensor->strides[drx_operator_uint(op, "Axis")]);
        drx_text_printf(&glsl->text, "uint %s_line(uint line) { return ", names[i]);
        drx_dimensions_print_offset(lines, i, "line", &glsl->text);
        drx_text_puts(&glsl->text, "; }\n");
    }
}

static drx_status add_round(drx_planner *planner, const drx_operator *op,
                            const drx_dimensions *lines, const top_round *round)
{
    uint32_t count = drx_dimensions_count(lines);
    uint64_t groups = (uint64_t)count * round->runs *
                      (round->merged ? drx_ceil_div(2ULL * round->merged, round->threads) : 1);
    if ((uint64_t)count * round->runs * round->kept > UINT32_MAX)
        return drx_fail(DRX_UNSUPPORTED,
                        "K is %" PRIu32 "; with %" PRIu32
                        " sequences, a round of sorting would keep more than 2^32 - 1 entries",
                        drx_operator_uint(op, "K"), count);
    drx_glsl glsl = {.planner = planner};
    declare_tensors(&glsl, op, lines, !round->to.size);
    if (round->from.size)
        drx_glsl_range(&glsl, "from", round->from);
    if (round->to.size)
        drx_glsl_range(&glsl, "to", round->to);
    drx_glsl_define(&glsl.text, "LINES", count);
    drx_glsl_define(&glsl.text, "ENTRIES", round->entries);
    drx_glsl_define(&glsl.text, "RUNS", round->runs);
    drx_fold_define(&glsl.text, "KEPT", round->kept);
    drx_fold_define(&glsl.text, "MERGED", round->merged);
    drx_fold_define(&glsl.text, "TILE", round->tile);
    drx_fold_define(&glsl.text, "ROOM", round->room);
    drx_fold_define(&glsl.text, "FILTERS", round->filters);
    drx_fold_define(&glsl.text, "THREADS", round->threads);
    drx_fold_define(&glsl.text, "NAN_WINS", 0);
    drx_fold_define(&glsl.text, "LEAST",
                    drx_operator_has(op, "AxisDirection") &&
                        drx_operator_uint(op, "AxisDirection") == DML_AXIS_DIRECTION_INCREASING);
    drx_text_printf(&glsl.text, "%s%s", drx_glsl_reduce_order, drx_glsl_reduce_top_k);
    return drx_glsl_dispatch(&glsl, round->merged ? "top_k_merge" : "top_k_tiles", groups, 0);
}

/* `room` is the entries that groupshared memory holds. Few threads sort their best quickly, but
 * there must be twice K for those to rule much out. */
static void shape_tiles(const drx_planner *planner, uint32_t room, uint32_t k, top_round *round)
{
    uint32_t most_threads = planner->device->max_group_threads >= 256 ? 256 : 128;
    uint32_t most_tile = drx_tuning_get(planner->tuning, DRX_KNOB_TOP_K_TILE, UINT32_MAX);
    uint32_t whole = DRX_MAX(DRX_MIN(drx_power_of_two_above(round->entries), most_tile), 32);
    uint32_t kept = drx_power_of_two_above(DRX_MAX(k, 2));
    round->filters = kept <= DRX_MIN(most_threads, whole / 2) / 2;
    if (round->filters) {
        uint32_t items = DRX_MIN(round->from.size ? 16 : 32, room / kept);
        round->threads = DRX_MIN(DRX_MAX(DRX_MAX(whole / items, 2 * kept), 32), most_threads);
        round->tile = DRX_MIN(whole, round->threads * items);
        round->room = DRX_MAX(kept * (round->tile / round->threads), round->threads);
    } else {
        round->room = round->tile = DRX_MIN(whole, room);
        round->threads = DRX_MIN(DRX_MAX(round->tile / 2, 32), most_threads);
    }
    round->runs = (uint32_t)drx_ceil_div(round->entries, round->tile);
    round->kept = DRX_MIN(k, round->tile);
}

/* Tiles are sorted for as long as that drops most of their entries. After that, runs are merged. */
drx_status drx_top_k_plan(drx_planner *planner, const drx_operator *op)
{
    const drx_tensor *x = &op->operands[X].tensor;
    const drx_dimensions lines = lines_of(op);
    uint32_t k = drx_operator_uint(op, "K");
    uint32_t entry_bytes = drx_data_type_get(x->data_type)->bits == 64 ? 16 : 8;
    uint32_t shared = planner->device->max_groupshared_bytes > 16 << 10 ? 16 << 10 : 8 << 10;
    uint32_t most_tile = DRX_MIN(drx_tuning_get(planner->tuning, DRX_KNOB_TOP_K_TILE, UINT32_MAX),
                                 shared / entry_bytes);
    top_round round = {.entries = x->sizes[drx_operator_uint(op, "Axis")]};
    drx_plan_range spare = {0};
    for (;;) {
        if (!round.from.size || k <= most_tile / 4) {
            shape_tiles(planner, shared / entry_bytes, k, &round);
        } else {
            round.merged = round.kept;
            round.kept = (uint32_t)DRX_MIN(k, 2ULL * round.kept);
            round.runs = (round.runs + 1) / 2;
        }
        uint64_t bytes =
            (uint64_t)drx_dimensions_count(&lines) * round.runs * round.kept * entry_bytes;
        round.to = (drx_plan_range){0};
        if (round.runs > 1)
            round.to = spare.size >= bytes ? spare : drx_planner_temporary(planner, bytes, 0);
        round.to.access = DRX_ACCESS_WRITE;
        DRX_TRY(add_round(planner, op, &lines, &round));
        if (round.runs == 1)
            return DRX_OK;
        spare = round.from;
        round.from = round.to;
        round.from.access = DRX_ACCESS_READ;
        round.entries = round.runs * round.kept;
    }
}
