#include "parser/table.h"

#include <string.h>

/* The capacity is the count rounded up to a power of two. */
void *grown(void *items, size_t count, size_t item_size)
{
    if (count & (count - 1))
        return items;
    void *larger = pool_alloc(count ? count * 2 : 1, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}
