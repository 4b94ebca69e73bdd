// Staging float16 queries, keys and values in shared memory, in vectors of eight. The next tile of
// keys and values waits in registers while this one is multiplied.
//
// A tile is all new keys or all past ones, and the new come first. What lies past the end of either,
// or of a head, is staged as zeros and never read from memory.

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
shared uvec4 staged[max(STAGES * TILE_ROOM, max(OPENING_LINES * KEY_PITCH, TILE_ROWS * VALUE_PITCH))];
#if KEY_TERMS
shared float key_terms[STAGES * TILE_KEYS]; // what added_to() gives, which is the same in every row
#endif

struct Tile {
    bool is_new;
    uint first; // among the new keys or the past ones
    uint count; // of keys from there on, which may pass TILE_KEYS
};

uint thread, new_tiles;
uvec4 next_keys[KEY_TURNS], next_values[VALUE_TURNS];
float next_terms[TERM_TURNS];

Tile tile_at(uint number)
{
    bool is_new = PAST_KEYS == 0u || (NEW_KEYS != 0u && number < new_tiles);
    uint first = (is_new ? number : number - new_tiles) * TILE_KEYS;
    return Tile(is_new, first, (is_new ? NEW_KEYS : before) - first);
}

// Its first key's number, as masks count.
uint first_key_of(Tile tile)
{
    return tile.first + (tile.is_new ? before : 0u);
}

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

#define FETCH(next, tensor, vectors, tile, whole)                                                  \
    [[unroll]] for (uint turn = 0u; turn < next.length(); turn++) {                                \
        uvec2 at = place_of(turn, vectors);                                                        \
        next[turn] = uvec4(0u);                                                                    \
        if (is_within(turn, vectors, TILE_KEYS) && (whole || at.x < tile.count) &&                 \
            at.y < tensor##_size(3) / 8u)                                                          \
            next[turn] =                                                                           \
                tensor##_read_vector(tensor##_at(batch, key_head, tile.first + at.x, at.y * 8u));  \
    }

#define PUT(next, start, vectors, pitch)                                                           \
    [[unroll]] for (uint turn = 0u; turn < next.length(); turn++) {                                \
        uvec2 at = place_of(turn, vectors);                                                        \
        if (is_within(turn, vectors, TILE_KEYS))                                                   \
            staged[start + at.x * pitch + at.y] = next[turn];                                      \
    }

void fetch_tile(Tile tile)
{
#if k_PRESENT
    if (tile.is_new) {
        FETCH(next_keys, k, KEY_VECTORS, tile, NEW_KEYS % TILE_KEYS == 0u)
        FETCH(next_values, v, VALUE_VECTORS, tile, NEW_KEYS % TILE_KEYS == 0u)
    }
#endif
#if past_k_PRESENT
    if (!tile.is_new) {
        FETCH(next_keys, past_k, KEY_VECTORS, tile, false)
        FETCH(next_values, past_v, VALUE_VECTORS, tile, false)
    }
#endif
#if KEY_TERMS
    [[unroll]] for (uint turn = 0u; turn < TERM_TURNS; turn++) {
        uint key = first_key_of(tile) + min(turn * THREADS + thread, tile.count - 1u);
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
            vector[word] = packFloat2x16(unpackFloat2x16(vector[word]) + unpackFloat2x16(added[word]));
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
