/* The ways into a site: its index, by header, and the data that site.js searches. */
#include "formats/json.h"
#include "pages/site.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* By header, with internal ones last; within one, the records and then the enums, by name. */
static int compare_for_index(const void *first, const void *second)
{
    const struct page *a = first;
    const struct page *b = second;
    int order = (a->header[0] == '_') - (b->header[0] == '_');
    order = order ? order : strcasecmp(a->header, b->header);
    order = order ? order : strcmp(a->header, b->header);
    order = order ? order : !a->record - !b->record;
    return order ? order : strcmp(a->name, b->name);
}

/* The first page from `page` on that is in another header. */
static const struct page *header_end(const struct page *page, const struct page *end)
{
    const char *header = page->header;
    while (page < end && strcmp(page->header, header) == 0)
        page++;
    return page;
}

static void write_entry(const struct html *html, const struct page *page)
{
    html_print(html, "<tr><th scope=\"row\"><a href=\"%p\">%b</a>", page, page->name);
    if (page->description)
        html_print(html, "<p>%s</p>", page->description);
    html_print(html, "</th>");
    EACH_TARGET (t, html->pages->model->targets) {
        bool is_there = has_target(page->record->targets, t);
        html_print(html, "<td class=\"number\">%s</td>",
                   is_there ? pool_format("%" PRIu64, page->record->size[t]) : "");
    }
    html_print(html, "</tr>\n");
}

static void write_header(const struct html *html, const struct page *page, const struct page *end)
{
    html_print(html, "<section>\n<h2 id=\"h.%s\">%s</h2>\n", plain_name(page->header),
               page->header);
    if (page->record) {
        html_print(
            html,
            "<div class=\"sheet\"><table class=\"index\">\n<thead><tr><th scope=\"col\">%w</th>",
            "Structs and unions");
        EACH_TARGET (t, html->pages->model->targets)
            html_print(html, "<th scope=\"col\" class=\"number\">%s</th>", target_infos[t].name);
        html_print(html, "</tr></thead>\n<tbody>\n");
        for (; page < end && page->record; page++)
            write_entry(html, page);
        html_print(html, "</tbody></table></div>\n");
    }
    if (page < end) {
        html_print(html, "<h3>%w</h3>\n<ul class=\"chips\">\n", "Enums");
        for (; page < end; page++)
            html_print(html, "<li><a href=\"%p\">%b</a></li>\n", page, page->name);
        html_print(html, "</ul>\n");
    }
    html_print(html, "</section>\n");
}

static void write_totals(const struct html *html)
{
    uint64_t records = 0;
    for (size_t i = 0; i < html->catalog->count; i++)
        records += html->catalog->pages[i].record != NULL;
    html_print(html,
               "<dl class=\"sizes\">\n<div><dt>%w</dt><dd><strong>%u</strong></dd></div>\n"
               "<div><dt>%w</dt><dd><strong>%u</strong></dd></div>\n<div><dt>%w</dt><dd><strong>",
               "Structs and unions", records, "Enums", html->catalog->count - records, "Targets");
    target_set targets = html->pages->model->targets;
    EACH_TARGET (t, targets)
        html_print(html, t == first_target(targets) ? "%s" : ", %s", target_infos[t].title);
    html_print(html, "</strong></dd></div>\n</dl>\n");
}

void html_write_index(const struct html *html)
{
    size_t count = html->catalog->count;
    struct page *first = pool_alloc(count, sizeof *first);
    const struct page *end = first + count;
    memcpy(first, html->catalog->pages, count * sizeof *first);
    qsort(first, count, sizeof *first, compare_for_index);

    html_begin(html);
    html_print(html, "<h1 class=\"title\">%w</h1>\n<p class=\"lead\">%w</p>\n", "Struct reference",
               "The layout of each type on every target, with definitions to copy.");
    write_totals(html);
    html_print(html, "<nav aria-label=\"%w\"><ul>\n", "Headers");
    for (const struct page *page = first; page < end; page = header_end(page, end))
        html_print(html, "<li><a href=\"#h.%s\">%s <small>%u</small></a></li>\n",
                   plain_name(page->header), page->header,
                   (uint64_t)(header_end(page, end) - page));
    html_print(html, "</ul></nav>\n");
    for (const struct page *page = first; page < end; page = header_end(page, end))
        write_header(html, page, header_end(page, end));
    html_end(html);
}

static void append_text(json_object *array, const char *text)
{
    json_append(array, json_object_new_string(text));
}

/* [name, file, header, aliases, members] */
static json_object *search_entry(const struct page *page)
{
    json_object *aliases = allocated(json_object_new_array());
    json_object *members = allocated(json_object_new_array());
    if (page->record) {
        for (size_t i = 0; i < page->record->alias_count; i++)
            append_text(aliases, page->record->aliases[i]);
        size_t count = 0;
        const struct row *rows = record_rows(page->record, &count);
        for (size_t i = 0; i < count; i++) {
            if (rows[i].path)
                append_text(members, rows[i].path);
        }
    } else {
        for (size_t i = 0; i < page->enumeration->enumerator_count; i++)
            append_text(members, page->enumeration->enumerators[i].name);
    }
    json_object *entry = allocated(json_object_new_array());
    append_text(entry, page->name);
    append_text(entry, page->file);
    append_text(entry, page->header);
    json_append(entry, aliases);
    json_append(entry, members);
    return entry;
}

/* A script, because a page that was opened from a file may not fetch JSON. */
void html_write_search_data(const struct html *html)
{
    fputs("window.searchData = [\n", html->out);
    for (size_t i = 0; i < html->catalog->count; i++) {
        json_object *entry = search_entry(&html->catalog->pages[i]);
        fprintf(html->out, "%s,\n", json_text(entry));
        json_object_put(entry);
    }
    fputs("];\n", html->out);
}
