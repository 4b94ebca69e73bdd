/* Counts the solutions of the eight queens puzzle with a node that calls itself. */
#include <directrix/directrix.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A record has a bit for each square of the next row that a queen attacks, by direction. */
static const char shader[] =
    "RWStructuredBuffer<uint> Solutions;\n"
    "struct Board { uint down, left, right; };\n"
    "[Shader(\"node\")] [NodeLaunch(\"thread\")] [NodeIsProgramEntry] [NodeMaxRecursionDepth(8)]\n"
    "void Place(ThreadNodeInputRecord<Board> input, [MaxRecords(8)] NodeOutput<Board> Place)\n"
    "{\n"
    "    Board board = input.Get();\n"
    "    if (board.down == 0xFF)\n"
    "        InterlockedAdd(Solutions[0], 1);\n"
    "    uint safe = ~(board.down | board.left | board.right) & 0xFF;\n"
    "    ThreadNodeOutputRecords<Board> next = Place.GetThreadNodeOutputRecords(countbits(safe));\n"
    "    for (uint i = 0; safe != 0; i++, safe &= safe - 1) {\n"
    "        uint queen = 1u << firstbitlow(safe);\n"
    "        next[i].down = board.down | queen;\n"
    "        next[i].left = (board.left | queen) << 1;\n"
    "        next[i].right = (board.right | queen) >> 1;\n"
    "    }\n"
    "    next.OutputComplete();\n"
    "}\n";

static void check(drx_status status)
{
    if (status != DRX_OK) {
        fprintf(stderr, "%s\n", drx_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    drx_device *device;
    drx_work_graph *graph;
    drx_buffer *solutions;
    check(drx_device_create(NULL, &device));
    check(drx_work_graph_create(device, DRX_DESC(drx_work_graph_desc, .source = shader), &graph));
    check(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = 4), &solutions));

    const uint32_t empty_board[3] = {0};
    drx_list *list;
    check(drx_list_create(device, &list));
    check(drx_list_run_graph(list, graph,
                             DRX_DESC(drx_graph_run_desc,
                                      DRX_INPUTS({"Place", 1, .records = empty_board}),
                                      DRX_BINDINGS({"Solutions", .buffer = solutions}))));
    check(drx_list_submit(list, NULL));

    uint32_t count;
    const drx_node_stats_info *stats;
    check(drx_buffer_read(solutions, 0, &count, sizeof count));
    check(drx_list_node_stats(list, graph, 0, &stats));
    printf("A work graph on %s\n  eight queens: %" PRIu32 " solutions among %" PRIu64 " boards\n",
           drx_device_get_info(device)->name, count, stats->records);

    drx_list_release(list);
    drx_buffer_release(solutions);
    drx_work_graph_release(graph);
    drx_device_release(device);
    return count == 92 ? EXIT_SUCCESS : EXIT_FAILURE;
}
