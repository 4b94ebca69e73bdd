#include "graph/kernels.h"

#include "graph/kernels/graph_words.h"

extern const char drx_h_graph_words[], drx_glsl_graph_common[], drx_glsl_graph_table[],
    drx_glsl_graph_inputs[], drx_glsl_graph_plan[], drx_glsl_graph_feed[], drx_glsl_graph_measure[];

/* Just under the 16 KiB that every device has. All graphs that fit share one planner. */
enum { TABLE_WORDS = 4080 };

static void add(drx_plan *plan, const char *name, uint32_t threads, const char *defines,
                const char *const *parts)
{
    drx_text source = {0};
    drx_text_printf(&source, "#version 460\n#define THREADS %" PRIu32 "\n%s%s%s", threads, defines,
                    drx_h_graph_words, drx_glsl_graph_common);
    for (; *parts; parts++)
        drx_text_puts(&source, *parts);
    (void)drx_plan_add_kernel(plan, name, &source, 0);
}

void drx_graph_kernels(const drx_device_info *device, uint32_t table_words, drx_plan *plan)
{
    uint32_t threads = DRX_MIN(device->max_group_threads, 256);
    drx_text defines = {0};
    drx_text_printf(&defines, "#define TABLE_WORDS %d\n#define MAX_GROUPS_X %" PRIu32 "U\n",
                    table_words <= TABLE_WORDS ? TABLE_WORDS : 0, device->max_groups[0]);
    plan->failed |= defines.failed;
    add(plan, "graph planner", threads, drx_text_string(&defines),
        DRX_STRINGS(drx_glsl_graph_table, drx_glsl_graph_inputs, drx_glsl_graph_plan));
    add(plan, "graph feed", threads, "", DRX_STRINGS(drx_glsl_graph_feed));
    add(plan, "graph measure", DRX_CHUNK, "", DRX_STRINGS(drx_glsl_graph_measure));
    drx_text_free(&defines);
}
