/* A resource that is a texture. An image or .npy file supplies the size and format it leaves out.
 */
#include "formats/image.h"
#include "job/job.h"

#include <stdlib.h>
#include <string.h>

/* Past any device's limits, and low enough that a size in bytes cannot overflow. */
enum { MAX_SIDE = 1 << 16, MAX_LAYERS = 1 << 12, CUBE_FACES = 6 };

struct reader {
    const struct node *node; /* "texture" */
    const drx_resource_info *declared;
    struct resource *resource;
    drx_texture_desc *desc;
};

static bool read_size(const struct reader *reader)
{
    struct node node = node_member(reader->node, "size");
    drx_texture_desc *desc = reader->desc;
    uint32_t *sizes = NULL;
    uint32_t count = 2;
    if (node.json && !node_u32_array(&node, &sizes, &count))
        return false;
    if (count < 1 || count > 3)
        return node_wrong(&node, "one to three numbers");
    if (!desc->dimension)
        desc->dimension = (drx_dimension)count;
    if (node.json && count > dimension_axes(desc->dimension))
        return node_wrong(
            &node, pool_format("at most %" PRIu32 " number(s)", dimension_axes(desc->dimension)));
    for (uint32_t i = 0; sizes && i < count; i++) {
        if (!sizes[i])
            return node_wrong(&node, "sizes of at least 1");
        desc->size[i] = sizes[i];
    }
    return true;
}

static bool read_desc(const struct reader *reader)
{
    drx_texture_desc *desc = reader->desc;
    struct node format = node_member(reader->node, "format");
    struct node cube_node = node_member(reader->node, "cube");
    struct node mips = node_member(reader->node, "mips");
    bool all_mips = strcmp(node_text(&mips), "all") == 0;
    bool cube = false;
    if (!node_object(reader->node) || (format.json && !node_format(&format, &desc->format)) ||
        (cube_node.json && !node_bool(&cube_node, &cube)) ||
        (!all_mips && !node_optional_u32(reader->node, "mips", &desc->mips)) ||
        !node_optional_u32(reader->node, "layers", &desc->slices))
        return false;
    if (all_mips)
        desc->mips = DRX_ALL_MIPS;
    if (cube)
        desc->dimension = DRX_DIMENSION_CUBE;
    if (reader->declared)
        desc->dimension = reader->declared->dimension;
    reader->resource->layered = desc->slices || desc->dimension == DRX_DIMENSION_CUBE ||
                                (reader->declared && reader->declared->layered);
    return read_size(reader);
}

/* Applies the defaults, once nothing else can supply a size or format. */
static bool finish_desc(const struct reader *reader)
{
    drx_texture_desc *desc = reader->desc;
    if (!desc->size[0] || !desc->format)
        return node_fail(reader->node, "needs a %s, unless an image or .npy file gives it",
                         desc->size[0] ? "format" : "size");
    uint32_t chain = 1;
    for (uint32_t i = 0; i < 3; i++) {
        desc->size[i] += !desc->size[i];
        if (desc->size[i] > MAX_SIDE)
            return node_fail(reader->node, "a side of %" PRIu32 " texels is over the limit of %d",
                             desc->size[i], MAX_SIDE);
        while (desc->size[i] >> chain)
            chain++;
    }
    if (!desc->slices)
        desc->slices = desc->dimension == DRX_DIMENSION_CUBE ? CUBE_FACES : 1;
    desc->mips = desc->mips == DRX_ALL_MIPS ? chain : desc->mips + !desc->mips;
    if (desc->mips > chain || desc->slices > MAX_LAYERS)
        return node_fail(reader->node, "may have at most %" PRIu32 " mips and %d layers", chain,
                         MAX_LAYERS);
    return true;
}

static bool is_integer(const struct texel *texel)
{
    return !texel->normalized && texel->type->kind != DRX_SCALAR_FLOAT;
}

/* The format that shows a file's texels to the shader without loss. */
static drx_format natural_format(const struct reader *reader, struct texel texel)
{
    const drx_resource_info *declared = reader->declared;
    drx_scalar_kind seen = declared ? declared->scalar : DRX_SCALAR_NONE;
    if (texel.grey && !(texel.channels == 1 && declared && declared->components == 1))
        texel.channels = 4;
    if (seen == DRX_SCALAR_FLOAT)
        texel.normalized = texel.type->kind != DRX_SCALAR_FLOAT && texel.type->size <= 2;
    else if (seen)
        texel.normalized = false;
    drx_scalar_kind kind = seen && !texel.normalized ? seen : texel.type->kind;
    if (kind != texel.type->kind || texel.type->size > 4)
        texel.type = scalar_type_of(kind, 4);
    return texel_format(&texel);
}

static bool convert(const struct reader *reader, struct texel from, const void *source)
{
    struct values *values = &reader->resource->values;
    struct texel to = texel_of_format(reader->desc->format);
    if (to.packed)
        return fail(values->place, "%s is packed, so it takes only its own bits, as %s values",
                    drx_format_name(reader->desc->format), to.type->name);
    /* Integers are levels for a normalized format, and numbers for an integer one. */
    if (is_integer(&to) || (to.normalized && from.type->kind != DRX_SCALAR_FLOAT))
        from.normalized = to.normalized;
    if (to.normalized && from.normalized && from.type->size > 2)
        return fail(values->place, "%s takes 8- or 16-bit levels or floats, not %s",
                    drx_format_name(reader->desc->format), from.type->name);

    uint64_t count = contents_of_mip(reader->resource, 0, 0).texel_count;
    uint8_t *texels = pool_alloc(count, texel_size(&to));
    *values = (struct values){
        .type = to.type, .size = count * texel_size(&to), .place = values->place, .listed = texels};
    return texels_convert(values->place, count, &from, source, &to, texels);
}

