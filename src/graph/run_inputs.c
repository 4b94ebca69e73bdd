/* Bringing a run's entry records to the GPU. */
#include "graph/run.h"

#include <directrix/d3d12_types.h>

static const drx_node *entry_node(const drx_run *run, uint32_t entry)
{
    const drx_topology *topology = run->schedule->topology;
    return &topology->nodes.items[topology->entries.items[entry]];
}

/* From the start of the first record to the end of the last. */
static uint64_t span_of(const drx_input *input, uint32_t record_size)
{
    return (input->count - 1) * input->stride + record_size;
}

static drx_status check_records(drx_run *run, const drx_input *input, const drx_node_info *node)
{
    if ((input->records != NULL) == (input->at.buffer != NULL))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "its records have %" PRIu32 " bytes, so give them, in one place",
                        node->record_size);
    if (input->stride && (input->stride < node->record_size || input->stride > UINT32_MAX ||
                          input->stride % node->record_alignment))
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "stride %" PRIu64 " must be at least the record's %" PRIu32
                        " bytes, a multiple of %" PRIu32 " and below 4 GiB",
                        input->stride, node->record_size, node->record_alignment);
    if (input->records)
        return DRX_OK;
    if (drx_slot_address(input->at) % node->record_alignment)
        return drx_fail(DRX_INVALID_ARGUMENT, "offset %" PRIu64 " must be a multiple of %" PRIu32,
                        input->at.offset, node->record_alignment);
    return drx_sequence_use(run->sequence, input->at, span_of(input, node->record_size),
                            DRX_ACCESS_READ);
}

drx_status drx_run_add_input(drx_run *run, drx_input input)
{
    size_t entries = run->schedule->topology->entries.count;
    if (input.entry >= entries)
        return drx_fail(DRX_INVALID_ARGUMENT, "EntrypointIndex %" PRIu32 " is past the %zu entries",
                        input.entry, entries);
    if (!input.count)
        return DRX_OK;
    const drx_node *node = entry_node(run, input.entry);
    if (input.count == 1 || !node->info.record_size)
        input.stride = node->info.record_size;
    drx_status status = node->info.record_size ? check_records(run, &input, &node->info) : DRX_OK;
    if (status != DRX_OK)
        return drx_annotate(status, "entry '%s'", drx_id_name(node->decl.id).text);
    uint64_t *records = &run->pools[node->info.index].entry_records;
    *records = DRX_MIN(*records + input.count, DRX_UNBOUNDED);
    return DRX_PUSH(run->inputs, input) ? DRX_OK : drx_fail_memory();
}

/* Moves records from host memory to a buffer, packed. */
static drx_status upload(const drx_run *run, drx_input *input)
{
    size_t size = entry_node(run, input->entry)->info.record_size;
    size_t count = input->stride ? input->count : 1;
    if (!size || !input->records)
        return DRX_OK;
    char *packed = input->stride > size ? drx_alloc(count, size) : NULL;
    if (input->stride > size && !packed)
        return drx_fail_memory();
    for (size_t i = 0; packed && i < count; i++)
        memcpy(packed + i * size, (const char *)input->records + i * input->stride, size);
    drx_status status = drx_sequence_upload(run->sequence, packed ? packed : input->records,
                                            count * size, &input->at);
    drx_free(packed);
    input->stride = DRX_MIN(input->stride, size);
    return status;
}

static bool can_copy(const drx_run *run, const drx_input *input)
{
    const drx_node *node = entry_node(run, input->entry);
    const drx_pool *pool = &run->pools[node->info.index];
    return input->stride == node->info.record_size && !pool->arrivals &&
           pool->entry_records <= pool->capacity;
}

static void copy_into_pool(const drx_run *run, const drx_input *input)
{
    const drx_node_info *node = &entry_node(run, input->entry)->info;
    uint32_t *fill =
        drx_run_table(run, DRX_TABLE_WORDS + (size_t)node->index * DRX_POOL_WORDS + DRX_POOL_FILL);
    uint64_t slot = (uint64_t)run->pools[node->index].first + *fill;
    if (node->record_size)
        drx_sequence_copy(run->sequence, drx_run_word(run, slot * node->record_size / 4), input->at,
                          span_of(input, node->record_size));
    *fill += input->count;
}

/* Uploads an array and puts its address in the table. */
static drx_status publish(const drx_run *run, size_t word, const void *data, size_t size)
{
    drx_slot at;
    DRX_TRY(drx_sequence_upload(run->sequence, data, size, &at));
    drx_run_set_pair(run, word, drx_slot_address(at));
    return DRX_OK;
}

/* The planner reads records from these buffers alone. */
static drx_status publish_ranges(drx_run *run)
{
    size_t declared = 0, count = 0;
    while (drx_sequence_declared(run->sequence, declared))
        declared++;
    uint64_t (*ranges)[2] =
        drx_arena_alloc(&run->arena, 1 + declared + run->inputs.count, sizeof *ranges);
    if (!ranges)
        return drx_fail_memory();
    for (size_t i = 0; i <= declared + run->inputs.count; i++) {
        drx_buffer *buffer = run->gpu_input.buffer;
        if (i < declared)
            buffer = drx_sequence_declared(run->sequence, i);
        else if (i > declared)
            buffer = run->inputs.items[i - declared - 1].at.buffer;
        uint64_t start = drx_buffer_address(buffer), end = start + drx_buffer_size(buffer);
        if (buffer && (!count || ranges[count - 1][0] != start || ranges[count - 1][1] != end)) {
            ranges[count][0] = start;
            ranges[count++][1] = end;
        }
    }
    *drx_run_table(run, DRX_TABLE_RANGE_COUNT) = (uint32_t)count;
    return count ? publish(run, DRX_TABLE_RANGES, ranges, count * sizeof *ranges) : DRX_OK;
}

static drx_status publish_inputs(drx_run *run)
{
    size_t count = run->inputs.count;
    D3D12_NODE_GPU_INPUT *all = drx_arena_alloc(&run->arena, count, sizeof *all);
    if (!all)
        return drx_fail_memory();
    for (size_t i = 0; i < count; i++) {
        const drx_input *input = &run->inputs.items[i];
        all[i] = (D3D12_NODE_GPU_INPUT){
            input->entry, input->count, {drx_slot_address(input->at), input->stride}};
    }
    *drx_run_table(run, DRX_TABLE_INPUT_COUNT) = (uint32_t)count;
    drx_run_set_pair(run, DRX_TABLE_INPUT_STRIDE, sizeof *all);
    return publish(run, DRX_TABLE_INPUTS, all, count * sizeof *all);
}

drx_status drx_run_send_inputs(drx_run *run, bool *direct)
{
    *direct = !run->gpu_input.buffer;
    for (size_t i = 0; i < run->inputs.count; i++) {
        DRX_TRY(upload(run, &run->inputs.items[i]));
        *direct &= can_copy(run, &run->inputs.items[i]);
    }
    for (size_t i = 0; *direct && i < run->inputs.count; i++)
        copy_into_pool(run, &run->inputs.items[i]);
    if (*direct)
        return DRX_OK;
    DRX_TRY(publish_ranges(run));
    if (!run->gpu_input.buffer)
        return publish_inputs(run);
    drx_run_set_pair(run, run->multi_node ? DRX_TABLE_MULTI : DRX_TABLE_INPUTS,
                     drx_slot_address(run->gpu_input));
    *drx_run_table(run, DRX_TABLE_INPUT_COUNT) = !run->multi_node;
    return DRX_OK;
}
