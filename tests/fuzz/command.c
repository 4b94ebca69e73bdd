/* The files that the command reads. A job is only read: it gets no device and runs no command. */
#include "fuzz.h"

#include "formats/npy.h"
#include "job/job.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LOADED_BYTES = 1 << 16 };

bool ORIGINAL(path_exists)(const char *path);

/* A job can name only the files in the working folder. */
bool REPLACEMENT(path_exists)(const char *path) /* NOLINT(misc-use-internal-linkage) */
{
    return *path != '/' && !strstr(path, "..") && ORIGINAL(path_exists)(path);
}

static void read_job(const char *path)
{
    struct job job = {.options.output_folder = ""};
    if (job_read(&job, path)) {
        for (size_t i = 0; i < job.resource_count; i++) {
            const struct values *values = &job.resources[i].values;
            if (values->size && values->size <= MAX_LOADED_BYTES)
                free(values_load(values));
        }
    }
    job_release(&job);
    pool_release();
}

void fuzz_job(const uint8_t *data, size_t size)
{
    fuzz_write("input.json", data, size);
    read_job("input.json");
}

void fuzz_npy(const uint8_t *data, size_t size)
{
    static const char job[] = "{\"resources\": {\"A\": {\"initialValues\": {\"sourcePath\": "
                              "\"input.npy\"}}}, \"dispatchables\": {}, \"commands\": []}";
    fuzz_write("input.npy", data, size);
    fuzz_write("input.json", job, strlen(job));

    FILE *file = fopen("input.npy", "rb");
    EXPECT(file);
    struct npy_header header;
    if (npy_read_header(NULL, "input.npy", file, size, &header))
        EXPECT(header.data_offset <= size && header.data_size <= size - header.data_offset);
    fclose(file);
    read_job("input.json");
}
