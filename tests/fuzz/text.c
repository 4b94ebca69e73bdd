/* The smaller readers of text. An input's fields are a reader's name, its text and, for some, a
 * second one. */
#include "fuzz.h"

#include "gpu/sampler.h"
#include "ml/tune/costs.h"
#include "shader/dxc.h"
#include "shader/dxc_amend.h"
#include "shader/dxil.h"
#include "shader/half_texels.h"
#include "shader/matrix_operators.h"
#include "shader/narrowing.h"
#include "shader/outputs.h"
#include "shader/packing.h"
#include "shader/places.h"
#include "shader/root_signature.h"
#include "shader/source_text.h"
#include "shader/syntax_tree.h"
#include "shader/wave_size.h"

#include <math.h>

enum { NAME, TEXT, SECOND, FIELD_COUNT };

static const uint32_t empty_module[] = {SpvMagicNumber, 0x10600, 0, 1, 0};

/* Where set, it stands in for a shader's root signature, or for DXC's disassembly. */
static const char *planted;

drx_status ORIGINAL(drx_root_signature_read)(const drx_shader *shader, drx_text *text);
drx_status ORIGINAL(drx_listing_read)(const char *text, drx_listing *listing);

/* NOLINTBEGIN(misc-use-internal-linkage) */
drx_status REPLACEMENT(drx_root_signature_read)(const drx_shader *shader, drx_text *text)
{
    if (!planted)
        return ORIGINAL(drx_root_signature_read)(shader, text);
    drx_text_puts(text, planted);
    return DRX_OK;
}

drx_status REPLACEMENT(drx_listing_read)(const char *text, drx_listing *listing)
{
    return ORIGINAL(drx_listing_read)(planted ? planted : text, listing);
}
/* NOLINTEND(misc-use-internal-linkage) */

static bool read_table(const drx_text *text, drx_costs *costs, drx_text *printed)
{
    const drx_device_info device = {.name = "invented", .driver = "none"};
    drx_text foreign = {0};
    memset(costs, 0, sizeof *costs);
    bool ok = drx_costs_read(text->data, text->size, "input", DRX_TUNING_MEASURED, costs,
                             &foreign) == DRX_OK;
    if (ok)
        drx_costs_print(costs, &device, drx_text_string(&foreign), printed);
    drx_text_free(&foreign);
    return ok;
}

static void read_tuning(const drx_text *fields)
{
    static drx_costs costs;
    drx_text first = {0}, second = {0};
    if (read_table(&fields[TEXT], &costs, &first)) {
        for (uint32_t i = 0; i < costs.count; i++)
            EXPECT(isfinite(drx_cost_row_ns(&costs.rows[i], 2.5, 1e6)));
        /* What `drx tune` writes back must be read as it was. */
        EXPECT(read_table(&first, &costs, &second));
        EXPECT(strcmp(first.data, second.data) == 0);
        drx_costs_fill(&costs, drx_costs_generic());
    } else {
        EXPECT(costs.count == 0);
    }
    drx_text_free(&first);
    drx_text_free(&second);
}

static const drx_shader *sampling_shader(void)
{
    static drx_shader *shader;
    if (!shader)
        shader = fuzz_shader("resources.hlsl");
    return shader;
}

static void read_samplers(const drx_text *fields)
{
    const drx_shader *shader = sampling_shader();
    drx_sampler **samplers;
    planted = fields[TEXT].data;
    drx_static_samplers_create(fuzz_device(), shader, &samplers);
    planted = NULL;
    drx_static_samplers_free(shader, samplers);
}

/* HLSL before DXC has seen it: its encoding, Unity's pragmas, includes and declarations. The second
 * text is an entry point's or a resource's name. */
static void read_source(const drx_text *fields)
{
    const char *name = drx_text_string(&fields[SECOND]);
    drx_request request;
    drx_request_make(DRX_DESC(drx_shader_desc, .path = "input.compute", .source = fields[TEXT].data,
                              .source_size = fields[TEXT].size, .entry = *name ? name : NULL,
                              .defines = DRX_STRINGS("FAST", "SIZE=4")),
                     &request);
    drx_text skeleton = {0}, widened = {0};
    drx_source_skeleton(&request.source, &skeleton);
    EXPECT(skeleton.size <= request.source.size);
    drx_widen_half_texels(skeleton.data, &widened);
    drx_packing_has_odd_matrix(skeleton.data);
    drx_declaration_find(skeleton.data, name, &(drx_place){0});
    drx_include_graph graph = {0};
    EXPECT(drx_include_graph_add(&graph, "input.compute", skeleton.data, &request.source) ==
           DRX_OK);
    drx_include_graph_free(&graph);
    drx_text_free(&skeleton);
    drx_text_free(&widened);
    drx_request_free(&request);
}

/* A syntax tree and its source, as a shader that has no nodes needs them. */
static void read_tree(const drx_text *fields)
{
    const char *tree = fields[TEXT].data, *source = drx_text_string(&fields[SECOND]);
    drx_text blanked = {0}, rewritten = {0}, code = {0};
    drx_blank_line_directives(source, &blanked);
    EXPECT(drx_rewrite_matrix_operators(source, drx_text_string(&blanked), tree, &rewritten) ==
           DRX_OK);
    drx_narrowing_is_in_tree(tree);
    drx_text_append(&code, empty_module, sizeof empty_module);
    drx_wave_sizes_note(tree, &code);
    drx_root_signature_note(tree, "main", &code);
    drx_spv module = {0};
    EXPECT(drx_spv_read(&module, code.data, code.size) == DRX_OK);
    uint32_t least, most, preferred;
    drx_wave_size_read(&module, "main", &least, &most, &preferred);
    EXPECT(least <= most && most <= 128);
    drx_spv_free(&module);
    drx_text_free(&blanked);
    drx_text_free(&rewritten);
    drx_text_free(&code);
}

