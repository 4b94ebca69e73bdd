#include "ml/operand.h"

#include "base/error.h"
#include "base/text.h"
#include "ml/dimensions.h"
#include "ml/enums.h"

/* 0 for a size of 0, or a result past 64 bits. */
static uint64_t spanned_elements(uint32_t rank, const uint32_t *sizes, const uint32_t *strides)
{
    uint64_t span = 1;
    for (uint32_t d = 0; d < rank; d++) {
        uint64_t stride = strides ? strides[d] : span;
        if (!sizes[d] || (stride && sizes[d] - 1 > (UINT64_MAX - span) / stride))
            return 0;
        span += (sizes[d] - 1) * stride;
    }
    return span;
}

/* 0 where the result, rounded up to 4, would pass 64 bits. */
static uint64_t element_bytes(const drx_data_type *type, uint64_t count)
{
    if (type->bits < 8)
        return drx_ceil_div(count, 8 / type->bits);
    return count > (UINT64_MAX - 3) / (type->bits / 8) ? 0 : count * (type->bits / 8);
}

uint64_t drx_tensor_bytes(uint32_t data_type, uint32_t rank, const uint32_t *sizes,
                          const uint32_t *strides)
{
    const drx_data_type *type = drx_data_type_get(data_type);
    if (!type || !rank || rank > DRX_MAX_RANK || !sizes)
        return 0;
    return drx_round_up(element_bytes(type, spanned_elements(rank, sizes, strides)), 4);
}

uint64_t drx_operand_span(const drx_operand *operand)
{
    const drx_tensor *tensor = &operand->tensor;
    return element_bytes(drx_data_type_get(tensor->data_type),
                         spanned_elements(tensor->rank, tensor->sizes, tensor->strides));
}

static drx_status check_type(const drx_field_info *field, uint32_t data_type)
{
    const drx_enum_info *names = &drx_enum_tensor_data_type.info;
    DRX_TRY(drx_enum_check(names, "DataType", data_type));
    if (field->data_types >> data_type & 1)
        return DRX_OK;
    drx_text list = {0};
    for (uint32_t type = 0; type < names->count; type++)
        if (field->data_types >> type & 1)
            drx_text_printf(&list, "%s%s", list.size ? ", " : "", drx_enum_name(names, type));
    drx_error_set("DataType is %s; it must be one of %s", drx_enum_name(names, data_type),
                  drx_text_string(&list));
    drx_text_free(&list);
    return DRX_INVALID_ARGUMENT;
}

static drx_status read_layout(const drx_field_info *field, const DML_BUFFER_TENSOR_DESC *desc,
                              drx_tensor *tensor)
{
    uint32_t rank = desc->DimensionCount;
    if (rank < field->min_rank || rank > field->max_rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "DimensionCount is %" PRIu32 "; it must be from %" PRIu32 " to %" PRIu32,
                        rank, field->min_rank, field->max_rank);
    if (!desc->Sizes)
        return drx_fail(DRX_INVALID_ARGUMENT, "Sizes is NULL");

    uint64_t count = 1;
    for (uint32_t d = rank; d-- > 0;) {
        if (!desc->Sizes[d])
            return drx_fail(DRX_INVALID_ARGUMENT, "Sizes[%" PRIu32 "] is 0; it must be at least 1",
                            d);
        tensor->sizes[d] = desc->Sizes[d];
        tensor->strides[d] = desc->Strides ? desc->Strides[d] : (uint32_t)count;
        count *= desc->Sizes[d];
        if (count > UINT32_MAX)
            return drx_fail(DRX_INVALID_ARGUMENT,
                            "Sizes give %" PRIu64 " elements or more; the limit is 2^32 - 1",
                            count);
    }
    uint64_t span = spanned_elements(rank, tensor->sizes, tensor->strides);
    if (span > UINT32_MAX)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "Sizes and Strides span %" PRIu64 " elements; the limit is 2^32 - 1", span);
    tensor->data_type = desc->DataType;
    tensor->rank = rank;
    tensor->bytes = drx_tensor_bytes(tensor->data_type, rank, tensor->sizes, tensor->strides);
    return DRX_OK;
}

