#include "job/values.h"

#include "formats/npy.h"
#include "job/job.h"

#include <stdlib.h>
#include <string.h>

static bool need_type(const struct node *node, const struct values *values)
{
    return values->type || node_fail(node, "the resource needs an initialValuesDataType");
}

static bool read_numbers(const struct node *node, struct values *values)
{
    uint8_t *bytes = pool_alloc(node_count(node), values->type->size);
    for (struct node_iterator item = {0}; node_next(node, &item);) {
        uint64_t bits = 0;
        if (!node_scalar(&item.node, values->type, &bits))
            return false;
        scalar_store(values->type, bytes + values->size, bits);
        values->size += values->type->size;
    }
    values->listed = bytes;
    return true;
}

/* A constant buffer's fields, packed with no padding. */
static bool read_fields(const struct node *node, struct values *values)
{
    uint8_t *bytes = pool_alloc(node_count(node), sizeof(uint64_t));
    for (struct node_iterator item = {0}; node_next(node, &item);) {
        if (!node_is(&item.node, json_type_object))
            return node_wrong(&item.node, "an object with a type and a value, as the resource has "
                                          "no initialValuesDataType");
        node_member(&item.node, "name"); /* for the reader of the job */
        struct node type_node = node_member(&item.node, "type");
        struct node value = node_member(&item.node, "value");

        const struct scalar_type *type = NULL;
        uint64_t bits = 0;
        if (!node_scalar_type(&type_node, &type))
            return false;
        if (!type)
            return node_wrong(&type_node, "a type with a size");
        if (!node_scalar(&value, type, &bits))
            return false;
        scalar_store(type, bytes + values->size, bits);
        values->size += type->size;
    }
    values->listed = bytes;
    return true;
}

static bool read_count(const struct node *node, struct values *values)
{
    struct node count_node = node_member(node, "valueCount");
    uint32_t count = 0;
    if (!need_type(node, values) || !node_u32(&count_node, &count))
        return false;
    values->size = (uint64_t)count * values->type->size;
    return true;
}

static bool sequence_wraps(const struct values *values)
{
    const struct scalar_type *type = values->type;
    if (type->kind == DRX_SCALAR_FLOAT || !values->delta || !values->size)
        return false;
    bool falls = scalar_to_double(type, values->delta) < 0;
    uint64_t limit = falls ? scalar_max(type) + 1 : scalar_max(type);
    uint64_t room = scalar_steps_between(type, values->start, limit);
    return values->size / type->size - 1 > room / scalar_steps_between(type, 0, values->delta);
}

static bool read_sequence(const struct node *node, const struct node *start, struct values *values)
{
    struct node delta = node_member(node, "valueDelta");
    values->kind = VALUES_SEQUENCE;
    if (!read_count(node, values) || !node_scalar(start, values->type, &values->start) ||
        !node_scalar(&delta, values->type, &values->delta))
        return false;
    if (sequence_wraps(values))
        warn(values->place, "the sequence leaves the range of %s and wraps around",
             values->type->name);
    return true;
}

static bool read_generator(const struct job *job, const struct node *node, struct values *values)
{
    struct node value = node_member(node, "value");
    struct node start = node_member(node, "valueStart");
    struct node path = node_member(node, "sourcePath");
    if (!!value.json + !!start.json + !!path.json != 1) {
        node_member(node, "valueCount");
        node_member(node, "valueDelta");
        node_warn_of_unknown_keys(node);
        return node_fail(node, "needs exactly one of value, valueStart and sourcePath");
    }
    if (path.json)
        return values_read_file(job, &path, values->type, values);
    if (start.json)
        return read_sequence(node, &start, values);
    values->kind = VALUES_CONSTANT;
    return read_count(node, values) && node_scalar(&value, values->type, &values->start);
}

bool values_read(const struct job *job, const struct node *node, const struct scalar_type *type,
                 struct values *out)
{
    *out = (struct values){.type = type, .place = node_place(node)};
    bool ok = false;
    if (node_is(node, json_type_array))
        ok = type ? read_numbers(node, out) : read_fields(node, out);
    else if (node_is(node, json_type_object))
        ok = read_generator(job, node, out);
    else
        ok = node_wrong(node, "an array, or an object with value, valueStart or sourcePath");
    return ok && (out->size || node_fail(node, "must hold at least one value"));
}

