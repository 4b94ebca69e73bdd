#include "base/error.h"

#include "base/os.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Fixed, so that running out of memory can be reported too. */
enum { ERROR_CAPACITY = 8192 };
static _Thread_local char error_text[ERROR_CAPACITY];

static void store(const char *format, va_list arguments, const char *cause) DRX_PRINTF(1, 0);
static void store(const char *format, va_list arguments, const char *cause)
{
    /* An argument may be the current text, so it is not formatted in place. */
    char text[ERROR_CAPACITY];
    int length = drx_os_format(text, sizeof text, format, arguments);
    if (cause && length >= 0 && length < ERROR_CAPACITY)
        length += snprintf(text + length, sizeof text - (size_t)length, ": %s", cause);
    if (length >= ERROR_CAPACITY)
        memcpy(text + sizeof text - sizeof "...", "...", sizeof "...");
    memcpy(error_text, text, strlen(text) + 1);
}

void drx_error_set(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    store(format, arguments, NULL);
    va_end(arguments);
}

void drx_error_prefix(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    store(format, arguments, error_text);
    va_end(arguments);
}

const char *drx_last_error(void)
{
    return error_text;
}

const char *drx_status_name(drx_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(DRX_OK),
        NAME(DRX_INVALID_ARGUMENT),
        NAME(DRX_UNSUPPORTED),
        NAME(DRX_NOT_FOUND),
        NAME(DRX_OUT_OF_MEMORY),
        NAME(DRX_IO_ERROR),
        NAME(DRX_COMPILE_ERROR),
        NAME(DRX_TIMEOUT),
        NAME(DRX_DEVICE_LOST),
        NAME(DRX_INTERNAL_ERROR),
        NAME(DRX_CANCELLED),
    };
#undef NAME
    return (size_t)status < DRX_COUNT(names) ? names[status] : "an unknown status";
}
