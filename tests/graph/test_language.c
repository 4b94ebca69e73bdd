/* The language of node shaders, run. Each expected value is worked out from its source. */
#include "graph/graphs.h"

#include "base/text.h"

#define OUT "RWStructuredBuffer<uint> Out;\n"
#define NODE "[Shader(\"node\")] "
#define THREAD NODE "[NodeLaunch(\"thread\")] "
#define COALESCING NODE "[NodeLaunch(\"coalescing\")] [NumThreads(1, 1, 1)] "

typedef struct program {
    const char *source;
    const char *const *arguments;
    const void *record;  /* for the entry, which runs once */
    drx_binding binding; /* besides Out, if it has a name */
} program;

static drx_status create(const program *given, drx_work_graph **graph)
{
    drx_node_library *library;
    assert_ok(drx_node_library_compile(
        DRX_DESC(drx_shader_desc, .source = given->source, .arguments = given->arguments),
        &library));
    drx_status status = drx_work_graph_create(
        test_device(), DRX_DESC(drx_work_graph_desc, .libraries = &library, .library_count = 1),
        graph);
    drx_node_library_release(library);
    return status;
}

static void check(const program *given, const uint32_t *expected, size_t size)
{
    drx_work_graph *graph;
    assert_ok(create(given, &graph));
    check_graph(graph,
                DRX_DESC(drx_graph_run_desc, .bindings = &given->binding,
                         .binding_count = given->binding.name != NULL,
                         DRX_INPUTS({.count = 1, .records = given->record})),
                expected, size);
    drx_work_graph_release(graph);
}

/* Out starts as zeros, and ends as the array `expected`. */
#define assert_gives(expected, ...)                                                                \
    check(&(program){.source = __VA_ARGS__}, expected, sizeof(expected))

static void system_values_have_their_declared_width(void **state)
{
    /* The last thread of the last group of a 2x3x2 grid of 2x2x3 threads. */
    static const uint32_t expected[] = {3, 5, 1, 2, 1, 1, 1, 2, 11, 144};
    assert_gives(expected,
                 OUT "namespace ids { struct Base { uint3 group : sv_groupid; };\n"
                     "struct Inner { uint index : SV_GroupIndex; };\n"
                     "struct All : Base { Inner inner; uint3 thread : SV_GroupThreadID; }; }\n"
                     "[Shader(\"node\")] [NodeDispatchGrid(2, 3, 2)] [NumThreads(2, 2, 3)]\n"
                     "void A(const uint2 id : SV_DispatchThreadID, ids::All s) {\n"
                     "  uint v[] = {id, s.group, s.thread, s.inner.index};\n"
                     "  for (int i = 0; i < 9; i++) InterlockedMax(Out[i], v[i]);\n"
                     "  InterlockedAdd(Out[9], 1); }");
}

static void records_are_lvalues(void **state)
{
    static const uint32_t record[] = {10, 1, 2, 3, 0, 0};
    static const uint32_t expected[] = {27, 3, 7, 1, 4, 5, 1, 27};
    assert_gives(
        expected,
        OUT "struct R { uint a; uint3 v; uint list[2]; void twice() { a *= 2; }\n"
            "  uint sum() { return v.x + v.y + v.z; } };\n"
            "void bump(inout uint x) { x++; } void set(out uint x) { x = 5; }\n" THREAD
            "void A(RWThreadNodeInputRecord<R> i, [MaxRecords(2)] NodeOutput<R> B) {\n"
            "  i.Get().a += 2; (i).Get().twice(); bump(i.Get().a); InterlockedAdd(i.Get().a, 2);\n"
            "  i.Get().v.zx = i.Get().v.xz; i.Get().v[1] += 5; set(i.Get().list[i.Get().v.z]);\n"
            "  ThreadNodeOutputRecords<R> o = B.GetThreadNodeOutputRecords(2);\n"
            "  uint n = 0; o[0] = i.Get(); o[n++].list[0] += 4; Out[6] = n;\n"
            "  o.Get(1) = o[o[0].v.z - 1]; o[1].list[1] = 0; o.OutputComplete(); }\n" THREAD
            "void B(const ThreadNodeInputRecord<R> i) { R r = i.Get();\n"
            "  if (!r.list[1]) { Out[7] = i.Get().sum() + 16; return; }\n"
            "  uint v[] = {r}; for (int k = 0; k < 6; k++) Out[k] = v[k]; }",
        .record = record);
}

