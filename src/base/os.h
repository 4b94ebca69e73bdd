/* Every call into the operating system. A port rewrites os_posix.c and the mutex below. */
#ifndef DRX_BASE_OS_H
#define DRX_BASE_OS_H

#include "base/text.h"

#include <pthread.h>

typedef pthread_mutex_t drx_mutex;
#define DRX_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER

void drx_mutex_init(drx_mutex *mutex);
void drx_mutex_destroy(drx_mutex *mutex);
void drx_mutex_lock(drx_mutex *mutex);
void drx_mutex_unlock(drx_mutex *mutex);

typedef pthread_once_t drx_once;
#define DRX_ONCE_INIT PTHREAD_ONCE_INIT

void drx_call_once(drx_once *once, void (*function)(void));

/* Calls `work` on this thread and on others, one for each processor but at most `most` in all, and
 * waits for them. Where no thread can be started, the caller works alone. */
void drx_os_parallel(void (*work)(void *user, bool is_caller), void *user, size_t most);

/* NULL where the variable is unset or empty. */
const char *drx_os_env(const char *name);

/* Between the two, the C library takes this thread's multibyte text as UTF-8. */
void *drx_os_utf8_begin(void);
void drx_os_utf8_end(void *begun);

/* vsnprintf() with a decimal point, whatever the program's locale. */
int drx_os_format(char *text, size_t size, const char *format, va_list arguments) DRX_PRINTF(3, 0);

typedef void drx_os_function(void);

/* Loads a shared library for good: compilers and drivers do not survive being unloaded. */
drx_status drx_os_library_open(const char *path, void **out);
drx_os_function *drx_os_library_function(void *library, const char *name);

/* Appends the path of the file that an open library came from. */
drx_status drx_os_library_path(void *library, drx_text *path);

/* Appends the path of a file shipped with the library, in the folder "directrix" beside it.
 * DRX_NOT_FOUND where there is none. */
drx_status drx_os_bundled_path(const char *name, drx_text *path);

/* Appends the user's folder for disposable files; false where there is none. */
bool drx_os_cache_home(drx_text *path);

/* Appends the absolute path of an existing file, with links resolved. */
drx_status drx_os_real_path(const char *path, drx_text *real);

typedef struct drx_file_info {
    uint64_t size;
    uint64_t modified_ns;
    bool is_directory;
} drx_file_info;

/* False where nothing can be found at `path`. Sets no error text. */
bool drx_os_file_info(const char *path, drx_file_info *info);

enum { DRX_OS_FILE_MIB = 256 };

/* Appends the file's bytes. One of more than DRX_OS_FILE_MIB is refused, as it may have no end. */
drx_status drx_os_read_file(const char *path, drx_text *contents);

/* Replaces the file whole or not at all, by way of a neighbour whose name extends its own.
 * A power cut can still leave it short. */
drx_status drx_os_write_file(const char *path, const void *data, size_t size);

/* The same, but the bytes are on the disk before they replace anything. */
drx_status drx_os_write_file_synced(const char *path, const void *data, size_t size);

/* Removes, where it may, the neighbours that killed writers left in a folder. One that changed in
 * the last hour stays, as its writer may be at work. */
void drx_os_remove_leftovers(const char *path);

drx_status drx_os_remove_file(const char *path);

/* Sets the modification time to now, where it may. */
void drx_os_touch(const char *path);

/* Creates the folder and its missing parents. */
drx_status drx_os_make_directories(const char *path);

/* Calls `visit` with the name of each entry but "." and "..". */
drx_status drx_os_list_directory(const char *path, void (*visit)(void *user, const char *name),
                                 void *user);

#endif
