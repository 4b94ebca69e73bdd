/* DXC's syntax tree, read from the text of -ast-dump. */
#ifndef DRX_SHADER_SYNTAX_TREE_H
#define DRX_SHADER_SYNTAX_TREE_H

#include "base/memory.h"
#include "base/text.h"

#define DRX_NOWHERE SIZE_MAX

typedef struct drx_span {
    const char *start;
    int length;
} drx_span;

/* A node. Those inside it follow it in the tree's array. */
typedef struct drx_syntax {
    const char *kind, *rest; /* `rest` follows the places; both end with the line */
    /* Offsets in the source, of its first and last tokens and of a declaration's name. */
    size_t first, last, name;
    size_t size; /* in nodes, with itself */
    size_t up;   /* how many nodes before it its parent is; 0 for the root */
    size_t indent;
} drx_syntax;

typedef DRX_ARRAY(drx_syntax) drx_syntax_tree;

#define DRX_SYNTAX_CHILDREN(child, node)                                                           \
    for (const drx_syntax *(child) = (node) + 1; (child) < (node) + (node)->size;                  \
         (child) += (child)->size)

/* Appends preprocessed text with spaces for its #line directives, so that the places in its tree
 * are its own lines and columns. */
void drx_blank_line_directives(const char *source, drx_text *blanked);

/* `dump` is what -ast-dump gives for `blanked`, and the nodes point into it. False for lack of
 * memory. The caller frees the items, whatever the outcome. */
bool drx_syntax_read(const char *dump, const char *blanked, drx_syntax_tree *tree);

bool drx_syntax_is(const drx_syntax *node, const char *kind);

/* The first child of that kind, or NULL. */
const drx_syntax *drx_syntax_child(const drx_syntax *node, const char *kind);

/* Takes the next text in quotes. Of a type given as 'alias':'type' that is the second. */
drx_span drx_syntax_take_quoted(const char **text);

#endif
