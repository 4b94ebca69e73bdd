/* "writeFile": saves a resource as .npy, as an image or as raw bytes. */
#include "common/watch.h"
#include "formats/image.h"
#include "formats/npy.h"
#include "job/image_tensor.h"

#include <stdlib.h>
#include <string.h>

struct write_state {
    struct contents contents;
    const char *path;
    uint64_t size; /* bytes of values */
    uint32_t rank; /* 0 for a raw file */
    uint64_t shape[NPY_MAX_RANK];
    struct image_tensor image; /* for a buffer that is written as one */
};

static bool read_shape(const struct node *node, struct write_state *write)
{
    const struct resource *resource = write->contents.resource;
    uint64_t value_size = resource->values.type->size;
    uint32_t *sizes = NULL;
    if (node->json && !node_u32_array(node, &sizes, &write->rank))
        return false;
    if (write->rank > NPY_MAX_RANK)
        return node_fail(node, "a .npy file has at most %d dimensions", NPY_MAX_RANK);
    if (!sizes || !write->rank) {
        write->rank = 1;
        write->shape[0] = resource->stated_size / value_size;
        write->size = write->shape[0] * value_size;
        return true;
    }

    write->size = value_size;
    for (uint32_t i = 0; i < write->rank; i++) {
        write->shape[i] = sizes[i];
        if (!sizes[i])
            return node_wrong(node, "sizes of at least 1");
        if (write->size > resource->size / sizes[i])
            return node_fail(node, "%s is more than the %" PRIu64 " values of '%s'",
                             json_text(node->json), resource->stated_size / value_size,
                             resource->name);
        write->size *= sizes[i];
    }
    if (write->size < resource->values.size)
        warn(node_place(node), "only the first %" PRIu64 " of %" PRIu64 " values are written",
             write->size / value_size, resource->values.size / value_size);
    return true;
}

/* A buffer becomes an image by its dimensions. */
static bool read_image_shape(const struct node *command, struct write_state *write)
{
    struct node dimensions = node_member(command, "dimensions");
    struct image_tensor *tensor = &write->image;
    if (!dimensions.json)
        return node_fail(&dimensions,
                         "image files such as '%s' take a texture, or in a job a buffer with "
                         "dimensions of [1, channels, height, width]",
                         json_object_get_string(node_member(command, "targetPath").json));
    if (!contents_need_type(&write->contents, command) ||
        !image_tensor_read_shape(&dimensions, write->contents.type, tensor))
        return false;
    if (tensor->channels == 4 && !path_has_extension(write->path, ".png"))
        return node_fail(&dimensions, "a JPEG file holds 1 or 3 channels, not 4");
    const struct resource *resource = write->contents.resource;
    return tensor->size <= resource->size ||
           node_fail(&dimensions, "%s is more than the %" PRIu64 " values of '%s'",
                     json_text(dimensions.json), resource->stated_size / tensor->type->size,
                     resource->name);
}

static bool read_write_file(const struct job *job, const struct node *node, struct command *self)
{
    struct write_state *write = self->state;
    const struct contents *contents = &write->contents;
    struct node target = node_member(node, "targetPath");
    if (!contents_read(job, node, &write->contents) || !node_path(&target, &write->path))
        return false;
    bool is_texture = contents->resource->kind == RESOURCE_TEXTURE;
    bool is_image = path_is_image(write->path);
    if (is_image ? !contents_need_image(contents, &target)
                 : !job_check_data_file(&target, write->path))
        return false;
    write->path = path_absolute(path_join(job->options.output_folder, write->path));
    write->size = is_texture ? contents->size : contents->resource->stated_size;
    if (job->path && path_same_file(write->path, job->path))
        return node_fail(&target, "'%s' is the job's own file", write->path);
    if (!output_check(node_place(&target), write->path))
        return false;
    if (is_image && !is_texture)
        return read_image_shape(node, write);
    if (!path_has_extension(write->path, ".npy"))
        return true;
    if (is_texture) {
        write->rank = contents->rank;
        memcpy(write->shape, contents->shape, sizeof contents->shape);
        return true;
    }

    struct node dimensions = node_member(node, "dimensions");
    return contents_need_type(contents, node) && read_shape(&dimensions, write);
}

static bool write_chunk(void *user, uint64_t offset, const void *data, size_t size)
{
    (void)offset;
    return output_write(user, data, size);
}

static bool write_values(const char *place, const struct write_state *write)
{
    struct output output;
    if (!output_open(place, write->path, &output))
        return false;
    bool complete = (!write->rank ||
                     npy_write_header(&output, write->contents.type, write->rank, write->shape)) &&
                    contents_stream(&write->contents, write->size, write_chunk, &output);
    return output_close(&output, complete);
}

/* Slices go one below the other. */
static bool write_image(const char *place, const struct write_state *write)
{
    const struct contents *contents = &write->contents;
    if (contents->resource->kind == RESOURCE_BUFFER)
        return image_tensor_write(place, write->path, contents->resource->buffer, &write->image);
    bool is_png = path_has_extension(write->path, ".png");
    uint32_t channels = contents->texel.channels;
    if (channels == 2 || (channels == 4 && !is_png))
        channels = 3;
    bool is_deep = is_png && contents->type->size > 1;
    struct image image = {.width = contents->extent[0],
                          .height = (uint32_t)(contents->texel_count / contents->extent[0]),
                          .texel = texel_of_image(channels, is_deep ? 2 : 1)};
    image.pixels = contents_load(contents, &image.texel);
    bool ok = image.pixels && image_write(place, write->path, &image);
    free(image.pixels);
    return ok;
}

static bool run(const struct job *job, const struct command *self)
{
    (void)job;
    const struct write_state *write = self->state;
    if (!(path_is_image(write->path) ? write_image : write_values)(self->place, write))
        return false;
    watch_note_written(write->path);
    printf("Resource '%s' written to '%s'\n", write->contents.resource->name, write->path);
    return true;
}

const struct command_type write_file_command = {
    .name = "writeFile",
    .state_size = sizeof(struct write_state),
    .read = read_write_file,
    .run = run,
};
