// Attention for a few rows, as in decoding, where reading the keys and values is all the cost. They
// go from memory straight to registers: for the scores, TEAM threads share a key; for the sums, a
// thread has four columns and one of SLICES slices of the keys. Between those, it has one key.

const uint THREADS = TILE_KEYS;
layout(local_size_x = THREADS) in;

const uint TEAM = 4u, TEAMS = THREADS / TEAM;
const uint STEPS = (q_size(3) - 1u) / (TEAM * 4u) + 1u;
const uint SLICES = THREADS / COLUMN_QUADS, SLICE_KEYS = TILE_KEYS / SLICES;

shared vec4 queries[TILE_ROWS][STEPS * TEAM];
shared vec4 parts[TILE_ROWS][THREADS]; // of each key's product, and at the end of the sums
shared float weights[TILE_KEYS][TILE_ROWS];
shared int peaks[TILE_ROWS]; // as ordered() gives them

#define EACH_ROW [[unroll]] for (uint row = 0u; row < TILE_ROWS; row++)

uint thread;
vec4 sums[TILE_ROWS];
float peak[TILE_ROWS], total[TILE_ROWS]; // `total` is of this thread's slice

// Between a float's bits and an integer of the same order, either way.
int ordered(int bits)
{
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

bool has_key(Tile tile, uint key)
{
    return tile.count == TILE_KEYS || key < tile.count;
}

// A key past the end repeats the first one, so that no branch holds up the loads.
uint token_of(Tile tile, uint key)
{
    return tile.first + (has_key(tile, key) ? key : 0u);
}

#define QUAD_OF(tensor, tile, key, first, reach)                                                   \
    (tile.is_new ? tensor##_quad_below(batch, key_head, token_of(tile, key), first, reach)         \
                 : past_##tensor##_quad_below(batch, key_head, token_of(tile, key), first, reach))

void multiply_keys(Tile tile)
{
    uint member = thread % TEAM;
    HOT for (uint turn = 0u; turn < TEAM; turn++) {
        uint key = turn * TEAMS + thread / TEAM;
        float products[TILE_ROWS];
        EACH_ROW products[row] = 0.0;
        HOT for (uint step = 0u; step < STEPS; step++) {
            uint at = step * TEAM + member;
            vec4 quad = QUAD_OF(k, tile, key, at * 4u, STEPS * TEAM * 4u);
            EACH_ROW products[row] += dot(quad, queries[row][at]);
        }
        EACH_ROW parts[row][key][member] = products[row];
    }
}

void weigh(Tile tile, Unpadded part)
{
    uint key = first_key_of(tile) + thread;
    float scores[TILE_ROWS];
    EACH_ROW {
        uint own = first_row + row;
        vec4 product = parts[row][thread];
        scores[row] = tile.first + thread < seen_of(tile, own)
                          ? score_of(product.x + product.y + product.z + product.w, part, batch,
                                     head_of(own), query_of(own), key)
                          : MINUS_INFINITY;
        if (scores[row] > peak[row])
            atomicMax(peaks[row], ordered(floatBitsToInt(scores[row])));
    }
    barrier();
    EACH_ROW {
        float raised = intBitsToFloat(ordered(peaks[row])), origin = origin_of(raised);
        float fade = exp(peak[row] - origin);
        peak[row] = raised;
        total[row] *= fade;
        sums[row] *= fade;
        weights[thread][row] = exp(scores[row] - origin);
    }
}

void add_values(Tile tile, uint turn)
{
    uint key = turn * SLICES + thread / COLUMN_QUADS;
    vec4 quad = QUAD_OF(v, tile, key, thread % COLUMN_QUADS * 4u, COLUMN_QUADS * 4u);
    quad = has_key(tile, key) ? quad : vec4(0.0);
    EACH_ROW {
        total[row] += weights[key][row];
        sums[row] += weights[key][row] * quad;
    }
}

void take_tile(Tile tile, Unpadded part)
{
    multiply_keys(tile);
    barrier();
    weigh(tile, part);
    barrier();
    HOT for (uint turn = 0u; turn < SLICE_KEYS; turn++)
        add_values(tile, turn);
}

void store_rows()
{
    barrier();
    EACH_ROW {
        parts[row][thread] = sums[row];
        weights[thread][row] = total[row];
    }
    barrier();
    if (thread >= COLUMN_QUADS)
        return;
    EACH_ROW {
        HOT for (uint slice = 1u; slice < SLICES; slice++) {
            sums[row] += parts[row][slice * COLUMN_QUADS + thread];
            total[row] += weights[slice * COLUMN_QUADS + thread][row];
        }
        store_quad(first_row + row, thread * 4u, sums[row], peak[row], total[row]);
    }
}

void main()
{
    if (!find_rows(group_number()))
        return;
    thread = gl_LocalInvocationIndex;
    EACH_ROW {
        uint own = first_row + row;
        if (thread < STEPS * TEAM)
            queries[row][thread] = q_quad(batch, head_of(own), query_of(own), thread * 4u);
        if (thread == 0u)
            peaks[row] = ordered(floatBitsToInt(MINUS_INFINITY));
        sums[row] = vec4(0.0);
        peak[row] = MINUS_INFINITY;
        total[row] = 0.0;
    }
    barrier();

    Unpadded part = unpadded_part(batch);
    uvec2 tiles = start_walk();
    [[dont_unroll]] for (uint number = tiles.x; number < tiles.y; number++) {
        // Each call is compiled for what it knows of its tile.
        Tile tile = tile_at(number);
        if (tile.is_new)
            take_tile(Tile(true, tile.first, tile.count), part);
        else if (PAST_KEYS >= TILE_KEYS && tile.count >= TILE_KEYS)
            take_tile(Tile(false, tile.first, TILE_KEYS), part);
        else
            take_tile(Tile(false, tile.first, tile.count), part);
    }
    store_rows();
}
