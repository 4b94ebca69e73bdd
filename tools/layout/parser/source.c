#include "parser/source.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_ERRORS_SHOWN = 5 };

/* One target's parse. Its thread touches nothing else, and never the pool. */
struct parse {
    struct words arguments;
    struct CXUnsavedFile *files; /* the first is the source, which is empty */
    size_t file_count;
    CXIndex index;
    CXTranslationUnit unit;
};

/* What went wrong with one setting, on the first target that failed. */
struct failure {
    enum target target;
    unsigned error_count;
    const char *text;
    const char *missing; /* the name of a file that an #include did not find */
};

static void *run_parse(void *user)
{
    struct parse *parse = user;
    parse->unit = clang_parseTranslationUnit(
        parse->index, parse->files->Filename, parse->arguments.items, (int)parse->arguments.count,
        parse->files, (unsigned)parse->file_count, CXTranslationUnit_SkipFunctionBodies);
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

static struct parse plan_parse(const struct setting *setting, enum target target, CXIndex index)
{
    size_t count = target_infos[target].is_windows ? setting->spellings.count : 0;
    struct CXUnsavedFile *files = pool_alloc(1 + count, sizeof *files);
    files[0] = (struct CXUnsavedFile){.Filename = "<headers>", .Contents = ""};
    for (size_t i = 0; i < count; i++) {
        const char *name = setting->spellings.items[i];
        const char *text = pool_format("#include <%s>\n", lower_case(name));
        files[1 + i] = (struct CXUnsavedFile){spelling_path(name), text, strlen(text)};
    }
    return (struct parse){setting_arguments(setting, target), files, 1 + count, index, NULL};
}

static void parse_targets(struct source *source, const struct setting *setting, bool shows_commands)
{
    struct parse parses[TARGET_COUNT] = {0};
    pthread_t threads[TARGET_COUNT] = {0};
    EACH_TARGET (t, source->targets) {
        if (!source->indexes[t])
            source->indexes[t] = allocated(clang_createIndex(0, 0));
        clang_disposeTranslationUnit(source->units[t]);
        parses[t] = plan_parse(setting, t, source->indexes[t]);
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
    const char *message = text_of(clang_getDiagnosticSpelling(diagnostic));
    const char *end = strstr(message, "' file not found");
    if (end && end > message)
        failure->missing = pool_format("%.*s", (int)(end - message - 1), message + 1);
    if (++failure->error_count <= MAX_ERRORS_SHOWN)
        failure->text = pool_format("%s%s\n", failure->text, skip_prefix(line, "./"));
}

static struct failure find_failure(const struct source *source)
{
    struct failure failure = {.text = ""};
    EACH_TARGET (t, source->targets) {
        failure.target = t;
        if (!source->units[t])
            return (struct failure){t, 1, "error: clang refused its flags, or crashed\n", NULL};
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

static const char *advice(const struct failure *failure)
{
    if (!failure->missing)
        return "";
    if (target_infos[failure->target].is_windows && !strchr(failure->missing, '.'))
        return "; Windows targets have no C++ library here, but --target linux-x64 has";
    return "; flags such as -I FOLDER and --sysroot go after '--'";
}

/*
 * While errors remain, tries mingw-w64 as the setting's base, then its headers in the letter case
 * that the source has, then the other language.
 */
static bool parse_somehow(struct source *source, struct setting setting, bool shows_commands)
{
    struct failure best = {0};
    for (;;) {
        parse_targets(source, &setting, shows_commands);
        struct failure failure = find_failure(source);
        if (!failure.error_count)
            return true;
        /* Where both languages fail, the one that gets further is the header's. */
        if (!best.error_count || failure.target > best.target || best.missing ||
            (failure.target == best.target && failure.error_count < best.error_count))
            best = failure;

        bool is_windows = target_infos[failure.target].is_windows;
        if (is_windows && setting.base != BASE_MINGW &&
            (failure.missing || setting.base == BASE_DIRECTX)) {
            setting.base = BASE_MINGW;
        } else if (is_windows && failure.missing && setting_respell(&setting, failure.missing)) {
            continue;
        } else if (!setting.is_language_known) {
            setting.is_cpp = !setting.is_cpp;
            setting.is_language_known = true;
        } else {
            break;
        }
    }
    report_lines(best.text);
    return fail(NULL, "no layout: clang found %u error%s for %s%s", best.error_count,
                best.error_count == 1 ? "" : "s", target_infos[best.target].title, advice(&best));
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

/*
 * In Shift JIS a character may end in the byte of a backslash. At the end of a comment, clang takes
 * it to join the next line to the comment, so a field would vanish.
 */
static bool hides_code(const char *text, const char *backslash)
{
    const char *next = backslash + 1 + strspn(backslash + 1, " \t\r");
    if (backslash == text || (unsigned char)backslash[-1] < 0x80 || *next != '\n')
        return false;
    const char *start = backslash;
    while (start > text && start[-1] != '\n')
        start--;
    const char *comment = strstr(pool_format("%.*s", (int)(backslash - start), start), "//");
    next += 1 + strspn(next + 1, " \t\r");
    return comment && mbstowcs(NULL, comment, 0) == (size_t)-1 && *next && *next != '\n' &&
           strncmp(next, "//", 2) != 0;
}

struct comment_check {
    CXTranslationUnit unit;
    bool ok;
};

static void check_comments(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData user)
{
    struct comment_check *check = user;
    (void)stack;
    (void)depth;
    /* Clang ends each file's text with a NUL. */
    const char *text = clang_getFileContents(check->unit, file, NULL);
    for (const char *c = text; check->ok && c && (c = strchr(c, '\\')); c++) {
        if (!hides_code(text, c))
            continue;
        CXSourceLocation place =
            clang_getLocationForOffset(check->unit, file, (unsigned)(c - text));
        check->ok = fail(pool_format("%s:%u", path_of(place), line_of(place)),
                         "this comment is not UTF-8, and its last byte would hide the next line; "
                         "save the file as UTF-8");
    }
}

bool source_open(struct source *source, const struct words *headers, const struct request *request)
{
    *source = (struct source){.headers = *headers, .targets = request->targets};
    struct setting setting;
    if (!setting_choose(headers, &request->flags, &setting) ||
        (setting.windows_only && !drop_linux(source, setting.windows_only)) ||
        !parse_somehow(source, setting, request->shows_commands))
        return false;
    struct comment_check check = {source->units[first_target(source->targets)], true};
    clang_getInclusions(check.unit, check_comments, &check);
    if (check.ok)
        source_index(source);
    return check.ok;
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
