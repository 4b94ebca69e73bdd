/* Times the work graphs of graphs/ beside the same algorithms as plain indirect dispatches with
 * worst-case buffers, checks that the results are equal, and prints a table. */
#include "timing.h"

#include <directrix/d3d12_types.h>

#include <string.h>

enum { RUNS = 7, SMALL_RUNS = 501, CLASSES = 64, CHAIN_LEVELS = 7, MAX_BUFFERS = 8 };

typedef struct bench {
    bool check_only; /* small sizes, for any device */
    const char *folder;
    drx_device *device;
    drx_list *list;
    /* Of the workload in hand. */
    char path[4096], row[32], levels[32];
    uint32_t row_groups, tree_levels;
    drx_buffer *result, *image, *buffers[MAX_BUFFERS];
    size_t buffer_count;
    uint64_t plain_bytes; /* in the worst-case buffers */
} bench;

typedef struct workload {
    const char *name, *file;
    uint32_t inputs, row_groups;
    uint64_t (*result_words)(const bench *b, uint32_t inputs);
    void (*record_plain)(bench *b, uint32_t inputs);
} workload;

static drx_buffer *new_buffer(bench *b, uint64_t size, const void *data)
{
    drx_buffer **buffer = &b->buffers[b->buffer_count++];
    check(drx_buffer_create(b->device, DRX_DESC(drx_buffer_desc, .size = size, .data = data),
                            buffer));
    return *buffer;
}

static uint32_t *numbers(uint32_t count)
{
    uint32_t *all = new_words(count);
    for (uint32_t i = 0; i < count; i++)
        all[i] = i;
    return all;
}

static void dispatch(const bench *b, const char *entry, uint32_t kind,
                     const drx_dispatch_desc *desc)
{
    char define[32];
    (void)snprintf(define, sizeof define, "KIND=%u", kind);
    drx_kernel *kernel;
    check(drx_kernel_create(b->device,
                            DRX_DESC(drx_kernel_desc, .path = b->path, .entry = entry,
                                     .defines = DRX_STRINGS("PLAIN", b->row, define)),
                            &kernel));
    check(drx_list_dispatch(b->list, kernel, desc));
    drx_kernel_release(kernel);
}

static void run(const bench *b)
{
    check(drx_list_submit(b->list, NULL));
    check(drx_device_wait(b->device, DRX_FOREVER));
}

static uint64_t tile_pixels(const bench *b, uint32_t rows)
{
    return (uint64_t)rows * b->row_groups * 64;
}

static void record_tiles(bench *b, uint32_t rows)
{
    uint32_t tiles = rows * b->row_groups;
    uint64_t address = drx_buffer_address(b->result);
    b->image = new_buffer(b, 4 * tile_pixels(b, rows), NULL);
    dispatch(b, "paint", 0,
             DRX_DESC(drx_dispatch_desc, .groups = {b->row_groups / 4, rows},
                      DRX_BINDINGS({"Result", .buffer = b->image})));
    run(b);
    check(drx_list_reset(b->list));

    b->plain_bytes = 4ULL * CLASSES * tiles;
    drx_buffer *lists = new_buffer(b, b->plain_bytes, NULL);
    drx_buffer *groups = new_buffer(b, 128ULL * CLASSES, NULL);
    dispatch(
        b, "clear", 0,
        DRX_DESC(drx_dispatch_desc, .groups = {1}, DRX_BINDINGS({"Groups", .buffer = groups})));
    check(drx_list_use(b->list, b->result, DRX_ACCESS_WRITE));
    dispatch(b, "classify", 0,
             DRX_DESC(drx_dispatch_desc, .groups = {b->row_groups, rows},
                      DRX_BINDINGS({"Image", .buffer = b->image}, {"Lists", .buffer = lists},
                                   {"Groups", .buffer = groups},
                                   {"Tiles", .data = &tiles, .size = sizeof tiles},
                                   {"Address", .data = &address, .size = sizeof address})));
    for (uint32_t kind = 0; kind < CLASSES; kind++)
        dispatch(b, "shade_class", kind,
                 DRX_DESC(drx_dispatch_desc, .indirect = groups, .indirect_offset = 128ULL * kind,
                          DRX_BINDINGS({"Image", .buffer = b->image}, {"List", .buffer = lists},
                                       {"Tiles", .data = &tiles, .size = sizeof tiles},
                                       {"Address", .data = &address, .size = sizeof address})));
}

