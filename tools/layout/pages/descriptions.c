/* Files of descriptions, as docs/site.md defines them. The shipped ones have the same format. */
#include "embedded.h"
#include "formats/json.h"
#include "pages/content.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

static const char *const shipped[] = {"pages/data/work_graphs.json", "pages/data/directml.json"};

static json_object *member_of(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static bool check_object(const char *place, json_object *value)
{
    return json_object_is_type(value, json_type_object) ||
           fail(place, "%s is not an object", json_text(value));
}

/* `keys` ends with NULL. */
static bool check_keys(const char *place, json_object *object, const char *const *keys)
{
    json_object_iter item;
    json_object_object_foreachC(object, item)
    {
        const char *known = "";
        const char *const *key = keys;
        for (; *key && strcmp(*key, item.key) != 0; key++)
            known = list_append(known, *key);
        if (!*key)
            return fail(place, "unknown key '%s'; the keys here are %s", item.key, known);
    }
    return true;
}

static bool check_string(const char *place, json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return fail(place, "%s is not a string", json_text(value));
    return strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value) ||
           fail(place, "text cannot hold \\u0000");
}

static bool check_text(const char *place, json_object *value)
{
    if (!json_object_is_type(value, json_type_object))
        return check_string(place, value);
    json_object_iter item;
    json_object_object_foreachC(value, item)
    {
        if (!check_string(pool_format("%s.%s", place, item.key), item.val))
            return false;
    }
    return check_keys(place, value, (const char *[]){"en", "ja", NULL});
}

static bool check_link(const char *place, json_object *value)
{
    if (!check_string(place, value))
        return false;
    const char *link = json_object_get_string(value);
    bool is_address = strncmp(link, "https://", 8) == 0 || strncmp(link, "http://", 7) == 0;
    for (const char *c = link; *c; c++)
        is_address &= (unsigned char)*c > ' ';
    return is_address || fail(place, "%s must start with https:// or http://, and have no spaces",
                              json_text(value));
}

static bool check_like(const char *place, json_object *value, json_object *types)
{
    if (!check_string(place, value))
        return false;
    json_object *other = member_of(types, json_object_get_string(value));
    if (!other)
        return fail(place, "this file does not describe %s", json_text(value));
    return !member_of(other, "like") ||
           fail(place, "%s has a \"like\" of its own; name a type that has none", json_text(value));
}

static bool check_members(const char *place, json_object *members)
{
    if (!check_object(place, members))
        return false;
    json_object_iter item;
    json_object_object_foreachC(members, item)
    {
        if (!check_text(pool_format("%s.%s", place, item.key), item.val))
            return false;
    }
    return true;
}

static bool check_entry(const char *place, json_object *entry, json_object *types)
{
    json_object *value = NULL;
    return check_object(place, entry) &&
           check_keys(place, entry,
                      (const char *[]){"description", "link", "like", "members", NULL}) &&
           (!json_object_object_get_ex(entry, "description", &value) ||
            check_text(pool_format("%s.description", place), value)) &&
           (!json_object_object_get_ex(entry, "link", &value) ||
            check_link(pool_format("%s.link", place), value)) &&
           (!json_object_object_get_ex(entry, "like", &value) ||
            check_like(pool_format("%s.like", place), value, types)) &&
           (!json_object_object_get_ex(entry, "members", &value) ||
            check_members(pool_format("%s.members", place), value));
}

static bool check_file(const char *path, json_object *root)
{
    /* The version comes first: a later one may have other keys. */
    json_object *version = member_of(root, "version");
    if (!version)
        return fail(path, "a file of descriptions needs \"version\": %d", FORMAT_VERSION);
    if (!json_object_is_type(version, json_type_int) ||
        json_object_get_int64(version) != FORMAT_VERSION)
        return fail(path, "the version is %s, and this drx reads only version %d",
                    json_text(version), FORMAT_VERSION);
    if (!check_keys(path, root, (const char *[]){"version", "types", NULL}))
        return false;

    json_object *types = member_of(root, "types");
    if (!json_object_is_type(types, json_type_object))
        return fail(path, "a file of descriptions needs \"types\", an object");
    json_object_iter item;
    json_object_object_foreachC(types, item)
    {
        if (!check_entry(pool_format("%s: types.%s", path, item.key), item.val, types))
            return false;
    }
    return true;
}

