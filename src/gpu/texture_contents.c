/* Getting texels into and out of textures, through staging. */
#include "base/desc.h"
#include "gpu/list.h"
#include "gpu/texture_commands.h"

#include <string.h>

/* A multiple of 4 and of every texel's size. */
enum { PIECE_ALIGNMENT = 48 };

/* The caller's bytes are the pieces, packed: one region, or each mip of each slice. */
typedef struct transfer {
    drx_texture *texture;
    drx_region_desc region;
    bool whole;
    drx_list *list;
    drx_buffer *staging;
} transfer;

static uint32_t piece_count(const transfer *self)
{
    return self->whole ? self->texture->info.mips * self->texture->info.slices : 1;
}

static uint64_t piece(const transfer *self, uint32_t index, drx_region_desc *region)
{
    uint32_t mips = self->texture->info.mips;
    if (!self->whole) {
        *region = self->region;
        return drx_region_bytes(self->texture, region);
    }
    *region = (drx_region_desc){.struct_size = sizeof *region,
                                .mip = index % mips,
                                .slice = index / mips,
                                .slice_count = 1};
    return drx_texture_mip_bytes(self->texture, region->mip);
}

static drx_status plan_texture(transfer *self, uint64_t size)
{
    DRX_TRY(drx_region_read(self->texture, NULL, &self->region));
    uint64_t top = drx_region_bytes(self->texture, &self->region), all = self->texture->info.bytes;
    self->whole = size != top;
    if (size != top && top == all)
        return drx_fail(DRX_INVALID_ARGUMENT, "size %" PRIu64 " is not its %" PRIu64 " bytes", size,
                        all);
    if (size != top && size != all)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "size %" PRIu64 " is neither its %" PRIu64 " bytes nor mip 0's %" PRIu64,
                        size, all, top);
    return DRX_OK;
}

static drx_status plan_region(transfer *self, const drx_region_desc *region, uint64_t size)
{
    DRX_TRY(drx_region_read(self->texture, region, &self->region));
    uint64_t bytes = drx_region_bytes(self->texture, &self->region);
    if (size != bytes)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "size %" PRIu64 " is not the region's %" PRIu64 " bytes", size, bytes);
    return DRX_OK;
}

static drx_status open_staging(transfer *self, drx_heap heap)
{
    drx_device *device = self->texture->tracked.object.device;
    drx_region_desc region;
    uint64_t size = 0;
    for (uint32_t i = 0; i < piece_count(self); i++)
        size += drx_round_up(piece(self, i, &region), PIECE_ALIGNMENT);
    DRX_TRY(drx_buffer_allocate(device, heap, size, "staging", &self->staging));
    return drx_list_create(device, &self->list);
}

static drx_status finish(transfer *self, drx_status status, const char *action)
{
    drx_list_release(self->list);
    drx_object_release((drx_object *)self->staging);
    return status == DRX_OK
               ? DRX_OK
               : drx_annotate(status, "%s texture '%s'", action, self->texture->tracked.label);
}

/* NULL `data` is zeros. */
static drx_status upload(transfer *self, const char *data)
{
    /* Waiting for the write before keeps a stream of them from piling up staging memory. */
    drx_texture *texture = self->texture;
    drx_device *device = texture->tracked.object.device;
    DRX_TRY(drx_queue_settle(device, atomic_load(&texture->last_upload), device->timeout_ns));
    DRX_TRY(open_staging(self, DRX_HEAP_UPLOAD));
    uint64_t offset = 0, done = 0;
    for (uint32_t i = 0; i < piece_count(self); i++) {
        drx_region_desc region;
        uint64_t bytes = piece(self, i, &region);
        if (data)
            memcpy((char *)self->staging->mapped + offset, data + done, bytes);
        else
            memset((char *)self->staging->mapped + offset, 0, bytes);
        DRX_TRY(drx_list_copy_to_texture(self->list, texture, &region, self->staging, offset, 0));
        offset += drx_round_up(bytes, PIECE_ALIGNMENT);
        done += bytes;
    }
    DRX_TRY(drx_list_submit(self->list, NULL));
    if (data)
        atomic_store(&texture->last_upload, atomic_load(&self->staging->last_use));
    return DRX_OK;
}

