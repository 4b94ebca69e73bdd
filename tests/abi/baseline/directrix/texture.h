/* Written by make abi-baseline. Do not edit. */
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
    DRX_TEXTURE_TYPELESS = 1 << 0
};
typedef struct drx_texture_desc {
    uint32_t struct_size;
    uint32_t flags;
    drx_format format;
    drx_dimension dimension;
    uint32_t size[3];
    uint32_t mips;
    uint32_t slices;
    uint32_t reserved;
    const void *data;
    uint64_t data_size;
    const char *label;
} drx_texture_desc;
DRX_API drx_status drx_texture_create(drx_device *device, const drx_texture_desc *desc,
                                      drx_texture **out);
DRX_API void drx_texture_release(drx_texture *texture);
typedef struct drx_texture_info {
    drx_format format;
    drx_dimension dimension;
    uint32_t size[3];
    uint32_t mips, slices;
    uint64_t bytes;
} drx_texture_info;
DRX_API const drx_texture_info *drx_texture_get_info(const drx_texture *texture);
DRX_API uint64_t drx_texture_mip_bytes(const drx_texture *texture, uint32_t mip);
DRX_API drx_status drx_texture_write(drx_texture *texture, const void *data, uint64_t size);
DRX_API drx_status drx_texture_read(drx_texture *texture, void *data, uint64_t size);
typedef struct drx_region_desc {
    uint32_t struct_size;
    uint32_t mip;
    uint32_t slice, slice_count;
    uint32_t origin[3], size[3];
} drx_region_desc;
DRX_API drx_status drx_texture_write_region(drx_texture *texture, const drx_region_desc *region,
                                            const void *data, uint64_t size);
DRX_API drx_status drx_texture_read_region(drx_texture *texture, const drx_region_desc *region,
                                           void *data, uint64_t size);
typedef struct drx_clear_desc {
    uint32_t struct_size;
    uint32_t mip, mip_count;
    uint32_t slice, slice_count;
    float floats[4];
    uint32_t integers[4];
} drx_clear_desc;
DRX_API drx_status drx_list_clear_texture(struct drx_list *list, drx_texture *texture,
                                          const drx_clear_desc *desc);
DRX_API drx_status drx_list_copy_texture(struct drx_list *list, drx_texture *to,
                                         const drx_region_desc *to_region, drx_texture *from,
                                         const drx_region_desc *from_region);
DRX_API drx_status drx_list_copy_to_texture(struct drx_list *list, drx_texture *to,
                                            const drx_region_desc *region, drx_buffer *from,
                                            uint64_t offset, uint32_t row_pitch);
DRX_API drx_status drx_list_copy_from_texture(struct drx_list *list, drx_buffer *to,
                                              uint64_t offset, uint32_t row_pitch,
                                              drx_texture *from, const drx_region_desc *region);
#ifdef __cplusplus
}
#endif
#endif
