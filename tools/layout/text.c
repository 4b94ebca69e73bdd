#include "formats.h"
#include "pages/content.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { LINE_WIDTH = 100, MAX_COLUMNS = 2 + 2 * TARGET_COUNT };

/* A table's line. The first `left` cells are aligned to the left, and the rest to the right. */
struct cells {
    const char *text[MAX_COLUMNS];
    const char *note; /* goes under the line */
};

/* Gives the bytes in the first character, and its columns: -1 if it is not to be printed. */
static size_t measure(const char *text, int *columns)
{
    wchar_t character = 0;
    int length = mbtowc(&character, text, MB_CUR_MAX);
    *columns = length > 0 ? wcwidth(character) : -1;
    return length > 0 ? (size_t)length : 1;
}

static int width_of(const char *text, const char *end)
{
    int width = 0;
    for (int columns = 0; text != end && *text; width += abs(columns))
        text += measure(text, &columns);
    return width;
}

/* A header's text must not be able to steer the terminal, so control characters become spaces. */
static void put(FILE *out, const char *text, const char *end)
{
    while (text != end && *text) {
        int columns = 0;
        size_t length = measure(text, &columns);
        fwrite(columns < 0 ? " " : text, 1, columns < 0 ? 1 : length, out);
        text += length;
    }
}

/* Lines break at blanks, and after the wide characters of Japanese, which has no blanks. */
static const char *word_end(const char *text)
{
    int columns = 0;
    while (*text && !strchr(" \n", *text) && columns < 2)
        text += measure(text, &columns);
    while (strncmp(text, "、", 3) == 0 || strncmp(text, "。", 3) == 0)
        text += 3;
    return text;
}

static void put_wrapped(FILE *out, int indent, const char *text)
{
    int column = 0;
    while (text[strspn(text, " \n")]) {
        const char *word = text + strspn(text, " \n");
        const char *end = word_end(word);
        int gap = word > text;
        int width = width_of(word, end);
        if (!column || column + gap + width > LINE_WIDTH) {
            fputs(column ? "\n" : "", out);
            column = 0;
            gap = indent;
        }
        fprintf(out, "%*s", gap, "");
        put(out, word, end);
        column += gap + width;
        text = end;
    }
    fputc('\n', out);
}

static void put_table(FILE *out, const struct cells *lines, size_t count, size_t left)
{
    int widths[MAX_COLUMNS] = {0};
    for (const struct cells *line = lines; line < lines + count; line++) {
        for (size_t i = 0; i < MAX_COLUMNS; i++) {
            int width = line->text[i] ? width_of(line->text[i], NULL) : 0;
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    for (const struct cells *line = lines; line < lines + count; line++) {
        int blanks = 0;
        for (size_t i = 0; i < MAX_COLUMNS; i++) {
            const char *text = line->text[i] ? line->text[i] : "";
            int spare = widths[i] - width_of(text, NULL);
            blanks += 2 + (i < left ? 0 : spare);
            if (*text) {
                fprintf(out, "%*s", blanks, "");
                put(out, text, NULL);
                blanks = 0;
            }
            blanks += i < left ? spare : 0;
        }
        fputc('\n', out);
        if (line->note)
            put_wrapped(out, 6 + (int)strspn(line->text[0], " "), line->note);
    }
}

static void put_fact(FILE *out, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    fprintf(out, "  %s: ", label);
    put(out, text, NULL);
    fputc('\n', out);
}

static void put_facts(FILE *out, const struct record *record, enum locale locale)
{
    const char *aliases = "";
    for (size_t i = 0; i < record->alias_count; i++)
        aliases = list_append(aliases, record->aliases[i]);
    const char *link = pages_link(record, locale);
    put_fact(out, pages_word(locale, "Namespace"), record->scope);
    put_fact(out, pages_word(locale, "Header"), record->header);
    put_fact(out, pages_word(locale, "Also named"), aliases);
    put_fact(out, link ? link_title(link, locale) : "", link);

    struct cells lines[1 + TARGET_COUNT] = {
        {.text = {pages_word(locale, "Target"), pages_word(locale, "Size"),
                  pages_word(locale, "Alignment")}}};
    size_t count = 1;
    EACH_TARGET (t, record->targets)
        lines[count++] =
            (struct cells){.text = {target_infos[t].title, pool_format("%" PRIu64, record->size[t]),
                                    pool_format("%" PRIu64, record->align[t])}};
    fputc('\n', out);
    put_table(out, lines, count, 1);
}

static void put_fields(FILE *out, const struct record *record, enum locale locale)
{
    struct table table = table_of(record, locale);
    struct cells *lines = pool_alloc(2 + table.count, sizeof *lines);
    lines[1] = (struct cells){.text = {pages_word(locale, "Field"), pages_word(locale, "Type")}};
    for (size_t i = 0; i < table.count; i++) {
        const struct line *line = &table.lines[i];
        lines[2 + i].text[0] = pool_format("%*s%s", 2 * (int)line->depth, "", line->label);
        lines[2 + i].text[1] = line->field ? line->field->declared : NULL;
        lines[2 + i].note = line->field ? line->field->description : NULL;
    }
    size_t column = 2;
    EACH_TARGET (t, record->targets) {
        lines[0].text[column] = pool_format("  %s", target_infos[t].name);
        lines[1].text[column] = pool_format("  %s", pages_word(locale, "Offset"));
        lines[1].text[column + 1] = pages_word(locale, "Size");
        for (size_t i = 0; i < table.count; i++) {
            const struct line *line = &table.lines[i];
            bool is_there = has_target(line->targets, t);
            lines[2 + i].text[column] = is_there ? span_offset_text(&line->at[t]) : "-";
            lines[2 + i].text[column + 1] = is_there ? span_size_text(&line->at[t], locale) : "-";
        }
        column += 2;
    }
    fputc('\n', out);
    put_table(out, lines, 2 + table.count, 2);
    if (table.has_bits)
        fprintf(out, "\n  %s\n", pages_word(locale, BITS_NOTE));
}

void write_text(FILE *out, const struct pages *pages)
{
    for (size_t i = 0; i < pages->model->selected_count; i++) {
        const struct record *record = pages->model->selected[i];
        const void *mark = pool_mark();
        fprintf(out, "%s%s %s\n\n", i ? "\n\n" : "", kind_text(record, pages->locale),
                record->name);
        if (record->description) {
            put_wrapped(out, 2, record->description);
            fputc('\n', out);
        }
        put_facts(out, record, pages->locale);
        put_fields(out, record, pages->locale);
        for (size_t j = 0; j < pages->dialect_count; j++) {
            fprintf(out, "\n---- %s ----\n\n", pages->dialects[j]->title);
            pages->dialects[j]->emit(out, pages->model, &record, 1);
        }
        pool_rewind(mark);
    }
}
