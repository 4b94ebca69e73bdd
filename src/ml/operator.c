#include "ml/operator.h"

#include "base/desc.h"
#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* Far beyond any real desc. It turns a count that was never set into an error, not a crash. */
enum { MAX_ARRAY_LENGTH = 1 << 20 };

static const char dml_tag;

/* One desc being read into an operator. */
typedef struct reader {
    drx_operator *op;
    const void *desc;
    drx_arena *arena;
    const drx_inner_operator *inner; /* if not NULL, it has the tensors */
    drx_tensor_shape *shapes;        /* one for each output */
} reader;

static const void *pointer_field(const reader *from, const drx_field_info *field)
{
    const void *pointer;
    memcpy((void *)&pointer, (const char *)from->desc + field->offset, sizeof pointer);
    return pointer;
}

static uint32_t word_field(const reader *from, const char *name)
{
    uint32_t word;
    memcpy(&word, (const char *)from->desc + drx_row_field(from->op->row, name)->offset,
           sizeof word);
    return word;
}

static uint32_t length_of(const reader *from, const drx_field_info *field)
{
    return field->count_field ? word_field(from, field->count_field) : 1;
}

static drx_attribute *attribute_of(const reader *from, const drx_field_info *field)
{
    return &from->op->attributes[field - from->op->row->fields];
}

static drx_status check_array(const reader *from, const drx_field_info *field)
{
    const char *name = from->op->row->info.name;
    uint32_t length = length_of(from, field);
    if (length > MAX_ARRAY_LENGTH)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s is %" PRIu32 "; the limit is %d", name,
                        field->count_field, length, MAX_ARRAY_LENGTH);
    if (length && !pointer_field(from, field) && !(from->inner && drx_field_is_tensor(field)))
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s is NULL, but %s is %" PRIu32, name,
                        field->name, field->count_field, length);
    return DRX_OK;
}

/* Finds the row, and makes room for its fields. */
static drx_status start(reader *from, const DML_OPERATOR_DESC *desc)
{
    drx_operator *op = from->op;
    DRX_TRY(drx_row_find(desc->Type, &op->row));
    const drx_row *row = op->row;
    from->desc = desc->Desc;
    if (!desc->Desc)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: Desc is NULL", row->info.name);
    for (uint32_t f = 0; f < row->info.field_count; f++) {
        const drx_field_info *field = &row->fields[f];
        if (field->count_field)
            DRX_TRY(check_array(from, field));
        if (field->kind == DRX_FIELD_INPUT)
            op->input_count += length_of(from, field);
        if (field->kind == DRX_FIELD_OUTPUT)
            op->output_count += length_of(from, field);
    }
    drx_arena *arena = from->arena;
    op->attributes = drx_arena_alloc(arena, row->info.field_count, sizeof *op->attributes);
    op->operands = drx_arena_alloc(arena, op->input_count + op->output_count, sizeof *op->operands);
    from->shapes = drx_arena_alloc(arena, op->output_count, sizeof *from->shapes);
    return op->attributes && op->operands && from->shapes ? DRX_OK : drx_fail_memory();
}

static drx_status read_scalar(const reader *from, const drx_field_info *field, uint64_t *out)
{
    const drx_data_type *type = drx_data_type_get(word_field(from, field->type_field));
    if (!type)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is UNKNOWN; it must be the data type of %s",
                        field->type_field, field->name);
    memcpy(out, (const char *)from->desc + field->offset, sizeof *out);
    *out &= UINT64_MAX >> (64 - type->bits);
    return DRX_OK;
}

/* Reads a field that holds neither tensors nor operators. */
static drx_status read_plain_field(const reader *from, const drx_field_info *field)
{
    drx_attribute *out = attribute_of(from, field);
    if (field->count_field || field->kind == DRX_FIELD_SCALE_BIAS) {
        size_t size =
            field->count_field ? length_of(from, field) * sizeof(uint32_t) : sizeof(DML_SCALE_BIAS);
        const void *given = size ? pointer_field(from, field) : NULL;
        out->uints = given ? drx_arena_copy(from->arena, given, size) : NULL;
        return given && !out->uints ? drx_fail_memory() : DRX_OK;
    }
    if (field->kind == DRX_FIELD_SCALAR)
        return read_scalar(from, field, &out->scalar);
    memcpy(out, (const char *)from->desc + field->offset,
           field->kind == DRX_FIELD_SIZE_2D ? sizeof out->size_2d : sizeof out->bits);
    return field->enumeration ? drx_enum_check(field->enumeration, field->name, out->bits) : DRX_OK;
}

static bool fuses(const drx_row *host, const drx_row *activation)
{
    for (size_t i = 0; i < DRX_COUNT(host->also_fuses); i++)
        if (host->also_fuses[i] == activation->info.type)
            return true;
    return activation->info.fusable;
}

