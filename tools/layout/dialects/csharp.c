/* C# 12. Every struct is blittable, and so is the same in memory and when marshalled. */
#include "dialects/text.h"

#include <string.h>

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    return fill("delegate* unmanaged[%1]<%2%3>",
                function->convention == CALL_STDCALL ? "Stdcall" : "Cdecl",
                parameters_text(source, function, "%1, ", ""), result ? result : "void");
}

/** Only numbers of a fixed size can be the elements of a fixed buffer. */
static bool is_fixed(const struct member *member)
{
    if (member->kind != MEMBER_FIELD)
        return true;
    const struct type *element = type_element(member->field->type);
    return element->kind != TYPE_RECORD && element->kind != TYPE_ENUM &&
           element->kind != TYPE_POINTER && element->width != WIDTH_POINTER;
}

static void write_properties(struct source *source, const struct member *unit)
{
    EACH_BITFIELD (bits, unit) {
        put(source, "\n");
        put_description(source, "    ", bits->field->description);
        put(source, "    public %s %s\n    {\n", bitfield_type_text(source, bits), bits->name);
        put(source, "        readonly get => %s;\n", bitfield_read_text(source, unit, bits, "%1"));
        put(source, "        set {%s }\n    }\n",
            bitfield_write_text(source, unit, bits, "%1", " %1 = %2;"));
    }
}

/** Gives the types of the inline arrays, to follow the fields. */
static const char *write_fields(struct source *source, const struct shape *shape)
{
    const struct plan *plan = enter_plan(source, shape);
    struct scope array_names = {0};
    const char *arrays = "";
    EACH_MEMBER (member, plan) {
        uint64_t count = 0;
        const char *element = flat_element_text(source, member, &count), *text = NULL;
        if (!element) {
            text = fill("%1 %2;", member_type_text(source, member), member->name);
        } else if (is_fixed(member)) {
            text = fill("fixed %1 %2[%3];", element, member->name, number_text(count));
        } else {
            const char *type =
                scope_claim_member(&array_names, &csharp_language.naming,
                                   fill("%1Array", member->field->name), plan->names);
            text = fill("%1 %2;", type, member->name);
            arrays = pool_format("%s\n    [InlineArray(%" PRIu64 ")]\n    public struct %s\n    {\n"
                                 "        private %s element;\n    }\n",
                                 arrays, count, type, strchr(element, '*') ? "nint" : element);
        }
        put_member(source, "    ", member,
                   fill("%1%2 %3", shape->record->kind == RECORD_UNION ? "[FieldOffset(0)] " : "",
                        member->field ? "public" : "private", text));
    }
    return arrays;
}

static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    bool is_unsafe = false, has_characters = false;
    EACH_MEMBER (member, plan) {
        uint64_t count = 0;
        const char *element = flat_element_text(source, member, &count);
        const char *type = element ? element : member_type_text(source, member);
        is_unsafe |= element ? is_fixed(member) : strchr(type, '*') != NULL;
        has_characters |= strcmp(type, "char") == 0;
    }
    put(source, "[StructLayout(LayoutKind.%s%s%s)]\n",
        shape->record->kind == RECORD_UNION ? "Explicit" : "Sequential",
        plan->pack ? fill(", Pack = %1", number_text(plan->pack)) : "",
        has_characters ? ", CharSet = CharSet.Unicode" : "");
    put(source, "public %sstruct %s\n{\n", is_unsafe ? "unsafe " : "", shape->name);
    const char *arrays = write_fields(source, shape);
    EACH_MEMBER (unit, plan)
        if (unit->is_integer)
            write_properties(source, unit);
    put(source, "%s}\n", arrays);
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    put(source, "%spublic enum %s : %s\n{\n", is_flags(constants->enumeration) ? "[Flags]\n" : "",
        constants->name, enum_integer_text(source, constants));
    put_enumerators(source, constants, "    ", "%1 = %2,");
    put(source, "}\n");
}

static void write_items(struct source *source, const void *subject)
{
    (void)subject;
    put_enums(source, write_enum);
    EACH (const struct shape, shape, source->declared)
        put(source, "\n// Only for pointers.\npublic struct %s { }\n", shape->name);
    EACH (const struct shape, shape, source->defined) {
        put(source, "\n");
        put_description(source, "", shape->record->description);
        put_shape(source, shape, write_record);
    }
}

