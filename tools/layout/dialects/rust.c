/* Rust 1.77 or later, with `core` alone. */
#include "dialects/text.h"

#include <string.h>

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    return fill("Option<unsafe extern \"%1\" fn(%2)%3>",
                function->convention == CALL_STDCALL ? "system" : "C",
                parameters_text(source, function, "%1", ", "),
                result ? fill(" -> %1", result) : "");
}

static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    const char *layout = plan->pack     ? fill(", packed(%1)", number_text(plan->pack))
                         : plan->raised ? fill(", align(%1)", number_text(plan->raised))
                                        : "";
    put(source, "#[repr(C%s)]\n#[derive(Clone, Copy)]\npub %s %s {\n", layout,
        shape->record->kind == RECORD_UNION && plan->count ? "union" : "struct", shape->name);
    EACH_MEMBER (member, plan)
        put_member(source, "    ", member,
                   fill("pub %1: %2,", member->name, member_type_text(source, member)));
    put(source, "}\n");
}

static void write_accessors(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    bool is_union = shape->record->kind == RECORD_UNION;
    const char *safety = is_union ? "unsafe " : "", *gap = "";
    const char *statement = is_union ? "        %1 = unsafe { %2 };\n" : "        %1 = %2;\n";
    put(source, "impl %s {\n", shape->name);
    EACH_MEMBER (unit, enter_plan(source, shape)) {
        if (!unit->is_integer)
            continue;
        EACH_BITFIELD (bits, unit) {
            const char *type = bitfield_type_text(source, bits);
            const char *value = bitfield_read_text(source, unit, bits, "self.%1");
            put(source, "%s", gap);
            put_description(source, "    ", bits->field->description);
            put(source, "    pub %sfn %s(&self) -> %s {\n        %s\n    }\n\n", safety, bits->name,
                type, fill(is_union ? "unsafe { %1 }" : "%1", value));
            put(source, "    pub %sfn %s(&mut self, value: %s) {\n%s    }\n", safety, bits->setter,
                type, bitfield_write_text(source, unit, bits, "self.%1", statement));
            gap = "\n";
        }
    }
    put(source, "}\n");
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    put(source, "pub type %s = %s;\n", constants->name, enum_integer_text(source, constants));
    put_enumerators(source, constants, "", "pub const %1: %3 = %2;");
}

/** An attribute governs one item, so several go into a module. */
static void write_enum_variants(struct source *source, const struct constants *constants)
{
    struct branching modules = rust_language.branching;
    modules.first = fill("#[cfg(%1)]\nmod _%2 {\n", "%1", constants->name);
    modules.next = modules.last = fill("}\n%1", modules.first);
    modules.end = fill("}\npub use self::_%1::*;\n", constants->name);
    modules.indent = "    ";
    put_variants(source, &modules, "", constants->enumeration->targets, write_enum, constants);
}

static void write_items(struct source *source, const void *subject)
{
    (void)subject;
    EACH (const struct constants, constants, source->enums) {
        put(source, "\n");
        write_enum_variants(source, constants);
    }
    EACH (const struct shape, shape, source->declared)
        put(source,
            "\n// Only for pointers.\n#[repr(C)]\npub struct %s {\n    _opaque: [u8; 0],\n}\n",
            shape->name);
    EACH (const struct shape, shape, source->defined) {
        put(source, "\n");
        put_description(source, "", shape->record->description);
        put_shape(source, shape, write_record);
        if (has_bitfields(shape)) {
            put(source, "\n");
            put_shape(source, shape, write_accessors);
        }
    }
    put(source, "\n");
    put_variants(source, &rust_language.branching, "", source->targets, put_assertions, NULL);
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    put_title(source, NULL);
    put(source, "#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]\n\n%s%s%s",
        strstr(items, " c_void") ? "use core::ffi::c_void;\n" : "",
        strstr(items, "offset_of!") ? "use core::mem::{offset_of, size_of};\n"
                                    : "use core::mem::size_of;\n",
        items);
}

const struct language rust_language = {
    .comment = "// %1",
    .doc_comment = "/// %1",
    .naming = {.keywords = " as async await abstract become box break const continue do dyn else "
                           "enum extern false final fn for gen if impl in let loop macro match mod "
                           "move mut override priv pub ref return static struct trait true try "
                           "type typeof unsafe unsized use virtual where while yield ",
               .escape = "r#%1",
               .forbidden = " _ self Self super crate ",
               .forbidden_globals = " u8 u16 u32 u64 i8 i16 i32 i64 usize isize f32 f64 bool core "
                                    "c_void Option size_of value ",
               .setter = "set_%1",
               .unit = "_bits",
               .padding = "_pad"},
    .rules = {.raising = RAISE_UNPACKED, .cannot_pack_raised = true, .has_empty_fields = true},
    .types = {.integers = {{"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}},
              .pointer_integers = {"usize", "isize"},
              .floats = {"f32", "f64"},
              .boolean = "bool",
              .characters = {"core::ffi::c_char"},
              .any_pointer = {"*mut c_void", "*const c_void"},
              .pointer = {"*mut %1", "*const %1"},
              .array = "[%1; %2]",
              .hexadecimal = "0x%1",
              .function = function_text},
    .operators = {"&", "|", "^", "<<", ">>", .wrap = "%2 as %1"},
    .branching = {.first = "#[cfg(%1)]\n",
                  .next = "#[cfg(%1)]\n",
                  .last = "#[cfg(%1)]\n",
                  .both = "all(%1, %2)",
                  .either = "any(%1, %2)",
                  .is_64_bit = {"target_pointer_width = \"32\"", "target_pointer_width = \"64\""},
                  .is_windows = {"not(windows)", "windows"},
                  .is_arm = {"not(target_arch = \"aarch64\")", "target_arch = \"aarch64\""}},
    .assertions = {.open = "const _: () = {\n",
                   .close = "};\n",
                   .size = "    assert!(size_of::<%1>() == %3);",
                   .offset = "    assert!(offset_of!(%1, %2) == %3);"},
    .write = write_file,
};
