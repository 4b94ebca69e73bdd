/* Times dispatches and copies beside plain.c, and checks their results. It prints a line of
 * "name=value" for each figure, in seconds, bytes or counts, for dispatch.py to lay out. */
#include "plain.h"
#include "timing.h"

#include <string.h>

enum { OUTPUT = PLAIN_BUFFERS - 1, GROUP = 256, RUNS = 7 };

static const char source[] = "[[vk::binding(0)]] StructuredBuffer<uint> A;\n"
                             "[[vk::binding(1)]] StructuredBuffer<uint> B;\n"
                             "[[vk::binding(2)]] StructuredBuffer<uint> C;\n"
                             "[[vk::binding(3)]] RWStructuredBuffer<uint> Sum;\n"
                             "[numthreads(256, 1, 1)]\n"
                             "void main(uint i : SV_DispatchThreadID)\n"
                             "{ Sum[i] += A[i] + B[i] * C[i] + i; }\n";

typedef struct bench {
    bool check_only; /* small sizes, for any device */
    uint64_t bytes;  /* of each buffer */
    drx_device *device;
    drx_kernel *kernel;
    drx_buffer *buffers[PLAIN_BUFFERS];
    drx_list *list;
    plain *checked, *unchecked; /* with and without bounds checks */
} bench;

static drx_buffer *new_buffer(const bench *b, drx_heap heap)
{
    drx_buffer *buffer;
    check(drx_buffer_create(b->device, DRX_DESC(drx_buffer_desc, .size = b->bytes, .heap = heap),
                            &buffer));
    return buffer;
}

static void run(const bench *b)
{
    check(drx_list_submit(b->list, NULL));
    check(drx_device_wait(b->device, DRX_FOREVER));
}

static void fill_buffers(const bench *b)
{
    check(drx_list_reset(b->list));
    for (uint32_t i = 0; i < PLAIN_BUFFERS; i++)
        check(drx_list_fill(b->list, b->buffers[i], 0, b->bytes, i + 1));
    run(b);
}

static plain *open_plain(const bench *b, bool robust)
{
    uint64_t size;
    const void *spirv = drx_shader_code(drx_kernel_shader(b->kernel), &size);
    plain *self = plain_open(drx_device_get_info(b->device)->name, robust);
    plain_load(self, spirv, size, b->bytes);
    return self;
}

/* B and C swap on each `turn`, so that no dispatch has the bindings of the one before. `size` 0
 * binds the rest of the output. */
static void dispatch(const bench *b, uint32_t groups, uint32_t turn, uint64_t offset, uint64_t size)
{
    check(drx_list_dispatch(
        b->list, b->kernel,
        DRX_DESC(
            drx_dispatch_desc, .groups = {groups},
            DRX_BINDINGS({"A", .buffer = b->buffers[0]}, {"B", .buffer = b->buffers[1 + turn % 2]},
                         {"C", .buffer = b->buffers[2 - turn % 2]},
                         {"Sum", .buffer = b->buffers[OUTPUT], .offset = offset, .size = size}))));
}

/* The words after `passes` of the kernel, where its thread numbers restart every `period`. */
static void check_sums(const uint32_t *words, uint32_t count, uint32_t period, uint32_t passes)
{
    for (uint32_t i = 0; i < count; i++)
        require(words[i] == 4 + passes * (1 + 2 * 3 + i % period), "a kernel's result is wrong");
}

static void check_our_sums(const bench *b, uint32_t count, uint32_t period, uint32_t passes)
{
    uint32_t *words = new_words(count);
    check(drx_buffer_read(b->buffers[OUTPUT], 0, words, count * sizeof *words));
    check_sums(words, count, period, passes);
    free(words);
}

static double time_our_kernel(const bench *b, uint32_t groups, uint32_t count)
{
    uint32_t start, end;
    double seconds;
    check(drx_list_reset(b->list));
    check(drx_list_timestamp(b->list, &start));
    for (uint32_t i = 0; i < count; i++)
        dispatch(b, groups, i, 0, 0);
    check(drx_list_timestamp(b->list, &end));
    run(b);
    check(drx_list_elapsed(b->list, start, end, &seconds));
    return seconds;
}

/* The three take turns, so that a change of the GPU's clock falls on all alike. */
static void time_kernel(const bench *b)
{
    const uint32_t groups = b->check_only ? 16 : 65535, count = b->check_only ? 2 : 200;
    double times[3][RUNS];
    fill_buffers(b);
    for (int i = 0; i < RUNS; i++) {
        times[0][i] = time_our_kernel(b, groups, count) / count;
        times[1][i] = plain_time_kernel(b->checked, groups, count) / count;
        times[2][i] = plain_time_kernel(b->unchecked, groups, count) / count;
    }
    check_our_sums(b, groups * GROUP, UINT32_MAX, RUNS * count);
    for (int i = 0; i < 2; i++) {
        plain *peer = i ? b->checked : b->unchecked;
        plain_read_back(peer);
        check_sums(plain_staging(peer), groups * GROUP, UINT32_MAX, RUNS * count);
    }
    printf("kernel=%g\nkernel_plain=%g\nkernel_unchecked=%g\n", median(times[0], RUNS),
           median(times[1], RUNS), median(times[2], RUNS));
}

