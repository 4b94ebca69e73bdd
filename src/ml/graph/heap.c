#include "ml/graph/heap.h"

/* The blocks of one bin that a search looks at. */
enum { TRIES = 8 };

static uint32_t bin_of(uint64_t size)
{
    uint32_t bin = 0;
    while (size >>= 1)
        bin++;
    return bin;
}

static void enter_bin(drx_block_heap *heap, drx_block *block)
{
    block->is_free = true;
    block->origin = &heap->bins[bin_of(block->size)];
    block->next = *block->origin;
    if (block->next)
        block->next->origin = &block->next;
    *block->origin = block;
}

static void leave_bin(drx_block *block)
{
    block->is_free = false;
    *block->origin = block->next;
    if (block->next)
        block->next->origin = block->origin;
}

static drx_block *find_fit(const drx_block_heap *heap, uint64_t size)
{
    drx_block *best = NULL;
    for (uint32_t bin = bin_of(size); !best && bin < DRX_COUNT(heap->bins); bin++) {
        drx_block *block = heap->bins[bin];
        for (uint32_t i = 0; block && i < TRIES; i++, block = block->next)
            if (block->size >= size && (!best || block->size < best->size))
                best = block;
    }
    return best;
}

/* `below` is NULL for the first block. */
static drx_block *insert_above(drx_block_heap *heap, drx_block *below, uint64_t offset,
                               uint64_t size)
{
    drx_block *block = drx_arena_alloc(&heap->arena, 1, sizeof *block);
    if (!block)
        return NULL;
    *block = (drx_block){.offset = offset, .size = size, .below = below};
    if (below) {
        block->above = below->above;
        below->above = block;
    }
    *(block->above ? &block->above->below : &heap->top) = block;
    return block;
}

drx_block *drx_block_take(drx_block_heap *heap, uint64_t size)
{
    drx_block *block = find_fit(heap, size);
    if (!block && heap->top && heap->top->is_free)
        block = heap->top;
    if (block)
        leave_bin(block);
    else if (!(block = insert_above(heap, heap->top, heap->size, size)))
        return NULL;
    if (block->size > size) {
        drx_block *rest = insert_above(heap, block, block->offset + size, block->size - size);
        if (!rest)
            return NULL;
        enter_bin(heap, rest);
    }
    block->size = size;
    heap->size = DRX_MAX(heap->size, block->offset + size);
    return block;
}

static void absorb_above(drx_block_heap *heap, drx_block *block)
{
    block->size += block->above->size;
    block->above = block->above->above;
    *(block->above ? &block->above->below : &heap->top) = block;
}

void drx_block_give(drx_block_heap *heap, drx_block *block)
{
    if (block->above && block->above->is_free) {
        leave_bin(block->above);
        absorb_above(heap, block);
    }
    if (block->below && block->below->is_free) {
        block = block->below;
        leave_bin(block);
        absorb_above(heap, block);
    }
    enter_bin(heap, block);
}
