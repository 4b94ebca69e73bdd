#include "faults/sweep.h"

#include "gpu/device.h"

#include <string.h>

/* Enough to defeat every second try, but a release that waits must get through in the end. */
enum { MANY = 200 };

static const struct {
    const char *name;
    drx_status status;
} faults[] = {
    [FAULT_NONE] = {"no fault", DRX_OK},
    [FAULT_HOST_MEMORY] = {"host memory", DRX_OUT_OF_MEMORY},
    [FAULT_VULKAN_MEMORY] = {"Vulkan memory", DRX_OUT_OF_MEMORY},
    [FAULT_DEVICE_LOST] = {"lost device", DRX_DEVICE_LOST},
    [FAULT_TIMEOUT] = {"time-out", DRX_TIMEOUT},
};

static struct {
    fault kind;
    uint64_t first, count;
    bool may_retry, retried;
} now;

static void print_round(void)
{
    print_error("%s: %" PRIu64 " calls from number %" PRIu64 ", which is %s\n",
                faults[now.kind].name, now.count, now.first, injected() ? injected() : "not made");
}

bool step_repeats(drx_status status, const char *file, int line)
{
    if (status == DRX_OK)
        return false;
    inject_stop();
    /* A list whose command buffers the driver failed is the one thing that a fault may spoil. */
    if (now.retried && strstr(injected(), "Command") && strstr(drx_last_error(), "; reset it"))
        return false;
    drx_status expected = injected() && !now.retried ? faults[now.kind].status : DRX_OK;
    const char *part = expected == DRX_OUT_OF_MEMORY ? "memory" : "";
    if (status != expected || !strstr(drx_last_error(), part))
        print_round();
    check_status(status, expected, part, file, line);
    now.retried = now.may_retry;
    return now.retried;
}

static void release(objects *made, const objects *borrowed)
{
#define RELEASE(kind, member)                                                                      \
    if (made->member != borrowed->member)                                                          \
    drx_##kind##_release(made->member)
    RELEASE(device, device);
    RELEASE(shader, shader);
    RELEASE(kernel, kernel);
    for (size_t i = 0; i < DRX_COUNT(made->buffers); i++)
        RELEASE(buffer, buffers[i]);
    for (size_t i = 0; i < DRX_COUNT(made->operators); i++)
        RELEASE(operator, operators[i]);
    RELEASE(texture, texture);
    RELEASE(sampler, sampler);
    RELEASE(work_graph, graph);
    RELEASE(function, function);
    RELEASE(list, list);
    RELEASE(fence, fence);
    *made = *borrowed;
}

static void set_up(const sweep_desc *desc, objects *kept)
{
    inject(FAULT_NONE, 0, 0);
    if (!desc->no_device)
        assert_ok(drx_device_create(DRX_DESC(drx_device_desc, .timeout_ns = 600000000000U),
                                    &kept->device));
    if (desc->prepare)
        assert_ok(desc->prepare(kept));
}

#define assert_lost(call) assert_fails(call, DRX_DEVICE_LOST, "the device was lost")

static void assert_all_is_lost(objects *made)
{
    drx_device *device = made->device;
    objects refused = {0};
    uint32_t word = 0;
    assert_lost(drx_device_wait(device, 0));
    assert_lost(drx_list_create(device, &refused.list));
    assert_lost(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = 4), refused.buffers));
    assert_lost(drx_sampler_create(device, NULL, &refused.sampler));
    assert_lost(
        drx_kernel_create(device, DRX_DESC(drx_kernel_desc, .source = ""), &refused.kernel));
    assert_lost(
        drx_work_graph_create(device, DRX_DESC(drx_work_graph_desc, .source = ""), &refused.graph));
    assert_lost(drx_texture_create(
        device, DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_FLOAT, .size = {1}),
        &refused.texture));
    assert_lost(
        drx_function_create(device, DRX_DESC(drx_function_desc, .flags = 0), &refused.function));
    assert_lost(drx_device_tune(device, NULL));
    if (made->buffers[0]) {
        assert_lost(drx_buffer_read(made->buffers[0], 0, &word, sizeof word));
        assert_lost(drx_buffer_write(made->buffers[0], 0, &word, sizeof word));
    }
    if (made->list) {
        assert_lost(drx_list_timestamp(made->list, &word));
        assert_lost(drx_list_submit(made->list, NULL));
        assert_lost(drx_list_reset(made->list));
    }
    if (made->fence)
        assert_lost(drx_fence_wait(made->fence, 0));
}

