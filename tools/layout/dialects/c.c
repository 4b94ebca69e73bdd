/* C11, for any compiler on any of the targets. It includes no header of Windows. */
#include "dialects/text.h"

#include <string.h>

/** A typedef of a scalar or of a handle, which the file repeats. */
struct alias {
    const char *name;
    const struct type *types[TARGET_COUNT];
    target_set targets;
};

struct writing {
    struct source *source;
    struct scope *by_name;
    struct pointers *aliases;
    const struct shape *shape;
};

static const char *declarator(const struct writing *writing, const struct type *type,
                              const char *inner, bool is_const);

/** The others are the compiler's or the C library's, or would have to follow a record. */
static bool is_kept(const struct type *alias)
{
    const struct type *type = type_resolve(alias);
    size_t length = strlen(alias->name);
    if (alias->name[0] == '_' || (length > 2 && !strcmp(alias->name + length - 2, "_t")))
        return false;
    if (type->kind == TYPE_POINTER)
        return type_resolve(type->inner)->kind == TYPE_VOID;
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
}

static const char *alias_name(const struct writing *writing, const struct type *type)
{
    struct source *source = writing->source;
    struct alias *alias = scope_find(writing->by_name, type->name);
    if (!alias) {
        alias = pool_alloc(1, sizeof *alias);
        alias->name = scope_claim_global(&source->globals, &c_language.naming, type->name);
        scope_add(writing->by_name, type->name, alias);
        pointers_add(writing->aliases, alias);
    }
    const struct type **known = &alias->types[source->target];
    *known = *known ? *known : type_resolve(type);
    alias->targets |= 1U << source->target;
    /* Two C++ scopes may give one name to two types. */
    const char *meaning = declarator(writing, type_resolve(type), "", false);
    return strcmp(meaning, declarator(writing, *known, "", false)) ? meaning : alias->name;
}

static const char *function_declarator(const struct writing *writing, const struct type *function,
                                       const char *inner)
{
    static const char *const conventions[] = {"", "LAYOUT_CALL(stdcall) ", "LAYOUT_CALL(fastcall) ",
                                              "LAYOUT_CALL(thiscall) ", "LAYOUT_CALL(vectorcall) "};
    const char *list = "";
    for (size_t i = 0; i < function->parameter_count; i++)
        list = list_append(list, declarator(writing, function->parameters[i], "", false));
    if (function->is_variadic && *list)
        list = list_append(list, "...");
    inner = fill("(%1%2)(%3)", conventions[function->convention], inner, *list ? list : "void");
    return declarator(writing, function->inner, inner, false);
}

/** Declares `inner`, which is a name with the operators that bind tighter than the type's. */
static const char *declarator(const struct writing *writing, const struct type *type,
                              const char *inner, bool is_const)
{
    is_const |= type->is_const;
    if (type->kind == TYPE_TYPEDEF && !is_kept(type))
        return declarator(writing, type->inner, inner, is_const);
    if (type->kind == TYPE_FUNCTION)
        return function_declarator(writing, type, inner);
    if (type->kind == TYPE_POINTER) {
        inner = fill(!is_const ? "*%1" : *inner ? "*const %1" : "*const", inner);
        return declarator(writing, type->inner, inner, false);
    }
    const char *operand = fill(*inner == '*' ? "(%1)" : "%1", inner);
    if (type->kind == TYPE_ARRAY)
        return declarator(writing, type->inner, fill("%1[%2]", operand, number_text(type->count)),
                          is_const);

    const char *name = type->kind == TYPE_TYPEDEF ? alias_name(writing, type)
                       : type->kind == TYPE_VOID  ? "void"
                       : type->kind == TYPE_BYTES ? "uint8_t"
                                                  : type_text(writing->source, type);
    if (type->kind == TYPE_BYTES)
        inner = fill("%1[%2]", operand, number_text(type->size[writing->source->target]));
    return fill(*inner ? "%1%2 %3" : "%1%2", is_const ? "const " : "", name, inner);
}

/** Declares a bitfield. A 128-bit integer, which is bytes elsewhere, must keep its type. */
static void write_bits(const struct writing *writing, const char *indent, const struct type *type,
                       const char *name, uint64_t width)
{
    const struct type *plain = type_resolve(type);
    if (width)
        put(writing->source, "%s%s : %" PRIu64 ";\n", indent,
            plain->kind == TYPE_BYTES ? fill("%1 %2", plain->name, name)
                                      : declarator(writing, type, name, false),
            width);
}

