/* drx-layout, the program behind `drx layout`. */
#include "common/os.h"
#include "formats.h"
#include "parser/parser.h"
#include "parser/table.h"

#include <locale.h>
#include <string.h>
#include <strings.h>

#define COMMAND "drx layout"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_HTML, FORMAT_CODE };

static const char *const format_names[] = {"text", "json", "markdown", "html", "code"};
static const char *const locale_names[] = {[LOCALE_EN] = "en", [LOCALE_JA] = "ja"};

/* The command line as typed. */
struct arguments {
    struct words operands, languages, targets;
    const char *format, *locale;
    bool json;
};

struct task {
    struct request request;
    struct pages pages;
    enum format format;
    const char *output, *descriptions;
};

static bool choose(const char *option, const char *value, const char *const *names, size_t count,
                   size_t *index)
{
    struct suggestion suggestion = {.typed = value};
    const char *list = "";
    for (*index = 0; *index < count; ++*index) {
        if (strcasecmp(value, names[*index]) == 0)
            return true;
        suggestion_offer(&suggestion, names[*index]);
        list = list_append(list, names[*index]);
    }
    return fail(COMMAND, "--%s takes one of %s, not '%s'%s", option, list, value,
                suggestion_text(&suggestion));
}

/* Sets bit N of `chosen` for names[N]. Values may be lists with commas. */
static bool choose_several(const char *option, const struct words *values,
                           const struct words *names, unsigned *chosen)
{
    for (size_t i = 0; i < values->count; i++) {
        const char *rest = values->items[i];
        do {
            size_t length = strcspn(rest, ",");
            size_t index = 0;
            if (!choose(option, pool_format("%.*s", (int)length, rest), names->items, names->count,
                        &index))
                return false;
            *chosen |= 1U << index;
            rest += length;
        } while (*rest++);
    }
    return true;
}

static bool choose_targets(const struct words *values, target_set *targets)
{
    struct words names = {0};
    for (size_t i = 0; i < TARGET_COUNT; i++)
        words_add(&names, target_infos[i].name);
    words_add(&names, "all");
    *targets = values->count ? 0 : 1U << TARGET_X64 | 1U << TARGET_X86;
    if (!choose_several("target", values, &names, targets))
        return false;
    if (*targets >> TARGET_COUNT)
        *targets = (1U << TARGET_COUNT) - 1;
    return true;
}

static bool choose_dialects(const struct words *values, struct pages *pages)
{
    struct words names = {0};
    for (size_t i = 0; i < dialect_count; i++)
        words_add(&names, dialects[i].name);
    words_add(&names, "all");
    words_add(&names, "none");
    unsigned chosen = 0;
    if (!choose_several("lang", values, &names, &chosen))
        return false;

    const struct dialect **list = pool_alloc(dialect_count, sizeof *list);
    for (size_t i = 0; i < dialect_count; i++) {
        if (!chosen || chosen >> i & 1 || chosen >> dialect_count & 1)
            list[pages->dialect_count++] = &dialects[i];
    }
    pages->dialects = list;
    return true;
}

/* The language that the output's name asks for, if nothing else is said. */
static struct words implied_languages(const struct arguments *arguments, const char *output)
{
    struct words names = arguments->languages;
    bool is_open = output && !arguments->format && !arguments->json;
    for (size_t i = 0; is_open && !names.count && i < dialect_count; i++) {
        if (path_has_extension(output, dialects[i].extension) && !path_is_folder(output))
            words_add(&names, dialects[i].name);
    }
    return names;
}

static const char *implied_format(const struct task *task)
{
    const char *output = task->output ? task->output : "";
    if (path_has_extension(output, ".json"))
        return "json";
    if (path_has_extension(output, ".md"))
        return "markdown";
    if (*output && (output[strlen(output) - 1] == '/' || path_is_folder(output)))
        return "html";
    return task->pages.dialect_count == 1 ? "code" : "text";
}

static bool choose_format(const struct arguments *arguments, struct task *task)
{
    if (arguments->json && arguments->format && strcmp(arguments->format, "json") != 0)
        return fail(COMMAND, "--json contradicts --format %s", arguments->format);
    const char *name = arguments->json ? "json" : arguments->format;
    size_t index = 0;
    if (!choose("format", name ? name : implied_format(task), format_names, COUNT_OF(format_names),
                &index))
        return false;
    task->format = (enum format)index;

    if (task->output && !*task->output)
        return fail(COMMAND, "-o needs a path");
    if (task->format == FORMAT_CODE && task->pages.dialect_count != 1)
        return fail(COMMAND, "--format code writes one file, so it needs one --lang");
    if (task->format == FORMAT_HTML && !task->output)
        return fail(COMMAND, "--format html writes a site, so it needs -o FOLDER");
    if (!name && task->output && path_has_extension(task->output, ".html"))
        return fail(COMMAND, "HTML is written as a site: use --format html -o FOLDER");
    return true;
}

