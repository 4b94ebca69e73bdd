#include "common/common.h"

#include <stdio.h>
#include <string.h>

PRINTF_LIKE(3, 0)
static void put_message(const char *place, const char *label, const char *format, va_list arguments)
{
    fflush(stdout); /* keeps the order where both streams go to one file */
    fprintf(stderr, "%s: %s", place ? place : "drx", label);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void report(const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_message(place, "", format, arguments);
    va_end(arguments);
}

void warn(const char *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_message(place, "warning: ", format, arguments);
    va_end(arguments);
}

void report_lines(const char *text)
{
    size_t length = strlen(text);
    fprintf(stderr, "%s%s", text, length && text[length - 1] == '\n' ? "" : "\n");
}
