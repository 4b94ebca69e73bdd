/* Visual Basic on .NET 8. An array is a structure that holds its elements, and can be overlaid. */
#include "dialects/text.h"

#include <string.h>

enum { MOST_LISTED = 64 };

static const char array_type[] = "\n    <StructLayout(LayoutKind.Sequential%1)>\n"
                                 "    Public Structure %2\n"
                                 "%3";
static const char array_members[] =
    "\n        Default Public Property Item(index As Integer) As %1\n"
    "            Get\n"
    "                Return Unsafe.Add(element0, LayoutCheck.Index(index, %2))\n"
    "            End Get\n"
    "            Set(value As %1)\n"
    "                Unsafe.Add(element0, LayoutCheck.Index(index, %2)) = value\n"
    "            End Set\n"
    "        End Property\n"
    "    End Structure\n";

/** The size stands for all but the first element. Where it differs by target, a few are listed. */
static const char *array_text(const struct member *member, const char *name, const char *element,
                              uint64_t count)
{
    bool varies = false;
    EACH_TARGET (t, member->field ? member->field->targets : 0)
        varies |= member->field->at[t].size != member->size;
    varies &= count <= MOST_LISTED;

    size_t line = strlen(element) + 64, listed = varies ? count : 1, length = 0;
    char *elements = pool_alloc(listed, line);
    for (size_t i = 0; i < listed; i++)
        length += (size_t)snprintf(elements + length, line, "        Private element%zu As %s\n", i,
                                   element);
    return fill(array_type, varies ? "" : fill(", Size:=%1", number_text(member->size)), name,
                fill("%1%2", elements, fill(array_members, element, number_text(count))));
}

static void write_properties(struct source *source, const struct member *unit)
{
    EACH_BITFIELD (bits, unit) {
        const char *type = bitfield_type_text(source, bits);
        put(source, "\n");
        put_description(source, "    ", bits->field->description);
        put(source, "    Public Property %s As %s\n", bits->name, type);
        put(source, "        Get\n            Return %s\n        End Get\n",
            bitfield_read_text(source, unit, bits, "%1"));
        put(source, "        Set(value As %s)\n%s        End Set\n    End Property\n", type,
            bitfield_write_text(source, unit, bits, "%1", "            %1 = %2\n"));
    }
}

static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    bool is_union = shape->record->kind == RECORD_UNION;
    put(source, "<StructLayout(LayoutKind.%s%s)>\nPublic Structure %s\n",
        is_union ? "Explicit" : "Sequential",
        plan->pack ? fill(", Pack:=%1", number_text(plan->pack)) : "", shape->name);

    struct scope array_names = {0};
    const char *arrays = "";
    EACH_MEMBER (member, plan) {
        uint64_t count = 0;
        const char *element = flat_element_text(source, member, &count);
        const char *type = member_type_text(source, member);
        if (element && member->kind != MEMBER_ABSENT) {
            type = scope_claim_member(&array_names, &vb_language.naming,
                                      fill("%1Array", unescaped(member->name)), plan->names);
            arrays = fill("%1%2", arrays, array_text(member, type, element, count));
        }
        const char *access =
            fill("%1%2", is_union ? "<FieldOffset(0)> " : "", member->field ? "Public" : "Private");
        put_member(source, "    ", member, fill("%1 %2 As %3", access, member->name, type));
    }
    EACH_MEMBER (unit, plan)
        if (unit->is_integer)
            write_properties(source, unit);
    put(source, "%sEnd Structure\n", arrays);
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    put(source, "%sPublic Enum %s As %s\n", is_flags(constants->enumeration) ? "<Flags>\n" : "",
        constants->name, enum_integer_text(source, constants));
    put_enumerators(source, constants, "    ", "%1 = %2");
    put(source, "%sEnd Enum\n", constants->enumeration->enumerator_count ? "" : "    Zero = 0\n");
}

static void write_items(struct source *source, const void *subject)
{
    (void)subject;
    put_enums(source, write_enum);
    EACH (const struct shape, shape, source->defined) {
        put(source, "\n");
        put_description(source, "", shape->record->description);
        put_shape(source, shape, write_record);
    }
}

