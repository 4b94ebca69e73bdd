/* What a node library says of its nodes, and what they become. It needs no device. Sizes and
 * offsets follow C's packing, as the work graphs specification says. */
#include "support/harness.h"

#include "base/text.h"
#include "graph/library.h"
#include "shader/spirv.h"

#include <pthread.h>

#define THREAD "[Shader(\"node\")] [NodeLaunch(\"thread\")] "
#define GRID "[Shader(\"node\")] [NodeMaxDispatchGrid(9, 9, 9)] [NumThreads(1, 1, 1)] "
#define COMPILE(library, ...)                                                                      \
    drx_node_library_compile(DRX_DESC(drx_shader_desc, __VA_ARGS__), library)

/* The least that the head of node_runtime.hlsli promises. */
static const char runtime[] =
    "#define DRX_GROUP_X 64\n#define DRX_GROUP_Y 1\n#define DRX_GROUP_Z 1\n"
    "struct drx_records { uint first, count; };\n"
    "static drx_records drx_input; static uint3 drx_group_id;\n"
    "uint drx_slot(drx_records r, uint i) { return r.first + i; }\n"
    "drx_records drx_take_thread(uint o, uint m, uint n) {\n"
    "  drx_records r = {drx_input.first, n}; if (o != 1) r.first = r.first / o; return r; }\n"
    "drx_records drx_take_group(uint o, uint m, uint n) { return drx_take_thread(o, m, n); }\n"
    "bool drx_is_valid(uint o, uint m) { return true; }\n"
    "uint drx_remaining_levels() { return 0; } bool drx_finished_sharing() { return true; }\n"
    "bool drx_begin(uint3 g, uint i) { drx_input.first = i; drx_input.count = 1; return true; }\n";

static drx_node_library *library_of(const char *source)
{
    drx_node_library *library;
    assert_ok(
        COMPILE(&library, .path = "g.hlsl", .source = source, .flags = DRX_SHADER_16BIT_TYPES));
    return library;
}

static drx_shader *lower(const drx_node_library *library, uint32_t node)
{
    drx_shader *shader;
    assert_ok(drx_node_library_lower(library, node, runtime, &shader));
    return shader;
}

static void assert_refused(const char *source, const char *part)
{
    drx_node_library *library;
    assert_fails(COMPILE(&library, .path = "g.hlsl", .source = source), DRX_COMPILE_ERROR, part);
    assert_null(library);
}

static const drx_resource_info *resource_named(const drx_shader *shader, const char *name)
{
    uint32_t i = 0;
    while (drx_shader_resource(shader, i) &&
           strcmp(drx_shader_resource(shader, i)->name, name) != 0)
        i++;
    assert_non_null(drx_shader_resource(shader, i));
    return drx_shader_resource(shader, i);
}

static unsigned count_ops(const drx_shader *shader, SpvOp opcode)
{
    uint64_t size = 0;
    const void *code = drx_shader_code(shader, &size);
    drx_spv module = {0};
    assert_ok(drx_spv_read(&module, code, size));
    unsigned count = 0;
    DRX_SPV_EACH (op, &module)
        count += op->opcode == opcode;
    drx_spv_free(&module);
    return count;
}