static const char handles[] =
    OUT "namespace n { struct R { uint a; };\n"
        "  typedef ThreadNodeOutputRecords<R> Records;\n"
        "  Records take(NodeOutput<R> o) { return o.GetThreadNodeOutputRecords(1); }\n"
        "  void put(inout Records r, uint a) { Records copy = r; copy[0].a = a; } }\n"
        "NodeOutput<n::R> pick(NodeOutputArray<n::R> all, uint i) { return all[i]; }\n"
        "#define EMIT(o, value) { n::Records r = n::take(o); \\\n"
        "  n::put(r, value); r.OutputComplete(); }\n" NODE
        "[NodeDispatchGrid(1, 1, 1)] [NumThreads(4, 1, 1)]\n"
        "void A(uint t : SV_GroupIndex,\n"
        "  [MaxRecords(8)] [NodeArraySize(3)] [AllowSparseNodes] NodeOutputArray<n::R> B,\n"
        "  [MaxRecords(9)] [NodeArraySize(1)] EmptyNodeOutputArray C) {\n"
        "  EMIT(pick(B, t % 2), 10 + t) EMIT(B[0], 100)\n"
        "  C[0].ThreadIncrementOutputCount(t); C[0].GroupIncrementOutputCount(3);\n"
        "  if (t < 3) Out[3 + t] = B[t].IsValid() + 2 * C[0].IsValid(); }\n" THREAD
        "[NodeID(\"B\", 0)] void B0(ThreadNodeInputRecord<n::R> i)\n"
        "{ InterlockedAdd(Out[0], i.Get().a); }\n" COALESCING
        "void C([MaxRecords(4)] EmptyNodeInput i) { InterlockedAdd(Out[2], i.Count()); }\n" THREAD
        "[NodeID(\"B\", 1)] void B1(ThreadNodeInputRecord<n::R> i)\n"
        "{ InterlockedAdd(Out[1], i.Get().a); }\n";
static const uint32_t handles_give[] = {10 + 12 + 400, 11 + 13, 6 + 3, 3, 3, 2};

static void handles_are_copied_passed_and_returned(void **state)
{
    assert_gives(handles_give, handles);
}

static void output_records_need_no_variable(void **state)
{
    const uint32_t expected[] = {7, 1};
    assert_gives(expected,
                 OUT "namespace n { struct R { uint a; }; }\n" THREAD
                     "void A(NodeOutput<n::R> B, [NodeArraySize(1)] NodeOutputArray<\n"
                     "    n::R> C) {\n"
                     "  B.GetThreadNodeOutputRecords(1).Get().a = 7;\n"
                     "  C[0].GetGroupNodeOutputRecords(1).OutputComplete(); }\n" THREAD
                     "void B(ThreadNodeInputRecord<n::R> r) { Out[0] = r.Get().a; }" THREAD
                     "void C(ThreadNodeInputRecord<n::R> r) { Out[1]++; }");
}

/* DXC 1.8.2405 crashes on records that are thrown away. */
static void a_crash_of_the_compiler_is_an_error(void **state)
{
    const char *source =
        "struct R { uint a; };" THREAD
        "void A([AllowSparseNodes] NodeOutput<R> B) { B.GetThreadNodeOutputRecords(1); }";
    drx_work_graph *graph;
    assert_fails(
        drx_work_graph_create(
            NULL, DRX_DESC(drx_work_graph_desc, .path = "g.hlsl", .source = source), &graph),
        DRX_COMPILE_ERROR, "g.hlsl: error: DXC crashed");
}

