/* Paths, files and clocks. A function that takes a place reports its own failure there. */
#ifndef CLI_OS_H
#define CLI_OS_H

#include "common/common.h"

#include <stdio.h>

/** `path` inside `folder`, which may be ""; an absolute `path` stays as it is. */
const char *path_join(const char *folder, const char *path);
const char *path_absolute(const char *path);

/** The folder with its final slash, or "". */
const char *path_folder(const char *path);

/** `extension` has its dot, and matches in any letter case. */
bool path_has_extension(const char *path, const char *extension);
bool path_exists(const char *path);
bool path_is_folder(const char *path);

/** Whether writing to `a` would replace `b`. Neither need exist. */
bool path_same_file(const char *a, const char *b);

/** The bytes of a file; 0 for a pipe, or if there is none. */
uint64_t path_size(const char *path);

/** When the file or folder last changed, in nanoseconds of the wall clock; 0 if there is none. */
int64_t path_changed_ns(const char *path);
int64_t wall_clock_ns(void);

/** The folder that holds the running program's file, with its final slash. */
const char *program_folder(void);

/** Runs another program in this one's place. Returns only after reporting that it could not. */
void program_replace(const char *path, char **argv);

bool stream_is_terminal(FILE *stream);

/** Opens a regular file for reading, and gives its size. NULL on failure. */
FILE *input_open(const char *place, const char *path, uint64_t *size);
bool input_read(const char *place, const char *path, FILE *file, void *data, size_t size);

/** A file or pipe as a string that the caller frees, or NULL. It ends early after a zero byte. */
char *input_read_text(const char *path, size_t *size);

/** A file that appears whole or not at all. */
struct output {
    const char *place;
    const char *path;
    const char *temporary; /* NULL for a device or pipe, which is written directly */
    FILE *file;
    bool is_unnamed;    /* it is not called `temporary` until it is complete */
    bool is_disposable; /* the caller may set it, to spare the wait for the disk */
    struct output *next;
};

/** Checks, without creating anything, that output_open() has a chance. */
bool output_check(const char *place, const char *path);

/** Creates the folders that are missing, too. `output` must not move until it is closed. */
bool output_open(const char *place, const char *path, struct output *output);
bool output_write(struct output *output, const void *data, size_t size);

/** Whether all that went to `file` so far is on the disk. */
bool output_flush(struct output *output);

/** Puts the file in place if it is `complete`, or else removes it. Gives whether it is in place. */
bool output_close(struct output *output, bool complete);

/** Milliseconds on a steady clock. */
double clock_ms(void);
void sleep_ms(double duration);

#endif
