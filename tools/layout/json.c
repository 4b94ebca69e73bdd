/* The model as JSON. docs/layout.md lists the keys. */
#include "formats/json.h"

#include "formats.h"
#include "pages/content.h"

#include <stdlib.h>

static json_object *add_object(json_object *parent, const char *key)
{
    json_object *object = allocated(json_object_new_object());
    key ? json_put(parent, key, object) : json_append(parent, object);
    return object;
}

static json_object *add_array(json_object *parent, const char *key)
{
    json_object *array = allocated(json_object_new_array());
    json_put(parent, key, array);
    return array;
}

static void put_targets(json_object *parent, target_set targets)
{
    json_object *array = add_array(parent, "targets");
    EACH_TARGET (t, targets)
        json_append(array, json_object_new_string(target_infos[t].name));
}

static void fill_type(json_object *object, const struct type *type)
{
    static const char *const kinds[] = {
        [TYPE_VOID] = "void",       [TYPE_BOOL] = "bool",   [TYPE_INTEGER] = "integer",
        [TYPE_FLOAT] = "float",     [TYPE_ENUM] = "enum",   [TYPE_RECORD] = "record",
        [TYPE_POINTER] = "pointer", [TYPE_ARRAY] = "array", [TYPE_FUNCTION] = "function",
        [TYPE_TYPEDEF] = "typedef", [TYPE_BYTES] = "bytes"};
    static const char *const widths[] = {"fixed", "pointer", "long", "wchar"};
    static const char *const conventions[] = {"cdecl", "stdcall", "fastcall", "thiscall",
                                              "vectorcall"};
    const char *name = type->record        ? type->record->name
                       : type->enumeration ? type->enumeration->name
                                           : type->name;
    json_put_text(object, "kind", kinds[type->kind]);
    if (name)
        json_put_text(object, "name", name);
    if (type->is_const)
        json_put_bool(object, "const", true);
    if (type->kind == TYPE_INTEGER) {
        json_put_bool(object, "signed", type->is_signed);
        json_put_text(object, "width", widths[type->width]);
    }
    if (type->kind == TYPE_FLOAT || (type->kind == TYPE_INTEGER && type->width == WIDTH_FIXED))
        json_put_number(object, "size", type->size[first_target(type->targets)]);
    if (type->kind == TYPE_ARRAY && !type->is_flexible)
        json_put_number(object, "count", type->count);
    if (type->inner)
        fill_type(add_object(object, type->kind == TYPE_FUNCTION ? "result" : "of"), type->inner);
    if (type->kind != TYPE_FUNCTION)
        return;
    json_put_text(object, "convention", conventions[type->convention]);
    json_put_bool(object, "variadic", type->is_variadic);
    json_object *parameters = add_array(object, "parameters");
    for (size_t i = 0; i < type->parameter_count; i++)
        fill_type(add_object(parameters, NULL), type->parameters[i]);
}

static void fill_field(json_object *object, const struct row *row)
{
    const struct field *field = row->field;
    json_put_text(object, "name", field->name);
    json_put_text(object, "path", row->path);
    json_put_number(object, "depth", row->depth);
    json_put_text(object, "declared", field->declared);
    json_put_text(object, "description", field->description);
    if (field->bit_width)
        json_put_number(object, "bit_width", field->bit_width);
    json_object *targets = add_object(object, "targets");
    EACH_TARGET (t, row->targets) {
        json_object *place = add_object(targets, target_infos[t].name);
        json_put_number(place, "offset", row->offset[t]);
        json_put_number(place, "size", field->at[t].size);
        if (field->bit_width)
            json_put_number(place, "bit_offset", field->at[t].bit_offset);
        json_put_number(place, "padding", field->at[t].padding);
    }
    fill_type(add_object(object, "type"), field->type);
}

