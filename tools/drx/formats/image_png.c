#include "formats/image.h"

#include <png.h>

struct context {
    const char *place, *verb, *path;
};

static void on_error(png_structp png, png_const_charp message)
{
    const struct context *context = png_get_error_ptr(png);
    report(context->place, "cannot %s '%s' as PNG: %s", context->verb, context->path, message);
    png_longjmp(png, 1);
}

/* Warnings are about colour profiles and other chunks that leave the samples alone. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep data, size_t size)
{
    if (fread(data, 1, size, png_get_io_ptr(png)) != size)
        png_error(png, "it is cut short");
}

static bool decode(png_structp png, png_infop info, const struct context *context,
                   struct image *out)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    png_set_expand(png); /* palettes, a transparent colour, and grey below 8 bits */
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    out->width = png_get_image_width(png, info);
    out->height = png_get_image_height(png, info);
    out->texel = texel_of_image(png_get_channels(png, info), png_get_bit_depth(png, info) / 8U);
    if (!image_allocate(context->place, context->path, out))
        return false;
    for (int pass = 0; pass < passes; pass++) {
        for (uint32_t y = 0; y < out->height; y++)
            png_read_row(png, out->pixels + y * image_row_size(out), NULL);
    }
    png_read_end(png, NULL);
    return true;
}

bool image_read_png(const char *place, const char *path, FILE *file, struct image *out)
{
    struct context context = {place, "read", path};
    png_structp png =
        allocated(png_create_read_struct(PNG_LIBPNG_VER_STRING, &context, on_error, on_warning));
    png_infop info = allocated(png_create_info_struct(png));
    png_set_read_fn(png, file, read_bytes);
    bool ok = decode(png, info, &context, out);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    if (!output_write(png_get_io_ptr(png), data, size))
        png_longjmp(png, 1);
}

/* output_close() does it. libpng's own would take the output for a FILE. */
static void skip_flush(png_structp png)
{
    (void)png;
}

static bool encode(png_structp png, png_infop info, const struct image *image)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_IHDR(png, info, image->width, image->height, (int)(8 * image->texel.type->size),
                 colour_types[image->texel.channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (uint32_t y = 0; y < image->height; y++)
        png_write_row(png, image->pixels + y * image_row_size(image));
    png_write_end(png, NULL);
    return true;
}

bool image_write_png(struct output *output, const struct image *image)
{
    struct context context = {output->place, "write", output->path};
    png_structp png =
        allocated(png_create_write_struct(PNG_LIBPNG_VER_STRING, &context, on_error, on_warning));
    png_infop info = allocated(png_create_info_struct(png));
    png_set_write_fn(png, output, write_bytes, skip_flush);
    bool ok = encode(png, info, image);
    png_destroy_write_struct(&png, &info);
    return ok;
}
