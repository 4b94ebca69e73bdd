/* Buffers as D3D12's structs name them: by GPU address. */
#include "gpu/buffer.h"
#include "gpu/handles.h"

typedef struct drx_mark {
    uint64_t offset, key;
    drx_latch *latch; /* a reference, and no handle */
} drx_mark;

void drx_buffer_enrol(drx_buffer *buffer)
{
    drx_device *device = buffer->object.device;
    drx_mutex_lock(&device->buffers_mutex);
    buffer->next = device->buffers;
    if (buffer->next)
        buffer->next->previous = buffer;
    device->buffers = buffer;
    drx_mutex_unlock(&device->buffers_mutex);
}

void drx_buffer_withdraw(drx_buffer *buffer)
{
    drx_device *device = buffer->object.device;
    drx_mutex_lock(&device->buffers_mutex);
    *(buffer->previous ? &buffer->previous->next : &device->buffers) = buffer->next;
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    drx_mutex_unlock(&device->buffers_mutex);
    for (size_t i = 0; i < buffer->marks.count; i++)
        drx_object_release((drx_object *)buffer->marks.items[i].latch);
    drx_free(buffer->marks.items);
}

/* A buffer whose last reference has gone stays listed for a moment. */
static bool retain_if_alive(drx_buffer *buffer)
{
    size_t count = atomic_load(&buffer->object.references);
    while (count && !atomic_compare_exchange_weak(&buffer->object.references, &count, count + 1))
        continue;
    return count != 0;
}

drx_status drx_buffer_at(drx_device *device, uint64_t address, uint64_t size, drx_buffer **out)
{
    drx_mutex_lock(&device->buffers_mutex);
    drx_buffer *buffer = device->buffers;
    while (buffer && !(address >= buffer->address &&
                       drx_range_fits(address - buffer->address, DRX_MAX(size, 1), buffer->size) &&
                       retain_if_alive(buffer)))
        buffer = buffer->next;
    drx_mutex_unlock(&device->buffers_mutex);
    if (!buffer)
        return drx_fail(DRX_INVALID_ARGUMENT,
                        "no live buffer of the device holds %" PRIu64
                        " bytes at address 0x%" PRIx64,
                        size, address);
    *out = drx_handle_open(&buffer->object);
    return DRX_OK;
}

static drx_status find_mark(drx_buffer *buffer, drx_mark *mark, const char *name, const char *rule)
{
    drx_latch *rival = NULL;
    for (size_t i = 0; i < buffer->marks.count; i++) {
        const drx_mark *other = &buffer->marks.items[i];
        if (other->offset == mark->offset && other->key == mark->key) {
            mark->latch = other->latch;
            return DRX_OK;
        }
        rival = other->offset == mark->offset ? other->latch : rival;
    }
    if (!DRX_RESERVE(buffer->marks, 1))
        return drx_fail_memory();
    DRX_TRY(drx_latch_create(buffer->object.device, name, rule, &mark->latch));
    if (rival)
        drx_latch_set_rival(mark->latch, rival);
    drx_object_retain((drx_object *)mark->latch);
    drx_latch_release(mark->latch);
    buffer->marks.items[buffer->marks.count++] = *mark;
    return DRX_OK;
}

drx_status drx_buffer_latch(drx_buffer *buffer, uint64_t offset, uint64_t key, const char *name,
                            const char *rule, drx_latch **out)
{
    drx_device *device = buffer->object.device;
    drx_mark mark = {.offset = offset, .key = key};
    drx_mutex_lock(&device->buffers_mutex);
    drx_status status = find_mark(buffer, &mark, name, rule);
    drx_mutex_unlock(&device->buffers_mutex);
    *out = mark.latch;
    return status;
}
