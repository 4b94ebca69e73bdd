/* drx run, of a job file or of a shader with its words, and the .npy files that it reads. */
#include "fuzz.h"

#include "formats/npy.h"
#include "job/job.h"
#include "subcommands.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 64 };

static void run(int count, char **words)
{
    fuzz_stand_ins_reset();
    int status = run_main(count, words);
    EXPECT(status == EXIT_DONE || status == EXIT_FAILED || status == EXIT_USAGE);
    pool_release();
}

/* False unless the first line names a shader. Each further line is a word. */
static bool run_line(const uint8_t *data, size_t size)
{
    char *words[MAX_WORDS + 1] = {"run"}, *rest = memcpy(pool_alloc(size + 1, 1), data, size);
    bool ends = !strstr(rest, "--watch");
    int count = 1;
    for (; *rest && count < MAX_WORDS; rest += *rest == '\n') {
        int length = (int)strcspn(rest, "\n");
        words[count++] = pool_format("%.*s", length, rest);
        rest += length;
    }
    bool is_line = count > 1 && fuzz_is_program(words[1]);
    if (is_line && ends)
        run(count, words);
    pool_release();
    return is_line;
}

void fuzz_job(const uint8_t *data, size_t size)
{
    if (!size || run_line(data, size))
        return;
    fuzz_write("input.json", data, size);
    run(2, (char *[]){"run", "input.json", NULL});
}

static void load_values(const char *path)
{
    struct job job = {.options.output_folder = ""};
    if (job_read(&job, path)) {
        const struct values *values = &job.resources[0].values;
        if (values->size && values->size <= MAX_RESOURCE_BYTES)
            free(values_load(values));
    }
    job_release(&job);
    pool_release();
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
    load_values("input.json");
}
