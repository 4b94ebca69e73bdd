/* Compiling a shader or a work graph, with --watch following its files. */
#include "common/watch.h"
#include "job/job.h"

#include <string.h>

const char **arguments_read(const struct node *node)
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

static void watch_includes(const drx_shader *shader)
{
    for (uint32_t i = 0; drx_shader_include(shader, i); i++)
        watch_add(drx_shader_include(shader, i));
}

/* What a failed compile lacks may be an include that is about to be made. */
static void watch_folders(const drx_shader_desc *desc, const drx_shader *shader)
{
    watch_add_folder_of(desc->path);
    for (uint32_t i = 0; drx_shader_include(shader, i); i++)
        watch_add_folder_of(drx_shader_include(shader, i));
    for (const char *const *folder = desc->include_dirs; folder && *folder; folder++)
        watch_add(*folder);
}

drx_shader *shader_compile_watched(const char *place, drx_shader_desc desc)
{
    desc.flags |= DRX_SHADER_ISOLATE | DRX_SHADER_KEEP_FAILED;
    watch_add(desc.path);
    drx_shader *shader = NULL;
    bool ok = succeeded(place, drx_shader_compile(&desc, &shader));
    watch_includes(shader);
    if (ok)
        return shader;
    if (strstr(drx_last_error(), "missing entry point"))
        report(place, "name the shader's entry point with -E NAME");
    watch_folders(&desc, shader);
    drx_shader_release(shader);
    return NULL;
}

/* A library that fails gives no includes, so the preprocessor is asked for them. */
static void watch_failed_library(drx_shader_desc desc)
{
    desc.flags |= DRX_SHADER_PREPROCESS | DRX_SHADER_KEEP_FAILED;
    drx_shader *text = NULL;
    drx_shader_compile(&desc, &text);
    watch_includes(text);
    watch_folders(&desc, text);
    drx_shader_release(text);
}

drx_work_graph *graph_compile_watched(const char *place, drx_device *device, drx_shader_desc desc)
{
    desc.flags |= DRX_SHADER_ISOLATE;
    watch_add(desc.path);
    drx_node_library *library = NULL;
    if (!succeeded(place, drx_node_library_compile(&desc, &library))) {
        watch_failed_library(desc);
        return NULL;
    }
    for (uint32_t i = 0; drx_node_library_include(library, i); i++)
        watch_add(drx_node_library_include(library, i));

    drx_work_graph *graph = NULL;
    drx_work_graph_desc *linked =
        DRX_DESC(drx_work_graph_desc, .libraries = &library, .library_count = 1);
    succeeded(place, drx_work_graph_create(device, linked, &graph));
    drx_node_library_release(library);
    return graph;
}
