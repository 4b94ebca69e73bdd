/* Nim 2. Types that point to each other share a section, where `when` cannot stand. */
#include "dialects/text.h"

#include <ctype.h>
#include <string.h>

/** An underscore may only stand alone between two letters or digits. */
static const char *with_lone_underscores(const char *name)
{
    char *result = pool_alloc(strlen(name) + 2, 1), *end = result;
    name += strspn(name, "_");
    if (!isalpha((unsigned char)*name))
        *end++ = 'x';
    for (; *name; name++)
        if (*name != '_' || (name[1] && name[1] != '_'))
            *end++ = *name;
    return result;
}

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    return fill("proc (%1)%2 {.%3.}", parameters_text(source, function, "a%2: %1", ", "),
                result ? fill(": %1", result) : "",
                function->convention == CALL_STDCALL ? "stdcall" : "cdecl");
}

static const char *string_text(struct source *source, const struct type *pointee, bool is_const)
{
    (void)is_const;
    return pointee->is_character && pointee->size[source->target] == 1 ? "cstring" : NULL;
}

static void write_members(struct source *source, const void *subject)
{
    const struct plan *plan = enter_plan(source, subject);
    EACH_MEMBER (member, plan) {
        const char *name = fill(member->field ? "%1*" : "%1", member->name);
        if (stated_align(plan, member) > member->align)
            name = fill("%1 {.align: %2.}", name, number_text(plan->raised));
        put_member(source, "", member, fill("%1: %2", name, member_type_text(source, member)));
    }
}

static void write_record(struct source *source, const struct shape *shape)
{
    put(source, "\n");
    put_comment(source, "  ", shape->record->description);
    put(source, "  %s* {.bycopy%s%s.} = object\n", shape->name,
        shape->record->kind == RECORD_UNION ? ", union" : "",
        shape->plans[first_target(shape->targets)].pack ? ", packed" : "");
    put_variants(source, &nim_language.branching, "    ", shape->targets, write_members, shape);
}

static void write_accessors(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    EACH_MEMBER (unit, enter_plan(source, shape)) {
        if (!unit->is_integer)
            continue;
        EACH_BITFIELD (bits, unit) {
            const char *type = bitfield_type_text(source, bits);
            put(source, "\n");
            put_comment(source, "", bits->field->description);
            put(source, "func %s*(self: %s): %s =\n  %s\n\n", bits->name, shape->name, type,
                bitfield_read_text(source, unit, bits, "self.%1"));
            put(source, "func `%s=`*(self: var %s, value: %s) =\n%s", unescaped(bits->name),
                shape->name, type,
                bitfield_write_text(source, unit, bits, "self.%1", "  %1 = %2\n"));
        }
    }
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    put(source, "type %s* = %s\n", constants->name, enum_integer_text(source, constants));
    if (constants->enumeration->enumerator_count)
        put(source, "const\n");
    put_enumerators(source, constants, "  ", "%1*: %3 = %2");
}

static void write_file(struct source *source)
{
    put_title(source, NULL);
    put_enums(source, write_enum);
    if (!source->defined.count)
        return;
    put(source, "\ntype");
    EACH (const struct shape, shape, source->declared)
        put(source, "\n  %s* = object # only for pointers\n", shape->name);
    EACH (const struct shape, shape, source->defined)
        write_record(source, shape);
    EACH (const struct shape, shape, source->defined)
        put_shape(source, shape, write_accessors);
    put(source, "\nstatic:\n");
    put_variants(source, &nim_language.branching, "  ", source->targets, put_assertions, NULL);
}

const struct language nim_language = {
    .comment = "# %1",
    .naming = {.comparison = CASE_AS_NIM,
               .keywords = " addr and as asm bind block break case cast concept const continue "
                           "converter defer discard distinct div do elif else end enum except "
                           "export finally for from func if import in include interface is isnot "
                           "iterator let macro method mixin mod nil not notin object of or out "
                           "proc ptr raise ref return shl shr static template try tuple type using "
                           "var when while xor yield ",
               .escape = "`%1`",
               .forbidden_globals =
                   " uint8 uint16 uint32 uint64 int8 int16 int32 int64 uint int "
                   "float32 float64 bool char cstring pointer array sizeof "
                   "offsetof doassert defined self value result is isnot in notin of as "
                   "and or xor not div mod shl shr addr type static ",
               .adapt = with_lone_underscores,
               .unit = "bits",
               .padding = "pad",
               .accessors_are_global = true},
    .rules = {.packing = PACK_TO_ONE, .raising = RAISE_UNPACKED},
    .types = {.integers = {{"uint8", "uint16", "uint32", "uint64"},
                           {"int8", "int16", "int32", "int64"}},
              .pointer_integers = {"uint", "int"},
              .floats = {"float32", "float64"},
              .boolean = "bool",
              .characters = {"char"},
              .any_pointer = {"pointer", "pointer"},
              .pointer = {"ptr %1", "ptr %1"},
              .array = "array[%2, %1]",
              .hexadecimal = "0x%1",
              .unsigned_literals = {"%1'u8", "%1'u16", "%1'u32", "%1'u64"},
              .function = function_text,
              .data_pointer = string_text},
    .operators = {"and", "or", "xor", "shl", "shr", .wrap = "cast[%1](%2)"},
    .branching = {.first = "when %1:\n",
                  .next = "elif %1:\n",
                  .last = "else:\n",
                  .indent = "  ",
                  .nothing = "discard\n",
                  .both = "%1 and %2",
                  .either = "%1 or %2",
                  .is_64_bit = {"sizeof(pointer) == 4", "sizeof(pointer) == 8"},
                  .is_windows = {"not defined(windows)", "defined(windows)"},
                  .is_arm = {"not defined(arm64)", "defined(arm64)"}},
    .assertions = {.size = "doAssert sizeof(%1) == %3",
                   .offset = "doAssert offsetOf(%1, %2) == %3"},
    .write = write_file,
};
