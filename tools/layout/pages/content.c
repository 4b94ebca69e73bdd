#include "pages/content.h"

struct builder {
    enum locale locale;
    const struct row *next, *end;
    struct table table;
    size_t leaf_count;
};

static void add_padding(struct builder *builder, struct line line)
{
    line.label = pool_format("(%s)", pages_word(builder->locale, "padding"));
    if (line.targets)
        builder->table.lines[builder->table.count++] = line;
}

/* Adds the unused bytes that end at `ends`, where there are any. */
static void add_gap(struct builder *builder, const struct row *row, const uint64_t *sizes,
                    const uint64_t *ends)
{
    struct line line = {.depth = row->depth};
    EACH_TARGET (t, row->targets) {
        line.at[t] = (struct span){.offset = ends[t] - sizes[t], .size = sizes[t]};
        line.targets |= sizes[t] ? 1u << t : 0;
    }
    add_padding(builder, line);
}

/* Whether the field that follows a bitfield on a target is in the same storage unit. */
static bool unit_goes_on(const struct record *record, const struct field *field, enum target t)
{
    const struct field *end = record->fields + record->field_count;
    const struct field *next = field + 1;
    while (next < end && !has_target(next->targets, t))
        next++;
    return next < end && next->bit_width && next->at[t].offset == field->at[t].offset;
}

static void add_unused_bits(struct builder *builder, const struct record *record,
                            const struct line *bitfield)
{
    struct line line = {.depth = bitfield->depth};
    EACH_TARGET (t, bitfield->targets) {
        struct span span = bitfield->at[t];
        span.bit_offset += span.bit_width;
        if (span.bit_offset >= span.size * 8 || unit_goes_on(record, bitfield->field, t))
            continue;
        span.bit_width = (unsigned)span.size * 8 - span.bit_offset;
        line.at[t] = span;
        line.targets |= 1u << t;
    }
    add_padding(builder, line);
}

static struct line *add_field(struct builder *builder, const struct row *row)
{
    const struct field *field = row->field;
    uint64_t gaps[TARGET_COUNT] = {0};
    EACH_TARGET (t, row->targets)
        gaps[t] = field->at[t].padding;
    add_gap(builder, row, gaps, row->offset);

    struct table *table = &builder->table;
    struct line *line = &table->lines[table->count++];
    *line = (struct line){field, row->path, row->path, row->depth, .targets = row->targets};
    if (!row->path)
        line->label = pool_format(
            "(%s)", pages_word(builder->locale, field->bit_width ? "unnamed" : "anonymous"));
    EACH_TARGET (t, row->targets)
        line->at[t] = (struct span){row->offset[t], field->at[t].size, field->at[t].bit_offset,
                                    field->bit_width};
    table->has_bits |= field->bit_width > 0;
    table->has_descriptions |= field->description != NULL;
    return line;
}

/* Takes the rows of `record`, which has the targets and offsets of `place`, at its depth. */
static void add_members(struct builder *builder, const struct record *record, struct row place)
{
    while (builder->next < builder->end && builder->next->depth == place.depth) {
        struct row row = *builder->next++;
        struct line *line = add_field(builder, &row);
        line->is_group = builder->next < builder->end && builder->next->depth > row.depth;
        line->number = builder->leaf_count;
        builder->leaf_count += !line->is_group;
        row.depth++;
        if (line->is_group)
            add_members(builder, type_resolve(row.field->type)->record, row);
        else if (row.field->bit_width && record->kind == RECORD_STRUCT)
            add_unused_bits(builder, record, line);
    }
    uint64_t ends[TARGET_COUNT] = {0};
    EACH_TARGET (t, place.targets)
        ends[t] = place.offset[t] + record->size[t];
    add_gap(builder, &place, record->tail_padding, ends);
}

struct table table_of(const struct record *record, enum locale locale)
{
    size_t count = 0;
    struct builder builder = {.locale = locale, .next = record_rows(record, &count)};
    builder.end = builder.next + count;
    /* A row can have padding before it and after it. */
    builder.table.lines = pool_alloc(3 * count + 1, sizeof(struct line));
    add_members(&builder, record, (struct row){.targets = record->targets});
    return builder.table;
}

const char *span_offset_text(const struct span *span)
{
    return span->bit_width ? pool_format("%" PRIu64 ":%u", span->offset, span->bit_offset)
                           : pool_format("%" PRIu64, span->offset);
}

const char *span_size_text(const struct span *span, enum locale locale)
{
    const char *unit = pages_word(locale, span->bit_width == 1 ? "bit" : "bits");
    return span->bit_width ? pool_format("%u %s", span->bit_width, unit)
                           : pool_format("%" PRIu64, span->size);
}

const char *bytes_text(uint64_t count, enum locale locale)
{
    return pool_format("%" PRIu64 " %s", count, pages_word(locale, count == 1 ? "byte" : "bytes"));
}

const char *kind_text(const struct record *record, enum locale locale)
{
    return pages_word(locale, record->kind == RECORD_UNION ? "union" : "struct");
}

const struct type *type_behind(const struct type *type)
{
    type = type_element(type);
    while (type->kind == TYPE_POINTER)
        type = type_element(type->inner);
    return type;
}

char *definition_text(const struct pages *pages, const struct dialect *dialect,
                      const struct record *record)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&text, &size));
    const void *mark = pool_mark();
    dialect->emit(stream, pages->model, &record, 1);
    pool_rewind(mark);
    bool failed = ferror(stream);
    return allocated(fclose(stream) != 0 || failed ? NULL : text);
}
