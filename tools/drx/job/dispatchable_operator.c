/* A dispatchable that is one of DirectML's operators, or a graph of them. */
#include "job/job.h"
#include "job/operator_graph.h"

#include <strings.h>

struct operator_state {
    DML_OPERATOR_DESC desc;
    struct operator_graph graph; /* compiled in place of `desc` if it has nodes */
    const char *kind;            /* for errors */
    struct ports ports;
    uint32_t execution_flags;
    bool deterministic, unfused;
    struct bindings owned;
    drx_function *function;
};

/* Without an elementCount, a tensor is given its own size, so that two can share a resource. */
static bool tensor_range(const struct binding *binding, const DML_BUFFER_TENSOR_DESC *tensor,
                         drx_binding *out)
{
    const struct resource *resource = binding->resource;
    if (!resource || resource->kind != RESOURCE_BUFFER)
        return fail(binding->place, "a tensor takes a buffer");
    uint64_t size = binding->element_size;
    if (!size && resource->values.type)
        size = resource->values.type->size;
    if (!size && (binding->element_offset || binding->element_count))
        return fail(binding->place, "needs elementSizeInBytes, as '%s' has no data type",
                    resource->name);
    if (binding->format != DRX_FORMAT_UNKNOWN)
        return fail(binding->place, "a tensor takes no format");
    if (binding->counter)
        return fail(binding->place, "a tensor takes no counter");
    if (!binding_range(binding, size ? size : 1, binding->element_count, out))
        return false;

    uint64_t rest = resource->size - out->offset;
    uint64_t given = out->size ? min_u64((out->size + 3) / 4 * 4, rest) : rest;
    out->size = tensor->TotalTensorSizeInBytes;
    if (given < out->size)
        return fail(binding->place, "the tensor needs %" PRIu64 " bytes, but '%s' gives %" PRIu64,
                    out->size, resource->name, given);
    return true;
}

static bool is_owned(const DML_BUFFER_TENSOR_DESC *tensor)
{
    return (tensor->Flags & DML_TENSOR_FLAG_OWNED_BY_DML) != 0;
}

/* An array's field alone names its first tensor. As in the library, the earlier port wins. */
static const struct port *port_named(const struct ports *ports, const char *name)
{
    const struct port *own = ports_find(ports, name);
    const struct port *first = ports_find(ports, pool_format("%s[0]", name));
    return own && (!first || own < first) ? own : first;
}

/* The port that a binding names, if it is bound at this stage. NULL after reporting. */
static const struct port *find_port(const struct operator_state *op, const struct binding *binding,
                                    bool owned)
{
    const struct port *port = port_named(&op->ports, binding->name);
    if (!port && binding->listed && ports_find(&op->ports, binding->key))
        report(binding->list_place, "takes one resource, not %zu", binding->listed);
    else if (!port)
        report(binding->place, "the %s has no such tensor; it has %s", op->kind,
               ports_names(&op->ports, 0, op->ports.count));
    else if (is_owned(port->tensor) != owned)
        report(binding->place, "the tensor is %sOWNED_BY_DML, so it is bound in the %s",
               owned ? "not " : "", owned ? "dispatch command" : "dispatchable");
    else
        return port;
    return NULL;
}

/* Checks that `bindings` are the owned tensors, or the others. NULL after reporting. */
static drx_binding *resolve(const struct operator_state *op, const char *place,
                            const struct bindings *bindings, bool owned)
{
    drx_binding *resolved = pool_alloc(bindings->count, sizeof *resolved);
    bool *is_bound = pool_alloc(op->ports.count, sizeof *is_bound);
    for (uint32_t i = 0; i < bindings->count; i++) {
        const struct port *port = find_port(op, &bindings->items[i], owned);
        if (!port || !tensor_range(&bindings->items[i], port->tensor, &resolved[i]))
            return NULL;
        is_bound[port - op->ports.items] = true;
    }
    for (uint32_t i = 0; i < op->ports.count; i++) {
        const struct port *port = &op->ports.items[i];
        if (port->tensor && is_owned(port->tensor) == owned && !is_bound[i]) {
            report(place, "its bindings lack %s", port->name);
            return NULL;
        }
    }
    return resolved;
}

/* In an array of tensors, null stands for one that is bound at the other stage. */
static void drop_holes(struct bindings *bindings)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bindings->count; i++)
        if (bindings->items[i].resource || !bindings->items[i].listed)
            bindings->items[kept++] = bindings->items[i];
    bindings->count = kept;
}

