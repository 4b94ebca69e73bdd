/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_WORK_GRAPH_H
#define DIRECTRIX_WORK_GRAPH_H
#include "list.h"
#ifdef __cplusplus
extern "C" {
#endif
struct D3D12_DISPATCH_GRAPH_DESC;
struct D3D12_PROGRAM_IDENTIFIER;
struct D3D12_SET_WORK_GRAPH_DESC;
struct D3D12_WORK_GRAPH_DESC;
struct D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS;
typedef struct drx_node_library drx_node_library;
DRX_API drx_status drx_node_library_compile(const drx_shader_desc *desc, drx_node_library **out);
DRX_API void drx_node_library_release(drx_node_library *library);
DRX_API const char *drx_node_library_include(const drx_node_library *library, uint32_t index);
typedef struct drx_work_graph drx_work_graph;
typedef struct drx_work_graph_desc {
    uint32_t struct_size;
    uint32_t library_count;
    const char *path;
    const char *source;
    const char *const *defines;
    drx_node_library *const *libraries;
    const struct D3D12_WORK_GRAPH_DESC *nodes;
    const drx_work_graph *base;
} drx_work_graph_desc;
DRX_API drx_status drx_work_graph_create(drx_device *device, const drx_work_graph_desc *desc,
                                         drx_work_graph **out);
DRX_API void drx_work_graph_release(drx_work_graph *graph);
#define DRX_NO_INDEX UINT32_MAX
typedef struct drx_work_graph_info {
    const char *name;
    uint32_t node_count, entry_count, resource_count;
    uint32_t depth;
} drx_work_graph_info;
DRX_API const drx_work_graph_info *drx_work_graph_get_info(const drx_work_graph *graph);
typedef enum drx_node_launch {
    DRX_LAUNCH_BROADCASTING = 1,
    DRX_LAUNCH_COALESCING = 2,
    DRX_LAUNCH_THREAD = 3
} drx_node_launch;
DRX_API const char *drx_node_launch_name(drx_node_launch launch);
typedef struct drx_node_info {
    const char *name;
    uint32_t array_index;
    uint32_t index;
    uint32_t entry_index;
    drx_node_launch launch;
    const char *shader;
    const char *file;
    uint32_t line;
    uint32_t group_size[3];
    uint32_t grid[3];
    bool dynamic_grid;
    uint32_t max_input_records;
    uint32_t max_recursion_depth;
    uint32_t shares_input_of;
    uint32_t local_arguments_index;
    uint32_t local_arguments_size;
    uint32_t record_size, record_alignment;
    const drx_member_info *record;
    uint32_t output_count;
    uint64_t min_pool_bytes;
} drx_node_info;
DRX_API const drx_node_info *drx_work_graph_node(const drx_work_graph *graph, uint32_t index);
DRX_API const drx_node_info *drx_work_graph_entry(const drx_work_graph *graph, uint32_t index);
DRX_API const drx_node_info *drx_work_graph_find(const drx_work_graph *graph, const char *name,
                                                 uint32_t array_index);
typedef struct drx_node_output_info {
    const char *name;
    const char *target_name;
    uint32_t target_index;
    bool is_array, sparse;
    uint32_t array_size;
    uint32_t max_records;
    uint32_t budget;
    uint32_t record_size;
    uint32_t target_count;
    const uint32_t *targets;
} drx_node_output_info;
DRX_API const drx_node_output_info *drx_node_output(const drx_node_info *node, uint32_t index);
DRX_API const drx_resource_info *drx_work_graph_resource(const drx_work_graph *graph,
                                                         uint32_t index);
typedef struct drx_graph_input {
    const char *node;
    uint32_t count;
    uint32_t flags;
    const void *records;
    drx_buffer *buffer;
    uint64_t offset;
    uint64_t stride;
} drx_graph_input;
enum { DRX_INPUT_REPEAT = 1 << 0   };
#ifndef __cplusplus
#define DRX_INPUTS(...)                                                                            \
    .inputs = (const drx_graph_input[]){__VA_ARGS__},                                              \
    .input_count = sizeof((const drx_graph_input[]){__VA_ARGS__}) / sizeof(drx_graph_input),       \
    .input_stride = sizeof(drx_graph_input)
#endif
enum { DRX_GRAPH_TIMED = 1 << 0 };
typedef struct drx_graph_run_desc {
    uint32_t struct_size;
    uint32_t flags;
    const drx_binding *bindings;
    uint32_t binding_count;
    uint32_t binding_stride;
    const drx_graph_input *inputs;
    uint32_t input_count;
    uint32_t input_stride;
    uint64_t memory;
} drx_graph_run_desc;
DRX_API drx_status drx_list_run_graph(drx_list *list, drx_work_graph *graph,
                                      const drx_graph_run_desc *desc);
DRX_API drx_status drx_work_graph_memory_requirements(
    const drx_work_graph *graph, struct D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS *out);
DRX_API drx_status drx_work_graph_identifier(const drx_work_graph *graph,
                                             struct D3D12_PROGRAM_IDENTIFIER *out);
DRX_API drx_status drx_list_set_work_graph(drx_list *list,
                                           const struct D3D12_SET_WORK_GRAPH_DESC *desc);
DRX_API drx_status drx_list_dispatch_graph(drx_list *list,
                                           const struct D3D12_DISPATCH_GRAPH_DESC *desc,
                                           const drx_graph_run_desc *run);
typedef struct drx_node_stats_info {
    uint64_t records;
    uint64_t groups;
    uint64_t peak_records, pool_records;
    uint64_t peak_bytes;
    double seconds;
} drx_node_stats_info;
DRX_API drx_status drx_list_node_stats(drx_list *list, const drx_work_graph *graph, uint32_t node,
                                       const drx_node_stats_info **out);
#ifdef __cplusplus
}
#endif
#endif
