/* Types and literals, as a language's table spells them. */
#include "dialects/text.h"

#include <string.h>

static unsigned size_class(uint64_t size)
{
    return size >= 8 ? 3 : (unsigned)size / 2;
}

static const char *visible(const struct source *source, const char *name)
{
    const struct language *language = source->language;
    bool is_hidden = language->types.qualify && source->inner &&
                     scope_has_name(source->inner, &language->naming, name);
    return is_hidden ? language->types.qualify(source, name) : name;
}

const char *integer_text(const struct source *source, uint64_t size, bool is_signed)
{
    return visible(source, source->language->types.integers[is_signed][size_class(size)]);
}

const char *enum_integer_text(const struct source *source, const struct constants *constants)
{
    const struct type *integer = constants->enumeration->integer;
    return integer_text(source, integer->size[source->target], integer->is_signed);
}

static const char *array_text(const struct source *source, const char *element, uint64_t count)
{
    return fill(source->language->types.array, element, number_text(count), number_text(count - 1));
}

static const char *bytes_type_text(const struct source *source, uint64_t size)
{
    return array_text(source, integer_text(source, 1, false), size);
}

static bool is_scalar(const struct type *type)
{
    enum type_kind kind = type_resolve(type)->kind;
    return kind != TYPE_RECORD && kind != TYPE_BYTES;
}

/** Whether every language with function pointers can state the signature. */
static bool is_plain(const struct type *function)
{
    for (size_t i = 0; i < function->parameter_count; i++)
        if (!is_scalar(function->parameters[i]))
            return false;
    return is_scalar(function->inner) && !function->is_variadic &&
           (function->convention == CALL_C || function->convention == CALL_STDCALL);
}

static bool is_constant(const struct type *type)
{
    while (!type->is_const && (type->kind == TYPE_TYPEDEF || type->kind == TYPE_ARRAY))
        type = type->inner;
    return type->is_const;
}

static const char *inner_text(struct source *source, const struct type *type);

/** A pointer to an array becomes one to its first element. */
static const char *pointer_text(struct source *source, const struct type *pointer)
{
    const struct type_syntax *syntax = &source->language->types;
    const struct type *pointee = type_element(pointer->inner);
    bool is_const = is_constant(pointer->inner);
    const char *text =
        syntax->data_pointer ? syntax->data_pointer(source, pointee, is_const) : NULL;
    if (text)
        return visible(source, text);
    if (!syntax->pointer[0] || pointee->kind == TYPE_VOID || pointee->kind == TYPE_BYTES ||
        pointee->kind == TYPE_FUNCTION)
        return visible(source, syntax->any_pointer[is_const]);
    return fill(syntax->pointer[is_const], inner_text(source, pointee));
}

/** Within another type, a function pointer is a plain pointer. */
static const char *inner_text(struct source *source, const struct type *type)
{
    const struct type_syntax *syntax = &source->language->types;
    if (syntax->handle && type_is_named(type, "HANDLE") && type_resolve(type)->kind == TYPE_POINTER)
        return syntax->handle;
    type = type_resolve(type);
    uint64_t size = type->size[source->target];
    switch (type->kind) {
    case TYPE_BOOL:
        return visible(source, syntax->boolean);
    case TYPE_INTEGER:
        if (type->is_character && syntax->characters[size_class(size)])
            return visible(source, syntax->characters[size_class(size)]);
        if (type->width == WIDTH_POINTER)
            return visible(source, syntax->pointer_integers[type->is_signed]);
        return integer_text(source, size, type->is_signed);
    case TYPE_FLOAT:
        return visible(source, syntax->floats[size == 8]);
    case TYPE_ENUM: {
        const struct constants *constants = scope_find(&source->by_name, type->enumeration->name);
        return syntax->has_no_enums ? enum_integer_text(source, constants)
                                    : visible(source, constants->name);
    }
    case TYPE_RECORD:
        return visible(source, shape_of(source, type->record)->name);
    case TYPE_POINTER:
        return pointer_text(source, type);
    case TYPE_ARRAY:
        return array_text(source, inner_text(source, type->inner), type->count);
    default:
        return bytes_type_text(source, size);
    }
}

const char *type_text(struct source *source, const struct type *type)
{
    const struct type *plain = type_resolve(type);
    const struct type *pointee = plain->kind == TYPE_POINTER ? type_resolve(plain->inner) : plain;
    if (pointee->kind == TYPE_FUNCTION && source->language->types.function && is_plain(pointee))
        return source->language->types.function(source, pointee);
    return inner_text(source, type);
}

const char *member_type_text(struct source *source, const struct member *member)
{
    if (member->kind == MEMBER_FIELD)
        return type_text(source, member->field->type);
    return member->is_integer ? integer_text(source, member->size, false)
                              : bytes_type_text(source, member->size);
}

const char *flat_element_text(struct source *source, const struct member *member, uint64_t *count)
{
    const struct type *element =
        member->kind == MEMBER_FIELD ? type_element(member->field->type) : NULL;
    *count = member->size;
    if (!element || element->kind == TYPE_BYTES)
        return member->is_integer ? NULL : integer_text(source, 1, false);
    if (type_resolve(member->field->type)->kind != TYPE_ARRAY)
        return NULL;
    *count /= element->size[source->target] ? element->size[source->target] : 1;
    return inner_text(source, element);
}

const char *parameters_text(struct source *source, const struct type *function,
                            const char *template, const char *separator)
{
    const char *list = "";
    for (size_t i = 0; i < function->parameter_count; i++)
        list =
            fill("%1%2%3", list, i ? separator : "",
                 fill(template, inner_text(source, function->parameters[i]), number_text(i + 1)));
    return list;
}

const char *result_text(struct source *source, const struct type *function)
{
    return type_resolve(function->inner)->kind == TYPE_VOID ? NULL
                                                            : inner_text(source, function->inner);
}

const char *hexadecimal_text(const struct source *source, uint64_t value, uint64_t size)
{
    const struct type_syntax *syntax = &source->language->types;
    const char *literal = fill(syntax->hexadecimal, pool_format("%" PRIX64, value));
    const char *typed = syntax->unsigned_literals[size_class(size)];
    return typed ? fill(typed, literal) : literal;
}

bool is_flags(const struct enumeration *enumeration)
{
    return strstr(enumeration->name, "FLAG") != NULL;
}

const struct enumerator *enumerator_on(const struct constants *constants, size_t first,
                                       enum target target)
{
    const struct enumerator *all = constants->enumeration->enumerators;
    size_t count = constants->enumeration->enumerator_count;
    for (size_t i = first; i < count; i++)
        if (constants->first_forms[i] == first && has_target(all[i].targets, target))
            return &all[i];
    return &all[first];
}

const char *enumerator_text(const struct source *source, const struct constants *constants,
                            size_t first)
{
    const struct enumeration *enumeration = constants->enumeration;
    const struct enumerator *enumerator = enumerator_on(constants, first, source->target);
    uint64_t value = (uint64_t)enumerator->value;
    if (!enumeration->integer->is_signed && value > INT32_MAX)
        return hexadecimal_text(source, value, enumeration->integer->size[source->target]);
    if (value <= INT32_MAX && is_flags(enumeration))
        return fill(source->language->types.hexadecimal, pool_format("%" PRIX64, value));
    return pool_format("%" PRId64, enumerator->value);
}
