/* Turning a binding into the descriptor that a shader's resource needs. */
#ifndef DRX_GPU_DESCRIPTOR_H
#define DRX_GPU_DESCRIPTOR_H

#include "gpu/recording.h"

#include <directrix/binding.h>

typedef struct drx_bound {
    bool given;
    uint8_t skipped; /* elements between the start of `range` and that of the view */
    uint8_t filters_needed, filters_lacked; /* DRX_FILTERING_*, by its sampler and its texture */
    uint32_t resource;                      /* set with those */
    drx_access range;                       /* no buffer for a null binding */
    drx_descriptor as;
} drx_bound;

/* Checks a binding from drx_binding_read() against the shader's used resource `index`. */
drx_status drx_descriptor_make(drx_recording *recording, const drx_shader *shader, uint32_t index,
                               const drx_binding *binding, drx_bound *out);

/* Refuses a dispatch whose descriptors would filter a texture in a way that its format lacks. */
drx_status drx_descriptor_check_filters(const drx_shader *shader, const drx_bound *bound,
                                        size_t count);

#endif
