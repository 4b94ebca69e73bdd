/* The compiles that a library takes. Each goes through the disk cache on its own. */
#ifndef DRX_GRAPH_HLSL_COMPILES_H
#define DRX_GRAPH_HLSL_COMPILES_H

#include "shader/request.h"

/* A library's desc, checked. */
typedef struct drx_node_request {
    drx_request request; /* owns its name and arguments, but not its defines or folders */
    uint32_t flags;      /* the desc's */
    char compute_profile[16];
} drx_node_request;

/* `made` starts zeroed, and the caller frees its request whatever the outcome. */
drx_status drx_node_request_make(const drx_shader_desc *desc, drx_node_request *made);

/* Adds an argument to all later compiles. It is not copied. */
drx_status drx_node_request_add(drx_node_request *made, const char *argument);

drx_status drx_compile_preprocessed(const drx_node_request *from, drx_shader **out);

/* Lets DXC check the nodes, as a DXIL library, and logs its warnings. `instead` is preprocessed
 * text to stand for the user's files, or NULL. */
drx_status drx_compile_checked(const drx_node_request *from, const drx_text *instead,
                               bool has_printf, drx_shader **out);

/* The shader's code is the text of -ast-dump. */
drx_status drx_compile_tree(const drx_node_request *from, const drx_text *blanked,
                            drx_shader **out);

/* A compute shader, of which DXC's warnings would only repeat those of the check. */
drx_status drx_compile_lowered(const drx_node_request *from, const drx_text *source,
                               drx_shader **out);

#endif
