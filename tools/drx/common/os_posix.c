#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): O_TMPFILE */

#include "common/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *path_join(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    if (!length || path[0] == '/')
        return path;
    return pool_format("%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", path);
}

/* The absolute path of a file that exists, with no links in it; else `otherwise`. */
static const char *resolve(const char *path, const char *otherwise)
{
    char real[PATH_MAX];
    return realpath(path, real) ? pool_format("%s", real) : otherwise;
}

const char *path_absolute(const char *path)
{
    return path_join(resolve(".", ""), path);
}

const char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? pool_format("%.*s", (int)(slash + 1 - path), path) : "";
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

uint64_t path_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* Unlike resolve(), this follows a link whose file does not exist yet. */
static const char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 }; /* as in Linux */
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++)
        path = path_join(path_folder(path), pool_format("%.*s", (int)length, target));
    return path;
}

static const char *canonical(const char *path)
{
    path = follow_links(path);
    const char *folder = path_folder(path);
    return resolve(path, path_join(resolve(*folder ? folder : ".", folder), path + strlen(folder)));
}

bool path_same_file(const char *a, const char *b)
{
    struct stat status;
    bool is_device = stat(a, &status) == 0 && !S_ISREG(status.st_mode);
    return !is_device && strcmp(canonical(a), canonical(b)) == 0;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Unlike the time of modification, this one moves when an older file is put in place. */
int64_t path_changed_ns(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? nanoseconds(status.st_ctim) : 0;
}

int64_t wall_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

bool stream_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

static bool cannot(const char *place, const char *verb, const char *path)
{
    return fail(place, "cannot %s '%s': %s", verb, path, strerror(errno));
}

const char *program_folder(void)
{
    return path_folder(resolve("/proc/self/exe", ""));
}

void program_replace(const char *path, char **argv)
{
    execv(path, argv);
    cannot(NULL, "run", path);
}

FILE *input_open(const char *place, const char *path, uint64_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        cannot(place, "read", path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        report(place, "cannot read '%s': it is not a regular file", path);
        return NULL;
    }
    *size = (uint64_t)status.st_size;
    FILE *file = fopen(path, "rb");
    if (!file)
        cannot(place, "read", path);
    return file;
}

bool input_read(const char *place, const char *path, FILE *file, void *data, size_t size)
{
    if (fread(data, 1, size, file) == size)
        return true;
    return ferror(file) ? cannot(place, "read", path) : fail(place, "'%s' is cut short", path);
}

char *input_read_text(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        cannot(NULL, "read", path);
        return NULL;
    }

    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    *size = length < 0 ? 0 : (size_t)length;
    if (length < 0 || ferror(file)) {
        bool is_empty = feof(file) && !ferror(file);
        if (!is_empty)
            cannot(NULL, "read", path);
        free(text);
        text = is_empty ? allocated(calloc(1, 1)) : NULL;
    }
    fclose(file);
    return text;
}

