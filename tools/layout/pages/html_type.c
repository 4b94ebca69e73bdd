/* The page of a record or an enum. An anchor with a dot is a member's, so no name takes ours. */
#include "pages/site.h"
#include "parser/table.h"

#include <stdlib.h>
#include <string.h>

static void write_heading(const struct html *html, const char *kind, const char *link)
{
    const struct page *page = html->page;
    html_print(html, "<p class=\"where\"><span class=\"kind\">%s</span>\n", kind);
    html_print(html, "<span>%w <a href=\"../index.html#h.%s\">%s</a></span>\n", "Header",
               plain_name(page->header), page->header);
    if (page->scope)
        html_print(html, "<span>%w <code>%s</code></span>\n", "Namespace", page->scope);
    if (link)
        html_print(html, "<a class=\"manual\" href=\"%s\">%s</a>\n", link,
                   link_title(link, html->pages->locale));
    const char *search = search_link(page->name, page->header, html->pages->locale);
    if (link && search && strcmp(link, search) != 0)
        html_print(html, "<a href=\"%s\">%w</a>\n", search, "Search Microsoft Learn");
    html_print(html, "</p>\n<h1>%b</h1>\n", page->name);
    if (page->description)
        html_print(html, "<p class=\"lead\">%d</p>\n", page->description);
}

static void write_aliases(const struct html *html, const struct record *record)
{
    if (!record->alias_count)
        return;
    html_print(html, "<p class=\"aliases\">%w", "Also named");
    for (size_t i = 0; i < record->alias_count; i++)
        html_print(html, " <code>%b</code>", record->aliases[i]);
    html_print(html, "</p>\n");
}

static void write_sizes(const struct html *html, target_set targets, const uint64_t *size,
                        const uint64_t *align)
{
    html_print(html, "<dl class=\"sizes\">\n");
    EACH_TARGET (t, targets)
        html_print(html, "<div><dt>%s</dt><dd><strong>%s</strong> %w %u</dd></div>\n",
                   target_infos[t].title, bytes_text(size[t], html->pages->locale), "Alignment",
                   align[t]);
    html_print(html, "</dl>\n");
}

static void write_table_head(const struct html *html, const struct table *table, target_set targets)
{
    html_print(html,
               "<thead><tr><th scope=\"col\" rowspan=\"2\">%w</th>"
               "<th scope=\"col\" rowspan=\"2\">%w</th>",
               "Field", "Type");
    EACH_TARGET (t, targets)
        html_print(html, "<th scope=\"col\" colspan=\"2\" class=\"target\">%s</th>",
                   target_infos[t].name);
    if (table->has_descriptions)
        html_print(html, "<th scope=\"col\" rowspan=\"2\" class=\"about\">%w</th>", "Description");
    html_print(html, "</tr>\n<tr>");
    EACH_TARGET (t, targets)
        html_print(
            html,
            "<th scope=\"col\" class=\"offset\">%w</th><th scope=\"col\" class=\"size\">%w</th>",
            "Offset", "Size");
    html_print(html, "</tr></thead>\n");
}

static void write_name_and_type(const struct html *html, const struct line *line)
{
    html_print(html, "<th scope=\"row\"");
    if (line->depth)
        html_print(html, " style=\"--depth:%u\"", (uint64_t)line->depth);
    html_print(html, line->path ? "><code>%b</code></th>" : "><em>%s</em></th>", line->label);

    const struct field *field = line->field;
    const struct page *page = field ? catalog_find_type(html->catalog, field->type) : NULL;
    if (page)
        html_print(html, "<td class=\"type\"><a href=\"%p\">%b</a></td>", page, field->declared);
    else
        html_print(html, "<td class=\"type\">%b</td>", field ? field->declared : "");
}

/* A name that differs among targets has several lines, and the first takes its anchor. */
static void write_anchor(const struct html *html, struct lh_table *anchors, const char *name)
{
    if (!name || table_get(anchors, name))
        return;
    table_put(anchors, name, name);
    html_print(html, " id=\"m.%s\"", name);
}

static void write_line(const struct html *html, struct lh_table *anchors, const struct table *table,
                       uint64_t index)
{
    const struct line *line = &table->lines[index];
    target_set targets = html->page->record->targets;
    if (!line->field || line->is_group)
        html_print(html, "<tr class=\"%s\"", line->field ? "group" : "padding");
    else
        html_print(html, "<tr class=\"hue%u\"", line_hue(line));
    write_anchor(html, anchors, line->path);
    html_print(html, " data-line=\"%u\">", index);

    write_name_and_type(html, line);
    EACH_TARGET (t, targets) {
        if (has_target(line->targets, t))
            html_print(html,
                       "<td class=\"offset\" data-label=\"%s %w\">%s</td>"
                       "<td class=\"size\" data-label=\"%w\">%s</td>",
                       target_infos[t].name, "Offset", span_offset_text(&line->at[t]), "Size",
                       span_size_text(&line->at[t], html->pages->locale));
        else
            html_print(html, "<td class=\"offset\"></td><td class=\"size\"></td>");
    }
    if (table->has_descriptions)
        html_print(html, "<td class=\"about\">%d</td>",
                   line->field && line->field->description ? line->field->description : "");
    html_print(html, "</tr>\n");
}