/* A file that has passed its checks. */
struct source {
    const char *path; /* NULL for a shipped one */
    json_object *types;
    enum locale locale;
};

/* A field or an enumerator. */
struct member {
    const char *name; /* NULL for none */
    const char **description;
};

static void set_text(const struct source *source, json_object *text, const char **description)
{
    if (json_object_is_type(text, json_type_object)) {
        json_object *own = member_of(text, locale_code(source->locale));
        text = own ? own : member_of(text, "en");
    }
    if (text)
        *description = json_object_get_string_len(text)
                           ? pool_format("%s", json_object_get_string(text))
                           : NULL;
}

static void warn_of_strays(const struct source *source, const char *type, json_object *texts,
                           const struct member *members, size_t count)
{
    json_object *names = allocated(json_object_new_object());
    for (size_t i = 0; i < count; i++) {
        if (members[i].name)
            json_put_bool(names, members[i].name, true);
    }
    json_object_iter item, name;
    json_object_object_foreachC(texts, item)
    {
        if (member_of(names, item.key))
            continue;
        struct suggestion suggestion = {.typed = item.key};
        json_object_object_foreachC(names, name) suggestion_offer(&suggestion, name.key);
        warn(source->path, "%s has no member '%s'%s", type, item.key, suggestion_text(&suggestion));
    }
    json_object_put(names);
}

static void describe_members(const struct source *source, const char *type, json_object *entry,
                             const struct member *members, size_t count)
{
    json_object *own = member_of(entry, "members");
    const char *like = json_object_get_string(member_of(entry, "like"));
    json_object *borrowed = like ? member_of(member_of(source->types, like), "members") : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!members[i].name)
            continue;
        set_text(source, member_of(borrowed, members[i].name), members[i].description);
        set_text(source, member_of(own, members[i].name), members[i].description);
    }
    if (source->path && own)
        warn_of_strays(source, type, own, members, count);
}

static json_object *entry_of(const struct source *source, const struct record *record)
{
    json_object *entry = record->spelling ? member_of(source->types, record->spelling) : NULL;
    if (!entry)
        entry = member_of(source->types, record->name);
    for (size_t i = 0; !entry && i < record->alias_count; i++)
        entry = member_of(source->types, record->aliases[i]);
    return entry;
}

static void describe_record(const struct source *source, struct record *record)
{
    json_object *entry = entry_of(source, record);
    if (!entry)
        return;
    set_text(source, member_of(entry, "description"), &record->description);
    set_text(source, member_of(entry, "link"), &record->link);
    if (record->is_opaque)
        return;

    size_t count = 0;
    const struct row *rows = record_rows(record, &count);
    struct member *members = pool_alloc(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        /* Rows only view the fields, which the model owns. */
        struct field *field = (struct field *)rows[i].field;
        members[i] = (struct member){rows[i].path, &field->description};
    }
    describe_members(source, record->name, entry, members, count);
}

static void describe_enumeration(const struct source *source, struct enumeration *enumeration)
{
    json_object *entry = member_of(source->types, enumeration->name);
    if (!entry)
        return;
    set_text(source, member_of(entry, "description"), &enumeration->description);
    set_text(source, member_of(entry, "link"), &enumeration->link);

    struct member *members = pool_alloc(enumeration->enumerator_count, sizeof *members);
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        struct enumerator *enumerator = &enumeration->enumerators[i];
        members[i] = (struct member){enumerator->name, &enumerator->description};
    }
    describe_members(source, enumeration->name, entry, members, enumeration->enumerator_count);
}

static void describe_model(struct model *model, enum locale locale, const char *path,
                           json_object *root)
{
    const struct source source = {path, member_of(root, "types"), locale};
    for (size_t i = 0; i < model->record_count; i++)
        describe_record(&source, model->records[i]);
    for (size_t i = 0; i < model->enumeration_count; i++)
        describe_enumeration(&source, model->enumerations[i]);
}

bool pages_describe(struct model *model, enum locale locale, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(shipped); i++) {
        json_object *root = allocated(json_tokener_parse(embedded_text(shipped[i])));
        describe_model(model, locale, NULL, root);
        json_object_put(root);
    }
    if (!path)
        return true;

    json_object *root = json_read_file(path);
    bool is_valid = root && check_file(path, root);
    if (is_valid)
        describe_model(model, locale, path, root);
    json_object_put(root);
    return is_valid;
}