/* The kernels that the device remembers are dropped, so that each round builds its own. A
 * loss was only feigned, and undoing it is much quicker than opening another device. */
static void settle(drx_device *device)
{
    atomic_store(&device->lost, false);
    assert_ok(drx_device_wait(device, DRX_FOREVER));
    drx_recent_kernels_close(&device->recent_kernels);
    device->recent_kernels = (drx_recent_kernels){.mutex = DRX_MUTEX_INIT};
}

/* False if the scenario ended before the fault came. */
static bool run_round(const sweep_desc *desc, objects *kept)
{
    objects made = *kept;
    now.may_retry = desc->retries && now.count == 1 && now.kind != FAULT_DEVICE_LOST;
    now.retried = false;
    inject(now.kind, now.first, now.count);
    (void)desc->run(&made);
    bool came = injected() != NULL;
    if (came && now.kind == FAULT_DEVICE_LOST)
        assert_all_is_lost(&made);
    release(&made, kept);
    came |= injected() != NULL;
    inject_stop();
    if (desc->host_only)
        assert_ok(drx_device_wait(kept->device, DRX_FOREVER));
    else if (kept->device)
        settle(kept->device);
    return came;
}

static uint64_t sweep_fault(const sweep_desc *desc, objects *kept, fault kind, uint64_t count)
{
    int64_t blocks = live_blocks();
    now.kind = kind;
    now.count = count;
    for (now.first = 1;; now.first++) {
        bool came = run_round(desc, kept);
        if (kind != FAULT_NONE && live_blocks() != blocks) {
            print_round();
            fail_msg("%" PRId64 " blocks leaked", live_blocks() - blocks);
        }
        if (!came)
            return now.first - 1;
    }
}

/* The device's last handle then goes while it still holds submissions. */
static void lose_with_work_in_flight(const sweep_desc *desc, objects *kept)
{
    objects made = *kept;
    assert_ok(desc->run(&made));
    if (made.list)
        assert_ok(drx_list_submit(made.list, NULL));
    inject(FAULT_DEVICE_LOST, 1, UINT64_MAX);
    assert_lost(drx_device_wait(made.device, DRX_FOREVER));
    release(&made, kept);
}

void sweep(const sweep_desc *desc)
{
    test_watch_errors();
    objects kept = {0};
    set_up(desc, &kept);
    /* The first round fills the disk cache, and makes what the process and the device keep. */
    sweep_fault(desc, &kept, FAULT_NONE, 0);
    release(&kept, &(objects){0});
    int64_t blocks = live_blocks();
    set_up(desc, &kept);
    sweep_fault(desc, &kept, FAULT_NONE, 0);

    uint64_t total = 0;
    fault last = desc->host_only ? FAULT_HOST_MEMORY : FAULT_VULKAN_MEMORY;
    for (fault kind = FAULT_HOST_MEMORY; kind <= last; kind++) {
        uint64_t calls = sweep_fault(desc, &kept, kind, 1);
        if (kind == FAULT_VULKAN_MEMORY || inject_everywhere())
            sweep_fault(desc, &kept, kind, MANY);
        total += calls;
        print_message("%s: %" PRIu64 " calls\n", faults[kind].name, calls);
    }
    if (!desc->no_device && !desc->host_only) {
        print_message("time-out: %" PRIu64 " calls\n", sweep_fault(desc, &kept, FAULT_TIMEOUT, 1));
        print_message("lost device: %" PRIu64 " calls\n",
                      sweep_fault(desc, &kept, FAULT_DEVICE_LOST, 1));
        lose_with_work_in_flight(desc, &kept);
    }
    release(&kept, &(objects){0});
    inject_stop();
    assert_int_not_equal(total, 0);
    assert_int_equal(live_blocks(), blocks);
}