static drx_status give_header(void *header, const char *path, const void **data, uint64_t *size)
{
    *data = header;
    *size = strlen(header);
    return strcmp(path, "lib/header.h") == 0 ? DRX_OK : DRX_NOT_FOUND;
}

/* GLSL and its one header, as far as glslang's preprocessor takes them, and what that says. */
static void read_glsl(const drx_text *fields)
{
    const drx_shader_desc *desc =
        DRX_DESC(drx_shader_desc, .path = "input.comp", .source = fields[TEXT].data,
                 .defines = DRX_STRINGS("FAST", "SIZE=4"), .include_dirs = DRX_STRINGS("lib"),
                 .include = give_header, .include_user = (void *)drx_text_string(&fields[SECOND]),
                 .flags = DRX_SHADER_PREPROCESS | DRX_SHADER_NO_CACHE);
    drx_shader *shader;
    EXPECT(drx_shader_compile(desc, &shader) != DRX_INTERNAL_ERROR);
    drx_shader_release(shader);
}

static drx_status give_messages(void *user, const drx_request *request, drx_result *result)
{
    const drx_text *fields = user;
    drx_text_puts(&result->messages, fields[TEXT].data);
    result->messages.size = drx_dxc_restore_paths(result->messages.data);
    if (drx_request_gives_text(request))
        drx_text_puts(&result->code, drx_text_string(&fields[SECOND]));
    else
        drx_text_append(&result->code, empty_module, sizeof empty_module);
    return DRX_OK;
}

/* DXC's messages, and the syntax tree that it gives if they call for one. */
static void read_messages(const drx_text *fields)
{
    const drx_request request = {.name = "input.hlsl", .options.stage = DRX_STAGE_COMPUTE};
    drx_result amended = {0};
    EXPECT(drx_dxc_amend(give_messages, (void *)fields, &request, &amended) != DRX_OUT_OF_MEMORY);
    drx_include include = {.path = "./lib\\a.hlsli", .file = "lib/a.hlsli"};
    const drx_result result = {.messages = amended.messages, .includes = {&include, 1}};
    drx_outputs outputs = {0};
    EXPECT(drx_outputs_take_report(&outputs, &request, &result) == DRX_OK);
    drx_diagnostics_fail(request.name, outputs.info.messages);
    drx_outputs_free(&outputs);
    drx_result_free(&amended);
}

/* A buffer's layout joins the listing to DXC's own reflection, here always of the same shader. */
static void reflect_with(const char *listing)
{
    static drx_result result;
    static dxc_compiler *compiler;
    static dxc_utils *utils;
    if (!utils) {
        drx_request request;
        const drx_dxc *dxc;
        EXPECT(drx_request_make(
                   DRX_DESC(drx_shader_desc, .path = "resources.hlsl", .target = DRX_TARGET_DXIL),
                   &request) == DRX_OK);
        EXPECT(drx_backend_dxc.compile(&request, &result) == DRX_OK);
        EXPECT(drx_dxc_load(request.dxc_path.data, &dxc) == DRX_OK);
        EXPECT(dxc->create(DXC_CLSID_COMPILER, DXC_IID_COMPILER3, (void *)&compiler) >= 0);
        EXPECT(dxc->create(DXC_CLSID_UTILS, DXC_IID_UTILS, (void *)&utils) >= 0);
        drx_request_free(&request);
    }
    drx_text_free(&result.reflection);
    void *entered = drx_dxc_enter();
    planted = listing;
    drx_dxil_reflect(compiler, utils, &result);
    planted = NULL;
    drx_dxc_leave(entered);
}

static void read_listing(const drx_text *fields)
{
    drx_listing listing = {0};
    EXPECT(drx_listing_read(fields[TEXT].data, &listing) == DRX_OK);
    drx_reflection reflection = {.info.stage = drx_dxil_stage(&listing)};
    drx_dxil_entries(&listing, reflection.info.stage == DRX_STAGE_LIBRARY, &reflection);
    if (reflection.info.stage == DRX_STAGE_COMPUTE)
        reflect_with(fields[TEXT].data);
    drx_reflection_free(&reflection);
    drx_listing_free(&listing);
}

void fuzz_text(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*read)(const drx_text *fields);
    } readers[] = {{"glsl", read_glsl},         {"listing", read_listing},
                   {"messages", read_messages}, {"samplers", read_samplers},
                   {"source", read_source},     {"tree", read_tree},
                   {"tuning", read_tuning}};
    drx_text fields[FIELD_COUNT] = {0};
    size_t count = fuzz_split(data, size, fields, FIELD_COUNT);
    for (size_t i = 0; count > TEXT && i < DRX_COUNT(readers); i++)
        if (strcmp(readers[i].name, fields[NAME].data) == 0)
            readers[i].read(fields);
    fuzz_free(fields, count);
}
