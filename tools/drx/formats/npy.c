#include "formats/npy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = 6, VERSION_SIZE = 2, MAX_TEXT_SIZE = 1 << 20, DATA_ALIGNMENT = 64 };

static const char kind_letters[] = {
    [DRX_SCALAR_FLOAT] = 'f', [DRX_SCALAR_INT] = 'i', [DRX_SCALAR_UINT] = 'u'};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

/* The header is a Python dict with three keys. Gives where the value of one starts, or "". */
static const char *find_value(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    if (!found || !is_quote(found[strlen(key)]))
        return "";
    const char *colon = skip_spaces(found + strlen(key) + 1);
    return *colon == ':' ? skip_spaces(colon + 1) : "";
}

/* Takes a quoted type such as '<f4'. */
static bool parse_type(const char *text, struct npy_header *header)
{
    if (!is_quote(*text++))
        return false;
    header->big_endian = *text == '>';
    text += strspn(text, "<>|=");
    if (!text[0] || !isdigit((unsigned char)text[1]) || !is_quote(text[2]))
        return false;

    for (drx_scalar_kind kind = DRX_SCALAR_FLOAT; kind <= DRX_SCALAR_UINT; kind++) {
        if (kind_letters[kind] == text[0] || (kind == DRX_SCALAR_UINT && text[0] == 'b'))
            header->type = scalar_type_of(kind, (uint32_t)(text[1] - '0'));
    }
    return header->type != NULL;
}

/* Takes a tuple such as (), (6,) or Python 2's (2L, 3L). */
static bool parse_shape(const char *text, struct npy_header *header)
{
    if (*text != '(')
        return false;
    for (text = skip_spaces(text + 1); *text != ')'; text = skip_spaces(text + (*text == ','))) {
        if (!isdigit((unsigned char)*text) || header->rank == NPY_MAX_RANK)
            return false;
        char *end = NULL;
        header->shape[header->rank++] = strtoull(text, &end, 10);
        text = skip_spaces(end + (*end == 'L'));
    }
    return true;
}

static bool parse_text(const char *place, const char *path, const char *text,
                       struct npy_header *header)
{
    const char *type = find_value(text, "descr");
    const char *order = find_value(text, "fortran_order");
    if (!*type || (*order != 'T' && *order != 'F') ||
        !parse_shape(find_value(text, "shape"), header))
        return fail(place, "'%s' has a damaged .npy header", path);
    if (!parse_type(type, header))
        return fail(
            place, "'%s' holds %s; only bool, integers and float16, 32 and 64 are read", path,
            *type == '[' ? "records" : pool_format("dtype %.*s", (int)strcspn(type, ",}"), type));

    uint32_t long_axes = 0;
    header->data_size = header->type->size;
    for (uint32_t i = 0; i < header->rank; i++) {
        long_axes += header->shape[i] > 1;
        if (__builtin_mul_overflow(header->data_size, header->shape[i], &header->data_size))
            return fail(place, "'%s' has a damaged .npy header: its shape is too large", path);
    }
    if (*order == 'T' && long_axes > 1)
        return fail(place, "'%s' is in Fortran order; save numpy.ascontiguousarray(array) instead",
                    path);
    return true;
}

bool npy_read_header(const char *place, const char *path, FILE *file, uint64_t file_size,
                     struct npy_header *header)
{
    *header = (struct npy_header){0};
    uint8_t start[MAGIC_SIZE + VERSION_SIZE];
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return fail(place, "'%s' is not a .npy file: it does not start with NumPy's mark", path);
    unsigned version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return fail(place, "'%s' is .npy version %u; versions 1 to 3 are read", path, version);

    uint32_t text_size = 0;
    size_t length_size = version == 1 ? 2 : 4;
    if (!input_read(place, path, file, &text_size, length_size))
        return false;
    if (text_size > MAX_TEXT_SIZE)
        return fail(place, "'%s' has a .npy header of %" PRIu32 " bytes, and the limit is %d", path,
                    text_size, MAX_TEXT_SIZE);
    char *text = pool_alloc((size_t)text_size + 1, 1);
    if (!input_read(place, path, file, text, text_size) || !parse_text(place, path, text, header))
        return false;

    header->data_offset = sizeof start + length_size + text_size;
    uint64_t left = file_size - min_u64(file_size, header->data_offset);
    if (header->data_size > left)
        return fail(place,
                    "'%s' is cut short: its shape needs %" PRIu64 " bytes of values, and it has "
                    "%" PRIu64,
                    path, header->data_size, left);
    return true;
}

bool npy_write_header(struct output *output, const struct scalar_type *type, uint32_t rank,
                      const uint64_t *shape)
{
    const char *sizes = "";
    for (uint32_t i = 0; i < rank; i++)
        sizes = list_append(sizes, pool_format("%" PRIu64, shape[i]));
    const char *dict =
        pool_format("{'descr': '%c%c%" PRIu32 "', 'fortran_order': False, 'shape': (%s%s), }",
                    type->size == 1 ? '|' : '<', kind_letters[type->kind], type->size, sizes,
                    rank == 1 ? "," : "");

    /* Spaces and a newline fill the header up to where the values are aligned. */
    size_t before = MAGIC_SIZE + VERSION_SIZE + sizeof(uint16_t);
    size_t total = ((before + strlen(dict)) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
    uint16_t text_size = (uint16_t)(total - before);
    return output_write(output, MAGIC "\1\0", MAGIC_SIZE + VERSION_SIZE) &&
           output_write(output, &text_size, sizeof text_size) &&
           output_write(output, pool_format("%-*s\n", text_size - 1, dict), text_size);
}
