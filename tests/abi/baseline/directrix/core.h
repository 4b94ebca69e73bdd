/* Written by make abi-baseline. Do not edit. */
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
template <typename Desc> Desc desc()
{
    Desc result{};
    result.struct_size = sizeof(Desc);
    return result;
}
}
extern "C" {
#else
#define DRX_DESC(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#define DRX_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#endif
typedef enum drx_status {
    DRX_OK = 0,
    DRX_INVALID_ARGUMENT = 1,
    DRX_UNSUPPORTED = 2,
    DRX_NOT_FOUND = 3,
    DRX_OUT_OF_MEMORY = 4,
    DRX_IO_ERROR = 5,
    DRX_COMPILE_ERROR = 6,
    DRX_TIMEOUT = 7,
    DRX_DEVICE_LOST = 8,
    DRX_INTERNAL_ERROR = 9,
    DRX_CANCELLED = 10
} drx_status;
DRX_API const char *drx_version(void);
DRX_API const char *drx_status_name(drx_status status);
DRX_API const char *drx_last_error(void);
typedef enum drx_log_level {
    DRX_LOG_ERROR = 1,
    DRX_LOG_WARNING = 2,
    DRX_LOG_PRINT = 3,
    DRX_LOG_INFO = 4,
    DRX_LOG_DEBUG = 5
} drx_log_level;
typedef void drx_log_fn(void *user, drx_log_level level, const char *message);
DRX_API void drx_log_set(drx_log_level level, drx_log_fn *callback, void *user);
enum { DRX_CACHE_DISABLE = 1 << 0 };
typedef struct drx_cache_desc {
    uint32_t struct_size;
    uint32_t flags;
    const char *directory;
    uint64_t max_bytes;
} drx_cache_desc;
DRX_API drx_status drx_cache_configure(const drx_cache_desc *desc);
DRX_API drx_status drx_cache_clear(void);
#ifdef __cplusplus
}
#endif
#endif
