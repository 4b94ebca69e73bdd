/* Input past each limit of docs/limits.md is refused by name, in 2 GiB of address space. */
#include "base/text.h"
#include "support/device.h"
#include "support/tensors.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAIN "[numthreads(1, 1, 1)] void main() "
#define ENTRY(launch) "[Shader(\"node\")] [NodeLaunch(\"" launch "\")] "

static drx_text source;

static void add(const char *text, int times)
{
    for (int i = 0; i < times; i++)
        drx_text_puts(&source, text);
}

/* ASan and the drivers of GPUs reserve far more than they use, so they run with no cap. */
static void test_the_address_space_is_capped(void **state)
{
    mallopt(M_ARENA_MAX, 2); /* each reserves 64 MiB, and lavapipe has a thread for each core */
    drx_device_kind kind = drx_device_get_info(test_device())->kind;
    const struct rlimit cap = {2ULL << 30, 2ULL << 30};
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    assert_true(file >= 0 && read(file, pages, sizeof pages - 1) > 0 && close(file) == 0);
    if (kind != DRX_DEVICE_SOFTWARE || strtoull(pages, NULL, 10) * 4096 > cap.rlim_cur * 3 / 4)
        skip();
    assert_int_equal(setrlimit(RLIMIT_AS, &cap), 0);
}

static drx_status create_buffer(uint64_t size)
{
    drx_buffer *buffer;
    return drx_buffer_create(test_device(), DRX_DESC(drx_buffer_desc, .size = size), &buffer);
}

static drx_status create_texture(uint32_t x, uint32_t y, uint32_t z, uint32_t slices)
{
    drx_texture *texture;
    return drx_texture_create(test_device(),
                              DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32G32B32A32_FLOAT,
                                       .size = {x, y, z}, .slices = slices, .mips = DRX_ALL_MIPS),
                              &texture);
}

static void test_resources(void **state)
{
    const char *past = "exceeds the device's limit";
    assert_fails(create_buffer(drx_device_get_info(test_device())->max_buffer_bytes + 1),
                 DRX_UNSUPPORTED, past);
    assert_fails(create_buffer(UINT64_MAX), DRX_UNSUPPORTED, past);
    assert_fails(create_texture(UINT32_MAX, UINT32_MAX, UINT32_MAX, 0), DRX_UNSUPPORTED,
                 "width 4294967295 exceeds");
    /* Its bytes are a multiple of 2^64. */
    assert_fails(create_texture(1U << 31, 1U << 31, 0, 0), DRX_UNSUPPORTED, "width 2147483648");
    assert_fails(create_texture(1, 1, 0, UINT32_MAX), DRX_UNSUPPORTED, "slice count 4294967295");
    drx_device *device;
    assert_fails(
        drx_device_create(DRX_DESC(drx_device_desc, .print_bytes = (64 << 20) + 1), &device),
        DRX_INVALID_ARGUMENT, "print_bytes 67108865 exceeds");
}

static void test_ranges_whose_ends_wrap(void **state)
{
    const uint64_t far = UINT64_MAX - 3;
    const char *past = "pass its size";
    drx_buffer *buffer = test_buffer(NULL, 16);
    drx_list *list = test_list();
    uint32_t words[4] = {0};
    assert_fails(drx_buffer_write(buffer, far, words, 8), DRX_INVALID_ARGUMENT, past);
    assert_fails(drx_buffer_read(buffer, 8, words, far), DRX_INVALID_ARGUMENT, past);
    assert_fails(drx_list_fill(list, buffer, 8, far, 0), DRX_INVALID_ARGUMENT, past);
    assert_fails(drx_list_copy(list, buffer, far, buffer, 8, 8), DRX_INVALID_ARGUMENT, past);

    drx_texture *texture;
    assert_ok(drx_texture_create(
        test_device(), DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_UINT, .size = {4}),
        &texture));
    assert_fails(drx_list_copy_to_texture(list, texture, NULL, buffer, far, 0),
                 DRX_INVALID_ARGUMENT, past);
    assert_fails(
        drx_texture_read_region(
            texture, DRX_DESC(drx_region_desc, .origin = {UINT32_MAX}, .size = {2}), words, 8),
        DRX_INVALID_ARGUMENT, "4294967295");
    assert_fails(
        drx_list_clear_texture(list, texture, DRX_DESC(drx_clear_desc, .slice_count = UINT32_MAX)),
        DRX_INVALID_ARGUMENT, "past its last");
    drx_texture_release(texture);
    drx_list_release(list);
    drx_buffer_release(buffer);
}