static void older_language_versions_work(void **state)
{
    assert_gives(handles_give, handles, DRX_STRINGS("-HV", "2016"));
    /* Before 2021, && works on vectors and evaluates both sides. */
    static const uint16_t record[] = {1, 0, 7, 0};
    static const uint32_t expected[] = {1, 0, 8};
    assert_gives(expected,
                 OUT "struct R { uint16_t3 v; };" THREAD "void A(RWThreadNodeInputRecord<R> i) {\n"
                     "  bool2 b = i.Get().v.xy && true; bool c = b.y && (i.Get().v.z += 1);\n"
                     "  Out[0] = b.x; Out[1] = b.y; Out[2] = i.Get().v.z; }",
                 DRX_STRINGS("-HV", "2018", "-enable-16bit-types"), record);
}

static void templates_serve_several_record_types(void **state)
{
    static const uint32_t expected[] = {5 + 6, 7 + 8, 2 * 9 + 1};
    assert_gives(
        expected,
        OUT "template <typename T> void emit(NodeOutput<T> o, uint a) {\n"
            "  ThreadNodeOutputRecords<T> r = o.GetThreadNodeOutputRecords(2);\n"
            "  r[0].a[0] = a; r.Get(1).a[0] = a + 1; r.OutputComplete(); }\n"
            "template <typename H> struct Reader { uint at(H h, uint i) { return h[i].a[0]; } };\n"
            "template <typename H> uint total(H h) { Reader<H> r; uint s = 0;\n"
            "  for (uint i = 0; i < h.Count(); i++) s += r.at(h, i); return s; }\n"
            "template <typename T, int N> struct W { T a[N]; };\n"
            "typedef W<uint16_t, 3> Odd;\n"
            "struct Self { uint a; void send(NodeOutput<Self> o)\n"
            "  { ThreadNodeOutputRecords<Self> r = o.GetThreadNodeOutputRecords(1);\n"
            "    r.Get().a = 2 * a; r.OutputComplete(); } };\n"
            "uint kind(NodeOutput<Odd> o) { return 0; }\n"
            "uint kind(NodeOutput<Self> o) { return 1; }\n" THREAD
            "void A([MaxRecords(2)] NodeOutput<W<uint64_t, 2> > B,\n"
            "  [MaxRecords(2)] NodeOutput<Odd> C, NodeOutput<Self> D)\n"
            "{ emit(B, 5); emit(C, 7); Self s = {9}; s.send(D); Out[2] = kind(C) + kind(D); "
            "}\n" COALESCING "void B([MaxRecords(2)] GroupNodeInputRecords<W<uint64_t, 2> > i)\n"
            "{ InterlockedAdd(Out[0], total(i)); }\n" COALESCING
            "void C([MaxRecords(2)] RWGroupNodeInputRecords<Odd> i)\n"
            "{ InterlockedAdd(Out[1], total(i)); }\n" THREAD
            "void D(ThreadNodeInputRecord<Self> i) { Out[2] += i.Get().a; }",
        DRX_STRINGS("-enable-16bit-types"));
}

static void strings_and_characters_are_numbers(void **state)
{
    static const uint32_t expected[] = {7, 'a', '"', '\n', '\\', ']', 1, 0, 1};
    assert_gives(
        expected,
        OUT "template <typename T, int N> int length(T s[N]) { return N - 1; }\n"
            "template <typename T> uint code(T c) { return c == 'a' ? 97 : c == '\"' ? 34 :\n"
            "  c == '\\n' ? 10 : c == '\\\\' ? 92 : c == ']' ? 93 : c == '\\xE9'; }\n"
            "#define S \"a\\\"\\n\" \"\\\\]\\xE9'\"\n" THREAD "void A() { Out[0] = length(S);\n"
            "  for (int i = 0; i < 7; i++) Out[1 + i] = code(S[i]); Out[8] = length(\"x\"); }");
}

static void nodes_print(void **state)
{
    static const uint32_t record = 42, expected[] = {1};
    assert_gives(expected,
                 OUT "struct R { uint a; };" THREAD "void A(ThreadNodeInputRecord<R> i)\n"
                     "{ if (i.Get().a) printf(\"drx_a [%u]\", i.Get().a); Out[0] = 1; }",
                 .record = &record);
    assert_non_null(strstr(test_log(), "drx_a [42]"));
}

