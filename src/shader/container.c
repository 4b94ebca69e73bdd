#include "shader/container.h"

#include <string.h>

/* The header: "DXBC", a digest, a version, a size and the number of parts; their offsets follow. A
 * part is four letters, a size and its bytes. */
enum { DIGEST_AT = 4, PART_COUNT_AT = 28, HEADER_BYTES = 32, PART_HEADER_BYTES = 8 };

uint32_t drx_container_word(const drx_text *code, uint64_t offset)
{
    uint32_t word = 0;
    if (drx_range_fits(offset, sizeof word, code->size))
        memcpy(&word, code->data + offset, sizeof word);
    return word;
}

bool drx_container_check(const drx_text *code)
{
    return code->size >= HEADER_BYTES && memcmp(code->data, "DXBC", 4) == 0;
}

/* An unsigned digest is all 0; all 1 and all 2 are the marks that ask D3D12 to skip its check. */
bool drx_container_is_signed(const drx_text *code)
{
    if (!drx_container_check(code))
        return false;
    const char *digest = code->data + DIGEST_AT;
    return memcmp(digest, digest + 1, DRX_CONTAINER_DIGEST_BYTES - 1) != 0;
}

/* The parts that we read start with four bytes of flags or version, which this skips. */
static const char *find_part(const drx_text *code, const char *name, uint32_t least, uint32_t *size)
{
    uint64_t count =
        DRX_MIN(drx_container_word(code, PART_COUNT_AT), code->size / sizeof(uint32_t));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t at = drx_container_word(code, HEADER_BYTES + i * sizeof(uint32_t));
        uint32_t bytes = drx_container_word(code, at + 4);
        if (drx_range_fits(at, (uint64_t)PART_HEADER_BYTES + bytes, code->size) &&
            memcmp(code->data + at, name, 4) == 0 && bytes >= 4 + least) {
            *size = bytes - 4;
            return code->data + at + PART_HEADER_BYTES + 4;
        }
    }
    return NULL;
}

const unsigned char *drx_container_hash(const drx_text *code)
{
    uint32_t size = 0;
    return (const unsigned char *)find_part(code, "HASH", DRX_CONTAINER_DIGEST_BYTES, &size);
}

const char *drx_container_debug_name(const drx_text *code)
{
    uint32_t size = 0;
    const char *name = find_part(code, "ILDN", 1, &size);
    return name && memchr(name, '\0', size) ? name : "";
}

drx_text drx_container_runtime_data(const drx_text *code)
{
    uint32_t size = 0;
    const char *rest = find_part(code, "RDAT", 0, &size);
    return rest ? (drx_text){.data = (char *)rest - 4, .size = (size_t)size + 4} : (drx_text){0};
}
