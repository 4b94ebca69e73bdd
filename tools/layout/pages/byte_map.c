/*
 * A record drawn eight bytes to a row, for each target. A row is a grid with a column for its
 * offset and one for each bit. The members of a union follow each other, each from the union's
 * offset, and a run of whole rows is one block, so a map's length follows the fields' count.
 */
#include "pages/site.h"

enum { ROW_BITS = 64, ROW_BYTES = 8, FIRST_COLUMN = 2, TALLEST_BLOCK = 3 };

struct map {
    const struct html *html;
    enum target target;
    bool has_row;
    uint64_t row; /* the open one, counted from the record's start */
    uint64_t end; /* of the last block, in bits from the record's start */
};

static void start_row(struct map *map, uint64_t start, uint64_t height)
{
    bool overlaps = start < map->end;
    if (map->has_row && !overlaps && start / ROW_BITS == map->row)
        return;
    html_print(map->html, map->has_row ? "</div>\n" : "");
    if (overlaps)
        html_print(map->html, "<div class=\"or\" style=\"--bit:%u\">%w</div>\n", start % ROW_BITS,
                   "or");
    map->has_row = true;
    map->row = start / ROW_BITS;
    html_print(map->html, "<div class=\"row h%u\"><b>%u</b>", min_u64(height, TALLEST_BLOCK),
               map->row * ROW_BYTES);
}

/* `bits` either stay within a row or fill whole ones. */
static void write_block(struct map *map, const struct line *line, uint64_t index, uint64_t start,
                        uint64_t bits)
{
    const struct html *html = map->html;
    const struct span *span = &line->at[map->target];
    const char *size = span->bit_width ? span_size_text(span, html->pages->locale)
                                       : bytes_text(span->size, html->pages->locale);
    start_row(map, start, (bits + ROW_BITS - 1) / ROW_BITS);
    map->end = start + bits;

    if (line->field)
        html_print(html, "<span class=\"hue%u\"", line_hue(line));
    else
        html_print(html, "<span class=\"padding\"");
    html_print(html, " data-line=\"%u\" style=\"grid-column:%u/span %u\" title=\"%s: %w %s, %s\">",
               index, FIRST_COLUMN + start % ROW_BITS, min_u64(bits, ROW_BITS), line->label,
               "Offset", span_offset_text(span), size);
    html_print(html, "<i>%s</i>", line->field ? line->label : size);
    if (bits > ROW_BITS && line->field)
        html_print(html, "<small>%s</small>", size);
    html_print(html, "</span>");
}

static void write_line(struct map *map, const struct line *line, uint64_t index)
{
    const struct span *span = &line->at[map->target];
    uint64_t start = span->offset * 8 + span->bit_offset;
    uint64_t left = span->bit_width ? span->bit_width : span->size * 8;
    while (left) {
        uint64_t room = ROW_BITS - start % ROW_BITS;
        uint64_t bits =
            room == ROW_BITS && left > room ? left - left % ROW_BITS : min_u64(left, room);
        write_block(map, line, index, start, bits);
        start += bits;
        left -= bits;
    }
}

static void write_map(const struct html *html, const struct table *table, enum target target)
{
    const struct record *record = html->page->record;
    struct map map = {.html = html, .target = target};
    html_print(html,
               "<figure data-target=\"%s\"><figcaption>%s <small>%s</small></figcaption>\n"
               "<div aria-hidden=\"true\"><div class=\"ruler\"><b></b>",
               target_infos[target].name, target_infos[target].title,
               bytes_text(record->size[target], html->pages->locale));
    for (uint64_t byte = 0; byte < ROW_BYTES; byte++)
        html_print(html, "<b>+%u</b>", byte);
    html_print(html, "</div>\n");
    for (size_t i = 0; i < table->count; i++) {
        const struct line *line = &table->lines[i];
        if (!line->is_group && has_target(line->targets, target))
            write_line(&map, line, i);
    }
    html_print(html, map.has_row ? "</div>\n" : "");
    html_print(html, "</div></figure>\n");
}

void html_write_byte_maps(const struct html *html, const struct table *table)
{
    html_print(html, "<h2 id=\"byte-map\">%w</h2>\n<div class=\"maps\">\n", "Byte map");
    EACH_TARGET (t, html->page->record->targets)
        write_map(html, table, t);
    html_print(html, "</div>\n");
}
