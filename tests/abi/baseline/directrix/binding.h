/* Written by make abi-baseline. Do not edit. */
#ifndef DIRECTRIX_BINDING_H
#define DIRECTRIX_BINDING_H
#include "buffer.h"
#include "format.h"
#include "sampler.h"
#include "texture.h"
enum { DRX_BINDING_NULL = 1 << 0   };
typedef struct drx_binding {
    const char *name;
    drx_buffer *buffer;
    const void *data;
    uint64_t offset;
    uint64_t size;
    drx_format format;
    uint32_t flags;
    drx_buffer *counter;
    uint64_t counter_offset;
    drx_texture *texture;
    drx_sampler *sampler;
    uint32_t mip, mip_count;
    uint32_t slice, slice_count;
    uint32_t index;
    uint32_t reserved;
} drx_binding;
#ifdef __cplusplus
namespace drx
{
inline drx_binding bind(const char *name, drx_buffer *buffer)
{
    drx_binding result{};
    result.name = name;
    result.buffer = buffer;
    return result;
}
inline drx_binding bind(const char *name, drx_texture *texture)
{
    drx_binding result{};
    result.name = name;
    result.texture = texture;
    return result;
}
inline drx_binding bind(const char *name, drx_sampler *sampler)
{
    drx_binding result{};
    result.name = name;
    result.sampler = sampler;
    return result;
}
inline drx_binding bind(const char *name, const void *data, uint64_t size)
{
    drx_binding result{};
    result.name = name;
    result.data = data;
    result.size = size;
    return result;
}
template <typename Desc, size_t Count>
void set_bindings(Desc &desc, const drx_binding (&all)[Count])
{
    desc.bindings = all;
    desc.binding_count = Count;
    desc.binding_stride = sizeof(drx_binding);
}
template <typename Desc, size_t Count>
void set_bindings(Desc &desc, const drx_binding (&&all)[Count]) = delete;
}
#else
#define DRX_BINDINGS(...)                                                                          \
    .bindings = (const drx_binding[]){__VA_ARGS__},                                                \
    .binding_count = sizeof((const drx_binding[]){__VA_ARGS__}) / sizeof(drx_binding),             \
    .binding_stride = sizeof(drx_binding)
#endif
#endif
