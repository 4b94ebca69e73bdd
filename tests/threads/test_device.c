/* Eight threads compile, record and submit on one device. `make sanitize-threads` is the judge of
 * races; here each thread checks its results. */
#include "support/device.h"
#include "support/tensors.h"

#include "base/error.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 10, VALUES = 4 };

static const char adder[] = "RWStructuredBuffer<uint> Out; Texture2D<uint> One;\n"
                            "[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID)\n"
                            "{ Out[i] += STEP * One[uint2(0, 0)]; }\n";
static const char nodes[] = "RWStructuredBuffer<uint> Out;\n"
                            "[Shader(\"node\")] [NodeLaunch(\"thread\")] [NodeIsProgramEntry]\n"
                            "void Count() { InterlockedAdd(Out[0], 1); }\n";

/* What all the threads use at once. */
static struct {
    drx_device *device;
    drx_kernel *kernel;
    drx_texture *one;
    drx_work_graph *graph;
    drx_function *sum;
    pthread_barrier_t start;
} shared;

typedef struct worker {
    pthread_t thread;
    uint32_t step;
    drx_kernel *kernel;
    drx_function *sum;
    drx_buffer *buffer;
    drx_list *list;
    uint32_t results[ROUNDS][VALUES];
    char error[512];
} worker;

static drx_status create_adder(uint32_t step, drx_kernel **out)
{
    char define[32];
    snprintf(define, sizeof define, "STEP=%u", step);
    return drx_kernel_create(
        shared.device, DRX_DESC(drx_kernel_desc, .source = adder, .defines = DRX_STRINGS(define)),
        out);
}

static drx_status create_sum(DML_AXIS_DIRECTION direction, drx_function **out)
{
    const DML_TENSOR_DESC *x = &TENSOR(UINT32, VALUES)->desc;
    const DML_OPERATOR_DESC *op = OPERATOR(CUMULATIVE_SUMMATION, x, x, .AxisDirection = direction);
    return drx_function_create(shared.device, DRX_DESC(drx_function_desc, .op = op), out);
}

static drx_status record(worker *self)
{
    const drx_binding out = {"Out", .buffer = self->buffer};
    const drx_dispatch_desc *add = DRX_DESC(drx_dispatch_desc, .threads = {VALUES},
                                            DRX_BINDINGS(out, {"One", .texture = shared.one}));
    const drx_call_desc *in_place =
        DRX_DESC(drx_call_desc, DRX_BINDINGS({"InputTensor", .buffer = self->buffer},
                                             {"OutputTensor", .buffer = self->buffer}));
    DRX_TRY(drx_list_reset(self->list));
    DRX_TRY(drx_list_dispatch(self->list, shared.kernel, add));
    DRX_TRY(drx_list_dispatch(self->list, self->kernel, add));
    DRX_TRY(drx_list_call(self->list, shared.sum, in_place));
    DRX_TRY(drx_list_call(self->list, self->sum, in_place));
    return drx_list_run_graph(self->list, shared.graph,
                              DRX_DESC(drx_graph_run_desc, .memory = 1 << 20,
                                       DRX_INPUTS({.count = 5}), DRX_BINDINGS(out)));
}

/* Threads pair up on a define, so they race for one entry of the cache too. */
static drx_status run_rounds(worker *self)
{
    DRX_TRY(create_adder(self->step, &self->kernel));
    DRX_TRY(create_sum(DML_AXIS_DIRECTION_DECREASING, &self->sum));
    DRX_TRY(drx_list_create(shared.device, &self->list));
    for (size_t round = 0; round < ROUNDS; round++) {
        drx_buffer_release(self->buffer);
        DRX_TRY(drx_buffer_create(shared.device,
                                  DRX_DESC(drx_buffer_desc, .size = sizeof *self->results),
                                  &self->buffer));
        DRX_TRY(record(self));
        DRX_TRY(drx_list_submit(self->list, NULL));
        DRX_TRY(drx_buffer_read(self->buffer, 0, self->results[round], sizeof *self->results));
    }
    return DRX_OK;
}

static void *work(void *user)
{
    worker *self = user;
    pthread_barrier_wait(&shared.start);
    if (run_rounds(self) != DRX_OK)
        snprintf(self->error, sizeof self->error, "%s", drx_last_error());
    drx_list_release(self->list);
    drx_buffer_release(self->buffer);
    drx_function_release(self->sum);
    drx_kernel_release(self->kernel);
    return NULL;
}

static void create_shared(void)
{
    shared.device = test_device();
    assert_ok(create_adder(100, &shared.kernel));
    assert_ok(create_sum(DML_AXIS_DIRECTION_INCREASING, &shared.sum));
    assert_ok(drx_work_graph_create(shared.device, DRX_DESC(drx_work_graph_desc, .source = nodes),
                                    &shared.graph));
    assert_ok(drx_texture_create(shared.device,
                                 DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_UINT,
                                          .size = {1}, .data = UINTS(1), .data_size = 4),
                                 &shared.one));
    assert_int_equal(pthread_barrier_init(&shared.start, NULL, THREADS), 0);
}

static void eight_threads_share_a_device(void **state)
{
    create_shared();
    static worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i].step = i / 2 + 1;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
    for (size_t i = 0; i < THREADS; i++) {
        /* {a, a, a, a}, summed forwards and then backwards; the graph adds 5 to the first. */
        uint32_t a = 100 + workers[i].step;
        const uint32_t wanted[VALUES] = {10 * a + 5, 9 * a, 7 * a, 4 * a};
        assert_string_equal(workers[i].error, "");
        for (size_t round = 0; round < ROUNDS; round++)
            assert_memory_equal(workers[i].results[round], wanted, sizeof wanted);
    }
    pthread_barrier_destroy(&shared.start);
    drx_texture_release(shared.one);
    drx_work_graph_release(shared.graph);
    drx_function_release(shared.sum);
    drx_kernel_release(shared.kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(eight_threads_share_a_device)};
    return RUN_TESTS(tests);
}
