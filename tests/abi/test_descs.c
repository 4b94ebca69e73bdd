/* Each struct that callers fill, at the sizes that older and newer programs give it. */
#include "../gpu/engine.h"
#include "support/device.h"
#include "support/tensors.h"

#include <stdio.h>
#include <string.h>

enum { ROOM = 256, LATER_BYTES = 8, POISON = 0xA5 };

/* Makes the call under test. `size` is for the structs whose size is a stride elsewhere. */
typedef drx_status call_fn(void *given, uint32_t size);

typedef struct subject {
    const char *type;
    call_fn *call;
    const void *valid;
    uint32_t size;
    uint32_t least; /* the shortest to try */
    uint32_t step;  /* its alignment */
    bool holds_size;
} subject;

/* Passes the first `kept` bytes, then zeros up to `size`, with poison after them. */
static drx_status pass(const subject *s, uint32_t kept, uint32_t size, uint8_t last_byte)
{
    _Alignas(8) uint8_t bytes[ROOM];
    memset(bytes, POISON, sizeof bytes);
    memset(bytes, 0, size);
    memcpy(bytes, s->valid, kept);
    bytes[size - 1] |= last_byte;
    if (s->holds_size)
        memcpy(bytes, &size, sizeof size);
    drx_status status = s->call(bytes, size);
    for (size_t i = size; i < ROOM; i++)
        assert_int_equal(bytes[i], POISON);
    return status;
}

static void check(const subject *s)
{
    assert_true(s->least < s->size && s->size + LATER_BYTES <= ROOM);
    assert_ok(pass(s, s->size, s->size, 0));

    /* What an older program lacks is zero, whatever that leads to. */
    for (uint32_t size = s->least; size < s->size; size += s->step) {
        char error[1024];
        drx_status expected = pass(s, size, s->size, 0);
        snprintf(error, sizeof error, "%s", expected == DRX_OK ? "" : drx_last_error());
        assert_fails(pass(s, size, size, 0), expected, error);
    }

    assert_ok(pass(s, s->size, s->size + LATER_BYTES, 0));
    char error[128];
    snprintf(error, sizeof error, "%s: byte %u is set", s->type, s->size + LATER_BYTES - 1);
    assert_fails(pass(s, s->size, s->size + LATER_BYTES, 1), DRX_UNSUPPORTED, error);
}

#define CHECK_FROM(type, least, holds_size, call, ...)                                             \
    check(&(subject){#type, call, &(type){__VA_ARGS__}, sizeof(type), least, _Alignof(type),       \
                     holds_size})
#define CHECK_DESC(type, call, ...) CHECK_FROM(type, _Alignof(type), true, call, __VA_ARGS__)
#define CHECK_ITEM(type, call, ...) CHECK_FROM(type, _Alignof(type), false, call, __VA_ARGS__)

/* Defines a call_fn that makes a `kind` in `made`, and releases it. */
#define MAKER(name, kind, call)                                                                    \
    static drx_status name(void *given, uint32_t size)                                             \
    {                                                                                              \
        drx_##kind *made;                                                                          \
        drx_status status = call;                                                                  \
        drx_##kind##_release(made);                                                                \
        return status;                                                                             \
    }

#define CALLER(name, call)                                                                         \
    static drx_status name(void *given, uint32_t size)                                             \
    {                                                                                              \
        return call;                                                                               \
    }

static const char shader[] = "RWStructuredBuffer<uint> Out;\n"
                             "[[vk::constant_id(0)]] const uint N = 1;\n"
                             "[numthreads(1, 1, 1)] void main() { Out[0] = N; }\n";
static const char node[] = "RWStructuredBuffer<uint> Out;\n"
                           "[Shader(\"node\")] [NodeLaunch(\"thread\")] [NodeIsProgramEntry]\n"
                           "void Root() { Out[0] = 1; }\n";

static drx_list *list;
static drx_buffer *buffer;
static drx_texture *texture;
static drx_kernel *kernel;
static drx_work_graph *graph;
static drx_operator *op;
static drx_function *function;
static const DML_OPERATOR_DESC *op_desc;

CALLER(configure_cache, drx_cache_configure(given))
MAKER(make_device, device, drx_device_create(given, &made))
MAKER(make_shader, shader, drx_shader_compile(given, &made))
MAKER(make_library, node_library, drx_node_library_compile(given, &made))

