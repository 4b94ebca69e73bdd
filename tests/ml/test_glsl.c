/* What families share: tensors in kernels, parameters, epilogues and inner operators. */
#include "gpu/program.h"
#include "ml/glsl.h"
#include "support/device.h"
#include "support/tensors.h"

enum { BYTES = 1024, INPUT = 0, OUTPUT = 1, TEMPORARY = 2 };

static drx_planner new_planner(void)
{
    return (drx_planner){.device = drx_device_get_info(test_device()), .temporary_slot = TEMPORARY};
}

static drx_tensor vector_in(uint32_t slot, uint32_t type, uint32_t count, uint32_t stride)
{
    const drx_tensor place = {.data_type = type, .slot = slot};
    return drx_tensor_view(&place, 0, 1, &count, &stride);
}

/* Runs the plan, and compares the whole of the output's buffer, which starts as zeros. */
static void check_plan(drx_planner *planner, const void *input, const void *wanted)
{
    const drx_slot slots[] = {{test_buffer(input, BYTES), 0},
                              {test_buffer(NULL, BYTES), 0},
                              {test_buffer(NULL, BYTES), 0}};
    drx_program *program;
    assert_ok(drx_program_create(test_device(), &planner->plan, &program));
    drx_list *list = test_list();
    assert_ok(drx_program_record(program, list, slots, DRX_COUNT(slots), NULL, 0));
    test_submit(list);
    assert_buffer_equal(slots[OUTPUT].buffer, wanted, BYTES);
    drx_program_release(program);
    for (size_t i = 0; i < DRX_COUNT(slots); i++)
        drx_buffer_release(slots[i].buffer);
}

static void put(DML_TENSOR_DATA_TYPE type, uint8_t *data, uint32_t at, int value)
{
    if (drx_data_type_get(type)->bits == 4)
        data[at / 2] |= (uint8_t)((value & 15) << at % 2 * 4);
    else
        element_set_value(type, data, at, value);
}

/* The first 16 elements go four at a time, and each third one after them singly. */
static void every_type_is_loaded_and_stored(void **state)
{
    for (DML_TENSOR_DATA_TYPE type = 1; type <= DML_TENSOR_DATA_TYPE_INT4; type++) {
        int least = drx_data_type_get(type)->kind == DRX_NUMBER_UNSIGNED ? 0 : -5;
        _Alignas(8) uint8_t input[BYTES] = {0}, wanted[BYTES] = {0};
        for (uint32_t at = 0; at < 28; at++) {
            int value = least + (int)(at * 5 % 11);
            put(type, input, at, value);
            if (at < 16 || at % 3 == 1)
                put(type, wanted, at, value < 0 ? -value : value + 1);
        }
        drx_planner planner = new_planner();
        drx_glsl glsl = {.planner = &planner};
        const drx_tensor x = vector_in(INPUT, type, 28, 1), y = vector_in(OUTPUT, type, 28, 1);
        drx_glsl_tensor(&glsl, "x", &x, DRX_ACCESS_READ);
        drx_glsl_tensor(&glsl, "y", &y, DRX_ACCESS_WRITE);
        drx_text_puts(&glsl.text,
                      "layout(local_size_x = 4) in;\n"
                      "x_t f(x_t v) { return clamp(v < 0 ? -v : v + 1, x_LOWEST, x_HIGHEST); }\n"
                      "void main() {\n"
                      "    uint i = gl_LocalInvocationID.x + group_number();\n"
                      "    x_vec4 v = x_load4(4 * i);\n"
                      "    y_store4(4 * i, y_vec4(f(v.x), f(v.y), f(v.z), f(v.w)));\n"
                      "    y_store(16 + 3 * i, f(x_load(16 + 3 * i)));\n"
                      "}\n");
        assert_ok(drx_glsl_dispatch(&glsl, "test", 1, 0));
        check_plan(&planner, input, wanted);
    }
}

