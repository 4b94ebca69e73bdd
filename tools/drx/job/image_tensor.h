/* Image files in buffers: planes of floats from 0 to 1, one for each channel. */
#ifndef CLI_IMAGE_TENSOR_H
#define CLI_IMAGE_TENSOR_H

#include "job/job.h"

struct image_tensor {
    const struct scalar_type *type;
    uint32_t channels, height, width;
    uint64_t size; /* bytes */
};

/** Reads [1, channels, height, width], and checks that `type` can hold samples. */
bool image_tensor_read_shape(const struct node *node, const struct scalar_type *type,
                             struct image_tensor *out);

/** Whether a buffer's initialValues name an image file. */
bool image_tensor_is_named(const struct node *values);

/** Loads a resource's image, scaled to its resampleSize. */
bool image_tensor_read(const struct job *job, const struct node *resource,
                       const struct scalar_type *type, struct values *out);

bool image_tensor_write(const char *place, const char *path, drx_buffer *buffer,
                        const struct image_tensor *tensor);

#endif
