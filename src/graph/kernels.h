/* The scheduler's own kernels. */
#ifndef DRX_GRAPH_KERNELS_H
#define DRX_GRAPH_KERNELS_H

#include "gpu/plan.h"

#include <directrix/device.h>

enum { DRX_KERNEL_PLAN, DRX_KERNEL_FEED, DRX_KERNEL_MEASURE };

/* Their push constants, as in graph_common.glsl. */
typedef struct drx_kernel_arguments {
    uint64_t memory, report;
    uint32_t fault, table, table_words, blocks, feed, shard_pitch;
    uint32_t launches, edges, entries;
    uint32_t subject, zero, unused;
} drx_kernel_arguments;

/* Adds the three to a plan, in that order. */
void drx_graph_kernels(const drx_device_info *device, uint32_t table_words, drx_plan *plan);

#endif
