/* drx run, of a job file, or of one shader or work graph. The flags for jobs have DxDispatch's
 * names. */
#include "common/os.h"
#include "common/watch.h"
#include "line/line.h"
#include "subcommands.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND "drx run"
#define STATS_HELP "print each work-graph node's records, groups, pool use and time"

enum { MAX_VERBOSITY = 2 };

struct run_options {
    const char *path;
    const char *adapter;
    bool validate, watch, show_adapters, show_dependencies, clear_cache;
    bool is_shader;
    struct line line;
    struct job_options job;
    drx_device *device; /* opened at first need, and kept between the runs of --watch */
};

/* The two forms give some letters different meanings, so the form must be known before parsing. */
static bool names_shader(int argc, char **argv)
{
    static const char *const endings[] = {".hlsl", ".hlsli", ".fx", ".compute",
                                          ".glsl", ".comp",  ".spv"};
    for (int i = 1; i < argc; i++) {
        for (size_t j = 0; j < COUNT_OF(endings); j++) {
            if (path_has_extension(argv[i], endings[j]))
                return true;
        }
    }
    return false;
}

#define FORMS                                                                                      \
    "Usage: drx run SHADER [NAME=FILE|VALUE|null|sampler:linear,clamp]... [options]\n"             \
    "       drx run GRAPH.hlsl --entry NODE[=RECORDS]... [NAME=FILE|VALUE]... [options]\n"         \
    "       drx run JOB.json [options]\n\n"

static bool parse_shader(int argc, char **argv, struct run_options *run, int *status)
{
    struct line *line = &run->line;
    struct timing_options *timing = &run->job.timing;
    /* clang-format off */
    const struct option_row options[] = {
        {"out", 'o', "write a result, as NAME=FILE[:SIZE[:FORMAT]]; NAME alone prints it",
         .words = &line->outputs, .value_name = "NAME=FILE"},
        {"threads", 0, "threads to run (default: one for each texel or element)",
         .text = &line->threads_text, .value_name = "X,Y,Z"},
        {"groups", 0, "thread groups to run", .text = &line->groups_text, .value_name = "X,Y,Z"},
        {"entry", 0, "run a work graph from this node, with a count, values or a file",
         .words = &line->entries, .value_name = "NODE[=RECORDS]"},
        {"memory", 0, "the most backing memory for a work graph, such as 64M",
         .text = &line->memory, .value_name = "min|max|BYTES"},
        {"stats", 0, STATS_HELP, .flag = &run->job.print_stats},
        {"frames", 0, "dispatch N times; a constant may be frame or frame/RATE (1)",
         .number = &line->frames},
        {"expect", 0, "fail unless a result equals a file, or a list of values",
         .words = &line->expects, .value_name = "NAME=FILE"},
        {"absolute", 0, "allow this difference; for an image, in its levels",
         .text = &line->absolute, .value_name = "X"},
        {"relative", 0, "allow this fraction of the expected value",
         .text = &line->relative, .value_name = "X"},
        {"ulp", 0, "allow this many steps of the data type", .text = &line->ulp, .value_name = "N"},
        {"watch", 0, "run again when the source, an include or an input changes", .flag = &run->watch},
        {"dispatch_iterations", 'i', "submit and time the dispatch N times (1)",
         .number = &timing->iterations},
        {"timing_verbosity", 'v', "0 medians, 1 statistics, 2 every iteration",
         .number = &timing->verbosity},
        {"adapter", 'a', "the device: its index or part of its name",
         .text = &run->adapter, .value_name = "NAME"},
        {"debug", 'd', "validate Vulkan use; any message fails the run", .flag = &run->validate},
    };
    /* clang-format on */
    const struct usage usage = {
        .command = COMMAND,
        .about = FORMS "Runs a compute shader in HLSL, GLSL or SPIR-V, or a work graph in HLSL.\n"
                       "Each NAME is one of its resources or constants. A FILE is .npy, PNG, JPEG "
                       "or raw bytes.\nDXC's flags, such as -E, -D and -I, keep their spelling.",
        .example = "drx run blur.hlsl Source=photo.png Radius=4 --out Result=blurred.png",
        .options = options,
        .option_count = COUNT_OF(options),
        .operand = &run->path,
        .assignments = &line->assignments,
        .dxc = &line->dxc,
    };
    dxc_flags_start(&line->dxc, argc);
    bool ok = options_parse(&usage, argc, argv, status);
    line->dxc.desc.path = run->path;
    return ok;
}

