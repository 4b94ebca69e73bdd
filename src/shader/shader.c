/* The shader object, and the way from a desc to one. */
#include "shader/shader.h"

#include "base/desc.h"
#include "base/error.h"
#include "base/log.h"
#include "shader/helper.h"
#include "shader/outputs.h"
#include "shader/passes/passes.h"
#include "shader/places.h"

#include <stdatomic.h>
#include <string.h>

struct drx_shader {
    atomic_uint references;
    drx_shader_info info;
    drx_resource *resources;
    drx_details details;
    const void *code;
    size_t code_size;
    DRX_ARRAY(uint32_t) capabilities;
    drx_outputs outputs;
    /* Compute SPIR-V has a kernel form, which borrows all but its code and resources. */
    drx_shader *kernel_form;
    drx_shader *origin; /* the shader itself, unless it is such a form */
    drx_arena arena;    /* the resources, code, strings and kernel form */
};

/* Copies what outlives the reflection. */
static drx_status keep_reflection(drx_shader *shader, const char *name, drx_reflection *reflection)
{
    drx_arena *arena = &shader->arena;
    drx_details_move(&shader->details, &reflection->details, &reflection->info);
    shader->info = reflection->info;
    shader->info.name = drx_arena_strdup(arena, name);
    shader->info.entry = drx_arena_strdup(arena, reflection->info.entry);
    shader->resources = drx_arena_copy(arena, reflection->resources.items,
                                       reflection->resources.count * sizeof(drx_resource));
    if (!shader->info.name || !shader->info.entry || !shader->resources)
        return drx_fail_memory();
    for (size_t i = 0; i < reflection->resources.count; i++) {
        drx_resource_info *info = &shader->resources[i].info;
        info->name = drx_arena_strdup(arena, info->name);
        if (!info->name)
            return drx_fail_memory();
    }
    return DRX_OK;
}

static drx_status keep_no_reflection(drx_shader *shader, const char *name)
{
    shader->info = (drx_shader_info){.name = drx_arena_strdup(&shader->arena, name), .entry = ""};
    return shader->info.name ? DRX_OK : drx_fail_memory();
}

static drx_status keep_bytes(drx_shader *shader, const drx_text *code)
{
    shader->code = drx_arena_copy(&shader->arena, drx_text_string(code), code->size + 1);
    shader->code_size = code->size;
    return shader->code ? DRX_OK : drx_fail_memory();
}

static drx_status keep_module(drx_shader *shader, const drx_spv *module)
{
    uint32_t *words = NULL;
    size_t count = 0;
    DRX_TRY(drx_spv_write(module, &shader->arena, &words, &count));
    shader->code = words;
    shader->code_size = count * sizeof *words;
    return DRX_OK;
}

static drx_status keep_kernel_form(drx_shader *shader, const drx_spv *module)
{
    DRX_SPV_EACH (op, module)
        if (op->opcode == SpvOpCapability && !DRX_PUSH(shader->capabilities, drx_spv_word(op, 1)))
            return drx_fail_memory();
    if (shader->info.stage != DRX_STAGE_COMPUTE)
        return DRX_OK;
    DRX_TRY(keep_module(shader, module));
    shader->kernel_form = drx_arena_copy(&shader->arena, shader, sizeof *shader);
    shader->resources = drx_arena_copy(&shader->arena, shader->resources,
                                       shader->info.resource_count * sizeof(drx_resource));
    return shader->kernel_form && shader->resources ? DRX_OK : drx_fail_memory();
}

static drx_status restore_places(drx_shader *shader, drx_spv *module, drx_places *places)
{
    for (uint32_t i = 0; i < shader->info.resource_count; i++) {
        const drx_place *place = drx_places_settle(module, places, shader->resources[i].variable);
        if (!place)
            return drx_fail_memory();
        drx_resource_info *info = &shader->resources[i].info;
        info->set = place->set;
        info->binding = place->binding;
        if (info->register_class)
            continue;
        info->register_index = place->binding;
        if (shader->kernel_form)
            shader->kernel_form->resources[i].info.register_index = place->binding;
    }
    return drx_places_finish(module, places);
}

