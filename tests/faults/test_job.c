/* Faults in the library under `drx run`. The jobs check their own results. */
#include "faults/sweep.h"
#include "gpu/handles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int run_main(int argc, char **argv);
void pool_release(void);

static drx_device *lent;
static const char *job, *folder;

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-internal-linkage): the linker's names */
drx_status __real_drx_device_create(const drx_device_desc *desc, drx_device **out);

drx_status __wrap_drx_device_create(const drx_device_desc *desc, drx_device **out)
{
    if (!lent)
        return __real_drx_device_create(desc, out);
    *out = drx_device_share(lent);
    return DRX_OK;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-internal-linkage) */

static int run_into(FILE *output)
{
    char *words[] = {"run", (char *)job, "--output_path", (char *)folder, NULL};
    int out = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);
    if (out < 0 || errors < 0)
        abort();
    fflush(stdout);
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(output), STDERR_FILENO);
    int status = run_main(DRX_COUNT(words) - 1, words);
    pool_release();
    fflush(stdout);
    dup2(out, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(out);
    close(errors);
    return status;
}

static drx_status run_job(objects *made)
{
    char said[8192] = "";
    FILE *output = tmpfile();
    assert_non_null(output);
    lent = made->device;
    int status = run_into(output);
    lent = NULL;
    assert_int_equal(fseek(output, 0, SEEK_SET), 0);
    said[fread(said, 1, sizeof said - 1, output)] = '\0';
    fclose(output);

    bool explained = strstr(said, "out of host memory") || strstr(said, "out of device memory") ||
                     strstr(said, "the device was lost") || strstr(said, "the time-out passed");
    if (status != 0 && !(status == 1 && injected() && explained))
        fail_msg("exit status %d after %s:\n%s", status, injected() ? injected() : "no fault",
                 said);
    return DRX_OK;
}

static void sweep_job(const char *path)
{
    job = path;
    folder = scratch_path("");
    sweep(&(sweep_desc){.run = run_job});
}

static void a_job_with_a_shader_and_textures(void **state)
{
    sweep_job("examples/jobs/mips.json");
}

static void a_job_with_an_operator(void **state)
{
    sweep_job("examples/jobs/cumulative_sum.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_job_with_a_shader_and_textures),
                                       TEST(a_job_with_an_operator)};
    return RUN_TESTS(tests);
}
