#include "job/operator_desc.h"

#include <string.h>
#include <strings.h>

/* A key that DxDispatch takes with or without a capital. */
static struct node either_member(const struct node *object, const char *usual, const char *other)
{
    struct node member = node_member(object, usual);
    return member.json || !json_object_object_get(object->json, other) ? member
                                                                       : node_member(object, other);
}

static bool read_named_enum(const struct node *node, const char *enum_name, uint32_t *out)
{
    return node_enum(node, drx_enum_find(enum_name), out);
}

static bool read_shape(const struct node *node, DML_BUFFER_TENSOR_DESC *tensor)
{
    struct node sizes_node = node_member(node, "Sizes");
    struct node strides_node = node_member(node, "Strides");
    struct node rank_node = node_member(node, "DimensionCount");
    uint32_t *sizes = NULL;
    uint32_t *strides = NULL;
    uint32_t rank = 0;
    uint32_t stride_count = 0;
    if (!node_u32_array(&sizes_node, &sizes, &rank) ||
        (strides_node.json && !node_u32_array(&strides_node, &strides, &stride_count)))
        return false;
    if (stride_count && stride_count != rank)
        return node_fail(&strides_node, "has %" PRIu32 " entries, but Sizes has %" PRIu32,
                         stride_count, rank);

    tensor->Sizes = sizes;
    tensor->Strides = stride_count ? strides : NULL;
    tensor->DimensionCount = rank;
    if (rank_node.json && !node_u32(&rank_node, &tensor->DimensionCount))
        return false;
    if (tensor->DimensionCount != rank)
        return node_fail(&rank_node, "is %" PRIu32 ", but Sizes has %" PRIu32 " entries",
                         tensor->DimensionCount, rank);
    return true;
}

static bool read_buffer_tensor(const struct node *node, DML_BUFFER_TENSOR_DESC *tensor)
{
    struct node type_node = node_member(node, "DataType");
    struct node flags_node = node_member(node, "Flags");
    struct node total = node_member(node, "TotalTensorSizeInBytes");
    struct node alignment = node_member(node, "GuaranteedBaseOffsetAlignment");
    uint32_t type = 0;
    uint32_t flags = 0;
    if (!node_object(node) || !read_shape(node, tensor) ||
        !read_named_enum(&type_node, "DML_TENSOR_DATA_TYPE", &type) ||
        (flags_node.json && !read_named_enum(&flags_node, "DML_TENSOR_FLAGS", &flags)) ||
        (total.json && !node_u64(&total, &tensor->TotalTensorSizeInBytes)) ||
        (alignment.json && !node_u32(&alignment, &tensor->GuaranteedBaseOffsetAlignment)))
        return false;

    tensor->DataType = (DML_TENSOR_DATA_TYPE)type;
    tensor->Flags = (DML_TENSOR_FLAGS)flags;
    if (!tensor->TotalTensorSizeInBytes)
        tensor->TotalTensorSizeInBytes =
            drx_tensor_bytes(type, tensor->DimensionCount, tensor->Sizes, tensor->Strides);
    return true;
}

static bool read_tensor(const struct node *node, DML_TENSOR_DESC *tensor)
{
    struct node type_node = node_member(node, "Type");
    struct node nested = node_member(node, "Desc");
    uint32_t type = DML_TENSOR_TYPE_BUFFER;
    if (type_node.json && !read_named_enum(&type_node, "DML_TENSOR_TYPE", &type))
        return false;
    DML_BUFFER_TENSOR_DESC *buffer = pool_alloc(1, sizeof *buffer);
    *tensor = (DML_TENSOR_DESC){.Type = (DML_TENSOR_TYPE)type, .Desc = buffer};
    return read_buffer_tensor(nested.json ? &nested : node, buffer);
}

static bool read_scale_bias(const struct node *node, DML_SCALE_BIAS *out)
{
    struct node scale = node_member(node, "Scale");
    struct node bias = node_member(node, "Bias");
    return node_object(node) && node_float(&scale, &out->Scale) && node_float(&bias, &out->Bias);
}

static bool read_wide_bool(const struct node *node, uint32_t *out)
{
    bool value = false;
    bool ok = node_bool(node, &value);
    *out = value;
    return ok;
}

/* Allocates what a pointer field points to. */
static void *point_to_new(void *field, size_t size)
{
    void *target = pool_alloc(1, size);
    memcpy(field, (const void *)&target, sizeof target);
    return target;
}

