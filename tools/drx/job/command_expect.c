/* "expect": fails the job unless a resource holds the given values. */
#include "formats/image.h"
#include "job/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MISMATCHES_SHOWN = 10 };

struct expect_state {
    struct contents contents;
    struct values expected;
    struct texel pixel;          /* where an image is expected, the terms of the comparison */
    const char *difference_path; /* for a texture */
    double absolute, relative;
    uint64_t ulp;
};

struct comparison {
    const struct expect_state *expect;
    uint8_t *actual;         /* one chunk of a buffer, or all of a texture */
    struct image difference; /* for a texture */
    uint64_t mismatches;
    const char *shown; /* a line for each of the first */
};

static bool read_tolerance(const struct node *command, const char *key, double *out)
{
    struct node node = node_member(command, key);
    if (!node.json)
        return true;
    bool is_number = node_is(&node, json_type_int) || node_is(&node, json_type_double);
    *out = json_object_get_double(node.json);
    return (is_number && isfinite(*out) && *out >= 0) || node_wrong(&node, "a number, 0 or more");
}

static bool read_image(const struct job *job, const struct node *node, struct expect_state *expect)
{
    const struct contents *contents = &expect->contents;
    const char *place = node_place(node);
    const char *path = NULL;
    struct image image;
    if (!contents_need_image(contents, node) || !job_find_input(job, node, &path) ||
        !image_read(place, path, &image))
        return false;

    uint64_t rows = contents->texel_count / contents->extent[0];
    expect->pixel = texel_of_image(contents->texel.channels, image.texel.type->size);
    expect->pixel.grey = false;
    uint8_t *bytes = pool_alloc(contents->texel_count, texel_size(&expect->pixel));
    expect->expected = (struct values){.type = image.texel.type,
                                       .size = contents->texel_count * texel_size(&expect->pixel),
                                       .place = place,
                                       .listed = bytes};
    bool ok = image.width == contents->extent[0] && image.height == rows;
    if (!ok)
        report(place, "'%s' is %" PRIu32 "x%" PRIu32 ", but '%s' is %" PRIu32 "x%" PRIu64, path,
               image.width, image.height, contents->resource->name, contents->extent[0], rows);
    ok = ok && texels_convert(place, contents->texel_count, &image.texel, image.pixels,
                              &expect->pixel, bytes);
    free(image.pixels);
    return ok;
}

static bool read_expected(const struct job *job, const struct node *node,
                          struct expect_state *expect)
{
    const struct contents *contents = &expect->contents;
    const struct resource *resource = contents->resource;
    const struct scalar_type *type = contents->type;
    struct node values = node_member(node, "values");
    struct node path = node_member(node, "sourcePath");
    if (values.json && path.json)
        return node_fail(node, "takes values or a sourcePath, not both");
    if (!values.json && !path.json)
        return node_wrong(&values, "given, or else a sourcePath");
    if (path.json && resource->kind == RESOURCE_TEXTURE && path_is_image(node_text(&path)))
        return read_image(job, &path, expect);
    if (path.json ? !values_read_file(job, &path, type, &expect->expected)
                  : !values_read(job, &values, type, &expect->expected))
        return false;

    uint64_t size = expect->expected.size;
    if (size != contents->size && size != resource->stated_size)
        return fail(expect->expected.place, "has %" PRIu64 " values, but '%s' has %" PRIu64,
                    size / type->size, resource->name, contents->size / type->size);
    return true;
}

static bool read_difference_path(const struct job *job, const struct node *command,
                                 struct expect_state *expect)
{
    if (expect->contents.resource->kind != RESOURCE_TEXTURE)
        return true;
    struct node node = node_member(command, "differencePath");
    char *name = pool_format("%s.diff.png", expect->contents.resource->name);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    const char *path = name;
    if (node.json && !node_path(&node, &path))
        return false;
    expect->difference_path = path_join(job->options.output_folder, path);
    return path_is_image(path) || node_wrong(&node, "the path of a .png or .jpg file");
}

static bool read_expect(const struct job *job, const struct node *node, struct command *self)
{
    struct expect_state *expect = self->state;
    struct node ulp = node_member(node, "ulp");
    return contents_read(job, node, &expect->contents) &&
           contents_need_type(&expect->contents, node) && read_expected(job, node, expect) &&
           read_difference_path(job, node, expect) &&
           read_tolerance(node, "absolute", &expect->absolute) &&
           read_tolerance(node, "relative", &expect->relative) &&
           (!ulp.json || node_u64(&ulp, &expect->ulp));
}

