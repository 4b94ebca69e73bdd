/* Work graphs: Shader Model 6.8's compute nodes, on any device and in whatever memory is given.
 *
 * The short form is drx_work_graph_create(), then drx_list_run_graph(). D3D12's sequence is
 * create, drx_work_graph_memory_requirements(), drx_work_graph_identifier(),
 * drx_list_set_work_graph() and drx_list_dispatch_graph(); its structs come from Microsoft's
 * d3d12.h or from d3d12_types.h.
 *
 * Where the memory may not hold all that the nodes declare they could emit, drx_list_submit()
 * keeps the graph going and returns once it has ended. A node that breaks one of D3D's rules stops
 * its graph, and the next wait for that work fails with the node and the rule.
 */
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

/** Compiled node shaders, as in a D3D12 state object's DXIL library. It needs no device. */
typedef struct drx_node_library drx_node_library;

/**
 * Compiles HLSL that holds node shaders. The desc's entry, stage and target stay 0; its profile,
 * if any, is lib_6_8 or later.
 */
DRX_API drx_status drx_node_library_compile(const drx_shader_desc *desc, drx_node_library **out);

/** Releases the handle. Graphs made from the library stay usable. */
DRX_API void drx_node_library_release(drx_node_library *library);

/** The paths of the files included, as drx_shader_include() gives them. */
DRX_API const char *drx_node_library_include(const drx_node_library *library, uint32_t index);

/** Linked nodes. It never changes, so threads and lists may share it. */
typedef struct drx_work_graph drx_work_graph;

/** Give `libraries`, or the three fields before it, which mean what they do in drx_shader_desc. */
typedef struct drx_work_graph_desc {
    uint32_t struct_size;
    uint32_t library_count;
    const char *path;
    const char *source; /* NUL-terminated */
    const char *const *defines;
    drx_node_library *const *libraries;
    /* Which nodes it has, and their overrides. Default: all, as they are declared. */
    const struct D3D12_WORK_GRAPH_DESC *nodes;
    /* A graph to add the nodes to, as AddToStateObject does. It stays as it was, and its nodes and
     * entries keep their indices in the new one. */
    const drx_work_graph *base;
} drx_work_graph_desc;

/**
 * With a NULL `device`, the graph answers every query but cannot run. A `path` or `source` is
 * compiled with DRX_SHADER_ISOLATE, unless the library was shipped without its helper program.
 */
DRX_API drx_status drx_work_graph_create(drx_device *device, const drx_work_graph_desc *desc,
                                         drx_work_graph **out);

/** Releases the handle. Runs already recorded can still be submitted. */
DRX_API void drx_work_graph_release(drx_work_graph *graph);

/* Queries. What they give is valid as long as the graph; an index past the end gives NULL. */

#define DRX_NO_INDEX UINT32_MAX

typedef struct drx_work_graph_info {
    const char *name; /* its ProgramName, or else its first library's path */
    uint32_t node_count, entry_count, resource_count;
    uint32_t depth; /* nodes on the longest path, recursion included */
} drx_work_graph_info;

/** The graph's name, counts and depth. */
DRX_API const drx_work_graph_info *drx_work_graph_get_info(const drx_work_graph *graph);

typedef enum drx_node_launch {
    DRX_LAUNCH_BROADCASTING = 1,
    DRX_LAUNCH_COALESCING = 2,
    DRX_LAUNCH_THREAD = 3
} drx_node_launch;

/** As in [NodeLaunch], such as "thread". */
DRX_API const char *drx_node_launch_name(drx_node_launch launch);

typedef struct drx_node_info {
    const char *name;
    uint32_t array_index;
    uint32_t index;       /* among the nodes */
    uint32_t entry_index; /* among the entries, or DRX_NO_INDEX */
    drx_node_launch launch;
    const char *shader; /* the function, which is at `file` and `line` */
    const char *file;
    uint32_t line;
    uint32_t group_size[3];
    uint32_t grid[3]; /* a broadcasting node's: fixed, or the greatest if `dynamic_grid` */
    bool dynamic_grid;
    uint32_t max_input_records; /* for a group of a coalescing node; otherwise 1 */
    uint32_t max_recursion_depth;
    uint32_t shares_input_of;       /* a node's index, or DRX_NO_INDEX */
    uint32_t local_arguments_index; /* its record in the table, or DRX_NO_INDEX */
    uint32_t local_arguments_size;  /* bytes in that record */
    /* Bytes, as an entry's records are given; both are 0 for an empty record or none. */
    uint32_t record_size, record_alignment;
    const drx_member_info *record; /* its structure, or NULL */
    uint32_t output_count;
    uint64_t min_pool_bytes; /* its part of the graph's minimum memory */
} drx_node_info;

/** The node of that index; NULL past the end. */
DRX_API const drx_node_info *drx_work_graph_node(const drx_work_graph *graph, uint32_t index);

/** The node that is entry number `index`; NULL past the end. */
DRX_API const drx_node_info *drx_work_graph_entry(const drx_work_graph *graph, uint32_t index);

/** The node of that ID, or NULL. */
DRX_API const drx_node_info *drx_work_graph_find(const drx_work_graph *graph, const char *name,
                                                 uint32_t array_index);