static drx_status finish_spirv(drx_shader *shader, const drx_request *request,
                               const drx_result *result, bool validate)
{
    const drx_text *code =
        request->language == DRX_LANGUAGE_SPIRV ? &request->source : &result->code;
    drx_spv module = {0};
    drx_places places = {0};
    drx_reflection reflection = {.info.stage = request->options.stage};
    drx_status status = drx_spv_read(&module, code->data, code->size);
    if (status == DRX_OK)
        status = drx_places_note(&module, request, drx_text_string(&result->declarations), &places);
    if (status == DRX_OK)
        status = drx_reflect(&module, request->entry, &reflection);
    if (status == DRX_OK)
        status = drx_passes_run(&module, &reflection);
    if (status == DRX_OK)
        status = keep_reflection(shader, request->name, &reflection);
    if (status == DRX_OK)
        status = keep_kernel_form(shader, &module);
    if (status == DRX_OK)
        status = restore_places(shader, &module, &places);
    if (status == DRX_OK)
        status = keep_module(shader, &module);
    if (status == DRX_OK && validate)
        status = drx_spv_validate(shader->code, shader->code_size / sizeof(uint32_t));
    drx_free(places.all.items);
    drx_reflection_free(&reflection);
    drx_spv_free(&module);
    return status;
}

static drx_status finish_dxil(drx_shader *shader, const drx_request *request,
                              const drx_result *result)
{
    drx_reflection reflection = {.info = {.stage = request->options.stage, .entry = ""}};
    drx_status status =
        result->reflection.size ? drx_reflection_read(&result->reflection, &reflection) : DRX_OK;
    if (status == DRX_OK)
        status = keep_reflection(shader, request->name, &reflection);
    drx_reflection_free(&reflection);
    return status == DRX_OK ? keep_bytes(shader, &result->code) : status;
}

static drx_status finish(drx_shader *shader, const drx_request *request, const drx_result *result)
{
    if (drx_request_gives_text(request)) {
        DRX_TRY(keep_no_reflection(shader, request->name));
        return keep_bytes(shader, &result->code);
    }
    if (request->options.target == DRX_TARGET_DXIL)
        return finish_dxil(shader, request, result);
    /* Only code that passed is stored. glslang's goes unchecked, so that kernels start sooner. */
    bool validate = request->language != DRX_LANGUAGE_GLSL && !shader->outputs.info.cached;
    return finish_spirv(shader, request, result, validate);
}

static drx_status run_backend(const drx_request *request, drx_result *result)
{
    drx_log(DRX_LOG_DEBUG, "compiling %s", request->name);
    drx_status status = request->time_limit_ms ? drx_helper_compile(request, result)
                                               : drx_backend_for(request)->compile(request, result);
    DRX_TRY(drx_result_status(result));
    if (status != DRX_COMPILE_ERROR || strstr(drx_text_string(&result->messages), "error: "))
        return status;

    /* DXC words a bad flag as no diagnostic. */
    drx_text reason = result->messages;
    result->messages = (drx_text){0};
    drx_text_printf(&result->messages, "%s: error: %s\n", request->name,
                    reason.size ? reason.data : "the compiler gave no code and no reason");
    drx_text_free(&reason);
    return status;
}

/* DRX_COMPILE_ERROR leaves the reason in the messages. */
static drx_status build(drx_shader *shader, const drx_request *request, uint32_t flags,
                        drx_result *result)
{
    bool compiles = request->language != DRX_LANGUAGE_SPIRV;
    bool caches = compiles && !(flags & DRX_SHADER_NO_CACHE);
    drx_hash key = caches ? drx_result_key(drx_backend_for(request), request) : (drx_hash){0};
    bool cached = caches && drx_result_load(key, request, result);
    shader->outputs.info.cached = cached;
    if (compiles && !cached)
        DRX_TRY(run_backend(request, result));
    drx_status status = finish(shader, request, result);
    if (status == DRX_COMPILE_ERROR)
        drx_text_printf(&result->messages, "%s: error: %s\n", request->name, drx_last_error());
    if (status != DRX_OK)
        return drx_annotate(status, "%s", request->name);
    if (caches && !cached)
        drx_result_store(key, result);
    return drx_outputs_take_code(&shader->outputs, request, result, shader->code,
                                 shader->code_size);
}

/* Leaves a shader that has only its report. */
static drx_status keep_failure(drx_shader *shader, const drx_request *request)
{
    drx_compile_info *info = &shader->outputs.info;
    info->hash = info->disassembly = info->debug_name = "";
    shader->code = NULL;
    shader->code_size = 0;
    shader->kernel_form = NULL;
    DRX_TRY(keep_no_reflection(shader, request->name));
    return drx_diagnostics_fail(request->name, info->messages);
}

