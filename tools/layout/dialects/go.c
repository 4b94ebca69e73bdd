/*
 * Go 1.19 or later. It has no unions, packing or conditions within a file, and aligns 64-bit
 * integers to 4 on 32-bit targets. So one declaration serves two targets, with padding whose length
 * is a constant expression.
 */
#include "dialects/text.h"

#include <ctype.h>
#include <string.h>

/** The two targets of a declaration, which may be one. */
struct pair {
    enum target wide, narrow;
};

static struct pair pair_of(target_set targets)
{
    struct pair pair = {first_target(targets), first_target(targets)};
    EACH_TARGET (t, targets)
        *(target_infos[t].pointer_size == 8 ? &pair.wide : &pair.narrow) = t;
    return pair;
}

/** gofmt puts a `space` around the weakest operator, except within an index. */
static const char *by_width(uint64_t wide, uint64_t narrow, const char *space)
{
    const char *template = wide == narrow ? "%1"
                           : !narrow      ? "%1%3*%3is64"
                           : !wide        ? "%2%3*%3is32"
                                          : "%1*is64%3+%3%2*is32";
    return fill(template, number_text(wide), number_text(narrow), space);
}

static const char *exported(const char *name)
{
    return name[0] == '_' ? fill("X%1", name)
                          : pool_format("%c%s", toupper((unsigned char)name[0]), name + 1);
}

/** A handle or a function need not be an address that Go's collector may look at. */
static const char *handle_text(struct source *source, const struct type *pointee, bool is_const)
{
    (void)is_const;
    return pointee->kind == TYPE_FUNCTION ||
                   (pointee->kind == TYPE_RECORD && !shape_of(source, pointee->record)->is_defined)
               ? "uintptr"
               : NULL;
}

/** Walks the members of a plan that are not padding. */
struct cursor {
    const struct plan *plan;
    const struct member *member; /* NULL past the last */
    size_t next;
    uint64_t end;   /* of the members before */
    uint64_t gap;   /* before the member, or before the record's end */
    bool is_padded; /* Go would not leave that gap by itself */
};

static bool advance(struct cursor *cursor)
{
    const struct plan *plan = cursor->plan;
    if (cursor->member && cursor->member->kind != MEMBER_ABSENT)
        cursor->end = cursor->member->offset + cursor->member->size;
    cursor->is_padded =
        cursor->next < plan->count && plan->members[cursor->next].kind == MEMBER_PADDING;
    cursor->next += cursor->is_padded;
    cursor->member = cursor->next < plan->count ? &plan->members[cursor->next++] : NULL;
    bool is_absent = cursor->member && cursor->member->kind == MEMBER_ABSENT;
    cursor->gap =
        is_absent ? 0 : (cursor->member ? cursor->member->offset : plan->size) - cursor->end;
    return cursor->member != NULL;
}

static const char *type_on(struct source *source, enum target target, const struct member *member)
{
    source->target = target;
    return member->field ? type_text(source, member->field->type)
                         : member_type_text(source, member);
}

static bool are_alike(struct source *source, struct pair pair, const struct member *wide,
                      const struct member *narrow)
{
    if (wide->kind != narrow->kind || wide->field != narrow->field ||
        wide->bitfield_count != narrow->bitfield_count)
        return false;
    for (size_t i = 0; i < wide->bitfield_count; i++) {
        const struct field *field = wide->bitfields[i].field;
        const uint64_t *sizes = type_resolve(field->type)->size;
        if (field != narrow->bitfields[i].field || sizes[pair.wide] != sizes[pair.narrow] ||
            wide->bitfields[i].shift != narrow->bitfields[i].shift)
            return false;
    }
    return !strcmp(type_on(source, pair.wide, wide), type_on(source, pair.narrow, narrow));
}

