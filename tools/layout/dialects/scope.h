/* Sets of names, and the choice of a name that a language accepts. */
#ifndef LAYOUT_DIALECTS_SCOPE_H
#define LAYOUT_DIALECTS_SCOPE_H

#include "dialects/language.h"

/** A hash table from text to pointers. It starts zeroed. */
struct scope {
    struct lh_table *table;
};

void *scope_find(const struct scope *scope, const char *key);

/** `key` is new, and is kept, not copied. */
void scope_add(struct scope *scope, const char *key, const void *value);

/** Ends every scope. It comes before the pool is rewound. */
void scopes_release(void);

/** Whether the language would take `name` for one that was claimed in `scope`. */
bool scope_has_name(const struct scope *scope, const struct naming *naming, const char *name);

/**
 * Claims the first free name of NAME, NAME_, NAME_2, NAME_3 and so on, and gives it as code must
 * spell it. `avoided` holds more names that are not free, and may be NULL.
 */
const char *scope_claim_member(struct scope *scope, const struct naming *naming, const char *name,
                               const struct scope *avoided);
const char *scope_claim_global(struct scope *scope, const struct naming *naming, const char *name);

/** Puts texts in place of %1, %2 and %3. Those not given are empty. */
#define fill(...) fill_from((const char *[4]){__VA_ARGS__})
const char *fill_from(const char *const template_and_texts[4]);

#endif
