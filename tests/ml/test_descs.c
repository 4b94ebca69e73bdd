/* The table's introspection, and each rule on descs by its error. Needs no device. */
#include "support/tensors.h"

#include <stdio.h>
#include <string.h>

static drx_status create(const DML_OPERATOR_DESC *desc)
{
    drx_operator *op;
    drx_status status = drx_operator_create(desc, &op);
    assert_true((status == DRX_OK) == (op != NULL));
    drx_operator_release(op);
    return status;
}

#define assert_invalid(desc, part) assert_fails(create(desc), DRX_INVALID_ARGUMENT, part)

/* A copy between two float32 tensors of (2, 3), after `change` to the input's buffer desc. */
#define assert_input_invalid(change, part)                                                         \
    do {                                                                                           \
        test_tensor *input = TENSOR(FLOAT32, 2, 3);                                                \
        input->change;                                                                             \
        assert_invalid(                                                                            \
            OPERATOR(ELEMENT_WISE_IDENTITY, &input->desc, &TENSOR(FLOAT32, 2, 3)->desc, NULL),     \
            "ELEMENT_WISE_IDENTITY: InputTensor: " part);                                          \
    } while (0)

static void operator_types_are_checked(void **state)
{
    assert_invalid(NULL, "'desc' is NULL");
    assert_invalid((&(DML_OPERATOR_DESC){DML_OPERATOR_INVALID, ""}), "Type is 0");
    assert_invalid((&(DML_OPERATOR_DESC){9999, ""}), "Type is 9999");
    assert_invalid((&(DML_OPERATOR_DESC){DML_OPERATOR_ELEMENT_WISE_ADD, NULL}),
                   "ADD: Desc is NULL");
}

static void tensor_fields_are_checked(void **state)
{
    assert_input_invalid(desc.Type = DML_TENSOR_TYPE_INVALID, "Type is 0");
    assert_input_invalid(desc.Desc = NULL, "Desc is NULL");
    assert_input_invalid(buffer.DataType = 77, "DataType is 77");
    assert_input_invalid(buffer.DataType = DML_TENSOR_DATA_TYPE_UNKNOWN, "DataType is UNKNOWN");
    assert_input_invalid(buffer.DataType = DML_TENSOR_DATA_TYPE_INT4,
                         "DataType is INT4; it must be one of FLOAT32, FLOAT16");
    assert_input_invalid(buffer.Flags = 6, "Flags: bits 0x6");
    assert_input_invalid(buffer.DimensionCount = 0, "DimensionCount is 0; it must be from 1 to 8");
    assert_input_invalid(buffer.DimensionCount = 9, "DimensionCount is 9");
    assert_input_invalid(buffer.Sizes = NULL, "Sizes is NULL");
    assert_input_invalid(sizes[1] = 0, "Sizes[1] is 0");
    assert_input_invalid(sizes[1] = 1U << 31, "Sizes give 4294967296 elements");
    assert_input_invalid(buffer.Strides = UINTS(UINT32_MAX, 0),
                         "Sizes and Strides span 4294967296");
    assert_input_invalid(buffer.TotalTensorSizeInBytes = 20,
                         "TotalTensorSizeInBytes is 20; the sizes and strides need 24");
    assert_input_invalid(buffer.TotalTensorSizeInBytes = 1ULL << 34,
                         "TotalTensorSizeInBytes is 17179869184; the limit");
    assert_input_invalid(buffer.GuaranteedBaseOffsetAlignment = 24,
                         "GuaranteedBaseOffsetAlignment is 24");
    assert_input_invalid(buffer.GuaranteedBaseOffsetAlignment = 2,
                         "GuaranteedBaseOffsetAlignment is 2");

    test_tensor *odd = TENSOR(FLOAT16, 3);
    odd->buffer.TotalTensorSizeInBytes = 6;
    assert_invalid(OPERATOR(ACTIVATION_RELU, &odd->desc, &odd->desc), "need 8");
    const DML_TENSOR_DESC *largest = &TENSOR(INT8, UINT32_MAX)->desc;
    assert_ok(create(OPERATOR(ACTIVATION_RELU, largest, largest)));
}

