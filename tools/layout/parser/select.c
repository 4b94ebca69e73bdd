/* Which headers to read, and which of their records were asked for. */
#include "parser/build.h"

#include <fnmatch.h>
#include <strings.h>

/* Where a name with no header is looked for, in order. */
static const char *const default_headers[][6] = {
    {"directrix/directrix.h", "directrix/dml_types.h", "directrix/d3d12_types.h"},
    {"windows.h"},
    {"d3d12.h", "d3d11_4.h", "dxgi1_6.h"},
};

struct selection {
    struct builder builder;
    const struct record **records;
    size_t count;
    struct source sources[COUNT_OF(default_headers)];
    size_t source_count;
    const char *searched; /* their headers, for messages */
};

static bool has_layout(const struct entry *entry)
{
    target_set defined = 0;
    return entry->kind != ENTRY_ENUM && !entry->is_unnamed &&
           entry_opacity(entry, &defined) == OPAQUE_NOT;
}

/* A COM interface's table of functions has a layout only in C, so lists leave it out. */
static bool is_listed(const struct entry *entry)
{
    size_t length = strlen(entry->name);
    bool is_vtable =
        length > 4 && strcmp(entry->name + length - 4, "Vtbl") == 0 &&
        table_get(entry->source->by_name, pool_format("%.*s", (int)length - 4, entry->name));
    return !is_vtable && has_layout(entry) && !is_support_header(entry->path);
}

static void select_entry(struct selection *selection, struct entry *entry)
{
    if (entry->is_selected)
        return;
    entry->is_selected = true;
    build_later(&selection->builder, entry);
    APPEND(selection->records, selection->count, entry->record);
}

static const char *list_targets(target_set targets)
{
    const char *list = "";
    EACH_TARGET (t, targets)
        list = list_append(list, target_infos[t].name);
    return list;
}

static bool is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

/* The targets on which the entry goes by that name. A glob looks at its own name alone. */
static target_set matches(const struct entry *entry, const char *pattern)
{
    if (fnmatch(pattern, entry->name, 0) == 0 ||
        (entry->scope && fnmatch(pattern, qualified(entry->scope, entry->name), 0) == 0))
        return entry->targets;
    for (size_t i = 0; i < entry->alias_count; i++) {
        const char *colon = strrchr(entry->aliases[i].name, ':');
        if (strcmp(pattern, entry->aliases[i].name) == 0 ||
            (colon && strcmp(pattern, colon + 1) == 0))
            return entry->aliases[i].targets;
    }
    return 0;
}

static bool select_matches(struct selection *selection, const struct source *source,
                           const char *pattern)
{
    bool found = false;
    for (size_t i = 0; i < source->entry_count; i++) {
        struct entry *entry = source->entries[i];
        target_set targets = matches(entry, pattern);
        if (!targets || !(is_glob(pattern) ? is_listed(entry) : has_layout(entry)))
            continue;
        if (targets != entry->targets)
            warn(NULL, "%s means %s on %s only", pattern, entry->name, list_targets(targets));
        select_entry(selection, entry);
        found = true;
    }
    return found;
}

static const char *why_no_layout(const struct entry *entry)
{
    static const char *const reasons[] = {
        [OPAQUE_NOT] = "has no name of its own",
        [OPAQUE_UNDEFINED] = "is declared but never defined",
        [OPAQUE_INTERFACE] = "is an interface, which has no fields",
        [OPAQUE_HANDLE] = "stands behind a handle, and has no fields",
        [OPAQUE_VIRTUAL_BASE] = "has a virtual base class, which is not supported",
    };
    target_set defined = 0;
    return entry->kind == ENTRY_ENUM ? "is an enum, not a struct or union"
                                     : reasons[entry_opacity(entry, &defined)];
}

