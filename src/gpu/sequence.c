#include "gpu/sequence.h"

#include "gpu/dispatch.h"
#include "gpu/engine_list.h"
#include "gpu/list.h"

#include <string.h>

typedef enum command_kind { DISPATCH_ONE, INDIRECT, COPY, BARRIER } command_kind;

typedef struct command {
    command_kind kind;
    uint32_t call, tag;
    drx_slot to, from; /* `from` also has the groups */
    uint64_t size;
} command;

struct drx_sequence {
    drx_list *list;
    DRX_ARRAY(drx_access) accesses;
    DRX_ARRAY(drx_call) calls; /* pointing into the arena */
    DRX_ARRAY(command) commands;
    size_t loop; /* its first command, or SIZE_MAX */
    drx_arena arena;
    bool failed;
};

drx_status drx_sequence_create(drx_list *list, drx_sequence **out)
{
    *out = DRX_NEW(drx_sequence);
    if (!*out)
        return drx_fail_memory();
    **out = (drx_sequence){.list = list, .loop = SIZE_MAX};
    return DRX_OK;
}

void drx_sequence_release(drx_sequence *sequence)
{
    if (!sequence)
        return;
    drx_free(sequence->accesses.items);
    drx_free(sequence->calls.items);
    drx_free(sequence->commands.items);
    drx_arena_free(&sequence->arena);
    drx_free(sequence);
}

drx_status drx_sequence_use(drx_sequence *sequence, drx_slot start, uint64_t size, uint32_t access)
{
    DRX_TRY(drx_buffer_check_device(start.buffer, sequence->list->device));
    DRX_TRY(drx_buffer_check_range(start.buffer, start.offset, size));
    DRX_TRY(drx_buffer_check_usage(start.buffer, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT));
    DRX_TRY(drx_tracker_keep(&sequence->list->recording->tracker, &start.buffer->object));
    sequence->failed |=
        !DRX_PUSH(sequence->accesses, (drx_access){start.buffer, start.offset, size, access});
    return DRX_OK;
}

drx_buffer *drx_sequence_declared(const drx_sequence *sequence, size_t index)
{
    const drx_list *list = sequence->list;
    return index < list->declared.count ? list->declared.items[index].buffer : NULL;
}

drx_status drx_sequence_upload(drx_sequence *sequence, const void *data, uint64_t size,
                               drx_slot *out)
{
    return drx_recording_upload(sequence->list->recording, data, size, &out->buffer, &out->offset);
}

drx_status drx_sequence_report(drx_sequence *sequence, uint64_t size, uint64_t *address,
                               void **mapped)
{
    drx_buffer *buffer;
    DRX_TRY(
        drx_buffer_allocate(sequence->list->device, DRX_HEAP_READBACK, size, "report", &buffer));
    memset(buffer->mapped, 0, size);
    *address = buffer->address;
    *mapped = buffer->mapped;
    drx_status status = drx_sequence_use(sequence, (drx_slot){buffer, 0}, size, DRX_ACCESS_WRITE);
    drx_object_release(&buffer->object);
    return status;
}

static const void *keep(drx_sequence *sequence, const void *data, size_t size)
{
    const void *copy = size ? drx_arena_copy(&sequence->arena, data, size) : NULL;
    sequence->failed |= size && !copy;
    return copy;
}

static drx_status add_call(drx_sequence *sequence, drx_call made, uint32_t *call)
{
    made.descriptors =
        keep(sequence, made.descriptors, made.descriptor_count * sizeof *made.descriptors);
    made.push = keep(sequence, made.push, made.push_size);
    *call = (uint32_t)sequence->calls.count;
    return DRX_PUSH(sequence->calls, made) ? DRX_OK : drx_fail_memory();
}

drx_status drx_sequence_bind(drx_sequence *sequence, drx_kernel *kernel,
                             const drx_binding *bindings, uint32_t count, uint32_t *call)
{
    drx_list *list = sequence->list;
    drx_call made;
    DRX_TRY(drx_call_make(list, kernel, bindings, count, &made));
    for (size_t i = 0; i < list->accesses.count; i++)
        sequence->failed |= !DRX_PUSH(sequence->accesses, list->accesses.items[i]);
    return add_call(sequence, made, call);
}

drx_status drx_sequence_push(drx_sequence *sequence, const drx_program *program, uint32_t kernel,
                             const void *constants, uint32_t size, uint32_t *call)
{
    drx_pipeline *pipeline = drx_program_pipeline(program, kernel);
    DRX_TRY(drx_tracker_keep(&sequence->list->recording->tracker, &pipeline->object));
    return add_call(sequence,
                    (drx_call){.pipeline = pipeline, .push = constants, .push_size = size}, call);
}

