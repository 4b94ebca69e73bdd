/* Faults from making a kernel and its resources to reading its results. */
#include "faults/sweep.h"
#include "gpu/buffer.h"
#include "gpu/device.h"

static const char source[] =
    "Texture2D<float> Picture; SamplerState Nearest;\n"
    "Buffer<uint> Typed; RWStructuredBuffer<uint> Out; uint Step;\n"
    "[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID)\n"
    "{\n"
    "    float texel = Picture.SampleLevel(Nearest, float2(0.25 + 0.5 * i, 0.5), 0);\n"
    "    Out[i] += Typed[i] + Step + (uint)texel;\n"
    "    if (Step == 0) printf(\"%u\", i);\n"
    "}\n";

static drx_status create_kernel(objects *made)
{
    STEP(drx_kernel_create(made->device, DRX_DESC(drx_kernel_desc, .source = source),
                           &made->kernel));
    return DRX_OK;
}

static drx_status create_resources(objects *made)
{
    const float texels[] = {10, 20};
    const uint32_t typed[] = {1, 2};
    drx_device *device = made->device;
    STEP(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = 8), &made->buffers[0]));
    STEP(drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = 8, .data = typed),
                           &made->buffers[1]));
    STEP(drx_texture_create(device,
                            DRX_DESC(drx_texture_desc, .format = DRX_FORMAT_R32_FLOAT,
                                     .size = {2, 1}, .data = texels, .data_size = sizeof texels),
                            &made->texture));
    STEP(drx_sampler_create(device, NULL, &made->sampler));
    return DRX_OK;
}

/* The kernel adds, so a failed call that had recorded or submitted it would show. */
static drx_status dispatch(objects *made)
{
    drx_status status = create_resources(made);
    if (status != DRX_OK)
        return status;
    const uint32_t step = 100;
    STEP(drx_list_create(made->device, &made->list));
    STEP(drx_list_begin_label(made->list, "both", DRX_LABEL_TIMED));
    for (int i = 0; i < 2; i++)
        STEP(drx_list_dispatch(
            made->list, made->kernel,
            DRX_DESC(drx_dispatch_desc, .threads = {2},
                     DRX_BINDINGS({"Picture", .texture = made->texture},
                                  {"Nearest", .sampler = made->sampler},
                                  {"Typed", made->buffers[1], .format = DRX_FORMAT_R32_UINT},
                                  {"Out", .buffer = made->buffers[0]},
                                  {"Step", .data = &step, .size = sizeof step}))));
    STEP(drx_list_end_label(made->list));
    STEP(drx_list_submit(made->list, &made->fence));
    STEP(drx_fence_wait(made->fence, DRX_FOREVER - 1));

    double seconds;
    uint32_t sums[2];
    float texels[2];
    STEP(drx_list_label_elapsed(made->list, "both", &seconds));
    STEP(drx_buffer_read(made->buffers[0], 0, sums, sizeof sums));
    STEP(drx_texture_read(made->texture, texels, sizeof texels));
    assert_int_equal(sums[0], 2 * 111);
    assert_int_equal(sums[1], 2 * 122);
    assert_true(texels[0] == 10 && texels[1] == 20);
    return DRX_OK;
}

static drx_status create_and_dispatch(objects *made)
{
    drx_status status = create_kernel(made);
    inject_stop();
    return status == DRX_OK ? dispatch(made) : status;
}

/* Too many descriptors to push, an array that needs a second pipeline, a static sampler, a
 * specialisation constant, and a printf that is reached. */
static const char rare[] =
    "Texture2D<float> Maps[]; SamplerState Fixed : register(s0); RWStructuredBuffer<uint> Out;\n"
    "[[vk::constant_id(0)]] const uint Factor = 1;\n"
    "[RootSignature(\"StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT)\")]\n"
    "[numthreads(1, 1, 1)] void main()\n"
    "{\n"
    "    Out[0] += Factor * Maps[Out[1] + 40].SampleLevel(Fixed, float2(0.25, 0.5), 0);\n"
    "    printf(\"%u\", Out[0]);\n"
    "}\n";

static drx_status dispatch_rare(objects *made)
{
    drx_status status = create_resources(made);
    if (status != DRX_OK)
        return status;
    uint32_t value = 3;
    STEP(drx_kernel_create(
        made->device,
        DRX_DESC(drx_kernel_desc, .source = rare, DRX_CONSTANTS({"Factor", &value, sizeof value})),
        &made->kernel));
    STEP(drx_list_create(made->device, &made->list));
    STEP(drx_list_dispatch(made->list, made->kernel,
                           DRX_DESC(drx_dispatch_desc, .groups = {1},
                                    DRX_BINDINGS({"Maps[40]", .texture = made->texture},
                                                 {"Out", .buffer = made->buffers[0]}))));
    STEP(drx_list_submit(made->list, NULL));
    STEP(drx_buffer_read(made->buffers[0], 0, &value, sizeof value));
    assert_int_equal(value, 3 * 10);
    return DRX_OK;
}

enum { PART = 1 << 20, LAST_WORD = 2 * PART };

static drx_status create_in_parts(drx_device *device, drx_buffer **out)
{
    uint64_t most = device->adapter->max_allocation_bytes;
    device->adapter->max_allocation_bytes = PART;
    drx_status status =
        drx_buffer_create(device, DRX_DESC(drx_buffer_desc, .size = LAST_WORD + 4), out);
    device->adapter->max_allocation_bytes = most;
    return status;
}

/* The second buffer is bound while the first is being cleared. The copy joins two parts of one to
 * two of the other. */
static drx_status copy_between_parts(objects *made)
{
    uint32_t words[3] = {7, 8};
    for (size_t i = 0; i < 2; i++)
        STEP(create_in_parts(made->device, &made->buffers[i]));
    assert_non_null(made->buffers[1]->parts);
    STEP(drx_buffer_write(made->buffers[0], PART - 4, words, 8));
    STEP(drx_list_create(made->device, &made->list));
    STEP(drx_list_copy(made->list, made->buffers[1], LAST_WORD - 4, made->buffers[0], PART - 4, 8));
    STEP(drx_list_submit(made->list, NULL));
    STEP(drx_buffer_read(made->buffers[1], LAST_WORD - 8, words, sizeof words));
    assert_memory_equal(words, ((uint32_t[]){0, 7, 8}), sizeof words);
    return DRX_OK;
}

static void buffers_of_several_allocations(void **state)
{
    drx_device *device;
    assert_ok(drx_device_create(NULL, &device));
    bool is_offered = device->adapter->features.base.features.sparseBinding;
    drx_device_release(device);
    if (!is_offered)
        skip();
    sweep(&(sweep_desc){.run = copy_between_parts, .retries = true});
}

static void dispatching_by_the_rarer_paths(void **state)
{
    sweep(&(sweep_desc){.run = dispatch_rare});
}

static void creating_a_kernel(void **state)
{
    sweep(&(sweep_desc){.run = create_and_dispatch});
}

static void dispatching(void **state)
{
    sweep(&(sweep_desc){.prepare = create_kernel, .run = dispatch, .retries = true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(creating_a_kernel), TEST(dispatching),
                                       TEST(dispatching_by_the_rarer_paths),
                                       TEST(buffers_of_several_allocations)};
    return RUN_TESTS(tests);
}
