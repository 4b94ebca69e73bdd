/* One type out of several targets'. */
#include "parser/build.h"

#include <string.h>

static uint64_t size_by_width(enum width width, enum target target, uint64_t fixed)
{
    const struct target_info *info = &target_infos[target];
    const uint64_t sizes[] = {
        [WIDTH_FIXED] = fixed,
        [WIDTH_POINTER] = info->pointer_size,
        [WIDTH_LONG] = info->is_windows ? 4 : info->pointer_size,
        [WIDTH_WCHAR] = info->is_windows ? 2 : 4,
    };
    return sizes[width];
}

static bool explains(enum width width, const struct type *a, const struct type *b)
{
    EACH_TARGET (t, a->targets | b->targets) {
        uint64_t size = has_target(a->targets, t) ? a->size[t] : b->size[t];
        if (size != size_by_width(width, t, a->size[first_target(a->targets)]))
            return false;
    }
    return true;
}

/* The first width that gives both integers' sizes on all their targets. */
static bool find_width(const struct type *a, const struct type *b, enum width *width)
{
    bool is_pointer_sized = a->width == WIDTH_POINTER && explains(WIDTH_POINTER, a, b);
    enum width last = a->is_character ? WIDTH_WCHAR : WIDTH_LONG;
    for (*width = is_pointer_sized ? WIDTH_POINTER : WIDTH_FIXED; *width <= last; (*width)++) {
        if (explains(*width, a, b))
            return true;
    }
    return false;
}

bool types_agree(const struct type *a, const struct type *b)
{
    a = type_resolve(a);
    b = type_resolve(b);
    if (a->kind != b->kind || a->is_signed != b->is_signed || a->is_character != b->is_character ||
        a->count != b->count || a->is_flexible != b->is_flexible || a->record != b->record ||
        a->enumeration != b->enumeration || a->parameter_count != b->parameter_count ||
        a->is_variadic != b->is_variadic)
        return false;
    enum width width = WIDTH_FIXED;
    if (a->kind == TYPE_INTEGER)
        return find_width(a, b, &width);
    if (a->kind == TYPE_FLOAT)
        return explains(WIDTH_FIXED, a, b);
    for (size_t i = 0; i < a->parameter_count; i++) {
        if (!types_agree(a->parameters[i], b->parameters[i]))
            return false;
    }
    return !a->inner || types_agree(a->inner, b->inner);
}

static const struct type *unwrap(const struct type *name)
{
    struct type *inner = (struct type *)name->inner;
    inner->is_const |= name->is_const;
    memcpy(inner->align, name->align, sizeof inner->align);
    return inner;
}

/* Only the typedefs that both have are kept. */
const struct type *types_merge(const struct type *a, const struct type *b)
{
    while (a->kind == TYPE_TYPEDEF && !type_is_named(b, a->name))
        a = unwrap(a);
    while (b->kind == TYPE_TYPEDEF && (a->kind != TYPE_TYPEDEF || strcmp(a->name, b->name) != 0))
        b = unwrap(b);

    struct type *merged = (struct type *)a;
    enum width width = WIDTH_FIXED;
    if (a->kind == TYPE_INTEGER && find_width(a, b, &width))
        merged->width = width;
    if (b->convention != CALL_C)
        merged->convention = b->convention;
    EACH_TARGET (t, b->targets) {
        merged->size[t] = b->size[t];
        merged->align[t] = b->align[t];
    }
    merged->targets |= b->targets;
    if (a->inner)
        merged->inner = types_merge(a->inner, b->inner);
    for (size_t i = 0; i < a->parameter_count; i++)
        ((const struct type **)a->parameters)[i] = types_merge(a->parameters[i], b->parameters[i]);
    return merged;
}
