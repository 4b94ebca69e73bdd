#include "gpu/names.h"

#include "base/error.h"
#include "base/text.h"
#include "shader/shader.h"

#include <stdlib.h>
#include <string.h>

typedef struct drx_name {
    const char *text;
    size_t length;
    drx_named target;
    bool ambiguous; /* two constant buffers in use have such a member */
} drx_name;

const drx_member_info *drx_constant_layout(const drx_shader *shader, uint32_t resource)
{
    if (resource == DRX_PUSH_CONSTANTS)
        return drx_shader_get_info(shader)->push_constants;
    const drx_resource_info *info = drx_shader_resource(shader, resource);
    bool is_tbuffer = info->kind == DRX_RESOURCE_STRUCTURED_BUFFER && !info->stride;
    return info->kind == DRX_RESOURCE_CONSTANT_BUFFER || is_tbuffer ? info->layout : NULL;
}

/* The name's entry, or the free one where it belongs. Names are short, so a hash that needs no
 * set-up is the fastest. */
static inline drx_name *entry_for(const drx_names *names, const char *text, size_t length)
{
    size_t at = 0;
    for (size_t i = 0; i < length; i++)
        at = at * 31 + (unsigned char)text[i];
    for (;; at++) {
        drx_name *entry = &names->table[at & names->mask];
        if (!entry->text || (entry->length == length && memcmp(entry->text, text, length) == 0))
            return entry;
    }
}

static bool is_used(const drx_shader *shader, uint32_t resource)
{
    return resource == DRX_PUSH_CONSTANTS || drx_shader_resource(shader, resource)->access;
}

/* A resource keeps its name from a member, and a member in use from one that is not. */
static void add(drx_names *names, const char *text, drx_named target)
{
    drx_name *entry = entry_for(names, text, strlen(text));
    if (entry->text && (!entry->target.member || !is_used(names->shader, target.resource)))
        return;
    if (entry->text && is_used(names->shader, entry->target.resource))
        entry->ambiguous |= entry->target.resource != target.resource;
    else
        *entry = (drx_name){text, strlen(text), target, false};
}

static const drx_member_info *base_class(const drx_member_info *structure)
{
    const drx_member_info *first = drx_member_child(structure, 0);
    bool is_base = first && first->shape == DRX_SHAPE_STRUCT && !first->array_rank &&
                   strcmp(first->name, first->type_name) == 0;
    return is_base ? first : NULL;
}

/* Gives their number. With no table yet, it only counts. */
static size_t add_members(drx_names *names, uint32_t resource)
{
    size_t count = 0;
    uint32_t offset = 0;
    for (const drx_member_info *layout = drx_constant_layout(names->shader, resource); layout;
         layout = base_class(layout)) {
        offset += layout->offset;
        count += layout->member_count;
        for (uint32_t i = 0; names->table && i < layout->member_count; i++) {
            const drx_member_info *member = drx_member_child(layout, i);
            add(names, member->name, (drx_named){resource, 0, member, offset + member->offset, 0});
        }
    }
    return count;
}

static size_t add_all_members(drx_names *names)
{
    size_t count = add_members(names, DRX_PUSH_CONSTANTS);
    for (uint32_t i = 0; drx_shader_resource(names->shader, i); i++)
        count += add_members(names, i);
    return count;
}

drx_status drx_names_make(const drx_shader *shader, drx_names *out)
{
    const drx_shader_info *info = drx_shader_get_info(shader);
    *out = (drx_names){.shader = shader, .mask = 15};
    size_t count = add_all_members(out) + info->resource_count + 2;
    while (out->mask < count * 4)
        out->mask = out->mask * 2 + 1;
    out->table = drx_alloc(out->mask + 1, sizeof *out->table);
    if (!out->table)
        return drx_fail_memory();
    for (uint32_t i = 0; i < info->resource_count; i++)
        add(out, drx_shader_resource(shader, i)->name, (drx_named){.resource = i});
    if (info->push_constants) {
        add(out, "$Push", (drx_named){.resource = DRX_PUSH_CONSTANTS});
        add(out, info->push_constants->name, (drx_named){.resource = DRX_PUSH_CONSTANTS});
    }
    add_all_members(out);
    return DRX_OK;
}

void drx_names_free(drx_names *names)
{
    drx_free(names->table);
    *names = (drx_names){0};
}

/* Reads `prefix` and decimal digits, and gives what follows; NULL if they are not there. */
static const char *parse_number(const char *text, const char *prefix, unsigned long long *number)
{
    char *end = NULL;
    size_t length = strlen(prefix);
    if (strncmp(text, prefix, length) == 0 && text[length] >= '0' && text[length] <= '9')
        *number = strtoull(text + length, &end, 10);
    return end;
}

