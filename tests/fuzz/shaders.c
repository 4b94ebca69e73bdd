/* SPIR-V and cache entries. Neither needs a device. */
#include "fuzz.h"

#include "base/cache.h"
#include "graph/hlsl/runtime_data.h"
#include "graph/hlsl/tokens.h"
#include "shader/adapt.h"
#include "shader/backend.h"
#include "shader/bool_arguments.h"
#include "shader/container.h"
#include "shader/narrowing.h"
#include "shader/packing.h"
#include "shader/reconvergence.h"
#include "shader/root_signature.h"
#include "shader/shader.h"
#include "shader/specialize.h"
#include "shader/spirv_flow.h"

#include <string.h>

static drx_status has_feature(const void *context, const char *feature)
{
    return DRX_OK;
}

static void adapt(const drx_shader *shader, bool is_software)
{
    _Atomic uint32_t sites = 0;
    const drx_adaptation how = {
        .maximal_reconvergence = !is_software,
        .derivative_extension = "SPV_KHR_compute_shader_derivatives",
        .float_modes = {16 + 32 + 64, 16 + 32 + 64, is_software ? 0 : 32},
        .is_software = is_software,
        .zero_groupshared = true,
        .view_offsets = true,
        .unbounded_length = 8,
        .check_feature = has_feature,
        .print_sites = &sites,
        .print_words = 1024,
    };
    drx_adapted code = {0};
    drx_print_table prints = {0};
    drx_text text = {0};
    static const uint32_t values[DRX_PRINT_MAX_RECORD_WORDS] = {1, UINT32_MAX, 1U << 31};
    if (drx_shader_adapt(shader, &how, &code, &prints) == DRX_OK)
        for (size_t i = 0; i < prints.sites.count; i++)
            drx_print_format(&prints.sites.items[i], values, &text);
    drx_text_free(&text);
    drx_print_table_free(&prints);
    drx_arena_free(&code.arena);
}

static void use_shader(const drx_shader *shader)
{
    const char *json;
    EXPECT(drx_shader_reflection_json(shader, &json) == DRX_OK);
    drx_shader *form;
    if (drx_shader_kernel_form(shader, &form) != DRX_OK)
        return;
    drx_text signature = {0};
    drx_root_signature_read(form, &signature);
    drx_text_free(&signature);

    drx_arena arena = {0};
    const drx_constant_info *info = drx_shader_constant(shader, 0);
    if (info && info->scalar_bytes <= sizeof(uint64_t)) {
        const drx_constant constant = {info->name, &(uint64_t){3}, info->scalar_bytes};
        drx_shader_specialize(&form, &constant, 1, sizeof constant, &arena);
    }
    adapt(form, false);
    adapt(form, true);
    drx_shader_release(form);
    drx_arena_free(&arena);
}

static void compile(const drx_shader_desc *desc)
{
    drx_shader *shader;
    if (drx_shader_compile(desc, &shader) == DRX_OK)
        use_shader(shader);
    else
        EXPECT(!shader);
    drx_shader_release(shader);
}

/* What is asked of DXC's code before anything has validated it. */
static void inspect(const uint8_t *data, size_t size)
{
    drx_result result = {0};
    drx_text_append(&result.code, data, size);
    bool found;
    drx_narrowing_is_possible(&result.code, &found);
    drx_waves_may_have_moved(&result.code, &found);
    EXPECT(drx_packing_in_doubt(&result, false, &found) == DRX_OK);
    drx_packing_is_disjoint((const uint32_t *)result.code.data, size / sizeof(uint32_t));
    drx_spv module = {0};
    if (drx_spv_read(&module, data, size) == DRX_OK) {
        drx_calls_hide_early_return(&module);
        drx_has_bool_arguments(&module);
        drx_retype_arguments(&module);
    }
    drx_spv_free(&module);
    drx_result_free(&result);
}

void fuzz_spirv(const uint8_t *data, size_t size)
{
    if (!size)
        return;
    inspect(data, size);
    compile(DRX_DESC(drx_shader_desc, .path = "input.spv", .source = data, .source_size = size));
}

static const drx_text *planted;
static size_t planted_count;

void fuzz_plant(const drx_text *entries, size_t count)
{
    planted = entries;
    planted_count = count;
}

bool ORIGINAL(drx_cache_get)(drx_hash key, drx_text *value);

/* An entry's hash would turn every changed one into a miss, and hide the readers behind it. */
bool REPLACEMENT(drx_cache_get)(drx_hash key, drx_text *value) /* NOLINT(misc-use-internal-*) */
{
    if (!planted_count)
        return ORIGINAL(drx_cache_get)(key, value);
    drx_text_append(value, planted->data, planted->size);
    fuzz_plant(planted + 1, planted_count - 1);
    return true;
}

static void read_runtime_data(const drx_text *code)
{
    const drx_text data = drx_container_runtime_data(code);
    for (drx_rdat_table table = DRX_RDAT_FUNCTIONS; table <= DRX_RDAT_NODES; table++) {
        for (uint32_t row = 0; row < DRX_MIN(drx_rdat_rows(&data, table), 8); row++) {
            uint32_t field = drx_rdat_field(&data, table, row, row);
            EXPECT(strlen(drx_rdat_string(&data, field)) <= data.size);
            EXPECT(drx_rdat_bytes(&data, field, drx_rdat_item(&data, field, 0)).size <= data.size);
        }
    }
}

/* Node lowering keeps its preprocessed source and its syntax tree in the cache. */
static void read_text(const char *text)
{
    drx_tokens tokens = {0};
    drx_text out = {0};
    EXPECT(drx_tokens_read(text, &tokens) == DRX_OK);
    drx_token_file(drx_token_at(&tokens, DRX_NOWHERE), &out);
    drx_tokens_write(&tokens, &out);
    drx_syntax_tree tree = {0};
    EXPECT(drx_syntax_read(text, text, &tree));
    EXPECT(!tree.count || tree.items[0].size == tree.count);
    drx_free(tree.items);
    drx_text_free(&out);
    drx_tokens_free(&tokens);
}

void fuzz_cache(const uint8_t *data, size_t size)
{
    drx_result result = {0};
    if (drx_result_read(data, size, &result)) {
        /* With its includes it would be stale, and the compiler would run. */
        drx_result entry = result;
        entry.includes.count = 0;
        drx_text bytes = {0};
        drx_result_write(&entry, &bytes);
        EXPECT(bytes.size <= size && memcmp(bytes.data, data, bytes.size) == 0);
        fuzz_plant(&bytes, 1);
        bool is_dxil = drx_container_check(&result.code);
        compile(DRX_DESC(drx_shader_desc, .path = "input.hlsl", .source = "",
                         .target = is_dxil ? DRX_TARGET_DXIL : DRX_TARGET_SPIRV));
        fuzz_plant(NULL, 0);
        drx_text_free(&bytes);
        read_runtime_data(&result.code);
        read_text(drx_text_string(&result.code));
        if (result.reflection.size)
            drx_packing_adopt(&(drx_request){.name = "input.hlsl"}, &result.reflection, &result);
    }
    drx_result_free(&result);
}
