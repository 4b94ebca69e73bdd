// Staging float16 queries, keys and values in shared memory, in vectors of eight. The next tile of
// keys and values waits in registers while this one is multiplied.
//
// What lies past the last key, or the end of a head, is staged as zeros and never read from memory.

const uint DEPTH_STEPS = (q_size(3) - 1u) / UNIT_K + 1u;
const uint COLUMN_BLOCKS = (y_size(3) - 1u) / UNIT_N + 1u;
const uint KEY_VECTORS = DEPTH_STEPS * UNIT_K / 8u, VALUE_VECTORS = COLUMN_BLOCKS * UNIT_N / 8u;
// An odd pitch puts eight rows in different banks.
const uint KEY_PITCH = KEY_VECTORS | 1u, VALUE_PITCH = VALUE_VECTORS | 1u;
const uint FIRST_VALUE = TILE_KEYS * KEY_PITCH, TILE_ROOM = FIRST_VALUE + TILE_KEYS * VALUE_PITCH;
const uint KEY_TURNS = (TILE_KEYS * KEY_VECTORS - 1u) / THREADS + 1u;
const uint VALUE_TURNS = (TILE_KEYS * VALUE_VECTORS - 1u) / THREADS + 1u;
const uint TERM_TURNS = (TILE_KEYS - 1u) / THREADS + 1u;

// A sum with the bias would not fit float16, so the queries' bias is a second part of them. The
// keys' bias follows it, as a block of keys.
const uint QUERY_PARTS = bias_PRESENT == 1 && WEIGHT_PARTS == 2u ? 2u : 1u;
const uint QUERY_LINES = QUERY_PARTS * TILE_ROWS;
const uint OPENING_LINES = QUERY_LINES + (bias_PRESENT == 1 ? UNIT_N : 0u);

// Holds in turn: the queries; STAGES tiles of keys and values; the results.
const uint ROWS_ROOM = max(OPENING_LINES * KEY_PITCH, TILE_ROWS * VALUE_PITCH);
shared uvec4 staged[max(STAGES * TILE_ROOM, ROWS_ROOM)];
#if KEY_TERMS
shared float key_terms[STAGES * TILE_KEYS]; // what added_to() gives, which is the same in every row
#endif

uint thread;
uvec4 next_keys[KEY_TURNS], next_values[VALUE_TURNS];
float next_terms[TERM_TURNS];

// The line, and the vector in it, that a thread takes in a turn. The first form leaves the
// compiler one address and constant offsets.
uvec2 place_of(uint turn, uint vectors)
{
    if (THREADS % vectors == 0u)
        return uvec2(turn * (THREADS / vectors) + thread / vectors, thread % vectors);
    uint at = turn * THREADS + thread;
    return uvec2(at / vectors, at % vectors);
}

// Whether that lies in the first `lines`, which for most turns is known when compiling.
bool is_within(uint turn, uint vectors, uint lines)
{
    return (turn + 1u) * THREADS <= lines * vectors || turn * THREADS + thread < lines * vectors;
}

// Where a head's keys or values lie.
struct Source {
    uvec2 base;
    uint start, stride;
};

#define SOURCE(name) Source(name##_base, name##_at(batch, key_head, 0u, 0u), name##_stride(2))
#if !past_k_PRESENT
#define SOURCE_OF(tensor, tile) SOURCE(tensor)
#elif !k_PRESENT
#define SOURCE_OF(tensor, tile) SOURCE(past_##tensor)
#else
#define SOURCE_OF(tensor, tile) (tile.is_new ? SOURCE(tensor) : SOURCE(past_##tensor))
#endif

uvec4 fetch(Source source, Tile tile, uint turn, uint vectors, uint size)
{
    const bool whole = PAST_KEYS == 0u && NEW_KEYS % TILE_KEYS == 0u;
    uvec2 at = place_of(turn, vectors);
    uint element = source.start + (tile.first + at.x) * source.stride + at.y * 8u;
    uvec4 vector = uvec4(0u);
    if (is_within(turn, vectors, TILE_KEYS) && (whole ? 0u : at.x) < tile.count && at.y < size / 8u)
        vector = q_Vector(address(source.base, element, 2u)).bits;
    return vector;
}

#define PUT(next, start, vectors, pitch)                                                           \
    [[unroll]] for (uint turn = 0u; turn < next.length(); turn++) {                                \
        uvec2 at = place_of(turn, vectors);                                                        \
        if (is_within(turn, vectors, TILE_KEYS))                                                   \
            staged[start + at.x * pitch + at.y] = next[turn];                                      \
    }

// From `end` on, it gives zeros.
void fetch_tile(uint number, uint end)
{
    Tile tile = tile_at(number);
    tile.count = number < end ? tile.count : 0u;
    Source keys = SOURCE_OF(k, tile), values = SOURCE_OF(v, tile);
    [[unroll]] for (uint turn = 0u; turn < KEY_TURNS; turn++)
        next_keys[turn] = fetch(keys, tile, turn, KEY_VECTORS, q_size(3));
    [[unroll]] for (uint turn = 0u; turn < VALUE_TURNS; turn++)
        next_values[turn] = fetch(values, tile, turn, VALUE_VECTORS, y_size(3));
#if KEY_TERMS
    [[unroll]] for (uint turn = 0u; turn < TERM_TURNS; turn++) {
        uint key = min(first_key_of(tile) + turn * THREADS + thread, KEYS - 1u);
        next_terms[turn] = added_to(batch, key_head * SHARING, 0u, key);
    }
#endif
}

void put_tile(uint stage)
{
    PUT(next_keys, stage * TILE_ROOM, KEY_VECTORS, KEY_PITCH)
    PUT(next_values, stage * TILE_ROOM + FIRST_VALUE, VALUE_VECTORS, VALUE_PITCH)
#if KEY_TERMS
    [[unroll]] for (uint turn = 0u; turn < TERM_TURNS; turn++)
        if (turn * THREADS + thread < TILE_KEYS)
            key_terms[stage * TILE_KEYS + turn * THREADS + thread] = next_terms[turn];
#endif
}

uvec4 opening_vector(uint line, uint first)
{
    uint row = first_row + line % TILE_ROWS;
    uvec4 vector = uvec4(0u);
    if (first >= q_size(3))
        return vector;
    if (OPENING_LINES == TILE_ROWS || line < TILE_ROWS)
        vector = q_read_vector(q_at(batch, head_of(row), query_of(row), first));
#if bias_PRESENT
    if (QUERY_PARTS == 1u || line >= TILE_ROWS) {
        uint start = line < QUERY_LINES ? q_BIAS + head_of(row) * q_size(3)
                                        : k_BIAS + key_head * q_size(3);
        uvec4 added = bias_read_vector(start + first);
        [[unroll]] for (uint word = 0u; word < 4u; word++)
            vector[word] =
                packFloat2x16(unpackFloat2x16(vector[word]) + unpackFloat2x16(added[word]));
    }
#endif
    return vector;
}

void stage_queries()
{
    HOT for (uint turn = 0u; turn <= (OPENING_LINES * KEY_VECTORS - 1u) / THREADS; turn++) {
        uvec2 at = place_of(turn, KEY_VECTORS);
        if (is_within(turn, KEY_VECTORS, OPENING_LINES))
            staged[at.x * KEY_PITCH + at.y] = opening_vector(at.x, at.y * 8u);
    }
}
