/* What every part of the command uses: memory, messages and suggestions. */
#ifndef CLI_COMMON_H
#define CLI_COMMON_H

#include <directrix/directrix.h>

#include <inttypes.h>
#include <stdarg.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE(text, rest) __attribute__((format(printf, text, rest)))

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Memory. Running out of it ends the process with a message. */

/** Returns `pointer`, the result of an allocation, unless it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

/** Zeroed memory that lasts until pool_release(), which main() calls. */
void *pool_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *pool_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
void pool_release(void);

/** pool_rewind() frees what was allocated since pool_mark(). */
const void *pool_mark(void);
void pool_rewind(const void *mark);

/* Messages go to stderr as "PLACE: text". A NULL place stands for the command itself. */

void report(const char *place, const char *format, ...) PRINTF_LIKE(2, 3);
void warn(const char *place, const char *format, ...) PRINTF_LIKE(2, 3);

/** Writes the library's text as it is, so that editors find its file:line:column. */
void report_lines(const char *text);

/** Reports an error and gives false. */
#define fail(...) (report(__VA_ARGS__), false)

/** Whether a library call succeeded. If not, reports why. */
bool succeeded(const char *place, drx_status status);

/** Sends the library's warnings and validation messages to stderr. */
void log_start(void);
unsigned log_validation_messages(void);

/** Finds the name closest to a mistyped one: set `typed`, offer each name, then ask for text. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL until a name is close enough */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

/** "; did you mean 'NAME'?", or "". */
const char *suggestion_text(const struct suggestion *suggestion);

/** Adds an item to a comma-separated list, which starts as "". */
const char *list_append(const char *list, const char *item);

/** The same for a list in a message, which ends in "..." once it is long. */
const char *list_some(const char *list, const char *item);

/** A copy of `text` in the pool, with its ASCII letters in lower case. */
const char *lower_case(const char *text);

/** What follows `prefix` in `text`, in any letter case; all of `text` if it starts otherwise. */
const char *skip_prefix(const char *text, const char *prefix);

#endif
