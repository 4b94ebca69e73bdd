/* A dispatchable that is a compute shader in HLSL or GLSL. */
#include "job/job.h"
#include "shader/dxc_flags.h"

#include <string.h>
#include <strings.h>

struct shader_state {
    drx_shader_desc desc;
    const drx_shader *compiled; /* borrowed, and in place of the desc */
    struct node specialized;
    drx_kernel *kernel;
    struct program program; /* the kernel's */
};

struct shader_call {
    drx_dispatch_desc desc;
    const struct resource *indirect;
};

static bool read_hlsl(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct shader_state *state = self->state;
    state->compiled = job->program.shader;
    if (!node_keep_object(node, "specializationConstants", &state->specialized))
        return false;
    if (state->compiled)
        return true;

    struct node path = node_member(node, "sourcePath");
    struct node compiler_node = node_member(node, "compiler");
    struct node arguments = node_member(node, "compilerArgs");
    const char *compiler = "dxc";
    if (compiler_node.json && !node_string(&compiler_node, &compiler))
        return false;
    if (strcasecmp(compiler, "dxc") != 0)
        return node_wrong(&compiler_node, "\"dxc\"");
    state->desc = *DRX_DESC(drx_shader_desc, .language = DRX_LANGUAGE_HLSL,
                            .arguments = arguments_read(&arguments));
    return state->desc.arguments && job_find_input(job, &path, &state->desc.path);
}

/* The library takes only HLSL's flags as they are, so -D, -I and the like go into the desc. */
static bool read_glsl(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct shader_state *state = self->state;
    struct node path = node_member(node, "sourcePath");
    struct node arguments = node_member(node, "compilerArgs");
    char **next = (char **)arguments_read(&arguments);
    if (!next || !node_keep_object(node, "specializationConstants", &state->specialized))
        return false;
    struct dxc_flags flags;
    dxc_flags_start(&flags, (int)node_count(&arguments));
    for (char **end = next + node_count(&arguments); next < end;) {
        const char *flag = *next++;
        if (!is_dxc_flag(flag))
            return node_fail(&arguments, "'%s' is not a flag such as -D or -I", flag);
        if (!dxc_flags_take(&flags, node_place(&arguments), flag, &next, end))
            return false;
    }
    state->desc = flags.desc;
    state->desc.language = DRX_LANGUAGE_GLSL;
    return job_find_input(job, &path, &state->desc.path);
}

static bool read_counts(const struct node *node, uint32_t counts[3])
{
    uint32_t *read = NULL;
    uint32_t count = 0;
    if (!node_u32_array(node, &read, &count))
        return false;
    if (count != 3)
        return node_wrong(node, "three numbers");
    memcpy(counts, read, count * sizeof *read);
    if (!read[1] || !read[2])
        counts[0] = 0; /* D3D dispatches nothing; the library would read these zeros as 1 */
    return true;
}

static bool read_grid(const struct job *job, const struct node *command, struct shader_call *call)
{
    struct node groups = node_member(command, "threadGroupCount");
    struct node threads = node_member(command, "threadCount");
    struct node indirect = node_member(command, "indirect");
    if (!!groups.json + !!threads.json + !!indirect.json > 1)
        return node_fail(command, "takes only one of threadGroupCount, threadCount and indirect");
    if (threads.json)
        return read_counts(&threads, call->desc.threads);
    if (!indirect.json) {
        call->desc.groups[0] = 1;
        return !groups.json || read_counts(&groups, call->desc.groups);
    }
    struct node offset = node_member(command, "indirectOffsetBytes");
    call->indirect = job_find_resource(job, &indirect);
    return call->indirect && resource_need_buffer(call->indirect, &indirect) &&
           (!offset.json || node_u64(&offset, &call->desc.indirect_offset));
}

static bool read_call(const struct job *job, const struct dispatchable *self,
                      const struct node *command, struct call *call)
{
    (void)self;
    struct shader_call *state = pool_alloc(1, sizeof *state);
    call->state = state;
    state->desc.struct_size = sizeof state->desc;
    return call_read(command, call) && read_grid(job, command, state);
}

static bool compile(drx_device *device, struct dispatchable *self)
{
    struct shader_state *state = self->state;
    drx_shader *own = state->compiled ? NULL : shader_compile_watched(self->place, state->desc);
    drx_constant *constants = pool_alloc(node_count(&state->specialized), sizeof *constants);
    drx_kernel_desc *desc = DRX_DESC(drx_kernel_desc, .shader = own ? own : state->compiled,
                                     .constants = constants, .constant_stride = sizeof *constants);
    bool ok = desc->shader != NULL;
    struct program plain = {0};
    if (ok && node_count(&state->specialized))
        plain = program_of(desc->shader, NULL);
    for (struct node_iterator each = {0}; ok && node_next(&state->specialized, &each);)
        ok = specialization_pack(plain, &each.node, &constants[desc->constant_count++]);
    ok = ok && succeeded(self->place, drx_kernel_create(device, desc, &state->kernel));
    if (ok)
        state->program = program_of(drx_kernel_shader(state->kernel), NULL);
    drx_shader_release(own);
    return ok;
}

static bool record(const struct dispatchable *self, const struct call *call, uint32_t times,
                   drx_list *list)
{
    const struct shader_state *state = self->state;
    struct shader_call *own = call->state;
    drx_dispatch_desc *desc = &own->desc;
    desc->binding_stride = sizeof *desc->bindings;
    desc->indirect = own->indirect ? own->indirect->buffer : NULL;
    bool ok = true;
    for (uint32_t frame = 0; ok && frame < call->frames; frame++) {
        desc->bindings = call_bind(state->program, call, frame, &desc->binding_count);
        ok = desc->bindings != NULL;
        for (uint32_t i = 0; ok && i < times; i++)
            ok = succeeded(call->place, drx_list_dispatch(list, state->kernel, desc));
    }
    return ok;
}

static void release(struct dispatchable *self)
{
    struct shader_state *state = self->state;
    drx_kernel_release(state->kernel);
}

const struct dispatchable_type hlsl_dispatchable = {
    .state_size = sizeof(struct shader_state),
    .read = read_hlsl,
    .read_call = read_call,
    .compile = compile,
    .record = record,
    .release = release,
};

const struct dispatchable_type glsl_dispatchable = {
    .state_size = sizeof(struct shader_state),
    .read = read_glsl,
    .read_call = read_call,
    .compile = compile,
    .record = record,
    .release = release,
};
