#include "dialects/scope.h"

#include "parser/table.h"

#include <ctype.h>
#include <string.h>

/* Every table that a scope has made, until scopes_release(). */
static struct made {
    struct lh_table *table;
    struct made *next;
} *tables;

void *scope_find(const struct scope *scope, const char *key)
{
    return scope->table ? table_get(scope->table, key) : NULL;
}

void scope_add(struct scope *scope, const char *key, const void *value)
{
    if (!scope->table) {
        struct made *made = pool_alloc(1, sizeof *made);
        scope->table = allocated(lh_kchar_table_new(16, NULL));
        *made = (struct made){scope->table, tables};
        tables = made;
    }
    table_put(scope->table, key, value);
}

void scopes_release(void)
{
    for (; tables; tables = tables->next)
        lh_table_free(tables->table);
}

/** What is left of a name when the language compares it. */
static const char *key_of(const struct naming *naming, const char *name)
{
    if (naming->comparison == CASE_MATTERS)
        return name;
    bool is_nim = naming->comparison == CASE_AS_NIM;
    char *key = pool_alloc(strlen(name) + 1, 1), *end = key;
    for (const char *c = name; *c; c++)
        if (is_nim && c == name)
            *end++ = *c;
        else if (!is_nim || *c != '_')
            *end++ = (char)tolower((unsigned char)*c);
    return key;
}

static bool is_listed(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; at && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/** C allows "$" and letters beyond ASCII, and some of the languages do not. */
static const char *in_ascii(const char *name)
{
    size_t length = 0;
    while (name[length] == '_' || (name[length] > 0 && isalnum((unsigned char)name[length])))
        length++;
    if (!name[length])
        return name;
    return pool_format("%.*sx%02X%s", (int)length, name, (unsigned char)name[length],
                       in_ascii(name + length + 1));
}

bool scope_has_name(const struct scope *scope, const struct naming *naming, const char *name)
{
    return scope_find(scope, key_of(naming, name)) != NULL;
}

static const char *claim(struct scope *scope, const struct naming *naming, const char *name,
                         const struct scope *avoided, bool is_global)
{
    const char *stem = naming->adapt ? naming->adapt(in_ascii(name)) : in_ascii(name);
    for (unsigned round = 0;; round++) {
        name = round == 0 ? stem : pool_format(round == 1 ? "%s_" : "%s_%u", stem, round);
        const char *key = key_of(naming, name);
        if (scope_find(scope, key) || (avoided && scope_find(avoided, key)) ||
            is_listed(naming->forbidden, key) ||
            (is_global && is_listed(naming->forbidden_globals, key)))
            continue;
        scope_add(scope, key, scope);
        return is_listed(naming->keywords, key) ? fill(naming->escape, name) : name;
    }
}

const char *scope_claim_member(struct scope *scope, const struct naming *naming, const char *name,
                               const struct scope *avoided)
{
    return claim(scope, naming, name, avoided, avoided != NULL);
}

const char *scope_claim_global(struct scope *scope, const struct naming *naming, const char *name)
{
    return claim(scope, naming, name, NULL, true);
}

/** Gives the length of the result, and writes it too unless `out` is NULL. */
static size_t expand(char *out, const char *const texts[4])
{
    size_t length = 0;
    for (const char *c = texts[0]; *c; c++) {
        bool is_slot = c[0] == '%' && c[1] >= '1' && c[1] <= '3';
        const char *piece = is_slot ? texts[*++c - '0'] : c;
        size_t size = !is_slot ? 1 : piece ? strlen(piece) : 0;
        for (size_t i = 0; out && i < size; i++)
            out[length + i] = piece[i];
        length += size;
    }
    return length;
}

const char *fill_from(const char *const template_and_texts[4])
{
    char *text = pool_alloc(expand(NULL, template_and_texts) + 1, 1);
    expand(text, template_and_texts);
    return text;
}
