/* Columns as gofmt makes them: one runs for as long as each line has a cell in it. */
#include "dialects/text.h"

#include <string.h>

enum { MOST_COLUMNS = 2 };

/** The length of a line's cell, or -1 where it has none in that column. */
static int cell_length(const char *line, size_t column)
{
    for (;; column--) {
        size_t length = strcspn(line, "\v\n");
        if (line[length] != '\v')
            return -1;
        if (!column)
            return (int)length;
        line += length + 1;
    }
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static int column_width(const char *line, size_t column)
{
    int width = 0;
    for (int length; (length = cell_length(line, column)) >= 0; line = next_line(line))
        width = length > width ? length : width;
    return width;
}

void put_in_columns(struct source *source, const char *text)
{
    int widths[MOST_COLUMNS] = {0}; /* 0 between runs */
    for (const char *line = text; *line; line = next_line(line)) {
        const char *rest = line;
        for (size_t column = 0; column < MOST_COLUMNS; column++) {
            int length = cell_length(line, column);
            if (length < 0 || !widths[column])
                widths[column] = column_width(line, column);
            if (length >= 0) {
                put(source, "%-*.*s ", widths[column], length, rest);
                rest += length + 1;
            }
        }
        put(source, "%.*s", (int)(next_line(rest) - rest), rest);
    }
}
