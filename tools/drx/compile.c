/* drx compile. */
#include "common/os.h"
#include "shader/describe.h"
#include "shader/dxc_flags.h"
#include "subcommands.h"

#include <string.h>
#include <strings.h>

#define COMMAND "drx compile"
#define ABOUT                                                                                      \
    "Usage: drx compile FILE [DXC's flags] [options]\n\n"                                          \
    "Compiles HLSL to SPIR-V or DXIL, or GLSL to SPIR-V. It needs no device.\n"                    \
    "Without -o or a report, the code goes to standard output.\n\n"                                \
    "DXC's flags (those not shown pass through; -E, -D, -I, -Zi and -O serve GLSL too):\n"         \
    "  -T PROFILE       such as vs_6_0 or lib_6_3 (cs_6_6)\n"                                      \
    "  -E NAME          the entry point (main)\n"                                                  \
    "  -D NAME[=VALUE]  defines a macro\n"                                                         \
    "  -I FOLDER        searches it for includes\n"                                                \
    "  -Zi              adds debug information\n"                                                  \
    "  -Od, -O1 .. -O3  the optimisation level\n"                                                  \
    "  -HV YEAR         the language version (2021)"

enum { MAX_FILES = 3, MAX_SECONDS = UINT32_MAX / 1000 };

struct compile_options {
    struct dxc_flags dxc;
    const char *output, *pdb, *depfile;
    const char *target, *language, *stage, *layout;
    bool spirv, preprocess, disassemble, reflect, hash, json, no_cache;
    uint32_t seconds;
};

static bool parse(int argc, char **argv, struct compile_options *self, int *status)
{
    /* clang-format off */
    const struct option_row options[] = {
        {"output", 'o', "write the code here; - is standard output",
         .text = &self->output, .value_name = "FILE", .alias = "Fo"},
        {"target", 0, "default: dxil if -o ends in .dxil or .cso",
         .text = &self->target, .value_name = "spirv|dxil"},
        {"spirv", 0, "the same as --target spirv", .flag = &self->spirv, .alias = "spirv"},
        {"language", 0, "default: by FILE's ending",
         .text = &self->language, .value_name = "hlsl|glsl|unity"},
        {"stage", 0, "such as vertex; default: by -T or FILE's ending",
         .text = &self->stage, .value_name = "NAME"},
        {"layout", 0, "how SPIR-V from HLSL packs buffers (d3d)",
         .text = &self->layout, .value_name = "d3d|gl|scalar"},
        {"pdb", 0, "write DXIL's debug information",
         .text = &self->pdb, .value_name = "FILE|FOLDER/", .alias = "Fd"},
        {"depfile", 0, "write a make rule for -o's file",
         .text = &self->depfile, .value_name = "FILE", .alias = "MF"},
        {"preprocess", 0, "only preprocess", .flag = &self->preprocess, .alias = "P"},
        {"disassemble", 0, "print the code as text", .flag = &self->disassemble},
        {"reflect", 0, "print resources, members, inputs and outputs", .flag = &self->reflect},
        {"hash", 0, "print the code's hash", .flag = &self->hash},
        {"json", 0, "print the outcome, or --reflect, as JSON", .flag = &self->json},
        {"time-limit", 0, "give the compiler N seconds (60)", .number = &self->seconds},
        {"no-cache", 0, "neither read nor write the shader cache", .flag = &self->no_cache},
    };
    /* clang-format on */
    const struct usage usage = {
        .command = COMMAND,
        .about = ABOUT,
        .example = "drx compile examples/jobs/saxpy.hlsl -T cs_6_0 -o saxpy.spv --reflect",
        .options = options,
        .option_count = COUNT_OF(options),
        .operand = &self->dxc.desc.path,
        .dxc = &self->dxc,
    };
    dxc_flags_start(&self->dxc, argc);
    return options_parse(&usage, argc, argv, status);
}

/* Sets `*index` to the place of `value` in `names`, which may have gaps. NULL leaves it alone. */
static bool choose(const char *option, const char *value, const char *const *names, size_t count,
                   size_t *index)
{
    const char *list = "";
    for (size_t i = 0; value && i < count; i++) {
        if (names[i] && strcasecmp(names[i], value) == 0) {
            *index = i;
            return true;
        }
        list = names[i] ? list_append(list, names[i]) : list;
    }
    return !value || fail(COMMAND, "%s takes one of %s; not '%s'", option, list, value);
}

static bool names_folder(const char *path)
{
    return !*path || path[strlen(path) - 1] == '/' || path_is_folder(path);
}