static bool is_close(const struct expect_state *expect, uint64_t actual_bits,
                     uint64_t expected_bits)
{
    const struct scalar_type *type = expect->expected.type;
    double actual = scalar_to_double(type, actual_bits);
    double expected = scalar_to_double(type, expected_bits);
    if (!isfinite(actual) || !isfinite(expected))
        return actual == expected || (isnan(actual) && isnan(expected));

    /* Large integers lose their low bits as doubles, so their difference comes from the bits. */
    uint64_t steps = scalar_steps_between(type, actual_bits, expected_bits);
    double difference = type->kind == DRX_SCALAR_FLOAT ? fabs(actual - expected) : (double)steps;
    return steps <= expect->ulp ||
           difference <= expect->absolute + expect->relative * fabs(expected);
}

/* "[7]" in a buffer; "(3, 1).g" in a texture, with a third number for Z or the slice. */
static const char *position_text(const struct contents *contents, uint64_t index)
{
    if (contents->resource->kind != RESOURCE_TEXTURE || contents->texel.packed)
        return pool_format("[%" PRIu64 "]", index);
    uint64_t texel = index / contents->texel.channels;
    uint64_t row = texel / contents->extent[0];
    bool is_flat = contents->texel_count == (uint64_t)contents->extent[0] * contents->extent[1];
    return pool_format("(%" PRIu64 ", %" PRIu64 "%s).%c", texel % contents->extent[0],
                       row % contents->extent[1],
                       is_flat ? "" : pool_format(", %" PRIu64, row / contents->extent[1]),
                       "rgba"[index % contents->texel.channels]);
}

static void note_mismatch(struct comparison *comparison, uint64_t index, uint64_t actual,
                          uint64_t expected)
{
    const struct contents *contents = &comparison->expect->contents;
    const struct scalar_type *type = comparison->expect->expected.type;
    if (comparison->difference.pixels)
        comparison->difference.pixels[index / contents->texel.channels] = UINT8_MAX;
    if (comparison->mismatches++ < MISMATCHES_SHOWN)
        comparison->shown = pool_format(
            "%s\n  %s is %s, expected %s", comparison->shown, position_text(contents, index),
            scalar_format(type, actual, true).text, scalar_format(type, expected, true).text);
}

static bool compare_chunk(void *user, uint64_t offset, const void *data, size_t size)
{
    struct comparison *comparison = user;
    const struct resource *resource = comparison->expect->contents.resource;
    const struct scalar_type *type = comparison->expect->expected.type;
    uint8_t *chunk = comparison->actual + (resource->buffer ? 0 : offset);
    if (resource->buffer &&
        !succeeded(resource->place, drx_buffer_read(resource->buffer, offset, chunk, size)))
        return false;
    if (memcmp(chunk, data, size) == 0)
        return true;

    for (size_t at = 0; at < size; at += type->size) {
        uint64_t actual = scalar_load(type, chunk + at);
        uint64_t expected = scalar_load(type, (const uint8_t *)data + at);
        if (!is_close(comparison->expect, actual, expected))
            note_mismatch(comparison, (offset + at) / type->size, actual, expected);
    }
    return true;
}

static bool start_comparison(struct comparison *comparison)
{
    const struct expect_state *expect = comparison->expect;
    const struct contents *contents = &expect->contents;
    if (contents->resource->buffer) {
        comparison->actual = allocated(malloc(min_u64(expect->expected.size, CHUNK_SIZE)));
        return true;
    }
    comparison->difference =
        (struct image){.width = contents->extent[0],
                       .height = (uint32_t)(contents->texel_count / contents->extent[0]),
                       .texel = texel_of_image(1, 1),
                       .pixels = allocated(calloc(contents->texel_count, 1))};
    comparison->actual = contents_load(contents, expect->pixel.type ? &expect->pixel : NULL);
    return comparison->actual != NULL;
}

static bool conclude(const char *place, const struct comparison *comparison)
{
    const struct expect_state *expect = comparison->expect;
    const char *name = expect->contents.resource->name;
    uint64_t count = expect->expected.size / expect->expected.type->size;
    if (!comparison->mismatches) {
        printf("Resource '%s' is as expected (%" PRIu64 " value%s)\n", name, count,
               count == 1 ? "" : "s");
        return true;
    }
    report(place, "'%s' differs in %" PRIu64 " of %" PRIu64 " values:%s%s", name,
           comparison->mismatches, count, comparison->shown,
           comparison->mismatches > MISMATCHES_SHOWN ? "\n  ..." : "");
    if (expect->difference_path &&
        image_write(place, expect->difference_path, &comparison->difference))
        report(place, "'%s' is white where they differ", expect->difference_path);
    return false;
}

static bool run(const struct job *job, const struct command *self)
{
    (void)job;
    const struct expect_state *expect = self->state;
    struct comparison comparison = {.expect = expect, .shown = ""};
    bool ok = start_comparison(&comparison) &&
              values_stream(&expect->expected, compare_chunk, &comparison) &&
              conclude(self->place, &comparison);
    free(comparison.actual);
    free(comparison.difference.pixels);
    return ok;
}

const struct command_type expect_command = {
    .name = "expect",
    .state_size = sizeof(struct expect_state),
    .read = read_expect,
    .run = run,
};
