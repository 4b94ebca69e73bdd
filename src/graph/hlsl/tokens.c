#include "graph/hlsl/tokens.h"

#include "base/error.h"

#include <stdlib.h>

bool drx_is_word_letter(char letter)
{
    return (letter >= '0' && letter <= '9') || letter == '_' || (letter & 0x80) ||
           ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

/* Each punctuation mark is a token of its own. */
static int token_length(const char *text)
{
    int length = 1;
    if (*text == '"' || *text == '\'') {
        while (text[length] && text[length] != *text && text[length] != '\n')
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        return length + (text[length] == *text);
    }
    while (drx_is_word_letter(*text) && drx_is_word_letter(text[length]))
        length++;
    return length;
}

/* Takes the line and file from "#line N "FILE"", and drops the "./" that DXC puts before a path. */
static void read_directive(char *directive, drx_token *next)
{
    if (!drx_starts_with(directive, "#line "))
        return;
    char *file = NULL;
    next->line = (uint32_t)strtoul(directive + strlen("#line "), &file, 10) - 1;
    file += strspn(file, " ");
    for (; drx_starts_with(file, "\"./") || drx_starts_with(file, "\"/./"); file += 2) {
        file[0] = file[1] = ' ';
        file[2] = '"';
    }
    if (*file == '"')
        next->file = file;
}

drx_status drx_tokens_read(const char *preprocessed, drx_tokens *tokens)
{
    drx_text_printf(&tokens->text, "%s\n", preprocessed);
    DRX_TRY(drx_text_status(&tokens->text));
    char *at = tokens->text.data, *line = at;
    drx_token next = {.start = at, .line = 1, .file = "\"\""};
    bool ok = DRX_PUSH(tokens->list, next);
    while (ok && *at) {
        if (*at == '#' && at == line) {
            read_directive(at, &next);
            at += strcspn(at, "\n");
        } else if (*at == '\n') {
            line = ++at;
            next.line++;
        } else if ((unsigned char)*at <= ' ') {
            at++;
        } else {
            next.start = at;
            next.length = token_length(at);
            next.column = (uint32_t)(at - line) + 1;
            ok = DRX_PUSH(tokens->list, next);
            at += next.length;
        }
    }
    next.start = at;
    next.length = 0;
    return ok && DRX_PUSH(tokens->list, next) ? DRX_OK : drx_fail_memory();
}

void drx_tokens_free(drx_tokens *tokens)
{
    drx_text_free(&tokens->text);
    drx_free(tokens->list.items);
}

drx_token *drx_token_at(const drx_tokens *tokens, size_t offset)
{
    size_t low = 1, high = tokens->list.count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((size_t)(tokens->list.items[middle].start - tokens->text.data) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &tokens->list.items[low];
}

bool drx_span_is(drx_span span, const char *text)
{
    return strncmp(span.start, text, (size_t)span.length) == 0 && !text[span.length];
}

bool drx_span_is_nocase(drx_span span, const char *text)
{
    return span.length && drx_skip_prefix_nocase(span.start, text) == span.start + span.length;
}

bool drx_token_is(const drx_token *token, const char *text)
{
    return drx_span_is(drx_token_span(token), text);
}

drx_token *drx_token_partner(drx_token *bracket, const char *partner, int step)
{
    drx_token *at = bracket;
    for (size_t depth = 0; at->length; at += step) {
        depth += *at->start == *bracket->start;
        if (drx_token_is(at, partner) && --depth == 0)
            break;
    }
    return at;
}

void drx_tokens_blank(drx_token *first, drx_token *last)
{
    for (; first <= last; first++)
        first->replacement = "";
}

void drx_token_file(const drx_token *token, drx_text *path)
{
    const char *end = token->file + token_length(token->file) - 1;
    for (const char *at = token->file + 1; at < end; at++) {
        char byte = *at;
        if (byte == '\\' && strspn(at + 1, "01234567") >= 3) {
            byte = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else if (byte == '\\') {
            byte = *++at;
        }
        drx_text_append(path, &byte, 1);
    }
}

void drx_token_line_directive(const drx_token *token, drx_text *out)
{
    drx_text_printf(out, "#line %" PRIu32 " %.*s\n", token->line, token_length(token->file),
                    token->file);
}

void drx_tokens_write(drx_tokens *tokens, drx_text *out)
{
    const char *done = tokens->text.data;
    for (size_t i = 0; i < tokens->list.count; i++) {
        drx_token *token = &tokens->list.items[i];
        token->written = out->size + (size_t)(token->start - done);
        if (!token->before && !token->replacement && !token->after)
            continue;
        drx_text_append(out, done, (size_t)(token->start - done));
        drx_text_puts(out, token->before ? token->before : "");
        if (token->replacement)
            drx_text_printf(out, "%-*s", token->length, token->replacement);
        else
            drx_text_append(out, token->start, (size_t)token->length);
        drx_text_puts(out, token->after ? token->after : "");
        done = token->start + token->length;
    }
    drx_text_puts(out, done);
}