static void barriers_order_every_kind_of_memory(void **state)
{
    /* Each step reads what the thread at the other end of the group wrote. */
    static const uint32_t expected[] = {63 + 3, 64 * 63 / 2 + 64 * 4};
    static const uint32_t record[64] = {0};
    assert_gives(
        expected,
        OUT "struct R { uint v[64]; }; struct S { uint v; }; groupshared uint G[64];\n"
            "template <typename T> void sync(T o) { Barrier(o, GROUP_SYNC | GROUP_SCOPE); }\n"
            "struct Own { uint Barrier(uint a, uint b) { return a + b; } };\n" NODE
            "[NodeDispatchGrid(1, 1, 1)] [NumThreads(64, 1, 1)]\n"
            "void A(globallycoherent RWDispatchNodeInputRecord<R> i,\n"
            "  uint t : SV_GroupIndex, [MaxRecords(64)] NodeOutput<S> B) {\n"
            "  G[t] = t; Barrier(GROUP_SHARED_MEMORY, GROUP_SYNC | GROUP_SCOPE);\n"
            "  i.Get().v[t] = G[63 - t] + 1; Barrier(i, DEVICE_SCOPE); Barrier(0, GROUP_SYNC);\n"
            "  GroupNodeOutputRecords<S> o = B.GetGroupNodeOutputRecords(64);\n"
            "  o[t].v = i.Get().v[63 - t] + 1; sync(o);\n"
            "  Own own; uint v = own.Barrier(o[63 - t].v, 1); sync(NODE_OUTPUT_MEMORY);\n"
            "  if (t == 0) Out[0] = v; Barrier(Out, GROUP_SYNC | DEVICE_SCOPE);\n"
            "  o[t].v = v + Out[0] - 65; o.OutputComplete(); }\n" THREAD
            "void B(ThreadNodeInputRecord<S> i) { if (i.Get().v % 3) Barrier(UAV_MEMORY,\n"
            "  DEVICE_SCOPE); InterlockedAdd(Out[1], i.Get().v); }",
        .record = record);
}

static void groups_share_a_record(void **state)
{
    static const uint32_t expected[] = {5 * 6, 1};
    assert_gives(
        expected,
        OUT "struct [NodeTrackRWInputSharing] R { uint sum; };\n"
            "typedef RWDispatchNodeInputRecord<R> In;\n"
            "bool last(globallycoherent In i) { return i.FinishedCrossGroupSharing(); }\n" THREAD
            "void A(NodeOutput<R> B) { ThreadNodeOutputRecords<R> o =\n"
            "  B.GetThreadNodeOutputRecords(1); o.Get().sum = 0; o.OutputComplete(); }\n" NODE
            "[NodeDispatchGrid(5, 1, 1)] [NumThreads(4, 1, 1)]\n"
            "void B(globallycoherent RWDispatchNodeInputRecord<R> i,\n"
            "  uint t : SV_GroupIndex) { InterlockedAdd(i.Get().sum, t);\n"
            "  Barrier(i, DEVICE_SCOPE | GROUP_SYNC); if (!last(i) || t) return;\n"
            "  Out[0] = i.Get().sum; InterlockedAdd(Out[1], 1); }");
}

static void recursion_counts_its_levels(void **state)
{
    static const uint32_t expected[] = {8, 4, 2, 1};
    assert_gives(expected, OUT "uint left() { return GetRemainingRecursionLevels(); }\n" THREAD
                               "[NodeMaxRecursionDepth(3)] [NodeIsProgramEntry]\n"
                               "void A([MaxRecords(2)] [NodeID(\"A\")] EmptyNodeOutput self) {\n"
                               "  InterlockedAdd(Out[left()], 1);\n"
                               "  self.ThreadIncrementOutputCount(self.IsValid() ? 2 : 0); }");
}

