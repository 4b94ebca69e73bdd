/* Puts the job together: the resources, one dispatch, then a command for each result. */
#include "line/line.h"

#include <string.h>

#define COUNTER_SUFFIX ".counter"

/* The most values of a result that are printed unasked. */
enum { SMALL_RESULT = 256, COMMANDS_FOR_EACH = 3 };

struct maker {
    const struct line *line;
    struct job *job;
    struct bound *bound;
    size_t count;
    json_object *shader, *dispatch, *bindings, *constants, *specialized; /* the job owns them */
};

static json_object *put_object(json_object *parent, const char *key)
{
    json_object *object = allocated(json_object_new_object());
    json_put(parent, key, object);
    return object;
}

static const char *counter_name(const struct bound *bound)
{
    return pool_format("%s" COUNTER_SUFFIX, bound->slot.name);
}

static const struct slot *find_slot(const struct line *line, const char *name)
{
    for (size_t i = 0; i < line->slot_count; i++) {
        if (strcmp(line->slots[i].name, name) == 0)
            return &line->slots[i];
    }
    return NULL;
}

static bool is_counter(struct program program, const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || strcmp(dot, COUNTER_SUFFIX) != 0)
        return false;
    const drx_resource_info *buffer =
        program_find_resource(program, pool_format("%.*s", (int)(dot - name), name));
    return buffer && buffer->has_counter;
}

static bool check_counter(const struct word *word)
{
    return !word->name || (word->values && !strchr(word->text, ',')) ||
           fail(word->name, "takes one number, not '%s'", word->text);
}

static bool check_slot(const struct slot *slot, const drx_resource_info *declared)
{
    const char *kind = drx_resource_kind_name(declared->kind);
    bool is_result = slot->output.name || slot->expect.name;
    if (is_result && (!declared->writable || slot->input.is_null))
        return fail(slot->name, "is %s, so it has no result",
                    slot->input.is_null ? "null" : pool_format("a read-only %s", kind));
    if (declared->kind == DRX_RESOURCE_SAMPLER && slot->input.name && !slot->input.is_null)
        return fail(slot->name, "is a sampler; give it one, as in %s=sampler:linear,clamp",
                    slot->name);
    if (slot->sampler.name && declared->kind != DRX_RESOURCE_SAMPLER && !declared->has_sampler)
        return fail(slot->name, "is a %s, which takes no sampler", kind);
    return true;
}

static bool sort_slot(struct maker *maker, const struct slot *slot)
{
    struct program program = maker->job->program;
    const drx_resource_info *declared = program_find_resource(program, slot->name);
    if (declared && !(declared->kind == DRX_RESOURCE_CONSTANT_BUFFER && slot->input.values)) {
        maker->bound[maker->count++] = (struct bound){.slot = *slot, .declared = declared};
        return check_slot(slot, declared);
    }
    if (is_counter(program, slot->name) && !slot->output.name && !slot->sampler.name)
        return check_counter(&slot->input) && check_counter(&slot->expect);
    if (!slot->input.name || slot->output.name || slot->expect.name || slot->sampler.name)
        return fail(slot->name, "'%s' declares no such resource%s", program_name(program),
                    program_names_hint(program, slot->name));

    /* Packing it now gives a message in the line's own terms, before a device is opened. */
    json_object *values = line_values(slot->input.text);
    if (json_object_array_length(values) == 1) {
        json_object_put(values);
        values = line_value(slot->input.text);
    }
    struct node node = {.json = values, .key = slot->name, .is_word = true};
    if (program_find_specialization(program, slot->name)) {
        json_put(maker->specialized, slot->name, values);
        return specialization_pack(program, &node, &(drx_constant){0});
    }
    json_put(maker->constants, slot->name, values);
    return constant_pack(program, &node, 0, &(drx_binding){0});
}

static bool is_bound(const struct maker *maker, const drx_resource_info *declared)
{
    for (size_t i = 0; i < maker->count; i++) {
        if (maker->bound[i].declared == declared)
            return true;
    }
    return false;
}

/* The library finds the rest: it alone knows the static samplers and which members are set. */
static bool lacks_input(const struct maker *maker, const drx_resource_info *declared)
{
    return declared->access && !is_bound(maker, declared) &&
           declared->kind != DRX_RESOURCE_SAMPLER && declared->kind != DRX_RESOURCE_COUNTER;
}

