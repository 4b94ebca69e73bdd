/* What keeps a fuzzed `drx run` quick, small and inside its folder. Its programs are compiled once,
 * and its dispatches are recorded but never submitted. */
#include "fuzz.h"

#include "common/os.h"
#include "job/job.h"

#include "base/error.h"
#include "shader/request.h"
#include "shader/shader.h"

#include <directrix/d3d12_types.h>

#include <string.h>

#define OUTPUT "output"

enum { MAX_RECORDINGS = 8 };

static struct known {
    const char *path;
    drx_shader *shader;
    drx_kernel *kernel;
    drx_work_graph *graph;
} programs[] = {{"arithmetic.hlsl"}, {"blur.hlsl"},  {"constants.comp"}, {"mips.hlsl"},
                {"nodes.hlsl"},      {"saxpy.hlsl"}, {"values.hlsl"}};

static unsigned recordings;

void fuzz_stand_ins_reset(void)
{
    recordings = 0;
    remove(OUTPUT);
}

static struct known *find_program(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (strcmp(programs[i].path, path) == 0)
            return &programs[i];
    return NULL;
}

bool fuzz_is_program(const char *path)
{
    return find_program(path) != NULL;
}

/* The flags are checked, and then have no effect. */
static struct known *check_request(const drx_shader_desc *desc)
{
    struct known *program = find_program(desc->path);
    if (!program)
        return NULL;
    drx_request request;
    drx_status status = drx_request_make(desc, &request);
    drx_request_free(&request);
    return status == DRX_OK ? program : NULL;
}

static bool is_inside(const char *path)
{
    return *path != '/' && !strstr(path, "..");
}

bool ORIGINAL(node_path)(const struct node *node, const char **out);
bool ORIGINAL(path_exists)(const char *path);
bool ORIGINAL(output_open)(const char *place, const char *path, struct output *output);

/* NOLINTBEGIN(misc-use-internal-linkage) */
bool REPLACEMENT(node_path)(const struct node *node, const char **out)
{
    return ORIGINAL(node_path)(node, out) && is_inside(*out);
}

bool REPLACEMENT(path_exists)(const char *path)
{
    return is_inside(path) && ORIGINAL(path_exists)(path);
}

/* So that no input changes the files of the next, or waits for the disk. */
bool REPLACEMENT(output_open)(const char *place, const char *path, struct output *output)
{
    bool ok = ORIGINAL(output_open)(place, "./" OUTPUT, output);
    output->is_disposable = true;
    return ok;
}

bool REPLACEMENT(timing_run)(const struct timing_options *options, const struct timed_list *work)
{
    return true;
}

drx_shader *REPLACEMENT(shader_compile_watched)(const char *place, drx_shader_desc desc)
{
    struct known *program = check_request(&desc);
    if (!program || strcmp(program->path, "nodes.hlsl") == 0)
        return NULL;
    if (!program->shader)
        program->shader = fuzz_shader(program->path);
    return drx_shader_share(program->shader);
}

drx_work_graph *REPLACEMENT(graph_compile_watched)(const char *place, drx_device *device,
                                                   drx_shader_desc desc)
{
    struct known *program = check_request(&desc);
    if (!program || strcmp(program->path, "nodes.hlsl") != 0)
        return NULL;
    if (!program->graph)
        EXPECT(drx_work_graph_create(device, DRX_DESC(drx_work_graph_desc, .path = program->path),
                                     &program->graph) == DRX_OK);
    return program->graph;
}

drx_status STAND_IN(drx_kernel_create)(drx_device *device, const drx_kernel_desc *desc,
                                       drx_kernel **out)
{
    struct known *program = find_program(drx_shader_get_info(desc->shader)->name);
    if (!program->kernel)
        DRX_TRY(drx_kernel_create(device, DRX_DESC(drx_kernel_desc, .shader = desc->shader),
                                  &program->kernel));
    *out = program->kernel;
    return DRX_OK;
}

drx_status STAND_IN(drx_device_create)(const drx_device_desc *desc, drx_device **out)
{
    *out = fuzz_device();
    return DRX_OK;
}

void STAND_IN(drx_device_release)(drx_device *device)
{
    EXPECT(!device || drx_device_wait(device, DRX_FOREVER) == DRX_OK);
}

void STAND_IN(drx_kernel_release)(drx_kernel *kernel)
{
}

void STAND_IN(drx_work_graph_release)(drx_work_graph *graph)
{
}

drx_status STAND_IN(drx_buffer_create)(drx_device *device, const drx_buffer_desc *desc,
                                       drx_buffer **out)
{
    return desc->size > MAX_RESOURCE_BYTES ? drx_fail_memory()
                                           : drx_buffer_create(device, desc, out);
}

drx_status STAND_IN(drx_texture_create)(drx_device *device, const drx_texture_desc *desc,
                                        drx_texture **out)
{
    double bytes = (double)drx_format_size(desc->format) * desc->slices;
    for (size_t i = 0; i < COUNT_OF(desc->size); i++)
        bytes *= desc->size[i];
    return bytes > MAX_RESOURCE_BYTES ? drx_fail_memory() : drx_texture_create(device, desc, out);
}

/* Only for a graph's constants, which no resource bounds. */
void *STAND_IN(values_load)(const struct values *values)
{
    return values->size > MAX_RESOURCE_BYTES ? NULL : values_load(values);
}

drx_status STAND_IN(drx_list_dispatch)(drx_list *list, drx_kernel *kernel,
                                       const drx_dispatch_desc *desc)
{
    return recordings++ < MAX_RECORDINGS ? drx_list_dispatch(list, kernel, desc)
                                         : drx_fail_memory();
}

drx_status STAND_IN(drx_list_run_graph)(drx_list *list, drx_work_graph *graph,
                                        const drx_graph_run_desc *desc)
{
    D3D12_WORK_GRAPH_MEMORY_REQUIREMENTS needs;
    DRX_TRY(drx_work_graph_memory_requirements(graph, &needs));
    drx_graph_run_desc least = *desc;
    least.memory = DRX_MIN(desc->memory ? desc->memory : UINT64_MAX, needs.MinSizeInBytes);
    return recordings++ < MAX_RECORDINGS ? drx_list_run_graph(list, graph, &least)
                                         : drx_fail_memory();
}

/* The targets `operator` and `graph` take it from here. */
drx_status STAND_IN(drx_function_create)(drx_device *device, const drx_function_desc *desc,
                                         drx_function **out)
{
    *out = NULL;
    return DRX_OK;
}

drx_status STAND_IN(drx_list_call)(drx_list *list, drx_function *function,
                                   const drx_call_desc *desc)
{
    return DRX_OK;
}
/* NOLINTEND(misc-use-internal-linkage) */
