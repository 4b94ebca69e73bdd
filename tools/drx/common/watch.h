/* Running again whenever a file that it read changes. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "common/common.h"

/** Notes a file or folder that the current run depends on. Outside watch_run(), does nothing. */
void watch_add(const char *path);
void watch_add_folder_of(const char *path);

/** Notes that the current run itself wrote a file, which is no reason to run again. */
void watch_note_written(const char *path);

/** Calls `run`, whatever it gives, and again after each change. Only a signal ends it. */
_Noreturn void watch_run(bool (*run)(void *user), void *user);

#endif
