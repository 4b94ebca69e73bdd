/* How the element-wise kernel walks memory: shapes, strides, broadcasts and grids. */
#include "elementwise_check.h"
#include "gpu/program.h"
#include "ml/pointwise/elementwise.h"

static void check_add(const test_tensor *a, const test_tensor *b, const test_tensor *out,
                      const char *plan)
{
    check_trial(&(trial){{.type = DML_OPERATOR_ELEMENT_WISE_ADD},
                         .a = a,
                         .b = b,
                         .out = out,
                         .seed = 1,
                         .plan = plan});
}

static void broadcasts_keep_whole_vectors(void **state)
{
    const test_tensor *even = TENSOR(FLOAT32, 12, 64), *odd = TENSOR(FLOAT32, 31, 33);
    check_add(even, STRIDED_TENSOR(FLOAT32, UINTS(0, 1), 12, 64), even, "x4 (WHOLE, WHOLE)");
    check_add(even, STRIDED_TENSOR(FLOAT32, UINTS(1, 0), 12, 64), even, "x4 (WHOLE, REPEATED)");
    check_add(odd, STRIDED_TENSOR(FLOAT32, UINTS(0, 0), 31, 33), odd, "x4 (WHOLE, REPEATED)");
    check_add(odd, STRIDED_TENSOR(FLOAT32, UINTS(0, 1), 31, 33), odd, "x4 (WHOLE, CROSSING)");
    check_add(odd, STRIDED_TENSOR(FLOAT32, UINTS(1, 0), 31, 33), odd, "x4 (WHOLE, CROSSING)");
    const test_tensor *pixels = TENSOR(UINT8, 101, 3);
    check_add(pixels, STRIDED_TENSOR(UINT8, UINTS(0, 1), 101, 3), pixels, "x16 (WHOLE, SCATTERED)");
}

static void strides_keep_what_vectors_they_can(void **state)
{
    const test_tensor *columns = STRIDED_TENSOR(INT16, UINTS(1, 9), 9, 7);
    check_add(columns, columns, columns, "x8 (WHOLE, WHOLE)");
    const test_tensor *padded = STRIDED_TENSOR(INT32, UINTS(24, 1), 9, 19);
    check_add(padded, TENSOR(INT32, 9, 19), padded, "x4 (WHOLE, STEPPED)");
    const test_tensor *interleaved = STRIDED_TENSOR(INT64, UINTS(3, 2), 2, 3);
    check_add(TENSOR(INT64, 2, 3), interleaved, interleaved, "x1 (");
    check_add(TENSOR(INT8, 1, 1), TENSOR(INT8, 1, 1), TENSOR(INT8, 1, 1), "1 groups");
}

static uint32_t below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)(test_random(state) % limit);
}

/* Packed, or some of: permuted, padded, spread out, and for an input, broadcast. */
static void random_layout(test_tensor *tensor, const test_tensor *like, bool input, uint64_t *state)
{
    uint32_t rank = like->buffer.DimensionCount, order[DRX_MAX_RANK], strides[DRX_MAX_RANK];
    bool permuted = !below(state, 3), padded = !below(state, 3),
         broadcast = input && below(state, 2);
    for (uint32_t d = 0; d < rank; d++) {
        uint32_t other = permuted ? below(state, d + 1) : d;
        order[d] = d;
        order[d] = order[other];
        order[other] = d;
    }
    uint32_t stride = below(state, 6) ? 1 : 2;
    for (uint32_t i = rank; i-- > 0;) {
        uint32_t d = order[i];
        strides[d] = broadcast && below(state, 2) ? 0 : stride;
        stride *= strides[d] ? like->sizes[d] : 1;
        if (padded && (i + 1 == rank || !below(state, 4)))
            stride = below(state, 2) ? (stride + 15) / 16 * 16 : stride + 1;
    }
    tensor_init(tensor, like->buffer.DataType, rank, like->sizes, strides);
}

static void check_random_trial(uint64_t seed)
{
    static const uint32_t choices[] = {1, 2, 3, 4, 5, 8, 16, 17, 32, 37};
    uint64_t state = seed;
    uint32_t rank = 1 + below(&state, DRX_MAX_RANK), sizes[DRX_MAX_RANK], count = 1;
    for (uint32_t d = rank; d-- > 0; count *= sizes[d])
        sizes[d] = choices[below(&state, count > 300 ? 2 : 10)];
    DML_TENSOR_DATA_TYPE type = DML_TENSOR_DATA_TYPE_FLOAT32 + (uint32_t)(seed % 11);
    test_tensor packed, a, b, out;
    tensor_init(&packed, type, rank, sizes, NULL);
    random_layout(&a, &packed, true, &state);
    random_layout(&b, &packed, true, &state);
    random_layout(&out, &packed, false, &state);

    trial t = {{.type = DML_OPERATOR_ELEMENT_WISE_ADD}, .b = &b, .out = &out, .seed = seed};
    t.in_place = !below(&state, 4);
    t.a = t.in_place ? &out : &a;
    if (type == DML_TENSOR_DATA_TYPE_FLOAT64 || !below(&state, 4)) {
        t.formula.type = DML_OPERATOR_ELEMENT_WISE_IDENTITY;
        t.b = NULL;
    }
    check_trial(&t);
}

static void random_layouts_match_the_reference(void **state)
{
    for (uint64_t seed = 0; seed < 66; seed++)
        check_random_trial(seed);
}

static int untune(void **state)
{
    unsetenv("DRX_TUNE");
    return test_teardown(state);
}

static void tuning_shapes_the_grid(void **state)
{
    setenv("DRX_TUNE", "elementwise.threads=32,elementwise.vectors=3", 1);
    /* 1023 elements are 2 full groups, 63 vectors in 2 more, and a rest of 3 in another. */
    const test_tensor *odd = TENSOR(FLOAT32, 31, 33);
    check_add(odd, STRIDED_TENSOR(FLOAT32, UINTS(0, 1), 31, 33), odd,
              "32x3x4 (WHOLE, CROSSING), 5 groups");
    const test_tensor *padded = STRIDED_TENSOR(FLOAT16, UINTS(24, 1), 77, 19);
    check_add(padded, padded, padded, "32x3x8");
    const test_tensor *spread = STRIDED_TENSOR(UINT8, UINTS(3), 500);
    check_add(spread, spread, spread, "32x3x1");

    setenv("DRX_TUNE", "elementwise.threads=33", 1);
    drx_function *function;
    assert_fails(
        drx_function_create(
            test_device(),
            DRX_DESC(drx_function_desc, .op = OPERATOR(ACTIVATION_RELU, &odd->desc, &odd->desc)),
            &function),
        DRX_INVALID_ARGUMENT, "DRX_TUNE: elementwise.threads is '33'");
}

static void large_tensors_take_several_vectors_a_thread(void **state)
{
    const test_tensor *large = TENSOR(INT64, 1025, 1027);
    check_add(large, STRIDED_TENSOR(INT64, UINTS(0, 1), 1025, 1027), large,
              "x2x2 (WHOLE, CROSSING)");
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
        TEST(broadcasts_keep_whole_vectors),
        TEST(strides_keep_what_vectors_they_can),
        TEST(random_layouts_match_the_reference),
        cmocka_unit_test_teardown(tuning_shapes_the_grid, untune),
        TEST(large_tensors_take_several_vectors_a_thread),
        TEST(missing_features_are_named),
        TEST(a_copy_needs_no_features),
        TEST(addresses_pass_four_gibibytes),
    };
    return RUN_TESTS(tests);
}
