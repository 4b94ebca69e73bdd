/* Leaving the other nodes' bodies out of a node's compile. With them, a library's time would grow
 * with the square of its nodes. */
#include "graph/hlsl/front.h"

#include <string.h>

/* A pragma's effect lasts past the body. */
static bool has_pragma(const char *from, const char *to)
{
    for (const char *at = from; (at = memchr(at, '#', (size_t)(to - at))) != NULL; at++)
        if (drx_starts_with(at, "#pragma"))
            return true;
    return false;
}

static drx_node_body body_of(drx_front *front, const drx_syntax *function)
{
    const drx_syntax *body = drx_syntax_child(function, "CompoundStmt");
    const drx_token *first = drx_first_token(front, body) + 1, *brace = drx_last_token(front, body);
    if (first >= brace || has_pragma(first->start, brace->start))
        return (drx_node_body){0};
    drx_text gap = {0};
    drx_text_puts(&gap, "\n");
    drx_token_line_directive(brace, &gap);
    return (drx_node_body){first->written, brace->written, drx_front_take(front, &gap)};
}

void drx_find_bodies(drx_front *front, drx_hlsl_node *nodes)
{
    for (size_t i = 0, done = 0; i < front->nodes.count; i++) {
        const drx_node_body body = body_of(front, front->nodes.items[i].function);
        if (body.start < done) /* they are cut out in order */
            continue;
        nodes[i].body = body;
        done = body.end;
    }
    for (size_t t = 0; t < front->tree.count; t++) {
        const drx_syntax *use = &front->tree.items[t];
        if (!drx_syntax_is(use, "DeclRefExpr") ||
            !drx_starts_with(drx_type_of(use).start, "void ("))
            continue;
        const drx_token *called = drx_last_token(front, use);
        for (size_t i = 0; i < front->nodes.count; i++)
            if (drx_token_is(called, nodes[i].decl.function))
                nodes[i].body = (drx_node_body){0};
    }
}

void drx_write_for_node(const drx_text *edited, const drx_hlsl_node *nodes, uint32_t count,
                        uint32_t index, drx_text *out)
{
    size_t done = 0;
    for (uint32_t i = 0; i < count; i++) {
        const drx_node_body *body = &nodes[i].body;
        if (i == index || !body->gap)
            continue;
        drx_text_append(out, edited->data + done, body->start - done);
        drx_text_puts(out, body->gap);
        done = body->end;
    }
    drx_text_puts(out, edited->data + done);
}