/* If `ordered`, each dispatch needs the one before, and so a barrier; otherwise each has its own
 * part of the output. The peer sits out the longest lists: in its one pool they take 13 seconds
 * each. */
static void time_recording(const bench *b, uint32_t count, bool ordered)
{
    enum { TRIES = 3, PEER_MOST = 100000 };
    const uint64_t part = GROUP * sizeof(uint32_t);
    const char *name = ordered ? "ordered" : "record";
    double ours[TRIES], theirs[TRIES];
    fill_buffers(b);
    for (int i = 0; i < TRIES; i++) {
        double start = now();
        plain_record(b->checked, count <= PEER_MOST ? count : 0, ordered);
        theirs[i] = (now() - start) / count;
        plain_drop(b->checked);
        check(drx_list_reset(b->list));
        start = now();
        for (uint32_t j = 0; j < count; j++)
            dispatch(b, 1, j, ordered ? 0 : j * part, part);
        ours[i] = (now() - start) / count;
    }
    run(b);
    check_our_sums(b, ordered ? GROUP : count * GROUP, GROUP, ordered ? count : 1);
    printf("%s_%u=%g\n", name, count, median(ours, TRIES));
    if (count <= PEER_MOST)
        printf("%s_%u_plain=%g\n", name, count, median(theirs, TRIES));
    if (!ordered)
        printf("independent=%u\nbarriers=%g\n", count,
               (double)drx_list_get_info(b->list)->barriers);
}

static double time_our_copy(const bench *b, drx_buffer *to, drx_buffer *from)
{
    double start = now();
    check(drx_list_reset(b->list));
    check(drx_list_copy(b->list, to, 0, from, 0, b->bytes));
    run(b);
    return now() - start;
}

static double time_plain_copy(const bench *b, void (*copy)(plain *self))
{
    double start = now();
    copy(b->unchecked);
    return now() - start;
}

static void time_copies(const bench *b)
{
    drx_buffer *up = new_buffer(b, DRX_HEAP_UPLOAD), *down = new_buffer(b, DRX_HEAP_READBACK);
    void *sent, *received;
    check(drx_buffer_map(up, &sent));
    check(drx_buffer_map(down, &received));
    uint32_t *pattern = plain_staging(b->checked);
    for (uint32_t i = 0; i < b->bytes / sizeof *pattern; i++)
        pattern[i] = i * 2654435761U;
    memcpy(sent, pattern, b->bytes);
    memcpy(plain_staging(b->unchecked), pattern, b->bytes);
    double times[4][RUNS];
    for (int i = 0; i < RUNS; i++) {
        times[0][i] = time_our_copy(b, b->buffers[OUTPUT], up);
        times[1][i] = time_plain_copy(b, plain_upload);
    }
    memset(plain_staging(b->unchecked), 0, b->bytes);
    for (int i = 0; i < RUNS; i++) {
        times[2][i] = time_our_copy(b, down, b->buffers[OUTPUT]);
        times[3][i] = time_plain_copy(b, plain_read_back);
    }
    require(memcmp(received, pattern, b->bytes) == 0 &&
                memcmp(plain_staging(b->unchecked), pattern, b->bytes) == 0,
            "a copy came back changed");
    printf("bytes=%.0f\nupload=%g\nupload_plain=%g\nread_back=%g\nread_back_plain=%g\n",
           (double)b->bytes, median(times[0], RUNS), median(times[1], RUNS), median(times[2], RUNS),
           median(times[3], RUNS));
    drx_buffer_release(up);
    drx_buffer_release(down);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that a run cut short keeps its figures */
    bench b = {.check_only = argc == 2 && strcmp(argv[1], "--check-only") == 0};
    require(argc == 1 || b.check_only, "the only option is --check-only");
    b.bytes = b.check_only ? 1 << 20 : 1 << 30;
    check(drx_device_create(NULL, &b.device));
    const drx_device_info *info = drx_device_get_info(b.device);
    require(b.check_only || info->kind != DRX_DEVICE_SOFTWARE,
            "a software device's timings say nothing of a GPU's; --check-only checks the results");
    printf("device=%s\ndriver=%s\n", info->name, info->driver);

    check(drx_kernel_create(b.device, DRX_DESC(drx_kernel_desc, .source = source), &b.kernel));
    check(drx_list_create(b.device, &b.list));
    for (int i = 0; i < PLAIN_BUFFERS; i++)
        b.buffers[i] = new_buffer(&b, DRX_HEAP_DEVICE);
    b.checked = open_plain(&b, true);
    b.unchecked = open_plain(&b, false);

    time_kernel(&b);
    for (int ordered = 0; ordered < 2; ordered++)
        for (uint32_t count = 10000; count <= 1000000; count *= 10)
            time_recording(&b, b.check_only ? count / 1000 : count, ordered);
    time_copies(&b);

    plain_close(b.checked);
    plain_close(b.unchecked);
    drx_list_release(b.list);
    for (int i = 0; i < PLAIN_BUFFERS; i++)
        drx_buffer_release(b.buffers[i]);
    drx_kernel_release(b.kernel);
    drx_device_release(b.device);
    return EXIT_SUCCESS;
}
