/* Textures: 1D, 2D and 3D grids of texels, with mips and slices.
 *
 * As bytes, texels are packed with no padding: by X, then Y, then Z, then slice. A BC format holds
 * rows of 4x4 blocks. A whole texture is in D3D's subresource order, which is also a DDS file's:
 * each mip of slice 0, then each mip of slice 1.
 */
#ifndef DIRECTRIX_TEXTURE_H
#define DIRECTRIX_TEXTURE_H

#include "buffer.h"
#include "format.h"
#include "reflection.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct drx_texture drx_texture;
struct drx_list;

#define DRX_ALL_MIPS UINT32_MAX

enum {
    /* A binding's `format` may be any of the same texel size, as with D3D's TYPELESS formats.
     * Without it, only the format's sRGB or linear twin. Some GPUs compress such a texture less. */
    DRX_TEXTURE_TYPELESS = 1 << 0
};

typedef struct drx_texture_desc {
    uint32_t struct_size;
    uint32_t flags;          /* DRX_TEXTURE_* */
    drx_format format;       /* required */
    drx_dimension dimension; /* default: 3D if size[2] is given, else 2D */
    uint32_t size[3];        /* texels; zero in Y or Z means 1 */
    uint32_t mips;           /* default 1; DRX_ALL_MIPS goes down to one texel */
    uint32_t slices;         /* default 1; a cube has 6 for each, as +X, -X, +Y, -Y, +Z, -Z */
    uint32_t reserved;       /* 0 */
    const void *data;        /* as for drx_texture_write(); all that it leaves out is zero */
    uint64_t data_size;      /* bytes */
    const char *label;       /* names the texture in errors */
} drx_texture_desc;

/** Any texture can be sampled, written and copied, as far as the device can with its format. */
DRX_API drx_status drx_texture_create(drx_device *device, const drx_texture_desc *desc,
                                      drx_texture **out);

/** Releases the handle. Lists and work in flight keep the texture until they are done with it. */
DRX_API void drx_texture_release(drx_texture *texture);

typedef struct drx_texture_info {
    drx_format format;
    drx_dimension dimension;
    uint32_t size[3]; /* of mip 0; each mip halves it, rounding down, to no less than 1 */
    uint32_t mips, slices;
    uint64_t bytes; /* of all mips and slices, packed */
} drx_texture_info;

/** Valid as long as the texture. */
DRX_API const drx_texture_info *drx_texture_get_info(const drx_texture *texture);

/** The packed bytes of one mip of one slice; 0 past the last mip. */
DRX_API uint64_t drx_texture_mip_bytes(const drx_texture *texture, uint32_t mip);

/**
 * Writes texels after all work submitted so far and before any submitted later. `size` is either
 * the whole texture's or that of mip 0 of every slice, and says which `data` holds.
 */
DRX_API drx_status drx_texture_write(drx_texture *texture, const void *data, uint64_t size);

/** Waits for the submitted work, then reads texels. `size` is as for drx_texture_write(). */
DRX_API drx_status drx_texture_read(drx_texture *texture, void *data, uint64_t size);

/** A box in one mip. Where a call takes one, NULL is all of mip 0 in every slice. */
typedef struct drx_region_desc {
    uint32_t struct_size;
    uint32_t mip;
    uint32_t slice, slice_count; /* default count: the rest */
    /* Texels; default size: the rest. With a BC format, a box has whole blocks, or ends at the
     * mip's edge. */
    uint32_t origin[3], size[3];
} drx_region_desc;

/** As drx_texture_write(), for a region, whose packed bytes `size` must equal. */
DRX_API drx_status drx_texture_write_region(drx_texture *texture, const drx_region_desc *region,
                                            const void *data, uint64_t size);

/** As drx_texture_read(), for a region, whose packed bytes `size` must equal. */
DRX_API drx_status drx_texture_read_region(drx_texture *texture, const drx_region_desc *region,
                                           void *data, uint64_t size);

typedef struct drx_clear_desc {
    uint32_t struct_size;
    uint32_t mip, mip_count;     /* default count: the rest */
    uint32_t slice, slice_count; /* likewise */
    /* Red, green, blue and alpha. As in D3D, a UINT or SINT format takes the low bits of
     * `integers`; any other converts `floats`, which are linear for sRGB. */
    float floats[4];
    uint32_t integers[4];
} drx_clear_desc;

/** Records a clear of whole mips and slices. NULL clears all to zero. Not for BC formats. */
DRX_API drx_status drx_list_clear_texture(struct drx_list *list, drx_texture *texture,
                                          const drx_clear_desc *desc);

/**
 * Records a copy of bits between formats with texels or blocks of one size. The size and slice
 * count of `to_region` default to the source's. The two regions must not overlap.
 */
DRX_API drx_status drx_list_copy_texture(struct drx_list *list, drx_texture *to,
                                         const drx_region_desc *to_region, drx_texture *from,
                                         const drx_region_desc *from_region);

/**
 * Records a copy from a buffer to a region. `offset` is a multiple of 4 and of the texel's
 * size. `row_pitch`, the bytes from row to row, is a multiple of the texel's size; 0 packs them.
 */
DRX_API drx_status drx_list_copy_to_texture(struct drx_list *list, drx_texture *to,
                                            const drx_region_desc *region, drx_buffer *from,
                                            uint64_t offset, uint32_t row_pitch);

/** Records the opposite of drx_list_copy_to_texture(), under the same rules. */
DRX_API drx_status drx_list_copy_from_texture(struct drx_list *list, drx_buffer *to,
                                              uint64_t offset, uint32_t row_pitch,
                                              drx_texture *from, const drx_region_desc *region);

#ifdef __cplusplus
}
#endif

#endif