static void tensors_must_agree(void **state)
{
    const DML_TENSOR_DESC *a = &TENSOR(FLOAT32, 2, 3)->desc;
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD, a, NULL, a), "ADD: BTensor: it is NULL");
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD, a, a, NULL), "ADD: OutputTensor: it is NULL");
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD, a, &TENSOR(INT32, 2, 3)->desc, a),
                   "BTensor: DataType is INT32; it must be FLOAT32, to match ATensor");
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD, a, &TENSOR(FLOAT32, 1, 3)->desc, a),
                   "BTensor: Sizes[0] is 1; it must be 2");
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD, a, a, &TENSOR(FLOAT32, 6)->desc),
                   "OutputTensor: DimensionCount is 1; it must be 2");
    test_tensor *owned = TENSOR(FLOAT32, 2, 3);
    owned->buffer.Flags = DML_TENSOR_FLAG_OWNED_BY_DML;
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD, a, a, &owned->desc),
                   "OutputTensor: Flags has OWNED_BY_DML");
}

static bool has_shared_address(const test_tensor *tensor)
{
    for (uint64_t i = 0; i < tensor->count; i++)
        for (uint64_t j = 0; j < i; j++)
            if (tensor_offset(tensor, i) == tensor_offset(tensor, j))
                return true;
    return false;
}

static void output_strides_are_refused_exactly_when_elements_meet(void **state)
{
    uint64_t seed = 3;
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
        uint32_t sizes[4], strides[4];
        for (int d = 0; d < 4; d++) {
            sizes[d] = 1 + (uint32_t)(test_random(&seed) % 3);
            strides[d] = (uint32_t)(test_random(&seed) % 16);
        }
        test_tensor tensor;
        tensor_init(&tensor, DML_TENSOR_DATA_TYPE_FLOAT32, 4, sizes, strides);
        drx_status status = create(OPERATOR(ACTIVATION_RELU, &tensor.desc, &tensor.desc));
        if (has_shared_address(&tensor))
            assert_fails(status, DRX_INVALID_ARGUMENT, "no two elements of an output may share");
        else
            assert_ok(status);
        refused += status != DRX_OK;
    }
    assert_true(refused > 300 && refused < 2700);
}

static void fused_activations_are_checked(void **state)
{
    const DML_TENSOR_DESC *a = &TENSOR(FLOAT32, 4)->desc, *n = &TENSOR(INT32, 4)->desc;
    const DML_OPERATOR_DESC *relu = OPERATOR(ACTIVATION_RELU, NULL, NULL);
    assert_ok(create(OPERATOR(ELEMENT_WISE_ADD1, a, a, a, relu)));
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD1, n, n, n, relu),
                   "FusedActivation: the tensors are INT32");
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD1, a, a, a, OPERATOR(ACTIVATION_RELU, NULL, a)),
                   "FusedActivation: ACTIVATION_RELU: OutputTensor is set");
    assert_invalid(OPERATOR(ELEMENT_WISE_ADD1, a, a, a, OPERATOR(ELEMENT_WISE_CLIP, .Max = 1)),
                   "FusedActivation: ELEMENT_WISE_CLIP is not an activation that can be fused");
}

static void scans_are_checked(void **state)
{
    const DML_TENSOR_DESC *a = &TENSOR(UINT64, 2, 3)->desc, *small = &TENSOR(INT16, 2, 3)->desc;
    assert_ok(create(OPERATOR(CUMULATIVE_PRODUCT, a, a, 1, DML_AXIS_DIRECTION_DECREASING, 1)));
    assert_invalid(OPERATOR(CUMULATIVE_SUMMATION, a, a, .Axis = 2),
                   "CUMULATIVE_SUMMATION: Axis is 2; it must be less");
    assert_invalid(OPERATOR(CUMULATIVE_SUMMATION, a, a, .AxisDirection = 2),
                   "AxisDirection is 2, which is not a DML_AXIS_DIRECTION");
    assert_invalid(OPERATOR(CUMULATIVE_PRODUCT, small, small, .Axis = 0), "DataType is INT16");
    assert_invalid(OPERATOR(CUMULATIVE_PRODUCT, a, &TENSOR(UINT64, 3, 2)->desc, .Axis = 0),
                   "OutputTensor: Sizes[0] is 3");
}