/* Reads "t0", "u1, space2", "binding3" or "binding3, set1", given the two words. */
static const char *parse_place(const char *text, const char *first, const char *second,
                               unsigned long long place[2])
{
    text = parse_number(text, first, &place[0]);
    if (text && *text == ',')
        return parse_number(text + 1 + strspn(text + 1, " "), second, &place[1]);
    return text;
}

/* As in D3D, the elements of an array take consecutive registers. */
static bool holds_register(const drx_resource_info *resource, char class,
                           const unsigned long long place[2])
{
    return resource->register_class == class && resource->register_space == place[1] &&
           place[0] >= resource->register_index &&
           place[0] - resource->register_index <
               (resource->array_size ? resource->array_size : UINT32_MAX);
}

/* Shaders with several entry points reuse places, so one means the resource that is in use. Gives
 * the rest of the name, or NULL. */
static const char *find_place(const drx_shader *shader, const char *name, drx_named *out)
{
    unsigned long long place[2] = {0};
    const char class[] = {name[0], 0};
    const char *rest = parse_place(name, "binding", "set", place);
    bool by_register = !rest && *class;
    if (by_register)
        rest = parse_place(name, class, "space", place);
    const drx_resource_info *found = NULL;
    for (uint32_t i = 0; rest && drx_shader_resource(shader, i); i++) {
        const drx_resource_info *resource = drx_shader_resource(drx_shader_origin(shader), i);
        bool matches = by_register ? holds_register(resource, *class, place)
                                   : resource->binding == place[0] && resource->set == place[1];
        if (!matches || (found && !resource->access))
            continue;
        found = resource;
        *out = (drx_named){.resource = i};
        if (by_register)
            out->element = (uint32_t)(place[0] - resource->register_index);
    }
    return found ? rest : NULL;
}

static drx_status parse_index(const char **rest, uint32_t *index)
{
    unsigned long long number = 0;
    const char *end = parse_number(*rest, "[", &number);
    if (!end || *end != ']' || number > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT, "'%s' starts with no index such as [3]", *rest);
    *index = (uint32_t)number;
    *rest = end + 1;
    return DRX_OK;
}

static drx_status step_into_array(const char **rest, drx_named *target)
{
    const drx_member_info *member = target->member;
    if (!member || target->indexed == member->array_rank)
        return drx_fail(DRX_INVALID_ARGUMENT, "what comes before '%s' is no array", *rest);
    uint32_t index, length = member->array_sizes[target->indexed++];
    DRX_TRY(parse_index(rest, &index));
    if (index >= length)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "index %" PRIu32 " is past the %" PRIu32 " elements of '%s'", index, length,
                        member->name);
    for (uint32_t i = target->indexed; i < member->array_rank; i++)
        index *= member->array_sizes[i];
    target->offset += index * member->array_stride;
    return DRX_OK;
}

/* Looks in base classes too, and in a sole member that has its buffer's name. */
static drx_status step_into_member(const drx_shader *shader, const char **rest, drx_named *target)
{
    const drx_member_info *holder =
        target->member ? target->member : drx_constant_layout(shader, target->resource);
    const char *name = *rest + 1;
    size_t length = strcspn(name, ".[");
    if (**rest != '.' || !holder || target->indexed < holder->array_rank)
        return drx_fail(DRX_INVALID_ARGUMENT, "what comes before '%s' has no members", *rest);
    for (const drx_member_info *in = holder; in;) {
        for (uint32_t i = 0; i < in->member_count; i++) {
            const drx_member_info *member = drx_member_child(in, i);
            if (strncmp(member->name, name, length) != 0 || member->name[length])
                continue;
            *target = (drx_named){target->resource, target->element, member,
                                  target->offset + member->offset, 0};
            *rest = name + length;
            return DRX_OK;
        }
        const drx_member_info *first = drx_member_child(in, 0);
        bool wraps = in->member_count == 1 && !first->array_rank && !strcmp(first->name, in->name);
        in = wraps ? first : base_class(in);
        target->offset += in ? in->offset : 0;
    }
    return drx_fail(DRX_INVALID_ARGUMENT, "'%s' has no member '%.*s'", holder->name, (int)length,
                    name);
}

/* A resource's own name may hold dots and brackets, so the longest start that is known wins. A
 * name comes before a register that is spelled alike. */