static void test_dispatches(void **state)
{
    drx_kernel *kernel = test_hlsl("StructuredBuffer<uint> In; RWStructuredBuffer<uint> Out;" MAIN
                                   "{ Out[0] = In[0]; }");
    drx_buffer *buffer = test_buffer(NULL, 16);
    drx_list *list = test_list();
    drx_binding both[] = {{"In", .data = "abc", .size = 4}, {"Out", .buffer = buffer}};
    drx_dispatch_desc *desc =
        DRX_DESC(drx_dispatch_desc, .threads = {1, UINT32_MAX}, .bindings = both, 2, sizeof *both);
    assert_fails(drx_list_dispatch(list, kernel, desc), DRX_UNSUPPORTED,
                 "4294967295 groups in Y exceed");
    desc->threads[1] = 1;
    both[0].size = UINT64_MAX - 3;
    assert_fails(drx_list_dispatch(list, kernel, desc), DRX_UNSUPPORTED, "binds at most");
    both[0] = (drx_binding){"In", buffer, .offset = UINT64_MAX - 255, .size = 260};
    assert_fails(drx_list_dispatch(list, kernel, desc), DRX_INVALID_ARGUMENT, "pass its size");
    drx_list_release(list);
    drx_buffer_release(buffer);
    drx_kernel_release(kernel);
}

/* Each of these two takes the source. */
static drx_status compile(drx_language language, drx_target target)
{
    drx_shader *shader;
    drx_status status = drx_shader_compile(
        DRX_DESC(drx_shader_desc, .language = language, .target = target, .source = source.data,
                 .include_dirs = DRX_STRINGS(scratch_path("include"))),
        &shader);
    drx_shader_release(shader);
    drx_text_free(&source);
    return status;
}

static drx_status create_kernel(void)
{
    drx_kernel *kernel;
    drx_status status =
        drx_kernel_create(test_device(), DRX_DESC(drx_kernel_desc, .source = source.data), &kernel);
    drx_kernel_release(kernel);
    drx_text_free(&source);
    return status;
}

static void test_includes(void **state)
{
    scratch_file("include/self.h", "#include \"self.h\"\n#include \"self.h\"\n");
    add("#include \"self.h\"\n" MAIN "{}", 1);
    assert_fails(compile(DRX_LANGUAGE_HLSL, DRX_TARGET_SPIRV), DRX_COMPILE_ERROR,
                 "more than 64 deep");
    add("#version 460\n#include \"self.h\"\nvoid main() {}", 1);
    assert_fails(compile(DRX_LANGUAGE_GLSL, DRX_TARGET_SPIRV), DRX_COMPILE_ERROR,
                 "more than 100 deep");
    for (int i = 0; i < 210; i++) {
        char name[32], text[32];
        snprintf(name, sizeof name, "include/%d.h", i);
        snprintf(text, sizeof text, "#include \"%d.h\"\n", i + 1);
        scratch_file(name, text);
    }
    add("#include \"0.h\"\n" MAIN "{}", 1);
    assert_fails(compile(DRX_LANGUAGE_HLSL, DRX_TARGET_SPIRV), DRX_COMPILE_ERROR,
                 "nested too deeply");
}

/* A buffer of structures that nest `depth` deep, each with these members of the one below. */
static void add_nest(int depth, const char *members)
{
    add("struct S0 { uint a; };", 1);
    for (int i = 1; i < depth; i++)
        drx_text_printf(&source, "struct S%d { S%d %s; };\n", i, i - 1, members);
    drx_text_printf(&source, "RWStructuredBuffer<S%d> Out;" MAIN "{ Out[0]", depth - 1);
    add(".a", depth);
    add(" = 1; }", 1);
}