static bool is_tensor(const drx_field_info *field)
{
    return field->kind == DRX_FIELD_INPUT || field->kind == DRX_FIELD_OUTPUT;
}

static bool read_operator(const struct node *node, bool fused, DML_OPERATOR_DESC *desc,
                          const drx_operator_info **info);

static bool read_field(const struct node *node, const drx_field_info *field, void *out)
{
    const drx_operator_info *activation = NULL;
    switch (field->kind) {
    case DRX_FIELD_INPUT:
    case DRX_FIELD_OUTPUT:
        return read_tensor(node, point_to_new(out, sizeof(DML_TENSOR_DESC)));
    case DRX_FIELD_ACTIVATION:
        return read_operator(node, true, point_to_new(out, sizeof(DML_OPERATOR_DESC)), &activation);
    case DRX_FIELD_SCALE_BIAS:
        return read_scale_bias(node, point_to_new(out, sizeof(DML_SCALE_BIAS)));
    case DRX_FIELD_UINT:
        return node_u32(node, out);
    case DRX_FIELD_FLOAT:
        return node_float(node, out);
    case DRX_FIELD_BOOL:
        return read_wide_bool(node, out);
    default:
        return node_enum(node, field->enumeration, out);
    }
    return node_fail(node, "this field needs a newer drx command");
}

static bool read_fields(const struct node *node, bool fused, const drx_operator_info *info,
                        uint8_t *out)
{
    /* Makes every key known first, so that none is taken for a misspelling of another. */
    struct node *members = pool_alloc(info->field_count, sizeof *members);
    for (uint32_t i = 0; i < info->field_count; i++) {
        const drx_field_info *field = drx_operator_info_field(info, i);
        if (!fused || !is_tensor(field))
            members[i] = node_member(node, field->name);
    }

    for (uint32_t i = 0; i < info->field_count; i++) {
        const drx_field_info *field = drx_operator_info_field(info, i);
        bool stays_null = !members[i].parent || (field->optional && !members[i].json);
        if (!stays_null && !read_field(&members[i], field, out + field->offset))
            return false;
    }
    return true;
}

static bool read_operator(const struct node *node, bool fused, DML_OPERATOR_DESC *desc,
                          const drx_operator_info **info)
{
    struct node type = either_member(node, "type", "Type");
    struct node nested = either_member(node, "desc", "Desc");
    const char *name = NULL;
    if (!node_object(node) || !node_string(&type, &name) || (nested.json && !node_object(&nested)))
        return false;
    *info = drx_operator_info_find(name);
    if (!*info)
        return node_fail(&type, "'%s' is not an operator that this release runs%s", name,
                         operator_name_hint(name));

    uint8_t *fields = pool_alloc(1, (*info)->desc_size);
    *desc = (DML_OPERATOR_DESC){.Type = (DML_OPERATOR_TYPE)(*info)->type, .Desc = fields};
    return read_fields(nested.json ? &nested : node, fused, *info, fields);
}

bool operator_desc_read(const struct node *node, DML_OPERATOR_DESC *desc,
                        const drx_operator_info **info)
{
    return read_operator(node, false, desc, info);
}

const DML_BUFFER_TENSOR_DESC *operator_desc_tensor(const DML_OPERATOR_DESC *desc,
                                                   const drx_field_info *field)
{
    const void *tensor = NULL;
    if (is_tensor(field))
        memcpy((void *)&tensor, (const uint8_t *)desc->Desc + field->offset, sizeof tensor);
    return tensor ? ((const DML_TENSOR_DESC *)tensor)->Desc : NULL;
}

const char *operator_name_hint(const char *name)
{
    struct suggestion suggestion = {.typed = skip_prefix(name, "DML_OPERATOR_")};
    const drx_enum_info *all = drx_enum_find("DML_OPERATOR_TYPE");
    bool is_in_directml = false;
    for (uint32_t i = 0; i < all->count; i++)
        is_in_directml |= strcasecmp(drx_enum_at(all, i)->name, suggestion.typed) == 0;
    for (uint32_t i = 0; !is_in_directml && i < drx_operator_info_count(); i++)
        suggestion_offer(&suggestion, drx_operator_info_at(i)->name);
    return suggestion.best ? suggestion_text(&suggestion) : "; 'drx ops' lists them";
}
