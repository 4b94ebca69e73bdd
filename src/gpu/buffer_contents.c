/* Getting bytes into and out of buffers: directly where they are mapped, else through staging. */
#include "base/desc.h"
#include "gpu/buffer.h"
#include "gpu/list.h"

#include <string.h>

/* Two pieces are in flight at a time, so the CPU copies one while the GPU copies the other. */
enum { PIECE_BYTES = 8 << 20, PIECES = 2 };

static drx_status wait_for(drx_buffer *buffer, _Atomic uint64_t *submission)
{
    drx_device *device = buffer->object.device;
    return drx_queue_wait(device, atomic_load(submission), device->timeout_ns);
}

/* Submits a copy, or with no `from` a fill with zeros. */
static drx_status submit_transfer(drx_buffer *to, uint64_t to_offset, drx_buffer *from,
                                  uint64_t from_offset, uint64_t size)
{
    const drx_access accesses[] = {{to, to_offset, size, DRX_ACCESS_WRITE},
                                   {from, from_offset, size, DRX_ACCESS_READ}};
    drx_list *list;
    DRX_TRY(drx_list_create(to->object.device, &list));
    drx_status status = drx_list_prepare(list, accesses, from ? 2 : 1);
    if (status == DRX_OK) {
        if (from)
            drx_list_emit_copy(list, accesses);
        else
            drx_list_emit_fill(list, accesses, 0);
        status = drx_list_submit(list, NULL);
    }
    drx_list_release(list);
    return status;
}

typedef struct staging {
    drx_buffer *pieces[PIECES];
} staging;

static drx_status staging_open(staging *stage, drx_device *device, drx_heap heap, uint64_t size)
{
    for (uint64_t i = 0; i < PIECES && i * PIECE_BYTES < size; i++)
        DRX_TRY(drx_buffer_allocate(device, heap, DRX_MIN(size, PIECE_BYTES), "staging",
                                    &stage->pieces[i]));
    return DRX_OK;
}

static drx_buffer *staging_piece(const staging *stage, uint64_t position)
{
    return stage->pieces[position / PIECE_BYTES % PIECES];
}

static void staging_close(staging *stage)
{
    for (size_t i = 0; i < PIECES; i++)
        drx_object_release((drx_object *)stage->pieces[i]);
}

/* A write returns before its copy has run, so a stream of writes could pile up staging memory
 * without end. Each time it has taken this much, it waits for the batch before. */
enum { STAGING_BATCH_BYTES = 32 << 20 };

static drx_status limit_staging(drx_device *device, uint64_t size)
{
    if (atomic_fetch_add(&device->staged_bytes, size) < STAGING_BATCH_BYTES)
        return DRX_OK;
    atomic_store(&device->staged_bytes, size);
    uint64_t mark = atomic_exchange(&device->staging_mark, atomic_load(&device->queue.submitted));
    return drx_queue_settle(device, mark, device->timeout_ns);
}

static drx_status upload(staging *stage, drx_buffer *buffer, uint64_t offset, const char *data,
                         uint64_t size)
{
    DRX_TRY(drx_buffer_check_usage(buffer, VK_BUFFER_USAGE_TRANSFER_DST_BIT));
    DRX_TRY(limit_staging(buffer->object.device, size));
    DRX_TRY(staging_open(stage, buffer->object.device, DRX_HEAP_UPLOAD, size));
    for (uint64_t done = 0; done < size; done += PIECE_BYTES) {
        drx_buffer *piece = staging_piece(stage, done);
        uint64_t bytes = DRX_MIN(size - done, PIECE_BYTES);
        DRX_TRY(wait_for(piece, &piece->last_use));
        memcpy(piece->mapped, data + done, bytes);
        DRX_TRY(submit_transfer(buffer, offset + done, piece, 0, bytes));
    }
    return DRX_OK;
}

