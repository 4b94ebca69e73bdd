/* A dispatchable that is a work graph in HLSL. */
#include "job/work_graph.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct graph_state {
    drx_shader_desc desc;
    drx_work_graph *graph;
    struct program program; /* the graph's */
    bool borrowed;
    uint64_t memory; /* as memory_parse() gives it, or 0 for the library's default */
    bool timed;
};

struct graph_call {
    struct records *records;
    uint32_t count;
};

bool memory_parse(const char *text, uint64_t *out)
{
    static const char units[] = "KMG";
    *out = strcmp(text, "min") == 0 ? MEMORY_MIN : MEMORY_MAX;
    if (*out == MEMORY_MIN || strcmp(text, "max") == 0)
        return true;
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    *out = number << shift;
    return isdigit((unsigned char)*text) && !end[unit != NULL] && number &&
           number < MEMORY_MAX >> shift;
}

static bool read_graph(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct graph_state *state = self->state;
    struct node memory = node_member(node, "backingMemory");
    if (memory.json && !memory_parse(node_text(&memory), &state->memory))
        return node_wrong(&memory, MEMORY_FORMS);
    state->timed = job->options.print_stats;
    state->graph = job->program.graph;
    state->borrowed = state->graph != NULL;
    if (state->borrowed)
        return true;

    struct node path = node_member(node, "sourcePath");
    struct node arguments = node_member(node, "compilerArgs");
    state->desc = *DRX_DESC(drx_shader_desc, .arguments = arguments_read(&arguments));
    return state->desc.arguments && job_find_input(job, &path, &state->desc.path);
}

static bool read_call(const struct job *job, const struct dispatchable *self,
                      const struct node *command, struct call *call)
{
    (void)self;
    struct node records = node_member(command, "records");
    struct graph_call *own = pool_alloc(1, sizeof *own);
    call->state = own;
    own->records = pool_alloc(node_count(&records), sizeof *own->records);
    bool ok = call_read(command, call) && node_object(&records);
    for (struct node_iterator each = {0}; ok && node_next(&records, &each);)
        ok = records_read(job, &each.node, &own->records[own->count++]);
    return ok;
}

static bool compile(drx_device *device, struct dispatchable *self)
{
    struct graph_state *state = self->state;
    state->timed = state->timed && (drx_device_get_info(device)->features & DRX_FEATURE_TIMESTAMPS);
    if (!state->borrowed)
        state->graph = graph_compile_watched(self->place, device, state->desc);
    if (!state->graph)
        return false;
    state->program = program_of(NULL, state->graph);
    if (state->memory < MEMORY_MAX)
        return true;
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs = {0};
    bool ok = succeeded(self->place, drx_work_graph_memory_requirements(state->graph, &needs));
    state->memory = state->memory == MEMORY_MIN ? needs.MinSizeInBytes : needs.MaxSizeInBytes;
    return ok;
}

static bool record(const struct dispatchable *self, const struct call *call, uint32_t times,
                   drx_list *list)
{
    const struct graph_state *state = self->state;
    const struct graph_call *own = call->state;
    drx_graph_input *inputs = pool_alloc(own->count, sizeof *inputs);
    drx_graph_run_desc *desc =
        DRX_DESC(drx_graph_run_desc, .flags = state->timed ? DRX_GRAPH_TIMED : 0,
                 .binding_stride = sizeof(drx_binding), .inputs = inputs, .input_count = own->count,
                 .input_stride = sizeof *inputs, .memory = state->memory);
    bool ok = true;
    for (uint32_t i = 0; ok && i < own->count; i++)
        ok = records_resolve(state->graph, &own->records[i], &inputs[i]);
    for (uint32_t frame = 0; ok && frame < call->frames; frame++) {
        desc->bindings = call_bind(state->program, call, frame, &desc->binding_count);
        ok = desc->bindings != NULL;
        for (uint32_t i = 0; ok && i < times; i++)
            ok = succeeded(call->place, drx_list_run_graph(list, state->graph, desc));
    }
    return ok;
}

static bool print_stats(const struct dispatchable *self, drx_list *list)
{
    const struct graph_state *state = self->state;
    return graph_print_stats(self->place, state->graph, list, state->timed);
}

static void release(struct dispatchable *self)
{
    struct graph_state *state = self->state;
    if (!state->borrowed)
        drx_work_graph_release(state->graph);
}

const struct dispatchable_type graph_dispatchable = {
    .state_size = sizeof(struct graph_state),
    .read = read_graph,
    .read_call = read_call,
    .compile = compile,
    .record = record,
    .print_stats = print_stats,
    .release = release,
};
