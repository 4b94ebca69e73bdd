/* The fuzz targets. All are in one program, which --target=NAME tells which to run. */
#ifndef DRX_TESTS_FUZZ_H
#define DRX_TESTS_FUZZ_H

#include "base/text.h"

#include <directrix/directrix.h>

#include <stddef.h>

typedef void fuzz_target(const uint8_t *data, size_t size);
fuzz_target fuzz_cache, fuzz_graph, fuzz_job, fuzz_nodes, fuzz_npy, fuzz_operator, fuzz_spirv,
    fuzz_text;

/* These change `data` in place, and give its new size. See mutators.c. */
typedef size_t fuzz_mutator(uint8_t *data, size_t size, size_t room, unsigned seed);
fuzz_mutator mutate_fields, mutate_instructions, mutate_nodes, mutate_words;

/* A property that must hold for every input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Writes a file in the working folder, which run.py makes for the run. */
void fuzz_write(const char *name, const void *data, size_t size);

/* The one device, and a shader of the working folder, which must compile. */
drx_device *fuzz_device(void);
drx_shader *fuzz_shader(const char *path);

/* From fields.c. `fields` start empty; splitting copies up to `room`, and gives their count. */
size_t fuzz_split(const uint8_t *data, size_t size, drx_text *fields, size_t room);
void fuzz_join(const drx_text *fields, size_t count, drx_text *out);
void fuzz_free(drx_text *fields, size_t count);

/* From shaders.c. The cache gives these entries in turn, whatever it is asked. They are borrowed.
 */
void fuzz_plant(const drx_text *entries, size_t count);

/* From stand_ins.c. */
enum { MAX_RESOURCE_BYTES = 1 << 16 };
void fuzz_stand_ins_reset(void);
bool fuzz_is_program(const char *path);

/* CMakeLists.txt lists the functions that are replaced at link time, for every caller, and those
 * of the library that have a stand-in for the command alone. */
#define STAND_IN(name) stand_in_##name
#define REPLACEMENT(name) __wrap_##name
#define ORIGINAL(name) __real_##name

#endif
