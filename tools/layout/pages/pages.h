/* The reference pages: their words, descriptions and links, as Markdown or as a site. */
#ifndef LAYOUT_PAGES_H
#define LAYOUT_PAGES_H

#include "dialects/dialects.h"

enum locale { LOCALE_EN, LOCALE_JA };

/** What to show: a page for each of the model's selected records. */
struct pages {
    const struct model *model;
    enum locale locale;
    const struct dialect *const *dialects; /* those of --lang, or all */
    size_t dialect_count;
};

/** A word of the pages, given in English, in the locale's language. */
const char *pages_word(enum locale locale, const char *english);

/**
 * Sets descriptions in the model, which holds the header's comments: the shipped ones, then those
 * of the user's file at `path`, which may be NULL. False after reporting a fault in that file.
 */
bool pages_describe(struct model *model, enum locale locale, const char *path);

/** The address of Microsoft's page for the record, or NULL where it is not theirs. */
const char *pages_link(const struct record *record, enum locale locale);

void pages_write_markdown(FILE *out, const struct pages *pages);

/** Writes the site into `folder`, creating it if need be. False after reporting why not. */
bool pages_write_site(const char *folder, const struct pages *pages);

#endif
