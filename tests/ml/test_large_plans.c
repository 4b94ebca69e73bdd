/* Plans for tensors of up to 2^32 - 1 elements, which need no memory. Each kernel must be valid,
 * and its counters must not wrap. */
#include "machines.h"

#include <string.h>

enum {
    BYTE = DML_TENSOR_DATA_TYPE_UINT8,
    HALF = DML_TENSOR_DATA_TYPE_FLOAT16,
    SINGLE = DML_TENSOR_DATA_TYPE_FLOAT32,
    INT = DML_TENSOR_DATA_TYPE_INT32,
    WORD = DML_TENSOR_DATA_TYPE_UINT32,
    LONG = DML_TENSOR_DATA_TYPE_INT64
};

#define MOST UINT32_MAX
#define HALFWAY (1U << 31)

static const struct machine machine = {BOTH_TIERS, 1024, 48 << 10};

static const drx_tensor *fill(drx_tensor *tensor, uint32_t type, size_t rank, const uint32_t *sizes,
                              const uint32_t *strides)
{
    *tensor = drx_tensor_view(&(drx_tensor){.data_type = type}, 0, (uint32_t)rank, sizes, strides);
    return tensor;
}

#define STRIDED(type, strides, ...)                                                                \
    fill(&(drx_tensor){0}, type, sizeof UINTS(__VA_ARGS__) / sizeof(uint32_t), UINTS(__VA_ARGS__), \
         strides)
#define PACKED(type, ...) STRIDED(type, NULL, __VA_ARGS__)
#define TENSORS(...) ((const drx_tensor *[]){__VA_ARGS__})

/* What is asked of a plan. Each may be NULL. */
typedef struct wanted {
    const char *tuning;
    const char *kernel; /* a part of the name of one */
    const char *fact;   /* a constant expression of that kernel's */
} wanted;

/* No array has a negative size, so this compiles only if the fact holds. */
static void check_fact(drx_plan_kernel kernel, const char *fact)
{
    drx_text source = {0};
    drx_text_printf(&source, "%s\nstruct Fact { int holds[(%s) ? 1 : -1]; };\n", kernel.source,
                    fact);
    kernel.source = drx_text_string(&source);
    check_kernel(&kernel, &machine);
    drx_text_free(&source);
}

static drx_status plan(wanted how, const DML_OPERATOR_DESC *desc, const drx_tensor **tensors)
{
    drx_device_info device = device_of(&machine);
    device.min_wave_size = device.max_wave_size = machine.matrices.wave_size;
    drx_planner planner = {.device = &device, .matrices = machine.matrices, .tuning = how.tuning};
    drx_status status =
        drx_plan_inner(&planner, &(drx_inner_operator){.desc = *desc, .tensors = tensors});
    bool found = !how.kernel;
    for (size_t i = 0; status == DRX_OK && i < planner.plan.kernels.count; i++) {
        const drx_plan_kernel *kernel = &planner.plan.kernels.items[i];
        bool named = !found && strstr(kernel->name, how.kernel);
        /* The rounds of a sort differ only in their numbers. */
        if (named || i < 2 || i + 1 == planner.plan.kernels.count)
            check_fact(*kernel, named && how.fact ? how.fact : "true");
        found |= named;
    }
    drx_plan_free(&planner.plan);
    if (status == DRX_OK && !found)
        fail_msg("the plan lacks %s", how.kernel);
    return status;
}

static void element_wise_work_covers_every_element(void **state)
{
    const drx_tensor *x = PACKED(LONG, MOST), *square = PACKED(BYTE, 65535, 65537);
    const DML_OPERATOR_DESC *copy = OPERATOR(ELEMENT_WISE_IDENTITY, .ScaleBias = NULL);
    assert_ok(plan((wanted){.kernel = "elementwise",
                            .fact = "(1ul * FULL_GROUPS * THREADS * VECTORS + SINGLES) * LANES + "
                                    "RESTS == 0xfffffffful"},
                   copy, TENSORS(x, x)));
    assert_ok(plan((wanted){.kernel = "transpose",
                            .fact = "1ul * GROUPS * TILE_ROWS * TILE_COLUMNS >= 0xfffffffful"},
                   copy, TENSORS(STRIDED(BYTE, UINTS(1, 65535), 65535, 65537), square)));
}

static void a_move_numbers_its_items_in_32_bits(void **state)
{
    const wanted how = {.kernel = "move_elements",
                        .fact = "1ul * GROUPS * TURNS * THREADS == 1ul << 32"};
    const drx_tensor *x = PACKED(BYTE, MOST);
    assert_ok(plan(how, OPERATOR(SLICE1, NULL, NULL, 1, UINTS(0), UINTS(MOST), (const int[]){-1}),
                   TENSORS(x, x)));
    assert_ok(plan(how, OPERATOR(GATHER, .IndexDimensions = 1), TENSORS(x, PACKED(LONG, MOST), x)));
}

