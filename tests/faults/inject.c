#include "faults/inject.h"

#include "base/memory.h"
#include "base/os.h"

#include <execinfo.h>
#include <stdatomic.h>

static _Atomic fault armed;
static _Atomic uint64_t calls, first_failing, failing;
static _Atomic(const char *) failed_call;
static _Atomic int64_t live;
static atomic_bool everywhere;

/* The call paths of this round's allocations, as an open hash table. */
static struct {
    _Atomic uint64_t key, visits;
} paths[1 << 13];

bool inject_everywhere(void)
{
    return drx_os_env("DRX_ALL_FAULTS") != NULL;
}

/* How often this round has come here by the present path, this time included. */
static uint64_t visit_path(void)
{
    enum { DEPTH = 7 };
    void *frames[DEPTH];
    uint64_t key = 1;
    for (int i = 0, count = backtrace(frames, DEPTH); i < count; i++)
        key = (key ^ (uintptr_t)frames[i]) * 0x9e3779b97f4a7c15U;
    for (size_t i = 0; i < DRX_COUNT(paths); i++) {
        uint64_t found = 0, at = ((key >> 40) + i) % DRX_COUNT(paths);
        if (atomic_compare_exchange_strong(&paths[at].key, &found, key) || found == key)
            return ++paths[at].visits;
    }
    return 1;
}

void inject(fault kind, uint64_t first, uint64_t count)
{
    for (size_t i = 0; i < DRX_COUNT(paths); i++) {
        atomic_store_explicit(&paths[i].key, 0, memory_order_relaxed);
        atomic_store_explicit(&paths[i].visits, 0, memory_order_relaxed);
    }
    everywhere = inject_everywhere();
    calls = 0;
    first_failing = first;
    failing = count;
    failed_call = NULL;
    armed = kind;
}

void inject_stop(void)
{
    armed = FAULT_NONE;
}

const char *injected(void)
{
    return failed_call;
}

bool inject_now(fault kind, const char *call)
{
    if (kind != armed)
        return false;
    uint64_t number = ++calls;
    if (number == first_failing)
        failed_call = call;
    return number >= first_failing && number - first_failing < failing;
}

/* What an arena has room for cannot fail in earnest, and the SPIR-V reader asks for that three
 * times an instruction. So even a full sweep leaves such a loop early. */
static bool allocation_fails(const char *call, bool from_heap)
{
    enum { MOST_FROM_ROOM = 100 };
    if (armed != FAULT_HOST_MEMORY)
        return false;
    bool counts = failed_call || (everywhere && from_heap) ||
                  visit_path() <= (everywhere ? MOST_FROM_ROOM : 1);
    return counts && inject_now(FAULT_HOST_MEMORY, call);
}

int64_t live_blocks(void)
{
    return live;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-internal-linkage): the linker's names */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)
#define CALL(name, ...) (allocation_fails(#name, true) ? 0 : __real_##name(__VA_ARGS__))

static void *counted(bool is_new, void *memory)
{
    live += is_new && memory;
    return memory;
}

WRAP(void *, drx_alloc, size_t count, size_t size)
{
    return counted(true, CALL(drx_alloc, count, size));
}

WRAP(char *, drx_strdup, const char *string)
{
    return counted(true, CALL(drx_strdup, string));
}

WRAP(bool, drx_grow, void *items, size_t *capacity, size_t needed, size_t size)
{
    bool is_new = !*capacity;
    bool grown = CALL(drx_grow, items, capacity, needed, size);
    live += is_new && grown;
    return grown;
}

WRAP(void, drx_free, void *memory)
{
    live -= memory != NULL;
    __real_drx_free(memory);
}

/* Only the real call tells whether the arena needs another block. */
#define FROM_ARENA(name, ...)                                                                      \
    const void *before = arena->blocks;                                                            \
    void *memory = counted(!before, __real_##name(arena, __VA_ARGS__));                            \
    return allocation_fails(#name, arena->blocks != before) ? NULL : memory

WRAP(void *, drx_arena_alloc, drx_arena *arena, size_t count, size_t size)
{
    FROM_ARENA(drx_arena_alloc, count, size);
}

WRAP(void *, drx_arena_copy, drx_arena *arena, const void *data, size_t size)
{
    FROM_ARENA(drx_arena_copy, data, size);
}

WRAP(char *, drx_arena_strdup, drx_arena *arena, const char *string)
{
    FROM_ARENA(drx_arena_strdup, string);
}

WRAP(void, drx_arena_free, drx_arena *arena)
{
    live -= arena->blocks != NULL;
    __real_drx_arena_free(arena);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-internal-linkage) */