static void add(drx_sequence *sequence, command added)
{
    sequence->failed |= !DRX_PUSH(sequence->commands, added);
}

void drx_sequence_dispatch_one(drx_sequence *sequence, uint32_t call)
{
    add(sequence, (command){.kind = DISPATCH_ONE, .call = call, .tag = DRX_UNTIMED});
}

void drx_sequence_indirect(drx_sequence *sequence, uint32_t call, drx_slot groups, uint32_t tag)
{
    add(sequence, (command){.kind = INDIRECT, .call = call, .tag = tag, .from = groups});
}

void drx_sequence_copy(drx_sequence *sequence, drx_slot to, drx_slot from, uint64_t size)
{
    add(sequence,
        (command){.kind = COPY, .tag = DRX_UNTIMED, .to = to, .from = from, .size = size});
}

void drx_sequence_barrier(drx_sequence *sequence)
{
    add(sequence, (command){.kind = BARRIER, .tag = DRX_UNTIMED});
}

void drx_sequence_loop(drx_sequence *sequence)
{
    sequence->loop = sequence->commands.count;
}

bool drx_sequence_can_loop(const drx_sequence *sequence)
{
    return !sequence->list->recording->for_engine;
}

/* Only an engine's buffer can fail this. */
static drx_status check_usage(const command *step)
{
    if (step->kind == INDIRECT)
        return drx_buffer_check_usage(step->from.buffer, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    if (step->kind != COPY)
        return DRX_OK;
    DRX_TRY(drx_buffer_check_usage(step->from.buffer, VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
    return drx_buffer_check_usage(step->to.buffer, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

static void emit(const drx_sequence *sequence, const command *step)
{
    drx_list *list = sequence->list;
    drx_recording *recording = list->recording;
    const drx_device_functions *vk = &list->device->vk;
    if (step->kind == BARRIER) {
        if (step[-1].kind == COPY)
            drx_recording_barrier(recording);
        else
            drx_recording_dispatch_barrier(recording);
        list->info.barriers++;
        return;
    }
    if (step->kind == COPY) {
        const VkBufferCopy region = {step->from.offset, step->to.offset, step->size};
        vk->CmdCopyBuffer(recording->open, step->from.buffer->handle, step->to.buffer->handle, 1,
                          &region);
        list->info.transfers++;
        return;
    }
    const drx_call *call = &sequence->calls.items[step->call];
    /* The validation layer sees whole bindings, and would take calls that share one for a race. */
    if (list->device->instance.messenger && step->kind == INDIRECT && step[-1].kind == INDIRECT)
        drx_recording_barrier(recording);
    if (recording->bound != call->pipeline)
        vk->CmdBindPipeline(recording->open, VK_PIPELINE_BIND_POINT_COMPUTE,
                            call->pipeline->handle);
    recording->bound = call->pipeline;
    drx_call_emit(recording, call);
    if (step->kind == INDIRECT)
        vk->CmdDispatchIndirect(recording->open, step->from.buffer->handle, step->from.offset);
    else
        vk->CmdDispatch(recording->open, 1, 1, 1);
    list->info.dispatches++;
}

static void emit_timestamp(drx_recording *recording, VkQueryPool times, uint32_t query)
{
    const drx_device_functions *vk = &recording->object.device->vk;
    vk->CmdResetQueryPool(recording->open, times, query, 1);
    drx_recording_barrier(recording);
    vk->CmdWriteTimestamp2(recording->open, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, times, query);
}

/* The barriers inside make the tracker forget the accesses, so it is told again at the end. */
static void emit_part(const drx_sequence *sequence, size_t first, size_t end, VkQueryPool times,
                      uint32_t query)
{
    drx_list *list = sequence->list;
    drx_list_order_indirect(list, sequence->accesses.items, sequence->accesses.count);
    for (size_t i = first; i < end; i++) {
        const command *step = &sequence->commands.items[i];
        if (step->tag != DRX_UNTIMED)
            emit_timestamp(list->recording, times, query++);
        emit(sequence, step);
        if (step->tag != DRX_UNTIMED)
            emit_timestamp(list->recording, times, query++);
    }
    for (size_t i = 0; i < sequence->accesses.count; i++)
        drx_tracker_note(&list->recording->tracker, &sequence->accesses.items[i]);
}

static drx_status prepare_times(const drx_sequence *sequence, drx_loop *loop)
{
    drx_device *device = sequence->list->device;
    for (size_t i = 0; i < sequence->commands.count; i++)
        if (sequence->commands.items[i].tag != DRX_UNTIMED)
            ++*(i < sequence->loop ? &loop->timed_before : &loop->timed_within);
    uint32_t count = loop->timed_before + loop->timed_within;
    if (!count)
        return DRX_OK;
    if (!device->adapter->timestamp_bits)
        return drx_fail(DRX_UNSUPPORTED, "device '%s' lacks timestamps",
                        device->adapter->info.name);
    loop->tags = drx_alloc(count, sizeof *loop->tags);
    if (!loop->tags)
        return drx_fail_memory();
    for (size_t i = 0, found = 0; found < count; i++)
        if (sequence->commands.items[i].tag != DRX_UNTIMED)
            loop->tags[found++] = sequence->commands.items[i].tag;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2 * count};
    drx_status status =
        drx_vk(device->vk.CreateQueryPool(device->handle, &info, NULL, &loop->times),
               "creating timestamps");
    if (status != DRX_OK)
        drx_free(loop->tags);
    return status;
}

/* The commands before the loop are recorded already, so a failure here spoils the list. */
static drx_status emit_loop(const drx_sequence *sequence, drx_loop *loop)
{
    drx_list *list = sequence->list;
    drx_recording *recording = list->recording;
    DRX_TRY(drx_recording_end(recording));
    loop->after = recording->segments.count;
    recording->broken = drx_list_prepare(list, sequence->accesses.items, sequence->accesses.count);
    DRX_TRY(recording->broken);
    emit_part(sequence, sequence->loop, sequence->commands.count, loop->times,
              2 * loop->timed_before);
    DRX_TRY(drx_recording_end(recording));
    loop->body = recording->segments.items[--recording->segments.count];
    return DRX_OK;
}

static drx_status prepare(drx_sequence *sequence, const drx_latch_use *use, drx_loop *loop)
{
    drx_list *list = sequence->list;
    drx_recording *recording = list->recording;
    if (sequence->failed || !DRX_RESERVE(recording->loops, 1) ||
        !DRX_RESERVE(recording->latches, 1))
        return drx_fail_memory();
    for (size_t i = 0; i < sequence->commands.count; i++)
        DRX_TRY(check_usage(&sequence->commands.items[i]));
    if (use->latch) {
        DRX_TRY(drx_engine_check_latches(recording, use, 1));
        DRX_TRY(drx_tracker_keep(&recording->tracker, (drx_object *)use->latch));
    }
    DRX_TRY(drx_list_prepare(list, sequence->accesses.items, sequence->accesses.count));
    /* For emit_loop(), so that only the driver can fail there. */
    if (!DRX_RESERVE(recording->segments, 4) || !DRX_RESERVE(recording->command_pools, 2))
        return drx_fail_memory();
    return prepare_times(sequence, loop);
}

drx_status drx_sequence_record(drx_sequence *sequence, drx_watcher *watcher, drx_latch *latch)
{
    drx_recording *recording = sequence->list->recording;
    const drx_latch_use use = {latch, false};
    drx_loop loop = {.watcher = watcher};
    drx_status status = prepare(sequence, &use, &loop);
    if (status != DRX_OK) {
        watcher->kind->destroy(watcher);
        return status;
    }
    watcher->earlier = recording->watchers;
    recording->watchers = watcher;
    if (latch)
        recording->latches.items[recording->latches.count++] = use;
    sequence->list->declared.count = 0;
    emit_part(sequence, 0, DRX_MIN(sequence->loop, sequence->commands.count), loop.times, 0);
    if (sequence->loop == SIZE_MAX)
        return DRX_OK;
    recording->loops.items[recording->loops.count] = loop;
    return emit_loop(sequence, &recording->loops.items[recording->loops.count++]);
}

drx_status drx_list_open_latch(drx_list *list, drx_latch *latch)
{
    drx_recording *recording = list->recording;
    const drx_latch_use use = {latch, true};
    if (recording->for_engine) { /* its submission is never seen here */
        drx_latches_open(&use, 1);
        return DRX_OK;
    }
    DRX_TRY(drx_tracker_keep(&recording->tracker, (drx_object *)latch));
    return DRX_PUSH(recording->latches, use) ? DRX_OK : drx_fail_memory();
}

drx_status drx_list_watchers(drx_list *list, drx_watcher **out)
{
    const drx_recording *recording = list->recording;
    *out = recording->for_engine ? recording->watchers : recording->submitted_watchers;
    return drx_queue_wait(list->device, recording->submission, list->device->timeout_ns);
}