static void steps_that_differ_in_parameters_share_a_kernel(void **state)
{
    drx_planner planner = new_planner();
    const drx_tensor all = vector_in(OUTPUT, DML_TENSOR_DATA_TYPE_UINT8, 4, 1);
    for (uint32_t step = 0; step < 3; step++) {
        drx_glsl glsl = {.planner = &planner};
        const drx_tensor one = drx_tensor_view(&all, step, 1, UINTS(1), NULL);
        drx_glsl_parameter(&glsl, "number", 7 + step);
        drx_glsl_tensor(&glsl, "y", &one, DRX_ACCESS_WRITE | DRX_GLSL_BITS);
        drx_text_puts(&glsl.text, "layout(local_size_x = 1) in;\n"
                                  "void main() { y_write(0, number); }\n");
        assert_ok(drx_glsl_dispatch(&glsl, "test", 1, 0));
    }
    assert_int_equal(planner.plan.kernels.count, 1);
    check_plan(&planner, NULL, (const uint8_t[BYTES]){7, 8, 9});
}

static drx_program *build_writer(uint32_t value)
{
    drx_planner planner = new_planner();
    drx_glsl glsl = {.planner = &planner};
    const drx_tensor y = vector_in(OUTPUT, DML_TENSOR_DATA_TYPE_UINT32, 1, 1);
    drx_glsl_tensor(&glsl, "y", &y, DRX_ACCESS_WRITE);
    drx_glsl_define(&glsl.text, "VALUE", value);
    drx_text_puts(&glsl.text, "layout(local_size_x = 1) in;\nvoid main() { y_store(0, VALUE); }\n");
    assert_ok(drx_glsl_dispatch(&glsl, "test", 1, 0));
    drx_program *program;
    assert_ok(drx_program_create(test_device(), &planner.plan, &program));
    return program;
}

static void a_device_builds_the_same_kernel_once(void **state)
{
    drx_program *programs[] = {build_writer(1), build_writer(2), build_writer(1)};
    assert_ptr_not_equal(drx_program_pipeline(programs[0], 0),
                         drx_program_pipeline(programs[1], 0));
    assert_ptr_equal(drx_program_pipeline(programs[0], 0), drx_program_pipeline(programs[2], 0));
    for (size_t i = 0; i < DRX_COUNT(programs); i++)
        drx_program_release(programs[i]);
}

static void print_residual(const drx_epilogue *self, drx_glsl *glsl, const char *name)
{
    drx_text_printf(&glsl->declarations,
                    "uint %s(uint x, uint other)\n"
                    "{ return floatBitsToUint(uintBitsToFloat(x) + uintBitsToFloat(other)); }\n",
                    name);
}

static void a_result_passes_the_activation_and_then_the_epilogue(void **state)
{
    const DML_TENSOR_DESC *pair = &TENSOR(FLOAT32, 2)->desc;
    drx_operator *op;
    assert_ok(drx_operator_create(OPERATOR(ELEMENT_WISE_ADD1, pair, pair, pair,
                                           OPERATOR(ACTIVATION_LEAKY_RELU, .Alpha = 0.25F)),
                                  &op));
    const drx_tensor other = vector_in(INPUT, DML_TENSOR_DATA_TYPE_FLOAT32, 2, 2);
    op->epilogue = &(const drx_epilogue){print_residual, {&other}, 1};
    drx_planner planner = new_planner();
    drx_glsl glsl = {.planner = &planner};
    const drx_tensor y = vector_in(OUTPUT, DML_TENSOR_DATA_TYPE_FLOAT32, 2, 1);
    drx_glsl_result(&glsl, "y", op, &y);
    drx_glsl_activation(&glsl, "again", drx_operator_attribute(op, "FusedActivation").activation);
    drx_text_puts(&glsl.text, "layout(local_size_x = 1) in;\n"
                              "void main() {\n"
                              "    y_store(0, y_finish(-8.0, 0));\n"
                              "    y_store(1, again(y_finish(8.0, 1)));\n"
                              "}\n");
    assert_ok(drx_glsl_dispatch(&glsl, "test", 1, 0));
    check_plan(&planner, (const float[BYTES / 4]){10, 0, -20}, (const float[BYTES / 4]){8, -3});
    drx_operator_release(op);
}

