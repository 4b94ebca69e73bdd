/* D3D12's sequence of calls, with backing memory that has guard bytes on both sides. */
#ifndef DRX_TESTS_SEQUENCE_H
#define DRX_TESTS_SEQUENCE_H

#include "graph/graphs.h"

enum { GUARD_BYTES = 4096 };
#define GUARD_WORD 0xA5C3F00DU

#define WORDS(...) ((const uint32_t[]){__VA_ARGS__})
#define BINDING_OUT(out) DRX_DESC(drx_graph_run_desc, DRX_BINDINGS({"Out", .buffer = (out)}))
#define CPU_INPUT(...)                                                                             \
    (&(D3D12_DISPATCH_GRAPH_DESC){D3D12_DISPATCH_MODE_NODE_CPU_INPUT,                              \
                                  .NodeCPUInput = {__VA_ARGS__}})

typedef struct backing {
    drx_buffer *buffer;
    D3D12_SET_WORK_GRAPH_DESC set; /* with the flag that initialises */
} backing;

/* The memory starts as guard words too: a graph may assume nothing of it. */
static inline backing backing_create(const drx_work_graph *graph, uint64_t size)
{
    backing memory = {test_buffer(NULL, size + 2 * (uint64_t)GUARD_BYTES),
                      {.Flags = D3D12_SET_WORK_GRAPH_FLAG_INITIALIZE}};
    memory.set.BackingMemory.StartAddress = drx_buffer_address(memory.buffer) + GUARD_BYTES;
    memory.set.BackingMemory.SizeInBytes = size;
    assert_ok(drx_work_graph_identifier(graph, &memory.set.ProgramIdentifier));
    drx_list *list = test_list();
    assert_ok(drx_list_fill(list, memory.buffer, 0, drx_buffer_size(memory.buffer), GUARD_WORD));
    test_submit(list);
    return memory;
}

/* Checks the guards, then releases the memory. */
static inline void backing_release(backing *memory)
{
    const uint64_t starts[] = {0, drx_buffer_size(memory->buffer) - GUARD_BYTES};
    for (size_t side = 0; side < 2; side++) {
        uint32_t words[GUARD_BYTES / sizeof(uint32_t)];
        assert_ok(drx_buffer_read(memory->buffer, starts[side], words, sizeof words));
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            assert_int_equal(words[i], GUARD_WORD);
    }
    drx_buffer_release(memory->buffer);
}

static inline drx_list *list_with(const backing *memory)
{
    drx_list *list = test_list();
    assert_ok(drx_list_set_work_graph(list, &memory->set));
    return list;
}

static inline uint32_t entry_index(const drx_work_graph *graph, const char *name)
{
    const drx_node_info *node = drx_work_graph_find(graph, name, 0);
    assert_non_null(node);
    assert_int_not_equal(node->entry_index, DRX_NO_INDEX);
    return node->entry_index;
}

#endif
