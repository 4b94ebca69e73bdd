/* Comments, and the lines of members, enumerators and assertions. */
#include "dialects/text.h"

#include <string.h>

enum { LINE_WIDTH = 96, MOST_NAMED = 3 };

void put(struct source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(source->out, format, arguments);
    va_end(arguments);
}

const char *number_text(uint64_t number)
{
    return pool_format("%" PRIu64, number);
}

const char *unescaped(const char *name)
{
    name += strspn(name, "@&[`\"");
    return pool_format("%.*s", (int)strcspn(name, "]`\""), name);
}

/** The length of a character that ends a line in some language, or that a compiler refuses. */
static size_t control_length(const unsigned char *c)
{
    if (c[0] < ' ' || c[0] == 0x7F)
        return 1;
    if (c[0] == 0xC2 && c[1] == 0x85)
        return 2;
    bool is_separator_or_direction =
        c[0] == 0xE2 && ((c[1] == 0x80 && c[2] >= 0xA8 && c[2] <= 0xAE) ||
                         (c[1] == 0x81 && c[2] >= 0xA6 && c[2] <= 0xA9));
    return is_separator_or_direction || (c[0] == 0xEF && c[1] == 0xBB && c[2] == 0xBF) ? 3 : 0;
}

/** A comment of one line, which the text can neither end nor continue. */
static const char *comment_text(const char *template, const char *text, size_t length)
{
    bool is_block = template[1] == '*';
    char *safe = pool_alloc(2 * length + 2, 1), *end = safe;
    for (size_t i = 0; i < length; i++) {
        size_t control = control_length((const unsigned char *)text + i);
        *end++ = (char)(control ? ' ' : text[i]);
        i += control ? control - 1 : 0;
        if (is_block && (!strncmp(text + i, "*/", 2) || !strncmp(text + i, "/*", 2)))
            *end++ = ' ';
    }
    while (end > safe && end[-1] == ' ')
        *--end = '\0';
    if (end > safe && end[-1] == '\\')
        *end = '.';
    return fill(template, safe);
}

static void put_wrapped(struct source *source, const char *template, const char *indent,
                        const char *text)
{
    while (text && *(text += strspn(text, " \n"))) {
        size_t length = strcspn(text, " \n");
        while (text[length] == ' ') {
            size_t longer = length + 1 + strcspn(text + length + 1, " \n");
            if (strlen(indent) + longer > LINE_WIDTH)
                break;
            length = longer;
        }
        put(source, "%s%s\n", indent, comment_text(template, text, length));
        text += length;
    }
}

void put_comment(struct source *source, const char *indent, const char *text)
{
    put_wrapped(source, source->language->comment, indent, text);
}

static const char *xml_summary(const char *text)
{
    char *safe = pool_alloc(strlen(text) + 1, strlen("&amp;")), *end = safe;
    for (; *text; text++) {
        const char *entity = *text == '&'   ? "&amp;"
                             : *text == '<' ? "&lt;"
                             : *text == '>' ? "&gt;"
                                            : NULL;
        end = stpncpy(end, entity ? entity : text, entity ? strlen(entity) : 1);
    }
    return pool_format("<summary>%s</summary>", safe);
}

void put_description(struct source *source, const char *indent, const char *text)
{
    const struct language *language = source->language;
    put_wrapped(source, language->doc_comment ? language->doc_comment : language->comment, indent,
                text && language->has_xml_docs ? xml_summary(text) : text);
}

static const char *targets_text(target_set targets)
{
    const char *list = "";
    EACH_TARGET (t, targets)
        list = list_append(list, target_infos[t].title);
    return list;
}

void put_title(struct source *source, const char *more)
{
    const char *names = "";
    if (source->selected_count > MOST_NAMED)
        names = pool_format("%zu records", source->selected_count);
    for (size_t i = 0; source->selected_count <= MOST_NAMED && i < source->selected_count; i++)
        names = list_append(names, source->selected[i]->name);
    put_comment(source, "", pool_format("Written by drx layout: %s.", names));
    put_comment(source, "", pool_format("Layouts for %s.", targets_text(source->targets)));

    target_set others = source->model->targets & ~source->targets;
    if (others)
        put_comment(source, "",
                    pool_format("Not for %s: name such a target alone to get its file.",
                                targets_text(others)));
    put_comment(source, "", more);
}

const char *offsets_text(const struct source *source, const struct field *field)
{
    target_set targets = field->targets & source->targets;
    uint64_t first = field->at[first_target(targets)].offset;
    const char *list = "";
    bool differ = targets != source->targets;
    EACH_TARGET (t, targets) {
        differ |= field->at[t].offset != first;
        list = list_append(
            list, pool_format("%" PRIu64 " on %s", field->at[t].offset, target_infos[t].name));
    }
    return differ ? list : number_text(first);
}

