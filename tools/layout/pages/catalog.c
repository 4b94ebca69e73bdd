/* Which types get a page, what its file is called, and which pages link to it. */
#include "formats/json.h"
#include "pages/site.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room for a folder within the 260 characters of a path on Windows. */
enum { LONGEST_STEM = 120 };

char *plain_name(const char *text)
{
    char *name = pool_alloc(LONGEST_STEM + sizeof "-ff", 1);
    for (char *end = name; *text && end < name + LONGEST_STEM; text++) {
        unsigned char c = (unsigned char)*text;
        bool is_plain = c < 0x80 && (isalnum(c) || c == '_');
        end += snprintf(end, sizeof "-ff", is_plain ? "%c" : "-%02x", c);
    }
    return name;
}

/* Windows keeps these names for devices, whatever their extension. */
static bool is_device(const char *lower)
{
    if (strlen(lower) == 4 && isdigit((unsigned char)lower[3]))
        return strncmp(lower, "com", 3) == 0 || strncmp(lower, "lpt", 3) == 0;
    return strlen(lower) == 3 && strstr("con prn aux nul", lower);
}

/* POINT and Point must not share a file on Windows or macOS. No plain name holds "--". */
static void name_files(const struct catalog *catalog)
{
    json_object *uses = allocated(json_object_new_object());
    for (size_t i = 0; i < catalog->count; i++) {
        const char *stem = plain_name(catalog->pages[i].name);
        const char *lower = lower_case(stem);
        uint64_t use = json_object_get_uint64(json_object_object_get(uses, lower)) + 1;
        json_put_number(uses, lower, use);
        catalog->pages[i].file = use > 1 || is_device(lower)
                                     ? pool_format("%s--%" PRIu64 ".html", stem, use)
                                     : pool_format("%s.html", stem);
    }
    json_object_put(uses);
}

/* A type with no name is shown in its parent's table, unless an array or a pointer hides it. */
static const bool *find_hidden_records(const struct model *model)
{
    bool *is_hidden = pool_alloc(model->record_count, sizeof *is_hidden);
    for (size_t i = 0; i < model->record_count; i++) {
        const struct record *record = model->records[i];
        for (size_t k = 0; k < record->field_count; k++) {
            const struct type *type = type_resolve(record->fields[k].type);
            const struct type *behind = type_behind(type);
            if (behind->record && behind != type)
                is_hidden[behind->record->index] = true;
        }
    }
    return is_hidden;
}

static void list_pages(struct catalog *catalog, const struct model *model)
{
    const bool *is_hidden = find_hidden_records(model);
    catalog->pages =
        pool_alloc(model->record_count + model->enumeration_count, sizeof(struct page));
    for (size_t i = 0; i < model->record_count; i++) {
        const struct record *r = model->records[i];
        if (!r->is_opaque && (!r->parent || is_hidden[r->index]))
            catalog->pages[catalog->count++] =
                (struct page){r, NULL, r->name, r->scope, r->header, .description = r->description};
    }
    for (size_t i = 0; i < model->enumeration_count; i++) {
        const struct enumeration *e = model->enumerations[i];
        catalog->pages[catalog->count++] =
            (struct page){NULL, e, e->name, e->scope, e->header, .description = e->description};
    }
}

static void add_user(const struct catalog *catalog, const struct page *user,
                     const struct record *record)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const struct type *type = record->fields[i].type;
        struct page *used = catalog_find_type(catalog, type);
        const struct record *inner = type_resolve(type)->record;
        if (!used && inner) {
            add_user(catalog, user, inner);
        } else if (used && used != user && !(used->users && used->users->page == user)) {
            struct user *first = pool_alloc(1, sizeof *first);
            *first = (struct user){user, used->users};
            used->users = first;
        }
    }
}

static int compare_pages(const void *a, const void *b)
{
    return strcmp(((const struct page *)a)->name, ((const struct page *)b)->name);
}

struct catalog catalog_of(const struct model *model)
{
    struct catalog catalog = {
        .of_record = pool_alloc(model->record_count, sizeof(struct page *)),
        .of_enumeration = pool_alloc(model->enumeration_count, sizeof(struct page *)),
    };
    list_pages(&catalog, model);
    qsort(catalog.pages, catalog.count, sizeof *catalog.pages, compare_pages);
    name_files(&catalog);
    for (struct page *page = catalog.pages; page < catalog.pages + catalog.count; page++) {
        if (page->record)
            catalog.of_record[page->record->index] = page;
        else
            catalog.of_enumeration[page->enumeration->index] = page;
    }
    for (size_t i = catalog.count; i-- > 0;) {
        if (catalog.pages[i].record)
            add_user(&catalog, &catalog.pages[i], catalog.pages[i].record);
    }
    return catalog;
}

struct page *catalog_find_type(const struct catalog *catalog, const struct type *type)
{
    type = type_behind(type);
    if (type->kind == TYPE_RECORD)
        return catalog->of_record[type->record->index];
    return type->kind == TYPE_ENUM ? catalog->of_enumeration[type->enumeration->index] : NULL;
}

const struct page *catalog_find_name(const struct catalog *catalog, const char *name, size_t length)
{
    const struct page key = {.name = pool_format("%.*s", (int)length, name)};
    return bsearch(&key, catalog->pages, catalog->count, sizeof key, compare_pages);
}
