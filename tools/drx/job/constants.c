/* Packing the values of a program's constants. */
#include "job/job.h"

#include <stdlib.h>
#include <string.h>

#define FRAME "frame"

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

bool specialization_pack(struct program program, const struct node *node, drx_constant *out)
{
    const drx_constant_info *constant = program_find_specialization(program, node->key);
    if (!constant)
        return node_fail(node, "'%s' has no such specialisation constant%s", program_name(program),
                         program_names_hint(program, node->key));
    struct packer packer = start_packing(constant->scalar, constant->scalar_bytes, 1);
    if (!pack(&packer, node))
        return false;
    *out = (drx_constant){node->key, packer.bytes, packer.type->size};
    return packer.count == 1 || node_fail(node, "takes 1 value, not %zu", packer.count);
}

bool constant_pack(struct program program, const struct node *node, uint32_t frame,
                   drx_binding *out)
{
    const drx_member_info *member = program_find_constant(program, node->key);
    if (!member && program_find_specialization(program, node->key))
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
