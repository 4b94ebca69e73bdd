#include "shader/outputs.h"

#include "base/error.h"
#include "shader/container.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <string.h>

static drx_status add_include(drx_outputs *outputs, const char *file)
{
    for (size_t i = 0; i < outputs->includes.count; i++)
        if (strcmp(outputs->includes.items[i], file) == 0)
            return DRX_OK;
    const char *copy = drx_arena_strdup(&outputs->arena, file);
    return copy && DRX_PUSH(outputs->includes, copy) ? DRX_OK : drx_fail_memory();
}

drx_status drx_outputs_take_report(drx_outputs *outputs, const drx_request *request,
                                   const drx_result *result)
{
    drx_compile_info *info = &outputs->info;
    info->target = request->options.target;
    drx_text messages = {0};
    drx_messages_restore_paths(request, result, &messages);
    info->messages =
        messages.failed ? NULL : drx_arena_strdup(&outputs->arena, drx_text_string(&messages));
    drx_text_free(&messages);
    if (!info->messages)
        return drx_fail_memory();
    DRX_TRY(drx_diagnostics_parse(outputs, request->name, info->messages));
    for (size_t i = 0; i < result->includes.count; i++)
        if (*result->includes.items[i].file)
            DRX_TRY(add_include(outputs, result->includes.items[i].file));
    info->diagnostic_count = (uint32_t)outputs->diagnostics.count;
    info->include_count = (uint32_t)outputs->includes.count;
    return DRX_OK;
}

static const char *hash_text(drx_arena *arena, const unsigned char *digest, const void *code,
                             size_t size)
{
    char text[2 * DRX_CONTAINER_DIGEST_BYTES + 1];
    if (digest) {
        for (size_t i = 0; i < DRX_CONTAINER_DIGEST_BYTES; i++)
            snprintf(text + 2 * i, 3, "%02x", digest[i]);
    } else {
        drx_hash hash = {0};
        drx_hash_add(&hash, code, size);
        snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    }
    return drx_arena_strdup(arena, text);
}

static const char *disassemble(drx_arena *arena, const uint32_t *words, size_t count)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_text text = NULL;
    spvBinaryToText(context, words, count,
                    SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT,
                    &text, NULL);
    const char *copy = text ? drx_arena_strdup(arena, text->str) : NULL;
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

drx_status drx_outputs_take_code(drx_outputs *outputs, const drx_request *request,
                                 const drx_result *result, const void *code, size_t size)
{
    drx_arena *arena = &outputs->arena;
    drx_compile_info *info = &outputs->info;
    const drx_options *options = &request->options;
    bool dxil = options->target == DRX_TARGET_DXIL && !drx_request_gives_text(request);
    info->is_signed = dxil && drx_container_is_signed(&result->code);
    info->hash = hash_text(arena, dxil ? drx_container_hash(&result->code) : NULL, code, size);
    info->disassembly = options->flags & DRX_SHADER_DISASSEMBLE && !dxil
                            ? disassemble(arena, code, size / sizeof(uint32_t))
                            : drx_arena_strdup(arena, drx_text_string(&result->disassembly));
    info->debug_name = drx_arena_strdup(arena, drx_text_string(&result->debug_name));
    info->debug_size = result->debug_data.size;
    if (info->debug_size)
        info->debug_data = drx_arena_copy(arena, result->debug_data.data, info->debug_size);
    if (!info->hash || !info->disassembly || !info->debug_name ||
        (info->debug_size && !info->debug_data))
        return drx_fail_memory();
    return DRX_OK;
}

typedef struct writer {
    char *buffer;
    uint64_t capacity, length;
} writer;

static void put(writer *to, const char *text, bool is_path)
{
    for (; *text; text++) {
        char pair[] = {*text == '$' ? '$' : '\\', *text};
        for (int i = is_path && strchr(" \t#:$", *text) ? 0 : 1; i < 2; i++, to->length++)
            if (to->buffer && to->length + 1 < to->capacity)
                to->buffer[to->length] = pair[i];
    }
}

uint64_t drx_outputs_depfile(const drx_outputs *outputs, const char *target, char *buffer,
                             uint64_t capacity)
{
    writer to = {buffer, capacity, 0};
    put(&to, target, true);
    put(&to, outputs->source_file ? ": " : ":", false);
    put(&to, outputs->source_file ? outputs->source_file : "", true);
    for (size_t i = 0; i < outputs->includes.count; i++) {
        put(&to, " \\\n  ", false);
        put(&to, outputs->includes.items[i], true);
    }
    put(&to, "\n", false);
    if (buffer && capacity)
        buffer[DRX_MIN(to.length, to.capacity - 1)] = '\0';
    return to.length;
}

void drx_outputs_free(drx_outputs *outputs)
{
    drx_free(outputs->diagnostics.items);
    drx_free((void *)outputs->includes.items);
    drx_arena_free(&outputs->arena);
}
