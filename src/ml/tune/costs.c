#include "ml/tune/costs.h"

#include "base/os.h"

/* The value at `x` of the broken line through `count` points. */
static double interpolate(const uint32_t *xs, const double *ys, uint32_t count, double x)
{
    if (count < 2)
        return ys[0];
    uint32_t i = 1;
    while (i + 1 < count && x > xs[i])
        i++;
    /* More work is never quicker, whatever noise there was in the measurement. */
    double slope = DRX_MAX(ys[i] - ys[i - 1], 0) / (xs[i] - xs[i - 1]);
    return DRX_MAX(ys[i - 1] + slope * (x - xs[i - 1]), ys[0] / 2);
}

double drx_cost_row_ns(const drx_cost_row *row, double load, double depth)
{
    load = DRX_MAX(load, row->loads[0]);
    double by_depth[DRX_COST_MAX_DEPTHS] = {0};
    for (uint32_t d = 0; d < row->depth_count; d++) {
        double by_load[DRX_COST_MAX_LOADS] = {0};
        for (uint32_t i = 0; i < row->load_count; i++)
            by_load[i] = row->ns[d][i];
        by_depth[d] = interpolate(row->loads, by_load, row->load_count, load);
    }
    return interpolate(row->depths, by_depth, row->depth_count, depth);
}

void drx_costs_fill(drx_costs *costs, const drx_costs *from)
{
    for (drx_kind kind = 0; kind < DRX_KIND_COUNT; kind++) {
        uint32_t held = 0, offered = 0;
        for (uint32_t i = 0; i < costs->count; i++)
            held += costs->rows[i].kind == kind;
        for (uint32_t i = 0; i < from->count; i++)
            offered += from->rows[i].kind == kind;
        if (held || costs->count + offered > DRX_COST_MAX_ROWS)
            continue;
        for (uint32_t i = 0; i < from->count; i++)
            if (from->rows[i].kind == kind)
                costs->rows[costs->count++] = from->rows[i];
    }
}

extern const char drx_tuning_generic[], drx_tuning_hopper[];

/* The first class that holds a device is its own. The last holds all. */
static const struct {
    const char *name, *text;
    uint32_t vendor_id, first_device_id, last_device_id;
} classes[] = {
    {"hopper.tuning", drx_tuning_hopper, 0x10de, 0x2300, 0x23ff},
    {"generic.tuning", drx_tuning_generic, 0, 0, 0},
};

enum { GENERIC = DRX_COUNT(classes) - 1 };

static drx_costs shipped[DRX_COUNT(classes)];
static drx_once shipped_once = DRX_ONCE_INIT;

/* The tests see to it that each table is whole. */
static void read_shipped(void)
{
    for (size_t i = DRX_COUNT(classes); i-- > 0;) {
        (void)drx_costs_read(classes[i].text, strlen(classes[i].text), classes[i].name,
                             i == GENERIC ? DRX_TUNING_ESTIMATED : DRX_TUNING_SHIPPED, &shipped[i],
                             NULL);
        drx_costs_fill(&shipped[i], &shipped[GENERIC]);
    }
}

const drx_costs *drx_costs_generic(void)
{
    drx_call_once(&shipped_once, read_shipped);
    return &shipped[GENERIC];
}

const drx_costs *drx_costs_shipped(const drx_device_info *device)
{
    drx_call_once(&shipped_once, read_shipped);
    size_t i = 0;
    while (i != GENERIC && (device->vendor_id != classes[i].vendor_id ||
                            device->device_id < classes[i].first_device_id ||
                            device->device_id > classes[i].last_device_id))
        i++;
    return &shipped[i];
}