static void function_attributes_are_described(void **state)
{
    drx_node_library *library = library_of(
        "static const uint N = 3; groupshared uint G[5]; RWBuffer<uint> U;\n"
        "struct [NodeTrackRWInputSharing] R { uint a; uint16_t2 g : SV_DispatchGrid; };\n"
        "[shader(\"node\")] [nodelaunch(\"Broadcasting\")] [NodeId(\"Other\", N + 1)]\n"
        "[NODEMAXDISPATCHGRID(7, 8, 9)] [numthreads(2, N, 4)] [NodeMaxRecursionDepth(6)]\n"
        "[NodeLocalRootArgumentsTableIndex(5)] [NodeIsProgramEntry]\n"
        "void B(RWDispatchNodeInputRecord<R> i, uint t : SV_GroupIndex)\n"
        "{ G[t % 5] = t; GroupMemoryBarrierWithGroupSync(); U[t] = G[U[0]]; }\n"
        "[Shader(\"compute\")] [numthreads(1, 1, 1)] void main() {}\n"
        "[Shader(\"node\")] [NodeLaunch(\"coalescing\")] [NumThreads(8, 1, 1)]\n"
        "[NodeShareInputOf(\"X\", 2)] void A([MaxRecords(17)] EmptyNodeInput i) {}\n"
        "[Shader(\"node\")] [NodeDispatchGrid(2, 3, 4)] [NumThreads(1, 1, 1)] void C() {}\n");
    const drx_node_decl *b = drx_node_library_node(library, 0);
    assert_string_equal(b->function, "B");
    assert_string_equal(b->id.name, "Other");
    assert_string_equal(b->place.file, "g.hlsl");
    assert_true(b->place.line == 6 && b->place.column == 6 && b->id.index == 4);
    assert_true(b->launch == DRX_LAUNCH_BROADCASTING && b->is_entry && b->input_writable);
    assert_memory_equal(b->max_grid, ((uint32_t[]){7, 8, 9}), sizeof b->max_grid);
    assert_memory_equal(b->group_size, ((uint32_t[]){2, 3, 4}), sizeof b->group_size);
    assert_true(b->max_recursion_depth == 6 && b->local_arguments_index == 5 && !b->grid[0]);
    assert_true(b->groupshared_bytes == 20 && b->input.tracked && b->input.grid_offset == 4);
    assert_true(b->input.grid_components == 2 && b->input.grid_component_bytes == 2);

    const drx_node_decl *a = drx_node_library_node(library, 1);
    assert_string_equal(a->shares_input_of.name, "X");
    assert_true(a->shares_input_of.index == 2 && a->max_input_records == 17 && !a->is_entry);
    assert_true(a->has_input && !a->input.size && a->local_arguments_index == DRX_NO_INDEX);
    const drx_node_decl *c = drx_node_library_node(library, 2);
    assert_true(!c->has_input && c->grid[2] == 4 && !c->shares_input_of.name);
    assert_null(drx_node_library_node(library, 3));
    drx_shader_release(lower(library, 0));
    drx_node_library_release(library);
}

static void outputs_are_described(void **state)
{
    drx_node_library *library = library_of(
        "struct R { uint a; };\n" THREAD "void A(NodeOutput<R> first, ThreadNodeInputRecord<R> i,\n"
        "  [MaxRecords(5)] [NodeID(\"T\", 3)] [AllowSparseNodes] EmptyNodeOutput e,\n"
        "  [MaxRecordsSharedWith(e)] [NodeArraySize(7)] NodeOutputArray<R> some,\n"
        "  [MaxRecords(2)] [UnboundedSparseNodes] EmptyNodeOutputArray many) {}\n");
    const drx_node_decl *node = drx_node_library_node(library, 0);
    const drx_output_decl *out = node->outputs;
    assert_int_equal(node->output_count, 4);
    assert_string_equal(out[0].target.name, "first");
    assert_true(out[0].max_records == 1 && out[0].array_size == 1 && out[0].record.size == 4);
    assert_string_equal(out[1].name, "e");
    assert_string_equal(out[1].target.name, "T");
    assert_true(out[1].target.index == 3 && out[1].sparse && out[1].place.line == 3);
    assert_true(out[1].shared_with == DRX_NO_INDEX && !out[1].record.size && !out[1].is_array);
    assert_true(out[2].shared_with == 1 && !out[2].max_records && out[2].array_size == 7);
    assert_true(out[3].is_array && out[3].sparse && out[3].array_size == UINT32_MAX);
    drx_node_library_release(library);
}

