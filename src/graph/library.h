/* The HLSL front end: what a library's node shaders declare, and each as a compute shader. The
 * linker and the scheduler know HLSL through this header alone. */
#ifndef DRX_GRAPH_LIBRARY_H
#define DRX_GRAPH_LIBRARY_H

#include "base/common.h"

#include <directrix/work_graph.h>

/* In the user's own source. */
typedef struct drx_source_place {
    const char *file;
    uint32_t line, column;
} drx_source_place;

typedef struct drx_node_id {
    const char *name; /* NULL for none */
    uint32_t index;
} drx_node_id;

/* All 0 for an empty record. */
typedef struct drx_record_type {
    const char *name;
    /* Bytes. The alignment is at least 4, and the size a multiple of it. */
    uint32_t size, alignment;
    uint32_t grid_offset;          /* bytes to SV_DispatchGrid */
    uint32_t grid_components;      /* 0 where it has none */
    uint32_t grid_component_bytes; /* 2 or 4 */
    bool tracked;                  /* [NodeTrackRWInputSharing] */
    const drx_member_info *layout;
    /* An integer matrix that lies by rows, though D3D has it by columns; or NULL. */
    const char *transposed;
} drx_record_type;

typedef struct drx_output_decl {
    const char *name;
    drx_source_place place;
    drx_node_id target;
    bool is_array, sparse;
    uint32_t array_size;  /* as in drx_node_output_info */
    uint32_t max_records; /* 0 where it shares */
    uint32_t shared_with; /* an output's index, or DRX_NO_INDEX */
    drx_record_type record;
} drx_output_decl;

typedef enum drx_local_kind {
    DRX_LOCAL_CONSTANTS,
    DRX_LOCAL_DESCRIPTOR, /* a root CBV, SRV or UAV: a GPU address */
    DRX_LOCAL_TABLE
} drx_local_kind;

/* A parameter of a local root signature. */
typedef struct drx_local_parameter {
    drx_local_kind kind;
    char register_class; /* 'b', 't' or 'u'; 0 for a table */
    uint32_t register_index, register_space;
    uint32_t offset, size; /* bytes, in the node's record of the arguments table */
} drx_local_parameter;

typedef struct drx_node_decl {
    const char *function;
    drx_source_place place;
    drx_node_id id;
    drx_node_launch launch;
    bool is_entry;
    uint32_t group_size[3];
    uint32_t groupshared_bytes;
    uint32_t grid[3], max_grid[3]; /* 0 where not declared */
    uint32_t max_recursion_depth;
    drx_node_id shares_input_of;
    uint32_t local_arguments_index; /* or DRX_NO_INDEX */
    const drx_local_parameter *locals;
    uint32_t local_count;
    bool has_input, input_writable;
    uint32_t max_input_records; /* 1 unless it coalesces */
    drx_record_type input;
    const drx_output_decl *outputs;
    uint32_t output_count;
} drx_node_decl;

/* A library never changes, so all of these are thread-safe. What they give lasts as long as it. */
drx_node_library *drx_node_library_share(drx_node_library *library);
const char *drx_node_library_name(const drx_node_library *library);

/* In the order of the source; NULL past the end. */
const drx_node_decl *drx_node_library_node(const drx_node_library *library, uint32_t index);

/* The names of the resources that lowering and the runtime add start with this. */
#define DRX_GRAPH_PREFIX "drx_"

/* A buffer of records is named this and then a number. Each is to be bound to all of the backing
 * memory, and has its record type's `size` as its stride. */
#define DRX_RECORDS_PREFIX DRX_GRAPH_PREFIX "records_"

/* Compiles node `index` as a compute shader for SPIR-V, with errors at the user's own lines.
 * `runtime` is HLSL that goes before all else; kernels/node_runtime.hlsli says what it offers. */
drx_status drx_node_library_lower(const drx_node_library *library, uint32_t index,
                                  const char *runtime, drx_shader **out);

#endif
