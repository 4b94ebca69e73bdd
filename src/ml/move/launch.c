#include "ml/move/launch.h"

#include "ml/tuning.h"

extern const char drx_glsl_move_frame[];

/* Below this many groups, a large device has idle cores. */
enum { ENOUGH_GROUPS = 2048 };

uint32_t drx_move_threads(const drx_planner *planner)
{
    uint32_t threads = drx_tuning_get(planner->tuning, DRX_KNOB_MOVE_THREADS, 256);
    while (threads > planner->device->max_group_threads)
        threads /= 2;
    return threads;
}

uint32_t drx_move_frame(drx_glsl *glsl, uint32_t items, uint32_t team, uint32_t turns)
{
    uint32_t threads = drx_move_threads(glsl->planner), teams = threads / team;
    while (turns > 1 && items / (teams * turns) < ENOUGH_GROUPS)
        turns /= 2;
    turns = drx_tuning_get(glsl->planner->tuning, DRX_KNOB_MOVE_TURNS, turns);
    uint32_t groups = (uint32_t)drx_ceil_div(items, (uint64_t)teams * turns);
    drx_text_printf(&glsl->text, "#define THREADS %" PRIu32 "\n#define TEAM %" PRIu32 "\n", threads,
                    team);
    drx_glsl_define(&glsl->text, "TURNS", turns);
    drx_glsl_define(&glsl->text, "ITEMS", items);
    drx_glsl_define(&glsl->text, "GROUPS", groups);
    drx_text_puts(&glsl->text, drx_glsl_move_frame);
    return groups;
}

static uint64_t outerness(const drx_tensor *tensor, uint32_t dimension)
{
    return tensor->sizes[dimension] == 1 ? UINT64_MAX : tensor->strides[dimension];
}

void drx_move_order(const drx_tensor *tensor, uint32_t *order)
{
    for (uint32_t next = 0; next < tensor->rank; next++) {
        uint32_t at = next;
        for (; at > 0 && outerness(tensor, order[at - 1]) < outerness(tensor, next); at--)
            order[at] = order[at - 1];
        order[at] = next;
    }
}

void drx_move_print_place(drx_text *text, const drx_tensor *tensor)
{
    uint32_t order[DRX_MAX_RANK] = {0};
    drx_move_order(tensor, order);
    drx_text_printf(text, "uint[%" PRIu32 "] place_of(uint item) {\n    uint place[%" PRIu32 "];\n",
                    tensor->rank, tensor->rank);
    for (uint32_t i = tensor->rank; i-- > 1;)
        drx_text_printf(text,
                        "    place[%" PRIu32 "] = item %% %" PRIu32 "u; item /= %" PRIu32 "u;\n",
                        order[i], tensor->sizes[order[i]], tensor->sizes[order[i]]);
    drx_text_printf(text, "    place[%" PRIu32 "] = item;\n    return place;\n}\n", order[0]);
}

void drx_move_print_array(drx_text *text, const char *name, const uint32_t *values, uint32_t count)
{
    drx_text_printf(text, "const uint %s[] = {", name);
    for (uint32_t i = 0; i < count; i++)
        drx_text_printf(text, "%" PRIu32 "u, ", values[i]);
    drx_text_puts(text, "};\n");
}

void drx_move_flag(drx_text *text, const char *name, bool value)
{
    drx_text_printf(text, "#define %s %d\n", name, value);
}
