/* Written by make abi-baseline. Do not edit. */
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
typedef struct drx_operator drx_operator;
typedef struct drx_dispatchable drx_dispatchable;
typedef struct drx_binding_table drx_binding_table;
typedef struct drx_function drx_function;
enum {
    DRX_OPERATOR_DETERMINISTIC = 1 << 0,
    DRX_OPERATOR_UNFUSED = 1 << 1
};
typedef struct drx_function_desc {
    uint32_t struct_size;
    uint32_t flags;
    const struct DML_OPERATOR_DESC *op;
    const drx_binding *bindings;
    uint32_t binding_count;
    uint32_t binding_stride;
    uint32_t execution_flags;
    uint32_t reserved;
    const struct DML_GRAPH_DESC *graph;
} drx_function_desc;
DRX_API drx_status drx_function_create(drx_device *device, const drx_function_desc *desc,
                                       drx_function **out);
DRX_API void drx_function_release(drx_function *function);
DRX_API const drx_dispatchable *drx_function_dispatchable(const drx_function *function);
typedef struct drx_call_desc {
    uint32_t struct_size;
    uint32_t reserved;
    const drx_binding *bindings;
    uint32_t binding_count;
    uint32_t binding_stride;
} drx_call_desc;
DRX_API drx_status drx_list_call(drx_list *list, drx_function *function, const drx_call_desc *desc);
DRX_API drx_status drx_device_check_feature_support(const drx_device *device, uint32_t feature,
                                                    uint32_t query_size, const void *query,
                                                    uint32_t data_size, void *data);
DRX_API drx_status drx_operator_create(const struct DML_OPERATOR_DESC *desc, drx_operator **out);
DRX_API void drx_operator_release(drx_operator *op);
DRX_API struct IDMLOperator *drx_operator_as_dml(drx_operator *op);
typedef struct drx_operator_compile_desc {
    uint32_t struct_size;
    uint32_t flags;
    uint32_t execution_flags;
    uint32_t reserved;
} drx_operator_compile_desc;
DRX_API drx_status drx_operator_compile(drx_device *device, const drx_operator *op,
                                        const drx_operator_compile_desc *desc,
                                        drx_dispatchable **out);
DRX_API drx_status drx_operator_graph_compile(drx_device *device,
                                              const struct DML_GRAPH_DESC *graph,
                                              const drx_operator_compile_desc *desc,
                                              drx_dispatchable **out);
DRX_API drx_status drx_initializer_create(drx_device *device, uint32_t count,
                                          drx_dispatchable *const *operators,
                                          drx_dispatchable **out);
DRX_API void drx_dispatchable_release(drx_dispatchable *dispatchable);
DRX_API drx_status drx_dispatchable_binding_properties(const drx_dispatchable *dispatchable,
                                                       struct DML_BINDING_PROPERTIES *out);
DRX_API const char *drx_dispatchable_plan(const drx_dispatchable *dispatchable);
DRX_API drx_status drx_binding_table_create(drx_dispatchable *dispatchable,
                                            drx_binding_table **out);
DRX_API void drx_binding_table_release(drx_binding_table *table);
DRX_API drx_status drx_binding_table_reset(drx_binding_table *table,
                                           drx_dispatchable *dispatchable);
DRX_API drx_status drx_binding_table_bind_inputs(drx_binding_table *table, uint32_t count,
                                                 const struct DML_BINDING_DESC *bindings);
DRX_API drx_status drx_binding_table_bind_outputs(drx_binding_table *table, uint32_t count,
                                                  const struct DML_BINDING_DESC *bindings);
DRX_API drx_status drx_binding_table_bind_temporary(drx_binding_table *table,
                                                    const struct DML_BINDING_DESC *binding);
DRX_API drx_status drx_binding_table_bind_persistent(drx_binding_table *table,
                                                     const struct DML_BINDING_DESC *binding);
DRX_API drx_status drx_list_record(drx_list *list, drx_binding_table *table);
#ifdef __cplusplus
}
#endif
#endif
