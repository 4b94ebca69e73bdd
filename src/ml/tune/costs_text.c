/* The text of a table. Every later release must read all that this one writes. */
#include "base/error.h"
#include "ml/tune/costs.h"

#include <stdlib.h>

#define HEADING "directrix-tuning"
#define BLANKS " \t\r"

enum { FORMAT = 1, MAX_KNOBS_TEXT = 512 };

/* Steps over the next word of the line, and gives its length. */
static size_t take_word(const char **cursor, const char **word)
{
    *word = *cursor + strspn(*cursor, BLANKS);
    size_t length = strcspn(*word, BLANKS "\n");
    *cursor = *word + length;
    return length;
}

static bool word_is(const char *word, size_t length, const char *expected)
{
    return length == strlen(expected) && memcmp(word, expected, length) == 0;
}

static bool take_number(const char **cursor, uint32_t *value)
{
    size_t digits = strspn(*cursor, "0123456789");
    unsigned long long number = digits ? strtoull(*cursor, NULL, 10) : 0;
    *cursor += digits;
    *value = (uint32_t)number;
    return digits && number <= UINT32_MAX;
}

/* Takes numbers with commas between, and gives their count; 0 if they are none or too many. */
static uint32_t take_numbers(const char **cursor, uint32_t *values, uint32_t most)
{
    for (uint32_t count = 1; count <= most && take_number(cursor, values++); count++, ++*cursor)
        if (**cursor != ',')
            return count;
    return 0;
}

static drx_status read_axis(const char **cursor, const char *key, uint32_t *values, uint32_t most,
                            uint32_t *count)
{
    const char *word;
    size_t length = take_word(cursor, &word);
    bool good = drx_starts_with(word, key);
    if (good) {
        const char *numbers = word + strlen(key);
        *count = take_numbers(&numbers, values, most);
        good = *count && numbers == *cursor;
    }
    for (uint32_t i = 1; good && i < *count; i++)
        good = values[i] > values[i - 1];
    if (!good)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "'%.*s' is not %s and 1 to %" PRIu32 " rising numbers",
                        (int)DRX_MIN(length, 80), word, key, most);
    return DRX_OK;
}

static drx_status read_units(const char **cursor, drx_cost_row *row)
{
    const char *after = *cursor, *word;
    size_t length = take_word(&after, &word);
    if (!drx_starts_with(word, "units="))
        return DRX_OK;
    *cursor = word + strlen("units=");
    if (!take_number(cursor, &row->units) || *cursor != after)
        return drx_fail(DRX_INVALID_ARGUMENT, "'%.*s' is not units= and a number",
                        (int)DRX_MIN(length, 80), word);
    return DRX_OK;
}

static drx_status read_times(const char **cursor, drx_cost_row *row)
{
    const char *word;
    size_t length = take_word(cursor, &word);
    bool good = drx_starts_with(word, "ns=");
    const char *numbers = good ? word + strlen("ns") : word;
    for (uint32_t d = 0; good && d < row->depth_count; d++)
        good = *numbers++ == (d ? '/' : '=') &&
               take_numbers(&numbers, row->ns[d], row->load_count) == row->load_count;
    if (!good || numbers != *cursor)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "'%.*s' is not ns= and a time for each load at each depth",
                        (int)DRX_MIN(length, 80), word);
    return DRX_OK;
}

/* False where this release lacks a knob, or a value of one. */
static bool read_knobs(const char *word, size_t length, drx_cost_row *row)
{
    char copy[MAX_KNOBS_TEXT] = "";
    if (length >= sizeof copy)
        return false;
    if (!word_is(word, length, "-"))
        memcpy(copy, word, length);
    for (const char *cursor = copy; *cursor; row->knob_count++)
        if (row->knob_count == DRX_COST_MAX_KNOBS ||
            drx_tuning_next(&cursor, &row->knobs[row->knob_count]) != DRX_OK)
            return false;
    return true;
}

/* Without its ending. A CR anywhere else is a blank. */
static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    while (length && line[length - 1] == '\r')
        length--;
    return length;
}

