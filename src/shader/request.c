#include "shader/request.h"

#include "base/desc.h"
#include "base/error.h"
#include "base/os.h"
#include "shader/dxc.h"
#include "shader/request_parts.h"
#include "shader/source_text.h"
#include "shader/spirv.h"

#include <string.h>

enum {
    COMPILER_FLAGS = DRX_SHADER_DEBUG | DRX_SHADER_16BIT_TYPES | DRX_SHADER_PREPROCESS,
    RESULT_FLAGS = COMPILER_FLAGS | DRX_SHADER_DISASSEMBLE,
    ALL_FLAGS = RESULT_FLAGS | DRX_SHADER_KEEP_FAILED | DRX_SHADER_ISOLATE | DRX_SHADER_NO_CACHE,
    DEFAULT_TIME_LIMIT_MS = 60000
};

static const struct {
    const char *extension;     /* GLSL's */
    const char *profile, *old; /* HLSL's default, and what stands in for one below 6_0 */
} stages[] = {
    [DRX_STAGE_COMPUTE] = {".comp", "cs_6_6", "cs_6_0"},
    [DRX_STAGE_VERTEX] = {".vert", "vs_6_6", "vs_6_0"},
    [DRX_STAGE_PIXEL] = {".frag", "ps_6_6", "ps_6_0"},
    [DRX_STAGE_GEOMETRY] = {".geom", "gs_6_6", "gs_6_0"},
    [DRX_STAGE_HULL] = {".tesc", "hs_6_6", "hs_6_0"},
    [DRX_STAGE_DOMAIN] = {".tese", "ds_6_6", "ds_6_0"},
    [DRX_STAGE_MESH] = {".mesh", "ms_6_6", NULL},
    [DRX_STAGE_AMPLIFICATION] = {".task", "as_6_6", NULL},
    [DRX_STAGE_LIBRARY] = {NULL, "lib_6_6", NULL},
    [DRX_STAGE_RAY_GENERATION] = {".rgen", NULL, NULL},
    [DRX_STAGE_INTERSECTION] = {".rint", NULL, NULL},
    [DRX_STAGE_ANY_HIT] = {".rahit", NULL, NULL},
    [DRX_STAGE_CLOSEST_HIT] = {".rchit", NULL, NULL},
    [DRX_STAGE_MISS] = {".rmiss", NULL, NULL},
    [DRX_STAGE_CALLABLE] = {".rcall", NULL, NULL},
    [DRX_STAGE_NODE] = {NULL, NULL, NULL},
};

size_t drx_define_name_length(const char *define)
{
    return strcspn(define, "=");
}

const char *drx_define_value(const char *define)
{
    const char *equals = strchr(define, '=');
    return equals ? equals + 1 : "1";
}

drx_status drx_request_define(drx_request *request, const char *define)
{
    size_t length = drx_define_name_length(define);
    if (length == 0 || strcspn(define, " \t") < strcspn(define, "=(") || strpbrk(define, "\r\n") ||
        define[strlen(define) - 1] == '\\')
        return drx_fail(DRX_INVALID_ARGUMENT, "define '%s' is not NAME or NAME=VALUE on one line",
                        define);
    for (size_t i = 0; i < request->defines.count; i++) {
        const char *other = request->defines.items[i];
        if (drx_define_name_length(other) != length || memcmp(other, define, length) != 0)
            continue;
        if (strcmp(drx_define_value(other), drx_define_value(define)) == 0)
            return DRX_OK;
        return drx_fail(DRX_INVALID_ARGUMENT, "define '%s' conflicts with '%s'", define, other);
    }
    return DRX_PUSH(request->defines, define) ? DRX_OK : drx_fail_memory();
}

static bool ends_with(const char *path, const char *first, const char *second)
{
    size_t length = strlen(path), wanted = strlen(first) + strlen(second);
    if (length < wanted)
        return false;
    const char *end = path + length - wanted, *rest = drx_skip_prefix_nocase(end, first);
    return rest != end && drx_equal_nocase(rest, second);
}

/* By a name such as "a.frag" or "a.frag.glsl". */
static drx_stage stage_of_path(const char *path)
{
    for (size_t i = 0; i < DRX_COUNT(stages); i++) {
        const char *extension = stages[i].extension;
        if (extension && (ends_with(path, extension, "") || ends_with(path, extension, ".glsl")))
            return (drx_stage)i;
    }
    return DRX_STAGE_AUTO;
}

static drx_language language_of(const char *path)
{
    if (ends_with(path, ".spv", ""))
        return DRX_LANGUAGE_SPIRV;
    if (ends_with(path, ".glsl", "") || stage_of_path(path))
        return DRX_LANGUAGE_GLSL;
    return ends_with(path, ".compute", "") ? DRX_LANGUAGE_UNITY : DRX_LANGUAGE_HLSL;
}

static bool has_any(const char *const *list)
{
    return list && *list;
}

