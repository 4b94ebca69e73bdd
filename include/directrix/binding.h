/* Binding by name: the one way that kernels and operators get their resources. */
#ifndef DIRECTRIX_BINDING_H
#define DIRECTRIX_BINDING_H

#include "buffer.h"
#include "format.h"
#include "sampler.h"
#include "texture.h"

enum { DRX_BINDING_NULL = 1 << 0 /* binds nothing: reads give zero and writes are dropped */ };

/** Gives one resource a `buffer`, some `data`, a `texture`, a `sampler` or DRX_BINDING_NULL. */
typedef struct drx_binding {
    /* The name in the shader, or a register such as "t0" or "u1, space2". For an operator, the
     * field of its desc, such as "InputTensor"; in an array, "InputTensors[2]", or use `index`. */
    const char *name;
    drx_buffer *buffer;
    const void *data; /* `size` bytes for a resource that a kernel only reads; copied */
    uint64_t offset;  /* bytes into `buffer` */
    uint64_t size;    /* bytes; default: the rest of `buffer` */
    /* Default: a texture's own; for a typed buffer, 32 bits for each declared component. */
    drx_format format;
    uint32_t flags; /* DRX_BINDING_* */
    /* Holds the 32-bit counter of an append, consume or read-write structured buffer, as D3D's
     * counter resource does. Needed if the shader counts. It may be `buffer` itself. */
    drx_buffer *counter;
    uint64_t counter_offset; /* bytes; a multiple of 256 suits every device */
    drx_texture *texture;
    drx_sampler *sampler; /* alone, or with `texture` for GLSL's sampler2D and the like */
    /* The part of `texture` that the shader sees. A count's default is the rest, or as many as the
     * declaration allows: one mip if it is read-write, one slice or cube if it is no array. */
    uint32_t mip, mip_count;
    uint32_t slice, slice_count;
    uint32_t index;    /* the element, in an array of resources */
    uint32_t reserved; /* 0 */
} drx_binding;

#ifdef __cplusplus
namespace drx
{

/** A binding of a whole buffer. */
inline drx_binding bind(const char *name, drx_buffer *buffer)
{
    drx_binding result{};
    result.name = name;
    result.buffer = buffer;
    return result;
}

/** A binding of a whole texture. */
inline drx_binding bind(const char *name, drx_texture *texture)
{
    drx_binding result{};
    result.name = name;
    result.texture = texture;
    return result;
}

/** A binding of a sampler. */
inline drx_binding bind(const char *name, drx_sampler *sampler)
{
    drx_binding result{};
    result.name = name;
    result.sampler = sampler;
    return result;
}

/** A binding of `size` bytes, copied when the dispatch is recorded. */
inline drx_binding bind(const char *name, const void *data, uint64_t size)
{
    drx_binding result{};
    result.name = name;
    result.data = data;
    result.size = size;
    return result;
}

/** Points a desc at an array of bindings; C++'s DRX_BINDINGS. */
template <typename Desc, size_t Count>
void set_bindings(Desc &desc, const drx_binding (&all)[Count])
{
    desc.bindings = all;
    desc.binding_count = Count;
    desc.binding_stride = sizeof(drx_binding);
}

/* A temporary array would be gone before the desc is used. */
template <typename Desc, size_t Count>
void set_bindings(Desc &desc, const drx_binding (&&all)[Count]) = delete;

} // namespace drx
#else
/** Fills a desc's three binding fields: DRX_BINDINGS({"In", .buffer = a}, {"Out", .buffer = b}). */
#define DRX_BINDINGS(...)                                                                          \
    .bindings = (const drx_binding[]){__VA_ARGS__},                                                \
    .binding_count = sizeof((const drx_binding[]){__VA_ARGS__}) / sizeof(drx_binding),             \
    .binding_stride = sizeof(drx_binding)
#endif

#endif
