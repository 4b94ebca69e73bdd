/* The library's errors and log. drx-layout shares the other files here, and has no library. */
#include "common/common.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_uint validation_messages;

/* A node's fault starts with its own file and line. */
static bool names_place(const char *message, const char *place)
{
    return place && strncmp(message, place, strlen(place)) == 0 && message[strlen(place)] == ':';
}

bool succeeded(const char *place, drx_status status)
{
    if (status == DRX_COMPILE_ERROR) {
        report(place, "the shader does not compile");
        report_lines(drx_last_error());
    } else if (status != DRX_OK && names_place(drx_last_error(), place)) {
        report_lines(drx_last_error());
    } else if (status != DRX_OK) {
        report(place, "%s", drx_last_error());
    }
    return status == DRX_OK;
}

static void on_log(void *user, drx_log_level level, const char *message)
{
    (void)user;
    if (level == DRX_LOG_ERROR)
        validation_messages++;
    if (level == DRX_LOG_PRINT)
        puts(message);
    else
        report_lines(message);
}

void log_start(void)
{
    drx_log_set(DRX_LOG_PRINT, on_log, NULL);
}

unsigned log_validation_messages(void)
{
    return validation_messages;
}