static drx_status check_enum(const char *name, uint32_t value, uint32_t last)
{
    if (value <= last)
        return DRX_OK;
    return drx_fail(DRX_INVALID_ARGUMENT, "%s %" PRIu32 " is not a drx_%s", name, value, name);
}

static drx_status check_values(const drx_shader_desc *desc)
{
    DRX_TRY(check_enum("language", desc->language, DRX_LANGUAGE_UNITY));
    DRX_TRY(check_enum("target", desc->target, DRX_TARGET_DXIL));
    DRX_TRY(check_enum("stage", desc->stage, DRX_COUNT(stages) - 1));
    DRX_TRY(check_enum("optimization", desc->optimization, DRX_OPTIMIZATION_3));
    DRX_TRY(check_enum("packing", desc->packing, DRX_PACKING_SCALAR));
    DRX_TRY(drx_check_flags("drx_shader_desc.flags", desc->flags, ALL_FLAGS));
    DRX_TRY(drx_check_flags("drx_shader_desc.reserved", desc->reserved, 0));
    if (!desc->source && desc->source_size)
        return drx_fail(DRX_INVALID_ARGUMENT, "'source_size' is set but 'source' is NULL");
    if (desc->time_limit_ms && !(desc->flags & DRX_SHADER_ISOLATE))
        return drx_fail(DRX_INVALID_ARGUMENT, "'time_limit_ms' needs DRX_SHADER_ISOLATE: only "
                                              "the helper process can be stopped");
    return DRX_OK;
}

static drx_status check_language(const drx_shader_desc *desc, drx_language language)
{
    if (language == DRX_LANGUAGE_HLSL)
        return DRX_OK;
    if (desc->profile || has_any(desc->arguments))
        return drx_fail(DRX_INVALID_ARGUMENT, "'profile' and 'arguments' are for HLSL only");
    if (desc->target || desc->packing || desc->flags & DRX_SHADER_16BIT_TYPES)
        return drx_fail(DRX_INVALID_ARGUMENT, "DXIL, packing and 16-bit types are for HLSL only");
    if (language != DRX_LANGUAGE_SPIRV)
        return DRX_OK;
    if (has_any(desc->defines) || has_any(desc->include_dirs))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "SPIR-V is already compiled; it takes no 'defines' or 'include_dirs'");
    if (desc->flags & COMPILER_FLAGS || desc->optimization || desc->language_version)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "SPIR-V is already compiled; it takes no language version, optimization, "
                        "debug information or preprocessing");
    if (desc->source && !desc->source_size)
        return drx_fail(DRX_INVALID_ARGUMENT, "SPIR-V in memory needs 'source_size'");
    return DRX_OK;
}

static drx_status take_options(const drx_shader_desc *desc, drx_request *request)
{
    DRX_TRY(check_values(desc));
    DRX_TRY(check_language(desc, request->language));
    for (const char *const *define = desc->defines; has_any(define); define++)
        DRX_TRY(drx_request_define(request, *define));
    for (const char *const *folder = desc->include_dirs; has_any(folder); folder++)
        if (!DRX_PUSH(request->include_dirs, *folder))
            return drx_fail_memory();
    DRX_TRY(drx_request_take_arguments(request, desc->arguments));

    drx_options *options = &request->options;
    if (!options->packing)
        options->packing = DRX_PACKING_D3D;
    if (options->target == DRX_TARGET_DXIL && options->packing != DRX_PACKING_D3D)
        return drx_fail(DRX_INVALID_ARGUMENT, "DXIL has only D3D's packing");
    if (drx_request_gives_text(request) && options->flags & DRX_SHADER_DISASSEMBLE)
        return drx_fail(DRX_INVALID_ARGUMENT, "preprocessing leaves no code to disassemble");
    return DRX_OK;
}

static drx_stage stage_of_profile(const char *profile)
{
    for (size_t i = 0; i < DRX_COUNT(stages); i++)
        if (stages[i].profile &&
            strncmp(profile, stages[i].profile, strcspn(stages[i].profile, "_") + 1) == 0)
            return (drx_stage)i;
    return DRX_STAGE_AUTO;
}

static drx_status settle_profile(drx_request *request)
{
    drx_options *options = &request->options;
    if (!request->profile)
        request->profile = stages[options->stage ? options->stage : DRX_STAGE_COMPUTE].profile;
    if (!request->profile)
        return drx_fail(DRX_INVALID_ARGUMENT, "HLSL has this stage only inside a library");
    drx_stage stage = stage_of_profile(request->profile);
    if (!stage)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "profile '%s' does not start with cs_, vs_, ps_, gs_, hs_, ds_, ms_, as_ "
                        "or lib_",
                        request->profile);
    if (options->stage && options->stage != stage)
        return drx_fail(DRX_INVALID_ARGUMENT, "profile '%s' conflicts with 'stage'",
                        request->profile);
    options->stage = stage;

    const char *model = strchr(request->profile, '_') + 1;
    if (stages[stage].old && (model[0] == '4' || model[0] == '5') && model[1] == '_') {
        request->profile = stages[stage].old;
        if (!options->language_version)
            options->language_version = DRX_HLSL_OLDEST;
    }
    return DRX_OK;
}

