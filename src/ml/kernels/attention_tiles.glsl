// Attention in one pass. A group has a tile of rows and of the values' columns, and walks the keys
// a tile at a time. It keeps each row's greatest score so far, and rescales its sums when that
// grows, so no score reaches memory.
//
// A thread has four rows, which are the lanes of each vec4 here; four keys of a tile; and
// VALUE_RUNS runs of four columns.

const uint ACROSS = 16u, DOWN = TILE_ROWS / 4u, THREADS = ACROSS * DOWN;
layout(local_size_x = THREADS) in;

const uint TILE_COLUMNS = ACROSS * 4u * VALUE_RUNS;
const uint DEPTH = 16u; // the elements of a head, or the values, that are staged at once
const uint COLUMN_TILES = (y_size(3) - 1u) / TILE_COLUMNS + 1u;

// The spare vector in each pitch spreads transposed writes over the banks.
const uint ROW_PITCH = DOWN + 1u, KEY_PITCH = ACROSS + 1u, STAGED_KEYS = DEPTH * ROW_PITCH;
shared vec4 weights[TILE_KEYS * ROW_PITCH];
// Holds in turn: queries and keys; a number from each thread; values. A barrier starts each use.
shared vec4 staged[max(STAGED_KEYS + DEPTH * KEY_PITCH, DEPTH * ACROSS * VALUE_RUNS)];

uint thread, down, across, first_column;
vec4 scores[4], sums[VALUE_RUNS * 4u];

uint keys_seen(uint row)
{
    return before + new_keys_seen(row);
}

vec4 key_quad(uint key, uint first)
{
    if (key < before)
        return past_k_quad(batch, key_head, key, first);
    return key - before < NEW_KEYS ? k_quad(batch, key_head, key - before, first) : vec4(0.0);
}

vec4 value_quad(uint key, uint first)
{
    if (key < before)
        return past_v_quad(batch, key_head, key, first);
    return key - before < NEW_KEYS ? v_quad(batch, key_head, key - before, first) : vec4(0.0);
}

void stage_transposed(uint start, uint pitch, uint line, vec4 quad)
{
    [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
        staged[start + (thread % 4u * 4u + lane) * pitch + line / 4u][line % 4u] = quad[lane];
}

void multiply_keys(uint first_key)
{
    scores = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    [[dont_unroll]] for (uint part = 0u; part <= (q_size(3) - 1u) / DEPTH; part++) {
        uint first = part * DEPTH + thread % 4u * 4u, row = first_row + thread / 4u;
        vec4 query = q_quad(batch, head_of(row), query_of(row), first);
        barrier();
        stage_transposed(0u, ROW_PITCH, thread / 4u, query);
        HOT for (uint turn = 0u; turn < TILE_KEYS / TILE_ROWS; turn++) {
            uint line = turn * TILE_ROWS + thread / 4u;
            stage_transposed(STAGED_KEYS, KEY_PITCH, line, key_quad(first_key + line, first));
        }
        barrier();
        HOT for (uint d = 0u; d < DEPTH; d++) {
            vec4 queries = staged[d * ROW_PITCH + down];
            vec4 keys = staged[STAGED_KEYS + d * KEY_PITCH + across];
            [[unroll]] for (uint j = 0u; j < 4u; j++)
                scores[j] += queries * keys[j];
        }
    }
}

void finish_scores(uint first_key, Unpadded part)
{
    HOT for (uint i = 0u; i < 4u; i++)
        [[unroll]] for (uint j = 0u; j < 4u; j++) {
            uint row = first_row + down * 4u + i, key = first_key + across * 4u + j;
            scores[j][i] = key < keys_seen(row)
                               ? score_of(scores[j][i], part, batch, head_of(row), query_of(row), key)
                               : MINUS_INFINITY;
        }
}

// The greatest, or the sum, over the threads that have these rows.
vec4 combine(vec4 own, bool greatest)
{
    barrier();
    staged[thread] = own;
    barrier();
    vec4 combined = staged[down * ACROSS];
    HOT for (uint other = 1u; other < ACROSS; other++) {
        vec4 next = staged[down * ACROSS + other];
        combined = greatest ? max(combined, next) : combined + next;
    }
    return combined;
}

// Turns the scores into weights. `total` is the sum of only this thread's.
void weigh(inout vec4 peak, inout vec4 total)
{
    vec4 own = max(max(scores[0], scores[1]), max(scores[2], scores[3]));
    vec4 raised = max(peak, combine(own, true));
    vec4 origin = vec4(origin_of(raised.x), origin_of(raised.y), origin_of(raised.z),
                       origin_of(raised.w));
    vec4 fade = exp(peak - origin);
    peak = raised;
    total *= fade;
    [[unroll]] for (uint column = 0u; column < VALUE_RUNS * 4u; column++)
        sums[column] *= fade;
    [[unroll]] for (uint j = 0u; j < 4u; j++) {
        vec4 weight = exp(scores[j] - origin);
        total += weight;
        weights[(across * 4u + j) * ROW_PITCH + down] = weight;
    }
}

void multiply_values(uint first_key)
{
    const uint pitch = ACROSS * VALUE_RUNS;
    [[dont_unroll]] for (uint part = 0u; part < TILE_KEYS; part += DEPTH) {
        barrier();
        HOT for (uint turn = 0u; turn < DEPTH * pitch / THREADS; turn++) {
            uint at = turn * THREADS + thread;
            staged[at] = value_quad(first_key + part + at / pitch, first_column + at % pitch * 4u);
        }
        barrier();
        HOT for (uint key = 0u; key < DEPTH; key++) {
            vec4 weight = weights[(part + key) * ROW_PITCH + down];
            [[unroll]] for (uint run = 0u; run < VALUE_RUNS; run++) {
                vec4 values = staged[key * pitch + run * ACROSS + across];
                [[unroll]] for (uint lane = 0u; lane < 4u; lane++)
                    sums[run * 4u + lane] += weight * values[lane];
            }
        }
    }
}

void main()
{
    if (!find_rows(group_number() / COLUMN_TILES))
        return;
    thread = gl_LocalInvocationIndex;
    down = thread / ACROSS;
    across = thread % ACROSS;
    first_column = group_number() % COLUMN_TILES * TILE_COLUMNS;
    Unpadded part = unpadded_part(batch);

    vec4 peak = vec4(MINUS_INFINITY), total = vec4(0.0);
    [[unroll]] for (uint column = 0u; column < VALUE_RUNS * 4u; column++)
        sums[column] = vec4(0.0);
    uvec2 tiles = share_of(tiles_for(keys_seen(first_row + TILE_ROWS - 1u)));
    [[dont_unroll]] for (uint tile = tiles.x; tile < tiles.y; tile++) {
        multiply_keys(tile * TILE_KEYS);
        finish_scores(tile * TILE_KEYS, part);
        weigh(peak, total);
        multiply_values(tile * TILE_KEYS);
    }

    total = combine(total, false);
    HOT for (uint i = 0u; i < 4u; i++)
        [[unroll]] for (uint run = 0u; run < VALUE_RUNS; run++) {
            uint at = run * 4u;
            vec4 sum = vec4(sums[at][i], sums[at + 1u][i], sums[at + 2u][i], sums[at + 3u][i]);
            store_quad(first_row + down * 4u + i, first_column + (run * ACROSS + across) * 4u, sum,
                       peak[i], total[i]);
        }
}
