/* Names each target's records and enums, and joins those that are the same across targets. */
#include "parser/source.h"

#include <string.h>

/* A record or enum on one target. */
struct declaration {
    CXCursor cursor;
    CXType type;
    const char *tag, *scope;
    const char *typedef_name; /* the one that it is known by */
    const char *derived_name; /* of a typedef for a pointer to it, or an array of it */
    struct words aliases;
};

struct walk {
    struct lh_table *by_cursor;
    struct declaration **declarations;
    size_t count;
};

static unsigned long hash_cursor(const void *cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static int same_cursor(const void *a, const void *b)
{
    return (int)clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b);
}

static struct lh_table *table_of_cursors(void)
{
    return allocated(lh_table_new(256, NULL, hash_cursor, same_cursor));
}

/* The one cursor that stands for a type, however often it is declared. */
static CXCursor identity(CXCursor cursor)
{
    CXCursor definition = clang_getCursorDefinition(cursor);
    return clang_Cursor_isNull(definition) ? clang_getCanonicalCursor(cursor) : definition;
}

static bool is_tag(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
           cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_EnumDecl;
}

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static struct declaration *declare(struct walk *walk, CXCursor cursor)
{
    cursor = identity(cursor);
    struct declaration *declaration = table_get(walk->by_cursor, &cursor);
    if (declaration)
        return declaration;
    declaration = pool_alloc(1, sizeof *declaration);
    declaration->cursor = cursor;
    declaration->type = clang_getCursorType(cursor);
    declaration->scope = scope_of(cursor);
    bool is_instance = clang_Type_getNumTemplateArguments(declaration->type) >= 0;
    declaration->tag = is_instance ? NULL : name_of(cursor);
    table_put(walk->by_cursor, &declaration->cursor, declaration);
    APPEND(walk->declarations, walk->count, declaration);
    return declaration;
}

/* `typedef struct _X X` names the type; `typedef X Y` and `using Y = X` give it another name. */
static bool gives_name(const struct declaration *declaration, CXCursor cursor, const char *name)
{
    if (!declaration->tag || same_text(name, declaration->tag))
        return true;
    if (declaration->typedef_name || !same_text(scope_of(cursor), declaration->scope))
        return false;
    const char *written =
        text_of(clang_getTypeSpelling(clang_getTypedefDeclUnderlyingType(cursor)));
    return strncmp(written, "struct ", 7) == 0 || strncmp(written, "union ", 6) == 0 ||
           strncmp(written, "enum ", 5) == 0;
}

static void add_typedef(struct walk *walk, CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    CXType core = type;
    while (core.kind == CXType_Pointer || core.kind == CXType_ConstantArray)
        core =
            core.kind == CXType_Pointer ? clang_getPointeeType(core) : clang_getElementType(core);
    const char *name =
        core.kind == CXType_Record || core.kind == CXType_Enum ? name_of(cursor) : NULL;
    if (!name)
        return;

    struct declaration *declaration = declare(walk, clang_getTypeDeclaration(core));
    if (core.kind != type.kind) {
        declaration->derived_name = declaration->derived_name ? declaration->derived_name : name;
        return;
    }
    words_add(&declaration->aliases, qualified(scope_of(cursor), name));
    if ((declaration->tag || !declaration->typedef_name) && !clang_isConstQualifiedType(type) &&
        gives_name(declaration, cursor, name)) {
        declaration->typedef_name = name;
        declaration->type = clang_getCursorType(cursor);
        declaration->scope = scope_of(cursor);
    }
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData walk)
{
    (void)parent;
    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec)
        return CXChildVisit_Recurse;
    if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl)
        add_typedef(walk, cursor);
    if (!is_tag(cursor))
        return CXChildVisit_Continue;
    declare(walk, cursor);
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* A struct and a union are different entries whatever their name, as are enums of two sizes. */
static struct entry *join(struct source *source, const char *name, CXCursor cursor,
                          enum target target)
{
    enum entry_kind kind = cursor.kind == CXCursor_EnumDecl    ? ENTRY_ENUM
                           : cursor.kind == CXCursor_UnionDecl ? ENTRY_UNION
                                                               : ENTRY_STRUCT;
    CXType type = clang_getCursorType(cursor);
    const char *key =
        pool_format("%s/%d/%lld", name, kind, kind == ENTRY_ENUM ? clang_Type_getSizeOf(type) : 0);
    struct entry *entry = NULL;
    while ((entry = table_get(source->by_key, key)) && has_target(entry->targets, target))
        key = pool_format("%s'", key);
    if (!entry) {
        entry = pool_alloc(1, sizeof *entry);
        *entry = (struct entry){.source = source, .kind = kind, .key = key};
        entry->path = path_of(clang_getCursorLocation(cursor));
        table_put(source->by_key, key, entry);
        APPEND(source->entries, source->entry_count, entry);
    }
    entry->targets |= 1U << target;
    entry->declarations[target] = cursor;
    entry->types[target] = type;
    table_put(source->by_cursor, &entry->declarations[target], entry);
    return entry;
}