static bool interpret(const struct arguments *arguments, struct task *task)
{
    if (!arguments->operands.count)
        return fail(COMMAND, "name a header, a struct or both; --help has examples");
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *word = arguments->operands.items[i];
        words_add(strpbrk(word, "./") ? &task->request.headers : &task->request.names, word);
    }
    size_t locale = 0;
    if (!choose("locale", arguments->locale, locale_names, COUNT_OF(locale_names), &locale))
        return false;
    task->pages.locale = (enum locale)locale;
    struct words languages = implied_languages(arguments, task->output);
    return choose_targets(&arguments->targets, &task->request.targets) &&
           choose_dialects(&languages, &task->pages) && choose_format(arguments, task);
}

static bool read_command_line(int argc, char **argv, struct task *task, int *status)
{
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    for (int i = own + 1; i < argc; i++)
        words_add(&task->request.flags, argv[i]);

    struct arguments arguments = {.locale = "en"};
    const struct option_row options[] = {
        {"lang", 'l',
         "c, csharp, vb, python, rust, go, delphi, zig, nim, d, hsp, ironhsp, all or none",
         .words = &arguments.languages, .value_name = "LANG,..."},
        {"target", 't',
         "x64, x86 (the default two), arm64, linux-x64, linux-x86, linux-arm64 or all",
         .words = &arguments.targets, .value_name = "TARGET,..."},
        {"format", 'f', "text, json, markdown, html (a site) or code (the default for one --lang)",
         .text = &arguments.format, .value_name = "FORMAT"},
        {"json", 0, "the same as --format json", .flag = &arguments.json},
        {"output", 'o', "write to this file, or a site to this folder", .text = &task->output,
         .value_name = "PATH"},
        {"locale", 0, "en or ja", .text = &arguments.locale, .value_name = "LOCALE"},
        {"descriptions", 0, "a JSON file that describes records and fields",
         .text = &task->descriptions, .value_name = "FILE"},
        {"verbose", 'v', "show each parse as a clang command",
         .flag = &task->request.shows_commands},
    };
    const struct usage usage = {
        .command = COMMAND,
        .about =
            "Usage: drx layout [HEADER...] [STRUCT...] [options] [-- CLANG FLAGS]\n\n"
            "Shows the layout of C and C++ structs on each target, and their definitions in\n"
            "other languages. A HEADER is a path, or the name of a Windows header. A STRUCT may\n"
            "be a glob; with no HEADER it is sought in Directrix's headers, then in Windows'.",
        .example = "drx layout D3D12_SET_WORK_GRAPH_DESC\n"
                   "  drx layout d3d11.h 'D3D11_*_DESC' --lang go -o d3d11.go\n"
                   "  drx layout engine.h --target all --format html -o site -- -I include",
        .options = options,
        .option_count = COUNT_OF(options),
        .operands = &arguments.operands,
    };
    if (!options_parse(&usage, own, argv, status))
        return false;
    *status = EXIT_USAGE;
    return interpret(&arguments, task);
}

static bool check_output(const struct task *task)
{
    if (!task->output || task->format == FORMAT_HTML)
        return true;
    const struct words *headers = &task->request.headers;
    for (size_t i = 0; i <= headers->count; i++) {
        const char *input = i < headers->count ? headers->items[i] : task->descriptions;
        if (input && path_exists(input) && path_same_file(task->output, input))
            return fail(NULL, "cannot write '%s': it is an input", task->output);
    }
    return output_check(NULL, task->output);
}

static void write_document(FILE *out, const struct task *task)
{
    const struct model *model = task->pages.model;
    if (task->format == FORMAT_CODE)
        task->pages.dialects[0]->emit(out, model, model->selected, model->selected_count);
    else if (task->format == FORMAT_JSON)
        write_json(out, &task->pages);
    else if (task->format == FORMAT_MARKDOWN)
        pages_write_markdown(out, &task->pages);
    else
        write_text(out, &task->pages);
}

static bool run(struct task *task, struct model *model)
{
    if (!check_output(task) || !model_read(&task->request, model) ||
        !pages_describe(model, task->pages.locale, task->descriptions))
        return false;
    task->pages.model = model;
    if (task->format == FORMAT_HTML)
        return pages_write_site(task->output, &task->pages);

    struct output output = {.file = stdout};
    if (task->output && !output_open(NULL, task->output, &output))
        return false;
    write_document(output.file, task);
    if (task->output)
        return output_close(&output, true);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail(NULL, "cannot write to standard output");
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    struct task task = {0};
    struct model model;
    int status = EXIT_DONE;
    if (read_command_line(argc, argv, &task, &status))
        status = run(&task, &model) ? EXIT_DONE : EXIT_FAILED;
    pool_release();
    return status;
}