static void records_arrive_as_c_lays_them_out(void **state)
{
    static const struct {
        uint16_t h;
        double d;
        uint32_t yes, bits;
        float columns[3][2];
        int32_t rows[2][2];
        uint16_t grid[2];
    } record = {3, 2.5, 7, 5 | 9 << 3, {{1, 2}, {3, 4}, {5, 6}}, {{1, 2}, {3, 4}}, {2, 3}};
    static const uint32_t expected[] = {3, 5, 1, 5, 10, 5, 2, 2, 6, 4};
    assert_gives(
        expected,
        OUT "struct Size { uint16_t2 g : SV_DispatchGrid; };\n"
            "struct R { uint16_t h; double d; bool yes; uint low : 3; uint high : 7; float2x3 m;\n"
            "  row_major int2x2 n; Size size; };\n"
            "struct Inner { R r; int2x3 k; };\n" THREAD
            "void A(ThreadNodeInputRecord<R> i, NodeOutput<Inner> B) {\n"
            "  ThreadNodeOutputRecords<Inner> o = B.GetThreadNodeOutputRecords(1);\n"
            "  o.Get().r = i.Get(); o.Get().r.high += 1; o.Get().k = int2x3(1, 2, 3, 4, 5, 6);\n"
            "  o.OutputComplete(); }\n"
            "[Shader(\"node\")] [NodeMaxDispatchGrid(4, 4, 1)] [NumThreads(1, 1, 1)]\n"
            "void B(DispatchNodeInputRecord<Inner> i) { R r = i.Get().r;\n"
            "  uint v[] = {r.h, r.d * 2, r.yes, r.low, i.Get().r.high, r.m[0][2], r.m._21,\n"
            "    i.Get().r.n[0][1]};\n"
            "  for (int k = 0; k < 8; k++) Out[k] = v[k];\n"
            "  InterlockedAdd(Out[8], 1); Out[9] = i.Get().k[1][0]; }",
        DRX_STRINGS("-enable-16bit-types"), &record);
}

static void inherited_members_are_read_and_written(void **state)
{
    static const uint32_t expected[] = {3 * 11, 3 * 5, 3 * 2, 3 * 1};
    assert_gives(
        expected,
        OUT "struct Base { uint a; uint grid : SV_DispatchGrid; uint next() { return a + 1; } };\n"
            "struct R : Base { float2x2 m; bool2 b; };\n"
            "void fill(inout R r) { r.m = float2x2(1, 2, 3, 4); r.b = false; }\n" THREAD
            "void A(NodeOutput<R> B) { ThreadNodeOutputRecords<R> o =\n"
            "  B.GetThreadNodeOutputRecords(1); fill(o.Get()); o.Get().a = 10; o[0].grid = 3;\n"
            "  o.Get().m[1][0] += 2; o.Get().b.y = true; o.OutputComplete(); }\n"
            "[Shader(\"node\")] [NodeMaxDispatchGrid(4, 1, 1)] [NumThreads(1, 1, 1)]\n"
            "void B(DispatchNodeInputRecord<R> i) { InterlockedAdd(Out[0], i.Get().next());\n"
            "  InterlockedAdd(Out[1], uint(i.Get().m._21));\n"
            "  InterlockedAdd(Out[2], uint(i.Get().m[0].y));\n"
            "  InterlockedAdd(Out[3], uint(i.Get().b.y && !i.Get().b.x)); }");
}

static void bools_pass_by_reference(void **state)
{
    static const uint32_t record[] = {7, 0, 0, 0, 9, 0}, expected[] = {0, 1, 1, 1, 1, 2, 1};
    assert_gives(
        expected,
        OUT "struct S { bool on; uint n; };\n"
            "struct R { bool a; bool2 v; bool list[1]; S s; void flip() { a = !a; } };\n"
            "void set(out bool b) { b = true; } void clear(out S s) { s = (S)0; }\n"
            "uint change(inout R r) { R old = r; r.v = old.a; if (!old.s.on) return 0;\n"
            "  clear(r.s); r.s.on = old.v.x == false; r.s.n = 2; return old.s.on; }\n" THREAD
            "void A(RWThreadNodeInputRecord<R> i) { Out[6] = change(i.Get()); i.Get().flip();\n"
            "  set(i.Get().list[0]); R r = i.Get(); Out[0] = r.a; Out[1] = r.v.x;\n"
            "  Out[2] = r.v.y; Out[3] = r.list[0]; Out[4] = r.s.on; Out[5] = r.s.n; }",
        .record = record);
}

