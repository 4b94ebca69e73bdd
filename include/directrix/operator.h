/* DirectML's operators, from Microsoft's own descs.
 *
 * The short form, drx_function, allocates and initialises for the caller and binds by name. The
 * long form follows DirectML call by call:
 *
 *   CheckFeatureSupport         drx_device_check_feature_support
 *   CreateOperator              drx_operator_create
 *   CompileOperator             drx_operator_compile
 *   CompileGraph                drx_operator_graph_compile
 *   CreateOperatorInitializer   drx_initializer_create
 *   GetBindingProperties        drx_dispatchable_binding_properties
 *   CreateBindingTable, Bind*   drx_binding_table_create, drx_binding_table_bind_*
 *   RecordDispatch              drx_list_record
 *
 * Unlike DirectML, a list adds the barriers and keeps the buffers alive.
 */
#ifndef DIRECTRIX_OPERATOR_H
#define DIRECTRIX_OPERATOR_H

#include "list.h"

#ifdef __cplusplus
extern "C" {
#endif

struct DML_BINDING_DESC;
struct DML_BINDING_PROPERTIES;
struct DML_GRAPH_DESC;
struct DML_OPERATOR_DESC;
struct IDMLOperator;

/** A checked copy of a desc. It belongs to no device. */
typedef struct drx_operator drx_operator;

/** A compiled operator or graph, or an initialiser of some. */
typedef struct drx_dispatchable drx_dispatchable;

/** The buffers for one dispatchable. It belongs to one thread at a time. */
typedef struct drx_binding_table drx_binding_table;

/** An operator or graph that is compiled, initialised, and has its own working memory. */
typedef struct drx_function drx_function;

enum {
    /* The same input gives the same float bits on every run with one device, driver and tuning
     * table. Without it a long scan may add its parts in a different order each time. */
    DRX_OPERATOR_DETERMINISTIC = 1 << 0,
    /* For a graph: runs each node as it is written, with nothing fused, folded or made a view. */
    DRX_OPERATOR_UNFUSED = 1 << 1
};

typedef struct drx_function_desc {
    uint32_t struct_size;
    uint32_t flags; /* DRX_OPERATOR_* */
    const struct DML_OPERATOR_DESC *op;
    const drx_binding *bindings; /* the OWNED_BY_DML tensors, which are copied */
    uint32_t binding_count;
    uint32_t binding_stride;
    uint32_t execution_flags; /* DML_EXECUTION_FLAGS */
    uint32_t reserved;        /* 0 */
    /* In place of `op`. Its inputs and outputs are bound by the Name of their first named edge;
     * where that is missing or shared, as "Inputs" and "Outputs" with an index. */
    const struct DML_GRAPH_DESC *graph;
} drx_function_desc;

/** Creates, compiles and initialises an operator or graph, and allocates the memory that it needs.
 * Give the desc one of `op` and `graph`. */
DRX_API drx_status drx_function_create(drx_device *device, const drx_function_desc *desc,
                                       drx_function **out);

/** Releases the handle. Calls already recorded can still run. */
DRX_API void drx_function_release(drx_function *function);

/** The compiled operator inside. Valid as long as the function; do not release it. */
DRX_API const drx_dispatchable *drx_function_dispatchable(const drx_function *function);

typedef struct drx_call_desc {
    uint32_t struct_size;
    uint32_t reserved;           /* 0 */
    const drx_binding *bindings; /* a `buffer` for each tensor that is present and not owned */
    uint32_t binding_count;
    uint32_t binding_stride;
} drx_call_desc;

/** Records one run of the function. */
DRX_API drx_status drx_list_call(drx_list *list, drx_function *function, const drx_call_desc *desc);

/**
 * DirectML's CheckFeatureSupport, for a DML_FEATURE with its DML_FEATURE_QUERY_* and
 * DML_FEATURE_DATA_*. A data type is supported if the device can store it and compute with it.
 * Asking only for feature levels above 6.4 is DRX_UNSUPPORTED.
 */
DRX_API drx_status drx_device_check_feature_support(const drx_device *device, uint32_t feature,
                                                    uint32_t query_size, const void *query,
                                                    uint32_t data_size, void *data);

/** Checks a desc against DirectML's rules and copies it. */
DRX_API drx_status drx_operator_create(const struct DML_OPERATOR_DESC *desc, drx_operator **out);

/** Releases the handle. What was compiled from it stays usable. */
DRX_API void drx_operator_release(drx_operator *op);

/** The value for DML_OPERATOR_GRAPH_NODE_DESC.Operator. It is no COM object, and lives as `op`
 * does. */
DRX_API struct IDMLOperator *drx_operator_as_dml(drx_operator *op);

typedef struct drx_operator_compile_desc {
    uint32_t struct_size;
    uint32_t flags;           /* DRX_OPERATOR_* */
    uint32_t execution_flags; /* DML_EXECUTION_FLAGS */
    uint32_t reserved;        /* 0 */
} drx_operator_compile_desc;

/** Plans the operator for a device and builds its kernels. `desc` may be NULL. */
DRX_API drx_status drx_operator_compile(drx_device *device, const drx_operator *op,
                                        const drx_operator_compile_desc *desc,
                                        drx_dispatchable **out);

/**
 * Checks a graph against DirectML's rules, optimises it, and builds its kernels. The result is
 * initialised and bound as an operator is, with the graph's inputs and outputs for its tensors. It
 * needs nothing of the graph's operators or constants afterwards. `desc` may be NULL.
 */
DRX_API drx_status drx_operator_graph_compile(drx_device *device,
                                              const struct DML_GRAPH_DESC *graph,
                                              const drx_operator_compile_desc *desc,
                                              drx_dispatchable **out);

/**
 * Creates an initialiser for `count` compiled operators, which may be none. Its inputs are one
 * buffer array for each operator, with the owned tensors; its outputs are the persistent buffers.
 */
DRX_API drx_status drx_initializer_create(drx_device *device, uint32_t count,
                                          drx_dispatchable *const *operators,
                                          drx_dispatchable **out);

/** Releases the handle. Binding tables and recorded commands stay usable. */
DRX_API void drx_dispatchable_release(drx_dispatchable *dispatchable);

/** The sizes of the temporary and persistent buffers to bind. No descriptors are ever needed. */
DRX_API drx_status drx_dispatchable_binding_properties(const drx_dispatchable *dispatchable,
                                                       struct DML_BINDING_PROPERTIES *out);

/** The plan as text for people: kernels, grids and ranges. Valid as long as the dispatchable. */
DRX_API const char *drx_dispatchable_plan(const drx_dispatchable *dispatchable);

/** Creates a table for `dispatchable`, with nothing bound. */
DRX_API drx_status drx_binding_table_create(drx_dispatchable *dispatchable,
                                            drx_binding_table **out);

/** Releases the table. Commands recorded from it keep their buffers. */
DRX_API void drx_binding_table_release(drx_binding_table *table);

/** Unbinds everything and turns the table to `dispatchable`. */
DRX_API drx_status drx_binding_table_reset(drx_binding_table *table,
                                           drx_dispatchable *dispatchable);

/* One binding for each tensor, in the desc's order, with DML_BINDING_TYPE_NONE for those that are
 * absent or owned. Buffers come from drx_buffer_as_dml(). */
DRX_API drx_status drx_binding_table_bind_inputs(drx_binding_table *table, uint32_t count,
                                                 const struct DML_BINDING_DESC *bindings);

/** The same as drx_binding_table_bind_inputs(), for the outputs. */
DRX_API drx_status drx_binding_table_bind_outputs(drx_binding_table *table, uint32_t count,
                                                  const struct DML_BINDING_DESC *bindings);

/** Binds the working memory, where TemporaryResourceSize is not 0. */
DRX_API drx_status drx_binding_table_bind_temporary(drx_binding_table *table,
                                                    const struct DML_BINDING_DESC *binding);

/** Binds the buffer that the initialiser filled, where PersistentResourceSize is not 0. */
DRX_API drx_status drx_binding_table_bind_persistent(drx_binding_table *table,
                                                     const struct DML_BINDING_DESC *binding);

/**
 * Records the table's dispatchable with the buffers that it holds now, after checking them for
 * gaps and forbidden overlaps. The table is then free to change or release.
 */
DRX_API drx_status drx_list_record(drx_list *list, drx_binding_table *table);

#ifdef __cplusplus
}
#endif

#endif
