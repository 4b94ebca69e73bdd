/* Timing a list's commands by the GPU's clock. */
#include "gpu/engine_list.h"
#include "gpu/list.h"

enum { POOL_QUERIES = 64 };

static drx_status add_pool(drx_recording *recording)
{
    drx_device *device = recording->object.device;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = POOL_QUERIES};
    if (!DRX_RESERVE(recording->query_pools, 1))
        return drx_fail_memory();
    VkQueryPool *pool = &recording->query_pools.items[recording->query_pools.count];
    DRX_TRY(drx_vk(device->vk.CreateQueryPool(device->handle, &info, NULL, pool),
                   "creating timestamps"));
    recording->query_pools.count++;
    device->vk.CmdResetQueryPool(recording->open, *pool, 0, POOL_QUERIES);
    return DRX_OK;
}

drx_status drx_list_timestamp(drx_list *list, uint32_t *out_index)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(out_index);
    drx_recording *recording = list->recording;
    DRX_TRY(drx_engine_refuse(recording, "timestamps"));
    if (!list->device->adapter->timestamp_bits)
        return drx_fail(DRX_UNSUPPORTED, "device '%s' lacks timestamps",
                        list->device->adapter->info.name);
    DRX_TRY(drx_recording_begin(recording));
    uint32_t index = recording->timestamps;
    if (index % POOL_QUERIES == 0)
        DRX_TRY(add_pool(recording));
    /* A timestamp alone would let later commands start early, and so seem short. */
    if (recording->tracker.pending)
        drx_recording_barrier(recording);
    list->device->vk.CmdWriteTimestamp2(recording->open, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                        recording->query_pools.items[index / POOL_QUERIES],
                                        index % POOL_QUERIES);
    *out_index = recording->timestamps++;
    return DRX_OK;
}

static drx_status read_ticks(drx_device *device, VkQueryPool pool, uint32_t query, uint64_t *ticks)
{
    VkResult result = device->vk.GetQueryPoolResults(device->handle, pool, query, 1, sizeof *ticks,
                                                     ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT);
    return drx_device_result(device, result, "reading a timestamp");
}

drx_status drx_time_between(drx_device *device, VkQueryPool from_pool, uint32_t from,
                            VkQueryPool to_pool, uint32_t to, double *seconds)
{
    uint64_t begin, end;
    DRX_TRY(read_ticks(device, from_pool, from, &begin));
    DRX_TRY(read_ticks(device, to_pool, to, &end));
    const drx_adapter *adapter = device->adapter;
    uint64_t ticks = (end - begin) & (UINT64_MAX >> (64 - adapter->timestamp_bits));
    *seconds = (double)ticks * (double)adapter->properties.limits.timestampPeriod * 1e-9;
    return DRX_OK;
}

drx_status drx_list_elapsed(drx_list *list, uint32_t from, uint32_t to, double *seconds)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(seconds);
    const drx_recording *recording = list->recording;
    if (from > to)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "timestamp %" PRIu32 " comes after %" PRIu32 "; give the earlier one first",
                        from, to);
    if (to >= recording->submitted_timestamps)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "timestamp %" PRIu32 " has not been submitted; the list's latest "
                        "submission has %" PRIu32,
                        to, recording->submitted_timestamps);
    DRX_TRY(drx_queue_wait(list->device, recording->submission, list->device->timeout_ns));
    const VkQueryPool *pools = recording->query_pools.items;
    return drx_time_between(list->device, pools[from / POOL_QUERIES], from % POOL_QUERIES,
                            pools[to / POOL_QUERIES], to % POOL_QUERIES, seconds);
}
