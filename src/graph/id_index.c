#include "graph/id_index.h"

#include <stdlib.h>
#include <string.h>

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_id(drx_node_id id, const char *name, uint64_t array_index)
{
    int order = strcmp(id.name, name);
    return order ? order : compare_numbers(id.index, array_index);
}

static int compare_entries(const void *first, const void *second)
{
    const drx_id_entry *a = first, *b = second;
    int order = compare_id(a->id, b->id.name, b->id.index);
    return order ? order : compare_numbers(a->item, b->item);
}

void drx_ids_sort(drx_id_index *index)
{
    if (index->count)
        qsort(index->items, index->count, sizeof *index->items, compare_entries);
}

static size_t count_before(const drx_id_index *index, const char *name, uint64_t array_index)
{
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_id(index->items[middle].id, name, array_index) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

drx_id_range drx_ids_find(const drx_id_index *index, drx_node_id first, uint64_t span)
{
    size_t start = count_before(index, first.name, first.index);
    size_t end = count_before(index, first.name, first.index + span);
    return (drx_id_range){start < end ? &index->items[start] : NULL, (uint32_t)(end - start)};
}

uint32_t drx_ids_first(const drx_id_index *index, drx_node_id id)
{
    drx_id_range found = drx_ids_find(index, id, 1);
    return found.entries ? found.entries->item : DRX_NO_INDEX;
}

static int compare_items(const void *a, const void *b)
{
    return compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

void drx_items_sort(uint32_t *items, size_t count)
{
    if (count)
        qsort(items, count, sizeof *items, compare_items);
}