/** Unnamed bitfields stand for the gaps, and fill a unit whose rest the next member might take. */
static void write_unit(const struct writing *writing, const char *indent, const struct member *unit,
                       const struct member *next)
{
    enum target t = writing->source->target;
    struct type filler = {.kind = TYPE_INTEGER};
    for (size_t i = 0; i < unit->bitfield_count; i++) {
        const struct type *type = type_resolve(unit->bitfields[i].field->type);
        if (type->kind == TYPE_BYTES)
            filler = *type;
        else if (type->size[t] > filler.size[t])
            filler.size[t] = type->size[t];
    }
    uint64_t end = 0;
    for (size_t i = 0; i < unit->bitfield_count; i++) {
        const struct bitfield *bits = &unit->bitfields[i];
        write_bits(writing, indent, &filler, "", bits->shift - end);
        put_comment(writing->source, indent, bits->field->description);
        write_bits(writing, indent, bits->field->type, bits->name ? bits->name : "",
                   bits->field->bit_width);
        end = bits->shift + bits->field->bit_width;
    }
    if (next && (next->kind != MEMBER_FIELD || !target_infos[t].is_windows))
        write_bits(writing, indent, &filler, "", unit->size * 8 - end);
}

static void write_field(const struct writing *writing, const char *indent,
                        const struct member *member, bool can_be_flexible)
{
    const struct type *type = type_resolve(member->field->type);
    const char *text = type->is_flexible && can_be_flexible
                           ? declarator(writing, type->inner, fill("%1[]", member->name), false)
                           : declarator(writing, member->field->type, member->name, false);
    put_comment(writing->source, indent, member->field->description);
    put(writing->source, "%s%s;", indent, text);
    if (type_element(type)->kind == TYPE_BYTES)
        put_comment(writing->source, " ", member->field->declared);
    else
        put(writing->source, "\n");
}

/** `pack` is that in force around the record. An anonymous member has no `name`. */
static void write_body(const struct writing *writing, const struct shape *shape, const char *indent,
                       uint64_t pack, const char *name)
{
    struct source *source = writing->source;
    const struct plan *plan = &shape->plans[source->target];
    bool is_union = shape->record->kind == RECORD_UNION;
    bool repacks = plan->pack ? plan->pack != pack : pack && plan->align > pack;
    if (repacks) {
        pack = plan->pack ? plan->pack : 16;
        put(source, "#pragma pack(push, %" PRIu64 ")\n", pack);
    }
    put(source, "%s%s%s %s%s{\n", indent, name ? "typedef " : "", is_union ? "union" : "struct",
        plan->raised ? fill("LAYOUT_ALIGN(%1) ", number_text(plan->raised)) : "",
        name ? fill("%1 ", name) : "");

    const char *deeper = fill("%1    ", indent);
    EACH_MEMBER (member, plan) {
        bool is_last = is_union || member + 1 == plan->members + plan->count;
        if (member->kind == MEMBER_PADDING)
            put(source, "%suint8_t %s[%" PRIu64 "];\n", deeper, member->name, member->size);
        else if (member->kind == MEMBER_UNIT)
            write_unit(writing, deeper, member, is_last ? NULL : member + 1);
        else if (member->anonymous)
            write_body(writing, member->anonymous, deeper, pack, NULL);
        else
            write_field(writing, deeper, member, name && is_last && member->offset);
    }
    put(source, "%s}%s;\n%s", indent, name ? fill(" %1", name) : "",
        repacks ? "#pragma pack(pop)\n" : "");
}

static void write_record(struct source *source, const void *subject)
{
    const struct writing *writing = subject;
    (void)source;
    write_body(writing, writing->shape, "", 0, writing->shape->name);
}

static void write_records(struct source *source, const void *subject)
{
    struct writing writing = *(const struct writing *)subject;
    EACH (const struct shape, shape, source->defined) {
        if (!shape_stands_alone(source, shape))
            continue;
        writing.shape = shape;
        put(source, "\n");
        put_comment(source, "", shape->record->description);
        put_variants(source, &c_language.branching, "", shape->targets, write_record, &writing);
    }
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    const struct enumeration *enumeration = constants->enumeration;
    if (enumeration->enumerator_count && enumeration->integer->is_signed &&
        enumeration->integer->size[source->target] == 4) {
        put(source, "typedef enum %s {\n", constants->name);
        put_enumerators(source, constants, "    ", "%1 = %2,");
        put(source, "} %s;\n", constants->name);
    } else {
        /* An enum of C11 is an int. */
        put(source, "typedef %s %s;\n", enum_integer_text(source, constants), constants->name);
        put_enumerators(source, constants, "", "#define %1 ((%3)%2)");
    }
}