static void add_alias(struct entry *entry, const char *name, enum target target)
{
    if (same_text(name, qualified(entry->scope, entry->name)))
        return;
    size_t i = 0;
    while (i < entry->alias_count && !same_text(entry->aliases[i].name, name))
        i++;
    if (i == entry->alias_count)
        APPEND(entry->aliases, entry->alias_count, ((struct alias){name, 0}));
    entry->aliases[i].targets |= 1U << target;
}

static void add_entry(struct source *source, const struct declaration *declaration,
                      enum target target)
{
    const char *name = declaration->typedef_name ? declaration->typedef_name : declaration->tag;
    bool is_unnamed = !name;
    if (is_unnamed && !declaration->derived_name)
        return;
    if (is_unnamed)
        name = pool_format("%s_Value", declaration->derived_name);

    const char *full_name = qualified(declaration->scope, name);
    struct entry *entry = join(source, full_name, declaration->cursor, target);
    entry->types[target] = declaration->type;
    if (!entry->name) {
        entry->name = name;
        entry->scope = declaration->scope;
        entry->is_unnamed = is_unnamed;
        if (declaration->typedef_name)
            entry->spelling = full_name;
        else if (!is_unnamed)
            entry->spelling = text_of(clang_getTypeSpelling(declaration->type));
        table_put(source->by_name, name, entry);
    }
    if (declaration->tag)
        add_alias(entry, qualified(declaration->scope, declaration->tag), target);
    for (size_t i = 0; i < declaration->aliases.count; i++)
        add_alias(entry, declaration->aliases.items[i], target);
}

void source_index(struct source *source)
{
    source->by_key = table_of_names();
    source->by_name = table_of_names();
    source->by_cursor = table_of_cursors();
    EACH_TARGET (t, source->targets) {
        struct walk walk = {.by_cursor = table_of_cursors()};
        clang_visitChildren(clang_getTranslationUnitCursor(source->units[t]), visit, &walk);
        for (size_t i = 0; i < walk.count; i++)
            add_entry(source, walk.declarations[i], t);
        lh_table_free(walk.by_cursor);
    }
}

struct entry *entry_find(const struct source *source, CXCursor declaration)
{
    declaration = identity(declaration);
    return table_get(source->by_cursor, &declaration);
}

struct entry *entry_add_member(const struct entry *parent, const char *name, CXCursor declaration,
                               enum target target)
{
    const char *key = pool_format("%s.%s", parent->key, name);
    struct entry *entry = join(parent->source, key, identity(declaration), target);
    entry->name = name;
    entry->scope = parent->scope;
    entry->parent = parent;
    entry->is_unnamed = true;
    entry->is_anonymous = clang_Cursor_isAnonymousRecordDecl(declaration);
    return entry;
}