static void print_mixture(const drx_epilogue *self, drx_glsl *glsl, const char *name)
{
    drx_text_printf(&glsl->declarations, "uint %s(uint x, uint a, uint b, uint c, uint d)\n", name);
    drx_text_puts(&glsl->declarations, "{ return (x + a + 3u * b + 5u * c + 7u * d) & 127u; }\n");
}

static uint32_t offset_of(const drx_tensor *tensor, uint32_t index)
{
    uint32_t at = 0;
    for (uint32_t d = tensor->rank; d-- > 0; index /= tensor->sizes[d])
        at += index % tensor->sizes[d] * tensor->strides[d];
    return at;
}

/* The output has three dimensions, and its runs lie along the middle one. */
static void check_runs(const drx_tensor *y, const drx_tensor others[4], uint32_t lanes)
{
    _Alignas(8) uint8_t input[BYTES], wanted[BYTES] = {0};
    for (uint32_t i = 0; i < BYTES; i++)
        input[i] = (uint8_t)(i * 37 % 251);
    for (uint32_t index = 0; index < drx_tensor_count(y); index++) {
        uint32_t sum = index;
        for (uint32_t i = 0; i < 4; i++) {
            size_t bytes = drx_data_type_get(others[i].data_type)->bits / 8;
            sum += (2 * i + 1) * input[offset_of(&others[i], index) * bytes];
        }
        if (index / y->sizes[2] % y->sizes[1] < y->sizes[1] / lanes * lanes)
            put(y->data_type, wanted, offset_of(y, index), (int)(sum & 127));
    }
    const DML_TENSOR_DESC *any = &TENSOR(FLOAT32, 1)->desc;
    drx_operator *op;
    assert_ok(drx_operator_create(OPERATOR(ELEMENT_WISE_ADD, any, any, any), &op));
    op->epilogue =
        &(const drx_epilogue){print_mixture, {&others[0], &others[1], &others[2], &others[3]}, 4};
    drx_planner planner = new_planner();
    drx_glsl glsl = {.planner = &planner};
    drx_glsl_result(&glsl, "y", op, y);
    drx_glsl_runs(&glsl, "y", op, y, 1, lanes);
    drx_text_puts(&glsl.text,
                  "layout(local_size_x = 1) in;\n"
                  "void main() {\n"
                  "    uint index = group_number(), c = index / y_size(2) % y_size(1);\n"
                  "    if (c % y_RUN != 0 || c + y_RUN > y_size(1)) return;\n"
                  "    y_t values[y_RUN];\n"
                  "    for (uint i = 0; i < y_RUN; i++) values[i] = index + i * y_size(2);\n"
                  "    y_store_run(y_offset(index), values, y_fetch_run(y_offset(index), index));\n"
                  "}\n");
    assert_ok(drx_glsl_dispatch(&glsl, "test", drx_tensor_count(y), 0));
    check_plan(&planner, input, wanted);
    drx_operator_release(op);
}