static void write_check(struct source *source)
{
    static const struct branching at_run_time = {
        .first = "if (%1)\n{\n",
        .next = "}\nelse if (%1)\n{\n",
        .last = "}\nelse\n{\n",
        .end = "}\n",
        .indent = "    ",
        .both = "%1 && %2",
        .either = "%1 || %2",
        .is_64_bit = {"IntPtr.Size == 4", "IntPtr.Size == 8"},
        .is_windows = {"!OperatingSystem.IsWindows()", "OperatingSystem.IsWindows()"},
        .is_arm = {"RuntimeInformation.ProcessArchitecture != Architecture.Arm64",
                   "RuntimeInformation.ProcessArchitecture == Architecture.Arm64"},
    };
    put(source, "\npublic static class LayoutCheck\n{\n"
                "    // Throws unless this process lays the structs out as the header does.\n"
                "    public static void Run()\n    {\n");
    put_variants(source, &at_run_time, "        ", source->targets, put_assertions, NULL);
    put(source, "    }\n\n    private static void Expect(long actual, long expected, string what)\n"
                "    {\n        if (actual != expected)\n"
                "            throw new PlatformNotSupportedException($\"{what}: {actual}, not "
                "{expected}\");\n    }\n}\n");
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    put_title(source, strstr(items, "public unsafe ") ? "Needs .NET 8, and AllowUnsafeBlocks."
                                                      : "Needs .NET 8.");
    if (strstr(items, "\n#if "))
        put_comment(source, "", DOTNET_SYMBOLS_NOTE);
    put(source,
        "using System;\nusing System.Runtime.CompilerServices;\n"
        "using System.Runtime.InteropServices;\n\nnamespace Layouts;\n%s",
        items);
    write_check(source);
}

const struct language csharp_language = {
    .comment = "// %1",
    .doc_comment = "/// %1",
    .has_xml_docs = true,
    .naming = {.keywords = " abstract as base bool break byte case catch char checked class const "
                           "continue decimal default delegate do double else enum event explicit "
                           "extern false file finally fixed float for foreach goto if implicit in "
                           "int interface internal is lock long namespace new null object operator "
                           "out override params private protected public readonly record ref "
                           "required return sbyte scoped sealed short sizeof stackalloc static "
                           "string struct switch this throw true try typeof uint ulong unchecked "
                           "unsafe ushort using virtual void volatile while ",
               .escape = "@%1",
               .forbidden = " value__ ",
               .forbidden_globals = " System LayoutCheck LayoutKind CharSet IntPtr Marshal Unsafe "
                                    "Architecture OperatingSystem nint nuint ",
               .unit = "_bits",
               .padding = "_pad",
               .has_scoped_enums = true,
               .members_avoid_record = true},
    .types = {.integers = {{"byte", "ushort", "uint", "ulong"}, {"sbyte", "short", "int", "long"}},
              .pointer_integers = {"nuint", "nint"},
              .floats = {"float", "double"},
              .boolean = "byte",
              .characters = {"byte", "char"},
              .any_pointer = {"void*", "void*"},
              .pointer = {"%1*", "%1*"},
              .handle = "nint",
              .array = "%1[%2]",
              .hexadecimal = "0x%1",
              .function = function_text},
    .operators = {"&", "|", "^", "<<", ">>", .wrap = "unchecked((%1)%2)", .cast = "(%1)%2",
                  .widens_small = true},
    .branching = {.first = "#if %1\n",
                  .next = "#elif %1\n",
                  .last = "#else\n",
                  .end = "#endif\n",
                  .both = "%1 && %2",
                  .either = "%1 || %2",
                  .is_64_bit = {"TARGET_32BIT", "!TARGET_32BIT"},
                  .is_windows = {"TARGET_LINUX", "!TARGET_LINUX"},
                  .is_arm = {"!TARGET_ARM64", "TARGET_ARM64"}},
    .assertions = {.size = "Expect(Unsafe.SizeOf<%1>(), %3, \"%1\");",
                   .offset = "Expect(Marshal.OffsetOf<%1>(\"%2\"), %3, \"%1.%2\");",
                   .quotes_members = true},
    .write = write_file,
};