static void write_fields(const struct html *html, const struct table *table)
{
    html_print(html, "<h2 id=\"fields\">%w</h2>\n<div class=\"sheet\"><table class=\"fields\">\n",
               "Fields");
    write_table_head(html, table, html->page->record->targets);
    html_print(html, "<tbody>\n");
    struct lh_table *anchors = table_of_names();
    for (size_t i = 0; i < table->count; i++)
        write_line(html, anchors, table, i);
    lh_table_free(anchors);
    html_print(html, "</tbody></table></div>\n<p class=\"note\">%w %w</p>\n", BYTES_NOTE,
               table->has_bits ? BITS_NOTE : "");
}

/* site.js turns the sections into tabs. */
static void write_definitions(const struct html *html, const struct record *record)
{
    html_print(html,
               "<h2 id=\"definitions\">%w</h2>\n<div class=\"definitions\" data-copy=\"%w\""
               " data-copied=\"%w\" data-selected=\"%w\">\n",
               "Definitions", "Copy", "Copied", "Selected: copy it with your keyboard");
    for (size_t i = 0; i < html->pages->dialect_count; i++) {
        const struct dialect *dialect = html->pages->dialects[i];
        char *text = definition_text(html->pages, dialect, record);
        html_print(
            html,
            "<section id=\"%s\"><h3>%s</h3><pre tabindex=\"0\"><code>%s</code></pre></section>\n",
            dialect->name, dialect->title, text);
        free(text);
    }
    html_print(html, "</div>\n");
}

static void write_record(const struct html *html, const struct record *record)
{
    enum locale locale = html->pages->locale;
    struct table table = table_of(record, locale);
    write_heading(html, kind_text(record, locale), pages_link(record, locale));
    write_aliases(html, record);
    write_sizes(html, record->targets, record->size, record->align);
    write_fields(html, &table);
    html_write_byte_maps(html, &table);
    if (html->pages->dialect_count)
        write_definitions(html, record);
}

static void write_enumerator(const struct html *html, struct lh_table *anchors,
                             const struct enumerator *enumerator)
{
    const struct enumeration *enumeration = html->page->enumeration;
    uint64_t size = enumeration->integer->size[first_target(enumeration->integer->targets)];
    uint64_t bits = (uint64_t)enumerator->value & (size < 8 ? (1ull << size * 8) - 1 : UINT64_MAX);
    html_print(html, "<tr");
    write_anchor(html, anchors, enumerator->name);
    html_print(html, "><th scope=\"row\"><code>%b</code>", enumerator->name);
    if (enumerator->targets != enumeration->targets) {
        EACH_TARGET (t, enumerator->targets)
            html_print(html, " <small>%s</small>", target_infos[t].name);
    }
    html_print(html, "</th><td class=\"number\">%s</td><td class=\"number\">%s</td>",
               enumeration->integer->is_signed ? pool_format("%" PRId64, enumerator->value)
                                               : pool_format("%" PRIu64, bits),
               pool_format("0x%" PRIX64, bits));
}

static void write_enumeration(const struct html *html, const struct enumeration *enumeration)
{
    enum locale locale = html->pages->locale;
    const struct enumerator *first = enumeration->enumerators;
    bool has_descriptions = false;
    for (size_t i = 0; i < enumeration->enumerator_count; i++)
        has_descriptions |= first[i].description != NULL;

    write_heading(html, pages_word(locale, "enum"), enumeration_link(enumeration, locale));
    write_sizes(html, enumeration->targets & enumeration->integer->targets,
                enumeration->integer->size, enumeration->integer->align);
    html_print(
        html,
        "<h2 id=\"values\">%w</h2>\n<div class=\"sheet\"><table class=\"values\">\n<thead><tr>"
        "<th scope=\"col\">%w</th><th scope=\"col\" colspan=\"2\" class=\"number\">%w</th>",
        "Values", "Name", "Value");
    if (has_descriptions)
        html_print(html, "<th scope=\"col\" class=\"about\">%w</th>", "Description");
    html_print(html, "</tr></thead>\n<tbody>\n");
    struct lh_table *anchors = table_of_names();
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        write_enumerator(html, anchors, &first[i]);
        if (has_descriptions)
            html_print(html, "<td class=\"about\">%d</td>",
                       first[i].description ? first[i].description : "");
        html_print(html, "</tr>\n");
    }
    lh_table_free(anchors);
    html_print(html, "</tbody></table></div>\n");
}

void html_write_type(const struct html *html)
{
    const struct page *page = html->page;
    html_begin(html);
    if (page->record)
        write_record(html, page->record);
    else
        write_enumeration(html, page->enumeration);

    if (page->users) {
        html_print(html, "<h2 id=\"used-by\">%w</h2>\n<ul class=\"chips\">\n", "Used by");
        for (const struct user *user = page->users; user; user = user->next)
            html_print(html, "<li><a href=\"%p\">%b</a></li>\n", user->page, user->page->name);
        html_print(html, "</ul>\n");
    }
    html_end(html);
}