static bool report_missing(const struct selection *selection, const char *pattern)
{
    struct suggestion suggestion = {.typed = pattern};
    for (size_t i = 0; i < COUNT_OF(selection->sources) && !is_glob(pattern); i++) {
        const struct source *source = &selection->sources[i];
        for (size_t j = 0; j < source->entry_count; j++) {
            const struct entry *entry = source->entries[j];
            if (matches(entry, pattern))
                return fail(NULL, "'%s' %s", pattern, why_no_layout(entry));
            struct suggestion closer = suggestion;
            suggestion_offer(&closer, entry->name);
            for (size_t k = 0; k < entry->alias_count; k++)
                suggestion_offer(&closer, entry->aliases[k].name);
            if (closer.best != suggestion.best && has_layout(entry))
                suggestion = closer;
        }
    }
    return fail(NULL, "no struct or union %s '%s' in %s%s",
                is_glob(pattern) ? "matches" : "is named", pattern, selection->searched,
                suggestion_text(&suggestion));
}

/* Selects the records of the header `name`, or else of the files in `paths`. */
static bool select_files(struct selection *selection, const struct source *source, const char *name,
                         struct lh_table *paths)
{
    bool found = false;
    for (size_t i = 0; i < source->entry_count; i++) {
        struct entry *entry = source->entries[i];
        bool is_there = paths ? table_get(paths, entry->path) != NULL
                              : strcasecmp(file_name(entry->path), name) == 0;
        if (is_there && is_listed(entry)) {
            select_entry(selection, entry);
            found = true;
        }
    }
    return found;
}

/* A header that defines no record, as windows.h, stands for those that it brings in. */
static bool select_own(struct selection *selection, const struct source *source)
{
    for (size_t i = 0; i < source->headers.count; i++) {
        const char *name = file_name(source->headers.items[i]);
        if (select_files(selection, source, name, NULL))
            continue;
        struct lh_table *paths = source_files_under(source, name);
        select_files(selection, source, name, paths);
        lh_table_free(paths);
    }
    return selection->count ||
           fail(NULL, "no struct or union is defined in %s", selection->searched);
}

static bool open_next_source(struct selection *selection, const struct request *request)
{
    struct words headers = request->headers;
    const char *const *defaults = default_headers[selection->source_count];
    for (size_t i = 0; !request->headers.count && defaults[i]; i++)
        words_add(&headers, defaults[i]);
    for (size_t i = 0; i < headers.count; i++)
        selection->searched = list_append(selection->searched, headers.items[i]);
    return source_open(&selection->sources[selection->source_count++], &headers, request);
}

static bool select_name(struct selection *selection, const struct request *request,
                        const char *pattern)
{
    bool has_windows = target_infos[first_target(request->targets)].is_windows;
    size_t limit = request->headers.count || !has_windows ? 1 : COUNT_OF(default_headers);
    for (size_t i = 0; i < limit; i++) {
        if (i == selection->source_count && !open_next_source(selection, request))
            return false;
        if (select_matches(selection, &selection->sources[i], pattern))
            return true;
    }
    return report_missing(selection, pattern);
}

static void finish_model(struct selection *selection, struct model *model)
{
    for (size_t i = 0; i < selection->source_count; i++) {
        const struct source *source = &selection->sources[i];
        bool is_used = false;
        for (size_t j = 0; j < source->entry_count; j++)
            is_used |= source->entries[j]->is_selected;
        model->targets |= is_used ? source->targets : 0;
    }
    model->selected = selection->records;
    model->selected_count = selection->count;
    build_all(&selection->builder);
}

bool model_read(const struct request *request, struct model *model)
{
    *model = (struct model){0};
    struct selection selection = {.builder = {.model = model}, .searched = ""};
    bool ok = open_next_source(&selection, request) &&
              (request->names.count || select_own(&selection, selection.sources));
    for (size_t i = 0; ok && i < request->names.count; i++)
        ok = select_name(&selection, request, request->names.items[i]);
    if (ok)
        finish_model(&selection, model);
    for (size_t i = 0; i < selection.source_count; i++)
        source_close(&selection.sources[i]);
    return ok;
}
