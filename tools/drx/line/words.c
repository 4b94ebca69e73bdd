/* The syntax of the line's words. */
#include "common/os.h"
#include "job/work_graph.h"
#include "line/line.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SAMPLER_PREFIX "sampler:"

/* Cuts the next item off a list with commas. `*list` becomes NULL after the last. */
static const char *next_item(const char **list)
{
    const char *item = *list + strspn(*list, " ");
    size_t length = strcspn(item, ",");
    *list = item[length] ? item + length + 1 : NULL;
    return pool_format("%.*s", (int)length, item);
}

json_object *line_value(const char *text)
{
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return allocated(json_object_new_boolean(*text == 't'));

    char *end = NULL;
    int base = strpbrk(text, "xX") ? 16 : 10;
    errno = 0;
    json_object *whole = *text == '-' ? json_object_new_int64(strtoll(text, &end, base))
                                      : json_object_new_uint64(strtoull(text, &end, base));
    if (*text && !*end && !errno && strcmp(text, "-0") != 0)
        return allocated(whole);
    json_object_put(whole);
    double real = strtod(text, &end);
    return allocated(*text && !*end ? json_object_new_double_s(real, text)
                                    : json_object_new_string(text));
}

json_object *line_values(const char *text)
{
    json_object *array = allocated(json_object_new_array());
    while (text)
        json_append(array, line_value(next_item(&text)));
    return array;
}

bool line_starts_with_number(const char *text)
{
    json_object *first = line_value(next_item(&text));
    bool is_number = !json_object_is_type(first, json_type_string);
    json_object_put(first);
    return is_number;
}

json_object *line_sampler(const char *place, const char *text)
{
    json_object *sampler = allocated(json_object_new_object());
    json_object *addresses = allocated(json_object_new_array());
    json_put(sampler, "address", addresses);
    const char *filter = "MIN_MAG_MIP_LINEAR";
    const char *prefix = "";
    for (const char *list = text + strlen(SAMPLER_PREFIX); list && *list;) {
        const char *item = next_item(&list);
        drx_filter known_filter;
        drx_address address;
        drx_comparison comparison;
        if (strcasecmp(item, "linear") == 0 || strcasecmp(item, "point") == 0) {
            filter = pool_format("MIN_MAG_MIP_%s", item);
        } else if (drx_filter_find(item, &known_filter) == DRX_OK) {
            filter = item;
        } else if (drx_address_find(item, &address) == DRX_OK) {
            json_append(addresses, json_object_new_string(item));
        } else if (drx_comparison_find(item, &comparison) == DRX_OK) {
            json_put_text(sampler, "comparison", item);
            prefix = "COMPARISON_";
        } else {
            report(place,
                   "'%s' is no filter (point, linear, anisotropic), address mode (wrap, mirror, "
                   "clamp, border, mirror_once) or comparison (such as less_equal)",
                   item);
            json_object_put(sampler);
            return NULL;
        }
    }
    json_put_text(sampler, "filter", pool_format("%s%s", prefix, skip_prefix(filter, prefix)));
    return sampler;
}

static bool parse_extent(const char *command, const char *what, const char *text,
                         struct extent *out)
{
    *out = (struct extent){.sizes = {1, 1, 1}};
    for (const char *next = text; next && *text;) {
        char *end = NULL;
        unsigned long long size = strtoull(next, &end, 10);
        if (!isdigit((unsigned char)*next) || !size || size > UINT32_MAX || !strchr("x,", *end) ||
            out->count == COUNT_OF(out->sizes))
            return fail(command, "%s takes one to three numbers above 0, as in 640x480, not '%s'",
                        what, text);
        out->sizes[out->count++] = (uint32_t)size;
        next = *end ? end + 1 : NULL;
    }
    return true;
}

/* A colon belongs to the file's name only in a folder's name, or if such a file exists. */
static bool parse_source(const char *command, struct word *word)
{
    const char *text = word->text;
    const char *colon = path_exists(text) ? NULL : strchr(text + strlen(path_folder(text)), ':');
    const char *source = colon ? pool_format("%.*s", (int)(colon - text), text) : text;
    if (line_starts_with_number(source))
        word->values = source;
    else if (*source && strcmp(source, "-") != 0)
        word->file = source;
    if (!colon)
        return true;
    int length = (int)strcspn(colon + 1, ":");
    word->format = colon[1 + length] ? colon + 2 + length : NULL;
    return parse_extent(command, pool_format("the size of %s", word->name),
                        pool_format("%.*s", length, colon + 1), &word->size);
}