static void records_have_c_packing_and_their_size_as_stride(void **state)
{
    static const struct {
        const char *members;
        uint32_t size, alignment, z_offset;
    } cases[] = {
        {"uint16_t z;", 4, 4, 0},
        {"half2 a; half z;", 8, 4, 4},
        {"uint16_t a; float3 z;", 16, 4, 4},
        {"uint a; double z; bool b;", 24, 8, 8},
        {"bool3 a; min16float z;", 16, 4, 12},
        {"uint a : 3; uint b : 29; uint c : 1; uint z;", 12, 4, 8},
        {"float2x3 a; row_major int3x2 b; float3 c[2]; uint z;", 76, 4, 72},
        {"float3x1 a; half2x2 b[2][2]; bool2x2 c; int64_t z;", 72, 8, 64},
        {"struct { double a; uint b; } s; uint z;", 24, 8, 16},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        drx_text source = {0};
        drx_text_printf(&source,
                        "struct R { %s };" THREAD
                        "void A(RWThreadNodeInputRecord<R> i) { i.Get().z += 1; }",
                        cases[i].members);
        drx_node_library *library = library_of(source.data);
        const drx_record_type *record = &drx_node_library_node(library, 0)->input;
        assert_int_equal(record->size, cases[i].size);
        assert_int_equal(record->alignment, cases[i].alignment);
        assert_string_equal(record->layout->type_name, "R");
        assert_int_equal(drx_member_find(record->layout, "z")->offset, cases[i].z_offset);
        drx_shader *shader = lower(library, 0);
        assert_true(drx_starts_with(drx_shader_resource(shader, 0)->name, DRX_RECORDS_PREFIX));
        assert_int_equal(drx_shader_resource(shader, 0)->stride, cases[i].size);
        drx_shader_release(shader);
        drx_node_library_release(library);
        drx_text_free(&source);
    }
}

static void inner_dispatch_grids_are_found(void **state)
{
    drx_node_library *library =
        library_of("struct Plain { uint g; }; struct In { uint a; uint2 g : SV_DispatchGrid; };\n"
                   "struct Nested { Plain p; In i; }; struct Heir : Nested { uint b; };\n"
                   "template <typename T> struct Of { double d; T g : SV_DispatchGrid; };\n"
                   "struct Outer { uint a; Of<uint16_t3> o; };\n"
                   "typedef struct { uint g, other; } Alike;\n"
                   "typedef struct { uint g : SV_DispatchGrid, h; } Typed;\n"
                   "struct Unnamed { Alike a; uint b; struct { uint g : SV_DispatchGrid, h; }; };\n"
                   "struct Aliased { Alike a; Typed t; };\n" GRID
                   "void A(DispatchNodeInputRecord<Nested> i) {}\n" GRID
                   "void B(DispatchNodeInputRecord<Heir> i) {}\n" GRID
                   "void C(DispatchNodeInputRecord<Outer> i) {}\n" GRID
                   "void D(DispatchNodeInputRecord<Unnamed> i) {}\n" GRID
                   "void E(DispatchNodeInputRecord<Aliased> i) {}\n");
    static const uint32_t expected[][3] = {{8, 2, 4}, {8, 2, 4}, {16, 3, 2}, {12, 1, 4}, {8, 1, 4}};
    for (uint32_t i = 0; i < 5; i++) {
        const drx_record_type *record = &drx_node_library_node(library, i)->input;
        assert_int_equal(record->grid_offset, expected[i][0]);
        assert_int_equal(record->grid_components, expected[i][1]);
        assert_int_equal(record->grid_component_bytes, expected[i][2]);
    }
    drx_node_library_release(library);
}