static bool check_input(const struct maker *maker, const drx_resource_info *declared)
{
    const char *name = declared->name;
    if (!lacks_input(maker, declared))
        return true;
    if (declared->kind != DRX_RESOURCE_CONSTANT_BUFFER && declared->array_size != 1)
        return fail(name, "is an array; name each element, as in %s%s[0]=FILE",
                    declared->writable ? "--out " : "", name);
    if (declared->kind != DRX_RESOURCE_CONSTANT_BUFFER)
        return fail(name, "the shader reads this %s; add %s=FILE, or %s=null",
                    drx_resource_kind_name(declared->kind), name, name);
    if (json_object_object_length(maker->constants))
        return true;
    const char *words = "";
    for (uint32_t i = 0; drx_member_child(declared->layout, i); i++)
        words = pool_format("%s %s=VALUE", words, drx_member_child(declared->layout, i)->name);
    return fail(maker->line->dxc.desc.path, "the shader reads constants; add%s", words);
}

/* A graph's nodes often share one header of resources, most of which a given run has no use for.
 * So where a shader must be given all that it reads, a graph is warned and gets zeros. */
static void add_unnamed_inputs(struct maker *maker)
{
    struct program program = maker->job->program;
    for (uint32_t i = 0; program.graph && program_resource(program, i); i++) {
        const drx_resource_info *declared = program_resource(program, i);
        if (!lacks_input(maker, declared) || declared->array_size != 1)
            continue;
        if (declared->kind == DRX_RESOURCE_CONSTANT_BUFFER) {
            line_zero_constants(declared, maker->constants);
            continue;
        }
        const char *name = declared->name;
        warn(name, "is not given, so it reads as zeros; add %s=FILE, or %s=null", name, name);
        maker->bound[maker->count++] =
            (struct bound){.slot = {name, .input = {name, .is_null = true}}, .declared = declared};
    }
}

/* What the shader writes needs no word on the line. */
static void add_unnamed_outputs(struct maker *maker)
{
    struct program program = maker->job->program;
    for (uint32_t i = 0; program_resource(program, i); i++) {
        const drx_resource_info *declared = program_resource(program, i);
        if ((declared->access & DRX_ACCESS_WRITE) && declared->array_size == 1 &&
            declared->kind != DRX_RESOURCE_COUNTER && !is_bound(maker, declared))
            maker->bound[maker->count++] =
                (struct bound){.slot.name = declared->name, .declared = declared};
    }
}

static bool has_values(const struct bound *bound)
{
    return bound->declared->kind != DRX_RESOURCE_SAMPLER && !bound->slot.input.is_null;
}

/* The first texture that has been made and is writable or not; NULL if there is none. */
static const struct bound *first_texture(const struct maker *maker, bool writable)
{
    for (const struct bound *bound = maker->bound; bound < maker->bound + maker->count; bound++) {
        if (bound->resource && bound->resource->kind == RESOURCE_TEXTURE &&
            bound->declared->writable == writable)
            return bound;
    }
    return NULL;
}

static uint64_t volume(const struct bound *bound)
{
    return (uint64_t)bound->extent.sizes[0] * bound->extent.sizes[1] * bound->extent.sizes[2];
}

/* The resource whose size the work most likely has, of those made so far. */
static const struct bound *find_model(const struct maker *maker)
{
    const struct bound *model = first_texture(maker, true);
    model = model ? model : first_texture(maker, false);
    if (model)
        return model;
    for (const struct bound *bound = maker->bound; bound < maker->bound + maker->count; bound++) {
        if (bound->resource && bound->declared->kind != DRX_RESOURCE_CONSTANT_BUFFER &&
            (!model || volume(bound) > volume(model)))
            model = bound;
    }
    return model;
}

/* GLSL's local_size_x_id has no name, and reflection gives the group size of its default. */
static bool may_resize_groups(const struct maker *maker)
{
    struct node constants = {.json = maker->specialized};
    for (struct node_iterator each = {0}; node_next(&constants, &each);) {
        if (!*program_find_specialization(maker->job->program, each.node.key)->name)
            return true;
    }
    return false;
}

