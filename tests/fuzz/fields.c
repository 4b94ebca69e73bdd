/* Inputs of several parts, laid out as a cache entry is: each is a 64-bit size and its bytes. */
#include "fuzz.h"

#include <string.h>

size_t fuzz_split(const uint8_t *data, size_t size, drx_text *fields, size_t room)
{
    size_t count = 0;
    for (uint64_t bytes; count < room && size >= sizeof bytes; count++) {
        memcpy(&bytes, data, sizeof bytes);
        if (bytes > size - sizeof bytes)
            break;
        drx_text_append(&fields[count], data + sizeof bytes, bytes);
        data += sizeof bytes + bytes;
        size -= sizeof bytes + bytes;
    }
    return count;
}

void fuzz_join(const drx_text *fields, size_t count, drx_text *out)
{
    for (const drx_text *field = fields; field < fields + count; field++) {
        drx_text_append(out, &(uint64_t){field->size}, sizeof(uint64_t));
        drx_text_append(out, field->data, field->size);
    }
}

void fuzz_free(drx_text *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        drx_text_free(&fields[i]);
}
