#include "descs.h"

#include <math.h>
#include <string.h>

enum { MAX_COUNT = DRX_MAX_RANK + 1 };

uint32_t take(maker *from, uint32_t count)
{
    if (!from->size)
        return 0;
    from->size--;
    return *from->data++ % count;
}

static bool rarely(maker *from)
{
    return take(from, 256) >= 240;
}

uint32_t take_number(maker *from)
{
    uint32_t byte = take(from, 256);
    if (byte < 160)
        return (byte + 1) % 10;
    if (byte < 208)
        return 8U << byte % 8;
    return (uint32_t)((1ULL << take(from, 33)) + byte % 3 - 1);
}

uint32_t take_or(maker *from, uint32_t usual)
{
    return rarely(from) ? take_number(from) : usual;
}

void *maker_alloc(maker *from, size_t count, size_t size)
{
    void *block = drx_alloc(count, size);
    EXPECT(block && DRX_PUSH(from->blocks, block));
    return block;
}

void maker_free(maker *from)
{
    for (size_t i = 0; i < from->blocks.count; i++)
        drx_free(from->blocks.items[i]);
    drx_free((void *)from->blocks.items);
}

static uint32_t *take_numbers(maker *from, uint32_t count)
{
    uint32_t *numbers = maker_alloc(from, count, sizeof *numbers);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = take_number(from);
    return numbers;
}

void make_model(maker *from)
{
    uint32_t type = take(from, 32), rank = take(from, 32);
    from->model.DataType = type < 16 ? 1 + type % 2 : type - 16;
    from->model.DimensionCount = rank < 16 ? 4 : rank % (MAX_COUNT + 1);
    from->model.Sizes = take_numbers(from, from->model.DimensionCount);
}

static const DML_BUFFER_TENSOR_DESC *finish_tensor(maker *from, DML_BUFFER_TENSOR_DESC tensor,
                                                   bool is_input)
{
    uint32_t rank = tensor.DimensionCount;
    if (rarely(from)) {
        tensor.Strides = take_or(from, 1) ? take_numbers(from, rank) : NULL;
        tensor.Flags = take(from, 3);
        tensor.GuaranteedBaseOffsetAlignment = take_or(from, 0);
    }
    if (is_input && rarely(from))
        tensor.Flags = DML_TENSOR_FLAG_OWNED_BY_DML;
    tensor.TotalTensorSizeInBytes =
        drx_tensor_bytes(tensor.DataType, rank, tensor.Sizes, tensor.Strides);
    if (rarely(from))
        tensor.TotalTensorSizeInBytes += (uint64_t)take_number(from) << take(from, 64);
    DML_BUFFER_TENSOR_DESC *kept = maker_alloc(from, 1, sizeof *kept);
    *kept = tensor;
    return kept;
}

static DML_BUFFER_TENSOR_DESC vary_model(maker *from, const drx_field_info *field)
{
    const DML_BUFFER_TENSOR_DESC *model = &from->model;
    uint32_t type = take_or(from, model->DataType), rank = model->DimensionCount;
    if (type == model->DataType && field->data_types && type < 32)
        while (!(field->data_types >> type & 1))
            type = (type + 1) % 32;
    rank = take_or(from, DRX_MAX(DRX_MIN(rank, field->max_rank), field->min_rank));
    rank %= MAX_COUNT + 1;
    uint32_t *sizes = maker_alloc(from, rank, sizeof *sizes);
    bool same = take(from, 4) < 3;
    for (uint32_t i = 0; i < rank; i++) {
        uint32_t how = same ? 0 : take(from, 4);
        uint32_t axis = how == 1 ? take(from, MAX_COUNT) : i;
        sizes[i] = how < 2 && axis < model->DimensionCount ? model->Sizes[axis] : 1;
        if (how == 3)
            sizes[i] = take_number(from);
    }
    return (DML_BUFFER_TENSOR_DESC){.DataType = type, .DimensionCount = rank, .Sizes = sizes};
}

static uint32_t take_float(maker *from, const drx_field_info *field)
{
    const float values[] = {field->has_default ? (float)field->default_value : 1,
                            0,
                            -1,
                            0.5F,
                            2,
                            1e-30F,
                            3e9F,
                            1e38F,
                            INFINITY,
                            -INFINITY,
                            NAN};
    uint32_t index = take(from, 32), bits;
    memcpy(&bits, &values[index < DRX_COUNT(values) ? index : 0], sizeof bits);
    return bits;
}

static uint32_t take_word(maker *from, const drx_field_info *field)
{
    if (field->kind == DRX_FIELD_FLOAT || field->kind == DRX_FIELD_SCALE_BIAS)
        return take_float(from, field);
    if (field->kind == DRX_FIELD_BOOL)
        return take(from, 3);
    if (field->derived)
        return take_or(from, from->model.DataType);
    if (field->kind == DRX_FIELD_ENUM) {
        uint32_t index = take(from, field->enumeration->count);
        return take_or(from, drx_enum_at(field->enumeration, index)->value);
    }
    if (field->has_default && take(from, 2) == 0)
        return (uint32_t)(int64_t)field->default_value;
    uint32_t number = take_number(from);
    return field->kind == DRX_FIELD_INT && take(from, 4) == 3 ? 0 - number : number;
}

static uint32_t *take_words(maker *from, const drx_field_info *field, uint32_t count)
{
    uint32_t *words = maker_alloc(from, count, sizeof *words);
    for (uint32_t i = 0; i < count; i++)
        words[i] = take_word(from, field);
    return words;
}

