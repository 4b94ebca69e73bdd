/* Status, logging, the disk cache, and the rules that every call follows.
 *
 * Failure    A call that can fail returns a drx_status, and drx_last_error() names the object, the
 *            value and the rule. Unless its comment says otherwise, a failed call changes nothing
 *            and sets its `out` handle to NULL. The library never prints, aborts or exits.
 *            A library under it may, when host memory runs out.
 * Handles    Release each handle once, in any order; releasing NULL does nothing. An object keeps
 *            what it needs alive, and so does work in flight. A call that returns no status
 *            answers 0 or NULL for a NULL handle.
 * Descs      A desc starts with `struct_size`, and zero in any other field means its default.
 *            DRX_DESC fills one. Later releases only append fields, so an old program's shorter
 *            desc keeps working; a longer desc is refused unless the extra bytes are zero. The
 *            library copies what it needs before the call returns.
 * Results    Structs named *_info belong to the library and may grow: read them through the
 *            pointer that a call returns, and never make arrays of them.
 * Threads    Calls are thread-safe unless their type says that it belongs to one thread at a time.
 * Text       Strings and paths are UTF-8.
 */
#ifndef DIRECTRIX_CORE_H
#define DIRECTRIX_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DRX_VERSION_MAJOR 0
#define DRX_VERSION_MINOR 1
#define DRX_VERSION_PATCH 0

#if defined(__GNUC__)
#define DRX_API __attribute__((visibility("default")))
#else
#define DRX_API
#endif

#ifdef __cplusplus
namespace drx
{

/** A desc with its size set and every other field at its default; C++'s DRX_DESC. */
template <typename Desc> Desc desc()
{
    Desc result{};
    result.struct_size = sizeof(Desc);
    return result;
}

} // namespace drx

extern "C" {
#else
/** A pointer to a desc that lives to the end of the block: DRX_DESC(drx_buffer_desc, .size = 4). */
#define DRX_DESC(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

/** A NULL-terminated list of strings: .defines = DRX_STRINGS("N=4", "FAST"). */
#define DRX_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#endif

typedef enum drx_status {
    DRX_OK = 0,
    DRX_INVALID_ARGUMENT = 1, /* the call breaks a rule of this API, D3D or DirectML */
    DRX_UNSUPPORTED = 2,      /* it is legal, but this device or release cannot do it */
    DRX_NOT_FOUND = 3,        /* a file, device or compiler is missing */
    DRX_OUT_OF_MEMORY = 4,    /* on the host or the device */
    DRX_IO_ERROR = 5,
    DRX_COMPILE_ERROR = 6,  /* the text is the compiler's, as file:line:column: message */
    DRX_TIMEOUT = 7,        /* the work goes on; wait again */
    DRX_DEVICE_LOST = 8,    /* all later work on the device fails so too; releases still work */
    DRX_INTERNAL_ERROR = 9, /* a fault in Directrix or the driver */
    DRX_CANCELLED = 10      /* by drx_list_cancel(), or by a progress callback */
} drx_status;

/** The version of the library that is loaded, as "MAJOR.MINOR.PATCH". */
DRX_API const char *drx_version(void);

/** The enumerator's name, such as "DRX_TIMEOUT". */
DRX_API const char *drx_status_name(drx_status status);

/** Why this thread's last failed call failed. Never NULL; valid until the thread's next call. */
DRX_API const char *drx_last_error(void);

typedef enum drx_log_level {
    DRX_LOG_ERROR = 1,   /* Vulkan validation messages */
    DRX_LOG_WARNING = 2, /* from a compile or tuning, and of printf that was lost */
    DRX_LOG_PRINT = 3,   /* a shader's printf, less a last newline, by the time a wait returns */
    DRX_LOG_INFO = 4,    /* which device and compiler were chosen */
    DRX_LOG_DEBUG = 5    /* cache traffic and plans */
} drx_log_level;

/** Receives one message, from any thread, one call at a time. It must not call the library. */
typedef void drx_log_fn(void *user, drx_log_level level, const char *message);

/** Sends the process's messages up to `level` to `callback`. NULL, the default, drops them. */
DRX_API void drx_log_set(drx_log_level level, drx_log_fn *callback, void *user);

enum { DRX_CACHE_DISABLE = 1 << 0 };

typedef struct drx_cache_desc {
    uint32_t struct_size;
    uint32_t flags; /* DRX_CACHE_* */
    /* Default: $DRX_CACHE_DIR, else $XDG_CACHE_HOME/directrix, else ~/.cache/directrix. */
    const char *directory;
    uint64_t max_bytes; /* default 512 MiB; the entries used longest ago go first */
} drx_cache_desc;

/**
 * Sets where the process keeps compiled shaders. NULL restores the defaults.
 *
 * The cache is disposable and processes may share it. One that is damaged, full or read-only
 * only slows compiles down.
 */
DRX_API drx_status drx_cache_configure(const drx_cache_desc *desc);

/** Deletes the cache's entries, and no other file. */
DRX_API drx_status drx_cache_clear(void);

#ifdef __cplusplus
}
#endif

#endif