static void test_reflection(void **state)
{
    add_nest(64, "a");
    assert_ok(compile(DRX_LANGUAGE_HLSL, DRX_TARGET_SPIRV));
    add_nest(65, "a");
    assert_fails(compile(DRX_LANGUAGE_HLSL, DRX_TARGET_SPIRV), DRX_UNSUPPORTED, "64 structures");
    add_nest(65, "a");
    assert_fails(compile(DRX_LANGUAGE_HLSL, DRX_TARGET_DXIL), DRX_UNSUPPORTED, "64 structures");

    add("struct S0 { uint a; };", 1);
    for (int i = 1; i < 19; i++)
        drx_text_printf(&source, "struct S%d { S%d a, b; };\n", i, i - 1);
    add("layout(binding = 0) buffer Out { uint x; S18 s; }; void main() { x = 1; }", 1);
    assert_fails(compile(DRX_LANGUAGE_GLSL, DRX_TARGET_SPIRV), DRX_UNSUPPORTED, "262144 members");

    add("layout(binding = 0) buffer Out { uint x; uint a", 1);
    add("[1]", 65);
    add("; }; void main() { x = 1; }", 1);
    assert_fails(compile(DRX_LANGUAGE_GLSL, DRX_TARGET_SPIRV), DRX_UNSUPPORTED, "64 dimensions");
}

static void test_kernels(void **state)
{
    add("groupshared uint Shared[1 << 16]; RWStructuredBuffer<uint> Out;" MAIN
        "{ Shared[Out[0]] = 1; Out[1] = Shared[Out[2]]; }",
        1);
    assert_fails(create_kernel(), DRX_UNSUPPORTED, "bytes of groupshared memory");
    add("[numthreads(1024, 1024, 1)] void main() {}", 1);
    assert_fails(create_kernel(), DRX_COMPILE_ERROR, "[1..1024]");
    add(MAIN "{ printf(\"", 1);
    add("%u", 256);
    add("\"", 1);
    add(", 1u", 256);
    add("); }", 1);
    assert_fails(create_kernel(), DRX_UNSUPPORTED, "exceed 255 32-bit values");
}

static drx_status create_operator(const DML_OPERATOR_DESC *desc)
{
    drx_operator *op;
    drx_status status = drx_operator_create(desc, &op);
    drx_operator_release(op);
    return status;
}

static drx_status create_abs(uint32_t rank, const uint32_t *sizes, const uint32_t *strides,
                             uint64_t bytes)
{
    const DML_BUFFER_TENSOR_DESC layout = {
        DML_TENSOR_DATA_TYPE_FLOAT32, 0, rank, sizes, strides, bytes, 0};
    const DML_TENSOR_DESC x = {DML_TENSOR_TYPE_BUFFER, &layout};
    return create_operator(OPERATOR(ELEMENT_WISE_ABS, &x, &x, NULL));
}

static void test_tensors(void **state)
{
    const uint64_t most = 4ULL * UINT32_MAX;
    const uint32_t *huge = UINTS(1U << 31, 1U << 31, 4);
    assert_ok(create_abs(1, UINTS(UINT32_MAX), NULL, most));
    assert_fails(create_abs(9, UINTS(1, 1, 1, 1, 1, 1, 1, 1, 1), NULL, 4), DRX_INVALID_ARGUMENT,
                 "DimensionCount is 9; it must be from 1 to 8");
    assert_fails(create_abs(3, huge, NULL, most), DRX_INVALID_ARGUMENT, "limit is 2^32 - 1");
    assert_fails(create_abs(1, UINTS(2), UINTS(UINT32_MAX), most), DRX_INVALID_ARGUMENT,
                 "span 4294967296 elements");
    assert_fails(create_abs(1, UINTS(2), NULL, UINT64_MAX), DRX_INVALID_ARGUMENT,
                 "limit is 2^32 - 1");
    assert_int_equal(drx_tensor_bytes(DML_TENSOR_DATA_TYPE_UINT8, 3, huge, NULL), 0);
}

