/* Finding what a program declares by name, and packing the values of its constants. */
#include "job/job.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define FRAME "frame"

const char *program_name(struct program program)
{
    return program.graph ? drx_work_graph_get_info(program.graph)->name
                         : drx_shader_get_info(program.shader)->name;
}

uint32_t program_resource_count(struct program program)
{
    return program.graph ? drx_work_graph_get_info(program.graph)->resource_count
                         : drx_shader_get_info(program.shader)->resource_count;
}

const drx_resource_info *program_resource(struct program program, uint32_t index)
{
    return program.graph ? drx_work_graph_resource(program.graph, index)
                         : drx_shader_resource(program.shader, index);
}

/* As the library reads "t3" and "u1, space2". */
static const drx_resource_info *find_register(struct program program, const char *name)
{
    if (!*name || !isdigit((unsigned char)name[1]))
        return NULL;
    char *end = NULL;
    unsigned long index = strtoul(name + 1, &end, 10), space = 0;
    const char *number = skip_prefix(end + strspn(end, ", "), "space");
    if (*end == ',' && isdigit((unsigned char)*number))
        space = strtoul(number, &end, 10);
    for (uint32_t i = 0; !*end && program_resource(program, i); i++) {
        const drx_resource_info *at = program_resource(program, i);
        if (at->register_class == *name && at->register_space == space &&
            index >= at->register_index &&
            (!at->array_size || index - at->register_index < at->array_size))
            return at;
    }
    return NULL;
}

/* The structures that hold constants: each constant buffer's, then the push constants'. */
static const drx_member_info *constants_at(struct program program, uint32_t index)
{
    const drx_resource_info *resource = program_resource(program, index);
    if (!resource)
        return program.shader ? drx_shader_get_info(program.shader)->push_constants : NULL;
    return resource->kind == DRX_RESOURCE_CONSTANT_BUFFER ? resource->layout : NULL;
}

static const char *specialization_name(const drx_constant_info *constant)
{
    return *constant->name ? constant->name : pool_format("%" PRIu32, constant->id);
}

const drx_constant_info *shader_find_specialization(const drx_shader *shader, const char *name)
{
    for (uint32_t i = 0; drx_shader_constant(shader, i); i++) {
        const drx_constant_info *constant = drx_shader_constant(shader, i);
        if (strcmp(specialization_name(constant), name) == 0 ||
            strcmp(pool_format("%" PRIu32, constant->id), name) == 0)
            return constant;
    }
    return NULL;
}

const char *program_names_hint(struct program program, const char *name)
{
    uint32_t count = program_resource_count(program);
    struct suggestion suggestion = {.typed = name};
    const char *resources = "";
    const char *constants = "";
    for (uint32_t i = 0; i <= count; i++) {
        const drx_member_info *structure = constants_at(program, i);
        for (uint32_t j = 0; structure && j < structure->member_count; j++) {
            constants = list_append(constants, drx_member_child(structure, j)->name);
            suggestion_offer(&suggestion, drx_member_child(structure, j)->name);
        }
        if (i < count) {
            resources = list_append(resources, program_resource(program, i)->name);
            suggestion_offer(&suggestion, program_resource(program, i)->name);
        }
    }
    for (uint32_t i = 0; drx_shader_constant(program.shader, i); i++) {
        const char *own = specialization_name(drx_shader_constant(program.shader, i));
        constants = list_append(constants, own);
        suggestion_offer(&suggestion, own);
    }
    return pool_format("; it declares %s%s%s%s", *resources ? resources : "none",
                       *constants ? ", and the constants " : "", constants,
                       suggestion_text(&suggestion));
}

/* Follows a path such as "Lights[1].color". The library checks the indices. */
static const drx_member_info *follow(const drx_member_info *member, const char *path)
{
    for (; member && *path; path += *path == '.') {
        member = drx_member_find(member, pool_format("%.*s", (int)strcspn(path, ".["), path));
        path += strcspn(path, ".");
    }
    return member;
}

static const drx_member_info *find_constant(struct program program, const char *name)
{
    for (uint32_t i = 0; i <= program_resource_count(program); i++) {
        const drx_member_info *structure = constants_at(program, i);
        if (!structure)
            continue;
        const drx_resource_info *resource = program_resource(program, i);
        const char *rest = skip_prefix(name, resource ? resource->name : structure->name);
        if (*rest == '[' && resource && resource->array_size != 1)
            rest += strcspn(rest, ".");
        const drx_member_info *found = follow(structure, *rest == '.' ? rest + 1 : name);
        if (found)
            return found;
    }
    return NULL;
}

const drx_resource_info *program_find_resource(struct program program, const char *name)
{
    const char *bracket = strchr(name, '[');
    if (bracket && !strchr(name, '.'))
        name = pool_format("%.*s", (int)(bracket - name), name);
    for (uint32_t i = 0; program_resource(program, i); i++) {
        if (strcmp(program_resource(program, i)->name, name) == 0)
            return program_resource(program, i);
    }
    bool is_constant =
        find_constant(program, name) || shader_find_specialization(program.shader, name);
    return is_constant ? NULL : find_register(program, name);
}