static void local_root_signatures_follow_their_associations(void **state)
{
    drx_node_library *library = library_of(
        "LocalRootSignature All = {\"SRV(t7)\"}, Idle = {\"UAV(u9)\"};\n"
        "SubobjectToExportsAssociation Default = {\"All\", \"\"};\n"
        "LocalRootSignature Own = {\"RootConstants(num32BitConstants = 3, b1, space = 2),\"\n"
        "  \"UAV(u4), DescriptorTable(SRV(t0)), CBV(b5)\"};\n"
        "SubobjectToExportsAssociation Link = {\"Own\", \"X;B\"};\n" THREAD "void A() {}\n" THREAD
        "void B() {}\n");
    const drx_node_decl *a = drx_node_library_node(library, 0);
    assert_true(a->local_count == 1 && a->locals->register_class == 't');
    static const drx_local_parameter expected[] = {{DRX_LOCAL_CONSTANTS, 'b', 1, 2, 0, 12},
                                                   {DRX_LOCAL_DESCRIPTOR, 'u', 4, 0, 16, 8},
                                                   {DRX_LOCAL_TABLE, 0, 0, 0, 24, 8},
                                                   {DRX_LOCAL_DESCRIPTOR, 'b', 5, 0, 32, 8}};
    const drx_node_decl *b = drx_node_library_node(library, 1);
    assert_int_equal(b->local_count, 4);
    for (size_t i = 0; i < 4; i++) {
        const drx_local_parameter *found = &b->locals[i], *wanted = &expected[i];
        assert_true(found->kind == wanted->kind && found->register_class == wanted->register_class);
        assert_int_equal(found->register_index, wanted->register_index);
        assert_int_equal(found->register_space, wanted->register_space);
        assert_true(found->offset == wanted->offset && found->size == wanted->size);
    }
    drx_shader_release(lower(library, 1));
    drx_node_library_release(library);
    assert_refused(
        "LocalRootSignature P = {\"SRV(t0)\"}; LocalRootSignature Q = {\"SRV(t1)\"};\n" THREAD
        "void A() {}",
        "g.hlsl:2:46: error: the local root signatures 'P' and 'Q' both apply");
}

static void resources_are_the_same_in_every_node(void **state)
{
    drx_node_library *library = library_of(
        "float First; RWBuffer<float> Loose; uint2 Second; RWBuffer<float> U : register(u3, "
        "space1);"
        "struct R { uint a; };\n" THREAD "void A(NodeOutput<R> B) { Loose[0] = First; }\n"
        "[Shader(\"node\")] [NodeLaunch(\"coalescing\")] [NumThreads(64, 1, 1)] [WaveSize(8, 32, "
        "16)]"
        "void B(GroupNodeInputRecords<R> i) { U[i[0].a] = Second.y; }\n");
    drx_shader *a = lower(library, 0), *b = lower(library, 1);
    for (int i = 0; i < 2; i++) {
        const drx_member_info *globals = resource_named(i ? b : a, "$Globals")->layout;
        assert_true(globals->member_count == 2 && drx_member_find(globals, "Second")->offset == 4);
        const drx_resource_info *u = resource_named(i ? b : a, "U");
        assert_true(u->register_class == 'u' && u->register_index == 3 && u->register_space == 1);
        assert_int_equal(resource_named(i ? b : a, "Loose")->register_class, 0);
    }
    assert_int_equal(resource_named(a, "Loose")->register_index,
                     resource_named(b, "Loose")->register_index);
    const drx_shader_info *info = drx_shader_get_info(b);
    assert_true(info->wave_size_min == 8 && info->wave_size_max == 32);
    assert_true(info->wave_size_preferred == 16 && !drx_shader_get_info(a)->wave_size_min);
    drx_shader_release(a);
    drx_shader_release(b);
    drx_node_library_release(library);
}

