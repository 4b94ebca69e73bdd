/* The short form: an operator with its own working memory, bound by name. */
#include "base/desc.h"
#include "base/error.h"
#include "gpu/handles.h"
#include "ml/record.h"

#include <stdio.h>
#include <string.h>

/* Never changes once it is made. Calls may share the temporary buffer because commands behave as
 * if they ran in order. */
struct drx_function {
    drx_dispatchable *compiled;
    drx_bound temporary, persistent;
};

static drx_status fail_unknown_name(const drx_dispatchable *op, const char *name)
{
    drx_text names = {0};
    for (uint32_t i = 0; i < drx_temporary_port(op); i++)
        drx_text_printf(&names, "%s%s", i ? ", " : "", op->ports[i].operand.name);
    drx_error_set("there is no tensor '%s'; its tensors are %s", name, drx_text_string(&names));
    drx_text_free(&names);
    return DRX_INVALID_ARGUMENT;
}

/* `likely` is the port to try first, which spares a long array in its own order the search. */
static drx_status sort_binding(const drx_dispatchable *op, const drx_binding *binding,
                               drx_binding *by_port, uint32_t *likely)
{
    char element[128];
    snprintf(element, sizeof element, "%s[%" PRIu32 "]", binding->name, binding->index);
    const char *exact = binding->index ? element : binding->name;
    bool is_next =
        *likely < drx_temporary_port(op) && strcmp(op->ports[*likely].operand.name, exact) == 0;
    uint32_t port = is_next ? *likely : 0;
    while (port < drx_temporary_port(op) && strcmp(op->ports[port].operand.name, element) != 0 &&
           (binding->index || strcmp(op->ports[port].operand.name, binding->name) != 0))
        port++;
    if (port == drx_temporary_port(op))
        return fail_unknown_name(op, binding->index ? element : binding->name);
    if (by_port[port].name)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s is bound twice", op->ports[port].operand.name);
    if (binding->flags || binding->format)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: `flags` and `format` do not apply to a tensor",
                        binding->name);
    if (binding->texture || binding->sampler)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: a tensor is no `texture` or `sampler`",
                        binding->name);
    if (binding->counter)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: a tensor has no `counter`", binding->name);
    if (binding->data && !op->ports[port].operand.owned)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: only an OWNED_BY_DML tensor can be given as `data`; bind a `buffer`",
                        binding->name);
    by_port[port] = *binding;
    *likely = port + 1;
    return DRX_OK;
}

/* Puts a caller's bindings in the order of the operator's ports, in `arena`. */
static drx_status sort_bindings(const drx_dispatchable *op, const drx_binding *bindings,
                                uint32_t count, uint32_t stride, drx_arena *arena,
                                drx_binding **by_port)
{
    *by_port = drx_arena_alloc(arena, drx_temporary_port(op), sizeof **by_port);
    if (!*by_port)
        return drx_fail_memory();
    if (count && !bindings)
        return drx_fail(DRX_INVALID_ARGUMENT, "%s: `bindings` is NULL", op->name);
    for (uint32_t i = 0, likely = 0; i < count; i++) {
        drx_binding binding;
        drx_status status = drx_binding_read(bindings, stride, i, &binding);
        if (status == DRX_OK)
            status = sort_binding(op, &binding, *by_port, &likely);
        if (status != DRX_OK)
            return drx_annotate(status, "%s", op->name);
    }
    return DRX_OK;
}

/* No more than the tensor's bytes, so that tensors of one buffer need no sizes to stay apart. */
static drx_bound bound_of(const drx_binding *binding, const drx_operand *operand)
{
    return (drx_bound){binding->buffer, binding->offset,
                       DRX_MIN(binding->size, operand->total_bytes)};
}

/* Leaves `out` unbound for a size of 0. */
static drx_status allocate(drx_device *device, const drx_operand *operand, drx_bound *out)
{
    if (!operand->total_bytes)
        return DRX_OK;
    out->size = operand->total_bytes;
    return drx_buffer_create(device,
                             DRX_DESC(drx_buffer_desc, .flags = DRX_BUFFER_UNINITIALIZED,
                                      .size = out->size, .label = operand->name),
                             &out->buffer);
}

/* Gives one input of the initialiser a handle of its own, to a new buffer for `data`. */
static drx_status bind_owned(const drx_dispatchable *initializer, uint32_t port,
                             const drx_binding *binding, drx_bound *out)
{
    const drx_operand *operand = &initializer->ports[port].operand;
    if (binding->buffer) {
        *out = (drx_bound){drx_buffer_share(binding->buffer), binding->offset, binding->size};
        return drx_bound_check(initializer, port, out);
    }
    if (!binding->data)
        return DRX_OK;
    uint64_t span = drx_operand_span(operand);
    if (binding->size < span)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "%s: %s: `data` has %" PRIu64 " bytes; the tensor spans %" PRIu64,
                        initializer->operators[0]->name, binding->name, binding->size, span);
    DRX_TRY(allocate(initializer->device, operand, out));
    return drx_buffer_write(out->buffer, 0, binding->data, span);
}

static drx_status submit(drx_dispatchable *initializer, const drx_bound *bound)
{
    drx_list *list;
    DRX_TRY(drx_list_create(initializer->device, &list));
    drx_status status = drx_dispatchable_record(initializer, list, bound);
    if (status == DRX_OK)
        status = drx_list_submit(list, NULL);
    drx_list_release(list);
    return status;
}

