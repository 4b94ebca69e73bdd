/* The parts of the site's writer. */
#ifndef LAYOUT_PAGES_SITE_H
#define LAYOUT_PAGES_SITE_H

#include "pages/content.h"

/** The page of a record or of an enum, in the folder `types`. */
struct page {
    const struct record *record;
    const struct enumeration *enumeration;
    const char *name, *scope, *header, *description;
    const char *file; /* needs no escaping, and is unique in any letter case */
    struct user *users;
};

/** One of the pages with a field of some type, by value or not. They are in order of name. */
struct user {
    const struct page *page;
    struct user *next;
};

/** Every page of a site, in order of name. */
struct catalog {
    struct page *pages;
    size_t count;
    struct page **of_record, **of_enumeration; /* by index; NULL for a type with no page */
};

struct catalog catalog_of(const struct model *model);

/** The page of the type behind any typedefs, arrays and pointers, or NULL. */
struct page *catalog_find_type(const struct catalog *catalog, const struct type *type);

/** The page named by the first `length` bytes of `name`, or NULL. */
const struct page *catalog_find_name(const struct catalog *catalog, const char *name,
                                     size_t length);

/** `text` in ASCII letters, digits, "_" and "-", for a file's name or an anchor. */
char *plain_name(const char *text);

/** A file of the site that is being written. */
struct html {
    FILE *out;
    const struct pages *pages;
    const struct catalog *catalog;
    const struct page *page; /* NULL outside the folder `types` */
};

/**
 * Writes markup. Nothing that is put into it can become markup, in an element or in an attribute
 * between double quotes:
 *
 *   %s  text               %w  an English word, to be given in the locale's language
 *   %u  a uint64_t         %b  a name, which may break across lines after "_" or "."
 *   %p  a page's address   %d  a description, in which the names of pages are links
 *
 * %b and %d write elements, so they do not belong in an attribute.
 */
void html_print(const struct html *html, const char *markup, ...);

/** What stands around the content of every page. */
void html_begin(const struct html *html);
void html_end(const struct html *html);

void html_write_type(const struct html *html);
void html_write_byte_maps(const struct html *html, const struct table *table);
void html_write_index(const struct html *html);
void html_write_search_data(const struct html *html);

/** The colour that a line has in the table and in the maps, from 0 up. */
static inline uint64_t line_hue(const struct line *line)
{
    return line->number % 6;
}

#endif
