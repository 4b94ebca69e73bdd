#include "graph/hlsl/compiles.h"

#include "base/desc.h"
#include "base/error.h"
#include "graph/hlsl/front.h"
#include "shader/container.h"
#include "shader/outputs.h"
#include "shader/shader.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_MODEL = 8 }; /* 6.8 */

static bool names_profile(const drx_shader_desc *desc)
{
    for (const char *const *word = desc->arguments; word && *word; word++)
        if (*drx_flag_name(*word) == 'T')
            return true;
    return desc->profile;
}

static drx_status check_request(const drx_request *request)
{
    const uint32_t other_outputs = DRX_SHADER_PREPROCESS | DRX_SHADER_DISASSEMBLE;
    if (request->language != DRX_LANGUAGE_HLSL || request->options.unity)
        return drx_fail(DRX_INVALID_ARGUMENT, "nodes are written in HLSL");
    if (!drx_starts_with(request->profile, "lib_6_") ||
        strtoul(request->profile + strlen("lib_6_"), NULL, 10) < FIRST_MODEL)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "profile '%s' has no nodes; they need lib_6_8 or later", request->profile);
    if (request->options.packing != DRX_PACKING_D3D)
        return drx_fail(DRX_INVALID_ARGUMENT, "records have only D3D's packing");
    if (request->options.flags & other_outputs || drx_request_gives_text(request))
        return drx_fail(DRX_INVALID_ARGUMENT, "a node library has no text or disassembly to give");
    return DRX_OK;
}

static drx_status keep_string(drx_request *request, const char **string)
{
    *string = drx_arena_strdup(&request->arena, *string);
    return *string ? DRX_OK : drx_fail_memory();
}

/* Ours go first, where a flag of the user's that lacks its value cannot swallow them. */
static drx_status insert(drx_string_list *list, const char *word)
{
    if (!DRX_RESERVE(*list, 1))
        return drx_fail_memory();
    memmove((void *)(list->items + 1), (void *)list->items, list->count++ * sizeof *list->items);
    list->items[0] = word;
    return DRX_OK;
}

drx_status drx_node_request_make(const drx_shader_desc *desc, drx_node_request *made)
{
    drx_shader_desc own;
    DRX_TRY(DRX_DESC_READ(drx_shader_desc, &own, desc));
    if (own.entry || own.stage || own.target || own.flags & DRX_SHADER_KEEP_FAILED)
        return drx_fail(DRX_INVALID_ARGUMENT, "a node library takes no 'entry', 'stage', 'target' "
                                              "or DRX_SHADER_KEEP_FAILED");
    if (!names_profile(&own))
        own.profile = "lib_6_8";
    drx_request *request = &made->request;
    DRX_TRY(drx_request_make(&own, request));
    drx_status status = check_request(request);
    if (status != DRX_OK)
        return drx_annotate(status, "%s", request->name);
    made->flags = own.flags;
    snprintf(made->compute_profile, sizeof made->compute_profile, "cs%s",
             request->profile + strlen("lib"));
    for (size_t i = 0; i < request->arguments.count; i++)
        DRX_TRY(keep_string(request, &request->arguments.items[i]));
    return keep_string(request, &request->name);
}

drx_status drx_node_request_add(drx_node_request *made, const char *argument)
{
    return insert(&made->request.arguments, argument);
}

/* A request that borrows from the library's. Preprocessed `text` needs no defines or includes. */
static drx_request request_for(const drx_node_request *from, const drx_text *text)
{
    drx_request request = from->request;
    if (text) {
        request.source = *text;
        request.defines = request.include_dirs = (drx_string_list){0};
        request.include = NULL;
    }
    return request;
}

static drx_status copy_with(const drx_string_list *given, const char *word, drx_string_list *copy)
{
    *copy = (drx_string_list){0};
    for (size_t i = 0; i < given->count; i++)
        if (!DRX_PUSH(*copy, given->items[i]))
            return drx_fail_memory();
    return word ? insert(copy, word) : DRX_OK;
}

/* The source is read as D3D would read it, without __spirv__. `argument` may be NULL. */
static drx_status compile_for_dxil(const drx_node_request *from, drx_request request,
                                   const char *argument, drx_shader **out)
{
    request.options.target = DRX_TARGET_DXIL;
    drx_status status = drx_keep_dxil_arguments(&from->request.arguments, &request.arguments);
    drx_request_remove_debug(&request);
    if (status == DRX_OK && argument)
        status = insert(&request.arguments, argument);
    if (status == DRX_OK)
        status = drx_shader_compile_request(&request, from->flags, out);
    drx_free((void *)request.arguments.items);
    return status;
}

drx_status drx_compile_preprocessed(const drx_node_request *from, drx_shader **out)
{
    drx_request request = request_for(from, NULL);
    request.options.flags |= DRX_SHADER_PREPROCESS;
    return compile_for_dxil(from, request, NULL, out);
}

/* D3D12 never sees this DXIL, so it needs no signature. */
static drx_status log_warnings(const char *name, const char *messages)
{
    const char *end = strstr(messages, DRX_UNSIGNED_WARNING);
    size_t length = end ? (size_t)(end - messages) : strlen(messages);
    drx_text warnings = {0};
    drx_text_append(&warnings, messages, length - (end ? DRX_MIN(length, strlen(name)) : 0));
    drx_diagnostics_log(drx_text_string(&warnings));
    drx_status status = drx_text_status(&warnings);
    drx_text_free(&warnings);
    return status;
}

drx_status drx_compile_checked(const drx_node_request *from, const drx_text *instead,
                               bool has_printf, drx_shader **out)
{
    drx_request request = request_for(from, instead);
    const drx_string_list defines = request.defines;
    drx_status status =
        copy_with(&defines, has_printf ? "printf(...)=(void)0" : NULL, &request.defines);
    if (status == DRX_OK)
        status = compile_for_dxil(from, request, NULL, out);
    drx_free((void *)request.defines.items);
    DRX_TRY(status);
    return log_warnings(request.name, drx_shader_get_compile_info(*out)->messages);
}

drx_status drx_compile_tree(const drx_node_request *from, const drx_text *blanked, drx_shader **out)
{
    return compile_for_dxil(from, request_for(from, blanked), "-ast-dump", out);
}

drx_status drx_compile_lowered(const drx_node_request *from, const drx_text *source,
                               drx_shader **out)
{
    drx_request request = request_for(from, source);
    request.profile = from->compute_profile;
    request.entry = DRX_NODE_ENTRY;
    request.options.stage = DRX_STAGE_COMPUTE;
    drx_status status = copy_with(&from->request.arguments, "-no-warnings", &request.arguments);
    if (status == DRX_OK)
        status = drx_shader_compile_request(&request, from->flags, out);
    drx_free((void *)request.arguments.items);
    return status;
}
