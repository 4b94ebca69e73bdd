/* What the layers above need of public handles and bindings. */
#ifndef DRX_GPU_HANDLES_H
#define DRX_GPU_HANDLES_H

#include "base/os.h"
#include "gpu/latch.h"
#include "gpu/matrix_units.h"

#include <directrix/list.h>

/* Another handle to the same object, for the public release call. */
drx_device *drx_device_share(drx_device *device);
drx_buffer *drx_buffer_share(drx_buffer *buffer);

/* DRX_DEVICE_LOST once any call has found it so. */
drx_status drx_device_check(const drx_device *device);

const drx_matrix_units *drx_device_matrices(const drx_device *device);

/* What a layer above keeps with a device. `data` starts as NULL, and is released with the device.
 */
typedef struct drx_attachment {
    drx_mutex mutex; /* guards the other two */
    void *data;
    void (*release)(void *data);
} drx_attachment;

drx_attachment *drx_device_tuning(drx_device *device);

drx_device *drx_buffer_device(const drx_buffer *buffer);
const char *drx_buffer_label(const drx_buffer *buffer);

/* A handle to the live buffer that holds `size` bytes at a GPU address, or DRX_INVALID_ARGUMENT. */
drx_status drx_buffer_at(drx_device *device, uint64_t address, uint64_t size, drx_buffer **out);

/* The latch that stands for `key` having prepared the buffer from `offset` on. It is made on first
 * use, as by drx_latch_create(), and lasts as long as the buffer. Other keys are its rivals. */
drx_status drx_buffer_latch(drx_buffer *buffer, uint64_t offset, uint64_t key, const char *name,
                            const char *rule, drx_latch **out);

drx_device *drx_list_device(const drx_list *list);

/* The resource that a binding's name means in the kernel's shader; NULL, with the error text, if
 * none. The push constants answer with a resource that has no name. `*member` is the constant in it
 * that the name means, or NULL for the whole. */
const drx_resource_info *drx_kernel_find(const drx_kernel *kernel, const drx_binding *binding,
                                         const drx_member_info **member);

/* The inverse of drx_buffer_as_dml(); NULL for NULL, and for a cast drx_buffer or a COM object. */
drx_buffer *drx_buffer_from_dml(struct ID3D12Resource *resource);

/* Copies entry `index` of a caller's array, whatever release it was built against, and checks
 * what needs no shader: it has a name and exactly one source, and its range lies in its buffer.
 * A size of 0 becomes the rest of the buffer. */
drx_status drx_binding_read(const drx_binding *bindings, uint32_t stride, uint32_t index,
                            drx_binding *out);

#endif
