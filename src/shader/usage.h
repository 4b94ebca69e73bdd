/* What an entry point does with each global variable. */
#ifndef DRX_SHADER_USAGE_H
#define DRX_SHADER_USAGE_H

#include "shader/spirv.h"

enum {
    DRX_USE_MENTIONED = 1 << 0, /* statically used, in Vulkan's sense */
    DRX_USE_READ = 1 << 1,
    DRX_USE_WRITE = 1 << 2,
    DRX_USE_TEXEL_POINTER = 1 << 3, /* image atomics, in any function */
    DRX_USE_ESCAPES = 1 << 4,       /* it goes where we do not follow, in any function */
    DRX_USE_COMPARED = 1 << 5,      /* a texture or sampler in a depth comparison */
    DRX_USE_FILTERS = 1 << 6,       /* a sampler whose filter decides a result */
    DRX_USE_GATHERS_INTEGERS = 1 << 7
};

typedef struct drx_id_usage {
    uint32_t root; /* the global variable that this pointer or handle comes from */
    uint32_t uses; /* of a global variable: DRX_USE_* */
    /* Of a global variable: a texture shares a bit with each sampler that filters it. */
    uint64_t filterings;
    bool called; /* of a function: the entry point reaches it */
} drx_id_usage;

/* Free it with drx_free(usage.ids). */
typedef struct drx_usage {
    drx_id_usage *ids;
    size_t count;
    uint32_t filtering_count;  /* the bits given out; samplers past the last have none */
    bool has_untraced_sampler; /* any sampler may have more uses than were seen */
} drx_usage;

/* With an `entry_function` of 0, as for a library, every function counts as called. */
drx_status drx_usage_find(const drx_spv *module, uint32_t entry_function, drx_usage *usage);

/* All zero for an id that came later. */
static inline drx_id_usage drx_usage_of(const drx_usage *usage, uint32_t id)
{
    return id < usage->count ? usage->ids[id] : (drx_id_usage){0};
}

#endif