static bool parse_job(int argc, char **argv, struct run_options *run, int *status)
{
    struct job_options *job = &run->job;
    struct timing_options *timing = &job->timing;
    const char *d3d = "it sets up Direct3D 12, and drx runs on Vulkan";
    const char *pix = "it is for PIX, which captures only Direct3D 12";
    const char *onnx = "drx does not run ONNX models";

    /* clang-format off */
    const struct option_row options[] = {
        {"model", 'm', "the job file, as an option", .text = &run->path, .value_name = "FILE"},
        {"input_path", 0, "where inputs are (default: the job's folder)",
         .text = &job->input_folder, .value_name = "FOLDER"},
        {"output_path", 0, "where outputs go (default: the working folder)",
         .text = &job->output_folder, .value_name = "FOLDER"},
        {"print_commands", 0, "print a line before and after each command",
         .flag = &job->print_commands},
        {"print_plan", 0, "print the kernels of each operator", .flag = &job->print_plan},
        {"stats", 0, STATS_HELP, .flag = &job->print_stats},
        {"watch", 0, "run again when the job or a file that it reads changes", .flag = &run->watch},
        {"dispatch_iterations", 'i', "submit and time each dispatch N times (1)",
         .number = &timing->iterations},
        {"dispatch_repeat", 'r', "dispatch N times in each iteration (1)",
         .number = &timing->repeat},
        {"milliseconds_to_run", 't', "iterate for N ms instead of -i times",
         .number = &timing->duration_ms, .given = &timing->has_duration},
        {"dispatch_interval", 'I', "start iterations at least N ms apart (0)",
         .number = &timing->interval_ms},
        {"warmup_samples", 'w', "count the first N iterations as cold (1)",
         .number = &timing->warmup},
        {"timing_verbosity", 'v', "0 medians, 1 statistics, 2 every iteration",
         .number = &timing->verbosity},
        {"max_gpu_time_measurements", 0, "keep the last N GPU times (8192)",
         .number = &timing->max_gpu_samples},
        {"adapter", 'a', "the device: its index or part of its name",
         .text = &run->adapter, .value_name = "NAME"},
        {"show_adapters", 's', "list the devices", .flag = &run->show_adapters},
        {"show_dependencies", 'S', "show the versions of Directrix and DXC",
         .flag = &run->show_dependencies},
        {"debug", 'd', "validate Vulkan use; any message fails the run", .flag = &run->validate},
        {"clear_shader_caches", 0, "empty the shader cache first", .flag = &run->clear_cache},

        {"post_dispatch_barriers", .help = "drx adds the barriers that the bindings need"},
        {"dml_feature_level", .help = "operators always take the newest level's types and ranks"},
        {"print_hlsl_disassembly", .help = "drx compiles HLSL to SPIR-V and has no DXIL to show"},
        {"queue_type", 'q', .help = d3d},
        {"disable_custom_heaps", .help = d3d},
        {"disable_gpu_timeout", .help = d3d},
        {"enable_dred", .help = d3d},
        {"disable_background_processing", .help = d3d},
        {"set_stable_power_state", .help = d3d},
        {"disable_agility_sdk", .help = d3d},
        {"xbox_allow_precompile", .help = d3d},
        {"present_separator", .help = d3d},
        {"pix_capture_type", 'c', .help = pix},
        {"pix_capture_name", 'o', .help = pix},
        {"onnx_free_dim_name_override", 'f', .help = onnx},
        {"onnx_free_dim_denotation_override", 'F', .help = onnx},
        {"onnx_session_config_entry", 'e', .help = onnx},
        {"binding_shape", 'b', .help = onnx},
        {"onnx_graph_optimization_level", 'l', .help = onnx},
        {"onnx_logging_level", 'L', .help = onnx},
        {"print_onnx_bindings", 'p', .help = onnx},
        {"enable_ort_extensions", 'x', .help = onnx},
        {"enable_onnx_profiling", .help = onnx},
    };
    /* clang-format on */
    const struct usage usage = {
        .command = COMMAND,
        .about = FORMS "Runs a job file: DxDispatch's JSON of resources, dispatchables and "
                       "commands.\nFor a shader's options, see 'drx run any.hlsl --help'.",
        .example = "drx run examples/jobs/cumulative_sum.json -i 100 -v 1",
        .options = options,
        .option_count = COUNT_OF(options),
        .operand = &run->path,
    };
    return options_parse(&usage, argc, argv, status);
}