/* In 32 bits, each output would have the size that is given for it. */
static void test_output_sizes_that_wrap(void **state)
{
    const DML_TENSOR_DESC *x = &TENSOR(UINT8, 2)->desc;
    const DML_TENSOR_DESC *half = &TENSOR(UINT8, (1U << 31) + 1)->desc;
    const uint32_t *far = UINTS(1U << 31);
    assert_fails(create_operator(OPERATOR(TILE, x, x, 1, UINTS((1U << 31) + 1))),
                 DRX_INVALID_ARGUMENT, "TILE");
    assert_fails(create_operator(OPERATOR(JOIN, 2, (DML_TENSOR_DESC[]){*half, *half}, x, 0)),
                 DRX_INVALID_ARGUMENT, "JOIN");
    assert_fails(create_operator(OPERATOR(SPLIT, x, 2, (DML_TENSOR_DESC[]){*half, *half}, 0)),
                 DRX_INVALID_ARGUMENT, "SPLIT");
    assert_fails(
        create_operator(OPERATOR(PADDING, x, x, DML_PADDING_MODE_CONSTANT, 0, 1, far, far)),
        DRX_INVALID_ARGUMENT, "PADDING");
    assert_fails(create_operator(OPERATOR(SLICE, x, x, 1, UINTS(UINT32_MAX), UINTS(2), UINTS(1))),
                 DRX_INVALID_ARGUMENT, "SLICE");

    const DML_TENSOR_DESC *image = &TENSOR(FLOAT32, 1, 1, 2, 2)->desc;
    const DML_TENSOR_DESC *filter = &TENSOR(FLOAT32, 1, 1, 1, 1)->desc;
    const uint32_t *ones = UINTS(1, 1), *pads = UINTS(1U << 31, 0);
    assert_fails(create_operator(OPERATOR(MAX_POOLING, image, image, 2, ones, ones, pads, pads)),
                 DRX_INVALID_ARGUMENT, "MAX_POOLING");
    assert_fails(create_operator(OPERATOR(CONVOLUTION, image, filter, NULL, image,
                                          DML_CONVOLUTION_MODE_CROSS_CORRELATION,
                                          DML_CONVOLUTION_DIRECTION_FORWARD, 2, ones, ones, pads,
                                          pads, UINTS(0, 0), 1, NULL)),
                 DRX_INVALID_ARGUMENT, "CONVOLUTION");
    assert_fails(create_operator(OPERATOR(UPSAMPLE_2D, image, image, {(1U << 31) + 1, 1},
                                          DML_INTERPOLATION_MODE_LINEAR)),
                 DRX_INVALID_ARGUMENT, "UPSAMPLE_2D");
    assert_fails(create_operator(OPERATOR(DEPTH_TO_SPACE, image, image, 1U << 16)),
                 DRX_INVALID_ARGUMENT, "DEPTH_TO_SPACE");
}

static drx_status compile_graph(DML_GRAPH_DESC desc)
{
    drx_dispatchable *compiled;
    return drx_operator_graph_compile(test_device(), &desc, NULL, &compiled);
}

