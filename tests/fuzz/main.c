/* libFuzzer's entry points, and what all targets share. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
void __sanitizer_report_error_summary(const char *text); /* NOLINT(bugprone-reserved-identifier) */

static const struct target {
    const char *option;
    fuzz_target *run;
    fuzz_mutator *mutate; /* NULL for libFuzzer's own */
} targets[] = {
    {"--target=cache", fuzz_cache, mutate_fields},
    {"--target=graph", fuzz_graph, NULL},
    {"--target=job", fuzz_job, mutate_words},
    {"--target=nodes", fuzz_nodes, mutate_nodes},
    {"--target=npy", fuzz_npy, NULL},
    {"--target=operator", fuzz_operator, NULL},
    {"--target=spirv", fuzz_spirv, mutate_instructions},
    {"--target=text", fuzz_text, mutate_fields},
};

static const struct target *chosen;

void fuzz_fail(const char *file, int line, const char *condition)
{
    /* stdout and stderr are closed to the parsers' messages, and the sanitizers' output is not. */
    drx_text text = {0};
    drx_text_printf(&text, "%s:%d: expected %s; the last error was: %s", file, line, condition,
                    drx_last_error());
    __sanitizer_report_error_summary(drx_text_string(&text));
    abort();
}

void fuzz_write(const char *name, const void *data, size_t size)
{
    remove(name); /* ext4 flushes a file that was truncated, which is slow */
    FILE *file = fopen(name, "wb");
    EXPECT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

drx_device *fuzz_device(void)
{
    static drx_device *device;
    if (!device)
        EXPECT(drx_device_create(DRX_DESC(drx_device_desc, .flags = DRX_DEVICE_DEPTH_TEXTURES),
                                 &device) == DRX_OK);
    return device;
}

drx_shader *fuzz_shader(const char *path)
{
    drx_shader *shader;
    EXPECT(drx_shader_compile(DRX_DESC(drx_shader_desc, .path = path, .flags = DRX_SHADER_ISOLATE),
                              &shader) == DRX_OK);
    return shader;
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
