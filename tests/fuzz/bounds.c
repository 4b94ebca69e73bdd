/* Arenas, arrays and texts have spare room, in which ASan would miss a read or write past the end.
 * Here that room is poisoned. */
#include "fuzz.h"

#include "base/memory.h"

#include <malloc.h>
#include <string.h>

enum { GAP_BYTES = 32 };

/* NOLINTBEGIN(misc-use-internal-linkage, bugprone-reserved-identifier) */
void __asan_poison_memory_region(const volatile void *start, size_t size);
void __asan_unpoison_memory_region(const volatile void *start, size_t size);
void *ORIGINAL(drx_arena_alloc)(drx_arena *arena, size_t count, size_t size);
bool ORIGINAL(drx_grow)(void *items, size_t *capacity, size_t needed, size_t size);

void *REPLACEMENT(drx_arena_alloc)(drx_arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    char *memory = ORIGINAL(drx_arena_alloc)(arena, count * size + GAP_BYTES, 1);
    if (memory)
        __asan_poison_memory_region(memory + count * size, GAP_BYTES);
    return memory;
}

void *REPLACEMENT(drx_arena_copy)(drx_arena *arena, const void *data, size_t size)
{
    void *copy = REPLACEMENT(drx_arena_alloc)(arena, size, 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *REPLACEMENT(drx_arena_strdup)(drx_arena *arena, const char *string)
{
    return REPLACEMENT(drx_arena_copy)(arena, string, strlen(string) + 1);
}

/* The caller is told of no more room than it asked for, so it comes back for each further item. */
bool REPLACEMENT(drx_grow)(void *items, size_t *capacity, size_t needed, size_t size)
{
    char *block;
    memcpy((void *)&block, items, sizeof block);
    size_t room = block ? malloc_usable_size(block) / size : 0;
    if (needed > room) {
        if (!ORIGINAL(drx_grow)(items, &room, needed, size))
            return false;
        memcpy((void *)&block, items, sizeof block);
        __asan_poison_memory_region(block + needed * size, (room - needed) * size);
    } else if (needed > *capacity) {
        __asan_unpoison_memory_region(block + *capacity * size, (needed - *capacity) * size);
    }
    *capacity = DRX_MAX(*capacity, needed);
    return true;
}
/* NOLINTEND(misc-use-internal-linkage, bugprone-reserved-identifier) */
