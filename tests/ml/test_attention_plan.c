/* Attention's kernels for devices that need not be here: each must be valid and fit its device. */
#include "machines.h"

static const struct machine machines[] = {
    {{.wave_size = 32, .halves = {16, 16, 16}, .in_registers = true}, 1024, 48 << 10},
    {{.wave_size = 64, .halves = {16, 16, 16}}, 1024, 64 << 10},
    {{.wave_size = 16, .halves = {8, 16, 16}}, 1024, 32 << 10},
    {{.wave_size = 8, .halves = {8, 8, 16}}, 128, 16 << 10},
    {{.wave_size = 64, .halves = {16, 16, 16}}, 128, 32 << 10},
};

static const struct machine least = {.threads = 128, .shared_bytes = 16 << 10};

typedef struct work {
    DML_TENSOR_DATA_TYPE type;
    uint32_t queries, keys, size;
    bool biased;
} work;

/* Eight heads share two. Returns the temporary bytes. */
static uint64_t check_plan(const struct machine *machine, work of, const char *kernel)
{
    const drx_device_info device = device_of(machine);
    const drx_tensor place = {.data_type = of.type};
    const drx_tensor query = drx_tensor_view(&place, 0, 3, UINTS(2, of.queries, 8 * of.size), NULL);
    const drx_tensor key = drx_tensor_view(&place, 0, 3, UINTS(2, of.keys, 2 * of.size), NULL);
    const drx_tensor bias = drx_tensor_view(&place, 0, 1, UINTS(12 * of.size), NULL);
    const drx_tensor *tensors[15] = {&query, &key, &key, [6] = of.biased ? &bias : NULL,
                                     [12] = &query};
    const drx_inner_operator op = {.desc = *OPERATOR(MULTIHEAD_ATTENTION1, .Scale = 1,
                                                     .QueryHeadCount = 8, .KeyValueHeadCount = 2),
                                   .tensors = tensors};
    drx_planner planner = {.device = &device, .matrices = machine->matrices};
    assert_ok(drx_plan_inner(&planner, &op));
    assert_string_equal(planner.plan.kernels.items[0].name, kernel);
    for (size_t i = 0; i < planner.plan.kernels.count; i++)
        check_kernel(&planner.plan.kernels.items[i], machine);
    drx_plan_free(&planner.plan);
    return planner.temporary_bytes;
}

static void tensor_core_kernels_fit_each_device(void **state)
{
    static const work works[] = {{DML_TENSOR_DATA_TYPE_FLOAT16, 4096, 4096, 64, false},
                                 {DML_TENSOR_DATA_TYPE_FLOAT16, 1000, 77, 80, true},
                                 {DML_TENSOR_DATA_TYPE_FLOAT16, 1, 9000, 128, false}};
    for (size_t m = 0; m < DRX_COUNT(machines); m++)
        for (size_t w = 0; w < DRX_COUNT(works); w++)
            check_plan(&machines[m], works[w],
                       machines[m].matrices.in_registers ? "attention_cores2" : "attention_cores");
}

static void what_tensor_cores_cannot_take_is_portable(void **state)
{
    const work floats = {DML_TENSOR_DATA_TYPE_FLOAT32, 64, 64, 64, false};
    const work odd = {DML_TENSOR_DATA_TYPE_FLOAT16, 64, 64, 36, false};
    const work wide = {DML_TENSOR_DATA_TYPE_FLOAT16, 1, 64, 264, false};
    check_plan(&machines[0], floats, "attention_tiles");
    check_plan(&machines[0], odd, "attention_tiles");
    check_plan(&machines[0], wide, "attention_tiles");
}

static void decoding_fits_the_least_device(void **state)
{
    const work longest = {DML_TENSOR_DATA_TYPE_FLOAT32, 2, 5000, 256, true};
    assert_true(check_plan(&least, longest, "attention_thin") > 0);
}

static void many_queries_need_no_temporary_memory(void **state)
{
    const work many = {DML_TENSOR_DATA_TYPE_FLOAT16, 1 << 16, 1 << 16, 64, false};
    assert_int_equal(check_plan(&machines[0], many, "attention_cores2"), 0);
    assert_int_equal(check_plan(&least, many, "attention_tiles"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tensor_core_kernels_fit_each_device),
        TEST(what_tensor_cores_cannot_take_is_portable),
        TEST(decoding_fits_the_least_device),
        TEST(many_queries_need_no_temporary_memory),
    };
    return RUN_TESTS(tests);
}