/** Gives both plans an alignment that one Go type has. */
static void align_as_storage(struct shape *shape, struct pair pair)
{
    const uint64_t *wanted = shape->record->align;
    uint64_t align = min_u64(wanted[pair.wide], wanted[pair.narrow] >= 4 ? 8 : wanted[pair.narrow]);
    EACH_TARGET (t, shape->targets)
        shape->plans[t].align = min_u64(align, target_infos[t].pointer_size);
}

/** Decides whether the record has one declaration, or bytes with a view for each target. */
static void settle(struct source *source, struct shape *shape)
{
    struct pair pair = pair_of(shape->targets);
    struct cursor wide = {.plan = &shape->plans[pair.wide]},
                  narrow = {.plan = &shape->plans[pair.narrow]};
    while (advance(&wide) + advance(&narrow) == 2 &&
           are_alike(source, pair, wide.member, narrow.member))
        continue;
    shape->has_views = wide.member || narrow.member;

    /* Go pads a struct whose last field is empty, so tail padding must be on both or neither. */
    bool is_struct = shape->record->kind == RECORD_STRUCT;
    if (is_struct && !shape->has_views && (wide.is_padded || narrow.is_padded) &&
        !(wide.gap && narrow.gap)) {
        shape->has_views = round_up_to(wide.end, 8) != wide.plan->size ||
                           round_up_to(narrow.end, 8) != narrow.plan->size;
        EACH_TARGET (t, shape->has_views ? 0 : shape->targets)
            shape->plans[t].align = shape->plans[t].raised = 8;
    }
    if (!is_struct || shape->has_views)
        align_as_storage(shape, pair);
}

static void write_storage(struct source *source, const struct shape *shape, const char *name,
                          struct pair pair)
{
    uint64_t align = shape->plans[pair.wide].align;
    put(source, "type %s struct {\n", name);
    if (align > 1)
        put(source, "\t_\v[0]%s\n", integer_text(source, align, false));
    put(source, "\traw\v[%s]byte\n}\n",
        by_width(shape->plans[pair.wide].size, shape->plans[pair.narrow].size, " "));
}

/** Only what the header names is exported. */
static const char *field_name(const struct member *member)
{
    return member->kind == MEMBER_UNIT ? fill("b%1", member->name + 1) : member->name;
}

static void write_struct(struct source *source, const struct shape *shape, const char *name,
                         struct pair pair)
{
    struct cursor wide = {.plan = &shape->plans[pair.wide]},
                  narrow = {.plan = &shape->plans[pair.narrow]};
    put(source, "type %s struct {\n", name);
    if (wide.plan->raised)
        put(source, "\t_\v[0]atomic.Uint64\v// aligns it to 8 on every target\n");
    for (;;) {
        bool more = advance(&wide) + advance(&narrow) == 2;
        if ((wide.is_padded || narrow.is_padded) && (more || !wide.plan->raised))
            put(source, "\t_\v[%s]byte\n", by_width(wide.gap, narrow.gap, " "));
        if (!more)
            break;
        const char *type =
            wide.member->kind == MEMBER_BYTES
                ? fill("[%1]byte", by_width(wide.member->size, narrow.member->size, " "))
                : type_on(source, pair.wide, wide.member);
        put_member(source, "\t", wide.member, fill("%1\v%2", field_name(wide.member), type));
    }
    put(source, "}\n");
}

static void write_bitfields(struct source *source, const char *name, const struct member *unit,
                            bool is_union)
{
    /* The parts' names are reached as they are declared. */
    struct member *parts = pool_alloc(unit->part_count, sizeof *parts);
    for (size_t i = 0; i < unit->part_count; i++) {
        parts[i] = unit[i];
        parts[i].name =
            is_union ? fill("*(*%1)(unsafe.Pointer(s))", integer_text(source, unit->size, false))
                     : fill("s.%1", field_name(&unit[i]));
    }
    EACH_BITFIELD (bits, unit) {
        const char *type = bitfield_type_text(source, bits);
        put(source, "\n");
        put_comment(source, "", bits->field->description);
        put(source, "func (s *%s) %s() %s {\n\treturn %s\n}\n", name, bits->name, type,
            bitfield_read_text(source, parts, bits, "%1"));
        put(source, "\nfunc (s *%s) %s(value %s) {\n%s}\n", name, bits->setter, type,
            bitfield_write_text(source, parts, bits, "%1", "\t%1 = %2\n"));
    }
}