typedef struct drx_node_output_info {
    const char *name;        /* the parameter */
    const char *target_name; /* with `target_index`, the ID of the first node that it can reach */
    uint32_t target_index;
    bool is_array, sparse;
    uint32_t array_size;  /* 1 unless it is an array; UINT32_MAX if unbounded */
    uint32_t max_records; /* for a group, or for a thread of a thread node */
    uint32_t budget;      /* the output whose `max_records` it draws on: its own index by default */
    uint32_t record_size;
    uint32_t target_count;
    const uint32_t *targets; /* the indices of the nodes that it reaches */
} drx_node_output_info;

/** One of the node's outputs, in the order of its parameters; NULL past the end. */
DRX_API const drx_node_output_info *drx_node_output(const drx_node_info *node, uint32_t index);

/** The global resources that the nodes declare, each once, with the access of all together. */
DRX_API const drx_resource_info *drx_work_graph_resource(const drx_work_graph *graph,
                                                         uint32_t index);

/* The short form. */

/** Records for one entry. Give `records` or `buffer`, or neither where its records are empty. */
typedef struct drx_graph_input {
    const char *node; /* "Name" or "Name[2]"; default: the only entry */
    uint32_t count;
    uint32_t flags;      /* DRX_INPUT_* */
    const void *records; /* copied */
    drx_buffer *buffer;  /* read when the graph runs */
    uint64_t offset;     /* bytes into `buffer` */
    uint64_t stride;     /* bytes; default: the record's size */
} drx_graph_input;

enum { DRX_INPUT_REPEAT = 1 << 0 /* one record, `count` times; D3D12's stride of 0 */ };

#ifndef __cplusplus
/** Fills a desc's three input fields: DRX_INPUTS({"Root", 1, .records = &root}). */
#define DRX_INPUTS(...)                                                                            \
    .inputs = (const drx_graph_input[]){__VA_ARGS__},                                              \
    .input_count = sizeof((const drx_graph_input[]){__VA_ARGS__}) / sizeof(drx_graph_input),       \
    .input_stride = sizeof(drx_graph_input)
#endif

/* Each node is timed. Nodes then never overlap, so the graph runs slower. */
enum { DRX_GRAPH_TIMED = 1 << 0 };

typedef struct drx_graph_run_desc {
    uint32_t struct_size;
    uint32_t flags; /* DRX_GRAPH_* */
    /* The global resources, as for drx_list_dispatch(). Each that some node uses must be bound. */
    const drx_binding *bindings;
    uint32_t binding_count;
    uint32_t binding_stride; /* sizeof(drx_binding) */
    /* The rest is for drx_list_run_graph() alone. */
    const drx_graph_input *inputs;
    uint32_t input_count;
    uint32_t input_stride; /* sizeof(drx_graph_input) */
    /* The most backing memory to use, in bytes; at least the graph's minimum. Default: 256 MiB.
     * Less is taken where the graph cannot fill it. */
    uint64_t memory;
} drx_graph_run_desc;

/**
 * Records a run in memory that the graph owns and keeps for the next. Resources of a local root
 * signature are bound by name here, like global ones.
 */
DRX_API drx_status drx_list_run_graph(drx_list *list, drx_work_graph *graph,
                                      const drx_graph_run_desc *desc);

/* D3D12's sequence. */

/** The minimum completes any workload. Memory past the maximum is never touched. */
DRX_API drx_status drx_work_graph_memory_requirements(
    const drx_work_graph *graph, struct D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS *out);

/** The identifier is valid as long as the graph's handle. */
DRX_API drx_status drx_work_graph_identifier(const drx_work_graph *graph,
                                             struct D3D12_PROGRAM_IDENTIFIER *out);

/**
 * Sets the graph and memory for the list's later calls of drx_list_dispatch_graph(), like
 * SetProgram. Addresses come from drx_buffer_address(). Memory needs
 * D3D12_SET_WORK_GRAPH_FLAG_INITIALIZE the first time that a graph uses it.
 */
DRX_API drx_status drx_list_set_work_graph(drx_list *list,
                                           const struct D3D12_SET_WORK_GRAPH_DESC *desc);

/**
 * Records a dispatch of the graph that is set. `run` has the bindings and flags, and may be NULL.
 * In the GPU modes, declare each buffer that only GPU memory points to with drx_list_use().
 */
DRX_API drx_status drx_list_dispatch_graph(drx_list *list,
                                           const struct D3D12_DISPATCH_GRAPH_DESC *desc,
                                           const drx_graph_run_desc *run);

/* Seeing inside. */

typedef struct drx_node_stats_info {
    uint64_t records; /* that it received */
    uint64_t groups;  /* that it ran; a thread node's threads are packed into groups */
    /* The most that one of its pools held, and that pool's size. A recursive node has a pool for
     * each level. */
    uint64_t peak_records, pool_records;
    uint64_t peak_bytes;
    double seconds; /* of GPU time; 0 without DRX_GRAPH_TIMED */
} drx_node_stats_info;

/**
 * Waits for the list's latest submission, then gives a node's figures over the list's runs of the
 * graph. `*out` is valid until the next call with the list.
 */
DRX_API drx_status drx_list_node_stats(drx_list *list, const drx_work_graph *graph, uint32_t node,
                                       const drx_node_stats_info **out);

#ifdef __cplusplus
}
#endif

#endif
