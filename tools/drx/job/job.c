#include "job/job.h"

#include "common/watch.h"
#include "formats/image.h"

#include <string.h>
#include <strings.h>

/* Any other type names an operator. A row without a type is refused. */
static const struct {
    const char *name;
    const struct dispatchable_type *type;
} dispatchable_types[] = {
    {"hlsl", &hlsl_dispatchable},
    {"glsl", &glsl_dispatchable},
    {"dmlGraph", &operator_graph_dispatchable},
    {"workGraph", &graph_dispatchable},
    {"onnx", NULL},
    {"dmlSerializedGraph", NULL},
};

static const struct command_type *const command_types[] = {
    &dispatch_command,
    &print_command,
    &write_file_command,
    &expect_command,
};

bool job_find_input(const struct job *job, const struct node *node, const char **path)
{
    const char *written = NULL;
    if (!node_path(node, &written))
        return false;
    *path = path_join(job->options.input_folder, written);
    watch_add(*path);
    if (path_exists(*path))
        return true;
    watch_add(written);
    if (!path_exists(written))
        return node_fail(node, "there is no file '%s'%s", *path,
                         *path == written ? "" : ", nor one of that name in the working folder");
    *path = written;
    return true;
}

bool job_check_data_file(const struct node *node, const char *path)
{
    if (path_is_image(path))
        return node_fail(node, "only a texture is compared with image files such as '%s'; use .npy",
                         path);
    if (path_has_extension(path, ".npz"))
        return node_fail(node, "archives such as '%s' are not supported; use .npy", path);
    return true;
}

/* The index of a name among the keys of one of the job's sections; SIZE_MAX after reporting. */
static size_t find_name(const struct job *job, const char *section_name, json_object *indices,
                        const struct node *node)
{
    const char *name = NULL;
    if (!node_string(node, &name))
        return SIZE_MAX;

    json_object *index = json_object_object_get(indices, name);
    if (index)
        return json_object_get_uint64(index);
    struct node section = {.json = json_object_object_get(job->json, section_name)};
    struct suggestion suggestion = {.typed = name};
    for (struct node_iterator entry = {0}; node_next(&section, &entry);)
        suggestion_offer(&suggestion, entry.node.key);
    report(node_place(node), "'%s' is not one of the job's %s%s", name, section_name,
           suggestion_text(&suggestion));
    return SIZE_MAX;
}

const struct resource *job_find_resource(const struct job *job, const struct node *node)
{
    size_t index = find_name(job, "resources", job->resource_indices, node);
    return index == SIZE_MAX ? NULL : &job->resources[index];
}

const struct dispatchable *job_find_dispatchable(const struct job *job, const struct node *node)
{
    size_t index = find_name(job, "dispatchables", job->dispatchable_indices, node);
    return index == SIZE_MAX ? NULL : &job->dispatchables[index];
}

/* NULL after reporting. */
static const struct dispatchable_type *find_dispatchable_type(const struct node *node)
{
    const char *name = node_text(node);
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(dispatchable_types); i++) {
        if (strcasecmp(name, dispatchable_types[i].name) == 0) {
            if (!dispatchable_types[i].type)
                report(node_place(node), "'%s' dispatchables are not supported", name);
            return dispatchable_types[i].type;
        }
        if (dispatchable_types[i].type)
            suggestion_offer(&suggestion, dispatchable_types[i].name);
    }
    if (!suggestion.best || drx_operator_info_find(name))
        return &operator_dispatchable;
    report(node_place(node), "'%s' is not a type of dispatchable%s", name,
           suggestion_text(&suggestion));
    return NULL;
}

static void note_index(json_object **indices, const char *name, size_t index)
{
    if (!*indices)
        *indices = allocated(json_object_new_object());
    json_put_number(*indices, name, index);
}

struct resource *job_add_resource(struct job *job, const struct node *node,
                                  const drx_resource_info *declared)
{
    note_index(&job->resource_indices, node->key, job->resource_count);
    struct resource *self = &job->resources[job->resource_count++];
    return resource_read(job, node, declared, self) ? self : NULL;
}

bool job_add_dispatchable(struct job *job, const struct node *node)
{
    note_index(&job->dispatchable_indices, node->key, job->dispatchable_count);
    struct dispatchable *self = &job->dispatchables[job->dispatchable_count++];
    *self = (struct dispatchable){.name = node->key, .place = node_place(node)};
    if (!node_object(node))
        return false;

    struct node type = node_member(node, "type");
    self->type = find_dispatchable_type(&type);
    if (!self->type)
        return false;
    self->state = pool_alloc(1, self->type->state_size);
    return self->type->read(job, node, self);
}

