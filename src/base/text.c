#include "base/text.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/os.h"

#include <string.h>

/* Makes room for `size` more bytes and a NUL. */
static bool reserve(drx_text *text, size_t size)
{
    if (!text->failed && size >= text->capacity - text->size)
        text->failed = size >= SIZE_MAX - text->size ||
                       !drx_grow((void *)&text->data, &text->capacity, text->size + size + 1, 1);
    return !text->failed;
}

void drx_text_append(drx_text *text, const void *bytes, size_t size)
{
    if (!reserve(text, size))
        return;
    if (size)
        memcpy(text->data + text->size, bytes, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void drx_text_puts(drx_text *text, const char *string)
{
    drx_text_append(text, string, strlen(string));
}

void drx_text_vprintf(drx_text *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int length = drx_os_format(NULL, 0, format, copy);
    va_end(copy);
    if (length < 0)
        text->failed = true;
    else if (reserve(text, (size_t)length))
        text->size +=
            (size_t)drx_os_format(text->data + text->size, (size_t)length + 1, format, arguments);
}

void drx_text_printf(drx_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    drx_text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *drx_text_string(const drx_text *text)
{
    return text->data ? text->data : "";
}

drx_status drx_text_status(const drx_text *text)
{
    return text->failed ? drx_fail_memory() : DRX_OK;
}

void drx_text_free(drx_text *text)
{
    drx_free(text->data);
    *text = (drx_text){0};
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* What follows `prefix`, or NULL. */
static const char *after(const char *string, const char *prefix)
{
    for (; *prefix; string++, prefix++)
        if (lower(*string) != lower(*prefix))
            return NULL;
    return string;
}

bool drx_equal_nocase(const char *a, const char *b)
{
    const char *rest = after(a, b);
    return rest && !*rest;
}

bool drx_contains_nocase(const char *string, const char *part)
{
    while (!after(string, part))
        if (!*string++)
            return false;
    return true;
}

const char *drx_skip_prefix_nocase(const char *string, const char *prefix)
{
    const char *rest = after(string, prefix);
    return rest ? rest : string;
}
