#include "ml/tune/choice.h"

#include <math.h>

uint32_t drx_compute_units(const drx_device_info *device)
{
    if (device->compute_units)
        return device->compute_units;
    return device->kind == DRX_DEVICE_INTEGRATED ? 8 : 64;
}

bool drx_choice_next(drx_choice *choice)
{
    const drx_planner *planner = choice->planner;
    const drx_costs *costs = planner->costs ? planner->costs : drx_costs_shipped(planner->device);
    choice->row = NULL;
    while (!choice->row && choice->next < costs->count) {
        const drx_cost_row *row = &costs->rows[choice->next++];
        if (row->kind == choice->kind)
            choice->row = row;
    }
    return choice->row != NULL;
}

uint32_t drx_choice_knob(const drx_choice *choice, drx_knob knob, uint32_t otherwise)
{
    for (uint32_t i = 0; choice->row && i < choice->row->knob_count; i++)
        if (choice->row->knobs[i].knob == knob)
            otherwise = choice->row->knobs[i].value;
    return drx_tuning_get(choice->planner->tuning, knob, otherwise);
}

/* A row that was measured here keeps its own count, which another release may have guessed. */
static uint32_t units_of(const drx_device_info *device, const drx_cost_row *row)
{
    return row->source == DRX_TUNING_MEASURED && row->units ? row->units
                                                            : drx_compute_units(device);
}

/* Once every unit has a group, the busiest one sets the time. */
static double load_of(const drx_device_info *device, const drx_cost_row *row, uint64_t groups)
{
    double load = (double)groups / units_of(device, row);
    return load > 1 && units_of(device, row) == device->compute_units ? ceil(load) : load;
}

void drx_choice_offer(drx_choice *choice, uint64_t groups, uint32_t depth, double extra_ns,
                      uint32_t variant)
{
    const drx_cost_row *row = choice->row;
    drx_offer offer = {.row = row, .groups = groups, .depth = depth, .variant = variant};
    offer.ns =
        drx_cost_row_ns(row, load_of(choice->planner->device, row, groups), depth) + extra_ns;
    for (const drx_setting *own = row->knobs; own < row->knobs + row->knob_count; own++)
        offer.overridden +=
            drx_tuning_get(choice->planner->tuning, own->knob, own->value) != own->value;

    const drx_offer *best = &choice->best;
    if (!best->row || offer.overridden < best->overridden ||
        (offer.overridden == best->overridden && offer.ns < best->ns))
        choice->best = offer;
}

bool drx_choice_end(drx_choice *choice)
{
    choice->row = choice->best.row;
    if (choice->row && choice->planner->taken)
        *choice->planner->taken = choice->best;
    return choice->row != NULL;
}

double drx_memory_ns(drx_planner *planner, uint64_t bytes)
{
    drx_choice choice = drx_choice_start(planner, DRX_KIND_MEMORY);
    if (!drx_choice_next(&choice))
        return 0;
    double groups = (double)bytes / (double)DRX_MEMORY_GROUP_BYTES;
    return drx_cost_row_ns(choice.row, groups / units_of(planner->device, choice.row), 0);
}