static void write_methods(struct source *source, const struct shape *shape, const char *name)
{
    bool is_union = shape->record->kind == RECORD_UNION;
    EACH_MEMBER (member, enter_plan(source, shape)) {
        if (member->is_integer)
            write_bitfields(source, name, member, is_union);
        if (member->kind != MEMBER_BYTES && !(is_union && member->kind == MEMBER_FIELD))
            continue;
        const char *type = type_text(source, member->field->type);
        put(source, "\n");
        if (is_union) {
            put_comment(source, "", member->field->description);
            put(source, "func (s *%s) %s() *%s {\n\treturn (*%s)(unsafe.Pointer(s))\n}\n", name,
                member->name, type, type);
            continue;
        }
        const char *place = fill("*(*%1)(unsafe.Pointer(&s.%2))", type, member->name);
        put(source, "func (s *%s) %s() %s {\n\treturn %s\n}\n", name, member->getter, type, place);
        put(source, "\nfunc (s *%s) %s(value %s) {\n\t%s = value\n}\n", name, member->setter, type,
            place);
    }
}

/** An index out of range stops the compiler. A type of one target is checked on that one. */
static const char *check_text(const struct source *source, struct pair pair, const char *figure,
                              uint64_t wide, uint64_t narrow)
{
    if (source->targets == (1U << pair.wide | 1U << pair.narrow))
        return fill(wide == narrow ? "\t_ = x[%1-%2]\n" : "\t_ = x[%1-(%2)]\n", figure,
                    by_width(wide, narrow, ""));
    return fill("\t_ = x[%1*%3-%2*%3]\n", figure, number_text(wide),
                target_infos[pair.wide].pointer_size == 8 ? "is64" : "is32");
}

static void add_checks(const struct source *source, struct pointers *checks,
                       const struct shape *shape, const char *name, struct pair pair,
                       bool has_fields)
{
    struct cursor wide = {.plan = &shape->plans[pair.wide]},
                  narrow = {.plan = &shape->plans[pair.narrow]};
    const char *size = fill("unsafe.Sizeof(%1{})", name);
    pointers_add(checks, pool_format("%s", check_text(source, pair, size, wide.plan->size,
                                                      narrow.plan->size)));
    while (has_fields && advance(&wide) + advance(&narrow) == 2) {
        if (!wide.member->field || wide.member->kind == MEMBER_ABSENT || !wide.member->offset)
            continue;
        const char *offset = fill("unsafe.Offsetof(%1{}.%2)", name, wide.member->name);
        pointers_add(checks, pool_format("%s", check_text(source, pair, offset, wide.member->offset,
                                                          narrow.member->offset)));
    }
}

static void write_type(struct source *source, struct pointers *checks, const struct shape *shape,
                       const char *name, struct pair pair)
{
    bool is_struct = shape->record->kind == RECORD_STRUCT;
    (is_struct ? write_struct : write_storage)(source, shape, name, pair);
    source->target = pair.wide;
    write_methods(source, shape, name);
    add_checks(source, checks, shape, name, pair, is_struct);
}

