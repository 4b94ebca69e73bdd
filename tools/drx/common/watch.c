/* Polls, which also follows editors that replace a file, and network file systems. */
#include "common/watch.h"

#include "common/os.h"

enum { POLL_MS = 50 };

struct watched {
    struct watched *next;
    const char *path;
    int64_t changed_ns;
};

static struct watched *files;
static int64_t run_started_ns; /* 0 unless watching */

void watch_add(const char *path)
{
    if (!run_started_ns)
        return;
    struct watched *file = pool_alloc(1, sizeof *file);
    *file = (struct watched){files, pool_format("%s", path), path_changed_ns(path)};
    /* An include is known only once it was read, and may have changed since. */
    if (file->changed_ns > run_started_ns && file->changed_ns <= wall_clock_ns() &&
        !path_is_folder(path))
        file->changed_ns = -1;
    files = file;
}

void watch_add_folder_of(const char *path)
{
    watch_add(pool_format("%s.", path_folder(path)));
}

void watch_note_written(const char *path)
{
    for (struct watched *file = files; file; file = file->next) {
        if (path_same_file(path, file->path))
            file->changed_ns = path_changed_ns(file->path);
    }
}

/* The path of a file that changed since the last look, or NULL. */
static const char *look(void)
{
    const char *changed = NULL;
    for (struct watched *file = files; file; file = file->next) {
        int64_t now = path_changed_ns(file->path);
        changed = now != file->changed_ns ? file->path : changed;
        file->changed_ns = now;
    }
    return changed;
}

static void wait_for_change(void)
{
    report(NULL, "watching for changes; Ctrl-C ends it");
    const char *changed = look();
    for (; !changed; changed = look())
        sleep_ms(POLL_MS);
    do /* until the editor is done */
        sleep_ms(POLL_MS);
    while (look());
    report(NULL, "'%s' changed", changed);
}

void watch_run(bool (*run)(void *user), void *user)
{
    const void *mark = pool_mark();
    for (;;) {
        files = NULL;
        run_started_ns = wall_clock_ns();
        run(user);
        wait_for_change();
        pool_rewind(mark);
    }
}
