/* What every family's planner is given and fills. */
#ifndef DRX_ML_PLANNER_H
#define DRX_ML_PLANNER_H

#include "gpu/matrix_units.h"
#include "gpu/plan.h"
#include "ml/tensor.h"

#include <directrix/device.h>

typedef struct drx_planner {
    const drx_device_info *device;
    drx_matrix_units matrices;
    uint32_t flags;     /* DRX_OPERATOR_* */
    bool allows_halves; /* DML_EXECUTION_FLAG_ALLOW_HALF_PRECISION_COMPUTATION */
    const char *tuning; /* $DRX_TUNE, or NULL; see tuning.h */
    uint32_t temporary_slot;
    uint64_t temporary_bytes; /* taken so far */
    uint64_t spare_bytes;     /* if not 0, what it should keep to where speed allows */
    drx_plan plan;

    const struct drx_costs *costs; /* NULL for those shipped for the device; see tune/choice.h */
    struct drx_offer *taken;       /* if not NULL, receives each choice that is made from them */
} drx_planner;

/* Takes `size` bytes of the temporary buffer, aligned to 256. */
static inline drx_plan_range drx_planner_temporary(drx_planner *planner, uint64_t size,
                                                   uint32_t access)
{
    drx_plan_range range = {planner->temporary_slot, access, planner->temporary_bytes, size};
    planner->temporary_bytes += drx_round_up(size, 256);
    return range;
}

/* A packed tensor in the temporary buffer, with undefined contents. */
static inline drx_tensor drx_planner_tensor(drx_planner *planner, uint32_t data_type, uint32_t rank,
                                            const uint32_t *sizes)
{
    drx_tensor tensor = {.data_type = data_type, .slot = planner->temporary_slot};
    tensor = drx_tensor_view(&tensor, 0, rank, sizes, NULL);
    tensor.offset = drx_planner_temporary(planner, tensor.bytes, 0).offset;
    return tensor;
}

static inline drx_plan_range drx_tensor_range(const drx_tensor *tensor, uint32_t access)
{
    return (drx_plan_range){tensor->slot, access, tensor->offset, tensor->bytes};
}

#endif
