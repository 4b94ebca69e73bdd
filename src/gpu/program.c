#include "gpu/program.h"

#include "gpu/engine_list.h"
#include "gpu/handles.h"
#include "gpu/list.h"

struct drx_program {
    drx_device *device;
    drx_plan plan;
    drx_pipeline **pipelines; /* one for each of the plan's kernels */
};

static drx_status build_kernel(drx_device *device, const drx_plan_kernel *kernel,
                               drx_pipeline **out)
{
    drx_shader *shader;
    DRX_TRY(drx_shader_compile(DRX_DESC(drx_shader_desc, .language = DRX_LANGUAGE_GLSL,
                                        .path = kernel->name, .source = kernel->source),
                               &shader));
    const drx_pipeline_options options = {.subgroup_size = kernel->subgroup_size};
    drx_status status = drx_pipeline_create(device, shader, &options, out);
    drx_shader_release(shader);
    if (status == DRX_OK)
        drx_recent_kernels_add(&device->recent_kernels, kernel->key, &(*out)->object);
    return status;
}

/* Each compiler at work holds tens of megabytes. */
enum { MAX_BUILDERS = 8 };

/* What the threads that build a program share. */
typedef struct builders {
    drx_program *program;
    atomic_size_t next;
    _Atomic drx_status status;
    drx_text error; /* the first failure's, since each thread has its own last error */
} builders;

static void build_kernels(void *context, bool is_caller)
{
    (void)is_caller;
    builders *all = context;
    const drx_program *program = all->program;
    while (atomic_load(&all->status) == DRX_OK) {
        size_t i = atomic_fetch_add(&all->next, 1);
        if (i >= program->plan.kernels.count)
            return;
        if (program->pipelines[i])
            continue;
        drx_status none = DRX_OK;
        drx_status status =
            build_kernel(program->device, &program->plan.kernels.items[i], &program->pipelines[i]);
        if (status != DRX_OK && atomic_compare_exchange_strong(&all->status, &none, status))
            drx_text_puts(&all->error, drx_last_error());
    }
}

static drx_status build(drx_program *program)
{
    const drx_plan *plan = &program->plan;
    DRX_TRY(drx_plan_status(plan));
    program->pipelines = (drx_pipeline **)drx_alloc(plan->kernels.count, sizeof(drx_pipeline *));
    if (!program->pipelines)
        return drx_fail_memory();
    uint32_t missing = 0;
    for (size_t i = 0; i < plan->kernels.count; i++) {
        program->pipelines[i] = (drx_pipeline *)drx_recent_kernels_find(
            &program->device->recent_kernels, plan->kernels.items[i].key);
        missing += !program->pipelines[i];
    }
    builders all = {.program = program};
    drx_os_parallel(build_kernels, &all, DRX_MIN(missing, MAX_BUILDERS));
    drx_status status = drx_text_status(&all.error);
    if (status == DRX_OK && all.status != DRX_OK)
        status = drx_fail(all.status, "%s", drx_text_string(&all.error));
    drx_text_free(&all.error);
    return status;
}

drx_status drx_program_create(drx_device *device, drx_plan *plan, drx_program **out)
{
    *out = NULL;
    drx_program *program = DRX_NEW(drx_program);
    if (!program) {
        drx_plan_free(plan);
        return drx_fail_memory();
    }
    *program = (drx_program){.device = drx_device_share(device), .plan = *plan};
    *plan = (drx_plan){0};
    drx_status status = build(program);
    if (status == DRX_OK)
        *out = program;
    else
        drx_program_release(program);
    return status;
}

void drx_program_release(drx_program *program)
{
    if (!program)
        return;
    for (size_t i = 0; program->pipelines && i < program->plan.kernels.count; i++)
        drx_object_release((drx_object *)program->pipelines[i]);
    drx_free((void *)program->pipelines);
    drx_plan_free(&program->plan);
    drx_device_release(program->device);
    drx_free(program);
}

/* Gives the number of ranges that are memory. */
static uint32_t resolve(const drx_plan_step *step, const drx_slot *slots, drx_access *ranges)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < step->range_count; i++) {
        const drx_plan_range *range = &step->ranges[i];
        if (range->slot == DRX_PLAN_PARAMETER)
            continue;
        const drx_slot *slot = &slots[range->slot];
        ranges[count++] =
            (drx_access){slot->buffer, slot->offset + range->offset, range->size, range->access};
    }
    return count;
}