/* The records go back and forth between two buffers, and each level has a counter of its own. */
static void record_levels(bench *b, drx_buffer *pools[2], uint32_t count, uint32_t levels)
{
    drx_buffer *counters = new_buffer(b, 256ULL * (levels + 2), NULL);
    drx_buffer *arguments = new_buffer(b, 12, NULL);
    check(drx_list_fill(b->list, counters, 0, 4, count));
    check(drx_list_fill(b->list, counters, 256, 256ULL * (levels + 1), 0));
    for (uint32_t i = 0; i <= levels; i++) {
        uint32_t left = levels - i;
        const drx_binding held = {"Held", .buffer = counters, .offset = 256ULL * i, .size = 4};
        dispatch(b, "count_groups", 0,
                 DRX_DESC(drx_dispatch_desc, .groups = {1},
                          DRX_BINDINGS(held, {"Arguments", .buffer = arguments})));
        dispatch(
            b, "step", 0,
            DRX_DESC(drx_dispatch_desc, .indirect = arguments,
                     DRX_BINDINGS(
                         held, {"From", .buffer = pools[i % 2]}, {"To", .buffer = pools[1 - i % 2]},
                         {"Appended", .buffer = counters, .offset = 256ULL * (i + 1), .size = 4},
                         {"Result", .buffer = b->result},
                         {"Levels", .data = &left, .size = sizeof left})));
    }
    b->plain_bytes = drx_buffer_size(pools[0]) + drx_buffer_size(pools[1]);
}

static uint64_t tree_buckets(const bench *b, uint32_t roots)
{
    (void)b;
    (void)roots;
    return 1 << 20;
}

static void record_tree(bench *b, uint32_t roots)
{
    uint32_t *seeds = numbers(roots), levels = b->tree_levels;
    uint64_t leaves = 4ULL * roots << 2 * levels;
    drx_buffer *pools[2], *first = new_buffer(b, 4ULL * roots, seeds);
    pools[levels % 2] = new_buffer(b, leaves, NULL);
    pools[1 - levels % 2] = new_buffer(b, leaves / 4, NULL);
    free(seeds);
    check(drx_list_copy(b->list, pools[0], 0, first, 0, 4ULL * roots));
    record_levels(b, pools, roots, levels);
}

static uint64_t chain_items(const bench *b, uint32_t rows)
{
    return (uint64_t)rows * b->row_groups * 256;
}

static void record_chain(bench *b, uint32_t rows)
{
    uint64_t items = chain_items(b, rows);
    drx_buffer *pools[] = {new_buffer(b, 16 * items, NULL), new_buffer(b, 16 * items, NULL)};
    dispatch(b, "start", 0,
             DRX_DESC(drx_dispatch_desc, .groups = {b->row_groups, rows},
                      DRX_BINDINGS({"To", .buffer = pools[0]})));
    record_levels(b, pools, (uint32_t)items, CHAIN_LEVELS);
}

/* From submit to finish by the wall clock, since the host keeps a graph going. */
static double time_list(const bench *b, size_t runs)
{
    double times[SMALL_RUNS];
    /* A GPU that has idled while kernels were compiled takes a while to raise its clock. */
    for (double start = now(); !b->check_only && now() - start < 0.5;)
        run(b);
    for (size_t i = 0; i < runs; i++) {
        double start = now();
        run(b);
        times[i] = now() - start;
    }
    return median(times, runs);
}

/* Runs the list once on a cleared result, and gives that. */
static uint32_t *first_result(const bench *b)
{
    uint64_t size = drx_buffer_size(b->result);
    drx_list *clear;
    check(drx_list_create(b->device, &clear));
    check(drx_list_fill(clear, b->result, 0, size, 0));
    check(drx_list_submit(clear, NULL));
    drx_list_release(clear);
    run(b);
    uint32_t *words = new_words(size / 4);
    check(drx_buffer_read(b->result, 0, words, size));
    return words;
}

static void record_graph(const bench *b, drx_work_graph *graph, uint32_t inputs, uint64_t memory)
{
    uint32_t *records = numbers(inputs);
    const drx_binding bindings[] = {{"Result", .buffer = b->result}, {"Image", .buffer = b->image}};
    check(drx_list_reset(b->list));
    check(drx_list_run_graph(b->list, graph,
                             DRX_DESC(drx_graph_run_desc, .bindings = bindings,
                                      .binding_count = b->image ? 2 : 1,
                                      .binding_stride = sizeof *bindings, .memory = memory,
                                      DRX_INPUTS({"Entry", inputs, .records = records}))));
    free(records);
}

static double time_graph(const bench *b, drx_work_graph *graph, uint32_t inputs, uint64_t memory,
                         const uint32_t *expected)
{
    record_graph(b, graph, inputs, memory);
    uint32_t *words = first_result(b);
    require(memcmp(words, expected, drx_buffer_size(b->result)) == 0,
            "a graph's result differs from that of the plain dispatches");
    free(words);
    return time_list(b, b->check_only ? 1 : RUNS);
}

static void release_buffers(bench *b)
{
    check(drx_list_reset(b->list));
    while (b->buffer_count)
        drx_buffer_release(b->buffers[--b->buffer_count]);
    b->image = NULL;
}

static uint64_t count_records(const bench *b, const drx_work_graph *graph)
{
    uint64_t records = 0;
    for (uint32_t i = 0; drx_work_graph_node(graph, i); i++) {
        const drx_node_stats_info *stats;
        check(drx_list_node_stats(b->list, graph, i, &stats));
        records += stats->records;
    }
    return records;
}

