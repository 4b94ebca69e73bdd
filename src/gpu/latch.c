#include "gpu/latch.h"

#include "base/error.h"
#include "gpu/object.h"

struct drx_latch {
    drx_object object;
    const char *name, *rule;
    drx_latch *first; /* of its rivals: itself, or one that it holds. It has the two below. */
    _Atomic(drx_latch *) open;
    atomic_bool has_rivals;
};

static void destroy(drx_object *object)
{
    drx_latch *latch = (drx_latch *)object;
    if (latch->first != latch)
        drx_object_release(&latch->first->object);
}

drx_status drx_latch_create(drx_device *device, const char *name, const char *rule, drx_latch **out)
{
    drx_latch *latch = drx_object_new(sizeof *latch, device, destroy);
    if (!latch)
        return DRX_OUT_OF_MEMORY;
    latch->name = name;
    latch->rule = rule;
    latch->first = latch;
    atomic_init(&latch->open, NULL);
    atomic_init(&latch->has_rivals, false);
    *out = drx_handle_open(&latch->object);
    return DRX_OK;
}

void drx_latch_set_rival(drx_latch *latch, drx_latch *rival)
{
    latch->first = rival->first;
    drx_object_retain(&latch->first->object);
    atomic_store(&latch->first->has_rivals, true);
}

void drx_latch_release(drx_latch *latch)
{
    drx_handle_release((drx_object *)latch);
}

drx_status drx_latches_check(const drx_latch_use *uses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const drx_latch *latch = uses[i].latch;
        const drx_latch *open = atomic_load(&latch->first->open);
        if (uses[i].opens || (open == latch && !atomic_load(&latch->first->has_rivals)))
            continue;
        /* The use before this one either opened its latch or found it open. */
        size_t after = i;
        while (after && uses[after - 1].latch->first != latch->first)
            after--;
        if ((after ? uses[after - 1].latch : open) != latch)
            return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s", latch->name, latch->rule);
    }
    return DRX_OK;
}

void drx_latches_open(const drx_latch_use *uses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        atomic_store(&uses[i].latch->first->open, uses[i].latch);
}
