/* A growing list and a hash table, both of pointers. */
#ifndef LAYOUT_TABLE_H
#define LAYOUT_TABLE_H

#include "common/options.h"

#include <json-c/linkhash.h>

/** Makes room in the pool for one more after `count` items, and gives the array's new place. */
void *grown(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

#define APPEND(items, count, item)                                                                 \
    ((items) = grown((void *)(items), count, sizeof *(items)), (items)[(count)++] = (item))

static inline void words_add(struct words *words, const char *word)
{
    APPEND(words->items, words->count, word);
}

/* A table does not copy its keys. */

static inline void *table_get(struct lh_table *table, const void *key)
{
    void *value = NULL;
    lh_table_lookup_ex(table, key, &value);
    return value;
}

static inline void table_put(struct lh_table *table, const void *key, const void *value)
{
    allocated(lh_table_insert(table, key, value) == 0 ? table : NULL);
}

static inline struct lh_table *table_of_names(void)
{
    return allocated(lh_kchar_table_new(256, NULL));
}

#endif
