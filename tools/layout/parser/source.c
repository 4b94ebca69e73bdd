#include "parser/source.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_ERRORS_SHOWN = 5 };

/* One target's parse. Its thread touches nothing else, and never the pool. */
struct parse {
    struct words arguments;
    CXIndex index;
    CXTranslationUnit unit;
};

/* What went wrong with one setting, on the first target that failed. */
struct failure {
    enum target target;
    unsigned error_count;
    const char *text;
    bool lacks_file;
};

static void *run_parse(void *user)
{
    struct parse *parse = user;
    struct CXUnsavedFile input = {.Filename = "<headers>", .Contents = ""};
    parse->unit = clang_parseTranslationUnit(parse->index, input.Filename, parse->arguments.items,
                                             (int)parse->arguments.count, &input, 1,
                                             CXTranslationUnit_SkipFunctionBodies);
    return NULL;
}

static void show_command(const struct words *arguments)
{
    fputs("clang -fsyntax-only", stderr);
    for (size_t i = 0; i < arguments->count; i++) {
        fputs(" '", stderr);
        for (const char *c = arguments->items[i]; *c; c++)
            *c == '\'' ? fputs("'\\''", stderr) : fputc(*c, stderr);
        fputc('\'', stderr);
    }
    fputs(" /dev/null\n", stderr);
}

static void parse_targets(struct source *source, const struct setting *setting, bool shows_commands)
{
    struct parse parses[TARGET_COUNT] = {0};
    pthread_t threads[TARGET_COUNT] = {0};
    EACH_TARGET (t, source->targets) {
        if (!source->indexes[t])
            source->indexes[t] = allocated(clang_createIndex(0, 0));
        clang_disposeTranslationUnit(source->units[t]);
        parses[t] = (struct parse){setting_arguments(setting, t), source->indexes[t], NULL};
        if (shows_commands)
            show_command(&parses[t].arguments);
    }
    EACH_TARGET (t, source->targets)
        allocated(pthread_create(&threads[t], NULL, run_parse, &parses[t]) == 0 ? source : NULL);
    EACH_TARGET (t, source->targets) {
        pthread_join(threads[t], NULL);
        source->units[t] = parses[t].unit;
    }
}

static void note_error(struct failure *failure, CXDiagnostic diagnostic)
{
    unsigned style = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
    const char *line = text_of(clang_formatDiagnostic(diagnostic, style));
    failure->lacks_file |= strstr(line, "file not found") != NULL;
    if (++failure->error_count <= MAX_ERRORS_SHOWN)
        failure->text = pool_format("%s%s\n", failure->text, skip_prefix(line, "./"));
}

static struct failure find_failure(const struct source *source)
{
    struct failure failure = {.text = ""};
    EACH_TARGET (t, source->targets) {
        failure.target = t;
        if (!source->units[t])
            return (struct failure){t, 1, "error: clang refused its flags, or crashed\n", false};
        for (unsigned i = 0; i < clang_getNumDiagnostics(source->units[t]); i++) {
            CXDiagnostic diagnostic = clang_getDiagnostic(source->units[t], i);
            if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
                note_error(&failure, diagnostic);
            clang_disposeDiagnostic(diagnostic);
        }
        if (failure.error_count)
            break;
    }
    return failure;
}

/* Tries the setting, then mingw-w64 as its base, then the other language, while errors remain. */
static bool parse_somehow(struct source *source, struct setting setting, bool shows_commands)
{
    struct failure best = {0};
    for (;;) {
        parse_targets(source, &setting, shows_commands);
        struct failure failure = find_failure(source);
        if (!failure.error_count)
            return true;
        /* Where both languages fail, the one that gets further is the header's. */
        if (!best.error_count || failure.target > best.target || best.lacks_file ||
            (failure.target == best.target && failure.error_count < best.error_count))
            best = failure;

        bool wants_windows = target_infos[failure.target].is_windows &&
                             setting.base != BASE_MINGW &&
                             (failure.lacks_file || setting.base == BASE_DIRECTX);
        if (wants_windows) {
            setting.base = BASE_MINGW;
        } else if (!setting.is_language_known) {
            setting.is_cpp = !setting.is_cpp;
            setting.is_language_known = true;
        } else {
            break;
        }
    }
    report_lines(best.text);
    return fail(NULL, "no layout: clang found %u error%s for %s%s", best.error_count,
                best.error_count == 1 ? "" : "s", target_infos[best.target].title,
                best.lacks_file ? "; flags such as -I FOLDER and --sysroot go after '--'" : "");
}

static bool drop_linux(struct source *source, const char *header)
{
    target_set asked = source->targets;
    EACH_TARGET (t, asked) {
        if (!target_infos[t].is_windows)
            source->targets &= ~(1U << t);
    }
    if (!source->targets)
        return fail(NULL, "%s is for Windows only, and no Windows target was chosen", header);
    if (source->targets != asked)
        warn(NULL, "%s is for Windows only, so the Linux targets are left out", header);
    return true;
}

bool source_open(struct source *source, const struct words *headers, const struct request *request)
{
    *source = (struct source){.headers = *headers, .targets = request->targets};
    struct setting setting;
    if (!setting_choose(headers, &request->flags, &setting) ||
        (setting.windows_only && !drop_linux(source, setting.windows_only)) ||
        !parse_somehow(source, setting, request->shows_commands))
        return false;
    source_index(source);
    return true;
}

struct inclusions {
    const char *name;
    struct lh_table *paths;
};

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData user)
{
    const struct inclusions *inclusions = user;
    for (unsigned i = 0; i < depth; i++) {
        if (strcasecmp(file_name(path_of(stack[i])), inclusions->name) == 0) {
            const char *path = skip_prefix(text_of(clang_getFileName(file)), "./");
            table_put(inclusions->paths, path, path);
            return;
        }
    }
}

struct lh_table *source_files_under(const struct source *source, const char *name)
{
    struct inclusions inclusions = {name, table_of_names()};
    EACH_TARGET (t, source->targets)
        clang_getInclusions(source->units[t], note_inclusion, &inclusions);
    return inclusions.paths;
}

void source_close(struct source *source)
{
    if (source->by_key) {
        lh_table_free(source->by_key);
        lh_table_free(source->by_name);
        lh_table_free(source->by_cursor);
    }
    EACH_TARGET (t, source->targets) {
        clang_disposeTranslationUnit(source->units[t]);
        clang_disposeIndex(source->indexes[t]);
    }
}
