/*
 * Python's ctypes, with fixed-width types, as those of `wintypes` have other sizes on Linux.
 * Bitfields are properties: before 3.14, ctypes misplaces its own where units differ in size.
 */
#include "dialects/text.h"

#include <string.h>

static const char bitfield_helper[] =
    "\n\ndef _bitfield(unit, shift, width, signed=False):\n"
    "    mask = (1 << width) - 1\n"
    "    sign = 1 << (width - 1) if signed else 0\n\n"
    "    def storage(self):\n"
    "        field = getattr(type(self), unit)\n"
    "        return (ctypes.c_uint8 * field.size).from_buffer(self, field.offset)\n\n"
    "    def read(self):\n"
    "        bits = int.from_bytes(storage(self), \"little\") >> shift & mask\n"
    "        return (bits ^ sign) - sign\n\n"
    "    def write(self, value):\n"
    "        data = storage(self)\n"
    "        kept = int.from_bytes(data, \"little\") & ~(mask << shift)\n"
    "        data[:] = (kept | (value & mask) << shift).to_bytes(len(data), \"little\")\n\n"
    "    return property(read, write)\n";

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    return fill("%1(%2%3)",
                function->convention == CALL_STDCALL ? "_WINFUNCTYPE" : "ctypes.CFUNCTYPE",
                result ? result : "None", parameters_text(source, function, ", %1", ""));
}

static const char *plain_pointer_text(struct source *source, const struct type *pointee,
                                      bool is_const)
{
    if (pointee->kind == TYPE_RECORD && !shape_of(source, pointee->record)->is_defined)
        return "ctypes.c_void_p";
    return is_const && pointee->is_character && pointee->size[source->target] == 1
               ? "ctypes.c_char_p"
               : NULL;
}

/** Inside a class, Python would rewrite a name that starts with two underscores. */
static const char *unmangled(const char *name)
{
    return name[0] == '_' && name[1] == '_' ? name + strspn(name, "_") - 1 : name;
}

/** ctypes promotes the fields of an anonymous member, but not its properties. */
static void write_properties(struct source *source, const struct shape *shape, const char *owner)
{
    EACH_MEMBER (member, enter_plan(source, shape)) {
        if (member->anonymous)
            write_properties(source, member->anonymous, owner);
        EACH_BITFIELD (bits, member)
            put(source, "%s%s = _bitfield(\"%s\", %u, %u%s)\n", owner, bits->name, member->name,
                bits->shift, bits->field->bit_width,
                bitfield_is_signed(bits) ? ", signed=True" : "");
    }
}

static const char *class_text(const struct shape *shape)
{
    return fill("class %1(ctypes.%2):", shape->name,
                shape->record->kind == RECORD_UNION ? "Union" : "Structure");
}

/** A class that is pointed to early has been written empty, and gets its attributes here. */
static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    const char *indent = shape->is_forward ? "" : "    ";
    const char *owner = shape->is_forward ? fill("%1.", shape->name) : indent;
    if (!shape->is_forward)
        put(source, "%s\n", class_text(shape));
    if (plan->pack)
        put(source, "%s_layout_ = \"ms\"\n%s_pack_ = %" PRIu64 "\n", owner, owner, plan->pack);

    const char *anonymous = "";
    EACH_MEMBER (member, plan)
        if (member->anonymous)
            anonymous = list_append(anonymous, fill("\"%1\"", member->name));
    if (*anonymous)
        put(source, "%s_anonymous_ = [%s]\n", owner, anonymous);

    put(source, "%s_fields_ = [\n", owner);
    EACH_MEMBER (member, plan)
        put_member(source, fill("%1    ", indent), member,
                   fill("(\"%1\", %2),", member->name, member_type_text(source, member)));
    put(source, "%s]\n", indent);
    write_properties(source, shape, owner);
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    put(source, "%s = %s\n", constants->name, enum_integer_text(source, constants));
    put_enumerators(source, constants, "", "%1 = %2");
}

