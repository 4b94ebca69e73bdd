#include "model.h"

#include <string.h>

const struct target_info target_infos[TARGET_COUNT] = {
    [TARGET_X64] = {"x64", "Windows x64", CPU_X64, true, 8},
    [TARGET_X86] = {"x86", "Windows x86", CPU_X86, true, 4},
    [TARGET_ARM64] = {"arm64", "Windows ARM64", CPU_ARM64, true, 8},
    [TARGET_LINUX_X64] = {"linux-x64", "Linux x64", CPU_X64, false, 8},
    [TARGET_LINUX_X86] = {"linux-x86", "Linux x86", CPU_X86, false, 4},
    [TARGET_LINUX_ARM64] = {"linux-arm64", "Linux ARM64", CPU_ARM64, false, 8},
};

const struct type *type_resolve(const struct type *type)
{
    while (type->kind == TYPE_TYPEDEF)
        type = type->inner;
    return type;
}

const struct type *type_element(const struct type *type)
{
    while (type->kind == TYPE_TYPEDEF || type->kind == TYPE_ARRAY)
        type = type->inner;
    return type;
}

bool type_is_named(const struct type *type, const char *name)
{
    for (; type->kind == TYPE_TYPEDEF; type = type->inner) {
        if (strcmp(type->name, name) == 0)
            return true;
    }
    return false;
}

/* Lists the fields of `record` under `outer`, from rows[count] on. With no `rows`, only counts. */
static size_t add_rows(const struct record *record, const struct row *outer, struct row *rows,
                       size_t count)
{
    for (size_t i = 0; i < record->field_count; i++) {
        const struct field *field = &record->fields[i];
        struct row row = {field, field->name, outer->depth, field->targets & outer->targets, {0}};
        if (!row.targets)
            continue;
        if (rows && field->name && outer->path)
            row.path = pool_format("%s.%s", outer->path, field->name);
        EACH_TARGET (t, row.targets)
            row.offset[t] = outer->offset[t] + field->at[t].offset;
        if (rows)
            rows[count] = row;
        count++;

        const struct record *inner = type_resolve(field->type)->record;
        if (inner && (inner->parent || !field->name)) {
            row.depth++;
            row.path = row.path ? row.path : outer->path;
            count = add_rows(inner, &row, rows, count);
        }
    }
    return count;
}

const struct row *record_rows(const struct record *record, size_t *count)
{
    const struct row top = {.targets = record->targets};
    struct row *rows = pool_alloc(add_rows(record, &top, NULL, 0), sizeof *rows);
    *count = add_rows(record, &top, rows, 0);
    return rows;
}