static void write_check(struct source *source, bool has_arrays)
{
    static const struct branching at_run_time = {
        .first = "If %1 Then\n",
        .next = "ElseIf %1 Then\n",
        .last = "Else\n",
        .end = "End If\n",
        .indent = "    ",
        .both = "%1 AndAlso %2",
        .either = "%1 OrElse %2",
        .is_64_bit = {"IntPtr.Size = 4", "IntPtr.Size = 8"},
        .is_windows = {"Not OperatingSystem.IsWindows()", "OperatingSystem.IsWindows()"},
        .is_arm = {"RuntimeInformation.ProcessArchitecture <> Architecture.Arm64",
                   "RuntimeInformation.ProcessArchitecture = Architecture.Arm64"},
    };
    put(source, "\nPublic NotInheritable Class LayoutCheck\n"
                "    ' Throws unless this process lays the structures out as the header does.\n"
                "    Public Shared Sub Run()\n");
    put_variants(source, &at_run_time, "        ", source->targets, put_assertions, NULL);
    put(source, "    End Sub\n\n"
                "    Private Shared Sub Expect(actual As Long, expected As Long, what As String)\n"
                "        If actual <> expected Then Throw New PlatformNotSupportedException("
                "$\"{what}: {actual}, not {expected}\")\n    End Sub\n");
    if (has_arrays)
        put(source,
            "\n    Friend Shared Function Index(value As Integer, count As Integer) As Integer\n"
            "        If value < 0 OrElse value >= count Then Throw New "
            "IndexOutOfRangeException()\n        Return value\n    End Function\n");
    put(source, "End Class\n");
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    put_title(source, "Needs .NET 8.");
    if (strstr(items, "\n#If "))
        put_comment(source, "", DOTNET_SYMBOLS_NOTE);
    put(source,
        "Imports System\nImports System.Runtime.CompilerServices\n"
        "Imports System.Runtime.InteropServices\n%s",
        items);
    write_check(source, strstr(items, "LayoutCheck.Index") != NULL);
}

const struct language vb_language = {
    .comment = "' %1",
    .doc_comment = "''' %1",
    .has_xml_docs = true,
    .naming = {.comparison = CASE_IGNORED,
               .keywords =
                   " addhandler addressof alias and andalso as async boolean byref byte "
                   "byval call case catch cbool cbyte cchar cdate cdbl cdec char cint class "
                   "clng cobj const continue csbyte cshort csng cstr ctype cuint culng "
                   "cushort custom date decimal declare default delegate dim directcast do "
                   "double each else elseif end endif enum erase error event exit false "
                   "finally for friend function get gettype getxmlnamespace global gosub "
                   "goto handles if implements imports in inherits integer interface is "
                   "isnot iterator let lib like long loop me mod module mustinherit "
                   "mustoverride mybase myclass nameof namespace narrowing new next not "
                   "nothing notinheritable notoverridable object of on operator option "
                   "optional or orelse overloads overridable overrides paramarray partial "
                   "private property protected public raiseevent readonly redim rem "
                   "removehandler resume return sbyte select set shadows shared short "
                   "single static step stop string structure sub synclock then throw to "
                   "true try trycast typeof uinteger ulong ushort using variant wend when "
                   "while widening with withevents writeonly xor ",
               .escape = "[%1]",
               .forbidden = " _ value__ unsafe layoutcheck layoutkind ",
               .forbidden_globals = " system intptr uintptr marshal architecture operatingsystem ",
               .unit = "_bits",
               .padding = "_pad",
               .has_scoped_enums = true},
    .types = {.integers = {{"Byte", "UShort", "UInteger", "ULong"},
                           {"SByte", "Short", "Integer", "Long"}},
              .pointer_integers = {"UIntPtr", "IntPtr"},
              .floats = {"Single", "Double"},
              .boolean = "Byte",
              .characters = {"Byte"},
              .any_pointer = {"IntPtr", "IntPtr"},
              .array = "%1(%3)",
              .hexadecimal = "&H%1",
              .unsigned_literals = {NULL, "%1US", "%1UI", "%1UL"}},
    .operators = {"And", "Or", "Xor", "<<", ">>", .wrap = "%1.CreateTruncating(%2)",
                  .cast = "CType(%2, %1)", .widens_small = true},
    .branching = {.first = "#If %1 Then\n",
                  .next = "#ElseIf %1 Then\n",
                  .last = "#Else\n",
                  .end = "#End If\n",
                  .both = "%1 AndAlso %2",
                  .either = "%1 OrElse %2",
                  .is_64_bit = {"TARGET_32BIT", "Not TARGET_32BIT"},
                  .is_windows = {"TARGET_LINUX", "Not TARGET_LINUX"},
                  .is_arm = {"Not TARGET_ARM64", "TARGET_ARM64"}},
    .assertions = {.size = "Expect(Unsafe.SizeOf(Of %1)(), %3, \"%1\")",
                   .offset = "Expect(Marshal.OffsetOf(Of %1)(\"%2\").ToInt64(), %3, \"%1.%2\")",
                   .quotes_members = true},
    .write = write_file,
};
