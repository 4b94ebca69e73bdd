#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): dladdr, dlinfo and mkostemp */

#include "base/os.h"

#include "base/error.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <locale.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static drx_status fail_errno(const char *action, const char *path)
{
    int code = errno;
    drx_error_set("cannot %s '%s': %s", action, path, strerror(code));
    return code == ENOENT || code == ENOTDIR ? DRX_NOT_FOUND : DRX_IO_ERROR;
}

void drx_mutex_init(drx_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void drx_mutex_destroy(drx_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void drx_mutex_lock(drx_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void drx_mutex_unlock(drx_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void drx_call_once(drx_once *once, void (*function)(void))
{
    pthread_once(once, function);
}

typedef struct team {
    void (*work)(void *user, bool is_caller);
    void *user;
} team;

static void *run_member(void *argument)
{
    const team *shared = argument;
    shared->work(shared->user, false);
    return NULL;
}

void drx_os_parallel(void (*work)(void *user, bool is_caller), void *user, size_t most)
{
    cpu_set_t allowed;
    size_t processors =
        sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
    team shared = {work, user};
    pthread_t others[15];
    size_t started = 0;
    while (started < DRX_COUNT(others) && started + 1 < DRX_MIN(processors, most) &&
           pthread_create(&others[started], NULL, run_member, &shared) == 0)
        started++;
    work(user, true);
    while (started)
        pthread_join(others[--started], NULL);
}

const char *drx_os_env(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void *drx_os_utf8_begin(void)
{
    /* Kept for life: the C library would load and unload its files each time. */
    static drx_mutex mutex = DRX_MUTEX_INIT;
    static locale_t kept;
    drx_mutex_lock(&mutex);
    if (!kept)
        kept = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t utf8 = kept;
    drx_mutex_unlock(&mutex);
    return utf8 ? uselocale(utf8) : NULL;
}

void drx_os_utf8_end(void *begun)
{
    if (begun)
        uselocale(begun);
}

int drx_os_format(char *text, size_t size, const char *format, va_list arguments)
{
    /* glibc and musl give a static object for this locale, so it is quick and cannot fail. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t own = uselocale(plain);
    int length = vsnprintf(text, size, format, arguments);
    freelocale(uselocale(own));
    return length;
}

drx_status drx_os_library_open(const char *path, void **out)
{
    *out = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    return *out ? DRX_OK : drx_fail(DRX_NOT_FOUND, "%s", dlerror());
}

drx_os_function *drx_os_library_function(void *library, const char *name)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    union {
        void *object;
        drx_os_function *function;
    } symbol = {.object = dlsym(library, name)};
    return symbol.function;
}

drx_status drx_os_library_path(void *library, drx_text *path)
{
    struct link_map *map = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0)
        return drx_fail(DRX_INTERNAL_ERROR, "%s", dlerror());
    return drx_os_real_path(map->l_name, path);
}

static char own_folder[PATH_MAX];

/* Runs at load time: the loader's path may be relative to a folder that the program later leaves.
 */
__attribute__((constructor)) static void find_own_folder(void)
{
    Dl_info info;
    if (dladdr(own_folder, &info) && realpath(info.dli_fname, own_folder))
        *strrchr(own_folder, '/') = '\0';
}

drx_status drx_os_bundled_path(const char *name, drx_text *path)
{
    drx_text link = {0};
    drx_text_printf(&link, "%s/directrix/%s", own_folder, name);
    /* A build tree holds links, and a library finds its own dependencies from its real place. */
    drx_status status = link.failed ? drx_fail_memory() : drx_os_real_path(link.data, path);
    drx_text_free(&link);
    return status;
}

bool drx_os_cache_home(drx_text *path)
{
    const char *xdg = drx_os_env("XDG_CACHE_HOME");
    const char *home = drx_os_env("HOME");
    if (xdg)
        drx_text_puts(path, xdg);
    else if (home)
        drx_text_printf(path, "%s/.cache", home);
    return xdg || home;
}

drx_status drx_os_real_path(const char *path, drx_text *real)
{
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return fail_errno("find", path);
    drx_text_puts(real, resolved);
    return drx_text_status(real);
}

bool drx_os_file_info(const char *path, drx_file_info *info)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
    *info = (drx_file_info){
        .size = (uint64_t)found.st_size,
        .modified_ns =
            (uint64_t)found.st_mtim.tv_sec * 1000000000 + (uint64_t)found.st_mtim.tv_nsec,
        .is_directory = S_ISDIR(found.st_mode),
    };
    return true;
}

drx_status drx_os_read_file(const char *path, drx_text *contents)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_errno("open", path);
    char block[16384];
    const size_t most = contents->size + ((size_t)DRX_OS_FILE_MIB << 20);
    while (!contents->failed && !feof(file) && !ferror(file) && contents->size <= most)
        drx_text_append(contents, block, fread(block, 1, sizeof block, file));
    drx_status status = ferror(file) ? fail_errno("read", path) : drx_text_status(contents);
    if (status == DRX_OK && contents->size > most)
        status = drx_fail(DRX_UNSUPPORTED, "'%s' is over the limit of %d MiB for a file", path,
                          DRX_OS_FILE_MIB);
    fclose(file);
    return status;
}

static bool write_all(int file, const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(file, data, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            data += written;
            size -= (size_t)written;
        }
    }
    return true;
}

/* EINVAL: the file system has no way to do it. */
static bool sync_file(int file)
{
    return fsync(file) == 0 || errno == EINVAL;
}

#define PARTIAL_MARK ".drx-partial-"

static drx_status replace_file(const char *path, const void *data, size_t size, bool synced)
{
    drx_text partial = {0};
    drx_text_printf(&partial, "%s" PARTIAL_MARK "XXXXXX", path);
    DRX_TRY(drx_text_status(&partial));

    drx_status status = DRX_OK;
    int file = mkostemp(partial.data, O_CLOEXEC);
    if (file < 0) {
        status = fail_errno("write", path);
    } else {
        bool written = write_all(file, data, size) && (!synced || sync_file(file));
        if (close(file) != 0 || !written || rename(partial.data, path) != 0) {
            status = fail_errno("write", path);
            unlink(partial.data);
        }
    }
    drx_text_free(&partial);
    return status;
}

drx_status drx_os_write_file(const char *path, const void *data, size_t size)
{
    return replace_file(path, data, size, false);
}

drx_status drx_os_write_file_synced(const char *path, const void *data, size_t size)
{
    return replace_file(path, data, size, true);
}

static void remove_if_left_over(void *folder, const char *name)
{
    enum { HOUR = 3600 };
    if (!strstr(name, PARTIAL_MARK))
        return;
    drx_text path = {0};
    drx_text_printf(&path, "%s/%s", (const char *)folder, name);
    struct stat found;
    if (!path.failed && stat(path.data, &found) == 0 && found.st_mtime < time(NULL) - HOUR)
        unlink(path.data);
    drx_text_free(&path);
}

void drx_os_remove_leftovers(const char *path)
{
    (void)drx_os_list_directory(path, remove_if_left_over, (void *)path);
}

drx_status drx_os_remove_file(const char *path)
{
    return unlink(path) == 0 ? DRX_OK : fail_errno("remove", path);
}

void drx_os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

drx_status drx_os_make_directories(const char *path)
{
    drx_text folder = {0};
    drx_text_printf(&folder, "%s/", path);
    drx_status status = drx_text_status(&folder);
    for (size_t i = 1; status == DRX_OK && i < folder.size; i++) {
        if (folder.data[i] != '/')
            continue;
        folder.data[i] = '\0';
        if (mkdir(folder.data, 0777) != 0 && errno != EEXIST)
            status = fail_errno("create", folder.data);
        folder.data[i] = '/';
    }
    drx_text_free(&folder);
    return status;
}

drx_status drx_os_list_directory(const char *path, void (*visit)(void *user, const char *name),
                                 void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return fail_errno("list", path);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(user, entry->d_name);
    closedir(folder);
    return DRX_OK;
}
