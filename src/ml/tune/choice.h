/* How a planner picks the quickest candidate of a kind:
 *
 *     drx_choice choice = drx_choice_start(planner, DRX_KIND_TILES_FLOAT);
 *     while (drx_choice_next(&choice)) {
 *         tile size = tile_of(&choice);             // by drx_choice_knob()
 *         if (fits(size))
 *             drx_choice_offer(&choice, groups_of(size), k, 0, 0);
 *     }
 *     if (drx_choice_end(&choice))
 *         return tile_of(&choice);
 *
 * A table may have been written by another release or by hand. So a planner offers only what its
 * kernel can do, and has a way on where nothing was offered.
 */
#ifndef DRX_ML_TUNE_CHOICE_H
#define DRX_ML_TUNE_CHOICE_H

#include "ml/planner.h"
#include "ml/tune/costs.h"

typedef struct drx_offer {
    const drx_cost_row *row; /* NULL for none */
    uint64_t groups;
    uint32_t depth, variant;
    uint32_t overridden; /* how many of the row's knobs DRX_TUNE sets otherwise */
    double ns;
} drx_offer;

typedef struct drx_choice {
    drx_planner *planner;
    drx_kind kind;
    uint32_t next;
    const drx_cost_row *row;
    drx_offer best;
} drx_choice;

static inline drx_choice drx_choice_start(drx_planner *planner, drx_kind kind)
{
    return (drx_choice){.planner = planner, .kind = kind};
}

/* Moves to the next candidate; false past the last. */
bool drx_choice_next(drx_choice *choice);

/* DRX_TUNE's value, else the candidate's, else `otherwise`. */
uint32_t drx_choice_knob(const drx_choice *choice, drx_knob knob, uint32_t otherwise);

/* Offers one way to use the candidate: a dispatch of `groups` that each loop over `depth`, and
 * `extra_ns` of other work. `variant` is the caller's own number for it, such as a split of k. */
void drx_choice_offer(drx_choice *choice, uint64_t groups, uint32_t depth, double extra_ns,
                      uint32_t variant);

/* Moves to the candidate of `choice->best`: of the offers that agree most with DRX_TUNE, the
 * quickest. False where there was none. */
bool drx_choice_end(drx_choice *choice);

/* The time of a dispatch that only reads and writes `bytes` in all, with its barrier. */
double drx_memory_ns(drx_planner *planner, uint64_t bytes);

/* What counts as one group in the rows of DRX_KIND_MEMORY. */
enum { DRX_MEMORY_GROUP_BYTES = 64 << 10 };

/* The device's, or a guess where its driver does not say. */
uint32_t drx_compute_units(const drx_device_info *device);

#endif
