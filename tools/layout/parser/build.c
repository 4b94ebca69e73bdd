#include "parser/build.h"

#include <string.h>

void build_later(struct builder *builder, struct entry *entry)
{
    struct model *model = builder->model;
    if (entry->record || entry->enumeration)
        return;
    APPEND(builder->queue, builder->count, entry);
    if (entry->kind == ENTRY_ENUM) {
        entry->enumeration = pool_alloc(1, sizeof *entry->enumeration);
        entry->enumeration->index = model->enumeration_count;
        APPEND(model->enumerations, model->enumeration_count, entry->enumeration);
        return;
    }
    struct record *record = entry->record = pool_alloc(1, sizeof *record);
    enum opacity opacity = entry_opacity(entry, &record->targets);
    record->kind = entry->kind == ENTRY_UNION ? RECORD_UNION : RECORD_STRUCT;
    record->is_opaque = opacity != OPAQUE_NOT;
    record->is_interface = opacity == OPAQUE_INTERFACE;
    record->index = model->record_count;
    APPEND(model->records, model->record_count, record);
}

/* For a type with no name, where clang's text would hold a path and a line number. */
static const char *describe_unnamed(const struct type *type, const char *suffix)
{
    if (type->kind == TYPE_ARRAY)
        return describe_unnamed(
            type->inner, type->is_flexible ? pool_format("%s[]", suffix)
                                           : pool_format("%s[%" PRIu64 "]", suffix, type->count));
    if (type->kind == TYPE_POINTER)
        return describe_unnamed(type->inner, pool_format(" *%s", suffix));
    const char *keyword = type->kind == TYPE_ENUM              ? "enum"
                          : !type->record                      ? "function"
                          : type->record->kind == RECORD_UNION ? "union"
                                                               : "struct";
    return pool_format("%s%s%s", type->is_const ? "const " : "", keyword, suffix);
}

static struct field new_field(const struct member *member)
{
    struct field field = {
        .name = member->name, .type = member->type, .bit_width = member->bit_width};
    if (clang_Cursor_isNull(member->cursor)) {
        field.declared = "void *";
        return field;
    }
    field.declared = text_of(clang_getTypeSpelling(clang_getCursorType(member->cursor)));
    if (strstr(field.declared, "(unnamed") || strstr(field.declared, "(anonymous"))
        field.declared = describe_unnamed(member->type, "");
    field.description = comment_of(member->cursor);
    return field;
}

static bool is_form_of(const struct field *field, const struct member *member)
{
    bool same_name = field->name && member->name ? strcmp(field->name, member->name) == 0
                                                 : field->name == member->name;
    return same_name && field->bit_width == member->bit_width &&
           types_agree(field->type, member->type);
}

/* Adds one more target's members to the fields, keeping the order of both. */
static void merge_members(struct record *record, const struct member *members, size_t count,
                          enum target target)
{
    const struct field *old = record->fields;
    size_t old_count = record->field_count;
    size_t copied = 0;
    record->fields = pool_alloc(old_count + count, sizeof *record->fields);
    record->field_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t match = copied;
        while (match < old_count && !is_form_of(&old[match], &members[i]))
            match++;
        if (match == old_count)
            record->fields[record->field_count++] = new_field(&members[i]);
        while (match < old_count && copied <= match)
            record->fields[record->field_count++] = old[copied++];

        struct field *field = &record->fields[record->field_count - 1];
        if (field->targets)
            field->type = types_merge(field->type, members[i].type);
        field->targets |= 1U << target;
        field->at[target] = members[i].place;
    }
    while (copied < old_count)
        record->fields[record->field_count++] = old[copied++];
}

static void add_target(struct builder *builder, const struct entry *entry, enum target target)
{
    struct record *record = entry->record;
    CXType own = clang_getCursorType(entry->declarations[target]);
    record->size[target] = (uint64_t)clang_Type_getSizeOf(own);
    record->align[target] = (uint64_t)clang_Type_getAlignOf(entry->types[target]);
    if (record->size[target] % record->align[target])
        record->align[target] = (uint64_t)clang_Type_getAlignOf(own);

    size_t count = 0;
    struct member *members = members_of(entry->declarations[target], &count);
    unsigned anonymous = 0;
    for (size_t i = 0; i < count; i++) {
        struct member *member = &members[i];
        struct use use = {builder, entry, member->name, target};
        if (!member->name && !member->bit_width)
            anonymous++;
        if (!member->name)
            use.field = anonymous > 1 ? pool_format("Anonymous%u", anonymous) : "Anonymous";
        member->type = clang_Cursor_isNull(member->cursor)
                           ? type_of_void_pointer(target)
                           : type_convert_value(&use, clang_getCursorType(member->cursor));
    }
    members_place(members, count, record, target);
    merge_members(record, members, count, target);
}

static void build_record(struct builder *builder, const struct entry *entry)
{
    struct record *record = entry->record;
    record->scope = entry->scope;
    record->spelling = entry->spelling;
    record->header = file_name(entry->path);
    record->parent = entry->parent ? entry->parent->record : NULL;
    record->is_anonymous = entry->is_anonymous;
    if (entry->parent || record->is_opaque) /* a member's targets are known only now */
        record->targets = entry->targets;
    if (!entry->parent)
        record->description = comment_of(entry->declarations[first_target(record->targets)]);

    struct words aliases = {0};
    for (size_t i = 0; i < entry->alias_count; i++) {
        if (entry->aliases[i].targets == entry->targets)
            words_add(&aliases, entry->aliases[i].name);
    }
    record->aliases = aliases.items;
    record->alias_count = aliases.count;
    EACH_TARGET (t, record->is_opaque ? 0 : record->targets)
        add_target(builder, entry, t);
}

static const char *scoped_name(const struct entry *entry)
{
    char *name = pool_format("%s", qualified(entry->scope, entry->name));
    for (char *colons = strstr(name, "::"); colons; colons = strstr(colons, "::")) {
        memmove(colons, colons + 1, strlen(colons));
        *colons = '_';
    }
    return name;
}

static void give_name(const struct entry *entry, const char *wanted, struct lh_table *taken)
{
    const char *name = wanted;
    for (unsigned number = 2; table_get(taken, name); number++)
        name = pool_format("%s_%u", wanted, number);
    table_put(taken, name, entry);
    *(entry->record ? &entry->record->name : &entry->enumeration->name) = name;
}

/* The header's own names are given out before those that are made up. */
static void give_names(const struct builder *builder)
{
    struct lh_table *first = table_of_names();
    struct lh_table *shared = table_of_names();
    struct lh_table *taken = table_of_names();
    for (size_t i = 0; i < builder->count; i++) {
        const struct entry *entry = builder->queue[i];
        if (!entry->parent)
            table_put(table_get(first, entry->name) ? shared : first, entry->name, entry);
    }
    for (size_t i = 0; i < builder->count; i++) {
        const struct entry *entry = builder->queue[i];
        if (!entry->parent)
            give_name(entry, table_get(shared, entry->name) ? scoped_name(entry) : entry->name,
                      taken);
    }
    for (size_t i = 0; i < builder->count; i++) {
        const struct entry *entry = builder->queue[i];
        if (entry->parent)
            give_name(entry, pool_format("%s_%s", entry->parent->record->name, entry->name), taken);
    }
    lh_table_free(first);
    lh_table_free(shared);
    lh_table_free(taken);
}

void build_all(struct builder *builder)
{
    for (size_t i = 0; i < builder->count; i++) {
        if (builder->queue[i]->record)
            build_record(builder, builder->queue[i]);
        else
            build_enumeration(builder->queue[i]);
    }
    give_names(builder);
}