static void test_descs_without_a_device(void **state)
{
    CHECK_DESC(drx_cache_desc, configure_cache, .directory = scratch_path("other"));
    assert_ok(drx_cache_configure(NULL));
    CHECK_DESC(drx_device_desc, make_device, .timeout_ns = DRX_FOREVER);
    CHECK_DESC(drx_shader_desc, make_shader, .source = shader);
    CHECK_DESC(drx_shader_desc, make_library, .source = node);
}

MAKER(make_buffer, buffer, drx_buffer_create(test_device(), given, &made))
MAKER(make_sampler, sampler, drx_sampler_create(test_device(), given, &made))
MAKER(make_texture, texture, drx_texture_create(test_device(), given, &made))
CALLER(clear, drx_list_clear_texture(list, texture, given))
CALLER(read_region, drx_texture_read_region(texture, given, (uint32_t[2]){0}, 8))
CALLER(copy_region, drx_list_copy_texture(list, texture, given, texture,
                                          DRX_DESC(drx_region_desc, .origin = {1}, .size = {1})))

static void test_resource_descs(void **state)
{
    CHECK_DESC(drx_buffer_desc, make_buffer, .size = 4);
    CHECK_DESC(drx_sampler_desc, make_sampler, .max_lod = 2);
    CHECK_DESC(drx_texture_desc, make_texture, .format = DRX_FORMAT_R32_UINT, .size = {2});
    assert_ok(drx_texture_create(
        test_device(), DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_UINT, .size = {2}),
        &texture));
    list = test_list();
    CHECK_DESC(drx_clear_desc, clear, .integers = {1});
    CHECK_DESC(drx_region_desc, read_region, .slice_count = 1);
    CHECK_DESC(drx_region_desc, copy_region, .slice_count = 1);
    test_submit(list);
    drx_texture_release(texture);
}

MAKER(make_kernel, kernel, drx_kernel_create(test_device(), given, &made))
MAKER(specialize, kernel,
      drx_kernel_create(test_device(),
                        DRX_DESC(drx_kernel_desc, .source = shader, .constants = given,
                                 .constant_count = 1, .constant_stride = size),
                        &made))
CALLER(dispatch, drx_list_dispatch(list, kernel, given))
CALLER(bind, drx_list_dispatch(list, kernel,
                               DRX_DESC(drx_dispatch_desc, .groups = {1}, .bindings = given,
                                        .binding_count = 1, .binding_stride = size)))

static void test_kernel_descs(void **state)
{
    const uint32_t one = 1;
    list = test_list();
    buffer = test_buffer(NULL, 4);
    kernel = test_hlsl(shader);
    CHECK_DESC(drx_kernel_desc, make_kernel, .source = shader);
    CHECK_ITEM(drx_constant, specialize, "N", &one, sizeof one);
    CHECK_DESC(drx_dispatch_desc, dispatch, .groups = {1}, DRX_BINDINGS({"Out", .buffer = buffer}));
    CHECK_ITEM(drx_binding, bind, "Out", .buffer = buffer);
    test_submit(list);
    assert_buffer_equal(buffer, &one, sizeof one);
    drx_kernel_release(kernel);
    drx_buffer_release(buffer);
}

MAKER(make_graph, work_graph, drx_work_graph_create(NULL, given, &made))
CALLER(run_graph, drx_list_run_graph(list, graph, given))
CALLER(feed_graph,
       drx_list_run_graph(list, graph,
                          DRX_DESC(drx_graph_run_desc, DRX_BINDINGS({"Out", .buffer = buffer}),
                                   .inputs = given, .input_count = 1, .input_stride = size)))

static void test_work_graph_descs(void **state)
{
    list = test_list();
    buffer = test_buffer(NULL, 4);
    assert_ok(drx_work_graph_create(test_device(), DRX_DESC(drx_work_graph_desc, .source = node),
                                    &graph));
    CHECK_DESC(drx_work_graph_desc, make_graph, .source = node);
    CHECK_DESC(drx_graph_run_desc, run_graph, DRX_BINDINGS({"Out", .buffer = buffer}),
               DRX_INPUTS({"Root", .count = 1}));
    CHECK_ITEM(drx_graph_input, feed_graph, "Root", .count = 1);
    test_submit(list);
    assert_buffer_equal(buffer, UINTS(1), 4);
    drx_work_graph_release(graph);
    drx_buffer_release(buffer);
}