static void an_entry_cannot_take_integer_columns(void **state)
{
    drx_work_graph *graph;
    const program given = {.source = "struct R { int2x3 m; };" THREAD
                                     "void A(ThreadNodeInputRecord<R> i) {}"};
    assert_fails(create(&given, &graph), DRX_COMPILE_ERROR, "'m'");
}

static void the_users_names_are_their_own(void **state)
{
    static const uint32_t record[] = {1, 2}, expected[] = {1 + 2 + 3 + 4 + 5 + 6 + 7};
    assert_gives(expected,
                 OUT "#define first 3\n#define uint3 uint2\n"
                     "struct drx_records { uint count, Get; }; static uint drx_input = 4;\n"
                     "static const uint DRX_NONE = 5, MaxRecords = 0; uint main() { return 6; }\n"
                     "struct Box { uint Get() { return 7; } };\n" THREAD
                     "void drx_main(ThreadNodeInputRecord<drx_records> drx_index) { Box ref;\n"
                     "  Out[MaxRecords] = drx_index.Get().count + drx_index.Get().Get + first +\n"
                     "    drx_input + DRX_NONE + main() + ref.Get(); }",
                 .record = record);
}

static void a_node_is_also_a_function(void **state)
{
    static const uint32_t expected[] = {2 * (0 + 1 + 2)};
    assert_gives(expected,
                 OUT NODE "[NodeDispatchGrid(1, 1, 1)] [NumThreads(3, 1, 1)]\n"
                          "void B(uint t : SV_GroupIndex) { InterlockedAdd(Out[0], t); }\n" NODE
                          "[NodeDispatchGrid(1, 1, 1)] [NumThreads(3, 1, 1)]\n"
                          "void A(uint t : SV_GroupIndex, EmptyNodeOutput B)\n"
                          "{ ::B(t); B.GroupIncrementOutputCount(1); }");
}

static void a_global_root_signature_gives_static_samplers(void **state)
{
    static const float texels[] = {10, 30};
    static const uint32_t expected[] = {20, 30};
    drx_texture *texture;
    assert_ok(
        drx_texture_create(test_device(),
                           DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_FLOAT,
                                    .size = {2, 1}, .data = texels, .data_size = sizeof texels),
                           &texture));
    assert_gives(expected,
                 OUT
                 "Texture2D<float> T; SamplerState Smooth : register(s0), Near : register(s1);\n"
                 "#define LINEAR \"StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_LINEAR)\"\n"
                 "GlobalRootSignature G = {\"UAV(u0), DescriptorTable(SRV(t0)),\" LINEAR};\n"
                 "LocalRootSignature L = {\"StaticSampler(s1, filter = "
                 "FILTER_MIN_MAG_MIP_POINT)\"};\n" THREAD
                 "void A() { Out[0] = round(T.SampleLevel(Smooth, 0.5, 0));\n"
                 "  Out[1] = T.SampleLevel(Near, 0.6, 0); }",
                 .binding = {"T", .texture = texture});
    drx_texture_release(texture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(system_values_have_their_declared_width),
        TEST(records_are_lvalues),
        TEST(handles_are_copied_passed_and_returned),
        TEST(output_records_need_no_variable),
        TEST(a_crash_of_the_compiler_is_an_error),
        TEST(older_language_versions_work),
        TEST(templates_serve_several_record_types),
        TEST(strings_and_characters_are_numbers),
        TEST(nodes_print),
        TEST(barriers_order_every_kind_of_memory),
        TEST(groups_share_a_record),
        TEST(recursion_counts_its_levels),
        TEST(records_arrive_as_c_lays_them_out),
        TEST(inherited_members_are_read_and_written),
        TEST(bools_pass_by_reference),
        TEST(an_entry_cannot_take_integer_columns),
        TEST(the_users_names_are_their_own),
        TEST(a_node_is_also_a_function),
        TEST(a_global_root_signature_gives_static_samplers),
    };
    return RUN_TESTS(tests);
}
