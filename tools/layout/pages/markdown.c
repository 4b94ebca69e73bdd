/* The pages as one document in GitHub's Markdown. */
#include "pages/content.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct document {
    FILE *out;
    const struct pages *pages;
    bool *has_section; /* by a record's index */
};

static const char *word(const struct document *document, const char *english)
{
    return pages_word(document->pages->locale, english);
}

static bool is_blank(char c)
{
    return c && ((unsigned char)c <= ' ' || c == 0x7f);
}

/* Whether Markdown could take `*at` for markup, in a line that begins at `start`. */
static bool is_markup(const char *start, const char *at)
{
    switch (*at) {
    case '_':
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    case '-':
    case '+':
    case '=':
        return at == start;
    case '.':
    case ')':
        return at > start && at == start + strspn(start, "0123456789");
    default:
        return strchr("\\`*[]<>&|~#$", *at) != NULL;
    }
}

/* Writes text on one line. `paragraph_break` stands for each blank line in it. */
static void write_text(FILE *out, const char *text, const char *paragraph_break)
{
    while (is_blank(*text))
        text++;
    for (const char *start = text; *text;) {
        if (is_markup(start, text))
            fputc('\\', out);
        fputc(*text++, out);

        const char *gap = text;
        size_t line_ends = 0;
        for (; is_blank(*text); text++)
            line_ends += *text == '\n';
        if (*text && text > gap)
            fputs(line_ends > 1 ? paragraph_break : " ", out);
        if (line_ends > 1)
            start = text;
    }
}

/* Writes more backticks than `text` has in a row, and no fewer than `least`. */
static void write_fence(FILE *out, const char *text, size_t least)
{
    for (const char *run = strchr(text, '`'); run;) {
        size_t length = strspn(run, "`");
        least = length < least ? least : length + 1;
        run = strchr(run + length, '`');
    }
    while (least--)
        fputc('`', out);
}

static void write_code(FILE *out, const char *text)
{
    /* A code span cannot hold these inside a table in every renderer. */
    if (strpbrk(text, "`|\r\n")) {
        write_text(out, text, " ");
        return;
    }
    fprintf(out, "`%s`", text);
}

static void write_link(FILE *out, const char *title, const char *address)
{
    fprintf(out, "- [%s](", title);
    for (const char *c = address; *c; c++)
        fprintf(out, strchr("()<>\\", *c) ? "\\%c" : "%c", *c);
    fputs(")\n", out);
}

static void write_facts(const struct document *document, const struct record *record)
{
    FILE *out = document->out;
    enum locale locale = document->pages->locale;
    fprintf(out, "- %s: %s\n", word(document, "Kind"), kind_text(record, locale));
    if (record->scope) {
        fprintf(out, "- %s: ", word(document, "Namespace"));
        write_code(out, record->scope);
        fputc('\n', out);
    }
    fprintf(out, "- %s: ", word(document, "Header"));
    write_code(out, record->header);
    for (size_t i = 0; i < record->alias_count; i++) {
        fputs(i ? ", " : pool_format("\n- %s: ", word(document, "Also named")), out);
        write_code(out, record->aliases[i]);
    }
    fputc('\n', out);
    const char *link = pages_link(record, locale);
    if (link)
        write_link(out, link_title(link, locale), link);

    fprintf(out, "\n| %s | %s | %s |\n|---|--:|--:|\n", word(document, "Target"),
            word(document, "Size"), word(document, "Alignment"));
    EACH_TARGET (t, record->targets)
        fprintf(out, "| %s | %" PRIu64 " | %" PRIu64 " |\n", target_infos[t].title, record->size[t],
                record->align[t]);
}

static void write_type(const struct document *document, const struct field *field)
{
    const struct record *record = type_behind(field->type)->record;
    bool is_linked = record && document->has_section[record->index];
    fputs(is_linked ? "[" : "", document->out);
    write_code(document->out, field->declared);
    if (!is_linked)
        return;
    fputs("](#", document->out);
    for (const char *c = record->name; *c; c++) {
        if (*c != '$')
            fputc(tolower((unsigned char)*c), document->out);
    }
    fputc(')', document->out);
}

static void write_line(const struct document *document, const struct line *line, target_set targets)
{
    FILE *out = document->out;
    fputs("| ", out);
    for (unsigned i = 0; i < line->depth; i++)
        fputs("&emsp;", out);
    if (line->path)
        write_code(out, line->path);
    else
        fprintf(out, "*%s*", line->label);
    fputs(" | ", out);
    if (line->field)
        write_type(document, line->field);
    fputs(" |", out);
    EACH_TARGET (t, targets) {
        if (has_target(line->targets, t))
            fprintf(out, " %s | %s |", span_offset_text(&line->at[t]),
                    span_size_text(&line->at[t], document->pages->locale));
        else
            fputs(" | |", out);
    }
}

static void write_table(const struct document *document, const struct record *record)
{
    FILE *out = document->out;
    struct table table = table_of(record, document->pages->locale);
    fprintf(out, "\n## %s\n\n| %s | %s |", word(document, "Fields"), word(document, "Field"),
            word(document, "Type"));
    EACH_TARGET (t, record->targets)
        fprintf(out, " %s (%s) | %s (%s) |", word(document, "Offset"), target_infos[t].name,
                word(document, "Size"), target_infos[t].name);
    if (table.has_descriptions)
        fprintf(out, " %s |", word(document, "Description"));
    fputs("\n|---|---|", out);
    EACH_TARGET (t, record->targets)
        fputs("--:|--:|", out);
    fputs(table.has_descriptions ? "---|\n" : "\n", out);

    for (const struct line *line = table.lines; line < table.lines + table.count; line++) {
        write_line(document, line, record->targets);
        if (line->field && line->field->description) {
            fputc(' ', out);
            write_text(out, line->field->description, " ");
        }
        fputs(table.has_descriptions ? " |\n" : "\n", out);
    }
    fprintf(out, "\n%s\n", word(document, BYTES_NOTE));
    if (table.has_bits)
        fprintf(out, "%s\n", word(document, BITS_NOTE));
}

static void write_definitions(const struct document *document, const struct record *record)
{
    FILE *out = document->out;
    const struct pages *pages = document->pages;
    fprintf(out, "\n## %s\n", word(document, "Definitions"));
    for (size_t i = 0; i < pages->dialect_count; i++) {
        char *text = definition_text(pages, pages->dialects[i], record);
        fprintf(out, "\n### %s\n\n", pages->dialects[i]->title);
        write_fence(out, text, 3);
        fprintf(out, "%s\n%s", pages->dialects[i]->name, text);
        write_fence(out, text, 3);
        fputc('\n', out);
        free(text);
    }
}

void pages_write_markdown(FILE *out, const struct pages *pages)
{
    const struct model *model = pages->model;
    const struct document document = {out, pages, pool_alloc(model->record_count, sizeof(bool))};
    for (size_t i = 0; i < model->selected_count; i++)
        document.has_section[model->selected[i]->index] = true;

    for (size_t i = 0; i < model->selected_count; i++) {
        const struct record *record = model->selected[i];
        const void *mark = pool_mark();
        fputs(i ? "\n# " : "# ", out);
        write_text(out, record->name, " ");
        fputs("\n\n", out);
        if (record->description) {
            write_text(out, record->description, "\n\n");
            fputs("\n\n", out);
        }
        write_facts(&document, record);
        write_table(&document, record);
        if (pages->dialect_count)
            write_definitions(&document, record);
        pool_rewind(mark);
    }
}