static void write_items(struct source *source, const void *subject)
{
    (void)subject;
    put_enums(source, write_enum);
    EACH (const struct shape, shape, source->defined)
        if (shape->is_forward)
            put(source, "\n\n%s\n    pass\n", class_text(shape));
    EACH (const struct shape, shape, source->defined) {
        put(source, "\n\n");
        put_comment(source, "", shape->record->description);
        put_shape(source, shape, write_record);
    }
    put(source, "\n\n");
    put_variants(source, &python_language.branching, "", source->targets, put_assertions, NULL);
}

static void write_file(struct source *source)
{
    const char *items = captured(source, write_items, NULL);
    put_title(source, NULL);
    put(source, "import ctypes\n%s%s", strstr(items, "platform.machine") ? "import platform\n" : "",
        strstr(items, "sys.platform") ? "import sys\n" : "");
    if (strstr(items, "_WINFUNCTYPE"))
        put(source, "\n_WINFUNCTYPE = getattr(ctypes, \"WINFUNCTYPE\", ctypes.CFUNCTYPE)\n");
    if (strstr(items, "_WCHAR"))
        put(source, "\n_WCHAR = ctypes.c_wchar if ctypes.sizeof(ctypes.c_wchar) == 2 else "
                    "ctypes.c_uint16\n");
    if (strstr(items, "_bitfield("))
        put(source, "%s%s", bitfield_helper, source->enums.count ? "\n" : "");
    put(source, "%s", items);
}

const struct language python_language = {
    .comment = "# %1",
    .before_note = "  ",
    .naming = {.forbidden = " False None True and as assert async await break class continue def "
                            "del elif else except finally for from global if import in is lambda "
                            "nonlocal not or pass raise return try while with yield _bitfield "
                            "_fields_ _pack_ _anonymous_ _layout_ _align_ ",
               .forbidden_globals = " ctypes platform sys getattr type int len property _WCHAR "
                                    "_WINFUNCTYPE ",
               .adapt = unmangled,
               .unit = "_bits",
               .padding = "_pad"},
    .rules = {.units = UNITS_AS_BYTES, .has_empty_fields = true, .promotes_anonymous = true},
    .types = {.integers = {{"ctypes.c_uint8", "ctypes.c_uint16", "ctypes.c_uint32",
                            "ctypes.c_uint64"},
                           {"ctypes.c_int8", "ctypes.c_int16", "ctypes.c_int32", "ctypes.c_int64"}},
              .pointer_integers = {"ctypes.c_size_t", "ctypes.c_ssize_t"},
              .floats = {"ctypes.c_float", "ctypes.c_double"},
              .boolean = "ctypes.c_bool",
              .characters = {"ctypes.c_char", "_WCHAR"},
              .any_pointer = {"ctypes.c_void_p", "ctypes.c_void_p"},
              .pointer = {"ctypes.POINTER(%1)", "ctypes.POINTER(%1)"},
              .array = "%1 * %2",
              .hexadecimal = "0x%1",
              .function = function_text,
              .data_pointer = plain_pointer_text},
    .branching = {.first = "if %1:\n",
                  .next = "elif %1:\n",
                  .last = "else:\n",
                  .indent = "    ",
                  .nothing = "pass\n",
                  .both = "%1 and %2",
                  .either = "%1 or %2",
                  .is_64_bit = {"ctypes.sizeof(ctypes.c_void_p) == 4",
                                "ctypes.sizeof(ctypes.c_void_p) == 8"},
                  .is_windows = {"sys.platform != \"win32\"", "sys.platform == \"win32\""},
                  .is_arm = {"platform.machine() not in (\"ARM64\", \"aarch64\")",
                             "platform.machine() in (\"ARM64\", \"aarch64\")"}},
    .assertions = {.size = "assert ctypes.sizeof(%1) == %3", .offset = "assert %1.%2.offset == %3"},
    .write = write_file,
};