static bool fill_desc(struct compile_options *self)
{
    static const char *const targets[] = {[DRX_TARGET_SPIRV] = "spirv", [DRX_TARGET_DXIL] = "dxil"};
    static const char *const layouts[] = {
        [DRX_PACKING_D3D] = "d3d", [DRX_PACKING_GL] = "gl", [DRX_PACKING_SCALAR] = "scalar"};
    static const char *const languages[] = {
        [DRX_LANGUAGE_HLSL] = "hlsl", [DRX_LANGUAGE_GLSL] = "glsl", [DRX_LANGUAGE_UNITY] = "unity"};
    const char *stages[DRX_STAGE_CALLABLE + 1] = {0};
    for (size_t i = DRX_STAGE_COMPUTE; i < COUNT_OF(stages); i++)
        stages[i] = drx_stage_name((drx_stage)i);

    bool named_dxil = self->output && (path_has_extension(self->output, ".dxil") ||
                                       path_has_extension(self->output, ".cso"));
    size_t target = named_dxil && !self->spirv ? DRX_TARGET_DXIL : DRX_TARGET_SPIRV;
    size_t layout = 0, language = 0, stage = 0;
    if (!choose("--target", self->target, targets, COUNT_OF(targets), &target) ||
        !choose("--layout", self->layout, layouts, COUNT_OF(layouts), &layout) ||
        !choose("--language", self->language, languages, COUNT_OF(languages), &language) ||
        !choose("--stage", self->stage, stages, COUNT_OF(stages), &stage))
        return false;

    drx_shader_desc *desc = &self->dxc.desc;
    desc->target = (drx_target)target;
    desc->packing = (drx_packing)layout;
    desc->language = (drx_language)language;
    desc->stage = (drx_stage)stage;
    desc->time_limit_ms = self->seconds * 1000;
    desc->flags |= DRX_SHADER_ISOLATE | DRX_SHADER_KEEP_FAILED;
    desc->flags |= self->pdb ? DRX_SHADER_DEBUG : 0;
    desc->flags |= self->preprocess ? DRX_SHADER_PREPROCESS : 0;
    desc->flags |= self->disassemble ? DRX_SHADER_DISASSEMBLE : 0;
    desc->flags |= self->no_cache ? DRX_SHADER_NO_CACHE : 0;
    if (self->pdb && !names_folder(self->pdb))
        dxc_flags_pass(&self->dxc, pool_format("-Fd%s", self->pdb)); /* the code holds the name */
    return true;
}

static bool has_report(const struct compile_options *self)
{
    return self->disassemble || self->reflect || self->hash || self->json;
}

static bool code_goes_to_stdout(const struct compile_options *self)
{
    return self->output ? strcmp(self->output, "-") == 0 : !has_report(self);
}

static bool is_empty(const char *path)
{
    return path && !*path;
}

/* What is wrong with the combination of options, or NULL. */
static const char *mistake(const struct compile_options *self)
{
    bool dxil = self->dxc.desc.target == DRX_TARGET_DXIL;
    bool to_stdout = code_goes_to_stdout(self);
    if (!self->dxc.desc.path)
        return "needs a file to compile; see 'drx compile --help'";
    if (is_empty(self->output) || is_empty(self->pdb) || is_empty(self->depfile))
        return "-o, --pdb and --depfile need a name that is not empty";
    if (self->seconds == 0 || self->seconds > MAX_SECONDS)
        return pool_format("--time-limit takes 1 to %d seconds", MAX_SECONDS);
    if (self->spirv && dxil)
        return "-spirv conflicts with --target dxil";
    if (self->pdb && !dxil)
        return "--pdb needs --target dxil; -Zi puts debug information inside SPIR-V";
    if (self->depfile && (!self->output || to_stdout))
        return "--depfile needs -o FILE, the target of its rule";
    if (self->preprocess && (self->reflect || self->disassemble || self->pdb))
        return "--preprocess makes no code for --reflect, --disassemble or --pdb";
    if (self->json && self->reflect && (self->hash || self->disassemble))
        return "--reflect --json prints one object, which has no --hash or --disassemble";
    if (to_stdout && has_report(self))
        return "the code and a report cannot both go to standard output";
    if (to_stdout && !self->preprocess && stream_is_terminal(stdout))
        return "the code is binary, and standard output is a terminal; use -o FILE, "
               "--disassemble or --reflect";
    return NULL;
}

struct files {
    size_t count;
    struct file {
        const char *path;
        const void *data;
        uint64_t size;
        bool is_binary;
    } items[MAX_FILES];
};

