/* Products and convolutions for devices that need not be here: each kernel must be valid and fit
 * its device. Lavapipe can run none of workgroup scope, nor any with these fragments. */
#include "machines.h"

#include <stdio.h>
#include <string.h>

enum { HALF = DML_TENSOR_DATA_TYPE_FLOAT16, SINGLE = DML_TENSOR_DATA_TYPE_FLOAT32 };

static const struct machine machines[] = {
    {BOTH_TIERS, 1024, 48 << 10},
    {{.wave_size = 64, .halves = {16, 16, 16}, .bytes = {16, 16, 16}}, 1024, 64 << 10},
    {{.wave_size = 16, .halves = {8, 16, 16}, .bytes = {8, 16, 32}}, 1024, 32 << 10},
    {{.wave_size = 8, .halves = {8, 8, 16}, .bytes = {8, 8, 32}}, 128, 16 << 10},
};

typedef struct request {
    const struct machine *machine;
    const char *tuning;
    bool allows_halves;
} request;

typedef struct outcome {
    char kernels[256]; /* their names, each before a semicolon */
    uint64_t temporary_bytes;
} outcome;

static outcome plan(request how, const drx_inner_operator *op)
{
    const drx_device_info device = device_of(how.machine);
    drx_planner planner = {.device = &device,
                           .matrices = how.machine->matrices,
                           .allows_halves = how.allows_halves,
                           .tuning = how.tuning};
    assert_ok(drx_plan_inner(&planner, op));
    outcome made = {.temporary_bytes = planner.temporary_bytes};
    size_t at = 0;
    for (size_t i = 0; i < planner.plan.kernels.count; i++) {
        const drx_plan_kernel *kernel = &planner.plan.kernels.items[i];
        check_kernel(kernel, how.machine);
        at += (size_t)snprintf(made.kernels + at, sizeof made.kernels - at, "%s;", kernel->name);
        assert_true(at < sizeof made.kernels);
    }
    drx_plan_free(&planner.plan);
    return made;
}

static drx_tensor tensor(uint32_t type, const uint32_t *sizes, const uint32_t *strides)
{
    return drx_tensor_view(&(drx_tensor){.data_type = type}, 0, 4, sizes, strides);
}

/* The bits of `transposed` stand for a and b. */
static outcome gemm(request how, uint32_t type, uint32_t m, uint32_t n, uint32_t k,
                    uint32_t transposed)
{
    const drx_tensor a = tensor(type, UINTS(1, 1, m, k), transposed & 1 ? UINTS(0, 0, 1, m) : NULL);
    const drx_tensor b = tensor(type, UINTS(1, 1, k, n), transposed & 2 ? UINTS(0, 0, 1, k) : NULL);
    const drx_tensor c = tensor(type, UINTS(1, 1, m, n), UINTS(0, 0, 0, 1));
    const drx_tensor y = tensor(type, UINTS(1, 1, m, n), NULL);
    return plan(how, &(drx_inner_operator){.desc = *OPERATOR(GEMM, .Alpha = 1, .Beta = 1),
                                           .tensors = (const drx_tensor *[]){&a, &b, &c, &y}});
}

/* 64 channels of 32 images, through 3x3 windows. */
static outcome convolution(request how, bool channels_last)
{
    const drx_tensor images = tensor(HALF, UINTS(32, 64, 56, 56),
                                     channels_last ? UINTS(56 * 56 * 64, 1, 56 * 64, 64) : NULL);
    const drx_tensor filter =
        tensor(HALF, UINTS(64, 64, 3, 3), channels_last ? UINTS(9 * 64, 1, 3 * 64, 64) : NULL);
    const uint32_t ones[] = {1, 1}, zeros[] = {0, 0};
    return plan(how,
                &(drx_inner_operator){
                    .desc = *OPERATOR(CONVOLUTION, .DimensionCount = 2, .Strides = ones,
                                      .Dilations = ones, .StartPadding = ones, .EndPadding = ones,
                                      .OutputPadding = zeros, .GroupCount = 1),
                    .tensors = (const drx_tensor *[]){&images, &filter, NULL, &images}});
}

static void assert_has(outcome made, const char *kernel)
{
    if (!strstr(made.kernels, kernel))
        fail_msg("'%s' lacks %s", made.kernels, kernel);
}

static void kernels_fit_each_device(void **state)
{
    for (size_t i = 0; i < DRX_COUNT(machines); i++) {
        const request how = {.machine = &machines[i], .tuning = "matrix.tier=1"};
        assert_has(gemm(how, HALF, 4096, 4096, 4096, (uint32_t)i), "product_waves");
        assert_has(gemm(how, HALF, 130, 50257, 777, 2), "product_waves");
        assert_has(convolution(how, true), "convolution_waves");

        const drx_tensor bytes = tensor(DML_TENSOR_DATA_TYPE_UINT8, UINTS(1, 1, 999, 999), NULL);
        const drx_tensor sums = tensor(DML_TENSOR_DATA_TYPE_INT32, bytes.sizes, NULL);
        const drx_inner_operator op = {
            .desc = *OPERATOR(MATRIX_MULTIPLY_INTEGER, .ATensor = NULL),
            .tensors = (const drx_tensor *[]){&bytes, NULL, &bytes, NULL, &sums}};
        assert_has(plan(how, &op), "product_waves");
    }
}

static void the_second_tier_takes_aligned_products(void **state)
{
    const request how = {.machine = &machines[0], .tuning = "matrix.tier=2"};
    for (uint32_t transposed = 0; transposed < 4; transposed++)
        assert_has(gemm(how, HALF, 1000, 1024, 200, transposed), "product_groups");
    assert_has(gemm(how, HALF, 1000, 1001, 200, 2), "product_waves");
}

static void float32_needs_the_flag(void **state)
{
    request how = {.machine = &machines[0]};
    assert_has(gemm(how, SINGLE, 512, 512, 512, 0), "product_tiles");
    how.allows_halves = true;
    assert_has(gemm(how, SINGLE, 512, 512, 512, 0), "product_waves");
}

static void only_few_tiles_of_a_long_sum_are_split(void **state)
{
    const request how = {.machine = &machines[0]};
    assert_has(gemm(how, HALF, 32, 32, 1 << 20, 2), "product_split");
    assert_int_equal(gemm(how, HALF, 4096, 4096, 1 << 16, 2).temporary_bytes, 0);
}

static void a_convolution_copies_no_more_than_its_operands(void **state)
{
    const request how = {.machine = &machines[0]};
    assert_int_equal(convolution(how, true).temporary_bytes, 0);
    assert_int_equal(convolution(how, false).temporary_bytes, (32 * 56 * 56 + 64 * 9) * 64 * 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(kernels_fit_each_device),
        TEST(the_second_tier_takes_aligned_products),
        TEST(float32_needs_the_flag),
        TEST(only_few_tiles_of_a_long_sum_are_split),
        TEST(a_convolution_copies_no_more_than_its_operands),
    };
    return RUN_TESTS(tests);
}
