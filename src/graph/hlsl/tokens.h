/* Preprocessed HLSL as tokens, each with its place in the user's files and its edits. */
#ifndef DRX_GRAPH_HLSL_TOKENS_H
#define DRX_GRAPH_HLSL_TOKENS_H

#include "graph/library.h"
#include "shader/syntax_tree.h"

typedef struct drx_token {
    const char *start;
    int length;
    uint32_t line, column;
    const char *file;                         /* in quotes, as its #line directive has it */
    const char *before, *replacement, *after; /* NULL for no edit; none holds a line end */
    size_t written; /* its offset, with `before`, in what drx_tokens_write() last wrote to */
} drx_token;

/* The first and the last token are empty, so each real one has neighbours. */
typedef struct drx_tokens {
    drx_text text;
    DRX_ARRAY(drx_token) list;
} drx_tokens;

/* `tokens` starts zeroed, and the caller frees it whatever the outcome. */
drx_status drx_tokens_read(const char *preprocessed, drx_tokens *tokens);
void drx_tokens_free(drx_tokens *tokens);

/* The token at or after an offset in the text; the last, empty one for DRX_NOWHERE. */
drx_token *drx_token_at(const drx_tokens *tokens, size_t offset);

bool drx_token_is(const drx_token *token, const char *text);
bool drx_span_is(drx_span span, const char *text);
bool drx_span_is_nocase(drx_span span, const char *text);
bool drx_is_word_letter(char letter);

static inline drx_span drx_token_span(const drx_token *token)
{
    return (drx_span){token->start, token->length};
}

/* From a bracket to its partner, forwards if `step` is 1 and backwards if it is -1. Gives an empty
 * token where there is none. */
drx_token *drx_token_partner(drx_token *bracket, const char *partner, int step);

/* Leaves spaces for the tokens from `first` to `last`. */
void drx_tokens_blank(drx_token *first, drx_token *last);

/* Appends the path of the token's file. */
void drx_token_file(const drx_token *token, drx_text *path);

/* Appends a directive that gives the next line the token's place. */
void drx_token_line_directive(const drx_token *token, drx_text *out);

/* Appends the text with its edits, each line where it was. */
void drx_tokens_write(drx_tokens *tokens, drx_text *out);

#endif