static struct extent default_size(const struct maker *maker, const struct bound *model)
{
    struct extent size = maker->line->groups;
    if (maker->line->threads.count)
        return maker->line->threads;
    if (model)
        return model->extent;
    if (maker->job->program.graph || may_resize_groups(maker))
        return (struct extent){0};
    const uint32_t *group = drx_shader_get_info(maker->job->program.shader)->group_size;
    for (uint32_t i = 0; size.count && i < COUNT_OF(size.sizes); i++) {
        size.sizes[i] = (uint32_t)min_u64((uint64_t)size.sizes[i] * group[i], UINT32_MAX);
        size.count = size.sizes[i] > 1 ? i + 1 : size.count;
    }
    return size;
}

/* Inputs come first, so that the others can take their size. */
static bool make_resources(struct maker *maker)
{
    struct bound *end = maker->bound + maker->count;
    for (struct bound *bound = maker->bound; bound < end; bound++) {
        if (has_values(bound) && bound->slot.input.name &&
            !line_make_resource(maker->job, bound, (struct extent){0}, NULL))
            return false;
    }
    const struct bound *input = find_model(maker);
    for (struct bound *bound = maker->bound; bound < end; bound++) {
        const struct bound *model = input ? input : find_model(maker);
        if (has_values(bound) && !bound->resource &&
            !line_make_resource(maker->job, bound, default_size(maker, model),
                                model ? model->resource : NULL))
            return false;
    }
    return true;
}

static bool add_sampler(struct maker *maker, const struct bound *bound, const char *name)
{
    const struct word *word = &bound->slot.sampler;
    json_object *sampler = line_sampler(bound->slot.name, word->name ? word->text : "sampler:");
    if (!sampler)
        return false;
    json_object *json = allocated(json_object_new_object());
    json_put(json, "sampler", sampler);
    return line_add_resource(maker->job, name, json, NULL) != NULL;
}

static bool add_counter(struct maker *maker, const char *name)
{
    const struct slot *start = find_slot(maker->line, name);
    json_object *json = allocated(json_object_new_object());
    json_put_text(json, "initialValuesDataType", "UINT32");
    json_put(json, "initialValues",
             line_values(start && start->input.name ? start->input.text : "0"));
    return line_add_resource(maker->job, name, json, NULL) != NULL;
}

static bool add_binding(struct maker *maker, const struct bound *bound)
{
    const char *name = bound->slot.name;
    if (bound->slot.input.is_null) {
        json_put(maker->bindings, name, NULL);
        return true;
    }
    json_object *binding = put_object(maker->bindings, name);
    json_put_text(binding, "name", name);
    json_put_text(binding, "format", bound->view_format);
    if (bound->declared->kind == DRX_RESOURCE_SAMPLER)
        return add_sampler(maker, bound, name);
    if (bound->declared->has_sampler) {
        const char *sampler = pool_format("%s.sampler", name);
        json_put_text(binding, "sampler", sampler);
        return add_sampler(maker, bound, sampler);
    }
    if (!bound->declared->has_counter)
        return true;
    json_put_text(binding, "counter", counter_name(bound));
    return add_counter(maker, counter_name(bound));
}

static void add_grid(struct maker *maker)
{
    const struct line *line = maker->line;
    const struct bound *model = find_model(maker);
    struct extent grid = line->groups.count ? line->groups : default_size(maker, model);
    json_put(maker->dispatch,
             line->groups.count || !grid.count ? "threadGroupCount" : "threadCount",
             json_numbers(grid.sizes, COUNT_OF(grid.sizes)));
}

static bool add_dispatch(struct maker *maker)
{
    const struct line *line = maker->line;
    const char *path = line->dxc.desc.path;
    bool is_graph = maker->job->program.graph != NULL;
    if (!is_graph)
        add_grid(maker);
    else if (!line_add_records(line, maker->job, maker->dispatch))
        return false;
    json_put_number(maker->dispatch, "frames", line->frames);
    json_put_text(maker->dispatch, "type", "dispatch");
    json_put_text(maker->dispatch, "dispatchable", path);

    struct node shader = {.json = maker->shader, .key = path, .is_word = true};
    struct node dispatch = {.json = maker->dispatch, .key = path, .is_word = true};
    /* A shader is compiled already, from whatever language. */
    json_put_text(shader.json, "type", is_graph ? "workGraph" : "hlsl");
    json_put_text(shader.json, "backingMemory", line->memory);
    return job_add_dispatchable(maker->job, &shader) && job_add_command(maker->job, &dispatch);
}

/* Starts a command, whose place in messages is the node's key. */
static struct node start_command(const struct maker *maker, const char *type, const char *name,
                                 const char *place)
{
    struct node node = {.json = put_object(maker->job->json, pool_format("%s %s", type, name)),
                        .key = place,
                        .is_word = true};
    json_put_text(node.json, "type", type);
    json_put_text(node.json, "resource", name);
    return node;
}