static drx_status read_activation(const reader *host, const DML_OPERATOR_DESC *desc,
                                  drx_operator *op)
{
    reader from = {.op = op, .arena = host->arena};
    DRX_TRY(start(&from, desc));
    const drx_operator_info *info = &op->row->info;
    if (!fuses(host->op->row, op->row))
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is not an activation that can be fused",
                        info->name);
    for (uint32_t f = 0; f < info->field_count; f++) {
        const drx_field_info *field = &op->row->fields[f];
        if (!drx_field_is_tensor(field))
            DRX_TRY(read_plain_field(&from, field));
        else if (pointer_field(&from, field))
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "%s: %s is set; a fused activation's tensors must be NULL", info->name,
                            field->name);
    }
    return DRX_OK;
}

/* "Field", or "Field[2]" in an array. NULL when memory runs out. */
static const char *element_name(const reader *from, const drx_field_info *field, uint32_t index)
{
    if (!field->count_field)
        return field->name;
    char name[64];
    snprintf(name, sizeof name, "%s[%" PRIu32 "]", field->name, index);
    return drx_arena_strdup(from->arena, name);
}

static drx_status read_activations(const reader *from, const drx_field_info *field)
{
    if (from->inner && from->inner->activation) {
        attribute_of(from, field)->activation = from->inner->activation;
        return DRX_OK;
    }
    const DML_OPERATOR_DESC *descs = pointer_field(from, field);
    uint32_t length = descs ? length_of(from, field) : 0;
    if (!length)
        return DRX_OK;
    drx_operator *activations = drx_arena_alloc(from->arena, length, sizeof *activations);
    if (!activations)
        return drx_fail_memory();
    attribute_of(from, field)->activation = activations;
    for (uint32_t i = 0; i < length; i++) {
        const char *name = element_name(from, field, i);
        if (!name)
            return drx_fail_memory();
        drx_status status = read_activation(from, &descs[i], &activations[i]);
        if (status != DRX_OK)
            return drx_annotate(status, "%s", name);
    }
    return DRX_OK;
}

static drx_status read_tensor(const reader *from, const drx_field_info *field,
                              const DML_TENSOR_DESC *desc, uint32_t slot)
{
    drx_operator *op = from->op;
    drx_operand *operand = &op->operands[slot];
    operand->tensor.slot = slot;
    if (desc && field->chosen)
        DRX_TRY(drx_operand_read_choices(field, desc, &from->shapes[slot - op->input_count]));
    if (op->inferring && field->kind == DRX_FIELD_OUTPUT)
        return DRX_OK;
    if (!desc)
        return field->optional ? DRX_OK
                               : drx_fail(DRX_INVALID_ARGUMENT, "it is NULL, and is not optional");
    return drx_operand_read(field, desc, operand);
}

/* An inner operator's tensors meet the same rules as a caller's, and keep their places. */
static drx_status read_inner_tensor(const reader *from, const drx_field_info *field, uint32_t slot)
{
    const drx_tensor *tensor = from->inner->tensors[slot];
    if (!tensor)
        return read_tensor(from, field, NULL, slot);
    const DML_BUFFER_TENSOR_DESC buffer = {
        .DataType = (DML_TENSOR_DATA_TYPE)tensor->data_type,
        .DimensionCount = tensor->rank,
        .Sizes = tensor->sizes,
        .Strides = tensor->strides,
        .TotalTensorSizeInBytes = drx_round_up(tensor->bytes, 4),
    };
    DRX_TRY(read_tensor(from, field, &(DML_TENSOR_DESC){DML_TENSOR_TYPE_BUFFER, &buffer}, slot));
    from->op->operands[slot].tensor = *tensor;
    return DRX_OK;
}

static drx_status read_tensors(const reader *from, const drx_field_info *field, uint32_t *slot)
{
    const DML_TENSOR_DESC *descs = pointer_field(from, field);
    attribute_of(from, field)->operand = *slot;
    for (uint32_t i = 0; i < length_of(from, field); i++, ++*slot) {
        const char *name = from->op->operands[*slot].name = element_name(from, field, i);
        if (!name)
            return drx_fail_memory();
        drx_status status = from->inner ? read_inner_tensor(from, field, *slot)
                                        : read_tensor(from, field, descs ? &descs[i] : NULL, *slot);
        if (status != DRX_OK)
            return drx_annotate(status, "%s", name);
    }
    return DRX_OK;
}

static drx_status read_fields(const reader *from)
{
    const drx_row *row = from->op->row;
    uint32_t input = 0, output = from->op->input_count;
    for (uint32_t f = 0; f < row->info.field_count; f++) {
        const drx_field_info *field = &row->fields[f];
        if (drx_field_is_tensor(field))
            DRX_TRY(read_tensors(from, field, field->kind == DRX_FIELD_INPUT ? &input : &output));
        else if (field->kind == DRX_FIELD_ACTIVATION)
            DRX_TRY(read_activations(from, field));
        else
            DRX_TRY(read_plain_field(from, field));
    }
    return DRX_OK;
}