/* Slices lie one below the other. */
static bool take_image(const struct reader *reader, const char *path, const struct image *image)
{
    drx_texture_desc *desc = reader->desc;
    if (!desc->size[0]) {
        uint32_t slices = desc->dimension == DRX_DIMENSION_CUBE ? CUBE_FACES : 1;
        desc->size[0] = image->width;
        if (dimension_axes(desc->dimension) > 1)
            desc->size[1] = image->height / (desc->slices ? desc->slices : slices);
    }
    if (!desc->format)
        desc->format = natural_format(reader, image->texel);
    if (!finish_desc(reader))
        return false;
    uint64_t rows = (uint64_t)desc->size[1] * desc->size[2] * desc->slices;
    if (image->width != desc->size[0] || image->height != rows)
        return fail(reader->resource->values.place,
                    "'%s' is %" PRIu32 "x%" PRIu32 ", but the texture needs %" PRIu32 "x%" PRIu64,
                    path, image->width, image->height, desc->size[0], rows);
    return convert(reader, image->texel, image->pixels);
}

static bool read_image(const struct job *job, const struct reader *reader, const struct node *node)
{
    const char *path = NULL;
    struct image image;
    reader->resource->values.place = node_place(node);
    if (!job_find_input(job, node, &path) || !image_read(node_place(node), path, &image))
        return false;
    bool ok = take_image(reader, path, &image);
    free(image.pixels);
    return ok;
}

/* Fills in the sizes that are missing, and checks the others. */
static bool take_shape(const struct reader *reader, const struct values *array, uint32_t *channels)
{
    static const char *const axis_names[] = {"", "width", "height, width", "depth, height, width"};
    drx_texture_desc *desc = reader->desc;
    bool layered = reader->resource->layered;
    uint32_t rank = dimension_axes(desc->dimension) + layered;
    bool fits = array->rank == rank || (array->rank == rank + 1 && array->shape[rank] <= 4);
    for (uint32_t i = 0; fits && i < rank; i++) {
        uint32_t *size = layered && i == 0 ? &desc->slices : &desc->size[rank - 1 - i];
        if (!*size)
            *size = (uint32_t)min_u64(array->shape[i], UINT32_MAX);
        fits = *size == array->shape[i];
    }
    *channels = fits && array->rank > rank ? (uint32_t)array->shape[rank] : 1;
    if (fits)
        return true;

    const char *shape = "";
    for (uint32_t i = 0; i < array->rank; i++)
        shape = list_append(shape, pool_format("%" PRIu64, array->shape[i]));
    return fail(array->place,
                "'%s' has the shape (%s); it must be the texture's (%s%s), then up to 4 channels",
                array->path, shape, layered ? "layers, " : "",
                axis_names[dimension_axes(desc->dimension)]);
}

static bool read_array(const struct job *job, const struct reader *reader, const struct node *node)
{
    struct values *array = &reader->resource->values;
    struct texel texel = {0};
    if (!values_read_file(job, node, NULL, array) || !take_shape(reader, array, &texel.channels))
        return false;
    texel.type = array->type;
    if (!reader->desc->format)
        reader->desc->format = natural_format(reader, texel);
    void *source = finish_desc(reader) ? values_load(array) : NULL;
    bool ok = source && convert(reader, texel, source);
    free(source);
    return ok;
}

/* Values in the format's own type and order; the library checks that there are enough. */
static bool read_stored(const struct job *job, const struct reader *reader, const struct node *node)
{
    if (!finish_desc(reader))
        return false;
    const struct scalar_type *type = texel_of_format(reader->desc->format).type;
    return !node->json || values_read(job, node, type, &reader->resource->values);
}

bool texture_read(const struct job *job, const struct node *node, const drx_resource_info *declared,
                  struct resource *resource)
{
    struct node texture = node_member(node, "texture");
    struct node values = node_member(node, "initialValues");
    struct node source = node_member(&values, "sourcePath");
    const char *path = node_text(&source);
    resource->texture_desc = *DRX_DESC(drx_texture_desc, .label = resource->name);
    struct reader reader = {&texture, declared, resource, &resource->texture_desc};
    if (!read_desc(&reader))
        return false;
    if (path_is_image(path))
        return read_image(job, &reader, &source);
    drx_format format = reader.desc->format;
    if (path_has_extension(path, ".npy") && !(format && texel_of_format(format).packed))
        return read_array(job, &reader, &source);
    return read_stored(job, &reader, &values);
}

/* The texture comes first, so that no values are made or read that it could not hold. */
bool texture_create(drx_device *device, struct resource *resource)
{
    const struct values *values = &resource->values;
    if (!succeeded(resource->place,
                   drx_texture_create(device, &resource->texture_desc, &resource->texture)))
        return false;
    uint64_t room = drx_texture_get_info(resource->texture)->bytes;
    if (values->size > room)
        return fail(values->place, "has %" PRIu64 " bytes, but the texture holds %" PRIu64,
                    values->size, room);
    if (!values->size)
        return true;
    void *loaded = values->listed ? NULL : values_load(values);
    const void *data = loaded ? loaded : values->listed;
    bool ok = data &&
              succeeded(resource->place, drx_texture_write(resource->texture, data, values->size));
    free(loaded);
    return ok;
}
