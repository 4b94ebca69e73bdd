#include "gpu/engine_list.h"

#include "gpu/engine_image.h"
#include "gpu/list.h"

#include <directrix/vulkan.h>

/* The engine's work may be of any stage. */
static void order_everything(const drx_recording *recording)
{
    const VkMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        .srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_2_HOST_BIT,
        .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
    };
    const VkDependencyInfo info = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                   .memoryBarrierCount = 1,
                                   .pMemoryBarriers = &barrier};
    recording->object.device->vk.CmdPipelineBarrier2(recording->open, &info);
}

void drx_engine_enter(drx_recording *recording)
{
    order_everything(recording);
    drx_tracker_barrier(&recording->tracker);
}

void drx_engine_leave(drx_recording *recording)
{
    drx_engine_images_leave(recording);
    order_everything(recording);
}

drx_status drx_engine_refuse(const drx_recording *recording, const char *what)
{
    if (recording->for_engine)
        return drx_fail(DRX_UNSUPPORTED,
                        "a list that records into an engine's command buffer cannot take %s, since "
                        "Directrix does not see it run; use a list of Directrix's own",
                        what);
    return DRX_OK;
}

drx_status drx_engine_check_latches(const drx_recording *recording, const drx_latch_use *uses,
                                    size_t count)
{
    if (!recording->for_engine)
        return DRX_OK;
    for (size_t i = 0; i < count; i++)
        if (uses[i].opens)
            return drx_engine_refuse(recording, "an operator's initialiser");
    return drx_latches_check(uses, count);
}

drx_status drx_vulkan_list_begin(drx_list *list, VkCommandBuffer commands)
{
    DRX_REQUIRE(list);
    DRX_REQUIRE(commands);
    DRX_TRY(drx_device_check(list->device));
    drx_recording *recording = list->recording;
    if (!list->device->instance.borrowed)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "only a list of a device from drx_vulkan_device_create() can record into "
                        "an engine's command buffer");
    if (recording->for_engine && recording->open)
        return drx_fail(DRX_INVALID_ARGUMENT, "the list is already recording into a command "
                                              "buffer; call drx_vulkan_list_end() first");
    if (recording->command_pools.count || recording->print_buffer)
        return drx_fail(DRX_INVALID_ARGUMENT, "the list holds commands of its own; reset it first");
    recording->for_engine = true;
    drx_recording_open(recording, commands);
    return DRX_OK;
}

drx_status drx_vulkan_list_end(drx_list *list)
{
    DRX_REQUIRE(list);
    drx_recording *recording = list->recording;
    if (!recording->for_engine || !recording->open)
        return drx_fail(DRX_INVALID_ARGUMENT, "the list is not recording into an engine's command "
                                              "buffer; call drx_vulkan_list_begin() first");
    DRX_TRY(drx_list_check_labels(list));
    drx_engine_leave(recording);
    recording->open = VK_NULL_HANDLE;
    return DRX_OK;
}
