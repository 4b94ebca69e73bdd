/* The expressions inside a bitfield's accessors. A setter's parameter is named `value`. */
#include "dialects/text.h"

#include <string.h>

/** The bits of a field that lie in one part of its unit. */
struct piece {
    const struct member *part;
    unsigned width;
    unsigned in_part, in_value; /* where they begin */
};

static struct piece piece_in(const struct member *unit, size_t index, const struct bitfield *bits)
{
    const struct member *part = unit + index;
    unsigned part_start = (unsigned)(part->offset - unit->offset) * 8;
    unsigned start = bits->shift > part_start ? bits->shift : part_start;
    uint64_t end = min_u64(bits->shift + bits->field->bit_width, part_start + part->size * 8);
    return (struct piece){part, end > start ? (unsigned)end - start : 0, start - part_start,
                          start - bits->shift};
}

static uint64_t ones(uint64_t count)
{
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

/** An expression, and how it is written as an operand. */
struct expression {
    const char *text;
    bool is_compound; /* it gets parentheses */
    bool is_tight;    /* it loses its spaces */
};

static const char *operand_text(struct expression value)
{
    if (!value.is_tight)
        return fill(value.is_compound ? "(%1)" : "%1", value.text);
    char *text = pool_alloc(strlen(value.text) + 1, 1), *end = text;
    for (const char *c = value.text; *c; c++)
        if (*c != ' ')
            *end++ = *c;
    return text;
}

static struct expression apply(struct expression left, const char *sign, struct expression right)
{
    return (struct expression){.text =
                                   fill("%1 %2 %3", operand_text(left), sign, operand_text(right)),
                               .is_compound = true};
}

static struct expression atom(const char *text)
{
    return (struct expression){.text = text};
}

static struct expression shifted(struct expression value, const char *sign, unsigned count)
{
    return count ? apply(value, sign, atom(number_text(count))) : value;
}

static struct expression converted(const char *template, const char *type, struct expression value)
{
    /* A template that puts parentheses around the value saves those of an operand. */
    bool needs_more = value.is_compound && !strstr(template, "(%2");
    return (struct expression){
        .text = fill(template, type, fill(needs_more ? "(%1)" : "%1", value.text)),
        .is_compound = strstr(template, " as ") != NULL};
}

/** Converts a value to an integer type, unless it is sure to have that type. */
static struct expression as_integer(const struct source *source, struct expression value,
                                    bool has_type, uint64_t size, bool is_signed)
{
    const struct operators *operators = &source->language->operators;
    if (has_type && !(operators->widens_small && size < 4 && value.is_compound))
        return value;
    value = converted(operators->wrap, integer_text(source, size, is_signed), value);
    value.is_tight = operators->tightens;
    return value;
}

static const struct enumeration *enum_of(const struct bitfield *bits)
{
    const struct type *type = type_resolve(bits->field->type);
    return type->kind == TYPE_ENUM ? type->enumeration : NULL;
}

static bool has_signed_type(const struct bitfield *bits)
{
    const struct type *type =
        enum_of(bits) ? enum_of(bits)->integer : type_resolve(bits->field->type);
    return type->kind == TYPE_INTEGER && type->is_signed;
}

static uint64_t size_of(const struct source *source, const struct bitfield *bits)
{
    return type_resolve(bits->field->type)->size[source->target];
}

bool bitfield_is_signed(const struct bitfield *bits)
{
    const struct enumeration *enumeration = enum_of(bits);
    bool can_be_negative = !enumeration;
    for (size_t i = 0; enumeration && i < enumeration->enumerator_count; i++)
        can_be_negative |= enumeration->enumerators[i].value < 0;
    return can_be_negative && has_signed_type(bits);
}

const char *bitfield_type_text(struct source *source, const struct bitfield *bits)
{
    return enum_of(bits) ? type_text(source, bits->field->type)
                         : integer_text(source, size_of(source, bits), has_signed_type(bits));
}

const char *bitfield_read_text(struct source *source, const struct member *unit,
                               const struct bitfield *bits, const char *owner)
{
    const struct operators *operators = &source->language->operators;
    uint64_t size = size_of(source, bits);
    bool is_signed = has_signed_type(bits);
    struct expression value = {0};
    for (size_t i = 0; i < unit->part_count; i++) {
        struct piece piece = piece_in(unit, i, bits);
        if (!piece.width)
            continue;
        struct expression part = atom(fill(owner, piece.part->name));
        part = shifted(part, operators->right, piece.in_part);
        if (piece.in_part + piece.width < piece.part->size * 8)
            part = apply(part, operators->bit_and,
                         atom(hexadecimal_text(source, ones(piece.width), piece.part->size)));
        /* C# would extend the sign of what it has widened to an int. */
        if (size == 8)
            part = as_integer(source, part, true, piece.part->size, false);
        part = as_integer(source, part, piece.part->size == size, size, false);
        part = shifted(part, operators->left, piece.in_value);
        value = value.text ? apply(value, operators->bit_or, part) : part;
    }
    if (is_signed)
        value = as_integer(source, value, false, size, true);
    if (bitfield_is_signed(bits) && bits->field->bit_width < size * 8) {
        struct expression sign = atom(number_text(ones(bits->field->bit_width) / 2 + 1));
        value = apply(apply(value, operators->bit_xor, sign), "-", sign);
    }
    value = as_integer(source, value, true, size, is_signed);
    if (enum_of(bits) && operators->cast)
        value = converted(operators->cast, bitfield_type_text(source, bits), value);
    return value.text;
}

const char *bitfield_write_text(struct source *source, const struct member *unit,
                                const struct bitfield *bits, const char *owner,
                                const char *statement)
{
    const struct operators *operators = &source->language->operators;
    uint64_t size = size_of(source, bits);
    bool is_signed = has_signed_type(bits);
    struct expression value = atom("value");
    if (enum_of(bits) && operators->cast)
        value = converted(operators->cast, integer_text(source, size, is_signed), value);

    const char *text = "";
    for (size_t i = 0; i < unit->part_count; i++) {
        struct piece piece = piece_in(unit, i, bits);
        if (!piece.width)
            continue;
        uint64_t part_size = piece.part->size;
        uint64_t kept = ones(part_size * 8) & ~(ones(piece.width) << piece.in_part);
        struct expression part = atom(fill(owner, piece.part->name));
        struct expression fresh =
            as_integer(source, shifted(value, operators->right, piece.in_value),
                       part_size == size && !is_signed, part_size, false);
        if (kept) {
            fresh = apply(fresh, operators->bit_and,
                          atom(hexadecimal_text(source, ones(piece.width), part_size)));
            fresh = apply(
                apply(part, operators->bit_and, atom(hexadecimal_text(source, kept, part_size))),
                operators->bit_or, shifted(fresh, operators->left, piece.in_part));
            fresh = as_integer(source, fresh, true, part_size, false);
        }
        text = fill("%1%2", text, fill(statement, part.text, fresh.text));
    }
    return text;
}
