/* A record's data members on one target, with what C++ adds to them. */
#include "parser/build.h"

#include <string.h>

struct gathering {
    struct member *members;
    size_t count;
    bool has_virtual_base;
};

/* The class whose members are being gathered: the record itself or a base. */
struct level {
    struct gathering *gathering;
    CXCursor record;
    uint64_t bit_offset;
    bool is_polymorphic, inherits_vtable;
};

static bool gather(struct gathering *gathering, CXCursor record, uint64_t bit_offset);

static enum CXVisitorResult add_field(CXCursor field, CXClientData user)
{
    struct level *level = user;
    int width = clang_getFieldDeclBitWidth(field);
    struct member member = {
        .name = name_of(field),
        .cursor = field,
        .bit_offset = level->bit_offset + (uint64_t)clang_Cursor_getOffsetOfField(field),
        .bit_width = width < 0 ? 0 : (unsigned)width,
    };
    if (width != 0)
        APPEND(level->gathering->members, level->gathering->count, member);
    return CXVisit_Continue;
}

static enum CXVisitorResult add_base(CXCursor base, CXClientData user)
{
    struct level *level = user;
    if (clang_isVirtualBase(base)) {
        level->gathering->has_virtual_base = true;
        return CXVisit_Break;
    }
    CXCursor record = clang_getTypeDeclaration(clang_getCanonicalType(clang_getCursorType(base)));
    uint64_t offset = level->bit_offset + (uint64_t)clang_getOffsetOfBase(level->record, base);
    level->inherits_vtable |= gather(level->gathering, record, offset);
    return CXVisit_Continue;
}

static enum CXVisitorResult find_virtual(CXCursor method, CXClientData user)
{
    struct level *level = user;
    level->is_polymorphic = clang_CXXMethod_isVirtual(method);
    return level->is_polymorphic ? CXVisit_Break : CXVisit_Continue;
}

/* Gives whether the class has a vtable. */
static bool gather(struct gathering *gathering, CXCursor record, uint64_t bit_offset)
{
    struct level level = {.gathering = gathering, .record = record, .bit_offset = bit_offset};
    CXType type = clang_getCursorType(record);
    clang_visitCXXBaseClasses(type, add_base, &level);
    clang_visitCXXMethods(type, find_virtual, &level);
    if (level.is_polymorphic && !level.inherits_vtable) {
        struct member pointer = {
            .name = "lpVtbl", .cursor = clang_getNullCursor(), .bit_offset = bit_offset};
        APPEND(gathering->members, gathering->count, pointer);
    }
    clang_Type_visitFields(type, add_field, &level);
    return level.is_polymorphic || level.inherits_vtable;
}

/* Compilers move a base that has a vtable to the front. The sort is stable. */
static void sort_by_offset(struct member *members, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct member member = members[i];
        size_t place = i;
        for (; place && members[place - 1].bit_offset > member.bit_offset; place--)
            members[place] = members[place - 1];
        members[place] = member;
    }
}

/* Where a name comes twice, the last member keeps it: the derived class's hides its base's. */
static void rename_hidden(struct member *members, size_t count)
{
    struct lh_table *taken = table_of_names();
    for (size_t i = count; i--;) {
        struct member *member = &members[i];
        if (!member->name)
            continue;
        while (table_get(taken, member->name))
            member->name = pool_format("base_%s", member->name);
        table_put(taken, member->name, member);
    }
    lh_table_free(taken);
}

struct member *members_of(CXCursor record, size_t *count)
{
    struct gathering gathering = {0};
    gather(&gathering, record, 0);
    sort_by_offset(gathering.members, gathering.count);
    rename_hidden(gathering.members, gathering.count);
    *count = gathering.count;
    return gathering.members;
}

static enum opacity opacity_on(const struct entry *entry, enum target target)
{
    if (clang_Type_getSizeOf(entry->types[target]) < 0)
        return OPAQUE_UNDEFINED;
    struct gathering gathering = {0};
    gather(&gathering, entry->declarations[target], 0);
    if (gathering.has_virtual_base)
        return OPAQUE_VIRTUAL_BASE;

    const char *only =
        gathering.count == 1 && gathering.members->name ? gathering.members->name : "";
    size_t length = strlen(entry->name);
    if (strcmp(only, "unused") == 0 && length > 2 && strcmp(entry->name + length - 2, "__") == 0)
        return OPAQUE_HANDLE;
    return strcmp(only, "lpVtbl") == 0 ? OPAQUE_INTERFACE : OPAQUE_NOT;
}

enum opacity entry_opacity(const struct entry *entry, target_set *defined)
{
    enum opacity opacity = OPAQUE_NOT;
    *defined = 0;
    EACH_TARGET (t, entry->targets) {
        opacity = opacity_on(entry, t);
        *defined |= (unsigned)(opacity == OPAQUE_NOT) << t;
    }
    return *defined ? OPAQUE_NOT : opacity;
}
