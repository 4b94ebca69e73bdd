/* The header is a version, a count and the offset of each part. A part is a type, a size and its
 * bytes; those of a table are a count, a stride and the rows. */
#include "graph/hlsl/runtime_data.h"

#include "shader/container.h"

enum { STRINGS = 1, LISTS = 2, BYTES = 5, WORD = 4, HEADER_BYTES = 8 };

static drx_text slice(const drx_text *whole, uint64_t offset, uint64_t size)
{
    if (!size || !drx_range_fits(offset, size, whole->size))
        return (drx_text){0};
    return (drx_text){.data = whole->data + offset, .size = size};
}

static drx_text part(const drx_text *data, uint32_t type)
{
    uint64_t count = DRX_MIN(drx_container_word(data, WORD), data->size / WORD);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t at = drx_container_word(data, HEADER_BYTES + i * WORD);
        if (drx_container_word(data, at) == type)
            return slice(data, at + HEADER_BYTES, drx_container_word(data, at + WORD));
    }
    return (drx_text){0};
}

uint32_t drx_rdat_rows(const drx_text *data, drx_rdat_table table)
{
    const drx_text rows = part(data, table);
    return (uint32_t)DRX_MIN(drx_container_word(&rows, 0), rows.size / WORD);
}

uint32_t drx_rdat_field(const drx_text *data, drx_rdat_table table, uint32_t row, uint32_t field)
{
    const drx_text rows = part(data, table);
    uint64_t stride = drx_container_word(&rows, WORD);
    const drx_text fields = slice(&rows, HEADER_BYTES + row * stride, stride);
    return drx_container_word(&fields, (uint64_t)field * WORD);
}

uint32_t drx_rdat_length(const drx_text *data, uint32_t list)
{
    const drx_text lists = part(data, LISTS);
    return (uint32_t)DRX_MIN(drx_container_word(&lists, (uint64_t)list * WORD), lists.size / WORD);
}

uint32_t drx_rdat_item(const drx_text *data, uint32_t list, uint32_t index)
{
    const drx_text lists = part(data, LISTS);
    return drx_container_word(&lists, ((uint64_t)list + 1 + index) * WORD);
}

const char *drx_rdat_string(const drx_text *data, uint32_t offset)
{
    const drx_text strings = part(data, STRINGS);
    bool ends = offset < strings.size && memchr(strings.data + offset, 0, strings.size - offset);
    return ends ? strings.data + offset : "";
}

drx_text drx_rdat_bytes(const drx_text *data, uint32_t offset, uint32_t size)
{
    const drx_text bytes = part(data, BYTES);
    return slice(&bytes, offset, size);
}
