/* Finds what a file needs, and puts it in an order that every language accepts. */
#include "dialects/source.h"

#include "parser/table.h"

#include <string.h>

void pointers_add(struct pointers *list, void *item)
{
    APPEND(list->items, list->count, item);
}

struct shape *shape_of(const struct source *source, const struct record *record)
{
    return scope_find(&source->by_name, record->name);
}

bool shape_stands_alone(const struct source *source, const struct shape *shape)
{
    return !shape->record->is_anonymous || !source->language->rules.inlines_anonymous;
}

/* Records further away are only declared, lest a site grow as the square of a chain of them. */
enum { FURTHEST_DEFINED = 4 };

/** The state of the search for types. */
struct search {
    struct source *source;
    struct pointers all;   /* shapes, as found */
    struct pointers queue; /* those that will be defined */
    unsigned distance;     /* of the shape being searched */
};

static struct shape *declare(struct search *search, const struct record *record, unsigned distance)
{
    struct source *source = search->source;
    struct shape *shape = shape_of(source, record);
    if (!shape) {
        shape = pool_alloc(1, sizeof *shape);
        shape->record = record;
        shape->distance = distance;
        shape->targets = record->targets & source->targets;
        shape->name = scope_claim_global(&source->globals, &source->language->naming, record->name);
        scope_add(&source->by_name, record->name, shape);
        pointers_add(&search->all, shape);
    }
    return shape;
}

static void define(struct search *search, struct shape *shape)
{
    if (!shape->is_defined && shape->targets) {
        shape->is_defined = true;
        pointers_add(&search->queue, shape);
    }
}

static void add_enum(struct source *source, const struct enumeration *enumeration)
{
    if (scope_find(&source->by_name, enumeration->name))
        return;
    struct constants *constants = pool_alloc(1, sizeof *constants);
    constants->enumeration = enumeration;
    constants->name =
        scope_claim_global(&source->globals, &source->language->naming, enumeration->name);
    scope_add(&source->by_name, enumeration->name, constants);
    pointers_add(&source->enums, constants);
}

/** Handles and C's form of COM interfaces are structs that nobody looks into. */
static bool is_only_pointed_to(const struct record *record)
{
    const char *only = record->field_count == 1 ? record->fields[0].name : NULL;
    return record->is_opaque || (only && (!strcmp(only, "unused") || !strcmp(only, "lpVtbl")));
}

enum reach { BY_VALUE, BY_POINTER, BY_SIGNATURE };

static void find_in(struct search *search, const struct type *type, enum reach reach)
{
    type = type_element(type);
    if (type->kind == TYPE_ENUM) {
        add_enum(search->source, type->enumeration);
    } else if (type->kind == TYPE_RECORD) {
        struct shape *shape = declare(search, type->record, search->distance + (reach != BY_VALUE));
        shape->is_pointed_to |= reach != BY_VALUE;
        if (reach == BY_VALUE || (reach == BY_POINTER && shape->distance <= FURTHEST_DEFINED &&
                                  !is_only_pointed_to(type->record)))
            define(search, shape);
    } else if (type->kind == TYPE_POINTER) {
        find_in(search, type->inner, reach == BY_VALUE ? BY_POINTER : reach);
    } else if (type->kind == TYPE_FUNCTION) {
        find_in(search, type->inner, BY_SIGNATURE);
        for (size_t i = 0; i < type->parameter_count; i++)
            find_in(search, type->parameters[i], BY_SIGNATURE);
    }
}

static void mark_forward(const struct source *source, const struct type *type)
{
    type = type_element(type);
    if (type->kind == TYPE_RECORD) {
        struct shape *shape = shape_of(source, type->record);
        shape->is_forward |= !shape->is_placed;
    } else if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION) {
        mark_forward(source, type->inner);
        for (size_t i = 0; i < type->parameter_count; i++)
            mark_forward(source, type->parameters[i]);
    }
}

static void place(struct source *source, struct shape *shape)
{
    if (shape->is_placed)
        return;
    EACH_FIELD (field, shape) {
        const struct type *element = type_element(field->type);
        if (element->kind == TYPE_RECORD)
            place(source, shape_of(source, element->record));
    }
    EACH_FIELD (field, shape)
        mark_forward(source, field->type);
    shape->is_placed = true;
    pointers_add(&source->defined, shape);
}

static void name_enumerators(struct source *source, struct constants *constants)
{
    const struct naming *naming = &source->language->naming;
    const struct enumeration *enumeration = constants->enumeration;
    struct scope own = {0}, seen = {0};
    constants->names = pool_alloc(enumeration->enumerator_count, sizeof *constants->names);
    constants->first_forms = pool_alloc(enumeration->enumerator_count, sizeof(size_t));
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        const char *name = enumeration->enumerators[i].name;
        const char **same = scope_find(&seen, name);
        constants->first_forms[i] = same ? (size_t)(same - constants->names) : i;
        if (same) {
            constants->names[i] = *same;
            continue;
        }
        scope_add(&seen, name, &constants->names[i]);
        if (naming->has_scoped_enums) {
            constants->names[i] = scope_claim_member(&own, naming, name, NULL);
        } else {
            name = enumeration->is_scoped ? pool_format("%s_%s", enumeration->name, name) : name;
            constants->names[i] = scope_claim_global(&source->globals, naming, name);
        }
    }
}

static target_set one_of_each_width(target_set targets)
{
    target_set chosen = 0;
    unsigned sizes = 0;
    EACH_TARGET (t, targets) {
        chosen |= sizes & target_infos[t].pointer_size ? 0 : 1U << t;
        sizes |= target_infos[t].pointer_size;
    }
    return chosen;
}

void source_prepare(struct source *source)
{
    source->targets = source->model->targets;
    if (source->language->rules.knows_only_width)
        source->targets = one_of_each_width(source->targets);
    source->target = first_target(source->targets);

    /* Those asked for have the first choice of names. */
    struct search search = {.source = source};
    for (size_t i = 0; i < source->selected_count; i++)
        declare(&search, source->selected[i], 0);

    for (size_t i = 0; i < source->selected_count; i++) {
        size_t first = search.queue.count;
        define(&search, shape_of(source, source->selected[i]));
        for (size_t next = first; next < search.queue.count; next++) {
            const struct shape *shape = search.queue.items[next];
            search.distance = shape->distance;
            EACH_FIELD (field, shape)
                find_in(&search, field->type, BY_VALUE);
        }
        /* Backwards, most pointers are to what is already defined. */
        for (size_t next = search.queue.count; next > first; next--)
            place(source, search.queue.items[next - 1]);
    }

    EACH (struct shape, shape, search.all)
        if (!shape->is_defined)
            pointers_add(&source->declared, shape);
    EACH (struct constants, constants, source->enums)
        name_enumerators(source, constants);
    EACH (struct shape, shape, source->defined)
        shape_plan(source, shape);
    EACH (struct shape, shape, source->defined)
        if (!shape->record->is_anonymous || !source->language->rules.promotes_anonymous)
            shape_name_members(source, shape);
}