static drx_status run_initializer(const drx_function *function, drx_dispatchable *initializer,
                                  const drx_binding *by_port, drx_arena *arena)
{
    drx_bound *bound = drx_arena_alloc(arena, drx_port_count(initializer), sizeof *bound);
    if (!bound)
        return drx_fail_memory();
    bound[initializer->input_count] = function->persistent;
    uint32_t temporary = drx_temporary_port(initializer);
    drx_status status =
        allocate(initializer->device, &initializer->ports[temporary].operand, &bound[temporary]);
    for (uint32_t i = 0; status == DRX_OK && i < initializer->input_count; i++)
        status = bind_owned(initializer, i, &by_port[i], &bound[i]);
    if (status == DRX_OK)
        status = submit(initializer, bound);
    for (uint32_t i = 0; i < initializer->input_count; i++)
        drx_buffer_release(bound[i].buffer);
    drx_buffer_release(bound[temporary].buffer);
    return status;
}

static drx_status initialize(drx_function *function, const drx_function_desc *desc,
                             drx_arena *arena)
{
    drx_dispatchable *op = function->compiled;
    drx_binding *by_port;
    DRX_TRY(sort_bindings(op, desc->bindings, desc->binding_count, desc->binding_stride, arena,
                          &by_port));
    for (uint32_t i = 0; i < drx_temporary_port(op); i++) {
        const drx_operand *operand = &op->ports[i].operand;
        if (operand->owned != (by_port[i].name != NULL))
            return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s is %s", op->name, operand->name,
                            operand->owned
                                ? "OWNED_BY_DML, so drx_function_desc must bind it"
                                : "not OWNED_BY_DML, so it is bound at each call, not here");
    }
    DRX_TRY(allocate(op->device, &op->ports[drx_temporary_port(op)].operand, &function->temporary));
    DRX_TRY(
        allocate(op->device, &op->ports[drx_persistent_port(op)].operand, &function->persistent));
    if (!function->persistent.buffer)
        return DRX_OK;

    drx_dispatchable *initializer;
    DRX_TRY(drx_initializer_create(op->device, 1, &op, &initializer));
    drx_status status = run_initializer(function, initializer, by_port, arena);
    drx_dispatchable_release(initializer);
    return status;
}

static drx_status compile(drx_device *device, const drx_function_desc *desc, drx_dispatchable **out)
{
    const drx_operator_compile_desc *options = DRX_DESC(
        drx_operator_compile_desc, .flags = desc->flags, .execution_flags = desc->execution_flags);
    if (desc->graph)
        return drx_operator_graph_compile(device, desc->graph, options, out);
    drx_operator *op;
    DRX_TRY(drx_operator_create(desc->op, &op));
    drx_status status = drx_operator_compile(device, op, options, out);
    drx_operator_release(op);
    return status;
}

drx_status drx_function_create(drx_device *device, const drx_function_desc *desc,
                               drx_function **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(desc);
    DRX_TRY(drx_device_check(device));
    drx_function_desc given;
    DRX_TRY(DRX_DESC_READ(drx_function_desc, &given, desc));
    DRX_TRY(drx_check_flags("reserved", given.reserved, 0));
    if (!given.op == !given.graph)
        return drx_fail(DRX_INVALID_ARGUMENT, "drx_function_desc: %s; give one",
                        given.op ? "`op` and `graph` are both set"
                                 : "`op` is NULL, and so is `graph`");

    drx_function *function = DRX_NEW(drx_function);
    if (!function)
        return drx_fail_memory();
    drx_arena arena = {0};
    drx_status status = compile(device, &given, &function->compiled);
    if (status == DRX_OK)
        status = initialize(function, &given, &arena);
    drx_arena_free(&arena);
    if (status == DRX_OK)
        *out = function;
    else
        drx_function_release(function);
    return status;
}

void drx_function_release(drx_function *function)
{
    if (!function)
        return;
    drx_buffer_release(function->temporary.buffer);
    drx_buffer_release(function->persistent.buffer);
    drx_dispatchable_release(function->compiled);
    drx_free(function);
}

const drx_dispatchable *drx_function_dispatchable(const drx_function *function)
{
    return function ? function->compiled : NULL;
}

static drx_status record_call(drx_list *list, const drx_function *function,
                              const drx_call_desc *desc, drx_arena *arena)
{
    drx_dispatchable *op = function->compiled;
    drx_binding *by_port;
    DRX_TRY(sort_bindings(op, desc->bindings, desc->binding_count, desc->binding_stride, arena,
                          &by_port));
    drx_bound *bound = drx_arena_alloc(arena, drx_port_count(op), sizeof *bound);
    if (!bound)
        return drx_fail_memory();
    for (uint32_t i = 0; i < drx_temporary_port(op); i++) {
        const drx_port *port = &op->ports[i];
        if (by_port[i].name && port->closed)
            return drx_fail(DRX_INVALID_ARGUMENT, "%s: %s is bound, but %s", op->name,
                            port->operand.name, port->closed);
        bound[i] = bound_of(&by_port[i], &port->operand);
        DRX_TRY(drx_bound_check(op, i, &bound[i]));
    }
    bound[drx_temporary_port(op)] = function->temporary;
    bound[drx_persistent_port(op)] = function->persistent;
    return drx_dispatchable_record(op, list, bound);
}

drx_status drx_list_call(drx_list *list, drx_function *function, const drx_call_desc *desc)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(function);
    drx_call_desc given;
    DRX_TRY(DRX_DESC_READ(drx_call_desc, &given, desc));
    DRX_TRY(drx_check_flags("reserved", given.reserved, 0));
    drx_arena arena = {0};
    drx_status status = record_call(list, function, &given, &arena);
    drx_arena_free(&arena);
    return status;
}
