/* A line of the dump is a node, indented two columns more than its parent:
 *
 *   | `-BinaryOperator 0x55 <line:4:5, col:10> 'uint2x4':'matrix<unsigned int, 2, 4>' '<<'
 *   `-VarDecl 0x56 <line:5:1, col:10> col:6 n 'uint':'unsigned int' cinit
 *
 * "col:" stands for the line last printed. */
#include "shader/syntax_tree.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    size_t size;             /* of the source */
    DRX_ARRAY(size_t) lines; /* the offset of each */
    size_t line;             /* the last that the dump named */
} reader;

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

void drx_blank_line_directives(const char *source, drx_text *blanked)
{
    for (const char *line = source; *line; line = next_line(line)) {
        int length = (int)DRX_MIN(strcspn(line, "\n"), INT32_MAX);
        drx_text_printf(blanked, "%*.*s\n", length, drx_starts_with(line, "#line ") ? 0 : length,
                        line);
    }
}

static bool starts_number(const char *text)
{
    return text[0] == ':' && text[1] >= '0' && text[1] <= '9';
}

/* Reads ":C" or ":L:C", and gives its offset in the source. */
static size_t take_place(reader *state, const char **text)
{
    char *end = NULL;
    size_t column = strtoul(*text + 1, &end, 10);
    if (starts_number(end)) {
        state->line = column;
        column = strtoul(end + 1, &end, 10);
    }
    *text = end;
    if (!state->line || state->line > state->lines.count || !column || column > state->size)
        return DRX_NOWHERE;
    return state->lines.items[state->line - 1] + column - 1;
}

/* The places are "col:C", "line:L:C" or "FILE:L:C". Those of the tokens stand between < and >. */
static void read_places(reader *state, drx_syntax *made)
{
    /* Only the first place has the file's name, which may hold quotes. */
    const char *text = made->rest = made->kind;
    for (const char *at = text; !state->line && *at && *at != '\n'; at++)
        if (starts_number(at) && text == made->kind)
            text = at;
    for (bool inside = true; *text && !strchr("\n'\"", *text);) {
        if (!starts_number(text)) {
            text++;
            continue;
        }
        size_t offset = take_place(state, &text);
        if (made->rest == made->kind)
            made->first = offset;
        *(inside ? &made->last : &made->name) = offset;
        inside = inside && *text != '>';
        made->rest = text + (*text == '>');
    }
}

static bool add_node(reader *state, const char *line, drx_syntax_tree *tree)
{
    drx_syntax made = {.first = DRX_NOWHERE, .last = DRX_NOWHERE, .name = DRX_NOWHERE, .size = 1};
    made.indent = strspn(line, " |`-");
    made.kind = line + made.indent;
    if (tree->count && (made.indent < 2 || made.kind[-1] != '-'))
        return true; /* the rest of an attribute's string */
    read_places(state, &made);
    if (tree->count) {
        size_t parent = tree->count - 1;
        while (parent && tree->items[parent].indent >= made.indent)
            parent -= tree->items[parent].up;
        made.up = tree->count - parent;
    }
    return DRX_PUSH(*tree, made);
}

bool drx_syntax_read(const char *dump, const char *blanked, drx_syntax_tree *tree)
{
    reader state = {.size = strlen(blanked)};
    bool ok = true;
    for (const char *line = blanked; ok && *line; line = next_line(line))
        ok = DRX_PUSH(state.lines, (size_t)(line - blanked));
    for (const char *line = dump; ok && *line; line = next_line(line))
        ok = add_node(&state, line, tree);
    for (size_t i = tree->count; i-- > 1;)
        tree->items[i - tree->items[i].up].size += tree->items[i].size;
    drx_free(state.lines.items);
    return ok;
}

bool drx_syntax_is(const drx_syntax *node, const char *kind)
{
    return node->kind[0] == kind[0] && drx_starts_with(node->kind, kind) &&
           node->kind[strlen(kind)] == ' ';
}

const drx_syntax *drx_syntax_child(const drx_syntax *node, const char *kind)
{
    DRX_SYNTAX_CHILDREN (child, node)
        if (drx_syntax_is(child, kind))
            return child;
    return NULL;
}

drx_span drx_syntax_take_quoted(const char **text)
{
    drx_span quoted = {"", 0};
    const char *at = *text + strcspn(*text, "'\n");
    while (*at == '\'') {
        quoted = (drx_span){at + 1, (int)strcspn(at + 1, "'\n")};
        at = quoted.start + quoted.length;
        at += *at == '\'';
        if (*at != ':')
            break;
        at++;
    }
    *text = at;
    return quoted;
}