/* The stand-in runtime divides unless it sees that the output is number 1. */
static void a_thread_node_is_plain_loads_and_stores(void **state)
{
    drx_node_library *library = library_of(
        "struct R { uint a, b; }; RWBuffer<uint> U;\n"
        "template <typename T> ThreadNodeOutputRecords<T> take(NodeOutput<T> o)\n"
        "{ return o.GetThreadNodeOutputRecords(1); }\n" THREAD
        "void A(ThreadNodeInputRecord<R> i, EmptyNodeOutput e, NodeOutput<R> o) {\n"
        "  ThreadNodeOutputRecords<R> r = take(o); r.Get().a = i.Get().b; r[0].b = i.Get().a;\n"
        "  Barrier(ALL_MEMORY, DEVICE_SCOPE); Barrier(U, DEVICE_SCOPE); Barrier(r, 0);\n"
        "  r.OutputComplete(); }");
    drx_shader *shader = lower(library, 0);
    assert_int_equal(count_ops(shader, SpvOpLoad), 3); /* and SV_GroupIndex */
    assert_int_equal(count_ops(shader, SpvOpStore), 2);
    assert_int_equal(count_ops(shader, SpvOpMemoryBarrier), 2);
    assert_int_equal(count_ops(shader, SpvOpControlBarrier) + count_ops(shader, SpvOpUDiv), 0);
    assert_int_equal(count_ops(shader, SpvOpLabel), 1);
    drx_shader_release(shader);
    drx_node_library_release(library);
}

static drx_status serve(void *user, const char *path, const void **data, uint64_t *size)
{
    if (strcmp(path, "virtual/size.h") != 0)
        return DRX_NOT_FOUND;
    *data = user;
    *size = strlen(user);
    return DRX_OK;
}

static void the_desc_applies(void **state)
{
    drx_node_library *library;
    assert_ok(COMPILE(&library,
                      .source = "#include <size.h>\nstruct R { half a[A * B * C]; };" THREAD
                                "void N(ThreadNodeInputRecord<R> i) {}",
                      .defines = DRX_STRINGS("A=2"), .include_dirs = DRX_STRINGS("virtual"),
                      .arguments = DRX_STRINGS("-DB=3", "-T", "lib_6_8", "-enable-16bit-types",
                                               "-Zi", "-WX", "-fvk-u-shift", "10", "0"),
                      .include = serve, .include_user = "#define C 5"));
    assert_int_equal(drx_node_library_node(library, 0)->input.size, 60);
    assert_string_equal(drx_node_library_include(library, 0), "virtual/size.h");
    assert_null(drx_node_library_include(library, 1));
    drx_shader_release(lower(library, 0));
    drx_node_library_release(library);
    assert_ok(COMPILE(&library, .source = THREAD "void N() {}", .flags = DRX_SHADER_ISOLATE));
    drx_shader_release(lower(library, 0));
    drx_node_library_release(library);
    assert_fails(COMPILE(&library, .source = "", .profile = "lib_6_6"), DRX_INVALID_ARGUMENT,
                 "they need lib_6_8");
    assert_fails(COMPILE(&library, .source = "", .entry = "N"), DRX_INVALID_ARGUMENT, "'entry'");
    assert_fails(COMPILE(&library, .source = "", .path = "a.comp"), DRX_INVALID_ARGUMENT, "HLSL");
    assert_fails(COMPILE(&library, .source = "", .packing = DRX_PACKING_GL), DRX_INVALID_ARGUMENT,
                 "packing");
}

static void places_are_in_the_users_files(void **state)
{
    const char *header = scratch_file(
        "a fold\xC3\xA9r/nodes.h", "\xEF\xBB\xBF// A comment\r\nstruct R { float f; };\r\n" THREAD
                                   "\r\nvoid A(RWThreadNodeInputRecord<R> i) {\r\n"
                                   "  InterlockedCompareStoreFloatBitwise(i.Get().f, 0, 1); }");
    const char *path = scratch_file("a fold\xC3\xA9r/g.hlsl", "#include \"nodes.h\"\n\n" THREAD
                                                              "void B() { uint a = uint2(1, 2); }");
    drx_node_library *library;
    assert_ok(COMPILE(&library, .path = path));
    assert_string_equal(drx_node_library_node(library, 0)->place.file, header);
    assert_int_equal(drx_node_library_node(library, 0)->place.line, 4);
    assert_string_equal(drx_node_library_node(library, 1)->place.file, path);
    drx_shader_release(lower(library, 1));
    const char *warning = strstr(test_log(), "g.hlsl:3:");
    assert_true(warning && !strstr(warning + 1, "g.hlsl:3:") && !strstr(test_log(), "unsigned"));

    drx_shader *shader;
    assert_fails(drx_node_library_lower(library, 0, runtime, &shader), DRX_COMPILE_ERROR,
                 "r/nodes.h:5:3: error: InterlockedCompareStoreFloatBitwise");
    drx_node_library_release(library);
    assert_refused("\n" THREAD "void A() {\n  /* gap */   missing(); }", "g.hlsl:3:15: error");
}