static bool is_small(const struct resource *resource)
{
    if (resource->kind == RESOURCE_BUFFER)
        return resource->values.size / resource->values.type->size <= SMALL_RESULT;
    struct contents contents = contents_of_mip(resource, 0, 0);
    return contents.size / contents.type->size <= SMALL_RESULT;
}

static bool add_output(const struct maker *maker, const struct bound *bound)
{
    const struct slot *slot = &bound->slot;
    bool is_unasked = !maker->line->outputs.count && !maker->line->expects.count &&
                      bound->resource && (bound->declared->access & DRX_ACCESS_WRITE);
    if (is_unasked && !is_small(bound->resource)) {
        report(slot->name, "is too large to print unasked; add --out %s=FILE, or --out %s",
               slot->name, slot->name);
    } else if (is_unasked || slot->output.name) {
        struct node node = start_command(maker, slot->output.file ? "writeFile" : "print",
                                         slot->name, pool_format("--out %s", slot->name));
        json_put_text(node.json, "targetPath", slot->output.file);
        line_describe_contents(bound, node.json, true);
        if (!job_add_command(maker->job, &node))
            return false;
    }
    if (!bound->resource || !bound->declared->has_counter)
        return true;
    struct node node = start_command(maker, "print", counter_name(bound), slot->name);
    return job_add_command(maker->job, &node);
}

static bool add_expect(const struct maker *maker, const struct word *word)
{
    const struct line *line = maker->line;
    struct node node =
        start_command(maker, "expect", word->name, pool_format("--expect %s", word->name));
    json_put_text(node.json, "sourcePath", word->file);
    json_put(node.json, "values", word->values ? line_values(word->values) : NULL);
    json_put(node.json, "absolute", line->absolute ? line_value(line->absolute) : NULL);
    json_put(node.json, "relative", line->relative ? line_value(line->relative) : NULL);
    json_put(node.json, "ulp", line->ulp ? line_value(line->ulp) : NULL);
    for (size_t i = 0; i < maker->count; i++) {
        if (strcmp(maker->bound[i].slot.name, word->name) == 0)
            line_describe_contents(&maker->bound[i], node.json, false);
    }
    return job_add_command(maker->job, &node);
}

bool line_make_job(const struct line *line, struct job *job)
{
    job->program = program_of(job->program.shader, job->program.graph);
    size_t room = line->slot_count + program_resource_count(job->program);
    job->options.input_folder = "";
    job->json = allocated(json_object_new_object());
    /* Each may have a counter or a sampler. */
    job->resources = pool_alloc(2 * room + line->entries.count, sizeof *job->resources);
    job->dispatchables = pool_alloc(1, sizeof *job->dispatchables);
    job->commands = pool_alloc(1 + COMMANDS_FOR_EACH * room, sizeof *job->commands);
    put_object(job->json, "resources");

    struct maker maker = {.line = line, .job = job, .bound = pool_alloc(room, sizeof *maker.bound)};
    maker.shader = put_object(put_object(job->json, "dispatchables"), line->dxc.desc.path);
    maker.specialized = put_object(maker.shader, "specializationConstants");
    maker.dispatch = put_object(job->json, "dispatch");
    maker.bindings = put_object(maker.dispatch, "bindings");
    maker.constants = put_object(maker.dispatch, "constants");
    bool ok = true;
    for (size_t i = 0; ok && i < line->slot_count; i++)
        ok = sort_slot(&maker, &line->slots[i]);
    if (!ok)
        return false;
    add_unnamed_outputs(&maker);
    add_unnamed_inputs(&maker);
    ok = make_resources(&maker);
    for (size_t i = 0; ok && i < maker.count; i++)
        ok = add_binding(&maker, &maker.bound[i]);
    ok = ok && add_dispatch(&maker);
    for (size_t i = 0; ok && i < maker.count; i++)
        ok = add_output(&maker, &maker.bound[i]);
    for (size_t i = 0; ok && i < line->slot_count; i++)
        ok = !line->slots[i].expect.name || add_expect(&maker, &line->slots[i].expect);
    for (uint32_t i = 0; ok && program_resource(job->program, i); i++)
        ok = check_input(&maker, program_resource(job->program, i));
    return ok;
}
