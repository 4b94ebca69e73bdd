/* Changes that keep an input's grammar, so that it gets past the third-party parser in front of
 * ours: json-c, DXC or SPIRV-Tools. */
#include "fuzz.h"

#include "base/memory.h"
#include "shader/spirv.h"

#include <ctype.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { HEADER_BYTES = 20, MAX_PIECE = 512, MAX_FIELDS = 16, MAX_GROWTH = 1024 };

typedef struct span {
    size_t start, size;
} span;

static size_t pick(unsigned *seed, size_t count)
{
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 8) % count;
}

/* `piece` may lie in `data`. Changes nothing if the result would not fit. */
static size_t replace(uint8_t *data, size_t size, size_t room, span old, const void *piece,
                      size_t piece_size)
{
    uint8_t copy[MAX_PIECE];
    if (piece_size > sizeof copy || size - old.size + piece_size > room)
        return size;
    memcpy(copy, piece, piece_size);
    memmove(data + old.start + piece_size, data + old.start + old.size,
            size - old.start - old.size);
    memcpy(data + old.start, copy, piece_size);
    return size - old.size + piece_size;
}

/* Removes `a`, or puts `b` in its place or before it. */
static size_t shuffle(uint8_t *data, size_t size, size_t room, span a, span b, unsigned *seed)
{
    size_t how = pick(seed, 3);
    a.size *= how != 0;
    return replace(data, size, room, a, data + b.start, how == 1 ? 0 : b.size);
}

static bool in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '_';
}

static bool in_line(uint8_t byte)
{
    return byte != '\n';
}

/* The run of such bytes at or after a random place. */
static span pick_run(const uint8_t *data, size_t size, bool (*inside)(uint8_t), unsigned *seed)
{
    size_t start = pick(seed, size);
    while (start < size && !inside(data[start]))
        start++;
    size_t end = start;
    while (start && inside(data[start - 1]))
        start--;
    while (end < size && inside(data[end]))
        end++;
    return (span){start, end - start};
}

static size_t mutate_source(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const numbers[] = {
        "0",          "1",          "2",          "3",
        "9",          "257",        "65536",      "-1",
        "2147483647", "2147483648", "4294967295", "4294967296",
        "0.5",        "1e39",       "1e999",      "9223372036854775808",
        "null",       "[]",         "{}",         "18446744073709551615"};
    if (!size)
        return LLVMFuzzerMutate(data, size, room);
    bool (*inside)(uint8_t) = pick(&seed, 3) ? in_word : in_line;
    span a = pick_run(data, size, inside, &seed), b = pick_run(data, size, inside, &seed);
    if (inside == in_line)
        return shuffle(data, size, room, a, b, &seed);
    if (!a.size || !isdigit(data[a.start]) || (b.size && isdigit(data[b.start])))
        return replace(data, size, room, a, data + b.start, b.size);
    const char *number = numbers[pick(&seed, DRX_COUNT(numbers))];
    return replace(data, size, room, a, number, strlen(number));
}

size_t mutate_words(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return pick(&seed, 4) ? mutate_source(data, size, room, seed)
                          : LLVMFuzzerMutate(data, size, room);
}

static uint32_t word_at(const uint8_t *data, size_t offset)
{
    uint32_t word;
    memcpy(&word, data + offset, sizeof word);
    return word;
}

/* The instruction at a random place; empty if the module is damaged before it. */
static span pick_instruction(const uint8_t *data, size_t size, unsigned *seed)
{
    size_t place = pick(seed, size);
    for (span at = {HEADER_BYTES, 0}; at.start + 4 <= size; at.start += at.size) {
        at.size = (size_t)(word_at(data, at.start) >> 16) * 4;
        if (!at.size || at.size > size - at.start)
            break;
        if (at.start + at.size > place)
            return at;
    }
    return (span){0};
}

size_t mutate_instructions(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 64, 65536, 1U << 31, UINT32_MAX};
    if (size <= HEADER_BYTES || !pick(&seed, 8))
        return LLVMFuzzerMutate(data, size, room);
    span a = pick_instruction(data, size, &seed), b = pick_instruction(data, size, &seed);
    if (a.size < 8 || b.size < 8 || !pick(&seed, 6))
        return shuffle(data, size, room, a, b, &seed);

    span word = {a.start + 4 + 4 * pick(&seed, a.size / 4 - 1), 4};
    const uint32_t values[] = {
        numbers[pick(&seed, DRX_COUNT(numbers))],
        word_at(data, word.start) + (uint32_t)pick(&seed, 5) - 2,
        word_at(data, a.start + 4 + 4 * pick(&seed, a.size / 4 - 1)), /* may make a cycle */
        word_at(data, b.start + 4 + 4 * pick(&seed, b.size / 4 - 1)),
    };
    return replace(data, size, room, word, &values[pick(&seed, DRX_COUNT(values))], 4);
}

/* Tables of 32-bit words, such as DXIL's. */
static size_t mutate_numbers(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (size < 4 || !pick(&seed, 4))
        return LLVMFuzzerMutate(data, size, room);
    span word = {4 * pick(&seed, size / 4), 4};
    const uint32_t values[] = {
        (uint32_t)pick(&seed, 16),
        (uint32_t)((1ULL << pick(&seed, 33)) + pick(&seed, 3) - 1),
        word_at(data, word.start) + (uint32_t)pick(&seed, 5) - 2,
        word_at(data, word.start) ^ 1U << pick(&seed, 32),
        word_at(data, 4 * pick(&seed, size / 4)),
    };
    return replace(data, size, room, word, &values[pick(&seed, DRX_COUNT(values))], 4);
}

static fuzz_mutator *mutator_for(const drx_text *field)
{
    if (field->size >= 4 && word_at((const uint8_t *)field->data, 0) == SpvMagicNumber)
        return mutate_instructions;
    return memchr(field->data, 0, field->size) ? mutate_numbers : mutate_words;
}

/* Changes one field in its own way. A short one is picked less often. */
size_t mutate_fields(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    drx_text fields[MAX_FIELDS] = {0}, joined = {0};
    size_t count = fuzz_split(data, size, fields, MAX_FIELDS);
    if (!count || !pick(&seed, 64)) {
        fuzz_free(fields, count);
        return LLVMFuzzerMutate(data, size, room);
    }
    drx_text *field = &fields[pick(&seed, count)];
    for (int tries = 0; tries < 4 && field->size < 16; tries++)
        field = &fields[pick(&seed, count)];
    size_t most = field->size + DRX_MIN(room - DRX_MIN(size, room), MAX_GROWTH);
    uint8_t *bytes = drx_alloc(most, 1);
    EXPECT(bytes);
    memcpy(bytes, field->data, field->size);
    size_t changed = most ? mutator_for(field)(bytes, field->size, most, seed) : 0;
    drx_text_free(field);
    drx_text_append(field, bytes, changed);
    fuzz_join(fields, count, &joined);
    size = DRX_MIN(joined.size, room);
    memcpy(data, joined.data, size);
    drx_free(bytes);
    drx_text_free(&joined);
    fuzz_free(fields, count);
    return size;
}