struct packer {
    const struct scalar_type *type;
    uint8_t *bytes;
    size_t count, capacity; /* values; those past the capacity are only counted */
    const uint32_t *frame;  /* NULL for a value that is set once */
};

/* The value of "frame" or of "frame/60"; NULL for any other node. */
static json_object *frame_value(const struct node *node, uint32_t frame)
{
    const char *text = node_is(node, json_type_string) ? json_object_get_string(node->json) : "";
    if (strcmp(text, FRAME) == 0)
        return allocated(json_object_new_uint64(frame));
    const char *rate = skip_prefix(text, FRAME "/");
    char *end = NULL;
    double divisor = strtod(rate, &end);
    return rate != text && !*end && divisor > 0 ? allocated(json_object_new_double(frame / divisor))
                                                : NULL;
}

const struct scalar_type *member_scalar_type(drx_scalar_kind kind, uint32_t bytes)
{
    return scalar_type_of(kind == DRX_SCALAR_BOOL ? DRX_SCALAR_UINT : kind, bytes);
}

bool node_member_value(const struct node *node, const struct scalar_type *type, uint64_t *bits)
{
    *bits = json_object_get_boolean(node->json) != 0;
    return (node_is(node, json_type_boolean) && type->kind == DRX_SCALAR_UINT) ||
           node_scalar(node, type, bits);
}

static bool pack(struct packer *packer, const struct node *node)
{
    if (node_is(node, json_type_array)) {
        for (struct node_iterator item = {0}; node_next(node, &item);) {
            if (!pack(packer, &item.node))
                return false;
        }
        return true;
    }
    struct node value = *node;
    json_object *timed = packer->frame ? frame_value(node, *packer->frame) : NULL;
    value.json = timed ? timed : node->json;
    uint64_t bits = 0;
    bool ok = node_member_value(&value, packer->type, &bits);
    json_object_put(timed);
    if (!ok)
        return false;
    if (packer->count < packer->capacity)
        scalar_store(packer->type, packer->bytes + packer->count * packer->type->size, bits);
    packer->count++;
    return true;
}

size_t member_value_count(const drx_member_info *member, const char *path)
{
    const char *last = strrchr(path, '.');
    uint32_t indices = 0;
    for (const char *c = last ? last : path; *c; c++)
        indices += *c == '[';
    size_t count = (size_t)member->rows * member->columns;
    for (uint32_t i = indices; i < member->array_rank; i++)
        count *= member->array_sizes[i];
    return count;
}

static struct packer start_packing(drx_scalar_kind scalar, uint32_t bytes, size_t capacity)
{
    const struct scalar_type *type = member_scalar_type(scalar, bytes);
    return (struct packer){type, pool_alloc(capacity, type->size), .capacity = capacity};
}

bool specialization_pack(const drx_shader *shader, const struct node *node, drx_constant *out)
{
    const drx_constant_info *constant = shader_find_specialization(shader, node->key);
    if (!constant)
        return node_fail(node, "'%s' has no such specialisation constant%s",
                         drx_shader_get_info(shader)->name,
                         program_names_hint((struct program){.shader = shader}, node->key));
    struct packer packer = start_packing(constant->scalar, constant->scalar_bytes, 1);
    if (!pack(&packer, node))
        return false;
    *out = (drx_constant){node->key, packer.bytes, packer.type->size};
    return packer.count == 1 || node_fail(node, "takes 1 value, not %zu", packer.count);
}

bool constant_pack(struct program program, const struct node *node, uint32_t frame,
                   drx_binding *out)
{
    const drx_member_info *member = find_constant(program, node->key);
    if (!member && shader_find_specialization(program.shader, node->key))
        return node_fail(node, "is a specialisation constant; set it in the dispatchable's "
                               "specializationConstants");
    if (!member && program_find_resource(program, node->key))
        return node_fail(node, "is a resource; set a constant buffer's members by their own names");
    if (!member)
        return node_fail(node, "'%s' declares no such name%s", program_name(program),
                         program_names_hint(program, node->key));
    if (member->shape == DRX_SHAPE_STRUCT)
        return node_fail(node, "is a structure; set each of its members, as '%s.MEMBER'",
                         node->key);

    struct packer packer =
        start_packing(member->scalar, member->scalar_bytes, member_value_count(member, node->key));
    packer.frame = &frame;
    if (!pack(&packer, node))
        return false;
    if (packer.count != packer.capacity)
        return node_fail(node, "takes %zu value(s) as a %s%s, not %zu", packer.capacity,
                         member->type_name, member->array_rank ? " array" : "", packer.count);
    *out = (drx_binding){
        .name = node->key, .data = packer.bytes, .size = packer.count * packer.type->size};
    return true;
}
