#include "job/image_tensor.h"

#include "formats/image.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 32768, RGBA = 4 };

bool image_tensor_read_shape(const struct node *node, const struct scalar_type *type,
                             struct image_tensor *out)
{
    static const char wanted[] =
        "[1, channels, height, width], with 1, 3 or 4 channels and sides from 1 to 32768";
    uint32_t *sizes = NULL;
    uint32_t rank = 0;
    if (node->json && !node_u32_array(node, &sizes, &rank))
        return false;
    if (rank != 4 || sizes[0] != 1 || (sizes[1] != 1 && sizes[1] != 3 && sizes[1] != RGBA) ||
        sizes[2] - 1 >= MAX_SIDE || sizes[3] - 1 >= MAX_SIDE)
        return node_wrong(node, wanted);
    if (!type || type->kind != DRX_SCALAR_FLOAT)
        return node_fail(node, "an image's values are floats, and initialValuesDataType is %s",
                         type ? type->name : "missing");
    *out = (struct image_tensor){type, sizes[1], sizes[2], sizes[3],
                                 (uint64_t)sizes[1] * sizes[2] * sizes[3] * type->size};
    return true;
}

bool image_tensor_is_named(const struct node *values)
{
    struct node path = node_member(values, "sourcePath");
    return node_is(&path, json_type_string) && path_is_image(json_object_get_string(path.json));
}

/* Keys' cubic with a = -1/2, which is 1 at 0 and 0 at every other whole distance. */
static double cubic(double distance)
{
    double x = fabs(distance);
    if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

/* Scales each row from `length` to `scaled` and transposes, so that twice scales both ways. The
 * filter widens as it shrinks, against aliasing. Frees `plane`. */
static float *scale_rows(float *plane, size_t rows, size_t length, size_t scaled)
{
    float *out = allocated(calloc(rows * scaled, sizeof *out));
    double step = (double)length / (double)scaled;
    double spread = fmax(step, 1);
    for (size_t x = 0; x < scaled; x++) {
        double centre = ((double)x + 0.5) * step - 0.5;
        size_t first = (size_t)fmax(ceil(centre - 2 * spread), 0);
        size_t last = (size_t)fmin(centre + 2 * spread, (double)length - 1);
        double total = 0;
        for (size_t at = first; at <= last; at++)
            total += cubic(((double)at - centre) / spread);
        for (size_t at = first; at <= last; at++) {
            float weight = (float)(cubic(((double)at - centre) / spread) / total);
            for (size_t row = 0; row < rows; row++)
                out[x * rows + row] += weight * plane[row * length + at];
        }
    }
    free(plane);
    return out;
}

/* Grey is Rec. 601's luma. */
static float sample(const float *pixel, uint32_t channel, uint32_t channels)
{
    return channels == 1 ? 0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2]
                         : pixel[channel];
}

static void fill_planes(const struct image *image, const float *pixels,
                        const struct image_tensor *tensor, uint8_t *out)
{
    size_t count = (size_t)image->width * image->height;
    for (uint32_t channel = 0; channel < tensor->channels; channel++) {
        float *plane = allocated(calloc(count, sizeof *plane));
        for (size_t i = 0; i < count; i++)
            plane[i] = sample(&pixels[RGBA * i], channel, tensor->channels);
        plane = scale_rows(plane, image->height, image->width, tensor->width);
        plane = scale_rows(plane, tensor->width, image->height, tensor->height);
        for (size_t i = 0; i < (size_t)tensor->width * tensor->height; i++) {
            double value = fminf(fmaxf(plane[i], 0), 1);
            scalar_store(tensor->type, out, scalar_from_double(tensor->type, value));
            out += tensor->type->size;
        }
        free(plane);
    }
}

bool image_tensor_read(const struct job *job, const struct node *resource,
                       const struct scalar_type *type, struct values *out)
{
    struct node values = node_member(resource, "initialValues");
    struct node source = node_member(&values, "sourcePath");
    struct node size = node_member(resource, "resampleSize");
    struct node mode = node_member(resource, "resampleMode");
    const char *mode_name = "scale";
    const char *path = NULL;
    struct image_tensor tensor;
    struct image image;
    if (!image_tensor_read_shape(&size, type, &tensor) ||
        (mode.json && !node_string(&mode, &mode_name)))
        return false;
    if (strcmp(mode_name, "scale") != 0)
        return node_wrong(&mode, "\"scale\"");
    if (!job_find_input(job, &source, &path) || !image_read(node_place(&source), path, &image))
        return false;

    uint8_t *planes = pool_alloc(tensor.size, 1);
    *out = (struct values){.kind = VALUES_LISTED,
                           .type = type,
                           .size = tensor.size,
                           .place = node_place(&source),
                           .listed = planes};
    const struct texel floats = {.type = scalar_type_named("FLOAT32"), .channels = RGBA};
    size_t count = (size_t)image.width * image.height;
    float *pixels = allocated(calloc(count, texel_size(&floats)));
    bool ok = texels_convert(out->place, count, &image.texel, image.pixels, &floats, pixels);
    if (ok)
        fill_planes(&image, pixels, &tensor, planes);
    free(pixels);
    free(image.pixels);
    return ok;
}

bool image_tensor_write(const char *place, const char *path, drx_buffer *buffer,
                        const struct image_tensor *tensor)
{
    size_t count = (size_t)tensor->width * tensor->height;
    uint8_t *planes = allocated(malloc(tensor->size));
    struct image image = {.width = tensor->width,
                          .height = tensor->height,
                          .texel = texel_of_image(tensor->channels, 1),
                          .pixels = allocated(calloc(count, tensor->channels))};
    bool ok = succeeded(place, drx_buffer_read(buffer, 0, planes, tensor->size));
    for (size_t i = 0; ok && i < count * tensor->channels; i++) {
        uint64_t bits = scalar_load(tensor->type, planes + i * tensor->type->size);
        double value = fmin(fmax(scalar_to_double(tensor->type, bits), 0), 1);
        image.pixels[i % count * tensor->channels + i / count] = (uint8_t)lround(value * UINT8_MAX);
    }
    ok = ok && image_write(place, path, &image);
    free(image.pixels);
    free(planes);
    return ok;
}
