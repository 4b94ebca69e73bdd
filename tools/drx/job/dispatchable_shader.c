/* A dispatchable that is a compute shader in HLSL or GLSL. */
#include "common/watch.h"
#include "job/job.h"
#include "shader/dxc_flags.h"

#include <string.h>
#include <strings.h>

struct shader_state {
    drx_shader_desc desc;
    const drx_shader *compiled; /* borrowed, and in place of the desc */
    struct node specialized;
    drx_kernel *kernel;
};

struct shader_call {
    drx_dispatch_desc desc;
    const struct resource *indirect;
    struct node constants;
};

/* Keeps an object of constants, to be read once the shader can tell their types. */
static bool keep_constants(const struct node *parent, const char *key, struct node *out)
{
    struct node constants = node_member(parent, key);
    *out = (struct node){.json = constants.json, .key = node_place(&constants)};
    return !constants.json || node_object(&constants);
}

/* Gives a NULL-terminated list. */
static const char **read_arguments(const struct node *node)
{
    if (node->json && !node_array(node))
        return NULL;
    const char **arguments = (const char **)pool_alloc(node_count(node) + 1, sizeof *arguments);
    const char *previous = "";
    for (struct node_iterator each = {0}; node_next(node, &each);) {
        const char **argument = &arguments[each.node.index];
        if (!node_string(&each.node, argument))
            return NULL;
        bool is_folder = strcmp(previous, "-I") == 0 || strncmp(*argument, "-I", 2) == 0;
        if (is_folder && !node_path(&each.node, argument))
            return NULL;
        previous = *argument;
    }
    return arguments;
}

static bool read_hlsl(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct shader_state *state = self->state;
    state->compiled = job->shader;
    if (!keep_constants(node, "specializationConstants", &state->specialized))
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
                            .arguments = read_arguments(&arguments));
    return state->desc.arguments && job_find_input(job, &path, &state->desc.path);
}

/* The library takes only HLSL's flags as they are, so -D, -I and the like go into the desc. */
static bool read_glsl(const struct job *job, const struct node *node, struct dispatchable *self)
{
    struct shader_state *state = self->state;
    struct node path = node_member(node, "sourcePath");
    struct node arguments = node_member(node, "compilerArgs");
    char **next = (char **)read_arguments(&arguments);
    if (!next || !keep_constants(node, "specializationConstants", &state->specialized))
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
    return keep_constants(command, "constants", &state->constants) &&
           read_grid(job, command, state);
}

drx_shader *shader_compile_watched(const char *place, drx_shader_desc desc)
{
    desc.flags |= DRX_SHADER_ISOLATE | DRX_SHADER_KEEP_FAILED;
    watch_add(desc.path);
    drx_shader *shader = NULL;
    bool ok = succeeded(place, drx_shader_compile(&desc, &shader));
    for (uint32_t i = 0; drx_shader_include(shader, i); i++)
        watch_add(drx_shader_include(shader, i));
    if (ok)
        return shader;

    if (strstr(drx_last_error(), "missing entry point"))
        report(place, "name the shader's entry point with -E NAME");
    /* What it lacks may be an include that is about to be made. */
    watch_add_folder_of(desc.path);
    for (uint32_t i = 0; drx_shader_include(shader, i); i++)
        watch_add_folder_of(drx_shader_include(shader, i));
    for (const char *const *folder = desc.include_dirs; folder && *folder; folder++)
        watch_add(*folder);
    drx_shader_release(shader);
    return NULL;
}

static bool compile(drx_device *device, struct dispatchable *self)
{
    struct shader_state *state = self->state;
    drx_shader *own = state->compiled ? NULL : shader_compile_watched(self->place, state->desc);
    drx_constant *constants = pool_alloc(node_count(&state->specialized), sizeof *constants);
    drx_kernel_desc *desc = DRX_DESC(drx_kernel_desc, .shader = own ? own : state->compiled,
                                     .constants = constants, .constant_stride = sizeof *constants);
    bool ok = desc->shader != NULL;
    for (struct node_iterator each = {0}; ok && node_next(&state->specialized, &each);)
        ok = specialization_pack(desc->shader, &each.node, &constants[desc->constant_count++]);
    ok = ok && succeeded(self->place, drx_kernel_create(device, desc, &state->kernel));
    drx_shader_release(own);
    return ok;
}