static drx_status read_placement(const DML_BUFFER_TENSOR_DESC *desc, drx_operand *out)
{
    const drx_data_type *type = drx_data_type_get(desc->DataType);
    uint64_t total = desc->TotalTensorSizeInBytes;
    if (total < out->tensor.bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "TotalTensorSizeInBytes is %" PRIu64 "; the sizes and strides need %" PRIu64
                        ", which is their span rounded up to 4",
                        total, out->tensor.bytes);
    if (total > drx_round_up(element_bytes(type, UINT32_MAX), 4))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "TotalTensorSizeInBytes is %" PRIu64 "; the limit is 2^32 - 1 elements",
                        total);
    uint32_t alignment = desc->GuaranteedBaseOffsetAlignment;
    if (alignment && ((alignment & (alignment - 1)) || alignment < type->bits / 8))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "GuaranteedBaseOffsetAlignment is %" PRIu32
                        "; it must be 0, or a power of two no smaller than an element",
                        alignment);
    out->total_bytes = total;
    out->alignment = DRX_MAX(alignment, DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT);
    return DRX_OK;
}

/* A search for two elements at one address: steps along the dimensions that sum to 0. */
typedef struct collision_search {
    drx_dimensions layout;       /* the largest stride first */
    int64_t reach[DRX_MAX_RANK]; /* how far the dimensions after each one can step */
    uint32_t budget;             /* the problem is NP-hard, though nested strides take no steps */
} collision_search;

static bool collides(collision_search *search, uint32_t d, int64_t distance, bool moved)
{
    if (d == search->layout.rank)
        return moved && distance == 0;
    int64_t stride = search->layout.strides[0][d], last = search->layout.sizes[d] - 1;
    if (!stride)
        return last > 0;
    /* By symmetry the first step may be taken to be forward. */
    int64_t from = moved ? DRX_MAX(-last, (-search->reach[d] - distance) / stride) : 0;
    int64_t to = DRX_MIN(last, (search->reach[d] - distance) / stride);
    for (int64_t step = from; step <= to && search->budget; step++) {
        search->budget--;
        if (collides(search, d + 1, distance + step * stride, moved || step))
            return true;
    }
    return false;
}

static drx_status check_distinct_addresses(const drx_tensor *tensor)
{
    for (uint32_t d = 0; d < tensor->rank; d++)
        if (tensor->sizes[d] > 1 && !tensor->strides[d])
            return drx_fail(
                DRX_INVALID_ARGUMENT,
                "Strides[%" PRIu32 "] is 0; no two elements of an output may share an address", d);

    collision_search search = {.layout = drx_dimensions_of(&tensor, 1), .budget = 1U << 22};
    drx_dimensions_sort(&search.layout, 0);
    drx_dimensions_merge(&search.layout);
    for (uint32_t d = search.layout.rank - 1; d > 0; d--)
        search.reach[d - 1] =
            search.reach[d] + (int64_t)(search.layout.sizes[d] - 1) * search.layout.strides[0][d];
    if (collides(&search, 0, 0, false))
        return drx_fail(
            DRX_INVALID_ARGUMENT,
            "Strides make dimensions overlap; no two elements of an output may share an address");
    if (!search.budget)
        return drx_fail(DRX_UNSUPPORTED, "Strides interleave too finely to show that no two "
                                         "elements of this output share an address");
    return DRX_OK;
}

static drx_status check_buffer_desc(const DML_TENSOR_DESC *desc)
{
    if (desc->Type != DML_TENSOR_TYPE_BUFFER)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "Type is %" PRIu32 "; it must be DML_TENSOR_TYPE_BUFFER",
                        (uint32_t)desc->Type);
    return desc->Desc ? DRX_OK : drx_fail(DRX_INVALID_ARGUMENT, "Desc is NULL");
}