static void a_fold_counts_past_its_part_without_wrapping(void **state)
{
    const DML_OPERATOR_DESC *sum =
        OPERATOR(REDUCE, DML_REDUCE_FUNCTION_SUM, .AxisCount = 1, .Axes = UINTS(0));
    wanted how = {.kernel = "fold_rows",
                  .fact = "1ul * PARTS * PART_UNITS >= LENGTH / LANES && "
                          "PART_UNITS <= ~0u - BATCH * ALONG"};
    assert_ok(plan(how, sum, TENSORS(PACKED(SINGLE, MOST), PACKED(SINGLE, 1))));
    how.tuning = "reduce.groups=1";
    assert_ok(plan(how, sum, TENSORS(STRIDED(SINGLE, UINTS(0), MOST), PACKED(SINGLE, 1))));
}

static drx_status plan_position(uint32_t type, uint32_t length)
{
    return plan((wanted){0}, OPERATOR(ARGMAX, .AxisCount = 1, .Axes = UINTS(0)),
                TENSORS(PACKED(BYTE, length), PACKED(type, 1)));
}

static void positions_must_fit_their_type(void **state)
{
    assert_ok(plan_position(INT, HALFWAY));
    assert_ok(plan_position(WORD, MOST));
    assert_fails(plan_position(INT, HALFWAY + 1), DRX_INVALID_ARGUMENT,
                 "INT32, which holds 2^31 positions; Axes have 2147483649");
}

static void a_scan_has_tiles_for_every_element(void **state)
{
    const drx_tensor *row = PACKED(WORD, MOST), *square = PACKED(HALF, 65535, 65537);
    const DML_OPERATOR_DESC *sum = OPERATOR(CUMULATIVE_SUMMATION, .Axis = 0);
    assert_ok(plan((wanted){.kernel = "scan_rows", .fact = "1ul * TILES * TILE == 1ul << 32"}, sum,
                   TENSORS(row, row)));
    assert_ok(plan((wanted){.kernel = "scan_columns",
                            .fact = "1ul * TILES * COLUMNS * TEAMS * TEAM_ROWS >= 0xfffffffful"},
                   sum, TENSORS(square, square)));
}

static drx_status plan_top(wanted how, uint32_t lines, uint32_t length, uint32_t k)
{
    return plan(
        how, OPERATOR(TOP_K, .Axis = 1, .K = k),
        TENSORS(PACKED(BYTE, lines, length), PACKED(BYTE, lines, k), PACKED(WORD, lines, k)));
}

static void sorting_takes_what_32_bits_can_number(void **state)
{
    assert_ok(plan_top((wanted){0}, 1, MOST, 10));
    assert_ok(plan_top((wanted){0}, 1, HALFWAY, HALFWAY));
    assert_ok(plan_top((wanted){0}, HALFWAY + 1, 1, 1));
    assert_fails(plan_top((wanted){0}, 1, MOST, MOST), DRX_UNSUPPORTED,
                 "more than 2^32 - 1 entries");
    assert_fails(plan_top((wanted){0}, MOST, 1, 1), DRX_UNSUPPORTED,
                 "needs 4294967295 groups; the limit is 65,535^2");
}

static void a_window_may_be_as_large_as_a_tensor(void **state)
{
    const drx_tensor *image = PACKED(HALF, 1, 1, 65535, 65537), *one = PACKED(HALF, 1, 1, 1, 1);
    const uint32_t *ones = UINTS(1, 1), *zeros = UINTS(0, 0), *all = &image->sizes[2];
    assert_ok(plan((wanted){.kernel = "fold_rows"},
                   OPERATOR(AVERAGE_POOLING, NULL, NULL, 2, ones, all, zeros, zeros, 0),
                   TENSORS(image, one)));
    assert_ok(plan((wanted){"move.team=1", "pool_threads", "TAPS_EACH == ~0u && MANY_TAPS == 1"},
                   OPERATOR(LP_POOLING, NULL, NULL, 2, ones, all, zeros, zeros, 2),
                   TENSORS(image, one)));
    assert_ok(plan((wanted){.kernel = "window_spread"},
                   OPERATOR(AVERAGE_POOLING_GRAD, NULL, NULL, 2, ones, all, zeros, zeros, 0),
                   TENSORS(one, image)));
    assert_fails(
        plan((wanted){0},
             OPERATOR(MAX_POOLING, NULL, NULL, 2, ones, UINTS(65536, 65537), UINTS(1, 0), zeros),
             TENSORS(image, one)),
        DRX_UNSUPPORTED, "more than 2^32 - 1 elements");
}

static drx_status plan_regions(uint32_t width)
{
    return plan((wanted){0}, OPERATOR(ROI_POOLING, .SpatialScale = 1, .PooledSize = {1, 1}),
                TENSORS(PACKED(SINGLE, 1, 1, 1, width), PACKED(SINGLE, 1, 1, 1, 5),
                        PACKED(SINGLE, 1, 1, 1, 1)));
}