static void write_alias(struct source *source, const void *subject)
{
    const struct alias *alias = subject;
    const struct type *type = alias->types[source->target];
    put(source, type->kind == TYPE_POINTER ? "typedef %s%s;\n" : "typedef %s %s;\n",
        type_text(source, type), alias->name);
}

static void write_macros(struct source *source, const char *records)
{
    if (strstr(records, "LAYOUT_ALIGN("))
        put(source, "\n#ifdef _MSC_VER\n#define LAYOUT_ALIGN(n) __declspec(align(n))\n#else\n"
                    "#define LAYOUT_ALIGN(n) __attribute__((aligned(n)))\n#endif\n");
    if (strstr(records, "LAYOUT_CALL("))
        put(source, "\n#ifdef _WIN32\n#define LAYOUT_CALL(convention) __##convention\n#else\n"
                    "#define LAYOUT_CALL(convention)\n#endif\n");
}

static void write_forward(struct source *source, const struct shape *shape)
{
    put(source, "typedef %s %s %s;\n", shape->record->kind == RECORD_UNION ? "union" : "struct",
        shape->name, shape->name);
}

static void write_declarations(struct source *source, const void *subject)
{
    EACH (const struct alias, alias, *(const struct pointers *)subject)
        put_variants(source, &c_language.branching, "", alias->targets, write_alias, alias);
    EACH (const struct shape, shape, source->declared)
        write_forward(source, shape);
    EACH (const struct shape, shape, source->defined)
        if (shape->is_forward)
            write_forward(source, shape);
}

static void write_file(struct source *source)
{
    struct scope by_name = {0};
    struct pointers aliases = {0};
    const char *records =
        captured(source, write_records, &(struct writing){source, &by_name, &aliases, NULL});
    const char *declarations = captured(source, write_declarations, &aliases);

    put_title(source, NULL);
    put(source, "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n");
    write_macros(source, records);
    put(source, "%s%s", *declarations ? "\n" : "", declarations);
    put_enums(source, write_enum);
    put(source, "%s\n", records);
    put_variants(source, &c_language.branching, "", source->targets, put_assertions, NULL);
}

const struct language c_language = {
    .comment = "/* %1 */",
    .naming = {.forbidden = " bool true false restrict typeof asm NULL ",
               .forbidden_globals = " offsetof size_t ptrdiff_t wchar_t max_align_t ",
               .unit = "_bits",
               .padding = "_pad"},
    .rules = {.raising = RAISE_ALWAYS,
              .units = UNITS_NATIVE,
              .has_empty_fields = true,
              .promotes_anonymous = true,
              .inlines_anonymous = true},
    .types = {.integers = {{"uint8_t", "uint16_t", "uint32_t", "uint64_t"},
                           {"int8_t", "int16_t", "int32_t", "int64_t"}},
              .pointer_integers = {"uintptr_t", "intptr_t"},
              .floats = {"float", "double"},
              .boolean = "bool",
              .characters = {"char"},
              .any_pointer = {"void *", "const void *"},
              .hexadecimal = "0x%1"},
    .branching = {.first = "#if %1\n",
                  .next = "#elif %1\n",
                  .last = "#else\n",
                  .end = "#endif\n",
                  .both = "%1 && %2",
                  .either = "%1 || %2",
                  .is_64_bit = {"UINTPTR_MAX == UINT32_MAX", "UINTPTR_MAX == UINT64_MAX"},
                  .is_windows = {"!defined(_WIN32)", "defined(_WIN32)"},
                  .is_arm = {"!defined(__aarch64__) && !defined(_M_ARM64)",
                             "(defined(__aarch64__) || defined(_M_ARM64))"}},
    .assertions = {.size = "_Static_assert(sizeof(%1) == %3, \"size\");",
                   .offset = "_Static_assert(offsetof(%1, %2) == %3, \"offset\");"},
    .write = write_file,
};
