/* DXC has no SPIR-V for a texture or typed buffer of 16-bit floats, so they are declared anew. */
#ifndef DRX_SHADER_HALF_TEXELS_H
#define DRX_SHADER_HALF_TEXELS_H

#include "base/text.h"

/* Appends preprocessed HLSL with Texture2D<float4> for Texture2D<half4>, and so on. The view's
 * format decides what is stored, so the texels are the same. Appends nothing if there are none. */
void drx_widen_half_texels(const char *source, drx_text *out);

#endif
