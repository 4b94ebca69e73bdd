#include "support/harness.h"

#include "base/memory.h"
#include "base/os.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static drx_text scratch, logged;
static drx_arena paths;
static unsigned validation_messages;
static void (*suite_ends[4])(void);
static size_t suite_end_count;

/* Under a profile, the library may refuse a test's work, but only by a feature's or limit's name.
 */
static bool is_refused_by_name(drx_status status)
{
    const char *error = drx_last_error();
    return drx_os_env("DRX_PROFILE") && status == DRX_UNSUPPORTED &&
           (strstr(error, ", which the device lacks") || strstr(error, " (max") ||
            strstr(error, " (min") || strstr(error, " the feature '") ||
            strstr(error, " lacks timestamps"));
}

void check_status(drx_status found, drx_status expected, const char *part, const char *file,
                  int line)
{
    if (found == expected && strstr(drx_last_error(), part))
        return;
    if (is_refused_by_name(found)) {
        print_message("refused: %s\n", drx_last_error());
        skip();
    }
    print_error("expected %s \"%s\", got %s: %s\n", drx_status_name(expected), part,
                drx_status_name(found), found == DRX_OK ? "" : drx_last_error());
    _fail(file, line);
}

static void record_message(void *user, drx_log_level level, const char *message)
{
    drx_text_printf(&logged, "%s\n", message);
    if (level == DRX_LOG_ERROR) {
        fprintf(stderr, "%s\n", message);
        validation_messages++;
    }
}

void test_watch_log(void)
{
    drx_log_set(DRX_LOG_DEBUG, record_message, NULL);
}

void test_watch_errors(void)
{
    drx_log_set(DRX_LOG_ERROR, record_message, NULL);
}

const char *test_log(void)
{
    return drx_text_string(&logged);
}

int test_teardown(void **state)
{
    unsigned messages = validation_messages;
    validation_messages = 0;
    drx_text_free(&logged);
    return messages ? -1 : 0;
}

const char *scratch_path(const char *name)
{
    drx_text path = {0};
    drx_text_printf(&path, "%s/%s", scratch.data, name);
    const char *kept = drx_arena_strdup(&paths, path.data);
    drx_text_free(&path);
    return kept;
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    char *folder = drx_arena_strdup(&paths, path);
    *strrchr(folder, '/') = '\0';
    assert_ok(drx_os_make_directories(folder));
    assert_ok(drx_os_write_file(path, text, strlen(text)));
    return path;
}

/* SplitMix64. */
uint64_t test_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

void at_suite_end(void (*function)(void))
{
    for (size_t i = 0; i < suite_end_count; i++)
        if (suite_ends[i] == function)
            return;
    assert_true(suite_end_count < sizeof suite_ends / sizeof *suite_ends);
    suite_ends[suite_end_count++] = function;
}

int suite_setup(void **state)
{
    const char *temporary = drx_os_env("TMPDIR");
    drx_text_printf(&scratch, "%s/directrix-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch.data))
        return -1;
    test_watch_log();
    return setenv("DRX_CACHE_DIR", scratch_path("cache"), 1);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(path);
}

int suite_teardown(void **state)
{
    while (suite_end_count)
        suite_ends[--suite_end_count]();
    nftw(scratch.data, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    drx_arena_free(&paths);
    drx_text_free(&scratch);
    /* cmocka reports a failed group teardown without failing the program. */
    if (test_teardown(state) != 0)
        exit(EXIT_FAILURE);
    return 0;
}
