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

static bool read_size_2d(const struct node *node, DML_SIZE_2D *out)
{
    struct node width = node_member(node, "Width");
    struct node height = node_member(node, "Height");
    return node_object(node) && node_u32(&width, &out->Width) && node_u32(&height, &out->Height);
}

/* A number, or an object with the union's member for the type. FLOAT16 has its bits in UInt16. */
static bool read_scalar_union(const struct node *node, const char *type_field, uint64_t *out)
{
    static const char *const prefixes[] = {
        [DRX_SCALAR_FLOAT] = "Float", [DRX_SCALAR_INT] = "Int", [DRX_SCALAR_UINT] = "UInt"};
    struct node type_node = node_member(node->parent, type_field);
    const struct scalar_type *type = NULL;
    if (!node_scalar_type(&type_node, &type))
        return false;
    if (!type)
        return node_wrong(&type_node, pool_format("the data type of %s", node->key));
    if (!node_is(node, json_type_object))
        return node_scalar(node, type, out);
    if (type == scalar_type_named("FLOAT16"))
        type = scalar_type_named("UINT16");
    struct node member =
        node_member(node, pool_format("%s%" PRIu32, prefixes[type->kind], 8 * type->size));
    return node_scalar(&member, type, out);
}

static bool read_int(const struct node *node, int32_t *out)
{
    uint64_t bits = 0;
    bool ok = node_scalar(node, scalar_type_named("INT32"), &bits);
    *out = (int32_t)bits;
    return ok;
}

/* Allocates what a pointer field points to. */
static void *point_to_new(void *field, size_t count, size_t size)
{
    void *target = pool_alloc(count, size);
    memcpy(field, (const void *)&target, sizeof target);
    return target;
}

static bool is_tensor(const drx_field_info *field)
{
    return field->kind == DRX_FIELD_INPUT || field->kind == DRX_FIELD_OUTPUT;
}

/* The size of what the field points to, or of its array's element; 0 if it is no pointer. */
static size_t target_size(const drx_field_info *field)
{
    if (is_tensor(field))
        return sizeof(DML_TENSOR_DESC);
    if (field->kind == DRX_FIELD_ACTIVATION)
        return sizeof(DML_OPERATOR_DESC);
    if (field->kind == DRX_FIELD_SCALE_BIAS)
        return sizeof(DML_SCALE_BIAS);
    return field->count_field ? sizeof(uint32_t) : 0;
}

/* The length that a desc states for an array. */
static uint32_t stated_length(const drx_operator_info *info, const drx_field_info *array,
                              const uint8_t *fields)
{
    uint32_t length = 0;
    const drx_field_info *field;
    for (uint32_t i = 0; (field = drx_operator_info_field(info, i)); i++)
        if (strcmp(field->name, array->count_field) == 0)
            memcpy(&length, fields + field->offset, sizeof length);
    return length;
}

static bool read_operator(const struct node *node, bool fused, DML_OPERATOR_DESC *desc,
                          const drx_operator_info **info);

static bool read_value(const struct node *node, const drx_field_info *field, void *out)
{
    const drx_operator_info *activation = NULL;
    switch (field->kind) {
    case DRX_FIELD_INPUT:
    case DRX_FIELD_OUTPUT:
        return read_tensor(node, out);
    case DRX_FIELD_ACTIVATION:
        return read_operator(node, true, out, &activation);
    case DRX_FIELD_SCALE_BIAS:
        return read_scale_bias(node, out);
    case DRX_FIELD_UINT:
        return node_u32(node, out);
    case DRX_FIELD_INT:
        return read_int(node, out);
    case DRX_FIELD_FLOAT:
        return node_float(node, out);
    case DRX_FIELD_BOOL:
        return read_wide_bool(node, out);
    case DRX_FIELD_ENUM:
        return node_enum(node, field->enumeration, out);
    case DRX_FIELD_SIZE_2D:
        return read_size_2d(node, out);
    case DRX_FIELD_SCALAR:
        return read_scalar_union(node, field->type_field, out);
    }
    return node_fail(node, "this field needs a newer drx command");
}

/* An array's count comes before it in every desc, so it has been read. */
static bool read_field(const struct node *node, const drx_operator_info *info,
                       const drx_field_info *field, uint8_t *fields)
{
    size_t size = target_size(field);
    void *out = fields + field->offset;
    if (!field->count_field)
        return read_value(node, field, size ? point_to_new(out, 1, size) : out);

    uint32_t length = stated_length(info, field, fields);
    if (!node_array(node))
        return false;
    if (node_count(node) != length)
        return node_fail(node, "has %zu entries, but %s is %" PRIu32, node_count(node),
                         field->count_field, length);
    uint8_t *elements = point_to_new(out, length, size);
    for (struct node_iterator each = {0}; node_next(node, &each);)
        if (!read_value(&each.node, field, elements + each.node.index * size))
            return false;
    return true;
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
        if (!stays_null && !read_field(&members[i], info, field, out))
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

/* Appends a field's tensors. Without `items` it only counts them. */
static void add_ports(const DML_OPERATOR_DESC *desc, const drx_operator_info *info,
                      const drx_field_info *field, struct ports *ports)
{
    const void *pointer = NULL;
    memcpy((void *)&pointer, (const uint8_t *)desc->Desc + field->offset, sizeof pointer);
    const DML_TENSOR_DESC *tensors = pointer;
    uint32_t length = field->count_field ? stated_length(info, field, desc->Desc) : 1;
    for (uint32_t i = 0; ports->items && i < length; i++)
        ports->items[ports->count + i] = (struct port){
            .name =
                field->count_field ? pool_format("%s[%" PRIu32 "]", field->name, i) : field->name,
            .field = field,
            .tensor = tensors ? tensors[i].Desc : NULL};
    ports->count += length;
}

static struct ports fill_ports(const DML_OPERATOR_DESC *desc, const drx_operator_info *info,
                               struct port *items)
{
    struct ports ports = {.items = items};
    const drx_field_info *field;
    for (uint32_t i = 0; (field = drx_operator_info_field(info, i)); i++)
        if (field->kind == DRX_FIELD_INPUT)
            add_ports(desc, info, field, &ports);
    ports.input_count = ports.count;
    for (uint32_t i = 0; (field = drx_operator_info_field(info, i)); i++)
        if (field->kind == DRX_FIELD_OUTPUT)
            add_ports(desc, info, field, &ports);
    return ports;
}

struct ports operator_desc_ports(const DML_OPERATOR_DESC *desc, const drx_operator_info *info)
{
    uint32_t count = fill_ports(desc, info, NULL).count;
    return ports_indexed(fill_ports(desc, info, pool_alloc(count, sizeof(struct port))));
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
