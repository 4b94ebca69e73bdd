/* What tests/operators cannot reach of the element-wise kernels. */
#include "gpu/program.h"
#include "ml/pointwise/elementwise.h"
#include "support/device.h"
#include "support/tensors.h"

#include <stdlib.h>
#include <string.h>

static int untune(void **state)
{
    unsetenv("DRX_TUNE");
    return test_teardown(state);
}

static void bad_tuning_is_refused(void **state)
{
    const test_tensor *odd = TENSOR(FLOAT32, 31, 33);
    setenv("DRX_TUNE", "elementwise.threads=33", 1);
    drx_function *function;
    assert_fails(
        drx_function_create(
            test_device(),
            DRX_DESC(drx_function_desc, .op = OPERATOR(ACTIVATION_RELU, &odd->desc, &odd->desc)),
            &function),
        DRX_INVALID_ARGUMENT, "DRX_TUNE: elementwise.threads is '33'");
}

/* Plans for the test device as if it had none of the optional features. */
static drx_status plan_without_features(const DML_OPERATOR_DESC *desc, drx_plan *plan)
{
    drx_device_info info = *drx_device_get_info(test_device());
    info.features = 0;
    drx_operator *op;
    assert_ok(drx_operator_create(desc, &op));
    drx_planner planner = {.device = &info};
    drx_status status = drx_elementwise_plan(&planner, op);
    drx_operator_release(op);
    *plan = planner.plan;
    return status;
}

static void missing_features_are_named(void **state)
{
    drx_plan plan;
    const DML_TENSOR_DESC *wide = &TENSOR(INT64, 4)->desc, *half = &TENSOR(FLOAT16, 4)->desc;
    const DML_TENSOR_DESC *word = &TENSOR(INT32, 4)->desc;
    assert_fails(plan_without_features(OPERATOR(ELEMENT_WISE_ADD, wide, wide, wide), &plan),
                 DRX_UNSUPPORTED, "INT64 tensors needs the feature 'int64'");
    assert_fails(plan_without_features(OPERATOR(ACTIVATION_RELU, half, half), &plan),
                 DRX_UNSUPPORTED, "'float16'");
    assert_fails(plan_without_features(
                     OPERATOR(ELEMENT_WISE_IDENTITY, word, word, &(DML_SCALE_BIAS){2, 0}), &plan),
                 DRX_UNSUPPORTED, "'float64'");
}

static void a_copy_needs_no_features(void **state)
{
    drx_plan plan;
    assert_ok(plan_without_features(OPERATOR(ELEMENT_WISE_IDENTITY,
                                             &STRIDED_TENSOR(FLOAT64, UINTS(1, 3), 3, 3)->desc,
                                             &TENSOR(FLOAT64, 3, 3)->desc, NULL),
                                    &plan));
    assert_null(strstr(plan.kernels.items[0].source, "types_int64"));
    drx_program *program;
    assert_ok(drx_program_create(test_device(), &plan, &program));
    const double matrix[] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, transposed[] = {1, 4, 7, 2, 5, 8, 3, 6, 9};
    drx_slot slots[] = {{test_buffer(matrix, sizeof matrix), 0},
                        {test_buffer(NULL, sizeof matrix), 0}};
    drx_list *list = test_list();
    assert_ok(drx_program_record(program, list, slots, 2, NULL, 0));
    test_submit(list);
    assert_buffer_equal(slots[1].buffer, transposed, sizeof transposed);
    drx_buffer_release(slots[0].buffer);
    drx_buffer_release(slots[1].buffer);
    drx_program_release(program);
}

static void addresses_pass_four_gibibytes(void **state)
{
    const test_tensor *far = STRIDED_TENSOR(INT32, UINTS((1U << 30) + 4, 1), 2, 5);
    const drx_device_info *info = drx_device_get_info(test_device());
    if (info->kind == DRX_DEVICE_SOFTWARE || info->max_buffer_bytes < far->bytes ||
        info->memory_bytes < 2 * far->bytes)
        skip();
    const int32_t given[] = {1, -2, 3, -4, 5}, wanted[] = {2, -4, 6, -8, 10};
    uint64_t second_row = far->bytes - sizeof given;
    drx_buffer *buffer = test_buffer(NULL, far->bytes);
    assert_ok(drx_buffer_write(buffer, second_row, given, sizeof given));
    drx_function *add;
    assert_ok(
        drx_function_create(test_device(),
                            DRX_DESC(drx_function_desc, .op = OPERATOR(ELEMENT_WISE_ADD, &far->desc,
                                                                       &far->desc, &far->desc)),
                            &add));
    drx_list *list = test_list();
    assert_ok(
        drx_list_call(list, add,
                      DRX_DESC(drx_call_desc, DRX_BINDINGS({"ATensor", .buffer = buffer},
                                                           {"BTensor", .buffer = buffer},
                                                           {"OutputTensor", .buffer = buffer}))));
    test_submit(list);
    int32_t found[5];
    assert_ok(drx_buffer_read(buffer, second_row, found, sizeof found));
    assert_memory_equal(found, wanted, sizeof wanted);
    drx_function_release(add);
    drx_buffer_release(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(bad_tuning_is_refused, untune),
        TEST(missing_features_are_named),
        TEST(a_copy_needs_no_features),
        TEST(addresses_pass_four_gibibytes),
    };
    return RUN_TESTS(tests);
}
