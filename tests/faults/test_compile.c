/* Faults while compiling, and while opening a device. */
#include "faults/sweep.h"

#include <string.h>

static const drx_shader_desc *wanted;

/* Whatever a fault leaves of the cache, the result is that of the first round, which has none. */
static drx_status compile(objects *made)
{
    static struct {
        char hash[33];
        uint32_t resources, diagnostics;
        const drx_shader_desc *desc;
    } first;
    STEP(drx_shader_compile(wanted, &made->shader));
    const drx_compile_info *info = drx_shader_get_compile_info(made->shader);
    uint32_t resources = drx_shader_get_info(made->shader)->resource_count;
    if (first.desc != wanted) {
        memcpy(first.hash, info->hash, sizeof first.hash);
        first.resources = resources;
        first.diagnostics = info->diagnostic_count;
        first.desc = wanted;
    }
    assert_string_equal(info->hash, first.hash);
    assert_int_equal(resources, first.resources);
    assert_int_equal(info->diagnostic_count, first.diagnostics);
    assert_int_equal(info->include_count, 1);
    return DRX_OK;
}

static drx_status compile_and_store(objects *made)
{
    (void)drx_cache_clear();
    return compile(made);
}

static void sweep_compile(drx_shader_desc *desc, scenario *run)
{
    wanted = desc;
    sweep(&(sweep_desc){.run = run, .no_device = true});
}

static const char *hlsl_file(void)
{
    scratch_file("scale.hlsli", "cbuffer Frame { float scale; float2 shift; };\n");
    return scratch_file("a.hlsl", "#include \"scale.hlsli\"\n"
                                  "RWStructuredBuffer<float> Out;\n"
                                  "[numthreads(N, 1, 1)] void main(uint i : SV_DispatchThreadID)\n"
                                  "{ float cut = shift; Out[i] = scale * cut + (int)i % 3; }\n");
}

#define SWEEP_COMPILE(run, ...)                                                                    \
    static drx_shader_desc desc;                                                                   \
    desc = *DRX_DESC(drx_shader_desc, .defines = DRX_STRINGS("N=4"), __VA_ARGS__);                 \
    sweep_compile(&desc, run)

static void hlsl_to_spirv(void **state)
{
    SWEEP_COMPILE(compile, .path = hlsl_file(), .flags = DRX_SHADER_NO_CACHE);
}

static void hlsl_to_dxil(void **state)
{
    SWEEP_COMPILE(compile, .path = hlsl_file(), .target = DRX_TARGET_DXIL,
                  .flags = DRX_SHADER_NO_CACHE);
}

static void hlsl_from_the_cache(void **state)
{
    SWEEP_COMPILE(compile, .path = hlsl_file());
}

static void hlsl_in_the_helper(void **state)
{
    SWEEP_COMPILE(compile, .path = hlsl_file(), .flags = DRX_SHADER_NO_CACHE | DRX_SHADER_ISOLATE);
}

static void glsl_into_the_cache(void **state)
{
    scratch_file("out.glsl", "layout(binding = 0) buffer Out { uint values[]; };\n");
    const char *path = scratch_file("a.comp", "#include \"out.glsl\"\n"
                                              "layout(local_size_x = N) in;\n"
                                              "void main() { values[0] = 1; }\n");
    SWEEP_COMPILE(compile_and_store, .path = path);
}

static drx_status open_device(objects *made)
{
    STEP(drx_device_create(NULL, &made->device));
    STEP(drx_buffer_create(made->device, DRX_DESC(drx_buffer_desc, .size = 4), made->buffers));
    return DRX_OK;
}

static void opening_a_device(void **state)
{
    sweep(&(sweep_desc){.run = open_device, .no_device = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(hlsl_to_spirv),      TEST(hlsl_to_dxil),        TEST(hlsl_from_the_cache),
        TEST(hlsl_in_the_helper), TEST(glsl_into_the_cache), TEST(opening_a_device),
    };
    return RUN_TESTS(tests);
}
