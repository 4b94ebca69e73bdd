/* drx ops */
#include "job/operator_desc.h"
#include "subcommands.h"

#include <stdio.h>
#include <string.h>

static const char *kind_name(drx_field_kind kind)
{
    static const char *const names[] = {
        [DRX_FIELD_INPUT] = "input",
        [DRX_FIELD_OUTPUT] = "output",
        [DRX_FIELD_ACTIVATION] = "activation",
        [DRX_FIELD_SCALE_BIAS] = "scale_bias",
        [DRX_FIELD_UINT] = "uint",
        [DRX_FIELD_FLOAT] = "float",
        [DRX_FIELD_BOOL] = "bool",
        [DRX_FIELD_ENUM] = "enum",
        [DRX_FIELD_INT] = "int",
        [DRX_FIELD_SIZE_2D] = "size_2d",
        [DRX_FIELD_SCALAR] = "scalar",
    };
    return (size_t)kind < COUNT_OF(names) && names[kind] ? names[kind] : "other";
}

/* A tensor's data types or an enum's enumerators; NULL for other fields. */
static json_object *choices_json(const drx_field_info *field)
{
    const drx_enum_info *info =
        field->data_types ? drx_enum_find("DML_TENSOR_DATA_TYPE") : field->enumeration;
    if (!info)
        return NULL;
    json_object *names = allocated(json_object_new_array());
    for (uint32_t i = 0; i < info->count; i++) {
        const drx_enumerator_info *choice = drx_enum_at(info, i);
        if (!field->data_types || (field->data_types >> choice->value & 1))
            json_append(names, json_object_new_string(choice->name));
    }
    return names;
}

static json_object *field_json(const drx_field_info *field)
{
    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "name", field->name);
    json_put_text(json, "kind", kind_name(field->kind));
    json_put_bool(json, "optional", field->optional);
    if (field->count_field)
        json_put_text(json, "count_field", field->count_field);
    if (field->type_field)
        json_put_text(json, "type_field", field->type_field);
    if (field->kind == DRX_FIELD_OUTPUT) {
        json_put_bool(json, "chosen_type", field->chosen & DRX_CHOSEN_TYPE);
        json_put_bool(json, "chosen_sizes", field->chosen & DRX_CHOSEN_SIZES);
    }
    if (field->data_types) {
        json_put(json, "data_types", choices_json(field));
        json_put_number(json, "min_rank", field->min_rank);
        json_put_number(json, "max_rank", field->max_rank);
    } else if (field->enumeration) {
        json_put_text(json, "enum", field->enumeration->name);
        json_put(json, "values", choices_json(field));
    }
    return json;
}

static json_object *operator_json(const drx_operator_info *info)
{
    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "name", info->name);
    json_put_number(json, "type", info->type);
    json_put_text(json, "family", info->family);
    json_put_text(json, "summary", info->summary);
    json_put_text(json, "notes", info->notes);
    json_put_bool(json, "in_place", info->in_place);
    json_put_bool(json, "fusable", info->fusable);

    json_object *fields = allocated(json_object_new_array());
    for (uint32_t i = 0; i < info->field_count; i++)
        json_append(fields, field_json(drx_operator_info_field(info, i)));
    json_put(json, "fields", fields);
    return json;
}

static void print_field(const drx_field_info *field, int name_width)
{
    printf("  %-*s  %s%s", name_width, field->name, field->optional ? "optional " : "",
           kind_name(field->kind));
    if (field->count_field)
        printf("[%s]", field->count_field);
    if (field->type_field)
        printf(" of type %s", field->type_field);
    if (field->data_types)
        printf(", rank %" PRIu32 " to %" PRIu32, field->min_rank, field->max_rank);

    struct node choices = {.json = choices_json(field)};
    for (struct node_iterator each = {0}; node_next(&choices, &each);)
        printf("%s %s", each.node.index ? "," : ":", json_object_get_string(each.node.json));
    json_object_put(choices.json);
    putchar('\n');
}

static int widen(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void print_operator(const drx_operator_info *info)
{
    printf("DML_OPERATOR_%s (%s)\n%s\n\n", info->name, info->family, info->summary);
    int width = 0;
    for (uint32_t i = 0; i < info->field_count; i++)
        width = widen(width, drx_operator_info_field(info, i)->name);
    for (uint32_t i = 0; i < info->field_count; i++)
        print_field(drx_operator_info_field(info, i), width);

    if (*info->notes)
        printf("\n%s\n", info->notes);
    if (info->in_place || info->fusable)
        putchar('\n');
    if (info->in_place)
        puts("It can run in place.");
    if (info->fusable)
        puts("It can be another operator's FusedActivation.");
}

static void print_all(void)
{
    int name_width = 0;
    int family_width = 0;
    for (uint32_t i = 0; i < drx_operator_info_count(); i++) {
        name_width = widen(name_width, drx_operator_info_at(i)->name);
        family_width = widen(family_width, drx_operator_info_at(i)->family);
    }
    for (uint32_t i = 0; i < drx_operator_info_count(); i++) {
        const drx_operator_info *info = drx_operator_info_at(i);
        printf("%-*s  %-*s  %s\n", name_width, info->name, family_width, info->family,
               info->summary);
    }
}

static json_object *all_json(void)
{
    json_object *all = allocated(json_object_new_array());
    for (uint32_t i = 0; i < drx_operator_info_count(); i++)
        json_append(all, operator_json(drx_operator_info_at(i)));
    return all;
}

int ops_main(int argc, char **argv)
{
    bool as_json = false;
    const char *name = NULL;
    const struct option_row options[] = {{"json", 0, "print JSON", .flag = &as_json}};
    const struct usage usage = {
        .command = "drx ops",
        .about = "Usage: drx ops [NAME] [options]\n\n"
                 "Lists the DirectML operators that this release runs, or shows the fields of one.",
        .example = "drx ops cumulative_summation",
        .options = options,
        .option_count = COUNT_OF(options),
        .operand = &name,
    };
    int status = EXIT_DONE;
    if (!options_parse(&usage, argc, argv, &status))
        return status;

    const drx_operator_info *info = name ? drx_operator_info_find(name) : NULL;
    if (name && !info) {
        report(usage.command, "'%s' is not an operator that this release runs%s", name,
               operator_name_hint(name));
        return EXIT_FAILED;
    }
    if (as_json)
        json_print(info ? operator_json(info) : all_json());
    else if (info)
        print_operator(info);
    else
        print_all();
    return EXIT_DONE;
}