#define VIEW(at, type, sizes, strides)                                                             \
    drx_tensor_view(&(drx_tensor){.data_type = DML_TENSOR_DATA_TYPE_##type, .slot = (at)}, 0, 3,   \
                    sizes, strides)

static void runs_are_finished_whatever_the_strides(void **state)
{
    const uint32_t *sizes = UINTS(2, 16, 3), *last = UINTS(48, 1, 16);
    const drx_tensor regular[] = {
        VIEW(INPUT, UINT16, sizes, last), VIEW(INPUT, UINT32, sizes, UINTS(0, 1, 0)),
        VIEW(INPUT, UINT8, sizes, UINTS(3, 0, 1)), VIEW(INPUT, UINT8, sizes, UINTS(16, 1, 32))};
    const drx_tensor irregular[] = {VIEW(INPUT, UINT16, sizes, NULL),
                                    VIEW(INPUT, UINT16, sizes, UINTS(51, 1, 17)),
                                    VIEW(INPUT, UINT32, UINTS(8, 6, 2), UINTS(1, 0, 8)),
                                    VIEW(INPUT, UINT8, UINTS(8, 4, 3), UINTS(4, 1, 0))};
    const drx_tensor outputs[] = {
        VIEW(OUTPUT, UINT16, sizes, last), VIEW(OUTPUT, UINT8, sizes, last),
        VIEW(OUTPUT, UINT32, sizes, last), VIEW(OUTPUT, UINT16, sizes, NULL)};
    for (uint32_t i = 0; i < DRX_COUNT(outputs); i++)
        for (uint32_t lanes = 2; lanes <= 8; lanes *= 2)
            check_runs(&outputs[i], (i + lanes / 4) % 2 ? regular : irregular, lanes);

    const uint32_t *odd = UINTS(3, 11, 1);
    const drx_tensor padded = VIEW(OUTPUT, UINT16, odd, UINTS(16, 1, 1));
    check_runs(&padded,
               (const drx_tensor[]){VIEW(INPUT, UINT16, odd, UINTS(16, 1, 1)),
                                    VIEW(INPUT, UINT16, odd, NULL),
                                    VIEW(INPUT, UINT32, odd, UINTS(0, 1, 0)),
                                    VIEW(INPUT, UINT8, odd, UINTS(1, 0, 0))},
               8);
}

static void a_run_of_halves_passes_the_activation(void **state)
{
    const DML_TENSOR_DESC *four = &TENSOR(FLOAT16, 4)->desc;
    drx_operator *op;
    assert_ok(drx_operator_create(OPERATOR(ELEMENT_WISE_ADD1, four, four, four,
                                           OPERATOR(ACTIVATION_RELU, .InputTensor = NULL)),
                                  &op));
    drx_planner planner = new_planner();
    drx_glsl glsl = {.planner = &planner};
    const drx_tensor y = vector_in(OUTPUT, DML_TENSOR_DATA_TYPE_FLOAT16, 4, 1);
    drx_glsl_result(&glsl, "y", op, &y);
    drx_glsl_runs(&glsl, "y", op, &y, 0, 4);
    drx_text_puts(&glsl.text,
                  "layout(local_size_x = 1) in;\n"
                  "void main() { y_store_run(0, float[](1, -1, 2, 0.5), y_fetch_run(0, 0)); }\n");
    assert_ok(drx_glsl_dispatch(&glsl, "test", 1, 0));
    check_plan(&planner, NULL, (const uint16_t[BYTES / 2]){0x3c00, 0, 0x4000, 0x3800});
    drx_operator_release(op);
}

static void inner_operators_are_checked_and_meet_in_temporary_tensors(void **state)
{
    drx_planner planner = new_planner();
    const drx_tensor x = vector_in(INPUT, DML_TENSOR_DATA_TYPE_INT32, 3, 1),
                     y = vector_in(OUTPUT, DML_TENSOR_DATA_TYPE_INT32, 3, 2),
                     sums = drx_planner_tensor(&planner, DML_TENSOR_DATA_TYPE_INT32, 1, UINTS(3));
    drx_inner_operator scan = {.desc = *OPERATOR(CUMULATIVE_SUMMATION, .Axis = 0),
                               .tensors = (const drx_tensor *[]){&x, &sums}};
    const drx_inner_operator add = {.desc = *OPERATOR(ELEMENT_WISE_ADD, .ATensor = NULL),
                                    .tensors = (const drx_tensor *[]){&x, &sums, &y}};
    assert_ok(drx_plan_inner(&planner, &scan));
    assert_ok(drx_plan_inner(&planner, &add));
    scan.desc = *OPERATOR(CUMULATIVE_SUMMATION, .Axis = 1);
    assert_fails(drx_plan_inner(&planner, &scan), DRX_INVALID_ARGUMENT, "Axis is 1");
    check_plan(&planner, (const int32_t[BYTES / 4]){1, 2, 3},
               (const int32_t[BYTES / 4]){2, 0, 5, 0, 9});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_type_is_loaded_and_stored),
        TEST(steps_that_differ_in_parameters_share_a_kernel),
        TEST(a_device_builds_the_same_kernel_once),
        TEST(a_result_passes_the_activation_and_then_the_epilogue),
        TEST(runs_are_finished_whatever_the_strides),
        TEST(a_run_of_halves_passes_the_activation),
        TEST(inner_operators_are_checked_and_meet_in_temporary_tensors),
    };
    return RUN_TESTS(tests);
}
