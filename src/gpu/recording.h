/* What a list has recorded, and the Vulkan objects behind it. The queue shares it while it runs,
 * so a list that is reset or released just lets go. */
#ifndef DRX_GPU_RECORDING_H
#define DRX_GPU_RECORDING_H

#include "gpu/latch.h"
#include "gpu/pipeline.h"
#include "gpu/tracker.h"

typedef struct drx_image_use {
    const struct drx_texture *texture; /* a wrapped one; the tracker keeps it */
    VkImageLayout layout;              /* after the commands so far */
} drx_image_use;

/* A segment that runs again and again, until its watcher is content. */
typedef struct drx_loop {
    size_t after; /* so many of the other segments */
    VkCommandBuffer body;
    drx_watcher *watcher;
    /* For timed commands: a timestamp before and after each, first those before the loop. */
    VkQueryPool times;
    uint32_t *tags;
    uint32_t timed_before, timed_within;
} drx_loop;

typedef struct drx_recording {
    drx_object object;
    drx_tracker tracker;
    DRX_ARRAY(drx_latch_use) latches; /* since the last submission */

    /* Each submission ends a segment, and submits it with all before it. */
    DRX_ARRAY(VkCommandPool) command_pools;
    uint32_t pool_commands; /* in the last pool, roughly */
    DRX_ARRAY(VkCommandBuffer) segments;
    DRX_ARRAY(drx_loop) loops;
    const _Atomic bool *cancelled;              /* the list's, while it is being submitted */
    drx_watcher *watchers, *submitted_watchers; /* the last of each */
    VkCommandBuffer open;                       /* the segment being recorded, if any */
    const drx_pipeline *bound;                  /* in `open` */
    bool indirect_unordered;                    /* the latest barrier was a direct one */
    bool for_engine;   /* the segments are an engine's command buffers, and not listed */
    drx_status broken; /* a segment failed to end, so the recording cannot be used */

    DRX_ARRAY(VkDescriptorPool) descriptor_pools;
    uint32_t sets_left, descriptors_left[DRX_DESCRIPTOR_TYPES]; /* in the last pool */
    DRX_ARRAY(VkBufferView) views;
    DRX_ARRAY(drx_image_use) images;
    VkSampler default_sampler; /* for null bindings; the tracker keeps it */

    drx_buffer *upload; /* the latest block for copied data; the tracker keeps them all */
    uint64_t upload_used;

    drx_buffer *print_buffer; /* see printout.h; the tracker keeps it */
    DRX_ARRAY(drx_print_site) print_sites;

    DRX_ARRAY(VkQueryPool) query_pools;
    uint32_t timestamps, submitted_timestamps;
    uint64_t submission; /* the latest one's number */
} drx_recording;

drx_status drx_recording_create(drx_device *device, drx_recording **out);

/* Starts a segment in a command buffer that is recording. */
void drx_recording_open(drx_recording *recording, VkCommandBuffer commands);

/* Makes sure that a segment is open. */
drx_status drx_recording_begin(drx_recording *recording);

/* Makes all that follows wait for all that came before. */
void drx_recording_barrier(drx_recording *recording);

/* The same, except that an indirect dispatch may still read its groups early. With NVIDIA's driver
 * a dispatch then takes half as long. */
void drx_recording_direct_barrier(drx_recording *recording);

/* A whole barrier where only dispatches come before and after. */
void drx_recording_dispatch_barrier(drx_recording *recording);

/* Ends the open segment, if there is one. */
drx_status drx_recording_end(drx_recording *recording);

/* Submits the segments, then `last` unless it is null. The queue keeps `owner`, which is the
 * recording or keeps it alive. It waits for each loop to end. */
drx_status drx_recording_submit(drx_recording *recording, VkCommandBuffer last, drx_object *owner);

/* For two timestamps that have been written. */
drx_status drx_time_between(drx_device *device, VkQueryPool from_pool, uint32_t from,
                            VkQueryPool to_pool, uint32_t to, double *seconds);

/* These three give things that last as long as the recording. */
drx_status drx_recording_descriptor_set(drx_recording *recording, const drx_pipeline *pipeline,
                                        VkDescriptorSet *out);
drx_status drx_recording_view(drx_recording *recording, const drx_access *range, VkFormat format,
                              bool writable, VkBufferView *out);

/* Copies `size` bytes to GPU-visible memory, aligned for any descriptor and followed by zeros up
 * to a multiple of 256. */
drx_status drx_recording_upload(drx_recording *recording, const void *data, uint64_t size,
                                drx_buffer **buffer, uint64_t *offset);

#endif
