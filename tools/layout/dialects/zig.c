/* Zig 0.15. */
#include "dialects/text.h"

#include <ctype.h>
#include <string.h>

/** A type is a value here, so its forms are those of one expression. */
static struct branching expression_branching(void)
{
    struct branching branching = zig_language.branching;
    branching.first = "if (%1) ";
    branching.next = " else if (%1) ";
    branching.last = " else ";
    branching.end = branching.indent = NULL;
    return branching;
}

/** A name such as u24 is a type's. */
static const char *avoid_integers(const char *name)
{
    bool is_integer = (name[0] == 'u' || name[0] == 'i') && isdigit((unsigned char)name[1]) &&
                      !name[1 + strspn(name + 1, "0123456789")];
    return is_integer ? fill("%1_", name) : name;
}

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    bool is_stdcall =
        function->convention == CALL_STDCALL && target_infos[source->target].is_windows;
    return fill("?*const fn (%1) callconv(.%2) %3", parameters_text(source, function, "%1", ", "),
                is_stdcall ? "winapi" : "c", result ? result : "void");
}

/** A C pointer needs a type with a size. */
static const char *record_pointer_text(struct source *source, const struct type *pointee,
                                       bool is_const)
{
    const struct shape *shape =
        pointee->kind == TYPE_RECORD ? shape_of(source, pointee->record) : NULL;
    return shape && !shape->is_defined ? fill(is_const ? "?*const %1" : "?*%1", shape->name) : NULL;
}

static void write_accessors(struct source *source, const struct member *unit)
{
    EACH_BITFIELD (bits, unit) {
        const char *type =
            pool_format("%c%u", bitfield_is_signed(bits) ? 'i' : 'u', bits->field->bit_width);
        const char *place =
            pool_format("%s, std.mem.asBytes(&self.%s), %u", type, unit->name, bits->shift);
        put(source, "\n");
        put_description(source, "    ", bits->field->description);
        put(source, "    pub fn %s(self: *const @This()) %s {\n", bits->name, type);
        put(source, "        return std.mem.readPackedInt(%s, .little);\n    }\n\n", place);
        put(source, "    pub fn %s(self: *@This(), value: %s) void {\n", bits->setter, type);
        put(source, "        std.mem.writePackedInt(%s, value, .little);\n    }\n", place);
    }
}

static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    put(source, "extern %s {\n", shape->record->kind == RECORD_UNION ? "union" : "struct");
    EACH_MEMBER (member, plan) {
        uint64_t align = stated_align(plan, member);
        bool is_filler = member->kind == MEMBER_PADDING && shape->record->kind == RECORD_STRUCT;
        const char *rest =
            fill("%1%2", align == member->align ? "" : fill(" align(%1)", number_text(align)),
                 is_filler ? " = @splat(0)" : "");
        put_member(source, "    ", member,
                   fill("%1: %2%3,", member->name, member_type_text(source, member), rest));
    }
    EACH_MEMBER (member, plan)
        write_accessors(source, member);
    put(source, "}");
}

/** An enumerator and its enum. */
struct constant {
    const struct constants *constants;
    size_t index;
};

static void write_integer(struct source *source, const void *subject)
{
    put(source, "%s", enum_integer_text(source, subject));
}

static void write_value(struct source *source, const void *subject)
{
    const struct constant *constant = subject;
    put(source, "%s", enumerator_text(source, constant->constants, constant->index));
}

static void write_enum(struct source *source, const struct constants *constants)
{
    const struct enumeration *enumeration = constants->enumeration;
    const struct branching branching = expression_branching();
    put(source, "\npub const %s = ", constants->name);
    put_variants(source, &branching, "", enumeration->targets, write_integer, constants);
    put(source, ";\n");
    for (size_t i = 0; i < enumeration->enumerator_count; i++) {
        if (constants->first_forms[i] != i)
            continue;
        put_description(source, "", enumeration->enumerators[i].description);
        put(source, "pub const %s: %s = ", constants->names[i], constants->name);
        put_variants(source, &branching, "", enumeration->targets, write_value,
                     &(struct constant){constants, i});
        put(source, ";\n");
    }
}

static void write_items(struct source *source, const void *subject)
{
    const struct branching branching = expression_branching();
    (void)subject;
    EACH (const struct constants, constants, source->enums)
        write_enum(source, constants);
    EACH (const struct shape, shape, source->declared)
        put(source, "\npub const %s = opaque {};\n", shape->name);
    EACH (const struct shape, shape, source->defined) {
        put(source, "\n");
        put_description(source, "", shape->record->description);
        put(source, "pub const %s = ", shape->name);
        put_variants(source, &branching, "", shape->targets, write_record, shape);
        put(source, ";\n");
    }
    put(source, "\ncomptime {\n    @setEvalBranchQuota(1 << 24);\n");
    put_variants(source, &zig_language.branching, "    ", source->targets, put_assertions, NULL);
    put(source, "}\n");
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    put_title(source, NULL);
    put(source, "const std = @import(\"std\");\n%s%s",
        strstr(items, "builtin.") ? "const builtin = @import(\"builtin\");\n" : "", items);
}

const struct language zig_language = {
    .comment = "// %1",
    .doc_comment = "/// %1",
    .naming = {.keywords =
                   " _ addrspace align allowzero and anyframe anytype asm async await break "
                   "callconv catch comptime const continue defer else enum errdefer error "
                   "export extern fn for if inline linksection noalias noinline nosuspend "
                   "opaque or orelse packed pub resume return struct suspend switch test "
                   "threadlocal try union unreachable usingnamespace var volatile while "
                   "anyerror anyopaque bool f16 f32 f64 f80 f128 false isize noreturn null "
                   "true type undefined usize void c_char c_short c_ushort c_int c_uint "
                   "c_long c_ulong c_longlong c_ulonglong c_longdouble ",
               .escape = "@\"%1\"",
               .forbidden_globals = " std builtin self value ",
               .adapt = avoid_integers,
               .setter = "set%1",
               .unit = "_bits",
               .padding = "_pad",
               .accessors_are_global = true},
    .rules = {.raising = RAISE_ALWAYS, .units = UNITS_AS_BYTES, .has_empty_fields = true},
    .types = {.integers = {{"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}},
              .pointer_integers = {"usize", "isize"},
              .floats = {"f32", "f64"},
              .boolean = "bool",
              .characters = {"u8"},
              .any_pointer = {"?*anyopaque", "?*const anyopaque"},
              .pointer = {"[*c]%1", "[*c]const %1"},
              .array = "[%2]%1",
              .hexadecimal = "0x%1",
              .function = function_text,
              .data_pointer = record_pointer_text},
    .branching = {.first = "if (%1) {\n",
                  .next = "} else if (%1) {\n",
                  .last = "} else {\n",
                  .end = "}\n",
                  .indent = "    ",
                  .both = "%1 and %2",
                  .either = "%1 or %2",
                  .is_64_bit = {"@sizeOf(usize) == 4", "@sizeOf(usize) == 8"},
                  .is_windows = {"builtin.os.tag != .windows", "builtin.os.tag == .windows"},
                  .is_arm = {"builtin.cpu.arch != .aarch64", "builtin.cpu.arch == .aarch64"}},
    .assertions = {.size = "std.debug.assert(@sizeOf(%1) == %3);",
                   .offset = "std.debug.assert(@offsetOf(%1, \"%2\") == %3);",
                   .quotes_members = true},
    .write = write_file,
};
