/* The fuzz targets. All are in one program, which --target=NAME tells which to run. */
#ifndef DRX_TESTS_FUZZ_H
#define DRX_TESTS_FUZZ_H

#include <directrix/directrix.h>

#include <stddef.h>

typedef void fuzz_target(const uint8_t *data, size_t size);
fuzz_target fuzz_cache, fuzz_graph, fuzz_job, fuzz_nodes, fuzz_npy, fuzz_operator, fuzz_spirv,
    fuzz_tuning;

/* These change `data` in place, and give its new size. See mutators.c. */
typedef size_t fuzz_mutator(uint8_t *data, size_t size, size_t room, unsigned seed);
fuzz_mutator mutate_instructions, mutate_words, mutate_source;

/* A property that must hold for every input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Writes a file in the working folder, which run.py makes for the run. */
void fuzz_write(const char *name, const void *data, size_t size);

/* Some of the library's functions are replaced at link time; CMakeLists.txt lists them. */
#define REPLACEMENT(name) __wrap_##name
#define ORIGINAL(name) __real_##name

#endif