/* The operator's desc while it is filled. */
typedef struct draft {
    const drx_operator_info *info;
    char *bytes;
    made_operator *op; /* NULL for a fused activation, which has no tensors */
    DML_TENSOR_DESC *outputs[MAX_PORTS];
} draft;

static uint32_t length_of(const draft *self, const drx_field_info *array)
{
    uint32_t length = 1;
    const drx_field_info *field;
    for (uint32_t i = 0; array->count_field && (field = drx_operator_info_field(self->info, i));
         i++)
        if (strcmp(field->name, array->count_field) == 0)
            memcpy(&length, self->bytes + field->offset, sizeof length);
    return length;
}

static DML_TENSOR_DESC *make_tensors(maker *from, draft *self, const drx_field_info *field,
                                     bool present)
{
    uint32_t count = length_of(self, field);
    DML_TENSOR_DESC *tensors = present ? maker_alloc(from, count, sizeof *tensors) : NULL;
    made_operator *op = self->op;
    for (uint32_t i = 0; i < count; i++) {
        bool is_input = field->kind == DRX_FIELD_INPUT;
        const DML_BUFFER_TENSOR_DESC *tensor = NULL;
        if (present) {
            tensor = finish_tensor(from, vary_model(from, field), is_input);
            tensors[i] = (DML_TENSOR_DESC){DML_TENSOR_TYPE_BUFFER, tensor};
        }
        if (is_input) {
            op->inputs[op->input_count++] = tensor;
        } else {
            self->outputs[op->output_count] = present ? &tensors[i] : NULL;
            op->outputs[op->output_count++] = tensor;
        }
    }
    return tensors;
}

static DML_OPERATOR_DESC fill(maker *from, draft *self);

static DML_OPERATOR_DESC *make_activations(maker *from, uint32_t count)
{
    DML_OPERATOR_DESC *descs = maker_alloc(from, count, sizeof *descs);
    uint32_t operators = drx_operator_info_count();
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = take(from, operators);
        for (bool any = rarely(from); !any && !drx_operator_info_at(index)->fusable;)
            index = (index + 1) % operators;
        descs[i] = fill(from, &(draft){.info = drx_operator_info_at(index)});
    }
    return descs;
}

static void fill_field(maker *from, draft *self, const drx_field_info *field)
{
    char *place = self->bytes + field->offset;
    bool present = !field->optional || take(from, 4) == 3;
    const void *pointer = NULL;
    if (field->kind == DRX_FIELD_INPUT || field->kind == DRX_FIELD_OUTPUT) {
        pointer = self->op ? make_tensors(from, self, field, present) : NULL;
    } else if (field->kind == DRX_FIELD_ACTIVATION) {
        pointer = self->op && present ? make_activations(from, length_of(self, field)) : NULL;
    } else if (field->kind == DRX_FIELD_SCALE_BIAS || field->count_field) {
        uint32_t count = field->count_field ? length_of(self, field) : 2;
        pointer = present ? take_words(from, field, count) : NULL;
    } else {
        uint32_t count =
            field->kind == DRX_FIELD_SIZE_2D || field->kind == DRX_FIELD_SCALAR ? 2 : 1;
        memcpy(place, take_words(from, field, count), count * sizeof(uint32_t));
        return;
    }
    memcpy(place, (const void *)&pointer, sizeof pointer);
}

static bool is_count(const drx_field_info *field)
{
    return field->derived && field->kind == DRX_FIELD_UINT;
}

static DML_OPERATOR_DESC fill(maker *from, draft *self)
{
    self->bytes = maker_alloc(from, 1, self->info->desc_size);
    const drx_field_info *field;
    for (uint32_t i = 0; (field = drx_operator_info_field(self->info, i)); i++) {
        if (!is_count(field))
            continue;
        uint32_t natural = from->model.DimensionCount + (uint32_t)(int32_t)field->default_value;
        uint32_t count = field->has_default ? take_or(from, natural) : take_number(from);
        count %= MAX_COUNT + 1;
        memcpy(self->bytes + field->offset, &count, sizeof count);
    }
    for (uint32_t i = 0; (field = drx_operator_info_field(self->info, i)); i++)
        if (!is_count(field))
            fill_field(from, self, field);
    return (DML_OPERATOR_DESC){self->info->type, self->bytes};
}

void make_operator(maker *from, made_operator *op)
{
    *op = (made_operator){0};
    draft self = {.info = drx_operator_info_at(take(from, drx_operator_info_count())), .op = op};
    op->desc = fill(from, &self);
    for (uint32_t i = 0; i < op->output_count; i++) {
        drx_tensor_shape shape = {.struct_size = sizeof shape};
        if (!self.outputs[i] || rarely(from) ||
            drx_operator_infer_output(&op->desc, i, &shape) != DRX_OK)
            continue;
        EXPECT(shape.rank <= DRX_MAX_RANK);
        uint32_t *sizes = maker_alloc(from, shape.rank, sizeof *sizes);
        memcpy(sizes, shape.sizes, shape.rank * sizeof *sizes);
        const DML_BUFFER_TENSOR_DESC inferred = {
            .DataType = shape.data_type, .DimensionCount = shape.rank, .Sizes = sizes};
        self.outputs[i]->Desc = op->outputs[i] = finish_tensor(from, inferred, false);
    }
}