static drx_status settle_glsl_stage(drx_request *request)
{
    drx_options *options = &request->options;
    if (!options->stage)
        options->stage = stage_of_path(request->name);
    if (!options->stage)
        options->stage = DRX_STAGE_COMPUTE;
    if (!stages[options->stage].extension)
        return drx_fail(DRX_INVALID_ARGUMENT, "GLSL has no libraries or nodes");
    return DRX_OK;
}

/* Leaves the entry point unset where the module has several, or is damaged. */
static drx_status take_sole_entry(drx_request *request)
{
    drx_spv module = {0};
    drx_status status = drx_spv_read(&module, request->source.data, request->source.size);
    const char *name = NULL;
    unsigned count = 0;
    DRX_SPV_EACH (op, &module)
        if (status == DRX_OK && op->opcode == SpvOpEntryPoint && count++ == 0)
            name = drx_spv_string(op, 3);
    if (count == 1 && !(request->entry = drx_arena_strdup(&request->arena, name)))
        status = drx_fail_memory();
    drx_spv_free(&module);
    return status == DRX_OUT_OF_MEMORY ? status : DRX_OK;
}

static drx_status fill_defaults(drx_request *request)
{
    if (request->options.unity)
        DRX_TRY(drx_request_take_unity(request));
    if (request->language == DRX_LANGUAGE_HLSL)
        DRX_TRY(settle_profile(request));
    if (request->language == DRX_LANGUAGE_GLSL)
        DRX_TRY(settle_glsl_stage(request));
    bool library = request->options.stage == DRX_STAGE_LIBRARY;
    if (library && request->entry)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "entry point '%s' cannot be chosen: a library holds all of its own",
                        request->entry);
    if (!library && !request->entry && request->language == DRX_LANGUAGE_SPIRV)
        DRX_TRY(take_sole_entry(request));
    if (!library && !request->entry)
        request->entry = "main";
    return DRX_OK;
}

static drx_status read_source(const drx_shader_desc *desc, drx_request *request)
{
    if (desc->source) {
        drx_text_append(&request->source, desc->source,
                        desc->source_size ? desc->source_size : strlen(desc->source));
        return drx_text_status(&request->source);
    }
    if (!request->include)
        return drx_os_read_file(desc->path, &request->source);
    drx_status status = drx_request_read(request, desc->path, &request->source);
    if (status == DRX_NOT_FOUND)
        return drx_fail(status, "the include callback does not have '%s'", desc->path);
    return status;
}

drx_status drx_request_make(const drx_shader_desc *desc, drx_request *request)
{
    const char *name = desc->path ? desc->path : "<source>";
    drx_language language = desc->language ? desc->language : language_of(name);
    *request = (drx_request){
        .language = language == DRX_LANGUAGE_UNITY ? DRX_LANGUAGE_HLSL : language,
        .options = {.target = desc->target,
                    .stage = desc->stage,
                    .flags = desc->flags & RESULT_FLAGS,
                    .language_version = desc->language_version,
                    .optimization = desc->optimization,
                    .packing = desc->packing,
                    .unity = language == DRX_LANGUAGE_UNITY},
        .name = name,
        .entry = desc->entry,
        .profile = desc->profile,
        .include = desc->include,
        .include_user = desc->include_user,
    };
    if (desc->flags & DRX_SHADER_ISOLATE)
        request->time_limit_ms = desc->time_limit_ms ? desc->time_limit_ms : DEFAULT_TIME_LIMIT_MS;
    if (!desc->path && !desc->source)
        return drx_fail(DRX_INVALID_ARGUMENT, "drx_shader_desc has neither 'path' nor 'source'");
    drx_status status = take_options(desc, request);
    if (status != DRX_OK)
        return drx_annotate(status, "%s", name);
    DRX_TRY(read_source(desc, request));
    if (language != DRX_LANGUAGE_SPIRV)
        DRX_TRY(drx_source_decode(name, &request->source));
    status = fill_defaults(request);
    if (status != DRX_OK)
        return drx_annotate(status, "%s", name);
    return request->language == DRX_LANGUAGE_HLSL
               ? drx_dxc_locate(desc->dxc_path, &request->dxc_path)
               : DRX_OK;
}

void drx_request_free(drx_request *request)
{
    drx_arena_free(&request->arena);
    drx_text_free(&request->source);
    drx_text_free(&request->dxc_path);
    drx_free((void *)request->defines.items);
    drx_free((void *)request->include_dirs.items);
    drx_free((void *)request->arguments.items);
}