static drx_status compile(drx_shader *shader, const drx_request *request, uint32_t flags)
{
    drx_result result = {0};
    drx_status status = build(shader, request, flags, &result);
    bool failed = status == DRX_COMPILE_ERROR;
    if (status == DRX_OK || failed)
        status = drx_outputs_take_report(&shader->outputs, request, &result);
    drx_result_free(&result);
    DRX_TRY(status);
    return failed ? keep_failure(shader, request) : DRX_OK;
}

drx_status drx_shader_compile_request(const drx_request *request, uint32_t flags, drx_shader **out)
{
    *out = NULL;
    drx_shader *shader = DRX_NEW(drx_shader);
    if (!shader)
        return drx_fail_memory();
    atomic_init(&shader->references, 1);
    shader->origin = shader;
    drx_status status = compile(shader, request, flags);
    bool has_report = status == DRX_COMPILE_ERROR && shader->info.name;
    if (status == DRX_OK || (has_report && flags & DRX_SHADER_KEEP_FAILED))
        *out = shader;
    else
        drx_shader_release(shader);
    return status;
}

drx_status drx_shader_compile(const drx_shader_desc *desc, drx_shader **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(desc);
    drx_shader_desc own;
    DRX_TRY(DRX_DESC_READ(drx_shader_desc, &own, desc));
    drx_request request;
    drx_status status = drx_request_make(&own, &request);
    if (status == DRX_OK)
        status = drx_shader_compile_request(&request, own.flags, out);
    drx_request_free(&request);
    if (*out && !own.source)
        (*out)->outputs.source_file = (*out)->info.name;
    if (status == DRX_OK)
        drx_diagnostics_log((*out)->outputs.info.messages);
    return status;
}

drx_status drx_shader_kernel_form(const drx_shader *shader, drx_shader **out)
{
    const char *name = shader->info.name;
    *out = drx_shader_share(shader->origin->kernel_form);
    if (*out)
        return DRX_OK;
    if (!shader->code)
        return drx_fail(DRX_INVALID_ARGUMENT, "shader '%s' failed to compile", name);
    if (!shader->info.stage)
        return drx_fail(DRX_INVALID_ARGUMENT, "shader '%s' was only preprocessed", name);
    if (shader->outputs.info.target == DRX_TARGET_DXIL)
        return drx_fail(DRX_INVALID_ARGUMENT, "shader '%s' is DXIL; a kernel needs SPIR-V", name);
    return drx_fail(DRX_INVALID_ARGUMENT, "shader '%s' has the stage %s; a kernel needs compute",
                    name, drx_stage_name(shader->info.stage));
}

drx_status drx_shader_vary(drx_shader **shader, const void *code, size_t size,
                           const drx_reflection *reflection, drx_arena *arena)
{
    const drx_shader_info *info = &(*shader)->info;
    drx_shader *copy = drx_arena_copy(arena, *shader, sizeof *copy);
    drx_resource *resources =
        drx_arena_copy(arena, (*shader)->resources, info->resource_count * sizeof *resources);
    if (!copy || !resources)
        return drx_fail_memory();
    const char *resized = NULL;
    if (reflection->info.push_constant_bytes != info->push_constant_bytes)
        resized = "$Push";
    for (size_t i = 0; i < reflection->resources.count; i++) {
        const drx_resource_info *now = &reflection->resources.items[i].info;
        if (now->binding >= info->resource_count)
            continue;
        drx_resource_info *own = &resources[now->binding].info;
        own->array_size = now->array_size;
        if (own->size != now->size)
            resized = own->name;
    }
    if (resized)
        return drx_fail(DRX_UNSUPPORTED,
                        "a constant changes the size of '%s'; set it with a define instead",
                        resized);
    copy->resources = resources;
    copy->code = code;
    copy->code_size = size;
    copy->info.groupshared_bytes = reflection->info.groupshared_bytes;
    memcpy(copy->info.group_size, reflection->info.group_size, sizeof info->group_size);
    *shader = copy;
    return DRX_OK;
}

const drx_shader *drx_shader_origin(const drx_shader *shader)
{
    return shader->origin;
}

