/* HLSL's node objects, and the types in a syntax tree. */
#ifndef DRX_GRAPH_HLSL_OBJECTS_H
#define DRX_GRAPH_HLSL_OBJECTS_H

#include "graph/hlsl/tokens.h"

/* Which of a record type's buffers an object reaches; as DRX_USE_* in node_prelude.hlsli. */
typedef enum drx_record_use {
    DRX_USE_READ,
    DRX_USE_WRITE,
    DRX_USE_COHERENT,
    DRX_USE_COUNT
} drx_record_use;

typedef enum drx_object_role {
    DRX_ROLE_INPUT,
    DRX_ROLE_OUTPUT_RECORDS,
    DRX_ROLE_OUTPUT,
    DRX_ROLE_OUTPUT_ARRAY
} drx_object_role;

typedef struct drx_node_object {
    const char *name; /* the prelude's stand-in has DRX_GRAPH_PREFIX before this */
    drx_object_role role;
    bool has_record;
    drx_record_use use;
} drx_node_object;

/* NULL for any other name. */
const drx_node_object *drx_node_object_named(drx_span name);

/* The object that a type is, or NULL. Sets `record` to its template's argument, or to nothing. */
const drx_node_object *drx_node_object_of(drx_span type, drx_span *record);

/* A declaration's or expression's type without its qualifiers: with aliases resolved, and as it was
 * written. */
drx_span drx_type_of(const drx_syntax *node);
drx_span drx_written_type_of(const drx_syntax *node);

#endif
