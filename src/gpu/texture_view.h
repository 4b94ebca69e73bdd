/* The view of a texture that a shader's declaration and a binding ask for. */
#ifndef DRX_GPU_TEXTURE_VIEW_H
#define DRX_GPU_TEXTURE_VIEW_H

#include "gpu/descriptor.h"
#include "gpu/texture.h"

/* For the shader's texture `index`. The view lasts as long as the binding's texture. */
drx_status drx_texture_view(const drx_device *device, const drx_shader *shader, uint32_t index,
                            const drx_binding *binding, drx_bound *out);

#endif
