/* An enum's integer and values, across the targets. */
#include "parser/build.h"

#include <string.h>

struct enum_walk {
    struct enumeration *enumeration;
    enum target target;
    size_t next; /* the enumerator that this target is likely to have next */
};

static int64_t value_of(CXCursor constant, const struct type *integer)
{
    unsigned spare = 64 - 8 * (unsigned)integer->size[first_target(integer->targets)];
    uint64_t bits = clang_getEnumConstantDeclUnsignedValue(constant) << spare;
    return integer->is_signed ? (int64_t)bits >> spare : (int64_t)(bits >> spare);
}

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent, CXClientData user)
{
    (void)parent;
    struct enum_walk *walk = user;
    struct enumeration *enumeration = walk->enumeration;
    if (cursor.kind != CXCursor_EnumConstantDecl)
        return CXChildVisit_Continue;

    struct enumerator found = {.name = text_of(clang_getCursorSpelling(cursor)),
                               .value = value_of(cursor, enumeration->integer)};
    size_t count = enumeration->enumerator_count;
    size_t i = walk->target == first_target(enumeration->targets) ? count : 0;
    for (; i < count; i++) {
        const struct enumerator *known = &enumeration->enumerators[(walk->next + i) % count];
        if (known->value == found.value && strcmp(known->name, found.name) == 0)
            break;
    }
    size_t index = i < count ? (walk->next + i) % count : count;
    if (index == count) {
        found.description = comment_of(cursor);
        APPEND(enumeration->enumerators, enumeration->enumerator_count, found);
    }
    enumeration->enumerators[index].targets |= 1U << walk->target;
    walk->next = index + 1;
    return CXChildVisit_Continue;
}

/* Linux makes an enum unsigned if it can, and Windows signed. The model follows Windows. */
static void prefer_signed(const struct enumeration *enumeration, struct type *integer,
                          CXCursor declaration)
{
    if (integer->is_signed || strcmp(integer->name, "unsigned int") != 0)
        return;
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        if (enumeration->enumerators[i].value > INT32_MAX)
            return;
    }
    const char *text = text_of(clang_getCursorPrettyPrinted(declaration, NULL));
    if (text[strcspn(text, ":{")] != ':') {
        integer->is_signed = true;
        integer->name = "int";
    }
}

void build_enumeration(const struct entry *entry)
{
    struct enumeration *enumeration = entry->enumeration;
    enum target first = first_target(entry->targets);
    CXCursor declaration = entry->declarations[first];
    struct type *integer = type_of_integer(clang_getEnumDeclIntegerType(declaration), first);
    integer->targets = enumeration->targets = entry->targets;
    integer->is_character = false;
    enumeration->integer = integer;
    enumeration->scope = entry->scope;
    enumeration->header = file_name(entry->path);
    enumeration->description = entry->parent ? NULL : comment_of(declaration);
    enumeration->is_unnamed = entry->is_unnamed;
    enumeration->is_scoped = clang_EnumDecl_isScoped(declaration);
    EACH_TARGET (t, entry->targets) {
        integer->size[t] = integer->size[first];
        integer->align[t] = (uint64_t)clang_Type_getAlignOf(entry->types[t]);
        struct enum_walk walk = {enumeration, t, 0};
        clang_visitChildren(entry->declarations[t], add_enumerator, &walk);
    }
    prefer_signed(enumeration, integer, declaration);
}
