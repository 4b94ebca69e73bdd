#include "graph/hlsl/front.h"

#include "base/error.h"
#include "shader/request.h"

void drx_front_free(drx_front *front)
{
    for (size_t i = 0; i < front->nodes.count; i++)
        drx_text_free(&front->nodes.items[i].root_signature);
    drx_free(front->nodes.items);
    drx_free(front->records.items);
    drx_free((void *)front->grids.items);
    drx_free((void *)front->transposed.items);
    drx_free((void *)front->barriers.items);
    drx_free(front->tree.items);
    drx_text_free(&front->strings);
    drx_tokens_free(&front->tokens);
    drx_arena_free(&front->scratch);
}

static const char *move_into(drx_front *front, drx_arena *arena, drx_text *text)
{
    const char *copy = text->failed ? NULL : drx_arena_strdup(arena, drx_text_string(text));
    drx_text_free(text);
    front->failed |= !copy;
    return copy ? copy : "";
}

const char *drx_front_print(drx_front *front, const char *format, ...)
{
    drx_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    drx_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return move_into(front, &front->scratch, &text);
}

bool drx_is_reserved_name(const char *name)
{
    return drx_starts_with(name, DRX_GRAPH_PREFIX) || drx_starts_with(name, "DRX_");
}

const char *drx_front_spell(drx_front *front, drx_span text)
{
    drx_text spelled = {0};
    for (const char *at = text.start; at < text.start + text.length; at++) {
        if ((at == text.start || !drx_is_word_letter(at[-1])) && drx_is_reserved_name(at))
            drx_text_puts(&spelled, DRX_GRAPH_PREFIX "user_");
        drx_text_append(&spelled, at, 1);
    }
    return move_into(front, &front->scratch, &spelled);
}

const char *drx_front_take(drx_front *front, drx_text *text)
{
    return move_into(front, front->arena, text);
}

const char *drx_front_keep(drx_front *front, drx_span text)
{
    drx_text copy = {0};
    drx_text_append(&copy, text.start, (size_t)text.length);
    return drx_front_take(front, &copy);
}

drx_source_place drx_front_place(drx_front *front, const drx_token *token)
{
    drx_text spelled = {0}, file = {0}, main_file = {0};
    drx_token_file(token, &spelled);
    drx_path_tidy(drx_text_string(&spelled), &file);
    drx_path_tidy(front->name, &main_file);
    bool is_main = strcmp(drx_text_string(&file), drx_text_string(&main_file)) == 0;
    front->failed |= spelled.failed || file.failed || main_file.failed;
    const char *path = is_main ? front->name : move_into(front, front->arena, &file);
    drx_text_free(&spelled);
    drx_text_free(&file);
    drx_text_free(&main_file);
    return (drx_source_place){path, token->line, token->column};
}

drx_status drx_front_refuse(drx_front *front, const drx_token *token, const char *format, ...)
{
    drx_text reason = {0};
    va_list arguments;
    va_start(arguments, format);
    drx_text_vprintf(&reason, format, arguments);
    va_end(arguments);
    const char *text = move_into(front, &front->scratch, &reason);
    const drx_source_place place = drx_front_place(front, token);
    if (front->failed)
        return drx_fail_memory();
    return drx_fail(DRX_COMPILE_ERROR, "%s:%" PRIu32 ":%" PRIu32 ": error: %s", place.file,
                    place.line, place.column, text);
}

drx_span drx_front_semantic(const drx_front *front, const drx_syntax *declaration)
{
    const drx_syntax *semantic = drx_syntax_child(declaration, "SemanticDecl");
    return semantic ? drx_token_span(drx_first_token(front, semantic)) : (drx_span){"", 0};
}
