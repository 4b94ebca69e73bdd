/* Hands out and takes back parts of one buffer that grows as needed, each in constant time. */
#ifndef DRX_ML_GRAPH_HEAP_H
#define DRX_ML_GRAPH_HEAP_H

#include "base/memory.h"

typedef struct drx_block {
    uint64_t offset, size;
    bool is_free;
    struct drx_block *below, *above;  /* by offset */
    struct drx_block *next, **origin; /* in its bin, while it is free */
} drx_block;

/* Empty when zeroed. Free it with drx_arena_free(&heap.arena). */
typedef struct drx_block_heap {
    drx_block *bins[64]; /* free blocks, by the highest bit of their size */
    drx_block *top;
    uint64_t size;
    drx_arena arena;
} drx_block_heap;

/* `size` is not 0, and offsets are sums of sizes. NULL when memory runs out. */
drx_block *drx_block_take(drx_block_heap *heap, uint64_t size);
void drx_block_give(drx_block_heap *heap, drx_block *block);

#endif