/* As in a D3D view, offset and count are in the shader's elements, of `size` bytes. By default
 * the view is as long as the initial values. */
static bool view_range(const struct binding *binding, uint64_t size, drx_binding *out)
{
    const struct resource *resource = binding->resource;
    if (!binding_range(binding, size, binding->element_count, out))
        return false;
    if (out->size)
        return true;
    uint64_t value_size = binding->element_size ? binding->element_size : size;
    uint64_t count = (resource->values.size - 1) / value_size + 1;
    out->size = min_u64(count, (resource->size - out->offset) / size) * size;
    return true;
}

static bool typed_view(const struct binding *binding, drx_binding *out)
{
    const struct scalar_type *type = binding->resource->values.type;
    drx_format format = binding->format;
    if (format == DRX_FORMAT_UNKNOWN && type)
        format = type->format;
    if (format == DRX_FORMAT_UNKNOWN)
        return fail(binding->place,
                    "this typed buffer needs a format, as the data type of '%s' "
                    "implies none",
                    binding->resource->name);
    bool ok = view_range(binding, drx_format_size(format), out);
    out->format = format;
    return ok;
}

static bool buffer_view(const drx_resource_info *declared, const struct binding *binding,
                        drx_binding *out)
{
    if (declared->kind == DRX_RESOURCE_TYPED_BUFFER)
        return typed_view(binding, out);

    const char *kind = drx_resource_kind_name(declared->kind);
    if (binding->format != DRX_FORMAT_UNKNOWN)
        return fail(binding->place, "a %s takes no format", kind);
    /* A GLSL block may have members before its array, which whole elements would not cover. */
    bool has_view = binding->element_offset || binding->element_count || binding->element_size;
    if (declared->stride && (!declared->size || has_view))
        return view_range(binding, declared->stride, out);
    if (binding->counter)
        return fail(binding->place, "a %s takes no counter", kind);
    if (has_view)
        warn(binding->place, "a %s is bound whole, so its element keys have no effect", kind);
    *out = (drx_binding){.name = binding->name, .buffer = binding->resource->buffer};
    return true;
}

static bool resolve(const drx_shader *shader, const struct binding *binding, drx_binding *out)
{
    const struct resource *resource = binding->resource;
    const drx_resource_info *declared = shader_find_resource(shader, binding->name);
    if (!declared)
        return fail(binding->place, "'%s' declares no such resource%s",
                    drx_shader_get_info(shader)->name, shader_names_hint(shader, binding->name));
    if (!resource) {
        *out = (drx_binding){.name = binding->name, .flags = DRX_BINDING_NULL};
        return true;
    }
    if (resource->kind == RESOURCE_BUFFER)
        return buffer_view(declared, binding, out);
    *out = (drx_binding){.name = binding->name,
                         .texture = resource->texture,
                         .sampler = (binding->sampler ? binding->sampler : resource)->sampler,
                         .format = binding->format,
                         .mip = binding->mip,
                         .mip_count = binding->mip_count,
                         .slice = binding->slice,
                         .slice_count = binding->slice_count};
    return true;
}

static bool record(const struct dispatchable *self, const struct call *call, uint32_t times,
                   drx_list *list)
{
    const struct shader_state *state = self->state;
    const drx_shader *shader = drx_kernel_shader(state->kernel);
    struct shader_call *own = call->state;
    drx_binding *bindings =
        pool_alloc(call->bindings.count + node_count(&own->constants), sizeof *bindings);
    uint32_t count = 0;
    bool ok = true;
    for (; ok && count < call->bindings.count; count++)
        ok = resolve(shader, &call->bindings.items[count], &bindings[count]);
    for (struct node_iterator each = {0}; ok && node_next(&own->constants, &each);)
        ok = constant_pack(shader, &each.node, &bindings[count++]);

    own->desc.bindings = bindings;
    own->desc.binding_count = count;
    own->desc.binding_stride = sizeof *bindings;
    own->desc.indirect = own->indirect ? own->indirect->buffer : NULL;
    for (uint32_t i = 0; ok && i < times; i++)
        ok = succeeded(call->place, drx_list_dispatch(list, state->kernel, &own->desc));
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