static bool cancel(void *user, const drx_tune_progress_info *progress)
{
    return false;
}

/* Without its callback it would tune for seconds, so the desc is never cut before that. */
static drx_status tune(void *given, uint32_t size)
{
    drx_status status = drx_device_tune(test_device(), given);
    return status == DRX_CANCELLED ? DRX_OK : status;
}

static void test_tune_desc(void **state)
{
    CHECK_FROM(drx_tune_desc, offsetof(drx_tune_desc, user), true, tune,
               .flags = DRX_TUNE_ALLOW_SOFTWARE, .progress = cancel);
}

static drx_status infer(void *given, uint32_t size)
{
    const drx_tensor_shape wanted = {size, DML_TENSOR_DATA_TYPE_FLOAT32, 1, {4}};
    drx_status status = drx_operator_infer_output(op_desc, 0, given);
    if (status == DRX_OK)
        assert_memory_equal(given, &wanted, DRX_MIN(size, sizeof wanted));
    return status;
}

MAKER(compile, dispatchable, drx_operator_compile(test_device(), op, given, &made))
MAKER(make_function, function, drx_function_create(test_device(), given, &made))
CALLER(call_function, drx_list_call(list, function, given))

static void test_operator_descs(void **state)
{
    const DML_TENSOR_DESC *x = &TENSOR(FLOAT32, 4)->desc;
    op_desc = OPERATOR(ELEMENT_WISE_ABS, x, .OutputTensor = x);
    list = test_list();
    buffer = test_buffer(NULL, 16);
    assert_ok(drx_operator_create(op_desc, &op));
    assert_ok(
        drx_function_create(test_device(), DRX_DESC(drx_function_desc, .op = op_desc), &function));
    CHECK_DESC(drx_tensor_shape, infer, .rank = 0);
    CHECK_DESC(drx_operator_compile_desc, compile, .flags = DRX_OPERATOR_DETERMINISTIC);
    CHECK_DESC(drx_function_desc, make_function, .op = op_desc);
    CHECK_DESC(drx_call_desc, call_function,
               DRX_BINDINGS({"InputTensor", .buffer = buffer}, {"OutputTensor", .buffer = buffer}));
    test_submit(list);
    drx_function_release(function);
    drx_operator_release(op);
    drx_buffer_release(buffer);
}

MAKER(share_device, device, drx_vulkan_device_create(given, &made))
MAKER(wrap_buffer, buffer, drx_vulkan_buffer_wrap(engine.device, given, &made))
MAKER(wrap_image, texture, drx_vulkan_image_wrap(engine.device, given, &made))

static void test_engine_descs(void **state)
{
    engine_start_fully();
    const drx_vulkan_device_desc *own = &engine.desc;
    CHECK_DESC(drx_vulkan_device_desc, share_device, 0, own->queue_family,
               own->get_instance_proc_addr, own->instance, own->physical_device, own->device,
               own->queue, .enabled = own->enabled);
    engine_share();
    engine_buffer words = engine_new_buffer(VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    drx_buffer_release(words.wrapped);
    CHECK_DESC(drx_vulkan_buffer_desc, wrap_buffer, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
               .buffer = words.handle, .size = ENGINE_BYTES);

    const VkImageCreateInfo created = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                       .imageType = VK_IMAGE_TYPE_2D,
                                       .format = VK_FORMAT_R32_UINT,
                                       .extent = {1, 1, 1},
                                       .mipLevels = 1,
                                       .arrayLayers = 1,
                                       .samples = VK_SAMPLE_COUNT_1_BIT,
                                       .usage = VK_IMAGE_USAGE_STORAGE_BIT};
    const VmaAllocationCreateInfo where = {.usage = VMA_MEMORY_USAGE_AUTO};
    VkImage image;
    VmaAllocation memory;
    assert_vk(vmaCreateImage(engine.allocator, &created, &where, &image, &memory, NULL));
    CHECK_DESC(drx_vulkan_image_desc, wrap_image, .image = image, .created = &created,
               .exit_layout = VK_IMAGE_LAYOUT_GENERAL);
    vmaDestroyImage(engine.allocator, image, memory);
    engine_stop();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_descs_without_a_device), TEST(test_resource_descs), TEST(test_kernel_descs),
        TEST(test_work_graph_descs),       TEST(test_tune_desc),      TEST(test_operator_descs),
        TEST(test_engine_descs),
    };
    return RUN_TESTS(tests);
}
