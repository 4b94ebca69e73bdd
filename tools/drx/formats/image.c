#include "formats/image.h"

#include <stdlib.h>

enum { MAX_SIDE = 32768, PNG_FIRST_BYTE = 0x89, JPEG_FIRST_BYTE = 0xff };

bool path_is_image(const char *path)
{
    return path_has_extension(path, ".png") || path_has_extension(path, ".jpg") ||
           path_has_extension(path, ".jpeg");
}

size_t image_row_size(const struct image *image)
{
    return (size_t)image->width * texel_size(&image->texel);
}

bool image_allocate(const char *place, const char *path, struct image *image)
{
    if (image->width > MAX_SIDE || image->height > MAX_SIDE)
        return fail(place, "'%s' is %" PRIu32 "x%" PRIu32 "; a side may have at most %d pixels",
                    path, image->width, image->height, MAX_SIDE);
    image->pixels = calloc(image->height, image_row_size(image));
    return image->pixels ||
           fail(place, "'%s': out of memory for its %" PRIu32 "x%" PRIu32 " pixels", path,
                image->width, image->height);
}

bool image_read(const char *place, const char *path, struct image *out)
{
    *out = (struct image){0};
    uint64_t size = 0;
    FILE *file = input_open(place, path, &size);
    if (!file)
        return false;
    int first = ungetc(getc(file), file);
    bool ok = false;
    if (first == PNG_FIRST_BYTE)
        ok = image_read_png(place, path, file, out);
    else if (first == JPEG_FIRST_BYTE)
        ok = image_read_jpeg(place, path, file, out);
    else
        report(place, "'%s' is neither a PNG nor a JPEG file", path);
    fclose(file);
    if (!ok) {
        free(out->pixels);
        out->pixels = NULL;
    }
    return ok;
}

bool image_write(const char *place, const char *path, const struct image *image)
{
    struct output output;
    if (!output_open(place, path, &output))
        return false;
    bool complete = path_has_extension(path, ".png") ? image_write_png(&output, image)
                                                     : image_write_jpeg(&output, image);
    return output_close(&output, complete);
}
