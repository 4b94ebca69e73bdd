/* What the layers above need of a shader beyond the public API. */
#ifndef DRX_SHADER_SHADER_H
#define DRX_SHADER_SHADER_H

#include <directrix/shader.h>

/* drx_shader_compile() for a caller that makes its own requests. `flags` are the desc's. It leaves
 * the warnings for the caller to log. */
struct drx_request;
drx_status drx_shader_compile_request(const struct drx_request *request, uint32_t flags,
                                      drx_shader **out);

/* Another reference, for drx_shader_release(). Shaders never change, so this is thread-safe. */
drx_shader *drx_shader_share(const drx_shader *shader);

/* A reference to the form of a compute shader that a kernel runs, in which each resource is in set
 * 0 at the binding that is its index. It has code and reflection only. Other shaders are refused.
 */
drx_status drx_shader_kernel_form(const drx_shader *shader, drx_shader **out);

/* Replaces a kernel form by a copy in `arena`, which takes over its reference, with other code and
 * the sizes that `reflection` found in that code. Refuses code whose buffers changed in size. */
struct drx_arena;
struct drx_reflection;
drx_status drx_shader_vary(drx_shader **shader, const void *code, size_t size,
                           const struct drx_reflection *reflection, struct drx_arena *arena);

/* The shader that a kernel form belongs to, which is the one that users see. */
const drx_shader *drx_shader_origin(const drx_shader *shader);

/* The SpvCapability values that the code declares, by index; false past the end. */
bool drx_shader_capability(const drx_shader *shader, uint32_t index, uint32_t *capability);

/* The SpvImageFormat that a typed buffer's or texture's code insists on, as atomics need it to;
 * SpvImageFormatUnknown where any format may be bound. */
uint32_t drx_shader_image_format(const drx_shader *shader, uint32_t resource);

/* Whether a sampler gathers integers, and its filter decides nothing. */
bool drx_shader_wants_point_filter(const drx_shader *shader, uint32_t resource);

/* A texture shares a bit with each sampler that filters it. Arrays have no bits. */
uint64_t drx_shader_filterings(const drx_shader *shader, uint32_t resource);

/* Whether the resource `counter` is the counter of `buffer`. Both must exist. */
bool drx_shader_counts(const drx_shader *shader, uint32_t counter, uint32_t buffer);

/* Whether the entry point uses a texture or sampler in SampleCmp() or its like. */
bool drx_shader_compares(const drx_shader *shader, uint32_t resource);

#endif