drx_status drx_operand_read_choices(const drx_field_info *field, const DML_TENSOR_DESC *desc,
                                    drx_tensor_shape *out)
{
    DRX_TRY(check_buffer_desc(desc));
    const DML_BUFFER_TENSOR_DESC *buffer = desc->Desc;
    if ((field->chosen & DRX_CHOSEN_TYPE) && buffer->DataType != DML_TENSOR_DATA_TYPE_UNKNOWN) {
        DRX_TRY(check_type(field, buffer->DataType));
        out->data_type = buffer->DataType;
    }
    if ((field->chosen & DRX_CHOSEN_SIZES) && buffer->DimensionCount) {
        drx_tensor tensor = {0};
        DRX_TRY(read_layout(field, buffer, &tensor));
        out->rank = tensor.rank;
        memcpy(out->sizes, tensor.sizes, sizeof out->sizes);
    }
    return DRX_OK;
}

drx_status drx_operand_read(const drx_field_info *field, const DML_TENSOR_DESC *desc,
                            drx_operand *out)
{
    DRX_TRY(check_buffer_desc(desc));
    const DML_BUFFER_TENSOR_DESC *buffer = desc->Desc;
    DRX_TRY(check_type(field, buffer->DataType));
    DRX_TRY(drx_enum_check(&drx_enum_tensor_flags.info, "Flags", buffer->Flags));
    DRX_TRY(read_layout(field, buffer, &out->tensor));
    DRX_TRY(read_placement(buffer, out));
    out->owned = buffer->Flags & DML_TENSOR_FLAG_OWNED_BY_DML;
    if (field->kind == DRX_FIELD_INPUT)
        return DRX_OK;
    if (out->owned)
        return drx_fail(DRX_INVALID_ARGUMENT, "Flags has OWNED_BY_DML, which is only for inputs");
    return check_distinct_addresses(&out->tensor);
}

drx_tensor_shape drx_operand_shape(const drx_operand *operand)
{
    const drx_tensor *tensor = &operand->tensor;
    drx_tensor_shape shape = {sizeof shape, tensor->data_type, tensor->rank, {0}};
    for (uint32_t d = 0; d < tensor->rank; d++)
        shape.sizes[d] = tensor->sizes[d];
    return shape;
}

drx_status drx_operand_match_type(const drx_operand *operand, uint32_t data_type, const char *whose)
{
    const drx_enum_info *names = &drx_enum_tensor_data_type.info;
    if (operand->tensor.data_type != data_type)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: DataType is %s; it must be %s, to match %s",
                        operand->name, drx_enum_name(names, operand->tensor.data_type),
                        drx_enum_name(names, data_type), whose);
    return DRX_OK;
}

static drx_status match_sizes(const drx_operand *operand, const drx_tensor_shape *shape,
                              bool may_be_one, const char *whose)
{
    const drx_tensor *tensor = &operand->tensor;
    if (tensor->rank != shape->rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: DimensionCount is %" PRIu32 "; it must be %" PRIu32 ", to match %s",
                        operand->name, tensor->rank, shape->rank, whose);
    for (uint32_t d = 0; d < tensor->rank; d++)
        if (tensor->sizes[d] != shape->sizes[d] && !(may_be_one && tensor->sizes[d] == 1))
            return drx_fail(
                DRX_INVALID_ARGUMENT,
                "%s: Sizes[%" PRIu32 "] is %" PRIu32 "; it must be %s%" PRIu32 ", to match %s",
                operand->name, d, tensor->sizes[d],
                may_be_one && shape->sizes[d] > 1 ? "1 or " : "", shape->sizes[d], whose);
    return DRX_OK;
}

drx_status drx_operand_match_sizes(const drx_operand *operand, const drx_tensor_shape *shape,
                                   const char *whose)
{
    return match_sizes(operand, shape, false, whose);
}

drx_status drx_operand_match_broadcast(const drx_operand *operand, const drx_tensor_shape *shape,
                                       const char *whose)
{
    return match_sizes(operand, shape, true, whose);
}

drx_status drx_operand_match(const drx_operand *operand, const drx_tensor_shape *shape,
                             const char *whose)
{
    DRX_TRY(drx_operand_match_type(operand, shape->data_type, whose));
    return drx_operand_match_sizes(operand, shape, whose);
}

drx_status drx_operand_check_axis(const drx_operand *operand, const char *field, uint32_t axis)
{
    if (axis >= operand->tensor.rank)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s is %" PRIu32 "; it must be less than %s's DimensionCount, %" PRIu32,
                        field, axis, operand->name, operand->tensor.rank);
    return DRX_OK;
}
