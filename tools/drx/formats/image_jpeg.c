#include "formats/image.h"

#include <errno.h>
#include <jpeglib.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* After jpeglib.h, whose version decides how the messages are numbered. */
#include <jerror.h>

enum { QUALITY = 95, EXIF_MARKER = JPEG_APP0 + 1, ORIENTATION_TAG = 0x112, EXIF_ENTRY_SIZE = 12 };

struct errors {
    struct jpeg_error_mgr manager; /* first, as libjpeg points to it */
    jmp_buf jump;
    const char *place, *verb, *path;
};

static void on_error(j_common_ptr jpeg)
{
    int code = errno;
    struct errors *errors = (struct errors *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    errors->manager.format_message(jpeg, message);
    report(errors->place, "cannot %s '%s' as JPEG: %s", errors->verb, errors->path,
           jpeg->err->msg_code == JERR_FILE_WRITE ? strerror(code) : message);
    longjmp(errors->jump, 1);
}

/* After most warnings libjpeg makes up the pixels that it could not read. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR)
        on_error(jpeg);
}

static struct jpeg_error_mgr *errors_start(struct errors *errors)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = on_error;
    errors->manager.emit_message = on_message;
    return &errors->manager;
}

/* A number in Exif's TIFF data, whose first byte gives the byte order; 0 past the end. */
static uint32_t tiff_number(const uint8_t *tiff, size_t size, size_t at, size_t bytes)
{
    uint32_t number = 0;
    for (size_t i = 0; at + bytes <= size && i < bytes; i++)
        number = number << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    return number;
}

static uint32_t find_orientation(jpeg_saved_marker_ptr marker)
{
    static const char mark[] = "Exif\0";
    for (; marker; marker = marker->next) {
        if (marker->data_length < sizeof mark || memcmp(marker->data, mark, sizeof mark) != 0)
            continue;
        const uint8_t *tiff = marker->data + sizeof mark;
        size_t size = marker->data_length - sizeof mark;
        size_t directory = tiff_number(tiff, size, 4, 4);
        for (size_t i = 0; i < tiff_number(tiff, size, directory, 2); i++) {
            size_t entry = directory + 2 + i * EXIF_ENTRY_SIZE;
            if (tiff_number(tiff, size, entry, 2) == ORIENTATION_TAG)
                return tiff_number(tiff, size, entry + 8, 2);
        }
    }
    return 1;
}

/* Cameras store the sensor's rows, and say how a viewer must turn them. */
static void turn_upright(struct image *image, uint32_t orientation)
{
    if (orientation < 2 || orientation > 8)
        return;
    bool transposed = orientation >= 5;
    bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    struct image stored = *image;
    size_t size = texel_size(&image->texel);
    image->width = transposed ? stored.height : stored.width;
    image->height = transposed ? stored.width : stored.height;
    image->pixels = allocated(calloc(image->height, image_row_size(image)));
    for (size_t y = 0; y < stored.height; y++) {
        for (size_t x = 0; x < stored.width; x++) {
            size_t u = from_right ? stored.width - 1 - x : x;
            size_t v = from_bottom ? stored.height - 1 - y : y;
            size_t to = transposed ? u * image->width + v : v * image->width + u;
            memcpy(image->pixels + to * size, stored.pixels + (y * stored.width + x) * size, size);
        }
    }
    free(stored.pixels);
}

static bool decode(j_decompress_ptr jpeg, struct errors *errors, FILE *file, struct image *out)
{
    if (setjmp(errors->jump))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_save_markers(jpeg, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        return fail(errors->place, "'%s' is neither grey nor RGB; convert it to RGB", errors->path);

    uint32_t orientation = find_orientation(jpeg->marker_list);
    out->width = jpeg->image_width;
    out->height = jpeg->image_height;
    out->texel = texel_of_image((uint32_t)jpeg->num_components, 1);
    if (!image_allocate(errors->place, errors->path, out))
        return false;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < out->height) {
        JSAMPROW row = out->pixels + jpeg->output_scanline * image_row_size(out);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    turn_upright(out, orientation);
    return true;
}

bool image_read_jpeg(const char *place, const char *path, FILE *file, struct image *out)
{
    struct errors errors = {.place = place, .verb = "read", .path = path};
    struct jpeg_decompress_struct jpeg = {.err = errors_start(&errors)};
    bool ok = decode(&jpeg, &errors, file, out);
    jpeg_destroy_decompress(&jpeg);
    return ok;
}

static bool encode(j_compress_ptr jpeg, struct errors *errors, FILE *file,
                   const struct image *image)
{
    if (setjmp(errors->jump))
        return false;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, file);
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = (int)image->texel.channels;
    jpeg->in_color_space = image->texel.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1; /* full colour */
    jpeg_start_compress(jpeg, TRUE);
    while (jpeg->next_scanline < image->height) {
        JSAMPROW row = image->pixels + jpeg->next_scanline * image_row_size(image);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool image_write_jpeg(struct output *output, const struct image *image)
{
    struct errors errors = {.place = output->place, .verb = "write", .path = output->path};
    struct jpeg_compress_struct jpeg = {.err = errors_start(&errors)};
    bool ok = encode(&jpeg, &errors, output->file, image);
    jpeg_destroy_compress(&jpeg);
    return ok;
}