static void put_layout(json_object *object, const struct record *record)
{
    json_object *targets = add_object(object, "targets");
    EACH_TARGET (t, record->targets) {
        json_object *layout = add_object(targets, target_infos[t].name);
        json_put_number(layout, "size", record->size[t]);
        json_put_number(layout, "align", record->align[t]);
        json_put_number(layout, "tail_padding", record->tail_padding[t]);
        if (record->pack[t])
            json_put_number(layout, "pack", record->pack[t]);
        if (record->is_over_aligned[t])
            json_put_bool(layout, "over_aligned", true);
    }
    size_t count = 0;
    const struct row *rows = record_rows(record, &count);
    json_object *fields = add_array(object, "fields");
    for (size_t i = 0; i < count; i++)
        fill_field(add_object(fields, NULL), &rows[i]);
}

static json_object *record_json(const struct record *record, enum locale locale)
{
    json_object *object = allocated(json_object_new_object());
    json_put_text(object, "name", record->name);
    json_put_text(object, "kind",
                  record->is_interface ? "interface"
                  : record->is_opaque  ? "opaque"
                                       : kind_text(record, LOCALE_EN));
    json_put_text(object, "namespace", record->scope);
    json_put_text(object, "spelling", record->spelling);
    json_object *aliases = add_array(object, "aliases");
    for (size_t i = 0; i < record->alias_count; i++)
        json_append(aliases, json_object_new_string(record->aliases[i]));
    json_put_text(object, "header", record->header);
    json_put_text(object, "link", pages_link(record, locale));
    json_put_text(object, "description", record->description);
    if (!record->is_opaque)
        put_layout(object, record);
    return object;
}

static json_object *page_json(const struct record *record, const struct pages *pages)
{
    json_object *object = record_json(record, pages->locale);
    json_object *definitions = add_object(object, "definitions");
    for (size_t i = 0; i < pages->dialect_count; i++) {
        char *text = definition_text(pages, pages->dialects[i], record);
        json_put_text(definitions, pages->dialects[i]->name, text);
        free(text);
    }
    return object;
}

static json_object *enumeration_json(const struct enumeration *enumeration)
{
    json_object *object = allocated(json_object_new_object());
    json_put_text(object, "name", enumeration->name);
    json_put_text(object, "namespace", enumeration->scope);
    json_put_text(object, "header", enumeration->header);
    json_put_text(object, "description", enumeration->description);
    put_targets(object, enumeration->targets);
    fill_type(add_object(object, "type"), enumeration->integer);
    json_object *values = add_array(object, "values");
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        const struct enumerator *enumerator = &enumeration->enumerators[i];
        json_object *value = add_object(values, NULL);
        json_put_text(value, "name", enumerator->name);
        if (enumeration->integer->is_signed)
            json_put(value, "value", allocated(json_object_new_int64(enumerator->value)));
        else
            json_put_number(value, "value", (uint64_t)enumerator->value);
        json_put_text(value, "description", enumerator->description);
        if (enumerator->targets != enumeration->targets)
            put_targets(value, enumerator->targets);
    }
    return object;
}

/* Each item is written and released in turn, so memory does not grow with the definitions. */
static void write_item(FILE *out, size_t index, json_object *item)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    fputs(index ? ", " : "", out);
    fputs(allocated((void *)json_object_to_json_string_ext(item, style)), out);
    json_object_put(item);
}

void write_json(FILE *out, const struct pages *pages)
{
    const struct model *model = pages->model;
    bool *is_selected = pool_alloc(model->record_count, sizeof *is_selected);
    fputs("{\"targets\": [", out);
    EACH_TARGET (t, model->targets)
        fprintf(out, "%s\"%s\"", t == first_target(model->targets) ? "" : ", ",
                target_infos[t].name);

    fputs("],\n\"records\": [", out);
    for (size_t i = 0; i < model->selected_count; i++) {
        is_selected[model->selected[i]->index] = true;
        write_item(out, i, page_json(model->selected[i], pages));
    }
    fputs("],\n\"referenced\": [", out);
    for (size_t i = 0, written = 0; i < model->record_count; i++) {
        if (!is_selected[i])
            write_item(out, written++, record_json(model->records[i], pages->locale));
    }
    fputs("],\n\"enums\": [", out);
    for (size_t i = 0; i < model->enumeration_count; i++)
        write_item(out, i, enumeration_json(model->enumerations[i]));
    fputs("]}\n", out);
}
