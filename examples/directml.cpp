// Runs relu(a + b) through DirectML's own call sequence, with b owned by the operator.
//
// With MICROSOFT_HEADER defined, the descs are those of Microsoft's DirectML.h; see
// docs/directml.md.
#ifdef MICROSOFT_HEADER
#include <wsl/winadapter.h>

#include <directx/DirectML.h>
#else
#include <directrix/dml_types.h>
#endif

#include <directrix/directrix.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace
{

using Values = std::array<float, 4>;

void check(drx_status status)
{
    if (status != DRX_OK) {
        std::fprintf(stderr, "%s\n", drx_last_error());
        std::exit(EXIT_FAILURE);
    }
}

// With DRX_VALIDATE=1, Vulkan's validation messages come here.
void on_error(void *failed, drx_log_level, const char *message)
{
    std::fprintf(stderr, "%s\n", message);
    *static_cast<bool *>(failed) = true;
}

// A buffer, and the range that binds all of it.
struct Buffer {
    std::unique_ptr<drx_buffer, void (*)(drx_buffer *)> handle;
    DML_BUFFER_BINDING range;
};

Buffer create_buffer(drx_device *device, uint64_t size, const void *data = nullptr)
{
    auto desc = drx::desc<drx_buffer_desc>();
    desc.size = size;
    desc.data = data;
    drx_buffer *buffer;
    check(drx_buffer_create(device, &desc, &buffer));
    return {{buffer, drx_buffer_release}, {drx_buffer_as_dml(buffer), 0, size}};
}

DML_BINDING_DESC binding(const Buffer &buffer)
{
    return {DML_BINDING_TYPE_BUFFER, &buffer.range};
}

drx_dispatchable *compile(drx_device *device)
{
    const uint32_t sizes[] = {2, 2};
    DML_BUFFER_TENSOR_DESC layout{};
    layout.DataType = DML_TENSOR_DATA_TYPE_FLOAT32;
    layout.DimensionCount = 2;
    layout.Sizes = sizes;
    layout.TotalTensorSizeInBytes = sizeof(Values);
    DML_BUFFER_TENSOR_DESC owned_layout = layout;
    owned_layout.Flags |= DML_TENSOR_FLAG_OWNED_BY_DML;
    const DML_TENSOR_DESC tensor{DML_TENSOR_TYPE_BUFFER, &layout};
    const DML_TENSOR_DESC owned{DML_TENSOR_TYPE_BUFFER, &owned_layout};

    const DML_ACTIVATION_RELU_OPERATOR_DESC relu{};
    const DML_OPERATOR_DESC activation{DML_OPERATOR_ACTIVATION_RELU, &relu};
    const DML_ELEMENT_WISE_ADD1_OPERATOR_DESC add{&tensor, &owned, &tensor, &activation};
    const DML_OPERATOR_DESC desc{DML_OPERATOR_ELEMENT_WISE_ADD1, &add};

    drx_operator *op;
    drx_dispatchable *compiled;
    check(drx_operator_create(&desc, &op));
    check(drx_operator_compile(device, op, nullptr, &compiled));
    drx_operator_release(op);
    return compiled;
}

void record_initializer(drx_device *device, drx_list *list, drx_dispatchable *compiled,
                        const Buffer &b, const Buffer &persistent)
{
    drx_dispatchable *initializer;
    drx_binding_table *table;
    check(drx_initializer_create(device, 1, &compiled, &initializer));
    check(drx_binding_table_create(initializer, &table));
    const DML_BUFFER_BINDING owned[] = {{}, b.range};
    const DML_BUFFER_ARRAY_BINDING array{2, owned};
    const DML_BINDING_DESC inputs{DML_BINDING_TYPE_BUFFER_ARRAY, &array};
    const DML_BINDING_DESC output = binding(persistent);
    check(drx_binding_table_bind_inputs(table, 1, &inputs));
    check(drx_binding_table_bind_outputs(table, 1, &output));
    check(drx_list_record(list, table));
    drx_binding_table_release(table);
    drx_dispatchable_release(initializer);
}

Values run(drx_device *device, const Values &a_values, const Values &b_values)
{
    drx_dispatchable *compiled = compile(device);
    DML_BINDING_PROPERTIES needs;
    check(drx_dispatchable_binding_properties(compiled, &needs));
    const Buffer a = create_buffer(device, sizeof(Values), a_values.data());
    const Buffer b = create_buffer(device, sizeof(Values), b_values.data());
    const Buffer sum = create_buffer(device, sizeof(Values));
    const Buffer persistent = create_buffer(device, needs.PersistentResourceSize);

    drx_list *list;
    check(drx_list_create(device, &list));
    record_initializer(device, list, compiled, b, persistent);

    drx_binding_table *table;
    check(drx_binding_table_create(compiled, &table));
    const DML_BINDING_DESC inputs[] = {binding(a), {DML_BINDING_TYPE_NONE, nullptr}};
    const DML_BINDING_DESC output = binding(sum);
    const DML_BINDING_DESC kept = binding(persistent);
    check(drx_binding_table_bind_inputs(table, 2, inputs));
    check(drx_binding_table_bind_outputs(table, 1, &output));
    check(drx_binding_table_bind_persistent(table, &kept));
    check(drx_list_record(list, table));
    check(drx_list_submit(list, nullptr));

    Values result{};
    check(drx_buffer_read(sum.handle.get(), 0, result.data(), sizeof result));
    drx_binding_table_release(table);
    drx_list_release(list);
    drx_dispatchable_release(compiled);
    return result;
}

} // namespace

int main()
{
    static bool failed;
    drx_log_set(DRX_LOG_ERROR, on_error, &failed);
    drx_device *device;
    check(drx_device_create(nullptr, &device));

    const DML_FEATURE_LEVEL wanted = DML_FEATURE_LEVEL_6_4;
    const DML_FEATURE_QUERY_FEATURE_LEVELS query{1, &wanted};
    DML_FEATURE_DATA_FEATURE_LEVELS level;
    check(drx_device_check_feature_support(device, DML_FEATURE_FEATURE_LEVELS, sizeof query, &query,
                                           sizeof level, &level));

    const Values sum = run(device, {1, 2, 3, 4}, {10, -20, 30, -40});
    std::printf("Feature level 0x%x on %s\n  relu(a + b) = %g, %g, %g, %g\n",
                static_cast<unsigned>(level.MaxSupportedFeatureLevel),
                drx_device_get_info(device)->name, sum[0], sum[1], sum[2], sum[3]);
    drx_device_release(device);
    return sum == Values{11, 0, 33, 0} && !failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