/* Only an engine's buffer can fail this. */
static drx_status check_use(const drx_plan_step *step, const drx_plan_range *range,
                            const drx_buffer *buffer)
{
    if (step->kind == DRX_STEP_ZERO || step->kind == DRX_STEP_COPY)
        return drx_buffer_check_usage(buffer, range->access & DRX_ACCESS_WRITE
                                                  ? VK_BUFFER_USAGE_TRANSFER_DST_BIT
                                                  : VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    if (buffer->address % 16)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s': an operator needs its address to be a multiple of 16",
                        buffer->label);
    return drx_buffer_check_usage(buffer, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
}

/* Kernels reach memory by address, unchecked, so a planner's slip must stop here. */
static drx_status prepare_step(const drx_plan_step *step, drx_list *list, const drx_slot *slots,
                               uint32_t slot_count)
{
    drx_access ranges[DRX_PLAN_MAX_RANGES];
    if (step->range_count > DRX_PLAN_MAX_RANGES)
        return drx_fail(DRX_INTERNAL_ERROR, "a step has %" PRIu32 " ranges", step->range_count);
    for (uint32_t i = 0; i < step->range_count; i++) {
        const drx_plan_range *range = &step->ranges[i];
        if (range->slot == DRX_PLAN_PARAMETER)
            continue;
        if (range->slot >= slot_count || !slots[range->slot].buffer)
            return drx_fail(DRX_INTERNAL_ERROR, "slot %" PRIu32 " has no buffer", range->slot);
        const drx_slot *slot = &slots[range->slot];
        DRX_TRY(drx_buffer_check_range(slot->buffer, slot->offset + range->offset, range->size));
        DRX_TRY(check_use(step, range, slot->buffer));
    }
    return drx_list_prepare(list, ranges, resolve(step, slots, ranges));
}

static void emit_dispatch(const drx_pipeline *pipeline, const drx_plan_step *step, drx_list *list,
                          const drx_access *ranges)
{
    uint64_t addresses[DRX_PLAN_MAX_RANGES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < step->range_count; i++) {
        if (step->ranges[i].slot == DRX_PLAN_PARAMETER) {
            addresses[i] = step->ranges[i].offset;
        } else {
            addresses[i] = ranges[count].buffer->address + ranges[count].offset;
            count++;
        }
    }
    list->device->vk.CmdPushConstants(list->recording->open, pipeline->layout,
                                      VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                      step->range_count * (uint32_t)sizeof *addresses, addresses);
    uint64_t rows = drx_ceil_div(step->groups, list->device->adapter->info.max_groups[0]);
    const uint32_t groups[] = {(uint32_t)drx_ceil_div(step->groups, rows), (uint32_t)rows, 1};
    drx_list_emit_dispatch(list, pipeline, groups, ranges, count);
}

drx_status drx_program_record(const drx_program *program, drx_list *list, const drx_slot *slots,
                              uint32_t slot_count, const drx_latch_use *latches, size_t latch_count)
{
    drx_recording *recording = list->recording;
    const drx_plan *plan = &program->plan;
    if (list->device != program->device)
        return drx_fail(DRX_INVALID_ARGUMENT, "it belongs to another device than the list");
    DRX_TRY(drx_engine_check_latches(recording, latches, latch_count));
    for (size_t i = 0; i < plan->kernels.count; i++)
        DRX_TRY(drx_tracker_keep(&recording->tracker, &program->pipelines[i]->object));
    for (size_t i = 0; i < plan->steps.count; i++)
        DRX_TRY(prepare_step(&plan->steps.items[i], list, slots, slot_count));
    for (size_t i = 0; i < latch_count; i++)
        DRX_TRY(drx_tracker_keep(&recording->tracker, (drx_object *)latches[i].latch));
    if (!DRX_RESERVE(recording->latches, latch_count))
        return drx_fail_memory();

    for (size_t i = 0; i < latch_count; i++)
        recording->latches.items[recording->latches.count++] = latches[i];
    for (size_t i = 0; i < plan->steps.count; i++) {
        const drx_plan_step *step = &plan->steps.items[i];
        drx_access ranges[DRX_PLAN_MAX_RANGES];
        resolve(step, slots, ranges);
        if (step->kind == DRX_STEP_ZERO)
            drx_list_emit_fill(list, ranges, 0);
        else if (step->kind == DRX_STEP_COPY)
            drx_list_emit_copy(list, ranges);
        else
            emit_dispatch(program->pipelines[step->kernel], step, list, ranges);
    }
    return DRX_OK;
}

drx_pipeline *drx_program_pipeline(const drx_program *program, uint32_t kernel)
{
    return program->pipelines[kernel];
}