static void outputs_are_inferred(void **state)
{
    const DML_TENSOR_DESC *a = &STRIDED_TENSOR(FLOAT16, UINTS(0, 1), 5, 7)->desc;
    const DML_OPERATOR_DESC *add = OPERATOR(ELEMENT_WISE_ADD, a, a, NULL);
    drx_tensor_shape shape = {.struct_size = sizeof shape};
    assert_ok(drx_operator_infer_output(add, 0, &shape));
    const drx_tensor_shape wanted = {sizeof shape, DML_TENSOR_DATA_TYPE_FLOAT16, 2, {5, 7}};
    assert_memory_equal(&shape, &wanted, sizeof shape);
    assert_fails(drx_operator_infer_output(add, 1, &shape), DRX_INVALID_ARGUMENT, "no output 1");
    assert_fails(drx_operator_infer_output(OPERATOR(CUMULATIVE_SUMMATION, a, .Axis = 2), 0, &shape),
                 DRX_INVALID_ARGUMENT, "Axis is 2");
    shape.struct_size = 0;
    assert_fails(drx_operator_infer_output(add, 0, &shape), DRX_INVALID_ARGUMENT, "sizeof");
}

static void tensor_bytes_follow_directml(void **state)
{
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_FLOAT32, 2, UINTS(2, 3), NULL), 24);
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_FLOAT16, 2, UINTS(9, 3), UINTS(0, 1)),
                     8);
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_INT64, 2, UINTS(2, 3), UINTS(5, 1)), 64);
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_UINT4, 1, UINTS(9), NULL), 8);
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_UNKNOWN, 1, UINTS(9), NULL), 0);
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_INT8, 2, UINTS(9, 0), NULL), 0);
    const uint32_t huge[] = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_INT8, 3, huge, NULL), 0);
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_INT16, 2, huge, NULL), 0);
}

static void operators_and_enums_are_found_by_name(void **state)
{
    const drx_operator_info *info = drx_operator_info_find("dml_operator_Cumulative_Summation");
    assert_non_null(info);
    assert_ptr_equal(info, drx_operator_info_find("CUMULATIVE_SUMMATION"));
    assert_int_equal(info->type, DML_OPERATOR_CUMULATIVE_SUMMATION);
    assert_string_equal(info->family, "scan");
    const drx_enum_info *directions = drx_operator_info_field(info, 3)->enumeration;
    assert_ptr_equal(directions, drx_enum_find("DML_AXIS_DIRECTION"));
    assert_string_equal(drx_enum_at(directions, 1)->name, "DECREASING");
    assert_null(drx_enum_at(directions, 2));
    assert_true(drx_enum_find("DML_EXECUTION_FLAGS")->is_flags);
    assert_null(drx_enum_find("DML_NOTHING"));
    assert_null(drx_operator_info_field(info, 5));
    assert_null(drx_operator_info_find("CUMULATIVE"));
    assert_null(drx_operator_info_at(drx_operator_info_count()));
}

/* Whether a row of the layouts starts as `start` does. */
static bool has_line(FILE *file, const char *start)
{
    char line[512];
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    while (!feof(file) && !ferror(file) && fgets(line, sizeof line, file))
        if (strncmp(line, start, strlen(start)) == 0)
            return true;
    return false;
}

static void offsets_are_microsofts(void **state)
{
    FILE *layouts = fopen("../shared/data/directx-layouts.tsv", "r");
    if (!layouts) {
        skip();
        return;
    }
    const drx_operator_info *info;
    for (uint32_t i = 0; (info = drx_operator_info_at(i)); i++) {
        for (uint32_t f = 0; f <= info->field_count; f++) {
            const drx_field_info *field = drx_operator_info_field(info, f);
            char start[256];
            snprintf(start, sizeof start, "DirectML.h\tDML_%s_OPERATOR_DESC\t%s\tbyte\t%s%u\t",
                     info->type == DML_OPERATOR_SCATTER ? "SCATTER" : info->name,
                     field ? field->name : "", field ? "" : "0\t",
                     field ? field->offset : info->desc_size);
            if (!has_line(layouts, start))
                fail_msg("Microsoft's layouts have no row '%s'", start);
        }
    }
    fclose(layouts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(operator_types_are_checked),
        TEST(tensor_fields_are_checked),
        TEST(tensors_must_agree),
        TEST(output_strides_are_refused_exactly_when_elements_meet),
        TEST(fused_activations_are_checked),
        TEST(scans_are_checked),
        TEST(outputs_are_inferred),
        TEST(tensor_bytes_follow_directml),
        TEST(operators_and_enums_are_found_by_name),
        TEST(offsets_are_microsofts),
    };
    return RUN_TESTS(tests);
}
