/* A set of headers parsed for each target, and the records and enums that it declares. */
#ifndef LAYOUT_SOURCE_H
#define LAYOUT_SOURCE_H

#include "parser/parser.h"
#include "parser/search.h"

#include <clang-c/Index.h>
#include <string.h>

enum entry_kind { ENTRY_STRUCT, ENTRY_UNION, ENTRY_ENUM };

struct alias {
    const char *name;
    target_set targets;
};

/** One record or enum across the targets. It joins the model when something needs it. */
struct entry {
    struct source *source;
    enum entry_kind kind;
    const char *key;  /* what makes it the same on each target */
    const char *name; /* under a parent, the part after the parent's name */
    const char *scope, *spelling;
    const char *path; /* of the file that defines it */
    struct alias *aliases;
    size_t alias_count;
    const struct entry *parent;
    bool is_unnamed, is_anonymous, is_selected;

    target_set targets;
    CXCursor declarations[TARGET_COUNT];
    CXType types[TARGET_COUNT]; /* the naming typedef where there is one: it may add alignment */

    struct record *record;
    struct enumeration *enumeration;
};

struct source {
    struct words headers; /* as named */
    target_set targets;
    CXIndex indexes[TARGET_COUNT];
    CXTranslationUnit units[TARGET_COUNT];

    struct entry **entries; /* those at file scope come first, in the headers' order */
    size_t entry_count;
    struct lh_table *by_key, *by_name, *by_cursor;
};

/** Parses and indexes. False after reporting clang's errors. Close the source in either case. */
bool source_open(struct source *source, const struct words *headers, const struct request *request);
void source_close(struct source *source);

/** The paths of the files that were read because of the header with this name. Free the table. */
struct lh_table *source_files_under(const struct source *source, const char *name);

void source_index(struct source *source);

/** The entry of a record's or enum's declaration, or NULL if it has no name and no field uses it.
 */
struct entry *entry_find(const struct source *source, CXCursor declaration);

/** Makes or extends the entry of a type that only its field, `name` of `parent`, identifies. */
struct entry *entry_add_member(const struct entry *parent, const char *name, CXCursor declaration,
                               enum target target);

/** The file that holds a place, or "". */
const char *path_of(CXSourceLocation location);
unsigned line_of(CXSourceLocation location);

/** Moves libclang's string to the pool. */
const char *text_of(CXString string);

/** The cursor's identifier, or NULL. */
const char *name_of(CXCursor cursor);

/** The namespaces and classes around a declaration, or NULL. */
const char *scope_of(CXCursor cursor);

/** The comment just before or after a declaration, as one line of UTF-8; or NULL. */
const char *comment_of(CXCursor cursor);

static inline const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline const char *qualified(const char *scope, const char *name)
{
    return scope ? pool_format("%s::%s", scope, name) : name;
}

#endif
