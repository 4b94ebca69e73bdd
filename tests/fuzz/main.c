/* libFuzzer's entry points. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const struct target {
    const char *option;
    fuzz_target *run;
    fuzz_mutator *mutate; /* NULL for libFuzzer's own */
} targets[] = {
    {"--target=cache", fuzz_cache, NULL},
    {"--target=graph", fuzz_graph, NULL},
    {"--target=job", fuzz_job, mutate_words},
    {"--target=nodes", fuzz_nodes, mutate_source},
    {"--target=npy", fuzz_npy, NULL},
    {"--target=operator", fuzz_operator, NULL},
    {"--target=spirv", fuzz_spirv, mutate_instructions},
    {"--target=tuning", fuzz_tuning, mutate_words},
};

static const struct target *chosen;

void fuzz_fail(const char *file, int line, const char *condition)
{
    /* stderr is closed to the parsers' messages, and stdout is not. */
    printf("%s:%d: expected %s; the last error was: %s\n", file, line, condition, drx_last_error());
    fflush(stdout);
    abort();
}

void fuzz_write(const char *name, const void *data, size_t size)
{
    remove(name); /* ext4 flushes a file that was truncated, which is slow */
    FILE *file = fopen(name, "wb");
    EXPECT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

/* NOLINTBEGIN(misc-use-internal-linkage) */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++)
        for (size_t t = 0; t < sizeof targets / sizeof *targets; t++)
            if (strcmp((*argv)[i], targets[t].option) == 0)
                chosen = &targets[t];
    EXPECT(chosen);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run(data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return chosen->mutate ? chosen->mutate(data, size, room, seed)
                          : LLVMFuzzerMutate(data, size, room);
}
/* NOLINTEND(misc-use-internal-linkage) */