static drx_status download(transfer *self, char *data)
{
    /* Time out before taking memory, or each retry would queue more behind the same work. */
    drx_device *device = self->texture->tracked.object.device;
    if (device->timeout_ns != DRX_FOREVER)
        DRX_TRY(drx_device_wait(device, device->timeout_ns));
    DRX_TRY(open_staging(self, DRX_HEAP_READBACK));
    drx_region_desc region;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < piece_count(self); i++) {
        uint64_t bytes = piece(self, i, &region);
        DRX_TRY(drx_list_copy_from_texture(self->list, self->staging, offset, 0, self->texture,
                                           &region));
        offset += drx_round_up(bytes, PIECE_ALIGNMENT);
    }
    DRX_TRY(drx_list_submit(self->list, NULL));
    DRX_TRY(drx_queue_wait(device, atomic_load(&self->staging->last_write), device->timeout_ns));
    const char *from = self->staging->mapped;
    for (uint32_t i = 0; i < piece_count(self); i++) {
        uint64_t bytes = piece(self, i, &region);
        memcpy(data, from, bytes);
        data += bytes;
        from += drx_round_up(bytes, PIECE_ALIGNMENT);
    }
    return DRX_OK;
}

drx_status drx_texture_write(drx_texture *texture, const void *data, uint64_t size)
{
    DRX_REQUIRE(texture);
    DRX_REQUIRE(data);
    transfer self = {.texture = texture};
    drx_status status = plan_texture(&self, size);
    return finish(&self, status == DRX_OK ? upload(&self, data) : status, "writing");
}

drx_status drx_texture_read(drx_texture *texture, void *data, uint64_t size)
{
    DRX_REQUIRE(texture);
    DRX_REQUIRE(data);
    transfer self = {.texture = texture};
    drx_status status = plan_texture(&self, size);
    return finish(&self, status == DRX_OK ? download(&self, data) : status, "reading");
}

drx_status drx_texture_write_region(drx_texture *texture, const drx_region_desc *region,
                                    const void *data, uint64_t size)
{
    DRX_REQUIRE(texture);
    DRX_REQUIRE(data);
    transfer self = {.texture = texture};
    drx_status status = plan_region(&self, region, size);
    return finish(&self, status == DRX_OK ? upload(&self, data) : status, "writing");
}

drx_status drx_texture_read_region(drx_texture *texture, const drx_region_desc *region, void *data,
                                   uint64_t size)
{
    DRX_REQUIRE(texture);
    DRX_REQUIRE(data);
    transfer self = {.texture = texture};
    drx_status status = plan_region(&self, region, size);
    return finish(&self, status == DRX_OK ? download(&self, data) : status, "reading");
}

/* Takes a new image out of the UNDEFINED layout. */
static drx_status start_image(transfer *self, bool clear)
{
    drx_texture *texture = self->texture;
    const drx_access all = {.buffer = &texture->tracked};
    DRX_TRY(drx_list_create(texture->tracked.object.device, &self->list));
    DRX_TRY(drx_list_prepare(self->list, &all, 1));
    drx_texture_emit_layout(texture, self->list->recording->open, VK_IMAGE_LAYOUT_UNDEFINED,
                            VK_IMAGE_LAYOUT_GENERAL);
    if (clear)
        DRX_TRY(drx_list_clear_texture(self->list, texture, NULL));
    return drx_list_submit(self->list, NULL);
}

static drx_status initialize(drx_texture *texture, const drx_texture_desc *desc)
{
    bool zeroed = desc->data_size != texture->info.bytes;
    bool compressed = texture->format->info.block > 1;
    transfer start = {.texture = texture}, zeros = {.texture = texture, .whole = true};
    DRX_TRY(finish(&start, start_image(&start, zeroed && !compressed), "creating"));
    if (zeroed && compressed)
        DRX_TRY(finish(&zeros, upload(&zeros, NULL), "creating"));
    return desc->data ? drx_texture_write(texture, desc->data, desc->data_size) : DRX_OK;
}

drx_status drx_texture_create(drx_device *device, const drx_texture_desc *desc, drx_texture **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(desc);
    DRX_TRY(drx_device_check(device));
    drx_texture_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_texture_desc, &wanted, desc));
    if (!wanted.data != !wanted.data_size)
        return drx_fail(DRX_INVALID_ARGUMENT, "texture '%s': give 'data' and 'data_size' together",
                        wanted.label ? wanted.label : "unnamed");
    drx_texture *texture;
    DRX_TRY(drx_texture_allocate(device, &wanted, &texture));
    drx_status status = initialize(texture, &wanted);
    if (status == DRX_OK)
        *out = drx_handle_open(&texture->tracked.object);
    else
        drx_object_release(&texture->tracked.object);
    return status;
}