static drx_status check_inferred(const drx_operand *output, const drx_tensor_shape *shape)
{
    if (shape->data_type == DML_TENSOR_DATA_TYPE_UNKNOWN || !shape->rank)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: its %s must be given; no other field implies it",
                        output->name, shape->rank ? "DataType" : "Sizes");
    return DRX_OK;
}

static drx_status check_shapes(const reader *from)
{
    const drx_operator *op = from->op;
    DRX_TRY(op->row->shape(op, from->shapes));
    const drx_operand *outputs = &op->operands[op->input_count];
    for (uint32_t i = 0; i < op->output_count; i++)
        if (drx_operand_present(&outputs[i]))
            DRX_TRY(drx_operand_match(&outputs[i], &from->shapes[i], "the result"));
    return DRX_OK;
}

/* Fills a zeroed operator, and gives its outputs' shapes. The caller frees its arena. */
static drx_status read_operator(reader *from, const DML_OPERATOR_DESC *desc)
{
    from->arena = &from->op->arena;
    DRX_TRY(start(from, desc));
    drx_status status = read_fields(from);
    if (status == DRX_OK)
        status = check_shapes(from);
    return status == DRX_OK ? DRX_OK : drx_annotate(status, "%s", from->op->row->info.name);
}

drx_status drx_operator_create(const DML_OPERATOR_DESC *desc, drx_operator **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(desc);
    drx_operator *op = DRX_NEW(drx_operator);
    if (!op)
        return drx_fail_memory();
    op->dml_tag = &dml_tag;
    drx_status status = read_operator(&(reader){.op = op}, desc);
    if (status == DRX_OK)
        *out = op;
    else
        drx_operator_release(op);
    return status;
}

void drx_operator_release(drx_operator *op)
{
    if (op)
        drx_arena_free(&op->arena);
    drx_free(op);
}

struct IDMLOperator *drx_operator_as_dml(drx_operator *op)
{
    return op ? (struct IDMLOperator *)&op->dml_tag : NULL;
}

const drx_operator *drx_operator_from_dml(const struct IDMLOperator *pointer)
{
    const void *tag = NULL;
    if (pointer)
        memcpy((void *)&tag, pointer, sizeof tag);
    if (tag != &dml_tag)
        return NULL;
    return (const drx_operator *)((const char *)pointer - offsetof(drx_operator, dml_tag));
}

drx_status drx_plan_inner(drx_planner *planner, const drx_inner_operator *inner)
{
    drx_operator op = {.epilogue = inner->epilogue};
    drx_status status = read_operator(&(reader){.op = &op, .inner = inner}, &inner->desc);
    if (status == DRX_OK && op.epilogue && !op.row->takes_epilogue)
        status = drx_fail(DRX_INTERNAL_ERROR, "%s takes no epilogue", op.row->info.name);
    if (status == DRX_OK)
        status = op.row->plan(planner, &op);
    drx_arena_free(&op.arena);
    return status;
}

static drx_status infer(reader *from, const DML_OPERATOR_DESC *desc, uint32_t output,
                        drx_tensor_shape *shape)
{
    DRX_TRY(read_operator(from, desc));
    const drx_operator *op = from->op;
    if (output >= op->output_count)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: there is no output %" PRIu32 "; it has %" PRIu32,
                        op->row->info.name, output, op->output_count);
    drx_tensor_shape *found = &from->shapes[output];
    drx_status status = check_inferred(&op->operands[op->input_count + output], found);
    if (status != DRX_OK)
        return drx_annotate(status, "%s", op->row->info.name);
    found->struct_size = shape->struct_size;
    memcpy(shape, found, DRX_MIN(shape->struct_size, sizeof *found));
    return DRX_OK;
}

drx_status drx_operator_infer_output(const DML_OPERATOR_DESC *desc, uint32_t output,
                                     drx_tensor_shape *shape)
{
    DRX_REQUIRE(desc);
    DRX_REQUIRE(shape);
    drx_tensor_shape checked;
    DRX_TRY(DRX_DESC_READ(drx_tensor_shape, &checked, shape));
    drx_operator op = {.inferring = true};
    drx_status status = infer(&(reader){.op = &op}, desc, output, shape);
    drx_arena_free(&op.arena);
    return status;
}

drx_attribute drx_operator_attribute(const drx_operator *op, const char *name)
{
    const drx_field_info *field = drx_row_field(op->row, name);
    return field ? op->attributes[field - op->row->fields] : (drx_attribute){0};
}

const drx_operand *drx_operator_operand(const drx_operator *op, const char *name)
{
    const drx_field_info *field = drx_row_field(op->row, name);
    if (!field || (field->count_field && !drx_operator_uint(op, field->count_field)))
        return NULL;
    const drx_operand *operand = &op->operands[op->attributes[field - op->row->fields].operand];
    return drx_operand_present(operand) ? operand : NULL;
}

const drx_tensor *drx_operator_tensor(const drx_operator *op, const char *name)
{
    const drx_operand *operand = drx_operator_operand(op, name);
    return operand ? &operand->tensor : NULL;
}