static void a_region_must_reach_all_of_its_image(void **state)
{
    assert_ok(plan_regions(1U << 29));
    assert_fails(plan_regions((1U << 29) + 1), DRX_UNSUPPORTED, "the limit is 2^29 a side");
}

static void plan_product(wanted how, uint32_t m, uint32_t n, uint32_t k)
{
    assert_ok(plan(how, OPERATOR(GEMM, .Alpha = 1),
                   TENSORS(PACKED(HALF, m, k), PACKED(HALF, k, n), NULL, PACKED(HALF, m, n))));
}

static void products_keep_their_counters_in_32_bits(void **state)
{
    /* The driver's own addressing is not trusted past 2 GiB. */
    plan_product((wanted){"matrix.tier=2", "product_waves",
                          "1ul * TILES * TILE_ROWS * TILE_COLUMNS >= 1ul * M * N"},
                 65528, 65528, 64);
    plan_product((wanted){.kernel = "product_thin"}, 1, MOST, 1);
    plan_product((wanted){.kernel = "product_vector"}, 1, 1, MOST);
    plan_product((wanted){"vector.splits=64", "product_vector", "SPLITS == 1u"}, 1U << 27, 1, 16);
    plan_product((wanted){"vector.count=0,matrix.split=64,waves.chunks=2", "product_tiles", NULL},
                 4, 4, (1U << 30) - 1);
}

static void plan_convolution(wanted how, uint32_t length, uint32_t taps, uint32_t padding)
{
    assert_ok(plan(how,
                   OPERATOR(CONVOLUTION, .Mode = DML_CONVOLUTION_MODE_CROSS_CORRELATION,
                            .DimensionCount = 1, .Strides = UINTS(1), .Dilations = UINTS(1),
                            .StartPadding = &padding, .EndPadding = UINTS(0),
                            .OutputPadding = UINTS(0), .GroupCount = 1),
                   TENSORS(PACKED(HALF, 1, 1, length), PACKED(HALF, 1, 1, taps), NULL,
                           PACKED(HALF, 1, 1, length + padding - taps + 1))));
}

static void a_long_filter_is_not_taken_for_a_short_one(void **state)
{
    plan_convolution((wanted){.kernel = "convolution", .fact = "MASKED"}, MOST - 1, 3, 1);
    plan_convolution((wanted){.kernel = "convolution", .fact = "!MASKED"}, MOST - 1, MOST, 1);
    plan_convolution((wanted){.kernel = "convolution_thin", .fact = "PARTS > 1u"}, MOST,
                     MOST - (1U << 20), 0);
}

/* Of one query in each batch, with heads of one element. */
static drx_status plan_attention(wanted how, uint32_t batches, uint32_t keys, uint32_t past)
{
    const drx_tensor *one = PACKED(HALF, batches, 1, 1), *fresh = PACKED(HALF, batches, keys, 1);
    const drx_tensor *old = past ? PACKED(HALF, batches, 1, past, 1) : NULL;
    const drx_tensor *mask = past ? PACKED(INT, 3 * batches + 2) : NULL;
    return plan(
        how,
        OPERATOR(MULTIHEAD_ATTENTION, .Scale = 1, .HeadCount = 1,
                 .MaskType =
                     past ? DML_MULTIHEAD_ATTENTION_MASK_TYPE_KEY_QUERY_SEQUENCE_LENGTH_START_END
                          : DML_MULTIHEAD_ATTENTION_MASK_TYPE_NONE),
        TENSORS(one, fresh, fresh, NULL, NULL, NULL, NULL, mask, NULL, old, old, one, NULL, NULL));
}

static void attention_counts_its_groups_and_keys(void **state)
{
    assert_ok(plan_attention((wanted){0}, 1, MOST, 0));
    assert_ok(plan_attention((wanted){.kernel = "attention_thin",
                                      .fact = "KEYS_BEFORE(1u) == 1u << 21 && "
                                              "KEYS_BEFORE(2048u) > 0x7fffffffu"},
                             3000, 1U << 20, 1U << 20));
    assert_fails(plan_attention((wanted){0}, MOST, 1, 0), DRX_UNSUPPORTED, "the limit is 65,535^2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(element_wise_work_covers_every_element),
        TEST(a_move_numbers_its_items_in_32_bits),
        TEST(a_fold_counts_past_its_part_without_wrapping),
        TEST(positions_must_fit_their_type),
        TEST(a_scan_has_tiles_for_every_element),
        TEST(sorting_takes_what_32_bits_can_number),
        TEST(a_window_may_be_as_large_as_a_tensor),
        TEST(a_region_must_reach_all_of_its_image),
        TEST(products_keep_their_counters_in_32_bits),
        TEST(a_long_filter_is_not_taken_for_a_short_one),
        TEST(attention_counts_its_groups_and_keys),
    };
    return RUN_TESTS(tests);
}
