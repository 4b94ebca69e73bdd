/* What a work graph on the command line has that a shader lacks. */
#include "common/os.h"
#include "job/work_graph.h"
#include "line/line.h"

#include <string.h>

static const struct resource *add_file(struct job *job, const char *name, const char *path)
{
    json_object *values = allocated(json_object_new_object());
    json_object *json = allocated(json_object_new_object());
    json_put_text(values, "sourcePath", path);
    json_put(json, "initialValues", values);
    json_put_text(json, "initialValuesDataType", path_has_extension(path, ".npy") ? NULL : "UINT8");
    return line_add_resource(job, name, json, NULL);
}

static bool add_entry(const struct line *line, struct job *job, const char *word,
                      json_object *records)
{
    int length = (int)strcspn(word, "=");
    const char *name = pool_format("%.*s", length, word);
    const char *text = word[length] ? word + length + 1 : NULL;
    const char *place = pool_format("--entry %s", name);
    const drx_node_info *entry = graph_find_entry(place, job->program.graph, name);
    if (!entry)
        return false;
    if (json_object_object_get(records, name))
        return fail(place, "is given twice");
    for (size_t i = 0; text && i < line->slot_count; i++) {
        const char *output = line->slots[i].output.file;
        if (output && path_same_file(output, text))
            return fail(place, "--out would write over its records, '%s'", text);
    }

    /* Packing them now gives a message in the line's own terms. */
    struct records read = {.entry = name, .value = {.key = place, .is_word = true}};
    if (text && !line_starts_with_number(text)) {
        read.resource = add_file(job, place, text);
        if (!read.resource)
            return false;
        read.value.json = allocated(json_object_new_string(place));
    } else {
        read.value.json =
            text && entry->record_size ? line_values(text) : line_value(text ? text : "1");
    }
    json_put(records, name, read.value.json);
    return records_resolve(job->program.graph, &read, &(drx_graph_input){0});
}

bool line_add_records(const struct line *line, struct job *job, json_object *dispatch)
{
    json_object *records = allocated(json_object_new_object());
    json_put(dispatch, "records", records);
    bool ok = true;
    for (size_t i = 0; ok && i < line->entries.count; i++)
        ok = add_entry(line, job, line->entries.items[i], records);
    return ok;
}

static bool is_named(json_object *constants, const char *prefix, const char *member)
{
    struct node all = {.json = constants};
    for (struct node_iterator each = {0}; node_next(&all, &each);) {
        const char *path = skip_prefix(each.node.key, prefix);
        if (strcspn(path, ".[") == strlen(member) && strncmp(path, member, strlen(member)) == 0)
            return true;
    }
    return false;
}

void line_zero_constants(const drx_resource_info *declared, json_object *constants)
{
    const char *prefix = pool_format("%s.", declared->name);
    const char *names = "";
    for (uint32_t i = 0; drx_member_child(declared->layout, i); i++) {
        const drx_member_info *member = drx_member_child(declared->layout, i);
        if (member->shape == DRX_SHAPE_STRUCT || is_named(constants, prefix, member->name))
            continue;
        json_object *zeros = allocated(json_object_new_array());
        for (size_t count = member_value_count(member, ""); count; count--)
            json_append(zeros, json_object_new_int(0));
        json_put(constants, pool_format("%s%s", prefix, member->name), zeros);
        names = list_append(names, member->name);
    }
    if (*names)
        warn(NULL, "these constants are not given, so they are 0: %s", names);
}