bool output_check(const char *place, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (path[strlen(path) - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        return fail(place, "cannot write '%s': it is a folder", path);
    if (exists)
        return access(path, W_OK) == 0 || cannot(place, "write", path);

    /* The nearest folder that exists must take a new entry. */
    char *folder = pool_format("%s", path_absolute(path));
    for (char *slash = strrchr(folder, '/'); slash && errno == ENOENT;
         slash = strrchr(folder, '/')) {
        *slash = '\0';
        if (access(*folder ? folder : "/", W_OK) == 0)
            return true;
    }
    return cannot(place, "write", path);
}

static bool make_folders(const char *place, const char *path)
{
    char *folder = pool_format("%s", path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return cannot(place, "create the folder", folder);
        *slash = '/';
    }
    return true;
}

/* A file without a name leaves nothing behind when the process is killed. NULL where the file
 * system has none, as NFS does not. */
static FILE *open_unnamed(const char *folder)
{
    int descriptor = open(*folder ? folder : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    return descriptor < 0 ? NULL : allocated(fdopen(descriptor, "wb"));
}

static bool give_name(FILE *unnamed, const char *path)
{
    char link[32]; /* not in the pool, which could end the process between two renames */
    snprintf(link, sizeof link, "/proc/self/fd/%d", fileno(unnamed));
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* The open outputs that have a temporary name, which running out of memory must not leave. */
static struct output *named_outputs;

__attribute__((destructor)) static void remove_named_outputs(void)
{
    for (const struct output *output = named_outputs; output; output = output->next)
        remove(output->temporary);
}

/* Exactly as output_open() makes them, since the folder is the user's. */
static bool is_temporary_name(const char *name)
{
    int length = 0;
    return sscanf(name, ".drx-%*[0-9]-%*[0-9]-%*[0-9].tmp%n", &length) == 0 && length &&
           !name[length];
}

/* Removes what killed runs left. A file that changed in the last hour stays, as its writer may be
 * at work. The outputs that follow in one folder do not list it again. */
static void remove_leftovers(const char *folder)
{
    enum { HOUR = 3600 };
    static char latest[PATH_MAX];
    if (strcmp(latest, folder) == 0)
        return;
    snprintf(latest, sizeof latest, "%s", folder);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    struct stat status;
    const struct dirent *entry;
    int descriptor = dirfd(listing);
    while (descriptor >= 0 && (entry = readdir(listing)) != NULL) {
        if (is_temporary_name(entry->d_name) &&
            fstatat(descriptor, entry->d_name, &status, 0) == 0 &&
            status.st_mtime < time(NULL) - HOUR)
            unlinkat(descriptor, entry->d_name, 0);
    }
    closedir(listing);
}

bool output_open(const char *place, const char *path, struct output *output)
{
    *output = (struct output){.place = place, .path = path};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        output->file = fopen(path, "wb");
        return output->file || cannot(place, "write", path);
    }

    output->path = exists ? resolve(path, path) : follow_links(path); /* a link stays a link */
    if (!make_folders(place, output->path))
        return false;
    const char *folder = path_folder(output->path);
    remove_leftovers(*folder ? folder : ".");
    static unsigned opened;
    output->temporary =
        pool_format("%s.drx-%ld-%.0f-%u.tmp", folder, (long)getpid(), clock_ms(), opened++);
    output->file = path_exists("/proc/self/fd") ? open_unnamed(folder) : NULL;
    output->is_unnamed = output->file != NULL;
    if (!output->is_unnamed)
        output->file = fopen(output->temporary, "wbx");
    if (!output->file)
        return cannot(place, "write", path);
    if (!output->is_unnamed) {
        output->next = named_outputs;
        named_outputs = output;
    }
    if (exists)
        fchmod(fileno(output->file), status.st_mode & 0777);
    return true;
}

bool output_write(struct output *output, const void *data, size_t size)
{
    return fwrite(data, 1, size, output->file) == size ||
           cannot(output->place, "write", output->path);
}

bool output_flush(struct output *output)
{
    bool flushed = fflush(output->file) == 0 && !ferror(output->file);
    if (flushed && output->temporary && !output->is_disposable)
        flushed = fsync(fileno(output->file)) == 0 || errno == EINVAL; /* it has no way to */
    return flushed || cannot(output->place, "write", output->path);
}

bool output_close(struct output *output, bool complete)
{
    struct output **link = &named_outputs;
    while (*link && *link != output)
        link = &(*link)->next;
    if (*link)
        *link = output->next;
    complete = complete && output_flush(output);
    if (complete && output->is_unnamed && !give_name(output->file, output->temporary))
        complete = cannot(output->place, "write", output->path);
    if (fclose(output->file) != 0 && complete)
        complete = cannot(output->place, "write", output->path);
    if (!output->temporary)
        return complete;
    if (complete && rename(output->temporary, output->path) != 0)
        complete = cannot(output->place, "write", output->path);
    if (!complete)
        remove(output->temporary);
    return complete;
}

double clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void sleep_ms(double duration)
{
    int64_t ns = (int64_t)(duration * 1e6);
    nanosleep(&(struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000}, NULL);
}