drx_shader *drx_shader_share(const drx_shader *shader)
{
    drx_shader *shared = (drx_shader *)shader;
    if (shared)
        atomic_fetch_add(&shared->origin->references, 1);
    return shared;
}

void drx_shader_release(drx_shader *shader)
{
    shader = shader ? shader->origin : NULL;
    if (!shader || atomic_fetch_sub(&shader->references, 1) != 1)
        return;
    drx_free(shader->capabilities.items);
    drx_details_free(&shader->details);
    drx_outputs_free(&shader->outputs);
    drx_arena_free(&shader->arena);
    drx_free(shader);
}

const void *drx_shader_code(const drx_shader *shader, uint64_t *size)
{
    if (size)
        *size = shader ? shader->code_size : 0;
    return shader ? shader->code : NULL;
}

const drx_compile_info *drx_shader_get_compile_info(const drx_shader *shader)
{
    return shader ? &shader->outputs.info : NULL;
}

const drx_diagnostic_info *drx_shader_diagnostic(const drx_shader *shader, uint32_t index)
{
    if (!shader || index >= shader->outputs.diagnostics.count)
        return NULL;
    return &shader->outputs.diagnostics.items[index];
}

const char *drx_shader_include(const drx_shader *shader, uint32_t index)
{
    if (!shader || index >= shader->outputs.includes.count)
        return NULL;
    return shader->outputs.includes.items[index];
}

uint64_t drx_shader_depfile(const drx_shader *shader, const char *target, char *buffer,
                            uint64_t capacity)
{
    return shader && target ? drx_outputs_depfile(&shader->outputs, target, buffer, capacity) : 0;
}

const drx_shader_info *drx_shader_get_info(const drx_shader *shader)
{
    return shader ? &shader->info : NULL;
}

const drx_details *drx_shader_details(const drx_shader *shader)
{
    return &shader->origin->details;
}

const drx_resource_info *drx_shader_resource(const drx_shader *shader, uint32_t index)
{
    return shader && index < shader->info.resource_count ? &shader->resources[index].info : NULL;
}

bool drx_shader_capability(const drx_shader *shader, uint32_t index, uint32_t *capability)
{
    if (index >= shader->capabilities.count)
        return false;
    *capability = shader->capabilities.items[index];
    return true;
}

uint32_t drx_shader_image_format(const drx_shader *shader, uint32_t resource)
{
    return resource < shader->info.resource_count ? shader->resources[resource].image_format
                                                  : SpvImageFormatUnknown;
}

uint64_t drx_shader_filterings(const drx_shader *shader, uint32_t resource)
{
    return resource < shader->info.resource_count ? shader->resources[resource].filterings : 0;
}

bool drx_shader_wants_point_filter(const drx_shader *shader, uint32_t resource)
{
    return resource < shader->info.resource_count && shader->resources[resource].wants_point_filter;
}

/* Names are the last resort, since DXC leaves a buffer's namespace out of them. */
bool drx_shader_counts(const drx_shader *shader, uint32_t counter, uint32_t buffer)
{
    const drx_resource *own = &shader->resources[counter], *owner = &shader->resources[buffer];
    if (owner->counter_variable)
        return owner->counter_variable == own->variable;
    return drx_starts_with(own->info.name, DRX_COUNTER_PREFIX) &&
           strcmp(own->info.name + strlen(DRX_COUNTER_PREFIX), owner->info.name) == 0;
}

bool drx_shader_compares(const drx_shader *shader, uint32_t resource)
{
    return resource < shader->info.resource_count && shader->resources[resource].compared;
}

const char *drx_resource_kind_name(drx_resource_kind kind)
{
    static const char *const names[] = {
        [DRX_RESOURCE_CONSTANT_BUFFER] = "constant buffer",
        [DRX_RESOURCE_STRUCTURED_BUFFER] = "structured buffer",
        [DRX_RESOURCE_RAW_BUFFER] = "raw buffer",
        [DRX_RESOURCE_TYPED_BUFFER] = "typed buffer",
        [DRX_RESOURCE_TEXTURE] = "texture",
        [DRX_RESOURCE_SAMPLER] = "sampler",
        [DRX_RESOURCE_COUNTER] = "counter",
        [DRX_RESOURCE_ACCELERATION_STRUCTURE] = "acceleration structure",
    };
    return (size_t)kind < DRX_COUNT(names) && names[kind] ? names[kind] : "unknown resource";
}
