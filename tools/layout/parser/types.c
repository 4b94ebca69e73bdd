/* Clang's types as the model's. */
#include "parser/build.h"

#include <string.h>

static struct type *type_convert(const struct use *use, CXType clang_type);

static bool is_among(const char *name, const char *spaced_names)
{
    size_t length = strlen(name);
    for (const char *at = spaced_names; (at = strstr(at + 1, name));) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

static struct type *new_type(enum type_kind kind, CXType clang_type, enum target target)
{
    struct type *type = pool_alloc(1, sizeof *type);
    type->kind = kind;
    type->targets = 1U << target;
    CXType canonical = clang_getCanonicalType(clang_type);
    type->is_const = clang_isConstQualifiedType(clang_type);
    if (canonical.kind == CXType_LValueReference || canonical.kind == CXType_RValueReference) {
        type->size[target] = type->align[target] = target_infos[target].pointer_size;
    } else if (canonical.kind != CXType_Void && canonical.kind != CXType_FunctionProto &&
               canonical.kind != CXType_FunctionNoProto) {
        long long size = clang_Type_getSizeOf(clang_type);
        long long align = clang_Type_getAlignOf(clang_type);
        type->size[target] = size < 0 ? 0 : (uint64_t)size;
        type->align[target] = align < 0 ? 0 : (uint64_t)align;
    }
    return type;
}

static struct type *scalar(enum type_kind kind, CXType clang_type, enum target target)
{
    struct type *type = new_type(kind, clang_type, target);
    CXType plain = clang_getUnqualifiedType(clang_getCanonicalType(clang_type));
    type->name = kind == TYPE_BOOL ? "bool" : text_of(clang_getTypeSpelling(plain));
    return type;
}

struct type *type_of_integer(CXType clang_type, enum target target)
{
    struct type *type = scalar(TYPE_INTEGER, clang_type, target);
    enum CXTypeKind kind = clang_getCanonicalType(clang_type).kind;
    type->is_character = kind == CXType_Char_S || kind == CXType_Char_U || kind == CXType_WChar ||
                         kind == CXType_Char16 || kind == CXType_Char32;
    type->is_signed = kind == CXType_Char_U ||
                      (kind >= CXType_Char_S && kind <= CXType_LongLong && kind != CXType_WChar);
    return type;
}

struct type *type_of_void_pointer(enum target target)
{
    struct type *types = pool_alloc(2, sizeof *types);
    types[0] = (struct type){.kind = TYPE_POINTER, .targets = 1U << target, .inner = &types[1]};
    types[0].size[target] = types[0].align[target] = target_infos[target].pointer_size;
    types[1] = (struct type){.kind = TYPE_VOID, .targets = 1U << target, .name = "void"};
    return types;
}

static struct type *convert_typedef(const struct use *use, CXType clang_type)
{
    CXCursor declaration = clang_getTypeDeclaration(clang_type);
    const char *name = text_of(clang_getCursorSpelling(declaration));
    /* A typedef inside a template may still be written in terms of its parameters. */
    CXType underlying = clang_getTypedefDeclUnderlyingType(declaration);
    if (clang_getCanonicalType(underlying).kind != clang_getCanonicalType(clang_type).kind)
        underlying = clang_getCanonicalType(clang_type);
    struct type *inner = type_convert(use, underlying);
    struct type *type = new_type(TYPE_TYPEDEF, clang_type, use->target);

    struct type *core = (struct type *)type_resolve(inner);
    bool is_integer = core->kind == TYPE_INTEGER;
    if (is_integer && core->size[use->target] == target_infos[use->target].pointer_size &&
        is_among(name, " size_t ssize_t ptrdiff_t intptr_t uintptr_t INT_PTR UINT_PTR LONG_PTR "
                       "ULONG_PTR DWORD_PTR SIZE_T SSIZE_T "))
        core->width = WIDTH_POINTER;

    /* These are keywords in C++, and the model is the same from either language. */
    bool is_character = is_integer && is_among(name, " wchar_t char16_t char32_t ");
    if (is_character) {
        inner = core;
        *inner = (struct type){
            .kind = TYPE_INTEGER, .targets = type->targets, .name = name, .is_character = true};
    }
    /* A name that stays must mean one thing in a file with no scopes. */
    if (is_character || scope_of(declaration) || table_get(use->record->source->by_name, name)) {
        inner->is_const |= type->is_const;
        inner->size[use->target] = type->size[use->target];
        inner->align[use->target] = type->align[use->target];
        return inner;
    }
    type->name = name;
    type->inner = inner;
    return type;
}

static struct type *convert_tag(const struct use *use, CXType clang_type)
{
    CXCursor declaration = clang_getTypeDeclaration(clang_type);
    struct type *type = new_type(TYPE_RECORD, clang_type, use->target);
    if (declaration.kind == CXCursor_EnumDecl && !type->size[use->target])
        return scalar(TYPE_VOID, clang_type, use->target);

    struct entry *entry = entry_find(use->record->source, declaration);
    if (!entry)
        entry = entry_add_member(use->record, use->field, declaration, use->target);
    build_later(use->builder, entry);
    type->kind = entry->record ? TYPE_RECORD : TYPE_ENUM;
    type->record = entry->record;
    type->enumeration = entry->enumeration;
    if (entry->record && entry->record->is_opaque)
        type->size[use->target] = 0;
    return type;
}

static enum convention convention_of(CXType function, enum target target)
{
    switch (target == TARGET_X86 ? clang_getFunctionTypeCallingConv(function) : CXCallingConv_C) {
    case CXCallingConv_X86StdCall:
        return CALL_STDCALL;
    case CXCallingConv_X86FastCall:
        return CALL_FASTCALL;
    case CXCallingConv_X86ThisCall:
        return CALL_THISCALL;
    case CXCallingConv_X86VectorCall:
        return CALL_VECTORCALL;
    default:
        return CALL_C;
    }
}

static const struct type *convert_parameter(const struct use *use, CXType clang_type)
{
    const struct type *type = type_convert(use, clang_type);
    const struct type *core = type_resolve(type);
    if (core->kind != TYPE_ARRAY && core->kind != TYPE_FUNCTION)
        return type;
    struct type *pointer = type_of_void_pointer(use->target);
    pointer->inner = core->kind == TYPE_ARRAY ? core->inner : type;
    return pointer;
}

static struct type *convert_function(const struct use *use, CXType clang_type)
{
    struct type *type = new_type(TYPE_FUNCTION, clang_type, use->target);
    type->inner = type_convert(use, clang_getResultType(clang_type));
    type->convention = convention_of(clang_type, use->target);
    if (clang_type.kind == CXType_FunctionNoProto)
        return type;
    type->is_variadic = clang_isFunctionTypeVariadic(clang_type);
    type->parameter_count = (size_t)clang_getNumArgTypes(clang_type);
    const struct type **parameters = pool_alloc(type->parameter_count, sizeof *parameters);
    for (unsigned i = 0; i < type->parameter_count; i++)
        parameters[i] = convert_parameter(use, clang_getArgType(clang_type, i));
    type->parameters = parameters;
    return type;
}

static struct type *convert_pointer(const struct use *use, CXType clang_type)
{
    struct type *type = new_type(TYPE_POINTER, clang_type, use->target);
    /* Windows' __ptr32 and __ptr64 keep their size on every target, as an integer does. */
    if (type->size[use->target] != target_infos[use->target].pointer_size) {
        type->kind = TYPE_INTEGER;
        type->name = type->size[use->target] == 8 ? "unsigned long long" : "unsigned int";
    } else {
        type->inner = type_convert(use, clang_getPointeeType(clang_type));
    }
    return type;
}

static struct type *convert_array(const struct use *use, CXType clang_type)
{
    struct type *type = new_type(TYPE_ARRAY, clang_type, use->target);
    CXType element = clang_getElementType(clang_type);
    type->inner = type_convert_value(use, element);
    type->is_flexible = clang_type.kind != CXType_ConstantArray;
    type->count = type->is_flexible ? 0 : (uint64_t)clang_getArraySize(clang_type);
    if (type->is_flexible)
        type->align[use->target] = type->inner->align[use->target];
    return type;
}

struct type *type_convert_value(const struct use *use, CXType clang_type)
{
    struct type *type = type_convert(use, clang_type);
    const struct record *record = type_resolve(type)->record;
    return record && record->is_opaque ? scalar(TYPE_BYTES, clang_type, use->target) : type;
}

static struct type *type_convert(const struct use *use, CXType clang_type)
{
    switch (clang_type.kind) {
    case CXType_Void:
        return scalar(TYPE_VOID, clang_type, use->target);
    case CXType_Bool:
        return scalar(TYPE_BOOL, clang_type, use->target);
    case CXType_Float:
    case CXType_Double:
        return scalar(TYPE_FLOAT, clang_type, use->target);
    case CXType_Typedef:
        return convert_typedef(use, clang_type);
    case CXType_Record:
    case CXType_Enum:
        return convert_tag(use, clang_type);
    case CXType_Pointer:
    case CXType_LValueReference:
    case CXType_RValueReference:
        return convert_pointer(use, clang_type);
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        return convert_array(use, clang_type);
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return convert_function(use, clang_type);
    default:
        break;
    }
    if (clang_type.kind >= CXType_Char_U && clang_type.kind <= CXType_LongLong &&
        clang_type.kind != CXType_UInt128)
        return type_of_integer(clang_type, use->target);
    CXType canonical = clang_getCanonicalType(clang_type);
    if (!clang_equalTypes(canonical, clang_type))
        return type_convert(use, canonical);
    return scalar(TYPE_BYTES, clang_type, use->target);
}