/** Whether the language's type says less than the header's. */
static bool loses_meaning(const struct type_syntax *syntax, const struct type *type)
{
    for (; type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER; type = type->inner) {
        bool is_const = type->inner->is_const;
        if (type->kind == TYPE_ARRAY)
            continue;
        if (!syntax->pointer[0] || type->inner->kind == TYPE_ARRAY ||
            (is_const && !strcmp(syntax->pointer[0], syntax->pointer[1])))
            return true;
    }
    return type->kind == TYPE_TYPEDEF || type->kind == TYPE_BYTES || type->kind == TYPE_FUNCTION ||
           (type->kind == TYPE_ENUM && syntax->has_no_enums);
}

/** The comment at the end of a member's line, or NULL. */
static const char *member_note(const struct source *source, const struct member *member)
{
    const struct field *field = member->field;
    if (field && member->kind == MEMBER_BYTES)
        return pool_format("%s, as bytes: the type cannot lie here", field->declared);
    if (field && loses_meaning(&source->language->types, field->type))
        return field->declared;

    const char *list = "";
    EACH_BITFIELD (bits, member)
        list = list_append(list, pool_format("%s:%u at bit %u", bits->field->name,
                                             bits->field->bit_width, bits->shift));
    /* Accessors say where many bitfields lie, but a unit of bytes may have none. */
    return !*list                                                      ? NULL
           : member->is_integer && member->bitfield_count > MOST_NAMED ? "bitfields"
                                                                       : list;
}

void put_member(struct source *source, const char *indent, const struct member *member,
                const char *declaration)
{
    const struct field *field = member->field;
    if (field && member->kind == MEMBER_ABSENT) {
        put_comment(source, indent, field->description);
        put_comment(source, indent,
                    pool_format("%s (%s) has no size here. Its offset is %s.", member->name,
                                field->declared, offsets_text(source, field)));
        return;
    }
    put_description(source, indent, field ? field->description : NULL);
    const char *note = member_note(source, member);
    put(source, "%s%s", indent, declaration);
    if (note)
        put(source, "%s%s", source->language->before_note ? source->language->before_note : " ",
            comment_text(source->language->comment, note, strlen(note)));
    put(source, "\n");
}

void put_enumerators(struct source *source, const struct constants *constants, const char *indent,
                     const char *template)
{
    const struct enumeration *enumeration = constants->enumeration;
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        const struct enumerator *enumerator = &enumeration->enumerators[i];
        if (!has_target(enumerator->targets, source->target))
            continue;
        put_description(source, indent, enumerator->description);
        put(source, "%s%s\n", indent,
            fill(template, constants->names[i],
                 enumerator_text(source, constants, constants->first_forms[i]), constants->name));
    }
}

const struct plan *enter_plan(struct source *source, const struct shape *shape)
{
    source->inner = shape->plans[source->target].names;
    return &shape->plans[source->target];
}

uint64_t stated_align(const struct plan *plan, const struct member *member)
{
    const struct member *first = plan->members;
    while (first < member && first->kind == MEMBER_ABSENT)
        first++;
    return plan->raised && member == first ? plan->raised : packed_align(plan, member->align);
}

bool has_bitfields(const struct shape *shape)
{
    for (size_t i = 0; i < shape->record->field_count; i++) {
        const struct field *field = &shape->record->fields[i];
        if (field->bit_width && field->name && field->targets & shape->targets)
            return true;
    }
    return false;
}

static void assert_offsets(struct source *source, const char *name, const struct shape *shape,
                           uint64_t base)
{
    EACH_MEMBER (member, &shape->plans[source->target]) {
        if (member->anonymous && source->language->rules.inlines_anonymous)
            assert_offsets(source, name, member->anonymous, base + member->offset);
        else if ((member->kind == MEMBER_FIELD || member->kind == MEMBER_BYTES) &&
                 base + member->offset != 0)
            put(source, "%s\n",
                fill(source->language->assertions.offset, name,
                     source->language->assertions.quotes_members ? unescaped(member->name)
                                                                 : member->name,
                     number_text(base + member->offset)));
    }
}

void put_assertions(struct source *source, const void *subject)
{
    const struct assertions *assertions = &source->language->assertions;
    (void)subject;
    put(source, "%s", assertions->open ? assertions->open : "");
    EACH (const struct shape, shape, source->defined) {
        uint64_t size = shape->record->size[source->target];
        if (!has_target(shape->targets, source->target) || !size ||
            !shape_stands_alone(source, shape))
            continue;
        put(source, "%s\n", fill(assertions->size, shape->name, "", number_text(size)));
        if (assertions->offset)
            assert_offsets(source, shape->name, shape, 0);
    }
    put(source, "%s", assertions->close ? assertions->close : "");
}
