#include "ml/graph/packing.h"

#include <stdlib.h>
#include <string.h>

static int largest_first(const void *first, const void *second)
{
    const drx_lease *a = first, *b = second;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return a->owner < b->owner ? -1 : a->owner > b->owner;
}

/* `placed` is in the order of its offsets. */
static uint64_t lowest_gap(const drx_lease *placed, size_t count, const drx_lease *lease)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < count && placed[i].offset < offset + lease->size; i++)
        if (placed[i].first <= lease->last && lease->first <= placed[i].last)
            offset = DRX_MAX(offset, placed[i].offset + placed[i].size);
    return offset;
}

/* Small blocks then fill the gaps between large ones, and never push those apart. */
uint64_t drx_leases_pack(drx_lease *leases, size_t count)
{
    qsort(leases, count, sizeof *leases, largest_first);
    uint64_t end = 0;
    for (size_t placed = 0; placed < count; placed++) {
        drx_lease lease = leases[placed];
        lease.offset = lowest_gap(leases, placed, &lease);
        size_t at = placed;
        while (at > 0 && leases[at - 1].offset > lease.offset)
            at--;
        memmove(&leases[at + 1], &leases[at], (placed - at) * sizeof *leases);
        leases[at] = lease;
        end = DRX_MAX(end, lease.offset + lease.size);
    }
    return end;
}
