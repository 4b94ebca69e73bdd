/* DirectML's queries of what a device supports. */
#include "base/error.h"
#include "ml/table.h"

static drx_status check_sizes(const char *name, uint32_t query_size, size_t query_wanted,
                              uint32_t data_size, size_t data_wanted)
{
    if (query_size != query_wanted || data_size != data_wanted)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "DML_FEATURE_%s: the query and the data are given as %" PRIu32
                        " and %" PRIu32 " bytes; their structs have %zu and %zu",
                        name, query_size, data_size, query_wanted, data_wanted);
    return DRX_OK;
}

static drx_status data_type_support(const drx_device *device,
                                    const DML_FEATURE_QUERY_TENSOR_DATA_TYPE_SUPPORT *query,
                                    DML_FEATURE_DATA_TENSOR_DATA_TYPE_SUPPORT *data)
{
    DRX_TRY(drx_enum_check(&drx_enum_tensor_data_type.info, "DataType", query->DataType));
    const drx_data_type *type = drx_data_type_get(query->DataType);
    data->IsSupported = type && !(type->features & ~drx_device_get_info(device)->features);
    return DRX_OK;
}

/* A level that is newer than this release is no error, so that a newer program can list it. */
static drx_status feature_levels(const DML_FEATURE_QUERY_FEATURE_LEVELS *query,
                                 DML_FEATURE_DATA_FEATURE_LEVELS *data)
{
    if (!query->RequestedFeatureLevelCount || !query->RequestedFeatureLevels)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "RequestedFeatureLevels is empty; it must list at least one level");
    uint32_t best = 0;
    for (uint32_t i = 0; i < query->RequestedFeatureLevelCount; i++) {
        uint32_t level = query->RequestedFeatureLevels[i];
        if (drx_enum_name(&drx_enum_feature_level.info, level))
            best = DRX_MAX(best, level);
    }
    if (!best)
        return drx_fail(DRX_UNSUPPORTED,
                        "none of RequestedFeatureLevels is supported; the highest is 6.4");
    data->MaxSupportedFeatureLevel = (DML_FEATURE_LEVEL)best;
    return DRX_OK;
}

drx_status drx_device_check_feature_support(const drx_device *device, uint32_t feature,
                                            uint32_t query_size, const void *query,
                                            uint32_t data_size, void *data)
{
    DRX_REQUIRE(device);
    DRX_REQUIRE(query);
    DRX_REQUIRE(data);
    DRX_TRY(drx_enum_check(&drx_enum_feature.info, "feature", feature));
    const char *name = drx_enum_name(&drx_enum_feature.info, feature);
    if (feature == DML_FEATURE_FEATURE_LEVELS) {
        DRX_TRY(check_sizes(name, query_size, sizeof(DML_FEATURE_QUERY_FEATURE_LEVELS), data_size,
                            sizeof(DML_FEATURE_DATA_FEATURE_LEVELS)));
        return feature_levels(query, data);
    }
    DRX_TRY(check_sizes(name, query_size, sizeof(DML_FEATURE_QUERY_TENSOR_DATA_TYPE_SUPPORT),
                        data_size, sizeof(DML_FEATURE_DATA_TENSOR_DATA_TYPE_SUPPORT)));
    return data_type_support(device, query, data);
}