static struct slot *find_slot(struct line *line, const char *name)
{
    for (size_t i = 0; i < line->slot_count; i++) {
        if (strcmp(line->slots[i].name, name) == 0)
            return &line->slots[i];
    }
    line->slots[line->slot_count].name = name;
    return &line->slots[line->slot_count++];
}

static bool parse_word(const char *command, struct line *line, const struct words *list,
                       const char *typed)
{
    int length = (int)strcspn(typed, "=");
    struct word word = {.name = pool_format("%.*s", length, typed),
                        .text = typed + length + (typed[length] != '\0')};
    bool is_input = list == &line->assignments;
    word.is_null = is_input && strcmp(word.text, "null") == 0;
    word.is_sampler = is_input && skip_prefix(word.text, SAMPLER_PREFIX) != word.text;
    if (!word.is_null && !word.is_sampler && !parse_source(command, &word))
        return false;
    bool is_empty = !word.is_null && !word.is_sampler && !word.file && !word.values;
    if (!length || (is_empty && list != &line->outputs))
        return fail(command, "'%s' must be NAME=FILE or NAME=VALUE", typed);
    if (list == &line->outputs && word.values)
        return fail(command, "--out %s names no file; a size goes after a colon, as in %s=-:%s",
                    typed, word.name, word.values);

    struct slot *slot = find_slot(line, word.name);
    struct word *place = list == &line->outputs ? &slot->output : &slot->expect;
    if (is_input)
        place = word.is_sampler ? &slot->sampler : &slot->input;
    if (place->name)
        return fail(command, "%s is given as both '%s' and '%s'", word.name, place->text,
                    word.text);
    *place = word;
    return true;
}

static bool check_outputs(const char *command, const struct line *line)
{
    for (size_t i = 0; i < line->slot_count; i++) {
        const char *path = line->slots[i].output.file;
        if (path && path_same_file(path, line->dxc.desc.path))
            return fail(command, "--out would write over the shader, '%s'", path);
        for (size_t j = 0; path && j < line->slot_count; j++) {
            const struct slot *other = &line->slots[j];
            if (other->expect.file && path_same_file(path, other->expect.file))
                return fail(command, "--out would write over '%s', which --expect reads", path);
            if (j < i && other->output.file && path_same_file(path, other->output.file))
                return fail(command, "two outputs would be written to '%s'", path);
        }
    }
    return true;
}

static bool check_tolerance(const char *command, const char *flag, const char *text, bool is_whole)
{
    json_object *value = text ? line_value(text) : NULL;
    double number = json_object_get_double(value);
    bool is_number = json_object_is_type(value, json_type_int) ||
                     (!is_whole && json_object_is_type(value, json_type_double));
    json_object_put(value);
    return !text || (is_number && isfinite(number) && number >= 0) ||
           fail(command, "%s takes a %snumber, 0 or more, not '%s'", flag, is_whole ? "whole " : "",
                text);
}

static bool check_graph_flags(const char *command, const struct line *line)
{
    if (line->entries.count && (line->threads_text || line->groups_text))
        return fail(command, "a work graph takes no --threads or --groups; its nodes have grids");
    if (line->memory && !line->entries.count)
        return fail(command, "--memory is for a work graph, and needs --entry");
    return !line->memory || memory_parse(line->memory, &(uint64_t){0}) ||
           fail(command, "--memory takes " MEMORY_FORMS ", not '%s'", line->memory);
}

bool line_parse(const char *command, struct line *line)
{
    const struct words *lists[] = {&line->outputs, &line->expects, &line->assignments};
    line->slots =
        pool_alloc(lists[0]->count + lists[1]->count + lists[2]->count, sizeof *line->slots);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            if (!parse_word(command, line, lists[i], lists[i]->items[j]))
                return false;
        }
    }
    if (line->threads_text && line->groups_text)
        return fail(command, "takes --threads or --groups, not both");
    if ((line->absolute || line->relative || line->ulp) && !line->expects.count)
        return fail(command, "a tolerance needs --expect");
    return check_graph_flags(command, line) &&
           check_tolerance(command, "--absolute", line->absolute, false) &&
           check_tolerance(command, "--relative", line->relative, false) &&
           check_tolerance(command, "--ulp", line->ulp, true) &&
           parse_extent(command, "--threads", line->threads_text, &line->threads) &&
           parse_extent(command, "--groups", line->groups_text, &line->groups) &&
           check_outputs(command, line);
}