/* Adds the row, or appends its line to `foreign`. */
static drx_status read_row(const char *line, drx_tuning_source source, drx_costs *costs,
                           drx_text *foreign)
{
    const char *cursor = line, *word;
    size_t length = take_word(&cursor, &word);
    drx_cost_row row = {.kind = drx_kind_find(word, length), .source = source};
    length = take_word(&cursor, &word);
    bool known = row.kind != DRX_KIND_COUNT && read_knobs(word, length, &row);
    if (known) {
        DRX_TRY(read_units(&cursor, &row));
        DRX_TRY(read_axis(&cursor, "loads=", row.loads, DRX_COST_MAX_LOADS, &row.load_count));
        DRX_TRY(read_axis(&cursor, "depths=", row.depths, DRX_COST_MAX_DEPTHS, &row.depth_count));
        DRX_TRY(read_times(&cursor, &row));
        known = !take_word(&cursor, &word);
    }
    if (known && costs->count == DRX_COST_MAX_ROWS)
        return drx_fail(DRX_INVALID_ARGUMENT, "a table has at most %d rows", DRX_COST_MAX_ROWS);
    if (known)
        costs->rows[costs->count++] = row;
    else if (foreign)
        drx_text_printf(foreign, "%.*s\n", (int)line_length(line), line);
    return DRX_OK;
}

static drx_status read_heading(const char *cursor)
{
    const char *word;
    size_t length = take_word(&cursor, &word);
    uint32_t format;
    if (!word_is(word, length, HEADING) || !take_word(&cursor, &word) ||
        !take_number(&word, &format) || word != cursor || !format)
        return drx_fail(DRX_INVALID_ARGUMENT, "a table starts with '" HEADING " %d'", FORMAT);
    if (format > FORMAT)
        return drx_fail(DRX_UNSUPPORTED, "format %" PRIu32 " is a later release's; this reads %d",
                        format, FORMAT);
    return DRX_OK;
}

/* Leaves `*number` at the line where it stopped. */
static drx_status read_lines(const char *text, size_t size, drx_tuning_source source,
                             drx_costs *costs, drx_text *foreign, size_t *number)
{
    DRX_TRY(read_heading(drx_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text));
    bool ended = false;
    for (const char *line = strchr(text, '\n'); line && *++line; line = strchr(line, '\n')) {
        ++*number;
        const char *cursor = line, *word;
        size_t length = take_word(&cursor, &word);
        if (!length || *word == '#')
            continue;
        if (ended)
            return drx_fail(DRX_INVALID_ARGUMENT, "a row follows the line 'end'");
        ended = word_is(word, length, "end");
        if (!ended)
            DRX_TRY(read_row(line, source, costs, foreign));
    }
    if (strlen(text) != size)
        return drx_fail(DRX_INVALID_ARGUMENT, "there is a zero byte");
    return ended ? DRX_OK : drx_fail(DRX_INVALID_ARGUMENT, "the table stops before its line 'end'");
}

drx_status drx_costs_read(const char *text, size_t size, const char *place,
                          drx_tuning_source source, drx_costs *costs, drx_text *foreign)
{
    size_t number = 1;
    drx_status status = read_lines(text, size, source, costs, foreign, &number);
    if (status == DRX_OK)
        return DRX_OK;
    costs->count = 0;
    if (foreign)
        drx_text_free(foreign);
    return drx_annotate(status, "%s:%zu", place, number);
}

void drx_cost_row_print_knobs(const drx_cost_row *row, drx_text *text)
{
    for (uint32_t i = 0; i < row->knob_count; i++)
        drx_text_printf(text, "%s%s=%" PRIu32, i ? "," : "", drx_knob_name(row->knobs[i].knob),
                        row->knobs[i].value);
}

static void print_numbers(drx_text *text, const char *start, const uint32_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        drx_text_printf(text, "%s%" PRIu32, i ? "," : start, values[i]);
}

static void print_source(drx_text *text, drx_tuning_source source, const drx_device_info *device)
{
    if (source == DRX_TUNING_MEASURED)
        drx_text_printf(text, "# Measured on %s, %s\n", device->name, device->driver);
    else if (source == DRX_TUNING_SHIPPED)
        drx_text_puts(text, "# Shipped: measured on another device of this class\n");
    else
        drx_text_puts(text, "# Estimates: not measured on any device of this class\n");
}

void drx_costs_print(const drx_costs *costs, const drx_device_info *device, const char *foreign,
                     drx_text *text)
{
    drx_text_printf(text, HEADING " %d\n", FORMAT);
    for (uint32_t i = 0; i < costs->count; i++) {
        const drx_cost_row *row = &costs->rows[i];
        if (!i || row->source != row[-1].source)
            print_source(text, row->source, device);
        drx_text_printf(text, "%s %s", drx_kinds[row->kind].name, row->knob_count ? "" : "-");
        drx_cost_row_print_knobs(row, text);
        print_numbers(text, " units=", &row->units, row->units != 0);
        print_numbers(text, " loads=", row->loads, row->load_count);
        print_numbers(text, " depths=", row->depths, row->depth_count);
        for (uint32_t d = 0; d < row->depth_count; d++)
            print_numbers(text, d ? "/" : " ns=", row->ns[d], row->load_count);
        drx_text_puts(text, "\n");
    }
    drx_text_printf(text, "%send\n", foreign);
}
