/* DirectML's feature queries. */
#include "support/device.h"
#include "support/tensors.h"

#define CHECK(feature, query, data)                                                                \
    drx_device_check_feature_support(test_device(), DML_FEATURE_##feature, sizeof(query),          \
                                     &(query), sizeof(data), &(data))

static void a_data_type_needs_the_features_that_compute_with_it(void **state)
{
    static const struct {
        DML_TENSOR_DATA_TYPE type;
        uint64_t needs;
    } types[] = {
        {DML_TENSOR_DATA_TYPE_UNKNOWN, UINT64_MAX},
        {DML_TENSOR_DATA_TYPE_FLOAT32, 0},
        {DML_TENSOR_DATA_TYPE_UINT4, 0},
        {DML_TENSOR_DATA_TYPE_FLOAT64, DRX_FEATURE_FLOAT64},
        {DML_TENSOR_DATA_TYPE_INT64, DRX_FEATURE_INT64},
        {DML_TENSOR_DATA_TYPE_INT8, DRX_FEATURE_STORAGE8},
        {DML_TENSOR_DATA_TYPE_FLOAT16, DRX_FEATURE_FLOAT16 | DRX_FEATURE_STORAGE16},
    };
    /* Stands in for a poorer device by taking one feature after another from this one's record. */
    uint64_t *features = (uint64_t *)&drx_device_get_info(test_device())->features;
    const uint64_t real = *features;
    for (uint64_t lacking = 1; lacking <= DRX_FEATURE_TIMESTAMPS; lacking *= 2) {
        for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
            const DML_FEATURE_QUERY_TENSOR_DATA_TYPE_SUPPORT query = {types[i].type};
            DML_FEATURE_DATA_TENSOR_DATA_TYPE_SUPPORT data = {-1};
            *features = real & ~lacking;
            drx_status status = CHECK(TENSOR_DATA_TYPE_SUPPORT, query, data);
            *features = real;
            assert_ok(status);
            assert_int_equal(data.IsSupported, !(types[i].needs & ~(real & ~lacking)));
        }
    }
}

static void the_highest_known_level_is_chosen(void **state)
{
    const DML_FEATURE_LEVEL levels[] = {0x7000, DML_FEATURE_LEVEL_5_0, DML_FEATURE_LEVEL_6_4,
                                        DML_FEATURE_LEVEL_1_0};
    DML_FEATURE_QUERY_FEATURE_LEVELS query = {4, levels};
    DML_FEATURE_DATA_FEATURE_LEVELS data;
    assert_ok(CHECK(FEATURE_LEVELS, query, data));
    assert_int_equal(data.MaxSupportedFeatureLevel, DML_FEATURE_LEVEL_6_4);
    query.RequestedFeatureLevelCount = 2;
    assert_ok(CHECK(FEATURE_LEVELS, query, data));
    assert_int_equal(data.MaxSupportedFeatureLevel, DML_FEATURE_LEVEL_5_0);
    query.RequestedFeatureLevelCount = 1;
    assert_fails(CHECK(FEATURE_LEVELS, query, data), DRX_UNSUPPORTED, "the highest is 6.4");
    query.RequestedFeatureLevelCount = 0;
    assert_fails(CHECK(FEATURE_LEVELS, query, data), DRX_INVALID_ARGUMENT, "at least one level");
}

static void wrong_queries_are_refused(void **state)
{
    const DML_FEATURE_QUERY_TENSOR_DATA_TYPE_SUPPORT query = {77};
    DML_FEATURE_DATA_TENSOR_DATA_TYPE_SUPPORT data;
    assert_fails(CHECK(TENSOR_DATA_TYPE_SUPPORT, query, data), DRX_INVALID_ARGUMENT, "is 77");
    assert_fails(CHECK(FEATURE_LEVELS, query, data), DRX_INVALID_ARGUMENT, "given as 4 and 4");
    assert_fails(drx_device_check_feature_support(test_device(), 2, 4, &query, 4, &data),
                 DRX_INVALID_ARGUMENT, "feature is 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_data_type_needs_the_features_that_compute_with_it),
        TEST(the_highest_known_level_is_chosen),
        TEST(wrong_queries_are_refused),
    };
    return RUN_TESTS(tests);
}