static bool read_compile_type(const struct node *node, bool *as_graph)
{
    const char *name = NULL;
    if (!node_string(node, &name))
        return false;
    *as_graph = strcasecmp(name, "DmlCompileGraph") == 0;
    return *as_graph || strcasecmp(name, "DmlCompileOp") == 0 ||
           node_wrong(node, "DmlCompileOp or DmlCompileGraph");
}

/* Reads the last of the keys: those that an operator and a graph both take. */
static bool read_options(const struct job *job, const struct node *node, struct operator_state *op)
{
    struct node flags = node_member(node, "executionFlags");
    struct node deterministic = node_member(node, "deterministic");
    struct node bindings = node_member(node, "bindings");
    if ((flags.json &&
         !node_enum(&flags, drx_enum_find("DML_EXECUTION_FLAGS"), &op->execution_flags)) ||
        (deterministic.json && !node_bool(&deterministic, &op->deterministic)) ||
        !bindings_read(job, &bindings, &op->owned))
        return false;
    node_warn_of_unknown_keys(node); /* one may be the cause of a later error */
    drop_holes(&op->owned);
    return true;
}

static bool read_operator(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct operator_state *op = self->state;
    struct node compile_type = node_member(node, "dmlCompileType");
    const drx_operator_info *info = NULL;
    bool as_graph = false;
    if (!operator_desc_read(node, &op->desc, &info) ||
        (compile_type.json && !read_compile_type(&compile_type, &as_graph)) ||
        !read_options(job, node, op))
        return false;

    op->kind = info->name;
    op->ports = operator_desc_ports(&op->desc, info);
    drx_operator *checked = NULL;
    bool ok = as_graph ? operator_graph_wrap(self->place, &op->desc, info, &op->graph)
                       : succeeded(self->place, drx_operator_create(&op->desc, &checked));
    drx_operator_release(checked);
    return ok && resolve(op, self->place, &op->owned, true);
}

static bool read_graph(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct operator_state *op = self->state;
    struct node unfused = node_member(node, "unfused");
    if (!operator_graph_read(job, node, &op->graph) ||
        (unfused.json && !node_bool(&unfused, &op->unfused)) || !read_options(job, node, op))
        return false;
    op->kind = "graph";
    op->ports = op->graph.ports;
    return resolve(op, self->place, &op->owned, true) != NULL;
}

static bool read_call(const struct job *job, const struct dispatchable *self,
                      const struct node *command, struct call *call)
{
    (void)job;
    node_warn_of_unknown_keys(command); /* one may be the cause of an error below */
    drop_holes(&call->bindings);
    return resolve(self->state, call->place, &call->bindings, false) != NULL;
}

static bool compile(drx_device *device, struct dispatchable *self)
{
    struct operator_state *op = self->state;
    drx_function_desc *desc = DRX_DESC(
        drx_function_desc, .op = op->graph.nodes ? NULL : &op->desc,
        .graph = op->graph.nodes ? &op->graph.desc : NULL, .execution_flags = op->execution_flags,
        .flags = (op->deterministic ? DRX_OPERATOR_DETERMINISTIC : 0) |
                 (op->unfused ? DRX_OPERATOR_UNFUSED : 0),
        .bindings = resolve(op, self->place, &op->owned, true), .binding_count = op->owned.count,
        .binding_stride = sizeof(drx_binding));
    return desc->bindings &&
           succeeded(self->place, drx_function_create(device, desc, &op->function));
}

static bool record(const struct dispatchable *self, const struct call *call, uint32_t times,
                   drx_list *list)
{
    const struct operator_state *op = self->state;
    drx_call_desc *desc =
        DRX_DESC(drx_call_desc, .bindings = resolve(op, call->place, &call->bindings, false),
                 .binding_count = call->bindings.count, .binding_stride = sizeof(drx_binding));
    bool ok = desc->bindings != NULL;
    for (uint32_t i = 0; ok && i < times; i++)
        ok = succeeded(call->place, drx_list_call(list, op->function, desc));
    return ok;
}

static const char *plan(const struct dispatchable *self)
{
    const struct operator_state *op = self->state;
    return drx_dispatchable_plan(drx_function_dispatchable(op->function));
}

static void release(struct dispatchable *self)
{
    struct operator_state *op = self->state;
    drx_function_release(op->function);
    operator_graph_release(&op->graph);
}

const struct dispatchable_type operator_dispatchable = {
    .state_size = sizeof(struct operator_state),
    .read = read_operator,
    .read_call = read_call,
    .compile = compile,
    .record = record,
    .plan = plan,
    .release = release,
};

const struct dispatchable_type operator_graph_dispatchable = {
    .state_size = sizeof(struct operator_state),
    .read = read_graph,
    .read_call = read_call,
    .compile = compile,
    .record = record,
    .plan = plan,
    .release = release,
};