static drx_status download(staging *stage, drx_buffer *buffer, uint64_t offset, char *data,
                           uint64_t size)
{
    DRX_TRY(drx_buffer_check_usage(buffer, VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
    /* Time out before taking memory, or each retry would queue more behind the same work. */
    drx_device *device = buffer->object.device;
    if (device->timeout_ns != DRX_FOREVER)
        DRX_TRY(drx_device_wait(device, device->timeout_ns));
    DRX_TRY(staging_open(stage, device, DRX_HEAP_READBACK, size));
    uint64_t asked = 0;
    for (uint64_t done = 0; done < size; done += PIECE_BYTES) {
        for (; asked < size && asked - done < (uint64_t)PIECES * PIECE_BYTES; asked += PIECE_BYTES)
            DRX_TRY(submit_transfer(staging_piece(stage, asked), 0, buffer, offset + asked,
                                    DRX_MIN(size - asked, PIECE_BYTES)));
        drx_buffer *piece = staging_piece(stage, done);
        DRX_TRY(wait_for(piece, &piece->last_write));
        memcpy(data + done, piece->mapped, DRX_MIN(size - done, PIECE_BYTES));
    }
    return DRX_OK;
}

drx_status drx_buffer_write(drx_buffer *buffer, uint64_t offset, const void *data, uint64_t size)
{
    DRX_REQUIRE(buffer);
    DRX_TRY(drx_buffer_check_range(buffer, offset, size));
    if (!size)
        return DRX_OK;
    DRX_REQUIRE(data);
    staging stage = {0};
    drx_status status = buffer->mapped ? wait_for(buffer, &buffer->last_use)
                                       : upload(&stage, buffer, offset, data, size);
    staging_close(&stage);
    if (status != DRX_OK)
        return drx_annotate(status, "writing buffer '%s'", buffer->label);
    if (buffer->mapped)
        memcpy((char *)buffer->mapped + offset, data, size);
    return DRX_OK;
}

drx_status drx_buffer_read(drx_buffer *buffer, uint64_t offset, void *data, uint64_t size)
{
    DRX_REQUIRE(buffer);
    DRX_TRY(drx_buffer_check_range(buffer, offset, size));
    if (!size)
        return DRX_OK;
    DRX_REQUIRE(data);
    staging stage = {0};
    drx_status status = buffer->mapped ? wait_for(buffer, &buffer->last_write)
                                       : download(&stage, buffer, offset, data, size);
    staging_close(&stage);
    if (status != DRX_OK)
        return drx_annotate(status, "reading buffer '%s'", buffer->label);
    if (buffer->mapped)
        memcpy(data, (const char *)buffer->mapped + offset, size);
    return DRX_OK;
}

drx_status drx_buffer_map(drx_buffer *buffer, void **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(buffer);
    if (!buffer->mapped)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "buffer '%s' is in the device heap; only DRX_HEAP_UPLOAD and "
                        "DRX_HEAP_READBACK can be mapped",
                        buffer->label);
    DRX_TRY(wait_for(buffer, &buffer->last_use));
    *out = buffer->mapped;
    return DRX_OK;
}

static drx_status initialize(drx_buffer *buffer, const drx_buffer_desc *desc)
{
    if (desc->data)
        return drx_buffer_write(buffer, 0, desc->data, desc->size);
    if (desc->flags & DRX_BUFFER_UNINITIALIZED)
        return DRX_OK;
    if (!buffer->mapped)
        return submit_transfer(buffer, 0, NULL, 0, drx_round_up(desc->size, 4));
    memset(buffer->mapped, 0, desc->size);
    return DRX_OK;
}

static drx_status check_desc(const drx_buffer_desc *desc)
{
    DRX_TRY(drx_check_flags("flags", desc->flags, DRX_BUFFER_UNINITIALIZED));
    DRX_TRY(drx_check_flags("reserved", desc->reserved, 0));
    if (!desc->size)
        return drx_fail(DRX_INVALID_ARGUMENT, "size is 0; a buffer holds at least 1 byte");
    if ((unsigned)desc->heap > DRX_HEAP_READBACK)
        return drx_fail(DRX_INVALID_ARGUMENT, "heap %d is no drx_heap", (int)desc->heap);
    if (desc->data && (desc->flags & DRX_BUFFER_UNINITIALIZED))
        return drx_fail(DRX_INVALID_ARGUMENT, "give data or DRX_BUFFER_UNINITIALIZED, not both");
    return DRX_OK;
}

drx_status drx_buffer_create(drx_device *device, const drx_buffer_desc *desc, drx_buffer **out)
{
    DRX_REQUIRE(out);
    *out = NULL;
    DRX_REQUIRE(device);
    DRX_REQUIRE(desc);
    drx_buffer_desc wanted;
    DRX_TRY(DRX_DESC_READ(drx_buffer_desc, &wanted, desc));
    const char *label = wanted.label ? wanted.label : "unnamed";
    drx_status status = check_desc(&wanted);
    if (status != DRX_OK)
        return drx_annotate(status, "buffer '%s'", label);

    drx_buffer *buffer;
    DRX_TRY(drx_buffer_allocate(device, wanted.heap, wanted.size, label, &buffer));
    status = initialize(buffer, &wanted);
    if (status == DRX_OK)
        *out = drx_handle_open(&buffer->object);
    else
        drx_object_release(&buffer->object);
    return status;
}
