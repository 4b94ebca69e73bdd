/* What a page says, whichever format shows it. Text is plain, and lives in the pool. */
#ifndef LAYOUT_PAGES_CONTENT_H
#define LAYOUT_PAGES_CONTENT_H

#include "pages/pages.h"

/* The notes under a table, for pages_word(). */
#define BYTES_NOTE "Offsets and sizes are in bytes."
#define BITS_NOTE "A bitfield's offset is BYTE:BIT, counting from the least significant bit."

/** A stretch of the outermost record on one target. */
struct span {
    uint64_t offset, size; /* for bits, those of their storage unit */
    unsigned bit_offset, bit_width;
};

/** A line of a record's table: a field, or padding on the targets that have some there. */
struct line {
    const struct field *field; /* NULL for padding */
    const char *path;          /* as a row's */
    const char *label;         /* the path, or words in brackets */
    unsigned depth;
    size_t number; /* counts the fields that are no group */
    bool is_group; /* its members follow it */
    target_set targets;
    struct span at[TARGET_COUNT];
};

struct table {
    struct line *lines;
    size_t count;
    bool has_bits, has_descriptions;
};

struct table table_of(const struct record *record, enum locale locale);

/** "48", or "48:24" for bits. */
const char *span_offset_text(const struct span *span);

/** "8", or "24 bits". */
const char *span_size_text(const struct span *span, enum locale locale);

/** "1 byte", "80 bytes". */
const char *bytes_text(uint64_t count, enum locale locale);

/** "struct" or "union". */
const char *kind_text(const struct record *record, enum locale locale);

/** The type that is left behind typedefs, arrays and pointers. */
const struct type *type_behind(const struct type *type);

/** The record's definition in a dialect, which the caller frees. */
char *definition_text(const struct pages *pages, const struct dialect *dialect,
                      const struct record *record);

/** The name of a locale in HTML and in files of descriptions. */
static inline const char *locale_code(enum locale locale)
{
    return locale == LOCALE_JA ? "ja" : "en";
}

/** What to call a link to `address`. */
const char *link_title(const char *address, enum locale locale);

/** As pages_link(). */
const char *enumeration_link(const struct enumeration *enumeration, enum locale locale);

/** Not every type in Microsoft's headers has a page, so this searches for it. NULL for others. */
const char *search_link(const char *name, const char *header, enum locale locale);

#endif