static void test_counts_in_descs(void **state)
{
    const DML_TENSOR_DESC *x = &TENSOR(UINT8, 2)->desc;
    assert_fails(create_operator(OPERATOR(JOIN, (1 << 20) + 1, x, x, 0)), DRX_INVALID_ARGUMENT,
                 "InputCount is 1048577; the limit is 1048576");
    const uint32_t past = (1 << 24) + 1;
    assert_fails(compile_graph((DML_GRAPH_DESC){.InputCount = past}), DRX_INVALID_ARGUMENT,
                 "InputCount is 16777217; it must be from 0 to 262144");
    assert_fails(compile_graph((DML_GRAPH_DESC){.OutputCount = past}), DRX_INVALID_ARGUMENT,
                 "OutputCount is 16777217");
    assert_fails(compile_graph((DML_GRAPH_DESC){.OutputCount = 1, .NodeCount = past}),
                 DRX_INVALID_ARGUMENT, "NodeCount is 16777217");
    /* Nothing is allocated for the greatest counts until all have been checked. */
    const DML_GRAPH_NODE_DESC node = {0};
    assert_fails(compile_graph((DML_GRAPH_DESC){.InputCount = 1 << 18,
                                                .OutputCount = 1 << 18,
                                                .NodeCount = 1,
                                                .Nodes = &node,
                                                .IntermediateEdgeCount = past}),
                 DRX_INVALID_ARGUMENT, "IntermediateEdgeCount is 16777217");
}

/* Takes the source. */
static drx_status link_graph(void)
{
    drx_work_graph *graph;
    drx_status status =
        drx_work_graph_create(NULL, DRX_DESC(drx_work_graph_desc, .source = source.data), &graph);
    drx_work_graph_release(graph);
    drx_text_free(&source);
    return status;
}

static void refuse_graph(const char *nodes, const char *error)
{
    add("struct R { uint x; }; struct Large { uint x[64]; };\n", 1);
    add(nodes, 1);
    assert_fails(link_graph(), DRX_COMPILE_ERROR, error);
}

#define GROUP(grid) ENTRY("broadcasting") "[NumThreads(1, 1, 1)] [NodeDispatchGrid(" grid ")] "

static void test_work_graphs(void **state)
{
    for (int i = 0; i < 32; i++)
        drx_text_printf(&source,
                        ENTRY("thread") "void N%d([MaxRecords(1)] EmptyNodeOutput N%d) {}\n", i,
                        i + 1);
    refuse_graph(ENTRY("thread") "void N32() {}", "depth 33");
    for (int i = 0; i < 256; i++)
        drx_text_printf(&source, ENTRY("thread") "[NodeShareInputOf(\"A\")] void N%d() {}\n", i);
    refuse_graph(ENTRY("thread") "void A() {}", "257 nodes that share its input");
    add(GROUP("1, 1, 1") "void A([MaxRecords(1)] [AllowSparseNodes] EmptyNodeOutput B", 1);
    for (int i = 0; i < 1024; i++)
        drx_text_printf(&source, ", [MaxRecords(1)] [AllowSparseNodes] EmptyNodeOutput B%d", i);
    add(") {}", 1);
    refuse_graph("", "1025 outputs");

    refuse_graph(GROUP("65536, 1, 1") "void A() {}", "65,535");
    refuse_graph(GROUP("4096, 4096, 1") "void A() {}", "16,777,215");
    refuse_graph(ENTRY("thread") "[NodeID(\"A\", 16777215)] void A() {}", "16777216 node slots");
#define SENDS(count, type) "void A([MaxRecords(" #count ")] [AllowSparseNodes] " type " B) {}"
    refuse_graph(GROUP("1, 1, 1") SENDS(257, "NodeOutput<R>"), "257 output records");
    refuse_graph(GROUP("1, 1, 1") SENDS(129, "NodeOutput<Large>"), "33024 bytes of output");
    refuse_graph(GROUP("1, 1, 1") SENDS(4194305, "EmptyNodeOutput"), "4194305 empty output");
    refuse_graph(ENTRY("thread") SENDS(9, "NodeOutput<R>"), "9 output records");
    refuse_graph(ENTRY("thread") SENDS(1, "NodeOutput<Large>"), "256 bytes of output");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_the_address_space_is_capped),
        TEST(test_resources),
        TEST(test_ranges_whose_ends_wrap),
        TEST(test_dispatches),
        TEST(test_includes),
        TEST(test_reflection),
        TEST(test_kernels),
        TEST(test_tensors),
        TEST(test_output_sizes_that_wrap),
        TEST(test_counts_in_descs),
        TEST(test_work_graphs),
    };
    return RUN_TESTS(tests);
}