static struct files list_files(const struct compile_options *self, const drx_shader *shader)
{
    const drx_compile_info *info = drx_shader_get_compile_info(shader);
    struct files files = {0};
    if (self->pdb) {
        const char *path =
            names_folder(self->pdb) ? path_join(self->pdb, info->debug_name) : self->pdb;
        files.items[files.count++] = (struct file){path, info->debug_data, info->debug_size, true};
    }
    if (self->depfile) {
        uint64_t size = drx_shader_depfile(shader, self->output, NULL, 0);
        char *rule = pool_alloc(size + 1, 1);
        drx_shader_depfile(shader, self->output, rule, size + 1);
        files.items[files.count++] = (struct file){self->depfile, rule, size, false};
    }
    /* The code goes last: to make, it is the sign that all went well. */
    if (self->output && !code_goes_to_stdout(self)) {
        uint64_t size = 0;
        const void *code = drx_shader_code(shader, &size);
        files.items[files.count++] = (struct file){self->output, code, size, !self->preprocess};
    }
    return files;
}

static bool check_file(const struct files *files, size_t index, const drx_shader *shader)
{
    const char *path = files->items[index].path;
    const char *source = drx_shader_get_info(shader)->name;
    for (uint32_t i = 0; source; source = drx_shader_include(shader, i++)) {
        if (path_same_file(path, source))
            return fail(COMMAND, "will not write '%s' over the source file '%s'", path, source);
    }
    for (size_t i = 0; i < index; i++) {
        if (path_same_file(path, files->items[i].path))
            return fail(COMMAND, "two outputs would go to '%s'", path);
    }
    return output_check(COMMAND, path);
}

static bool fill(struct output *output, const struct file *file)
{
    if (file->is_binary && stream_is_terminal(output->file))
        return fail(COMMAND, "will not write binary data to the terminal '%s'", file->path);
    return output_write(output, file->data, file->size) && output_flush(output);
}

/* None is put in place until all are whole, so old code keeps its own debug data and rule. */
static bool write_files(const struct files *files)
{
    struct output outputs[MAX_FILES];
    size_t opened = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        ok = output_open(COMMAND, files->items[i].path, &outputs[i]);
        opened += ok;
        ok = ok && fill(&outputs[i], &files->items[i]);
    }
    for (size_t i = 0; i < opened; i++)
        ok = output_close(&outputs[i], ok);
    return ok;
}

static bool write_outputs(const struct compile_options *self, const drx_shader *shader)
{
    struct files files = list_files(self, shader);
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = check_file(&files, i, shader);
    ok = ok && write_files(&files);

    uint64_t size = 0;
    const void *code = drx_shader_code(shader, &size);
    if (ok && code_goes_to_stdout(self))
        fwrite(code, 1, size, stdout);
    return ok;
}

static bool print_reports(const struct compile_options *self, const drx_shader *shader)
{
    const drx_compile_info *info = drx_shader_get_compile_info(shader);
    if (self->json && self->reflect) {
        const char *json = NULL;
        return succeeded(COMMAND, drx_shader_reflection_json(shader, &json)) && puts(json) >= 0;
    }
    if (self->json) {
        describe_compile_json(shader);
        return true;
    }
    if (self->hash)
        puts(info->hash);
    if (self->reflect)
        describe_reflection(shader);
    if (self->disassemble)
        fputs(info->disassembly, stdout);
    return true;
}

/* The error text is cut when it is long, but the shader's messages hold the rest. */
static const char *whole_error(const drx_shader *failed)
{
    const char *start = pool_format("%.1000s", drx_last_error());
    const char *whole =
        failed ? strstr(drx_shader_get_compile_info(failed)->messages, start) : NULL;
    return whole ? whole : drx_last_error();
}

static bool compile(const struct compile_options *self)
{
    drx_shader *shader = NULL;
    drx_status status = drx_shader_compile(&self->dxc.desc, &shader);
    if (status == DRX_COMPILE_ERROR)
        report_lines(whole_error(shader));
    else if (status != DRX_OK)
        report(COMMAND, "%s", drx_last_error());
    if (status != DRX_OK && shader && self->json && !self->reflect)
        describe_compile_json(shader);

    bool ok = status == DRX_OK && write_outputs(self, shader) && print_reports(self, shader);
    drx_shader_release(shader);
    return ok;
}

int compile_main(int argc, char **argv)
{
    struct compile_options self = {.seconds = 60};
    int status = EXIT_DONE;
    if (!parse(argc, argv, &self, &status))
        return status;
    if (!fill_desc(&self))
        return EXIT_USAGE;
    const char *wrong = mistake(&self);
    if (wrong) {
        report(COMMAND, "%s", wrong);
        return EXIT_USAGE;
    }
    return compile(&self) ? EXIT_DONE : EXIT_FAILED;
}