static drx_status find_head(const drx_names *names, const char *name, const char **rest,
                            drx_named *out)
{
    for (size_t length = strlen(name); length; length--) {
        if (name[length] && name[length] != '.' && name[length] != '[')
            continue;
        const drx_name *entry = entry_for(names, name, length);
        if (!entry->text)
            continue;
        if (entry->ambiguous)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "several constant buffers have that member; write 'BUFFER.%s'", name);
        *out = entry->target;
        *rest = name + length;
        return DRX_OK;
    }
    *rest = find_place(names->shader, name, out);
    if (!*rest || (**rest && **rest != '.' && **rest != '['))
        return drx_fail(DRX_INVALID_ARGUMENT, "there is no such resource or constant");
    return DRX_OK;
}

static drx_status choose_element(const drx_shader *shader, uint32_t index, const char **rest,
                                 drx_named *target)
{
    uint32_t named = 0;
    if (**rest == '[' && !target->member)
        DRX_TRY(parse_index(rest, &named));
    if ((index != 0) + (named != 0) + (target->element != 0) > 1)
        return drx_fail(DRX_INVALID_ARGUMENT, "it gives an element twice; use the name or 'index'");
    target->element += index + named;
    const drx_resource_info *resource = drx_shader_resource(shader, target->resource);
    uint32_t size = resource ? resource->array_size : 1;
    if (size && target->element >= size)
        return drx_fail(DRX_INVALID_ARGUMENT, "element %" PRIu32 " is past the last, %" PRIu32,
                        target->element, size - 1);
    return DRX_OK;
}

drx_status drx_names_find(const drx_names *names, const char *name, uint32_t index, drx_named *out)
{
    const char *rest;
    DRX_TRY(find_head(names, name, &rest, out));
    if (index || *rest || out->element)
        DRX_TRY(choose_element(names->shader, index, &rest, out));
    while (*rest)
        DRX_TRY(*rest == '[' ? step_into_array(&rest, out)
                             : step_into_member(names->shader, &rest, out));
    return DRX_OK;
}

static void list_members(const drx_member_info *layout, drx_text *text)
{
    for (uint32_t i = 0; layout && i < layout->member_count; i++) {
        const drx_member_info *member = drx_member_child(layout, i);
        drx_text_printf(text, "%s%s %s", i ? " " : " {", member->type_name, member->name);
        for (uint32_t rank = 0; rank < member->array_rank; rank++)
            drx_text_printf(text, "[%" PRIu32 "]", member->array_sizes[rank]);
        drx_text_puts(text, i + 1 == layout->member_count ? ";}" : ";");
    }
}

static void list_resource(const drx_resource_info *resource, drx_text *text)
{
    drx_text_printf(text, "'%s' (%s%s", resource->name, resource->writable ? "read-write " : "",
                    drx_resource_kind_name(resource->kind));
    if (!resource->array_size)
        drx_text_puts(text, ", unbounded array");
    else if (resource->array_size > 1)
        drx_text_printf(text, ", array of %" PRIu32, resource->array_size);
    if (resource->register_class)
        drx_text_printf(text, ", %c%" PRIu32, resource->register_class, resource->register_index);
    else if (!*resource->name)
        drx_text_printf(text, ", binding%" PRIu32, resource->register_index);
    if (resource->register_space)
        drx_text_printf(text, ", %s%" PRIu32, resource->register_class ? "space" : "set",
                        resource->register_space);
    drx_text_puts(text, resource->access ? ")" : ", unused)");
}

drx_status drx_names_fail(const drx_shader *shader, const char *name)
{
    drx_text text = {0};
    const drx_shader_info *info = drx_shader_get_info(shader);
    drx_text_printf(&text, "binding '%s': %s; the shader declares ", name, drx_last_error());
    for (uint32_t i = 0, listed = 0; i < info->resource_count; i++) {
        if (drx_starts_with(drx_shader_resource(shader, i)->name, "drx_")) /* the library's own */
            continue;
        drx_text_puts(&text, listed++ ? ", " : "");
        list_resource(drx_shader_resource(shader, i), &text);
        list_members(drx_constant_layout(shader, i), &text);
    }
    if (info->push_constants)
        drx_text_printf(&text, "%s'%s' (push constants)", info->resource_count ? ", " : "",
                        info->push_constants->name);
    else if (!info->resource_count)
        drx_text_puts(&text, "no resources");
    list_members(info->push_constants, &text);
    if (!text.failed)
        drx_error_set("%s", text.data);
    drx_text_free(&text);
    return DRX_INVALID_ARGUMENT;
}