bool job_add_command(struct job *job, const struct node *node)
{
    struct command *self = &job->commands[job->command_count++];
    *self = (struct command){.place = node_place(node), .json = node->json};
    if (!node_object(node))
        return false;

    struct node type_node = node_member(node, "type");
    const char *name = node_text(&type_node);
    for (size_t i = 0; i < COUNT_OF(command_types); i++) {
        if (strcasecmp(name, command_types[i]->name) == 0) {
            self->type = command_types[i];
            self->state = pool_alloc(1, self->type->state_size);
            return self->type->read(job, node, self);
        }
    }

    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(command_types); i++)
        names = list_append(names, command_types[i]->name);
    return node_wrong(&type_node, pool_format("a command (%s)", names));
}

bool job_read(struct job *job, const char *path)
{
    if (!job->options.input_folder)
        job->options.input_folder = path_folder(path);
    else if (!path_exists(path) && path_exists(path_join(job->options.input_folder, path)))
        path = path_join(job->options.input_folder, path);
    watch_add(path);
    job->path = path;
    job->json = json_read_file(path);
    if (!job->json)
        return false;

    struct node root = {.json = job->json, .key = path};
    node_member(&root, "$schema"); /* for editors */
    struct node resources = node_member(&root, "resources");
    struct node dispatchables = node_member(&root, "dispatchables");
    struct node commands = node_member(&root, "commands");
    bool ok = node_object(&resources) && node_object(&dispatchables) && node_array(&commands);

    job->resources = pool_alloc(node_count(&resources), sizeof *job->resources);
    job->dispatchables = pool_alloc(node_count(&dispatchables), sizeof *job->dispatchables);
    job->commands = pool_alloc(node_count(&commands), sizeof *job->commands);
    for (struct node_iterator each = {0}; ok && node_next(&resources, &each);)
        ok = job_add_resource(job, &each.node, NULL) != NULL;
    for (struct node_iterator each = {0}; ok && node_next(&dispatchables, &each);)
        ok = job_add_dispatchable(job, &each.node);
    for (struct node_iterator each = {0}; ok && node_next(&commands, &each);)
        ok = job_add_command(job, &each.node);
    if (ok)
        node_warn_of_unknown_keys(&root);
    return ok;
}

bool job_prepare(struct job *job, drx_device *device)
{
    job->device = device;
    bool ok = true;
    for (size_t i = 0; ok && i < job->resource_count; i++)
        ok = resource_create(device, &job->resources[i]);
    for (size_t i = 0; ok && i < job->dispatchable_count; i++) {
        struct dispatchable *dispatchable = &job->dispatchables[i];
        double start = clock_ms();
        ok = dispatchable->type->compile(device, dispatchable);
        dispatchable->compile_ms = clock_ms() - start;
    }
    for (size_t i = 0; ok && i < job->command_count; i++) {
        struct command *command = &job->commands[i];
        ok = !command->type->prepare || command->type->prepare(job, command);
    }
    /* Keeps the uploads out of the first dispatch's time. */
    return ok && succeeded(NULL, drx_device_wait(device, DRX_FOREVER));
}

static void describe_dispatchables(const struct job *job)
{
    for (size_t i = 0; i < job->dispatchable_count; i++) {
        const struct dispatchable *dispatchable = &job->dispatchables[i];
        if (job->options.timing.verbosity > 0)
            printf("Initialize '%s': %.4f ms\n", dispatchable->name, dispatchable->compile_ms);
        if (job->options.print_plan && dispatchable->type->plan)
            printf("Plan '%s':\n%s\n", dispatchable->name, dispatchable->type->plan(dispatchable));
    }
}

bool job_run(const struct job *job)
{
    printf("Running on '%s'\n", drx_device_get_info(job->device)->name);
    describe_dispatchables(job);

    bool ok = true;
    for (size_t i = 0; ok && i < job->command_count; i++) {
        const struct command *command = &job->commands[i];
        if (job->options.print_commands)
            printf("[StartCmd][%04zu]\t: %s\n", i, json_text(command->json));
        fflush(stdout);
        ok = command->type->run(job, command);
        if (job->options.print_commands) /* S_OK or E_FAIL */
            printf("[EndCmd][%04zu]\t: hr=%s \n\n", i, ok ? "0x00000000" : "0x80004005");
    }
    return ok;
}

void job_release(struct job *job)
{
    for (size_t i = 0; i < job->command_count; i++) {
        struct command *command = &job->commands[i];
        if (command->type && command->type->release)
            command->type->release(command);
    }
    for (size_t i = 0; i < job->dispatchable_count; i++) {
        struct dispatchable *dispatchable = &job->dispatchables[i];
        if (dispatchable->type)
            dispatchable->type->release(dispatchable);
    }
    for (size_t i = 0; i < job->resource_count; i++) {
        drx_buffer_release(job->resources[i].buffer);
        drx_texture_release(job->resources[i].texture);
        drx_sampler_release(job->resources[i].sampler);
    }
    json_object_put(job->resource_indices);
    json_object_put(job->dispatchable_indices);
    json_object_put(job->json);
}
