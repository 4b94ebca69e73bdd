/* What the steps from HLSL to a library share. library.c runs them, in the order given here. */
#ifndef DRX_GRAPH_HLSL_FRONT_H
#define DRX_GRAPH_HLSL_FRONT_H

#include "graph/hlsl/objects.h"

#define DRX_NODE_ENTRY DRX_GRAPH_PREFIX "main"

/* The part of the edited source that only one node needs. All zero if there is none. */
typedef struct drx_node_body {
    size_t start, end;
    const char *gap; /* stands in for it, and keeps the later lines where they were */
} drx_node_body;

typedef struct drx_hlsl_node {
    drx_node_decl decl;
    drx_node_body body;
    const char *ending; /* HLSL for after the edited source: its buffers and its entry point */
} drx_hlsl_node;

/* A record type that the source names. */
typedef struct drx_record {
    drx_span canonical;
    const char *spelling;       /* as the edited source can name it */
    const drx_token *first_use; /* as a node's parameter; NULL if it is none's */
    drx_record_type type;
    bool padded;                  /* by 2 bytes, to make up `type.size` */
    bool declared[DRX_USE_COUNT]; /* whether the edited source has that buffer */
} drx_record;

/* A node's input or output. */
typedef struct drx_port {
    const drx_syntax *parameter;
    const drx_node_object *object;
    drx_record_type *type; /* in the node's declaration */
    size_t record;         /* an index, if its object has records */
} drx_port;

typedef struct drx_found_node {
    drx_node_decl decl;
    const drx_syntax *function;
    drx_port *ports; /* in the order of the parameters */
    uint32_t port_count;
    drx_text root_signature; /* string literals, with the static samplers that it sees */
} drx_found_node;

typedef DRX_ARRAY(const drx_syntax *) drx_syntax_list;

typedef struct drx_front {
    const char *name;
    bool has_templates, row_major; /* by the language version, and by default */
    bool has_bool_members;
    drx_arena *arena; /* the library's */
    drx_arena scratch;
    bool failed; /* an allocation whose result nothing needed at once */
    drx_tokens tokens;
    drx_syntax_tree tree;
    drx_text runtime_data; /* borrowed */
    DRX_ARRAY(drx_found_node) nodes;
    DRX_ARRAY(drx_record) records;
    drx_syntax_list grids, transposed; /* fields: SV_DispatchGrid, and matrices made row-major */
    drx_syntax_list barriers;          /* the user's own declarations named Barrier */
    drx_text strings;                  /* HLSL for before the edited source */
} drx_front;

void drx_front_free(drx_front *front);

/* Text in the scratch arena. Where memory runs out it gives "" and sets `failed`. */
const char *drx_front_print(drx_front *front, const char *format, ...) DRX_PRINTF(2, 3);

/* The same for the user's names or types, as the edited source has them. */
const char *drx_front_spell(drx_front *front, drx_span text);

/* Whether lowering keeps the name for itself. */
bool drx_is_reserved_name(const char *name);

/* These give the library's own copy, likewise. The first frees `text`. */
const char *drx_front_take(drx_front *front, drx_text *text);
const char *drx_front_keep(drx_front *front, drx_span text);
drx_source_place drx_front_place(drx_front *front, const drx_token *token);

/* Sets the error text, at the token's place, and yields DRX_COMPILE_ERROR. */
drx_status drx_front_refuse(drx_front *front, const drx_token *token, const char *format, ...)
    DRX_PRINTF(3, 4);

static inline drx_token *drx_first_token(const drx_front *front, const drx_syntax *node)
{
    return drx_token_at(&front->tokens, node->first);
}

static inline drx_token *drx_last_token(const drx_front *front, const drx_syntax *node)
{
    return drx_token_at(&front->tokens, node->last);
}

static inline drx_token *drx_name_token(const drx_front *front, const drx_syntax *node)
{
    return drx_token_at(&front->tokens, node->name);
}

/* The tree places a structure that has no name, and a member that has none, at its keyword. */
static inline bool drx_is_unnamed(const drx_token *name)
{
    return drx_token_is(name, "struct") || drx_token_is(name, "class");
}

/* A field's or parameter's semantic; empty if it has none. */
drx_span drx_front_semantic(const drx_front *front, const drx_syntax *declaration);

/* The steps. */

/* Lists the nodes, and the record types of their parameters. */
drx_status drx_find_nodes(drx_front *front);

/* Gives each node its local parameters and its static samplers. */
drx_status drx_find_root_signatures(drx_front *front);

/* Each edits the tokens: for the declarations and literals, and for the records' expressions. */
drx_status drx_edit_declarations(drx_front *front);
drx_status drx_edit_accesses(drx_front *front);

/* Appends an ending that has a buffer of each record type, and takes the layouts from that shader,
 * which must then outlive the nodes. */
void drx_write_layouts_ending(drx_front *front, drx_text *out);
drx_status drx_take_layouts(drx_front *front, const drx_shader *shader);

drx_status drx_write_ending(drx_front *front, const drx_found_node *node, drx_text *out);

/* Sets each node's body, once the edited source is written. A node that is called has none. */
void drx_find_bodies(drx_front *front, drx_hlsl_node *nodes);

/* Appends the edited source with only that node's body. `nodes` are in the source's order. */
void drx_write_for_node(const drx_text *edited, const drx_hlsl_node *nodes, uint32_t count,
                        uint32_t index, drx_text *out);

/* For the steps, from records.c. */

/* The index of the record type of a parameter or expression, which is added if it is new. */
drx_status drx_record_of(drx_front *front, const drx_syntax *object, size_t *index);

const char *drx_record_buffer_name(drx_front *front, size_t record, drx_record_use use);

/* Appends one line's worth of HLSL, with no line end. */
void drx_record_declare(drx_front *front, size_t record, drx_record_use use, drx_text *out);

#endif
