/* One form for both targets. Expected values are read off the sources. */
#include "shader/reflect.h"
#include "shaders.h"

#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>

static const drx_target targets[] = {DRX_TARGET_SPIRV, DRX_TARGET_DXIL};

static drx_shader *build(const char *source, const char *profile, drx_target target)
{
    need_dxc();
    return compile(SHADER(.source = source, .profile = profile, .target = target));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* As sorted words such as "TEXCOORD3:f2", with a * for each that is per primitive. */
static void check_parameters(const drx_entry_info *entry, bool inputs, const char *expected)
{
    char words[32][48];
    uint32_t count = inputs ? entry->input_count : entry->output_count;
    assert_true(count <= DRX_COUNT(words));
    for (uint32_t i = 0; i < count; i++) {
        const drx_parameter_info *p = (inputs ? drx_entry_input : drx_entry_output)(entry, i);
        snprintf(words[i], sizeof words[i], "%s%s%u:%c%u%s", p->name, p->semantic,
                 p->semantic_index, "-fiub"[p->scalar], p->components, p->per_primitive ? "*" : "");
        assert_int_equal(p->system_value, !strncmp(words[i], "SV_", 3) || words[i][0] == 'g');
    }
    assert_null((inputs ? drx_entry_input : drx_entry_output)(entry, count));
    qsort(words, count, sizeof words[0], by_text);
    drx_text all = {0};
    for (uint32_t i = 0; i < count; i++)
        drx_text_printf(&all, "%s%s", i ? " " : "", words[i]);
    assert_string_equal(drx_text_string(&all), expected);
    drx_text_free(&all);
}

#define VERTEX "struct V { float4 p : SV_Position; float2 uv : UV1; };\n"
#define PATCH "struct P { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };\n"

static void every_stage_lists_its_parameters(void **state)
{
    static const struct {
        const char *profile;
        drx_stage stage;
        const char *source, *inputs, *outputs;
    } cases[] = {
        {"vs_6_0", DRX_STAGE_VERTEX,
         "float4 main(float3 p : POSITION, int2 n : N4, uint id : SV_VertexID,\n"
         "    out float2 c[2] : TEXCOORD3, out float2 d : SV_ClipDistance) : SV_Position\n"
         "{ c[0] = c[1] = d = n + id; return p.xyzz; }",
         "N4:i2 POSITION0:f3 SV_VERTEXID0:u1",
         "SV_CLIPDISTANCE0:f2 SV_POSITION0:f4 TEXCOORD3:f2 TEXCOORD4:f2"},
        {"ps_6_0", DRX_STAGE_PIXEL,
         VERTEX "uint2 main(V v, bool f : SV_IsFrontFace, out float d : SV_Depth) : SV_Target1\n"
                "{ d = v.p.z + f; return v.uv; }",
         "SV_ISFRONTFACE0:u1 SV_POSITION0:f4 UV1:f2", "SV_DEPTH0:f1 SV_TARGET1:u2"},
        {"gs_6_0", DRX_STAGE_GEOMETRY,
         VERTEX "[maxvertexcount(1)] void main(triangle V v[3], inout PointStream<V> s)\n"
                "{ s.Append(v[1]); }",
         "SV_POSITION0:f4 UV1:f2", "SV_POSITION0:f4 UV1:f2"},
        {"hs_6_0", DRX_STAGE_HULL,
         VERTEX PATCH "P constants() { return (P)1; }\n"
                      "[domain(\"tri\")] [partitioning(\"integer\")] [outputcontrolpoints(3)]\n"
                      "[outputtopology(\"triangle_cw\")] [patchconstantfunc(\"constants\")]\n"
                      "V main(InputPatch<V, 3> v, uint i : SV_OutputControlPointID)\n"
                      "{ return v[i]; }",
         "SV_POSITION0:f4 UV1:f2",
         "SV_INSIDETESSFACTOR0:f1* SV_POSITION0:f4 SV_TESSFACTOR0:f1* SV_TESSFACTOR1:f1* "
         "SV_TESSFACTOR2:f1* UV1:f2"},
        {"ds_6_0", DRX_STAGE_DOMAIN,
         VERTEX PATCH "[domain(\"tri\")] float4 main(P p, float3 w : SV_DomainLocation,\n"
                      "    const OutputPatch<V, 3> v) : SV_Position\n"
                      "{ return v[0].p * w.x * p.i * p.e[0] * v[1].uv.x; }",
         "SV_INSIDETESSFACTOR0:f1* SV_POSITION0:f4 SV_TESSFACTOR0:f1* SV_TESSFACTOR1:f1* "
         "SV_TESSFACTOR2:f1* UV1:f2",
         "SV_POSITION0:f4"},
        {"ms_6_5", DRX_STAGE_MESH,
         VERTEX "struct F { uint id : FACE; };\n"
                "[numthreads(3, 2, 1)] [outputtopology(\"triangle\")]\n"
                "void main(uint i : SV_GroupIndex, out vertices V v[3], out indices uint3 t[1],\n"
                "    out primitives F f[1])\n"
                "{ SetMeshOutputCounts(3, 1); v[i] = (V)1; t[0] = uint3(0, 1, 2); f[0].id = i; }",
         "", "FACE0:u1* SV_POSITION0:f4 UV1:f2"},
        {"as_6_5", DRX_STAGE_AMPLIFICATION,
         "struct L { uint n; }; groupshared L l;\n"
         "[numthreads(3, 2, 1)] void main(uint i : SV_GroupIndex)\n"
         "{ l.n = i; DispatchMesh(1, 1, 1, l); }",
         "", ""},
    };
    for (size_t i = 0; i < DRX_COUNT(cases) * 2; i++) {
        drx_shader *shader = build(cases[i / 2].source, cases[i / 2].profile, targets[i % 2]);
        const drx_entry_info *entry = drx_shader_entry(shader, 0);
        assert_null(drx_shader_entry(shader, 1));
        assert_string_equal(entry->name, "main");
        assert_int_equal(entry->stage, cases[i / 2].stage);
        assert_int_equal(drx_shader_get_info(shader)->stage, entry->stage);
        assert_int_equal(entry->group_size[1], entry->stage >= DRX_STAGE_MESH ? 2 : 0);
        assert_int_equal(entry->groupshared_bytes, entry->stage == DRX_STAGE_AMPLIFICATION ? 4 : 0);
        check_parameters(entry, true, cases[i / 2].inputs);
        check_parameters(entry, false, cases[i / 2].outputs);
        drx_shader_release(shader);
    }
}

static const char resources[] =
    "struct tri { float3 p; float w[2][3]; };\n"
    "cbuffer Frame : register(b1, space2) { float time; row_major float2x3 m; tri t; };\n"
    "ConstantBuffer<tri> many[2] : register(b4);\n"
    "Texture2DArray<uint2> layers[3] : register(t5); TextureCube sky : register(t0);\n"
    "Texture2DMS<int> samples[] : register(t0, space1); SamplerState smooth : register(s2);\n"
    "Buffer<float3> typed : register(t1); ByteAddressBuffer raw : register(t2);\n"
    "RWTexture3D<float> volume : register(u3); AppendStructuredBuffer<tri> queue : register(u0);\n"
    "groupshared float3 a[10]; groupshared uint b; groupshared float idle[9];\n"
    "[WaveSize(32)] [numthreads(8, 4, 2)] void main(uint i : SV_GroupIndex) {\n"
    "    a[i] = time + layers[i][(uint3)0].x + sky.SampleLevel(smooth, (float3)1, 0).x;\n"
    "    InterlockedAdd(b, samples[i].Load((int2)0, 0) + typed[0].x + raw.Load(0));\n"
    "    GroupMemoryBarrierWithGroupSync();\n"
    "    volume[a[b]] = many[1].p.x; queue.Append(t); }\n";

static void resources_are_described_alike(void **state)
{
    static const drx_resource_info expected[] = {
        {"Frame", DRX_RESOURCE_CONSTANT_BUFFER, false, 'b', 1, 2, .array_size = 1, .size = 148},
        {"many", DRX_RESOURCE_CONSTANT_BUFFER, false, 'b', 4, .array_size = 2, .size = 100},
        {"layers", DRX_RESOURCE_TEXTURE, false, 't', 5, .array_size = 3, .scalar = DRX_SCALAR_UINT,
         .components = 2, .dimension = DRX_DIMENSION_2D, .layered = true},
        {"sky", DRX_RESOURCE_TEXTURE, false, 't', 0, .array_size = 1, .scalar = DRX_SCALAR_FLOAT,
         .components = 4, .dimension = DRX_DIMENSION_CUBE},
        {"samples", DRX_RESOURCE_TEXTURE, false, 't', 0, 1, .scalar = DRX_SCALAR_INT,
         .components = 1, .dimension = DRX_DIMENSION_2D, .multisampled = true},
        {"smooth", DRX_RESOURCE_SAMPLER, false, 's', 2, .array_size = 1},
        {"typed", DRX_RESOURCE_TYPED_BUFFER, false, 't', 1, .array_size = 1,
         .scalar = DRX_SCALAR_FLOAT, .components = 3},
        {"raw", DRX_RESOURCE_RAW_BUFFER, false, 't', 2, .array_size = 1, .stride = 4},
        {"volume", DRX_RESOURCE_TEXTURE, true, 'u', 3, .array_size = 1, .scalar = DRX_SCALAR_FLOAT,
         .components = 1, .dimension = DRX_DIMENSION_3D},
        {"queue", DRX_RESOURCE_STRUCTURED_BUFFER, true, 'u', 0, .array_size = 1, .stride = 36,
         .has_counter = true},
    };
    for (size_t t = 0; t < DRX_COUNT(targets); t++) {
        drx_shader *shader = build(resources, "cs_6_6", targets[t]);
        for (size_t i = 0; i < DRX_COUNT(expected); i++) {
            const drx_resource_info *want = &expected[i], *got = resource(shader, want->name);
#define SAME(field) (got->field == want->field)
            if (!(SAME(kind) && SAME(writable) && SAME(register_class) && SAME(register_index) &&
                  SAME(register_space) && SAME(array_size) && SAME(size) && SAME(stride) &&
                  SAME(scalar) && SAME(components) && SAME(dimension) && SAME(layered) &&
                  SAME(multisampled) && SAME(has_counter)))
                fail_msg("'%s' is not as declared for target %zu", got->name, t);
        }
        const drx_shader_info *info = drx_shader_get_info(shader);
        assert_memory_equal(info->group_size, ((uint32_t[]){8, 4, 2}), sizeof info->group_size);
        assert_int_equal(info->groupshared_bytes, 10 * 12 + 4);
        drx_shader_release(shader);
    }
}

static void members_are_described_alike(void **state)
{
    for (size_t t = 0; t < DRX_COUNT(targets); t++) {
        drx_shader *shader = build(resources, "cs_6_6", targets[t]);
        const drx_member_info *frame = resource(shader, "Frame")->layout;
        const drx_member_info *m = drx_member_find(frame, "m"), *tri = drx_member_child(frame, 2);
        assert_string_equal(m->type_name, "float2x3");
        assert_true(m->shape == DRX_SHAPE_MATRIX && m->row_major && m->matrix_stride == 16);
        assert_true(m->rows == 2 && m->columns == 3 && m->offset == 16 && m->size == 28);
        assert_string_equal(tri->type_name, "tri");
        assert_int_equal(tri->offset, 48);
        const drx_member_info *w = drx_member_find(tri, "w");
        assert_true(w->array_rank == 2 && w->array_sizes[0] == 2 && w->array_sizes[1] == 3);
        assert_true(w->offset == 16 && w->array_stride == 16 && w->size == 84);
        w = drx_member_find(resource(shader, "queue")->layout, "w");
        assert_true(w->offset == 12 && w->array_stride == 4 && w->size == 24);
        assert_string_equal(resource(shader, "many")->layout->type_name, "tri");
        assert_null(drx_member_child(frame, 3));
        assert_null(drx_member_find(frame, "w"));
        assert_null(resource(shader, "raw")->layout);
        drx_shader_release(shader);
    }
}

static void dxil_has_wave_sizes(void **state)
{
    static const struct {
        const char *source, *profile;
        uint32_t min, max, preferred;
    } cases[] = {
        {EMPTY_HLSL, "cs_6_6", 0, 0, 0},
        {"[WaveSize(32)]" EMPTY_HLSL, "cs_6_6", 32, 32, 0},
        {"[WaveSize(16)]" EMPTY_HLSL, "cs_6_8", 16, 16, 0},
        {"[WaveSize(8, 64, 32)]" EMPTY_HLSL, "cs_6_8", 8, 64, 32},
    };
    for (size_t i = 0; i < DRX_COUNT(cases); i++) {
        drx_shader *shader = build(cases[i].source, cases[i].profile, DRX_TARGET_DXIL);
        assert_int_equal(drx_shader_get_info(shader)->wave_size_min, cases[i].min);
        assert_int_equal(drx_shader_get_info(shader)->wave_size_max, cases[i].max);
        assert_int_equal(drx_shader_entry(shader, 0)->wave_size_preferred, cases[i].preferred);
        drx_shader_release(shader);
    }
}

static const drx_entry_info *entry_named(const drx_shader *shader, const char *name)
{
    for (uint32_t i = 0; drx_shader_entry(shader, i); i++)
        if (strcmp(drx_shader_entry(shader, i)->name, name) == 0)
            return drx_shader_entry(shader, i);
    fail_msg("no entry point is named '%s'", name);
    return NULL;
}

static void a_library_lists_its_entry_points(void **state)
{
    const char *source =
        "cbuffer C { float k; }; RWStructuredBuffer<float> o : register(u2);\n"
        "groupshared float a[8], b[100]; struct Hit { float t; };\n"
        "[shader(\"compute\")] [numthreads(8, 1, 1)] void small(uint i : SV_GroupIndex)\n"
        "{ a[i] = k; GroupMemoryBarrierWithGroupSync(); o[i] = a[7 - i]; }\n"
        "[shader(\"compute\")] [numthreads(100, 1, 1)] void large(uint i : SV_GroupIndex)\n"
        "{ b[i] = i; GroupMemoryBarrierWithGroupSync(); o[i] = b[99 - i]; }\n"
        "[shader(\"miss\")] void missed(inout Hit hit) { hit.t = k; }\n"
        "[shader(\"vertex\")] float4 place(float4 p : P) : SV_Position { return p * k; }\n";
    for (size_t t = 0; t < DRX_COUNT(targets); t++) {
        drx_shader *shader = build(source, "lib_6_6", targets[t]);
        const drx_shader_info *info = drx_shader_get_info(shader);
        assert_int_equal(info->stage, DRX_STAGE_LIBRARY);
        assert_string_equal(info->entry, "");
        assert_int_equal(info->entry_count, 4);
        assert_int_equal(info->resource_count, 2);
        assert_int_equal(entry_named(shader, "small")->groupshared_bytes, 32);
        assert_int_equal(entry_named(shader, "large")->groupshared_bytes, 400);
        assert_int_equal(entry_named(shader, "large")->group_size[0], 100);
        assert_int_equal(entry_named(shader, "missed")->stage, DRX_STAGE_MISS);
        check_parameters(entry_named(shader, "place"), true, "P0:f4");
        assert_non_null(drx_member_find(resource(shader, "C")->layout, "k"));
        assert_int_equal(resource(shader, "C")->register_class, 0);
        assert_int_equal(resource(shader, "o")->register_index, 2);
        assert_true(resource(shader, "o")->access & DRX_ACCESS_WRITE);
        drx_shader_release(shader);
    }
}

static void dxil_has_nodes(void **state)
{
    drx_shader *shader = build("[Shader(\"node\")] [NodeLaunch(\"broadcasting\")]\n"
                               "[NodeDispatchGrid(1, 1, 1)] [NumThreads(4, 2, 1)] void first() {}",
                               "lib_6_8", DRX_TARGET_DXIL);
    assert_int_equal(entry_named(shader, "first")->stage, DRX_STAGE_NODE);
    assert_int_equal(entry_named(shader, "first")->group_size[1], 2);
    drx_shader_release(shader);
}

static void glsl_keeps_its_own_terms(void **state)
{
    drx_shader *shader = compile(
        SHADER(.language = DRX_LANGUAGE_GLSL, .stage = DRX_STAGE_PIXEL,
               .source = "#version 460\n"
                         "layout(push_constant) uniform Push { float k; mat2x3 m; } push;\n"
                         "buffer B { layout(row_major) mat2x3 r; vec2 rest[]; };\n"
                         "uniform sampler2D photo;\n"
                         "layout(location = 2) in vec2 uv; layout(location = 1) out uvec4 color;\n"
                         "void main() { color = uvec4(texture(photo, uv) * gl_FragCoord.x *\n"
                         "    push.k * rest[0].x); }\n"));
    const drx_member_info *m = drx_member_find(drx_shader_get_info(shader)->push_constants, "m");
    assert_true(m->offset == 16 && m->columns == 2 && m->rows == 3 && !m->row_major);
    assert_true(m->matrix_stride == 16 && m->size == 28);
    const drx_member_info *block = resource(shader, "B")->layout;
    m = drx_member_find(block, "r");
    assert_true(m->row_major && m->matrix_stride == 8 && m->size == 24);
    m = drx_member_find(block, "rest");
    assert_true(m->offset == 24 && m->array_sizes[0] == 0 && m->array_stride == 8 && !m->size);
    assert_true(resource(shader, "photo")->has_sampler);
    check_parameters(drx_shader_entry(shader, 0), true, "gl_FragCoord0:f4 uv0:f2");
    assert_int_equal(drx_entry_output(drx_shader_entry(shader, 0), 0)->location, 1);
    drx_shader_release(shader);
}

static json_object *parse(const drx_shader *shader)
{
    const char *text = NULL;
    assert_ok(drx_shader_reflection_json(shader, &text));
    json_object *json = json_tokener_parse(text);
    assert_non_null(json);
    return json;
}

static void check_json(json_object *json, const char *path, const char *expected)
{
    json_object *value = NULL;
    assert_int_equal(json_pointer_get(json, path, &value), 0);
    assert_string_equal(json_object_get_string(value), expected);
}

static void json_holds_it_all_and_survives_the_cache(void **state)
{
    need_dxc();
    const char *name = "a \"b\"\tc\xC3\xA9.hlsl";
    const char *source = "cbuffer C : register(b3) { float a; float2x3 m[2]; };\n"
                         "float4 main(float2 uv : UV2) : SV_Target { return a * uv.x; }\n";
    for (size_t i = 0; i < DRX_COUNT(targets) * 2; i++) {
        drx_shader *shader = compile(
            SHADER(.path = name, .source = source, .profile = "ps_6_0", .target = targets[i / 2]));
        assert_int_equal(drx_shader_get_compile_info(shader)->cached, i % 2);
        json_object *json = parse(shader);
        check_json(json, "/name", name);
        check_json(json, "/target", i / 2 ? "dxil" : "spirv");
        check_json(json, "/entryPoints/0/stage", "pixel");
        check_json(json, "/entryPoints/0/inputs/0/semantic", "UV");
        check_json(json, "/entryPoints/0/inputs/0/semanticIndex", "2");
        check_json(json, "/resources/0/register", "3");
        check_json(json, "/resources/0/layout/members/1/type", "float2x3");
        check_json(json, "/resources/0/layout/members/1/arraySizes/0", "2");
        check_json(json, "/resources/0/layout/members/1/arrayStride", "48");
        check_json(json, "/resources/0/layout/members/1/rowMajor", "false");
        json_object_put(json);
        drx_shader_release(shader);
    }
    const char *text = "";
    assert_fails(drx_shader_reflection_json(NULL, &text), DRX_INVALID_ARGUMENT, "'shader' is NULL");
    assert_null(text);
}

static void flags_leave_dxil_reflection_alone(void **state)
{
    need_dxc();
    const char *const *flags[] = {DRX_STRINGS("-Qstrip_reflect"), DRX_STRINGS("-Zi"),
                                  DRX_STRINGS("-Od"), DRX_STRINGS("-Vd")};
    for (size_t i = 0; i < DRX_COUNT(flags); i++) {
        drx_shader *shader =
            compile(SHADER(.source = resources, .target = DRX_TARGET_DXIL, .arguments = flags[i]));
        assert_int_equal(drx_member_find(resource(shader, "Frame")->layout, "t")->offset, 48);
        assert_int_equal(drx_shader_get_info(shader)->groupshared_bytes, 10 * 12 + 4);
        drx_shader_release(shader);
    }
}

static void stored_values_out_of_range_are_refused(void **state)
{
    const size_t places[] = {
        offsetof(drx_resource, info.scalar), offsetof(drx_resource, info.dimension),
        offsetof(drx_resource, info.writable), offsetof(drx_resource, compared)};
    drx_resource one = {.info.name = "One"};
    drx_text bytes = {0};
    assert_ok(drx_reflection_write(&(drx_reflection){.resources = {&one, 1, 1}}, &bytes));
    char *stored = bytes.data + bytes.size - sizeof "One" - sizeof one;
    for (size_t i = 0; i < DRX_COUNT(places); i++) {
        drx_reflection damaged = {0}, sound = {0};
        stored[places[i]] = 5;
        assert_fails(drx_reflection_read(&bytes, &damaged), DRX_INTERNAL_ERROR, "is damaged");
        stored[places[i]] = 1;
        assert_ok(drx_reflection_read(&bytes, &sound));
        drx_reflection_free(&damaged);
        drx_reflection_free(&sound);
    }
    drx_text_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_stage_lists_its_parameters),  TEST(resources_are_described_alike),
        TEST(members_are_described_alike),       TEST(dxil_has_wave_sizes),
        TEST(a_library_lists_its_entry_points),  TEST(dxil_has_nodes),
        TEST(glsl_keeps_its_own_terms),          TEST(json_holds_it_all_and_survives_the_cache),
        TEST(flags_leave_dxil_reflection_alone), TEST(stored_values_out_of_range_are_refused),
    };
    return RUN_TESTS(tests);
}
