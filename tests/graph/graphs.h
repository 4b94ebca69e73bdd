/* Running a work graph at its least, a middling and its most memory. */
#ifndef DRX_TESTS_GRAPHS_H
#define DRX_TESTS_GRAPHS_H

#include "support/device.h"

#include <directrix/d3d12_types.h>

#include <stdlib.h>
#include <string.h>

#define THREAD_NODE "[Shader(\"node\")] [NodeLaunch(\"thread\")] "
#define COALESCING_NODE "[Shader(\"node\")] [NodeLaunch(\"coalescing\")] "
#define BROADCASTING_NODE "[Shader(\"node\")] [NodeLaunch(\"broadcasting\")] "

enum { MEMORY_MIN, MEMORY_MIDDLE, MEMORY_MAX, MEMORY_SIZES };

/* Runs the graph at each size with `Out` zeroed, and compares `Out` with an array. The rest are
 * fields of drx_graph_run_desc: DRX_INPUTS, and DRX_BINDINGS for any other resources. */
#define assert_graph_computes(graph, expected, ...)                                                \
    check_graph(graph, DRX_DESC(drx_graph_run_desc, __VA_ARGS__), expected, sizeof(expected))

static inline drx_work_graph *test_graph(const char *source)
{
    drx_work_graph *graph;
    assert_ok(drx_work_graph_create(test_device(), DRX_DESC(drx_work_graph_desc, .source = source),
                                    &graph));
    return graph;
}

/* The middle is within a factor of two of the geometric mean, as the ends lie far apart. */
static inline uint64_t graph_memory(const drx_work_graph *graph, int size)
{
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs;
    assert_ok(drx_work_graph_memory_requirements(graph, &needs));
    uint64_t low = needs.MinSizeInBytes, high = needs.MaxSizeInBytes;
    if (size != MEMORY_MIDDLE)
        return size == MEMORY_MIN ? low : high;
    for (; low * 4 <= high; high /= 2)
        low *= 2;
    return low - (low - needs.MinSizeInBytes) % needs.SizeGranularityInBytes;
}

/* Submits one run with `out` bound as `Out`. The caller releases the list. */
static inline drx_list *run_graph(drx_work_graph *graph, const drx_graph_run_desc *desc,
                                  int memory_size, drx_buffer *out)
{
    drx_graph_run_desc run = *desc;
    drx_binding *bindings = calloc(run.binding_count + 1, sizeof *bindings);
    assert_non_null(bindings);
    for (uint32_t i = 0; i < run.binding_count; i++)
        bindings[i] = run.bindings[i];
    bindings[run.binding_count++] = (drx_binding){"Out", .buffer = out};
    run.bindings = bindings;
    run.binding_stride = sizeof *bindings;
    run.memory = graph_memory(graph, memory_size);

    drx_list *list = test_list();
    assert_ok(drx_list_run_graph(list, graph, &run));
    free(bindings);
    assert_ok(drx_list_submit(list, NULL));
    return list;
}

static inline void check_graph(drx_work_graph *graph, const drx_graph_run_desc *desc,
                               const void *expected, size_t size)
{
    for (int memory_size = 0; memory_size < MEMORY_SIZES; memory_size++) {
        drx_buffer *out = test_buffer(NULL, size);
        drx_list_release(run_graph(graph, desc, memory_size, out));
        assert_buffer_equal(out, expected, size);
        drx_buffer_release(out);
    }
}

#endif