static bool describe_npy(FILE *file, struct values *values)
{
    struct npy_header header;
    if (!npy_read_header(values->place, values->path, file, values->file_size, &header))
        return false;
    if (values->type && values->type != header.type)
        return fail(values->place, "'%s' holds %s, where %s is needed", values->path,
                    header.type->name, values->type->name);
    values->type = header.type;
    values->size = header.data_size;
    values->file_offset = header.data_offset;
    values->big_endian = header.big_endian;
    values->rank = header.rank;
    values->shape = memcpy(pool_alloc(1, sizeof header.shape), header.shape, sizeof header.shape);
    return true;
}

static bool describe_raw(const struct node *path, struct values *values)
{
    if (!need_type(path, values))
        return false;
    values->size = values->file_size;
    if (values->size % values->type->size)
        return node_fail(path, "'%s' has %" PRIu64 " bytes, which is no whole number of %s values",
                         values->path, values->size, values->type->name);
    return true;
}

bool values_read_file(const struct job *job, const struct node *path,
                      const struct scalar_type *type, struct values *out)
{
    *out = (struct values){.kind = VALUES_FILE, .type = type, .place = node_place(path)};
    const char *written = NULL;
    if (!node_path(path, &written) || !job_check_data_file(path, written) ||
        !job_find_input(job, path, &out->path))
        return false;

    FILE *file = input_open(out->place, out->path, &out->file_size);
    if (!file)
        return false;
    bool ok =
        path_has_extension(out->path, ".npy") ? describe_npy(file, out) : describe_raw(path, out);
    fclose(file);
    return ok && (out->size || node_fail(path, "'%s' holds no values", out->path));
}

struct stream {
    const struct values *values;
    FILE *file;
    uint64_t next; /* the sequence's */
};

static void swap_bytes(uint8_t *data, size_t size, size_t value_size)
{
    for (uint8_t *value = data; value < data + size; value += value_size) {
        for (uint8_t *low = value, *high = value + value_size - 1; low < high; low++, high--) {
            uint8_t byte = *low;
            *low = *high;
            *high = byte;
        }
    }
}

static bool next_chunk(struct stream *stream, uint8_t *chunk, size_t size)
{
    const struct values *values = stream->values;
    const struct scalar_type *type = values->type;
    if (stream->file) {
        if (!input_read(values->place, values->path, stream->file, chunk, size))
            return false;
        if (values->big_endian)
            swap_bytes(chunk, size, type->size);
        return true;
    }
    for (size_t at = 0; at < size; at += type->size) {
        scalar_store(type, chunk + at, stream->next);
        if (values->kind == VALUES_SEQUENCE)
            stream->next = scalar_add(type, stream->next, values->delta);
    }
    return true;
}

static bool open_stream(struct stream *stream)
{
    const struct values *values = stream->values;
    if (values->kind != VALUES_FILE)
        return true;
    uint64_t size = 0;
    stream->file = input_open(values->place, values->path, &size);
    if (!stream->file)
        return false;
    if (size != values->file_size || fseek(stream->file, (long)values->file_offset, SEEK_SET) != 0)
        return fail(values->place, "'%s' changed after the job was read", values->path);
    return true;
}

bool values_stream(const struct values *values, chunk_sink *sink, void *user)
{
    struct stream stream = {.values = values, .next = values->start};
    uint8_t *chunk = allocated(malloc(min_u64(values->size, CHUNK_SIZE)));
    bool ok = open_stream(&stream);
    for (uint64_t offset = 0; ok && offset < values->size; offset += CHUNK_SIZE) {
        size_t size = min_u64(values->size - offset, CHUNK_SIZE);
        if (values->kind == VALUES_LISTED)
            memcpy(chunk, values->listed + offset, size);
        else if (values->kind != VALUES_CONSTANT || offset == 0)
            ok = next_chunk(&stream, chunk, size);
        ok = ok && sink(user, offset, chunk, size);
    }
    if (stream.file)
        fclose(stream.file);
    free(chunk);
    return ok;
}

static bool copy_chunk(void *user, uint64_t offset, const void *data, size_t size)
{
    memcpy((uint8_t *)user + offset, data, size);
    return true;
}

void *values_load(const struct values *values)
{
    void *all = allocated(malloc(values->size));
    if (values_stream(values, copy_chunk, all))
        return all;
    free(all);
    return NULL;
}
