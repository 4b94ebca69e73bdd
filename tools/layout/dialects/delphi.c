/* Delphi 2009 or later, and Free Pascal in its Delphi mode. */
#include "dialects/text.h"

#include <string.h>

static const char *function_text(struct source *source, const struct type *function)
{
    const char *result = result_text(source, function);
    const char *list = parameters_text(source, function, "A%2: %1", "; ");
    return fill(result ? "function%1: %2; %3" : "procedure%1; %3", *list ? fill("(%1)", list) : "",
                result, function->convention == CALL_STDCALL ? "stdcall" : "cdecl");
}

/** The name of the pointer type that the unit declares for a record. */
static const char *pointer_name(struct source *source, const struct shape *shape)
{
    const char *key = fill("^%1", shape->record->name);
    char *name = scope_find(&source->by_name, key);
    if (!name) {
        name = pool_format("%s", scope_claim_global(&source->globals, &delphi_language.naming,
                                                    fill("P%1", shape->record->name)));
        scope_add(&source->by_name, key, name);
    }
    return name;
}

/** A parameter's type must have a name, so other pointers are those of the unit System. */
static const char *named_pointer_text(struct source *source, const struct type *pointee,
                                      bool is_const)
{
    static const char *const integers[2][9] = {
        {[1] = "PByte", [2] = "PWord", [4] = "PCardinal", [8] = "PUInt64"},
        {[1] = "PShortInt", [2] = "PSmallInt", [4] = "PInteger", [8] = "PInt64"}};
    uint64_t size = pointee->size[source->target];
    (void)is_const;
    if (pointee->kind == TYPE_RECORD)
        return pointer_name(source, shape_of(source, pointee->record));
    if (pointee->kind == TYPE_POINTER)
        return "PPointer";
    if (pointee->kind == TYPE_FLOAT)
        return size == 4 ? "PSingle" : "PDouble";
    if (pointee->kind != TYPE_INTEGER)
        return NULL;
    if (pointee->is_character && size <= 2)
        return size == 1 ? "PAnsiChar" : "PWideChar";
    if (pointee->width == WIDTH_POINTER)
        return pointee->is_signed ? "PNativeInt" : "PNativeUInt";
    return integers[pointee->is_signed][size];
}

static const char *in_unit(const struct source *source, const char *name)
{
    bool is_ours = scope_has_name(&source->globals, &delphi_language.naming, name);
    return fill(is_ours ? "Layouts.%1" : "System.%1", name);
}

/** Properties stand before the fields, as nothing may follow a variant part. */
static void write_properties(struct source *source, const struct plan *plan)
{
    for (int is_public = 0; is_public < 2; is_public++) {
        put(source, is_public ? "public\n" : "private\n");
        EACH_MEMBER (unit, plan) {
            if (!unit->is_integer)
                continue;
            EACH_BITFIELD (bits, unit) {
                const char *type = bitfield_type_text(source, bits);
                put_comment(source, "  ", is_public ? bits->field->description : NULL);
                if (is_public)
                    put(source, "  property %s: %s read %s write %s;\n", bits->name, type,
                        bits->getter, bits->setter);
                else
                    put(source, "  function %s: %s;\n  procedure %s(Value: %s);\n", bits->getter,
                        type, bits->setter, type);
            }
        }
    }
    put(source, "var\n");
}

static void write_record(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    const struct plan *plan = enter_plan(source, shape);
    bool is_union = shape->record->kind == RECORD_UNION && plan->size;
    if (plan->pack > 1)
        put(source, "{$A%" PRIu64 "}\n", plan->pack);
    put(source, "%s = %srecord\n", shape->name, plan->pack == 1 ? "packed " : "");
    if (has_bitfields(shape))
        write_properties(source, plan);
    put(source, "%s", is_union ? "  case Integer of\n" : "");
    EACH_MEMBER (member, plan)
        put_member(source, is_union ? "    " : "  ", member,
                   fill(is_union ? "%3: (%1: %2);" : "%1: %2;", member->name,
                        member_type_text(source, member),
                        number_text((uint64_t)(member - plan->members))));
    put(source, "end;\n%s", plan->pack > 1 ? "{$A8}\n" : "");
}

static void write_accessors(struct source *source, const void *subject)
{
    const struct shape *shape = subject;
    EACH_MEMBER (unit, enter_plan(source, shape)) {
        if (!unit->is_integer)
            continue;
        EACH_BITFIELD (bits, unit) {
            const char *type = bitfield_type_text(source, bits);
            put(source, "\nfunction %s.%s: %s;\nbegin\n  Result := %s;\nend;\n", shape->name,
                bits->getter, type, bitfield_read_text(source, unit, bits, "%1"));
            put(source, "\nprocedure %s.%s(Value: %s);\nbegin\n%send;\n", shape->name, bits->setter,
                type, bitfield_write_text(source, unit, bits, "%1", "  %1 := %2;\n"));
        }
    }
}