static drx_work_graph *load(bench *b, const char *file)
{
    (void)snprintf(b->path, sizeof b->path, "%s/%s", b->folder, file);
    (void)snprintf(b->row, sizeof b->row, "ROW=%u", b->row_groups);
    (void)snprintf(b->levels, sizeof b->levels, "LEVELS=%u", b->tree_levels);
    drx_work_graph *graph;
    check(drx_work_graph_create(
        b->device,
        DRX_DESC(drx_work_graph_desc, .path = b->path, .defines = DRX_STRINGS(b->row, b->levels)),
        &graph));
    return graph;
}

/* Ample memory is what the plain version takes for the whole work, up to the graph's maximum. */
static void measure(bench *b, const workload *work)
{
    b->row_groups = b->check_only ? 8 : work->row_groups;
    drx_work_graph *graph = load(b, work->file);
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs;
    check(drx_work_graph_memory_requirements(graph, &needs));
    double plain = 0, ours[2][2];
    uint64_t memory[2], records = 0;
    for (size_t tenth = 0; tenth < 2; tenth++) {
        uint32_t inputs = (b->check_only ? 20 : work->inputs) / (tenth ? 10 : 1);
        b->result = new_buffer(b, 4 * work->result_words(b, inputs), NULL);
        work->record_plain(b, inputs);
        uint32_t *expected = first_result(b);
        if (!tenth) {
            plain = time_list(b, b->check_only ? 1 : RUNS);
            memory[0] =
                b->plain_bytes < needs.MaxSizeInBytes ? b->plain_bytes : needs.MaxSizeInBytes;
            memory[1] = memory[0] / 16;
        }
        for (size_t i = 0; i < 2; i++) {
            memory[i] = memory[i] < needs.MinSizeInBytes ? needs.MinSizeInBytes : memory[i];
            ours[tenth][i] = time_graph(b, graph, inputs, memory[i], expected);
        }
        records = tenth ? records : count_records(b, graph);
        free(expected);
        release_buffers(b);
    }
    printf(
        "| %s | %.0f | %.0f | %.2f | %.2f | **%.2fx** | %.1f | %.2f | **%.2fx** | %.1fx, %.1fx |\n",
        work->name, (double)records / 1e6, (double)memory[0] / (1 << 20), plain * 1e3,
        ours[0][0] * 1e3, ours[0][0] / plain, (double)records / ours[0][0] / 1e9, ours[0][1] * 1e3,
        ours[0][1] / ours[0][0], ours[0][0] / ours[1][0], ours[0][1] / ours[1][1]);
    drx_work_graph_release(graph);
}

static void measure_small(bench *b)
{
    drx_work_graph *graph = load(b, "small.hlsl");
    size_t runs = b->check_only ? 3 : SMALL_RUNS;
    b->result = new_buffer(b, 4, NULL);
    check(drx_list_begin_label(b->list, "nothing", 0)); /* so that it has a command buffer */
    check(drx_list_end_label(b->list));
    double empty = time_list(b, runs);
    record_graph(b, graph, 4, 0);
    uint32_t *sum = first_result(b);
    require(*sum == 1 + 4 + 9 + 16, "the small graph's result is wrong");
    free(sum);
    double ours = time_list(b, runs);
    printf("\nThree nodes and four records take %.1f µs from submit to finish: **%.2fx** an empty "
           "command buffer's %.1f µs.\n",
           ours * 1e6, ours / empty, empty * 1e6);
    release_buffers(b);
    drx_work_graph_release(graph);
}

int main(int argc, char **argv)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0); /* so that a run cut short keeps its figures */
    bench b = {.check_only = argc == 3 && strcmp(argv[2], "--check-only") == 0, .folder = argv[1]};
    require(argc == 2 || b.check_only, "usage: graph bench/graphs [--check-only]");
    b.tree_levels = b.check_only ? 5 : 11;
    check(drx_device_create(NULL, &b.device));
    const drx_device_info *info = drx_device_get_info(b.device);
    require(b.check_only || info->kind != DRX_DEVICE_SOFTWARE,
            "a software device's timings say nothing of a GPU's; --check-only checks the results");
    check(drx_list_create(b.device, &b.list));
    printf("%s, %s. Medians; all results are right.%s\n\n", info->name, info->driver,
           b.check_only ? " Only results were checked: these timings mean nothing." : "");
    printf("| Work | Million records | Ample, MiB | Plain, ms | Graph, ms | To plain | Billion "
           "records/s | In 1/16, ms | To ample | To a tenth of the work: ample, 1/16 |\n"
           "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    static const workload all[] = {
        {"Tiles into 64 classes", "tiles.hlsl", 2500, 2048, tile_pixels, record_tiles},
        {"Recursive subdivision", "tree.hlsl", 100, 0, tree_buckets, record_tree},
        {"Chain of 8 thread nodes", "chain.hlsl", 1000, 256, chain_items, record_chain},
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        measure(&b, &all[i]);
    measure_small(&b);
    drx_list_release(b.list);
    drx_device_release(b.device);
    return EXIT_SUCCESS;
}