static void what_cannot_be_lowered_is_refused_by_name(void **state)
{
    assert_refused(
        "struct R { uint a; };\ntemplate <typename T> uint f(T x) { return x[0].a; }\n"
        "[Shader(\"node\")] [NodeLaunch(\"coalescing\")] [NumThreads(1, 1, 1)]\n"
        "void A(RWGroupNodeInputRecords<R> i) { R r[1] = {1}; i[0].a = f(i) + f(r); }",
        "g.hlsl:2:44: error: this template's [] is used both on RWGroupNodeInputRecords");
    assert_refused(THREAD "void A() {\n  Barrier(ALL_MEMORY, GROUP_SYNC); }", "g.hlsl:2:");
    assert_refused("RWBuffer<uint> drx_state;" THREAD "void A() {}",
                   "g.hlsl:1:16: error: 'drx_state'");
    assert_refused("struct S { int2x2 m; }; StructuredBuffer<S> B;" THREAD "void A() {}",
                   "integer matrix 'm' by columns in 'B'");
}

static const char two_nodes[] =
    "struct R { uint a; };" THREAD "void A(NodeOutput<R> B) { ThreadNodeOutputRecords<R> o ="
    " B.GetThreadNodeOutputRecords(1); o.Get().a = 7; o.OutputComplete(); }" THREAD
    "void B(RWThreadNodeInputRecord<R> i) { i.Get().a++; }";

static void a_second_compile_runs_no_compiler(void **state)
{
    for (int round = 0; round < 2; round++) {
        size_t logged = strlen(test_log());
        drx_node_library *library = library_of(two_nodes);
        drx_shader_release(lower(library, 0));
        assert_int_equal(drx_node_library_node(library, 1)->input.layout->member_count, 1);
        drx_node_library_release(library);
        assert_int_equal(strstr(test_log() + logged, "compiling ") != NULL, round == 0);
    }
}

static void *lower_second(void *library)
{
    drx_shader *shader = NULL;
    drx_node_library_lower(library, 1, runtime, &shader);
    return shader;
}

static void threads_lower_one_library(void **state)
{
    drx_node_library *library;
    assert_ok(COMPILE(&library, .source = two_nodes, .flags = DRX_SHADER_NO_CACHE));
    drx_shader *own = lower(library, 1);
    drx_log_set(DRX_LOG_ERROR, NULL, NULL);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, lower_second, library), 0);
    for (size_t i = 0; i < 4; i++) {
        void *shader = NULL;
        assert_int_equal(pthread_join(threads[i], &shader), 0);
        assert_non_null(shader);
        assert_string_equal(drx_shader_get_compile_info(shader)->hash,
                            drx_shader_get_compile_info(own)->hash);
        drx_shader_release(shader);
    }
    test_watch_log();
    drx_shader_release(own);
    drx_node_library_release(library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(function_attributes_are_described),
        TEST(outputs_are_described),
        TEST(records_have_c_packing_and_their_size_as_stride),
        TEST(inner_dispatch_grids_are_found),
        TEST(local_root_signatures_follow_their_associations),
        TEST(resources_are_the_same_in_every_node),
        TEST(a_thread_node_is_plain_loads_and_stores),
        TEST(the_desc_applies),
        TEST(places_are_in_the_users_files),
        TEST(what_cannot_be_lowered_is_refused_by_name),
        TEST(a_second_compile_runs_no_compiler),
        TEST(threads_lower_one_library),
    };
    return RUN_TESTS(tests);
}