static void write_enum(struct source *source, const void *subject)
{
    const struct constants *constants = subject;
    put(source, "type\n  %s = %s;\n", constants->name, enum_integer_text(source, constants));
    if (constants->enumeration->enumerator_count)
        put(source, "const\n");
    put_enumerators(source, constants, "  ", "%1 = %2;");
}

static void write_types(struct source *source)
{
    put(source, "\ntype\n");
    EACH (const struct shape, shape, source->declared)
        put(source, "  %s = Pointer;\n", pointer_name(source, shape));
    EACH (const struct shape, shape, source->defined)
        if (shape->is_pointed_to || !shape->record->parent)
            put(source, "  %s = ^%s;\n", pointer_name(source, shape), shape->name);
    EACH (const struct shape, shape, source->defined) {
        put(source, "\n");
        put_comment(source, "  ", shape->record->description);
        put_variants(source, &delphi_language.branching, "  ", shape->targets, write_record, shape);
    }
}

static void write_file(struct source *source)
{
    put_title(source, "Save it as Layouts.pas. Checked with Free Pascal, not with Delphi itself.");
    put(source,
        "unit Layouts;\n\n{$IFDEF FPC}{$MODE DELPHI}{$ENDIF}\n{$A8}{$R-}{$Q-}\n\ninterface\n");
    put_enums(source, write_enum);
    if (source->defined.count)
        write_types(source);
    put(source, "\nimplementation\n\n");
    put_variants(source, &delphi_language.branching, "", source->targets, put_assertions, NULL);
    EACH (const struct shape, shape, source->defined)
        put_shape(source, shape, write_accessors);
    put(source, "\nend.\n");
}

const struct language delphi_language = {
    .comment = "// %1",
    .naming = {.comparison = CASE_IGNORED,
               .keywords = " and array as asm automated begin bitpacked case cdecl class const "
                           "constructor deprecated destructor dispinterface div do downto else end "
                           "except experimental export exports external far file final "
                           "finalization finally for function generic goto helper if "
                           "implementation in inherited initialization inline interface is label "
                           "library local mod near nil not object of on operator or out packed "
                           "pascal platform private procedure program property protected public "
                           "published raise record register repeat resourcestring safecall set shl "
                           "shr specialize static stdcall strict string then threadvar to try type "
                           "unit until uses var varargs while with xor ",
               .escape = "&%1",
               .forbidden = " system layouts ",
               .forbidden_globals = " byte word cardinal uint64 shortint smallint integer int64 "
                                    "nativeint nativeuint single double boolean ansichar widechar "
                                    "pointer ppointer pbyte pword pcardinal puint64 pshortint "
                                    "psmallint pinteger pint64 pnativeint pnativeuint psingle "
                                    "pdouble pansichar pwidechar sizeof result self value ",
               .getter = "Get%1",
               .setter = "Set%1",
               .unit = "Bits",
               .padding = "Pad"},
    .rules = {.wide = WIDE_TO_8, .packs_holders = true},
    .types = {.integers = {{"Byte", "Word", "Cardinal", "UInt64"},
                           {"ShortInt", "SmallInt", "Integer", "Int64"}},
              .pointer_integers = {"NativeUInt", "NativeInt"},
              .floats = {"Single", "Double"},
              .boolean = "Boolean",
              .characters = {"AnsiChar", "WideChar"},
              .any_pointer = {"Pointer", "Pointer"},
              .array = "array[0..%3] of %1",
              .hexadecimal = "$%1",
              .unsigned_literals = {[3] = "System.UInt64(%1)"},
              .function = function_text,
              .data_pointer = named_pointer_text,
              .qualify = in_unit},
    .operators = {"and", "or", "xor", "shl", "shr", .wrap = "%1(%2)"},
    .branching = {.first = "{$IF %1}\n",
                  .next = "{$ELSEIF %1}\n",
                  .last = "{$ELSE}\n",
                  .end = "{$IFEND}\n",
                  .both = "%1 and %2",
                  .either = "%1 or %2",
                  .is_64_bit = {"(SizeOf(Pointer) = 4)", "(SizeOf(Pointer) = 8)"},
                  .is_windows = {"not Defined(MSWINDOWS)", "Defined(MSWINDOWS)"},
                  .is_arm = {"not (Defined(CPUARM64) or Defined(CPUAARCH64))",
                             "(Defined(CPUARM64) or Defined(CPUAARCH64))"}},
    .assertions = {.size = "{$IF SizeOf(%1) <> %3}{$MESSAGE ERROR '%1: wrong size'}{$IFEND}"},
    .write = write_file,
};
