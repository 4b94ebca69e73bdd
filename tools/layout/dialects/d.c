/* D, with no import, so that it also serves -betterC. */
#include "dialects/text.h"

#include <string.h>

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    return fill("extern (%1) %2 function(%3)",
                function->convention == CALL_STDCALL ? "System" : "C", result ? result : "void",
                parameters_text(source, function, "%1", ", "));
}

static const char *in_module(const struct source *source, const char *name)
{
    (void)source;
    return fill(".%1", name);
}

static void write_accessors(struct source *source, const struct shape *shape)
{
    EACH_MEMBER (unit, enter_plan(source, shape)) {
        if (unit->anonymous)
            write_accessors(source, unit->anonymous);
        if (!unit->is_integer)
            continue;
        EACH_BITFIELD (bits, unit) {
            const char *type = bitfield_type_text(source, bits);
            put(source, "\n");
            put_description(source, "", bits->field->description);
            put(source, "@property %s %s() const pure nothrow @nogc\n", type, bits->name);
            put(source, "{\n    return %s;\n}\n\n", bitfield_read_text(source, unit, bits, "%1"));
            put(source, "@property void %s(%s value) pure nothrow @nogc\n", bits->name, type);
            put(source, "{\n%s}\n",
                bitfield_write_text(source, unit, bits, "%1", "    %1 = %2;\n"));
        }
    }
}

/**
 * An attribute on an anonymous member passes to all within it, so below one (`is_explicit`) each
 * member states its own.
 */
static void write_members(struct source *source, const struct shape *shape, const char *indent,
                          bool is_explicit)
{
    const struct plan *plan = enter_plan(source, shape);
    EACH_MEMBER (member, plan) {
        uint64_t align = stated_align(plan, member);
        bool is_stated = is_explicit || align != member->align;
        const char *attribute = is_stated ? fill("align(%1) ", number_text(align)) : "";
        if (!member->anonymous) {
            put_member(source, indent, member,
                       fill("%1%2 %3;", attribute, member_type_text(source, member), member->name));
            continue;
        }
        put(source, "%s%s%s\n%s{\n", indent, attribute,
            member->anonymous->record->kind == RECORD_UNION ? "union" : "struct", indent);
        write_members(source, member->anonymous, fill("%1    ", indent), is_stated);
        put(source, "%s}\n", indent);
    }
}

static void write_body(struct source *source, const void *subject)
{
    write_members(source, subject, "", false);
    write_accessors(source, subject);
}

/** The conditions go inside, as a name declared under one cannot be used before it. */
static void write_record(struct source *source, const struct shape *shape)
{
    put(source, "\n");
    put_description(source, "", shape->record->description);
    put(source, "%s %s\n{\n", shape->record->kind == RECORD_UNION ? "union" : "struct",
        shape->name);
    put_variants(source, &d_language.branching, "    ", shape->targets, write_body, shape);
    put(source, "}\n");
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    const char *integer = enum_integer_text(source, constants);
    if (!constants->enumeration->enumerator_count) {
        put(source, "alias %s = %s;\n", constants->name, integer);
        return;
    }
    put(source, "enum %s : %s\n{\n", constants->name, integer);
    put_enumerators(source, constants, "    ", "%1 = %2,");
    put(source, "}\n");
}

static void write_items(struct source *source, const void *subject)
{
    (void)subject;
    put_enums(source, write_enum);
    EACH (const struct shape, shape, source->declared)
        put(source, "\nstruct %s;\n", shape->name);
    EACH (const struct shape, shape, source->defined)
        if (shape_stands_alone(source, shape))
            write_record(source, shape);
    put(source, "\n");
    put_variants(source, &d_language.branching, "", source->targets, put_assertions, NULL);
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    const char *flag =
        "\nversion (%1)\n    private enum %2 = true;\nelse\n    private enum %2 = false;\n";
    put_title(source, NULL);
    put(source, "module layouts;\n%s%s%s",
        strstr(items, "onWindows") ? fill(flag, "Windows", "onWindows") : "",
        strstr(items, "onArm") ? fill(flag, "AArch64", "onArm") : "", items);
}

const struct language d_language = {
    .comment = "// %1",
    .doc_comment = "/// %1",
    .naming = {.forbidden = " abstract alias align asm assert auto body bool break byte case cast "
                            "catch cdouble cent cfloat char class const continue creal dchar debug "
                            "default delegate delete deprecated do double else enum export extern "
                            "false final finally float for foreach foreach_reverse function goto "
                            "idouble if ifloat immutable import in inout int interface invariant "
                            "ireal is lazy long macro mixin module new nothrow null out override "
                            "package pragma private protected public pure real ref return scope "
                            "shared short static struct super switch synchronized template this "
                            "throw true try typeid typeof ubyte ucent uint ulong union unittest "
                            "ushort version void wchar while with __gshared __traits __vector "
                            "__parameters init sizeof alignof mangleof stringof tupleof ",
               .forbidden_globals = " layouts object size_t ptrdiff_t onWindows onArm value ",
               .unit = "_bits",
               .padding = "_pad",
               .has_scoped_enums = true},
    .rules = {.raising = RAISE_ALWAYS,
              .has_empty_fields = true,
              .promotes_anonymous = true,
              .inlines_anonymous = true},
    .types = {.integers = {{"ubyte", "ushort", "uint", "ulong"}, {"byte", "short", "int", "long"}},
              .pointer_integers = {"size_t", "ptrdiff_t"},
              .floats = {"float", "double"},
              .boolean = "bool",
              .characters = {"char", "wchar", "dchar"},
              .any_pointer = {"void*", "const(void)*"},
              .pointer = {"%1*", "const(%1)*"},
              .array = "%1[%2]",
              .hexadecimal = "0x%1",
              .function = function_text,
              .qualify = in_module},
    .operators = {"&", "|", "^", "<<", ">>", .wrap = "cast(%1) %2", .cast = "cast(%1) %2",
                  .widens_small = true},
    .branching = {.first = "static if (%1)\n{\n",
                  .next = "}\nelse static if (%1)\n{\n",
                  .last = "}\nelse\n{\n",
                  .end = "}\n",
                  .indent = "    ",
                  .both = "%1 && %2",
                  .either = "%1 || %2",
                  .is_64_bit = {"size_t.sizeof == 4", "size_t.sizeof == 8"},
                  .is_windows = {"!onWindows", "onWindows"},
                  .is_arm = {"!onArm", "onArm"}},
    .assertions = {.size = "static assert(%1.sizeof == %3);",
                   .offset = "static assert(%1.%2.offsetof == %3);"},
    .write = write_file,
};