static bool check_options(const struct run_options *run)
{
    if (!run->path && (run->watch || run->is_shader))
        return fail(COMMAND, "needs a shader or a job file; see 'drx run --help'");
    if (!run->path && !run->show_adapters && !run->show_dependencies && !run->clear_cache)
        return fail(COMMAND, "needs a shader or a job file; see 'drx run --help'");
    if (run->is_shader && run->job.print_stats && !run->line.entries.count)
        return fail(COMMAND, "--stats is for a work graph, and needs --entry");
    if (run->job.timing.repeat == 0)
        return fail(COMMAND, "--dispatch_repeat must be at least 1");
    if (run->job.timing.verbosity > MAX_VERBOSITY)
        return fail(COMMAND, "--timing_verbosity must be 0, 1 or 2");
    return true;
}

static bool has_depth_textures(const struct job *job)
{
    for (size_t i = 0; i < job->resource_count; i++)
        if (job->resources[i].kind == RESOURCE_TEXTURE &&
            drx_format_get_info(job->resources[i].texture_desc.format)->depth)
            return true;
    return false;
}

static bool open_device(struct run_options *run, const struct job *job)
{
    uint32_t flags = (run->validate ? DRX_DEVICE_VALIDATE : 0U) |
                     (has_depth_textures(job) ? DRX_DEVICE_DEPTH_TEXTURES : 0U);
    drx_device_desc *desc = DRX_DESC(drx_device_desc, .adapter = run->adapter, .flags = flags);
    return run->device || succeeded(NULL, drx_device_create(desc, &run->device));
}

static void suggest_entry(const char *path)
{
    size_t size = 0;
    char *text = path_exists(path) ? input_read_text(path, &size) : NULL;
    if (text && strstr(text, "(\"node\")"))
        report(path, "to run its node shaders, add --entry NODE; 'drx graph' lists the entries");
    free(text);
}

/* The job borrows `*shader`, or has a graph. The caller releases both. */
static bool read_line(struct run_options *run, struct job *job, drx_shader **shader)
{
    if (run->line.entries.count) {
        if (open_device(run, job))
            job->program.graph = graph_compile_watched(NULL, run->device, run->line.dxc.desc);
        return job->program.graph && line_make_job(&run->line, job);
    }
    job->program.shader = *shader = shader_compile_watched(NULL, run->line.dxc.desc);
    if (!*shader)
        suggest_entry(run->path);
    return *shader && line_make_job(&run->line, job);
}

static bool run_once(void *user)
{
    struct run_options *run = user;
    if (path_has_extension(run->path, ".onnx"))
        return fail(run->path, "ONNX models are not supported");

    drx_shader *shader = NULL;
    struct job job = {.options = run->job};
    bool ok = run->is_shader ? read_line(run, &job, &shader) : job_read(&job, run->path);
    ok = ok && open_device(run, &job) && job_prepare(&job, run->device);
    if (ok && drx_device_get_info(run->device)->kind == DRX_DEVICE_SOFTWARE)
        report(NULL, "this is a software device: its timings say nothing about a GPU's");
    ok = ok && job_run(&job);
    job_release(&job);
    drx_shader_release(shader);
    drx_work_graph_release(job.program.graph);
    if (!ok) { /* it may be lost */
        drx_device_release(run->device);
        run->device = NULL;
    }
    return ok;
}

int run_main(int argc, char **argv)
{
    struct run_options run = {
        .is_shader = names_shader(argc, argv),
        .line.frames = 1,
        .job.output_folder = "",
        .job.timing = {.iterations = 1, .repeat = 1, .warmup = 1, .max_gpu_samples = 8192},
    };
    int status = EXIT_DONE;
    if (!(run.is_shader ? parse_shader : parse_job)(argc, argv, &run, &status))
        return status;
    if (!check_options(&run) || (run.is_shader && !line_parse(COMMAND, &run.line)))
        return EXIT_USAGE;

    if (run.show_dependencies) {
        printf("Directrix: %s\n", drx_version());
        devices_print_dxc();
    }
    bool ok = (!run.show_adapters || devices_print()) &&
              (!run.clear_cache || succeeded(NULL, drx_cache_clear()));
    if (ok && run.watch)
        watch_run(run_once, &run);
    ok = ok && (!run.path || run_once(&run));
    drx_device_release(run.device);
    return ok ? EXIT_DONE : EXIT_FAILED;
}