static void write_record(struct source *source, struct pointers *checks, const struct shape *shape)
{
    struct pair pair = pair_of(shape->targets);
    put(source, "\n");
    put_comment(source, "", shape->record->description);
    if (shape->record->kind == RECORD_UNION)
        put(source, "// A union. A pointer in it does not keep Go memory alive.\n");
    if (!shape->has_views) {
        write_type(source, checks, shape, shape->name, pair);
        return;
    }
    put(source, "// Its fields differ by target: use View64 or View32, whichever fits.\n");
    write_storage(source, shape, shape->name, pair);
    add_checks(source, checks, shape, shape->name, pair, false);
    EACH_TARGET (t, shape->targets) {
        unsigned bits = 8 * target_infos[t].pointer_size;
        const char *view = scope_claim_global(&source->globals, &go_language.naming,
                                              pool_format("%s_View%u", shape->name, bits));
        put(source, "\nfunc (s *%s) View%u() *%s {\n\treturn (*%s)(unsafe.Pointer(s))\n}\n\n",
            shape->name, bits, view, view);
        write_type(source, checks, shape, view, (struct pair){t, t});
    }
}

static void write_enum(struct source *source, const struct constants *constants)
{
    const struct enumeration *enumeration = constants->enumeration;
    target_set targets = enumeration->targets & source->targets;
    struct pair pair = pair_of(targets ? targets : enumeration->targets);
    source->target = pair.wide;
    put(source, "\ntype %s %s\n\nconst (\n", constants->name, enum_integer_text(source, constants));
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        if (constants->first_forms[i] != i)
            continue;
        source->target = pair.narrow;
        const char *narrow = enumerator_text(source, constants, i);
        source->target = pair.wide;
        const char *wide = enumerator_text(source, constants, i);
        put_comment(source, "\t", enumeration->enumerators[i].description);
        put(source, "\t%s\v%s = %s\n", constants->names[i], constants->name,
            fill(strcmp(wide, narrow) ? "%1*%3(is64) + %2*%3(is32)" : "%1", wide, narrow,
                 constants->name));
    }
    put(source, ")\n");
}

static void write_items(struct source *source, const void *subject)
{
    struct pointers checks = {0};
    (void)subject;
    EACH (const struct constants, constants, source->enums)
        write_enum(source, constants);
    EACH (const struct shape, shape, source->defined)
        write_record(source, &checks, shape);
    put(source,
        "\n// An \"invalid argument\" or \"overflows\" error here means that a layout is wrong.\n"
        "func _() {\n\tvar x [1]unsafe.Pointer\n%s",
        checks.count ? "" : "\t_ = x\n");
    EACH (const char, check, checks)
        put(source, "%s", check);
    put(source, "}\n");
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    bool has_atomic = false;
    EACH (const struct shape, shape, source->defined)
        has_atomic |= shape->plans[first_target(shape->targets)].raised != 0;

    put_title(source, NULL);
    put(source, "\npackage layouts\n\nimport %s\n",
        has_atomic ? "(\n\t\"sync/atomic\"\n\t\"unsafe\"\n)" : "\"unsafe\"");
    if (strstr(items, "is64") || strstr(items, "is32"))
        put(source, "\n// One of these is 1 and the other 0, by the width of a pointer.\nconst (\n"
                    "\tis64 = unsafe.Sizeof(uintptr(0)) / 8\n\tis32 = 1 - is64\n)\n");
    put_in_columns(source, items);
}

const struct language go_language = {
    .comment = "// %1",
    .before_note = "\v",
    .naming = {.adapt = exported, .setter = "Set%1", .unit = "Bits", .padding = "Pad"},
    .rules = {.packing = PACK_NEVER, .wide = WIDE_TO_4, .knows_only_width = true, .settle = settle},
    .types = {.integers = {{"uint8", "uint16", "uint32", "uint64"},
                           {"int8", "int16", "int32", "int64"}},
              .pointer_integers = {"uintptr", "int"},
              .floats = {"float32", "float64"},
              .boolean = "bool",
              .characters = {"byte"},
              .any_pointer = {"unsafe.Pointer", "unsafe.Pointer"},
              .pointer = {"*%1", "*%1"},
              .handle = "uintptr",
              .array = "[%2]%1",
              .hexadecimal = "0x%1",
              .data_pointer = handle_text},
    .operators = {"&", "|", "^", "<<", ">>", .wrap = "%1(%2)", .cast = "%1(%2)", .tightens = true},
    .write = write_file,
};
